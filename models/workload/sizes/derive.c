/* Gives the symbols of a nest the values that the whole program leads to.

   A known node may be a symbol itself, or be computed from one: if the extent max(n - 1, 0) is 399,
   n is 400.  A pointer gets its offset in its object, so the difference of two is right, and
   pointers into one object are one array.  What a loop loads before it enters the loops that are
   asked about counts as a symbol too.

   Limit: a node that is computed from several unknown symbols tells nothing. */
#include "workload/sizes/binder.h"

#include <math.h>

enum { MAX_ROUNDS = 4 };
static const double largest_value = 0x1p50;

typedef struct solver {
  pm_binder *binder;
  double *data;                     /* by atom, as all that follow */
  bool *known;                      /* of data; a symbol has its origin */
  const pm_derived_value **objects; /* that a pointer points into */
} solver;

/* Counts the atoms of POLY that have no value in *COUNT, and sets *OPEN to the last.  One that can
   have none counts twice. */
static void find_open(const solver *s, const pm_poly *poly, uint32_t *open, uint32_t *count) {
  for (const pm_term *term = poly->terms; term < poly->terms + poly->count; term++)
    for (int i = 0; i < PM_MAX_DEGREE && term->atoms[i] && *count < 2; i++) {
      uint32_t index = term->atoms[i];
      const pm_atom *atom = &s->binder->algebra->atoms.at[index];
      if (atom->kind == PM_ATOM_FUNCTION) {
        for (int k = 0; k < 3 && atom->operands[k]; k++)
          find_open(s, atom->operands[k], open, count);
      } else if (atom->kind != PM_ATOM_SYMBOL && atom->kind != PM_ATOM_DATA) {
        *count += 2;
      } else if (!s->known[index] && index != *open) {
        *open = index;
        ++*count;
      }
    }
}

static double *value_of(const solver *s, uint32_t atom) {
  return s->binder->algebra->atoms.at[atom].kind == PM_ATOM_DATA
             ? &s->data[atom]
             : &s->binder->sizes.binding.symbols[atom];
}

static double evaluate_at(const solver *s, const pm_poly *poly, uint32_t atom, double value) {
  *value_of(s, atom) = value;
  pm_point point = {.symbols = s->binder->sizes.binding.symbols, .data = s->data};
  return pm_poly_evaluate(s->binder->algebra, poly, &point);
}

/* Gives ATOM a whole value at which POLY is WANTED: along a line, or else the least natural one. */
static bool solve(const solver *s, const pm_poly *poly, uint32_t atom, double wanted) {
  double before = *value_of(s, atom);
  double start = evaluate_at(s, poly, atom, 0);
  double guess = round((wanted - start) / (evaluate_at(s, poly, atom, 1) - start));
  if (isfinite(guess) && evaluate_at(s, poly, atom, guess) == wanted)
    return true;
  double low = 0;
  for (double high = largest_value; low < high;) {
    double middle = floor((low + high) / 2);
    if (evaluate_at(s, poly, atom, middle) >= wanted)
      high = middle;
    else
      low = middle + 1;
  }
  /* A test, or a limit that is reached, holds for many values. */
  bool found = evaluate_at(s, poly, atom, largest_value) != wanted &&
               evaluate_at(s, poly, atom, low) == wanted;
  *value_of(s, atom) = found ? low : before;
  return found;
}

/* Returns whether VALUE has settled an atom.  Unless it may SEARCH, that must be all of it. */
static bool take_value(const solver *s, const pm_derived_value *value, bool search) {
  const pm_algebra *algebra = s->binder->algebra;
  const pm_poly *poly = s->binder->analysis->nodes.at[value->node].value;
  if (!poly || (!search && !pm_poly_as_atom(poly)))
    return false;
  uint32_t base = pm_poly_base(algebra, poly);
  if (base && value->object && !s->objects[base])
    s->objects[base] = value;
  uint32_t open = 0;
  uint32_t count = 0;
  find_open(s, poly, &open, &count);
  bool placed = !base || (value->object && s->objects[base]->object == value->object);
  if (count != 1 || !placed || !isfinite(value->value) ||
      (algebra->atoms.at[open].pointer && open != base) || !solve(s, poly, open, value->value))
    return false;
  return s->known[open] = true;
}

void pm_derive_symbols(pm_binder *b, const pm_derived *derived) {
  uint32_t atoms = b->algebra->atoms.count;
  solver s = {b, PM_NEW(b->arena, double, atoms), PM_NEW(b->arena, bool, atoms),
              PM_NEW(b->arena, const pm_derived_value *, atoms)};
  bool progress = true;
  for (int round = 0; round < MAX_ROUNDS && progress; round++) {
    progress = !round;
    PM_EACH(value, derived->values)
      progress |= take_value(&s, value, round > 0);
  }
  for (uint32_t atom = 1; atom < atoms; atom++)
    if (s.known[atom])
      b->sizes.symbols[atom].origin = PM_DERIVED;
  b->sizes.binding.data = s.data;
  b->sizes.binding.derived = s.known;
  b->sizes.binding.objects = s.objects;
  b->sizes.binding.entries = derived->loops;
}
