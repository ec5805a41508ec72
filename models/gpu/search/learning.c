/* Ridge regression of log(measured / analytic) on the features of correction.c.

   Only differences within a contest matter, so both sides are centred there.  Each kernel has the
   same weight, however many contests and blocks it has.  The weights solve

       (mean(x x') + ridge I) w = mean(x y)

   Example: of two blocks, the one with `size` 1 runs e^0.2 times faster, against the analytic
   times, than the one with `size` 0.  Centred, x is -0.5 and 0.5, and y is 0.1 and -0.1.  With a
   ridge of 0.01, the weight of `size` is -0.05 / (0.25 + 0.01) = -0.19.

   The ridge is the one of a few that best predicts kernels left out of the fit.  To score the
   learned policy, all of this is repeated without the kernel that is scored.  Beyond MAX_FOLDS
   kernels, several are held out at a time. */
#include "gpu/search/learning.h"

#include "base/number.h"

#include <math.h>

enum { N = PM_GPU_FEATURES, MAX_FOLDS = 40, NO_FOLD = MAX_FOLDS };
static const double ridges[] = {10, 1, 0.1, 0.01, 0.001};

/* The learned choice must lead by more than repeated timings usually differ. */
static const double least_lead = 0.002;

/* Weighted sums over examples. */
typedef struct moments {
  double xx[N][N], xy[N], kernels;
} moments;

typedef struct learner {
  moments folds[MAX_FOLDS];
  uint32_t fold_count;
  double *contest_counts; /* by kernel */
} learner;

static double residual(const pm_gpu_example *example) {
  return log(example->measured_seconds / example->predicted_seconds);
}

static void add_contest(moments *m, const pm_gpu_contest *contest, double weight) {
  double count = contest->examples.count, mean_x[N] = {0}, mean_y = 0;
  PM_EACH(example, contest->examples) {
    mean_y += residual(example) / count;
    for (uint32_t i = 0; i < N; i++)
      mean_x[i] += example->features[i] / count;
  }
  m->kernels += weight;
  PM_EACH(example, contest->examples)
    for (uint32_t i = 0; i < N; i++) {
      double x = (example->features[i] - mean_x[i]) * weight / count;
      m->xy[i] += x * (residual(example) - mean_y);
      for (uint32_t j = 0; j < N; j++)
        m->xx[i][j] += x * (example->features[j] - mean_x[j]);
    }
}

/* Returns the sum of the folds but A and B. */
static moments without(const learner *l, uint32_t a, uint32_t b) {
  moments sum = {0};
  for (uint32_t fold = 0; fold < l->fold_count; fold++) {
    if (fold == a || fold == b)
      continue;
    sum.kernels += l->folds[fold].kernels;
    for (uint32_t i = 0; i < N; i++) {
      sum.xy[i] += l->folds[fold].xy[i];
      for (uint32_t j = 0; j < N; j++)
        sum.xx[i][j] += l->folds[fold].xx[i][j];
    }
  }
  return sum;
}

/* The matrix is positive definite, so elimination needs no pivots. */
static pm_gpu_correction solve(moments m, double ridge) {
  for (uint32_t i = 0; i < N; i++)
    m.xx[i][i] += ridge * pm_max(m.kernels, 1);
  for (uint32_t i = 0; i < N; i++)
    for (uint32_t row = i + 1; row < N; row++) {
      double factor = m.xx[row][i] / m.xx[i][i];
      m.xy[row] -= factor * m.xy[i];
      for (uint32_t j = i; j < N; j++)
        m.xx[row][j] -= factor * m.xx[i][j];
    }
  pm_gpu_correction fit = {0};
  for (uint32_t i = N; i--;) {
    for (uint32_t j = i + 1; j < N; j++)
      m.xy[i] -= m.xx[i][j] * fit.weights[j];
    fit.weights[i] = m.xy[i] / m.xx[i][i];
  }
  return fit;
}

/* Returns the squared error of FIT on M, less that of no correction. */
static double added_error(const moments *m, const pm_gpu_correction *fit) {
  double error = 0;
  for (uint32_t i = 0; i < N; i++) {
    error -= 2 * fit->weights[i] * m->xy[i];
    for (uint32_t j = 0; j < N; j++)
      error += fit->weights[i] * m->xx[i][j] * fit->weights[j];
  }
  return error;
}

static pm_gpu_correction fit_without(const learner *l, uint32_t held_out) {
  double errors[PM_COUNT_OF(ridges)] = {0};
  for (uint32_t fold = 0; fold < l->fold_count; fold++) {
    moments rest = without(l, held_out, fold);
    for (size_t i = 0; fold != held_out && i < PM_COUNT_OF(ridges); i++) {
      pm_gpu_correction fit = solve(rest, ridges[i]);
      errors[i] += added_error(&l->folds[fold], &fit);
    }
  }
  size_t best = 0;
  for (size_t i = 1; i < PM_COUNT_OF(ridges); i++)
    best = errors[i] < errors[best] ? i : best;
  return solve(without(l, held_out, NO_FOLD), ridges[best]);
}

/* Returns what POLICY makes least. */
static double demerit(const pm_gpu_contest *contest, const pm_gpu_example *example,
                      pm_gpu_policy policy, const pm_gpu_correction *fit) {
  enum { WIDTH = 32, SIZE_BEFORE_WIDTH = 100 };
  double threads = pm_gpu_threads(example->block);
  switch (policy) {
  case PM_GPU_POLICY_LEARNED:
    return example->predicted_seconds * pm_gpu_correction_factor(fit, example->features);
  case PM_GPU_POLICY_256:
    return SIZE_BEFORE_WIDTH * fabs(log2(threads / PM_GPU_CUSTOMARY_THREADS)) +
           fabs(log2((double)example->block[0] / WIDTH));
  case PM_GPU_POLICY_OCCUPANCY:
    return fabs(threads - contest->fullest_block);
  default:
    return example->predicted_seconds;
  }
}

static double share_of(const pm_gpu_contest *contest, pm_gpu_policy policy,
                       const pm_gpu_correction *fit) {
  double least = INFINITY, best_seconds = INFINITY, sum = 0, chosen = 0;
  PM_EACH(example, contest->examples) {
    least = pm_min(least, demerit(contest, example, policy, fit));
    best_seconds = pm_min(best_seconds, example->measured_seconds);
  }
  /* Of equals, a ranking takes the first. */
  PM_EACH(example, contest->examples)
    if (demerit(contest, example, policy, fit) == least &&
        (chosen == 0 || policy > PM_GPU_POLICY_LEARNED)) {
      sum += log(best_seconds / example->measured_seconds);
      chosen++;
    }
  return exp(sum / chosen);
}

pm_gpu_learned pm_gpu_learn(pm_arena *arena, pm_gpu_contests *contests) {
  learner *l = PM_NEW(arena, learner, 1);
  uint32_t kernels = 0;
  PM_EACH(contest, *contests)
    kernels = contest->kernel < kernels ? kernels : contest->kernel + 1;
  l->fold_count = kernels < MAX_FOLDS ? kernels : MAX_FOLDS;
  l->contest_counts = PM_NEW(arena, double, kernels);
  PM_EACH(contest, *contests)
    l->contest_counts[contest->kernel]++;
  PM_EACH(contest, *contests)
    add_contest(&l->folds[contest->kernel % MAX_FOLDS], contest,
                1 / l->contest_counts[contest->kernel]);
  pm_gpu_correction *fits = PM_NEW(arena, pm_gpu_correction, l->fold_count);
  for (uint32_t fold = 0; fold < l->fold_count; fold++)
    fits[fold] = fit_without(l, fold);
  pm_gpu_learned learned = {.correction = fit_without(l, NO_FOLD)};
  for (pm_gpu_policy policy = 0; policy < PM_GPU_POLICY_COUNT; policy++) {
    double sum = 0;
    PM_EACH(contest, *contests) {
      contest->shares[policy] = share_of(contest, policy, &fits[contest->kernel % MAX_FOLDS]);
      sum += log(contest->shares[policy]) / l->contest_counts[contest->kernel];
    }
    learned.shares[policy] = exp(sum / pm_max(kernels, 1));
  }
  learned.correction.wins =
      learned.shares[PM_GPU_POLICY_LEARNED] > learned.shares[PM_GPU_POLICY_ANALYTIC] + least_lead;
  return learned;
}
