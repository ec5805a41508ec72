/* The program that time_forms.py links with its loops: prints the cycles of a pass of each,
   or 0 if this host lacks its instruction. */
#include "tool/timing/stopwatch.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

extern void (*const loops[])(void *data, uint64_t passes);
extern const uint32_t loop_count;

static sigjmp_buf escape;

static void on_illegal(int number) {
  siglongjmp(escape, number);
}

static bool runs_p(uint32_t loop, void *data) {
  if (sigsetjmp(escape, 1))
    return false;
  loops[loop](data, 1);
  return true;
}

int main(void) {
  static _Alignas(64) float data[1024];
  pm_arena arena = {0};
  pm_trial *trials = PM_NEW(&arena, pm_trial, loop_count);
  for (size_t i = 0; i < PM_COUNT_OF(data); i++)
    data[i] = 1.2345F;
  sigaction(SIGILL, &(struct sigaction){.sa_handler = on_illegal}, NULL);
  uint32_t count = 0;
  for (uint32_t i = 0; i < loop_count; i++)
    if (runs_p(i, data))
      trials[count++] = (pm_trial){.run = loops[i], .context = data};
  pm_time_trials(&arena, trials, count,
                 &(pm_schedule){.passes = 10, .pass_seconds = 5e-4, .patience = 2});
  for (uint32_t i = 0; i < loop_count; i++)
    printf("%g\n", trials->run == loops[i] ? trials++->cycles : 0);
  pm_arena_release(&arena);
  return 0;
}
