/* Tells the loop model what the trace knows of a nest: the values that enter it, the objects that
   they point into and where those lie, its trip counts, and how often its branches are taken. */
#include "program/time/timer.h"

#include "base/number.h"
#include "ir/copy.h"
#include "workload/sizes/sizes.h"

#include <math.h>
#include <string.h>

typedef struct deriver {
  pm_arena *arena;
  const pm_timer *timer;
  const pm_costed *code;
  const pm_observed *observed;
  pm_derived *out;
  uint32_t shunned; /* PM_GAP_BITs: what rests on these is left out */
  bool complete;    /* nothing has been */
} deriver;

static void add_tie(deriver *d, const pm_tie *tie) {
  if (tie->node >= d->out->nest->nodes.count)
    return;
  if (d->timer->gap_kinds[tie->doubts] & d->shunned) {
    d->complete = false;
    return;
  }
  pm_derived_value *value = PM_PUSH(d->arena, d->out->values);
  *value = (pm_derived_value){tie->node, tie->object, .value = tie->value};
  if (!tie->object)
    return;
  const pm_object *object = &d->timer->trace->objects.at[tie->object];
  const pm_home *home = &d->timer->paging.homes[tie->object];
  double spacing = home->pitch > object->block_bytes && object->block_bytes > 0 &&
                           object->bytes > object->block_bytes
                       ? home->pitch / object->block_bytes
                       : 1;
  if (spacing > 1) /* the trace has its blocks without what lies between them */
    value->value += floor(tie->value / object->block_bytes) * (home->pitch - object->block_bytes);
  value->bytes = object->bytes > 0 ? object->bytes * spacing : 0;
  if (isfinite(home->address)) {
    value->address = home->address;
    value->grain = home->mapped ? d->timer->machine->base_page_bytes : PM_MALLOC_ALIGNMENT;
  }
}

static void add_ties(deriver *d, const pm_around *entry) {
  const pm_cycle *cycles = d->code->linked->skeleton.cycles.at;
  for (const pm_around *at = entry;
       at && cycles[at->loop->index].nest == cycles[entry->loop->index].nest; at = at->outer)
    PM_EACH(tie, at->loop->ties)
      add_tie(d, tie);
}

static bool usable_p(const deriver *d, uint32_t gaps) {
  return !(gaps & (d->shunned | PM_GAP_BIT(PM_GAP_BRANCH)));
}

/* A guard holds as often as its block runs. */
static void add_weights(const deriver *d, const pm_counts *counts, uint32_t cycle) {
  const pm_linked *linked = d->code->linked;
  const pm_nest *nest = d->out->nest;
  const pm_loop *facts = d->code->loops[cycle].facts;
  int parent = linked->cycles[cycle].parent;
  if (facts->guard && parent >= 0 && counts->iterations[parent] > 0 &&
      usable_p(d, counts->loop_gaps[cycle]))
    d->out->weights[facts->guard] = pm_min(1, counts->entries[cycle] / counts->iterations[parent]);
  if (!(counts->iterations[cycle] > 0))
    return;
  for (pm_body_walk at = pm_walk_body(nest, linked->skeleton.cycles.at[cycle].loop);
       pm_walk_on(&at);) {
    const pm_node *node = &nest->nodes.at[at.ref];
    if (at.inner || node->op != PM_OP_GUARD || !node->statement ||
        node->statement >= linked->skeleton.statements.count)
      continue;
    uint32_t block = d->code->block_of[node->statement];
    if (linked->cycle_of[block] == (int)cycle && usable_p(d, counts->block_gaps[block]))
      d->out->weights[at.ref] = pm_min(1, counts->runs[block] / counts->iterations[cycle]);
  }
}

static void add_loop(deriver *d, const pm_counts *counts, uint32_t cycle) {
  pm_derived_loop *loop = &d->out->loops[d->code->linked->skeleton.cycles.at[cycle].loop];
  if (counts->loop_gaps[cycle] & d->shunned)
    d->complete = false;
  else if (counts->entries[cycle] > 0)
    loop->trips = counts->iterations[cycle] / counts->entries[cycle];
  loop->observed = d->observed ? &d->observed->loops[cycle] : NULL;
  add_weights(d, counts, cycle);
}

static void add_leaf(deriver *d, const pm_counts *counts, const pm_leaf_time *time) {
  uint32_t leaf = time->entry->loop->index;
  pm_derived_loop *own = &d->out->loops[d->code->linked->skeleton.cycles.at[leaf].loop];
  uint32_t known = d->out->values.count;
  d->complete = true;
  add_ties(d, time->entry);
  for (uint32_t cycle = leaf; cycle < d->code->loops[leaf].end; cycle++)
    add_loop(d, counts, cycle);
  for (int at = (int)(own - d->out->loops); (at = pm_loop_parent(d->out->nest, (uint32_t)at)) >= 0;)
    d->out->loops[at].calls = true;
  if (d->complete)
    PM_APPEND(d->arena, own->reuses, time->reuses);
  for (uint32_t i = known; !d->complete && i < d->out->values.count; i++)
    d->out->values.at[i].bytes = d->out->values.at[i].grain = 0;
}

static const pm_nest *nest_of(const pm_costed *code, uint32_t cycle) {
  const pm_linked *linked = code->linked;
  return &linked->stored->record.facts.nests.at[linked->skeleton.cycles.at[cycle].nest - 1];
}

pm_derived pm_derive_leaf(pm_arena *arena, const pm_timer *timer, const pm_timed_function *function,
                          const pm_leaf_time *time) {
  uint32_t leaf = time->entry->loop->index;
  pm_derived out = pm_start_derived(arena, nest_of(&function->code, leaf));
  for (uint32_t loop = 0; loop < out.nest->loops.count; loop++)
    out.loops[loop].trips = 1;
  add_leaf(&(deriver){arena, timer, &function->code, function->observed, .out = &out},
           &function->entry, time);
  out.weights[function->code.loops[leaf].facts->guard] = NAN;
  return out;
}

pm_derived pm_derive_loop(pm_arena *arena, const pm_timer *timer, pm_timed_function *function,
                          const pm_around *entry, const pm_reuses *reuses) {
  const pm_costed *code = &function->code;
  const pm_cycle *cycles = code->linked->skeleton.cycles.at;
  uint32_t top = entry->loop->index;
  pm_derived out = pm_start_derived(arena, nest_of(code, top));
  deriver d = {arena, timer, code, function->observed, .out = &out};
  pm_survey_leaf(timer, function, entry->loop, PM_ONE_THREAD);
  add_ties(&d, entry);
  for (uint32_t cycle = top; cycle < code->loops[top].end; cycle++)
    if (cycles[cycle].nest == cycles[top].nest) {
      out.loops[cycles[cycle].loop].calls = code->linked->cycles[cycle].calls;
      add_loop(&d, &function->entry, cycle);
    }
  for (const pm_around *at = entry->outer; at && cycles[at->loop->index].nest == cycles[top].nest;
       at = at->outer)
    out.loops[cycles[at->loop->index].loop] =
        (pm_derived_loop){at->loop->iterations, .calls = true};
  if (reuses)
    PM_APPEND(arena, out.loops[cycles[top].loop].reuses, *reuses);
  out.weights[code->loops[top].facts->guard] = NAN;
  return out;
}

static int by_cycles(const void *a, const void *b) {
  const pm_leaf_time *left = *(const pm_leaf_time *const *)a;
  const pm_leaf_time *right = *(const pm_leaf_time *const *)b;
  int order = PM_ORDER(right->cycles, left->cycles);
  return order ? order : PM_ORDER(left->entry->loop->index, right->entry->loop->index);
}

/* Adds the longest entries to the leaves within TOP; or for its own leaf CHOSEN, which may be NULL.
   Where they differ, the first decides. */
static void add_leaves(deriver *d, pm_timed_function *function, uint32_t top,
                       const pm_leaf_time *chosen) {
  PM_ARRAY(const pm_leaf_time *) times = {0};
  for (uint32_t cycle = top; cycle < d->code->loops[top].end; cycle++)
    if (function->loops[cycle].times.count && nest_of(d->code, cycle) == d->out->nest)
      *PM_PUSH(d->timer->scratch, times) = pm_longest_time(&function->loops[cycle]);
  PM_SORT(times, by_cycles);
  for (uint32_t at = 0; chosen && at < times.count; at++)
    if (times.at[at]->entry->loop->index == chosen->entry->loop->index) {
      memmove(times.at + 1, times.at, at * sizeof(const pm_leaf_time *));
      times.at[0] = chosen;
    }
  PM_EACH(time, times) {
    uint32_t leaf = (*time)->entry->loop->index;
    pm_ref guard = d->code->loops[leaf].facts->guard;
    double weight = d->out->weights[guard];
    pm_survey_leaf(d->timer, function, (*time)->entry->loop, PM_ONE_THREAD);
    add_leaf(d, &function->entry, *time);
    d->out->weights[guard] = weight;
  }
  if (function->loops[top].entry && !times.count)
    add_ties(d, &(pm_around){function->loops[top].entry, NULL});
}

static pm_derived_nests derive_nests(const pm_timer *timer, pm_timed_function *function,
                                     uint32_t shunned, const pm_leaf_time *chosen) {
  const pm_costed *code = &function->code;
  const pm_skeleton *skeleton = &code->linked->skeleton;
  pm_derived_nests all = {0};
  for (uint32_t top = 0; top < skeleton->cycles.count; top++) {
    if (!code->loops[top].facts || skeleton->cycles.at[top].loop || nest_of(code, top)->skipped ||
        !(function->totals.entries[top] > 0))
      continue;
    pm_derived *out = PM_PUSH(timer->arena, all);
    *out = pm_start_derived(timer->arena, nest_of(code, top));
    deriver d = {timer->arena, timer, code, function->observed, out, .shunned = shunned};
    for (uint32_t cycle = top; cycle < code->loops[top].end; cycle++)
      if (code->loops[cycle].facts && nest_of(code, cycle) == out->nest) {
        out->loops[skeleton->cycles.at[cycle].loop].calls = code->linked->cycles[cycle].calls;
        add_loop(&d, &function->totals, cycle);
      }
    add_leaves(&d, function, top, chosen);
  }
  return all;
}

pm_derived_nests pm_derive_nests(const pm_timer *timer, pm_timed_function *function) {
  return derive_nests(timer, function, PM_OPEN_GAPS, NULL);
}

pm_derived_nests pm_derive_nests_at(const pm_timer *timer, pm_timed_function *function,
                                    const pm_leaf_time *time) {
  return derive_nests(timer, function, 0, time);
}
