/* vector-flags: the least set of flags with which GCC vectorises the loop, or vectorises its sum in
   any order.

   All flags that the body could have use for are tried together.  Then each is left out in turn,
   from the one that changes results the most, and stays out if the rest keep 80% of the speedup.
   For y[i] = sqrt(x[i]) at -O2 that leaves -fvect-cost-model=dynamic -fno-math-errno.

   -O3 is among them only for what no smaller flag does well: unrolling short inner loops
   (peeling.c), and a version for strides that are one element.

   Limits: a loop that stays scalar feels the flags only in its divisions, powers, minima and
   maxima.  What else -O3 does, such as inlining and jamming, is left out.
 */
#include "advice/vectors/peeling.h"

#include <math.h>

/* From the least harm to the most.  These are also the bits of pm_wide_change.flags. */
typedef enum flag {
  COST_MODEL,
  TESTS,
  UNSWITCH,
  LEVEL,
  ERRNO,
  TRAPS,
  FINITE,
  ZEROS,
  ORDER,
  FAST,
  FLAGS
} flag;

/* Enough tests for overlap for any loop that gains from vectors. */
enum { MORE_TESTS = 50 };
static const double kept_share = 0.8;

#define BIT(flag) (1U << (flag))

static const struct {
  const char *words, *condition;
  uint32_t needs;   /* it does nothing without these */
  uint32_t implies; /* these go without saying */
} table[FLAGS] = {
    [COST_MODEL] = {"-fvect-cost-model=dynamic"},
    [TESTS] = {"--param=vect-max-version-for-alias-checks=50"},
    [UNSWITCH] = {"-funswitch-loops"},
    [LEVEL] = {"-O3", .implies = BIT(COST_MODEL) | BIT(UNSWITCH)},
    [ERRNO] = {"-fno-math-errno", "nothing reads errno after a mathematical function"},
    [TRAPS] = {"-fno-trapping-math", "floating-point exceptions are neither trapped nor tested"},
    [FINITE] = {"-ffinite-math-only", "no value is infinite or a NaN, not even in a test for that"},
    [ZEROS] = {"-fno-signed-zeros", "the sign of a zero does not matter"},
    [ORDER] = {"-fassociative-math", "other rounding is acceptable, with no compensated sums",
               BIT(TRAPS) | BIT(ZEROS)},
    [FAST] = {"-ffast-math",
              "other rounding is acceptable, with errors of 4 ulp in glibc's vector routines, no "
              "infinities, NaNs or errno, and tiny values flushed to zero",
              .implies = BIT(ERRNO) | BIT(TRAPS) | BIT(FINITE) | BIT(ZEROS) | BIT(ORDER)}};

static uint32_t implied_by(uint32_t flags) {
  uint32_t implied = 0;
  for (flag each = 0; each < FLAGS; each++)
    implied |= flags >> each & 1 ? table[each].implies : 0;
  return implied;
}

static pm_code_options options_with(pm_code_options options, uint32_t flags) {
  flags |= implied_by(flags);
  options.peels |= flags >> LEVEL & 1;
  options.vectoriser = flags & BIT(COST_MODEL) ? PM_VECTORISES_ALL : options.vectoriser;
  options.overlap_checks = flags & BIT(TESTS) ? MORE_TESTS : options.overlap_checks;
  options.unswitches |= flags >> UNSWITCH & 1;
  options.sets_errno &= !(flags >> ERRNO & 1);
  options.ignores_traps |= flags >> TRAPS & 1;
  options.finite |= flags >> FINITE & 1;
  options.reorders |= flags >> ORDER & 1;
  options.fast_math |= flags >> FAST & 1;
  return options;
}

void pm_apply_vector_flags(const pm_subject *subject, const pm_wide_change *change,
                           pm_proposal *out) {
  pm_code_options options = options_with(*subject->options, change->flags);
  pm_subject outer;
  double peeled = options.peels && !subject->options->peels ? pm_peel(subject, &outer) : 0;
  pm_price_options(peeled > 0 ? &outer : subject, &options, out);
  if (peeled > 0) {
    out->speedup *= peeled;
    out->least *= peeled;
  }
}

/* Whether BODY has a stride that GCC does not know, and that is one element. */
static bool hides_strides_p(const pm_loop_body *body) {
  PM_EACH(step, body->steps)
    if (pm_works_p(*step) && (*step)->access && (*step)->unknown_stride &&
        (*step)->testable_stride && pm_step_stride(body, *step) == PM_TYPE_BYTES((*step)->type))
      return true;
  return false;
}

/* Returns the flags that are not given yet, and that BODY could have use for.  It is that of a loop
   around the subject if that is PEELED. */
static uint32_t candidates(const pm_subject *subject, const pm_loop_body *body, bool peeled) {
  const pm_code_options *has = subject->options;
  bool scalar = peeled || subject->code->main->lanes <= 1, c = !subject->nest->fortran;
  bool library = pm_calls_p(body, PM_ROUTINE_VECTOR) || pm_calls_p(body, PM_ROUTINE_RECENT);
  const bool useful[FLAGS] = {
      [COST_MODEL] = scalar && has->vectoriser != PM_VECTORISES_ALL,
      [TESTS] = scalar && has->overlap_checks < MORE_TESTS,
      [UNSWITCH] = scalar && body->steady_branches && !has->unswitches,
      [LEVEL] = scalar && !has->peels && (peeled || hides_strides_p(body)),
      [ERRNO] = scalar && c && has->sets_errno && pm_calls_p(body, PM_ROUTINE_ROOT),
      [TRAPS] =
          scalar && !has->ignores_traps && (body->traps || pm_calls_p(body, PM_ROUTINE_ROUNDING)),
      [FINITE] = scalar && !has->finite &&
                 (body->compared_extremes || pm_calls_p(body, PM_ROUTINE_EXTREME)),
      [ORDER] = body->sums && !pm_recipe_as_compiled(subject).reorders,
      [FAST] = scalar && c && library && !has->fast_math};
  uint32_t flags = 0;
  for (flag each = 0; each < FLAGS; each++)
    flags |= useful[each] ? BIT(each) : 0;
  return flags;
}

/* Returns the price of FLAGS, which has a speedup of 0 unless they vectorise or unroll the loop. */
static pm_proposal try_flags(const pm_subject *subject, uint32_t flags) {
  pm_proposal tried = {.wide.flags = flags};
  for (flag each = 0; each < FLAGS; each++)
    tried.wide.flags |= flags >> each & 1 ? table[each].needs : 0;
  if (flags)
    pm_apply_vector_flags(subject, &tried.wide, &tried);
  tried.speedup = flags && (tried.after->code.main->lanes > 1 || tried.after->loop != subject->loop)
                      ? tried.speedup
                      : 0;
  return tried;
}

static void describe(const pm_subject *subject, const pm_loop_body *body, pm_proposal *out) {
  const pm_code_options *has = subject->options;
  uint32_t flags = out->wide.flags;
  flags &= ~implied_by(flags) & ~(has->ignores_traps ? BIT(TRAPS) : 0);
  pm_text text = {.arena = subject->arena};
  pm_text_add(&text, "compile with");
  if (flags & BIT(COST_MODEL) && has->vectoriser == PM_VECTORISES_NOTHING)
    pm_text_add(&text, has->peels ? " -ftree-vectorize" : " -O2 -ftree-vectorize");
  for (flag each = 0; each < FLAGS; each++)
    if (flags >> each & 1) {
      pm_text_format(&text, " %s", table[each].words);
      if (table[each].condition)
        *PM_PUSH(subject->arena, out->conditions) = table[each].condition;
    }
  bool library = pm_calls_p(body, PM_ROUTINE_VECTOR) || pm_calls_p(body, PM_ROUTINE_RECENT);
  if (library && subject->nest->fortran)
    *PM_PUSH(subject->arena, out->conditions) =
        "errors of 4 ulp in glibc's vector routines are acceptable";
  if (pm_calls_p(body, PM_ROUTINE_RECENT))
    *PM_PUSH(subject->arena, out->conditions) = "glibc is 2.35 or later";
  if (out->after->loop != subject->loop) {
    const char *outer = pm_loop_words(subject, out->after->loop);
    pm_text_format(&text, ", so that it is unrolled into %s%s", outer,
                   out->after->code.main->lanes > 1 ? " and that is vectorised" : "");
    out->scope = "for all of that loop";
  } else {
    pm_text_format(&text, ", so that %s",
                   subject->code->main->lanes > 1 ? "its sum is kept in a vector"
                                                  : "it is vectorised");
  }
  pm_text_add(&text, out->conditions.count || has->reorders ? "" : ", with the same results");
  out->action = text.bytes;
}

void pm_propose_vector_flags(const pm_subject *subject, pm_proposal *out) {
  pm_loop_body body;
  pm_subject outer;
  if (!subject->options->optimises || !pm_waits_for_core_p(subject))
    return;
  bool peeled = !subject->options->peels && pm_peel(subject, &outer) > 0;
  if (!pm_read_body(pm_unchanged(peeled ? &outer : subject), false, &body) ||
      (body.in_order && !body.steady_branches && !peeled))
    return;
  uint32_t flags = candidates(subject, &body, peeled);
  pm_proposal best = try_flags(subject, flags);
  if (best.speedup < PM_LEAST_SPEEDUP)
    return;
  double enough = fmax(PM_LEAST_SPEEDUP, kept_share * best.speedup);
  for (flag each = FLAGS; each-- > 0;) {
    pm_proposal fewer = try_flags(subject, flags >> each & 1 ? flags & ~BIT(each) : 0);
    if (fewer.speedup >= enough) {
      flags &= ~BIT(each);
      best = fewer;
    }
  }
  *out = best;
  /* A comparison is a minimum only if neither NaNs nor the two zeros matter. */
  out->wide.flags |= flags & BIT(FINITE) && body.compared_extremes ? BIT(ZEROS) : 0;
  describe(subject, &body, out);
  out->wide.flags |= implied_by(out->wide.flags);
}
