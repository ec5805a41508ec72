/* How machine.h and gpu.h list the figures of a machine.  One line of such a list, as in

       X(OPTIONAL, TIME, "split_load", split_load)

   makes both a member of the structure and the key that is read into it and written from it.  An
   OPTIONAL figure is 0 unless a file gives it.  A new REQUIRED one needs a value in
   machines/defaults.yaml, so that older files still load. */
#ifndef PM_MACHINE_FIGURES_H
#define PM_MACHINE_FIGURES_H

/* Bandwidth in bytes per second or per cycle, whichever the file gave; the other is 0. */
typedef struct pm_bandwidth {
  double per_second, per_cycle;
} pm_bandwidth;

/* Likewise for a duration. */
typedef struct pm_duration {
  double seconds, cycles;
} pm_duration;

#define PM_MEMBER(need, kind, key, member) PM_TYPE_OF_##kind member;
#define PM_TYPE_OF_COUNT double /* a whole number */
#define PM_TYPE_OF_AMOUNT double
#define PM_TYPE_OF_SHARE double
#define PM_TYPE_OF_SIZE double
#define PM_TYPE_OF_TIME pm_duration
#define PM_TYPE_OF_BANDWIDTH pm_bandwidth
#define PM_TYPE_OF_FLAG bool

#endif
