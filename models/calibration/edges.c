/* How much of a cache a program can use.  Pages fall in the sets of L2 by chance, and other guests
   take part of L3, so a cache can start to lose data well before its nominal size.

   The time of a sweep is taken to rise from that at the first size to that at the last, with the
   share that memory/capacity.c says is lost.  Of all edges on a grid of sizes, the one with the
   least error wins.  A sweep that takes 3 cycles up to 6 MiB, 7.5 at 8.5 MiB and 12 from 12 MiB on
   gives a usable size of 6 MiB, which is exceeded at 12.

   The grid has steps of 9%, and a cache with two edges gets one between them. */
#include "calibration/timings.h"

#include "memory/capacity.h"

enum { STEPS_PER_DOUBLING = 8 };

/* The edge between two levels that differ by less than this factor is lost in the noise. */
static const double visible_step = 1.15;

static double edge_error(const pm_edge_timings *t, pm_edge edge) {
  double near = t->cycles[0], far = t->cycles[t->count - 1], error = 0;
  for (uint32_t i = 0; i < t->count; i++)
    error += fabs(log((far - pm_kept_share(edge, t->bytes[i]) * (far - near)) / t->cycles[i]));
  return error;
}

static double kibibytes(double bytes) {
  return 1024 * ceil(pm_round_digits(bytes / 1024, 3, round));
}

pm_cache pm_fit_edge(pm_cache cache, const pm_edge_timings *t) {
  if (!t->count || t->cycles[t->count - 1] < visible_step * t->cycles[0])
    return cache;
  int steps = (int)(log2(t->bytes[t->count - 1] / t->bytes[0]) * STEPS_PER_DOUBLING);
  double least = INFINITY;
  for (int from = 0; from < steps; from++)
    for (int to = from + 1; to <= steps; to++) {
      pm_edge edge = {t->bytes[0] * exp2((double)from / STEPS_PER_DOUBLING),
                      t->bytes[0] * exp2((double)to / STEPS_PER_DOUBLING)};
      double error = edge_error(t, edge);
      if (error < least && edge.usable_bytes <= cache.size_bytes) {
        least = error;
        cache.usable_bytes = kibibytes(edge.usable_bytes);
        cache.exceeded_bytes = kibibytes(edge.exceeded_bytes);
      }
    }
  return cache;
}
