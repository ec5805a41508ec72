/* Internal to this folder: the updates that threads make one at a time. */
#ifndef PM_ADVICE_TEAMS_UPDATES_H
#define PM_ADVICE_TEAMS_UPDATES_H

#include "advice/teams/team.h"

/* A variable or array that is only ever combined with one operation. */
typedef struct pm_update {
  const char *name; /* NULL unless a clause can name it */
  uint32_t line;
  uint32_t loop; /* of the subject's nest, that makes it */
  pm_op op;
  bool real, array;
  double elements;
} pm_update;

typedef PM_ARRAY(pm_update) pm_updates;

/* Whether NODE is an atomic operation, or takes or leaves a critical section. */
bool pm_exclusive_p(const pm_node *node);

/* Returns what the shared loop of TEAM writes in such ways, if it is proved that all of that can be
   a reduction of a small size; else nothing. */
pm_updates pm_prove_updates(const pm_subject *subject, const pm_team *team);

#endif
