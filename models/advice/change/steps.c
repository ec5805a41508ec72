/* Lists the steps of one iteration, with what GCC does to the source before it vectorises.  Inner
   loops that it has unrolled are run through, with their integers folded.  Equal operations become
   one, a load takes what was stored or loaded before, and the stores of both sides of a branch
   become one store of a selected value.  So

       for (k = 0; k < 2; k++) t[k] = a[i + k];
       if (t[0] > t[1]) b[i] = t[0]; else b[i] = t[1];

   is two loads, a maximum and a store.

   Limit: nothing is reassociated. */
#include "advice/change/body.h"

#include "analysis/values.h"
#include "base/arrays.h"
#include "ir/calls.h"

#include <math.h>

/* The nodes that are visited; the largest loop that GCC unswitches; the highest power that is
   multiplied out. */
enum { MAX_VISITS = 6000, MAX_UNSWITCHED_NODES = 100, MAX_EXPANDED_POWER = 32 };

/* An element of memory within the iteration. */
typedef struct element {
  pm_step *value, *load, *store;

  bool seen; /* a load through another pointer may have read its last store */
} element;

typedef struct lister {
  pm_arena *arena;
  const pm_workload *workload;
  const pm_code_options *options;
  const pm_node *nodes;
  pm_values *values;
  pm_loop_body *body;
  uint32_t loop;
  pm_ref own_first; /* the nodes before it are of the loops around */
  bool unswitches, unaliased;
  uint32_t visits;
  double passes[PM_MAX_LEVELS]; /* that the unrolled loops have made */
  pm_map latest;                /* node -> 1 + the step that has its value */
  pm_map operations;            /* hash of an operation -> 1 + its step */
  PM_KEYED(element) elements;   /* by the hash of an address */
} lister;

static pm_step *add(lister *l, pm_step step) {
  step.index = l->body->steps.count;
  step.node = &l->nodes[step.ref];
  return *PM_PUSH(l->arena, l->body->steps) = pm_duplicate(l->arena, &step, 1, sizeof step);
}

static pm_step *assign(lister *l, pm_ref ref, pm_step *step) {
  pm_map_set(l->arena, &l->latest, ref, step->index + 1);
  return step;
}

static pm_step *constant(lister *l, pm_ref ref, double number) {
  return add(l, (pm_step){.ref = ref,
                          .op = PM_OP_CONST,
                          .type = l->nodes[ref].type,
                          .number = number,
                          .fixed = true});
}

static pm_step *step_of(lister *l, pm_ref ref) {
  uint32_t known = pm_map_get(&l->latest, ref);
  if (!ref || known)
    return ref ? l->body->steps.at[known - 1] : NULL;
  const pm_node *node = &l->nodes[ref];
  bool literal = node->op == PM_OP_CONST;
  pm_step *step = constant(l, ref, literal && pm_integral_p(node) ? (double)node->value : NAN);
  step->op = literal ? PM_OP_CONST : PM_OP_SYMBOL;
  return assign(l, ref, step);
}

pm_step *pm_bare_test(pm_step *condition, bool *negated) {
  for (; condition->op == PM_OP_NOT || condition->op == PM_OP_GUARD; condition = condition->in[0])
    *negated ^= condition->op == PM_OP_NOT;
  return condition;
}

/* Returns the test that the GUARD adds to those around it, which become *AROUND. */
static pm_step *own_test(pm_step *guard, pm_step **around, bool *negated) {
  pm_step *test = guard->in[0];
  bool nested = test->op == PM_OP_AND && test->in[0]->op == PM_OP_GUARD;
  *around = nested ? test->in[0] : guard->guard;
  return pm_bare_test(nested ? test->in[1] : test, negated);
}

static bool implies_p(pm_step *inner, const pm_step *outer) {
  bool negated = false;
  while (inner && inner != outer)
    own_test(inner, &inner, &negated);
  return inner == outer;
}

/* Returns a guard for what is done under A or under B: NULL if that is always. */
static pm_step *either(pm_step *a, pm_step *b) {
  if (implies_p(a, b) || implies_p(b, a))
    return implies_p(a, b) ? b : a;
  pm_step *around[2];
  bool negated[2] = {0};
  bool opposite = own_test(a, &around[0], &negated[0]) == own_test(b, &around[1], &negated[1]) &&
                  around[0] == around[1] && negated[0] != negated[1];
  return opposite ? around[0] : b;
}

/* Returns the operation STEP, or an equal one that there is already. */
static pm_step *operation(lister *l, pm_step step) {
  uint64_t hash = pm_hash_mix(step.op, step.type);
  step.number = NAN;
  step.fixed = true;
  for (int i = 0; i < PM_STEP_INPUTS && step.in[i]; i++) {
    const pm_step *in = step.in[i];
    hash = pm_hash_mix(hash, isnan(in->number) ? in->index : ~(uint64_t)pm_pack_real(in->number));
    step.fixed &= in->fixed;
  }
  hash = pm_hash_mix(hash, step.op >= PM_OP_CALL || step.op == PM_OP_GUARD ? step.ref : 0);
  uint32_t known = pm_map_get(&l->operations, hash);
  pm_step *equal = known ? l->body->steps.at[known - 1] : NULL;
  if (equal && implies_p(step.guard, equal->guard))
    return equal;
  pm_map_set(l->arena, &l->operations, hash, l->body->steps.count + 1);
  return add(l, step);
}

static pm_step *binary(lister *l, pm_step like, pm_op op, pm_step *a, pm_step *b) {
  return operation(
      l,
      (pm_step){.ref = like.ref, .op = op, .type = like.type, .in = {a, b}, .guard = like.guard});
}

static bool same_value_p(const pm_step *a, const pm_step *b) {
  return a == b || (a->op == PM_OP_CONST && b->op == PM_OP_CONST && a->number == b->number);
}

/* c ? s + x : s is s + (c ? x : 0), and a < b ? a : b is a minimum. */
static pm_step *selection(lister *l, pm_step step) {
  bool negated = false;
  const pm_step *test = pm_bare_test(step.in[0], &negated);
  pm_step *yes = step.in[1 + negated], *no = step.in[2 - negated];
  if (!isnan(test->number) || yes == no)
    return test->number != 0 ? yes : no;
  for (int side = 0; side < 2; side++) {
    if ((test->op == PM_OP_LT || test->op == PM_OP_LE) && same_value_p(test->in[side], yes) &&
        same_value_p(test->in[!side], no)) {
      pm_step *extreme = binary(l, step, side ? PM_OP_MAX : PM_OP_MIN, yes, no);
      extreme->routine = pm_real_step_p(extreme) ? PM_ROUTINE_COMPARISON : PM_NO_ROUTINE;
      return extreme;
    }
    pm_step *sum = step.in[1 + side], *kept = step.in[2 - side];
    bool first = sum->in[0] == kept;
    if (kept->op == PM_OP_PHI && ((sum->op == PM_OP_ADD && (first || sum->in[1] == kept)) ||
                                  (sum->op == PM_OP_SUB && first))) {
      step.in[1 + side] = sum->in[first];
      step.in[2 - side] = constant(l, step.ref, 0);
      return binary(l, *sum, sum->op, kept, operation(l, step));
    }
  }
  return operation(l, step);
}

static pm_step *power(lister *l, pm_step step, uint32_t exponent) {
  if (exponent == 1)
    return step.in[0];
  pm_step *half = power(l, step, exponent / 2);
  pm_step *square = binary(l, step, PM_OP_MUL, half, half);
  return exponent % 2 ? binary(l, step, PM_OP_MUL, square, step.in[0]) : square;
}

/* Returns NULL for a function that is not a mathematical one. */
static pm_step *call(lister *l, pm_step step) {
  const pm_node *node = &l->nodes[step.ref];
  uint32_t traits = pm_call_traits(node);
  if (pm_equal(node->name, "constant_p"))
    return constant(l, step.ref, 0);
  step.routine = pm_routine_of(node);
  if (!step.routine)
    return NULL;
  if (pm_starts_with(node->name, "copysign") && step.in[1])
    return binary(l, step, PM_OP_OR, binary(l, step, PM_OP_ABS, step.in[0], NULL),
                  binary(l, step, PM_OP_AND, step.in[1], NULL));
  if (step.routine == PM_ROUTINE_EXTREME && step.in[1])
    step.op = traits & PM_CALL_MAX ? PM_OP_MAX : PM_OP_MIN;
  if (traits & (PM_CALL_POWER | PM_CALL_PRODUCT) && step.in[1] && step.in[1]->op == PM_OP_CONST) {
    double exponent =
        pm_real_step_p(step.in[1]) ? pm_unpack_real(step.in[1]->node->value) : step.in[1]->number;
    if (exponent == floor(exponent) && exponent > 1 && exponent <= MAX_EXPANDED_POWER &&
        (exponent == 2 || l->options->fast_math || traits & PM_CALL_PRODUCT))
      return power(l, step, (uint32_t)exponent);
  }
  return operation(l, step);
}

static bool power_of_two_p(double number) {
  int exponent;
  return fabs(frexp(number, &exponent)) == 0.5;
}

/* GCC multiplies in place of dividing an integer by a constant, or a real by a power of two; and
   with -ffast-math by whatever does not change. */
static pm_step *quotient(lister *l, pm_step step) {
  pm_step *divisor = step.in[1];
  bool real = pm_real_step_p(&step);
  bool exact = divisor->op == PM_OP_CONST &&
               power_of_two_p(real ? pm_unpack_real(divisor->node->value) : divisor->number);
  if (real && (exact || (divisor->fixed && l->options->fast_math)))
    return binary(l, step, PM_OP_MUL, step.in[0], divisor);
  if (real || divisor->op != PM_OP_CONST)
    return operation(l, step);
  pm_step *scaled = binary(l, step, exact ? PM_OP_ADD : PM_OP_MUL, step.in[0], divisor);
  pm_step *result = binary(l, step, PM_OP_SHR, scaled, divisor);
  return step.op == PM_OP_DIV
             ? result
             : binary(l, step, PM_OP_SUB, step.in[0], binary(l, step, PM_OP_SHL, result, divisor));
}

/* Returns the value of the integer STEP, or NaN. */
static double folded(const pm_step *step) {
  double a = step->in[0] ? step->in[0]->number : NAN, b = step->in[1] ? step->in[1]->number : 0;
  bool truth = PM_TYPE_KIND(step->type) == PM_BOOL;
  if (truth && step->op == PM_OP_AND && (a == 0 || b == 0))
    return 0;
  if (truth && step->op == PM_OP_OR && (a == 1 || b == 1))
    return 1;
  if (isnan(a + b) || pm_real_step_p(step))
    return NAN;
  switch (step->op) {
  case PM_OP_CONVERT:
  case PM_OP_GUARD:
    return a;
  case PM_OP_NOT:
    return truth ? a == 0 : -a - 1;
  case PM_OP_NEG:
    return -a;
  case PM_OP_SUB:
    return a - b;
  default:
    return step->op >= PM_OP_ADD && step->op <= PM_OP_NE ? pm_apply_op(step->op, a, b, 0) : NAN;
  }
}

/* Returns what the ADDRESS is made from, past all that an instruction can add or scale. */
static pm_step *index_in(pm_step *address) {
  for (;;) {
    pm_op op = address->op;
    pm_step *moving = NULL;
    if (op != PM_OP_INDEX && op != PM_OP_ADD && op != PM_OP_MUL && op != PM_OP_SHL &&
        op != PM_OP_CONVERT)
      return address;
    for (int i = 0; i < PM_STEP_INPUTS && address->in[i]; i++)
      if (!address->in[i]->fixed) {
        if (moving)
          return address;
        moving = address->in[i];
      }
    if (!moving || pm_real_step_p(moving))
      return address;
    address = moving;
  }
}

static const pm_access_shape *access_of(const pm_shape *shape, pm_ref ref) {
  PM_EACH(each, shape->accesses) {
    bool same = each->access->node == ref;
    PM_EACH(twin, each->access->twins)
      same |= *twin == ref;
    if (same)
      return each;
  }
  return NULL;
}

/* Finds the access of STEP, a node of LOOP, and returns a hash of the element. */
static uint64_t locate(lister *l, uint32_t loop, pm_step *step) {
  const pm_shape *shape = pm_shape_of(&l->workload->shapes, loop);
  pm_algebra *algebra = l->values->algebra;
  uint32_t level = l->body->level;
  uint64_t hash = PM_TYPE_BYTES(step->type);
  const pm_access_shape *access = step->access = access_of(shape, step->ref);
  step->address = access ? access->access->address : pm_address_of(l->values, step->ref);
  step->centre = access ? access->centre : 0;
  for (uint32_t inner = l->workload->analysis->loops[l->loop].level + 1; inner < shape->levels;
       inner++) {
    const pm_poly *rest, *slope = pm_poly_slope(algebra, step->address, inner, &rest);
    if (slope && !(step->address->irregular >> inner & 1))
      step->address = pm_poly_add(algebra, rest, l->passes[inner], slope);
    else
      hash = pm_hash_mix(hash, (uint64_t)l->passes[inner]);
    if (access)
      step->centre += (l->passes[inner] - shape->centre.counters[inner]) * access->strides[inner];
  }
  const pm_poly *stride = pm_poly_slope(algebra, step->address, level, NULL);
  step->gathers = access && ((step->address->irregular | access->access->indirect) >> level & 1 ||
                             (step->address->approximate && step->address->varies >> level & 1) ||
                             (!stride && access->strides[level] != access->access->bytes));
  step->unknown_stride = !stride || !pm_number_p(stride);
  step->testable_stride = stride && stride->count == 1 && !stride->terms[0].atoms[1];
  step->in[0] = step->gathers ? index_in(step->in[0]) : NULL;
  return pm_hash_mix(hash, pm_poly_hash(step->address));
}

/* Returns the atom of the pointer that STEP goes through, unless nothing else leads to its data. */
static uint32_t exposed_pointer(const lister *l, const pm_step *step) {
  const pm_algebra *algebra = l->values->algebra;
  uint32_t base = pm_poly_base(algebra, step->address);
  bool alone = algebra->atoms.at[base].flags & (PM_NODE_RESTRICT | PM_NODE_SCRATCH);
  return alone || l->unaliased || l->nodes[step->ref].memvar ? 0 : base;
}

/* A store makes GCC forget what other pointers lead to, and a load needs their stores.  That is so
   even after a test for overlap. */
static void disturb(lister *l, const pm_step *step) {
  PM_EACH(other, l->elements)
    if ((other->load || other->store) &&
        pm_rivals_p(other->load ? other->load : other->store, step)) {
      other->seen |= step->op == PM_OP_LOAD;
      other->value = step->op == PM_OP_STORE ? NULL : other->value;
    }
}

static pm_step *access(lister *l, uint32_t loop, pm_step step) {
  uint64_t key = locate(l, loop, &step);
  element *at = PM_FIND(l->elements, key);
  if (!at)
    at = PM_INSERT(l->arena, l->elements, key);
  step.pointer = exposed_pointer(l, &step);
  step.declared = l->values->algebra->atoms.at[step.pointer].flags & PM_NODE_OBJECT;
  if (step.op == PM_OP_STORE ? step.ref >= l->own_first : !at->value)
    disturb(l, &step);
  if (step.op == PM_OP_LOAD) {
    step.in[1] = NULL;
    step.fixed = !step.gathers && !(step.address->varies >> l->body->level & 1);
    if (at->load)
      at->load->guard = either(at->load->guard, step.guard);
    return at->value ? at->value : (at->value = at->load = add(l, step));
  }
  if (step.ref < l->own_first)
    return add(l, step);
  pm_step *earlier = at->store;
  if (earlier && step.guard && !implies_p(earlier->guard, step.guard)) {
    step.in[1] = selection(l, (pm_step){.ref = step.ref,
                                        .op = PM_OP_SELECT,
                                        .type = step.type,
                                        .in = {step.guard, step.in[1], earlier->in[1]}});
    step.guard = either(earlier->guard, step.guard);
  }
  if (earlier)
    earlier->replaced = !at->seen || earlier->guard;
  at->seen = false;
  at->value = step.in[1];
  return at->store = add(l, step);
}

/* Whether NODE has the operands that its operation needs, as all but damaged facts do. */
static bool complete_p(const pm_node *node) {
  pm_op op = node->op;
  bool unary = op == PM_OP_NEG || op == PM_OP_ABS || op == PM_OP_NOT;
  bool two =
      op == PM_OP_STORE || op == PM_OP_SELECT || (op >= PM_OP_ADD && op <= PM_OP_NE && !unary);
  return op < PM_OP_LOAD || op >= PM_OP_CALL ||
         (node->a && (node->b || !two) && (node->c || op != PM_OP_SELECT));
}

/* Returns the step for the node REF of LOOP, or NULL if it can have none. */
static pm_step *translate(lister *l, uint32_t loop, pm_ref ref, pm_step *guard) {
  const pm_node *node = &l->nodes[ref];
  pm_step step = {.ref = ref, .op = node->op, .type = node->type, .guard = guard, .number = NAN};
  if (!complete_p(node))
    return NULL;
  if (node->op == PM_OP_PHI)
    return add(l, step);
  step.in[0] = step_of(l, node->a);
  step.in[1] = step_of(l, node->b);
  step.in[2] = step_of(l, node->c);
  if (pm_access_node_p(node))
    return node->flags & PM_NODE_VOLATILE ? NULL : access(l, loop, step);
  double number = folded(&step);
  /* Of the loops that unswitching makes, the likeliest stands for all. */
  if (node->op == PM_OP_GUARD && isnan(number) && step.in[0]->fixed && l->unswitches) {
    bool negated = false;
    pm_step *test = pm_bare_test(step.in[0], &negated);
    test->number = isnan(test->number) ? (node->weight >= 0.5) != negated : test->number;
    number = (test->number != 0) != negated;
  }
  if (!isnan(number))
    return constant(l, ref, number);
  switch (node->op) {
  case PM_OP_SELECT:
    return selection(l, step);
  case PM_OP_MUL:
    step.op = !pm_real_step_p(&step) && power_of_two_p(step.in[1]->number) ? PM_OP_SHL : step.op;
    return operation(l, step);
  case PM_OP_DIV:
  case PM_OP_MOD:
    return quotient(l, step);
  case PM_OP_CALL:
    return ref < l->own_first ? add(l, step) : call(l, step);
  case PM_OP_OTHER:
    return ref < l->own_first ? add(l, step) : NULL;
  default:
    return operation(l, step);
  }
}

typedef enum outcome { GOES_ON, LEAVES, FAILS } outcome;

static bool unroll(lister *l, uint32_t loop, pm_step *around);

/* Returns the guard REF, within AROUND; sets *SKIPPED if it never holds. */
static pm_step *guard_of(lister *l, pm_ref ref, pm_step *around, bool *skipped) {
  pm_step *guard = step_of(l, ref);
  *skipped = guard && guard->number == 0;
  return guard && guard->op == PM_OP_GUARD ? guard : around;
}

/* Lists one pass of LOOP from the node FIRST on, under the guard AROUND. */
static outcome list_pass(lister *l, uint32_t loop, pm_ref first, pm_step *around) {
  const pm_analysis *analysis = l->workload->analysis;
  const pm_loop *loops = l->body->nest->loops.at;
  uint32_t inner = loop + 1;
  bool skipped;
  for (pm_ref ref = first; ref < loops[loop].end; ref++) {
    const pm_node *node = &l->nodes[ref];
    if (++l->visits > MAX_VISITS)
      return FAILS;
    if (inner < analysis->loops[loop].end && ref == loops[inner].first) {
      pm_step *guard = guard_of(l, loops[inner].guard, around, &skipped);
      if (!skipped && !unroll(l, inner, guard))
        return FAILS;
      ref = loops[inner].end - 1;
      inner = analysis->loops[inner].end;
      continue;
    }
    pm_step *guard = guard_of(l, node->guard, around, &skipped);
    if (skipped || (node->op == PM_OP_PHI && loop != l->loop))
      continue;
    if (node->op == PM_OP_EXIT && node->a && loop != l->loop) {
      double leaves = assign(l, ref, step_of(l, node->a))->number;
      if (leaves != 0)
        return isnan(leaves) ? FAILS : LEAVES;
      continue;
    }
    pm_step *step = translate(l, loop, ref, guard);
    if (!step)
      return FAILS;
    assign(l, ref, step);
  }
  return GOES_ON;
}

static bool unroll(lister *l, uint32_t loop, pm_step *around) {
  const pm_loop *facts = &l->body->nest->loops.at[loop];
  double *passes = &l->passes[l->workload->analysis->loops[loop].level];
  pm_step **next = PM_NEW(l->arena, pm_step *, facts->end - facts->first);
  outcome result = facts->versions.count || facts->transforms & PM_VECTORISED ? FAILS : GOES_ON;
  for (*passes = 0; result == GOES_ON; ++*passes) {
    PM_EACH_NODE(ref, *facts)
      if (l->nodes[ref].op == PM_OP_PHI && pm_loop_of(l->workload->analysis, ref) == (int)loop)
        next[ref - facts->first] = step_of(l, *passes > 0 ? l->nodes[ref].b : l->nodes[ref].a);
    PM_EACH_NODE(ref, *facts)
      if (next[ref - facts->first])
        assign(l, ref, next[ref - facts->first]);
    result = list_pass(l, loop, facts->first, around);
  }
  return result == LEAVES;
}

static void link_phi(lister *l, pm_step *phi) {
  const pm_analysis *analysis = l->workload->analysis;
  bool runs = analysis->loops[pm_loop_of(analysis, phi->ref)].level == l->body->level;
  bool counts = !phi->node->b || pm_induction_phi_p(l->values, phi->ref);
  phi->varies = counts ? runs : phi->ref >= l->own_first;
  if (counts || !phi->varies)
    return;
  phi->in_memory = !runs && l->nodes[phi->node->a].op != PM_OP_PHI;
  phi->fed_by = step_of(l, phi->node->b);
  phi->distance = 1;
}

bool pm_list_steps(const pm_variant *variant, pm_loop_body *body) {
  const pm_workload *w = &variant->workload;
  const pm_loop *own = &w->nest->loops.at[variant->loop];
  const pm_loop_info *info = &w->analysis->loops[variant->loop];
  const pm_loop *outer = own->runs_as ? &w->nest->loops.at[own->runs_as - 1] : own;
  pm_ref first = outer->first < own->first ? outer->first : own->first;
  *body = (pm_loop_body){.nest = w->nest, .level = pm_running_level(w, variant->loop)};
  if (own->end - first > MAX_VISITS || (own->runs_as && info->end != variant->loop + 1) ||
      info->wheels)
    return false;
  lister l = {.arena = variant->arena,
              .workload = w,
              .options = &variant->function.options,
              .nodes = w->nest->nodes.at,
              .values = pm_values_of(variant->arena, w->analysis),
              .body = body,
              .loop = variant->loop,
              .own_first = own->first,
              .unaliased = variant->unaliased,
              .unswitches = variant->function.options.unswitches &&
                            own->end - own->first <= MAX_UNSWITCHED_NODES};
  if (list_pass(&l, variant->loop, first, NULL) == FAILS)
    return false;
  for (uint32_t i = 0; i < body->steps.count; i++)
    if (body->steps.at[i]->op == PM_OP_PHI)
      link_phi(&l, body->steps.at[i]);
  return true;
}
