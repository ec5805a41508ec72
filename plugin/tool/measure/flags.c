/* A note may come from anywhere, so only flags that are known to do no more than steer the
   generation of code reach the compiler. */
#include "tool/measure/measure.h"

#include <string.h>

/* Each also as -fno-NAME. */
static const char switches[] =
    " align-jumps align-labels align-loops associative-math cx-fortran-rules cx-limited-range"
    " fast-math finite-math-only if-conversion if-conversion2 ivopts loop-interchange"
    " loop-unroll-and-jam math-errno omit-frame-pointer peel-loops predictive-commoning"
    " prefetch-loop-arrays reciprocal-math rename-registers rounding-math schedule-insns"
    " schedule-insns2 signaling-nans signed-zeros split-loops split-paths strict-aliasing"
    " strict-overflow trapping-math tree-loop-distribute-patterns tree-loop-distribution"
    " tree-loop-if-convert tree-loop-vectorize tree-slp-vectorize tree-vectorize unroll-all-loops"
    " unroll-loops unsafe-math-optimizations unswitch-loops variable-expansion-in-unroller"
    " version-loops-for-strides wrapv ";
static const char levels[] = " -O -O0 -O1 -O2 -O3 -Os -Oz -Og -Ofast ";
/* These take a value of letters, digits and "+-_.,:". */
static const char settings[] =
    " -march -mtune -mcpu -mfpmath -mprefer-vector-width -mrecip -msve-vector-bits -falign-loops"
    " -ffp-contract -fvect-cost-model -fexcess-precision --param=l1-cache-size"
    " --param=l1-cache-line-size --param=l2-cache-size --param=max-unroll-times"
    " --param=vect-epilogues-nomask --param=vect-max-version-for-alias-checks ";
/* How the names of instruction sets start, after -m or -mno-. */
static const char *const extensions[] = {"sse",   "ssse3",  "avx",       "fma",   "bmi",
                                         "f16c",  "popcnt", "lzcnt",     "movbe", "gfni",
                                         "recip", "evex",   "prefer-avx"};
/* What changes nothing in one loop, or is made up for. */
static const char *const irrelevant[] = {"-m",          "-std=",          "-fP",       "-fp",
                                         "-fno-p",      "-fasync",        "-fopen",    "-fno-open",
                                         "-flto",       "-fvisib",        "-fstack",   "-fno-stack",
                                         "-fcf-",       "-fmax-err",      "-ffixed-",  "-ffree-",
                                         "-fintrinsic", "-ffunction-sec", "-fdata-sec"};

static bool listed_p(pm_arena *arena, const char *list, const char *word, size_t length) {
  return strstr(list, pm_format(arena, " %.*s ", (int)length, word)) != NULL;
}

static bool starts_with_any_p(const char *word, const char *const *starts, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (pm_starts_with(word, starts[i]))
      return true;
  return false;
}

static bool allowed_p(pm_arena *arena, const char *flag) {
  const char *value = strrchr(flag, '=');
  size_t length = strlen(flag);
  if (length < 2 || strspn(flag, "abcdefghijklmnopqrstuvwxyzO0123456789+-_.,:=") != length)
    return false;
  if (value)
    return listed_p(arena, settings, flag, (size_t)(value - flag));
  const char *name = flag + 2 + (pm_starts_with(flag + 2, "no-") ? 3 : 0);
  if (pm_starts_with(flag, "-f"))
    return listed_p(arena, switches, name, strlen(name));
  return pm_starts_with(flag, "-m") ? starts_with_any_p(name, extensions, PM_COUNT_OF(extensions))
                                    : listed_p(arena, levels, flag, length);
}

/* Adds the flags that make C behave as the language and the directives of ROW do. */
static void add_implied(pm_arena *arena, const pm_row *row, pm_strings *flags) {
  if (row->nest->fortran) {
    *PM_PUSH(arena, *flags) = "-fno-math-errno";
    *PM_PUSH(arena, *flags) = "-fcx-fortran-rules";
  } else if (!row->stored->record.facts.options.contracts) {
    *PM_PUSH(arena, *flags) = "-ffp-contract=off";
  }
  bool simd = false;
  PM_EACH(loop, row->nest->loops)
    simd |= loop->flags & PM_LOOP_SIMD && loop->directive && strstr(loop->directive, "simd");
  static const char *const as_simd[] = {"-ftree-loop-vectorize", "-fvect-cost-model=dynamic",
                                        "-fassociative-math", "-fno-signed-zeros",
                                        "-fno-trapping-math"};
  for (size_t i = 0; simd && i < PM_COUNT_OF(as_simd); i++)
    *PM_PUSH(arena, *flags) = as_simd[i];
}

uint32_t pm_transforms_within(const pm_nest *nest, uint32_t top) {
  uint32_t transforms = 0;
  for (uint32_t loop = top; loop < pm_loop_subtree_end(nest, top); loop++)
    PM_EACH(version, nest->loops.at[loop].versions)
      transforms |= version->transforms;
  return transforms;
}

pm_recipe pm_recipe_of(pm_arena *arena, const pm_row *row) {
  pm_recipe recipe = {0};
  add_implied(arena, row, &recipe.flags);
  char *rest = pm_copy_string(arena, row->stored->unit->flags);
  for (const char *flag; (flag = strsep(&rest, " "));) {
    if (pm_equal(flag, "--param") && rest)
      flag = pm_format(arena, "--param=%s", strsep(&rest, " "));
    if (allowed_p(arena, flag))
      *PM_PUSH(arena, recipe.flags) = flag;
    else if (*flag && (pm_starts_with(flag, "-fprofile") ||
                       !starts_with_any_p(flag, irrelevant, PM_COUNT_OF(irrelevant))))
      *PM_PUSH(arena, recipe.left_out) = flag;
  }
  /* What GCC knew from the code around the nest is lost, so it might do more than it did. */
  uint32_t transforms = pm_transforms_within(row->nest, 0);
  if (!(transforms & (PM_VECTORISED | PM_OUTER_VECTORISED)))
    *PM_PUSH(arena, recipe.flags) = "-fno-tree-loop-vectorize";
  else if (!(transforms & PM_UNIT_STRIDE))
    *PM_PUSH(arena, recipe.flags) = "-fno-version-loops-for-strides";
  return recipe;
}
