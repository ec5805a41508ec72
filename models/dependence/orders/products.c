/* The innermost of three rectangular loops must add a product of two elements, and of numbers that
   do not change, to an element or to a variable that is then stored.  Each of the three arrays must
   move with two of the loops, along one of them by an element.  In

       for i   for j   for k   c[i][j] += x * a[i][k] * b[j][k]

   c is dense along j, so by columns j counts its rows.  The first factor is then b, which moves
   with j, and is transposed, as it is dense along k.  Nothing in the nest may write to a factor,
   and rows must not overlap, which also tells a product from a convolution.

   Other statements may set or scale the result.  They go before or after the product as they are
   written, which is legal if none of them depends on a later one from an earlier iteration.

   Limits: real numbers of one precision; ascending loops; no conditions, and no tables of rows. */
#include "dependence/orders/products.h"

#include "dependence/band.h"
#include "dependence/meetings.h"

#include <string.h>

enum { LOOPS = 3, MAX_TERMS = 2, MAX_FACTORS = 2, MAX_VISITS = 256 };

/* A number that does not change, times values that do. */
typedef struct term {
  pm_ref factors[MAX_FACTORS];
  uint32_t count;
  bool negative, scaled;
} term;

typedef struct sum {
  term terms[MAX_TERMS];
  uint32_t count;
} sum;

typedef struct matcher {
  pm_dependences *nest;
  const pm_node *nodes;
  uint32_t top, inner;
  pm_levels levels;
  pm_type type;
  uint32_t visits;
  pm_map inputs; /* the references that nothing may write */
  pm_ref store;
  pm_product *product;
} matcher;

/* ---- Operations ---- */

static bool fixed_p(matcher *m, pm_ref ref) {
  const pm_node *node = &m->nodes[ref];
  if (ref < m->nest->nest->loops.at[m->top].first)
    return true;
  if (++m->visits > MAX_VISITS || node->guard)
    return false;
  if (node->op != PM_OP_LOAD)
    return node->op >= PM_OP_ADD && node->op <= PM_OP_CONVERT && fixed_p(m, node->a) &&
           fixed_p(m, node->b);
  const pm_reference *load = pm_reference_at(m->nest, ref);
  if (!load || !load->exact || load->address->varies & m->levels)
    return false;
  pm_map_set(m->nest->arena, &m->inputs, load->index, 1);
  return true;
}

/* Whether REF is an operation whose result nothing else needs. */
static bool private_p(matcher *m, pm_ref ref) {
  return m->nest->uses[ref] == 1 && m->nodes[ref].type == m->type && ++m->visits <= MAX_VISITS;
}

static bool read_term(matcher *m, pm_ref ref, term *t) {
  const pm_node *node = &m->nodes[ref];
  if (fixed_p(m, ref))
    return t->scaled = true;
  if (node->guard || node->lanes || node->type != m->type)
    return false;
  if (node->op == PM_OP_LOAD || node->op == PM_OP_PHI) {
    if (t->count == MAX_FACTORS)
      return false;
    t->factors[t->count++] = ref;
    return true;
  }
  t->negative ^= node->op == PM_OP_NEG;
  return private_p(m, ref) &&
         (node->op == PM_OP_NEG ||
          ((node->op == PM_OP_MUL || (node->op == PM_OP_DIV && fixed_p(m, node->b))) &&
           read_term(m, node->b, t))) &&
         read_term(m, node->a, t);
}

/* Adds the terms of REF to S.  A zero is none. */
static bool read_sum(matcher *m, pm_ref ref, bool negative, sum *s) {
  const pm_node *node = &m->nodes[ref];
  if (node->op == PM_OP_CONST && pm_unpack_real(node->value) == 0)
    return true;
  if (node->op == PM_OP_ADD || node->op == PM_OP_SUB)
    return private_p(m, ref) && read_sum(m, node->a, negative, s) &&
           read_sum(m, node->b, negative != (node->op == PM_OP_SUB), s);
  if (s->count == MAX_TERMS)
    return false;
  term *t = &s->terms[s->count++];
  t->negative = negative;
  return read_term(m, ref, t) && t->count;
}

static pm_coefficient coefficient_of(const term *t) {
  return t->scaled ? PM_OTHER_NUMBER : t->negative ? PM_MINUS_ONE : PM_ONE;
}

/* Whether T is a multiple of what the element of the result held before. */
static bool old_result_p(const matcher *m, const term *t) {
  const pm_reference *load = pm_reference_at(m->nest, t->factors[0]);
  const pm_reference *store = pm_reference_at(m->nest, m->store);
  return t->count == 1 && load && load->exact && pm_poly_equal_p(load->address, store->address);
}

/* Follows the variable PHI from its start to its store, for a PRODUCT that is added to it. */
static bool match_variable(matcher *m, pm_ref phi, term product) {
  sum start = {0}, end = {0};
  if (m->nest->uses[phi] != 2 || pm_loop_of(m->nest->analysis, m->store) != (int)m->inner - 1 ||
      !read_sum(m, m->nodes[phi].a, false, &start) ||
      !read_sum(m, m->nodes[m->store].b, false, &end) || !end.count || start.count + end.count > 2)
    return false;
  bool second = end.terms[0].factors[0] != phi;
  const term *total = &end.terms[second];
  term old = start.count ? start.terms[0] : end.terms[!second];
  if (total->count != 1 || total->factors[0] != phi || (old.count && !old_result_p(m, &old)))
    return false;
  product.scaled |= total->scaled;
  product.negative ^= total->negative;
  old.scaled |= start.count && total->scaled;
  old.negative ^= start.count && total->negative;
  m->product->alpha = coefficient_of(&product);
  m->product->beta = old.count ? coefficient_of(&old) : PM_ZERO;
  return true;
}

/* Finds the variable that gathers the sum, if any, and the store of the result.  Returns false if
   the nest has other variables, or stores to other arrays. */
static bool find_target(matcher *m, pm_ref *phi) {
  pm_dependences *nest = m->nest;
  const pm_loop *inner = &nest->nest->loops.at[m->inner];
  uint32_t stores = 0, own = 0, base = 0;
  PM_EACH_NODE(ref, nest->nest->loops.at[m->top]) {
    bool inside = ref >= inner->first && ref < inner->end;
    if (m->nodes[ref].op == PM_OP_PHI && !pm_induction_phi_p(nest->values, ref)) {
      if (*phi || !inside)
        return false;
      *phi = ref;
    }
    if (m->nodes[ref].op != PM_OP_STORE)
      continue;
    const pm_reference *store = pm_reference_at(nest, ref);
    if (!store || (stores++ && store->base != base))
      return false;
    base = store->base;
    own += inside;
    m->store = inside || !own ? ref : m->store;
    m->product->before |= ref < inner->first;
    m->product->after |= ref >= inner->end;
  }
  m->product->after &= !*phi;
  return *phi ? stores == 1 && m->store >= inner->end : own == 1;
}

/* Sets FACTORS to the two loads that are multiplied. */
static bool match_operations(matcher *m, pm_ref factors[MAX_FACTORS]) {
  pm_ref phi = 0;
  if (!find_target(m, &phi) || m->nodes[m->store].guard)
    return false;
  m->type = m->nodes[m->store].type;
  sum update = {0};
  if ((m->type != PM_TYPE(PM_FLOAT, sizeof(float)) &&
       m->type != PM_TYPE(PM_FLOAT, sizeof(double))) ||
      !read_sum(m, m->nodes[phi ? phi : m->store].b, false, &update) || update.count != 2)
    return false;
  bool second = update.terms[1].count == MAX_FACTORS;
  const term *product = &update.terms[second], *old = &update.terms[!second];
  if (product->count != MAX_FACTORS || old->count != 1 || coefficient_of(old) != PM_ONE)
    return false;
  factors[0] = product->factors[0];
  factors[1] = product->factors[1];
  if (phi)
    return old->factors[0] == phi && match_variable(m, phi, *product);
  m->product->alpha = coefficient_of(product);
  m->product->beta = PM_ONE;
  return old_result_p(m, old) && pm_loop_of(m->nest->analysis, old->factors[0]) == (int)m->inner;
}

/* ---- Subscripts ---- */

static bool moves_p(const matcher *m, const pm_reference *reference, uint32_t loop) {
  return reference->address->varies >> m->nest->analysis->loops[loop].level & 1;
}

/* Returns the elements that REFERENCE moves by along LOOP; NULL unless that is always the same. */
static const pm_poly *step_of(const matcher *m, const pm_reference *reference, uint32_t loop) {
  pm_algebra *algebra = m->nest->algebra;
  const pm_poly *bytes =
      pm_poly_slope(algebra, reference->address, m->nest->analysis->loops[loop].level, NULL);
  return bytes && bytes->count && !(bytes->varies & m->levels)
             ? pm_poly_scale(algebra, bytes, 1.0 / reference->bytes)
             : NULL;
}

/* Whether STEP is the first stride of an array with a descriptor.  Passed to a routine with an
   implicit interface, such an array is made contiguous if it is not. */
static bool described_p(const matcher *m, const pm_poly *step) {
  const pm_algebra *algebra = m->nest->algebra;
  pm_text text = {.arena = m->nest->arena};
  if (!m->nest->nest->fortran || step->count != 1 || step->terms[0].coefficient <= 0)
    return false;
  pm_poly_print(algebra, step, &text);
  return strstr(pm_text_string(&text), ".stride1");
}

/* Whether PITCH is no less than the trips of LOOP, along which REFERENCE is dense, or that can be
   made a condition.  In a tile, one of the loop's limits will do. */
static bool room_p(const matcher *m, const pm_reference *reference, const pm_poly *pitch,
                   uint32_t loop) {
  pm_dependences *nest = m->nest;
  pm_knowledge known;
  pm_know_nothing(&known, nest, nest->analysis->loops[m->top].level, false);
  pm_know_reached(&known, reference->node, 0);
  const pm_poly *const *limits =
      pm_limits_of(nest, reference->node, nest->analysis->loops[loop].level);
  for (int asks = 0; asks < 2; asks++)
    for (uint32_t i = 0; i < PM_MAX_LIMITS && limits[i]; i++) {
      const pm_poly *slack =
          pm_poly_offset(nest->algebra, pm_poly_add(nest->algebra, pitch, -1, limits[i]), -1);
      if (asks ? pm_demand(&known, slack, &m->product->legality.conditions)
               : pm_implied_p(&known, slack))
        return true;
    }
  return false;
}

/* Completes MATRIX, whose reference and loops are set. */
static bool match_matrix(matcher *m, pm_matrix *matrix) {
  const pm_dependences *nest = m->nest;
  const pm_reference *reference = matrix->reference;
  const pm_poly *down = step_of(m, reference, matrix->rows);
  const pm_poly *across = step_of(m, reference, matrix->columns);
  if (!down || !across || !reference->exact || reference->swapped || !reference->base ||
      reference->address->irregular & m->levels || nest->algebra->atoms.at[reference->base].rows)
    return false;
  matrix->transposed = pm_number_of(down) != 1 && !described_p(m, down);
  const pm_poly *dense = matrix->transposed ? across : down;
  if (pm_number_of(dense) != 1)
    return described_p(m, dense);
  return matrix->transposed ? room_p(m, reference, down, matrix->columns)
                            : room_p(m, reference, across, matrix->rows);
}

static bool match_matrices(matcher *m, const uint32_t *loops, const pm_ref *factors) {
  pm_product *p = m->product;
  const pm_reference *result = pm_reference_at(m->nest, m->store);
  const pm_reference *one = pm_reference_at(m->nest, factors[0]);
  const pm_reference *other = pm_reference_at(m->nest, factors[1]);
  uint32_t still = 0;
  while (still < LOOPS && moves_p(m, result, loops[still]))
    still++;
  if (!one || !other || still == LOOPS)
    return false;
  p->c = (pm_matrix){result, loops[(still + 1) % LOOPS], loops[(still + 2) % LOOPS], false};
  if (!match_matrix(m, &p->c))
    return false;
  if (p->c.transposed)
    p->c = (pm_matrix){result, p->c.columns, p->c.rows, false};
  bool first = moves_p(m, one, p->c.rows);
  p->a = (pm_matrix){first ? one : other, p->c.rows, loops[still], false};
  p->b = (pm_matrix){first ? other : one, loops[still], p->c.columns, false};
  pm_map_set(m->nest->arena, &m->inputs, one->index, 1);
  pm_map_set(m->nest->arena, &m->inputs, other->index, 1);
  return !moves_p(m, p->a.reference, p->c.columns) && !moves_p(m, p->b.reference, p->c.rows) &&
         match_matrix(m, &p->a) && match_matrix(m, &p->b);
}

/* ---- The rest of the nest ---- */

/* Returns -1 for a node that goes before the product, 1 for one after it, and else 0. */
static int side_of(const matcher *m, pm_ref ref) {
  const pm_loop *inner = &m->nest->nest->loops.at[m->inner];
  return m->store >= inner->end ? 0 : ref < inner->first ? -1 : ref >= inner->end;
}

static pm_finding weigh(pm_inquiry *ask, pm_pair *pair) {
  const matcher *m = ask->answer;
  const pm_analysis *analysis = ask->nest->analysis;
  const pm_site *a = pair->sites[0], *b = pair->sites[1];
  if (pm_map_get(&m->inputs, a->reference.index) || pm_map_get(&m->inputs, b->reference.index))
    return PM_FORBIDDEN;
  uint32_t last =
      analysis->loops[pm_common_loop(analysis, a->reference.loop, b->reference.loop)].level;
  for (uint32_t level = analysis->loops[m->top].level; level <= last; level++) {
    if ((side_of(m, a->last) > side_of(m, b->reference.node) &&
         pm_pair_may_p(pair, level, PM_LATER)) ||
        (side_of(m, b->last) > side_of(m, a->reference.node) &&
         pm_pair_may_p(pair, level, PM_EARLIER)))
      return PM_FORBIDDEN;
    pm_pair_require(pair, level, PM_SAME_ITERATION);
  }
  return PM_EXCUSED;
}

/* Whether a statement after the product uses data that one before it has read or computed. */
static bool bridged_p(matcher *m) {
  for (pm_ref ref = m->nest->nest->loops.at[m->top].first; side_of(m, ref) < 0; ref++)
    if ((!pm_integral_p(&m->nodes[ref]) || m->nodes[ref].op == PM_OP_LOAD) &&
        side_of(m, m->nest->last_user[ref]) > 0 && !fixed_p(m, ref))
      return true;
  return false;
}

/* Sets LOOPS, from the innermost outwards.  Returns false unless they are rectangular and plain. */
static bool find_loops(matcher *m, uint32_t loops[LOOPS]) {
  pm_dependences *nest = m->nest;
  pm_band band = pm_band_in(nest->values, m->inner);
  if (band.rectangular < LOOPS || nest->analysis->loops[m->inner].end != m->inner + 1)
    return false;
  m->product->top = m->top = band.loops[LOOPS - 1];
  for (uint32_t i = 0; i < LOOPS; i++) {
    loops[i] = band.loops[i];
    m->levels |= pm_own_levels(&nest->analysis->loops[loops[i]]);
    if (!nest->limits[loops[i]].counted || nest->limits[loops[i]].overruns)
      return false;
  }
  return true;
}

pm_product pm_product_at(pm_dependences *nest, uint32_t inner) {
  pm_product product = {.legality.rounds = true};
  matcher m = {nest, nest->nest->nodes.at, .inner = inner, .product = &product};
  uint32_t loops[LOOPS];
  pm_ref factors[MAX_FACTORS];
  if (!find_loops(&m, loops) || !match_operations(&m, factors) ||
      !match_matrices(&m, loops, factors) || bridged_p(&m))
    return product;
  const pm_parallelism *order = pm_scalar_order_of(nest, m.top);
  if (order->obstacle || order->lasting.count)
    return product;
  pm_indices addresses = {factors, MAX_FACTORS, MAX_FACTORS};
  pm_add_premises(nest, &addresses, &product.legality.conditions);
  product.legality.legal = pm_inquire(&(pm_inquiry){.nest = nest,
                                                    .loop = m.top,
                                                    .first = m.top,
                                                    .second = m.top,
                                                    .conditions = &product.legality.conditions,
                                                    .weigh = weigh,
                                                    .answer = &m});
  return product;
}
