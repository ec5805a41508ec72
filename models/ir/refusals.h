/* What the words of GCC's vectoriser mean.  They are stored as they are and sorted when they are
   read, so that a better table applies to old binaries. */
#ifndef PM_IR_REFUSALS_H
#define PM_IR_REFUSALS_H

#include "ir/facts.h"

typedef enum pm_refusal_kind {
  PM_REFUSED_NOTHING, /* GCC has said nothing */
  PM_REFUSED_FORM,    /* branches or exits */
  PM_REFUSED_COUNT,   /* it cannot compute the trip count */
  PM_REFUSED_CALL,    /* also one that only sets errno */
  PM_REFUSED_VOLATILE,
  PM_REFUSED_DEPENDENCE, /* through memory: it has found one, or cannot test for it */
  PM_REFUSED_OVERLAP,    /* it could test for that at run time, but will not */
  PM_REFUSED_CARRIED,    /* a variable is carried from one iteration to the next */
  PM_REFUSED_ACCESS,     /* a gather, a scatter or a stride */
  PM_REFUSED_OPERATION,  /* the target has no vector form of a statement or a type */
  PM_REFUSED_REMAINDER,  /* the very cheap cost model allows none */
  PM_REFUSED_FEW_TRIPS,
  PM_REFUSED_COST,
  PM_REFUSED_OTHER,
} pm_refusal_kind;

/* WORDS, such as those of pm_refusal, may be NULL. */
pm_refusal_kind pm_refusal_kind_of(const char *words);

#endif
