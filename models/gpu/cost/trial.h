/* One trial of the cache simulation: a random place in the grid, and a random order of warps. */
#ifndef PM_GPU_COST_TRIAL_H
#define PM_GPU_COST_TRIAL_H

#include "gpu/cost/misses.h"

/* One instruction as the first thread of the first block runs it. */
typedef struct pm_gpu_instruction {
  uint32_t access;
  uint32_t cell[PM_GPU_AXES]; /* within the access's box */
  uint64_t offset_bytes; /* by the serial loops, from where that cell's first iteration points */
} pm_gpu_instruction;

/* The global accesses of one thread, in order. */
typedef struct pm_gpu_script {
  PM_ARRAY(pm_gpu_instruction) steps;
  bool cut; /* the thread goes on beyond the last step */
} pm_gpu_script;

/* Returns the first MOST steps of a thread of WORK (script.c). */
pm_gpu_script pm_gpu_write_script(pm_arena *arena, const pm_gpu_model *model,
                                  const pm_gpu_work *work, uint32_t most);

/* Returns the cells between neighbouring threads of ACCESS along AXIS. */
uint32_t pm_gpu_thread_spacing(const pm_gpu_model *model, const pm_gpu_access *access,
                               uint32_t axis);

/* Sectors of one access.  For a store, L2_MISSED are those that it made dirty. */
typedef struct pm_gpu_tally {
  double l1_asked, l1_missed;
  double l2_asked, l2_missed, fetched;
} pm_gpu_tally;

typedef struct pm_gpu_trial {
  /* What to do. */
  const pm_gpu_launch *launch;
  const pm_gpu_script *script;
  uint32_t rounds;    /* of blocks in each place of the SM; of several, the first is not counted */
  double first_block; /* the first that L2 counts */
  double warm_blocks, counted_blocks;
  double most_l2_touches; /* with more to do, only the start of one wave is replayed */
  uint64_t seed;
  /* What was found. */
  pm_gpu_tally *tallies; /* by access */
  double l1_blocks;      /* counted */
  bool one_wave;
} pm_gpu_trial;

/* The tallies live in ARENA. */
void pm_gpu_run_trial(pm_arena *arena, pm_gpu_trial *trial);

#endif
