#include "ir/calls.h"

#include <stdlib.h>
#include <string.h>

/* A mathematical function that only the host is sure to have, and one that a GPU has too. */
enum { HOST = PM_CALL_MATHS, BOTH = PM_CALL_MATHS | PM_CALL_PORTABLE };

/* In the order of strcmp, and without the suffix for the precision.  Those in capitals are GCC's
   internal functions. */
/* clang-format off */
static const struct function {
  const char *name;
  uint32_t traits;
} functions[] = {
    {"FMA", HOST | PM_CALL_FMA}, {"FMAX", HOST | PM_CALL_MAX | PM_CALL_TRIVIAL},
    {"FMIN", HOST | PM_CALL_MIN | PM_CALL_TRIVIAL}, {"SQRT", HOST | PM_CALL_SQRT},
    {"__memcpy_chk", PM_CALL_COPIES}, {"__memmove_chk", PM_CALL_COPIES},
    {"__memset_chk", PM_CALL_FILLS}, {"acos", BOTH}, {"acosh", BOTH}, {"asin", BOTH},
    {"asinh", BOTH}, {"atan", BOTH}, {"atan2", BOTH}, {"atanh", BOTH}, {"cabs", HOST},
    {"cbrt", BOTH}, {"ccos", HOST}, {"ceil", BOTH | PM_CALL_TRIVIAL}, {"cexp", HOST},
    {"cexpi", HOST}, {"clog", HOST}, {"copysign", BOTH | PM_CALL_TRIVIAL}, {"cos", BOTH},
    {"cosh", BOTH}, {"cpow", HOST}, {"csin", HOST}, {"csqrt", HOST}, {"erf", BOTH}, {"erfc", BOTH},
    {"exp", BOTH}, {"exp10", HOST}, {"exp2", BOTH}, {"expm1", BOTH},
    {"fabs", BOTH | PM_CALL_TRIVIAL}, {"fdim", BOTH}, {"floor", BOTH | PM_CALL_TRIVIAL},
    {"fma", BOTH | PM_CALL_FMA}, {"fmax", BOTH | PM_CALL_MAX | PM_CALL_TRIVIAL},
    {"fmin", BOTH | PM_CALL_MIN | PM_CALL_TRIVIAL}, {"fmod", BOTH | PM_CALL_QUOTIENT},
    {"hypot", BOTH}, {"ilogb", HOST}, {"j0", HOST}, {"j1", HOST}, {"jn", HOST}, {"ldexp", BOTH},
    {"lgamma", BOTH | PM_CALL_SIGNGAM}, {"llrint", HOST}, {"llround", BOTH},
    {"log", BOTH | PM_CALL_POSITIVE}, {"log10", BOTH | PM_CALL_POSITIVE},
    {"log1p", BOTH | PM_CALL_POSITIVE}, {"log2", BOTH | PM_CALL_POSITIVE},
    {"logb", HOST | PM_CALL_POSITIVE}, {"lrint", BOTH}, {"lround", BOTH},
    {"memcpy", PM_CALL_COPIES}, {"memmove", PM_CALL_COPIES}, {"memset", PM_CALL_FILLS},
    {"nearbyint", BOTH | PM_CALL_TRIVIAL}, {"nextafter", HOST},
    {"pow", BOTH | PM_CALL_POSITIVE | PM_CALL_POWER},
    {"powi", HOST | PM_CALL_POSITIVE | PM_CALL_PRODUCT}, {"prefetch", PM_CALL_HINT},
    {"remainder", BOTH}, {"rint", BOTH | PM_CALL_TRIVIAL}, {"round", BOTH | PM_CALL_TRIVIAL},
    {"scalbln", HOST}, {"scalbn", HOST}, {"sin", BOTH}, {"sinh", BOTH},
    {"sqrt", BOTH | PM_CALL_POSITIVE | PM_CALL_SQRT}, {"tan", BOTH}, {"tanh", BOTH},
    {"tgamma", BOTH}, {"trunc", BOTH | PM_CALL_TRIVIAL}, {"y0", HOST}, {"y1", HOST}, {"yn", HOST},
};
/* clang-format on */

static int compare(const void *name, const void *item) {
  return strcmp(name, ((const struct function *)item)->name);
}

static uint32_t look_up(const char *name) {
  const struct function *found =
      bsearch(name, functions, PM_COUNT_OF(functions), sizeof *functions, compare);
  return found ? found->traits : 0;
}

uint32_t pm_library_traits(const char *name) {
  char stem[16] = ""; /* holds any of them */
  size_t length = name ? strlen(name) : 0;
  uint32_t traits = length ? look_up(name) : 0;
  if (traits || !length || length > sizeof stem || !strchr("fl", name[length - 1]))
    return traits;
  traits = look_up(memcpy(stem, name, length - 1));
  return traits & PM_CALL_MATHS ? traits : 0;
}

/* Only the compiler's own functions, and pure ones, have their arguments in the facts. */
uint32_t pm_call_traits(const pm_node *node) {
  return node->op == PM_OP_CALL && node->a ? pm_library_traits(node->name) : 0;
}

bool pm_harmless_call_p(const pm_node *node) {
  if (node->flags & PM_NODE_PURE)
    return true;
  uint32_t traits = pm_call_traits(node);
  return traits & (PM_CALL_MATHS | PM_CALL_HINT) && !(traits & PM_CALL_SIGNGAM);
}

bool pm_block_call_p(const pm_node *node) {
  return node->c && pm_call_traits(node) & PM_CALL_BLOCK;
}

uint32_t pm_fixed_block_bytes(const pm_nest *nest, const pm_node *node) {
  enum { MOST_BYTES = 4096 };
  const pm_node *length = &nest->nodes.at[pm_block_call_p(node) ? node->c : 0];
  return length->op == PM_OP_CONST && length->value > 0 && length->value <= MOST_BYTES
             ? (uint32_t)length->value
             : 0;
}

bool pm_atomic_update_p(const char *name) {
  static const char *const families[] = {"__atomic_", "__sync_", "ATOMIC_", ".ATOMIC_",
                                         "__aarch64_"};
  for (size_t i = 0; i < PM_COUNT_OF(families); i++)
    if (pm_starts_with(name, families[i]))
      return !strstr(name, "_load") && !strstr(name, "_store") && !strstr(name, "_fence") &&
             !strstr(name, "_free");
  return false;
}

bool pm_atomic_swap_p(const char *name) {
  return pm_atomic_update_p(name) && strcasestr(name, "compare");
}

bool pm_team_call_p(const char *name) {
  return pm_starts_with(name, "GOMP_barrier") || pm_starts_with(name, "GOMP_loop_");
}

bool pm_lock_call_p(const char *name) {
  return pm_starts_with(name, "GOMP_critical_") || pm_starts_with(name, "GOMP_atomic_");
}

bool pm_takes_lock_p(const char *name) {
  return pm_lock_call_p(name) && strstr(name, "_start");
}

bool pm_changes_memory_p(const pm_node *node) {
  return node->op == PM_OP_STORE || (node->op == PM_OP_CALL && !pm_harmless_call_p(node)) ||
         (node->op == PM_OP_OTHER && pm_equal(node->name, "asm"));
}
