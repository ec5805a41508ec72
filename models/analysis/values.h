/* The value of each integer or pointer node as a polynomial. */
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

/* An exact value is right only if VALUE lies within RANGE whenever its node runs. */
typedef struct pm_premise {
  const pm_poly *value; /* NULL for none */
  pm_interval range;
} pm_premise;

/* A node may have a premise for each of two operands, and one for the count of a loop. */
enum { PM_COUNT_PREMISE = 2, PM_PREMISES };

typedef struct pm_work_node {
  pm_node node;
  int loop;
  pm_ref same_as; /* for a load of a memvar, the node that holds the same value */
  const pm_poly *value;
  pm_premise *premises; /* PM_PREMISES of them in an exact analysis, else NULL */
  bool counts;          /* a comparison from which its loop is counted */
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
  PM_ARRAY(pm_work_node) nodes; /* the nest's, and then those that memvars.c adds */
  pm_exits *exits;              /* by loop */
  PM_ARRAY(pm_wheel) wheels;
  pm_indices computed;                /* the nodes with a value, oldest first */
  PM_ARRAY(const pm_poly *) contents; /* atoms for what is in memory */
  pm_map loaded;                      /* hash of an address -> 1 + position in contents */
  uint32_t depth, fuel;
  /* The rest is for an exact analysis. */
  const bool *distrusted; /* by node */
  pm_indices changes;     /* the nodes that may change memory */
  bool *calling;          /* by loop: it has a call among those */
  uint32_t looks;         /* at those so far */
  pm_map tables;          /* root of a table of pointers -> a load from it that is no memvar */
  pm_map records;         /* atom of such a table -> the bytes of an entry */
} pm_values;

/* Makes the loads and stores of each memvar into plain values (memvars.c). */
void pm_promote_memvars(pm_values *values);
/* Puts back into memory those that anything but their own stores may change (memvars.c). */
void pm_demote_memvars(pm_values *values);
/* Gives the loop INDEX its wheels, if it has any (wheels.c). */
void pm_find_wheels(pm_values *values, uint32_t index);
/* Whether PHI is a variable of a collapsed loop that neither is a wheel nor counts the whole loop.
   Its steps go on through the turns of all wheels, which one counter does not tell. */
bool pm_passenger_p(const pm_values *values, pm_ref phi);
/* Returns the iterations in a full turn of WHEEL, or NULL (exits.c). */
const pm_poly *pm_wheel_trips(pm_values *values, const pm_wheel *wheel);

/* Returns the value of REF as seen from within LOOP, or from before the nest if that is -1. */
const pm_poly *pm_value_in(pm_values *values, pm_ref ref, int loop);
/* Returns the address that the load or store REF uses. */
const pm_poly *pm_address_of(pm_values *values, pm_ref ref);
/* Returns the node whose value PHI has in the next iteration. */
pm_ref pm_next_of(const pm_values *values, pm_ref phi);
/* Whether PHI only exchanges values with other PHIs of its loop. */
bool pm_swapped_p(const pm_values *values, pm_ref phi);

/* Returns the levels of LOOP and of those around it. */
pm_levels pm_enclosing_levels(const pm_values *values, int loop);
/* Returns the atom of the pointer that POLY is an offset from; the unused atom if there is none. */
const pm_atom *pm_base_atom(const pm_values *values, const pm_poly *poly);
/* Whether POLY has the distance between rows in it, which is a fiction. */
bool pm_pitched_p(const pm_algebra *algebra, const pm_poly *poly);

/* loads.c */
const pm_poly *pm_load_value(pm_values *values, pm_ref ref);
/* Returns the atom filed under KEY, which is made from ATOM the first time. */
const pm_poly *pm_shared_content(pm_values *values, uint64_t key, const pm_atom *atom);
/* Returns another load from the table of pointers that LOAD reads an entry of, or 0. */
pm_ref pm_table_load(const pm_values *values, pm_ref load);

/* integers.c */
/* Returns the very value of the operand WHICH, 0 or 1, of USER as seen from LOOP; or NULL. */
const pm_poly *pm_operand(pm_values *values, pm_ref user, int which, int loop);
/* Returns the exact value of REF, a conversion or an operation other than a sum or product; or
   NULL. */
const pm_poly *pm_exact_operation(pm_values *values, pm_ref ref);
/* Whether POLY is never negative. */
bool pm_natural_p(const pm_algebra *algebra, const pm_poly *poly);
/* Returns 2^k if MASK is the constant with the k lowest bits, else 0. */
double pm_mask_modulus(const pm_poly *mask);
/* Whether the coefficients of POLY are small enough to have been computed without rounding. */
bool pm_representable_p(const pm_poly *poly);

/* Returns how LOOP ends (exits.c). */
pm_exits pm_exits_of(pm_values *values, uint32_t loop);

#endif
