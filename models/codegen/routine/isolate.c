/* Copies one loop into a nest of its own, and then once more without what is dead.

   What the loops around it compute becomes a parameter.  An integer or pointer in memory that goes
   into an address or a loop's test becomes a value, with PHIs where the loop changes it; any other
   stays in memory.  Error exits are dropped, and a copy of a whole struct or array becomes a call
   to memcpy.  The loop of a directive is turned so that it tests first, as it does in the source.
   Thus the inner loop of

       for (j = 0; j < m; j++)  for (i = 0; i < grid->n; i++)  a[j * m + i] = 0;

   has the parameters a, m, j and grid.n, and loads nothing. */
#include "codegen/routine/isolator.h"

#include <string.h>

enum { MAX_STORED_VARIABLES = 32 };

static const pm_type size_type = PM_TYPE(PM_UINT, 8);

/* Returns, for each node, whether an address or a test for an exit is computed from it. */
static const bool *find_steering(const pm_isolator *c) {
  bool *steers = PM_NEW(c->routine->arena, bool, c->analysis->nodes.count);
  PM_EACH(node, c->from->nodes)
    if (pm_block_call_p(node))
      steers[node->a] = steers[node->b] = steers[node->c] = true;
    else if (pm_access_node_p(node) || node->op == PM_OP_EXIT)
      steers[node->a] = true;
  pm_mark_inputs(c->routine->arena, c->analysis, steers, false);
  return steers;
}

/* Whether the nodes from FIRST up to END may change MEMVAR. */
static bool changes_between_p(const pm_nest *nest, uint32_t memvar, pm_ref first, pm_ref end) {
  for (pm_ref ref = first; ref < end; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    if (node->op == PM_OP_CALL && !pm_harmless_call_p(node) && !pm_block_call_p(node))
      return true;
  }
  return pm_stores_between_p(nest, memvar, first, end);
}

static void choose_variables(pm_isolator *c) {
  const pm_loop *loop = &c->from->loops.at[c->loop];
  const bool *unreached = pm_find_variables(c->routine->arena, c->analysis);
  const bool *steers = find_steering(c);
  for (int loads = 0; loads < 2; loads++)
    for (pm_ref ref = 1; ref < c->from->nodes.count; ref++) {
      const pm_node *node = &c->from->nodes.at[ref];
      const pm_node *place = &c->from->nodes.at[node->a];
      if (unreached[ref] && (node->op == PM_OP_LOAD) == loads)
        c->variables[node->memvar].unread = !loads && place->flags & PM_NODE_OBJECT && !place->name;
    }
  for (pm_ref ref = 1; ref < c->from->nodes.count; ref++) {
    const pm_node *node = &c->from->nodes.at[ref];
    bool wanted = steers[ref] || PM_TYPE_KIND(node->type) == PM_POINTER;
    if (node->op != PM_OP_LOAD || !unreached[ref] || !node->b || !wanted ||
        node->b >= c->from->loops.at[0].first || c->variables[node->memvar].load)
      continue;
    const char *name = c->from->nodes.at[node->b].name;
    const pm_node *place = &c->from->nodes.at[node->a];
    name = name || node->value || place->op != PM_OP_SYMBOL ? name : place->name;
    bool stored = pm_stores_between_p(c->from, node->memvar, loop->first, loop->end);
    if (stored && c->stored.count == MAX_STORED_VARIABLES)
      continue;
    c->variables[node->memvar] =
        (pm_memvar_variable){.type = node->type,
                             .name = name,
                             .load = ref,
                             .scratch = !c->loop && place->flags & PM_NODE_SCRATCH};
    if (stored)
      *PM_PUSH(c->routine->arena, c->stored) = node->memvar;
  }
}

static pm_ref new_symbol(pm_isolator *c, pm_ref origin, const char *name, uint32_t flags) {
  pm_type type = c->from->nodes.at[origin].type;
  return pm_build_outside(
      &c->builder,
      &(pm_node){.op = PM_OP_SYMBOL, .type = type, .name = name, .flags = flags, .line = origin});
}

/* Fortran counts down a loop with a step that is no constant, and that count has no name. */
static bool countdown_p(const pm_isolator *c, pm_ref symbol) {
  const pm_node *nodes = c->from->nodes.at;
  for (pm_ref ref = c->from->loops.at[c->loop].first;
       c->from->fortran && ref < c->from->nodes.count && nodes[ref].op == PM_OP_PHI; ref++) {
    const pm_node *next = &nodes[nodes[ref].b];
    if (nodes[ref].a == symbol && !nodes[ref].name && next->op == PM_OP_ADD &&
        nodes[next->b].op == PM_OP_CONST && nodes[next->b].value == -1)
      return !nodes[symbol].name;
  }
  return false;
}

/* GCC's count is unsigned, and it has none for an empty loop.  The caller's is then negative. */
static pm_ref add_countdown(pm_isolator *c, pm_node made) {
  pm_type own = made.type;
  made.name = "trips_less_one";
  made.type = PM_TYPE(PM_INT, PM_TYPE_BYTES(own));
  pm_ref count = pm_build_outside(&c->builder, &made);
  c->counts = pm_build_op(&c->builder, PM_OP_LE, PM_BOOL_TYPE,
                          pm_build_const(&c->builder, made.type, 0), count, 0);
  return pm_build_op(&c->builder, PM_OP_CONVERT, own, count, 0, 0);
}

static const char *parameter_name(const pm_isolator *c, pm_ref symbol) {
  const pm_node *node = &c->from->nodes.at[symbol];
  const pm_map *namesakes = c->routine->namesakes;
  return node->name && node->edition && node->line && namesakes &&
                 pm_map_get(namesakes, pm_hash_string(node->name))
             ? pm_format(c->routine->arena, "%s_at_line_%u", node->name, node->line)
             : node->name;
}

/* Memory that has not become a value is plain memory in the copy. */
static pm_node translated(const pm_isolator *c, pm_ref ref) {
  pm_node made = pm_translated(&c->copy, ref);
  made.b = made.op == PM_OP_LOAD ? 0 : made.b;
  made.memvar = 0;
  return made;
}

static bool constant_p(const pm_isolator *c, pm_ref ref, int64_t value) {
  const pm_node *node = &c->builder.nest->nodes.at[ref];
  return node->op == PM_OP_CONST && node->value == value;
}

/* Returns what the integer NODE plainly equals, or 0.  The bounds of an OpenMP loop are those of
   thread 0 of 1, and an offloaded one gets its integers as pointers. */
static pm_ref folded(pm_isolator *c, const pm_node *node) {
  pm_node a = c->builder.nest->nodes.at[node->a];
  bool a_zero = constant_p(c, node->a, 0);
  bool b_zero = constant_p(c, node->b, 0);
  bool b_one = constant_p(c, node->b, 1);
  if (node->op == PM_OP_CONVERT && a.op == PM_OP_CONVERT && PM_TYPE_KIND(a.type) == PM_POINTER)
    return pm_build_op(&c->builder, PM_OP_CONVERT, node->type, a.a, 0, 0);
  if (node->op == PM_OP_CONVERT && pm_integral_p(&a) && (a_zero || constant_p(c, node->a, 1)))
    return pm_build_const(&c->builder, node->type, a.value);
  if (node->op == PM_OP_SELECT && a.op == PM_OP_CONST)
    return a.value ? node->b : node->c;
  if ((node->op == PM_OP_MOD && (b_one || a_zero)) || (node->op == PM_OP_DIV && a_zero) ||
      (node->op == PM_OP_MUL && b_zero) || (node->op == PM_OP_LT && a_zero && b_zero))
    return pm_build_const(&c->builder, node->type, 0);
  bool sum = node->op == PM_OP_ADD || node->op == PM_OP_SUB;
  pm_ref kept = (sum && b_zero) || (node->op == PM_OP_DIV && b_one) ? node->a
                : node->op == PM_OP_ADD && a_zero                   ? node->b
                                                                    : 0;
  return c->builder.nest->nodes.at[kept].type == node->type ? kept : 0;
}

static pm_ref add_outside(pm_isolator *c, const pm_node *node) {
  pm_ref same = pm_integral_p(node) && PM_TYPE_KIND(node->type) != PM_POINTER ? folded(c, node) : 0;
  return same ? same : pm_build_outside(&c->builder, node);
}

/* Returns the parameter for REF, which an earlier or enclosing loop computes. */
static pm_ref parameter_for(pm_isolator *c, pm_ref ref) {
  const pm_node *node = &c->from->nodes.at[ref];
  int loop = pm_loop_of(c->analysis, ref);
  uint32_t line = node->line ? node->line : c->from->loops.at[loop].place.line;
  const char *kind = node->op == PM_OP_PHI && pm_integral_p(node) ? "index" : "value";
  if (PM_TYPE_KIND(node->type) == PM_POINTER) {
    const pm_algebra *algebra = c->values->algebra;
    uint32_t base = pm_poly_base(algebra, pm_value_of(c->values, ref));
    kind = algebra->atoms.at[base].name ? algebra->atoms.at[base].name : "pointer";
    if (node->op == PM_OP_PHI && pm_swapped_phi_p(c->analysis, ref))
      return new_symbol(c, ref, kind, c->from->nodes.at[node->a].flags & PM_NODE_RESTRICT);
  }
  return new_symbol(c, ref, pm_format(c->routine->arena, "%s_at_line_%u", kind, line), 0);
}

/* Returns the symbol for the start of the array whose end is the symbol END, which is only compared
   with pointers into it; or 0. */
static pm_ref start_of(const pm_isolator *c, pm_ref end) {
  const pm_node *nodes = c->from->nodes.at;
  pm_ref start = 0;
  for (pm_ref ref = 1; PM_TYPE_KIND(nodes[end].type) == PM_POINTER && ref < c->from->nodes.count;
       ref++) {
    const pm_node *node = &nodes[ref];
    bool compares = node->op == PM_OP_SUB || (node->op >= PM_OP_LT && node->op <= PM_OP_NE);
    if (node->a != end && node->b != end && node->c != end)
      continue;
    pm_ref root = compares ? pm_pointer_root(c->analysis, node->a == end ? node->b : node->a) : 0;
    if (nodes[root].op != PM_OP_SYMBOL || (start && root != start) ||
        ref < c->from->loops.at[0].first)
      return 0;
    start = root;
  }
  return start;
}

/* An end of a range becomes its start plus a parameter, so that it moves with the array. */
static void rebase_ends(pm_isolator *c) {
  const pm_node *nodes = c->from->nodes.at;
  for (pm_ref ref = 1; ref < c->from->loops.at[0].first; ref++) {
    pm_ref start = nodes[ref].op == PM_OP_SYMBOL && nodes[ref].name ? start_of(c, ref) : 0;
    if (!start || start_of(c, start))
      continue;
    const char *name = pm_format(c->routine->arena, "bytes_to_%s", nodes[ref].name);
    pm_ref bytes = pm_build_outside(
        &c->builder,
        &(pm_node){.op = PM_OP_SYMBOL, .type = PM_TYPE(PM_INT, 8), .name = name, .line = ref});
    c->copy.places[ref] =
        pm_build_op(&c->builder, PM_OP_ADD, nodes[ref].type, c->copy.places[start], bytes, 0);
  }
}

/* Whether only the loop uses the array at OBJECT. */
static bool confined_p(const pm_isolator *c, pm_ref object) {
  const pm_loop *loop = &c->from->loops.at[c->loop];
  if (!(c->from->nodes.at[object].flags & PM_NODE_SCRATCH))
    return false;
  for (pm_ref ref = 1; ref < c->from->nodes.count; ref++) {
    const pm_node *node = &c->from->nodes.at[ref];
    if ((ref < loop->first || ref >= loop->end) &&
        (node->op == PM_OP_CALL ||
         (pm_access_node_p(node) && pm_pointer_root(c->analysis, node->a) == object)))
      return false;
  }
  return true;
}

static void copy_surroundings(pm_isolator *c) {
  const pm_nest *from = c->from;
  const pm_loop *loop = &from->loops.at[c->loop];
  for (pm_ref ref = 1; ref < from->loops.at[0].first; ref++) {
    pm_node made = translated(c, ref);
    if (made.op == PM_OP_SYMBOL && !c->live) {
      made.name = parameter_name(c, ref);
      made.line = ref;
      made.a = made.b = made.c = 0;
      /* The rest of the nest may read an array after the loop, or write it before. */
      made.flags &=
          c->loop && !confined_p(c, ref) ? ~(uint32_t)(PM_NODE_SCRATCH | PM_NODE_KNOWN) : ~0U;
    }
    bool counts = made.op == PM_OP_SYMBOL && !c->live && countdown_p(c, ref);
    c->copy.places[ref] = counts ? add_countdown(c, made) : add_outside(c, &made);
  }
  if (!c->live)
    rebase_ends(c);
  for (uint32_t memvar = 1; memvar <= from->nodes.count; memvar++) {
    pm_memvar_variable *v = &c->variables[memvar];
    if (!v->load)
      continue;
    bool as_on_entry = !c->loop || !changes_between_p(from, memvar, 1, from->nodes.count);
    v->value = as_on_entry ? c->copy.places[from->nodes.at[v->load].b]
                           : new_symbol(c, from->nodes.at[v->load].b, v->name, 0);
  }
  for (pm_ref ref = from->loops.at[0].first; ref < loop->first; ref++) {
    const pm_node *node = &from->nodes.at[ref];
    pm_node made = translated(c, ref);
    bool around = c->analysis->loops[pm_loop_of(c->analysis, ref)].end > c->loop;
    if (node->op == PM_OP_LOAD && c->variables[node->memvar].load &&
        !changes_between_p(from, node->memvar, ref, loop->first))
      c->copy.places[ref] = c->variables[node->memvar].value;
    else if (around && node->op == PM_OP_GUARD)
      c->copy.places[ref] = made.a;
    else if (around &&
             (pm_cannot_fault_p(node) || (node->op == PM_OP_DIV && node->flags & PM_NODE_EXACT)))
      c->copy.places[ref] = add_outside(c, &made);
    else
      c->copy.places[ref] = parameter_for(c, ref);
  }
}

/* Returns GUARD ? YES : NO, in every iteration. */
static pm_ref choose(pm_isolator *c, pm_type type, pm_ref guard, pm_ref yes, pm_ref no) {
  c->builder.guard = 0;
  return !guard || yes == no ? yes : pm_build_op(&c->builder, PM_OP_SELECT, type, guard, yes, no);
}

static pm_ref address_of(pm_isolator *c, const pm_node *access) {
  pm_ref offset = pm_build_const(&c->builder, size_type, access->value);
  return access->value ? pm_build_op(&c->builder, PM_OP_ADD, PM_TYPE(PM_POINTER, 8),
                                     c->copy.places[access->a], offset, 0)
                       : c->copy.places[access->a];
}

/* Makes MADE, the store REF of a whole struct or array, a call if it copies or clears one. */
static void make_block_call(pm_isolator *c, pm_ref ref, pm_node *made) {
  const pm_node *store = &c->from->nodes.at[ref];
  const pm_node *source = &c->from->nodes.at[store->b];
  bool copies = source->op == PM_OP_LOAD;
  for (pm_ref between = store->b; copies && between < ref; between++)
    copies = c->from->nodes.at[between].op != PM_OP_STORE;
  if (!copies && (source->op != PM_OP_OTHER || !pm_equal(source->name, "constructor")))
    return;
  *made = (pm_node){.op = PM_OP_CALL, .name = copies ? "memcpy" : "memset", .line = store->line};
  made->a = address_of(c, store);
  made->b = copies ? address_of(c, source) : pm_build_const(&c->builder, PM_TYPE(PM_INT, 4), 0);
  made->c = pm_build_const(&c->builder, size_type, PM_TYPE_BYTES(store->type));
}

/* Whether the store REF copies a struct in an innermost loop, whose dependences must stay visible.
 */
static bool in_cell_p(const pm_isolator *c, pm_ref ref) {
  if (!c->analysis)
    return true;
  int loop = pm_loop_of(c->analysis, ref);
  return c->analysis->loops[loop].end == (uint32_t)loop + 1 &&
         c->from->nodes.at[ref].b + 1 == ref && c->from->nodes.at[ref - 1].op == PM_OP_LOAD;
}

static pm_ref copy_node(pm_isolator *c, pm_ref ref) {
  const pm_node *node = &c->from->nodes.at[ref];
  pm_memvar_variable *v = &c->variables[pm_access_node_p(node) ? node->memvar : 0];
  pm_node made = translated(c, ref);
  if (node->op == PM_OP_CONST)
    return pm_build_outside(&c->builder, &made);
  if (node->op == PM_OP_CONVERT && c->from->nodes.at[node->a].type == node->type)
    return made.a;
  if (v->load && node->op == PM_OP_STORE)
    v->value = choose(c, v->type, c->copy.places[node->guard], made.b, v->value);
  if (v->load)
    return v->value;
  if ((node->op == PM_OP_STORE && v->unread) ||
      (node->op == PM_OP_EXIT && node->flags & PM_NODE_COLD))
    return pm_build_const(&c->builder, PM_BOOL_TYPE, 0);
  c->builder.guard = c->copy.places[node->guard];
  if (node->op == PM_OP_STORE && PM_TYPE_KIND(node->type) == PM_AGGREGATE && !in_cell_p(c, ref))
    make_block_call(c, ref, &made);
  if (pm_starts_with(made.name, "__mem") && strstr(made.name, "_chk"))
    made.name = pm_copy_bytes(c->routine->arena, made.name + 2, strcspn(made.name + 2, "_"));
  bool fixed = pm_build_outside_p(&c->builder, made.a) && pm_build_outside_p(&c->builder, made.b) &&
               pm_build_outside_p(&c->builder, made.c);
  const pm_node *divisor = &c->builder.nest->nodes.at[made.b];
  bool divides = (made.op == PM_OP_DIV || made.op == PM_OP_MOD) && divisor->op == PM_OP_CONST &&
                 divisor->value > 0;
  if (fixed && pm_integral_p(&made) && (pm_cannot_fault_p(&made) || divides))
    return add_outside(c, &made);
  return pm_build_inside(&c->builder, &made);
}

/* What the changing variables hold when a loop is left at one exit. */
typedef struct leaving {
  pm_ref exit, values[MAX_STORED_VARIABLES];
} leaving;
typedef PM_ARRAY(leaving) leavings;

static leaving snapshot(const pm_isolator *c, pm_ref exit) {
  leaving now = {.exit = exit};
  for (uint32_t i = 0; i < c->stored.count; i++)
    now.values[i] = c->variables[c->stored.at[i]].value;
  return now;
}

static void add_variable_phis(pm_isolator *c, const pm_loop *loop, pm_ref *phis) {
  c->builder.guard = 0;
  for (uint32_t i = 0; i < c->stored.count; i++) {
    pm_memvar_variable *v = &c->variables[c->stored.at[i]];
    pm_node phi = {
        .op = PM_OP_PHI, .type = v->type, .a = v->value, .name = v->name, .value = PM_FROM_MEMORY};
    if (pm_stores_between_p(c->from, c->stored.at[i], loop->first, loop->end))
      v->value = phis[i] = pm_build_inside(&c->builder, &phi);
  }
}

static void leave_loop(pm_isolator *c, const leavings *exits, const leaving *before, pm_ref guard) {
  for (uint32_t i = 0; i < c->stored.count; i++) {
    pm_memvar_variable *v = &c->variables[c->stored.at[i]];
    for (uint32_t e = exits->count; e-- > 0;)
      v->value = choose(c, v->type, e + 1 < exits->count ? exits->at[e].exit : 0,
                        exits->at[e].values[i], v->value);
    v->value = choose(c, v->type, guard, v->value, before->values[i]);
  }
}

/* The variables in memory that have become values are results, as they are no longer stored. */
static void add_stored_results(pm_isolator *c, const leavings *exits) {
  for (uint32_t i = 0; i < c->stored.count; i++) {
    const pm_memvar_variable *v = &c->variables[c->stored.at[i]];
    for (uint32_t e = 0; e < exits->count && !v->scratch; e++)
      pm_add_result(c, v->name, exits->count > 1 ? exits->at[e].exit : 0, exits->at[e].values[i],
                    e > 0);
  }
}

static void copy_loop(pm_isolator *c, uint32_t index) {
  const pm_loop *loop = &c->from->loops.at[index];
  pm_nest *nest = c->builder.nest;
  pm_ref guard = c->builder.guard = index == c->loop ? 0 : c->copy.places[loop->guard];
  uint32_t made = pm_open_copy(&c->copy, index, loop->depth - c->from->loops.at[c->loop].depth);
  leaving before = snapshot(c, 0);
  pm_ref phis[MAX_STORED_VARIABLES] = {0};
  add_variable_phis(c, loop, phis);
  leavings exits = {0};
  for (pm_body_walk at = pm_walk_body(c->from, index); pm_walk_on(&at);)
    if (at.inner) {
      copy_loop(c, at.inner);
    } else if (!c->live || c->live[at.ref]) {
      pm_ref place = c->copy.places[at.ref] = copy_node(c, at.ref);
      if (nest->nodes.at[place].op == PM_OP_EXIT && c->from->nodes.at[at.ref].op == PM_OP_EXIT)
        *PM_PUSH(c->routine->arena, exits) = snapshot(c, place);
    }
  for (uint32_t i = 0; i < c->stored.count; i++)
    if (phis[i])
      nest->nodes.at[phis[i]].b = c->variables[c->stored.at[i]].value;
  pm_close_copy(&c->copy, index);
  if (made)
    leave_loop(c, &exits, &before, guard);
  else
    add_stored_results(c, &exits);
}

/* Marks what has an effect, the source's own PHIs, which may be results, and what those need. */
static const bool *find_live(pm_arena *arena, pm_study *study) {
  const pm_nest *nest = study->nest;
  bool *live = PM_NEW(arena, bool, pm_estimate_of(study)->nodes.count);
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    live[ref] = node->op == PM_OP_STORE || node->op == PM_OP_CALL || node->op == PM_OP_EXIT ||
                (node->op == PM_OP_PHI && node->value != PM_FROM_MEMORY) ||
                pm_exchanged_memvar_p(study, ref) ||
                (node->op == PM_OP_OTHER && !pm_equal(node->name, "constructor"));
  }
  PM_EACH(loop, nest->loops)
    live[loop->guard] = true;
  PM_EACH(result, nest->results)
    live[result->value] = true;
  pm_mark_inputs(arena, pm_estimate_of(study), live, true);
  return live;
}

static const pm_nest *copy_nest(pm_routine *routine, pm_study *study, uint32_t loop,
                                const bool *live) {
  pm_arena *arena = routine->arena;
  const pm_nest *from = study->nest;
  pm_isolator c = {.routine = routine,
                   .from = from,
                   .loop = loop,
                   .variables = PM_NEW(arena, pm_memvar_variable, from->nodes.count + 1),
                   .live = live};
  pm_start_like(&c.builder, arena, from);
  c.copy = pm_copy_of(&c.builder, from);
  if (!live) {
    c.analysis = pm_estimate_of(study);
    c.values = pm_values_of(arena, c.analysis);
    c.dependences = pm_dependences_in(arena, study);
    choose_variables(&c);
  }
  copy_surroundings(&c);
  copy_loop(&c, loop);
  pm_list_results(&c);
  pm_copy_contents(&c.copy);
  c.builder.nest->surveyed = true;
  c.builder.nest->entered = c.counts ? c.counts : loop ? 0 : c.copy.places[from->entered];
  return pm_finish_copy(&c.builder, NULL);
}

bool pm_isolate_loop(pm_routine *routine, pm_study *study, uint32_t loop) {
  pm_arena *arena = routine->arena;
  pm_study copy = {.arena = arena, .nest = copy_nest(routine, study, loop, NULL)};
  if (!copy.nest)
    return false;
  copy = pm_without_companions(copy);
  copy = (pm_study){.arena = arena, .nest = pm_turn_loops(&copy)};
  const pm_nest *nest = copy.nest ? copy_nest(routine, &copy, 0, find_live(arena, &copy)) : NULL;
  if (nest)
    routine->nest = *nest;
  return nest;
}
