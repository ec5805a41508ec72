/* An array need not go to the device if

     - each load lies within a fill that comes before it, and each other store within some fill;
     - the fills cover 90% of the range that is written, in runs of 64 bytes or more on average.

   The host keeps what lies in the gaps.  The generated code applies the same rule to the real sizes
   (codegen/cuda/text/fills.cuh).

   Example: b[j][i] for 1 <= i, j < 99 in 100 x 100 doubles is 98 runs of 784 bytes, 800 apart, or
   98% of its range.  A later load of b[j][i] lies within it, and one of b[j][i - 1] does not.

   A load that only several fills cover together counts as not covered. */
#include "gpu/copies/boxes.h"

#include "base/arrays.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_ACCESSES = 256, LEAST_RUN_BYTES = 64 };

static const double dense_share = 0.9;

static int compare_strides(const void *a, const void *b) {
  return PM_ORDER(((const pm_box_level *)a)->stride_bytes, ((const pm_box_level *)b)->stride_bytes);
}

/* Returns the same bytes with rising strides, and with runs that touch made one. */
static pm_byte_box sorted(pm_byte_box box) {
  pm_byte_box out = {.start = box.start, .width = box.width};
  for (pm_box_level *level = box.levels; level < box.levels + box.count; level++) {
    out.start += pm_min(level->stride_bytes * (level->trips - 1), 0);
    level->stride_bytes = level->trips > 1 ? fabs(level->stride_bytes) : 0;
  }
  qsort(box.levels, box.count, sizeof *box.levels, compare_strides);
  for (const pm_box_level *level = box.levels; level < box.levels + box.count; level++)
    if (level->stride_bytes <= out.width)
      out.width += level->stride_bytes * (level->trips - 1);
    else
      out.levels[out.count++] = *level;
  return out;
}

static bool holds_p(pm_byte_box outer, pm_byte_box inner) {
  outer = sorted(outer);
  inner = sorted(inner);
  double offset = inner.start - outer.start;
  for (uint32_t i = outer.count; i-- > 0 && offset >= 0;) {
    double stride = outer.levels[i].stride_bytes;
    double last = floor(offset / stride);
    offset -= last * stride;
    for (pm_box_level *own = inner.levels; own < inner.levels + inner.count; own++)
      if (fmod(own->stride_bytes, stride) == 0) {
        last += own->stride_bytes / stride * (own->trips - 1);
        own->trips = 1;
      }
    if (last >= outer.levels[i].trips)
      return false;
  }
  for (const pm_box_level *own = inner.levels; own < inner.levels + inner.count; own++)
    inner.width += own->stride_bytes * (own->trips - 1);
  return offset >= 0 && offset + inner.width <= outer.width;
}

/* A loop around both must either move them alike, or leave FILL in place. */
static bool precedes_p(pm_byte_box fill, pm_byte_box load) {
  for (pm_box_level *level = fill.levels; level < fill.levels + fill.count; level++)
    for (pm_box_level *own = load.levels; own < load.levels + load.count; own++) {
      if (own->loop != level->loop || level->stride_bytes == 0)
        continue;
      if (own->stride_bytes != level->stride_bytes)
        return false;
      own->trips = level->trips = 1;
    }
  return holds_p(fill, load);
}

static bool covered_p(const pm_boxed_accesses *accesses, const pm_boxed_access *access,
                      const pm_byte_box *used) {
  pm_byte_box anywhere = access->box;
  anywhere.start = used->start;
  anywhere.width = used->width;
  for (uint32_t i = 0; i < anywhere.count; i++)
    anywhere.levels[i].stride_bytes = 0;
  bool (*within_p)(pm_byte_box, pm_byte_box) = access->writes ? holds_p : precedes_p;
  PM_EACH(fill, *accesses)
    if (fill->fills && (access->writes || fill < access) &&
        ((access->box.width > 0 && within_p(fill->box, access->box)) ||
         within_p(fill->box, anywhere)))
      return true;
  return false;
}

static int compare_starts(const void *a, const void *b) {
  return PM_ORDER(((const pm_byte_box *)a)->start, ((const pm_byte_box *)b)->start);
}

/* Members of a struct, and elements of an unrolled loop, join up.  Returns whether NEXT did. */
static bool join(pm_byte_box *box, const pm_byte_box *next) {
  pm_byte_box moved = *box;
  moved.start = next->start;
  moved.width = next->width;
  if (next->start > box->start + box->width || !holds_p(moved, *next) || !holds_p(*next, moved))
    return false;
  box->width = pm_max(box->width, next->start + next->width - box->start);
  return true;
}

bool pm_overwritten_p(pm_arena *arena, const pm_boxed_accesses *accesses, const pm_byte_box *used,
                      const pm_byte_box *written) {
  PM_ARRAY(pm_byte_box) fills = {0};
  PM_EACH(access, *accesses)
    if (accesses->count > MAX_ACCESSES || (!access->fills && !covered_p(accesses, access, used)))
      return false;
  PM_EACH(access, *accesses)
    if (access->fills)
      *PM_PUSH(arena, fills) = sorted(access->box);
  if (!fills.count)
    return false;
  PM_SORT(fills, compare_starts);
  double bytes = 0;
  double gaps = -1;
  for (uint32_t i = 0; i < fills.count;) {
    pm_byte_box box = fills.at[i++];
    while (i < fills.count && join(&box, &fills.at[i]))
      i++;
    box = sorted(box);
    double runs = 1;
    for (uint32_t level = 0; level < box.count; level++)
      runs *= box.levels[level].trips;
    bytes += runs * box.width;
    gaps += runs;
  }
  return bytes >= dense_share * written->width && LEAST_RUN_BYTES * gaps <= written->width;
}

bool pm_follows_data_p(const pm_algebra *algebra, const pm_poly *poly) {
  for (const pm_term *term = poly->terms; term < poly->terms + poly->count; term++)
    for (int i = 0; i < PM_MAX_DEGREE && term->atoms[i]; i++) {
      const pm_atom *atom = &algebra->atoms.at[term->atoms[i]];
      if (atom->pointer || atom->interval.most - atom->interval.least <= 1)
        continue;
      if (atom->kind == PM_ATOM_DATA)
        return true;
      for (int k = atom->op == PM_OP_SELECT; k < 3 && atom->operands[k]; k++)
        if (pm_follows_data_p(algebra, atom->operands[k]))
          return true;
    }
  return false;
}
