/* How often the branches of a loop are missed.  One that goes its rarer way in a share p of its
   runs is missed in

       p * randomness

   of them, where a randomness of 1 is that of a coin, and 0 that of a pattern which the predictor
   learns.  A share that is only guessed counts as a quarter, which is the mean of all.  The
   randomness is the first of these that is known:

   1. what the user gives with pattern@;
   2. what recorded runs have seen (program/record/bursts.c);
   3. 0 for a test of counters, or of what does not change in the loop;
   4. a guess by the data that is tested.  Fields of reals are smooth, and most tests nearly always
   go one way, so the guess is 0.  But it is 1 for gathered reals, as in the cut-off test on a
      particle's neighbours; in a search that halves; and for integers, once the share is known.

   With a guess, the range goes from 0 to 1, and from a share of 0 to a half if that is guessed too.

   Limit: tests that GCC has made free of branches are told apart only by the number that are left,
   and in recorded runs by whether they pick a minimum or a maximum. */
#include "core/runs.h"

#include "base/number.h"
#include "ir/copy.h"
#include "workload/branches/branches.h"

enum { MAX_SEARCHED = 96 }; /* nodes of a test, in search of its data */
static const double mean_share = 0.25;

/* What a test depends on. */
enum source { INTEGERS = 1, REALS = 2, GATHERED_REALS = 4 };

typedef struct search {
  const pm_analysis *analysis;
  uint32_t loop;
  int budget;
} search;

static uint32_t source_of_load(const search *s, pm_ref ref) {
  const pm_loop_info *info = &s->analysis->loops[pm_loop_of(s->analysis, ref)];
  bool real = PM_TYPE_KIND(s->analysis->nest->nodes.at[ref].type) == PM_FLOAT;
  PM_EACH(access, info->accesses) {
    bool same = access->node == ref;
    PM_EACH(twin, access->twins)
      same |= *twin == ref;
    if (same && access->address->varies)
      return !real                                           ? INTEGERS
             : access->address->irregular >> info->level & 1 ? GATHERED_REALS
                                                             : REALS;
  }
  return 0;
}

static uint32_t sources_of(search *s, pm_ref ref) {
  const pm_node *node = &s->analysis->nest->nodes.at[ref];
  uint32_t own = PM_TYPE_KIND(node->type) == PM_FLOAT ? REALS : INTEGERS;
  if (ref < s->analysis->nest->loops.at[s->loop].first)
    return 0;
  if (node->op == PM_OP_LOAD)
    return source_of_load(s, ref);
  if (node->op == PM_OP_PHI) {
    const pm_poly *value = s->analysis->nodes.at[ref].value;
    return value && !value->irregular ? 0 : own;
  }
  if (--s->budget < 0 || (node->op == PM_OP_CALL && !node->a))
    return own;
  uint32_t a = sources_of(s, node->a), b = sources_of(s, node->b), c = sources_of(s, node->c);
  bool sometimes = node->op == PM_OP_SELECT && (b ^ c) & GATHERED_REALS;
  return sometimes ? REALS : a | b | c;
}

static double given_randomness(const pm_workload *workload, pm_ref test) {
  double randomness = NAN;
  PM_EACH(input, workload->inputs.sizes) {
    pm_ref guard =
        pm_starts_with(input->symbol, PM_PATTERN) ? pm_hinted_guard(workload->nest, input) : 0;
    if (guard && pm_branch_of(workload->nest, guard).test == test)
      randomness = input->value;
  }
  return randomness;
}

static void add(pm_missed_branches *sum, double scale, pm_missed_branches part) {
  sum->likely += scale * part.likely;
  sum->least += scale * part.least;
  sum->most += scale * part.most;
}

static pm_missed_branches missed_at(const pm_workload *workload, uint32_t loop, pm_ref ref,
                                    pm_branch branch, double given) {
  const pm_nest *nest = workload->nest;
  const pm_node *guard = &nest->nodes.at[ref];
  bool guessed = pm_guessed_guard_p(guard) && !(nest->loops.at[loop].flags & PM_LOOP_PROFILED);
  double around = pm_guard_weight(nest, branch.around);
  double rarer = pm_max(0, pm_min(guard->weight, around - guard->weight));
  double likely = guessed ? pm_min(rarer, mean_share * around) : rarer;
  double most = guessed ? pm_min(2 * rarer, around / 2) : rarer;
  if (!isnan(given))
    return (pm_missed_branches){given * likely, guessed ? 0 : given * likely, given * most};
  uint32_t sources = sources_of(&(search){workload->analysis, loop, MAX_SEARCHED}, branch.test);
  pm_op op = nest->nodes.at[branch.test].op;
  bool orders = op == PM_OP_LT || op == PM_OP_LE;
  if (orders && sources && workload->analysis->loops[loop].scaling.large)
    return (pm_missed_branches){around / 2, 0, around / 2};
  bool random = (orders && sources & GATHERED_REALS) || (sources == INTEGERS && !guessed);
  return (pm_missed_branches){random ? likely : 0, 0, sources ? most : 0};
}

/* Returns those of SEEN, if BRANCHES are left in its code.  Minima and maxima are the first to go.
 */
static double recorded_misses(const pm_observed_loop *seen, double branches) {
  double gone = seen->extremes + seen->other_branches - branches;
  return gone > 0 && seen->extremes > 0
             ? pm_max(0, seen->mispredictions -
                             pm_min(1, gone / seen->extremes) * seen->missed_extremes)
             : seen->mispredictions;
}

/* Returns those of LOOP's own body, and of the loops that were unrolled into it. */
static pm_missed_branches missed_in(pm_arena *arena, const pm_workload *workload, uint32_t loop,
                                    double branches) {
  const pm_nest *nest = workload->nest;
  const pm_observed_loop *observed = pm_observed_of(&workload->shapes.binding, loop);
  pm_missed_branches all = {0}, unrolled = {0};
  pm_map seen = {0};
  bool told = false;
  for (pm_body_walk at = pm_walk_body(nest, loop); pm_walk_on(&at);) {
    if (at.inner && !nest->loops.at[at.inner].versions.count)
      add(&unrolled, pm_repeats(workload, at.inner),
          missed_in(arena, workload, at.inner, branches / pm_repeats(workload, at.inner)));
    if (at.inner || nest->nodes.at[at.ref].op != PM_OP_GUARD)
      continue;
    pm_branch branch = pm_branch_of(nest, at.ref);
    if (!pm_plain_branch_p(nest, branch) || !pm_map_add(arena, &seen, branch.test))
      continue;
    double given = given_randomness(workload, branch.test);
    told |= !isnan(given);
    add(&all, 1, missed_at(workload, loop, at.ref, branch, given));
  }
  if (observed && observed->mispredictions >= 0 && !told)
    all.likely = all.least = all.most = recorded_misses(observed, branches);
  add(&all, 1, unrolled);
  return all;
}

pm_missed_branches pm_missed_branches_of(pm_arena *arena, const pm_workload *workload,
                                         uint32_t loop, const pm_core_time *core) {
  pm_missed_branches all = core->branches > 0 ? missed_in(arena, workload, loop, core->branches)
                                              : (pm_missed_branches){0};
  double most = core->branches / 2;
  return (pm_missed_branches){pm_min(all.likely, most), pm_min(all.least, most),
                              pm_min(all.most, most)};
}
