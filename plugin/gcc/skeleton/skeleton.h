/* Records the skeleton of the current function, and the variables of the unit. */
#ifndef PM_GCC_SKELETON_SKELETON_H
#define PM_GCC_SKELETON_SKELETON_H

#include "gcc/common/state.h"

extern "C" {
#include "note/packing.h"
}

/* function.cc */
/* Reads the current function, and sets pm_state.statements for its nests to refer to. */
void pm_start_skeleton();
/* Once those have been read, sets pm_state.skeleton and pm_state.thunks. */
void pm_finish_skeleton();

/* What the skeleton of the current function was made of.  It is good until the code changes. */
struct pm_sketch {
  const pm_skeleton *skeleton; /* NULL if there is none */
  const basic_block *blocks;
  const uint32_t *loop_numbers; /* by cycle */
  pm_statement_finder finder;
};

pm_sketch pm_current_sketch();

/* identities.cc */
/* Numbers the loops and branches of the current function, before any optimisation. */
void pm_record_identities();

/* stamps.cc */
/* Takes pm_scope.stamp of the current function, before any optimisation. */
void pm_record_stamp();
uint32_t pm_stamp_of(tree function);
/* With -flto, stamps go to the link-time optimiser in this form. */
struct pm_carried_stamp {
  uint32_t key, stamp;
};
typedef PM_ARRAY(pm_carried_stamp) pm_carried_stamps;
extern pm_carried_stamps pm_stamps;

/* variables.cc */
/* Returns those that the unit defines.  To be called at its end. */
pm_variables pm_defined_variables();

#endif
