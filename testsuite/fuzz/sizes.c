/* Fuzzes the reader of sizes files. */
#include "harness.h"

#define SIZED " --sizes input.yaml"

static const fuzz_command commands[] = {
    {32, "show kernels.o" SIZED},
    {16, "show kernels.o --cores 4 --placement staggered --format csv" SIZED},
    {8, "sizes kernels.o" SIZED},
    {8, "explain kernels.o LOOP" SIZED},
    {8, "show kernels.o --function LOOP --format json" SIZED},
    {8, "gpu kernels.o LOOP --gpu a100 --plain --block 32x4 --quick" SIZED},
    {4, "gpu kernels.o LOOP --gpu v100 --block 32x8 --cells 1x2 --depth 2 --quick" SIZED},
    {1, "gpu kernels.o LOOP --gpu v100 --plain --block 64" SIZED},
    {1, "report kernels.o -o - --function LOOP" SIZED},
    {1, "show kernels.o --function LOOP --traffic sim" SIZED},
    {0}};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint64_t choice = fuzz_begin(data, size);
  fuzz_write("input.yaml", data, size);
  fuzz_run(commands, choice, fuzz_kernel(choice >> 32));
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  return fuzz_mutate_text(data, size, room, seed);
}
