/* Decides, after each trial of a loop, for how many iterations it stands.  As a rule that is up to
   its nearest horizon.

   - If the counts within change linearly, as in a triangle, five trials are weighed so that sums of
     polynomials up to the fourth degree are exact.
   - If the horizons or the variables repeat, as with `step % 10` or swapped pointers, a trial of
     the next gear takes a whole period.
   - If neither helps, the loop is stepped through while that is cheap, and else sampled.

   A loop whose end is not known is left after the trips that the user gives, or an assumed number.
 */
#include "program/count/runner.h"

#include "base/number.h"

enum {
  SHORTEST_SMOOTH_RUN = 12,
  STRATA = 12,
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

static const pm_move single = {{1, NULL, 0}, 0};

/* ---- Smooth runs ---- */

static double point_of(const pm_pace *p, uint32_t point) {
  return round((p->run.count - 1) * point / (PM_POINTS - 1));
}

/* Gives each sample the sum, over the run, of the polynomial that is 1 at it and 0 at the others.
 */
void pm_weigh_samples(const pm_pace *p) {
  long double n = p->run.count - 1;
  /* The sums of (k / n)^j for k from 0 to n. */
  long double sums[PM_POINTS] = {
      n + 1, (n + 1) / 2, (n + 1) * (2 * n + 1) / (6 * n), (n + 1) * (n + 1) / (4 * n),
      (n + 1) * (2 * n + 1) * (3 * n * n + 3 * n - 1) / (30 * n * n * n)};
  for (uint32_t own = 0; own < PM_POINTS; own++) {
    long double terms[PM_POINTS] = {1}, weight = 0;
    for (uint32_t other = 0; other < PM_POINTS; other++) {
      long double root = point_of(p, other) / n, gap = point_of(p, own) / n - root;
      for (uint32_t j = PM_POINTS; other != own && j-- > 0;)
        terms[j] = ((j ? terms[j - 1] : 0) - root * terms[j]) / gap;
    }
    for (uint32_t j = 0; j < PM_POINTS; j++)
      weight += terms[j] * sums[j];
    p->samples[own]->weight = (double)weight;
  }
}

static pm_move next_point(pm_pace *p, pm_action *repeat) {
  uint32_t point = p->points++;
  p->samples[point] = repeat;
  if (p->points == PM_POINTS)
    return single;
  pm_move to = {p->points == PM_POINTS - 1 ? p->run : single.count, PM_JUMP_ROUGHLY};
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
  uint32_t block =
      course->possible.count ? course->possible.at->from : pm_running_cycle(r)->end - 1;
  course->passes = fmax(course->done, pm_passes_for(c, trips, block));
  if (!isnan(course->given))
    return;
  uint32_t doubts = parameters ? course->unsure_doubts
                               : pm_gap_of_loop(r, PM_GAP_TRIPS, trips,
                                                input ? "it ends when the program's input says so"
                                                      : "its length depends on data");
  course->doubts = pm_unite(&c->tables, course->doubts, doubts);
}

static void mark_sampled(pm_runner *r, pm_action *repeat) {
  repeat->doubts =
      pm_gap_of_loop(r, PM_GAP_SAMPLED, NAN, "its iterations differ, and were sampled");
}

static pm_move sample(pm_runner *r, pm_pace *p, pm_action *repeat, pm_horizon left) {
  uint64_t seed = r->c->fuel;
  double jitter = 0.75 + (double)(pm_random(&seed) % 64) / 128; /* against a period of the data */
  pm_move to = {left, PM_JUMP_ROUGHLY | PM_JUMP_LOSES};
  if (p->strata > 1 && left.count > 1)
    to.count = (pm_horizon){fmax(1, floor(jitter * left.count / p->strata--)), NULL, 0};
  mark_outer(r->c, &left);
  if (to.count.count > 1)
    mark_sampled(r, repeat);
  return to;
}

/* Adds a gear of PERIOD if that may be of use. */
static bool shift_up_p(pm_runner *r, const pm_pace *p, const pm_gear *gear, double period,
                       double left) {
  if (!isinf(p->limit) || gear != &r->gears[r->gear_count - 1] || r->gear_count == PM_MAX_GEARS ||
      period < 2 || left < 4 * period || gear->failures > 2)
    return false;
  pm_start_gear(r, &r->gears[r->gear_count++], period * gear->period, gear);
  return true;
}

/* Whether the trial has left a block on the heap. */
static bool allocates_p(const pm_counter *c, const pm_tried *tried) {
  for (uint32_t at = tried->first_object; at < c->holdings.count; at++)
    if (c->trace.objects.at[at].kind == PM_OBJECT_HEAP && !c->holdings.at[at].freed)
      return true;
  return false;
}

/* Returns a count of 0 unless the trial cannot stand for the next ones, or not without a loss. */
static pm_move decide_uneven(pm_runner *r, pm_pace *p, const pm_tried *tried,
                             const pm_findings *found, pm_action *repeat, pm_horizon left,
                             double cost) {
  pm_counter *c = r->c;
  pm_gear *gear = tried->gear;
  bool irregular = c->irregular >> tried->depth & 1, tired = c->fuel > PM_FUEL;
  double allowance = r->allowance - (double)(c->fuel - r->fuel), all = cost * left.count;
  bool allocates = allocates_p(c, tried);
  bool builds = allocates || found->stale || found->loses || c->lossy >> tried->depth & 1;
  if (!irregular && !builds)
    return (pm_move){{0}, 0};
  const pm_linked *function = &c->activation->function->linked;
  /* Later code needs all that a short loop builds.  What only the counts of one function gain from,
     it pays for with all its calls. */
  if (builds && left.count <= PM_SHORT_LOOP)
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
    return (pm_move){single.count, PM_JUMP_LOSES};
  if (!irregular)
    return (pm_move){{0}, 0};
  p->strata = p->strata ? p->strata : (uint32_t)fmax(tired ? 1 : 3, fmin(STRATA, allowance / cost));
  return sample(r, p, repeat, left);
}

/* Whether going on at the present pace would cost too much. */
static bool slow_p(const pm_runner *r, const pm_pace *p, double left) {
  double spent = (double)(r->c->fuel - p->fuel);
  /* A triangle starts with rows that are too short to be alike. */
  uint32_t patience = spent * PATIENCE < r->allowance ? 4 * PATIENCE : PATIENCE;
  return p->trials > (r->c->fuel > PM_FUEL ? 2 : patience) &&
         spent * (isinf(left) ? 1 : 1 + left / (r->course.done - p->start)) > r->allowance;
}

pm_move pm_next_move(pm_runner *r, pm_pace *p, const pm_tried *tried, pm_action *repeat,
                     double room, double cost) {
  pm_counter *c = r->c;
  pm_course *course = &r->course;
  pm_gear *gear = tried->gear;
  const pm_trial *trial = &c->trials[tried->depth];
  pm_findings found = pm_check_trial(r, tried);
  bool irregular = c->irregular >> tried->depth & 1;
  if (p->points && !found.broken)
    return next_point(p, repeat);
  for (; p->points; p->points--)
    mark_sampled(r, p->samples[p->points - 1]);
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
  pm_move uneven = decide_uneven(r, p, tried, &found, repeat, left, cost);
  if (uneven.count.count > 0)
    return uneven;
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
    return (pm_move){same, same.count == trial->end.count ? PM_JUMP_TO_END : 0};
  p->run = same;
  return next_point(p, repeat);
}
