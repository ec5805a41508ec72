/* Internal to this folder: the loop that a team shares, and its time as a whole. */
#ifndef PM_ADVICE_TEAMS_TEAM_H
#define PM_ADVICE_TEAMS_TEAM_H

#include "advice/change/recode.h"
#include "cpu/teams.h"

typedef struct pm_team {
  uint32_t shared, end; /* the loop of the directive, and the position after those inside it */
  const pm_loop *facts;
  double threads, trips;
  const pm_timing *timing; /* of one of its iterations */
  double cycles;           /* on the clock, likewise */
} pm_team;

/* Finds the TEAM that runs SUBJECT.  Returns false if there is none of two threads or more, if the
   time of its loop is only a lower bound, or if another loop within that speaks for it. */
bool pm_team_of(const pm_subject *subject, pm_team *team);

/* Returns the cycles of an iteration of the shared loop in the workload of VARIANT. */
double pm_team_cycles(const pm_team *team, const pm_variant *variant);
/* Returns the cycles that this iteration saves if the machine loop of AFTER is changed so. */
double pm_team_saving(const pm_subject *subject, const pm_team *team, const pm_variant *after);
/* Gives the nest of VARIANT nodes of its own, and returns them. */
pm_node *pm_edit_nodes(pm_variant *variant);

/* Whether the directive starts the team too, and that does no other loop. */
bool pm_whole_region_p(const pm_subject *subject, const pm_team *team);

#endif
