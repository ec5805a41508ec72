/* Adds what one context has counted to the sites of the source: in all, and for its caller. */
#include "program/record/flows.h"

#include "base/number.h"

#include <string.h>

enum { CALL_WORK = 20 }; /* statements, for a routine of a library */
static const double largest_value = 0x1p53;

static pm_recorded_function *function_of(pm_flow *f, const pm_known_function *known,
                                         uint32_t scope) {
  return pm_recorded_function_for(f->arena, f->run, &known->keys.functions[scope]);
}

typedef enum joining { ADD, MOST, ALIKE } joining;

static void join(double *sum, joining how, double number) {
  *sum = isnan(*sum)      ? number
         : how == ADD     ? *sum + number
         : how == MOST    ? fmax(*sum, number)
         : *sum == number ? number
                          : PM_VARIES;
}

static void add_to(pm_flow *f, pm_recorded_function *function, const pm_site_key *key,
                   pm_caller caller, const char *name, joining how, double number) {
  join(pm_number_for(f->arena, pm_site_for(f->arena, function, key, (pm_caller){0}), name, 0), how,
       number);
  if (caller.function)
    join(pm_number_for(f->arena, pm_site_for(f->arena, function, key, caller), name, 0), how,
         number);
}

static void add(pm_flow *f, uint32_t scope, const pm_site_key *key, const char *name, joining how,
                double number) {
  if (key->kind != PM_SITE_KINDS)
    add_to(f, function_of(f, f->own, scope), key,
           scope ? pm_caller_of_scope(&f->own->keys, scope) : f->caller, name, how, number);
}

static void add_edge(pm_flow *f, pm_recorded_function *from, pm_recorded_function *to,
                     double calls) {
  uint64_t key = pm_hash_mix((uintptr_t)from, (uintptr_t)to);
  if (!PM_FIND(f->edges, key)) {
    *PM_INSERT(f->arena, f->edges, key) =
        (pm_call_edge){from, to, 0, pm_map_get(&f->first_edges, (uintptr_t)from)};
    pm_map_set(f->arena, &f->first_edges, (uintptr_t)from, f->edges.count);
  }
  PM_FIND(f->edges, key)->calls += calls;
}

static bool shared_p(const pm_linked *function, uint32_t cycle, uint32_t flag) {
  const pm_loop *facts = pm_facts_of_cycle(function, cycle);
  return facts && facts->flags & flag;
}

static bool has_fallback_p(const pm_linked *function, uint32_t cycle) {
  const pm_loop *facts = pm_facts_of_cycle(function, cycle);
  for (uint32_t i = 0; facts && i < facts->versions.count; i++)
    if (facts->versions.at[i].transforms & PM_FALLBACK)
      return true;
  return false;
}

/* The tool's CYCLE is the stored ones from OUTER to INNER, which GCC had made of one loop.  Each
   thread of a team enters a shared loop, once for each chunk; that counts as one entry. */
static void add_loop(pm_flow *f, uint32_t cycle, uint32_t inner, const double *entries,
                     double threads) {
  const pm_linked *linked = &f->own->function->linked;
  const pm_cycle *range = &linked->skeleton.cycles.at[cycle];
  const pm_site_key *key = &f->own->keys.of_cycles[cycle];
  double passes = f->runs[range->first], iterations = passes, entered = entries[cycle];
  bool recurs = shared_p(linked, cycle, PM_LOOP_RECURS);
  if (!(entered > 0 || passes > 0) || (shared_p(linked, cycle, PM_LOOP_SYNTHETIC) && !recurs))
    return;
  if (recurs)
    add(f, range->scope, &(pm_site_key){.kind = PM_SITE_CALLS}, "all", ADD, passes - entered);
  for (uint32_t at = range->first; at < range->end; at++)
    for (uint32_t way = 0; way < linked->skeleton.blocks.at[at].ways.count; way++)
      if (!pm_in_cycle_p(range, linked->skeleton.blocks.at[at].ways.at[way].to) &&
          f->ways[at][way] > 0 && pm_only_tests_p(linked, cycle, at))
        iterations -= f->ways[at][way];
  bool shared = shared_p(linked, cycle, PM_LOOP_PARALLEL);
  for (int at = (int)cycle;
       shared && at >= 0 && (at == (int)cycle || shared_p(linked, (uint32_t)at, PM_LOOP_SYNTHETIC));
       at = linked->cycles[at].parent)
    entered = linked->cycles[at].parent < 0 && f->own->keys.is_part ? f->runs[0] / threads
                                                                    : ceil(entries[at] / threads);
  add(f, range->scope, key, "entries", ADD, entered);
  add(f, range->scope, key, "iterations", ADD, fmax(0, iterations));
  if (shared || f->entries[inner] != entries[cycle])
    return;
  double tests = entered > 0 ? (passes - iterations) / entered : 0;
  double squares = pm_count_or(f, PM_PROBE_SQUARES, inner, passes * passes / entered);
  add(f, range->scope, key, "squares", ADD, squares - 2 * tests * passes + tests * tests * entered);
  add(f, range->scope, key, "most", MOST,
      pm_count_or(f, PM_PROBE_MOST, inner, passes / entered) - floor(tests));
  add(f, range->scope, key, "changes", ADD,
      fmax(0, pm_count_or(f, PM_PROBE_CHANGES, inner, 0) - 1));
  if (has_fallback_p(linked, cycle) || f->counts[PM_PROBE_FALLBACK][inner] > 0)
    add(f, range->scope, key, "fallback", ADD,
        fmin(iterations, pm_count_or(f, PM_PROBE_FALLBACK, inner, 0)));
}

static void add_loops(pm_flow *f, double *entries, double threads) {
  const pm_skeleton *linked = &f->own->function->linked.skeleton, *stored = &f->own->as_stored;
  for (uint32_t cycle = 0, outer = 0; cycle < linked->cycles.count; cycle++) {
    uint32_t inner = outer;
    while (inner + 1 < stored->cycles.count &&
           stored->cycles.at[inner].first < linked->cycles.at[cycle].first)
      inner++;
    entries[cycle] = f->entries[outer];
    add_loop(f, cycle, inner, entries, threads);
    outer = inner + 1;
  }
}

static void add_block(pm_flow *f, uint32_t at) {
  const pm_skeleton *skeleton = &f->own->function->linked.skeleton;
  const pm_basic_block *block = &skeleton->blocks.at[at];
  const pm_site_key *key = &f->own->keys.of_blocks[at];
  double all = 0;
  for (uint32_t i = block->first; i < block->end; i++) {
    const pm_statement *own = &skeleton->statements.at[i];
    bool library = own->op == PM_OP_CALL && pm_callee_of(skeleton, own) &&
                   !pm_direct_callee(f->linkage, f->own->function, own);
    function_of(f, f->own, own->scope)->work += f->runs[at] * (library ? CALL_WORK : 1);
    if (own->op == PM_OP_CALL && !pm_callee_of(skeleton, own))
      add(f, own->scope, &f->own->keys.of_effects[i], "runs", ADD, f->runs[at]);
  }
  for (uint32_t way = 0; way < block->ways.count; way++)
    all += f->ways[at][way];
  if (block->ways.count < 2 || !(all > 0))
    return;
  add(f, block->scope, key, "runs", ADD, all);
  int cycle = f->own->function->linked.cycle_of[at];
  for (uint32_t way = 0; cycle >= 0 && way < block->ways.count; way++)
    if (f->ways[at][way] > 0 && !pm_in_cycle_p(&skeleton->cycles.at[cycle], block->ways.at[way].to))
      pm_find_site(function_of(f, f->own, block->scope), key, (pm_caller){0})->leaves = true;
  for (uint32_t way = pm_two_way_p(block); way < block->ways.count; way++)
    if (pm_two_way_p(block) || f->ways[at][way] > 0)
      add(f, block->scope, key, pm_two_way_p(block) ? "taken" : pm_case_name(f->arena, block, way),
          ADD, f->ways[at][way]);
}

/* The probes of a value come in pairs, the ones first; a variable has a pair for each exit. */
static void add_values(pm_flow *f, const pm_counted *context) {
  const pm_skeleton *skeleton = &f->own->function->linked.skeleton;
  for (const pm_probe *probe = context->probes; probe + 1 < context->probes + context->plan.probes;
       probe++) {
    if (probe->kind != PM_PROBE_ONES || probe->index >= skeleton->statements.count)
      continue;
    uint64_t ones = context->words[probe->word], zeros = context->words[probe[1].word];
    const pm_statement *own = &skeleton->statements.at[probe->index];
    double value = PM_TYPE_KIND(own->type) == PM_INT ? (double)(int64_t)ones : (double)ones;
    if (ones | zeros)
      add(f, own->scope, &f->own->keys.of_values[probe->index], "value", ALIKE,
          ones == ~zeros && fabs(value) < largest_value ? value : PM_VARIES);
  }
}

static void add_arguments(pm_flow *f, const pm_counted *context) {
  const pm_skeleton *skeleton = &f->own->function->linked.skeleton;
  const pm_basic_block *block = skeleton->blocks.at, *end = block + skeleton->blocks.count;
  uint32_t last = 0;
  for (const pm_probe *probe = context->probes; probe < context->probes + context->plan.probes;
       probe++) {
    while (probe->kind == PM_PROBE_ARGUMENT && block < end && probe->index >= block->end)
      block++;
    if (probe->kind != PM_PROBE_ARGUMENT || block == end ||
        !(f->runs[block - skeleton->blocks.at] > 0))
      continue;
    uint32_t scope = skeleton->statements.at[probe->index].scope;
    const pm_site_key *key = &f->own->keys.of_effects[probe->index];
    if (probe->index != last)
      add(f, scope, key, "runs", ADD, f->runs[block - skeleton->blocks.at]);
    add(f, scope, key, pm_format(f->arena, PM_ARGUMENT "%u", probe->other + 1), ADD,
        (double)context->words[probe->word]);
    last = probe->index;
  }
}

/* Returns the site from which CONTEXT was called, if it was from there. */
static const pm_call_site *site_of(const pm_flow *f, const pm_counted *context) {
  const pm_call_site *site = PM_FIND(f->call_sites, context->site);
  const pm_skeleton *skeleton = site ? &site->caller->function->linked.skeleton : NULL;
  const pm_statement *call = site ? &skeleton->statements.at[site->statement] : NULL;
  return !site || !pm_callee_of(skeleton, call) ||
                 pm_direct_callee(f->linkage, site->caller->function, call) == f->own->function
             ? site
             : NULL;
}

static void add_call(pm_flow *f, const pm_call_site *site, double calls) {
  const pm_known_function *caller = site->caller;
  const pm_skeleton *skeleton = &caller->function->linked.skeleton;
  uint32_t scope = skeleton->statements.at[site->statement].scope;
  const char *symbol = f->own->function->linked.stored->record.symbol;
  const char *suffix = strstr(symbol, ".lto_priv");
  if (!f->own->keys.is_part)
    add_edge(f, function_of(f, caller, scope), function_of(f, f->own, 0), calls);
  if (!pm_callee_of(skeleton, &skeleton->statements.at[site->statement]))
    add_to(f, function_of(f, caller, scope), &caller->keys.of_effects[site->statement],
           (pm_caller){0},
           pm_format(f->arena, PM_TARGET "%.*s",
                     (int)(suffix ? (size_t)(suffix - symbol) : strlen(symbol)), symbol),
           ADD, calls);
}

/* Bursts are weighed by the events of their function's copy, and are not told apart by caller. */
static void add_bursts(pm_flow *f, const pm_counted *context) {
  static const char *const quantiles[] = {"near", "middle", "far"};
  const pm_sampled *sampled = PM_FIND(f->dumps->functions, context->plan.id);
  const pm_skeleton *skeleton = &f->own->function->linked.skeleton;
  for (uint32_t i = 0; i < context->plan.probes && i < sampled->probes; i++) {
    const pm_probe *probe = &context->probes[i];
    const pm_burst_sums *sums = &sampled->sums[i];
    bool branch = probe->kind == PM_PROBE_OUTCOMES;
    if (!(sums->events > 0) ||
        probe->index >= (branch ? skeleton->blocks.count : skeleton->statements.count))
      continue;
    double events = (double)context->words[probe->word], scale = events / sums->events;
    const pm_site_key *key =
        &(branch ? f->own->keys.of_blocks : f->own->keys.of_effects)[probe->index];
    pm_recorded_function *function =
        function_of(f, f->own,
                    branch ? skeleton->blocks.at[probe->index].scope
                           : skeleton->statements.at[probe->index].scope);
    if (key->kind != (branch ? PM_SITE_BRANCH : PM_SITE_ACCESS))
      continue;
    if (branch) {
      add_to(f, function, key, (pm_caller){0}, "missed", ADD, round(scale * sums->misses));
      continue;
    }
    add_to(f, function, key, (pm_caller){0}, "runs", ADD, events);
    add_to(f, function, key, (pm_caller){0}, "jumps", ADD, round(scale * sums->jumps));
    add_to(f, function, key, (pm_caller){0}, "repeats", ADD, round(scale * sums->repeats));
    for (size_t k = 0; sums->jumps > 0 && k < PM_COUNT_OF(quantiles); k++)
      add_to(f, function, key, (pm_caller){0}, quantiles[k], MOST,
             pm_round_digits(pm_reuse_quantile(sums, ((double)k + 0.5) / 3), 3, round));
    add_to(f, function, key, (pm_caller){0}, "span", MOST, pm_round_digits(sums->span, 3, round));
  }
}

void pm_add_context(pm_flow *f, const pm_counted *context) {
  static const pm_site_key calls_key = {.kind = PM_SITE_CALLS};
  const pm_linked *linked = &f->own->function->linked;
  pm_arena scratch = pm_arena_scratch(f->arena);
  const pm_call_site *site = site_of(f, context);
  double *entries = PM_NEW(&scratch, double, linked->skeleton.cycles.count);
  f->caller = site && !f->own->keys.is_part ? pm_caller_at(&site->caller->keys, site->statement)
                                            : (pm_caller){0};
  pm_follow_flow(f, &scratch, context);
  add_loops(f, entries, fmax(1, PM_FIND(f->dumps->functions, context->plan.id)->threads));
  for (uint32_t at = 0; at < linked->skeleton.blocks.count; at++)
    if (f->runs[at] > 0)
      add_block(f, at);
  add_values(f, context);
  add_arguments(f, context);
  if (site && f->runs[0] > 0)
    add_call(f, site, f->runs[0]);
  for (uint32_t scope = 0; scope < linked->skeleton.scopes.count; scope++) {
    double calls = scope                  ? pm_calls_of_scope(linked, scope, f->runs, entries)
                   : f->own->keys.is_part ? 0
                                          : f->counts[PM_PROBE_CALLS][0];
    if (calls > 0)
      add(f, scope, &calls_key, "all", ADD, calls);
    if (calls > 0 && scope)
      add_edge(f, function_of(f, f->own, linked->skeleton.scopes.at[scope].parent),
               function_of(f, f->own, scope), calls);
  }
  add_bursts(f, context);
  pm_arena_release(&scratch);
}
