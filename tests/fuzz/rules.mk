# SPDX-License-Identifier: GPL-2.0-or-later
# The libFuzzer targets, which need clang.

FUZZ_SECONDS ?= 600
FUZZ ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZERS := $(addprefix build/fuzz/fuzz_,$(FUZZ))
FUZZED := $(MODEL) $(wildcard $(patsubst %,cli/%/*.c,common sim replay fit report)) tests/fuzz/fuzz.c

needs.fuzz := fuzz
needs.test += fuzz

build/fuzz/objects/model/profile/catalogue.o: build/catalogue.inc

build/fuzz/objects/%.o: %.c Makefile tests/fuzz/rules.mk | setup
	@mkdir -p $(@D)
	@clang $(COMPILE) $(SANITIZE) -fsanitize=fuzzer-no-link -Dg_intern_string=intern_without_leak \
		-MMD -MP -c -o $@ $<

build/fuzz/fuzz_%: build/fuzz/objects/tests/fuzz/fuzz_%.o $(FUZZED:%.c=build/fuzz/objects/%.o)
	@echo "  LD      $@"
	@clang $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(LIBS)

.PHONY: fuzz
fuzz: $(FUZZERS) ## ten minutes of each fuzz target, or FUZZ_SECONDS of those in FUZZ
	@$(foreach target,$(FUZZ),tests/fuzz/run.sh $(target) $(FUZZ_SECONDS) &&) true

test: $(FUZZERS)

-include $(shell find build/fuzz/objects -name '*.d' 2>/dev/null)
