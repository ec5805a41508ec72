/* One loop, taken out of its nest to be written as a function of its own. */
#ifndef PM_CODEGEN_ROUTINE_ROUTINE_H
#define PM_CODEGEN_ROUTINE_ROUTINE_H

#include "analysis/effects.h"
#include "analysis/roots.h"
#include "analysis/terms.h"
#include "dependence/study.h"

/* What is known of a value, above the bits for the levels along which it may change. */
enum pm_trait {
  PM_TRAIT_LEVELS = (1 << PM_MAX_LEVELS) - 1,
  PM_TRAIT_COMPUTED = 1 << PM_MAX_LEVELS, /* it depends on memory that the loop writes */
  PM_TRAIT_LOADED = 2 << PM_MAX_LEVELS,   /* it depends on numbers in memory */
};

/* The `value` of a PHI that the source does not have: that of a variable in memory, or one that
   keeps what the last iteration computes. */
enum { PM_FROM_MEMORY = 1, PM_KEEPS_LAST };

/* The pointers that may lead to the same arrays. */
typedef struct pm_pointer_family {
  pm_type element; /* of all its loads and stores; 0 if they differ */
  bool accessed, written;
  uint32_t private_bytes;  /* of the copy that each thread has; 0 if they share it */
  bool inherits, outlives; /* such a copy starts as the array does; the last one goes back to it */
  pm_ref rows;             /* a pointer that is loaded from it, or 0 */
} pm_pointer_family;

typedef struct pm_routine {
  pm_arena *arena;
  pm_nest nest;        /* loop 0 is the loop; variables in memory have become values */
  uint32_t first_loop; /* the position of that loop in the original */
  /* A loop of which no iteration, within the whole nest, reads what another writes; if it is known.
   */
  int independent;
  pm_dependences *dependences;
  const pm_analysis *analysis; /* the exact one */
  pm_values *values;
  pm_algebra *algebra;   /* that of `values` */
  pm_indices *variables; /* by loop: its own PHIs */
  pm_ref *family_of;     /* by pointer node: the node that stands for its family */
  pm_pointer_family *families;
  uint32_t *traits;        /* by node: pm_trait */
  const pm_poly **offsets; /* by node: see exact_form in sums.c */
  pm_map leaves;           /* atom -> the node that it is */
  pm_map words;            /* atom -> 1 if its name is generated text */
  const pm_map *namesakes; /* hashes of the names that several values have; may be NULL */
  pm_strings remarks;      /* on its parameters */
  const char *problem;     /* the first reason why it cannot be written */
} pm_routine;

/* Sets the problem, unless there is one, and yields false. */
#define PM_REFUSE(routine, ...)                                                                    \
  ((routine)->problem =                                                                            \
       (routine)->problem ? (routine)->problem : pm_format((routine)->arena, __VA_ARGS__),         \
   false)

/* Takes LOOP out of the nest of STUDY, which must have nodes.  Look at the problem first. */
pm_routine *pm_take_routine(pm_arena *arena, pm_study *study, uint32_t loop,
                            const pm_map *namesakes);
/* Fills in the rest of ROUTINE from the DEPENDENCES of its nest.  False if it has a problem. */
bool pm_complete_routine(pm_routine *routine, pm_dependences *dependences);

/* Sets the nest of ROUTINE (isolate.c).  False if the facts are inconsistent. */
bool pm_isolate_loop(pm_routine *routine, pm_study *study, uint32_t loop);

static inline const pm_node *pm_node_of(const pm_routine *routine, pm_ref ref) {
  return &routine->nest.nodes.at[ref];
}

/* Returns the node of the original nest that SYMBOL stands for. */
static inline pm_ref pm_origin_of(const pm_routine *routine, pm_ref symbol) {
  return pm_node_of(routine, symbol)->line;
}

static inline pm_kind pm_kind_of(const pm_routine *routine, pm_ref ref) {
  return PM_TYPE_KIND(pm_node_of(routine, ref)->type);
}

static inline pm_pointer_family *pm_family_at(const pm_routine *routine, pm_ref pointer) {
  return &routine->families[routine->family_of[pointer]];
}

static inline uint32_t pm_loop_line(const pm_routine *routine, int loop) {
  return routine->nest.loops.at[loop < 0 ? 0 : loop].place.line;
}

/* Returns the line of REF, or else of its loop. */
uint32_t pm_node_line(const pm_routine *routine, pm_ref ref);

/* Whether NODE changes memory, or is a call that may. */
bool pm_effect_p(const pm_node *node);

/* Whether POLY has only counters and values from outside the loop, beside the pointer that it is an
   offset from. */
bool pm_formula_p(const pm_routine *routine, const pm_poly *poly);
/* Whether PHI has such a formula. */
bool pm_by_formula_p(const pm_routine *routine, pm_ref phi);
/* Whether the copies that threads have of the array at POINTER need nothing of the caller's. */
bool pm_local_p(const pm_routine *routine, pm_ref pointer);

/* Returns how often the whole body of LOOP runs for each turn of LEVEL, one of its levels; NULL if
   that is not known exactly.  With AT_MOST, exits that depend on computed data are left out. */
const pm_poly *pm_exact_trips(pm_routine *routine, uint32_t loop, uint32_t level, bool at_most);

#endif
