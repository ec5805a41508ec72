/* Collects the assumptions of each loop.  An outer loop has those of its inner loops too, error
   paths apart.

   A size that is assumed for one loop also decides what stays in the caches for the other loops of
   its nest.  Making such sizes small shows which predictions rest on that.  A sweep of 100 doubles
   beside one of n loads 8 bytes an iteration from memory if n is large and none if n is 1, so it
   is marked. */
#include "cpu/doubts.h"

#include "base/number.h"
#include "ir/calls.h"
#include "result/kinds.h"

#include <math.h>
#include <string.h>

/* What an instruction that the table lacks may take beyond what is typical of its class. */
enum { UNKNOWN_INSTRUCTION_CYCLES = 4 };

/* Traffic counts as changed if it moves by this share, and by these bytes per iteration. */
static const double changed_share = 0.02;
static const double changed_bytes = 1e-3;

/* Returns a callee whose work the instructions do not show, such as a copy of any length. */
static const char *bulk_callee(const pm_timed_nest *timed, uint32_t loop) {
  const pm_nest *nest = timed->workload.nest;
  const pm_loop *facts = &nest->loops.at[loop];
  bool calls = pm_body_of(timed->workload.analysis, nest, loop).calls;
  for (pm_ref ref = facts->first; calls && ref < facts->end; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    if (node->op == PM_OP_CALL && pm_library_traits(node->name) & PM_CALL_BLOCK &&
        !isnan(pm_call_cycles(timed->machine, node->name)) && !pm_fixed_block_bytes(nest, node) &&
        pm_guard_weight(nest, node->guard) >= PM_COLD_WEIGHT)
      return node->name;
  }
  return NULL;
}

const char *pm_partial_reason(pm_arena *arena, const pm_timed_nest *timed, uint32_t loop) {
  const pm_core_time *core = &timed->loops[loop].code.core;
  const char *callee = core->unknown_callee ? core->unknown_callee : bulk_callee(timed, loop);
  /* GCC numbers the class of a lambda, as in "._anon_3::operator()". */
  if (pm_starts_with(callee, ".") && strstr(callee, "::"))
    callee = pm_format(arena, "{unnamed}%s", strstr(callee, "::"));
  if (callee)
    return *callee ? pm_format(arena, "it calls %.*s, whose cost is unknown",
                               (int)strcspn(callee, "."), callee)
                   : "it calls a function through a pointer";
  if (core->inline_asm)
    return "it holds inline assembly, whose cost is unknown";
  if (timed->workload.nest->loops.at[loop].flags & PM_LOOP_IRREDUCIBLE)
    return "it holds a cycle of jumps that is not a loop";
  return NULL;
}

static uint32_t size_assumptions(pm_arena *arena, const pm_workload *w, uint32_t loop) {
  uint32_t assumptions = 0;
  pm_indices symbols = pm_symbols_of(arena, w->analysis, loop);
  PM_EACH(symbol, symbols) {
    const pm_symbol *known = &w->sizes.symbols[*symbol];
    assumptions |= known->origin == PM_FROM_EXTENT ? PM_ASSUMES_EXTENT : 0;
    if (known->origin == PM_ASSUMED)
      assumptions |= known->roles & PM_ROLE_SCALES  ? PM_ASSUMES_LARGE_DATA
                     : known->roles & PM_ROLE_PITCH ? PM_ASSUMES_CONTIGUOUS
                                                    : PM_ASSUMES_MINOR_SIZE;
  }
  for (int at = (int)loop; at >= 0; at = w->analysis->loops[at].parent) {
    if (w->sizes.trips[at].roles & PM_ROLE_SCALES)
      assumptions |= PM_ASSUMES_LARGE_DATA | PM_ASSUMES_TRIP_COUNT;
    if (w->sizes.binding.entries && w->sizes.binding.entries[at].doubtful)
      assumptions |= PM_ASSUMES_FIT;
  }
  return assumptions | (w->sizes.trips[loop].origin == PM_ASSUMED ? PM_ASSUMES_TRIP_COUNT : 0);
}

/* Adds what the machine code of LOOP may take less and more to OUT.  A loop that was unrolled has
   its part of that of its carrier. */
static void add_leeway(const pm_timed_nest *timed, uint32_t loop, bool guessed,
                       pm_loop_doubts *out) {
  const pm_machine *machine = timed->machine;
  const pm_timed_loop *own = &timed->loops[loop];
  const pm_timed_loop *carrier =
      own->carrier < 0 || own->has_inner ? own : &timed->loops[own->carrier];
  const pm_code *code = &carrier->code;
  const pm_core_time *core = &code->core;
  const double *penalties = carrier->timing.penalties;
  double time = carrier->timing.single_core;
  double missing = pm_cycles(machine, machine->misprediction);
  double less = (code->missed.likely - code->missed.least) * missing;
  double more = (code->missed.most - code->missed.likely) * missing + core->slower_calls +
                core->unknown * UNKNOWN_INSTRUCTION_CYCLES + pm_max(0, code->repeated_chain - time);
  if (!carrier->has_inner && code->missed.likely > 0)
    less = penalties[PM_PENALTY_BRANCHES] * (1 - code->missed.least / code->missed.likely);
  if (!carrier->has_inner && out->scattered > 0)
    less += penalties[PM_PENALTY_CHASING];
  if (guessed && core->slots > 0) {
    double slot = (pm_busy_time(core) - core->calls) / core->slots;
    less += core->optional_slots * slot + core->optional_calls;
    more += core->skipped_slots * slot + core->optional_calls;
  }
  double share = carrier == own ? 1 : time > 0 ? own->timing.single_core / time : 0;
  out->less += share * less;
  out->more += share * more;
}

/* Adds what LOOP's own body leaves uncertain to OUT. */
static void add_own(pm_arena *arena, const pm_timed_nest *timed, uint32_t loop,
                    pm_loop_doubts *out) {
  const pm_workload *w = &timed->workload;
  const pm_loop_info *info = &w->analysis->loops[loop];
  const pm_core_time *core = &timed->loops[loop].code.core;
  const char *reason = pm_partial_reason(arena, timed, loop);
  bool guessed = pm_guesses_branches_p(w, loop, core);
  out->reason = reason ? reason : out->reason;
  PM_EACH(access, pm_shape_of(&w->shapes, loop)->accesses)
    if (isnan(pm_random_bytes(timed->machine, w, loop, access)))
      out->scattered += access->weight;
  add_leeway(timed, loop, guessed, out);
  const pm_observed_loop *seen = pm_observed_of(&w->shapes.binding, loop);
  bool checked = false;
  PM_EACH(version, w->nest->loops.at[loop].versions)
    checked |= version->transforms & PM_FALLBACK && !(seen && seen->fallback >= 0);
  bool may_leave = info->early_exit && info->trips && isnan(w->sizes.binding.trips[loop]);
  out->assumptions |=
      size_assumptions(arena, w, loop) | (out->scattered > 0 ? PM_ASSUMES_LOCAL_INDICES : 0) |
      (guessed ? PM_ASSUMES_BRANCHES : 0) | (may_leave ? PM_ASSUMES_NO_EARLY_EXIT : 0) |
      (core->unknown > 0 ? PM_ASSUMES_TYPICAL_COST : 0) |
      (core->foreign ? PM_ASSUMES_FOREIGN_CODE : 0) |
      (core->calls >= 1 ? PM_ASSUMES_LIBRARY_COST : 0) | (checked ? PM_ASSUMES_NO_OVERLAP : 0) |
      (timed->loops[loop].code.repeated_chain > 0 ? PM_ASSUMES_NO_REPEATS : 0);
  out->large = !timed->loops[loop].has_inner && out->assumptions & PM_ASSUMES_OWN_SIZE;
}

pm_loop_doubts pm_own_doubts(pm_arena *arena, const pm_timed_nest *timed, uint32_t loop) {
  pm_loop_doubts doubts = {0};
  add_own(arena, timed, loop, &doubts);
  return doubts;
}

static bool has_own_sizes_p(const pm_timed_nest *timed, const pm_loop_doubts *loops,
                            uint32_t loop) {
  return timed->workload.analysis->loops[loop].accesses.count && timed->loops[loop].carrier >= 0 &&
         !(loops[loop].assumptions & PM_ASSUMES_OWN_SIZE);
}

/* Returns the bytes per iteration that LOOP moves on all links in the workload W. */
static double bytes_moved(const pm_arena *arena, const pm_timed_nest *timed, const pm_workload *w,
                          uint32_t loop) {
  pm_arena scratch = pm_arena_scratch(arena);
  pm_layout layout = pm_layout_for(&scratch, w, loop, timed->loops[loop].code.main);
  pm_misses misses = pm_misses_of(&scratch, &layout, timed->machine, &w->inputs, pm_sharers(w));
  pm_traffic traffic = pm_own_traffic(timed->machine, w, loop, &misses);
  pm_arena_release(&scratch);
  double bytes = 0;
  for (uint32_t level = 0; level < pm_cache_count(timed->machine); level++)
    bytes += traffic.load[level] + traffic.store[level];
  return bytes;
}

/* Marks the LOOPS whose traffic changes at the SMALL sizes. */
static void doubt_neighbours(pm_arena *arena, const pm_timed_nest *timed, const pm_sizes *small,
                             pm_loop_doubts *loops) {
  const pm_workload *w = &timed->workload;
  pm_workload shrunk = pm_resized(arena, w, *small, 0, NULL);
  for (uint32_t loop = 0; loop < w->nest->loops.count; loop++) {
    if (!has_own_sizes_p(timed, loops, loop))
      continue;
    double bytes = bytes_moved(arena, timed, w, loop);
    double change = fabs(bytes - bytes_moved(arena, timed, &shrunk, loop));
    if (change > changed_bytes && change > changed_share * bytes)
      for (int at = (int)loop; at >= 0 && !(loops[at].assumptions & PM_ASSUMES_OWN_SIZE);
           at = w->analysis->loops[at].parent)
        loops[at].assumptions |= PM_ASSUMES_LARGE_NEIGHBOUR;
  }
}

pm_nest_doubts pm_doubts_about(pm_arena *arena, const pm_timed_nest *timed) {
  const pm_workload *w = &timed->workload;
  pm_loop_doubts *loops = PM_NEW(arena, pm_loop_doubts, w->nest->loops.count);
  uint32_t large = 0;
  bool others = false;
  for (uint32_t loop = w->nest->loops.count; loop-- > 0;) {
    add_own(arena, timed, loop, &loops[loop]);
    large += loops[loop].large;
    others |= has_own_sizes_p(timed, loops, loop);
    if (w->analysis->loops[loop].parent < 0 || pm_loop_weight(w->nest, loop) < PM_COLD_WEIGHT)
      continue;
    pm_loop_doubts *parent = &loops[w->analysis->loops[loop].parent];
    parent->scattered += pm_repeats(w, loop) * loops[loop].scattered;
    if (timed->loops[loop].carrier == (int)loop || timed->loops[loop].has_inner) {
      parent->less += pm_repeats(w, loop) * loops[loop].less;
      parent->more += pm_repeats(w, loop) * loops[loop].more;
      double own = timed->loops[loop].timing.single_core;
      bool tiny = pm_shape_of(&w->shapes, loop)->own_trips * own < PM_TINY_ENTRY_CYCLES;
      parent->tiny += pm_repeats(w, loop) * (tiny ? own : loops[loop].tiny);
    }
    parent->assumptions |= loops[loop].assumptions;
    parent->reason = loops[loop].reason ? loops[loop].reason : parent->reason;
  }
  if (large + others < 2)
    return (pm_nest_doubts){loops, NULL};
  pm_sizes *small = PM_NEW(arena, pm_sizes, 1);
  *small = pm_copy_sizes(arena, &w->sizes);
  for (uint32_t loop = 0; loop < w->nest->loops.count; loop++)
    if (loops[loop].large)
      pm_set_scale(arena, small, loop, 1);
  if (others)
    doubt_neighbours(arena, timed, small, loops);
  return (pm_nest_doubts){loops, small};
}
