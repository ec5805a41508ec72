/* Tests each write of some loops against every reference that may touch the same data.

   Two references with one base pointer are compared by their subscripts (subscripts.c, pairs.c).
   Two with different bases are independent if both are declared objects, if one is `restrict`, or
   if their types cannot alias; otherwise that they do not overlap becomes a condition.

   Integers are taken not to wrap around, and subscripts to stay within their declared bounds. */
#include "dependence/subscripts.h"

#include "base/number.h"

#include <math.h>

typedef enum kinship { APART, APART_IF_DISTINCT, COMPARABLE, UNKNOWN } kinship;

static uint32_t flags_of(const pm_dependences *nest, uint32_t base) {
  return pm_map_get(&nest->symbol_flags, base) >> 1;
}

static bool types_alias_p(const pm_site *a, const pm_site *b) {
  pm_kind kinds[2] = {a->kind, b->kind};
  for (int i = 0; i < 2; i++) {
    if (kinds[i] == PM_AGGREGATE || (i ? b : a)->reference.bytes == 1)
      return true;
    kinds[i] = kinds[i] == PM_UINT ? PM_INT : kinds[i] == PM_COMPLEX ? PM_FLOAT : kinds[i];
  }
  return kinds[0] == kinds[1];
}

/* Whether a pointer that POLY is made of also goes into OTHER. */
static bool shares_pointer_p(pm_dependences *nest, const pm_poly *poly, const pm_poly *other) {
  pm_indices symbols[2] = {{0}};
  pm_poly_symbols(nest->algebra, poly, nest->arena, &symbols[0]);
  pm_poly_symbols(nest->algebra, other, nest->arena, &symbols[1]);
  PM_EACH(a, symbols[0])
    PM_EACH(b, symbols[1])
      if (*a == *b && nest->algebra->atoms.at[*a].pointer)
        return true;
  return false;
}

static bool plain_base_p(const pm_dependences *nest, const pm_site *site) {
  const pm_poly *address = site->reference.address;
  for (uint32_t t = 0; t < address->count; t++)
    for (int i = 0; i < PM_MAX_DEGREE; i++) {
      uint32_t atom = address->terms[t].atoms[i];
      if (nest->algebra->atoms.at[atom].pointer && (atom != site->reference.base || i))
        return false;
    }
  return nest->algebra->atoms.at[site->reference.base].kind == PM_ATOM_SYMBOL;
}

/* Whether the bases A and B are c ? p : q and c ? q : p, with C the same within SHARED levels. */
static bool alternate_p(const pm_atom *a, const pm_atom *b, uint32_t shared) {
  return a->op == PM_OP_SELECT && b->op == PM_OP_SELECT && !(a->varies >> shared) &&
         pm_poly_equal_p(a->operands[0], b->operands[0]) && pm_poly_as_atom(a->operands[1]) &&
         pm_poly_as_atom(a->operands[2]) && pm_poly_equal_p(a->operands[1], b->operands[2]) &&
         pm_poly_equal_p(a->operands[2], b->operands[1]);
}

static bool in_swap_p(const pm_dependences *nest, const pm_site *site) {
  const char *name = site->reference.array;
  return pm_map_get(&nest->swapping, site->reference.base) ||
         (name && pm_map_get(&nest->swapping, pm_hash_string(name)));
}

/* Whether a swap can make A and B meet where their first round does not.  LOOP is around both. */
static bool swap_confuses_p(pm_dependences *nest, const pm_site *a, const pm_site *b,
                            uint32_t loop) {
  if (!a->reference.swapped && !b->reference.swapped)
    return false;
  if (a->reference.base != b->reference.base && !(in_swap_p(nest, a) && in_swap_p(nest, b)))
    return false;
  if (a->reference.base != b->reference.base && !types_alias_p(a, b))
    return false;
  uint32_t swaps = PM_DOUBT_SWAPPED | PM_DOUBT_SWAPPED_INT;
  const pm_work_node *nodes = nest->analysis->values->nodes.at;
  for (pm_ref ref = 1; ref < nest->analysis->values->nodes.count; ref++)
    if (nodes[ref].node.op == PM_OP_PHI && nest->doubts[ref] & swaps &&
        pm_within_p(nest->analysis, (uint32_t)nodes[ref].loop, loop) &&
        pm_swapped_p(nest->analysis->values, ref))
      return true;
  return (a->doubts & swaps) != (b->doubts & swaps);
}

static kinship kinship_of(pm_dependences *nest, const pm_site *a, const pm_site *b, uint32_t loop) {
  if (swap_confuses_p(nest, a, b, loop))
    return UNKNOWN;
  if (a->reference.base == b->reference.base)
    return a->reference.exact && b->reference.exact ? COMPARABLE : UNKNOWN;
  if (!types_alias_p(a, b))
    return APART;
  const pm_atom *x = &nest->algebra->atoms.at[a->reference.base];
  const pm_atom *y = &nest->algebra->atoms.at[b->reference.base];
  if (alternate_p(x, y, pm_levels_outside(nest->analysis, loop)))
    return APART_IF_DISTINCT;
  if (!plain_base_p(nest, a) || !plain_base_p(nest, b))
    return !a->reference.base || !b->reference.base || pm_equal(x->name, y->name) ||
                   (x->kind == PM_ATOM_DATA && !x->name) || (y->kind == PM_ATOM_DATA && !y->name) ||
                   shares_pointer_p(nest, a->reference.address, b->reference.address)
               ? UNKNOWN
               : APART_IF_DISTINCT;
  uint32_t flags[2] = {flags_of(nest, a->reference.base), flags_of(nest, b->reference.base)};
  bool bookkeeping =
      (a->cell && !a->reference.write) || (b->cell && !b->reference.write) || (a->cell && b->cell);
  /* An array that a loop moves through does not lie within a scalar. */
  bool scalar = (x->object_bytes == a->reference.bytes && b->reference.address->varies) ||
                (y->object_bytes == b->reference.bytes && a->reference.address->varies);
  /* An object that the compiler made is out of the reach of the user's pointers. */
  bool hidden = (flags[0] & PM_NODE_OBJECT && !x->name) || (flags[1] & PM_NODE_OBJECT && !y->name);
  bool apart = (flags[0] | flags[1]) & PM_NODE_RESTRICT || flags[0] & flags[1] & PM_NODE_OBJECT;
  return apart || bookkeeping || scalar || hidden ? APART : APART_IF_DISTINCT;
}

static void add_overlap(pm_dependences *nest, pm_conditions *conditions, const char *first,
                        const char *second) {
  pm_pointer_pair overlap = {first, second};
  pm_add_conditions(nest->arena, conditions, &(pm_conditions){.overlaps = {&overlap, 1, 1}});
}

static const char *name_of(const pm_site *site) {
  const char *name = site->reference.array;
  return !name ? "an unnamed array" : *name ? name : "*this";
}

/* One question about the references of some loops. */
typedef struct inquiry {
  pm_dependences *nest;
  uint32_t loop; /* the iterations of the loops around it are the same for both references */
  pm_conditions *conditions;
  pm_pair *pair;
  bool exhausted;
} inquiry;

/* Sets up the pair for A and B.  Returns false if they never meet. */
static bool may_meet_p(inquiry *ask, const pm_site *a, const pm_site *b) {
  pm_dependences *nest = ask->nest;
  kinship kin = kinship_of(nest, a, b, ask->loop);
  if (kin == APART_IF_DISTINCT)
    add_overlap(nest, ask->conditions, name_of(a), name_of(b));
  if (kin == APART || kin == APART_IF_DISTINCT)
    return false;
  ask->exhausted |= !nest->fuel;
  nest->fuel -= nest->fuel > 0;
  uint32_t shared = pm_levels_outside(nest->analysis, ask->loop);
  pm_start_pair(ask->pair, nest, a, b, shared, kin == COMPARABLE && !ask->exhausted);
  pm_add_conditions(nest->arena, ask->conditions, &ask->pair->conditions);
  if (nest->algebra->atoms.at[a->reference.base].rows)
    add_overlap(nest, ask->conditions, name_of(a), NULL);
  if (!pm_solvable_p(&ask->pair->system))
    return false;
  /* Exchanged offsets tell apart whole buffers; within one, only the first round is known. */
  const pm_poly *gap = pm_poly_add(nest->algebra, a->reference.address, -1, b->reference.address);
  if (a->doubts & PM_DOUBT_SWAPPED_INT && gap->count)
    pm_start_pair(ask->pair, nest, a, b, shared, false);
  return true;
}

/* Describes the meetings that the pair is now confined to, with DIRECTION at the level CARRIER. */
static pm_dependence describe(pm_pair *pair, uint32_t levels, uint32_t carrier,
                              enum pm_direction direction) {
  pm_dependence found = {.source = &pair->sites[0]->reference,
                         .sink = &pair->sites[1]->reference,
                         .levels = levels,
                         .carrier = carrier};
  found.reduction = found.source->update && found.source->update == found.sink->update &&
                    found.source->bytes == found.sink->bytes;
  uint32_t count = pair->system.count;
  if (carrier < levels)
    pm_pair_require(pair, carrier, direction);
  for (uint32_t level = 0; level < levels; level++) {
    found.directions[level] = level < carrier    ? PM_SAME_ITERATION
                              : level == carrier ? direction
                                                 : 0;
    for (uint32_t way = PM_LATER; level > carrier && way <= PM_EARLIER; way <<= 1)
      found.directions[level] |= pm_pair_may_p(pair, level, (enum pm_direction)way) ? way : 0;
    found.distances[level] =
        found.directions[level] == PM_SAME_ITERATION ? 0 : pm_pair_distance(pair, level);
  }
  pair->system.count = count;
  return found;
}

static pm_dependence reversed(pm_dependence found) {
  const pm_reference *source = found.sink;
  found.sink = found.source;
  found.source = source;
  for (uint32_t level = 0; level < found.levels; level++) {
    uint8_t ways = found.directions[level];
    found.directions[level] =
        (uint8_t)((ways & PM_SAME_ITERATION) | (ways & PM_LATER) << 2 | ways >> 2);
    found.distances[level] = 0 - found.distances[level];
  }
  return found;
}

static uint32_t common_levels(const pm_dependences *nest, const pm_site *a, const pm_site *b) {
  return nest->analysis->loops[pm_common_loop(nest->analysis, a->reference.loop, b->reference.loop)]
             .level +
         1;
}

/* Lists the meetings of the pair over LEVELS levels; with ORIENT, each from its earlier end. */
static void list_meetings(inquiry *ask, uint32_t levels, bool orient, pm_dependence_list *list) {
  pm_pair *pair = ask->pair;
  pm_arena *arena = ask->nest->arena;
  bool alone = pair->sites[0] == pair->sites[1];
  for (uint32_t level = pair->shared; level < levels; level++) {
    if (pm_pair_may_p(pair, level, PM_LATER))
      *PM_PUSH(arena, list->dependences) = describe(pair, levels, level, PM_LATER);
    if (!alone && pm_pair_may_p(pair, level, PM_EARLIER)) {
      pm_dependence found = describe(pair, levels, level, PM_EARLIER);
      *PM_PUSH(arena, list->dependences) = orient ? reversed(found) : found;
    }
    pm_pair_require(pair, level, PM_SAME_ITERATION);
  }
  if (!alone && pm_solvable_p(&pair->system))
    *PM_PUSH(arena, list->dependences) = describe(pair, levels, levels, PM_SAME_ITERATION);
}

static bool inside_p(const pm_dependences *nest, const pm_site *site, uint32_t loop) {
  return pm_within_p(nest->analysis, site->reference.loop, loop);
}

/* Whether the pair of the write A and of B is to be tested, so that each pair is tested once. */
static bool paired_p(const pm_dependences *nest, const pm_site *a, const pm_site *b,
                     uint32_t loop) {
  return inside_p(nest, b, loop) && (!b->reference.write || b >= a);
}

pm_dependence_list pm_dependences_within(pm_dependences *nest, uint32_t loop) {
  pm_dependence_list list = {0};
  pm_pair pair;
  inquiry ask = {.nest = nest, .loop = loop, .conditions = &list.conditions, .pair = &pair};
  PM_EACH(a, nest->sites) {
    if (!a->reference.write || !inside_p(nest, a, loop))
      continue;
    PM_EACH(b, nest->sites)
      if (!ask.exhausted && paired_p(nest, a, b, loop) &&
          may_meet_p(&ask, a < b ? a : b, a < b ? b : a))
        list_meetings(&ask, common_levels(nest, a, b), true, &list);
  }
  list.complete = !ask.exhausted;
  return list;
}

pm_dependence_list pm_dependences_between(pm_dependences *nest, uint32_t first, uint32_t second,
                                          uint32_t depth) {
  pm_dependence_list list = {0};
  pm_pair pair;
  inquiry ask = {.nest = nest, .loop = first, .conditions = &list.conditions, .pair = &pair};
  const pm_loop_info *loops = nest->analysis->loops;
  PM_EACH(a, nest->sites) {
    if (!inside_p(nest, a, first))
      continue;
    PM_EACH(b, nest->sites) {
      double levels =
          pm_min(pm_min(loops[a->reference.loop].level, loops[b->reference.loop].level) + 1,
                 (double)loops[first].level + depth);
      if (!ask.exhausted && inside_p(nest, b, second) &&
          (a->reference.write || b->reference.write) && may_meet_p(&ask, a, b))
        list_meetings(&ask, (uint32_t)levels, false, &list);
    }
  }
  list.complete = !ask.exhausted;
  return list;
}

static const char *memory_reason(pm_dependences *nest, const pm_dependence *found) {
  const pm_reference *source = found->source;
  const pm_reference *sink = found->sink;
  const char *first = pm_reference_text(nest, source);
  const char *second = pm_reference_text(nest, sink);
  double distance = found->distances[found->carrier];
  if (source == sink)
    return pm_format(nest->arena, "different iterations may write the same %s", first);
  const char *when = isnan(distance) ? "in an earlier iteration"
                                     : pm_format(nest->arena, "%.0f iteration%s earlier", distance,
                                                 distance == 1 ? "" : "s");
  return pm_format(nest->arena, "%s %s%s%s what %s %s %s", second, isnan(distance) ? "may " : "",
                   sink->write ? "overwrite" : "read", isnan(distance) ? "" : "s", first,
                   source->write ? "wrote" : "read", when);
}

static void note_reduction(pm_dependences *nest, pm_parallelism *result,
                           const pm_reference *store) {
  PM_EACH(known, result->reductions)
    if (known->update == store)
      return;
  *PM_PUSH(nest->arena, result->reductions) = (pm_reduction){.op = store->update, .update = store};
}

static void note_private(pm_dependences *nest, pm_parallelism *result, const pm_reference *store) {
  PM_EACH(known, result->privates)
    if (*known == store)
      return;
  *PM_PUSH(nest->arena, result->privates) = store;
}

/* Finds a meeting of the pair in different iterations of LOOP. */
static bool carried(inquiry *ask, uint32_t loop, pm_dependence *found) {
  pm_pair *pair = ask->pair;
  const pm_analysis *analysis = ask->nest->analysis;
  for (uint32_t level = pm_levels_outside(analysis, loop); level <= analysis->loops[loop].level;
       level++)
    for (uint32_t way = PM_LATER; way <= PM_EARLIER; way <<= 2)
      if (pm_pair_may_p(pair, level, (enum pm_direction)way)) {
        *found = describe(pair, level + 1, level, (enum pm_direction)way);
        *found = way == PM_LATER ? *found : reversed(*found);
        return true;
      }
  return false;
}

/* Accounts for what the write A and B do to the iterations of LOOP. */
static void weigh_pair(inquiry *ask, uint32_t loop, const pm_site *a, const pm_site *b,
                       pm_parallelism *result) {
  pm_dependences *nest = ask->nest;
  pm_dependence found;
  if (!may_meet_p(ask, a, b) || !carried(ask, loop, &found))
    return;
  bool same_array = a->reference.base == b->reference.base;
  if ((a->cell && a->cell == b->cell && pm_induction_cell_p(nest, loop, a->reference.node)) ||
      (same_array && !ask->exhausted && pm_private_p(nest, loop, a) &&
       pm_private_p(nest, loop, b))) {
    note_private(nest, result, &a->reference);
  } else if (found.reduction) {
    note_reduction(nest, result, &a->reference);
  } else {
    result->obstacle = ask->exhausted ? PM_OBSTACLE_SIZE : PM_OBSTACLE_MEMORY;
    result->dependence = found;
    result->reason =
        ask->exhausted ? "it has too many references to compare" : memory_reason(nest, &found);
  }
}

/* Whether a directive vouches for LOOP in spite of what RESULT holds against it. */
static bool declared_p(const pm_loop *loop, const pm_parallelism *result) {
  if (loop->flags & (PM_LOOP_SEQUENTIAL | PM_LOOP_ONE_THREAD))
    return false;
  if (loop->flags & PM_LOOP_PARALLEL || (loop->flags & PM_LOOP_OFFLOADED && loop->directive))
    return true;
  /* `simd` and `ivdep` leave distant iterations ordered, so a known distance stands. */
  return loop->flags & PM_LOOP_SIMD &&
         (!result->obstacle || (result->obstacle == PM_OBSTACLE_MEMORY &&
                                isnan(result->dependence.distances[result->dependence.carrier])));
}

pm_parallelism pm_parallelism_across(pm_dependences *nest, uint32_t loop, uint32_t outer) {
  pm_parallelism result = *pm_scalar_order_of(nest, loop);
  result.reductions.capacity = result.reductions.count; /* the first list stays as it is */
  pm_pair pair;
  inquiry ask = {.nest = nest, .loop = outer, .conditions = &result.conditions, .pair = &pair};
  PM_EACH(a, nest->sites) {
    if (!a->reference.write || !inside_p(nest, a, loop))
      continue;
    PM_EACH(b, nest->sites)
      if (!result.obstacle && paired_p(nest, a, b, loop))
        weigh_pair(&ask, loop, a, b, &result);
  }
  const pm_loop *facts = &nest->nest->loops.at[loop];
  result.declared = loop == outer && declared_p(facts, &result);
  result.parallel = result.declared || !result.obstacle;
  if (result.declared)
    result.conditions.overlaps.count = 0;
  PM_EACH(condition, result.conditions.sizes)
    condition->evident |= result.declared;
  return result;
}

const pm_parallelism *pm_parallelism_of(pm_dependences *nest, uint32_t loop) {
  if (!nest->answers[1][loop]) {
    nest->answers[1][loop] = PM_NEW(nest->arena, pm_parallelism, 1);
    *nest->answers[1][loop] = pm_parallelism_across(nest, loop, loop);
  }
  return nest->answers[1][loop];
}
