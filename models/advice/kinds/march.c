/* use-march: compiles SSE code for the machine's AVX, with vectors of 32 bytes and, where the
   machine has it, FMA.  A vectorised polynomial then needs a quarter of the instructions.

   A machine stands for several chips: that of Ice Lake's clients also for Cannon Lake, which lacks
   some of their extensions.  So the flag names a chip only where the machine's file says that all
   of them can run its code.  Otherwise it asks for no more than the advice needs: x86-64-v3, or AVX
   alone.

   Limits: x86 only, and no AVX-512, which GCC seldom uses unasked. */
#include "advice/change/recode.h"

#include "machine/extensions.h"

enum { AVX_VECTOR_BYTES = 32, SSE_FLOPS = 4 /* at most, in a cycle */ };

/* Whether NAME, from -march or -mtune, is a chip that no shipped machine stands for, as Goldmont.
 */
static bool unknown_chip_p(const char *name) {
  return name && !pm_starts_with(name, "x86-64") && !pm_equal(name, "generic") &&
         !pm_equal(name, "intel") && !pm_catalogue_find(&pm_shipped, name);
}

/* Returns the machine's name for -march; NULL if it has none that the compiler takes. */
static const char *name_of(const pm_subject *subject) {
  /* The names that came after the oldest supported GCC. */
  static const struct {
    const char *name;
    uint32_t since;
  } recent[] = {{"znver4", 13}, {"znver5", 14}};
  const char *name = subject->machine->march;
  for (size_t i = 0; i < PM_COUNT_OF(recent); i++)
    if (pm_equal(name, recent[i].name) && subject->options->gcc < recent[i].since)
      return NULL;
  return name;
}

/* Whether nothing suggests that the chip lacks the AVX of its table. */
static bool has_avx_p(const pm_subject *subject) {
  const pm_machine *machine = subject->machine;
  return pm_table_find(machine->table, "vaddpd ymm,ymm,ymm") &&
         !pm_equal(machine->march, PM_NO_MARCH) && machine->flops_per_cycle > SSE_FLOPS &&
         !(subject->prediction->assumptions & PM_ASSUMES_FOREIGN_CODE) &&
         !(pm_generic_p(machine->name) &&
           (unknown_chip_p(subject->options->march) || unknown_chip_p(subject->options->tune)));
}

static bool fuses_p(const pm_subject *subject) {
  return subject->options->contracts && !(subject->machine->table->lacks >> PM_FMA & 1) &&
         pm_has_class_p(subject, PM_CLASS_MULTIPLY) && pm_has_class_p(subject, PM_CLASS_ADD);
}

void pm_apply_march(const pm_subject *subject, const pm_wide_change *change, pm_proposal *out) {
  (void)change;
  uint32_t lacks = subject->machine->table->lacks;
  pm_recipe recipe = pm_recipe_as_compiled(subject);
  if (!recipe.dialect.x86 || recipe.dialect.three_operands)
    return;
  recipe.dialect.three_operands = true;
  recipe.dialect.fma = fuses_p(subject);
  recipe.dialect.vector_bytes = AVX_VECTOR_BYTES;
  pm_variant *variant = pm_price_recoded(subject, &recipe, out);
  if (!variant) {
    out->after = variant = pm_unchanged(subject);
    out->speedup = 1;
  }
  variant->function.options.avx_bytes = AVX_VECTOR_BYTES;
  variant->function.options.x86_level = lacks >> PM_AVX2 & 1 ? 2 : 3;
}

void pm_propose_march(const pm_subject *subject, pm_proposal *out) {
  const pm_machine *machine = subject->machine;
  uint32_t lacks = machine->table->lacks;
  pm_recipe recipe = pm_recipe_as_compiled(subject);
  bool fuses = fuses_p(subject);
  if (!recipe.dialect.x86 || recipe.dialect.three_operands || !(recipe.vectorised || fuses) ||
      !has_avx_p(subject) || !pm_waits_for_core_p(subject))
    return;
  const char *name = name_of(subject);
  bool avx2 = !(lacks >> PM_AVX2 & 1);
  const char *march = name ? name : avx2 ? "x86-64-v3" : NULL;
  const char *flag = march ? pm_format(subject->arena, "-march=%s", march) : "-mavx";
  if ((march && pm_equal(march, subject->options->march)) ||
      (!avx2 && subject->prediction->flops == 0))
    return;
  pm_apply_march(subject, &out->wide, out);
  out->action = pm_format(subject->arena, "compile with %s, for %s", flag,
                          !fuses              ? "vectors of 32 bytes"
                          : recipe.vectorised ? "vectors of 32 bytes and FMA"
                                              : "FMA");
  *PM_PUSH(subject->arena, out->conditions) = name   ? "the program need not run on older CPUs"
                                              : avx2 ? "the program runs only on CPUs with AVX2"
                                                     : "the program runs only on CPUs with AVX";
}
