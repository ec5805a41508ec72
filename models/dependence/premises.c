/* Settles the premises of an exact analysis, such as that an unsigned i + 1 does not wrap around.

   Each is proved from the bounds of the loops if it can be: in for (unsigned i = 0; i < n; i++)
   that one holds.  Else it becomes a condition on the sizes, if it is of an operation that programs
   do not mean to wrap: a bound, a subscript.  Else its node is distrusted, and the nest is analysed
   again, with the wrapping spelled out. */
#include "dependence/constraints.h"

#include <math.h>
#include <string.h>

/* After so many analyses, or proofs in one, no further premise is trusted. */
enum { MAX_ROUNDS = 4, MAX_PROOFS = 4000 };

typedef struct judge {
  pm_dependences *nest;
  bool *scrambled; /* by node: it goes into a hash or the like, which may well be meant to wrap */
  pm_map proved;   /* hashes of what has been proved, with its place */
  uint32_t proofs;
} judge;

static bool *find_scrambled(pm_arena *arena, const pm_nest *nest) {
  bool *scrambled = PM_NEW(arena, bool, nest->nodes.count);
  for (pm_ref ref = nest->nodes.count; ref-- > 1;) {
    const pm_node *node = &nest->nodes.at[ref];
    const pm_node *right = &nest->nodes.at[node->b];
    bool by_one = right->op == PM_OP_CONST && right->value == 1 && node->op <= PM_OP_MOD;
    bool mixes = PM_TYPE_KIND(node->type) != PM_BOOL && !by_one &&
                 (node->op == PM_OP_DIV || node->op == PM_OP_MOD || node->op == PM_OP_SHR ||
                  (node->op >= PM_OP_AND && node->op <= PM_OP_XOR));
    if (mixes || (scrambled[ref] && node->op >= PM_OP_SELECT))
      scrambled[node->a] = scrambled[node->b] = true;
  }
  return scrambled;
}

static bool tolerant_p(const judge *j, pm_ref ref) {
  const pm_work_node *work = &j->nest->analysis->nodes.at[ref];
  pm_op op = (pm_op)work->node.op;
  if (work->counts)
    return true;
  return !j->scrambled[ref] && PM_TYPE_BYTES(work->node.type) >= 4 &&
         PM_TYPE_BYTES(j->nest->nest->nodes.at[work->node.a].type) >= 4 &&
         (op == PM_OP_CONVERT || op == PM_OP_INDEX || op == PM_OP_MIN || op == PM_OP_MAX);
}

/* Whether POLY only adds up counters and values of 64 bits without a sign. */
static bool sum_of_sizes_p(const pm_algebra *algebra, const pm_poly *poly) {
  for (const pm_term *term = poly->terms; term < poly->terms + poly->count; term++) {
    if (term->coefficient < 0)
      return false;
    for (uint32_t i = 0; i < pm_term_degree(term); i++) {
      const pm_atom *atom = &algebra->atoms.at[term->atoms[i]];
      bool of_sizes = atom->kind == PM_ATOM_FUNCTION && atom->op != PM_OP_SELECT &&
                      atom->operands[1] && sum_of_sizes_p(algebra, atom->operands[0]) &&
                      sum_of_sizes_p(algebra, atom->operands[1]);
      if (atom->interval.least < 0 && atom->type != PM_TYPE(PM_UINT, 8) && !of_sizes)
        return false;
    }
  }
  return true;
}

/* Whether SLACK is not negative at the node REF, on the conditions that this adds to its own.  WIDE
   tells that it is a value of 64 bits, or a step. */
static bool settle(judge *j, pm_ref ref, const pm_poly *slack, bool wide) {
  pm_dependences *nest = j->nest;
  const pm_work_node *work = &nest->analysis->nodes.at[ref];
  bool late = work->loop >= 0 && ref > nest->limits[work->loop].test;
  uint64_t key = pm_hash_mix(pm_poly_hash(slack),
                             (uint64_t)work->node.guard << 32 | (uint32_t)work->loop << 1 | late);
  bool sizes = wide && sum_of_sizes_p(nest->algebra, slack);
  if (pm_natural_p(nest->algebra, slack) || pm_map_get(&j->proved, key) ||
      (sizes && slack->irregular))
    return true;
  if (j->proofs++ >= MAX_PROOFS)
    return false;
  pm_knowledge known;
  pm_know_nothing(&known, nest, PM_MAX_LEVELS, true);
  pm_know_reached(&known, ref, 0);
  pm_know_true(&known, work->node.guard, 0);
  if (pm_implied_p(&known, slack)) {
    pm_map_set(nest->arena, &j->proved, key, 1);
    return true;
  }
  pm_conditions slopes = {0};
  pm_conditions needed = {0};
  const pm_poly *least = pm_extreme(nest, slack, ref, 0, -1, &slopes);
  bool possible = least && pm_demand(&known, least, &needed);
  PM_EACH(slope, slopes.sizes)
    possible = possible && pm_demand(&known, slope->slack, &needed);
  PM_EACH(condition, needed.sizes) {
    condition->evident = wide && (work->counts || sum_of_sizes_p(nest->algebra, condition->slack));
    /* Nobody would want to read a choice in a condition. */
    possible &=
        condition->evident ||
        (tolerant_p(j, ref) && !pm_poly_has_p(nest->algebra, condition->slack, PM_HAS_SELECT));
  }
  if (possible)
    pm_add_conditions(nest->arena, &nest->premises[ref], &needed);
  return possible || sizes;
}

static bool premises_hold_p(judge *j, pm_ref ref) {
  pm_algebra *algebra = j->nest->algebra;
  const pm_work_node *work = &j->nest->analysis->nodes.at[ref];
  /* GCC has counted the iterations of a directive's loop beforehand, in a type that holds them. One
     that is only `simd` is left as it was written. */
  const pm_loop *loop = work->counts ? &j->nest->nest->loops.at[work->loop] : NULL;
  if (loop && loop->directive && !pm_starts_with(loop->directive, "omp simd"))
    return true;
  for (int i = 0; i < PM_PREMISES; i++) {
    const pm_premise *premise = &pm_premises_of(j->nest->analysis, ref)[i];
    if (!premise->value)
      continue;
    bool bounded = isfinite(premise->range.most);
    bool narrow_count = i == PM_COUNT_PREMISE && work->node.op >= PM_OP_EQ &&
                        PM_TYPE_BYTES(j->nest->nest->nodes.at[work->node.a].type) < 8;
    if (!settle(j, ref, pm_poly_offset(algebra, premise->value, -premise->range.least),
                !bounded && !narrow_count) ||
        (bounded && !settle(j, ref,
                            pm_poly_offset(algebra, pm_poly_scale(algebra, premise->value, -1),
                                           premise->range.most),
                            false)))
      return false;
  }
  return true;
}

void pm_find_exact_values(pm_dependences *nest) {
  uint32_t count = nest->nest->nodes.count;
  bool *distrusted = PM_NEW(nest->arena, bool, count);
  bool *scrambled = find_scrambled(nest->arena, nest->nest);
  bool settled = false;
  for (int round = 1; !settled; round++) {
    if (round == MAX_ROUNDS)
      memset(distrusted, true, count);
    nest->analysis = pm_analyse_exactly(nest->arena, nest->nest, distrusted);
    nest->values = pm_values_of(nest->arena, nest->analysis);
    nest->algebra = nest->values->algebra;
    nest->premises = PM_NEW(nest->arena, pm_conditions, count);
    for (uint32_t level = 0; level < PM_MAX_LEVELS; level++)
      pm_poly_counter(nest->algebra, level);
    nest->tests_entry = PM_NEW(nest->arena, bool, nest->analysis->nodes.count);
    nest->tests_entry[nest->nest->entered] = true;
    pm_mark_inputs(nest->arena, nest->analysis, nest->tests_entry, false);
    nest->tests_entry[0] = false;
    pm_find_first_rounds(nest);
    pm_find_limits(nest);
    judge j = {.nest = nest, .scrambled = scrambled};
    settled = true;
    for (pm_ref ref = 1; ref < count; ref++)
      if (!distrusted[ref] && !premises_hold_p(&j, ref)) {
        distrusted[ref] = true;
        settled = false;
      }
  }
}

typedef struct gathering {
  pm_arena *arena;
  pm_map seen;
  pm_indices pending;
} gathering;

static void visit(gathering *g, pm_ref ref) {
  if (ref && pm_map_add(g->arena, &g->seen, ref))
    *PM_PUSH(g->arena, g->pending) = ref;
}

/* Visits what the limits of LOOP, and of those around it, rest on. */
static void visit_loops(const pm_dependences *nest, gathering *g, int loop) {
  for (; loop >= 0 && pm_map_add(g->arena, &g->seen, ~(uint64_t)loop);
       loop = nest->analysis->loops[loop].parent) {
    const pm_loop *facts = &nest->nest->loops.at[loop];
    visit(g, facts->guard);
    for (pm_ref ref = facts->first; ref <= nest->limits[loop].test; ref++)
      if (nest->analysis->nodes.at[ref].counts && pm_loop_of(nest->analysis, ref) == loop)
        visit(g, ref);
  }
}

void pm_add_premises(pm_dependences *nest, const pm_indices *refs, pm_conditions *conditions) {
  pm_arena scratch = pm_arena_scratch(nest->arena);
  gathering g = {.arena = &scratch};
  visit(&g, nest->nest->entered);
  PM_EACH(ref, *refs)
    visit(&g, *ref);
  while (g.pending.count) {
    pm_ref ref = g.pending.at[--g.pending.count];
    const pm_work_node *work = &nest->analysis->nodes.at[ref];
    bool accesses = pm_access_node_p(&work->node);
    visit_loops(nest, &g, work->loop);
    if (!accesses && !pm_integral_p(&work->node))
      continue;
    if (ref < nest->nest->nodes.count)
      pm_add_conditions(nest->arena, conditions, &nest->premises[ref]);
    for (int i = 0; i < PM_PREMISES; i++)
      visit(&g, pm_premises_of(nest->analysis, ref)[i].value ? work->node.guard : 0);
    visit(&g, work->same_as);
    visit(&g, work->node.op == PM_OP_EXIT ? 0 : work->node.a);
    visit(&g, accesses ? 0 : work->node.b);
    visit(&g, work->node.c);
  }
  pm_arena_release(&scratch);
}
