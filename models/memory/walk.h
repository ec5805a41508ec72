/* Internal to simulate.c: runs the references of a nest through the caches, in the order of its
 * code. */
#ifndef PM_MEMORY_WALK_H
#define PM_MEMORY_WALK_H

#include "workload/data/shape.h"
#include "memory/hierarchy.h"

typedef struct pm_reference {
  const pm_access *access;
  double weight;
  double base;           /* of its array */
  const pm_poly *stride; /* in an innermost loop; NULL if that is not the same in each iteration */
  uint32_t work;         /* of evaluating its address */
} pm_reference;

typedef struct pm_tally {
  pm_line_counts lines;
  double iterations, streamed_bytes;
} pm_tally;

typedef struct pm_walked_loop {
  uint32_t runs_as;                  /* the loop whose iterations run in its position */
  PM_ARRAY(pm_reference) references; /* in the order of their nodes */
  uint32_t lanes, jam;               /* at least 1 */
  uint32_t divided;                  /* the level that the cores share out */
  uint32_t work;                     /* of evaluating its trip count */
  pm_tally tally;
} pm_walked_loop;

typedef struct pm_walk {
  pm_arena *arena;
  const pm_shapes *shapes;
  pm_hierarchy caches;
  pm_walked_loop *loops;
  double cores;
  /* The rest is private to walk.c. */
  pm_point point;
  uint32_t jammed, copies; /* the body runs for so many iterations of that level at once */
  uint32_t target;
  bool seeking, warming, stopped;
  uint64_t limit, stretch, slack, random;
  uint64_t began[PM_MAX_LEVELS]; /* the work done when each level's iteration began */
  PM_ARRAY(struct pm_cursor) cursors;
} pm_walk;

/* Runs the nest once, with fresh tallies.  Returns false if it gave up after WORK. */
bool pm_walk_whole(pm_walk *walk, uint64_t work);

/* Starts at the innermost loop TARGET in the middle of the nest, and goes on, through further calls
   if need be: for about WORK to warm the caches, and for as much again with fresh tallies. */
void pm_walk_sample(pm_walk *walk, uint32_t target, uint64_t work);

#endif
