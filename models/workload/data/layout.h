/* How the references of one loop share data with each other and with the loops beside it.  Time
   is counted in iterations of that loop. */
#ifndef PM_WORKLOAD_DATA_LAYOUT_H
#define PM_WORKLOAD_DATA_LAYOUT_H

#include "workload/data/footprint.h"

enum { PM_MAX_DIMENSIONS = PM_MAX_LEVELS + 2 };

typedef struct pm_member {
  const pm_access_shape *shape;
  double lead[PM_MAX_DIMENSIONS]; /* iterations of each dimension by which it is ahead */
  double time;                    /* the same, in all */
  double residue;                 /* bytes that no number of iterations accounts for */
  double gap;      /* since the member before it touched the same data; infinite if it never did */
  double provided; /* likewise for a neighbouring loop */
  bool provider_writes;
} pm_member;

/* References to one array that move alike and can meet in a cache line. */
typedef struct pm_family {
  pm_member *members; /* the one furthest ahead first */
  uint32_t count;
  double strides[PM_MAX_DIMENSIONS];
  double residue, width; /* the least of its members, and the bytes that they span */
  double limit_bytes;
  /* Of its own loop only: the address in the first iteration of a member that has no lead, and the
     longest gap that leaves two members in one line or one pass. */
  pm_alignment origin;
  double near;
  pm_levels guessed; /* the dimensions whose strides are guesses */
  bool guessed_size; /* of its array */
  /* Bytes that one member touches in a whole run of each dimension, and in one iteration. */
  double bytes[PM_MAX_DIMENSIONS + 1];
  double from; /* for a family of another loop, the shortest time in which it is sure to run */
} pm_family;

typedef struct pm_layout {
  uint32_t dimensions; /* the levels as they run, outermost first, without those of one trip */
  double trips[PM_MAX_DIMENSIONS];
  double time[PM_MAX_DIMENSIONS + 1]; /* of a whole run of each dimension; then of one step */
  double line_bytes;
  /* One pass of the machine loop takes `lanes` steps along dimension `inner`, and `pass`
     iterations.  Unroll-and-jam repeats the references, so that a step is several iterations; in
     the textbook model it adds a dimension after `inner` instead. */
  uint32_t inner;
  double lanes, pass;
  uint32_t divided; /* the level that the cores share out */
  /* In a triangle, the working set of a window from the first length to the second varies evenly
     by the share `spread` either way. */
  double spread, spread_from, spread_to;
  bool textbook;
  PM_ARRAY(pm_family) own, others;
  /* If set, pm_misses_of adds here, by cache and node, the bytes that each reference misses. */
  double *const *loads;
} pm_layout;

typedef struct pm_layout_options {
  bool textbook; /* count halos as if the loops ran over them */
  bool alone;    /* leave out the neighbouring loops */
  uint32_t top;  /* leave out those that are not within this loop */
  double cores;  /* that share the iterations */
  double lanes;  /* iterations that one instruction covers; 0 for 1 */
} pm_layout_options;

/* Lays out LOOP in ARENA. */
pm_layout pm_lay_out(pm_arena *arena, const pm_shapes *shapes, uint32_t loop,
                     pm_layout_options options);

/* The rest is in windows.c. */

/* Returns where a run of DIMENSION starts for a member of FAMILY with this LEAD. */
pm_alignment pm_box_start(const pm_layout *layout, const pm_family *family, const double *lead,
                          uint32_t dimension);

/* Returns the bytes touched in any stretch of WINDOW iterations. */
double pm_working_set(const pm_layout *layout, double window);

/* Likewise for one FAMILY. */
double pm_family_working_set(const pm_layout *layout, const pm_family *family, double window);

/* Members that follow each other closely enough for all but the first to hit. */
typedef struct pm_group {
  const pm_member *first, *end;
  double low[PM_MAX_DIMENSIONS], halo[PM_MAX_DIMENSIONS]; /* the least lead, and the range */
  double offset, width; /* of its elements within those of the family */
} pm_group;

/* Returns the part of GROUP that writes; it must have one. */
pm_group pm_written_part(const pm_layout *layout, const pm_family *family, const pm_group *group);

/* Moves GROUP, which is zeroed at first, on to the next group of FAMILY in a cache that holds
   WINDOW iterations.  Returns false after the last. */
bool pm_next_group(const pm_layout *layout, const pm_family *family, double window,
                   pm_group *group);

/* Returns the bytes that GROUP, of FAMILY, touches in a run of DIMENSION. */
double pm_group_bytes(const pm_layout *layout, const pm_family *family, const pm_group *group,
                      uint32_t dimension);
/* Likewise in one pass of the machine loop. */
double pm_pass_bytes(const pm_layout *layout, const pm_family *family, const pm_group *group);

#endif
