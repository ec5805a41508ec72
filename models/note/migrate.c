/* Notes that lack the options of a function still have the flags of its unit.  This reads those by
   the rules of the release that wrote them, so that their advice stays what it was. */
#include "note/note.h"

#include <stdlib.h>
#include <string.h>

/* Returns what follows PREFIX in the last word of FLAGS that starts with it, or NULL. */
static const char *after(const char *flags, const char *prefix) {
  const char *found = NULL;
  for (const char *at = flags; at && (at = strstr(at, prefix)); at++)
    found = at == flags || at[-1] == ' ' ? at + strlen(prefix) : found;
  return found;
}

/* Returns whether the flag ON comes after the flag OFF; OTHERWISE if there is neither. */
static bool on_p(const char *flags, const char *on, const char *off, bool otherwise) {
  const char *yes = after(flags, on);
  const char *no = after(flags, off);
  return yes && no ? yes > no : yes || (otherwise && !no);
}

static const char *value_of(pm_arena *arena, const char *flags, const char *prefix) {
  const char *value = after(flags, prefix);
  return value ? pm_copy_bytes(arena, value, strcspn(value, " ")) : NULL;
}

static pm_vectoriser vectoriser_of(const char *flags, char level, uint32_t gcc) {
  bool full = level == '3' || level == 'f';
  bool asked = after(flags, "-ftree-vectorize") || after(flags, "-ftree-loop-vectorize");
  bool on =
      on_p(flags, "-ftree-vectorize", "-fno-tree-vectorize", full || (level == '2' && gcc >= 12));
  const char *model = after(flags, "-fvect-cost-model=");
  if ((level && strchr("0gsz", level)) ||
      !on_p(flags, "-ftree-loop-vectorize", "-fno-tree-loop-vectorize", on))
    return PM_VECTORISES_NOTHING;
  bool very_cheap = model ? pm_starts_with(model, "very-cheap") : !full && !asked;
  return very_cheap ? PM_VECTORISES_WHOLE : PM_VECTORISES_ALL;
}

/* GCC prefers 32 bytes to the 64 of AVX-512 where it tunes for Intel. */
static uint32_t avx_bytes_of(const char *flags, const char *march, const char *tune) {
  const char *width = after(flags, "-mprefer-vector-width=");
  unsigned long bits = width ? strtoul(width, NULL, 10) : 0;
  bool intel = tune && !pm_starts_with(tune, "znver") && !pm_equal(tune, "generic") &&
               !pm_starts_with(tune, "x86-64");
  bool avx512 = after(flags, "-mavx512f") ||
                (!after(flags, "-mno-avx512f") &&
                 pm_find_name((const char *[]){"x86-64-v4", "znver4", "znver5"}, 3, march) >= 0);
  return bits == 128 ? 16 : bits == 512 || (!bits && avx512 && !intel) ? 64 : 32;
}

pm_code_options pm_options_of_note(pm_arena *arena, const pm_unit *unit,
                                   const pm_function *function) {
  const char *flags = unit->flags;
  const char *level = after(flags, "-O") ? after(flags, "-O") : "0";
  const char *checks = after(flags, "--param=vect-max-version-for-alias-checks=");
  const char *standard = after(flags, "-std=");
  bool iso_c = pm_starts_with(standard, "c") && !pm_starts_with(standard, "c++");
  bool fast = on_p(flags, "-ffast-math", "-fno-fast-math", *level == 'f');
  bool unsafe = on_p(flags, "-funsafe-math-optimizations", "-fno-unsafe-math-optimizations", fast);
  uint32_t gcc = unit->compiler ? (uint32_t)strtoul(unit->compiler, NULL, 10) : 0;
  pm_code_options options = {
      .gcc = gcc,
      .optimises = *level != '0' && *level != 'g',
      .vectoriser = vectoriser_of(flags, *level, gcc),
      .overlap_checks = checks      ? (uint32_t)strtoul(checks, NULL, 10)
                        : gcc >= 15 ? 15
                                    : 10,
      .reorders = on_p(flags, "-fassociative-math", "-fno-associative-math", unsafe),
      .contracts = on_p(flags, "-ffp-contract=fast", "-ffp-contract=o", fast || !iso_c),
      .sets_errno = on_p(flags, "-fmath-errno", "-fno-math-errno", !fast),
      .march = value_of(arena, flags, "-march="),
      .tune = value_of(arena, flags, "-mtune=")};
  PM_EACH(form, function->forms)
    if (form->text[0] == 'v' && !options.avx_bytes)
      options.avx_bytes =
          avx_bytes_of(flags, options.march, options.tune ? options.tune : options.march);
  return options;
}
