/* Internal to simulate.c: the caches of one core, line by line (hierarchy.c), and the way of a
   nest's references through them (walk.c). */
#ifndef PM_MEMORY_WALK_H
#define PM_MEMORY_WALK_H

#include "machine/machine.h"
#include "workload/data/shape.h"

/* Lines, for each cache. */
typedef struct pm_line_counts {
  double missed[PM_MAX_CACHES];
  double unsure[PM_MAX_CACHES]; /* those misses that came before their set was full */
  double dirtied[PM_MAX_CACHES];
} pm_line_counts;

typedef struct pm_sim_cache {
  uint64_t *entries; /* each set's, the most recently used first; 0 is an empty way */
  bool *filled;      /* by set */
  uint32_t sets, ways;
  bool physical; /* its index has bits above the page offset */
  bool victim;
} pm_sim_cache;

typedef struct pm_hierarchy {
  pm_sim_cache caches[PM_MAX_CACHES];
  uint32_t count;
  uint32_t line_shift, page_shift; /* from bytes to lines, and from lines to pages */
  uint64_t work;                   /* done so far; an access that hits L1 is about 1 */
} pm_hierarchy;

/* Makes the empty caches of one of CORES active cores in ARENA.  Returns false if they are too
   large, or their line is not a power of two. */
bool pm_hierarchy_make(pm_arena *arena, const pm_machine *machine, double cores,
                       pm_hierarchy *hierarchy);
void pm_hierarchy_empty(pm_hierarchy *hierarchy);

/* Uses the line with the number LINE, which is below 2^62.  Returns whether it was in L1. */
bool pm_touch(pm_hierarchy *hierarchy, uint64_t line, bool write, pm_line_counts *counts);

typedef struct pm_walked_access {
  const pm_access *access;
  double weight;
  double base;           /* of its array */
  const pm_poly *stride; /* in an innermost loop; NULL if that is not the same in each iteration */
  uint32_t work;         /* of evaluating its address */
} pm_walked_access;

typedef struct pm_tally {
  pm_line_counts lines;
  double iterations, streamed_bytes;
} pm_tally;

typedef struct pm_walked_loop {
  uint32_t runs_as;                      /* the loop whose iterations run in its position */
  PM_ARRAY(pm_walked_access) references; /* in the order of their nodes */
  uint32_t lanes, jam;                   /* at least 1 */
  uint32_t divided;                      /* the level that the cores share out */
  uint32_t work;                         /* of evaluating its trip count */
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
  PM_ARRAY(struct pm_walk_cursor) cursors;
} pm_walk;

/* Runs the nest once, with fresh tallies.  Returns false if it gave up after WORK. */
bool pm_walk_whole(pm_walk *walk, uint64_t work);

/* Starts at the innermost loop TARGET in the middle of the nest, and goes on, through further calls
   if need be: for about WORK to warm the caches, and for as much again with fresh tallies. */
void pm_walk_sample(pm_walk *walk, uint32_t target, uint64_t work);

#endif
