/* A team of T threads pays for a shared loop in four ways.

   Meeting.  A loop in a region of its own pays the fork and the join, any other a barrier, and a
   reduction one contended update for each thread.  With 2000 cycles for those, 200 iterations take
   10 cycles each, whatever they do.

   Scheduling.  Under a dynamic schedule the chunks come from one counter, one after another.  A
   thread waits about two of those times for its own, and then for the line at which its chunk meets
   that of another thread, in each array that it writes.  A guided schedule has
   T (1 + ln(trips / (T chunk))) chunks.

   Imbalance.  The loop takes as long as the thread with the most chunks.  Under a static schedule
   without chunks, that of a triangle also has the longest rows: (2 T - 1) / T times the mean.

   Shared lines.  Atomic updates of one element, and stores to elements that lie in one line and go
   by the thread's number, take turns.  So do the swaps that enter and leave a critical section.
   An atomic update of a small table finds its line in another
   core's cache, but for 1 / T of the time.

   Limits: each loop of a region is charged a fork and a join, and `nowait` is not seen.  Only the
   costs of a barrier grow with the threads.  An index into a large array leads to lines that no
   other thread has. */
#include "cpu/teams.h"

#include "analysis/values.h"
#include "base/arrays.h"
#include "base/number.h"
#include "cpu/penalties.h"
#include "ir/calls.h"
#include "ir/copy.h"

#include <math.h>

enum { ASSUMED_CHUNK = 16, MAX_DEPTH = 8 };

typedef struct team {
  pm_arena *arena;
  const pm_machine *machine;
  const pm_workload *w;
  uint32_t shared; /* the loop of the directive */
  uint32_t loop;   /* the one that is charged, which is that or lies in it */
  double threads, trips;
} team;

/* A workload may have the shapes of only some loops. */
static double trips_of(const pm_workload *w, uint32_t loop) {
  if (pm_shape_of(&w->shapes, loop))
    return pm_shape_of(&w->shapes, loop)->own_trips;
  pm_shape shape;
  pm_shape_trips(&w->shapes.binding, loop, &shape);
  return shape.own_trips;
}

static double chunks_of(const team *t) {
  const pm_loop *facts = &t->w->nest->loops.at[t->shared];
  double size = facts->chunk == PM_UNKNOWN_CHUNK ? ASSUMED_CHUNK : pm_max(1, facts->chunk);
  double chunks = ceil(t->trips / size);
  return facts->flags & PM_LOOP_GUIDED && chunks > t->threads
             ? t->threads * (1 + log(chunks / t->threads))
             : chunks;
}

/* Returns the iterations of the charged loop in the iteration AT of the shared one. */
static double work_at(const team *t, double at) {
  const pm_loop_info *loops = t->w->analysis->loops;
  uint32_t path[PM_MAX_DEPTH];
  pm_point point = pm_shape_of(&t->w->shapes, t->loop)->centre;
  point.counters[loops[t->shared].level] = at;
  double work = 1;
  for (uint32_t i = 0, count = pm_path_to(t->w->analysis, t->loop, path); i < count; i++) {
    const pm_poly *trips = loops[path[i]].trips;
    if (path[i] <= t->shared || !trips || trips->irregular ||
        !isnan(t->w->sizes.binding.trips[path[i]]))
      continue;
    double own = pm_max(0, pm_poly_evaluate(&t->w->analysis->algebra, trips, &point));
    point.counters[loops[path[i]].level] = pm_max(0, own - 1) / 2;
    work *= own;
  }
  return work;
}

/* Returns its mean over COUNT iterations from FIRST, by two Gauss points. */
static double mean_work(const team *t, double first, double count) {
  double middle = first + (count - 1) / 2, reach = sqrt(pm_max(0, count * count - 1) / 12);
  return (work_at(t, middle - reach) + work_at(t, middle + reach)) / 2;
}

static double imbalance_of(const team *t) {
  const pm_loop *facts = &t->w->nest->loops.at[t->shared];
  double chunks = facts->flags & PM_LOOP_GUIDED ? t->trips : chunks_of(t);
  double most = t->w->inputs.in_run ? 1 : ceil(chunks / t->threads) * t->threads / chunks;
  if (!facts->chunk && !(facts->flags & PM_LOOP_DYNAMIC) && t->loop != t->shared &&
      !t->w->analysis->loops[t->shared].wheels) {
    double block = pm_max(1, t->trips / t->threads), mean = mean_work(t, 0, t->trips);
    double ends = pm_max(mean_work(t, 0, block), mean_work(t, t->trips - block, block));
    most *= ends > mean ? ends / mean : 1;
  }
  return most - 1;
}

static bool reduces_p(const team *t) {
  const pm_nest *nest = t->w->nest;
  pm_values *values = pm_values_of(t->arena, t->w->analysis);
  for (pm_ref ref = nest->loops.at[t->shared].first;
       ref < nest->loops.at[t->shared].end && nest->nodes.at[ref].op == PM_OP_PHI; ref++)
    if (pm_carried_by(values, ref).kind == PM_CARRIED_REDUCTION)
      return true;
  return false;
}

static double meeting_of(const team *t) {
  const pm_nest *nest = t->w->nest;
  bool launched = nest->launch_line;
  for (int at = (int)t->shared; (at = t->w->analysis->loops[at].parent) >= 0;)
    launched &= (nest->loops.at[at].flags & PM_LOOP_SYNTHETIC) != 0;
  double combining = t->threads > 1 && reduces_p(t)
                         ? t->threads * pm_cycles(t->machine, t->machine->system.contended_swap)
                         : 0;
  return combining + (launched ? pm_fork_join_cycles : pm_barrier_cycles)(t->machine, t->threads);
}

/* Returns the arrays that the shared loop writes as it goes along. */
static double written_arrays(const team *t) {
  pm_map arrays = {0};
  for (uint32_t loop = t->shared; loop < t->w->analysis->loops[t->shared].end; loop++)
    PM_EACH(access, t->w->analysis->loops[loop].accesses)
      if (access->write && access->address->varies >> t->w->analysis->loops[t->shared].level & 1)
        pm_map_add(t->arena, &arrays, pm_poly_base(&t->w->analysis->algebra, access->address) + 1);
  return arrays.count;
}

static double transfer_cycles(const team *t) {
  return (1 - 1 / t->threads) * pm_cycles(t->machine, t->machine->system.line_transfer);
}

static void add_scheduling(const team *t, pm_team_costs *costs) {
  double chunk =
      pm_cycles(t->machine, t->threads > 1 ? t->machine->system.chunk : t->machine->library.lock);
  double chunks = chunks_of(t) / t->trips;
  costs->handed = chunks * chunk;
  costs->asking = chunks * (pm_min(2, t->threads) * chunk + written_arrays(t) * transfer_cycles(t));
}

/* The facts are those of thread 0, whose number is the only 0 that is still a factor.  Returns by
   how much REF differs for thread 1; NaN if by something that is no constant. */
static double thread_step(const pm_nest *nest, pm_ref ref, bool factor, int depth) {
  const pm_node *node = &nest->nodes.at[ref];
  if (node->op == PM_OP_CONST || depth > MAX_DEPTH)
    return factor && node->op == PM_OP_CONST && !node->value;
  if (node->op == PM_OP_CONVERT)
    return thread_step(nest, node->a, factor, depth + 1);
  if (node->op == PM_OP_ADD)
    return thread_step(nest, node->a, factor, depth + 1) +
           thread_step(nest, node->b, factor, depth + 1);
  if (node->op != PM_OP_MUL && node->op != PM_OP_INDEX)
    return 0;
  bool product = node->op == PM_OP_MUL;
  const pm_node *scale = &nest->nodes.at[product ? node->b : node->c];
  double step = thread_step(nest, product ? node->a : node->b, true, depth + 1);
  return (product ? 0 : thread_step(nest, node->a, factor, depth + 1)) +
         (step == 0                  ? 0
          : scale->op == PM_OP_CONST ? step * (double)scale->value
                                     : NAN);
}

double pm_line_sharers(const pm_machine *machine, const pm_workload *workload,
                       const pm_access *access) {
  if (!access->write || access->address->varies)
    return 0;
  double step =
      fabs(thread_step(workload->nest, workload->nest->nodes.at[access->node].a, false, 0));
  return step > 0 ? pm_min(workload->cores, floor(machine->line_bytes / step)) : 0;
}

/* A load that is under way when its line is taken has to be made again.  A core that hands an
   integer from store to load by renaming is caught at that only at times, and lies between. */
static double turn_cycles(const team *t, const pm_code *code, const pm_access *access) {
  const pm_machine *machine = t->machine;
  double store = pm_cycles(machine, machine->system.shared_store);
  double update = pm_cycles(machine, machine->system.shared_update);
  bool renamed = pm_integral_p(&t->w->nest->nodes.at[access->node]) &&
                 pm_cycles(machine, machine->renamed_forwarding) > 0;
  return !code->core.reloads ? store : renamed ? sqrt(store * update) : update;
}

/* Stores to one line partly share a turn: two or three were measured to take 1.3 to 2.3 times as
   long as one.  So they add in squares. */
static void add_false_sharing(const team *t, const pm_code *code, pm_team_costs *costs) {
  if (!(code->core.stores > 0))
    return;
  PM_KEYED(double) turns = {0};
  PM_EACH(access, pm_shape_of(&t->w->shapes, t->loop)->accesses) {
    double neighbours = pm_line_sharers(t->machine, t->w, access->access);
    if (!(neighbours > 1))
      continue;
    double *turn = PM_FIND(turns, access->array);
    turn = turn ? turn : PM_INSERT(t->arena, turns, access->array);
    *turn = hypot(*turn, access->weight * neighbours / t->threads / code->iterations_per_pass *
                             turn_cycles(t, code, access->access));
  }
  PM_EACH(turn, turns)
    costs->contended += *turn;
}

static void add_atomics(const team *t, pm_team_costs *costs) {
  const pm_nest *nest = t->w->nest;
  const pm_system_costs *system = &t->machine->system;
  pm_values *values = NULL;
  for (pm_body_walk at = pm_walk_body(nest, t->loop); pm_walk_on(&at);) {
    const pm_node *node = &nest->nodes.at[at.ref];
    if (!at.inner && node->op == PM_OP_CALL && pm_lock_call_p(node->name))
      costs->contended +=
          pm_guard_weight(nest, node->guard) * pm_cycles(t->machine, system->contended_swap);
    if (at.inner || node->op != PM_OP_CALL || !node->a || !pm_atomic_update_p(node->name))
      continue;
    values = values ? values : pm_values_of(t->arena, t->w->analysis);
    const pm_poly *address = pm_value_in(values, node->a, (int)t->loop);
    double bytes = values->algebra->atoms.at[pm_poly_base(values->algebra, address)].object_bytes;
    double weight = pm_guard_weight(nest, node->guard);
    if (!address->varies)
      costs->contended +=
          weight * pm_cycles(t->machine, pm_atomic_swap_p(node->name) ? system->contended_swap
                                                                      : system->contended_add);
    else if (address->irregular && bytes > 0 && bytes <= t->machine->caches[1].size_bytes)
      costs->waiting += weight * transfer_cycles(t);
  }
}

bool pm_retry_loop_p(const pm_nest *nest, uint32_t loop) {
  const pm_loop *facts = &nest->loops.at[loop];
  if (!(facts->flags & PM_LOOP_SYNTHETIC) || pm_loop_subtree_end(nest, loop) != loop + 1)
    return false;
  for (pm_ref ref = facts->first; ref < facts->end; ref++)
    if (nest->nodes.at[ref].op == PM_OP_CALL && pm_atomic_swap_p(nest->nodes.at[ref].name))
      return true;
  return false;
}

bool pm_only_retries_within_p(const pm_nest *nest, uint32_t loop) {
  uint32_t end = pm_loop_subtree_end(nest, loop);
  for (uint32_t inner = loop + 1; inner < end; inner++)
    if (!pm_retry_loop_p(nest, inner))
      return false;
  return end > loop + 1;
}

int pm_shared_loop(const pm_workload *workload, uint32_t loop) {
  int shared = -1;
  for (int at = (int)loop; at >= 0; at = workload->analysis->loops[at].parent)
    if ((workload->nest->loops.at[at].flags &
         (PM_LOOP_PARALLEL | PM_LOOP_SYNTHETIC | PM_LOOP_OFFLOADED)) == PM_LOOP_PARALLEL)
      shared = at;
  return shared;
}

double pm_shared_trips(const pm_workload *workload, uint32_t shared) {
  const pm_loop *loops = workload->nest->loops.at;
  double trips = trips_of(workload, shared);
  for (int at = (int)shared; (at = workload->analysis->loops[at].parent) >= 0 &&
                             loops[at].flags & PM_LOOP_SYNTHETIC &&
                             loops[at].flags & PM_LOOP_PARALLEL;)
    trips *= trips_of(workload, (uint32_t)at);
  return trips;
}

pm_team_costs pm_team_costs_of(pm_arena *arena, const pm_machine *machine,
                               const pm_workload *workload, uint32_t loop, const pm_code *code) {
  const pm_loop *loops = workload->nest->loops.at;
  int shared = pm_shared_loop(workload, loop);
  pm_team_costs costs = {0};
  if (shared < 0)
    return costs;
  team t = {arena,
            machine,
            workload,
            (uint32_t)shared,
            loop,
            workload->cores,
            pm_shared_trips(workload, (uint32_t)shared)};
  if (!(t.trips >= 1))
    return costs;
  if (loop == t.shared && !workload->inputs.in_run)
    costs.meeting = meeting_of(&t) / t.trips;
  if (loop == t.shared && loops[shared].flags & PM_LOOP_DYNAMIC)
    add_scheduling(&t, &costs);
  if (t.threads > 1) {
    costs.imbalance = imbalance_of(&t);
    add_false_sharing(&t, code, &costs);
    add_atomics(&t, &costs);
  }
  return costs;
}

/* The time of a ledger is that of one core for all iterations, so the clock's counts for each. */

static double threads_of(const pm_ledger *book) {
  return book->work->workload ? book->work->workload->cores : 1;
}

double pm_charge_sharing(pm_ledger *book) {
  const pm_team_costs *costs = &book->work->team;
  return pm_max(book->time + costs->waiting, costs->contended * threads_of(book));
}

double pm_charge_scheduling(pm_ledger *book) {
  const pm_team_costs *costs = &book->work->team;
  return pm_max(book->time + costs->asking, costs->handed * threads_of(book));
}

double pm_charge_imbalance(pm_ledger *book) {
  return book->time * (1 + book->work->team.imbalance);
}

double pm_charge_fork_join(pm_ledger *book) {
  return book->time + book->work->team.meeting * threads_of(book);
}
