/* Internal to cpu/: the state of the models for one nest. */
#ifndef PM_CPU_NEST_H
#define PM_CPU_NEST_H

#include "cpu/ecm.h"
#include "workload/sizes/sizes.h"
#include "core/versions.h"

/* Unknown data is taken to be this many times the size of the caches. */
enum { PM_LARGE_DATA_FACTOR = 8 };

typedef struct pm_loop_model {
  pm_code code;
  int host;          /* the loop whose machine code holds this one's; -1 if there is none */
  bool has_inner;    /* machine loops run inside it */
  double iterations; /* in one run of the nest */
  pm_entry_costs entry;
  pm_splits splits;
  double branches;     /* per iteration, whose outcome may be beyond the predictor */
  pm_timing timing;    /* of one iteration, inner loops included */
  pm_timing saturated; /* the same, with every core of the socket as busy */
  uint32_t assumptions;
  double scattered;   /* accesses per iteration at irregular addresses */
  const char *reason; /* why it is partial */
} pm_loop_model;

/* The values of a binding, and how many loops have had their sizes made small in it or since. */
typedef struct pm_shrunk_sizes {
  double *symbols, *trips;
  uint32_t count;
} pm_shrunk_sizes;

typedef struct pm_model {
  pm_arena *arena; /* released with the model */
  const pm_function *function;
  const pm_nest *nest;
  const pm_machine *machine;
  uint32_t top;     /* the loops outside this one leave the caches alone */
  double sized_for; /* if not 0, unknown data is made large for so many cores, whatever the inputs
                       say */
  bool unsaturated; /* the timings of a full socket are not needed */
  const pm_inputs *inputs;
  double cores;   /* that share the iterations */
  double sharers; /* of the caches and memory: those of all ranks */
  pm_analysis *analysis;
  pm_sizes sizes;
  pm_shapes shapes;
  pm_loop_model *loops;
  const pm_traffic **simulated; /* by loop, at the sizes of `shapes`; either pointer may be NULL */
  pm_shrunk_sizes small;        /* with all its large loops shrunk; zero until that is first done */
} pm_model;

/* Fills in everything after `inputs`; `nest` becomes a copy with the hints in it, if there are any.
 */
void pm_model_run(pm_model *model);

/* Returns the cores that share the iterations; MODEL need not have run. */
double pm_active_cores(const pm_model *model);

/* Runs MODEL for every case that its nest has.  Returns the case that takes the most time, with the
   timings averaged over the iterations of all (predict.c). */
pm_model pm_model_run_cases(pm_model model);

/* Returns the timing of an iteration of the machine loop of LOOP, at the sizes of SHAPES. */
pm_timing pm_model_machine_loop(const pm_model *model, pm_shapes *shapes, uint32_t loop);

/* Sets `simulated`, once the code and the host of every loop are chosen (volumes.c). */
void pm_prepare_volumes(pm_model *model);
/* Lays out LOOP as its machine code runs it. */
pm_layout pm_model_layout(const pm_model *model, pm_shapes *shapes, uint32_t loop);
/* Returns the traffic of LOOP's own references per iteration, at the sizes of SHAPES. */
pm_traffic pm_own_traffic(const pm_model *model, pm_shapes *shapes, uint32_t loop);

/* The least distances, in iterations, at which a loop reads what it wrote, and at which it also
   computes the write from that read; infinite if there is none.  Constant ones are left out. */
typedef struct pm_recurrence {
  double nearest, carried;
} pm_recurrence;

pm_recurrence pm_recurrence_of(pm_model *model, uint32_t loop);

/* These return what LOOP, which has machine code, pays per iteration: entries.c, splits.c,
   mispredictions.c, strides.c. */
pm_entry_costs pm_entry_costs_of(pm_model *model, uint32_t loop, double setup_cycles);
pm_splits pm_splits_of(pm_model *model, uint32_t loop);
pm_page_misses pm_page_misses_of(const pm_model *model, pm_shapes *shapes, uint32_t loop);
double pm_misprediction_cycles(const pm_model *model, uint32_t loop);
double pm_same_set_cycles(const pm_model *model, pm_shapes *shapes, uint32_t loop);
/* Returns the iterations for which all the strides of LOOP hold; 0 if some address has none. */
double pm_regular_run(const pm_model *model, pm_shapes *shapes, uint32_t loop);

/* Whether ACCESS, of LOOP, has an address that depends on data (indices.c). */
bool pm_indirect_p(const pm_model *model, uint32_t loop, const pm_access_shape *access);
/* Returns the bytes within which the user says that it leads at random: 0 if local, or NaN. */
double pm_locality_of(const pm_model *model, const pm_access_shape *access);
/* Returns the new lines that such reads of LOOP meet per iteration, if they all come back to the
   neighbours of the row before; else 0. */
double pm_chased_lines(const pm_model *model, pm_shapes *shapes, uint32_t loop);
/* Returns the traffic that such accesses of LOOP add. */
pm_traffic pm_random_traffic(const pm_model *model, pm_shapes *shapes, uint32_t loop);

/* Whether LOOP is an innermost machine loop, or lies in one, whose data is assumed to be large
   (neighbours.c). */
bool pm_assumed_large_p(const pm_model *model, uint32_t loop);
/* Makes the assumed sizes of all such loops small, until they are restored. */
pm_shrunk_sizes pm_shrink_large_loops(pm_arena *arena, pm_model *model);
void pm_restore_large_loops(pm_model *model, const pm_shrunk_sizes *shrunk);
/* Adds an assumption to the other loops, where their traffic depends on those sizes. */
void pm_doubt_neighbours(pm_model *model);

/* Returns the level whose iterations the machine loop of LOOP runs, after any interchange. */
uint32_t pm_running_level(const pm_model *model, uint32_t loop);

/* Whether the user can give a value for SYMBOL. */
bool pm_nameable_p(const pm_model *model, uint32_t symbol);

/* Sets the range and confidence of OUT, the prediction for LOOP (certainty.c). */
void pm_add_certainty(const pm_model *model, uint32_t loop, pm_prediction *out);
/* Sets the fields of OUT, the prediction for LOOP, that concern its warning (warning.c). */
void pm_decide_warning(pm_arena *arena, pm_model *model, uint32_t loop, pm_prediction *out);

#endif
