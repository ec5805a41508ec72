/* Notes without the options of their functions get them from the flags of their unit. */
#include "../test.h"

#include "note/note.h"

static pm_code_options options_for(const char *instruction, const char *gcc, const char *flags) {
  pm_function function = {0};
  PM_PUSH(&arena, function.forms)->text = instruction;
  return pm_options_of_note(&arena, &(pm_unit){.compiler = gcc, .flags = flags}, &function);
}

static pm_code_options options(const char *gcc, const char *flags) {
  return options_for("addsd xmm,xmm", gcc, flags);
}

static uint32_t avx_bytes(const char *flags) {
  return options_for("vaddsd xmm,xmm,xmm", "12.2.0", flags).avx_bytes;
}

/* As GCC's manual has it. */
TEST(the_last_flag_decides) {
  assert_int_equal(options("11.3.0", "-O2").vectoriser, PM_VECTORISES_NOTHING);
  assert_int_equal(options("12.2.0", "-O3 -O2").vectoriser, PM_VECTORISES_WHOLE);
  assert_int_equal(options("12.2.0", "-ftree-vectorize -O2").vectoriser, PM_VECTORISES_ALL);
  assert_int_equal(options("12.2.0", "-fno-tree-vectorize -O3").vectoriser, PM_VECTORISES_NOTHING);
  assert_int_equal(options("12.2.0", "-ftree-vectorize -Os").vectoriser, PM_VECTORISES_NOTHING);
  assert_true(options("12.2.0", "-Ofast").reorders);
  assert_false(options("12.2.0", "-O3 -ffast-math -fno-associative-math").reorders);
  assert_false(options("12.2.0", "-O3 -std=c11").contracts);
  assert_true(options("12.2.0", "-O3 -std=gnu11").contracts);
  assert_true(options("12.2.0", "-O").optimises);
  assert_false(options(NULL, NULL).optimises);
  assert_int_equal(options("15.1.0", "-O3").overlap_checks, 15);
  assert_string_equal(options("12.2.0", "-march=nehalem -O2").march, "nehalem");
}

TEST(the_code_shows_avx_and_the_flags_its_width) {
  assert_int_equal(options("12.2.0", "-O3").avx_bytes, 0);
  assert_int_equal(avx_bytes("-O3"), 32);
  assert_int_equal(avx_bytes("-march=x86-64-v4 -O3"), 64);
  assert_int_equal(avx_bytes("-march=skylake-avx512 -mavx512f"), 32);
  assert_int_equal(avx_bytes("-march=haswell -mprefer-vector-width=128"), 16);
}

RUN(T(the_last_flag_decides), T(the_code_shows_avx_and_the_flags_its_width))
