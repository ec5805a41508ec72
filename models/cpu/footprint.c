/* Sorted by stride, the first few axes sweep a dense run of bytes, and the others repeat it.  Each
   way to draw that line gives an upper bound, and the smallest is taken.  A run of b bytes that
   starts anywhere in a line touches b + line - width bytes on average; a single run is not rounded,
   so that a stream costs exactly its stride per iteration.

   A column of 100 doubles in rows of 8000 bytes: as one run 792 kB, as 100 runs 6400 B. */
#include "cpu/footprint.h"

#include "base/number.h"

#include <math.h>

/* Sorts the axes along which the address moves, and joins those that retrace each other, as the
   two loops of x[i + j] do.  Returns their number. */
static uint32_t normalise(pm_axis *axes, uint32_t count) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    pm_axis axis = {fabs(axes[i].stride_bytes), axes[i].count};
    if (axis.stride_bytes == 0 || axis.count <= 1)
      continue;
    uint32_t at = kept++;
    for (; at > 0 && axes[at - 1].stride_bytes > axis.stride_bytes; at--)
      axes[at] = axes[at - 1];
    axes[at] = axis;
  }
  count = kept;
  kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    pm_axis *last = kept ? &axes[kept - 1] : NULL;
    double ratio = last ? axes[i].stride_bytes / last->stride_bytes : 0;
    if (last && ratio == floor(ratio) && ratio <= last->count)
      last->count += ratio * (axes[i].count - 1);
    else
      axes[kept++] = axes[i];
  }
  return kept;
}

double pm_footprint(pm_axis *axes, uint32_t count, double width, double line_bytes) {
  count = normalise(axes, count);
  double slack = pm_max(0, line_bytes - pm_min(width, sizeof(double)));
  double runs = 1;
  for (uint32_t i = 0; i < count; i++)
    runs *= axes[i].count;
  double smallest =
      runs * (width <= line_bytes && fmod(line_bytes, width) == 0 ? line_bytes : width + slack);
  double run = width;
  for (uint32_t i = 0; i < count; i++) {
    runs /= axes[i].count;
    if (i + 1 == count) {
      double whole = axes[i].stride_bytes * axes[i].count + pm_max(0, run - axes[i].stride_bytes);
      return pm_min(smallest, pm_max(whole, line_bytes));
    }
    run += axes[i].stride_bytes * (axes[i].count - 1);
    smallest = pm_min(smallest, runs * (run + slack));
  }
  return smallest;
}
