/* Runs a loop in a few trials, however long it is.

   A trial interprets one iteration, with the slopes of its values.  If its variables go as expected
   (carried.c), it stands for all iterations up to the nearest horizon (horizons.c), and the loop
   jumps there (jumps.c).  `for (i = 0; i < 1000; i++) if (i > 0) f();` takes a trial for one
   iteration, one for 999, and the pass that leaves.

   - If the counts within change linearly, as in a triangle, five trials are weighed so that sums of
     polynomials up to the fourth degree are exact.
   - If the horizons or the variables repeat, as with `step % 10` or swapped pointers, a trial of
     the next gear takes a whole period.
   - If neither helps, the loop is stepped through while that is cheap, and else sampled.

   A loop whose end is not known is left after the trips that the user gives, or an assumed number.
 */
#include "program/count/runner.h"

#include "base/number.h"
#include "workload/given/input.h"

#include <math.h>

enum {
  POINTS = 5,
  SHORTEST_SMOOTH_RUN = 12,
  SHORT_LOOP = 12, /* such as one over levels */
  STRATA = 12,
  LEAST_ALLOWANCE = 2000,
  THRIFT = 4,
  /* A table of no more entries, or that costs no more fuel to fill, is kept exactly. */
  SHORT_TABLE = 64,
  CHEAP_TABLE = 20000,
  MOST_BLOCKS = 4096, /* that are told apart */
  PATIENCE = 16,      /* trials, before their pace is judged */
  /* Trips: of a loop over options or lines of input, of one that repeats work, and of any other. */
  INPUT_TRIPS = 4,
  REPEATING_TRIPS = 100,
  OTHER_TRIPS = 32,
};

/* How one stretch of iterations is being gone through. */
typedef struct pace {
  double start, limit; /* in passes */
  uint64_t fuel;
  uint32_t trials;
  uint32_t strata; /* that are still to be sampled */
  /* A smooth run: its length in trials, and those that have been taken of it. */
  pm_horizon run;
  uint32_t points;
  pm_action *samples[POINTS];
} pace;

/* What is to be done after a trial. */
typedef struct move {
  pm_horizon count;
  uint32_t flags;
} move;

static const move single = {{1, NULL, 0}, 0};

static void advance(pm_runner *r, uint32_t top, double limit);

static const pm_cycle *cycle_of(const pm_runner *r) {
  return &pm_present_skeleton(r->c)->cycles.at[r->course.loop];
}

double pm_passes_for(const pm_counter *c, double trips, uint32_t block) {
  bool tests =
      pm_only_tests_p(&c->activation->function->linked, c->activation->course->loop, block);
  return fmax(0, ceil(trips) - !tests);
}

bool pm_parsing_p(const pm_counter *c) {
  for (uint32_t i = 0; i < c->loops; i++)
    if (c->runners.at[i]->course.unsure & PM_IS_NAMELESS &&
        !(c->runners.at[i]->course.unsure & PM_IS_DATA))
      return true;
  return false;
}

static uint32_t gap(pm_runner *r, pm_gap_kind kind, double value, const char *reason) {
  return pm_gap_at(r->c, kind, PM_TRIPS, cycle_of(r)->scope, cycle_of(r)->line, value, reason);
}

/* ---- Single passes ---- */

/* Leaves the loop by any way that it has. */
static void force_exit(pm_runner *r) {
  pm_counter *c = r->c;
  const pm_skeleton *skeleton = pm_present_skeleton(c);
  for (int errors = 0; errors <= 1; errors++)
    for (uint32_t at = cycle_of(r)->first; at < cycle_of(r)->end; at++)
      PM_EACH(way, skeleton->blocks.at[at].ways)
        if (!r->course.possible.count && !pm_in_cycle_p(cycle_of(r), way->to) &&
            (errors || !pm_error_way_p(c->activation->function, at, way, PM_ON_KNOWN)))
          *PM_PUSH(c->work, r->course.possible) = (pm_exit){at, {.block = way->to}};
  if (r->course.possible.count)
    *PM_PUSH(c->work, r->course.taken) =
        (pm_exit){r->course.possible.at->from,
                  {r->course.possible.at->path.block, .weight = 1, .memory = c->memory}};
}

static void make_pass(pm_runner *r) {
  pm_counter *c = r->c;
  pm_course *course = &r->course;
  pm_path end;
  course->taken.count = 0;
  bool round = pm_walk(c, &end, &(pm_value){0});
  double leaving = 0;
  PM_EACH(exit, course->taken)
    leaving += exit->path.weight;
  round &= end.weight > 0 || leaving == 0;
  PM_EACH(exit, course->taken)
    if (round)
      pm_note_possible_exit(
          c, *exit,
          &(pm_value){.traits = exit->path.by_data ? PM_IS_DATA : PM_IS_INPUT | PM_IS_NAMELESS});
  if (round) {
    c->memory = end.memory;
    course->taken.count = 0;
    if (course->done < course->passes) {
      course->done++;
      return;
    }
    force_exit(r);
  }
  r->left = true;
  r->counts_last =
      round || !course->taken.count ||
      !pm_only_tests_p(&c->activation->function->linked, course->loop, course->taken.at->from);
  if (!course->taken.count)
    return;
  pm_path all = course->taken.at->path;
  for (uint32_t i = 1; i < course->taken.count; i++)
    pm_join_paths(c, &all, &course->taken.at[i].path);
  PM_EACH(exit, course->taken)
    exit->path.weight = all.weight > 0 ? exit->path.weight / all.weight : 1.0 / course->taken.count;
  c->memory = all.memory;
}

static pm_action *open_repeat(pm_counter *c, uint32_t *outer_visits) {
  pm_path *outer = c->path;
  c->path = &(pm_path){.weight = 1};
  pm_action *repeat = pm_act(c, PM_ACTION_REPEAT, 0);
  c->path = outer;
  c->tail = &repeat->within;
  repeat->depth = c->depth;
  *outer_visits = pm_open_visits(c);
  return repeat;
}

static void close_repeat(pm_counter *c, pm_action *repeat, uint32_t outer_visits) {
  repeat->visits = pm_close_visits(c, outer_visits, c->arena);
  c->tail = &repeat->next;
}

static void step(pm_runner *r) {
  uint32_t visits;
  pm_action *repeat = open_repeat(r->c, &visits);
  make_pass(r);
  close_repeat(r->c, repeat, visits);
}

/* ---- Smooth runs ---- */

static double point_of(const pace *p, uint32_t point) {
  return round((p->run.count - 1) * point / (POINTS - 1));
}

/* Gives each sample the sum, over the run, of the polynomial that is 1 at it and 0 at the others.
 */
static void weigh_samples(const pace *p) {
  long double n = p->run.count - 1;
  /* The sums of (k / n)^j for k from 0 to n. */
  long double sums[POINTS] = {n + 1, (n + 1) / 2, (n + 1) * (2 * n + 1) / (6 * n),
                              (n + 1) * (n + 1) / (4 * n),
                              (n + 1) * (2 * n + 1) * (3 * n * n + 3 * n - 1) / (30 * n * n * n)};
  for (uint32_t own = 0; own < POINTS; own++) {
    long double terms[POINTS] = {1}, weight = 0;
    for (uint32_t other = 0; other < POINTS; other++) {
      long double root = point_of(p, other) / n, gap = point_of(p, own) / n - root;
      for (uint32_t j = POINTS; other != own && j-- > 0;)
        terms[j] = ((j ? terms[j - 1] : 0) - root * terms[j]) / gap;
    }
    for (uint32_t j = 0; j < POINTS; j++)
      weight += terms[j] * sums[j];
    p->samples[own]->weight = (double)weight;
  }
}

static move next_point(pace *p, pm_action *repeat) {
  uint32_t point = p->points++;
  p->samples[point] = repeat;
  if (p->points == POINTS)
    return single;
  move to = {p->points == POINTS - 1 ? p->run : single.count, PM_JUMP_ROUGHLY};
  to.count.count = point_of(p, point + 1) - point_of(p, point);
  return to;
}

/* ---- Deciding ---- */

static void mark_outer(pm_counter *c, const pm_horizon *count) {
  c->smooth |= pm_slope_depths(count->slopes);
  c->irregular |= count->rough;
}

/* Assumed trips multiply, so each is less than those around it. */
static double most_trips(const pm_counter *c) {
  static const double most[] = {REPEATING_TRIPS, OTHER_TRIPS, OTHER_TRIPS, 8, 4, 2, 1};
  uint32_t around = 0;
  for (uint32_t i = 0; i + 1 < c->loops; i++)
    around += c->runners.at[i]->course.unsure && !c->runners.at[i]->course.bounded &&
              isnan(c->runners.at[i]->course.given);
  return around >= PM_COUNT_OF(most) || (around && c->activation->function->dismantles)
             ? 1
             : most[around];
}

static void assume_trips(pm_runner *r) {
  pm_counter *c = r->c;
  pm_course *course = &r->course;
  const pm_linked *function = &c->activation->function->linked;
  bool repeats = function->cycles[course->loop].calls ||
                 (course->loop + 1 < function->skeleton.cycles.count &&
                  function->cycles[course->loop + 1].parent == (int)course->loop);
  bool input = course->unsure && !(course->unsure & PM_IS_DATA);
  bool parameters = input && course->unsure_doubts && !(course->unsure & PM_IS_NAMELESS);
  double trips = input && !parameters ? INPUT_TRIPS : repeats ? REPEATING_TRIPS : OTHER_TRIPS;
  trips = isnan(course->given) ? fmin(trips, most_trips(c)) : course->given;
  uint32_t block = course->possible.count ? course->possible.at->from : cycle_of(r)->end - 1;
  course->passes = fmax(course->done, pm_passes_for(c, trips, block));
  if (!isnan(course->given))
    return;
  uint32_t doubts = parameters ? course->unsure_doubts
                               : gap(r, PM_GAP_TRIPS, trips,
                                     input ? "it ends when the program's input says so"
                                           : "its length depends on data");
  course->doubts = pm_unite(&c->tables, course->doubts, doubts);
}

static move sample(pm_runner *r, pace *p, pm_action *repeat, pm_horizon left) {
  uint64_t seed = r->c->fuel;
  double jitter = 0.75 + (double)(pm_random(&seed) % 64) / 128; /* against a period of the data */
  move to = {left, PM_JUMP_ROUGHLY | PM_JUMP_LOSES};
  if (p->strata > 1 && left.count > 1)
    to.count = (pm_horizon){fmax(1, floor(jitter * left.count / p->strata--)), NULL, 0};
  mark_outer(r->c, &left);
  if (to.count.count > 1)
    repeat->doubts = gap(r, PM_GAP_SAMPLED, NAN, "its iterations differ, and were sampled");
  return to;
}

/* Adds a gear of PERIOD if that may be of use. */
static bool shift_up_p(pm_runner *r, const pace *p, const pm_gear *gear, double period,
                       double left) {
  if (!isinf(p->limit) || gear != &r->gears[r->gear_count - 1] || r->gear_count == PM_MAX_GEARS ||
      period < 2 || left < 4 * period || gear->failures > 2)
    return false;
  pm_start_gear(r, &r->gears[r->gear_count++], period * gear->period, gear);
  return true;
}

/* For a trial that cannot stand for the next ones, or not without a loss. */
static move decide_uneven(pm_runner *r, pace *p, const pm_tried *tried, const pm_findings *found,
                          pm_action *repeat, pm_horizon left, double cost) {
  pm_counter *c = r->c;
  pm_gear *gear = tried->gear;
  bool irregular = c->irregular >> tried->depth & 1, tired = c->fuel > PM_FUEL;
  double allowance = r->allowance - (double)(c->fuel - r->fuel), all = cost * left.count;
  bool allocates = false;
  for (uint32_t at = tried->first_object; at < c->holdings.count && !allocates; at++)
    allocates = c->trace.objects.at[at].kind == PM_OBJECT_HEAP && !c->holdings.at[at].freed;
  bool builds = allocates || found->stale || found->loses || c->lossy >> tried->depth & 1;
  const pm_linked *function = &c->activation->function->linked;
  /* Later code needs all that a short loop builds.  What only the counts of one function gain from,
     it pays for with all its calls. */
  if (builds && left.count <= SHORT_LOOP)
    allowance = fmax(allowance, PM_FUEL - (double)c->fuel);
  else if (!builds && !function->cycles[r->course.loop].calls)
    allowance -= THRIFT * (double)c->functions[function->number].fuel;
  if (gear != r->gears && (irregular || found->stale) && ++gear->failures > 2) {
    r->gear_count = (uint32_t)(gear - r->gears);
    gear[-1].failures = gear->failures;
  }
  if (!p->strata && !tired && left.count > SHORTEST_SMOOTH_RUN &&
      (found->learnt || shift_up_p(r, p, gear, found->cycle, left.count) ||
       ((irregular || found->pointers) && found->loses && gear->trials <= PM_LONGEST_CYCLE)))
    return single;
  if (!p->strata && allowance > cost &&
      (isinf(all) ? r->course.bounded || (irregular && !r->course.unsure) : all <= allowance) &&
      (irregular || found->stale || left.count <= (allocates ? MOST_BLOCKS : SHORT_TABLE) ||
       all <= CHEAP_TABLE)) {
    double batch = isinf(all) ? fmin(fmax(r->course.done, PATIENCE), allowance / cost) : left.count;
    r->stepping_until = r->course.done + floor(batch) * gear->period;
    return single;
  }
  if (irregular && isinf(left.count) && r->course.unsure && !r->course.bounded)
    return single;
  if (found->stale || (irregular && isinf(left.count)))
    return (move){single.count, PM_JUMP_LOSES};
  if (!irregular)
    return (move){{0}, 0};
  p->strata = p->strata ? p->strata : (uint32_t)fmax(tired ? 1 : 3, fmin(STRATA, allowance / cost));
  return sample(r, p, repeat, left);
}

/* Whether going on at the present pace would cost too much. */
static bool slow_p(const pm_runner *r, const pace *p, double left) {
  double spent = (double)(r->c->fuel - p->fuel);
  /* A triangle starts with rows that are too short to be alike. */
  uint32_t patience = spent * PATIENCE < r->allowance ? 4 * PATIENCE : PATIENCE;
  return p->trials > (r->c->fuel > PM_FUEL ? 2 : patience) &&
         spent * (isinf(left) ? 1 : 1 + left / (r->course.done - p->start)) > r->allowance;
}

static move decide(pm_runner *r, pace *p, const pm_tried *tried, pm_action *repeat, double room,
                   double cost) {
  pm_counter *c = r->c;
  pm_course *course = &r->course;
  pm_gear *gear = tried->gear;
  const pm_trial *trial = &c->trials[tried->depth];
  pm_findings found = pm_check_trial(r, tried);
  bool irregular = c->irregular >> tried->depth & 1;
  if (p->points && !found.broken)
    return next_point(p, repeat);
  for (; p->points; p->points--)
    p->samples[p->points - 1]->doubts =
        gap(r, PM_GAP_SAMPLED, NAN, "its iterations differ, and were sampled");
  course->bounded |= !isinf(trial->end.count);
  r->ends_at = course->done + (trial->end.count - 1) * gear->period;
  bool slow = slow_p(r, p, (fmin(trial->end.count, room) - 1) * gear->period);
  bool open = course->unsure && !course->bounded;
  if (isinf(course->passes) && isinf(trial->end.count) && isinf(p->limit) &&
      (slow || (open && p->trials >= PM_LONGEST_CYCLE) ||
       (!found.broken && !irregular && (isinf(trial->same.count) || open)))) {
    assume_trips(r);
    room = floor((course->passes - course->done) / gear->period) + 1;
  }
  pm_horizon left = trial->end.count <= room ? trial->end : (pm_horizon){room, NULL, 0};
  pm_horizon same = trial->same.count <= room ? trial->same : left;
  if (slow && !p->strata)
    p->strata = c->fuel > PM_FUEL ? 1 : STRATA;
  if (p->strata && !isinf(left.count) && (found.broken || same.count * p->strata < left.count))
    return sample(r, p, repeat, left);
  if (found.broken) {
    if (gear != r->gears && gear->trials > 2 && ++gear->failures > 2 * PM_LONGEST_CYCLE)
      r->gear_count = (uint32_t)(gear - r->gears);
    shift_up_p(r, p, gear, found.cycle, left.count);
    return single;
  }
  if (irregular || found.stale || found.loses || c->lossy >> tried->depth & 1 ||
      c->holdings.count > tried->first_object) {
    bool keeps = !(irregular || found.stale || found.loses || c->lossy >> tried->depth & 1);
    for (uint32_t at = tried->first_object; at < c->holdings.count && keeps; at++)
      keeps = c->trace.objects.at[at].kind != PM_OBJECT_HEAP || c->holdings.at[at].freed;
    move uneven = keeps ? (move){{0}, 0} : decide_uneven(r, p, tried, &found, repeat, left, cost);
    if (uneven.count.count > 0)
      return uneven;
  }
  if (isinf(same.count))
    return single;
  gear->failures = 0;
  double reached = course->done + (same.count - 1) * gear->period;
  if (same.count < left.count && gear->trials > 1)
    shift_up_p(r, p, gear,
               trial->period > 0                       ? trial->period
               : same.count > 1 && gear->jumped_to > 0 ? (reached - gear->jumped_to) / gear->period
                                                       : 0,
               left.count - same.count);
  gear->jumped_to = same.count > 1 ? reached : gear->jumped_to;
  if (c->smooth >> tried->depth & 1 && same.count < SHORTEST_SMOOTH_RUN)
    return single;
  mark_outer(c, &same);
  if (!(c->smooth >> tried->depth & 1))
    return (move){same, same.count == trial->end.count ? PM_JUMP_TO_END : 0};
  p->run = same;
  return next_point(p, repeat);
}

static void try_gear(pm_runner *r, pace *p, uint32_t number, double room) {
  pm_counter *c = r->c;
  pm_gear *gear = &r->gears[number];
  uint32_t visits, outer_freed = c->freed_at_birth;
  uint64_t fuel = c->fuel;
  pm_action *repeat = open_repeat(c, &visits);
  pm_tried tried = {gear, c->depth++, c->spreads.count, c->holdings.count, pm_keep_memory(c)};
  c->trials[tried.depth] =
      (pm_trial){c->activation, r->course.loop, ++c->clock, {room, NULL, 0}, {INFINITY, NULL, 0}, 0,
                 p->points > 0};
  c->irregular &= ~(1U << tried.depth);
  c->smooth &= ~(1U << tried.depth);
  c->lossy &= ~(1U << tried.depth);
  c->freed_at_birth = UINT32_MAX;
  p->trials++;
  gear->trials++;
  pm_seed_trial(r, &tried);
  if (number)
    advance(r, number - 1, gear->period);
  else
    make_pass(r);
  room = fmin(room, floor((r->course.passes - r->course.done) / gear->period) + 1);
  move to =
      r->left ? single : decide(r, p, &tried, repeat, fmax(room, 1), (double)(c->fuel - fuel));
  pm_jump(r, &tried, to.count, to.flags);
  c->depth--;
  c->freed_at_birth = outer_freed < c->freed_at_birth ? outer_freed : c->freed_at_birth;
  r->course.done += (to.count.count - 1) * gear->period;
  r->jumped |= to.count.count > 1;
  repeat->weight = to.count.count;
  close_repeat(c, repeat, visits);
  if (p->points == POINTS) {
    weigh_samples(p);
    p->points = 0;
  }
}

/* Makes LIMIT passes, or all, with the gears up to TOP. */
static void advance(pm_runner *r, uint32_t top, double limit) {
  pm_counter *c = r->c;
  pm_course *course = &r->course;
  pace p = {course->done, limit, .fuel = c->fuel};
  uint32_t number = 0;
  while (!r->left && course->done < p.start + limit) {
    double room = fmin(p.start + limit, course->passes) - course->done;
    bool spent = c->depth == PM_MAX_TRIALS || c->fuel > PM_LAST_FUEL;
    if (spent && course->done < course->passes && !p.points) {
      course->passes = course->done;
      c->trace.cut_short |= c->fuel > PM_LAST_FUEL;
      course->doubts =
          pm_unite(&c->tables, course->doubts,
                   gap(r, PM_GAP_CODE, 0, "the program is too intricate to count it all"));
    }
    if (!p.points && (spent || room <= 1 || course->done < r->stepping_until)) {
      step(r);
      continue;
    }
    if (!p.points)
      number = top < r->gear_count ? top : r->gear_count - 1;
    while (!p.points && number &&
           2 * r->gears[number].period > fmin(room, r->ends_at - course->done))
      number--;
    try_gear(r, &p, number, floor(room / r->gears[number].period));
  }
}

/* ---- The whole loop ---- */

static pm_ties ties_of(const pm_runner *r) {
  pm_counter *c = r->c;
  const pm_linked *function = &c->activation->function->linked;
  int parent = function->cycles[r->course.loop].parent;
  pm_ties ties = {0};
  if (!cycle_of(r)->nest || (parent >= 0 && !function->cycles[parent].calls &&
                             function->skeleton.cycles.at[parent].nest == cycle_of(r)->nest))
    return ties;
  const pm_nest *nest = &function->stored->record.facts.nests.at[cycle_of(r)->nest - 1];
  for (pm_ref ref = 1; ref < nest->nodes.count && ref < nest->loops.at->first; ref++) {
    const pm_value *value = &c->activation->values[nest->nodes.at[ref].statement];
    if (nest->nodes.at[ref].statement && (pm_known_p(value) || value->object))
      *PM_PUSH(c->arena, ties) =
          (pm_tie){ref, value->object, pm_known_p(value) ? pm_amount(value) : NAN, value->doubts};
  }
  c->fuel += ties.count;
  return ties;
}

/* The code after the loop sees its values as they are; or not at all, if it may have been left at
   any time. */
static void settle_values(pm_runner *r, bool unsure) {
  pm_counter *c = r->c;
  const pm_skeleton *skeleton = pm_present_skeleton(c);
  pm_value *values = c->activation->values;
  uint16_t traits = r->course.unsure & PM_IS_DATA || !r->course.unsure
                        ? PM_IS_DATA
                        : PM_IS_INPUT | PM_IS_NAMELESS;
  for (uint32_t at = skeleton->blocks.at[cycle_of(r)->first].first,
                end = skeleton->blocks.at[cycle_of(r)->end - 1].end;
       at < end; at++)
    values[at] = unsure && pm_varies(&values[at]) >> c->depth ? pm_blurred(values[at], traits)
                                                              : pm_fixed(values[at], c->depth);
  PM_EACH(variable, r->gears->carried) {
    bool phi = variable->key < skeleton->statements.count;
    pm_value value = phi ? values[variable->key] : pm_carried_value(c, variable);
    if (!unsure || !variable->moved || value.traits & (PM_IS_FRESH | PM_IS_RAW | PM_IS_LITERAL))
      continue;
    value = value.object == variable->before.object ? pm_blurred(value, traits)
                                                    : pm_unknown_value(traits);
    if (phi)
      values[variable->key] = value;
    else
      pm_set_carried(c, variable, value);
  }
}

/* Adds the exits that were not taken, but might have been, with no weight. */
static void add_possible_exits(pm_runner *r) {
  pm_course *course = &r->course;
  bool by_data = course->unsure & PM_IS_DATA;
  PM_EACH(exit, course->possible) {
    bool taken = false;
    PM_EACH(other, course->taken)
      taken |= other->from == exit->from && other->path.block == exit->path.block;
    if (!taken)
      *PM_PUSH(r->c->work, course->taken) = (pm_exit){exit->from, {.block = exit->path.block}};
  }
  PM_EACH(exit, course->taken) {
    exit->path.by_data = by_data && course->taken.count > 1;
    exit->path.by_input = !by_data && course->taken.count > 1;
  }
}

static uint32_t *steps_of(pm_counter *c, uint32_t loop) {
  const pm_linked *function = &c->activation->function->linked;
  pm_callee_state *state = &c->functions[function->number];
  if (!state->steps)
    state->steps = PM_NEW(c->work, uint32_t, function->skeleton.cycles.count);
  return &state->steps[loop];
}

static pm_runner *start_runner(pm_counter *c, uint32_t loop) {
  if (c->loops == c->runners.count)
    *PM_PUSH(c->work, c->runners) = PM_NEW(c->work, pm_runner, 1);
  pm_runner *r = c->runners.at[c->loops];
  const pm_cycle *cycle = &pm_present_skeleton(c)->cycles.at[loop];
  r->c = c;
  r->course = (pm_course){loop,
                          c->depth,
                          .passes = INFINITY,
                          .given = pm_given_at(c, PM_TRIPS, cycle->scope, cycle->line, cycle->line),
                          .taken = {r->course.taken.at, 0, r->course.taken.capacity},
                          .possible = {r->course.possible.at, 0, r->course.possible.capacity}};
  r->gear_count = 1;
  r->left = r->jumped = false;
  r->stepping_until = *steps_of(c, loop);
  r->ends_at = INFINITY;
  r->fuel = c->fuel;
  r->allowance = fmax(LEAST_ALLOWANCE, ldexp(PM_FUEL - (double)c->fuel, -3 - (int)c->loops++));
  /* Nobody else changes what a compare-and-swap expects. */
  if (c->activation->function->swaps[loop])
    r->course.passes = 0;
  pm_start_gear(r, r->gears, 1, NULL);
  return r;
}

pm_exits pm_run_loop(pm_counter *c, uint32_t loop) {
  pm_action *action = pm_act(c, PM_ACTION_LOOP, loop), **tail = c->tail;
  pm_course *outer = c->activation->course;
  uint32_t visits = pm_open_visits(c);
  bool guessed = c->path->by_data || c->path->by_input;
  pm_runner *r = start_runner(c, loop);
  pm_course *course = c->activation->course = &r->course;
  c->tail = &action->within;
  c->guesses += guessed;
  advance(r, PM_MAX_GEARS, INFINITY);
  c->guesses -= guessed;
  action->iterations = course->done + r->counts_last;
  bool told = !isnan(course->given) && course->done >= course->passes;
  if (told && action->iterations > course->given && course->given > 0) {
    for (pm_action *repeat = action->within; repeat; repeat = repeat->next)
      repeat->weight *= course->given / action->iterations;
    action->iterations = course->given;
  }
  bool unsure = course->unsure && isnan(course->given) && !c->activation->function->swaps[loop];
  if (unsure && course->done < course->passes)
    course->doubts = pm_unite(&c->tables, course->doubts,
                              gap(r, PM_GAP_EARLY, action->iterations,
                                  "it may stop early; it was taken to run to its end"));
  if (unsure && course->unsure & PM_IS_ASSUMED)
    course->doubts = pm_unite(&c->tables, course->doubts, course->unsure_doubts);
  *steps_of(c, loop) =
      r->jumped || course->unsure || course->done > SHORT_LOOP ? 0 : (uint32_t)course->done + 1;
  pm_note_length(c, course->doubts, action->iterations);
  action->ties = ties_of(r);
  settle_values(r, unsure);
  if (unsure && course->taken.count)
    add_possible_exits(r);
  action->doubts = pm_unite(&c->tables, action->doubts, course->doubts);
  action->flags = course->traits & PM_IS_SHARED ? PM_ACTION_SHARED : 0;
  action->visits = pm_close_visits(c, visits, c->arena);
  c->tail = tail;
  c->activation->course = outer;
  c->loops--;
  return course->taken;
}
