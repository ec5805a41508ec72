/* What a workload means for the core: the inputs of the in-core model. */
#ifndef PM_CORE_RUNS_H
#define PM_CORE_RUNS_H

#include "core/versions.h"
#include "workload/workload.h"

/* Returns how LOOP runs in WORKLOAD: alone on its core, with its data in L1 and with no set-up. */
pm_run pm_run_of(pm_arena *arena, const pm_workload *workload, uint32_t loop);
/* Adds to RUN after how many iterations LOOP reads again what it has stored. */
void pm_add_distances(const pm_workload *workload, uint32_t loop, pm_run *run);
/* Adds to RUN what GCC's code checks on entry: the strides, and the distances. */
void pm_add_checks(const pm_workload *workload, uint32_t loop, pm_run *run);
/* Whether a machine loop runs inside LOOP. */
bool pm_has_inner_code_p(const pm_nest *nest, uint32_t loop);
/* Adds the bytes that SCALE iterations of LOOP's own body ask of L1 to *LOAD and *STORE. */
void pm_add_l1_bytes(const pm_workload *workload, uint32_t loop, double scale, double *load,
                     double *store);

/* Sets the distances in RUN, for LOOP of SHAPES (recurrences.c). */
void pm_find_recurrence(const pm_shapes *shapes, uint32_t loop, pm_run *run);
/* Returns those of an iteration of the machine loop of LOOP, whose code takes CORE
   (mispredictions.c). */
pm_missed_branches pm_missed_branches_of(pm_arena *arena, const pm_workload *workload,
                                         uint32_t loop, const pm_core_time *core);

#endif
