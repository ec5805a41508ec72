/* What the fuzzers share.  Each writes its input to a file in the current folder, and runs one
   command of the tool on it, so that whatever a reader accepts goes on into the models. */
#ifndef PM_FUZZ_HARNESS_H
#define PM_FUZZ_HARNESS_H

#include "base/text.h"

/* The interface of libFuzzer. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* A command line, and how often it is chosen.  The word LOOP in it stands for a loop. */
typedef struct fuzz_command {
  uint32_t weight;
  const char *line;
} fuzz_command;

/* Starts the clock that takes an input for a hang, and returns the hash of the input. */
uint64_t fuzz_begin(const uint8_t *data, size_t size);
void fuzz_write(const char *path, const void *bytes, size_t size);
/* Runs the one of COMMANDS that CHOICE picks.  The list ends with a weight of 0. */
void fuzz_run(const fuzz_command *commands, uint64_t choice, const char *loop);
/* Returns one of the functions of kernels.c. */
const char *fuzz_kernel(uint64_t choice);

/* Returns a figure near OLD, or one at the edge of some range. */
double fuzz_number(double old, uint64_t *seed);
/* Mutates YAML, as often as not by changing one of its numbers. */
size_t fuzz_mutate_text(uint8_t *data, size_t size, size_t room, uint64_t seed);

#endif
