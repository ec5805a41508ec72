#include "profile.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>

enum { SAMPLES = 200, INTERVAL_MICROSECONDS = 97, CALLS_BETWEEN_CHECKS = 16 };

static volatile uintptr_t places[SAMPLES];
static volatile sig_atomic_t taken;

static void take_sample(int number, siginfo_t *info, void *context) {
  (void)number, (void)info;
  const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
  if (taken < SAMPLES)
#ifdef __aarch64__
    places[taken++] = registers->pc;
#else
    places[taken++] = registers->gregs[REG_RIP];
#endif
}

bool timed_print_profile(const timed_case *one, pm_error *error) {
  const struct sigaction action = {.sa_sigaction = take_sample,
                                   .sa_flags = SA_SIGINFO | SA_RESTART};
  const struct timeval interval = {.tv_usec = INTERVAL_MICROSECONDS};
  Dl_info library;
  if (!dladdr((void *)one->call, &library))
    return PM_FAIL(error, "%s is in no library", one->kernel);
  taken = 0;
  if (sigaction(SIGALRM, &action, NULL) != 0 ||
      setitimer(ITIMER_REAL, &(struct itimerval){interval, interval}, NULL) != 0)
    return PM_FAIL(error, "cannot start a timer: %s", strerror(errno));
  while (taken < SAMPLES)
    one->call(one->arguments, CALLS_BETWEEN_CHECKS);
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
  for (int i = 0; i < SAMPLES; i++)
    printf("%" PRIuPTR "%c", places[i] - (uintptr_t)library.dli_fbase,
           i + 1 < SAMPLES ? ' ' : '\n');
  return true;
}
