/* Occupancy, by the rules of NVIDIA's occupancy calculator.

   A block of w warps fits an SM as often as the least of these allows:

     threads     floor(warp slots / w)
     blocks      the SM's limit
     registers   floor(partitions * floor(registers of a partition / registers of a warp) / w)
     shared      floor(shared memory / (bytes asked + bytes reserved))

   with the registers of a warp and the bytes of a block rounded up to their granules.

   Example: 256 threads with 40 registers on an A100.  A warp takes 1280 registers, so each of four
   partitions of 16384 holds 12 warps, and the SM 48: 6 blocks, or 75% of its 64 warp slots.

   The kernel is taken to opt in to all the shared memory that a block may have. */
#include "gpu/cost/occupancy.h"

#include <math.h>

const char *const pm_occupancy_limit_names[PM_LIMITS] = {"threads", "blocks", "registers",
                                                         "shared memory"};

static double round_up(double value, double granule) {
  return ceil(value / granule) * granule;
}

static double blocks_by_registers(const pm_gpu *gpu, double warps, double registers) {
  const pm_gpu_limits *limits = &gpu->limits;
  if (registers <= 0)
    return INFINITY;
  if (!(registers <= limits->thread_registers))
    return 0;
  double per_warp = round_up(registers * gpu->warp_threads, limits->register_granule);
  return floor(floor(limits->registers / limits->partitions / per_warp) * limits->partitions /
               warps);
}

pm_occupancy pm_gpu_occupancy(const pm_gpu *gpu, double threads, double registers,
                              double shared_bytes) {
  const pm_gpu_limits *limits = &gpu->limits;
  if (!(threads >= 1 && threads <= limits->block_threads))
    return (pm_occupancy){.limit = PM_LIMIT_THREADS};
  if (!(shared_bytes <= limits->block_shared_bytes))
    return (pm_occupancy){.limit = PM_LIMIT_SHARED};
  double warps = ceil(threads / gpu->warp_threads);
  double slots = floor(limits->threads / gpu->warp_threads);
  double bytes =
      round_up(shared_bytes + limits->shared_reserved_bytes, limits->shared_granule_bytes);
  const double allowed[PM_LIMITS] = {
      [PM_LIMIT_THREADS] = floor(slots / warps),
      [PM_LIMIT_BLOCKS] = limits->blocks,
      [PM_LIMIT_REGISTERS] = blocks_by_registers(gpu, warps, registers),
      [PM_LIMIT_SHARED] = bytes > 0 ? floor(limits->shared_bytes / bytes) : INFINITY};
  pm_occupancy_limit limit = PM_LIMIT_THREADS;
  for (pm_occupancy_limit other = 0; other < PM_LIMITS; other++)
    limit = allowed[other] < allowed[limit] ? other : limit;
  double blocks = allowed[limit];
  return (pm_occupancy){.blocks = blocks,
                        .warps = blocks * warps,
                        .share = blocks * warps / slots,
                        .shared_bytes = blocks * bytes,
                        .limit = limit};
}

double pm_gpu_fullest_block(const pm_gpu *gpu, double registers, double shared_bytes) {
  double best = 0;
  double most_warps = 0;
  for (int warps = (int)(gpu->limits.block_threads / gpu->warp_threads); warps > 0; warps--) {
    double threads = warps * gpu->warp_threads;
    double resident = pm_gpu_occupancy(gpu, threads, registers, shared_bytes).warps;
    if (resident > most_warps) {
      most_warps = resident;
      best = threads;
    }
  }
  return best;
}
