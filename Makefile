# SPDX-License-Identifier: GPL-2.0-or-later
# `make help` lists the targets. All that is built goes under build/.

CFLAGS ?= -O2 -g -flto=auto
KERNEL ?= default
SUITES ?= unit device guest measured claims fuzz cli
RELEASES ?= bookworm trixie
PREFIX ?= /usr/local
KDIR ?= /lib/modules/$(shell uname -r)/build

VERSION := $(shell sed -n 's/.*SSDEMU_VERSION "\(.*\)"/\1/p' model/model.h)
# A shell leaves the ~ of PREFIX=~/.local alone, unless it is bash.
INSTALLED := $(DESTDIR)$(if $(filter ~/%,$(PREFIX)),$(HOME)$(PREFIX:~%=%),$(PREFIX))
# DKMS looks only in /usr/src, but any other prefix keeps to itself.
DKMS_SOURCE := $(if $(filter /usr/local /usr/local/,$(PREFIX)),$(DESTDIR)/usr,$(INSTALLED))/src/ssdemu-$(VERSION)
HAS_QEMU := $(wildcard build/qemu/qemu-system-x86_64)$(filter qemu,$(MAKECMDGOALS))
# Beside the distribution's default kernel: one for `make test`, and one for `make test-newest`.
SECOND_KERNEL := 6.12
NEWEST_KERNEL := 7.3
SECOND_GUEST := build/guest/$(SECOND_KERNEL)/initramfs.cpio
WHOLE_TEST := $(filter test-all,$(MAKECMDGOALS))
NEWER_QEMUS := 10.0 11.1
DEVICE_GUEST_TESTS := $(patsubst %,tests/guest/%.bats,conformance system data nvme qemu)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wno-unused-parameter -Wno-missing-field-initializers $(if $(WERROR),-Werror)
PACKAGES := json-c glib-2.0 libarchive
# Newer releases of GLib then do not warn of calls whose replacements the older ones lack.
OLDEST_GLIB := -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68
# Static where that can be had, as the tool starts inside guests, where each shared library costs time.
LIBURING = $(or $(wildcard $(shell $(CC) -print-file-name=liburing.a)),-luring)
# These two are expanded late, as `setup` may have yet to install the libraries.
COMPILE = -std=gnu11 -D_GNU_SOURCE $(OLDEST_GLIB) -Imodel -Icli -Ibuild $(WARNINGS) \
	$(patsubst -I%,-isystem%,$(shell pkg-config --cflags $(PACKAGES)))
SANITIZE := -O2 -g -fsanitize=address,undefined -fno-sanitize-recover=all
LIBS = -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES)) $(LIBURING) -lm -pthread

MODEL := $(wildcard model/*/*.c engine/*.c)
CLI := $(wildcard cli/*.c cli/*/*.c)
CLI_PARTS := $(wildcard cli/*/*.c)
SHARED := $(wildcard model/*.h model/*/*.[ch] engine/*.[ch] drives/*.drive) drives scripts/embed-drives.sh
MODULE_SOURCE := Kbuild model engine driver drives scripts/embed-drives.sh scripts/list-policies.sh
GUEST_SCRIPTS := $(addprefix scripts/,guest lib.sh setup.sh kernel/fetch-kernel.sh kernel/build-module.sh) \
	$(filter-out %-newest-guest.sh,$(wildcard scripts/kernel/build-*guest.sh))
QEMU_SOURCE := qemu-device $(filter-out %-newer-qemu.sh,$(wildcard scripts/qemu/*))
UNIT_TESTS := $(patsubst tests/unit/%.c,build/unit/%,$(wildcard tests/unit/test_*.c))
UNIT_HELPERS := $(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c))
SANITIZED := $(patsubst %.c,build/sanitized/%.o,$(MODEL) $(CLI_PARTS) $(UNIT_HELPERS))

MAKEFLAGS += --no-builtin-rules --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all help demo test quick lint format guest qemu module docs accuracy clean \
	second-guest test-all test-newest test-qemus test-sanitized test-fresh soak \
	man install install-tool install-dkms install-qemu install-module uninstall deb FORCE

all: build/ssdemu ## the tool, build/ssdemu

help: ## this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' \
		$(filter-out %.d,$(MAKEFILE_LIST))

# One run of apt for all goals, before anything is built.
needs.guest := guest
needs.qemu := qemu
needs.demo := guest qemu
needs.quick := quick man
needs.test := guest qemu quick man test system
needs.test-all = $(needs.test)
needs.lint := guest qemu quick lint
needs.test-newest := guest quick test chroot
needs.test-qemus := guest quick test system chroot
needs.test-sanitized := qemu quick test
needs.test-fresh := chroot
needs.soak := guest debug-kernel
needs.format := lint
needs.docs := quick
needs.accuracy := quick
needs.man := man
needs.install-tool := man
# Root installs for all users, who could not add what `ssdemu run` needs by themselves.
needs.install = man $(if $(DESTDIR),,$(shell [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && echo run))
needs.deb := man qemu deb

.PHONY: setup
setup:
	@scripts/setup.sh $(sort tool $(foreach goal,$(MAKECMDGOALS),$(needs.$(goal))))

build/catalogue.inc: $(wildcard drives/*.drive) drives scripts/embed-drives.sh
	@mkdir -p build
	@scripts/embed-drives.sh drives >$@

build/objects/model/profile/catalogue.o build/sanitized/model/profile/catalogue.o: build/catalogue.inc

build/policies.inc: $(wildcard model/policies) scripts/list-policies.sh
	@mkdir -p build
	@scripts/list-policies.sh model/policies >$@

$(patsubst %,build/%/model/policies/registry.o,objects sanitized library fuzz/objects): build/policies.inc

build/objects/%.o: %.c Makefile | setup
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(COMPILE) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

build/sanitized/%.o: %.c Makefile | setup
	@mkdir -p $(@D)
	@$(CC) $(COMPILE) $(SANITIZE) -MMD -MP -c -o $@ $<

build/ssdemu: $(patsubst %.c,build/objects/%.o,$(MODEL) $(CLI))
	@echo "  LD      $@"
	@$(CC) $(WARNINGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

build/unit/%: build/sanitized/tests/unit/%.o $(SANITIZED)
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CC) $(SANITIZE) -o $@ $^ -lcmocka $(LIBS)

# 1 KiB is the limit on a stack frame in some distributions' kernels.
MODULE_FLAGS := $(if $(WERROR),KCFLAGS='-Werror -Wframe-larger-than=1024')

module: ## the module for this machine's kernel (or KDIR), build/module/ssdemu.ko
	@scripts/kernel/build-module.sh $(KDIR) build/module $(MODULE_FLAGS)

build/man/ssdemu.1: build/ssdemu scripts/docs/generate-man.sh
	@scripts/docs/generate-man.sh $(@D)

man: build/man/ssdemu.1 ## the manual pages, in build/man

# copy SOURCES, FOLDER: readable by all, whatever the umask of the checkout
copy = umask 022 && mkdir -p '$2' && tar -c --owner=0 --group=0 --mode=a+rX,go-w $1 | tar -xp -C '$2'

install: install-tool install-dkms $(if $(HAS_QEMU),install-qemu) ## the tool, the library, the source for DKMS, and QEMU if built, under PREFIX and DESTDIR

install-tool: build/ssdemu man
	install -D build/ssdemu '$(INSTALLED)/bin/ssdemu'
	install -D -m 644 -t '$(INSTALLED)/share/man/man1' build/man/*.1
	install -D -m 644 scripts/packages/completion.bash '$(INSTALLED)/share/bash-completion/completions/ssdemu'
	$(call copy,README.md docs,$(INSTALLED)/share/doc/ssdemu)
	rm -rf '$(INSTALLED)/share/ssdemu'
	$(call copy,$(MODULE_SOURCE) $(GUEST_SCRIPTS) $(QEMU_SOURCE) examples,$(INSTALLED)/share/ssdemu)

# Kbuild compiles all that it finds, so nothing of an earlier installation may stay.
install-dkms:
	rm -rf '$(DKMS_SOURCE)'
	$(call copy,$(MODULE_SOURCE) dkms.conf,$(DKMS_SOURCE))
	install -D -m 644 -t '$(INSTALLED)/lib/udev/rules.d' driver/60-ssdemu.rules

# As it was built: under sudo a rebuild would start afresh, in root's cache.
install-qemu: | $(filter qemu,$(MAKECMDGOALS))
	rm -f '$(INSTALLED)/lib/ssdemu/qemu'/*.so '$(INSTALLED)/lib/ssdemu/qemu'/rebuilt-*
	install -D -t '$(INSTALLED)/lib/ssdemu/qemu' $$(find build/qemu -name qemu-system-x86_64 -o -name '*.so')

uninstall: ## remove what `make install` put under PREFIX and DESTDIR
	rm -rf '$(DKMS_SOURCE)' $(foreach path,bin lib share share/doc share/bash-completion/completions,'$(INSTALLED)/$(path)/ssdemu')
	rm -f '$(INSTALLED)/share/man/man1'/ssdemu.1 '$(INSTALLED)/share/man/man1'/ssdemu-*.1 '$(INSTALLED)/lib/udev/rules.d/60-ssdemu.rules'

deb: | setup ## the Debian packages, in build/deb
	@QEMU_SRC='$(QEMU_SRC)' scripts/packages/build-deb.sh

install-module: module ## that module, so that modprobe finds it
	$(MAKE) -C $(KDIR) M='$(CURDIR)/build/module' INSTALL_MOD_PATH='$(DESTDIR)' modules_install
	$(if $(DESTDIR),,depmod -a $$(modinfo -F vermagic build/module/ssdemu.ko | cut -d ' ' -f 1))

build/kernels/debug/version: scripts/kernel/debug-kernel.config FORCE | setup
	@test -e $(@D)/vmlinuz -a $@ -nt $< || scripts/kernel/build-debug-kernel.sh

# The links lead into the cache, which may have been cleared since.
build/kernels/%/version: FORCE | setup
	@test -e $(@D)/vmlinuz -a -e $@ || scripts/kernel/fetch-kernel.sh $*

build/kernels/%/ssdemu/ssdemu.ko: build/kernels/%/version Kbuild $(SHARED) $(wildcard driver/*)
	@echo "==> Building the module for Linux $$(cat $<)"
	@scripts/kernel/build-module.sh build/kernels/$*/headers $(@D) $(MODULE_FLAGS)
	@touch $@

build/guest/%/initramfs.cpio: build/kernels/%/ssdemu/ssdemu.ko scripts/kernel/build-guest.sh \
		$(wildcard scripts/guest/*)
	@scripts/kernel/build-guest.sh $*

guest: build/ssdemu build/guest/$(KERNEL)/initramfs.cpio ## what `ssdemu run` boots

build/qemu/qemu-system-x86_64: $(SHARED) $(wildcard qemu-device/*.* qemu-device/*/*) \
		$(wildcard scripts/qemu/*) $(if $(QEMU_SRC)$(QEMU_WHOLE),FORCE) | setup
	@QEMU_SRC='$(QEMU_SRC)' scripts/qemu/build-qemu.sh

qemu: build/qemu/qemu-system-x86_64 ## our devices for the installed QEMU, or with QEMU_WHOLE=1 a QEMU of their own

demo: guest qemu ## real fio on emulated drives, expected beside measured
	@examples/demo.sh

quick: build/ssdemu $(UNIT_TESTS) ## the short tests that need no guest
	@tests/run.sh --without=long unit cli

# fetch-kernel.sh exits with 3 if apt does not offer the kernel, which only test-all takes as a failure.
second-guest: | setup
	@if test -e $(SECOND_GUEST) || scripts/kernel/fetch-kernel.sh $(SECOND_KERNEL); then $(MAKE) $(SECOND_GUEST); \
	else test $$? = 3 -a -z '$(WHOLE_TEST)'; fi

test: guest qemu second-guest $(UNIT_TESTS) ## the tests, but for the slow matrices
	@if test -e $(SECOND_GUEST); then \
		SSDEMU_KERNELS='default $(SECOND_KERNEL)' tests/run.sh $(if $(WHOLE_TEST),,--without=matrix) $(SUITES); \
	else \
		tests/run.sh --without=matrix --without=second-kernel $(SUITES) && \
		echo 'Nothing was tested on Linux $(SECOND_KERNEL), which apt does not offer here.'; \
	fi

test-all: test ## those and the slow matrices, always on both kernels

test-newest: guest ## the module's tests on the newest kernel, built in a chroot; needs root
	@scripts/kernel/build-newest-guest.sh $(NEWEST_KERNEL)
	@SSDEMU_KERNELS=$(NEWEST_KERNEL) bats tests/guest/module.bats tests/guest/zones.bats tests/guest/newest

test-qemus: guest ## the QEMU device's tests on newer QEMUs, built in a chroot; needs root
	@for series in $(NEWER_QEMUS); do \
		scripts/qemu/build-newer-qemu.sh $$series && \
		SSDEMU_QEMU=$(CURDIR)/build/qemu-$$series/qemu-system-x86_64 \
			SSDEMU_FRONT_ENDS='nvme sata virtio' tests/run.sh device $(DEVICE_GUEST_TESTS) || exit; \
	done

test-sanitized: | setup ## the QEMU device's own tests under ASan
	@QEMU_SRC='$(QEMU_SRC)' scripts/qemu/build-qemu.sh qemu-sanitized --extra-cflags='-O1 -fsanitize=address' \
		--extra-ldflags=-fsanitize=address
	@SSDEMU_QEMU=build/qemu-sanitized/qemu-system-x86_64 tests/run.sh device

test-fresh: | setup ## the README's commands and both ways to install, in clean chroots; needs root
	@for release in $(RELEASES); do tests/fresh/fresh-machine.sh $$release SUITES='$(SUITES)' || exit; done

soak: build/ssdemu build/guest/debug/initramfs.cpio ## ten minutes of churn under KASAN, lockdep and kmemleak
	@tests/soak/soak.sh

lint: guest qemu ## the linters and the type checks
	@scripts/lint/lint.sh $(COMPILE)

format: | setup ## reformat the C source
	@git ls-files -z '*.c' '*.h' | xargs -0 clang-format -i

docs: build/ssdemu ## regenerate the generated pages
	@scripts/docs/generate-docs.sh docs

accuracy: build/ssdemu ## regenerate docs/accuracy.md and the README's chart
	@tests/accuracy/report.sh >build/accuracy.md
	@mv build/accuracy.md docs/accuracy.md
	@build/ssdemu review --tests cache --html build/cache.html samsung-960-evo-500gb \
		samsung-960-evo-1tb samsung-970-evo-plus-500gb smartbuy-puls-512gb >/dev/null
	@sed -n '/^<svg/,/^<\/svg>/p' build/cache.html >docs/cache.svg

clean: ## remove build/; the cache of downloads and QEMU's objects stays
	rm -rf build

-include $(wildcard */rules.mk tests/*/rules.mk)
-include $(shell find build/objects build/sanitized -name '*.d' 2>/dev/null)
