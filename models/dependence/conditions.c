/* Lists of the conditions on which loops are parallel, and their wording. */
#include "base/number.h"
#include "dependence/constraints.h"

#include <math.h>
#include <string.h>

/* Past this, one pair stands for all further ones in the wording. */
enum { MAX_NAMED_OVERLAPS = 256 };
/* Minima and maxima that are opened in one condition. */
enum { MAX_OPENED = 3 };

static void add_overlap(pm_arena *arena, pm_conditions *all, const pm_pointer_pair *overlap) {
  PM_EACH(known, all->overlaps)
    if ((pm_equal(known->first, overlap->first) && pm_equal(known->second, overlap->second)) ||
        (pm_equal(known->first, overlap->second) && pm_equal(known->second, overlap->first)))
      return;
  if (all->overlaps.count <= MAX_NAMED_OVERLAPS)
    *PM_PUSH(arena, all->overlaps) = all->overlaps.count < MAX_NAMED_OVERLAPS
                                         ? *overlap
                                         : (pm_pointer_pair){overlap->first, "the other arrays"};
}

static pm_size_condition copy_of(pm_arena *arena, const pm_size_condition *condition) {
  size_t size = sizeof(pm_poly) + condition->slack->count * sizeof(pm_term);
  return (pm_size_condition){memcpy(pm_alloc(arena, 1, size), condition->slack, size),
                             condition->evident};
}

/* Of two conditions that differ by a constant, the stricter is kept. */
static void add_size(pm_arena *arena, pm_conditions *all, const pm_size_condition *condition) {
  double gap;
  PM_EACH(known, all->sizes)
    if (known->evident == condition->evident &&
        pm_poly_apart_p(condition->slack, known->slack, &gap)) {
      *known = gap < 0 ? copy_of(arena, condition) : *known;
      return;
    }
  *PM_PUSH(arena, all->sizes) = copy_of(arena, condition);
}

void pm_add_conditions(pm_arena *arena, pm_conditions *all, const pm_conditions *more) {
  PM_EACH(overlap, more->overlaps)
    add_overlap(arena, all, overlap);
  PM_EACH(condition, more->sizes)
    add_size(arena, all, condition);
}

/* Returns SLACK in its lowest terms. */
static const pm_poly *reduced(pm_algebra *algebra, const pm_poly *slack) {
  double constant = pm_poly_constant_part(slack);
  const pm_poly *rest = pm_poly_offset(algebra, slack, -constant);
  if (!pm_whole_p(rest, 1))
    return slack;
  double divisor = fabs(rest->terms[0].coefficient);
  for (uint32_t t = 1; t < rest->count; t++)
    divisor = pm_common_divisor(divisor, fabs(rest->terms[t].coefficient));
  slack = pm_poly_divide(algebra, &rest, pm_poly_constant(algebra, divisor));
  return pm_poly_offset(algebra, slack, floor(constant / divisor));
}

/* Whether another number in NEST has the name of one in SLACK.  One that it is likely to equal, as
   across a call, confuses only if SLACK has both. */
static bool ambiguous_p(const pm_dependences *nest, const pm_poly *slack) {
  const pm_node *nodes = nest->nest->nodes.at;
  pm_indices symbols = {0};
  pm_poly_symbols(nest->algebra, slack, nest->algebra->arena, &symbols);
  PM_EACH(symbol, symbols) {
    pm_ref own = nest->algebra->atoms.at[*symbol].node;
    for (pm_ref other = 1; nodes[own].edition && other < nest->nest->loops.at[0].first; other++) {
      bool confuses = nodes[own].a != other && nodes[other].a != own;
      PM_EACH(second, symbols)
        confuses |= nest->algebra->atoms.at[*second].node == other;
      if (confuses && nodes[other].edition && nodes[other].edition != nodes[own].edition &&
          pm_equal(nodes[other].name, nodes[own].name) &&
          PM_TYPE_KIND(nodes[other].type) != PM_POINTER)
        return true;
    }
  }
  return false;
}

/* Returns n for max(n, 0) if that is KNOWN to be n, as within a loop up to n. */
static const pm_poly *unclamped(pm_algebra *algebra, pm_atom atom, const void *known) {
  (void)algebra;
  bool idle =
      atom.op == PM_OP_MAX && !atom.operands[1]->count && pm_implied_p(known, atom.operands[0]);
  return idle ? atom.operands[0] : NULL;
}

/* n >= max(a, b) is n >= a and n >= b.  That max(lda, 0) is enough follows if lda is. */
static bool demand(const pm_knowledge *known, const pm_poly *slack, pm_conditions *conditions,
                   int opened) {
  pm_algebra *algebra = known->nest->algebra;
  if (pm_implied_p(known, slack))
    return true;
  for (const pm_term *term = slack->terms;
       term < slack->terms + slack->count && opened < MAX_OPENED; term++) {
    const pm_atom *atom = &algebra->atoms.at[term->atoms[1] ? 0 : term->atoms[0]];
    bool both = atom->op == (term->coefficient > 0 ? PM_OP_MIN : PM_OP_MAX);
    if (both || (atom->op == PM_OP_MAX && (atom->stride || !atom->operands[1]->count)))
      return demand(known, pm_replace_atom(algebra, slack, term, atom->operands[0]), conditions,
                    opened + 1) &&
             (!both || demand(known, pm_replace_atom(algebra, slack, term, atom->operands[1]),
                              conditions, opened + 1));
  }
  if (pm_number_p(slack) ||
      pm_poly_has_p(algebra, slack, PM_HAS_ILLEGIBLE | PM_HAS_COUNTER | PM_HAS_PITCH) ||
      ambiguous_p(known->nest, slack))
    return false;
  slack = reduced(algebra, slack);
  if (pm_implied_p(known, pm_poly_offset(algebra, pm_poly_scale(algebra, slack, -1), -1)))
    return false;
  *PM_PUSH(algebra->arena, conditions->sizes) = (pm_size_condition){slack, false};
  return true;
}

bool pm_demand(const pm_knowledge *known, const pm_poly *slack, pm_conditions *conditions) {
  return pm_implied_p(known, slack) ||
         demand(known, pm_poly_replace(known->nest->algebra, slack, unclamped, known), conditions,
                0);
}

static const char *listed(pm_arena *arena, const pm_strings *names) {
  pm_text text = {.arena = arena};
  for (uint32_t i = 0; i < names->count; i++) {
    pm_text_separate(&text, i + 1 == names->count ? " and " : ", ");
    pm_text_add(&text, names->at[i]);
  }
  return pm_text_string(&text);
}

const char *pm_size_condition_text(pm_arena *arena, const pm_dependences *nest,
                                   const pm_poly *slack) {
  pm_text text = {.arena = arena};
  for (int negative = 0; negative <= 1; negative++) {
    pm_poly *side = pm_alloc(arena, 1, sizeof *side + slack->count * sizeof(pm_term));
    for (const pm_term *term = slack->terms; term < slack->terms + slack->count; term++)
      if ((term->coefficient < 0) == negative) {
        side->terms[side->count] = *term;
        side->terms[side->count++].coefficient *= negative ? -1 : 1;
      }
    pm_text_add(&text, negative ? " >= " : "");
    pm_poly_print(nest->algebra, side, &text);
  }
  return pm_text_string(&text);
}

pm_strings pm_condition_texts(pm_arena *arena, const pm_dependences *nest,
                              const pm_conditions *conditions) {
  pm_strings texts = {0};
  pm_strings arrays = {0};
  pm_strings tables = {0};
  PM_EACH(overlap, conditions->overlaps) {
    bool rows = !overlap->second || pm_equal(overlap->first, overlap->second);
    pm_add_name(arena, rows ? &tables : &arrays, overlap->first);
    if (!rows)
      pm_add_name(arena, &arrays, overlap->second);
  }
  if (arrays.count)
    *PM_PUSH(arena, texts) = pm_format(arena, "%s do not overlap", listed(arena, &arrays));
  if (tables.count)
    *PM_PUSH(arena, texts) =
        pm_format(arena, "the rows of %s do not overlap", listed(arena, &tables));
  PM_EACH(condition, conditions->sizes)
    if (!condition->evident)
      *PM_PUSH(arena, texts) = pm_size_condition_text(arena, nest, condition->slack);
  return texts;
}
