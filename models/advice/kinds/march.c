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

/* Returns the value for -march; NULL if the flag is -mavx. */
static const char *march_of(const pm_subject *subject) {
  const char *name = name_of(subject);
  return name ? name : subject->machine->table->lacks >> PM_AVX2 & 1 ? NULL : "x86-64-v3";
}

void pm_apply_march(const pm_subject *subject, const pm_wide_change *change, pm_proposal *out) {
  (void)change;
  pm_code_options options = *subject->options;
  if (!pm_x86_p(subject->machine) || options.avx_bytes)
    return;
  options.avx_bytes = AVX_VECTOR_BYTES;
  options.x86_level = subject->machine->table->lacks >> PM_AVX2 & 1 ? 2 : 3;
  options.march = march_of(subject);
  pm_price_options(subject, &options, out);
}

static bool fuses_p(const pm_variant *variant) {
  PM_EACH(insn, variant->code.main->insns)
    if (variant->function.forms.at[insn->form].kind == PM_CLASS_FMA)
      return true;
  return false;
}

void pm_propose_march(const pm_subject *subject, pm_proposal *out) {
  if (!pm_x86_p(subject->machine) || subject->options->avx_bytes || !has_avx_p(subject) ||
      !pm_waits_for_core_p(subject))
    return;
  const char *march = march_of(subject);
  bool avx2 = !(subject->machine->table->lacks >> PM_AVX2 & 1);
  if ((march && pm_equal(march, subject->options->march)) ||
      (!avx2 && subject->prediction->flops == 0))
    return;
  pm_apply_march(subject, &out->wide, out);
  bool vectors = out->after->code.main->lanes > 1, fuses = fuses_p(out->after);
  if (!vectors && !fuses)
    return;
  out->action = pm_format(subject->arena, "compile with %s%s, for %s", march ? "-march=" : "-mavx",
                          march ? march : "",
                          !fuses    ? "vectors of 32 bytes"
                          : vectors ? "vectors of 32 bytes and FMA"
                                    : "FMA");
  *PM_PUSH(subject->arena, out->conditions) = name_of(subject)
                                                  ? "the program need not run on older CPUs"
                                              : avx2 ? "the program runs only on CPUs with AVX2"
                                                     : "the program runs only on CPUs with AVX";
}
