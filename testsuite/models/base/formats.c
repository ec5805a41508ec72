/* Times, bytes and lists as a reader sees them. */
#include "../test.h"

#include "base/number.h"

TEST(a_time_takes_the_unit_that_suits_it) {
  assert_string_equal(pm_seconds_text(&arena, 0.00125), "1.25 ms");
  assert_string_equal(pm_seconds_text(&arena, 5e-10), "0.5 ns");
  assert_string_equal(pm_seconds_text(&arena, 2e6), "2000000 s");
  assert_string_equal(pm_seconds_text(&arena, NAN), "unknown");
}

TEST(so_do_bytes) {
  assert_string_equal(pm_bytes_text(&arena, 512), "512 B");
  assert_string_equal(pm_bytes_text(&arena, 32e6), "32 MB");
  assert_string_equal(pm_bytes_text(&arena, 2.5e9), "2.5 GB");
  assert_string_equal(pm_bytes_text(&arena, 4e15), "4000 TB");
  assert_string_equal(pm_bytes_text(&arena, 0), "-");
}

TEST(words_are_split_at_any_number_of_spaces) {
  assert_string_equal(pm_join(&arena, pm_split(&arena, " a  b c "), ", "), "a, b, c");
  assert_int_equal(pm_split(&arena, NULL).count, 0);
}

RUN(T(a_time_takes_the_unit_that_suits_it), T(so_do_bytes),
    T(words_are_split_at_any_number_of_spaces))
