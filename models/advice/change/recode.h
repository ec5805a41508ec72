/* Internal to advice/: the machine code that a changed loop would get. */
#ifndef PM_ADVICE_CHANGE_RECODE_H
#define PM_ADVICE_CHANGE_RECODE_H

#include "advice/change/body.h"
#include "advice/change/subject.h"

/* The values of pm_code_options.x86_level that bring blends, wide integer vectors and masks. */
enum { PM_SSE4_LEVEL = 2, PM_AVX2_LEVEL = 3, PM_MASKING_LEVEL = 4 };

/* The instructions that code is made of. */
typedef struct pm_dialect {
  bool x86;
  bool three_operands; /* AVX, or Arm */
  bool fma;
  bool adds_apart; /* its tuning keeps a lone sum out of FMA, whose latency is longer */
  uint32_t level;  /* as pm_code_options.x86_level */
  uint32_t vector_bytes;
} pm_dialect;

/* How a body is turned into instructions. */
typedef struct pm_recipe {
  pm_dialect dialect;
  bool vectorised;          /* if the body allows it */
  bool reorders;            /* a floating-point reduction may be vectorised */
  bool forced;              /* even if GCC sees no gain in that */
  bool tests_strides;       /* there is a version for unknown strides that are one element */
  bool selects;             /* the source has been rid of its branches */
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

/* Gives the subject new code by RECIPE, and sets the `speedup` of OUT, which may be a loss, and its
   `after`.  Returns that variant, for the caller to set its options; or NULL, and leaves OUT alone,
   if the body cannot be written. */
pm_variant *pm_price_recoded(const pm_subject *subject, const pm_recipe *recipe, pm_proposal *out);
/* Returns the subject as it is, with its options and what it knows of overlaps. */
pm_variant *pm_unchanged(const pm_subject *subject);

/* Sets the `speedup`, `least` and `after` of OUT for compiling the subject with other OPTIONS,
   under which GCC may or may not vectorise it.  Returns that variant, which keeps its code and has
   a speedup of 1 if nothing else can be foreseen. */
pm_variant *pm_price_options(const pm_subject *subject, const pm_code_options *options,
                             pm_proposal *out);
/* Likewise for a VARIANT of pm_unchanged whose options, loop flags or `unaliased` have been set. */
void pm_price_compiled(const pm_subject *subject, pm_variant *variant, pm_proposal *out);

/* Returns the least of the subject's cycles that guesses about its branches allow. */
double pm_least_cycles(const pm_subject *subject);

/* vectoriser.c foresees what GCC does. */

/* What keeps a loop scalar. */
enum pm_hindrance {
  PM_HINDERED_BY_COST_MODEL = 1, /* the vectoriser is off, or allows no remainder or test */
  PM_HINDERED_BY_TESTS = 2,      /* too many pairs of arrays would have to be tested for overlap */
  PM_HINDERED_BY_OVERLAP = 4,    /* one that cannot be tested for */
  PM_HINDERED_BY_ERRNO = 8,
  PM_HINDERED_BY_TRAPS = 16,
  PM_HINDERED_BY_NANS = 32,
  PM_HINDERED_BY_ORDER = 64, /* of a floating-point sum */
  PM_HINDERED_BY_LIBRARY = 128,
  PM_HINDERED_BY_TARGET = 256, /* it needs masks or other instructions */
  PM_HINDERED_BY_COST = 512,
  PM_HINDERED_BY_BODY = 1024,
};

/* Returns the pm_hindrance bits for the operations of BODY, the loop of VARIANT. */
uint32_t pm_body_hindrances(const pm_variant *variant, const pm_loop_body *body,
                            const pm_recipe *recipe);
/* Likewise for its addresses and its trip count.  Sets *TESTS to the pairs that would be tested. */
uint32_t pm_loop_hindrances(const pm_subject *subject, const pm_variant *variant,
                            const pm_loop_body *body, const pm_recipe *recipe, uint32_t *tests);
/* Whether the HINDRANCES account for what GCC has said of the subject. */
bool pm_explains_refusal_p(const pm_subject *subject, uint32_t hindrances);
/* Whether a store of the loop could hit a variable in memory that its addresses or bounds need. */
bool pm_clobbers_memvars_p(const pm_subject *subject);

/* How vector code makes an access. */
typedef enum pm_manner { PM_DENSE, PM_INTERLEAVED, PM_BY_ELEMENT } pm_manner;
/* Sets *MEMBERS to the accesses that share the vectors of STEP. */
pm_manner pm_manner_of(const pm_loop_body *body, const pm_recipe *recipe, const pm_step *step,
                       uint32_t *members);

/* assemble.c writes instructions for that. */

/* Returns the iterations that fill a vector of the narrowest type in BODY. */
uint32_t pm_body_lanes(const pm_loop_body *body, const pm_recipe *recipe);

/* Returns a machine loop that does COPIES independent vectors of LANES iterations in a pass.  Its
   forms are added to FUNCTION. */
pm_version pm_assemble(pm_arena *arena, pm_function *function, const pm_loop_body *body,
                       const pm_recipe *recipe, uint32_t lanes, uint32_t copies);

/* The accesses of a pass to values that have no register (registers.c). */
typedef struct pm_spills {
  double loads, stores, pointers;
} pm_spills;

/* Returns the rows of arrays in BODY that have no general register. */
double pm_spilled_pointers(pm_arena *arena, const pm_loop_body *body, const pm_dialect *dialect);
/* PARTS has, by step, the vector registers that its value takes. */
pm_spills pm_spills_of(pm_arena *arena, const pm_loop_body *body, const pm_dialect *dialect,
                       const double *parts);

/* retouch.c changes GCC's own instructions, for a body that cannot be assembled. */

/* Returns the subject with COUNT chains in place of each one. */
pm_variant *pm_with_chains(const pm_subject *subject, uint32_t count);
/* Gives the scalar loop of VARIANT an instruction for each call to fmin or fmax. */
void pm_inline_extremes(pm_variant *variant);

/* Returns the name of the function that does for floats what NAME does for doubles, or NULL if the
   machine knows none. */
const char *pm_float_function(const pm_subject *subject, const char *name);
/* Returns the subject with floats for all its doubles; NULL for vector code. */
pm_variant *pm_in_floats(const pm_subject *subject);

#endif
