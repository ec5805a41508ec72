/* The library functions that are known by name. */
#include "../test.h"

#include "ir/calls.h"

static pm_node call(const char *name) {
  return (pm_node){.op = PM_OP_CALL, .name = name, .a = 1, .b = 2, .c = 3};
}

static bool harmless_p(const char *name) {
  pm_node node = call(name);
  assert_int_equal(pm_harmless_call_p(&node), !pm_changes_memory_p(&node));
  return pm_harmless_call_p(&node);
}

/* From C11 7.12 and POSIX: all that take no pointer, but lgamma and nexttoward. */
TEST(functions_of_numbers_are_harmless_in_every_precision) {
  static const char *const names[] = {
      "acos",    "asin",    "atan",  "atan2",     "cos",       "sin",      "tan",       "acosh",
      "asinh",   "atanh",   "cosh",  "sinh",      "tanh",      "exp",      "exp2",      "expm1",
      "ilogb",   "ldexp",   "log",   "log10",     "log1p",     "log2",     "logb",      "scalbn",
      "scalbln", "cbrt",    "fabs",  "hypot",     "pow",       "sqrt",     "erf",       "erfc",
      "tgamma",  "ceil",    "floor", "nearbyint", "rint",      "lrint",    "llrint",    "round",
      "lround",  "llround", "trunc", "fmod",      "remainder", "copysign", "nextafter", "fdim",
      "fmax",    "fmin",    "fma",   "j0",        "j1",        "jn",       "y0",        "y1",
      "yn"};
  for (size_t i = 0; i < PM_COUNT_OF(names); i++) {
    assert_true(harmless_p(names[i]));
    assert_true(harmless_p(pm_format(&arena, "%sf", names[i])));
    assert_true(harmless_p(pm_format(&arena, "%sl", names[i])));
  }
  assert_true(harmless_p("prefetch"));
}

TEST(other_functions_are_not) {
  static const char *const names[] = {"lgamma", "lgammaf", "modf",    "frexp", "sincos",
                                      "remquo", "memcpy",  "logfile", "sinff", "si",
                                      "f",      "",        NULL};
  for (size_t i = 0; i < PM_COUNT_OF(names); i++)
    assert_false(harmless_p(names[i]));
}

TEST(a_programs_own_function_is_known_only_to_estimates) {
  pm_node own = {.op = PM_OP_CALL, .name = "sqrt"};
  assert_true(pm_library_traits(own.name) & PM_CALL_SQRT);
  assert_false(pm_harmless_call_p(&own));
  own.flags = PM_NODE_PURE;
  assert_true(pm_harmless_call_p(&own));
}

TEST(a_name_is_no_prefix) {
  assert_true(pm_library_traits("fmaf") & PM_CALL_FMA);
  assert_false(pm_library_traits("fmax") & PM_CALL_FMA);
  assert_true(pm_library_traits("FMAX") & PM_CALL_MAX);
  assert_false(pm_library_traits("powif") & PM_CALL_POWER);
  assert_false(pm_library_traits("member_update"));
  assert_false(pm_library_traits("memsetf"));
}

TEST(block_calls_may_be_checked_ones) {
  static const char *const names[] = {"memcpy",       "memmove",       "memset",
                                      "__memcpy_chk", "__memmove_chk", "__memset_chk"};
  for (size_t i = 0; i < PM_COUNT_OF(names); i++) {
    pm_node node = call(names[i]);
    assert_true(pm_block_call_p(&node));
    node.c = 0;
    assert_false(pm_block_call_p(&node));
  }
}

RUN(T(functions_of_numbers_are_harmless_in_every_precision), T(other_functions_are_not),
    T(a_programs_own_function_is_known_only_to_estimates), T(a_name_is_no_prefix),
    T(block_calls_may_be_checked_ones))
