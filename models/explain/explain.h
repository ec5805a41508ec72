/* The steps of a prediction that are not stored with it, and curves through it. */
#ifndef PM_EXPLAIN_EXPLAIN_H
#define PM_EXPLAIN_EXPLAIN_H

#include "cpu/nest.h"
#include "workload/studies.h"

typedef enum pm_stride_class {
  PM_STRIDE_INVARIANT,
  PM_STRIDE_UNIT,  /* one element, either way */
  PM_STRIDE_SHORT, /* less than a cache line */
  PM_STRIDE_LONG,  /* a new line each time */
  PM_STRIDE_IRREGULAR,
  PM_STRIDE_CLASSES
} pm_stride_class;

extern const char *const pm_stride_class_names[PM_STRIDE_CLASSES];

typedef struct pm_served_access {
  const char *text; /* such as "a[j][i + 1]" */
  bool counted;     /* it has counters in place of variables: "a[n*I0 + I1 + 1]" */
  uint32_t line, element_bytes;
  bool write;
  pm_stride_class stride_class;
  double stride_bytes;              /* NaN if irregular */
  double served[PM_MAX_CACHES + 1]; /* the share of its lines from each cache, and from memory */
} pm_served_access;

typedef PM_ARRAY(pm_served_access) pm_served_accesses;

typedef struct pm_costed_insn {
  const char *form;
  const char *ports; /* such as "Port{0,1} 2*Port5" */
  double weight, slots, latency_cycles;
  bool critical; /* it is on the longest chain that is carried from pass to pass */
} pm_costed_insn;

/* Ports that are equally busy when the work is spread as evenly as it can be. */
typedef struct pm_port_load {
  const char *ports;
  double cycles; /* of each */
} pm_port_load;

/* One pass of a machine loop. */
typedef struct pm_pass {
  PM_ARRAY(pm_costed_insn) insns;
  PM_ARRAY(pm_port_load) ports; /* the busiest first */
  pm_core_time time;
  bool chain_marked; /* false if the pass is too long for that */
} pm_pass;

typedef struct pm_explanation {
  pm_served_accesses accesses; /* of its own body */
  pm_indices counter_lines;    /* of the loops that I0, I1, ... count */
  double capacity_bytes[PM_MAX_CACHES];
  const pm_loop *carrier;     /* whose machine code holds its own; NULL if there is none */
  double iterations_per_pass; /* of the carrier */
  pm_pass pass;
  bool parallel; /* its nest shares iterations among threads */
} pm_explanation;

/* The prediction at one value of a size, or for one number of cores. */
typedef struct pm_curve_point {
  double at;
  double cycles, flops, t_ol, t_nol;
  pm_link links[PM_MAX_CACHES];
  pm_bottleneck bound;
} pm_curve_point;

typedef struct pm_curve {
  const char *name; /* of what varies; NULL if there are no points */
  PM_ARRAY(pm_curve_point) points;
} pm_curve;

/* A loop that has a time, and what the functions below find out about it. */
typedef struct pm_explained_loop {
  uint32_t index; /* in its nest */
  const pm_prediction *prediction;
  pm_explanation steps;
  pm_curve by_cores, by_size;
} pm_explained_loop;

/* A nest that is not skipped, and what it is predicted for.  A run of the models times all of its
   loops, so all that are to be explained are explained together. */
typedef struct pm_explained {
  const pm_function *function;
  const pm_nest *nest;
  const pm_machine *machine;
  const pm_inputs *inputs;
  PM_ARRAY(pm_explained_loop) loops;
  /* These are set by pm_start_explaining. */
  struct pm_study *study;
  pm_timed_nest timed;
} pm_explained;

/* All results live in ARENA. */

pm_pass pm_explain_pass(pm_arena *arena, const pm_function *function, const pm_version *version,
                        const pm_machine *machine, bool innermost);

/* Times the nest, once for all of the following, unless pm_predict has KEPT the times. */
void pm_start_explaining(pm_arena *arena, pm_explained *subject, pm_studies *studies,
                         const pm_timed_nest *kept);
/* Sets `steps`. */
void pm_explain(pm_arena *arena, pm_explained *subject);
/* Sets `by_cores`: from one core to all that a rank has. */
void pm_sweep_cores(pm_arena *arena, pm_explained *subject);
/* Sets `by_size` by giving each of the VALUES to the size at POSITION of the inputs. */
void pm_sweep_size(pm_arena *arena, pm_explained *subject, uint32_t position,
                   const pm_numbers *values);
/* Sets `by_size` by sweeping the size that matters most to each loop across its thresholds, with
   the others fixed.  Unless THOROUGH, a large nest has only the sizes of its first loops swept.
   Returns the number of loops that this leaves without a curve. */
uint32_t pm_sweep_telling_sizes(pm_arena *arena, pm_explained *subject, bool thorough);

/* Reads "FIRST:LAST:COUNT", with "log" after it for equal ratios, as distinct whole VALUES. */
bool pm_read_sweep(pm_arena *arena, const char *text, pm_numbers *values, pm_error *error);

#endif
