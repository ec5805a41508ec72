/* Internal to advice/: the work of one iteration, as the compiler has it before it vectorises. */
#ifndef PM_ADVICE_CHANGE_BODY_H
#define PM_ADVICE_CHANGE_BODY_H

#include "advice/change/variant.h"

enum { PM_STEP_INPUTS = 3 };

/* What a call, or a minimum or maximum, was in the source. */
typedef enum pm_routine {
  PM_NO_ROUTINE,
  PM_ROUTINE_ROOT,
  PM_ROUTINE_ROUNDING,   /* floor and the like */
  PM_ROUTINE_EXTREME,    /* fmin or fmax */
  PM_ROUTINE_COMPARISON, /* a < b ? a : b */
  PM_ROUTINE_VECTOR,     /* one that glibc has for vectors too */
  PM_ROUTINE_RECENT,     /* likewise, but only since 2.35 */
  PM_ROUTINE_SCALAR,
} pm_routine;

/* A value or a store.  A node of an unrolled loop has several, and equal nodes share one. */
typedef struct pm_step {
  uint32_t index; /* in its body */
  pm_ref ref;
  pm_op op; /* that of the node, or what GCC makes of it; PM_OP_SYMBOL for a value from outside */
  pm_type type;
  const pm_node *node;
  /* Its operands.  A load or store has the index that it gathers by, if any, and then a store has
     its value. */
  struct pm_step *in[PM_STEP_INPUTS];
  struct pm_step *guard; /* the source does it only if this holds; may be NULL */
  double number;         /* of an integer that is constant; else NaN */
  pm_routine routine;
  bool fixed; /* it is computed from what the loop cannot change */
  /* These are for a load or store. */
  const pm_access_shape *access;
  const pm_poly *address;
  uint32_t pointer;     /* the atom of its pointer, if others may lead there too; else 0 */
  bool declared;        /* that is the address of a variable */
  double centre;        /* as in the shape, for this copy */
  bool gathers;         /* its address depends on data */
  bool unknown_stride;  /* to the compiler */
  bool testable_stride; /* that is one variable, for which -O3 makes a version where it is 1 */
  bool replaced;        /* a later store does its work */
  /* The rest is found by body.c. */
  uint32_t uses;
  bool varies;      /* from one iteration to the next */
  bool needed;      /* for a store or a carried value */
  bool spans_store; /* a store that may hit it comes before one of its uses */
  bool conditional; /* GCC has it under a branch, until it converts those */
  /* A value that comes round from an earlier iteration: the step that computes it, and how many
     iterations before. */
  struct pm_step *fed_by;
  uint32_t distance;
  bool sums;      /* it is an operation of a floating-point sum or product that the loop carries */
  bool in_memory; /* a reduction that an interchange has spread over an array */
} pm_step;

typedef struct pm_loop_body {
  const pm_nest *nest;
  PM_ARRAY(pm_step *) steps; /* each after its operands */
  uint32_t level;
  uint32_t routines;      /* a bit for each pm_routine that it needs */
  uint32_t sums;          /* floating-point ones, which would round differently side by side */
  bool long_sums;         /* one of them has several operations in an iteration */
  bool compared_extremes; /* it carries a floating-point minimum or maximum by a comparison */
  bool in_order;          /* its iterations cannot be run side by side */
  bool branches;          /* some of its work is conditional */
  bool steady_branches;   /* one of those conditions is the same in all iterations */
  bool traps;             /* some of that work may raise a floating-point exception */
  bool masks;             /* some of it is a load or a store */
  bool gathers, scatters;
} pm_loop_body;

/* Reads the loop of VARIANT, as its options have it.  Returns false if it has other exits, inner
   loops that are not unrolled, calls other than to mathematical functions, complex numbers or
   vectors.  With RELOADS, every load varies. */
bool pm_read_body(const pm_variant *variant, bool reloads, pm_loop_body *body);
/* Its first part, which only lists the steps (steps.c). */
bool pm_list_steps(const pm_variant *variant, pm_loop_body *body);

/* Whether STEP becomes instructions of the loop. */
static inline bool pm_works_p(const pm_step *step) {
  return step->needed && step->varies;
}

static inline bool pm_real_step_p(const pm_step *step) {
  return PM_TYPE_KIND(step->type) == PM_FLOAT;
}

static inline bool pm_compares_p(const pm_step *step) {
  return step->op >= PM_OP_LT && step->op <= PM_OP_NE;
}

static inline bool pm_calls_p(const pm_loop_body *body, pm_routine routine) {
  return body->routines >> routine & 1;
}

/* Returns the bytes that the access STEP moves on in an iteration of BODY. */
static inline double pm_step_stride(const pm_loop_body *body, const pm_step *step) {
  return step->access->strides[body->level];
}

/* Whether the accesses A and B are to different arrays that GCC cannot tell apart. */
static inline bool pm_rivals_p(const pm_step *a, const pm_step *b) {
  return a->pointer && b->pointer && a->access && b->access &&
         a->access->array != b->access->array && !(a->declared && b->declared) &&
         a->type == b->type;
}

/* Returns the test of CONDITION without its guards and negations, and flips *NEGATED for each. */
pm_step *pm_bare_test(pm_step *condition, bool *negated);

/* Returns the kind of the function that the call NODE names; PM_NO_ROUTINE if it is not a
   mathematical one (routines.c). */
pm_routine pm_routine_of(const pm_node *node);

#endif
