/* Fuzzes the readers of machine files: for CPUs, for GPUs, and Kerncraft's. */
#include "harness.h"

#include "machine/document.h"
#include "machine/gpu.h"

#include <stdlib.h>
#include <string.h>

#define ON_CPU " --machine input.yaml"
#define ON_GPU "gpu kernels.o LOOP --gpu input.yaml -D n=512 -D steps=8"

static const fuzz_command cpu_commands[] = {
    {16, "show kernels.o" ON_CPU},
    {8, "show kernels.o -D n=3000 -D steps=10 --cores 4 --start cold --format csv" ON_CPU},
    {4, "show kernels.o -D n=40 -D steps=2 --traffic lc --ranks 2 --function LOOP" ON_CPU},
    {4, "explain kernels.o LOOP" ON_CPU},
    {2, "show kernels.o --function LOOP -D n=1024 --format json" ON_CPU},
    {1, "gpu kernels.o LOOP --gpu v100 --plain --block 32x4 --quick" ON_CPU},
    {1, "show kernels.o -D n=40 -D steps=2 --traffic sim" ON_CPU},
    {0}};

static const fuzz_command gpu_commands[] = {
    {24, ON_GPU " --plain --block 32x4 --quick"},
    {16, ON_GPU " --block 32x8 --cells 1x2 --depth 2 --quick --format json --emit /dev/null"},
    {2, ON_GPU " --plain --block 64"},
    {1, ON_GPU " --quick"},
    {0}};

/* The fuzzer must not wander over the host's files. */
static bool inherits_by_path_p(pm_arena *arena, const char *text, size_t size) {
  pm_document document = {.arena = arena, .path = "", .error = &(pm_error){{0}}};
  if (!pm_document_open(&document, text, size))
    return false;
  const char *parent = pm_scalar(pm_member(&document, pm_document_root(&document), "inherits"));
  bool path = parent && strchr(parent, '/');
  pm_document_close(&document);
  return path;
}

/* Returns the machine in TEXT as a note would store it, or NULL. */
static const char *resolved(pm_arena *arena, bool for_gpu, const char *text, size_t size) {
  pm_error error;
  if (for_gpu) {
    const pm_gpu *gpu = pm_gpu_parse(arena, &pm_shipped, text, size, "input.yaml", &error);
    return gpu ? pm_gpu_yaml(arena, gpu) : NULL;
  }
  const pm_machine *cpu = pm_machine_parse(arena, &pm_shipped, text, size, "input.yaml", &error);
  return cpu ? pm_machine_yaml(arena, cpu) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint64_t choice = fuzz_begin(data, size);
  pm_arena arena = {0};
  if (!inherits_by_path_p(&arena, (const char *)data, size)) {
    fuzz_write("input.yaml", data, size);
    bool gpu = pm_gpu_text_p(&arena, &pm_shipped, pm_copy_bytes(&arena, data, size), "input.yaml");
    const char *stored = resolved(&arena, gpu, (const char *)data, size);
    if (stored && !pm_equal(stored, resolved(&arena, gpu, stored, strlen(stored))))
      abort(); /* a binary with this machine could not be read again */
    if (stored)
      fuzz_run(gpu ? gpu_commands : cpu_commands, choice, fuzz_kernel(choice >> 32));
  }
  pm_arena_release(&arena);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  return fuzz_mutate_text(data, size, room, seed);
}
