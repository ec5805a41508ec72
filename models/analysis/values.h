/* Internal to analysis/: the value of each integer or pointer node as a polynomial. */
#ifndef PM_ANALYSIS_VALUES_H
#define PM_ANALYSIS_VALUES_H

#include "analysis/analysis.h"

/* How a PHI of a collapsed loop turns. */
typedef struct pm_wheel {
  pm_ref phi;
  pm_ref stepped; /* its value after a step */
  pm_ref reset;   /* its value after a full turn; 0 for the slowest */
  uint32_t level;
} pm_wheel;

typedef struct pm_work_node {
  pm_node node;
  int loop;
  pm_ref same_as; /* for a load of a cell, the node that holds the same value */
  const pm_poly *value;
} pm_work_node;

/* When a loop ends. */
typedef struct pm_exits {
  enum { PM_EXITS_UNKNOWN, PM_EXITS_BUSY, PM_EXITS_DONE } state;
  const pm_poly *completed; /* iterations that reach the end of the body, or NULL */
  bool early, at_bottom;
} pm_exits;

typedef struct pm_values {
  pm_analysis *analysis;
  pm_algebra *algebra;
  PM_ARRAY(pm_work_node) nodes; /* the nest's, and then those that cells.c adds */
  pm_exits *exits;              /* by loop */
  PM_ARRAY(pm_wheel) wheels;
  pm_indices computed;                /* the nodes with a value, oldest first */
  PM_ARRAY(const pm_poly *) contents; /* atoms for what is in memory */
  pm_map loaded;                      /* hash of an address -> 1 + position in contents */
  uint32_t depth, fuel;
} pm_values;

/* Makes the loads and stores of each cell into plain values (cells.c). */
void pm_promote_cells(pm_values *values);
/* Gives the loop INDEX its wheels, if it has any (wheels.c). */
void pm_find_wheels(pm_values *values, uint32_t index);
/* Returns the iterations in a full turn of WHEEL, or NULL (exits.c). */
const pm_poly *pm_wheel_trips(pm_values *values, const pm_wheel *wheel);

/* Returns the value of REF as seen from within LOOP, or from before the nest if that is -1. */
const pm_poly *pm_value_in(pm_values *values, pm_ref ref, int loop);
/* Returns the address that the load or store REF uses. */
const pm_poly *pm_address_of(pm_values *values, pm_ref ref);
/* Whether PHI only exchanges values with other PHIs of its loop. */
bool pm_swapped_p(const pm_values *values, pm_ref phi);

/* Returns how LOOP ends (exits.c). */
pm_exits pm_exits_of(pm_values *values, uint32_t loop);

#endif
