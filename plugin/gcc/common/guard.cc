#include "gcc/common/guard.h"

#include "gcc/common/state.h"

#include <setjmp.h>

namespace {

const int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
struct sigaction compiler_actions[ARRAY_SIZE(fault_signals)];
sigjmp_buf *volatile escape; /* of the innermost attempt, or NULL */

/* A fault outside the plugin is the compiler's: it happens again under the compiler's handler. */
void on_fault(int number) {
  if (escape)
    siglongjmp(*escape, 1);
  for (size_t i = 0; i < ARRAY_SIZE(fault_signals); i++)
    sigaction(fault_signals[i], &compiler_actions[i], nullptr);
  raise(number);
}

void install_handlers() {
  static bool installed;
  if (installed)
    return;
  installed = true;
  struct sigaction action = {};
  action.sa_handler = on_fault;
  action.sa_flags = SA_NODEFER; /* the jump then needs no signal mask restored */
  for (size_t i = 0; i < ARRAY_SIZE(fault_signals); i++)
    sigaction(fault_signals[i], &action, &compiler_actions[i]);
}

} // namespace

void pm_guard_abandon() {
  if (escape)
    siglongjmp(*escape, 1);
  fatal_error(UNKNOWN_LOCATION, "perfmodel: out of memory");
}

bool pm_attempt(void (*work)()) {
  install_handlers();
  sigjmp_buf own, *outer = escape;
  if (sigsetjmp(own, 0) != 0) {
    escape = outer;
    return false;
  }
  escape = &own;
  work();
  escape = outer;
  return true;
}

void pm_guarded(void (*work)()) {
  if (escape) {
    work();
    return;
  }
  if (pm_attempt(work))
    return;
  pm_state.fn = pm_state.sketched = nullptr;
  pm_state.statements = {};
  inform(cfun ? DECL_SOURCE_LOCATION(cfun->decl) : UNKNOWN_LOCATION,
         "perfmodel: internal failure; this function has no predictions, and its code is not "
         "affected");
}
