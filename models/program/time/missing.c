/* What a total lacks, and so its range and confidence.

   The range starts as the sum of those of all loops, calls and statements, as if they erred alike.
   Each gap then widens it by a share of the time that rests on it.  With loops of 8 s +-10% and
   2 s +-10%, the second under a guessed branch, it is 10 +- (1 + 1) s.

   There is no total if a gap that can change it by a tenth or more is left, or if code runs that
   has no cost and may be long.

   Limit: the widths are reasoned, not fitted to measured errors. */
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
static const double high_width = 0.25, system_width = 0.5;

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

/* Widens PRICE by what the gaps may do. */
static void widen(const pm_accounts *accounts, pm_price *price) {
  double exact = price->cycles > 0 ? price->least / price->cycles : 1;
  leeway *fitted = PM_NEW(accounts->timer->scratch, leeway, accounts->links.count);
  PM_EACH(link, accounts->links) {
    leeway *own = &fitted[link - accounts->links.at];
    *own = fitted[link->parent];
    /* Fits err apart from each other. */
    PM_EACH(at, link->gaps) {
      const pm_gap *gap = &accounts->timer->trace->gaps.at[*at];
      *own = (leeway){pm_min(1, hypot(own->less, gap->less)), hypot(own->more, gap->more), 0};
    }
    leeway widest = *own;
    for (uint32_t kind = 0; kind < PM_COUNT_OF(leeways); kind++)
      if (link->kinds & PM_GAP_BIT(kind))
        widest = (leeway){pm_max(widest.less, leeways[kind].less),
                          pm_max(widest.more, leeways[kind].more), 0};
    price->least -= link->cycles * widest.less * exact;
    price->most += link->cycles * widest.more;
    double width = pm_max(own->less, own->more);
    price->medium +=
        link->kinds & ~PM_GAP_BIT(PM_GAP_FITTED) || width > minor_share ? link->cycles : 0;
    price->low += width > 2 * high_width                    ? link->cycles
                  : link->kinds & PM_GAP_BIT(PM_GAP_BRANCH) ? link->cycles / 2
                                                            : 0;
  }
}

void pm_judge_total(const pm_accounts *accounts, pm_program_time *out) {
  double hertz = accounts->timer->machine->clock_hertz;
  double system = out->system_seconds * hertz;
  pm_price price = accounts->total;
  widen(accounts, &price);
  pm_price_add(&price, system, &(pm_price){1, 1 - system_width, 1 + system_width, 0, 0});
  add_gaps(accounts, price.cycles, out);
  price.most += add_uncosted(accounts, price.cycles, out);
  PM_SORT(out->missing, by_influence);
  bool known = !(out->missing.count && out->missing.at->decisive) && isfinite(price.cycles);
  bool narrow =
      pm_max(price.cycles - price.least, price.most - price.cycles) <= high_width * price.cycles;
  out->assumed_seconds = out->tree.seconds + out->system_seconds;
  out->seconds = known ? out->assumed_seconds : NAN;
  out->range[0] = known ? pm_min(out->seconds, pm_max(0, price.least) / hertz) : NAN;
  out->range[1] = known ? pm_max(out->seconds, price.most / hertz) : NAN;
  out->confidence = !known || price.low > lesser_share * price.cycles                  ? PM_LOW
                    : narrow && price.medium + price.low <= minor_share * price.cycles ? PM_HIGH
                                                                                       : PM_MEDIUM;
}
