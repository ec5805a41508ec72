/* The one list of the kinds of advice.  Each has a constant, the function that proposes it
   (advice/change/subject.h), a reach, a name and a summary.  Names and positions are promised to
   users and stored in notes: only append. */
#ifndef PM_RESULT_ADVICE_IDS_H
#define PM_RESULT_ADVICE_IDS_H

#include "base/text.h"

/* It changes an innermost loop, gives that more cores, or moves a whole nest.  The last two need
   more hardware, and so come after the first whatever they gain.  Or it is found in the run of a
   program, and at no loop. */
typedef enum pm_reach { PM_REACH_LOOP, PM_REACH_CORES, PM_REACH_NEST, PM_REACH_RUN } pm_reach;

#define PM_ALL_ADVICE(X)                                                                           \
  X(INTERCHANGE, pm_propose_interchange, PM_REACH_LOOP, "interchange-loops",                       \
    "Make the loop that runs along the rows the innermost")                                        \
  X(BLOCK, pm_propose_blocking, PM_REACH_LOOP, "block-for-cache",                                  \
    "Work in blocks, so that data is used again while it is in a cache")                           \
  X(PAD, pm_propose_padding, PM_REACH_LOOP, "pad-leading-dimension",                               \
    "Pad rows whose length makes them compete for cache sets")                                     \
  X(STAGGER, pm_propose_staggering, PM_REACH_LOOP, "stagger-allocations",                          \
    "Start large arrays at different offsets in a page")                                           \
  X(RECORDS, pm_propose_member_arrays, PM_REACH_LOOP, "struct-of-arrays",                          \
    "Keep each member of an array of structs in an array of its own")                              \
  X(NONTEMPORAL, pm_propose_nontemporal, PM_REACH_LOOP, "non-temporal-stores",                     \
    "Store past the caches what is not read again soon")                                           \
  X(FUSE, pm_propose_fusion, PM_REACH_LOOP, "fuse-loops",                                          \
    "Fuse neighbouring sweeps over the same data")                                                 \
  X(REDUCTION, pm_propose_partial_results, PM_REACH_LOOP, "split-reduction",                       \
    "Break the chain of a reduction with several partial results")                                 \
  X(RESTRICT, pm_propose_restrict, PM_REACH_LOOP, "add-restrict",                                  \
    "Tell the compiler that pointers do not overlap")                                              \
  X(MARCH, pm_propose_march, PM_REACH_LOOP, "use-march",                                           \
    "Compile for the instructions that the machine has")                                           \
  X(FLOAT, pm_propose_float_literals, PM_REACH_LOOP, "float-literals",                             \
    "Keep double literals out of float arithmetic")                                                \
  X(CORES, pm_propose_cores, PM_REACH_CORES, "core-count",                                         \
    "Use as many cores as saturate memory, and no more")                                           \
  X(OFFLOAD, pm_propose_offload, PM_REACH_NEST, "offload", "Run the nest on the GPU")              \
  X(DISTRIBUTE, pm_propose_distribution, PM_REACH_LOOP, "distribute-loops",                        \
    "Split a nest, so that its loops can run along the rows")                                      \
  X(JAM, pm_propose_jamming, PM_REACH_LOOP, "unroll-and-jam",                                      \
    "Do several iterations of an outer loop at once, in registers")                                \
  X(BLAS, pm_propose_blas, PM_REACH_LOOP, "call-blas",                                             \
    "Leave a matrix product to a tuned library")                                                   \
  X(BRANCH, pm_propose_selection, PM_REACH_LOOP, "branch-free",                                    \
    "Select a value in place of a branch that is hard to predict")                                 \
  X(FLAGS, pm_propose_vector_flags, PM_REACH_LOOP, "vector-flags",                                 \
    "Compile with the flags that let GCC vectorise")                                               \
  X(SIMD, pm_propose_simd, PM_REACH_LOOP, "simd-clause", "Allow one loop to be vectorised")        \
  X(SERIAL, pm_propose_serial_region, PM_REACH_LOOP, "serial-region",                              \
    "Keep a parallel region that is too small to pay on one thread")                               \
  X(SCHEDULE, pm_propose_schedule, PM_REACH_LOOP, "change-schedule",                               \
    "Share out the iterations in another way")                                                     \
  X(ATOMIC, pm_propose_team_reduction, PM_REACH_LOOP, "reduction-for-atomic",                      \
    "Sum in each thread in place of an atomic update")                                             \
  X(SHARING, pm_propose_line_padding, PM_REACH_LOOP, "pad-shared-lines",                           \
    "Give each thread cache lines of its own")                                                     \
  X(HUGE, pm_propose_huge_pages, PM_REACH_LOOP, "huge-pages", "Put large arrays on huge pages")    \
  X(KEEP, pm_propose_nothing, PM_REACH_RUN, "keep-allocation",                                     \
    "Allocate once, outside the time loop")

#define PM_ADVICE_NUMBER(id, ...) PM_ADVICE_##id,
typedef enum pm_advice_id { PM_ALL_ADVICE(PM_ADVICE_NUMBER) PM_ADVICE_IDS } pm_advice_id;

typedef struct pm_advice_name {
  const char *id; /* such as "block-for-cache" */
  const char *summary;
} pm_advice_name;

extern const pm_advice_name pm_advice_names[PM_ADVICE_IDS];

/* The set of all ids, also of those that a later release adds. */
#define PM_NO_ADVICE UINT32_MAX

/* Reads LIST, which is ids separated by commas or "all", and sets a bit of *SET for each. */
bool pm_read_advice_ids(const char *list, uint32_t *set, pm_error *error);

#endif
