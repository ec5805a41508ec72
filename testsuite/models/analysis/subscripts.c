/* Division, subscripts and algebras that extend others, against results worked out by hand. */
#include "../test.h"

#include "analysis/subscripts.h"

static const pm_poly *size(pm_algebra *algebra, const char *name) {
  return pm_poly_atom(algebra, &(pm_atom){.name = name});
}

static const char *text_of(const pm_algebra *algebra, const pm_poly *poly) {
  pm_text text = {.arena = &arena};
  pm_poly_print(algebra, poly, &text);
  return text.bytes;
}

static void check_division(pm_algebra *algebra, const pm_poly *dividend, const pm_poly *divisor,
                           const char *quotient, const char *remainder) {
  assert_string_equal(text_of(algebra, pm_poly_divide(algebra, &dividend, divisor)), quotient);
  assert_string_equal(text_of(algebra, dividend), remainder);
}

TEST(a_division_leaves_the_remainder_nearest_to_zero) {
  pm_algebra a;
  pm_algebra_start(&a, &arena);
  const pm_poly *n = size(&a, "n");
  const pm_poly *less = pm_poly_offset(&a, n, -1);
  const pm_poly *row = pm_poly_constant(&a, 800);
  check_division(&a, pm_poly_multiply(&a, less, less), less, "n - 1", "0");
  check_division(&a, pm_poly_multiply(&a, n, n), pm_poly_offset(&a, n, 1), "n - 1", "1");
  check_division(&a, pm_poly_scale(&a, pm_poly_counter(&a, 0), 808), row, "I0", "8*I0");
  check_division(&a, pm_poly_constant(&a, 792), row, "1", "-8");
  check_division(&a, pm_poly_constant(&a, -400), row, "0", "-400");
  check_division(&a, n, pm_poly_constant(&a, 0), "0", "n");
}

TEST(subscripts_do_not_depend_on_the_order_of_the_strides) {
  pm_algebra a;
  pm_algebra_start(&a, &arena);
  const pm_poly *row = pm_poly_scale(&a, size(&a, "n"), 8);
  const pm_poly *bytes = pm_poly_multiply(&a, row, pm_poly_offset(&a, pm_poly_counter(&a, 0), 1));
  bytes = pm_poly_offset(&a, pm_poly_add(&a, bytes, 8, pm_poly_counter(&a, 1)), -8 + 3);
  pm_strides found = {0};
  pm_add_strides(&a, bytes, &found);
  assert_int_equal(found.count, 2);
  assert_string_equal(text_of(&a, found.at[0]), "8*n");
  for (int outer = 0; outer < 2; outer++) {
    const pm_poly *strides[] = {found.at[outer], found.at[!outer], pm_poly_constant(&a, 0)};
    const pm_poly *subscripts[3];
    assert_string_equal(text_of(&a, pm_find_subscripts(&a, bytes, 3, strides, subscripts)), "3");
    assert_string_equal(text_of(&a, subscripts[outer]), "I0 + 1");
    assert_string_equal(text_of(&a, subscripts[!outer]), "I1 - 1");
    assert_string_equal(text_of(&a, subscripts[2]), "0");
  }
}

TEST(an_extension_shares_the_atoms_of_its_base_and_keeps_its_own) {
  pm_algebra base;
  pm_algebra_start(&base, &arena);
  const pm_poly *n = size(&base, "n");
  const pm_poly *counter = pm_poly_counter(&base, 0);
  uint32_t count = base.atoms.count;
  pm_algebra first = pm_algebra_extend(&arena, &base);
  pm_algebra second = pm_algebra_extend(&arena, &base);
  assert_true(pm_poly_equal_p(pm_poly_counter(&first, 0), counter));
  pm_edit_atom(&first, pm_poly_as_atom(n))->name = "rows";
  const pm_poly *x = pm_poly_multiply(&first, n, size(&first, "x"));
  const pm_poly *y = pm_poly_multiply(&second, n, size(&second, "y"));
  assert_string_equal(text_of(&first, x), "rows*x");
  assert_string_equal(text_of(&second, y), "n*y");
  assert_string_equal(text_of(&base, n), "n");
  assert_int_equal(base.atoms.count, count);
}

RUN(T(a_division_leaves_the_remainder_nearest_to_zero),
    T(subscripts_do_not_depend_on_the_order_of_the_strides),
    T(an_extension_shares_the_atoms_of_its_base_and_keeps_its_own))
