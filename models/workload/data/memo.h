/* The shapes that one loop needs when it is tried at other sizes. */
#ifndef PM_WORKLOAD_DATA_MEMO_H
#define PM_WORKLOAD_DATA_MEMO_H

#include "workload/data/shape.h"

/* Remembers shapes from trial to trial of one nest.  Set `arena`, and zero the rest. */
typedef struct pm_shape_memo {
  pm_arena *arena;
  const pm_indices **symbols; /* by loop: those that its shape depends on; NULL until asked for */
  PM_ARRAY(const pm_shape *) shapes;
  pm_map numbers; /* key -> 1 + position in shapes */
} pm_shape_memo;

/* Sets *FIRST and *END to a range of loops that holds all which a layout within LOOP looks at. */
void pm_near_loops(const pm_analysis *analysis, uint32_t loop, uint32_t *first, uint32_t *end);

/* Returns the shapes of those loops at BINDING, with the lines and the blocks of BASE. */
pm_shapes pm_shapes_near(pm_arena *arena, const pm_shapes *base, const pm_binding *binding,
                         uint32_t loop, pm_shape_memo *memo);

#endif
