/* Fits of quantities whose formulas are known. */
#include "../test.h"

#include "recorded/fit.h"

/* Returns the problem N, for runs at the COUNT sizes AT. */
static const pm_problem *problem_at(double n, const double *at, uint32_t count) {
  pm_recording *recording = PM_NEW(&arena, pm_recording, 1);
  *PM_PUSH(&arena, recording->parameters) = "n";
  for (uint32_t run = 0; run < count; run++)
    *PM_PUSH(&arena, recording->runs) = (pm_recorded_run){{at[run]}, at[run], 1, 1, false, 0};
  return pm_problem_of(&arena, recording, &n, 0, NULL, 0);
}

static const double sizes[] = {16, 24, 40};

static pm_fit fit_at(double n, uint32_t runs, double (*formula)(double), pm_quantity kind) {
  double values[PM_COUNT_OF(sizes)];
  for (uint32_t run = 0; run < runs; run++)
    values[run] = formula(sizes[run]);
  return pm_fit_of(problem_at(n, sizes, runs), values, kind);
}

static double constant(double n) {
  return 0 * n + 27;
}
static double with_edges(double n) {
  return (n + 2) * (n + 2);
}
static double interior(double n) {
  return 3 * n - 2;
}
static double sorting(double n) {
  return 2 * n * log(n) - 2.85 * n;
}
static double row_length(double n) {
  return 5 - 4 / n;
}
static double odd_power(double n) {
  return 7 * pow(n, 1.23);
}
static double ragged(double n) {
  return n * (n == 24 ? 1.06 : 0.98);
}

TEST(three_runs_find_a_formula) {
  double (*const formulas[])(double) = {constant, with_edges, interior,
                                        sorting,  row_length, odd_power};
  for (size_t i = 0; i < PM_COUNT_OF(formulas); i++) {
    pm_fit fit = fit_at(1000, 3, formulas[i], PM_MEAN);
    assert_near(fit.value, formulas[i](1000), 0.001);
    assert_false(fit.open);
  }
}

TEST(a_recorded_problem_has_its_own_value) {
  pm_fit fit = fit_at(24, 3, ragged, PM_MEAN);
  assert_near(fit.value, ragged(24), 0);
  assert_near(pm_doubt_of(&fit), 0, 0);
}

TEST(doubt_grows_with_distance_and_misfit) {
  pm_fit near = fit_at(80, 3, ragged, PM_MEAN), far = fit_at(8000, 3, ragged, PM_MEAN);
  pm_fit smooth = fit_at(8000, 3, interior, PM_MEAN);
  assert_true(far.low < 8000 && 8000 < far.high);
  assert_true(pm_doubt_of(&near) < pm_doubt_of(&far));
  assert_true(pm_doubt_of(&smooth) < pm_doubt_of(&far));
}

TEST(a_large_parameter_is_no_logarithm) {
  const pm_problem *problem = problem_at(600, (double[]){40, 80, 160}, 3);
  pm_fit fit = pm_fit_of(problem, (double[]){182, 190, 643}, PM_MEAN);
  assert_true(fit.high < 2 * 643 * pow(600.0 / 160, 4));
}

TEST(two_runs_are_never_certain) {
  pm_fit two = fit_at(1000, 2, constant, PM_WHOLE_NUMBER);
  pm_fit three = fit_at(1000, 3, constant, PM_WHOLE_NUMBER);
  assert_near(two.value, 27, 0);
  assert_true(pm_doubt_of(&two) > 0);
  assert_near(pm_doubt_of(&three), 0, 0);
}

TEST(one_run_asks_for_another) {
  const pm_problem *problem = problem_at(1000, sizes, 1);
  pm_fit fit = pm_fit_of(problem, (double[]){5}, PM_MEAN);
  assert_true(fit.open && pm_doubtful_p(&fit));
  assert_contains(pm_fit_text(&arena, problem, &fit), "record a run with --at n=32");
}

TEST(a_share_stays_one) {
  pm_fit fit = pm_fit_of(problem_at(1e6, sizes, 3), (double[]){0.4, 0.6, 0.99}, PM_SHARE);
  assert_true(0 <= fit.low && fit.low <= fit.value && fit.value <= fit.high && fit.high <= 1);
}

RUN(T(three_runs_find_a_formula), T(a_recorded_problem_has_its_own_value),
    T(doubt_grows_with_distance_and_misfit), T(a_large_parameter_is_no_logarithm),
    T(two_runs_are_never_certain), T(one_run_asks_for_another), T(a_share_stays_one))
