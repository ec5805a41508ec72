/* The mathematical functions by what GCC can make of them in a vector loop.  The two lists are
   those of glibc's libmvec for x86-64, as its manual has them. */
#include "advice/change/body.h"

#include "base/arrays.h"
#include "ir/calls.h"

#include <string.h>

static const char *const roundings[] = {"ceil", "floor", "nearbyint", "rint", "trunc"};
static const char *const vector_routines[] = {"cos", "exp", "log", "pow", "sin"};
static const char *const recent_routines[] = {
    "acos",  "acosh", "asin",  "asinh", "atan",  "atan2", "atanh", "cbrt", "cosh", "erf", "erfc",
    "exp10", "exp2",  "expm1", "hypot", "log10", "log1p", "log2",  "sinh", "tan",  "tanh"};

/* Whether the call NODE is to one of the COUNT NAMES, for doubles or for floats. */
static bool listed_p(const pm_node *node, const char *const *names, size_t count) {
  const char *suffix = PM_TYPE_BYTES(node->type) == sizeof(float) ? "f" : "";
  for (size_t i = 0; i < count; i++)
    if (pm_starts_with(node->name, names[i]) && pm_equal(node->name + strlen(names[i]), suffix))
      return true;
  return false;
}

pm_routine pm_routine_of(const pm_node *node) {
  uint32_t traits = pm_call_traits(node);
  if (!(traits & PM_CALL_MATHS) || traits & PM_CALL_SIGNGAM)
    return PM_NO_ROUTINE;
  return traits & PM_CALL_SQRT                                           ? PM_ROUTINE_ROOT
         : traits & (PM_CALL_MIN | PM_CALL_MAX)                          ? PM_ROUTINE_EXTREME
         : listed_p(node, roundings, PM_COUNT_OF(roundings))             ? PM_ROUTINE_ROUNDING
         : listed_p(node, vector_routines, PM_COUNT_OF(vector_routines)) ? PM_ROUTINE_VECTOR
         : listed_p(node, recent_routines, PM_COUNT_OF(recent_routines)) ? PM_ROUTINE_RECENT
                                                                         : PM_ROUTINE_SCALAR;
}
