/* What to change in a loop, and what the models say that it gains.  doc/advice.md has the kinds. */
#ifndef PM_ADVICE_ADVICE_H
#define PM_ADVICE_ADVICE_H

#include "advice/change/request.h"
#include "advice/standing/standing.h"
#include "result/advice_ids.h"

typedef struct pm_advice {
  pm_advice_id id;
  double speedup;   /* 1.1 or more, to three digits */
  double range[2];  /* of that; it starts at 1 or more */
  const char *text; /* what to do, the speedup, and any condition */
  /* The speedup is over one core, and the loop has it already: it is no gain to be had. */
  bool attained;
} pm_advice;

/* The best first.  What needs more hardware comes after what does not. */
typedef PM_ARRAY(pm_advice) pm_advice_list;

/* Keeps the models of the nest that it was last asked about, with the studies, so ask in the order
   of the loops.  Set `request` and `arena`, and zero the rest. */
typedef struct pm_adviser {
  pm_advice_request request;
  pm_arena *arena; /* of the results */
  struct pm_advice_cache *cache;
} pm_adviser;

/* Returns the advice for loop LOOP of nest NEST, whose PREDICTION pm_predict gave. */
pm_advice_list pm_advise(pm_adviser *adviser, uint32_t nest, uint32_t loop,
                         const pm_prediction *prediction);
/* Returns the first of those, or NULL, with less work. */
const pm_advice *pm_best_advice(pm_adviser *adviser, uint32_t nest, uint32_t loop,
                                const pm_prediction *prediction);
/* Returns where that loop stands, with the models that the adviser keeps. */
pm_standing pm_advised_standing(pm_adviser *adviser, uint32_t nest, uint32_t loop,
                                const pm_prediction *prediction);

#endif
