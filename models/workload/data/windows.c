/* What the references of a layout touch in a window of time.  Each member of a family touches what
   it covers in min(window, gap) iterations, and the sum is the working set.  For unit strides this
   is the layer condition of Hammer et al. (PMBS 2015): over a window of one row of n doubles, the
   five-point stencil touches three rows of `a` and one of `b`, or 32 n - 16 bytes.

   Between whole runs of two dimensions the footprint is taken to grow evenly. */
#include "workload/data/layout.h"

#include "base/number.h"

#include <math.h>

pm_alignment pm_box_start(const pm_layout *layout, const pm_family *family, const double *lead,
                          uint32_t dimension) {
  pm_alignment start = family->origin;
  for (uint32_t d = 0; d < layout->dimensions && start.grain > 0; d++) {
    start.address += lead[d] * family->strides[d];
    if (d < dimension)
      start = pm_after_steps(start, family->strides[d]);
  }
  return start;
}

/* Returns the bytes that one member of FAMILY touches in WINDOW iterations. */
static double covered_in(const pm_layout *layout, const pm_family *family, double window) {
  uint32_t d = layout->dimensions;
  while (d > 0 && window > layout->time[d])
    d--;
  if (d == layout->dimensions)
    return window > 0 ? family->bytes[d] : 0;
  if (window >= layout->time[d])
    return family->bytes[d];
  double progress = (window - layout->time[d + 1]) / (layout->time[d] - layout->time[d + 1]);
  return family->bytes[d + 1] + progress * (family->bytes[d] - family->bytes[d + 1]);
}

double pm_family_working_set(const pm_layout *layout, const pm_family *family, double window) {
  if (window < family->from)
    return 0;
  double bytes = 0;
  for (const pm_member *m = family->members; m < family->members + family->count; m++) {
    double covered = covered_in(layout, family, pm_min(window, m->gap));
    /* However slowly a stream moves, it takes up a line. */
    bool apart = !layout->textbook && m->gap > pm_max(window, family->near);
    bytes += apart ? pm_max(covered, layout->line_bytes) : covered;
  }
  return pm_min(bytes, family->limit_bytes);
}

double pm_working_set(const pm_layout *layout, double window) {
  double bytes = 0;
  PM_EACH(family, layout->own)
    bytes += pm_family_working_set(layout, family, window);
  PM_EACH(family, layout->others)
    bytes += pm_family_working_set(layout, family, window);
  return bytes;
}

/* Finds the extent of the members of GROUP, or of its WRITERS alone. */
static void measure(const pm_layout *layout, const pm_family *family, bool writers,
                    pm_group *group) {
  double start = INFINITY;
  double end = -INFINITY;
  for (uint32_t d = 0; d < layout->dimensions; d++) {
    group->low[d] = INFINITY;
    group->halo[d] = -INFINITY;
  }
  for (const pm_member *member = group->first; member < group->end; member++) {
    if (writers && !member->shape->access->write)
      continue;
    start = pm_min(start, member->residue);
    end = pm_max(end, member->residue + member->shape->access->bytes);
    for (uint32_t d = 0; d < layout->dimensions; d++) {
      group->low[d] = pm_min(group->low[d], member->lead[d]);
      group->halo[d] = pm_max(group->halo[d], member->lead[d]);
    }
  }
  for (uint32_t d = 0; d < layout->dimensions; d++)
    group->halo[d] -= group->low[d];
  group->offset = layout->textbook ? 0 : start - family->residue;
  group->width = layout->textbook ? family->width : end - start;
}

pm_group pm_written_part(const pm_layout *layout, const pm_family *family, const pm_group *group) {
  pm_group part = {.first = group->first, .end = group->end};
  measure(layout, family, true, &part);
  return part;
}

bool pm_next_group(const pm_layout *layout, const pm_family *family, double window,
                   pm_group *group) {
  const pm_member *last = family->members + family->count;
  const pm_member *first = group->end ? group->end : family->members;
  if (first == last)
    return false;
  const pm_member *end = first + 1;
  while (end < last && end->gap <= pm_max(window, family->near))
    end++;
  group->first = first;
  group->end = end;
  measure(layout, family, false, group);
  return true;
}

double pm_group_bytes(const pm_layout *layout, const pm_family *family, const pm_group *group,
                      uint32_t dimension) {
  pm_axis axes[PM_MAX_AXES];
  uint32_t count = 0;
  for (uint32_t d = dimension; d < layout->dimensions; d++)
    axes[count++] = (pm_axis){family->strides[d], layout->trips[d] + group->halo[d]};
  pm_alignment start = pm_box_start(layout, family, group->low, dimension);
  start.address += group->offset;
  return pm_footprint_at(axes, count, group->width, start, layout->line_bytes);
}

double pm_pass_bytes(const pm_layout *layout, const pm_family *family, const pm_group *group) {
  pm_axis axes[PM_MAX_AXES];
  uint32_t count = 0;
  pm_alignment start = pm_box_start(layout, family, group->low, layout->inner);
  for (uint32_t d = layout->inner; d < layout->dimensions; d++) {
    double steps = d == layout->inner ? layout->lanes : layout->trips[d];
    axes[count++] = (pm_axis){family->strides[d], steps + group->halo[d]};
  }
  if (count)
    start = pm_after_steps(start, family->strides[layout->inner] * layout->lanes);
  pm_runs runs =
      pm_runs_of(axes, count, group->width, start.address + group->offset, layout->line_bytes);
  start.address = runs.start;
  for (uint32_t i = 0; i < runs.count; i++)
    start = pm_after_steps(start, runs.axes[i].stride_bytes);
  return runs.number * pm_run_footprint(runs.bytes, start, layout->line_bytes);
}
