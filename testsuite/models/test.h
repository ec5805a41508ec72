/* What the unit tests of the models share.  Each file is a program with its own arena. */
#ifndef TEST_H
#define TEST_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "machine/machine.h"

static pm_arena arena;

#define TEST(name) static void name(void **state __attribute__((unused)))
#define assert_near(value, wanted, tolerance)                                                      \
  assert_float_equal((value), (wanted), fabs((double)(wanted)) * (tolerance) + 1e-9)
#define assert_contains(text, part)                                                                \
  assert_string_equal(strstr((text), (part)) ? (part) : (text), (part))

#define T cmocka_unit_test
#define RUN(...)                                                                                   \
  int main(void) {                                                                                 \
    const struct CMUnitTest tests[] = {__VA_ARGS__};                                               \
    int failed = cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL);                         \
    pm_arena_release(&arena);                                                                      \
    return failed;                                                                                 \
  }

static inline const pm_machine *shipped(const char *name) {
  pm_error error;
  const pm_machine *machine = pm_machine_load(&arena, &pm_shipped, name, "x86-64", &error);
  assert_non_null(machine);
  return machine;
}

#endif
