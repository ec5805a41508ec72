/* The one list of what a loop takes beyond the textbook ECM model, in the order in which it is
   charged.  Each has a constant, a number, a name, and the
   function that charges it (cpu/penalties.h).  Names are promised to users and numbers are stored
   in notes, so a new one takes the next number, wherever it stands. */
#ifndef PM_RESULT_PENALTIES_H
#define PM_RESULT_PENALTIES_H

#define PM_ALL_PENALTIES(X)                                                                        \
  X(SHORT_CHAINS, 7, "short-chains", pm_charge_short_chains)                                       \
  X(FETCH, 8, "code-fetch", pm_charge_fetch)                                                       \
  X(SCHEDULER, 9, "full-scheduler", pm_charge_scheduler)                                           \
  X(SPLITS, 6, "line-splits", pm_charge_splits)                                                    \
  X(REMAINDER, 5, "remainder", pm_charge_remainder)                                                \
  X(SETUP, 2, "set-up", pm_charge_setup)                                                           \
  X(EXIT, 3, "loop-exit", pm_charge_exit)                                                          \
  X(FORWARDING, 14, "row-forwarding", pm_charge_forwarding)                                        \
  X(BRANCHES, 13, "mispredicted-branches", pm_charge_branches)                                     \
  X(CONCURRENCY, 0, "memory-concurrency", pm_charge_concurrency)                                   \
  X(MIXING, 19, "mixed-streams", pm_charge_mixing)                                                 \
  X(RESTARTS, 20, "short-runs", pm_charge_restarts)                                                \
  X(PREFETCH, 10, "no-prefetch", pm_charge_prefetch)                                               \
  X(CONFLICTS, 12, "set-conflicts", pm_charge_conflicts)                                           \
  X(TLB, 11, "tlb", pm_charge_tlb)                                                                 \
  X(CACHE_CONTENTION, 21, "cache-contention", pm_charge_cache_contention)                          \
  X(CONTENTION, 4, "memory-contention", pm_charge_contention)                                      \
  X(CHASING, 1, "dependent-loads", pm_charge_chasing)                                              \
  X(SHARING, 15, "shared-lines", pm_charge_sharing)                                                \
  X(SCHEDULING, 16, "scheduling", pm_charge_scheduling)                                            \
  X(IMBALANCE, 17, "imbalance", pm_charge_imbalance)                                               \
  X(FORK_JOIN, 18, "fork-join", pm_charge_fork_join)

#define PM_PENALTY_NUMBER(id, number, ...) PM_PENALTY_##id = (number),
#define PM_PENALTY_PLACE(id, ...) PM_PLACE_OF_##id,
typedef enum pm_penalty_kind { PM_ALL_PENALTIES(PM_PENALTY_NUMBER) } pm_penalty_kind;
enum { PM_ALL_PENALTIES(PM_PENALTY_PLACE) PM_PENALTIES };

#endif
