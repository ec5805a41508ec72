/* GCC cannot be asked what it would make of a changed loop, so the body is assembled here, from the
   facts (body.c, assemble.c).  It is vectorised where GCC's flags and the body allow
   (vectoriser.c), with narrower loops for the remainder.

   The new code is often tidier than GCC's, so it is compared with the faster of GCC's and the
   unchanged body assembled alike.  If those take 4 and 3 cycles, and the changed body 2, the
   speedup is 1.5.  A loop that stays scalar keeps what made it slower, and saves only the 1 cycle.
   Where GCC's code is the tidier, a change loses no more than against the body assembled alike. */
#include "advice/change/recode.h"

#include "base/number.h"

#include <math.h>

/* Of SSE and of Neon, which also stands for SVE; and of AVX-512. */
enum { BASE_VECTOR_BYTES = 16, WIDEST_VECTOR_BYTES = 64 };
/* The instructions that GCC puts around a vector loop: to divide the trips, to test a pair of
   arrays, and to combine the lanes of a sum. */
enum { COUNTING_INSNS = 12, TESTING_INSNS = 4, COMBINING_INSNS = 4 };

/* What vectors may do to a loop that is too short or too crowded for them.  On a Zen 5, red-black
   stencils over 17 to 36 rows had speedups from this to 0.95. */
static const double least_unfit_speedup = 0.75;

static pm_dialect dialect_of(const pm_variant *variant) {
  const pm_code_options *options = &variant->function.options;
  uint32_t bytes = options->avx_bytes;
  bool x86 = pm_x86_p(variant->machine), fused = !x86 || options->x86_level >= PM_AVX2_LEVEL;
  bool avx = x86 && bytes >= BASE_VECTOR_BYTES && bytes <= WIDEST_VECTOR_BYTES;
  /* -mavx2 alone does not bring FMA, but every -march with AVX2 does. */
  fused &= !x86 || options->march;
  PM_EACH(form, variant->function.forms)
    fused |= form->kind == PM_CLASS_FMA;
  return (pm_dialect){.x86 = x86,
                      .three_operands = avx || !x86,
                      .fma = fused && options->contracts,
                      .adds_apart =
                          bytes < WIDEST_VECTOR_BYTES &&
                          pm_starts_with(options->tune ? options->tune : options->march, "znver"),
                      .level = avx && !options->x86_level ? PM_AVX2_LEVEL : options->x86_level,
                      .vector_bytes = avx ? bytes : BASE_VECTOR_BYTES};
}

/* Returns the recipe for VARIANT, whose code is still that of the subject. */
static pm_recipe recipe_of(const pm_subject *subject, const pm_variant *variant) {
  const pm_code_options *options = &variant->function.options;
  const pm_code *code = subject->code;
  bool simd = variant->workload.nest->loops.at[variant->loop].flags & PM_LOOP_SIMD;
  pm_recipe recipe = {.dialect = dialect_of(variant),
                      .vectorised = code->main->lanes > 0,
                      .reorders = options->reorders || simd,
                      .forced = simd,
                      .tests_strides = options->peels || code->transforms & PM_UNIT_STRIDE};
  recipe.reloads =
      !recipe.vectorised && !subject->nest->fortran && !variant->unaliased && pm_leaf_p(subject);
  if (recipe.vectorised && code->core.vector_bytes > recipe.dialect.vector_bytes)
    recipe.dialect.vector_bytes = code->core.vector_bytes;
  return recipe;
}

pm_variant *pm_unchanged(const pm_subject *subject) {
  pm_variant *variant = pm_vary(subject->arena, subject->timed, subject->loop);
  variant->function.options = *subject->options;
  variant->unaliased = subject->unaliased;
  return variant;
}

pm_recipe pm_recipe_as_compiled(const pm_subject *subject) {
  return recipe_of(subject, pm_unchanged(subject));
}

bool pm_would_vectorise_p(const pm_subject *subject, pm_variant *variant, bool checks) {
  if (subject->options->vectoriser != PM_VECTORISES_WHOLE)
    return subject->options->vectoriser == PM_VECTORISES_ALL;
  const pm_poly *trips =
      subject->analysis->loops[pm_running_loop(variant->workload.nest, variant->loop)].trips;
  uint32_t narrowest = sizeof(double);
  PM_EACH(access, pm_shape_of(&variant->workload.shapes, variant->loop)->accesses)
    narrowest = access->access->bytes < narrowest ? access->access->bytes : narrowest;
  return !checks && fmod(pm_number_of(trips) * narrowest, dialect_of(variant).vector_bytes) == 0;
}

/* What GCC has done already, it can do again. */
static bool vectorisable_p(const pm_variant *variant, const pm_loop_body *body,
                           const pm_recipe *recipe) {
  bool done = variant->code.main->lanes > 0 &&
              pm_running_loop(variant->workload.nest, variant->loop) == variant->loop;
  return recipe->vectorised && !body->in_order &&
         (done || !pm_body_hindrances(variant, body, recipe));
}

/* Whether scalar code for BODY is a straight line, as the assembler writes it. */
static bool straight_p(const pm_variant *variant, const pm_loop_body *body,
                       const pm_recipe *recipe) {
  const pm_dialect *dialect = &recipe->dialect;
  bool calls =
      (body->routines >> PM_ROUTINE_VECTOR && (recipe->narrowed || recipe->partial_results)) ||
      (dialect->x86 && pm_calls_p(body, PM_ROUTINE_EXTREME) && !variant->function.options.finite) ||
      (dialect->x86 && pm_calls_p(body, PM_ROUTINE_ROUNDING) && dialect->level < PM_SSE4_LEVEL);
  bool counted = variant->workload.analysis->loops[variant->loop].trips;
  return !calls && (recipe->selects || (counted && !body->masks &&
                                        !(body->branches && variant->code.core.branches > 0)));
}

static void add_remainder(pm_variant *variant, pm_loop *facts, const pm_loop_body *body,
                          const pm_recipe *recipe, uint32_t lanes) {
  pm_version *version = &facts->versions.at[facts->versions.count++];
  *version = pm_assemble(variant->arena, &variant->function, body, recipe, lanes, 1);
  version->transforms |= PM_REMAINDER;
}

static bool write_body(pm_variant *variant, const pm_loop_body *body, const pm_recipe *recipe) {
  uint32_t lanes = vectorisable_p(variant, body, recipe) ? pm_body_lanes(body, recipe) : 1;
  uint32_t copies = recipe->partial_results > lanes ? recipe->partial_results / lanes : 1;
  if ((recipe->partial_results && (body->in_order || recipe->partial_results < lanes)) ||
      (lanes == 1 && !straight_p(variant, body, recipe)))
    return false;
  pm_loop *facts = &pm_edit_loops(variant)[variant->loop];
  facts->versions.at = PM_NEW(variant->arena, pm_version, 3);
  facts->versions.count = 1;
  facts->remainder_step = 0;
  *facts->versions.at =
      pm_assemble(variant->arena, &variant->function, body, recipe, lanes, copies);
  if (lanes > 1 && !recipe->partial_results && recipe->dialect.vector_bytes > BASE_VECTOR_BYTES) {
    pm_recipe narrower = *recipe;
    narrower.dialect.vector_bytes /= 2;
    add_remainder(variant, facts, body, &narrower, lanes / 2);
  }
  if (lanes * copies > 1)
    add_remainder(variant, facts, body, recipe, 1);
  pm_choose_code_again(variant);
  return true;
}

/* Whether the machine loop of VARIANT is all of its source loop, and no more. */
static bool whole_p(const pm_variant *variant) {
  int parent = variant->workload.analysis->loops[variant->loop].parent;
  return !variant->code.library && !(variant->code.transforms & PM_DISTRIBUTED) &&
         !(parent >= 0 && variant->workload.nest->loops.at[parent].jam > 1);
}

bool pm_recode(pm_variant *variant, const pm_recipe *recipe) {
  pm_loop_body body;
  return whole_p(variant) && pm_read_body(variant, recipe->reloads, &body) &&
         write_body(variant, &body, recipe);
}

/* Returns those of the unchanged body written anew, or NaN. */
static double plain_cycles(const pm_subject *subject) {
  pm_variant *variant = pm_unchanged(subject);
  pm_recipe recipe = recipe_of(subject, variant);
  return pm_recode(variant, &recipe) ? pm_variant_cycles(variant) : NAN;
}

double pm_fair_cycles(const pm_subject *subject) {
  return fmin(subject->cycles, plain_cycles(subject));
}

/* A branch whose odds are guessed may be foreseen, and may skip half of what it is taken to run. */
double pm_least_cycles(const pm_subject *subject) {
  pm_variant *variant = pm_unchanged(subject);
  pm_core_time all = variant->code.core;
  if (!(all.branches > 0))
    return subject->cycles;
  variant->code.missed.likely = variant->code.missed.least;
  if (all.slots > 0 && pm_guesses_branches_p(subject->workload, subject->loop, &all)) {
    pm_core_time_add(&variant->code.core, -pm_min(1, all.optional_slots / all.slots) / 2, &all);
    variant->code.core.calls = all.calls - all.optional_calls / 2;
  }
  return fmin(subject->cycles, pm_variant_cycles(variant));
}

/* Gives VARIANT the subject's code again. */
static void restore_code(const pm_subject *subject, pm_variant *variant) {
  const pm_variant *old = pm_unchanged(subject);
  pm_edit_loops(variant)[variant->loop].versions = subject->nest->loops.at[variant->loop].versions;
  variant->code = old->code;
  variant->splits = old->splits;
  variant->setup_cycles = old->setup_cycles;
}

static void set_price(const pm_subject *subject, pm_variant *variant, pm_proposal *out) {
  double plain = plain_cycles(subject), fair = fmin(subject->cycles, plain);
  double cycles = pm_variant_cycles(variant);
  bool was_vector = subject->code->main->lanes > 0, is_vector = variant->code.main->lanes > 0;
  out->after = variant;
  if (was_vector == is_vector && cycles > fair && plain > subject->cycles) {
    out->speedup = out->least = fmin(1, plain / cycles);
    if (cycles <= plain)
      restore_code(subject, variant);
    return;
  }
  out->speedup = is_vector ? fair / cycles : subject->cycles / (subject->cycles - fair + cycles);
  out->least = variant->code.core.branches > 0
                   ? out->speedup
                   : fmin(out->speedup, pm_least_cycles(subject) / cycles);
}

pm_variant *pm_price_recoded(const pm_subject *subject, const pm_recipe *recipe, pm_proposal *out) {
  pm_variant *variant = pm_unchanged(subject);
  if (!subject->options->optimises || !pm_recode(variant, recipe) ||
      (subject->code->main->lanes > 1 && recipe->vectorised && variant->code.main->lanes <= 1 &&
       subject->shape->trips[subject->level] >= WIDEST_VECTOR_BYTES))
    return NULL;
  set_price(subject, variant, out);
  return variant;
}

static uint32_t hindrances_of(const pm_subject *subject, const pm_variant *variant,
                              const pm_loop_body *body, uint32_t *tests) {
  pm_recipe recipe = recipe_of(subject, variant);
  uint32_t found = pm_body_hindrances(variant, body, &recipe);
  return found & PM_HINDERED_BY_BODY
             ? found
             : found | pm_loop_hindrances(subject, variant, body, &recipe, tests);
}

/* Whether it is known why GCC has left the subject scalar. */
static bool understood_p(const pm_subject *subject) {
  pm_variant *variant = pm_unchanged(subject);
  pm_loop_body body;
  uint32_t tests;
  return pm_read_body(variant, false, &body) &&
         pm_explains_refusal_p(subject, hindrances_of(subject, variant, &body, &tests));
}

static bool vectorise(const pm_subject *subject, pm_variant *variant, const pm_loop_body *body,
                      pm_recipe recipe) {
  uint32_t tests = 0;
  if (!understood_p(subject))
    return false;
  pm_edit_loops(variant)[variant->loop].refusal.words = NULL; /* it was of other options */
  if (hindrances_of(subject, variant, body, &tests))
    return false;
  recipe.vectorised = true;
  double insns = COUNTING_INSNS + TESTING_INSNS * tests + COMBINING_INSNS * body->sums;
  PM_EACH(step, body->steps)
    insns += (*step)->needed && !(*step)->varies;
  variant->setup_cycles += insns / variant->machine->issue_width;
  return write_body(variant, body, &recipe);
}

static uint32_t count_divisions(const pm_loop_body *body) {
  uint32_t count = 0;
  PM_EACH(step, body->steps)
    count += pm_works_p(*step) && ((*step)->op == PM_OP_DIV || (*step)->op == PM_OP_CALL);
  return count;
}

/* Whether a loop that stays scalar or vectorised gets other instructions for BODY by RECIPE. */
static bool feels_p(const pm_subject *subject, const pm_variant *variant, const pm_loop_body *body,
                    const pm_recipe *recipe) {
  pm_recipe old = pm_recipe_as_compiled(subject);
  pm_loop_body before;
  if (old.dialect.fma != recipe->dialect.fma || old.reloads != recipe->reloads ||
      (old.vectorised && (old.dialect.vector_bytes != recipe->dialect.vector_bytes ||
                          (body->sums && old.reorders != recipe->reorders))))
    return true;
  return variant->function.options.fast_math != subject->options->fast_math &&
         pm_read_body(pm_unchanged(subject), false, &before) &&
         count_divisions(&before) != count_divisions(body);
}

/* Gives VARIANT the code that GCC would; returns false if that is taken to be what it has. */
static bool compile(const pm_subject *subject, pm_variant *variant) {
  pm_recipe recipe = recipe_of(subject, variant);
  pm_loop_body body;
  if (!subject->options->optimises || !whole_p(variant) ||
      subject->code->transforms & PM_FULLY_UNROLLED || !pm_read_body(variant, false, &body))
    return false;
  /* A loop may have vector code that its trips are too few for. */
  bool scalar = !recipe.vectorised && !(subject->code->transforms & PM_VECTORISED);
  if (scalar && vectorise(subject, variant, &body, recipe))
    return true;
  if (feels_p(subject, variant, &body, &recipe) && !(recipe.vectorised && body.in_order) &&
      pm_recode(variant, &recipe))
    return true;
  if (!scalar || !pm_calls_p(&body, PM_ROUTINE_EXTREME) ||
      variant->function.options.finite == subject->options->finite)
    return false;
  pm_inline_extremes(variant);
  return true;
}

/* Whether the vector code of VARIANT must part its loads, and lacks registers for its rows.  GCC
   then spills far more than the assembler does. */
static bool crowded_p(const pm_subject *subject, const pm_variant *variant) {
  pm_recipe recipe = recipe_of(subject, variant);
  pm_loop_body body;
  uint32_t members;
  if (pm_read_body(variant, false, &body) &&
      pm_spilled_pointers(variant->arena, &body, &recipe.dialect) > 0)
    PM_EACH(step, body.steps)
      if (pm_works_p(*step) && (*step)->op == PM_OP_LOAD &&
          pm_manner_of(&body, &recipe, *step, &members) == PM_INTERLEAVED)
        return true;
  return false;
}

void pm_price_compiled(const pm_subject *subject, pm_variant *variant, pm_proposal *out) {
  out->speedup = out->least = 1;
  out->after = variant;
  /* Its inner loops may have been unrolled by an earlier change. */
  for (uint32_t inner = subject->loop + 1; inner < subject->analysis->loops[subject->loop].end;
       inner++)
    if (subject->study->nest->loops.at[inner].versions.count)
      out->covers = subject->loop + 1;
  if (!compile(subject, variant))
    return;
  set_price(subject, variant, out);
  uint32_t lanes = variant->code.main->lanes;
  if (lanes > 1 && subject->code->main->lanes <= 1 &&
      (subject->shape->trips[subject->level] < 2 * lanes || crowded_p(subject, variant))) {
    out->speedup = fmin(out->speedup, 1);
    out->least = fmin(out->least, least_unfit_speedup);
  }
}

pm_variant *pm_price_options(const pm_subject *subject, const pm_code_options *options,
                             pm_proposal *out) {
  pm_variant *variant = pm_unchanged(subject);
  variant->function.options = *options;
  pm_price_compiled(subject, variant, out);
  return variant;
}
