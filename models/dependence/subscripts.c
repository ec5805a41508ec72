/* Recovers the dimensions of an array from two flat addresses.

   Their difference is written as pitch * Q + R.  If R always lies strictly between -pitch and
   pitch, the difference is zero only where both Q and R are; so one equation becomes two, and the
   same is tried on R.  For a[i * lda + j] against a[i' * lda + j' + 1] with j, j' < m, Q is i - i'
   and R is j - j' - 1, which gives the condition lda >= m + 1.  If lda is m, that is false: the
   last element of a row meets the first of the next, and the equation stays whole.

   The candidates for the pitch are the strides of the two addresses.  Any choice is sound, as its
   condition is kept; the rules below only steer clear of conditions that no program meets. */
#include "dependence/subscripts.h"

#include "base/number.h"
#include "dependence/ranges.h"

#include <math.h>
#include <string.h>

/* A constant pitch that no type declares is believed from so many elements on. */
enum { LEAST_ROW_ELEMENTS = 16 };

typedef struct split {
  const pm_poly *pitch;
  const pm_poly *quotients[2], *remainders[2];
  const pm_poly *slacks[2]; /* above and below */
  pm_conditions needs;
  double margin; /* the lesser slack, roughly */
  bool declared;
} split;

static bool number_p(const pm_poly *poly) {
  double value;
  return pm_poly_constant_p(poly, &value);
}

/* Whether each atom of TERM is a size of a loop, or a pitch that the language vouches for. */
static bool made_of_p(const pm_dependences *nest, const pm_term *term, bool sizes, bool pitches) {
  for (uint32_t i = 0; i < pm_term_degree(term); i++) {
    const pm_atom *atom = &nest->algebra->atoms.at[term->atoms[i]];
    bool vouched = atom->row_pitch || pm_declared_stride_p(atom) ||
                   (nest->nest->ignores_case && atom->kind == PM_ATOM_FUNCTION);
    if (!(sizes && pm_map_get(&nest->sizes, term->atoms[i])) && !(pitches && vouched))
      return false;
  }
  return true;
}

static bool declared_p(const pm_pair *pair, const pm_poly *pitch) {
  double bytes;
  if (!pm_poly_constant_p(pitch, &bytes))
    return made_of_p(pair->nest, pm_leading_term(pitch), false, true);
  PM_EACH(row, pair->sites[0]->declared)
    if (row->elements * row->element_bytes == bytes)
      return true;
  return false;
}

/* Whether SLACK is not negative whenever the sizes in it are positive. */
static bool positive_p(const pm_dependences *nest, const pm_poly *slack) {
  double total = 0;
  for (const pm_term *term = slack->terms; term < slack->terms + slack->count; term++) {
    if (term->atoms[0] && (term->coefficient < 0 || !made_of_p(nest, term, true, true)))
      return false;
    total += term->coefficient;
  }
  return total >= 0;
}

/* Whether SLACK is negative for all sizes worth having. */
static bool hopeless_p(pm_algebra *algebra, const pm_poly *slack, const pm_poly *pitch) {
  double value;
  if (pm_poly_constant_p(slack, &value))
    return value < 0;
  const pm_term *gain = NULL;
  for (const pm_term *term = slack->terms; term < slack->terms + slack->count; term++)
    if (term->coefficient > 0 && (!gain || pm_term_degree(term) > pm_term_degree(gain)))
      gain = term;
  if (!gain || !gain->atoms[0])
    return !gain || !number_p(pitch);
  const pm_poly *rest;
  const pm_poly *multiple = pm_divide(algebra, slack, pm_poly_of_term(algebra, gain), &rest);
  return pm_rough_size(multiple) < 0;
}

/* Returns the largest (SIGN 1) or least difference of the remainders, or NULL. */
static const pm_poly *difference_bound(pm_pair *pair, split *way, double sign) {
  pm_dependences *nest = pair->nest;
  const pm_poly *ends[2];
  for (int side = 0; side < 2; side++)
    if (!(ends[side] = pm_extreme(nest, way->remainders[side], pair->sites[side]->reference.loop,
                                  pair->shared, side ? -sign : sign, &way->needs)))
      return NULL;
  return pm_extreme(nest, pm_poly_add(nest->algebra, ends[0], -1, ends[1]),
                    pair->sites[0]->reference.loop, 0, sign, &way->needs);
}

/* Whether the changing terms of POLY have numbers for coefficients. */
static bool linear_p(const pm_algebra *algebra, const pm_poly *poly) {
  for (const pm_term *term = poly->terms; term < poly->terms + poly->count; term++)
    for (uint32_t i = 0; pm_term_levels(algebra, term) && i < pm_term_degree(term); i++)
      if (!algebra->atoms.at[term->atoms[i]].varies)
        return false;
  return true;
}

/* Moves ROWS pitches from the first remainder to its quotient. */
static split shifted(pm_algebra *algebra, split way, double rows) {
  way.quotients[0] = pm_poly_offset(algebra, way.quotients[0], rows);
  way.remainders[0] = pm_poly_add(algebra, way.remainders[0], -rows, way.pitch);
  way.slacks[0] = pm_poly_add(algebra, way.slacks[0], rows, way.pitch);
  way.slacks[1] = pm_poly_add(algebra, way.slacks[1], -rows, way.pitch);
  way.margin =
      hopeless_p(algebra, way.slacks[0], way.pitch) || hopeless_p(algebra, way.slacks[1], way.pitch)
          ? -INFINITY
          : pm_min(pm_rough_size(way.slacks[0]), pm_rough_size(way.slacks[1]));
  return way;
}

/* Whether the conditions of WAY are those of a program with rows, and no accident. */
static bool plausible_p(const pm_pair *pair, const split *way, bool by_offsets) {
  if (way->declared ||
      (positive_p(pair->nest, way->slacks[0]) && positive_p(pair->nest, way->slacks[1])))
    return true;
  double bytes;
  if (pm_poly_constant_p(way->pitch, &bytes) &&
      bytes < (double)LEAST_ROW_ELEMENTS * pair->sites[0]->reference.bytes)
    return false;
  for (int side = 0; side < 2 && !by_offsets; side++)
    if (way->remainders[side]->varies >> pair->shared && !way->quotients[side]->varies &&
        !(pair->sites[side]->reference.address->varies & ~way->remainders[side]->varies))
      return false;
  return true;
}

static bool try_pitch(pm_pair *pair, const pm_equation *whole, const pm_poly *pitch,
                      bool by_offsets, split *best) {
  pm_algebra *algebra = pair->nest->algebra;
  split way = {.pitch = pitch, .declared = declared_p(pair, pitch)};
  for (int side = 0; side < 2; side++)
    way.quotients[side] = pm_divide(algebra, whole->sides[side], pitch, &way.remainders[side]);
  if (!linear_p(algebra, way.quotients[0]) || !linear_p(algebra, way.quotients[1]) ||
      (number_p(pitch) && !way.remainders[0]->varies && !way.remainders[1]->varies))
    return false;
  const pm_poly *most = difference_bound(pair, &way, 1);
  const pm_poly *least = most ? difference_bound(pair, &way, -1) : NULL;
  if (!least)
    return false;
  way.slacks[0] = pm_poly_offset(algebra, pm_poly_add(algebra, pitch, -1, most), whole->low - 1);
  way.slacks[1] = pm_poly_offset(algebra, pm_poly_add(algebra, pitch, 1, least), -whole->high - 1);
  split chosen = shifted(algebra, way, 0);
  for (int rows = -1; rows <= 1 && made_of_p(pair->nest, pm_leading_term(pitch), true, false);
       rows += 2) {
    split other = shifted(algebra, way, rows);
    chosen = other.margin > chosen.margin ? other : chosen;
  }
  if (!(chosen.margin > best->margin) || !plausible_p(pair, &chosen, by_offsets))
    return false;
  *best = chosen;
  return true;
}

/* Whether two strides may be those of a row and of a diagonal, such as n and n + 1. */
static bool rivals_p(const pm_poly *a, const pm_poly *b) {
  const pm_term *first = pm_leading_term(a);
  const pm_term *second = pm_leading_term(b);
  return !memcmp(first->atoms, second->atoms, sizeof first->atoms) &&
         first->coefficient < 2 * second->coefficient;
}

/* Returns the pitch of rows that are only ever picked by constants, as in p[2 * s + i] and
   p[3 * s + i]; or NULL.  A single offset, as in a[i + k], is no sign of rows. */
static const pm_poly *offset_pitch(pm_pair *pair, const pm_equation *whole) {
  pm_algebra *algebra = pair->nest->algebra;
  const pm_poly *offset = pm_fixed_part(algebra, whole->sides[0], ~0U);
  if (number_p(offset))
    return NULL;
  pm_term unit = *pm_leading_term(offset);
  double first = 0;
  bool several = false;
  unit.coefficient = 0;
  PM_EACH(site, pair->nest->sites) {
    const pm_poly *address = site->reference.address;
    for (uint32_t t = 0;
         site->reference.base == pair->sites[0]->reference.base && t < address->count; t++) {
      double size = fabs(address->terms[t].coefficient);
      if (memcmp(address->terms[t].atoms, unit.atoms, sizeof unit.atoms) != 0)
        continue;
      several |= first != 0 && size != first;
      unit.coefficient = first != 0 ? pm_common_divisor(unit.coefficient, size) : size;
      first = first != 0 ? first : size;
    }
  }
  bool vouched = pair->nest->nest->ignores_case && made_of_p(pair->nest, &unit, false, true);
  return several || (vouched && first != 0) ? pm_poly_of_term(algebra, &unit) : NULL;
}

/* Adds the strides of the first reference, or if those are all numbers, of others to its array. */
static void add_rows(const pm_pair *pair, pm_strides *rows) {
  pm_algebra *algebra = pair->nest->algebra;
  pm_add_strides(algebra, pair->sites[0]->reference.address, rows);
  PM_EACH(site, pair->nest->sites)
    if (site->reference.base == pair->sites[0]->reference.base &&
        (!rows->count || number_p(rows->at[0])))
      pm_add_strides(algebra, site->reference.address, rows);
}

static bool find_split(pm_pair *pair, const pm_equation *whole, split *best) {
  pm_algebra *algebra = pair->nest->algebra;
  pm_strides strides = {0};
  for (int side = 0; side < 2; side++)
    pm_add_strides(algebra, whole->sides[side], &strides);
  /* The strides of the levels that both share have cancelled, but still tell of rows. */
  pm_strides rows = {0};
  if (!number_p(pm_fixed_part(algebra, whole->sides[0], ~0U)))
    add_rows(pair, &rows);
  for (uint32_t i = 0; i < rows.count; i++)
    if (!number_p(rows.at[i]))
      pm_add_stride(algebra, rows.at[i], &strides);
  const pm_poly *by_offsets = offset_pitch(pair, whole);
  if (by_offsets)
    pm_add_stride(algebra, by_offsets, &strides);
  *best = (split){.margin = -INFINITY};
  for (uint32_t i = 0; i < strides.count; i++) {
    split way = *best;
    if ((best->pitch && !rivals_p(best->pitch, strides.at[i])) ||
        !try_pitch(pair, whole, strides.at[i],
                   by_offsets && pm_poly_equal_p(by_offsets, strides.at[i]), &way))
      continue;
    if (way.quotients[0]->count || way.quotients[1]->count)
      *best = way;
  }
  return best->pitch;
}

/* Returns SLACK in its lowest terms. */
static const pm_poly *reduced(pm_algebra *algebra, const pm_poly *slack) {
  double divisor = 0;
  double constant = 0;
  for (const pm_term *term = slack->terms; term < slack->terms + slack->count; term++)
    if (!term->atoms[0])
      constant = term->coefficient;
    else if (term->coefficient != floor(term->coefficient))
      return slack;
    else
      divisor = pm_common_divisor(divisor != 0 ? divisor : fabs(term->coefficient),
                                  fabs(term->coefficient));
  const pm_poly *rest;
  slack = pm_divide(algebra, pm_poly_offset(algebra, slack, -constant),
                    pm_poly_constant(algebra, divisor), &rest);
  return pm_poly_offset(algebra, slack, floor(constant / divisor));
}

static void keep_conditions(pm_pair *pair, split *way) {
  pm_dependences *nest = pair->nest;
  for (int i = 0; i < 2; i++)
    if (!number_p(way->slacks[i]))
      *PM_PUSH(nest->arena, way->needs.sizes) =
          (pm_size_condition){way->slacks[i], way->declared || positive_p(nest, way->slacks[i])};
  PM_EACH(condition, way->needs.sizes)
    condition->slack = reduced(nest->algebra, condition->slack);
  pm_add_conditions(nest->arena, &pair->conditions, &way->needs);
}

void pm_find_subscripts(pm_pair *pair) {
  pm_algebra *algebra = pair->nest->algebra;
  const pm_reference *first = &pair->sites[0]->reference;
  const pm_reference *second = &pair->sites[1]->reference;
  const pm_poly *common = pm_fixed_part(algebra, second->address, ~0U << pair->shared);
  pm_equation whole = {{pm_poly_add(algebra, first->address, -1, common),
                        pm_poly_add(algebra, second->address, -1, common)},
                       1 - (double)first->bytes,
                       (double)second->bytes - 1};
  split way;
  while (pair->count + 1 < PM_MAX_SUBSCRIPTS && find_split(pair, &whole, &way)) {
    pair->equations[pair->count++] = (pm_equation){{way.quotients[0], way.quotients[1]}, 0, 0};
    whole.sides[0] = way.remainders[0];
    whole.sides[1] = way.remainders[1];
    keep_conditions(pair, &way);
  }
  pair->equations[pair->count++] = whole;
}
