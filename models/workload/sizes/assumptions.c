/* Sizes that nothing gives are assumed.  The loops that move through data all get one trip count,
   large enough for their data to far exceed the caches; lower bounds and steps are 1; pitches make
   the data contiguous (pitches.c).  The deepest loops choose first, so a loop over a boundary stays
   as small as the boundary is.

   That count follows from the footprint at two trial counts, which tell its degree.  A copy of n
   by n doubles touches 16 MB at n = 1000 and four times that at 2000.  To reach 256 MB it needs
   n = 1000 * sqrt(256 / 16) = 4000.

   Limit: unknown sizes that meet in one loop are taken to be equal. */
#include "workload/sizes/binder.h"

#include "base/number.h"
#include "workload/sizes/halos.h"

#include <math.h>

enum {
  REPEATS = 100,   /* trips of a loop that only repeats work on the same data */
  REMAINDER = 2,   /* trips of a loop that finishes the work of another */
  RAGGED_ROW = 32, /* trips of a loop whose length is in the data of the loop around it */
  HALO_DEPTH = 2,  /* cells of a boundary */
  TRIAL_SCALE = 1000,
  UNKNOWN_SPAN = 1000000, /* of a loop that halves it */
};

/* A loop that goes on from where an earlier one stopped takes the few iterations left over. */
static void find_remainder(pm_binder *b, uint32_t loop) {
  pm_indices symbols = pm_symbols_in(b, b->analysis->loops[loop].trips);
  PM_EACH(symbol, symbols)
    if (b->algebra->atoms.at[*symbol].resumed && pm_unset_p(b, *symbol) &&
        b->sizes.symbols[*symbol].roles == PM_ROLE_SHRINKS &&
        b->sizes.trips[loop].origin == PM_NO_ORIGIN) {
      b->sizes.trips[loop].origin = PM_ASSUMED;
      b->sizes.binding.trips[loop] = REMAINDER;
    }
}

static void find_halo(pm_binder *b, uint32_t loop) {
  uint32_t symbol = pm_first_unset(b, loop) ? pm_halo_depth(b->arena, b->analysis, loop) : 0;
  if (symbol && pm_unset_p(b, symbol)) {
    b->sizes.symbols[symbol].origin = PM_ASSUMED;
    b->sizes.binding.symbols[symbol] = HALO_DEPTH;
  }
}

/* A loop that halves or doubles runs as often as its span has digits. */
static void count_halvings(pm_binder *b, uint32_t loop) {
  const pm_scaling *scaling = &b->analysis->loops[loop].scaling;
  if (!scaling->large || b->sizes.trips[loop].origin != PM_NO_ORIGIN)
    return;
  pm_indices symbols = pm_symbols_in(b, scaling->large);
  pm_poly_symbols(b->algebra, scaling->small, b->arena, &symbols);
  pm_origin origin = PM_DERIVED;
  bool known = !scaling->large->irregular && !scaling->small->irregular;
  PM_EACH(symbol, symbols) {
    known &= pm_known_origin_p(b->sizes.symbols[*symbol].origin);
    origin = origin == PM_DERIVED ? b->sizes.symbols[*symbol].origin : origin;
  }
  pm_shape shape;
  pm_shape_trips(&b->sizes.binding, loop, &shape);
  double span = fabs(pm_poly_evaluate(b->algebra, scaling->large, &shape.centre) /
                     pm_poly_evaluate(b->algebra, scaling->small, &shape.centre));
  known &= isfinite(span);
  span = known ? span : UNKNOWN_SPAN;
  b->sizes.trips[loop].origin = known ? origin : PM_ASSUMED;
  b->sizes.binding.trips[loop] = span < 1 ? 0 : floor(log(span) / log(scaling->factor) + 1e-3) + 1;
}

/* Whether the loop around LOOP, which is not counted, walks a table that may hold its length. */
static bool ragged_p(const pm_binder *b, uint32_t loop) {
  int parent = b->analysis->loops[loop].parent;
  const pm_poly *trips = b->analysis->loops[loop].trips;
  if (parent < 0 || b->analysis->nest->loops.at[parent].flags & PM_LOOP_SYNTHETIC ||
      b->analysis->nest->loops.at[loop].flags & PM_LOOP_PARALLEL)
    return false;
  pm_levels around = trips ? trips->irregular : pm_own_levels(&b->analysis->loops[parent]);
  for (; parent >= 0; parent = b->analysis->loops[parent].parent)
    PM_EACH(access, b->analysis->loops[parent].accesses)
      if (!access->write && access->address->varies & around)
        return true;
  return false;
}

/* Takes the unknowns of LOOP's trip count as assumed.  Returns whether there were any. */
static bool assume(pm_binder *b, uint32_t loop, uint32_t role) {
  bool any = false;
  if (b->sizes.trips[loop].origin != PM_NO_ORIGIN)
    return false;
  if (!pm_counted_p(b, loop) && b->analysis->nest->loops.at[loop].flags & PM_LOOP_SYNTHETIC)
    return false; /* it runs once, like the retry loop of an atomic update */
  if (!pm_counted_p(b, loop)) {
    bool ragged = ragged_p(b, loop);
    b->sizes.trips[loop] = (pm_symbol){.origin = PM_ASSUMED, .roles = ragged ? 0 : role, .unit = 1};
    b->sizes.binding.trips[loop] = ragged ? RAGGED_ROW : REPEATS;
    return !ragged;
  }
  for (uint32_t symbol; (symbol = pm_first_unset(b, loop)); any = true) {
    pm_symbol *known = &b->sizes.symbols[symbol];
    known->origin = PM_ASSUMED;
    known->roles |= role;
    b->sizes.binding.symbols[symbol] =
        known->roles & PM_ROLE_EXPONENT
            ? ceil(log2(REPEATS))
            : REPEATS * known->unit / (known->roles & PM_ROLE_SHRINKS ? 2 : 1);
  }
  return any;
}

/* Symbols, and loops whose trip counts are set directly. */
typedef struct unknowns {
  pm_indices symbols;
  uint32_t path[PM_MAX_DEPTH], depth;
} unknowns;

static unknowns unknowns_of(pm_arena *arena, const pm_analysis *analysis, uint32_t loop) {
  unknowns all = {.symbols = pm_symbols_of(arena, analysis, loop)};
  all.depth = pm_path_to(analysis, loop, all.path);
  return all;
}

/* Gives SCALE to those of SOME that have the role SCALES. */
static void scale_to(pm_sizes *sizes, const unknowns *some, double scale) {
  PM_EACH(symbol, some->symbols) {
    const pm_symbol *known = &sizes->symbols[*symbol];
    /* One that ends a loop and starts another lies half-way. */
    double share = known->roles & PM_ROLE_SHRINKS ? 0.5 : 1;
    double value =
        known->roles & PM_ROLE_EXPONENT ? ceil(log2(scale)) : ceil(scale * share) * known->unit;
    if (known->roles & PM_ROLE_SCALES)
      sizes->binding.symbols[*symbol] = known->most > 0 ? pm_min(value, known->most) : value;
  }
  for (uint32_t i = 0; i < some->depth; i++)
    if (sizes->trips[some->path[i]].roles & PM_ROLE_SCALES)
      sizes->binding.trips[some->path[i]] = scale;
}

void pm_set_scale(pm_arena *arena, pm_sizes *copy, uint32_t loop, double scale) {
  unknowns all = unknowns_of(arena, copy->binding.analysis, loop);
  scale_to(copy, &all, scale);
  pm_fit_pitches(arena, copy, loop);
}

static double footprint_at(pm_binder *b, uint32_t loop, const unknowns *some, double scale) {
  pm_arena scratch = pm_arena_scratch(b->arena);
  scale_to(&b->sizes, some, scale);
  pm_fit_pitches(&scratch, &b->sizes, loop);
  pm_shapes shapes = pm_make_shapes(&scratch, &b->sizes.binding, b->line_bytes, loop, loop + 1);
  pm_layout layout =
      pm_lay_out(&scratch, &shapes, loop, (pm_layout_options){.cores = 1, .alone = true});
  double bytes = pm_working_set(&layout, layout.time[0]);
  pm_arena_release(&scratch);
  return bytes;
}

/* Assumes the unknown trip counts along which the accesses of LOOP move. */
static void assume_large(pm_binder *b, uint32_t loop, double large_bytes) {
  pm_levels moving = 0;
  PM_EACH(access, b->analysis->loops[loop].accesses)
    moving |= access->address->varies;
  unknowns all = unknowns_of(b->arena, b->analysis, loop);
  unknowns fresh = {0};
  PM_EACH(symbol, all.symbols)
    if (pm_unset_p(b, *symbol))
      *PM_PUSH(b->arena, fresh.symbols) = *symbol;
  for (uint32_t i = 0; i < all.depth; i++)
    if (moving & pm_own_levels(&b->analysis->loops[all.path[i]]) &&
        assume(b, all.path[i], PM_ROLE_SCALES))
      fresh.path[fresh.depth++] = all.path[i];
  pm_claim_pitches(b->arena, &b->sizes, loop);
  if (fresh.depth) {
    double small = footprint_at(b, loop, &fresh, TRIAL_SCALE);
    double power = log2(footprint_at(b, loop, &fresh, 2 * TRIAL_SCALE) / small);
    double scale = power > 0.5 ? TRIAL_SCALE * pow(large_bytes / small, 1 / round(power)) : REPEATS;
    scale_to(&b->sizes, &fresh, pm_round_digits(pm_max(scale, PM_TILE), 2, ceil));
  }
  pm_fit_pitches(b->arena, &b->sizes, loop);
}

/* Two assumed sizes may cancel, as in x_max - x_min; the loop still runs. */
static void keep_running(pm_binder *b, uint32_t loop) {
  double largest = 0;
  pm_indices symbols = pm_symbols_in(b, b->analysis->loops[loop].trips);
  PM_EACH(symbol, symbols) {
    pm_symbol *known = &b->sizes.symbols[*symbol];
    known->origin = known->origin == PM_NO_ORIGIN ? PM_ASSUMED : known->origin;
    if (known->origin == PM_ASSUMED)
      largest = pm_max(largest, pm_max(1, b->sizes.binding.symbols[*symbol] / known->unit));
  }
  if (largest > 0 && b->sizes.trips[loop].origin == PM_NO_ORIGIN && pm_own_trips(b, loop) < 1) {
    bool grows = b->growing[loop].count > 0;
    b->sizes.trips[loop] =
        (pm_symbol){.origin = PM_ASSUMED, .roles = grows ? PM_ROLE_SCALES : 0, .unit = 1};
    b->sizes.binding.trips[loop] = grows ? largest : 1;
  }
}

void pm_assume_short_loops(pm_binder *b) {
  for (uint32_t loop = 0; loop < b->analysis->nest->loops.count; loop++)
    find_halo(b, loop);
  for (uint32_t loop = 0; loop < b->analysis->nest->loops.count; loop++)
    find_remainder(b, loop);
  for (uint32_t loop = 0; loop < b->analysis->nest->loops.count; loop++)
    count_halvings(b, loop);
}

void pm_assume_the_rest(pm_binder *b, double large_bytes) {
  const pm_analysis *analysis = b->analysis;
  uint32_t loops = analysis->nest->loops.count;
  for (uint32_t depth = PM_MAX_DEPTH; depth-- > 0;)
    for (uint32_t loop = 0; loop < loops; loop++)
      if (analysis->nest->loops.at[loop].depth == depth && analysis->loops[loop].accesses.count)
        assume_large(b, loop, large_bytes);
  for (uint32_t loop = 0; loop < loops; loop++) {
    assume(b, loop, 0);
    keep_running(b, loop);
  }
}
