/* A nest at given sizes: trip counts and strides as numbers. */
#ifndef PM_WORKLOAD_DATA_SHAPE_H
#define PM_WORKLOAD_DATA_SHAPE_H

#include "analysis/analysis.h"
#include "workload/given/derived.h"
#include "workload/given/input.h"

/* Where an array lies (sizes/placement.c). */
typedef struct pm_block {
  double address;   /* of the element at offset 0 */
  double grain;     /* it is right up to a multiple of this */
  double low, high; /* the offsets that the nest touches */
  double declared_bytes;
  bool guessed_size, guessed_offset;
  const pm_derived_value *object; /* NULL unless the program tells */
} pm_block;

typedef struct pm_blocks {
  PM_ARRAY(pm_block) all;
  pm_map by_array; /* pm_access_shape.array -> 1 + position */
} pm_blocks;

/* A value for everything that the analysis of a nest leaves open. */
typedef struct pm_binding {
  const pm_analysis *analysis;
  const pm_nest *nest;  /* the analysed one, or a copy with other weights, order or machine code */
  double *symbols;      /* by atom */
  double *trips;        /* by loop: overrides its polynomial unless NaN */
  bool *arbitrary;      /* by atom: an offset whose value is a mere placeholder */
  const bool *guessed;  /* by atom: it is assumed, or known only at run time; may be NULL */
  pm_size_inputs given; /* what the user has said */
  /* The rest comes from the whole program, and is NULL without it. */
  const bool *derived;                    /* by atom: it has its value from there */
  const double *data;                     /* by atom, as in a pm_point */
  const pm_derived_value *const *objects; /* by atom: what a pointer points into, or NULL */
  const pm_derived_loop *entries;         /* by loop */
} pm_binding;

typedef struct pm_access_shape {
  const pm_access *access;
  double weight;                 /* share of the iterations that make it */
  double centre;                 /* its address in the middle of the iteration space */
  double strides[PM_MAX_LEVELS]; /* bytes per iteration of each level */
  double limit_bytes;            /* it stays within so many bytes */
  uint64_t array;                /* equal for accesses whose addresses can be compared */
  /* The guessed part of the address: 0 if there is none, and equal where it cancels. */
  uint64_t frame;
  pm_levels guessed;              /* the levels along which that part moves */
  const pm_reuse *reuse;          /* on entry; NULL if that is not known */
  const pm_derived_value *object; /* that its address is an offset in, or NULL */
} pm_access_shape;

/* One loop with those around it. */
typedef struct pm_shape {
  uint32_t levels;
  double trips[PM_MAX_LEVELS]; /* on average */
  double own_trips;            /* of the loop itself, over all its levels */
  pm_point centre;
  PM_ARRAY(pm_access_shape) accesses; /* of the loop's own body */
  /* Set only to try blocking: the iterations of each level in a block, or 0, and the level that the
     loops over the blocks are just outside of. */
  double block[PM_MAX_LEVELS];
  uint32_t blocks_from;
} pm_shape;

/* The shapes of the loops of a nest. */
typedef struct pm_shapes {
  pm_binding binding;
  double line_bytes;
  const pm_shape *const *by_loop; /* NULL for a loop that was left out */
  const pm_blocks *blocks;        /* NULL unless the arrays have been placed */
} pm_shapes;

/* Returns the shape of LOOP, in ARENA.  It points to the symbols of BINDING. */
pm_shape *pm_make_shape(pm_arena *arena, const pm_binding *binding, double line_bytes,
                        uint32_t loop);
/* Likewise for the loops from FIRST to before END. */
pm_shapes pm_make_shapes(pm_arena *arena, const pm_binding *binding, double line_bytes,
                         uint32_t first, uint32_t end);

static inline const pm_shape *pm_shape_of(const pm_shapes *shapes, uint32_t loop) {
  return shapes->by_loop[loop];
}

/* Returns what recorded runs have seen of LOOP, or NULL. */
static inline const pm_observed_loop *pm_observed_of(const pm_binding *binding, uint32_t loop) {
  return binding->entries ? binding->entries[loop].observed : NULL;
}

/* Returns the recorded locality of ACCESS, which is of LOOP's own body; or NULL. */
const pm_locality *pm_locality_of(const pm_binding *binding, uint32_t loop,
                                  const pm_access *access);

/* Whether ACCESS, of LOOP, goes through a pointer that each iteration loads. */
bool pm_follows_pointers_p(const pm_analysis *analysis, uint32_t loop, const pm_access *access);
/* Returns the bytes within which the user says that ACCESS leads at random: 0 if local, or NaN. */
double pm_given_locality(const pm_binding *binding, const pm_access_shape *access);

/* Finds the trip counts and the centre of LOOP, without its accesses. */
void pm_shape_trips(const pm_binding *binding, uint32_t loop, pm_shape *shape);
/* Returns the bytes that ADDRESS moves per iteration of LEVEL, at the centre of SHAPE. */
double pm_shape_stride(const pm_binding *binding, const pm_shape *shape, const pm_poly *address,
                       uint32_t level);
/* Returns the largest value of POLY at a corner of the iteration space of LOOP. */
double pm_shape_maximum(const pm_binding *binding, uint32_t loop, const pm_poly *poly);

/* Returns the address of ACCESS in the first iteration, going by its strides. */
double pm_shape_start(const pm_shape *shape, const pm_access_shape *access);

/* Returns the block of ACCESS; NULL if BLOCKS is. */
const pm_block *pm_block_of(const pm_blocks *blocks, const pm_access_shape *access);

/* Returns the outermost loop around LOOP within which the nest shows all that uses the caches. */
uint32_t pm_closed_loop(const pm_binding *binding, uint32_t loop);

/* Fills PATH with the loops from the outermost to LOOP, and returns their number. */
uint32_t pm_path_to(const pm_analysis *analysis, uint32_t loop, uint32_t path[PM_MAX_DEPTH]);

#endif
