/* Copies a nest node by node.  What enters a nest is copied when it is first used, as a region's
   arguments may turn out to change with the loops around it. */
#include "gpu/offload/rewriter.h"

#include <string.h>

enum { MAX_REGION_NESTING = 3 };

bool pm_launch_p(const pm_node *node) {
  return node->op == PM_OP_CALL &&
         (pm_starts_with(node->name, "GOMP_parallel") || pm_equal(node->name, "GOMP_target_ext") ||
          pm_starts_with(node->name, "GOACC_parallel"));
}

/* The call for `parallel` has no line, but names the very function of its loops.  A target region
   may pass its loops on to further functions, which are named after the same one of the user's. */
bool pm_launches_p(const pm_nest *launcher, const pm_node *call, const pm_outlined *outlined,
                   const pm_nest *region) {
  if (region == launcher || !region->launch_line || !pm_launch_p(call))
    return false;
  const pm_node *nodes = launcher->nodes.at;
  const char *callee = nodes[nodes[call->a].op == PM_OP_SYMBOL ? call->a : call->b].name;
  const char *suffix = callee && outlined->symbol ? strstr(callee, "._omp_fn") : NULL;
  if (!suffix)
    return call->line == region->launch_line &&
           pm_equal(launcher->loops.at[0].place.file, region->loops.at[0].place.file);
  if (pm_starts_with(outlined->symbol, callee) && strchr(".", outlined->symbol[strlen(callee)]))
    return true;
  return call->line == region->launch_line &&
         !strncmp(callee, outlined->symbol, (size_t)(suffix - callee) + 1);
}

bool pm_launcher_p(const pm_nest *launcher, const pm_outlined *outlined, const pm_nest *region) {
  PM_EACH(node, launcher->nodes)
    if (pm_launches_p(launcher, node, outlined, region))
      return true;
  return false;
}

static bool runtime_call_p(const pm_node *node) {
  return node->op == PM_OP_CALL &&
         (pm_starts_with(node->name, "GOMP_") || pm_starts_with(node->name, "GOACC_"));
}

static bool teams_p(const pm_node *node) {
  return node->op == PM_OP_CALL && pm_equal(node->name, "GOMP_teams4");
}

static bool exchange_p(const pm_node *node) {
  return node->op == PM_OP_CALL && pm_equal(node->name, "ATOMIC_COMPARE_EXCHANGE");
}

static bool atomic_p(const pm_node *node) {
  return exchange_p(node) ||
         (node->op == PM_OP_CALL && node->a && pm_starts_with(node->name, "__atomic_"));
}

uint32_t pm_innermost_loop(const pm_nest *nest, pm_ref ref) {
  uint32_t loop = nest->loops.count - 1;
  while (loop && (ref < nest->loops.at[loop].first || ref >= nest->loops.at[loop].end))
    loop--;
  return loop;
}

static uint32_t memvar_of(pm_rewriter *r, const pm_source *source, uint32_t memvar) {
  if (memvar && !source->memvars[memvar])
    source->memvars[memvar] = ++r->memvars;
  return source->memvars[memvar];
}

static pm_ref copy_symbol(pm_rewriter *r, const pm_source *source, const pm_node *symbol) {
  if (r->from_one && pm_lower_bound_p(symbol))
    return pm_build_const(&r->builder, symbol->type, 1);
  pm_ref ref = source->launcher ? pm_passed_value(r, source, symbol) : 0;
  /* An integer that has travelled as a pointer is wider than it was. */
  if (ref && PM_TYPE_KIND(symbol->type) != PM_POINTER && pm_integral_p(symbol) &&
      r->builder.nest->nodes.at[ref].type != symbol->type)
    ref = pm_build_op(&r->builder, PM_OP_CONVERT, symbol->type, ref, 0, 0);
  pm_node copy = *symbol;
  pm_ref *operands[] = {&copy.a, &copy.b, &copy.c};
  for (size_t i = 0; i < PM_COUNT_OF(operands); i++) {
    pm_ref moved = source->moved[*operands[i]];
    *operands[i] = pm_build_outside_p(&r->builder, moved) ? moved : 0;
  }
  if (ref || !source->launcher || !symbol->name || !*symbol->name)
    return ref ? ref : pm_build_outside(&r->builder, &copy);
  uint64_t key = pm_hash_mix(pm_hash_mix(pm_hash_string(symbol->name), symbol->variant),
                             symbol->type << 1 | (symbol->flags & PM_NODE_OBJECT));
  if (!pm_map_get(&r->symbols, key))
    pm_map_set(r->arena, &r->symbols, key, pm_build_outside(&r->builder, &copy));
  return pm_map_get(&r->symbols, key);
}

pm_ref pm_copy_node(pm_rewriter *r, const pm_source *source, pm_ref ref) {
  pm_node node = source->nest->nodes.at[ref];
  if (node.op == PM_OP_SYMBOL)
    return copy_symbol(r, source, &node);
  node.a = pm_moved(r, source, node.a);
  node.b = node.op == PM_OP_PHI ? 0 : pm_moved(r, source, node.b);
  node.c = pm_moved(r, source, node.c);
  node.memvar = memvar_of(r, source, node.memvar);
  bool fixed = ref < source->nest->loops.at[0].first && pm_build_outside_p(&r->builder, node.a) &&
               pm_build_outside_p(&r->builder, node.b) && pm_build_outside_p(&r->builder, node.c);
  return (fixed ? pm_build_outside : pm_build_inside)(&r->builder, &node);
}

pm_ref pm_moved(pm_rewriter *r, const pm_source *source, pm_ref ref) {
  if (ref && !source->moved[ref] && source->truths[ref])
    source->moved[ref] =
        pm_build_const(&r->builder, PM_TRUTH_TYPE, source->truths[ref] == PM_ALWAYS);
  return source->moved[ref];
}

/* Copies what enters SOURCE, in order; the builder drops what stays unused. */
static void copy_entering(pm_rewriter *r, const pm_source *source) {
  for (pm_ref ref = 1; ref < source->nest->loops.at[0].first; ref++)
    source->moved[ref] = pm_copy_node(r, source, ref);
}

static pm_ref atomic_access(pm_rewriter *r, const pm_node *call, pm_ref address, pm_type type,
                            pm_ref stored) {
  return pm_build_inside(&r->builder, &(pm_node){.op = stored ? PM_OP_STORE : PM_OP_LOAD,
                                                 .type = type,
                                                 .a = address,
                                                 .b = stored,
                                                 .line = call->line,
                                                 .flags = PM_NODE_ATOMIC});
}

/* Returns the loads and stores that the atomic operation CALL amounts to, or 0. */
static pm_ref copy_atomic(pm_rewriter *r, const pm_source *source, const pm_node *call) {
  static const struct {
    const char *word;
    pm_op op;
  } updates[] = {{"_add_", PM_OP_ADD},
                 {"_sub_", PM_OP_SUB},
                 {"_and_", PM_OP_AND},
                 {"_or_", PM_OP_OR},
                 {"_xor_", PM_OP_XOR}};
  const pm_node *nodes = source->nest->nodes.at;
  pm_ref address = pm_moved(r, source, call->a);
  if (pm_starts_with(call->name, "__atomic_load_"))
    return atomic_access(r, call, address, call->type, 0);
  pm_ref operand = exchange_p(call) ? call->c : call->b;
  operand = nodes[operand].op == PM_OP_BITCAST ? nodes[operand].a : operand;
  pm_type type = nodes[operand].type;
  pm_ref value = pm_moved(r, source, operand);
  if (value && (exchange_p(call) || pm_starts_with(call->name, "__atomic_store_")))
    return atomic_access(r, call, address, type, value);
  for (size_t i = 0; value && i < PM_COUNT_OF(updates); i++)
    if (strstr(call->name, updates[i].word)) {
      pm_ref old = atomic_access(r, call, address, type, 0);
      pm_ref fresh = pm_build_op(&r->builder, updates[i].op, type, old, value, 0);
      atomic_access(r, call, address, type, fresh);
      return pm_starts_with(call->name, "__atomic_fetch_") ? old : fresh;
    }
  return 0;
}

/* Atomic operations move the bits of a float as an integer. */
static pm_ref retype_atomic(const pm_rewriter *r, pm_ref load, pm_type type) {
  pm_node *node = &r->builder.nest->nodes.at[load];
  if (node->op != PM_OP_LOAD || !(node->flags & PM_NODE_ATOMIC))
    return 0;
  node->type = type;
  return load;
}

static bool dropped_p(const pm_source *source, pm_ref ref) {
  return !source->moved[ref] && !source->truths[ref];
}

/* Returns the earlier node that has the value of REF, or 0. */
static pm_ref shortcut(const pm_source *source, pm_ref ref) {
  const pm_node *node = &source->nest->nodes.at[ref];
  if (source->same_as[ref])
    return source->same_as[ref];
  if (node->op == PM_OP_SELECT && source->truths[node->a])
    return source->truths[node->a] == PM_ALWAYS ? node->b : node->c;
  if (node->op == PM_OP_SELECT && (dropped_p(source, node->b) || dropped_p(source, node->c)))
    return dropped_p(source, node->b) ? node->c : node->b;
  /* A region reads its arguments where the runtime has put them. */
  bool fixed = source->launcher || source->nest->launch_line;
  return fixed && node->op == PM_OP_LOAD && node->memvar && !source->stored[node->memvar] ? node->b
                                                                                          : 0;
}

static void copy_nest(pm_rewriter *r, pm_source *source, const pm_function *function,
                      uint32_t depth);

static bool fits_p(const pm_rewriter *r, const pm_source *source, const pm_nest *region,
                   uint32_t depth) {
  uint32_t nesting = 0;
  bool fits = !region->skipped &&
              r->out.nest->nodes.count + region->nodes.count < PM_MAX_NODES / 2 &&
              r->out.nest->loops.count + region->loops.count < PM_MAX_NEST_LOOPS / 2;
  for (; source; source = source->launcher)
    nesting++;
  PM_EACH(loop, region->loops)
    fits &= depth + loop->depth < PM_MAX_DEPTH;
  return fits && nesting <= MAX_REGION_NESTING;
}

/* Puts the regions that the node CALL starts in its place.  Returns false if there are none. */
static bool join_regions(pm_rewriter *r, const pm_source *source, pm_ref call, uint32_t depth) {
  pm_ref guard = r->builder.guard;
  bool found = false;
  PM_EACH(outlined, *r->outlined)
    PM_EACH(region, outlined->function->nests) {
      if (!pm_launches_p(source->nest, &source->nest->nodes.at[call], outlined, region))
        continue;
      if (!fits_p(r, source, region, depth))
        return false;
      r->builder.guard = guard;
      copy_nest(r, &(pm_source){.nest = region, .launcher = source, .call = call},
                outlined->function, depth);
      found = r->out.joined = true;
    }
  return found;
}

/* Returns false if the call REF to the runtime, in the new loop LOOP, has to stay. */
static bool drop_runtime_call(pm_rewriter *r, const pm_source *source, pm_ref ref, uint32_t loop) {
  const pm_node *call = &source->nest->nodes.at[ref];
  pm_ref guard = r->builder.guard;
  if (PM_TYPE_KIND(call->type) != PM_VOID || pm_starts_with(call->name, "GOMP_task") ||
      pm_starts_with(call->name, "GOMP_critical") || pm_starts_with(call->name, "GOMP_ordered"))
    return false;
  *PM_PUSH(r->arena, r->calls) =
      (pm_directive_call){call->line, loop, guard ? r->out.nest->nodes.at[guard].weight : 1};
  return !pm_launch_p(call) || join_regions(r, source, ref, r->out.nest->loops.at[loop].depth + 1);
}

static pm_ref guard_of(const pm_source *source, pm_ref guard) {
  return source->truths[guard] ? 0 : source->moved[guard];
}

static void copy_statement(pm_rewriter *r, const pm_source *source, pm_ref ref, uint32_t loop) {
  const pm_node *node = &source->nest->nodes.at[ref];
  if (source->moved[ref] || source->truths[ref] || source->truths[node->guard] == PM_NEVER ||
      pm_pass_argument(r, source, ref) ||
      (runtime_call_p(node) && drop_runtime_call(r, source, ref, loop)))
    return;
  pm_ref same = shortcut(source, ref);
  pm_ref made = same                        ? pm_moved(r, source, same)
                : atomic_p(node)            ? copy_atomic(r, source, node)
                : node->op == PM_OP_BITCAST ? retype_atomic(r, source->moved[node->a], node->type)
                                            : 0;
  source->moved[ref] = made ? made : pm_copy_node(r, source, ref);
}

/* Whether GCC made the loop INDEX to retry an atomic update, to go through the teams, to skip
   NaNs, or to go through an OpenACC tile, which on the host is one iteration. */
static bool one_round_p(const pm_nest *nest, uint32_t index) {
  const pm_loop *loop = &nest->loops.at[index];
  bool innermost = pm_loop_subtree_end(nest, index) == index + 1;
  for (pm_ref ref = loop->first; ref < loop->end && loop->flags & PM_LOOP_SYNTHETIC; ref++)
    if ((innermost && exchange_p(&nest->nodes.at[ref])) || teams_p(&nest->nodes.at[ref]))
      return true;
  return (index && loop[-1].depth < loop->depth && pm_tiles_p(&loop[-1])) ||
         pm_seeks_number_p(nest, index);
}

static void keep_first_round(const pm_source *source, uint32_t index) {
  const pm_nest *nest = source->nest;
  const pm_loop *loop = &nest->loops.at[index];
  for (pm_ref ref = loop->first; ref < loop->end; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    if (pm_innermost_loop(nest, ref) != index)
      continue;
    pm_ref dividend =
        node->op == PM_OP_DIV || node->op == PM_OP_MOD ? pm_unconverted(nest, node->a) : 0;
    /* A tile's counter starts at 0, and so do its quotient and remainder. */
    source->same_as[ref] = node->op == PM_OP_PHI     ? node->a
                           : dividend >= loop->first ? source->same_as[dividend]
                                                     : 0;
    source->truths[ref] = node->op == PM_OP_EXIT ? PM_NEVER
                          : teams_p(node)        ? PM_ALWAYS
                                                 : source->truths[ref];
  }
}

static void copy_loop(pm_rewriter *r, const pm_source *source, uint32_t index, uint32_t depth);

/* Copies the body of the loop INDEX into the new loop MADE, under the current guard. */
static void copy_body(pm_rewriter *r, const pm_source *source, uint32_t index, uint32_t made) {
  const pm_nest *nest = source->nest;
  const pm_loop *loop = &nest->loops.at[index];
  pm_ref around = r->builder.guard;
  uint32_t inner = index + 1;
  for (pm_ref ref = loop->first; ref < loop->end;) {
    const pm_loop *next = inner < nest->loops.count ? &nest->loops.at[inner] : NULL;
    bool enters = next && next->depth > loop->depth && next->first == ref;
    pm_ref guard = guard_of(source, enters ? next->guard : nest->nodes.at[ref].guard);
    r->builder.guard = guard ? guard : around;
    if (!enters) {
      copy_statement(r, source, ref++, made);
      continue;
    }
    if (source->truths[next->guard] != PM_NEVER && one_round_p(nest, inner)) {
      keep_first_round(source, inner);
      copy_body(r, source, inner, made);
    } else if (source->truths[next->guard] != PM_NEVER && !pm_copy_carry(r, source, inner)) {
      copy_loop(r, source, inner, r->out.nest->loops.at[made].depth + 1);
    }
    ref = next->end;
    inner = pm_loop_subtree_end(nest, inner);
  }
  r->builder.guard = around;
}

static void copy_loop(pm_rewriter *r, const pm_source *source, uint32_t index, uint32_t depth) {
  const pm_nest *nest = source->nest;
  uint32_t made = source->loops[index] = pm_build_open_loop(&r->builder, depth);
  pm_loop *copy = &r->builder.nest->loops.at[made];
  pm_loop opened = *copy;
  *copy = nest->loops.at[index];
  copy->depth = depth;
  copy->first = opened.first;
  copy->guard = opened.guard;
  if (pm_straighten_rows(source, index) || pm_tiles_p(copy))
    copy->flags &= ~(uint32_t)PM_LOOP_SYNTHETIC;
  *PM_PUSH(r->arena, r->out.origins) = (pm_loop_origin){nest, index};
  bool once = one_round_p(nest, index);
  if (once)
    keep_first_round(source, index);
  pm_counters counters = pm_start_counters(r, source, index);
  copy_body(r, source, index, made);
  pm_step_counters(r, &counters);
  pm_end_rows(r, source, index);
  if (once)
    pm_build_inside(&r->builder, &(pm_node){.op = PM_OP_EXIT,
                                            .type = PM_TRUTH_TYPE,
                                            .a = pm_build_const(&r->builder, PM_TRUTH_TYPE, 1)});
  pm_build_close_loop(&r->builder, made);
}

/* Returns how instructions number the new guards of SOURCE, by their old numbers. */
static pm_indices guard_numbers(const pm_rewriter *r, const pm_source *source) {
  pm_indices numbers = {0};
  uint32_t passed = 0;
  pm_ref at = 0;
  *PM_PUSH(r->arena, numbers) = 0;
  for (pm_ref ref = 1; ref < source->nest->nodes.count; ref++) {
    if (source->nest->nodes.at[ref].op != PM_OP_GUARD)
      continue;
    for (; at <= guard_of(source, ref); at++)
      passed += r->out.nest->nodes.at[at].op == PM_OP_GUARD;
    *PM_PUSH(r->arena, numbers) = guard_of(source, ref) ? passed : 0;
  }
  return numbers;
}

static void renumber_code(pm_rewriter *r, const pm_source *source, const pm_indices *guards,
                          pm_loop *loop) {
  pm_loop old = *loop;
  memset(&loop->versions, 0, sizeof loop->versions);
  loop->runs_as = old.runs_as ? source->loops[old.runs_as - 1] + 1 : 0;
  PM_EACH(version, old.versions) {
    pm_version *copy = PM_PUSH(r->arena, loop->versions);
    *copy = *version;
    memset(&copy->insns, 0, sizeof copy->insns);
    PM_EACH(insn, version->insns)
      *PM_PUSH(r->arena, copy->insns) =
          (pm_insn){insn->form + source->first_form, insn->edges, insn->weight,
                    insn->guard < guards->count ? guards->at[insn->guard] : 0};
  }
}

static void add_mappings(pm_rewriter *r, const pm_nest *nest, uint32_t region) {
  PM_EACH(mapping, nest->mappings)
    *PM_PUSH(r->arena, r->out.mappings) = (pm_placed_mapping){*mapping, region, -1, 1};
}

/* What a region leaves behind stays within its launcher's nest. */
static void copy_surroundings(pm_rewriter *r, const pm_source *source) {
  const pm_nest *from = source->nest;
  pm_nest *to = r->builder.nest;
  PM_EACH(content, from->contents) {
    pm_content copy = {source->moved[content->object], content->element,
                       source->moved[content->value]};
    if (pm_build_outside_p(&r->builder, copy.value))
      *PM_PUSH(r->arena, to->contents) = copy;
    else
      to->nodes.at[copy.object].flags &= ~(uint32_t)PM_NODE_KNOWN;
  }
  if (source->launcher) {
    r->out.drops_results |= from->results.count > 0;
    return;
  }
  to->entered = source->moved[from->entered];
  PM_EACH(result, from->results) {
    pm_result copy = {result->name, result->variable, source->moved[result->exit],
                      pm_moved(r, source, result->value)};
    if (copy.value && (!result->exit || to->nodes.at[copy.exit].op == PM_OP_EXIT))
      *PM_PUSH(r->arena, to->results) = copy;
  }
}

static void copy_nest(pm_rewriter *r, pm_source *source, const pm_function *function,
                      uint32_t depth) {
  const pm_nest *nest = source->nest;
  uint32_t count = nest->nodes.count + 1;
  uint32_t first = r->out.nest->loops.count;
  source->first_form = r->function->forms.count;
  source->moved = PM_NEW(r->arena, pm_ref, count);
  source->same_as = PM_NEW(r->arena, pm_ref, count);
  source->truths = PM_NEW(r->arena, uint8_t, count);
  source->memvars = PM_NEW(r->arena, uint32_t, count);
  source->stored = PM_NEW(r->arena, bool, count);
  source->loops = PM_NEW(r->arena, uint32_t, nest->loops.count);
  PM_EACH(form, function->forms)
    *PM_PUSH(r->arena, r->function->forms) = *form;
  PM_EACH(node, nest->nodes) {
    source->stored[node->memvar] |= node->op == PM_OP_STORE;
    source->launches |= runtime_call_p(node);
  }
  pm_rule_out_fortran_extras(r, source);
  pm_rule_out_empty_loops(source);
  add_mappings(r, nest, first);
  copy_entering(r, source);
  copy_loop(r, source, 0, depth);
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++)
    if (nest->nodes.at[ref].op == PM_OP_PHI && source->moved[ref] && !source->same_as[ref] &&
        !source->truths[ref]) {
      pm_ref next = pm_moved(r, source, nest->nodes.at[ref].b);
      r->builder.nest->nodes.at[source->moved[ref]].b = next ? next : source->moved[ref];
    }
  copy_surroundings(r, source);
  pm_indices guards = guard_numbers(r, source);
  for (uint32_t loop = first; loop < r->out.origins.count; loop++)
    if (r->out.origins.at[loop].nest == nest)
      renumber_code(r, source, &guards, &r->builder.nest->loops.at[loop]);
}

static bool worth_rewriting_p(const pm_nest *nest) {
  PM_EACH(node, nest->nodes)
    if (runtime_call_p(node) || atomic_p(node))
      return true;
  PM_EACH(loop, nest->loops)
    if (loop->directive)
      return true;
  return nest->launch_line || pm_fortran_extras_p(nest);
}

/* Of the calls at the line of a clause, it belongs to the one that is closest around its region. */
static void place_mapping(const pm_rewriter *r, pm_placed_mapping *mapping) {
  PM_EACH(call, r->calls)
    if (call->line == mapping->clause.line &&
        (mapping->loop < 0 || (call->loop < mapping->region &&
                               mapping->region < pm_loop_subtree_end(r->out.nest, call->loop)))) {
      mapping->loop = (int)call->loop;
      mapping->share = call->share;
    }
}

static pm_rewritten as_it_is(pm_arena *arena, const pm_function *function, const pm_nest *nest) {
  pm_rewriter r = {.arena = arena, .out = {.function = function, .nest = nest}};
  for (uint32_t loop = 0; loop < nest->loops.count; loop++)
    *PM_PUSH(arena, r.out.origins) = (pm_loop_origin){nest, loop};
  add_mappings(&r, nest, 0);
  return r.out;
}

pm_rewritten pm_rewrite_nest(pm_arena *arena, const pm_function *function, const pm_nest *nest,
                             const pm_outlined_list *outlined, bool from_one) {
  if (nest->skipped || !worth_rewriting_p(nest))
    return as_it_is(arena, function, nest);
  pm_nest *made = PM_NEW(arena, pm_nest, 1);
  *made = (pm_nest){.fortran = nest->fortran,
                    .setup_insns = nest->setup_insns,
                    .launch_line = nest->launch_line,
                    .surveyed = nest->surveyed};
  pm_rewriter r = {.arena = arena,
                   .function = PM_NEW(arena, pm_function, 1),
                   .outlined = outlined,
                   .from_one = from_one};
  r.out = (pm_rewritten){.function = r.function, .nest = made};
  r.function->options = function->options;
  pm_build_start(&r.builder, arena, made);
  copy_nest(&r, &(pm_source){.nest = nest}, function, 0);
  pm_build_finish(&r.builder);
  PM_EACH(mapping, r.out.mappings)
    place_mapping(&r, mapping);
  r.function->nests.at = made;
  r.function->nests.count = r.function->nests.capacity = 1;
  pm_error unused; /* stored facts need not be what GCC would make */
  return pm_function_check(r.function, &unused) ? r.out : as_it_is(arena, function, nest);
}

int pm_rewritten_loop(const pm_rewritten *rewritten, pm_loop_origin origin) {
  /* The loops that GCC has put around that of a directive are part of it. */
  for (int outer; origin.nest->loops.at[origin.loop].directive &&
                  (outer = pm_loop_parent(origin.nest, origin.loop)) >= 0 &&
                  origin.nest->loops.at[outer].flags & PM_LOOP_SYNTHETIC;)
    origin.loop = (uint32_t)outer;
  PM_EACH(each, rewritten->origins)
    if (each->nest == origin.nest && each->loop == origin.loop)
      return (int)(each - rewritten->origins.at);
  return -1;
}
