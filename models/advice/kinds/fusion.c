/* fuse-loops: runs the body of the next sweep in the same iteration as this one's, so that the data
   that they share is moved once.  The speedup is that of both together.

   y[i] += a * x[i] followed by s += y[i] * y[i] moves 24 + 8 bytes an iteration, and fused 24.  Two
   sums also gain, as their chains then overlap.

   The sweeps are perfect nests of the same depth and trip counts that follow each other: in one
   loop, or at the top of the function, where they are first joined into one nest.

   Limits: two sweeps at a time, neither of them shifted.  The fused loop has the instructions of
   both, though it could save some loads. */
#include "advice/change/subject.h"

#include "base/number.h"
#include "cpu/doubts.h"
#include "ir/join.h"

/* The sweeps, by their outermost loops; each has DEPTH loops. */
typedef struct pair {
  pm_arena *arena;
  const pm_timed_nest *timed;
  uint32_t first, second, depth;
} pair;

/* Whether the loops from TOP on are each the only one in the last, DEPTH in all, and only the
   innermost has accesses. */
static bool perfect_p(const pair *p, uint32_t top) {
  const pm_timed_nest *timed = p->timed;
  uint32_t depth = p->depth;
  const pm_loop_info *loops = timed->workload.analysis->loops;
  const uint32_t special = PM_LOOP_SYNTHETIC | PM_LOOP_PARALLEL | PM_LOOP_IRREDUCIBLE;
  if (loops[top].end != top + depth)
    return false;
  for (uint32_t loop = top; loop < top + depth; loop++) {
    const pm_loop *facts = &timed->workload.nest->loops.at[loop];
    if (facts->flags & special || facts->runs_as || !loops[loop].trips ||
        loops[loop].trips->irregular || loops[loop].early_exit || loops[loop].wheels ||
        (loop > top && (facts->guard || loops[loop].parent != (int)loop - 1)) ||
        (loop + 1 < top + depth && loops[loop].accesses.count))
      return false;
  }
  return timed->loops[top + depth - 1].code.main &&
         !pm_partial_reason(p->arena, timed, top + depth - 1);
}

static bool alike_p(const pair *p) {
  const pm_loop_info *loops = p->timed->workload.analysis->loops;
  const pm_loop *facts = p->timed->workload.nest->loops.at;
  if (p->second >= p->timed->workload.nest->loops.count ||
      loops[p->second].parent != loops[p->first].parent ||
      facts[p->first].guard != facts[p->second].guard || !perfect_p(p, p->first) ||
      !perfect_p(p, p->second))
    return false;
  for (uint32_t i = 0; i < p->depth; i++)
    if (!pm_poly_equal_p(loops[p->first + i].trips, loops[p->second + i].trips))
      return false;
  return true;
}

static pm_strings shared_arrays(const pair *p) {
  const pm_shapes *shapes = &p->timed->workload.shapes;
  pm_map arrays = {0};
  pm_strings names = {0};
  PM_EACH(access, pm_shape_of(shapes, p->second - 1)->accesses)
    pm_map_set(p->arena, &arrays, access->array, 1);
  PM_EACH(access, pm_shape_of(shapes, p->second + p->depth - 1)->accesses)
    if (pm_map_get(&arrays, access->array) && access->access->address->varies)
      pm_add_array_name(p->arena, &names, access->access->array);
  return names;
}

static double speedup_of(const pair *p) {
  uint32_t ours = p->second - 1;
  uint32_t theirs = ours + p->depth;
  uint32_t caches = pm_cache_count(p->timed->machine);
  pm_variant *fused = pm_vary(p->arena, p->timed, ours);
  const pm_timed_loop *other = &p->timed->loops[theirs];
  double chain = pm_max(fused->code.core.chain, other->code.core.chain);
  pm_absorb_accesses(fused, theirs);
  pm_core_time_add(&fused->code.core, 1, &other->code.core);
  /* A fill or a copy is no longer a library call. */
  if (fused->code.library)
    fused->code.main = other->code.main;
  fused->code.library = NULL;
  fused->code.core.chain = chain;
  fused->splits.loads += other->splits.loads;
  fused->splits.stores += other->splits.stores;
  return (p->timed->loops[ours].timing.by_level[caches] + other->timing.by_level[caches]) /
         pm_variant_cycles(fused);
}

static bool legal_p(const pm_subject *subject, const pair *p, pm_proposal *out) {
  pm_study joined = {subject->arena, .nest = p->timed->workload.analysis->nest};
  pm_dependences *tests = p->timed == subject->timed ? pm_subject_dependences(subject)
                                                     : pm_dependences_in(subject->arena, &joined);
  pm_legality answer = pm_may_fuse(tests, p->first);
  pm_state_conditions(subject->arena, tests, &answer.conditions, out);
  return answer.legal;
}

static void propose(const pm_subject *subject, const pair *p, pm_proposal *out) {
  pm_arena *arena = subject->arena;
  if (!alike_p(p) || (p->timed->loops[p->second - 1].code.library &&
                      p->timed->loops[p->second + p->depth - 1].code.library))
    return;
  pm_strings names = shared_arrays(p);
  out->speedup = names.count ? speedup_of(p) : 0;
  if (!(out->speedup >= PM_LEAST_SPEEDUP) || !legal_p(subject, p, out))
    return;
  const pm_place *own = &p->timed->workload.nest->loops.at[p->first].place;
  const pm_place *next = &p->timed->workload.nest->loops.at[p->second].place;
  out->action = pm_format(arena, "fuse this %s with the next, at %s%s%u, which also sweeps %s",
                          p->depth > 1 ? "nest" : "loop",
                          pm_equal(own->file, next->file) ? "line " : pm_base_name(next->file),
                          pm_equal(own->file, next->file) ? "" : ":", next->line,
                          pm_name_list(arena, &names));
  out->scope = "for both";
  out->joined = &p->timed->workload.nest->loops.at[p->second + p->depth - 1].place;
}

void pm_propose_fusion(const pm_subject *subject, pm_proposal *out) {
  if (!pm_leaf_p(subject) || !(pm_waits_for_data_p(subject) || subject->code->core.latency_bound))
    return;
  const pm_loop_info *loops = subject->analysis->loops;
  uint32_t top = subject->loop;
  while (top && loops[top].parent == (int)top - 1 && loops[top - 1].end == subject->loop + 1)
    top--;
  pair p = {subject->arena, subject->timed, top, subject->loop + 1, subject->loop + 1 - top};
  if (top) {
    propose(subject, &p, out);
    return;
  }
  const pm_function *function = subject->timed->function;
  const pm_nest *nest =
      perfect_p(&p, 0) ? pm_join_nests(subject->arena, function, subject->position) : NULL;
  if (!nest)
    return;
  const pm_analysis *analysis =
      pm_estimate_of(pm_study_given(subject->arena, nest, subject->inputs));
  pm_timed_nest joined =
      pm_time_cases(subject->arena, function, analysis, subject->machine, subject->inputs, false);
  propose(subject, &(pair){subject->arena, &joined, 1, 1 + p.depth, p.depth}, out);
}
