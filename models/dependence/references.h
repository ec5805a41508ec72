/* Internal to dependence/: what is known of a nest. */
#ifndef PM_DEPENDENCE_REFERENCES_H
#define PM_DEPENDENCE_REFERENCES_H

#include "analysis/effects.h"
#include "analysis/roots.h"
#include "analysis/subscripts.h"
#include "base/arrays.h"
#include "dependence/dependence.h"

enum { PM_MAX_LIMITS = 4 };

/* A subscript into a declared number of elements of a constant size. */
typedef struct pm_declared {
  const pm_poly *index;
  double elements, element_bytes;
} pm_declared;

/* A pm_reference points to one of these. */
typedef struct pm_site {
  pm_reference reference;
  pm_type type;
  pm_ref exchanged; /* the PHI of the pointer that it goes through, if a loop exchanges that */
  bool atomic, drops_nans;
  bool puns;
  PM_ARRAY(pm_declared) declared;
  pm_ref last; /* of its nodes */
  /* Of a write: by the node SURE it has been made, if SURE_GUARD holds.  The two arms of an `if`
     may make it together. */
  pm_ref sure, sure_guard;
  pm_indices arms; /* the guards that may yet be joined so */
  /* Two pairs of sites meet alike if their shapes are the same, and the differences of their
     starts.  The start is a hash of the fixed part of the address that keeps differences. */
  uint64_t shape, start;
} pm_site;

typedef struct pm_loop_limits {
  /* For each of its levels, the last one first: values that the counter never exceeds. */
  const pm_poly *last[PM_MAX_WHEELS + 1][PM_MAX_LIMITS];
  const pm_poly *head[PM_MAX_LIMITS]; /* in place of last[0], for the nodes up to `test` */
  pm_ref test;                        /* its last exit */
  bool counted;                       /* it runs exactly `trips` whole iterations, known on entry */
  bool overruns;                      /* see pm_overruns_p */
  uint32_t first_site, end_site;
} pm_loop_limits;

/* What all references to an array tell of its rows. */
typedef struct pm_row_hints {
  pm_strides strides;
  /* The pitch of rows that are only ever picked by constants, as in p[2 * s + i] and p[3 * s + i].
     A single offset, as in a[i + k], is no sign of rows. */
  pm_strides offsets;
  pm_strides first_offsets; /* the first multiple of each that was seen */
} pm_row_hints;

struct pm_dependences {
  /* The asker's own. */
  pm_arena *arena;
  pm_values *values;
  pm_algebra *algebra;         /* that of `values` */
  pm_parallelism **answers[2]; /* by loop: without memory, and with it */
  /* The rest is found once, and is shared by all askers. */
  const pm_nest *nest;
  const pm_analysis *analysis;
  bool *tests_entry;       /* by node: pm_nest.entered rests on it, and so proves nothing of it */
  bool *first_round;       /* by node: see pm_first_round_p */
  bool *live;              /* by node: it has an effect, or leads to one, to a PHI or to a result */
  uint32_t *uses;          /* by node: operands of live nodes that name it */
  pm_ref *last_user;       /* by node: the last of those; the number of nodes for a result */
  pm_ref *first_user;      /* by node: the first, which may be a PHI before it; or 0 */
  pm_conditions *premises; /* by node: those of its own that are not proved */
  PM_ARRAY(pm_site) sites; /* in the order of their nodes */
  uint32_t *site_of;       /* by node: 1 + its position in sites, or 0 */
  pm_loop_limits *limits;
  pm_map sizes;                 /* the symbols that trip counts depend on */
  PM_KEYED(pm_row_hints) hints; /* by the base of each array that is written */
  const pm_poly **named; /* by loop and wheel: the counter in terms of the source's variable */
};

/* Returns the site that the load or store NODE belongs to; NULL for another node. */
static inline const pm_site *pm_site_at(const pm_dependences *nest, pm_ref node) {
  return nest->site_of[node] ? &nest->sites.at[nest->site_of[node] - 1] : NULL;
}

/* Sets `analysis`, `algebra`, `tests_entry`, `first_round`, `limits` and `premises` (premises.c).
 */
void pm_find_exact_values(pm_dependences *nest);
/* Sets `first_round`; and `live`, `uses` and the users (uses.c). */
void pm_find_first_rounds(pm_dependences *nest);
void pm_find_uses(pm_dependences *nest);
/* Sets `limits` and `sizes` (limits.c). */
void pm_find_limits(pm_dependences *nest);

/* Returns the operation by which the node STORE updates what LOAD read, or PM_OP_NONE (scalars.c).
 */
pm_op pm_update_op(pm_dependences *nest, pm_ref store, pm_ref load, bool *drops_nans);
/* Whether the memvar that LOAD reads steps regularly with LOOP (scalars.c). */
bool pm_induction_memvar_p(pm_dependences *nest, uint32_t loop, pm_ref load);
/* Whether a directive says that the iterations of LOOP are independent (scalars.c). */
bool pm_declared_parallel_p(const pm_loop *loop);

/* Whether each iteration of LOOP could have a copy of its own of what SITE touches (privates.c).
   Adds to CONDITIONS those on which that holds. */
bool pm_private_p(pm_dependences *nest, uint32_t loop, const pm_site *site,
                  pm_conditions *conditions);
/* Describes that for such a store. */
pm_private pm_private_of(pm_dependences *nest, uint32_t loop, const pm_site *store);

typedef enum pm_kinship {
  PM_APART,
  PM_APART_IF_DISTINCT, /* on the condition that their arrays do not overlap */
  PM_COMPARABLE,        /* by their subscripts */
  PM_UNKNOWN_KIN,
} pm_kinship;

/* LOOP is around both, and they are in the same iteration of the loops around that (kinship.c). */
pm_kinship pm_kinship_of(pm_dependences *nest, const pm_site *a, const pm_site *b, uint32_t loop);

/* Sets `hints` (rows.c). */
void pm_find_row_hints(pm_dependences *nest);
/* Sets `named` (spelling.c). */
void pm_name_counters(pm_dependences *nest);

#endif
