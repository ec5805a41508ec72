/* Gives a value to every size of a nest, and records where it came from. */
#ifndef PM_WORKLOAD_SIZES_SIZES_H
#define PM_WORKLOAD_SIZES_SIZES_H

#include "workload/data/layout.h"
#include "result/prediction.h"
#include "workload/given/matching.h"

/* What a symbol does in the nest. */
enum pm_role {
  PM_ROLE_GROWS = 1,     /* a trip count grows with it */
  PM_ROLE_SHRINKS = 2,   /* a trip count shrinks with it */
  PM_ROLE_STEP = 4,      /* it divides a trip count */
  PM_ROLE_PITCH = 8,     /* it is unknown, and chosen to make the data contiguous */
  PM_ROLE_SCALES = 16,   /* it is unknown, and chosen to make the data large, or all of it */
  PM_ROLE_EXPONENT = 32, /* a trip count doubles with each step of it */
};

#define PM_NO_ORIGIN PM_ORIGINS

typedef struct pm_symbol {
  pm_origin origin;
  uint32_t roles;
  double unit;    /* its change for one more iteration, if it is a pointer; else 1 */
  double most;    /* that stays within the declared extents; 0 if they say nothing */
  uint32_t owner; /* the loop whose accesses decide a pitch */
} pm_symbol;

typedef struct pm_sizes {
  pm_binding binding;
  pm_symbol *symbols; /* by atom */
  pm_symbol *trips;   /* by loop; has an origin where the trip count was set directly */
  bool *has_pitches;  /* by loop */
  bool listed;        /* some size differs from case to case */
  bool overridden;    /* the user has changed some size that was derived */
} pm_sizes;

/* Binds the sizes; where they are unknown, so that the data amounts to LARGE_BYTES.  DERIVED may be
   NULL. */
pm_sizes pm_bind_sizes(pm_arena *arena, const pm_analysis *analysis, const pm_inputs *inputs,
                       const pm_derived *derived, double line_bytes, double large_bytes);

/* Whether the user can give a value for SYMBOL. */
bool pm_nameable_p(const pm_analysis *analysis, uint32_t symbol);

/* Whether POLY holds one of the GUESSED atoms. */
bool pm_guessed_p(const bool *guessed, const pm_poly *poly);

/* Returns the symbols that the trip counts of LOOP and the loops around it depend on, and then
   those in the strides of its own accesses. */
pm_indices pm_symbols_of(pm_arena *arena, const pm_analysis *analysis, uint32_t loop);

/* Returns SIZES with a binding of its own in ARENA, which the caller may change. */
pm_sizes pm_copy_sizes(pm_arena *arena, const pm_sizes *sizes);
/* Likewise, with the values that OTHER has for the sizes of LOOP. */
pm_sizes pm_sizes_with(pm_arena *arena, const pm_sizes *sizes, uint32_t loop,
                       const pm_sizes *other);
/* Gives SCALE to the sizes of LOOP in such a COPY that were chosen to make the data large. */
void pm_set_scale(pm_arena *arena, pm_sizes *copy, uint32_t loop, double scale);

/* Lets LOOP decide the pitches of its accesses that are still unknown. */
void pm_claim_pitches(pm_arena *arena, pm_sizes *sizes, uint32_t loop);
/* Makes the pitches that LOOP decides contiguous for the present trip counts. */
void pm_fit_pitches(pm_arena *arena, pm_sizes *sizes, uint32_t loop);

/* Staggered arrays each start this much further into a page than the one before. */
enum { PM_STAGGER_BYTES = 320 };
enum { PM_MALLOC_ALIGNMENT = 16 };

/* Places the arrays of SHAPES, which are at SIZES (placement.c). */
const pm_blocks *pm_place_blocks(pm_arena *arena, const pm_shapes *shapes, const pm_sizes *sizes,
                                 pm_placement placement, double page_bytes);

#endif
