/* All limits are in processor time, so that a busy host neither shortens a run nor fakes a hang. */
#include "harness.h"

#include "base/map.h"
#include "base/number.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

/* The sanitisers make the tool about twenty times slower. */
enum { HANG_SECONDS = 30, MAX_WORDS = 32 };

int pm_tool_main(int argc, char **argv);

static void hang(int signal_number) {
  (void)signal_number;
  abort();
}

/* libFuzzer ends in good order on SIGUSR1. */
static void finish(int signal_number) {
  (void)signal_number;
  raise(SIGUSR1);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) { /* NOLINT(readability-non-const-parameter) */
  (void)argc, (void)argv;
  signal(SIGVTALRM, hang);
  signal(SIGXCPU, finish);
  return 0;
}

uint64_t fuzz_begin(const uint8_t *data, size_t size) {
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = HANG_SECONDS}, NULL);
  return pm_hash_mix(pm_hash_bytes(PM_HASH_SEED, data, size), 0);
}

void fuzz_write(const char *path, const void *bytes, size_t size) {
  remove(path); /* some file systems flush a file that is truncated */
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
    abort();
}

static const char *pick(const fuzz_command *commands, uint64_t choice) {
  uint32_t total = commands->weight;
  for (const fuzz_command *command = commands + 1; command->weight; command++)
    total += command->weight;
  for (choice %= total; choice >= commands->weight; commands++)
    choice -= commands->weight;
  return commands->line;
}

void fuzz_run(const fuzz_command *commands, uint64_t choice, const char *loop) {
  pm_arena arena = {0};
  char *words[MAX_WORDS] = {NULL};
  int count = 0;
  char *line = pm_format(&arena, "perfmodel %s", pick(commands, choice));
  fprintf(stderr, "%s, with LOOP %s\n", line, loop);
  for (char *word; (word = strsep(&line, " "));)
    words[count++] = pm_equal(word, "LOOP") ? pm_copy_string(&arena, loop) : word;
  optind = 0;
  pm_tool_main(count, words);
  pm_arena_release(&arena);
}

const char *fuzz_kernel(uint64_t choice) {
  static const char *const names[] = {"relax", "multiply", "gather", "clip"};
  return names[choice % PM_COUNT_OF(names)];
}

double fuzz_number(double old, uint64_t *seed) {
  double power = ldexp(1, (int)(pm_random(seed) % 64));
  double small = (double)(pm_random(seed) % 16);
  const double choices[] = {
      0,         1,      old + 1,   old - 1,        old * 2,           old / 2,
      -old,      small,  small,     old + small,    old - small,       power,
      power - 1, -power, 1 / power, pow(10, small), pow(10, 4 * small)};
  return choices[pm_random(seed) % PM_COUNT_OF(choices)];
}

static bool starts_number_p(const char *text, size_t at) {
  return at && text[at - 1] == ' ' && isdigit((unsigned char)text[at]);
}

size_t fuzz_mutate_text(uint8_t *data, size_t size, size_t room, uint64_t seed) {
  pm_arena arena = {0};
  const char *text = pm_copy_bytes(&arena, data, size);
  size_t start = 0;
  for (size_t at = 0, seen = 0; at < size; at++)
    if (starts_number_p(text, at) && pm_random(&seed) % ++seen == 0)
      start = at;
  double old = 0;
  const char *rest = start && pm_random(&seed) % 4 ? pm_scan_number(text + start, &old) : NULL;
  const char *changed =
      rest ? pm_format(&arena, "%.*s%.15g%s", (int)start, text, fuzz_number(old, &seed), rest) : "";
  size_t length = strlen(changed);
  if (length && length <= room)
    memcpy(data, changed, length); /* NOLINT(bugprone-not-null-terminated-result) */
  else
    length = LLVMFuzzerMutate(data, size, room);
  pm_arena_release(&arena);
  return length;
}
