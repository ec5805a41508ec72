#include "analysis/poly.h"

#include "analysis/terms.h"
#include "base/number.h"

#include <math.h>
#include <string.h>

enum {
  MAX_TERMS = 96,  /* a longer sum or product stays unexpanded, as an atom */
  MAX_NESTING = 6, /* a deeper function is taken as data, which bounds the cost of evaluation */
  MAX_ATOMS = UINT16_MAX,
  OVERFLOW_ATOM = 1, /* stands for every atom past the cap */
  ALL_LEVELS = (1 << PM_MAX_LEVELS) - 1,
};

static pm_atom *push_atom(pm_algebra *algebra) {
  pm_atom *atom = pm_array_push(algebra->arena, &algebra->atoms, sizeof *atom);
  algebra->own = atom - (algebra->atoms.count - 1);
  return atom;
}

void pm_algebra_start(pm_algebra *algebra, pm_arena *arena) {
  *algebra = (pm_algebra){.arena = arena};
  push_atom(algebra)->kind = PM_ATOM_DATA;
  pm_poly_data(algebra, ALL_LEVELS);
}

pm_algebra pm_algebra_extend(pm_arena *arena, const pm_algebra *base) {
  return (pm_algebra){.arena = arena,
                      .atoms = {base->atoms.at, base->atoms.count}, /* full, so a push copies it */
                      .base = base,
                      .inherited = base->atoms.count,
                      .overflowed = base->overflowed};
}

pm_atom *pm_edit_atom(pm_algebra *algebra, uint32_t atom) {
  if (!algebra->own) {
    push_atom(algebra);
    algebra->atoms.count--;
  }
  return &algebra->own[atom];
}

static const pm_poly *from_terms(pm_algebra *algebra, const pm_term *terms, uint32_t count) {
  pm_poly *poly = pm_reserve(algebra->arena, 1, sizeof *poly + count * sizeof *terms);
  *poly = (pm_poly){0};
  for (uint32_t t = 0; t < count; t++) {
    poly->terms[poly->count] = terms[t];
    if (terms[t].coefficient == 0)
      continue;
    poly->count++;
    for (int i = 0; i < PM_MAX_DEGREE && terms[t].atoms[i]; i++) {
      const pm_atom *atom = &algebra->atoms.at[terms[t].atoms[i]];
      poly->varies |= atom->varies;
      poly->irregular |= atom->irregular;
      poly->approximate |= atom->approximate;
    }
  }
  return poly;
}

const pm_poly *pm_poly_of_term(pm_algebra *algebra, const pm_term *term) {
  return from_terms(algebra, term, 1);
}

const pm_poly *pm_poly_of_atom(pm_algebra *algebra, uint32_t atom) {
  return from_terms(algebra, &(pm_term){1, {(uint16_t)atom}}, 1);
}

const pm_poly *pm_poly_constant(pm_algebra *algebra, double value) {
  return from_terms(algebra, &(pm_term){.coefficient = value}, 1);
}

const pm_poly *pm_poly_atom(pm_algebra *algebra, const pm_atom *atom) {
  if (algebra->atoms.count >= MAX_ATOMS) {
    algebra->overflowed = true;
    return pm_poly_of_atom(algebra, OVERFLOW_ATOM);
  }
  pm_interval interval = pm_atom_interval(algebra, atom);
  pm_atom *made = push_atom(algebra);
  *made = *atom;
  made->interval = interval;
  return pm_poly_of_atom(algebra, algebra->atoms.count - 1);
}

const pm_poly *pm_poly_data(pm_algebra *algebra, pm_levels levels) {
  return pm_poly_atom(algebra,
                      &(pm_atom){.kind = PM_ATOM_DATA, .varies = levels, .irregular = levels});
}

static uint32_t filed_atom(const pm_algebra *algebra, uint64_t key) {
  uint32_t atom = pm_map_get(&algebra->shared, key);
  if (atom || !algebra->base)
    return atom;
  atom = filed_atom(algebra->base, key);
  return atom < algebra->inherited ? atom : 0;
}

const pm_poly *pm_poly_shared(pm_algebra *algebra, uint64_t key, const pm_atom *atom) {
  uint32_t known = filed_atom(algebra, key);
  if (known)
    return pm_poly_of_atom(algebra, known);
  const pm_poly *poly = pm_poly_atom(algebra, atom);
  pm_map_set(algebra->arena, &algebra->shared, key, pm_poly_as_atom(poly));
  return poly;
}

const pm_poly *pm_poly_counter(pm_algebra *algebra, uint32_t level) {
  return pm_poly_shared(algebra, level,
                        &(pm_atom){.kind = PM_ATOM_COUNTER, .level = level, .varies = 1U << level});
}

static int64_t to_integer(double value) {
  return fabs(value) < 0x1p62 ? (int64_t)value : 0;
}

double pm_apply_op(pm_op op, double a, double b, double c) {
  switch (op) {
  case PM_OP_SELECT:
    return a != 0 ? b : c;
  case PM_OP_ADD:
    return a + b;
  case PM_OP_MUL:
    return a * b;
  case PM_OP_DIV:
    return b != 0 ? trunc(a / b) : 0;
  case PM_OP_MOD:
    return b != 0 ? fmod(a, b) : 0;
  case PM_OP_ABS:
    return fabs(a);
  case PM_OP_MIN:
    return pm_min(a, b);
  case PM_OP_MAX:
    return pm_max(a, b);
  case PM_OP_AND:
    return (double)(to_integer(a) & to_integer(b));
  case PM_OP_OR:
    return (double)(to_integer(a) | to_integer(b));
  case PM_OP_XOR:
    return (double)(to_integer(a) ^ to_integer(b));
  case PM_OP_SHL:
    return a * exp2(pm_min(b, 62));
  case PM_OP_SHR:
    return floor(a / exp2(pm_max(b, 0)));
  case PM_OP_LT:
    return a < b;
  case PM_OP_LE:
    return a <= b;
  case PM_OP_EQ:
    return a == b;
  case PM_OP_NE:
    return a != b;
  default:
    return 0;
  }
}

const pm_poly *pm_poly_function(pm_algebra *algebra, pm_op op, const pm_poly *a, const pm_poly *b,
                                const pm_poly *c) {
  pm_atom atom = {.kind = PM_ATOM_FUNCTION, .op = op, .operands = {a, b, c}};
  double values[3] = {0};
  bool constant = true;
  uint64_t key = op;
  for (int i = 0; i < 3 && atom.operands[i]; i++) {
    const pm_poly *operand = atom.operands[i];
    constant &= pm_number_p(operand);
    values[i] = pm_poly_constant_part(operand);
    key = pm_hash_mix(key, pm_poly_hash(operand));
    atom.varies |= operand->varies;
    atom.irregular |= operand->irregular;
    atom.approximate |= operand->approximate;
    for (uint32_t t = 0; t < operand->count; t++)
      for (int k = 0; k < PM_MAX_DEGREE; k++)
        if (algebra->atoms.at[operand->terms[t].atoms[k]].nesting > atom.nesting)
          atom.nesting = algebra->atoms.at[operand->terms[t].atoms[k]].nesting;
    const pm_atom *base = &algebra->atoms.at[pm_poly_base(algebra, operand)];
    if (base->pointer && !atom.pointer &&
        (op == PM_OP_SELECT || op == PM_OP_ADD || op == PM_OP_MIN || op == PM_OP_MAX ||
         op == PM_OP_AND)) {
      atom.pointer = true;
      atom.name = base->name;
    }
  }
  if (constant)
    return pm_poly_constant(algebra, pm_apply_op(op, values[0], values[1], values[2]));
  if (++atom.nesting > MAX_NESTING)
    atom = (pm_atom){.kind = atom.varies ? PM_ATOM_DATA : PM_ATOM_SYMBOL,
                     .varies = atom.varies,
                     .irregular = atom.varies,
                     .pointer = atom.pointer};
  return pm_poly_shared(algebra, key, &atom);
}

static int compare_terms(const pm_term *a, const pm_term *b) {
  for (int i = 0; i < PM_MAX_DEGREE; i++)
    if (a->atoms[i] != b->atoms[i])
      return a->atoms[i] > b->atoms[i] ? -1 : 1;
  return 0;
}

/* Adds TERM to the ordered list TERMS.  Returns false if the list is full. */
static bool insert_term(pm_term *terms, uint32_t *count, const pm_term *term) {
  uint32_t at = *count;
  int order = 1;
  while (at > 0 && (order = compare_terms(&terms[at - 1], term)) > 0)
    at--;
  if (at > 0 && order == 0) {
    terms[at - 1].coefficient += term->coefficient;
    return true;
  }
  if (*count == MAX_TERMS)
    return false;
  if (at < *count)
    memmove(&terms[at + 1], &terms[at], (*count - at) * sizeof *terms);
  terms[at] = *term;
  ++*count;
  return true;
}

const pm_poly *pm_poly_scale(pm_algebra *algebra, const pm_poly *a, double scale) {
  pm_term terms[MAX_TERMS];
  if (scale == 1)
    return a;
  for (uint32_t t = 0; t < a->count; t++) {
    terms[t] = a->terms[t];
    terms[t].coefficient *= scale;
  }
  return from_terms(algebra, terms, a->count);
}

const pm_poly *pm_poly_add(pm_algebra *algebra, const pm_poly *a, double scale, const pm_poly *b) {
  pm_term terms[MAX_TERMS];
  uint32_t count = a->count;
  if (!b->count)
    return a;
  memcpy(terms, a->terms, count * sizeof *terms);
  for (uint32_t t = 0; t < b->count; t++) {
    pm_term term = b->terms[t];
    term.coefficient *= scale;
    if (!insert_term(terms, &count, &term))
      return pm_poly_function(algebra, PM_OP_ADD, a, pm_poly_scale(algebra, b, scale), NULL);
  }
  return from_terms(algebra, terms, count);
}

const pm_poly *pm_poly_offset(pm_algebra *algebra, const pm_poly *a, double offset) {
  return offset == 0 ? a : pm_poly_add(algebra, a, 1, pm_poly_constant(algebra, offset));
}

static bool multiply_terms(const pm_term *a, const pm_term *b, pm_term *product) {
  int i = 0;
  int j = 0;
  product->coefficient = a->coefficient * b->coefficient;
  for (int k = 0; k < PM_MAX_DEGREE; k++)
    product->atoms[k] = a->atoms[i] >= b->atoms[j] ? a->atoms[i++] : b->atoms[j++];
  return (i == PM_MAX_DEGREE || !a->atoms[i]) && (j == PM_MAX_DEGREE || !b->atoms[j]);
}

const pm_poly *pm_poly_multiply(pm_algebra *algebra, const pm_poly *a, const pm_poly *b) {
  if (b->count == 1 && !b->terms->atoms[0] && b->terms->coefficient != 1)
    return pm_poly_scale(algebra, a, b->terms->coefficient);
  pm_term terms[MAX_TERMS];
  uint32_t count = 0;
  for (uint32_t i = 0; i < a->count; i++)
    for (uint32_t j = 0; j < b->count; j++) {
      pm_term product;
      if (!multiply_terms(&a->terms[i], &b->terms[j], &product) ||
          !insert_term(terms, &count, &product))
        return pm_poly_function(algebra, PM_OP_MUL, a, b, NULL);
    }
  return from_terms(algebra, terms, count);
}

bool pm_poly_split(pm_algebra *algebra, const pm_poly *poly, uint32_t level, const pm_poly **rest,
                   const pm_poly **slope) {
  pm_term parts[2][MAX_TERMS];
  uint32_t counts[2] = {0, 0};
  for (uint32_t t = 0; t < poly->count; t++) {
    pm_term term = {.coefficient = poly->terms[t].coefficient};
    int divided = 0;
    for (int i = 0; i < PM_MAX_DEGREE && poly->terms[t].atoms[i]; i++) {
      const pm_atom *atom = &algebra->atoms.at[poly->terms[t].atoms[i]];
      bool moves = atom->varies >> level & 1;
      if (moves && atom->kind != PM_ATOM_COUNTER)
        return false;
      if (moves && !divided)
        divided = 1;
      else
        term.atoms[i - divided] = poly->terms[t].atoms[i];
    }
    insert_term(parts[divided], &counts[divided], &term);
  }
  if (rest)
    *rest = from_terms(algebra, parts[0], counts[0]);
  *slope = from_terms(algebra, parts[1], counts[1]);
  return true;
}

const pm_poly *pm_poly_slope(pm_algebra *algebra, const pm_poly *poly, uint32_t level,
                             const pm_poly **rest) {
  const pm_poly *slope;
  return pm_poly_split(algebra, poly, level, rest, &slope) && !(slope->varies >> level & 1) ? slope
                                                                                            : NULL;
}

double pm_number_of(const pm_poly *poly) {
  return poly && pm_number_p(poly) ? pm_poly_constant_part(poly) : NAN;
}

/* Returns the number of terms of POLY that have atoms.  They come first. */
static uint32_t variable_terms(const pm_poly *poly) {
  return poly->count - (poly->count && !poly->terms[poly->count - 1].atoms[0]);
}

double pm_poly_constant_part(const pm_poly *poly) {
  return variable_terms(poly) < poly->count ? poly->terms[poly->count - 1].coefficient : 0;
}

bool pm_poly_apart_p(const pm_poly *a, const pm_poly *b, double *gap) {
  uint32_t count = variable_terms(a);
  if (count != variable_terms(b))
    return false;
  for (uint32_t t = 0; t < count; t++)
    if (a->terms[t].coefficient != b->terms[t].coefficient ||
        compare_terms(&a->terms[t], &b->terms[t]))
      return false;
  *gap = pm_poly_constant_part(a) - pm_poly_constant_part(b);
  return true;
}

uint32_t pm_poly_as_atom(const pm_poly *poly) {
  bool single = poly->count == 1 && poly->terms[0].coefficient == 1 && !poly->terms[0].atoms[1];
  return single ? poly->terms[0].atoms[0] : 0;
}

uint32_t pm_poly_base(const pm_algebra *algebra, const pm_poly *poly) {
  for (uint32_t t = 0; t < poly->count; t++) {
    const pm_term *term = &poly->terms[t];
    if (term->coefficient > 0 && !term->atoms[1] && algebra->atoms.at[term->atoms[0]].pointer)
      return term->atoms[0];
  }
  return 0;
}

bool pm_poly_equal_p(const pm_poly *a, const pm_poly *b) {
  double gap;
  return a->count == b->count && pm_poly_apart_p(a, b, &gap) && gap == 0;
}

uint64_t pm_term_hash(const pm_term *term) {
  uint64_t hash;
  memcpy(&hash, &term->coefficient, sizeof hash);
  for (int i = 0; i < PM_MAX_DEGREE && term->atoms[i]; i++)
    hash = pm_hash_mix(hash, term->atoms[i]);
  return hash;
}

uint64_t pm_poly_hash(const pm_poly *poly) {
  uint64_t hash = PM_HASH_SEED;
  for (uint32_t t = 0; t < poly->count; t++)
    hash = pm_hash_mix(hash, pm_term_hash(&poly->terms[t]));
  return hash;
}

static void add_to_set(pm_arena *arena, pm_indices *set, uint32_t member) {
  PM_EACH(existing, *set)
    if (*existing == member)
      return;
  *PM_PUSH(arena, *set) = member;
}

static void term_symbols(const pm_algebra *algebra, const pm_term *term, pm_arena *arena,
                         pm_indices *symbols) {
  for (int i = 0; i < PM_MAX_DEGREE && term->atoms[i]; i++) {
    const pm_atom *atom = &algebra->atoms.at[term->atoms[i]];
    if (atom->kind == PM_ATOM_SYMBOL)
      add_to_set(arena, symbols, term->atoms[i]);
    for (int k = 0; atom->kind == PM_ATOM_FUNCTION && k < 3 && atom->operands[k]; k++)
      pm_poly_symbols(algebra, atom->operands[k], arena, symbols);
  }
}

void pm_poly_symbols(const pm_algebra *algebra, const pm_poly *poly, pm_arena *arena,
                     pm_indices *symbols) {
  for (uint32_t t = 0; t < poly->count; t++)
    term_symbols(algebra, &poly->terms[t], arena, symbols);
}

void pm_poly_moving_symbols(const pm_algebra *algebra, const pm_poly *poly, pm_levels levels,
                            pm_arena *arena, pm_indices *symbols) {
  for (uint32_t t = 0; poly->varies & levels && t < poly->count; t++)
    if (pm_term_levels(algebra, &poly->terms[t]) & levels)
      term_symbols(algebra, &poly->terms[t], arena, symbols);
}

__attribute__((noinline)) static double
evaluate_function(const pm_algebra *algebra, const pm_atom *atom, const pm_point *point) {
  double values[3] = {0};
  for (int i = 0; i < 3 && atom->operands[i]; i++)
    values[i] = pm_poly_evaluate(algebra, atom->operands[i], point);
  return pm_apply_op(atom->op, values[0], values[1], values[2]);
}

static double evaluate_atom(const pm_algebra *algebra, uint32_t index, const pm_point *point) {
  const pm_atom *atom = &algebra->atoms.at[index];
  return atom->kind == PM_ATOM_SYMBOL     ? point->symbols[index]
         : atom->kind == PM_ATOM_COUNTER  ? point->counters[atom->level]
         : atom->kind == PM_ATOM_FUNCTION ? evaluate_function(algebra, atom, point)
         : atom->kind == PM_ATOM_CHOICE   ? 0.5
         : point->data                    ? point->data[index]
                                          : 0;
}

double pm_poly_evaluate(const pm_algebra *algebra, const pm_poly *poly, const pm_point *point) {
  double sum = 0;
  for (uint32_t t = 0; t < poly->count; t++) {
    double product = poly->terms[t].coefficient;
    for (int i = 0; i < PM_MAX_DEGREE && poly->terms[t].atoms[i]; i++)
      product *= evaluate_atom(algebra, poly->terms[t].atoms[i], point);
    sum += product;
  }
  return sum;
}
