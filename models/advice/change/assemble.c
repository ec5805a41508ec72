/* Writes one instruction for each step, as a plain compiler would, for the in-core model to time.
   a[i] = b[i] + s * c[i] with AVX2 becomes

       vmovupd mem,ymm   vfmaddpd mem,ymm,ymm   vmovupd ymm,mem   addq   cmpq   jcc

   Instructions that run side by side, as for the two halves of floats made into doubles or for
   several partial sums, are one instruction with a weight.  A vector with a stride or an index is
   put together element by element, and a sum that must keep its order is taken apart so.  Both
   sides of a branch are computed.  Integer operations cost what is typical of their class.

   Limits: no value is kept for the next iteration, and no instruction gathers. */
#include "advice/change/forms.h"

#include <math.h>

/* An edge that waits for its producer. */
typedef struct loose_end {
  uint32_t user;
  const pm_step *carried;
  bool addend;
} loose_end;

typedef struct assembler {
  pm_arena *arena;
  pm_function *function;
  const pm_loop_body *body;
  const pm_recipe *recipe;
  uint32_t lanes, copies;
  bool fuses;
  bool records; /* it stores whole records, whose members then keep their places in a vector */
  pm_version version;
  uint32_t *made; /* by step: 1 + the instruction that has its value, or 0 */
  bool *merged;   /* by step: it is part of the instruction that uses it */
  PM_ARRAY(loose_end) loose;
} assembler;

/* The operations that have more than a typical cost.  The name is that for floating point. */
static const struct operation {
  pm_class real, integer;
  const char *name;
} operations[PM_OP_COUNT] = {[PM_OP_ADD] = {PM_CLASS_ADD, PM_CLASS_INTEGER, "add"},
                             [PM_OP_SUB] = {PM_CLASS_ADD, PM_CLASS_INTEGER, "sub"},
                             [PM_OP_MUL] = {PM_CLASS_MULTIPLY, PM_CLASS_INTEGER_MULTIPLY, "mul"},
                             [PM_OP_DIV] = {PM_CLASS_DIVIDE, PM_CLASS_INTEGER_DIVIDE, "div"},
                             [PM_OP_MOD] = {PM_CLASS_DIVIDE, PM_CLASS_INTEGER_DIVIDE, "div"},
                             [PM_OP_MIN] = {PM_CLASS_ADD, PM_CLASS_INTEGER, "min"},
                             [PM_OP_MAX] = {PM_CLASS_ADD, PM_CLASS_INTEGER, "max"},
                             [PM_OP_CALL] = {PM_CLASS_SQRT, PM_CLASS_SQRT, "sqrt"}};

/* A truth value is as wide as what was compared. */
static uint32_t bytes_of(const pm_recipe *recipe, const pm_step *step) {
  while (PM_TYPE_KIND(step->type) == PM_BOOL && step->op != PM_OP_LOAD && step->in[0])
    step = step->in[0];
  return recipe->narrowed && recipe->narrowed[step->ref] ? sizeof(float)
                                                         : PM_TYPE_BYTES(step->type);
}

uint32_t pm_body_lanes(const pm_loop_body *body, const pm_recipe *recipe) {
  uint32_t least = sizeof(double);
  PM_EACH(step, body->steps)
    if (pm_works_p(*step) && PM_TYPE_KIND((*step)->type) != PM_BOOL &&
        bytes_of(recipe, *step) < least)
      least = bytes_of(recipe, *step);
  return recipe->dialect.vector_bytes / least;
}

/* Returns the registers that the value of STEP takes. */
static double parts_of(const assembler *a, const pm_step *step) {
  double bytes = (double)a->lanes * bytes_of(a->recipe, step);
  return a->lanes > 1 ? ceil(bytes / a->recipe->dialect.vector_bytes) : 1;
}

static pm_operands operands_of(const assembler *a, const pm_step *step, bool packed) {
  return (pm_operands){&a->recipe->dialect, bytes_of(a->recipe, step), packed && a->lanes > 1};
}

static uint32_t add(assembler *a, pm_form form, double count) {
  *PM_PUSH(a->arena, a->version.insns) =
      (pm_insn){.form = a->function->forms.count, .weight = count * a->copies};
  *PM_PUSH(a->arena, a->function->forms) = form;
  return a->version.insns.count - 1;
}

static uint32_t add_typical(assembler *a, pm_class kind, double count) {
  return add(a, pm_typical_form(kind), count);
}

static void link_as(assembler *a, uint32_t user, uint32_t edge, bool addend) {
  pm_insn *insn = &a->version.insns.at[user];
  *PM_PUSH(a->arena, insn->edges) = edge;
  insn->addend = addend ? edge + 1 : insn->addend;
}

/* Makes the instruction USER wait for PRODUCER, and returns it. */
static uint32_t after(assembler *a, uint32_t producer, uint32_t user) {
  link_as(a, user, PM_EDGE(producer, 0U, PM_EDGE_DATA), false);
  return user;
}

static void use_as(assembler *a, uint32_t user, const pm_step *step, pm_edge_kind kind,
                   bool addend) {
  if (!step || !pm_works_p(step))
    return;
  uint32_t made = a->made[step->index];
  if (made)
    link_as(a, user, PM_EDGE(made - 1, 0U, kind), addend);
  else if (step->fed_by)
    *PM_PUSH(a->arena, a->loose) = (loose_end){user, step, addend};
}

/* Makes the instruction USER wait for the value of STEP, and returns it. */
static uint32_t use(assembler *a, const pm_step *step, uint32_t user) {
  use_as(a, user, step, PM_EDGE_DATA, false);
  return user;
}

static pm_manner manner_of(const assembler *a, const pm_step *step) {
  uint32_t members;
  return pm_manner_of(a->body, a->recipe, step, &members);
}

static pm_form move_form(const assembler *a, const pm_step *step, bool packed, bool store) {
  pm_operands on = {&a->recipe->dialect, PM_TYPE_BYTES(step->type), packed && a->lanes > 1};
  return on.packed && step->conditional && step->access
             ? pm_masked_form(a->arena, on, store)
             : pm_move_form(a->arena, on, !on.packed && !pm_real_step_p(step), store);
}

/* Loads the value of STEP, or stores VALUE, and returns the last instruction. */
static uint32_t add_move(assembler *a, const pm_step *step, bool store, const pm_step *value) {
  uint32_t members = 1;
  pm_manner manner = a->lanes > 1 ? pm_manner_of(a->body, a->recipe, step, &members) : PM_DENSE;
  double parts = parts_of(a, step), moves = parts, shuffles = 0;
  if (manner == PM_BY_ELEMENT) {
    moves = a->lanes;
    shuffles = a->lanes - parts;
  } else if (manner == PM_INTERLEAVED) {
    double group = pm_step_stride(a->body, step) / PM_TYPE_BYTES(step->type);
    moves = parts * group / members;
    shuffles = a->records && members == group ? 0 : parts * fmax(log2(group), moves / parts - 1);
    /* On x86, the shuffles that part pairs of doubles load their operands again. */
    if (!store && shuffles > 0 && group == 2 && a->recipe->dialect.x86 &&
        PM_TYPE_BYTES(step->type) == sizeof(double))
      moves = parts * group;
  } else if (a->lanes > 1 && step->access && pm_step_stride(a->body, step) < 0) {
    shuffles = parts;
  }
  if (step->gathers && a->lanes > 1) {
    use(a, step->in[0], add_typical(a, PM_CLASS_CONVERT, a->lanes));
    add_typical(a, PM_CLASS_INTEGER, a->lanes);
  }
  if (store && shuffles > 0)
    use(a, value, add_typical(a, PM_CLASS_SHUFFLE, shuffles));
  uint32_t move = add(a, move_form(a, step, manner != PM_BY_ELEMENT, store), moves);
  if (step->gathers)
    use_as(a, move, step->in[0], PM_EDGE_ADDRESS, false);
  if (store)
    return use(a, value, move);
  return shuffles > 0 ? after(a, move, add_typical(a, PM_CLASS_SHUFFLE, shuffles)) : move;
}

/* Returns the name of the floating-point instruction for STEP, or NULL. */
static const char *name_of(const pm_step *step) {
  bool plain = step->op != PM_OP_CALL || step->routine == PM_ROUTINE_ROOT;
  return plain && pm_real_step_p(step) ? operations[step->op].name : NULL;
}

static pm_class class_of(const assembler *a, const pm_step *step) {
  if (step->routine == PM_ROUTINE_ROUNDING)
    return PM_CLASS_CONVERT;
  if (pm_compares_p(step) && pm_real_step_p(step->in[0]))
    return PM_CLASS_ADD;
  if (pm_real_step_p(step))
    return name_of(step) ? operations[step->op].real : PM_CLASS_VECTOR;
  pm_class kind = operations[step->op].name ? operations[step->op].integer : PM_CLASS_INTEGER;
  if (a->lanes == 1)
    return kind;
  return kind == PM_CLASS_INTEGER            ? PM_CLASS_VECTOR
         : kind == PM_CLASS_INTEGER_MULTIPLY ? PM_CLASS_MULTIPLY
                                             : kind;
}

/* Whether STEP is part of a sum that takes the lanes of a vector one by one. */
static bool by_lane_p(const assembler *a, const pm_step *step) {
  return step->sums && a->lanes > 1 && !a->recipe->reorders;
}

/* Returns the multiplication that the addition STEP could be fused with, or NULL. */
static pm_step *fused_product(const assembler *a, const pm_step *step) {
  if (!a->fuses || !pm_real_step_p(step) || by_lane_p(a, step) ||
      (step->op != PM_OP_ADD && step->op != PM_OP_SUB))
    return NULL;
  for (int side = 1; side >= 0; side--) {
    pm_step *product = step->in[side];
    if (pm_works_p(product) && product->uses == 1 && product->op == PM_OP_MUL)
      return product;
  }
  return NULL;
}

/* Fills SOURCES with the operands of the instruction for STEP, and returns their number. */
static uint32_t sources_of(const assembler *a, const pm_step *step, const pm_step **sources) {
  const pm_step *product = fused_product(a, step);
  uint32_t count = 0;
  for (; count < PM_STEP_INPUTS && step->in[count]; count++)
    sources[count] = (product ? product : step)->in[count];
  if (product)
    sources[count++] = step->in[step->in[0] == product];
  return count;
}

/* Returns the load that the instruction for STEP takes straight from memory, or NULL.  SSE's
   vector operations cannot, since they need aligned addresses. */
static const pm_step *folded_load(const assembler *a, const pm_step *step) {
  const pm_dialect *dialect = &a->recipe->dialect;
  const pm_step *sources[PM_STEP_INPUTS];
  if (!dialect->x86 || !name_of(step) || (a->lanes > 1 && !dialect->three_operands) ||
      by_lane_p(a, step))
    return NULL;
  for (uint32_t i = sources_of(a, step, sources); i-- > 0;) {
    const pm_step *load = sources[i];
    if (pm_works_p(load) && load->op == PM_OP_LOAD && load->uses == 1 && !load->fed_by &&
        (a->lanes == 1 || (manner_of(a, load) == PM_DENSE && !load->conditional)))
      return load;
  }
  return NULL;
}

/* GCC puts off fusing while all that it could fuse is one carried sum. */
static bool fuses_p(assembler *a) {
  a->fuses = a->recipe->dialect.fma;
  bool others = !a->recipe->dialect.adds_apart || a->copies > 1 || a->body->sums != 1;
  PM_EACH(step, a->body->steps)
    others |= pm_works_p(*step) && !(*step)->sums && fused_product(a, *step);
  return a->fuses && others;
}

static void find_merged(assembler *a) {
  for (uint32_t i = a->body->steps.count; i-- > 0;) {
    const pm_step *step = a->body->steps.at[i];
    if (!pm_works_p(step) || a->merged[i])
      continue;
    a->records |= step->op == PM_OP_STORE && manner_of(a, step) == PM_INTERLEAVED;
    const pm_step *parts[] = {fused_product(a, step), folded_load(a, step)};
    for (size_t k = 0; k < PM_COUNT_OF(parts); k++)
      if (parts[k])
        a->merged[parts[k]->index] = true;
  }
}

/* On x86, GCC's register allocator loads a vector again for a second use, unless a store comes
 * between or it has a third.
 */
static bool loaded_again_p(const assembler *a, const pm_step *step) {
  return a->lanes > 1 && a->recipe->dialect.x86 && step->op == PM_OP_LOAD && step->uses == 2 &&
         !step->conditional && !step->spans_store && manner_of(a, step) == PM_DENSE;
}

static void add_copy(assembler *a, const pm_step *step) {
  add(a, (pm_form){.text = "movapd xmm,xmm", .kind = PM_CLASS_MOVE}, parts_of(a, step));
}

static uint32_t add_operation(assembler *a, const pm_step *step) {
  const pm_step *sources[PM_STEP_INPUTS];
  uint32_t count = sources_of(a, step, sources);
  const pm_step *folded = folded_load(a, step);
  bool overwrites = a->recipe->dialect.three_operands || count < 2;
  for (uint32_t i = 0; i < count; i++)
    overwrites |= pm_works_p(sources[i]) && sources[i] != folded &&
                  (sources[i]->uses == 1 || loaded_again_p(a, sources[i]));
  if (!overwrites)
    add_copy(a, step);
  bool fma = fused_product(a, step);
  pm_class kind = fma ? PM_CLASS_FMA : class_of(a, step);
  uint32_t insn =
      add(a,
          name_of(step) ? pm_arithmetic_form(a->arena, operands_of(a, step, true), kind,
                                             fma ? "fmadd" : name_of(step), count, folded)
                        : pm_typical_form(kind),
          parts_of(a, step));
  for (uint32_t i = 0; i < count; i++)
    use_as(a, insn, sources[i], PM_EDGE_DATA, fma && i + 1 == count);
  if (folded && folded->gathers)
    use_as(a, insn, folded->in[0], PM_EDGE_ADDRESS, false);
  return insn;
}

static uint32_t add_lanes_in_turn(assembler *a, const pm_step *step) {
  pm_form form = pm_arithmetic_form(a->arena, operands_of(a, step, false), class_of(a, step),
                                    name_of(step), 2, false);
  add_typical(a, PM_CLASS_SHUFFLE, a->lanes - parts_of(a, step));
  uint32_t insn = use(a, step->in[0], use(a, step->in[1], add(a, form, 1)));
  for (uint32_t lane = 1; lane < a->lanes; lane++)
    insn = after(a, insn, add(a, form, 1));
  return insn;
}

/* A scalar real is picked from a table of two, as GCC would make a branch of anything else. */
static uint32_t add_pick(assembler *a, const pm_step *step) {
  for (int side = 1; side <= 2; side++)
    if (pm_works_p(step->in[side]))
      use(a, step->in[side], add(a, move_form(a, step, false, true), 1));
  uint32_t index = use(a, step->in[0], add_typical(a, PM_CLASS_INTEGER, 2));
  uint32_t load = after(a, index, add(a, move_form(a, step, false, false), 1));
  return use(a, step->in[1], use(a, step->in[2], load));
}

/* Without blends, a selection is an AND, an AND-NOT and an OR; one AND if a side is zero. */
static uint32_t add_selection(assembler *a, const pm_step *step) {
  const pm_dialect *dialect = &a->recipe->dialect;
  bool general = a->lanes == 1 && !pm_real_step_p(step), zero = false;
  if (a->recipe->selects && a->lanes == 1 && !general && dialect->x86)
    return add_pick(a, step);
  for (int side = 1; side <= 2; side++)
    zero |= step->in[side]->op == PM_OP_CONST &&
            (step->in[side]->number == 0 || !step->in[side]->node->value);
  bool single = general || zero || !dialect->x86 || dialect->level >= PM_SSE4_LEVEL;
  double parts = parts_of(a, step);
  uint32_t insn =
      add_typical(a, general ? PM_CLASS_INTEGER : PM_CLASS_VECTOR, single ? parts : 2 * parts);
  for (int i = 0; i < PM_STEP_INPUTS; i++)
    use(a, step->in[i], insn);
  if (single)
    return insn;
  add_copy(a, step);
  return after(a, insn, add_typical(a, PM_CLASS_VECTOR, parts));
}

static uint32_t add_call(assembler *a, const pm_step *step) {
  pm_form form =
      pm_call_form(a->arena, operands_of(a, step, true), step->node->name, step->in[1] ? 2 : 1);
  return use(a, step->in[0], use(a, step->in[1], add(a, form, parts_of(a, step))));
}

/* Returns 1 + the instruction that has the converted value, or 0. */
static uint32_t add_conversion(assembler *a, const pm_step *step) {
  const pm_step *source = step->in[0];
  bool real = pm_real_step_p(step);
  bool converts = pm_real_step_p(source) != real ||
                  (real && bytes_of(a->recipe, source) != bytes_of(a->recipe, step));
  double parts = fmax(parts_of(a, source), parts_of(a, step));
  double shuffles = fabs(parts_of(a, source) - parts_of(a, step));
  uint32_t made = pm_works_p(source) ? a->made[source->index] : 0;
  if (!converts && shuffles == 0 && (made || !pm_works_p(source) || !source->fed_by))
    return made;
  if (converts && shuffles > 0)
    use(a, source, add_typical(a, PM_CLASS_SHUFFLE, shuffles));
  pm_class kind = converts ? PM_CLASS_CONVERT : shuffles > 0 ? PM_CLASS_SHUFFLE : PM_CLASS_MOVE;
  return 1 + use(a, source, add_typical(a, kind, parts));
}

/* Whether the carried value STEP is kept in a register. */
static bool in_register_p(const assembler *a, const pm_step *step) {
  return step->fed_by && !step->in_memory &&
         (!step->access || step->distance == 1 || pm_step_stride(a->body, step) == 0);
}

/* A scalar store that no longer has its branch picks the old value where the condition fails. */
static uint32_t add_store(assembler *a, const pm_step *step) {
  if (step->guard && a->recipe->selects && a->lanes == 1 && !step->gathers) {
    add(a, move_form(a, step, false, true), 2);
    use(a, step->guard, add_typical(a, PM_CLASS_INTEGER, 2));
    add(a, move_form(a, step, false, false), 2);
  }
  return add_move(a, step, true, step->in[1]);
}

static uint32_t add_step(assembler *a, const pm_step *step) {
  if (in_register_p(a, step))
    return 0;
  if (step->routine >= PM_ROUTINE_VECTOR)
    return 1 + add_call(a, step);
  switch (step->op) {
  case PM_OP_PHI:
    return 1 + (step->in_memory
                    ? add_move(a, step, false, NULL)
                    : add_typical(a, a->lanes > 1 ? PM_CLASS_VECTOR : PM_CLASS_INTEGER, 1));
  case PM_OP_LOAD: {
    uint32_t load = add_move(a, step, false, NULL);
    if (loaded_again_p(a, step))
      add(a, move_form(a, step, true, false), parts_of(a, step));
    if (step->fed_by && step->distance <= PM_MAX_EDGE_DISTANCE)
      *PM_PUSH(a->arena, a->loose) = (loose_end){load, step, false};
    return 1 + load;
  }
  case PM_OP_STORE:
    return 1 + add_store(a, step);
  case PM_OP_SELECT:
    return 1 + add_selection(a, step);
  case PM_OP_CONVERT:
  case PM_OP_BITCAST:
  case PM_OP_GUARD:
    return add_conversion(a, step);
  default:
    return step->op == PM_OP_NOT && PM_TYPE_KIND(step->type) == PM_BOOL ? add_conversion(a, step)
           : by_lane_p(a, step) ? 1 + add_lanes_in_turn(a, step)
                                : 1 + add_operation(a, step);
  }
}

static void tie_loose_ends(assembler *a) {
  PM_EACH(end, a->loose) {
    const pm_step *feeder = end->carried->fed_by;
    uint32_t made = pm_works_p(feeder) ? a->made[feeder->index] : 0;
    pm_edge_kind kind = in_register_p(a, end->carried) ? PM_EDGE_DATA : PM_EDGE_MEMORY;
    if (made)
      link_as(a, end->user, PM_EDGE(made - 1, end->carried->distance, kind), end->addend);
  }
}

static void add_spills(assembler *a) {
  double *parts = PM_NEW(a->arena, double, a->body->steps.count);
  PM_EACH(each, a->body->steps)
    if ((*each)->needed && !a->merged[(*each)->index] && (a->lanes > 1 || pm_real_step_p(*each)))
      parts[(*each)->index] = parts_of(a, *each);
  pm_spills spills = pm_spills_of(a->arena, a->body, &a->recipe->dialect, parts);
  pm_operands on = {&a->recipe->dialect, sizeof(double), a->lanes > 1};
  if (spills.loads > 0)
    add(a, pm_move_form(a->arena, on, false, false), spills.loads);
  if (spills.stores > 0)
    add(a, pm_move_form(a->arena, on, false, true), spills.stores);
  on.packed = false;
  if (spills.pointers > 0)
    add(a, pm_move_form(a->arena, on, true, false), spills.pointers / a->copies);
}

/* Adds a counter, a pointer for each stride that is long or unknown, and the test. */
static void add_control(assembler *a) {
  double once = 1.0 / a->copies;
  pm_map arrays = {0};
  PM_EACH(each, a->body->steps)
    if (pm_works_p(*each) && manner_of(a, *each) != PM_DENSE && !(*each)->gathers &&
        pm_step_stride(a->body, *each) != 0)
      pm_map_add(a->arena, &arrays, (*each)->unknown_stride ? (*each)->access->array + 1 : 1);
  if (arrays.count)
    add_typical(a, PM_CLASS_INTEGER, arrays.count * once);
  uint32_t counter = add_typical(a, PM_CLASS_INTEGER, once);
  link_as(a, counter, PM_EDGE(counter, 1U, PM_EDGE_DATA), false);
  uint32_t test = after(a, counter, add_typical(a, PM_CLASS_INTEGER, once));
  after(a, test, add_typical(a, PM_CLASS_BRANCH, once));
}

pm_version pm_assemble(pm_arena *arena, pm_function *function, const pm_loop_body *body,
                       const pm_recipe *recipe, uint32_t lanes, uint32_t copies) {
  uint32_t count = body->steps.count;
  assembler a = {.arena = arena,
                 .function = function,
                 .body = body,
                 .recipe = recipe,
                 .lanes = lanes,
                 .copies = copies,
                 .version = {.iterations_per_pass = lanes * copies,
                             .frequency = 1,
                             .transforms = lanes > 1 ? PM_VECTORISED : 0,
                             .lanes = lanes > 1 ? lanes : 0},
                 .made = PM_NEW(arena, uint32_t, count),
                 .merged = PM_NEW(arena, bool, count)};
  a.fuses = fuses_p(&a);
  find_merged(&a);
  for (uint32_t i = 0; i < count; i++)
    if (pm_works_p(body->steps.at[i]) && !a.merged[i])
      a.made[i] = add_step(&a, body->steps.at[i]);
  PM_EACH(step, body->steps)
    if (pm_works_p(*step) && (*step)->in_memory)
      add_move(&a, *step, true, (*step)->fed_by);
  tie_loose_ends(&a);
  add_spills(&a);
  add_control(&a);
  return a.version;
}
