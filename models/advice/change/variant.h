/* Internal to advice/: a copy of the models' state that may be changed and timed. */
#ifndef PM_ADVICE_CHANGE_VARIANT_H
#define PM_ADVICE_CHANGE_VARIANT_H

#include "cpu/nest.h"

/* The fields of `model`, `inputs`, `function` and `nest` are its own.  Of
   `model.loops` it has only the timed loop and those inside it. */
typedef struct pm_variant {
  pm_model model;
  pm_function function;
  pm_nest nest;
  pm_analysis analysis;
  pm_inputs inputs;
  uint32_t loop;       /* the machine loop that is timed */
  double setup_cycles; /* of each entry to it */
} pm_variant;

/* Returns the loop whose iterations run in the position of LOOP, after any interchange. */
uint32_t pm_running_loop(const pm_nest *nest, uint32_t loop);

/* Returns an unchanged copy of MODEL, in ARENA. */
pm_variant *pm_vary(pm_arena *arena, pm_model *model, uint32_t loop);

/* Gives the nest of VARIANT loops of its own, and returns them. */
pm_loop *pm_edit_loops(pm_variant *variant);
/* Gives VARIANT a shape of its own for LOOP, and returns it. */
pm_shape *pm_edit_shape(pm_variant *variant, uint32_t loop);
/* Moves ACCESS, whose strides may have changed, so that its first iteration is at START. */
void pm_start_access_at(const pm_shape *shape, pm_access_shape *access, double start);
/* Takes the accesses of the loop FROM away from it, and gives them to the timed loop. */
void pm_absorb_accesses(pm_variant *variant, uint32_t from);

/* Places the arrays again, after their sizes or the placement have changed. */
void pm_place_again(pm_variant *variant);
/* Works out again what entering the loop and crossing lines cost, after its code or its trip count
   has changed. */
void pm_enter_again(pm_variant *variant);

/* Times the instructions again, after they have changed, and then does the same. */
void pm_choose_code_again(pm_variant *variant);

/* Returns the cycles of an iteration. */
double pm_variant_cycles(pm_variant *variant);

#endif
