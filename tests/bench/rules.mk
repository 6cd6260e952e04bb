# SPDX-License-Identifier: GPL-2.0-or-later
# The benchmarks. They report, and gate nothing.
.PHONY: bench bench-sim bench-replay bench-model bench-module bench-device

# The commit whose simulator takes turns with this one: the first release. Empty means none.
BASELINE ?= 855f4f1

# A second goal that ran beside a benchmark would spoil its figures.
ifneq ($(and $(filter bench%,$(MAKECMDGOALS)),$(word 2,$(MAKECMDGOALS))),)
.NOTPARALLEL:
endif

needs.bench := guest qemu quick bench
needs.bench-replay := quick bench
needs.bench-module := guest
needs.bench-device := qemu quick

build/bench/%: build/objects/tests/bench/%.o $(patsubst %.c,build/objects/%.o,$(MODEL) $(wildcard cli/common/*.c))
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

# One after another, so that none disturbs the next.
bench: guest qemu build/bench/model build/device/cost ## every benchmark; or bench-sim, -replay, -model, -module or -device
	@for part in sim replay model module device; do $(MAKE) bench-$$part || exit; done

build/baseline/%/build/ssdemu:
	@mkdir -p build/baseline/$*
	@git archive $* | tar -x -C build/baseline/$*
	@$(MAKE) -C build/baseline/$*

bench-sim: build/ssdemu $(BASELINE:%=build/baseline/%/build/ssdemu)
	@tests/bench/sim-speed.sh $(filter build/baseline/%,$^)

bench-replay: build/ssdemu
	@tests/bench/replay-memory.sh

bench-model: build/bench/model build/bench/lock
	@build/bench/model
	@build/bench/lock

bench-module: guest
	@tests/bench/module-cost.sh $(KERNEL)

bench-device: qemu build/device/cost build/device/lateness
	@build/device/cost
	@build/device/lateness
