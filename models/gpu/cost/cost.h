/* The GPU cost function: time(program, plan, machine).  doc/gpu-model.md describes it. */
#ifndef PM_GPU_COST_COST_H
#define PM_GPU_COST_COST_H

#include "gpu/cost/work.h"

struct pm_gpu;

/* What can limit a kernel. */
typedef enum pm_gpu_term {
  PM_GPU_TERM_FP32,
  PM_GPU_TERM_FP64,
  PM_GPU_TERM_SPECIAL, /* special functions and conversions */
  PM_GPU_TERM_ISSUE,
  PM_GPU_TERM_L1, /* with shared memory */
  PM_GPU_TERM_L2,
  PM_GPU_TERM_DRAM,
  PM_GPU_TERM_ATOMICS,
  PM_GPU_TERM_LATENCY,
  PM_GPU_TERM_BLOCKS, /* the rate at which blocks start */
  PM_GPU_TERM_LAUNCH,
  PM_GPU_TERM_COUNT
} pm_gpu_term;

/* "fp32", "fp64", "special", "issue", "l1", "l2", "dram", "atomics", "latency", "blocks", "launch"
 */
extern const char *const pm_gpu_term_names[PM_GPU_TERM_COUNT];

/* Bytes in whole sectors: asked of L1, between L1 and L2, and between L2 and DRAM. */
typedef struct pm_gpu_traffic {
  double l1_load_bytes, l1_store_bytes;
  double l2_load_bytes, l2_store_bytes;
  double dram_load_bytes, dram_store_bytes;
} pm_gpu_traffic;

void pm_gpu_add_traffic(pm_gpu_traffic *sum, pm_gpu_traffic part, double times);

/* A mean, and half the width of its 95% confidence interval: NaN unless it was simulated. */
typedef struct pm_gpu_estimate {
  double mean, margin;
} pm_gpu_estimate;

/* The global accesses of one source reference. */
typedef struct pm_gpu_reference_cost {
  uint32_t kernel, reference;
  bool fills;      /* they copy a tile to shared memory, and so stand for all loads of the array */
  double requests; /* warp-wide, in one execution of the program */
  /* For one request.  It is uncoalesced if SECTORS is well above IDEAL_SECTORS. */
  double sectors, ideal_sectors, l1_cycles;
  /* Of a load: the shares of sectors that hit L1, of the rest that hit L2, and the wait. */
  pm_gpu_estimate l1_hit_ratio, l2_hit_ratio, latency_cycles;
} pm_gpu_reference_cost;

/* All launches of one kernel, or of the kernels that a ghost zone fuses. */
typedef struct pm_gpu_kernel_cost {
  pm_gpu_work work;
  double seconds;
  uint32_t bound; /* pm_gpu_term */
  double term_seconds[PM_GPU_TERM_COUNT];
  pm_gpu_traffic traffic;
  double occupancy;     /* warps that fit on an SM, over its most */
  double blocks_per_sm; /* that fit */
  double blocks, waves; /* of one launch */
  uint32_t registers;   /* a thread, without those spilled */
} pm_gpu_kernel_cost;

/* One execution of the program. */
typedef struct pm_gpu_cost {
  const char *problem; /* why the plan cannot run, or NULL; SECONDS is then infinite */
  double seconds;
  uint32_t bound;                         /* the pm_gpu_term that limits most of the time */
  double term_seconds[PM_GPU_TERM_COUNT]; /* what each limit alone would take */
  double occupancy;                       /* the kernels' mean, weighted by time */
  pm_gpu_traffic traffic;
  bool simulated;
  PM_ARRAY(pm_gpu_kernel_cost) kernels;
  PM_ARRAY(pm_gpu_reference_cost) references; /* empty with PM_GPU_QUICK */
} pm_gpu_cost;

typedef enum pm_gpu_effort {
  PM_GPU_QUICK,     /* analytic, for searches */
  PM_GPU_DETAILED,  /* the same, with the table of references */
  PM_GPU_SIMULATED, /* traffic and hit ratios from the cache simulation: up to about 0.3 s */
} pm_gpu_effort;

/* A program on a machine, with what has been worked out about them so far.  It lives in ARENA;
   PROGRAM and GPU must outlive it and stay unchanged. */
typedef struct pm_gpu_model pm_gpu_model;
pm_gpu_model *pm_gpu_new_model(pm_arena *arena, const pm_gpu_program *program,
                               const struct pm_gpu *gpu);

/* Returns why no plan can be costed, or NULL.  pm_gpu_global_work needs a model without one. */
const char *pm_gpu_model_problem(const pm_gpu_model *model);

/* The cost function.  The result lives in ARENA. */
pm_gpu_cost pm_gpu_time(pm_arena *arena, const pm_gpu_model *model, const pm_gpu_plan *plan,
                        pm_gpu_effort effort);

/* The same, for searches: only the seconds, and no memory stays in use. */
double pm_gpu_plan_seconds(const pm_gpu_model *model, const pm_gpu_plan *plan);

#endif
