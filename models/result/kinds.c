/* A loop is of the first kind whose penalties make up a fifth of its time; else it goes by the
   level that slows it.

   The errors of a machine's figures are apart from those of the models, so their logarithms add in
   squares.  A kind that reaches 1.2 when calibrated reaches 1.45 at a tolerance of 40%:
   ln(1.45)^2 = ln(1.2)^2 + ln(1.4)^2 - ln(1.1)^2. */
#include "result/kinds.h"

#include <math.h>

static const double level_slowdown = 1.1;

#define NAME(id, name, ...) name,
const char *const pm_loop_kind_names[PM_LOOP_KINDS] = {PM_ALL_KINDS(NAME)};

#define BIT(id) (1U << PM_PENALTY_##id)

static double share_of(const pm_prediction *prediction, uint32_t penalties) {
  double cycles = 0;
  for (uint32_t kind = 0; kind < prediction->penalties.count && kind < PM_PENALTIES; kind++)
    cycles += penalties >> kind & 1 ? fabs(prediction->penalties.at[kind]) : 0;
  return cycles / (prediction->cycles * (prediction->cores ? prediction->cores : 1));
}

pm_loop_kind pm_loop_kind_of(const pm_prediction *prediction) {
  static const struct {
    pm_loop_kind kind;
    uint32_t penalties;
  } causes[] = {
      {PM_KIND_THREADS, BIT(SHARING) | BIT(SCHEDULING) | BIT(FORK_JOIN)},
      {PM_KIND_BRANCHES, BIT(BRANCHES)},
      {PM_KIND_MISSES, BIT(PREFETCH) | BIT(RESTARTS) | BIT(CONFLICTS) | BIT(TLB) | BIT(CHASING)},
      {PM_KIND_SHORT,
       BIT(SHORT_CHAINS) | BIT(REMAINDER) | BIT(SETUP) | BIT(EXIT) | BIT(FORWARDING)},
      {PM_KIND_MIXED, BIT(MIXING) | BIT(CONTENTION)}};
  if (prediction->depth && prediction->trip_count * prediction->cycles < PM_TINY_ENTRY_CYCLES)
    return PM_KIND_TINY;
  for (size_t i = 0; i < PM_COUNT_OF(causes); i++)
    if (share_of(prediction, causes[i].penalties) > PM_DECISIVE_SHARE)
      return causes[i].kind;
  if (prediction->strided || prediction->around_tiny)
    return prediction->strided ? PM_KIND_MISSES : PM_KIND_SHORT;
  const double *by_level = prediction->by_level.at;
  return prediction->cycles > level_slowdown * by_level[prediction->links.count - 1]
             ? PM_KIND_MEMORY
         : prediction->cycles > level_slowdown * by_level[0] ? PM_KIND_CACHE
         : prediction->bound == PM_BOUND_LATENCY             ? PM_KIND_CHAIN
                                                             : PM_KIND_CORE;
}

static double widened(double factor, double tolerance) {
  double own = fabs(log(factor)), all = log1p(tolerance), usual = log1p(PM_CALIBRATED_TOLERANCE);
  return exp(all < usual ? own * all / usual : sqrt(own * own + all * all - usual * usual));
}

pm_factors pm_factors_at(pm_factors own, double tolerance) {
  return (pm_factors){1 / widened(own.least, tolerance), widened(own.most, tolerance)};
}

pm_factors pm_factors_of_kind(pm_loop_kind kind, double tolerance) {
#define FACTORS(id, name, least, most) {least, most},
  static const pm_factors all[PM_LOOP_KINDS] = {PM_ALL_KINDS(FACTORS)};
  return pm_factors_at(all[kind], tolerance);
}
