/* Internal to layout.c: the accesses that go into a layout, and the data of those that rest. */
#ifndef PM_CPU_RESTING_H
#define PM_CPU_RESTING_H

#include "cpu/footprint.h"

enum { PM_MAX_NEIGHBOURS = 96 };

/* An access, with the levels that it shares with the loop being laid out. */
typedef struct pm_candidate {
  const pm_access_shape *access;
  const pm_shape *shape;
  uint32_t shared;
  uint32_t position;
  uint64_t key;
} pm_candidate;

/* Sets AXES to the levels that C does not share, and returns their number. */
uint32_t pm_private_axes(const pm_candidate *c, pm_axis *axes);
/* Returns the footprint of an element of WIDTH bytes along them. */
double pm_private_bytes(const pm_candidate *c, double width, double line_bytes);

/* Whether C touches the same data in every iteration of the levels that it shares. */
static inline bool pm_resting_p(const pm_candidate *c) {
  for (uint32_t level = 0; level < c->shared; level++)
    if (c->access->strides[level] != 0)
      return false;
  return true;
}

/* Returns the bytes that the COUNT accesses at LIST touch.  They rest, and share the same levels;
   there are at most PM_MAX_NEIGHBOURS. */
double pm_resting_bytes(const pm_candidate *list, uint32_t count, double line_bytes);

#endif
