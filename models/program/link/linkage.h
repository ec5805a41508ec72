/* For the interpreter: what the symbols of a program stand for, and what follows from each
   skeleton before anything is interpreted. */
#ifndef PM_PROGRAM_LINK_LINKAGE_H
#define PM_PROGRAM_LINK_LINKAGE_H

#include "base/arrays.h"
#include "program/link/linked.h"

/* The best end that code can come to. */
typedef enum pm_ending { PM_FAILS, PM_QUITS, PM_RETURNS } pm_ending;

/* What lies ahead of a block, up to the end of its function. */
typedef struct pm_outlook {
  double work; /* a rough measure of the loops on the longest way, those of callees included */
  pm_ending ending;
  uint32_t ways_in;
} pm_outlook;

/* What the value of a statement is good for. */
typedef struct pm_use {
  bool steers; /* a branch or a callee may depend on it */
  int ends;    /* the loop whose exit it decides, or -1 */
  bool minor;  /* it only chooses between computations with reals, in an innermost loop */
} pm_use;

typedef struct pm_unit_function {
  pm_linked linked;
  bool read, usable;
  const char *problem;  /* why it has no skeleton */
  pm_use *uses;         /* by statement */
  pm_outlook *outlooks; /* by block; NULL until pm_outlooks_of has been asked */
  bool looking;
  bool fortran, weak;
  bool is_main;    /* or a Fortran main program */
  bool dismantles; /* it recurs only to free a structure, so it takes no longer than building did */
  bool *swaps;     /* by loop: it only repeats a compare-and-swap */
} pm_unit_function;

/* What a symbol stands for.  One that the program does not define has only a name. */
typedef struct pm_definition {
  const char *symbol;
  pm_unit_function *function;
  const pm_variable *variable;
  int64_t unit;  /* that defines it */
  int64_t shift; /* that a thunk adds to the first argument */
} pm_definition;

struct pm_linkage {
  pm_arena *arena;
  pm_stored_functions stored;
  pm_unit_function *functions; /* beside them */
  PM_KEYED(pm_definition) definitions;
  pm_indices tables;        /* the definitions that are virtual tables */
  pm_indices constructors;  /* functions */
  pm_indices address_taken; /* definitions; filled when first needed */
  bool surveyed;
};

/* ---- linkage.c ---- */

/* Returns what the private symbols of STORED belong to. */
static inline int64_t pm_scope_of(const pm_stored_function *stored) {
  return stored->unit ? stored->unit->object : stored->record.unit;
}

/* Returns the position of the definition that SYMBOL has for the code of UNIT. */
uint32_t pm_resolve(pm_linkage *linkage, int64_t unit, const char *symbol);
/* Returns FUNCTION if it has a skeleton, else NULL.  FUNCTION may be NULL. */
pm_unit_function *pm_usable(pm_linkage *linkage, pm_unit_function *function);
/* Returns the name of what the statement CALL calls directly, or NULL. */
const char *pm_callee_of(const pm_skeleton *skeleton, const pm_statement *call);
/* Returns what the call CALL in FUNCTION calls directly, if that has a skeleton; or NULL. */
pm_unit_function *pm_direct_callee(pm_linkage *linkage, const pm_unit_function *function,
                                   const pm_statement *call);
/* Returns the definitions that the indirect CALL in FUNCTION could lead to, by its types. */
pm_indices pm_candidates_of(pm_arena *arena, pm_linkage *linkage, const pm_unit_function *function,
                            const pm_statement *call);

/* ---- shapes.c ---- */

/* Completes FUNCTION, whose skeleton has just been read. */
void pm_shape_function(pm_linkage *linkage, pm_unit_function *function);
/* Whether a pass that leaves LOOP from BLOCK has only made the loop's test. */
bool pm_only_tests_p(const pm_linked *function, uint32_t loop, uint32_t block);

/* ---- outlooks.c ---- */

const pm_outlook *pm_outlooks_of(pm_linkage *linkage, pm_unit_function *function);

/* What a branch depends on, as far as it decides which ways are for errors. */
typedef enum pm_ground { PM_ON_KNOWN, PM_ON_PARAMETER, PM_ON_DATA, PM_ON_INPUT } pm_ground;

/* Whether WAY, out of BLOCK, is for errors.  FUNCTION must have its outlooks. */
bool pm_error_way_p(const pm_unit_function *function, uint32_t block, const pm_way *way,
                    pm_ground ground);

#endif
