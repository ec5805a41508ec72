/* The tree of the source's functions and loops, from the frames of the binary's functions.

   Code belongs to the scope in which it is written, below the loops that it runs in.  The time of a
   modelled loop is shared among the functions that were inlined into it by the cost of their
   statements.  A loop that the compiler has made is no part of the tree. */
#include "program/time/tree.h"

#include "base/number.h"

#include <math.h>

static uint64_t hash_of(const char *text) {
  return text ? pm_hash_string(text) : 0;
}

static uint64_t file_hash(const char *file) {
  return file ? pm_hash_string(pm_base_name(file)) : 0;
}

static uint64_t function_key(const pm_scope *scope) {
  return pm_hash_mix(pm_hash_mix(hash_of(scope->function), hash_of(scope->module)),
                     file_hash(scope->file));
}

static uint32_t child_of(pm_accounts *accounts, uint32_t parent, pm_tree_kind kind,
                         uint32_t index) {
  pm_arena *arena = accounts->timer->scratch;
  uint64_t key = pm_hash_mix((uint64_t)parent << 32 | index, kind);
  uint32_t number = pm_map_get(&accounts->twigs.numbers, key);
  if (number)
    return number - 1;
  for (uint32_t at = parent; accounts->twigs.count; at = accounts->twigs.at[at].parent) {
    if (accounts->twigs.at[at].kind == kind && accounts->twigs.at[at].index == index) {
      pm_map_set(arena, &accounts->twigs.numbers, key, at + 1);
      return at;
    }
    if (!at)
      break;
  }
  *PM_INSERT(arena, accounts->twigs, key) = (pm_twig){kind, index, .parent = parent};
  return accounts->twigs.count - 1;
}

uint32_t pm_function_twig(pm_accounts *accounts, uint32_t parent, const pm_scope *scope,
                          uint32_t line) {
  uint32_t number = pm_map_get(&accounts->scopes, (uintptr_t)scope);
  if (!number) {
    uint64_t key = function_key(scope);
    pm_function_time *function = PM_FIND(accounts->functions, key);
    if (!function) {
      function = PM_INSERT(accounts->timer->scratch, accounts->functions, key);
      *function = (pm_function_time){scope->function, scope->module, .file = scope->file};
    }
    number = (uint32_t)(function - accounts->functions.at) + 1;
    pm_map_set(accounts->timer->scratch, &accounts->scopes, (uintptr_t)scope, number);
  }
  pm_function_time *function = &accounts->functions.at[number - 1];
  function->line = line && (!function->line || line < function->line) ? line : function->line;
  return child_of(accounts, parent, PM_TREE_FUNCTION, number - 1);
}

uint32_t pm_library_twig(pm_accounts *accounts, uint32_t parent, const char *name) {
  name = name ? name : "(a function pointer)";
  uint64_t key = pm_hash_string(name);
  if (!PM_FIND(accounts->libraries, key))
    PM_INSERT(accounts->timer->scratch, accounts->libraries, key)->name = name;
  return child_of(accounts, parent, PM_TREE_LIBRARY,
                  pm_map_get(&accounts->libraries.numbers, key) - 1);
}

/* Returns the position of CYCLE among the loops of the source. */
static uint32_t listed_loop(pm_accounts *accounts, pm_timed_function *function, uint32_t cycle) {
  uint32_t *number = &function->loops[cycle].listed;
  if (*number)
    return *number - 1;
  const pm_skeleton *skeleton = &function->code.linked->skeleton;
  const pm_cycle *own = &skeleton->cycles.at[cycle];
  const pm_scope *scope = &skeleton->scopes.at[own->scope];
  const pm_loop *facts = function->code.loops[cycle].facts;
  pm_place place =
      facts ? facts->place
            : (pm_place){scope->file, own->line, 0, scope->function, .module = scope->module};
  uint64_t key = pm_hash_mix(function_key(scope), (uint64_t)own->id << 32 | place.line);
  if (!PM_FIND(accounts->loops, key))
    *PM_INSERT(accounts->timer->scratch, accounts->loops, key) =
        (pm_loop_time){place, .id = own->id};
  *number = pm_map_get(&accounts->loops.numbers, key);
  return *number - 1;
}

/* Whether the scope INNER is OUTER, or was inlined into it. */
static bool scope_within_p(const pm_skeleton *skeleton, uint32_t inner, uint32_t outer) {
  while (inner > outer)
    inner = skeleton->scopes.at[inner].parent;
  return inner == outer;
}

static uint32_t loop_twig(pm_accounts *accounts, pm_call_frame *frame, uint32_t cycle) {
  const pm_costed *code = &frame->function->code;
  pm_frame_loop *loop = &frame->loops[cycle];
  if (loop->placed)
    return loop->twig;
  loop->twig = pm_twig_at(accounts, frame, code->linked->cycles[cycle].parent,
                          code->linked->skeleton.cycles.at[cycle].scope);
  if (!pm_loop_has_p(code, cycle, PM_LOOP_SYNTHETIC))
    loop->twig =
        child_of(accounts, loop->twig, PM_TREE_LOOP, listed_loop(accounts, frame->function, cycle));
  loop->placed = true;
  return loop->twig;
}

uint32_t pm_twig_at(pm_accounts *accounts, pm_call_frame *frame, int cycle, uint32_t scope) {
  const pm_linked *linked = frame->function->code.linked;
  const pm_skeleton *skeleton = &linked->skeleton;
  uint32_t around = cycle < 0 ? 0 : skeleton->cycles.at[cycle].scope;
  if (scope == around || !scope_within_p(skeleton, scope, around))
    return cycle < 0 ? frame->twig : loop_twig(accounts, frame, (uint32_t)cycle);
  const pm_scope *own = &skeleton->scopes.at[scope];
  uint32_t entry = linked->scope_entries[scope];
  bool starts = entry < skeleton->blocks.count && skeleton->blocks.at[entry].scope == scope;
  return pm_function_twig(accounts, pm_twig_at(accounts, frame, cycle, own->parent), own,
                          starts ? skeleton->blocks.at[entry].line : 0);
}

pm_call_frame *pm_frame_at(pm_accounts *accounts, uint32_t twig, pm_timed_function *function) {
  uint64_t key = pm_hash_mix((uintptr_t)function, twig);
  pm_call_frame **known = PM_FIND(accounts->frames, key);
  if (known)
    return *known;
  pm_arena *arena = accounts->timer->scratch;
  const pm_skeleton *skeleton = &function->code.linked->skeleton;
  pm_call_frame *frame = PM_NEW(arena, pm_call_frame, 1);
  *frame = (pm_call_frame){function, twig, pm_new_counts(arena, skeleton),
                           PM_NEW(arena, double, skeleton->blocks.count),
                           PM_NEW(arena, pm_frame_loop, skeleton->cycles.count)};
  return *PM_INSERT(arena, accounts->frames, key) = frame;
}

static void count_inlined_calls(pm_accounts *accounts, pm_call_frame *frame) {
  const pm_linked *linked = frame->function->code.linked;
  const pm_skeleton *skeleton = &linked->skeleton;
  for (uint32_t scope = 1; scope < skeleton->scopes.count; scope++) {
    uint32_t block = linked->scope_entries[scope];
    if (block >= skeleton->blocks.count)
      continue;
    int cycle = linked->cycle_of[block];
    bool by_loop = linked->scope_starts_loop[scope] && cycle >= 0;
    double calls = pm_calls_of_scope(linked, scope, frame->counts.runs, frame->counts.entries);
    uint32_t gaps = by_loop ? frame->counts.loop_gaps[cycle] : frame->counts.block_gaps[block];
    while (cycle >= 0 && !(skeleton->cycles.at[cycle].scope != scope &&
                           scope_within_p(skeleton, scope, skeleton->cycles.at[cycle].scope)))
      cycle = linked->cycles[cycle].parent;
    if (!(calls > 0))
      continue;
    uint32_t twig = pm_twig_at(accounts, frame, cycle, scope);
    accounts->twigs.at[twig].runs += calls;
    accounts->twigs.at[twig].gaps |= gaps;
  }
}

static void add_cycles(pm_accounts *accounts, pm_call_frame *frame, int cycle, uint32_t scope,
                       double cycles) {
  if (cycles > 0) {
    uint32_t twig = pm_twig_at(accounts, frame, cycle, scope);
    accounts->twigs.at[twig].own_cycles += cycles;
  }
}

/* Charges the statements of BLOCK at SCALE times their cycles. */
static void spread(pm_accounts *accounts, pm_call_frame *frame, uint32_t block, double scale) {
  const pm_costed *code = &frame->function->code;
  const pm_skeleton *skeleton = &code->linked->skeleton;
  const pm_basic_block *own = &skeleton->blocks.at[block];
  int cycle = code->linked->cycle_of[block];
  double rest = code->block_cycles[block];
  double cycles = 0;
  for (uint32_t at = own->first; at < own->end; at++) {
    uint32_t scope = skeleton->statements.at[at].scope;
    cycles += code->statement_cycles[at];
    if (scope != own->scope &&
        (at + 1 == own->end || skeleton->statements.at[at + 1].scope != scope)) {
      add_cycles(accounts, frame, cycle, scope, scale * cycles);
      rest -= cycles;
    }
    if (at + 1 < own->end && skeleton->statements.at[at + 1].scope != scope)
      cycles = 0;
  }
  add_cycles(accounts, frame, cycle, own->scope, scale * rest);
}

/* Returns the share of the library calls in LOOP that its model has room for. */
static double embedded_share(const pm_frame_loop *loop) {
  return loop->embedded > loop->modelled ? loop->modelled / loop->embedded : 1;
}

static void settle_blocks(pm_accounts *accounts, pm_call_frame *frame) {
  const pm_costed *code = &frame->function->code;
  const pm_skeleton *skeleton = &code->linked->skeleton;
  for (uint32_t block = 0; block < skeleton->blocks.count; block++) {
    int cycle = code->linked->cycle_of[block];
    frame->function->totals.runs[block] += frame->counts.runs[block];
    frame->function->totals.block_gaps[block] |= frame->counts.block_gaps[block];
    accounts->twigs.at[frame->twig].within |= frame->counts.block_gaps[block];
    if (cycle >= 0)
      frame->loops[cycle].statements += frame->weights[block] * code->block_cycles[block];
  }
  for (uint32_t block = 0; block < skeleton->blocks.count; block++) {
    pm_costing costing = pm_costing_of(code, block);
    if (!(frame->weights[block] > 0) || costing == PM_FOR_NOTHING)
      continue;
    double scale = 1;
    if (costing == PM_BY_MODEL) {
      const pm_frame_loop *loop = &frame->loops[code->linked->cycle_of[block]];
      scale =
          loop->statements > 0 ? pm_max(0, loop->modelled - loop->embedded) / loop->statements : 0;
    }
    spread(accounts, frame, block, scale * frame->weights[block]);
  }
}

int pm_written_loop(const pm_costed *code, int cycle) {
  while (cycle >= 0 && pm_loop_has_p(code, (uint32_t)cycle, PM_LOOP_SYNTHETIC))
    cycle = code->linked->cycles[cycle].parent;
  return cycle;
}

/* The loops that hand out the chunks of a parallel loop are part of it. */
static double entries_of(const pm_call_frame *frame, uint32_t cycle) {
  const pm_costed *code = &frame->function->code;
  for (int at; (at = code->linked->cycles[cycle].parent) >= 0 &&
               pm_loop_has_p(code, (uint32_t)at, PM_LOOP_SYNTHETIC) &&
               pm_loop_has_p(code, (uint32_t)at, PM_LOOP_PARALLEL);)
    cycle = (uint32_t)at;
  return frame->counts.entries[cycle];
}

static void settle_loop(pm_accounts *accounts, pm_call_frame *frame, uint32_t cycle) {
  pm_timed_function *function = frame->function;
  const pm_frame_loop *loop = &frame->loops[cycle];
  pm_costing costing = function->code.loops[cycle].costing;
  function->totals.entries[cycle] += frame->counts.entries[cycle];
  function->totals.iterations[cycle] += frame->counts.iterations[cycle];
  function->totals.loop_gaps[cycle] |= frame->counts.loop_gaps[cycle];
  uint32_t position = loop_twig(accounts, frame, cycle);
  pm_twig *twig = &accounts->twigs.at[position];
  if (!(loop->statements > 0))
    twig->own_cycles += pm_max(0, loop->modelled - loop->embedded);
  if (pm_loop_has_p(&function->code, cycle, PM_LOOP_RECURS) && twig->kind == PM_TREE_FUNCTION) {
    uint32_t header = function->code.linked->skeleton.cycles.at[cycle].first;
    twig->runs += frame->counts.runs[header] - frame->counts.entries[cycle];
    twig->gaps |= frame->counts.loop_gaps[cycle];
  }
  int written = pm_written_loop(&function->code, (int)cycle);
  if (written < 0)
    return;
  double straight = costing == PM_BY_STATEMENTS ? loop->statements : 0;
  pm_loop_sums *sums = &function->loops[written];
  sums->copy.own_seconds +=
      (loop->modelled + loop->beyond + straight) / accounts->timer->machine->clock_hertz;
  sums->by_bound[PM_BOUND_CORE] += straight;
  if (written != (int)cycle)
    return;
  twig->runs += entries_of(frame, cycle);
  twig->iterations += frame->counts.iterations[cycle];
  twig->gaps |= frame->counts.loop_gaps[cycle];
  sums->copy.entries += entries_of(frame, cycle);
  sums->copy.iterations += frame->counts.iterations[cycle];
}

/* Copies that share a twig share its time by their iterations. */
static void settle_copy(const pm_accounts *accounts, const pm_call_frame *frame, uint32_t cycle) {
  const pm_twig *twig = &accounts->twigs.at[frame->loops[cycle].twig];
  pm_loop_copy *copy = &frame->function->loops[cycle].copy;
  double share = (entries_of(frame, cycle) + frame->counts.iterations[cycle]) /
                 (twig->runs + twig->iterations);
  copy->seconds += share * twig->cycles / accounts->timer->machine->clock_hertz;
  copy->assumed |= (twig->within & PM_OPEN_GAPS) != 0;
  copy->incomplete |= (twig->within & PM_GAP_BIT(PM_GAP_CODE)) != 0;
}

void pm_settle_frames(pm_accounts *accounts) {
  PM_EACH(frame, accounts->frames) {
    count_inlined_calls(accounts, *frame);
    settle_blocks(accounts, *frame);
    for (uint32_t cycle = 0; cycle < (*frame)->function->code.linked->skeleton.cycles.count;
         cycle++)
      if ((*frame)->counts.entries[cycle] > 0)
        settle_loop(accounts, *frame, cycle);
  }
  PM_EACH(site, accounts->sites)
    if (site->embedded > 0)
      accounts->twigs.at[site->twig].own_cycles +=
          site->embedded * embedded_share(&site->frame->loops[site->cycle]);
  for (uint32_t at = accounts->twigs.count; at-- > 0;) {
    pm_twig *twig = &accounts->twigs.at[at];
    twig->cycles += twig->own_cycles;
    twig->within |= twig->gaps;
    accounts->twigs.at[twig->parent].cycles += at ? twig->cycles : 0;
    accounts->twigs.at[twig->parent].within |= twig->within;
  }
  PM_EACH(frame, accounts->frames)
    for (uint32_t cycle = 0; cycle < (*frame)->function->code.linked->skeleton.cycles.count;
         cycle++)
      if ((*frame)->counts.entries[cycle] > 0 &&
          !pm_loop_has_p(&(*frame)->function->code, cycle, PM_LOOP_SYNTHETIC))
        settle_copy(accounts, *frame, cycle);
}
