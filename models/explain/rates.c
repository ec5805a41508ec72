/* cy/CL is the unit of ECM's papers: the time of as many iterations as a cache line has elements.
   The Schoenauer triad in doubles, at 6 cy/it and 2.7 GHz, takes 48 cy/CL, and does 450 million
   iterations and 900 million flops a second.  Where elements differ, the commonest size counts. */
#include "explain/rates.h"

const char *const pm_rate_names[PM_RATE_UNITS] = {"cy/it", "cy/CL", "it/s", "flop/s"};

static double commonest_element_bytes(const pm_prediction *prediction) {
  enum { WIDEST_ELEMENT = 64 };
  uint32_t counts[WIDEST_ELEMENT + 1] = {0};
  uint32_t best = sizeof(double);
  PM_EACH(access, prediction->accesses)
    if (access->stride_bytes != 0 && access->element_bytes <= WIDEST_ELEMENT)
      counts[access->element_bytes]++;
  for (uint32_t bytes = WIDEST_ELEMENT; bytes > 0; bytes--)
    best = counts[bytes] > counts[best] ? bytes : best;
  return best;
}

pm_rate pm_rate_for(pm_rate_unit unit, const pm_prediction *prediction, const pm_machine *machine) {
  return (pm_rate){unit == PM_CYCLES_PER_LINE && prediction->outer ? PM_CYCLES_PER_ITERATION : unit,
                   machine->line_bytes / commonest_element_bytes(prediction), machine->clock_hertz,
                   prediction->flops};
}

pm_rate pm_additive_rate(pm_rate rate) {
  rate.unit = rate.unit == PM_CYCLES_PER_LINE ? rate.unit : PM_CYCLES_PER_ITERATION;
  return rate;
}

double pm_convert_rate(const pm_rate *rate, double cycles) {
  const double values[PM_RATE_UNITS] = {[PM_CYCLES_PER_ITERATION] = cycles,
                                        [PM_CYCLES_PER_LINE] = cycles * rate->iterations_per_line,
                                        [PM_ITERATIONS_PER_SECOND] = rate->clock_hertz / cycles,
                                        [PM_FLOPS_PER_SECOND] =
                                            rate->flops_per_iteration * rate->clock_hertz / cycles};
  return values[rate->unit];
}
