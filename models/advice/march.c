/* use-march: compiles SSE code for the machine's AVX, with vectors of 32 bytes and, where the
   machine has it, FMA.  A vectorised polynomial then needs a quarter of the instructions.

   The name is that of the machine if it is shipped, else that of its instruction table.  Without a
   machine, or if the compiler is too old to know the name, the advice is for any CPU with AVX2.

   Limits: x86 only, and no AVX-512, which GCC seldom uses unasked. */
#include "advice/recode.h"

#include "machine/extensions.h"

enum { AVX_VECTOR_BYTES = 32 };

/* Returns NULL if there is no name that the compiler takes. */
static const char *name_of(const pm_subject *subject) {
  /* The names that came after the oldest supported GCC. */
  static const struct {
    const char *name;
    long since;
  } recent[] = {{"znver4", 13}, {"znver5", 14}};
  const pm_machine *machine = subject->model->machine;
  const char *name =
      pm_catalogue_find(&pm_shipped, machine->name) ? machine->name : machine->table->name;
  for (size_t i = 0; i < PM_COUNT_OF(recent); i++)
    if (pm_equal(name, recent[i].name) && subject->toolchain->version < recent[i].since)
      return NULL;
  return pm_starts_with(machine->name, "generic") ? NULL : name;
}

void pm_propose_march(const pm_subject *subject, pm_proposal *out) {
  const pm_machine *machine = subject->model->machine;
  uint32_t lacks = machine->table->lacks;
  pm_recipe recipe = pm_recipe_as_compiled(subject);
  bool fuses = subject->toolchain->contracts && !(lacks >> PM_FMA & 1) &&
               pm_has_class_p(subject, PM_CLASS_MULTIPLY) && pm_has_class_p(subject, PM_CLASS_ADD);
  if (!recipe.dialect.x86 || recipe.dialect.three_operands || !(recipe.vectorised || fuses) ||
      !pm_table_find(machine->table, "vaddpd ymm,ymm,ymm") || !pm_waits_for_core_p(subject))
    return;
  const char *name = name_of(subject);
  const char *flag = pm_format(subject->arena, "-march=%s", name ? name : "x86-64-v3");
  if (pm_has_flag_p(subject->request->flags, flag) ||
      (lacks >> PM_AVX2 & 1 && subject->prediction->flops == 0))
    return;
  recipe.dialect.three_operands = true;
  recipe.dialect.fma = fuses;
  recipe.dialect.vector_bytes = AVX_VECTOR_BYTES;
  out->speedup = pm_recoded_speedup(subject, &recipe);
  out->action = pm_format(subject->arena, "compile with %s, for %s", flag,
                          !recipe.dialect.fma ? "vectors of 32 bytes"
                          : recipe.vectorised ? "vectors of 32 bytes and FMA"
                                              : "FMA");
  *PM_PUSH(subject->arena, out->conditions) =
      name ? "the program need not run on older CPUs" : "the program runs only on CPUs with AVX2";
}
