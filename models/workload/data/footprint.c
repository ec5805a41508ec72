/* Sorted by stride, the first few axes sweep a dense run of bytes, and the others repeat it.  Each
   way to draw that line gives an upper bound, and the smallest is taken.  A run of b bytes that
   starts anywhere in a line touches b + line - width bytes on average; a single run is not rounded,
   so that a stream costs exactly its stride per iteration.  Where the start is known up to a
   multiple of g bytes, the run is rounded outwards to such multiples and line - g is added.

   A column of 100 doubles in rows of 8000 bytes: as one run 792 kB, as 100 runs 6400 B.  A row of a
   tile of 16 doubles: 128 B if it starts a line, 192 B if it starts 16 B into one. */
#include "workload/data/footprint.h"

#include "base/number.h"

#include <math.h>

pm_alignment pm_after_steps(pm_alignment start, double stride_bytes) {
  if (start.grain > 0)
    start.grain = pm_common_divisor(start.grain, stride_bytes);
  return start;
}

double pm_run_footprint(double bytes, pm_alignment start, double line_bytes) {
  if (start.grain == 0)
    return bytes + pm_max(0, line_bytes - pm_min(bytes, sizeof(double)));
  double grains = ceil((start.address + bytes) / start.grain) - floor(start.address / start.grain);
  return pm_max(1, grains) * start.grain + line_bytes - start.grain;
}

/* Sorts the axes along which the address moves, and joins those that retrace each other, as the
   two loops of x[i + j] do.  Moves *START to the lowest address, and returns their number. */
static uint32_t normalise(pm_axis *axes, uint32_t count, double *start) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    pm_axis axis = {fabs(axes[i].stride_bytes), axes[i].count};
    if (axis.stride_bytes == 0 || axis.count <= 1)
      continue;
    *start += pm_min(0, axes[i].stride_bytes) * (axis.count - 1);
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

/* Returns the footprint of one RUN of elements of WIDTH bytes, which the COUNT AXES repeat. */
static double repeated_run(double run, double width, pm_alignment start, const pm_axis *axes,
                           uint32_t count, double line_bytes) {
  if (start.grain == 0)
    return run == width && width > sizeof(double) && fmod(line_bytes, width) == 0
               ? line_bytes
               : run + pm_max(0, line_bytes - pm_min(width, sizeof(double)));
  for (uint32_t i = 0; i < count; i++)
    start = pm_after_steps(start, axes[i].stride_bytes);
  return pm_run_footprint(run, start, line_bytes);
}

double pm_footprint_at(pm_axis *axes, uint32_t count, double width, pm_alignment start,
                       double line_bytes) {
  count = normalise(axes, count, &start.address);
  double runs = 1;
  for (uint32_t i = 0; i < count; i++)
    runs *= axes[i].count;
  double smallest = runs * repeated_run(width, width, start, axes, count, line_bytes);
  double run = width;
  for (uint32_t i = 0; i < count; i++) {
    runs /= axes[i].count;
    if (i + 1 == count) {
      double whole = axes[i].stride_bytes * axes[i].count + pm_max(0, run - axes[i].stride_bytes);
      return pm_min(smallest, pm_max(whole, line_bytes));
    }
    run += axes[i].stride_bytes * (axes[i].count - 1);
    smallest = pm_min(
        smallest, runs * repeated_run(run, width, start, axes + i + 1, count - i - 1, line_bytes));
  }
  return smallest;
}

double pm_footprint(pm_axis *axes, uint32_t count, double width, double line_bytes) {
  return pm_footprint_at(axes, count, width, (pm_alignment){0}, line_bytes);
}

pm_runs pm_runs_of(pm_axis *axes, uint32_t count, double width, double start, double line_bytes) {
  count = normalise(axes, count, &start);
  pm_runs runs = {.start = start, .bytes = width, .number = 1, .axes = axes, .count = count};
  for (; runs.count && runs.axes->stride_bytes < runs.bytes + line_bytes; runs.axes++, runs.count--)
    runs.bytes += runs.axes->stride_bytes * (runs.axes->count - 1);
  for (uint32_t i = 0; i < runs.count; i++)
    runs.number *= runs.axes[i].count;
  return runs;
}
