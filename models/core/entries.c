/* What a loop pays each time it is entered, spread over its iterations.

   Remainder: the iterations that do not fill a pass go to the narrower versions, widest first.
   Where GCC unrolled those away, each step costs its share of their instructions.  23 iterations in
   vectors of 4 are 5 passes, a step of 2 and a step of 1: nearly 7 passes' time.

   Set-up: the instructions of the loop around that do none of its own work, or for an outermost
   loop those before and after it.

   Exit: the end of a loop is mispredicted if it is longer than the predictor's history, and half
   the time if its length keeps changing.  The backlog in the core's window hides that, if the front
   end can build one.

   Against these, a chain that starts afresh at each entry overlaps with the next (chains.c). */
#include "cpu/nest.h"

#include "base/number.h"
#include "core/chains.h"

#include <math.h>

/* Nodes visited in search of a value from the entry before. */
enum { MAX_SEARCHED = 64 };

/* A loop as the machine runs it; counts are in its own iterations, without those jammed in. */
typedef struct entry {
  const pm_model *model;
  const pm_loop *facts;
  const pm_code *code;
  double jam, trips, per_pass;
  bool varies;  /* the trip count is not the same at each entry, or is not known */
  bool erratic; /* it follows no short pattern */
} entry;

/* Returns the version of the main loop's part with the most iterations a pass below LIMIT. */
static const pm_version *widest_below(const entry *e, double limit) {
  const pm_version *found = NULL;
  PM_EACH(version, e->facts->versions)
    if (!version->library && version->part == e->code->main->part &&
        version->iterations_per_pass < limit * e->jam && version->iterations_per_pass >= e->jam &&
        (version->transforms & PM_REMAINDER || version->iterations_per_pass == e->jam) &&
        (!found || version->iterations_per_pass > found->iterations_per_pass))
      found = version;
  return found;
}

/* Takes as many steps of WIDTH as fit from *LEFT, which is an average if the trips vary. */
static double take_steps(const entry *e, double *left, double width) {
  double rest = e->varies ? pm_min(*left, (width - 1) / 2) : fmod(*left, width);
  double steps = (*left - rest) / width;
  *left = rest;
  return steps;
}

/* Returns the cycles of one unrolled step: its share of the instructions, at the main loop's rate.
   There is a copy for the widest step, and one for each single iteration that can follow it. */
static double unrolled_step_cycles(const entry *e) {
  const pm_core_time *core = &e->code->core;
  double widest = e->facts->remainder_step / e->jam;
  double copies = widest > 1 && widest < e->per_pass ? widest : e->per_pass - 1;
  double steps = e->code->main->remainder_insns / pm_max(1, copies);
  return pm_min(steps / pm_max(core->slots, 1e-3), e->code->iterations_per_pass) *
         pm_busy_time(core);
}

static double remainder_cycles(const entry *e) {
  const pm_model *model = e->model;
  double pass = pm_busy_time(&e->code->core) * e->code->iterations_per_pass;
  double left = e->trips;
  take_steps(e, &left, e->per_pass);
  double cycles = -left * pass / e->per_pass; /* what the steady state charges for them */
  if (e->code->core.predicated)
    return left > 0 ? cycles + pass : 0;
  for (double width = e->per_pass; left > 0 && width > 1;) {
    const pm_version *version = widest_below(e, width);
    double looped = version ? version->iterations_per_pass / e->jam : 0;
    double unrolled = e->facts->remainder_step / e->jam;
    width = pm_max(1, pm_max(looped, unrolled < width ? unrolled : 0));
    double steps = take_steps(e, &left, width);
    if (looped == width && steps > 0) {
      pm_core_time time = pm_core_time_of(model->arena, model->function, version, model->machine,
                                          (pm_core_use){.innermost = true}, NULL);
      cycles += steps * pm_busy_time(&time);
    } else {
      cycles += steps * unrolled_step_cycles(e);
    }
  }
  return pm_max(0, cycles);
}

/* Whether the value REF comes from a variable that an outer loop carries, other than a counter. */
static bool inherited_p(const pm_model *model, pm_ref ref, int *budget) {
  const pm_node *node = &model->nest->nodes.at[ref];
  pm_op op;
  if (!ref || ref < model->nest->loops.at[0].first || node->op == PM_OP_LOAD)
    return false;
  if (node->op == PM_OP_PHI) {
    pm_carried_kind kind = pm_classify_carried(model->analysis, ref, &op);
    return kind == PM_CARRIED_REDUCTION || kind == PM_CARRIED_RECURRENCE;
  }
  return --*budget < 0 || inherited_p(model, node->a, budget) ||
         inherited_p(model, node->b, budget) || inherited_p(model, node->c, budget);
}

/* Whether the chains of LOOP need nothing from its entry before. */
static bool restarts_p(const pm_model *model, uint32_t loop) {
  const pm_loop *facts = &model->nest->loops.at[loop];
  const pm_loop_info *info = &model->analysis->loops[loop];
  int budget = MAX_SEARCHED;
  if (info->parent < 0) /* its caller may well wait for the result */
    return false;
  for (pm_ref ref = facts->first; ref < facts->end; ref++)
    if (model->nest->nodes.at[ref].op == PM_OP_PHI && model->nest->nodes.at[ref].a < facts->first &&
        inherited_p(model, model->nest->nodes.at[ref].a, &budget))
      return false;
  pm_levels near = pm_own_levels(info) | pm_own_levels(&model->analysis->loops[info->parent]);
  PM_EACH(access, info->accesses)
    if (access->write && !(access->address->varies & near))
      return false;
  return true;
}

/* Whether TRIPS grows or shrinks with a counter, as in a triangle, and so never repeats. */
static bool growing_p(const pm_model *model, const pm_poly *trips) {
  for (uint32_t t = 0; t < trips->count; t++)
    if (model->analysis->algebra.atoms.at[trips->terms[t].atoms[0]].kind == PM_ATOM_COUNTER)
      return true;
  return false;
}

static entry entry_of(pm_model *model, uint32_t loop) {
  const pm_loop *facts = &model->nest->loops.at[loop];
  int parent = model->analysis->loops[loop].parent;
  uint32_t runs_as = facts->runs_as ? facts->runs_as - 1 : loop;
  const pm_loop_info *info = &model->analysis->loops[runs_as];
  entry e = {.model = model, .facts = facts, .code = &model->loops[loop].code};
  e.jam = parent < 0 ? 1 : pm_max(1, model->nest->loops.at[parent].jam);
  e.jam = fmod(e.code->iterations_per_pass, e.jam) == 0 ? e.jam : 1;
  e.per_pass = e.code->iterations_per_pass / e.jam;
  e.trips = pm_shape_of(&model->shapes, runs_as)->own_trips;
  e.erratic =
      !info->trips || info->trips->irregular || info->early_exit || growing_p(model, info->trips);
  e.varies = e.erratic || info->trips->varies || e.trips != floor(e.trips);
  return e;
}

pm_entry_costs pm_entry_costs_of(pm_model *model, uint32_t loop, double setup_cycles) {
  const pm_machine *machine = model->machine;
  entry e = entry_of(model, loop);
  const pm_core_time *core = &e.code->core;
  double iterations = e.trips * e.jam;
  pm_entry_costs costs = {0};
  if (iterations < 1 || e.code->main->transforms & PM_FULLY_UNROLLED)
    return costs;
  costs.setup = setup_cycles / iterations;
  if (e.code->main->library) {
    double call = pm_call_cycles(machine, e.code->main->library);
    costs.setup += isnan(call) ? 0 : call / iterations;
    return costs;
  }
  if (model->loops[loop].has_inner)
    return costs;
  costs.remainder = remainder_cycles(&e) / iterations;

  /* The window holds the set-up as well; these counts are per iteration. */
  double slots = core->slots + costs.setup * machine->issue_width;
  double in_flight = machine->window / pm_max(slots, 1e-3);
  if (machine->scheduler > 0 && core->latency_bound)
    in_flight = pm_min(in_flight, machine->scheduler / pm_max(core->waiting, 1e-3));
  double missed = e.trips / e.per_pass > machine->loop_history ? 1 : e.erratic ? 0.5 : 0;
  double flush =
      machine->loop_history > 0 ? missed * pm_cycles(machine, machine->misprediction) : 0;
  double backlog = pm_min(in_flight, iterations) * (pm_busy_time(core) - core->front_end);
  costs.exit = pm_max(0, flush - backlog) / iterations;
  if (core->latency_bound && restarts_p(model, loop))
    costs.hidden_chain =
        pm_max(0, core->chain * (1 - pm_exposed_share(iterations, in_flight)) - flush / iterations);
  return costs;
}
