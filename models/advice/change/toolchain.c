/* GCC vectorises at -O3, and since version 12 at -O2 with its very cheap cost model.  The
   instruction set is read from the function's own code, which also covers `target` attributes and
   a compiler's defaults.  Vectors are of 16 bytes, 32 with AVX, and 64 with AVX-512 unless GCC
   tunes for Intel.

   Limits: `optimize` attributes and pragmas are seen only with -flto. */
#include "advice/change/toolchain.h"

#include "machine/extensions.h"

#include <stdlib.h>
#include <string.h>

enum {
  BASE_VECTOR_BYTES = 16,
  AVX_VECTOR_BYTES = 32,
  AVX512_VECTOR_BYTES = 64,
  FIRST_GCC_TO_VECTORISE_AT_O2 = 12,
  FIRST_GCC_WITH_15_CHECKS = 15
};

/* Returns where the last word of FLAGS that starts with PREFIX is, or NULL. */
static const char *last_flag(const char *flags, const char *prefix) {
  const char *found = NULL;
  for (const char *at = flags; (at = strstr(at, prefix)); at++)
    found = at == flags || at[-1] == ' ' ? at : found;
  return found;
}

bool pm_has_flag_p(const char *flags, const char *flag) {
  size_t length = strlen(flag);
  for (const char *at = flags; at && (at = strstr(at, flag)); at++)
    if ((at == flags || at[-1] == ' ') && (!at[length] || at[length] == ' '))
      return true;
  return false;
}

/* Returns whether the flag ON comes after the flag OFF; OTHERWISE if there is neither. */
static bool switched_on_p(const char *flags, const char *on, const char *off, bool otherwise) {
  const char *yes = last_flag(flags, on);
  const char *no = last_flag(flags, off);
  return yes && no ? yes > no : yes || (otherwise && !no);
}

static unsigned long overlap_checks_of(const char *flags, long version) {
  static const char param[] = "--param=vect-max-version-for-alias-checks=";
  const char *given = last_flag(flags, param);
  if (given)
    return strtoul(given + strlen(param), NULL, 10);
  return version >= FIRST_GCC_WITH_15_CHECKS ? 15 : 10;
}

static pm_vectoriser vectoriser_of(const char *flags, char level, long version) {
  bool full = level == '3' || level == 'f';
  bool by_default = full || (level == '2' && version >= FIRST_GCC_TO_VECTORISE_AT_O2);
  bool asked = last_flag(flags, "-ftree-vectorize") || last_flag(flags, "-ftree-loop-vectorize");
  bool on = switched_on_p(flags, "-ftree-vectorize", "-fno-tree-vectorize", by_default);
  if (level == 's' || level == 'z' ||
      !switched_on_p(flags, "-ftree-loop-vectorize", "-fno-tree-loop-vectorize", on))
    return PM_VECTORISES_NOTHING;
  const char *cost_model = last_flag(flags, "-fvect-cost-model=");
  bool very_cheap =
      cost_model ? pm_starts_with(cost_model, "-fvect-cost-model=very-cheap") : !full && !asked;
  return very_cheap ? PM_VECTORISES_WHOLE : PM_VECTORISES_ALL;
}

static uint32_t avx_vector_bytes(const char *flags) {
  const char *width = last_flag(flags, "-mprefer-vector-width=");
  long bits = width ? strtol(strchr(width, '=') + 1, NULL, 10) : 0;
  const char *arch = last_flag(flags, "-march=");
  const char *tune = last_flag(flags, "-mtune=");
  const char *tuned = tune ? strchr(tune, '=') + 1 : arch ? strchr(arch, '=') + 1 : "generic";
  bool intel = !pm_starts_with(tuned, "znver") && !pm_starts_with(tuned, "generic") &&
               !pm_starts_with(tuned, "x86-64");
  bool widest = pm_has_flag_p(flags, "-mavx512f") ||
                (!pm_has_flag_p(flags, "-mno-avx512f") &&
                 (pm_starts_with(arch, "-march=x86-64-v4") ||
                  pm_starts_with(arch, "-march=znver4") || pm_starts_with(arch, "-march=znver5")));
  if (bits == 8L * BASE_VECTOR_BYTES)
    return BASE_VECTOR_BYTES;
  return bits == 8L * AVX512_VECTOR_BYTES || (!bits && widest && !intel) ? AVX512_VECTOR_BYTES
                                                                         : AVX_VECTOR_BYTES;
}

static pm_dialect dialect_of(const pm_advice_request *request, const char *flags) {
  pm_dialect dialect = {.x86 = pm_equal(request->machine->isa, "x86-64"),
                        .vector_bytes = BASE_VECTOR_BYTES};
  dialect.three_operands = dialect.fma = !dialect.x86;
  if (!dialect.x86)
    return dialect;
  PM_EACH(form, request->function->forms) {
    dialect.three_operands |= form->text[0] == 'v';
    dialect.fma |= form->kind == PM_CLASS_FMA;
  }
  if (dialect.three_operands)
    dialect.vector_bytes = avx_vector_bytes(flags);
  return dialect;
}

pm_toolchain pm_toolchain_of(const pm_advice_request *request) {
  const char *flags = request->flags ? request->flags : "";
  const char *option = last_flag(flags, "-O");
  const char *level = option ? option + strlen("-O") : "0";
  bool fast = switched_on_p(flags, "-ffast-math", "-fno-fast-math", *level == 'f');
  bool unsafe =
      switched_on_p(flags, "-funsafe-math-optimizations", "-fno-unsafe-math-optimizations", fast);
  const char *standard = last_flag(flags, "-std=");
  bool iso_c = pm_starts_with(standard, "-std=c") && !pm_starts_with(standard, "-std=c++");
  pm_toolchain toolchain = {
      .version = request->compiler ? strtol(request->compiler, NULL, 10) : 0,
      .optimises = *level != '0' && *level != 'g',
      .reorders = switched_on_p(flags, "-fassociative-math", "-fno-associative-math", unsafe),
      .contracts = switched_on_p(flags, "-ffp-contract=fast", "-ffp-contract=o", fast || !iso_c),
      .sets_errno = switched_on_p(flags, "-fmath-errno", "-fno-math-errno", !fast),
      .dialect = dialect_of(request, flags)};
  if (toolchain.optimises)
    toolchain.vectoriser = vectoriser_of(flags, *level, toolchain.version);
  toolchain.overlap_checks = overlap_checks_of(flags, toolchain.version);
  toolchain.dialect.fma &= toolchain.contracts;
  return toolchain;
}
