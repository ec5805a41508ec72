/* Which iterations of a nest must keep their order.  The answers err on the safe side: what cannot
   be ruled out is a dependence, and what is ruled out only on a condition comes with it. */
#ifndef PM_DEPENDENCE_DEPENDENCE_H
#define PM_DEPENDENCE_DEPENDENCE_H

#include "analysis/analysis.h"

/* A load or store, or several in one loop that have the same address and direction. */
typedef struct pm_reference {
  const pm_poly *address;
  const char *array; /* NULL if the source gives it no name */
  pm_ref node;       /* the first of them */
  uint32_t loop, bytes;
  uint32_t base; /* the atom of its pointer, or 0 */
  bool write;
  bool exact;   /* the address is what its polynomial says */
  bool swapped; /* the address comes from variables that a loop exchanges, as in its first round */
  pm_op update; /* it is only ever part of x = x OP y; else PM_OP_NONE */
} pm_reference;

/* Two pointers that must lead to separate data.  SECOND is NULL for the rows of FIRST. */
typedef struct pm_pointer_pair {
  const char *first, *second;
} pm_pointer_pair;

/* Something that must hold of the sizes, such as that a row is no longer than the pitch. */
typedef struct pm_size_condition {
  const pm_poly *slack; /* is not negative */
  bool evident;         /* positive sizes, or subscripts within their declared bounds, imply it */
} pm_size_condition;

typedef struct pm_conditions {
  PM_ARRAY(pm_pointer_pair) overlaps;
  PM_ARRAY(pm_size_condition) sizes;
} pm_conditions;

/* How the iteration of the sink compares with that of the source, at one level. */
enum pm_direction { PM_LATER = 1, PM_SAME_ITERATION = 2, PM_EARLIER = 4, PM_ANY_DIRECTION = 7 };

/* SOURCE touches some data first, and SINK afterwards; at least one of them writes. */
typedef struct pm_dependence {
  const pm_reference *source, *sink;
  uint32_t levels;  /* that both are in */
  uint32_t carrier; /* the first level at which the sink is later; `levels` if there is none */
  uint8_t directions[PM_MAX_LEVELS]; /* sets of pm_direction */
  double distances[PM_MAX_LEVELS];   /* in iterations, sink minus source; NaN if not constant */
  bool reduction;                    /* both are updates by the same associative operation */
} pm_dependence;

typedef struct pm_dependence_list {
  PM_ARRAY(pm_dependence) dependences;
  pm_conditions conditions; /* on which there are no others */
  bool complete;            /* false if there were too many pairs to test */
} pm_dependence_list;

/* A value that all iterations combine by one associative operation. */
typedef struct pm_reduction {
  pm_op op;   /* add, mul, min, max, and, or or xor; select if the last assignment wins */
  pm_ref phi; /* in a variable; or else */
  const pm_reference *update; /* the store, for one in memory, whose address may vary */
  bool located; /* a minimum or maximum whose place is kept in variables that have `select` */
} pm_reduction;

typedef enum pm_obstacle {
  PM_NO_OBSTACLE,
  PM_OBSTACLE_UNCOUNTED, /* the trip count is not known on entry, or it may stop early */
  PM_OBSTACLE_CALL,      /* a call that may have effects, or inline assembly */
  PM_OBSTACLE_SCALAR,    /* a variable is computed from its last value */
  PM_OBSTACLE_SWAP,      /* variables are exchanged */
  PM_OBSTACLE_MEMORY,
  PM_OBSTACLE_SIZE, /* too many pairs to test */
} pm_obstacle;

typedef struct pm_parallelism {
  bool parallel; /* given the conditions, the reductions and the private data */
  bool declared; /* a directive says so; it may then be parallel in spite of an obstacle */
  pm_obstacle obstacle;
  const char *reason;       /* the obstacle in words: "a[i] is read 1 iteration after ..." */
  pm_dependence dependence; /* for PM_OBSTACLE_MEMORY */
  pm_conditions conditions;
  PM_ARRAY(pm_reduction) reductions;
  /* A store for each variable or work array that every iteration writes before it reads. */
  PM_ARRAY(const pm_reference *) privates;
} pm_parallelism;

typedef struct pm_dependences pm_dependences;

/* Prepares the questions below, whose answers live in the arena of ANALYSIS.  They may add atoms to
   its algebra, so ask them before sizes are bound, or of an analysis of their own: loops, levels
   and nodes have the same numbers in every analysis of a nest. */
pm_dependences *pm_dependences_make(pm_analysis *analysis);

/* Whether the iterations of LOOP can run at once, within one iteration of the loops around it. */
const pm_parallelism *pm_parallelism_of(pm_dependences *nest, uint32_t loop);
/* The same for all iterations of OUTER, a loop around LOOP, together: whether LOOP would be
   parallel if it were moved outside OUTER.  Only memory is looked at anew. */
pm_parallelism pm_parallelism_across(pm_dependences *nest, uint32_t loop, uint32_t outer);

/* Returns what keeps the statements of LOOP in order apart from memory: its exits, calls and
   variables.  Its reductions in variables are listed. */
const pm_parallelism *pm_scalar_order_of(pm_dependences *nest, uint32_t loop);

/* Lists the dependences through memory within one run of LOOP, inner loops included: one for each
   pair of references and carrier.  Interchange or blocking is legal if it leaves none whose first
   direction other than PM_SAME_ITERATION may be PM_EARLIER. */
pm_dependence_list pm_dependences_within(pm_dependences *nest, uint32_t loop);

/* Lists the dependences from the loop FIRST to its later sibling SECOND, as if the outer DEPTH
   loops of both were fused, iteration by iteration.  Here the source is always in FIRST, and the
   carrier is the first level that differs: fusion is legal if no direction there is PM_EARLIER. */
pm_dependence_list pm_dependences_between(pm_dependences *nest, uint32_t first, uint32_t second,
                                          uint32_t depth);

/* Returns the reference that the load or store NODE belongs to. */
const pm_reference *pm_reference_at(const pm_dependences *nest, pm_ref node);
/* Returns REFERENCE as a reader would write it: "a[i][j + 1]", or "a(j + 1, i)" in Fortran. */
const char *pm_reference_text(pm_dependences *nest, const pm_reference *reference);
/* Returns the name of the variable that counts LEVEL, of or around LOOP; or NULL. */
const char *pm_counter_name(const pm_dependences *nest, uint32_t loop, uint32_t level);

/* Adds the conditions MORE to ALL, each once. */
void pm_add_conditions(pm_arena *arena, pm_conditions *all, const pm_conditions *more);
/* Returns SLACK >= 0 with no minus signs, as in "lda >= m + 1". */
const char *pm_size_condition_text(pm_arena *arena, const pm_algebra *algebra,
                                   const pm_poly *slack);
/* Returns the conditions that are not evident, such as "a and b do not overlap" and "lda >= m". */
pm_strings pm_condition_texts(pm_arena *arena, const pm_algebra *algebra,
                              const pm_conditions *conditions);

#endif
