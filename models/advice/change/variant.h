/* Internal to advice/: the draft of a changed loop, which is timed like any other. */
#ifndef PM_ADVICE_CHANGE_VARIANT_H
#define PM_ADVICE_CHANGE_VARIANT_H

#include "cpu/nest.h"

/* Its function and its workload are new values, that share with the old all that is not changed. */
typedef struct pm_variant {
  pm_arena *arena;
  const pm_machine *machine;
  pm_function function;
  pm_workload workload;
  const pm_shape **shapes; /* those of the workload */
  uint32_t loop;           /* the machine loop that is timed */
  pm_code code;
  pm_splits splits;
  double setup_cycles; /* of each entry to it */
  bool unaliased;      /* the compiler knows that its arrays do not overlap */
} pm_variant;

/* Returns LOOP as it was TIMED, in ARENA. */
pm_variant *pm_vary(pm_arena *arena, const pm_timed_nest *timed, uint32_t loop);

/* Gives the nest of VARIANT loops of its own, and returns them. */
pm_loop *pm_edit_loops(pm_variant *variant);
/* Gives VARIANT a shape of its own for LOOP, and returns it. */
pm_shape *pm_edit_shape(pm_variant *variant, uint32_t loop);
/* Moves ACCESS, whose strides may have changed, so that its first iteration is at START. */
void pm_start_access_at(const pm_shape *shape, pm_access_shape *access, double start);
/* Takes the accesses of the loop FROM away from it, and gives them to the timed loop. */
void pm_absorb_accesses(pm_variant *variant, uint32_t from);

/* Places the arrays again, after their sizes have changed or for another PLACEMENT. */
void pm_place_again(pm_variant *variant, pm_placement placement);
/* Works out again what entering the loop and crossing lines cost, after its code or its trip count
   has changed. */
void pm_enter_again(pm_variant *variant);

/* Times the instructions again, after they have changed, and then does the same. */
void pm_choose_code_again(pm_variant *variant);

/* Return the timing and the cycles of an iteration. */
pm_timing pm_variant_timing(const pm_variant *variant);
double pm_variant_cycles(const pm_variant *variant);

#endif
