/* Makes one recorded run of all contexts, with what only their sums tell: recursion, the work
   below each function, the spread of trips, and which arrays are the same. */
#include "program/record/flows.h"

#include "base/number.h"
#include "note/packing.h"

enum {
  SAME_ARRAY = 64, /* bytes between two pointers that are taken to be into one */
  PAGE_BYTES = 4096,
};

static void add_recursive(pm_arena *arena, pm_recorded_site *site, double calls) {
  double *sum = pm_number_for(arena, site, "recursive", 0);
  *sum = isnan(*sum) ? calls : *sum + calls;
}

/* A call of a function that is being searched is one of a recursion. */
static void search(pm_flow *f, pm_recorded_function *function) {
  static const pm_site_key calls_key = {.kind = PM_SITE_CALLS};
  pm_map_set(f->arena, &f->states, (uintptr_t)function, 1);
  function->reach = function->work;
  for (uint32_t at = pm_map_get(&f->first_edges, (uintptr_t)function); at;
       at = f->edges.at[at - 1].next) {
    pm_call_edge own = f->edges.at[at - 1];
    if (!pm_map_get(&f->states, (uintptr_t)own.to))
      search(f, own.to);
    if (pm_map_get(&f->states, (uintptr_t)own.to) == 1)
      add_recursive(f->arena, pm_site_for(f->arena, own.to, &calls_key, (pm_caller){0}), own.calls);
    else
      function->reach +=
          own.to->reach * own.calls /
          fmax(own.calls, pm_recorded(pm_find_site(own.to, &calls_key, (pm_caller){0}), "all", 0));
  }
  pm_map_set(f->arena, &f->states, (uintptr_t)function, 2);
}

static void search_calls(pm_flow *f) {
  pm_map called = {0};
  PM_EACH(own, f->edges)
    if (own->from != own->to)
      pm_map_add(f->arena, &called, (uintptr_t)own->to);
  for (int any = 0; any <= 1; any++)
    PM_EACH(function, f->run->functions)
      if (!pm_map_get(&f->states, (uintptr_t)*function) &&
          (any || !pm_map_get(&called, (uintptr_t)*function)))
        search(f, *function);
}

static void finish_loop(pm_arena *arena, pm_recorded_site *site) {
  double entries = pm_recorded(site, "entries", 0),
         mean = pm_recorded(site, "iterations", 0) / entries;
  double variance = pm_recorded(site, "squares", 0) / entries - mean * mean;
  bool varies = variance > 1e-9 * mean * mean && pm_recorded(site, "most", 0) > mean;
  *pm_number_for(arena, site, "squares", 0) = NAN;
  *pm_number_for(arena, site, "deviation", 0) =
      varies ? pm_round_digits(sqrt(variance), 3, round) : NAN;
  if (!varies)
    *pm_number_for(arena, site, "most", 0) = *pm_number_for(arena, site, "changes", 0) = NAN;
}

static int by_address(const void *a, const void *b) {
  return PM_ORDER(pm_recorded(*(pm_recorded_site *const *)a, "value", 0),
                  pm_recorded(*(pm_recorded_site *const *)b, "value", 0));
}

/* Addresses differ from run to run, so the arrays get numbers in their place. */
static void finish_sites(pm_flow *f) {
  PM_ARRAY(pm_recorded_site *) arrays = {0};
  PM_EACH(function, f->run->functions) {
    f->run->runs.at->work += (*function)->work;
    PM_EACH(site, (*function)->sites)
      if ((*site)->key.kind == PM_SITE_LOOP)
        finish_loop(f->arena, *site);
      else if ((*site)->key.kind == PM_SITE_ARRAY)
        *PM_PUSH(f->arena, arrays) = *site;
  }
  PM_SORT(arrays, by_address);
  double start = 0, block = 0;
  PM_EACH(site, arrays) {
    double address = pm_recorded(*site, "value", 0);
    bool placed = address > 0 && address != PM_VARIES;
    block += placed && address - start > SAME_ARRAY;
    start = placed && address - start > SAME_ARRAY ? address : start;
    *pm_number_for(f->arena, *site, "value", 0) = NAN;
    *pm_number_for(f->arena, *site, "block", 0) = placed ? block : 0;
    if (placed)
      *pm_number_for(f->arena, *site, "offset", 0) = fmod(start, PAGE_BYTES) + address - start;
  }
}

static void know_functions(pm_flow *f) {
  for (uint32_t i = 0; i < f->linkage->stored.count; i++) {
    const pm_record *record = &f->linkage->stored.at[i].record;
    uint64_t id = record->symbol ? pm_skeleton_id(record->symbol, record->skeleton) : 0;
    pm_known_function own = {&f->linkage->functions[i], .keys = {0}};
    if (!PM_FIND(f->dumps->functions, id) || PM_FIND(f->known, id) ||
        !pm_usable(f->linkage, own.function) ||
        !pm_read_skeleton(f->arena, record, &own.as_stored, &(pm_error){{0}}))
      continue;
    const pm_skeleton *skeleton = &own.function->linked.skeleton;
    own.keys = pm_site_keys_of(f->arena, skeleton, record->symbol);
    pm_known_function *kept = *PM_INSERT(f->arena, f->known, id) =
        PM_NEW(f->arena, pm_known_function, 1);
    *kept = own;
    for (uint32_t at = 1; at < skeleton->statements.count; at++)
      if (skeleton->statements.at[at].op == PM_OP_CALL)
        *PM_INSERT(f->arena, f->call_sites, id + at) = (pm_call_site){kept, at};
  }
}

pm_recording *pm_recording_of(pm_arena *arena, const pm_dumps *dumps, pm_linkage *linkage,
                              uint32_t *unknown) {
  pm_flow f = {arena, dumps, linkage, .run = PM_NEW(arena, pm_recording, 1)};
  *PM_PUSH(arena, f.run->runs) =
      (pm_recorded_run){.ranks = fmax(1, dumps->ranks), .threads = fmax(1, dumps->threads)};
  know_functions(&f);
  *unknown = dumps->functions.count - f.known.count;
  PM_EACH(context, dumps->contexts) {
    pm_known_function **own = PM_FIND(f.known, context->plan.id);
    if (!own)
      continue;
    f.own = *own;
    pm_add_context(&f, context);
  }
  search_calls(&f);
  finish_sites(&f);
  return f.run;
}
