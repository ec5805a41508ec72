/* Internal to advice/: the machine code that a changed loop would get. */
#ifndef PM_ADVICE_CHANGE_RECODE_H
#define PM_ADVICE_CHANGE_RECODE_H

#include "advice/change/subject.h"
#include "advice/change/variant.h"

/* How a body is turned into instructions. */
typedef struct pm_recipe {
  pm_dialect dialect;
  bool vectorised;          /* if the body allows it */
  bool reorders;            /* a floating-point reduction may be vectorised */
  bool vector_roots;        /* so may a square root, since it need not set errno */
  bool reloads;             /* what does not change is still loaded and stored each time */
  uint32_t partial_results; /* of each reduction; 0 for what the vectors give */
  const bool *narrowed;     /* by node: a double that is now a float; may be NULL */
} pm_recipe;

/* Returns the recipe nearest to the code that the subject has. */
pm_recipe pm_recipe_as_compiled(const pm_subject *subject);
/* Whether GCC's flags let it vectorise VARIANT, which may need CHECKS for overlap at run time. */
bool pm_would_vectorise_p(const pm_subject *subject, pm_variant *variant, bool checks);

/* Gives the loop of VARIANT new code.  Returns false, and changes nothing, if its body has
   something that cannot be written. */
bool pm_recode(pm_variant *variant, const pm_recipe *recipe);

/* Returns the lesser of the subject's cycles and those of its unchanged body written anew, so that
   a speedup owes nothing to the new code being tidier than GCC's. */
double pm_fair_cycles(const pm_subject *subject);

/* Returns the speedup of the subject with new code by RECIPE; 0 if it is too small to
   mention, and NaN if the body cannot be written. */
double pm_recoded_speedup(const pm_subject *subject, const pm_recipe *recipe);

#endif
