/* The one list of what a loop takes beyond the textbook ECM model, in the order in which it is
   charged.  Each has a constant, a number, a name, whether its size is only roughly known, and the
   function that charges it (cpu/penalties.h).  Names are promised to users and numbers are stored
   in notes, so a new one takes the next number, wherever it stands. */
#ifndef PM_RESULT_PENALTIES_H
#define PM_RESULT_PENALTIES_H

#define PM_ALL_PENALTIES(X)                                                                        \
  X(SHORT_CHAINS, 7, "short-chains", true, pm_charge_short_chains)                                 \
  X(FETCH, 8, "code-fetch", false, pm_charge_fetch)                                                \
  X(SCHEDULER, 9, "full-scheduler", false, pm_charge_scheduler)                                    \
  X(SPLITS, 6, "line-splits", false, pm_charge_splits)                                             \
  X(REMAINDER, 5, "remainder", true, pm_charge_remainder)                                          \
  X(SETUP, 2, "set-up", true, pm_charge_setup)                                                     \
  X(EXIT, 3, "loop-exit", true, pm_charge_exit)                                                    \
  X(FORWARDING, 14, "row-forwarding", true, pm_charge_forwarding) \
  X(BRANCHES, 13, "mispredicted-branches", true, pm_charge_branches)                               \
  X(CONCURRENCY, 0, "memory-concurrency", false, pm_charge_concurrency)                            \
  X(MIXING, 19, "mixed-streams", true, pm_charge_mixing) \
  X(RESTARTS, 20, "short-runs", true, pm_charge_restarts) \
  X(PREFETCH, 10, "no-prefetch", true, pm_charge_prefetch)                                         \
  X(CONFLICTS, 12, "set-conflicts", true, pm_charge_conflicts)                                     \
  X(TLB, 11, "tlb", true, pm_charge_tlb)                                                           \
  X(CACHE_CONTENTION, 21, "cache-contention", false, pm_charge_cache_contention) \
  X(CONTENTION, 4, "memory-contention", true, pm_charge_contention)                                \
  X(CHASING, 1, "dependent-loads", false, pm_charge_chasing) \
  X(SHARING, 15, "shared-lines", true, pm_charge_sharing) \
  X(SCHEDULING, 16, "scheduling", true, pm_charge_scheduling) \
  X(IMBALANCE, 17, "imbalance", false, pm_charge_imbalance) \
  X(FORK_JOIN, 18, "fork-join", true, pm_charge_fork_join)

#define PM_PENALTY_NUMBER(id, number, ...) PM_PENALTY_##id = (number),
#define PM_PENALTY_PLACE(id, ...) PM_PLACE_OF_##id,
typedef enum pm_penalty_kind { PM_ALL_PENALTIES(PM_PENALTY_NUMBER) } pm_penalty_kind;
enum { PM_ALL_PENALTIES(PM_PENALTY_PLACE) PM_PENALTIES };

#endif
