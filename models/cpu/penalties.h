/* Internal to cpu/: what a loop takes beyond the textbook ECM model. */
#ifndef PM_CPU_PENALTIES_H
#define PM_CPU_PENALTIES_H

#include "cpu/ecm.h"

/* The account of one core while the penalties are charged. */
typedef struct pm_ledger {
  const pm_work *work;
  const pm_machine *machine;
  uint32_t level; /* that holds the data; the number of caches for memory */
  double time;    /* so far */
  /* What that is made of: the terms of the overlap rule; the in-core times and the further cycles
     of work that give the first two; and the time of the transfers alone. */
  double terms[PM_TERMS];
  pm_core_time core;
  double extra, transfers;
} pm_ledger;

/* The function of a penalty adds its effect to BOOK, and returns the time with it. */
#define PM_DECLARE_PENALTY(id, number, name, charge) double charge(pm_ledger *book);
PM_ALL_PENALTIES(PM_DECLARE_PENALTY)

/* Returns the time of one core if the data is at LEVEL, and sets each of the PENALTIES to what it
   adds.  TERMS are those of the overlap rule, with the links beyond LEVEL at 0. */
double pm_penalised_time(const pm_work *work, const pm_machine *machine, uint32_t level,
                         const double terms[PM_TERMS], double penalties[PM_PENALTIES]);

/* Sets the TERMS of the link beyond cache LEVEL and returns its time. */
double pm_link_time(const pm_machine *machine, const pm_traffic *traffic, uint32_t level,
                    double terms[PM_TERMS]);
/* Returns the time for one core alone to move the memory traffic; 0 if the machine does not say. */
double pm_single_core_time(const pm_machine *machine, const pm_traffic *traffic);

#endif
