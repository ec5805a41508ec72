/* What a total lacks, and so its range and confidence.

   The range starts as the sum of those of all loops, calls and statements, as if they erred alike.
   Each gap widens that of the time that rests on it, as an error of its own.  With loops of
   8 s +-10% and 2 s +-10%, the second under a guessed branch, it is 10 +- (0.8 + 1.02) s.

   There is no total if a gap that can change it by a tenth or more is left, or if code runs that
   has no cost and may be long.

   Limit: the widths of the gaps are reasoned, not fitted to measured errors. */
#include "program/time/tree.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

/* What a gap may do to the time that rests on it. */
typedef struct leeway {
  double less, more; /* shares of that time */
  double decisive; /* from this share of the program's own time on, for all of its kind together */
} leeway;

static const leeway leeways[] = {
    [PM_GAP_PARAMETER] = {1, 99, 0.001},
    [PM_GAP_TRIPS] = {1, 9, 0.01},
    [PM_GAP_EARLY] = {1, 0, 0.1},
    [PM_GAP_TYPICAL] = {0.25, 0.25, INFINITY},
    [PM_GAP_BRANCH] = {0.5, 0.5, INFINITY},
    [PM_GAP_CHOICE] = {1, 0, 0.1},
    [PM_GAP_SAMPLED] = {0.1, 0.1, INFINITY},
    [PM_GAP_FITTED] = {0, 0, INFINITY}, /* each has its own */
    [PM_GAP_CODE] = {0, 0, 0},
};

/* A routine of the language's own libraries that has no cost is taken to need at most so many
   cycles.  So many calls of it are always few. */
enum { SMALL_CYCLES = 1000, FEW_CALLS = 100 };
/* Fewer calls than this are those of an error path. */
static const double no_calls = 0.01;
/* The share of the time that may have less confidence than the total. */
static const double minor_share = 0.1, lesser_share = 0.25;
static const double system_width = 0.5;

/* Returns the cycles from which a gap of KIND is decisive.  Many small ones add up. */
static double decisive_cycles(const pm_accounts *accounts, pm_gap_kind kind) {
  double cycles = 0;
  double gaps = 0;
  PM_EACH(link, accounts->links)
    cycles += link->kinds & PM_GAP_BIT(kind) ? link->cycles : 0;
  PM_EACH(gap, accounts->timer->trace->gaps)
    gaps += gap->kind == kind;
  double limit = leeways[kind].decisive * accounts->total.cycles;
  return cycles > 0 && cycles >= limit ? limit / gaps : INFINITY;
}

static void add_gaps(const pm_accounts *accounts, double total, pm_program_time *out) {
  double limits[PM_COUNT_OF(leeways)];
  for (uint32_t kind = 0; kind < PM_COUNT_OF(leeways); kind++)
    limits[kind] = kind == PM_GAP_CODE ? 0 : decisive_cycles(accounts, kind);
  const pm_timer *timer = accounts->timer;
  double *below = PM_NEW(timer->scratch, double, accounts->links.count);
  double *cycles = PM_NEW(timer->scratch, double, timer->trace->gaps.count);
  for (uint32_t at = accounts->links.count; at-- > 1;) {
    const pm_doubt_link *link = &accounts->links.at[at];
    below[at] += link->cycles;
    below[link->parent] += below[at];
    PM_EACH(gap, link->gaps)
      cycles[*gap] += below[at] + link->inner;
  }
  for (uint32_t at = 0; at < timer->trace->gaps.count; at++) {
    const pm_gap *gap = &timer->trace->gaps.at[at];
    double share = total > 0 ? pm_min(1, cycles[at] / total) : 0;
    *PM_PUSH(timer->arena, out->missing) =
        (pm_missing){*gap, gap->kind == PM_GAP_CODE ? NAN : share, cycles[at] >= limits[gap->kind]};
  }
}

/* Returns the most cycles that the routines take which are not decisive. */
static double add_uncosted(const pm_accounts *accounts, double total, pm_program_time *out) {
  double most = 0;
  PM_EACH(routine, accounts->uncosted) {
    double cycles = routine->calls * SMALL_CYCLES;
    bool few = routine->calls <= FEW_CALLS || cycles <= minor_share * total;
    bool decisive = routine->calls >= no_calls && !(routine->small && few);
    most += decisive ? 0 : cycles;
    *PM_PUSH(accounts->timer->arena, out->missing) = (pm_missing){routine->gap, NAN, decisive};
  }
  return most;
}

static double influence_of(const pm_missing *missing) {
  const leeway *own = &leeways[missing->gap.kind];
  return isnan(missing->share)
             ? missing->decisive * leeways[PM_GAP_TRIPS].more
             : missing->share * (own->less + own->more + missing->gap.less + missing->gap.more);
}

static int by_influence(const void *a, const void *b) {
  const pm_missing *left = a;
  const pm_missing *right = b;
  int order = PM_ORDER(right->decisive, left->decisive);
  order = order ? order : PM_ORDER(influence_of(right), influence_of(left));
  order = order ? order : PM_ORDER(left->gap.line, right->gap.line);
  return order || !left->gap.name || !right->gap.name ? order
                                                      : strcmp(left->gap.name, right->gap.name);
}

void pm_weigh_link(const pm_trace *trace, const pm_doubt_link *parent, pm_doubt_link *link) {
  double less = parent->fitted_less, more = parent->fitted_more;
  /* Fits err apart from each other. */
  PM_EACH(at, link->gaps) {
    less = pm_min(1, hypot(less, trace->gaps.at[*at].less));
    more = hypot(more, trace->gaps.at[*at].more);
  }
  link->less = link->fitted_less = less;
  link->more = link->fitted_more = more;
  for (uint32_t kind = 0; kind < PM_COUNT_OF(leeways); kind++)
    if (link->kinds & PM_GAP_BIT(kind)) {
      link->less = pm_max(link->less, leeways[kind].less);
      link->more = pm_max(link->more, leeways[kind].more);
    }
  double width = pm_max(less, more);
  link->medium = link->kinds & ~PM_GAP_BIT(PM_GAP_FITTED) || width > minor_share;
  link->low = width > 2 * PM_HIGH_WIDTH || link->kinds & PM_OPEN_GAPS ? 1
              : link->kinds & PM_GAP_BIT(PM_GAP_BRANCH)               ? 0.5
                                                                      : 0;
}

pm_price pm_price_with_gaps(pm_price price, const pm_doubt_link *link) {
  if (!(price.cycles > 0))
    return price;
  /* A fit and the model err apart from each other too. */
  double less = hypot(price.cycles - price.least, link->less * price.cycles);
  double more = hypot(price.most - price.cycles, link->more * price.cycles);
  return (pm_price){price.cycles, pm_max(0, price.cycles - less), price.cycles + more,
                    pm_max(price.medium, link->medium * price.cycles),
                    pm_max(price.low, link->low * price.cycles)};
}

pm_confidence pm_confidence_of_price(const pm_machine *machine, const pm_price *price) {
  if (price->low > lesser_share * price->cycles)
    return PM_LOW;
  return pm_narrow_p(price->cycles, price->least, price->most) && !machine->estimated &&
                 price->medium + price->low <= minor_share * price->cycles
             ? PM_HIGH
             : PM_MEDIUM;
}

void pm_judge_total(const pm_accounts *accounts, pm_program_time *out) {
  double hertz = accounts->timer->machine->clock_hertz;
  double system = out->system_seconds * hertz;
  pm_price price = accounts->total;
  pm_price_add(&price, system, &(pm_price){1, 1 - system_width, 1 + system_width, 0, 0});
  add_gaps(accounts, price.cycles, out);
  price.most += add_uncosted(accounts, price.cycles, out);
  PM_SORT(out->missing, by_influence);
  bool known = !(out->missing.count && out->missing.at->decisive) && isfinite(price.cycles);
  out->assumed_seconds = out->tree.seconds + out->system_seconds;
  out->seconds = known ? out->assumed_seconds : NAN;
  out->range[0] = known ? pm_min(out->seconds, pm_max(0, price.least) / hertz) : NAN;
  out->range[1] = known ? pm_max(out->seconds, price.most / hertz) : NAN;
  out->confidence = known ? pm_confidence_of_price(accounts->timer->machine, &price) : PM_LOW;
}
