/* Recognises stencils.

   A sweep is a rectangular nest of one to three loops in which each iteration is a cell of a grid.
   It stores at its own cell, and loads at small constant offsets from it.  An iterative stencil is
   a time loop around sweeps, which may end by exchanging pointers.  One iteration of the time loop
   is a step, however many sweeps it has.  In

       for (t = 0; t < steps; t++) {
         for (j = 1; j < m - 1; j++)
           for (i = 1; i < n - 1; i++)
             b[j*n + i] = a[j*n + i-1] + a[(j+1)*n + i] + p[j*n + i];
         swap(a, b);
       }

   a and b are fields and p is a coefficient.  A step reaches 1 cell below in x and 1 above in y.

   Dimension 0 is x, along which the stores have the least stride.  Distinct pointers are taken not
   to overlap.  Limits: no sweep may run backwards or skip cells, and periodic boundaries are not
   recognised. */
#ifndef PM_GPU_STENCIL_STENCIL_H
#define PM_GPU_STENCIL_STENCIL_H

#include "analysis/values.h"

enum {
  PM_STENCIL_DIMENSIONS = 3,
  PM_MAX_STENCIL_OFFSET = 64,
  PM_MAX_STENCIL_ARRAYS = 256,
  PM_MAX_STENCIL_POINTS = 8192, /* offsets of all references, inner loops expanded */
  PM_MAX_SWEEPS = 32,
};

/* Cells along x, y and z. */
typedef struct pm_offset {
  int at[PM_STENCIL_DIMENSIONS];
} pm_offset;
typedef PM_ARRAY(pm_offset) pm_offsets;

/* Cells below and above along each dimension; none is negative. */
typedef struct pm_halo {
  int below[PM_STENCIL_DIMENSIONS], above[PM_STENCIL_DIMENSIONS];
} pm_halo;

/* One value for each cell.  Each member of an array of structs is an array of its own.  Where
   pointers are exchanged, an array is a pointer variable, named after its first value. */
typedef struct pm_stencil_array {
  const char *name; /* never NULL; not unique among the members of a struct */
  pm_type type;
  pm_ref example;     /* a load or store of it */
  bool written;       /* through this name */
  bool field;         /* it, or an array that it is exchanged with, is written */
  bool live;          /* a field whose values on entry to a step matter; others are scratch */
  bool per_step;      /* a coefficient of which each step reads another part, as wall[t][x] */
  uint32_t next;      /* the array that has this one's memory in the next step; itself if none */
  pm_offsets offsets; /* the distinct ones that are loaded, over all sweeps */
  pm_halo halo;       /* their extent */
  /* Cell (x, y, z) is at the value of ROOT + origin + x strides[0] + ... bytes. */
  pm_ref root;
  const pm_poly *origin, *strides[PM_STENCIL_DIMENSIONS];
} pm_stencil_array;

/* A load or store of a cell.  Other loads, as of weights or tables, are of unwritten memory. */
typedef struct pm_stencil_reference {
  pm_ref node;
  uint32_t array;
  bool write;
  bool clamped;       /* its offset is smaller at the edge of the grid, as in a[max(i - 1, 0)] */
  pm_offsets offsets; /* one; several in a small inner loop, or if clamped */
  const pm_poly *shift[PM_STENCIL_DIMENSIONS]; /* the offset as a formula */
} pm_stencil_reference;

typedef struct pm_sweep {
  int loop;                      /* its outermost loop; -1 for statements of the time loop itself */
  pm_ref first, end;             /* its nodes */
  pm_ref store;                  /* its first, or the call of a bulk copy */
  pm_levels grid;                /* the levels that run over its cells */
  uint32_t loops[PM_MAX_LEVELS]; /* the loop of each of those */
  int body;                      /* the loop whose body is one cell */
  /* The level whose counter runs along each dimension; -1 where the sweep is one cell thick. */
  int levels[PM_STENCIL_DIMENSIONS];
  const pm_poly *start[PM_STENCIL_DIMENSIONS], *cells[PM_STENCIL_DIMENSIONS];
  bool boundary; /* it has fewer dimensions than the stencil */
  int flat;  /* the level of one loop that runs through all its rows, which then have none; or -1 */
  bool copy; /* it only copies cells */
  pm_ref call; /* the memcpy, or store of a whole array, that it stands for; or 0 */
  PM_ARRAY(pm_stencil_reference) references;
  pm_halo margin; /* where the later sweeps of the same step need its results */
} pm_sweep;

typedef enum pm_stencil_form {
  PM_STENCIL_SINGLE,    /* one sweep and no time loop */
  PM_STENCIL_SWAP,      /* pointers are exchanged */
  PM_STENCIL_COPY_BACK, /* the last sweep copies the results back */
  PM_STENCIL_SWEEPS,    /* each sweep reads what others write: A to B and B to A, or in place */
} pm_stencil_form;

typedef struct pm_stencil {
  uint32_t loop; /* the time loop, or the outermost loop of a single sweep */
  pm_stencil_form form;
  uint32_t dimensions;
  PM_ARRAY(pm_sweep) sweeps;
  PM_ARRAY(pm_stencil_array) arrays;
  pm_halo halo;   /* how far the fields after a step depend on those before it */
  pm_halo margin; /* the widest of its sweeps' */
  /* Why steps cannot share a launch, as "the loop at line 4 tests for convergence"; or NULL. */
  const char *no_ghost_zones;
} pm_stencil;

/* Describes LOOP as a time loop, or else as a single sweep.  Returns NULL if it is neither, and
   sets *WHY to a clause such as "line 7 reads cells of 'a' that the same sweep writes".  The result
   lives in the arena of VALUES, and its polynomials are of their algebra. */
const pm_stencil *pm_find_stencil(pm_values *values, uint32_t loop, const char **why);

/* Likewise, but only as a single sweep. */
const pm_stencil *pm_find_sweep(pm_values *values, uint32_t loop, const char **why);

static inline bool pm_own_cell_p(const pm_stencil_reference *reference) {
  return !reference->shift[0]->count && !reference->shift[1]->count && !reference->shift[2]->count;
}

/* Returns the reference that the load or store NODE is, or NULL. */
const pm_stencil_reference *pm_stencil_reference_at(const pm_stencil *stencil, pm_ref node);

/* Returns a phrase such as "2-D stencil with a pointer swap, halo 1 x 1". */
const char *pm_describe_stencil(pm_arena *arena, const pm_stencil *stencil);

#endif
