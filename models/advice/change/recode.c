/* GCC cannot be asked what it would make of a changed loop, so the body is assembled here, from the
   facts (body.c, assemble.c).  It is vectorised where GCC's flags and the body allow, with a scalar
   loop for the remainder.

   The new code is often tidier than GCC's, so it is compared with the faster of GCC's and the
   unchanged body assembled alike.  If those take 4 and 3 cycles, and the changed body 2, the
   speedup is 1.5. */
#include "advice/change/recode.h"

#include <math.h>

/* Of SSE and of Neon, which also stands for SVE; and of AVX-512. */
enum { BASE_VECTOR_BYTES = 16, WIDEST_VECTOR_BYTES = 64 };

/* Where GCC may fuse, its tuning can still keep it from that, as in the sums of a Zen 3.  So on x86
   it is taken to fuse only in a function where it has done so already. */
static pm_dialect dialect_of(const pm_subject *subject) {
  uint32_t bytes = subject->options->avx_bytes;
  bool x86 = pm_x86_p(subject->machine), fused = !x86;
  bool avx = x86 && bytes >= BASE_VECTOR_BYTES && bytes <= WIDEST_VECTOR_BYTES;
  PM_EACH(form, subject->timed->function->forms)
    fused |= form->kind == PM_CLASS_FMA;
  return (pm_dialect){.x86 = x86,
                      .three_operands = avx || !x86,
                      .fma = fused && subject->options->contracts,
                      .vector_bytes = avx ? bytes : BASE_VECTOR_BYTES};
}

pm_recipe pm_recipe_as_compiled(const pm_subject *subject) {
  const pm_code *code = subject->code;
  pm_recipe recipe = {.dialect = dialect_of(subject),
                      .vectorised = code->main->lanes > 1,
                      .reorders = subject->options->reorders ||
                                  subject->nest->loops.at[subject->loop].flags & PM_LOOP_SIMD,
                      .vector_roots = !subject->options->sets_errno || subject->nest->fortran};
  recipe.reloads = !recipe.vectorised && !subject->nest->fortran && !subject->unaliased &&
                   pm_leaf_p(subject);
  if (recipe.vectorised && code->core.vector_bytes > recipe.dialect.vector_bytes)
    recipe.dialect.vector_bytes = code->core.vector_bytes;
  return recipe;
}

bool pm_would_vectorise_p(const pm_subject *subject, pm_variant *variant, bool checks) {
  if (subject->options->vectoriser != PM_VECTORISES_WHOLE)
    return subject->options->vectoriser == PM_VECTORISES_ALL;
  const pm_poly *trips =
      subject->analysis->loops[pm_running_loop(variant->workload.nest, variant->loop)].trips;
  uint32_t narrowest = sizeof(double);
  PM_EACH(access, pm_shape_of(&variant->workload.shapes, variant->loop)->accesses)
    narrowest = access->access->bytes < narrowest ? access->access->bytes : narrowest;
  return !checks && fmod(pm_number_of(trips) * narrowest, dialect_of(subject).vector_bytes) == 0;
}

static bool vectorisable_p(const pm_loop_body *body, const pm_recipe *recipe) {
  return recipe->vectorised && !body->in_order && (!body->roots || recipe->vector_roots) &&
         (!body->real_reduction || recipe->reorders);
}

bool pm_recode(pm_variant *variant, const pm_recipe *recipe) {
  int parent = variant->workload.analysis->loops[variant->loop].parent;
  pm_loop_body body;
  if (variant->code.library || variant->code.transforms & PM_DISTRIBUTED ||
      (parent >= 0 && variant->workload.nest->loops.at[parent].jam > 1) ||
      !pm_read_body(variant, recipe->reloads, &body) || (recipe->partial_results && body.in_order))
    return false;
  uint32_t lanes = vectorisable_p(&body, recipe) ? pm_body_lanes(&body, recipe) : 1;
  uint32_t copies = recipe->partial_results > lanes ? recipe->partial_results / lanes : 1;
  if (recipe->partial_results && recipe->partial_results < lanes)
    return false;
  pm_version *versions = PM_NEW(variant->arena, pm_version, 2);
  pm_loop *facts = &pm_edit_loops(variant)[variant->loop];
  facts->versions.at = versions;
  facts->versions.count = 1;
  facts->remainder_step = 0;
  versions[0] = pm_assemble(variant->arena, &variant->function, &body, recipe, lanes, copies);
  if (lanes * copies > 1) {
    versions[facts->versions.count++] =
        pm_assemble(variant->arena, &variant->function, &body, recipe, 1, 1);
    versions[1].transforms |= PM_REMAINDER;
  }
  pm_choose_code_again(variant);
  return true;
}

pm_variant *pm_unchanged(const pm_subject *subject) {
  pm_variant *variant = pm_vary(subject->arena, subject->timed, subject->loop);
  variant->function.options = *subject->options;
  variant->unaliased = subject->unaliased;
  return variant;
}

/* Returns NaN if the body cannot be written. */
static double recoded_cycles(const pm_subject *subject, const pm_recipe *recipe) {
  pm_variant *variant = pm_unchanged(subject);
  return pm_recode(variant, recipe) ? pm_variant_cycles(variant) : NAN;
}

double pm_fair_cycles(const pm_subject *subject) {
  pm_recipe recipe = pm_recipe_as_compiled(subject);
  return fmin(subject->cycles, recoded_cycles(subject, &recipe));
}

double pm_recoded_speedup(const pm_subject *subject, const pm_recipe *recipe) {
  double cycles = subject->options->optimises ? recoded_cycles(subject, recipe) : NAN;
  return subject->cycles < PM_LEAST_SPEEDUP * cycles ? 0 : pm_fair_cycles(subject) / cycles;
}

pm_variant *pm_price_recoded(const pm_subject *subject, const pm_recipe *recipe, pm_proposal *out) {
  pm_variant *variant = pm_unchanged(subject);
  if (!subject->options->optimises || !pm_recode(variant, recipe))
    return NULL;
  out->speedup = pm_fair_cycles(subject) / pm_variant_cycles(variant);
  out->after = variant;
  return variant;
}
