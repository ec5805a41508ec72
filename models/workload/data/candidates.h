/* Internal to layout.c: the accesses that go into a layout, and quick ways through those of the
   neighbouring loops. */
#ifndef PM_WORKLOAD_DATA_CANDIDATES_H
#define PM_WORKLOAD_DATA_CANDIDATES_H

#include "workload/data/footprint.h"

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
/* Whether A and B have the same such axes. */
bool pm_same_private_axes_p(const pm_candidate *a, const pm_candidate *b);

/* Measures footprints, and remembers the last: sweeps tend to have the same.  Set `line_bytes`. */
typedef struct pm_gauge {
  double line_bytes;
  pm_candidate last;
  double width, bytes;
} pm_gauge;

/* Returns the footprint of an element of WIDTH bytes along the private axes of C. */
double pm_private_bytes(pm_gauge *gauge, const pm_candidate *c, double width);

/* Whether C touches the same data in every iteration of the levels that it shares. */
bool pm_resting_p(const pm_candidate *c);

/* Neighbours with the same array and strides.  Each number is 1 + a position in `list`, or 0. */
typedef struct pm_neighbour_groups {
  const pm_candidate *list;
  uint8_t lowest[PM_MAX_NEIGHBOURS]; /* a group's lowest address, at the position of its nearest */
  uint8_t next[PM_MAX_NEIGHBOURS];   /* by ascending address */
} pm_neighbour_groups;

/* LIST has at most PM_MAX_NEIGHBOURS, the nearest first. */
pm_neighbour_groups pm_group_neighbours(const pm_candidate *list, uint32_t count);

/* Returns the bytes that the group at the position NEAREST touches, if it rests. */
double pm_resting_bytes(pm_gauge *gauge, const pm_neighbour_groups *groups, uint32_t nearest);

#endif
