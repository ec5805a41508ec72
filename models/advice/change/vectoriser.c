/* Foresees whether GCC vectorises a loop, by listing all that hinders it.  For

       for (i = 0; i < n; i++) y[i] = x[i] > 0 ? sqrt(x[i]) / x[i] : 0;

   at -O2 those are the cost model, which allows neither a remainder nor a test that x and y do not
   overlap; errno, which the root may set; and the traps of a division that the source may skip.

   GCC also weighs the statements of a vector pass against those of as many scalar iterations.  In
   its generic tuning an access or an arithmetic operation counts about 12, a move between lanes 4,
   and putting together a vector whose stride is unknown 4 n (n + 1) for n elements.  So y[i] =
   x[i * m] on doubles counts 60 against 48, and stays scalar.

   Limits: the rules are those of GCC 12, and one tuning stands for all.  A loop that these rules
   would vectorise as it was compiled, and that GCC has left scalar, is not understood. */
#include "advice/change/recode.h"

#include "ir/refusals.h"

#include <math.h>

enum {
  HEAVY_COST = 12,
  LIGHT_COST = 4,
  DIVISION_COST = 68,
  MAX_GROUP = 8,
  MAX_SEGMENTS = 128,
  LEAST_VECTOR_BYTES = 16
};

/* With single elements, a closer call depends on the tuning, and gains little either way. */
static const double sure_share = 0.85;

pm_manner pm_manner_of(const pm_loop_body *body, const pm_recipe *recipe, const pm_step *step,
                       uint32_t *members) {
  *members = 1;
  if (!step->access)
    return PM_DENSE;
  double bytes = PM_TYPE_BYTES(step->type), stride = pm_step_stride(body, step);
  if (step->gathers || (step->unknown_stride &&
                        !(recipe->tests_strides && step->testable_stride && stride == bytes)))
    return PM_BY_ELEMENT;
  if (fabs(stride) == bytes)
    return PM_DENSE;
  double group = stride / bytes;
  if (group < 2 || group > MAX_GROUP || (group != 3 && exp2(floor(log2(group))) != group))
    return PM_BY_ELEMENT;
  PM_EACH(each, body->steps)
    *members += *each != step && (*each)->op == step->op && pm_works_p(*each) && (*each)->access &&
                (*each)->access->array == step->access->array &&
                floor(((*each)->centre - step->centre) / stride + 0.5) == 0;
  *members = (uint32_t)fmin(*members, group);
  bool whole = step->op == PM_OP_STORE ? *members == group
                                       : *members > 1 || stride <= recipe->dialect.vector_bytes;
  return whole ? PM_INTERLEAVED : PM_BY_ELEMENT;
}

static double scalar_cost(const pm_step *step) {
  if (step->op == PM_OP_PHI || step->op == PM_OP_GUARD || step->op == PM_OP_NOT)
    return 0;
  return step->op == PM_OP_DIV || step->op == PM_OP_CALL ? DIVISION_COST
         : step->access || pm_real_step_p(step)          ? HEAVY_COST
                                                         : LIGHT_COST;
}

static double vector_cost(const pm_loop_body *body, const pm_recipe *recipe, const pm_step *step,
                          double lanes) {
  double width = fmin(lanes, (double)recipe->dialect.vector_bytes / PM_TYPE_BYTES(step->type));
  double parts = lanes / width, each = scalar_cost(step);
  uint32_t members;
  if (step->sums && !recipe->reorders)
    return lanes * (each + LIGHT_COST);
  switch (pm_manner_of(body, recipe, step, &members)) {
  case PM_BY_ELEMENT:
    return lanes *
           (each + LIGHT_COST * (step->op == PM_OP_LOAD && step->unknown_stride ? width + 1 : 1));
  case PM_INTERLEAVED:
    return parts * pm_step_stride(body, step) / PM_TYPE_BYTES(step->type) / members *
           (each + LIGHT_COST);
  default:
    return parts * each;
  }
}

static bool pays_p(const pm_loop_body *body, const pm_recipe *recipe) {
  double lanes = pm_body_lanes(body, recipe), scalar = 0, vector = 0, share = 1;
  PM_EACH(step, body->steps) {
    uint32_t members;
    if (!pm_works_p(*step))
      continue;
    scalar += lanes * scalar_cost(*step);
    vector += vector_cost(body, recipe, *step, lanes);
    share = pm_manner_of(body, recipe, *step, &members) == PM_BY_ELEMENT ? sure_share : share;
  }
  return vector < share * scalar;
}

static bool long_p(const pm_step *step) {
  return !pm_real_step_p(step) && PM_TYPE_BYTES(step->type) == sizeof(int64_t);
}

/* Whether the target lacks a vector instruction for STEP. */
static bool lacks_p(const pm_loop_body *body, const pm_recipe *recipe, const pm_step *step) {
  const pm_dialect *dialect = &recipe->dialect;
  uint32_t members;
  if (step->access && PM_TYPE_KIND(step->type) == PM_BOOL && dialect->level < PM_AVX2_LEVEL)
    return true;
  if (step->conditional && step->access)
    return !dialect->x86 || !dialect->three_operands || PM_TYPE_BYTES(step->type) < sizeof(float) ||
           pm_manner_of(body, recipe, step, &members) != PM_DENSE;
  /* It can make a mask of one comparison from outside the loop, but not of several. */
  if (step->op == PM_OP_SELECT && !step->in[0]->varies)
    return !pm_compares_p(pm_bare_test(step->in[0], &(bool){false}));
  if (!dialect->x86)
    return step->op == PM_OP_MUL && long_p(step);
  if (step->op == PM_OP_CONVERT && pm_real_step_p(step) != pm_real_step_p(step->in[0]))
    return (long_p(step) || long_p(step->in[0])) && dialect->level < PM_MASKING_LEVEL;
  bool compares = pm_compares_p(step) || step->op == PM_OP_MIN || step->op == PM_OP_MAX;
  return dialect->level < PM_SSE4_LEVEL &&
         (step->routine == PM_ROUTINE_ROUNDING || (compares && long_p(step->in[0])) ||
          (step->op == PM_OP_MUL && long_p(step) && step->in[1]->varies));
}

/* GCC makes one call of a sine and a cosine of one angle, and has no vector form of that. */
static bool pairs_sines_p(const pm_loop_body *body, const pm_step *step) {
  if (step->routine == PM_ROUTINE_VECTOR && pm_starts_with(step->node->name, "sin"))
    PM_EACH(other, body->steps)
      if ((*other)->routine && (*other)->in[0] == step->in[0] &&
          pm_starts_with((*other)->node->name, "cos"))
        return true;
  return false;
}

static uint32_t call_hindrances(const pm_variant *variant, const pm_loop_body *body, bool x86) {
  const pm_code_options *options = &variant->function.options;
  bool fortran = body->nest->fortran;
  bool library = pm_calls_p(body, PM_ROUTINE_VECTOR) || pm_calls_p(body, PM_ROUTINE_RECENT);
  uint32_t found = 0;
  if (pm_calls_p(body, PM_ROUTINE_SCALAR) || (library && !x86))
    found |= PM_HINDERED_BY_BODY;
  /* gfortran reads the declarations of the vector routines whatever the flags. */
  if (library && !fortran && !options->fast_math)
    found |= PM_HINDERED_BY_LIBRARY;
  if (pm_calls_p(body, PM_ROUTINE_ROOT) && !fortran && options->sets_errno)
    found |= PM_HINDERED_BY_ERRNO;
  if (pm_calls_p(body, PM_ROUTINE_EXTREME) && x86 && !options->finite)
    found |= PM_HINDERED_BY_NANS;
  return found;
}

/* Whether a sum takes several vectors in a pass, beside narrower data such as indices.  GCC cannot
   keep the order of such a sum. */
static bool splits_sums_p(const pm_loop_body *body, const pm_recipe *recipe) {
  uint32_t lanes = pm_body_lanes(body, recipe);
  PM_EACH(step, body->steps)
    if ((*step)->sums && pm_real_step_p(*step) &&
        lanes * PM_TYPE_BYTES((*step)->type) > recipe->dialect.vector_bytes)
      return true;
  return false;
}

uint32_t pm_body_hindrances(const pm_variant *variant, const pm_loop_body *body,
                            const pm_recipe *recipe) {
  const pm_code_options *options = &variant->function.options;
  const pm_dialect *dialect = &recipe->dialect;
  uint32_t found = call_hindrances(variant, body, dialect->x86);
  if (body->in_order || body->scatters)
    found |= PM_HINDERED_BY_BODY;
  bool traps = (body->traps && dialect->level < PM_MASKING_LEVEL) ||
               (dialect->x86 && pm_calls_p(body, PM_ROUTINE_ROUNDING));
  if (traps && !options->ignores_traps && !options->reorders)
    found |= PM_HINDERED_BY_TRAPS;
  if (body->compared_extremes && !options->finite)
    found |= PM_HINDERED_BY_NANS;
  if (!recipe->reorders && (body->long_sums || splits_sums_p(body, recipe)))
    found |= PM_HINDERED_BY_ORDER;
  PM_EACH(step, body->steps)
    if (pm_works_p(*step))
      found |= (lacks_p(body, recipe, *step) ? PM_HINDERED_BY_TARGET : 0) |
               (pairs_sines_p(body, *step) ? PM_HINDERED_BY_BODY : 0);
  return found || recipe->forced || pays_p(body, recipe) ? found : PM_HINDERED_BY_COST;
}

bool pm_clobbers_memvars_p(const pm_subject *subject) {
  const pm_nest *nest = subject->nest;
  PM_EACH_NODE(ref, nest->loops.at[subject->loop]) {
    const pm_node *memvar = &nest->nodes.at[ref];
    if (memvar->op != PM_OP_LOAD || !memvar->memvar)
      continue;
    for (uint32_t loop = subject->loop; loop < subject->analysis->loops[subject->loop].end; loop++)
      PM_EACH(access, subject->analysis->loops[loop].accesses) {
        const pm_node *store = &nest->nodes.at[access->node];
        if (access->write && store->memvar != memvar->memvar &&
            (access->bytes == 1 || store->type == memvar->type || store->flags & PM_NODE_PUNS))
          return true;
      }
  }
  return false;
}

/* Accesses that are a constant apart, and so share a test. */
typedef struct segment {
  const pm_step *step;
  bool write;
} segment;
typedef PM_ARRAY(segment) segments;

static segments segments_of(pm_arena *arena, const pm_loop_body *body) {
  segments all = {0};
  PM_EACH(each, body->steps) {
    const pm_step *step = *each;
    if (!step->needed || !step->access || all.count > MAX_SEGMENTS)
      continue;
    segment *own = NULL;
    double gap;
    PM_EACH(known, all)
      own = pm_poly_apart_p(known->step->address, step->address, &gap) ? known : own;
    if (!own)
      *(own = PM_PUSH(arena, all)) = (segment){step, false};
    own->write |= step->op == PM_OP_STORE;
  }
  return all;
}

/* DOUBTFUL is NULL if only declared arrays are known to be apart. */
static bool may_overlap_p(const pm_conditions *doubtful, const pm_step *a, const pm_step *b) {
  const char *first = a->access->access->array, *second = b->access->access->array;
  if (a->access->array == b->access->array || pm_rivals_p(a, b))
    return true;
  if (!doubtful)
    return a->access->access->object_bytes == 0 || b->access->access->object_bytes == 0;
  PM_EACH(pair, doubtful->overlaps) {
    const char *other = pair->second ? pair->second : pair->first;
    if (!first || !second || (pm_equal(first, pair->first) && pm_equal(second, other)) ||
        (pm_equal(second, pair->first) && pm_equal(first, other)))
      return true;
  }
  return false;
}

static bool testable_p(const pm_loop_body *body, const segment *part) {
  return !part->step->gathers && !(part->write && pm_step_stride(body, part->step) == 0);
}

/* Adds the pairs of ALL that need a test to *TESTS; returns false if one can have none. */
static bool count_tests(const pm_loop_body *body, const segments *all,
                        const pm_conditions *doubtful, uint32_t *tests) {
  bool testable = all->count <= MAX_SEGMENTS;
  PM_EACH(a, *all)
    for (const segment *b = all->at; b < a; b++)
      if ((a->write || b->write) && may_overlap_p(doubtful, a->step, b->step)) {
        testable &= testable_p(body, a) && testable_p(body, b);
        ++*tests;
      }
  return testable;
}

static bool settles_overlaps_p(const pm_subject *subject, const pm_variant *variant,
                               const pm_loop_body *body, uint32_t *tests) {
  segments all = segments_of(variant->arena, body);
  bool stores = false;
  PM_EACH(part, all)
    stores |= part->write;
  if (!stores || variant->unaliased)
    return count_tests(body, &all, &(pm_conditions){0}, tests);
  pm_conditions doubtful = pm_overlaps_within(pm_subject_dependences(subject), subject->loop);
  bool testable = count_tests(body, &all, &doubtful, tests);
  /* GCC knows less than the language promises: it ignores `restrict` on a local pointer. */
  const char *said = subject->study->nest->loops.at[subject->loop].refusal.words;
  if (!*tests && pm_refusal_kind_of(said) == PM_REFUSED_OVERLAP)
    testable = count_tests(body, &all, NULL, tests);
  return testable && (body->nest->fortran || !pm_clobbers_memvars_p(subject));
}

uint32_t pm_loop_hindrances(const pm_subject *subject, const pm_variant *variant,
                            const pm_loop_body *body, const pm_recipe *recipe, uint32_t *tests) {
  const pm_code_options *options = &variant->function.options;
  *tests = 0;
  if (recipe->forced)
    return !variant->unaliased && !body->nest->fortran && pm_clobbers_memvars_p(subject)
               ? PM_HINDERED_BY_OVERLAP
               : 0;
  uint32_t found = settles_overlaps_p(subject, variant, body, tests) ? 0 : PM_HINDERED_BY_OVERLAP;
  const pm_poly *trips =
      subject->analysis->loops[pm_running_loop(variant->workload.nest, variant->loop)].trips;
  double least_lanes =
      (double)pm_body_lanes(body, recipe) * LEAST_VECTOR_BYTES / recipe->dialect.vector_bytes;
  if (options->vectoriser == PM_VECTORISES_NOTHING ||
      (options->vectoriser == PM_VECTORISES_WHOLE &&
       (*tests || fmod(pm_number_of(trips), least_lanes) != 0)))
    found |= PM_HINDERED_BY_COST_MODEL;
  if (pm_number_of(trips) < 2 * least_lanes)
    found |= PM_HINDERED_BY_COST;
  return found | (*tests > options->overlap_checks ? PM_HINDERED_BY_TESTS : 0);
}

bool pm_explains_refusal_p(const pm_subject *subject, uint32_t hindrances) {
  enum {
    CALLS = PM_HINDERED_BY_ERRNO | PM_HINDERED_BY_LIBRARY | PM_HINDERED_BY_NANS,
    OVERLAPS = PM_HINDERED_BY_OVERLAP | PM_HINDERED_BY_TESTS | PM_HINDERED_BY_COST_MODEL,
  };
  static const uint32_t causes[PM_REFUSED_OTHER + 1] = {
      [PM_REFUSED_NOTHING] = UINT32_MAX,
      [PM_REFUSED_FORM] = CALLS | PM_HINDERED_BY_TRAPS | PM_HINDERED_BY_TARGET,
      [PM_REFUSED_COUNT] = CALLS | PM_HINDERED_BY_OVERLAP,
      [PM_REFUSED_CALL] = CALLS | PM_HINDERED_BY_TRAPS | PM_HINDERED_BY_TARGET,
      [PM_REFUSED_DEPENDENCE] = PM_HINDERED_BY_OVERLAP,
      [PM_REFUSED_OVERLAP] = OVERLAPS,
      [PM_REFUSED_CARRIED] = PM_HINDERED_BY_NANS | PM_HINDERED_BY_ORDER,
      [PM_REFUSED_ACCESS] = CALLS | PM_HINDERED_BY_OVERLAP,
      [PM_REFUSED_OPERATION] =
          CALLS | PM_HINDERED_BY_TRAPS | PM_HINDERED_BY_TARGET | PM_HINDERED_BY_ORDER,
      [PM_REFUSED_REMAINDER] = PM_HINDERED_BY_COST_MODEL,
      [PM_REFUSED_COST] = PM_HINDERED_BY_COST | PM_HINDERED_BY_COST_MODEL};
  const pm_loop *loop = &subject->nest->loops.at[subject->loop];
  pm_refusal_kind kind = pm_refusal_kind_of(loop->refusal.words);
  /* A GCC that takes early exits sees a pointer that is loaded anew as a carried value. */
  return hindrances & causes[kind] ||
         (kind == PM_REFUSED_CARRIED && hindrances & PM_HINDERED_BY_OVERLAP &&
          pm_clobbers_memvars_p(subject));
}
