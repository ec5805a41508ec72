/* Fits a quantity to a few runs, as c t(n), a + c t(n) or a n^i + c t(n), where t is a term such as
   n^2, n log n, (n + 2)^3 or 1 / n: the normal form of Extra-P (Calotoiu et al., SC 2013), with one
   or two terms.

   Two or three points fit many of these, so none is chosen alone.  Each gets a weight: its prior,
   which is higher the plainer it is, times (10% / its misfit) for each run beyond those that its
   coefficients take up.  The result is the weighted median of what they give for the problem, and
   its range their 5% and 95% points.  Trips of 64, 96 and 128 at n = 32, 48 and 64 fit 2 n without
   a misfit, which outweighs all else.  With only 70 and 100 at 32 and 48, the terms disagree, and
   more so the farther away the problem is.

   Limits: the priors are reasoned, not fitted.  A quantity that jumps, as a rounded number of cells
   does, is fitted as if it were smooth. */
#include "recorded/fit.h"

#include "base/number.h"

#include <string.h>

enum { MAX_VARIED = 3, MAX_LOGARITHM = 64 };
static const double usual_misfit = 0.1, least_misfit = 1e-5;
/* A run that is twice as far has twice the leeway, as edges weigh more in it; up to 2^this. */
static const double most_discount = 2;
static const double tail = 0.05;
static const double drift = 0.01; /* of any quantity that is not exact, for each doubling */
static const double unvaried_factor = 2;
static const double notable_doubt = 0.1;

/* (n + shift)^power log2(n)^logs 2^(doubles n) */
typedef struct factor {
  double alone, added; /* the priors of c t, and of a n^beside + c t */
  double power, shift, beside;
  int logs, doubles;
} factor;

/* With several parameters, only the first of them are used. */
enum { PLAIN_FACTORS = 7 };
/* clang-format off */
static const factor factors[] = {
  {1, 0, .power = 0},
  {0.3, 0.1, .power = 1}, {0.3, 0.02, .power = 2}, {0.3, 0.02, .power = 3},
  {0.05, 0.15, .power = -1}, {0.05, 0.02, .power = 0.5}, {0.1, 0.1, .logs = 1},

  {0.05, 0.01, .power = 1.0 / 3}, {0.03, 0.005, .power = 2.0 / 3}, {0.03, 0.005, .power = 1.5},
  {0.03, 0.002, .power = 4}, {0.02, 0.02, .power = -2}, {0.02, 0.005, .power = -3},
  {0.02, 0.05, .power = -0.5}, {0.02, 0.05, .power = -1.0 / 3},
  /* Sorts and trees */
  {0.05, 0.005, .power = 1, .logs = 1}, {0, 0.05, .power = 1, .logs = 1, .beside = 1},
  {0.02, 0.002, .power = 2, .logs = 1}, {0, 0.02, .power = 2, .logs = 1, .beside = 2},
  {0.02, 0.002, .power = 3, .logs = 1}, {0, 0.02, .power = 3, .logs = 1, .beside = 3},
  /* Grids with their edges */
  {0, 0.03, .power = 2, .beside = 1}, {0, 0.03, .power = 3, .beside = 2},
  {0.01, 0, .power = 2, .shift = 1}, {0.01, 0, .power = 2, .shift = 2},
  {0.005, 0, .power = 2, .shift = -1}, {0.005, 0, .power = 2, .shift = -2},
  {0.002, 0, .power = 2, .shift = 4},
  {0.01, 0, .power = 3, .shift = 1}, {0.01, 0, .power = 3, .shift = 2},
  {0.005, 0, .power = 3, .shift = -1}, {0.005, 0, .power = 3, .shift = -2},
  {0.002, 0, .power = 3, .shift = 4},
  /* A parameter that is a logarithm */
  {0.03, 0.005, .doubles = 1}, {0.02, 0.002, .doubles = 2}, {0.02, 0.002, .doubles = 3},
  {0.01, 0.01, .doubles = -1},
};
/* clang-format on */
static const double power_law_prior = 0.1; /* c n^e, with any e */

typedef struct pm_fit_term {
  uint32_t varied, parameters[MAX_VARIED];
  const factor *factors[MAX_VARIED];
  double alone, added;
  double in_runs[PM_MAX_RUNS], wanted;
  double beside; /* the power of its one parameter that multiplies the other coefficient */
  bool grows;    /* without bound */
} pm_fit_term;

/* ---- The problem ---- */

static double parameter_in(const pm_problem *problem, uint32_t run, uint32_t parameter) {
  const pm_recorded_run *own = &problem->recording->runs.at[run];
  return parameter < problem->recording->parameters.count ? own->at[parameter] : own->ranks;
}

static const char *name_of(const pm_problem *problem, uint32_t parameter) {
  const pm_strings *names = &problem->recording->parameters;
  return parameter < names->count ? names->at[parameter] : "ranks";
}

/* Returns it in doublings.  What the problem leaves open does not count. */
static double distance_to(const pm_problem *problem, uint32_t run) {
  double sum = 0;
  for (uint32_t i = 0; i < problem->count; i++)
    if (!isnan(problem->at[i]) && problem->at[i] != parameter_in(problem, run, i))
      sum += fabs(log2(fmax(problem->at[i], 1e-30) / fmax(parameter_in(problem, run, i), 1e-30)));
  return sum;
}

static double value_of(const factor *own, double n) {
  if (own->doubles && n > MAX_LOGARITHM)
    return NAN;
  return pow(n + own->shift, own->power) * (own->logs ? log2(n) : 1) * exp2(own->doubles * n);
}

static void add_terms(pm_arena *arena, pm_problem *problem, pm_fit_term term, uint32_t next) {
  if (next == term.varied) {
    bool finite = isfinite(term.wanted);
    for (uint32_t run = 0; run < problem->recording->runs.count; run++)
      finite &= !problem->usable[run] || isfinite(term.in_runs[run]);
    if (finite)
      *PM_PUSH(arena, problem->terms) = term;
    return;
  }
  for (size_t i = 0; i < (term.varied > 1 ? PLAIN_FACTORS : PM_COUNT_OF(factors)); i++) {
    pm_fit_term longer = term;
    const factor *own = longer.factors[next] = &factors[i];
    longer.added =
        !i ? term.added : (term.added > 0 ? term.added * own->alone : term.alone * own->added);
    longer.alone *= own->alone;
    longer.beside = own->beside;
    longer.grows |= own->power > 0 || own->logs || own->doubles > 0;
    longer.wanted *= value_of(own, problem->at[term.parameters[next]]);
    for (uint32_t run = 0; run < problem->recording->runs.count; run++)
      longer.in_runs[run] *= value_of(own, parameter_in(problem, run, term.parameters[next]));
    add_terms(arena, problem, longer, next + 1);
  }
}

static bool same_problem_p(const pm_problem *problem, uint32_t a, uint32_t b) {
  for (uint32_t i = 0; i < problem->count; i++)
    if (parameter_in(problem, a, i) != parameter_in(problem, b, i))
      return false;
  return true;
}

/* A run that lacks a parameter cannot be placed among those that have it. */
static bool choose_runs(pm_problem *problem) {
  const pm_recording *recording = problem->recording;
  bool any = false;
  for (uint32_t run = 0; run < recording->runs.count; run++) {
    problem->usable[run] = !recording->runs.at[run].unused;
    for (uint32_t i = 0; i < problem->count; i++)
      problem->usable[run] &= !isnan(parameter_in(problem, run, i));
    if (!problem->usable[run])
      continue;
    double nearer = any ? distance_to(problem, problem->nearest) - distance_to(problem, run) : 1;
    if (nearer > 0 || (nearer == 0 &&
                       (same_problem_p(problem, run, problem->nearest) ||
                        recording->runs.at[run].work >= recording->runs.at[problem->nearest].work)))
      problem->nearest = run;
    any = true;
  }
  return any;
}

static void order_runs(pm_problem *problem) {
  for (uint32_t run = 0; run < problem->recording->runs.count; run++) {
    if (!problem->usable[run])
      continue;
    uint32_t at = problem->usable_count++;
    for (; at && distance_to(problem, problem->order[at - 1]) >= distance_to(problem, run); at--)
      problem->order[at] = problem->order[at - 1];
    problem->order[at] = run;
  }
}

const pm_problem *pm_problem_of(pm_arena *arena, const pm_recording *recording, const double *given,
                                uint32_t ranks, const char *other, double value) {
  pm_problem *problem = PM_NEW(arena, pm_problem, 1);
  *problem = (pm_problem){recording, .count = recording->parameters.count, .unvaried = other,
                          .wanted = value};
  memcpy(problem->at, given, problem->count * sizeof *given);
  PM_EACH(run, recording->runs)
    if (run->ranks > 1 && problem->count == recording->parameters.count)
      problem->at[problem->count++] = ranks ? (double)ranks : NAN;
  if (!choose_runs(problem))
    return NULL;
  pm_fit_term term = {.alone = 1, .wanted = 1};
  for (uint32_t i = 0; i < problem->count; i++) {
    double nearest = parameter_in(problem, problem->nearest, i);
    bool varied = false;
    problem->at[i] = isnan(problem->at[i]) ? nearest : problem->at[i];
    for (uint32_t run = 0; run < recording->runs.count; run++) {
      varied |= problem->usable[run] && parameter_in(problem, run, i) != nearest;
      term.in_runs[run] = 1;
    }
    if (varied && term.varied < MAX_VARIED) {
      term.parameters[term.varied++] = i;
    } else if (problem->at[i] != nearest) {
      problem->unvaried = name_of(problem, i);
      problem->wanted = fmin(fmax(problem->at[i], nearest / 2), 2 * nearest);
    }
  }
  order_runs(problem);
  problem->lone = !term.varied;
  problem->recorded = !problem->unvaried && distance_to(problem, problem->nearest) == 0;
  if (term.varied && !problem->recorded)
    add_terms(arena, problem, term, 0);
  return problem;
}

/* ---- Fitting ---- */

/* The nearest comes first. */
typedef struct points {
  uint32_t count, runs[PM_MAX_RUNS];
  double values[PM_MAX_RUNS], scales[PM_MAX_RUNS]; /* errors are relative to the latter */
  bool whole;
  double most; /* that the quantity can be */
} points;

typedef struct guess {
  double value, weight, misfit;
  const pm_fit_term *term;
  double constant, factor;
} guess;

/* Of several runs of one problem, the latest counts. */
static points points_of(const pm_problem *problem, const double *values, pm_quantity kind) {
  points all = {.whole = kind == PM_WHOLE_NUMBER, .most = kind == PM_SHARE ? 1 : INFINITY};
  double most = 0;
  for (uint32_t k = 0; k < problem->usable_count; k++) {
    uint32_t run = problem->order[k];
    bool counts = isfinite(values[run]);
    for (uint32_t i = 0; i < all.count; i++)
      counts &= !same_problem_p(problem, run, all.runs[i]);
    if (!counts)
      continue;
    all.runs[all.count] = run;
    all.values[all.count++] = values[run];
    most = fmax(most, fabs(values[run]));
  }
  for (uint32_t i = 0; i < all.count; i++)
    all.scales[i] = (all.values[i] != 0 ? fabs(all.values[i])
                     : most > 0         ? most
                                        : 1) *
                    exp2(fmin(most_discount, distance_to(problem, all.runs[i]) -
                                                 distance_to(problem, all.runs[0])));
  return all;
}

/* Sets the misfit and the weight of OWN, which has PRIOR and so many COEFFICIENTS. */
static void weigh(guess *own, const points *all, const double *fitted, double prior,
                  uint32_t coefficients) {
  double squares = 0;
  for (uint32_t i = 0; i < all->count; i++)
    squares += pow((fitted[i] - all->values[i]) / all->scales[i], 2);
  uint32_t spare = all->count - coefficients;
  own->misfit = spare ? sqrt(squares / spare) : 0;
  own->weight = prior * pow(usual_misfit / fmax(own->misfit, least_misfit), spare);
}

static bool near_whole_p(double number) {
  return fabs(number - round(number)) < 1e-6;
}

static guess fit_term(const pm_problem *problem, const points *all, const pm_fit_term *term,
                      bool added) {
  double sums[5] = {0}, fitted[PM_MAX_RUNS], others[PM_MAX_RUNS], least = INFINITY,
         most = -INFINITY;
  for (uint32_t i = 0; i < all->count; i++) {
    double t = term->in_runs[all->runs[i]], weight = pow(all->scales[i], -2);
    double u = others[i] =
        pow(parameter_in(problem, all->runs[i], term->parameters[0]), term->beside);
    double parts[] = {u * u, u * t, t * t, u * all->values[i], t * all->values[i]};
    for (size_t k = 0; k < PM_COUNT_OF(sums); k++)
      sums[k] += weight * parts[k];
    least = fmin(least, t);
    most = fmax(most, t);
  }
  guess own = {.term = term, .factor = sums[4] / sums[2]};
  if (added) {
    own.factor = (sums[0] * sums[4] - sums[1] * sums[3]) / (sums[0] * sums[2] - sums[1] * sums[1]);
    own.constant = (sums[3] - own.factor * sums[1]) / sums[0];
  }
  for (uint32_t i = 0; i < all->count; i++)
    fitted[i] = own.constant * others[i] + own.factor * term->in_runs[all->runs[i]];
  own.value = own.constant * pow(problem->at[term->parameters[0]], term->beside) +
              own.factor * term->wanted;
  double prior = !added ? term->alone : most > least ? term->added : 0;
  double part = fabs(own.factor * term->in_runs[all->runs[0]]) / all->scales[0];
  /* Whole coefficients, as in n + 2, are seldom chance.  A term that is small in all runs and would
     then outgrow the rest most likely is. */
  if (added && all->whole && term->beside == 0 && near_whole_p(own.factor) &&
      near_whole_p(own.constant))
    prior *= fmin(most - least, 1 / tail);
  else if (added && fabs(term->wanted) > fmax(fabs(most), fabs(least)))
    prior *= fmin(1, part / (3 * usual_misfit));
  /* Few quantities would change their sign in a problem that is large enough. */
  if (added && own.factor * all->values[0] < 0 && term->grows)
    prior *= tail;
  weigh(&own, all, fitted, prior, 1 + added);
  return own;
}

static guess fit_power_law(const pm_problem *problem, const points *all) {
  uint32_t parameter = problem->terms.at->parameters[0];
  double sums[5] = {0}, logs[PM_MAX_RUNS], fitted[PM_MAX_RUNS];
  for (uint32_t i = 0; i < all->count; i++) {
    double x = logs[i] = log(parameter_in(problem, all->runs[i], parameter));
    double y = log(all->values[i]), parts[] = {1, x, x * x, y, x * y};
    for (size_t k = 0; k < PM_COUNT_OF(sums); k++)
      sums[k] += parts[k];
  }
  double power = (sums[0] * sums[4] - sums[1] * sums[3]) / (sums[0] * sums[2] - sums[1] * sums[1]);
  double base = (sums[3] - power * sums[1]) / sums[0];
  for (uint32_t i = 0; i < all->count; i++)
    fitted[i] = exp(base + power * logs[i]);
  guess own = {exp(base + power * log(problem->at[parameter])), .term = problem->terms.at,
               .constant = NAN, .factor = power};
  weigh(&own, all, fitted, power_law_prior, 2);
  return own;
}

static int by_value(const void *a, const void *b) {
  return PM_ORDER(((const guess *)a)->value, ((const guess *)b)->value);
}

static pm_fit weigh_guesses(const pm_problem *problem, const points *all, guess *guesses) {
  uint32_t count = 0, kept = 0;
  PM_EACH(term, problem->terms) {
    guesses[count++] = fit_term(problem, all, term, false);
    guesses[count++] = fit_term(problem, all, term, true);
  }
  if (problem->terms.at->varied == 1)
    guesses[count++] = fit_power_law(problem, all);
  double total = 0, nearest = all->values[0];
  for (uint32_t i = 0; i < count; i++)
    if (isfinite(guesses[i].value) && isfinite(guesses[i].weight) &&
        (guesses[i].value >= 0 || nearest < 0) && guesses[i].value <= all->most) {
      total += guesses[i].weight;
      guesses[kept++] = guesses[i];
    }
  qsort(guesses, kept, sizeof *guesses, by_value);
  pm_fit fit = {nearest, nearest, nearest, .open = !(total > 0)};
  double below = 0, misfit = 0;
  for (const guess *own = guesses; own < guesses + kept; below += own++->weight) {
    fit.low = below <= tail * total ? own->value : fit.low;
    fit.high = below < (1 - tail) * total ? own->value : fit.high;
    if (below < total / 2 && own->weight > 0) {
      fit = (pm_fit){own->value, fit.low,       fit.high,    false,
                     own->term,  own->constant, own->factor, NULL};
      misfit = own->misfit;
    }
  }
  bool exact = all->whole && all->count > 2 && misfit <= least_misfit;
  double leeway = 1 + 2 * misfit + (exact ? 0 : drift * distance_to(problem, all->runs[0]));
  fit.low /= fit.low > 0 ? leeway : 1;
  fit.high *= fit.high > 0 ? leeway : 1;
  return fit;
}

pm_fit pm_fit_of(const pm_problem *problem, const double *values, pm_quantity kind) {
  points all = points_of(problem, values, kind);
  double nearest = all.count ? all.values[0] : NAN;
  pm_fit fit = {nearest, nearest, nearest, .open = false};
  if (!all.count)
    return fit;
  bool there = true;
  for (uint32_t i = 0; problem->terms.count && i < problem->terms.at->varied; i++) {
    uint32_t parameter = problem->terms.at->parameters[i];
    there &= parameter_in(problem, all.runs[0], parameter) == problem->at[parameter];
  }
  if (!there && all.count > 1) {
    pm_arena scratch = {0};
    fit = weigh_guesses(problem, &all,
                        pm_reserve(&scratch, 2 * problem->terms.count + 1, sizeof(guess)));
    pm_arena_release(&scratch);
  }
  bool elsewhere = problem->recorded && distance_to(problem, all.runs[0]) > 0;
  fit.open |= (!there && all.count == 1) || elsewhere || (problem->unvaried && problem->lone);
  if (fit.open || problem->unvaried) {
    fit.low /= fit.low > 0 ? unvaried_factor : 1;
    fit.high *= fit.high > 0 ? unvaried_factor : 1;
  }
  fit.high = fmin(fit.high, all.most);
  fit.value = all.whole ? round(fit.value) : fit.value;
  return fit;
}

double pm_doubt_of(const pm_fit *fit) {
  double width = fmax(fit->high - fit->value, fit->value - fit->low);
  return width > least_misfit * fabs(fit->value) ? width / fmax(fabs(fit->value), width / 100) : 0;
}

bool pm_doubtful_p(const pm_fit *fit) {
  return fit->open || pm_doubt_of(fit) > notable_doubt;
}

/* ---- Words ---- */

const char *pm_recorded_at(pm_arena *arena, const pm_recording *recording, uint32_t run) {
  pm_text out = {.arena = arena};
  for (uint32_t i = 0; i < recording->parameters.count; i++)
    if (!isnan(recording->runs.at[run].at[i])) {
      pm_text_separate(&out, ", ");
      pm_text_format(&out, "%s=%.12g", recording->parameters.at[i], recording->runs.at[run].at[i]);
    }
  return pm_text_string(&out);
}

static void add_formula(pm_text *out, const pm_problem *problem, const pm_fit *fit) {
  if (isnan(fit->constant)) {
    pm_text_format(out, "a multiple of %s^%.2f", name_of(problem, fit->term->parameters[0]),
                   fit->factor);
    return;
  }
  if (fit->constant != 0)
    pm_text_format(out, "%.3g", fit->constant);
  if (fit->constant != 0 && fit->term->beside != 0)
    pm_text_format(out, fit->term->beside > 1 ? " %s^%g" : " %s",
                   name_of(problem, fit->term->parameters[0]), fit->term->beside);
  pm_text_add(out, fit->constant == 0 ? "" : fit->factor < 0 ? " - " : " + ");
  pm_text_format(out, "%.3g", fit->constant != 0 ? fabs(fit->factor) : fit->factor);
  for (uint32_t i = 0; i < fit->term->varied; i++) {
    const factor *own = fit->term->factors[i];
    const char *name = name_of(problem, fit->term->parameters[i]);
    if (own->power != 0)
      pm_text_format(out, own->shift != 0 ? " (%s%+g)" : " %s", name, own->shift);
    if (own->power != 0 && own->power != 1)
      pm_text_format(out, "^%.2g", own->power);
    if (own->logs)
      pm_text_format(out, " log2 %s", name);
    if (own->doubles)
      pm_text_format(out, " 2^(%d %s)", own->doubles, name);
  }
}

/* Returns the next run on the way to the problem: the farthest parameter, doubled or halved. */
static const char *further_run(pm_arena *arena, const pm_problem *problem) {
  pm_text out = {.arena = arena};
  bool named = false;
  uint32_t farthest = 0;
  double most = 0;
  for (uint32_t i = 0; i < problem->count; i++) {
    double distance = fabs(log(problem->at[i] / parameter_in(problem, problem->nearest, i)));
    farthest = distance > most ? i : farthest;
    most = fmax(most, distance);
  }
  for (uint32_t i = 0; i < problem->count; i++) {
    double value = parameter_in(problem, problem->nearest, i);
    if (pm_equal(name_of(problem, i), problem->unvaried))
      value = problem->wanted, named = true;
    else if (i == farthest && !problem->unvaried)
      value = fmin(fmax(problem->at[i], ceil(value / 2)), 2 * value);
    pm_text_format(&out,
                   i < problem->recording->parameters.count ? " --at %s=%.12g" : " and %s=%.12g",
                   name_of(problem, i), value);
  }
  if (problem->unvaried && !named)
    return pm_format(arena, "record runs at two values of %s, each with --at %s=VALUE",
                     problem->unvaried, problem->unvaried);
  return pm_format(arena, "record a run with%s", pm_text_string(&out));
}

const char *pm_fit_text(pm_arena *arena, const pm_problem *problem, const pm_fit *fit) {
  pm_text out = {.arena = arena};
  if (fit->term) {
    pm_text_add(&out, "it is fitted to the recorded runs as ");
    add_formula(&out, problem, fit);
    pm_text_format(&out, "%s, within %.0f%%", fit->unit ? fit->unit : "",
                   ceil(100 * pm_doubt_of(fit)));
  }
  if (problem->unvaried || !fit->term) {
    pm_text_separate(&out, "; ");
    pm_text_format(&out, "the recorded runs do not tell how it changes with %s",
                   problem->unvaried      ? problem->unvaried
                   : problem->terms.count ? name_of(problem, problem->terms.at->parameters[0])
                                          : "the problem");
  }
  if (pm_doubtful_p(fit))
    pm_text_format(&out, "; %s", further_run(arena, problem));
  return pm_text_string(&out);
}
