/* A GPU as the models see it.  doc/machines.md describes the files. */
#ifndef PM_MACHINE_GPU_H
#define PM_MACHINE_GPU_H

#include "machine/machine.h"

/* What one multiprocessor (SM) can hold. */
typedef struct pm_gpu_limits {
  double threads, blocks, registers; /* registers are 32 bits wide */
  double block_threads, block_z;     /* of one block: in all, and along z */
  double thread_registers;
  double register_granule; /* a warp's registers are rounded up to a multiple of this */
  double partitions;       /* equal parts of the register file; a warp lives in one */
  double shared_bytes, block_shared_bytes;
  double shared_granule_bytes, shared_reserved_bytes; /* for each block; the last may be 0 */
} pm_gpu_limits;

/* Operations that an SM completes in a cycle, counted by thread; a multiply-add is one. */
typedef struct pm_gpu_rates {
  double issue; /* instructions of any kind */
  double fp32, fp64, integer;
  double special;   /* reciprocal, root, logarithm and the like, in single precision */
  double convert64; /* to and from double precision */
  pm_duration latency, fp64_latency; /* of a dependent operation */
  pm_duration barrier;
} pm_gpu_rates;

typedef struct pm_gpu_l1 {
  double size_bytes; /* of one SM */
  bool holds_shared; /* shared memory in use is taken from SIZE_BYTES */
  double line_bytes, sector_bytes;
  double banks;           /* four bytes wide, of shared memory too */
  pm_bandwidth bandwidth; /* of one SM */
  pm_bandwidth shared_bandwidth;
  double tags; /* lines that it looks up in a cycle */
  pm_duration latency, shared_latency;
} pm_gpu_l1;

typedef struct pm_gpu_l2 {
  double size_bytes;
  /* Data that all SMs share stays up to the first size, and from the second none of it does. */
  double usable_bytes, exceeded_bytes;
  pm_bandwidth bandwidth; /* of the whole device */
  pm_duration latency;
  double fetch_bytes; /* the least that a miss brings from memory */
  pm_duration atomic; /* between two atomic updates of one address */
} pm_gpu_l2;

typedef struct pm_gpu_memory {
  double size_bytes;
  /* With no stores, with one to three loads, with one to one load, and with stores alone. */
  pm_bandwidth load, triad, copy, store;
  pm_duration latency;
} pm_gpu_memory;

typedef struct pm_gpu {
  const char *name, *description, *aliases;
  const char *architecture; /* such as "sm_80" or "gfx90a" */
  bool calibrated;          /* the rates were measured on this kind of GPU */
  struct {
    const char *processor, *limits, *rates, *l1, *l2, *memory, *launch, *link, *model;
  } sources;
  double clock_hertz, sms, warp_threads;
  pm_gpu_limits limits;
  pm_gpu_rates rates;
  pm_gpu_l1 l1;
  pm_gpu_l2 l2;
  pm_gpu_memory memory;
  struct {
    pm_duration kernel;   /* added to each of a queue of kernels */
    pm_duration block;    /* between the starts of two blocks, anywhere on the device */
    pm_duration turnover; /* from the end of a block to the work of the next in its place */
  } launch;
  struct {
    pm_bandwidth to_device, to_host;
    pm_duration latency; /* added to each transfer */
  } link;
  struct {
    double tolerance; /* the relative error on a kernel that the model knows everything about */
    double overlap;   /* the exponent of the smooth maximum of two limits */
  } model;
} pm_gpu;

/* These return a GPU in ARENA, or NULL with ERROR set.  CATALOGUE is normally &pm_shipped. */
/* NAME is a shipped GPU or a file. */
const pm_gpu *pm_gpu_load(pm_arena *arena, const pm_catalogue *catalogue, const char *name,
                          pm_error *error);
/* Reads the SIZE bytes of YAML; PATH names them in messages and locates inherited files. */
const pm_gpu *pm_gpu_parse(pm_arena *arena, const pm_catalogue *catalogue, const char *yaml,
                           size_t size, const char *path, pm_error *error);

/* Returns the shipped GPU with this name or alias, or NULL. */
const pm_shipped_machine *pm_catalogue_find_gpu(const pm_catalogue *catalogue, const char *name);

/* Whether YAML, the text of the file PATH, describes a GPU, validly or not. */
bool pm_gpu_text_p(pm_arena *arena, const pm_catalogue *catalogue, const char *yaml,
                   const char *path);

/* Returns GPU as YAML that needs no other file.  Equal GPUs give equal text. */
const char *pm_gpu_yaml(pm_arena *arena, const pm_gpu *gpu);

static inline double pm_gpu_cycles(const pm_gpu *gpu, pm_duration duration) {
  return duration.cycles + duration.seconds * gpu->clock_hertz;
}

static inline double pm_gpu_seconds(const pm_gpu *gpu, pm_duration duration) {
  return duration.seconds + duration.cycles / gpu->clock_hertz;
}

static inline double pm_gpu_bytes_per_cycle(const pm_gpu *gpu, pm_bandwidth bandwidth) {
  return bandwidth.per_cycle + bandwidth.per_second / gpu->clock_hertz;
}

static inline double pm_gpu_bytes_per_second(const pm_gpu *gpu, pm_bandwidth bandwidth) {
  return bandwidth.per_second + bandwidth.per_cycle * gpu->clock_hertz;
}

#endif
