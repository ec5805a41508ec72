# make fuzz: libFuzzer on the readers of notes, machine files and sizes files, and on all that
# follows them in the tool.  Each gets FUZZ_SECONDS of processor time.  A corpus grows from run to run.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZERS ?= note machine sizes
FUZZ_CFLAGS ?= -O1
FUZZ = $(BUILD)/fuzz
FUZZ_SANITIZERS = address,undefined,float-cast-overflow
FUZZ_OBJECTS = $(patsubst $(BUILD)/obj/%,$(BUILD)/obj/fuzzed/%,$(MODEL_OBJECTS) $(TOOL_OBJECTS) \
  $(call objects,testsuite/fuzz/harness.c))
FUZZ_COMPILE = $(GCC) -fplugin=$(abspath $(BUILD))/perfmodel.so -w -c

$(BUILD)/obj/fuzzed/%.c.o: %.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(FUZZ_CC) -std=c11 $(COMMON) -w -Dmain=pm_tool_main $(FUZZ_CFLAGS) -gline-tables-only \
	  -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION \
	  -fsanitize=fuzzer-no-link,$(FUZZ_SANITIZERS) -fno-sanitize-coverage=trace-cmp -MMD -MP -c $< -o $@

$(FUZZ)/fuzz-%: $(BUILD)/obj/fuzzed/testsuite/fuzz/%.c.o $(FUZZ_OBJECTS) $(MODEL_TEXTS) $(TOOL_TEXTS) \
    $(COMMON_BUILD)/text/shipped.o
	@mkdir -p $(@D)
	$(FUZZ_CC) -fsanitize=fuzzer,$(FUZZ_SANITIZERS) $^ $(TOOL_LIBS) -o $@

$(FUZZ)/write-seeds: $(call objects,testsuite/fuzz/seeds.c) $(READER_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(READER_LIBS) -lm -o $@

$(FUZZ)/kernels.o: testsuite/fuzz/kernels.c $(BUILD)/perfmodel.so
	@mkdir -p $(@D)
	$(FUZZ_COMPILE) -O3 $< -o $@

$(FUZZ)/program $(FUZZ)/counting: testsuite/fuzz/program.c testsuite/fuzz/kernels.c $(BUILD)/perfmodel.so
	@mkdir -p $(@D)
	$(FUZZ_COMPILE:-c=-O2) $(if $(filter counting,$(@F)),-fplugin-arg-perfmodel-record) $< -o $@

FUZZ_KERNELS = $(wildcard examples/stencils/*.c examples/advice/*/before.c) testsuite/kernels/nests.c \
  $(addprefix testsuite/plugin/gcc/,cpu/irregular.c gimple/openmp.c cpu/applications.c)
$(FUZZ)/seeds/note: $(FUZZ_KERNELS) $(FUZZ)/write-seeds $(FUZZ)/kernels.o
	rm -rf $@ && mkdir -p $@ $(FUZZ)/objects
	for source in $(FUZZ_KERNELS); do \
	  $(FUZZ_COMPILE) -O2 -fopenmp $$source -o $(FUZZ)/objects/$$(echo $$source | tr / -).o || exit; done
	$(FUZZ_COMPILE) -O1 -fplugin-arg-perfmodel-sizes=testsuite/fuzz/seeds/sizes/cases.yaml \
	  testsuite/fuzz/kernels.c -o $(FUZZ)/objects/cases.o
	$(FUZZ_COMPILE) -O2 -fopenmp -fplugin-arg-perfmodel-gpu=v100 testsuite/fixtures/loops.c -o $(FUZZ)/objects/gpu.o
	$(OBJCOPY) --strip-debug $(FUZZ)/objects/gpu.o $(FUZZ)/objects/stripped.o
	$(FUZZ)/write-seeds $@ $(FUZZ)/objects $(FUZZ)/kernels.o
	$(FUZZ_COMPILE) -O1 testsuite/fuzz/kernels.c -o $@/object
	$(FUZZ_COMPILE:-c=-shared) -O1 -fPIC -nostdlib -Wl,-z,noseparate-code testsuite/fuzz/kernels.c -o $@/linked
	$(AR) rcD $@/archive $@/object
	$(MAKE) -sB -C $(FUZZ)/objects -f '$(CURDIR)/examples/programs/Makefile' GCC='$(GCC)' \
	  FLAGS='-O1 -w -fplugin=$(abspath $(BUILD))/perfmodel.so'
	for program in $(FUZZ)/objects/*.out; do \
	  $(OBJCOPY) --dump-section .debug.perfmodel=$@/$$(basename $$program) $$program && rm $$program || exit; done

$(FUZZ)/seeds/machine: $(wildcard testsuite/fuzz/seeds/machine/*) $(BUILD)/perfmodel
	rm -rf $@ && mkdir -p $@ && cp testsuite/fuzz/seeds/machine/* $@
	for name in sandybridge znver3 a64fx v100 c2050 mi210; do \
	  $(BUILD)/perfmodel machine show $$name | grep -v ' source: ' >$@/$$name; done

$(FUZZ)/seeds/sizes: $(wildcard testsuite/fuzz/seeds/sizes/*) $(BUILD)/perfmodel $(FUZZ)/kernels.o \
    $(FUZZ)/program $(FUZZ)/counting
	rm -rf $@ && mkdir -p $@ && cp testsuite/fuzz/seeds/sizes/* $@
	$(BUILD)/perfmodel sizes $(FUZZ)/kernels.o -o $@/blank.yaml
	for n in 20 40 80; do $(BUILD)/perfmodel record -o $@/recorded.yaml --at n=$$n $(FUZZ)/counting $$n || exit; done

.PHONY: fuzz fuzzers
## fuzzers: build what fuzz runs
fuzzers: $(FUZZ)/kernels.o $(FUZZERS:%=$(FUZZ)/fuzz-%) $(FUZZERS:%=$(FUZZ)/seeds/%)

## fuzz: fuzz the readers of notes, machine files and sizes files; see doc/limits.md
fuzz: fuzzers
	@for name in $(FUZZERS); do testsuite/fuzz/run.sh $(FUZZ) $$name $(FUZZ_SECONDS) $(FUZZ_OPTIONS) || exit; done
