/* Internal to codegen/cuda/: the state of writing CUDA for one nest, and its stages.

   A kernel is a frame around cells.  The frame gives a thread its cells and fills its buffers; the
   writer makes the statements of a cell from the nodes.  In a frame, $gx, $gy and $gz are the cell
   in the grid, $lx, ... the same from the $corner of the tile, and $cx, ... count a thread's cells.
 */
#ifndef PM_CODEGEN_CUDA_EMITTER_H
#define PM_CODEGEN_CUDA_EMITTER_H

#include "codegen/routine/survey.h"
#include "gpu/cost/plan.h"
#include "gpu/offload/kernels.h"

#include <limits.h>

/* A grid whose cells the survey finds: an array, or all those that are exchanged with it. */
typedef struct pm_surveyed_grid {
  const pm_stencil *stencil;
  uint32_t array;
} pm_surveyed_grid;

typedef struct pm_emitter {
  pm_arena *arena;
  pm_routine *routine;
  const pm_offload_nest *moved;
  const pm_gpu_program *program;
  const pm_gpu_plan *plan;
  const char *name;    /* that those of its functions start with */
  uint32_t first_grid; /* the number of its first grid among those of the file */
  PM_ARRAY(pm_surveyed_grid) grids;
  const pm_gpu *gpu;
  pm_watches watches; /* with which the surveys find those grids */
  bool follows_fills; /* an earlier nest of the file may overwrite its arrays */
  pm_writer *host;
  pm_text kernels; /* finished text */
  uint32_t kernel_count;
  pm_strings remarks; /* on where the code departs from the plan */
} pm_emitter;

/* Cells from LOW up to but without HIGH. */
typedef struct pm_cell_range {
  int low[PM_GPU_AXES], high[PM_GPU_AXES];
} pm_cell_range;

#define PM_NO_CELLS ((pm_cell_range){{INT_MAX, INT_MAX, INT_MAX}, {INT_MIN, INT_MIN, INT_MIN}})

typedef struct pm_shared_member {
  const char *declaration;
  uint32_t element_bytes;
} pm_shared_member;

typedef struct pm_kernel_frame {
  pm_emitter *emitter;
  pm_arena *arena;
  pm_writer *writer;
  uint32_t axes;
  pm_gpu_plan plan;                   /* folded for so many axes */
  pm_cell_range tile;                 /* the cells of all threads */
  PM_ARRAY(pm_shared_member) members; /* of the struct in shared memory; the widest first */
  double shared_bytes;
  pm_text parameters, args; /* besides the source's values; each starts with a comma */
  pm_map boxes;             /* the grids that are among them */
} pm_kernel_frame;

/* Frames (frames.c). */

extern const char pm_axis_letters[PM_GPU_AXES];

pm_kernel_frame pm_new_frame(pm_emitter *emitter, uint32_t axes);
/* Returns a writer for the statements of a cell. */
pm_writer *pm_new_cell_writer(const pm_kernel_frame *frame);
/* Returns PREFIX with the letter of each axis, as "$lx, $ly". */
const char *pm_coordinates(const pm_kernel_frame *frame, const char *prefix);
/* Returns the polynomial of the coordinate $gx, $gy or $gz. */
const pm_poly *pm_coordinate(const pm_kernel_frame *frame, uint32_t axis);
/* Returns the initialiser of a tile_box. */
const char *pm_extent_text(pm_arena *arena, const pm_cell_range *extent);
/* Returns EXTENT with HALO around it TIMES. */
pm_cell_range pm_widened(pm_cell_range extent, const pm_halo *halo, int times);
/* Returns the least range that holds A and B. */
pm_cell_range pm_hull(pm_cell_range a, pm_cell_range b);
/* Returns the least range that holds RANGE and the offsets of REFERENCE. */
pm_cell_range pm_add_reach(pm_cell_range range, const pm_stencil_reference *reference);
/* Returns the cell_box between some patterns. */
const char *pm_box_text(pm_arena *arena, const char *const *low, const char *const *high);
/* Returns FIRST and BODY within the loop over a thread's cells along AXIS.  Only BODY has the cell.
 */
const char *pm_along_axis(const pm_kernel_frame *frame, uint32_t axis, const char *body,
                          const char *first);
/* Returns BODY within those loops along the first AXES. */
const char *pm_over_own_cells(const pm_kernel_frame *frame, uint32_t axes, const char *body);
/* Returns BODY within loops in which the block strides over the tile_box PART. */
const char *pm_over_part(const pm_kernel_frame *frame, const char *part, const char *body);
/* Returns the dimensions of a variable for each of a thread's cells along the first AXES, or with
   SUBSCRIPTS the place of the present cell. */
const char *pm_per_cell(const pm_kernel_frame *frame, uint32_t axes, bool subscripts);
/* Adds the parameter NAME of TYPE, for which the host passes VALUE. */
void pm_add_parameter(pm_kernel_frame *frame, const char *type, const char *name,
                      const char *value);
/* Adds an array to the struct $tiles in shared memory. */
void pm_add_shared(pm_kernel_frame *frame, const char *declaration, uint32_t element_bytes,
                   double elements);
/* Returns the statement that combines the PARTIAL results of a block with the one at TOTAL. */
const char *pm_reduction_call(pm_kernel_frame *frame, const char *total, const char *partial,
                              const char *operation);
/* Adds the kernel with BODY, and returns the statement that launches it over the cell_box CELLS.
   Each block has the cells STORED of its tile to itself. */
const char *pm_finish_kernel(pm_kernel_frame *frame, const char *comment, const char *body,
                             const char *cells, const pm_cell_range *stored);

/* The grid of a stencil (grids.c). */

/* Whether the cells of ARRAY stay where they are, and all its references are exact. */
bool pm_copyable_p(const pm_routine *routine, const pm_stencil *stencil, uint32_t array);
/* Returns a name for ARRAY that no other array of STENCIL has, as a mark that ends in SUFFIX. */
const char *pm_array_mark(pm_arena *arena, const pm_stencil *stencil, uint32_t array,
                          const char *suffix);
/* Returns the strategy that the plan gives the array at POINTER. */
pm_gpu_strategy pm_planned_strategy(const pm_emitter *emitter, pm_ref pointer);
/* Returns the place of CELL in ARRAY, which starts at BASE.  TABLES, unless NULL, gets the
   statements with which a survey notes the pointers on the way. */
const char *pm_cell_place(pm_writer *writer, const pm_stencil *stencil, uint32_t array,
                          const char *base, const pm_poly *const *cell, pm_text *tables);
/* Returns the cell_box of all that is used of ARRAY, which becomes a parameter of FRAME. */
const char *pm_used_cells(pm_kernel_frame *frame, const pm_stencil *stencil, uint32_t array);
/* Returns the statements that end the survey of the grids. */
const char *pm_reserve_grids(pm_emitter *emitter);
/* Declares the buffer NAME for the cells EXTENT of ARRAY. */
void pm_add_buffer(pm_kernel_frame *frame, const pm_stencil_array *array, const char *name,
                   const pm_cell_range *extent);
/* Returns the subscripts of a buffer for EXTENT, at SHIFT from the cell; SHIFT may be NULL.  With a
   RING, the buffer has only so many planes. */
const char *pm_buffer_subscripts(const pm_kernel_frame *frame, pm_writer *writer,
                                 const pm_cell_range *extent, const pm_poly *const *shift,
                                 int ring);

/* Buffering at depth 1 (buffers.c). */

typedef struct pm_buffering {
  pm_text start; /* before all cells */
  pm_text plane; /* before each plane of a marching block */
  pm_text cell;  /* before each cell, even one beyond the sweep */
} pm_buffering;

/* Sets the patterns in CELL of the loads that SWEEP has from buffers and queues. */
pm_buffering pm_buffer_sweep(pm_kernel_frame *frame, pm_writer *cell, const pm_stencil *stencil,
                             const pm_sweep *sweep);
/* Tells the reader that ARRAY does not have its strategy. */
void pm_remark_global(pm_emitter *emitter, const char *array);
/* Sends the other loads of CELL from FIRST to END down the read-only path, where the plan asks. */
void pm_choose_paths(const pm_kernel_frame *frame, pm_writer *cell, pm_ref first, pm_ref end);

/* Private data (copies.c). */

/* Gives each thread its own copy of the private data of the kernels.  Comes before the survey. */
void pm_privatise(pm_emitter *emitter);
/* Returns the statements with which the survey notes the arrays that those copies are of. */
const char *pm_survey_originals(const pm_emitter *emitter);
/* Adds to DRAFT a thread's copy of the array at the symbol REF. */
void pm_declare_copy(pm_kernel_frame *frame, pm_text *draft, pm_ref ref);

/* Reductions (sharing.c). */

typedef struct pm_sharing {
  pm_text start, cell_end, end; /* in the kernel */
  pm_text before, after;        /* its launch */
} pm_sharing;

/* Sets the patterns and actions in CELL by which the threads of KERNEL combine their results. */
pm_sharing pm_share_results(pm_kernel_frame *frame, pm_writer *cell,
                            const pm_offload_kernel *kernel);

/* Adds to OUT the known first contents of the private data of KERNEL, and has its last CELL write
   back what is read afterwards (copies.c). */
void pm_serve_copies(pm_kernel_frame *frame, pm_writer *cell, const pm_offload_kernel *kernel,
                     pm_sharing *out);

/* Returns a variable of TYPE on the device, which gives PHI its value after the kernel. */
const char *pm_add_total(pm_kernel_frame *frame, pm_sharing *out, pm_ref phi, const char *type);
/* Adds to OUT the reduction of PHI, whose last assignment wins (choices.c). */
void pm_share_choice(pm_kernel_frame *frame, pm_writer *cell, const pm_offload_kernel *kernel,
                     pm_ref phi, pm_sharing *out);

/* The results of the loop (finals.c). */
typedef struct pm_finals {
  const char *declared; /* a line for each type and each name, after a line break */
  const char *saves;    /* the statements that set them */
} pm_finals;

pm_finals pm_write_finals(pm_emitter *emitter);

/* What tells the survey which arrays are overwritten before they are read (fills.c). */
typedef struct pm_described {
  pm_text groups, calls; /* the families of pointers, and a statement for each of their accesses */
} pm_described;

pm_described pm_describe_accesses(pm_emitter *emitter);

/* The drafts of the surveys, with the tests of all that the code rests on (checks.c). */
typedef struct pm_surveys {
  const char *copying;
  const char *resident; /* NULL if there can be no run on resident arrays */
  bool reads_numbers;   /* the former does */
  bool describes;       /* some accesses */
} pm_surveys;

pm_surveys pm_write_surveys(pm_emitter *emitter);

/* Adds to TESTS what the counters of the levels ALLOWED tell of whether LOOP is entered, and
   returns those that it uses (kernels.c). */
pm_levels pm_add_entry_tests(pm_writer *host, int loop, pm_levels allowed, pm_text *tests);

/* These add the kernels, and tell the host's writer how to launch them: kernels.c, ghosts.c. */
void pm_write_kernels(pm_emitter *emitter);
void pm_write_ghost_zones(pm_emitter *emitter);

#endif
