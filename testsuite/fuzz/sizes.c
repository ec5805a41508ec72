/* Fuzzes the reader of sizes files, and the writer of their recorded runs. */
#include "harness.h"

#include "machine/document.h"
#include "recorded/recording.h"

#include <string.h>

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
    {8, "program program" SIZED},
    {8, "program program -D n=1000 --format json" SIZED},
    {4, "show program -D n=1000" SIZED},
    {2, "explain program LOOP --loops-alone -D n=1:1000:3" SIZED},
    {0}};

/* Returns TEXT with its runs written anew, or NULL. */
static const char *rewritten(pm_arena *arena, const char *text) {
  pm_error error;
  pm_document document = {.arena = arena, .path = "input.yaml", .error = &error};
  pm_recording *recording;
  if (!pm_document_open(&document, text, strlen(text)))
    return NULL;
  text = pm_read_recording(&document, &recording) && recording
             ? pm_write_recording(&document, text, recording)
             : NULL;
  pm_document_close(&document);
  return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint64_t choice = fuzz_begin(data, size);
  fuzz_write("input.yaml", data, size);
  fuzz_run(commands, choice, fuzz_kernel(choice >> 32));
  pm_arena arena = {0};
  const char *text = rewritten(&arena, pm_copy_bytes(&arena, data, size));
  if (text)
    rewritten(&arena, text);
  pm_arena_release(&arena);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  return fuzz_mutate_text(data, size, room, seed);
}
