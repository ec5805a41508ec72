/* Internal to advice/: the machine code that a changed loop would get. */
#ifndef PM_ADVICE_CHANGE_RECODE_H
#define PM_ADVICE_CHANGE_RECODE_H

#include "advice/change/subject.h"

/* The instructions that code is made of. */
typedef struct pm_dialect {
  bool x86;
  bool three_operands; /* AVX, or Arm */
  bool fma;
  uint32_t vector_bytes;
} pm_dialect;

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

/* Gives the subject new code by RECIPE, and sets the `speedup` of OUT, which may be a loss, and its
   `after`.  Returns that variant, for the caller to set its options; or NULL, and leaves OUT alone,
   if the body cannot be written. */
pm_variant *pm_price_recoded(const pm_subject *subject, const pm_recipe *recipe, pm_proposal *out);
/* Returns the subject as it is, with its options and what it knows of overlaps. */
pm_variant *pm_unchanged(const pm_subject *subject);

/* body.c reads the work of an iteration, without its addresses and counters. */

typedef struct pm_step {
  pm_ref ref;
  const pm_node *node;
  struct pm_step
      *same_as; /* itself, or what an earlier access gave; NULL if that is from outside */
  const pm_access_shape *access;
  uint32_t uses;
  bool varies; /* from one iteration to the next */
  bool needed; /* for a store or a carried value */
  /* A value that comes round from an earlier iteration: the node that computes it, and how many
     iterations before. */
  pm_ref fed_by;
  uint32_t distance;
  bool reduction;
  bool in_memory; /* a reduction that an interchange has spread over an array */
} pm_step;

typedef struct pm_loop_body {
  const pm_nest *nest;
  pm_ref first;
  PM_ARRAY(pm_step) steps; /* by node, from `first` */
  uint32_t level;
  bool in_order;       /* its iterations cannot be run side by side */
  bool real_reduction; /* side by side, they would round differently */
  bool roots;          /* it takes square roots */
} pm_loop_body;

/* Reads the loop of VARIANT.  Returns false if it has branches around its work, calls other than
   square roots, complex numbers, vectors or irregular addresses.  With RELOADS, every load varies.
 */
bool pm_read_body(const pm_variant *variant, bool reloads, pm_loop_body *body);

/* Returns the step that has the value of REF; NULL if that comes from outside. */
pm_step *pm_step_of(const pm_loop_body *body, pm_ref ref);

/* assemble.c writes instructions for that. */

/* Returns the iterations that fill a vector of the narrowest type in BODY. */
uint32_t pm_body_lanes(const pm_loop_body *body, const pm_recipe *recipe);

/* Returns a machine loop that does COPIES independent vectors of LANES iterations in a pass.  Its
   forms are added to FUNCTION. */
pm_version pm_assemble(pm_arena *arena, pm_function *function, const pm_loop_body *body,
                       const pm_recipe *recipe, uint32_t lanes, uint32_t copies);

/* retouch.c changes GCC's own instructions, for a body that cannot be assembled. */

/* Returns the cycles of an iteration if the loop had COUNT chains in place of each one. */
double pm_cycles_with_chains(const pm_subject *subject, uint32_t count);

/* Returns the name of the function that does for floats what NAME does for doubles, or NULL if the
   machine knows none. */
const char *pm_float_function(const pm_subject *subject, const char *name);
/* Returns the cycles of an iteration if all the loop's doubles were floats; NaN for vector code. */
double pm_cycles_in_floats(const pm_subject *subject);

#endif
