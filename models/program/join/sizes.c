/* Tells the models how a joined nest runs in a trace.  The actions within one entry to its loop are
   followed along the calls that have become part of it, so a routine that is called with two sizes
   has each in its own copy.  If `sweep` is entered 100 times there and its loop runs 39,800 times,
   that has 398 trips.  A node has the value of the first tie that leads to it.

   What rests on an assumed parameter or trip count is left out, as it is for any other nest. */
#include "program/join/join.h"

#include "base/number.h"
#include "ir/copy.h"

#include <math.h>

enum { MAX_STEPS = 4000000 }; /* actions that are looked at for one nest */

/* ---- Entries ---- */

typedef struct finder {
  pm_arena *arena;
  const pm_linked *function;
  uint32_t cycle;
  pm_map seen; /* lists of actions */
  const pm_action *best;
  double most;
} finder;

static double work_of(const pm_action *list) {
  double work = 0;
  for (; list; list = list->next)
    work += list->weight * (list->kind == PM_ACTION_CALL ? 1 + list->iterations
                            : list->within               ? work_of(list->within)
                                                         : 1);
  return work;
}

static void find_in(finder *f, const pm_action *list, const pm_linked *function) {
  for (; list; list = list->next) {
    bool sought =
        list->kind == PM_ACTION_LOOP && function == f->function && list->index == f->cycle;
    double work = sought ? work_of(list->within) : 0;
    if (sought && (!f->best || work > f->most)) {
      f->best = list;
      f->most = work;
    }
    if (!sought && list->within && pm_map_add(f->arena, &f->seen, (uintptr_t)list->within))
      find_in(f, list->within, list->kind == PM_ACTION_CALL ? list->callee : function);
  }
}

const pm_action *pm_longest_entry(pm_arena *arena, const pm_trace *trace, const pm_joined *joined) {
  if (!joined->calls.count)
    return NULL;
  finder f = {arena, joined->calls.at->function, .cycle = joined->origins.at->cycle};
  find_in(&f, trace->actions, NULL);
  return f.best;
}

/* ---- Counts ---- */

typedef struct tally {
  double entries, iterations;
  bool open; /* they rest on an assumption */
} tally;

typedef struct deriver {
  pm_arena *arena;
  const pm_trace *trace;
  const pm_joined *joined;
  pm_derived out;
  pm_map callees; /* a call and its statement -> 1 + the position of the call that that is */
  tally *loops;
  double *runs;     /* by guard: of the first block under it; NaN if they rest on an assumption */
  uint64_t *blocks; /* likewise: 1 + its call and its position */
  bool *tied;
  uint32_t steps;
} deriver;

/* Whether DOUBTS has a gap of a kind from FIRST to LAST. */
static bool rests_on_p(const pm_trace *trace, uint32_t doubts, pm_gap_kind first,
                       pm_gap_kind last) {
  PM_EACH(gap, trace->doubts.at[doubts])
    if (trace->gaps.at[*gap].kind >= first && trace->gaps.at[*gap].kind <= last)
      return true;
  return false;
}

static void add_ties(deriver *d, const pm_joined_call *call, const pm_action *loop) {
  const pm_linked *function = call->function;
  uint32_t nest = function->skeleton.cycles.at[loop->index].nest;
  PM_EACH(tie, loop->ties) {
    uint32_t statement =
        function->stored->record.facts.nests.at[nest - 1].nodes.at[tie->node].statement;
    pm_ref ref = call->nodes[statement];
    const pm_node *node = &d->out.nest->nodes.at[ref];
    ref = node->op == PM_OP_LOAD && node->memvar && node->b ? node->b : ref;
    if (!ref || d->tied[ref] || rests_on_p(d->trace, tie->doubts, PM_GAP_PARAMETER, PM_GAP_EARLY))
      continue;
    d->tied[ref] = true;
    double bytes = tie->object ? d->trace->objects.at[tie->object].bytes : 0;
    *PM_PUSH(d->arena, d->out.values) =
        (pm_derived_value){ref, tie->object, tie->value, .bytes = bytes > 0 ? bytes : 0};
  }
}

static void count_runs(deriver *d, uint32_t call, uint32_t block, double runs, bool guessed) {
  pm_ref guard = d->joined->calls.at[call].guards[block];
  uint64_t own = 1 + ((uint64_t)call << 32 | block);
  d->blocks[guard] = d->blocks[guard] ? d->blocks[guard] : own;
  if (d->blocks[guard] == own)
    d->runs[guard] += guessed ? NAN : runs;
}

static void count_action(deriver *d, const pm_action *action, uint32_t call, double runs,
                         bool guessed) {
  const pm_joined_call *own = &d->joined->calls.at[call];
  guessed |= rests_on_p(d->trace, action->doubts, PM_GAP_BRANCH, PM_GAP_BRANCH);
  if (action->kind == PM_ACTION_BLOCK && own->function->cycle_of[action->index] >= 0 &&
      own->function->skeleton.cycles.at[own->function->cycle_of[action->index]].first ==
          action->index)
    return;
  if (action->kind == PM_ACTION_BLOCK)
    count_runs(d, call, action->index, runs, guessed);
  if (action->kind == PM_ACTION_LOOP && own->loops[action->index]) {
    tally *loop = &d->loops[own->loops[action->index] - 1];
    loop->entries += runs;
    loop->iterations += runs * action->iterations;
    loop->open |= rests_on_p(d->trace, action->doubts, PM_GAP_PARAMETER, PM_GAP_EARLY);
    count_runs(d, call, own->function->skeleton.cycles.at[action->index].first, runs, guessed);
    add_ties(d, own, action);
  }
  if (action->kind == PM_ACTION_CALL) {
    call = pm_map_get(&d->callees, pm_hash_mix(call, action->index));
    if (!call-- || d->joined->calls.at[call].function != action->callee)
      return;
  }
  for (const pm_action *inner = action->within; inner && d->steps++ < MAX_STEPS;
       inner = inner->next)
    count_action(d, inner, call, runs * inner->weight, guessed);
}

pm_derived pm_derive_joined(pm_arena *arena, const pm_trace *trace, const pm_action *entry,
                            const pm_joined *joined) {
  const pm_nest *nest = joined->nest;
  deriver d = {arena,
               trace,
               joined,
               pm_start_derived(arena, nest),
               .loops = PM_NEW(arena, tally, nest->loops.count),
               .runs = PM_NEW(arena, double, nest->nodes.count),
               .blocks = PM_NEW(arena, uint64_t, nest->nodes.count),
               .tied = PM_NEW(arena, bool, nest->nodes.count)};
  if (!joined->calls.count)
    return d.out;
  for (uint32_t call = 1; call < joined->calls.count; call++)
    pm_map_set(arena, &d.callees,
               pm_hash_mix(joined->calls.at[call].caller, joined->calls.at[call].statement),
               call + 1);
  count_action(&d, entry, 0, 1, false);
  for (uint32_t loop = 0; d.steps < MAX_STEPS && loop < nest->loops.count; loop++) {
    const tally *own = &d.loops[loop];
    if (own->entries > 0 && !own->open)
      d.out.loops[loop].trips = own->iterations / own->entries;
    for (pm_body_walk at = pm_walk_body(nest, loop); own->iterations > 0 && pm_walk_on(&at);)
      if (!at.inner && nest->nodes.at[at.ref].op == PM_OP_GUARD && !isnan(d.runs[at.ref]))
        d.out.weights[at.ref] = pm_min(1, d.runs[at.ref] / own->iterations);
  }
  return d.out;
}

void pm_ask_about_joined(pm_arena *arena, pm_offload_question *question, const pm_joined *joined,
                         const pm_trace *trace, const pm_action *entry) {
  *PM_PUSH(arena, question->targets) =
      (pm_offload_target){joined->function, joined->nest, .loop = {joined->nest, joined->loop}};
  if (!entry || !joined->calls.count)
    return;
  pm_inputs *inputs = PM_NEW(arena, pm_inputs, 1);
  pm_derived_nests *all = PM_NEW(arena, pm_derived_nests, 1);
  *inputs = *question->inputs;
  if (inputs->derived)
    PM_APPEND(arena, *all, *inputs->derived);
  *PM_PUSH(arena, *all) = pm_derive_joined(arena, trace, entry, joined);
  inputs->derived = all;
  question->inputs = inputs;
}

const pm_machine *pm_with_joined_callees(const pm_program *program, const pm_joined *joined,
                                         const pm_machine *machine) {
  pm_map seen = {0};
  PM_EACH(call, joined->calls)
    if (pm_map_add(program->arena, &seen, call->function->number))
      machine = pm_with_callees(program, call->function->stored, machine);
  return machine;
}
