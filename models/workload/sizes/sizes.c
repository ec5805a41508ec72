/* Gives each size a value.  It comes from, in this order: constants, the user, the whole program
   (derive.c), a profile, the declared extents of the arrays, and assumption (assumptions.c).

   A trip count from the user or a profile is solved for a symbol by bisection, so that the pitches
   which share that symbol follow.  If `for (i = 1; i < n - 1; i++)` is said to have 998 trips, n is
   1000, and the rows of a[j * n + i] are 1000 elements long.

   Limit: only the first unknown that the count grows with is solved for. */
#include "workload/sizes/binder.h"

#include "base/number.h"
#include "ir/copy.h"

#include <math.h>

enum {
  MAX_SIZE_PER_ELEMENT = 64, /* as when n bits index a[n / 64] */
  PROBE = 64,                /* of all symbols while one is tried low and high */
  LOW_PROBE = PROBE / 8,
  HIGH_PROBE = PROBE * 64,
};
static const double largest_value = 0x1p50;
/* A formula that is within this share of a derived trip count stays. */
static const double same_trips = 0.01;

pm_indices pm_symbols_in(const pm_binder *b, const pm_poly *poly) {
  pm_indices symbols = {0};
  if (poly)
    pm_poly_symbols(b->algebra, poly, b->arena, &symbols);
  return symbols;
}

pm_indices pm_symbols_of(pm_arena *arena, const pm_analysis *analysis, uint32_t loop) {
  uint32_t path[PM_MAX_DEPTH];
  pm_indices symbols = {0};
  for (uint32_t i = 0, count = pm_path_to(analysis, loop, path); i < count; i++)
    if (analysis->loops[path[i]].trips)
      pm_poly_symbols(&analysis->algebra, analysis->loops[path[i]].trips, arena, &symbols);
  PM_EACH(access, analysis->loops[loop].accesses)
    pm_poly_moving_symbols(&analysis->algebra, access->address, ~0U, arena, &symbols);
  return symbols;
}

bool pm_nameable_p(const pm_analysis *analysis, uint32_t symbol) {
  const pm_atom *atom = &analysis->algebra.atoms.at[symbol];
  return atom->name && *atom->name && !atom->pointer;
}

static bool divides_p(const pm_algebra *algebra, const pm_poly *trips, uint32_t symbol) {
  const pm_atom *atom = &algebra->atoms.at[trips->count ? trips->terms[0].atoms[0] : 0];
  if (atom->op != PM_OP_DIV)
    return false;
  for (uint32_t t = 0; t < atom->operands[1]->count; t++)
    if (atom->operands[1]->terms[t].atoms[0] == symbol)
      return true;
  return false;
}

/* Returns how TRIPS changes from a low value of SYMBOL to a high one.  A band such as
   max(1, j - k) shows its width only some way into the outer loop. */
static double effect_of(pm_binder *b, const pm_poly *trips, uint32_t symbol) {
  double *value = &b->sizes.binding.symbols[symbol];
  double change = 0;
  for (int counter = 0; counter <= PROBE && change == 0; counter += PROBE / 2) {
    pm_point point = {.symbols = b->sizes.binding.symbols};
    for (int level = 0; level < PM_MAX_LEVELS; level++)
      point.counters[level] = counter;
    *value = LOW_PROBE;
    change = -pm_poly_evaluate(b->algebra, trips, &point);
    *value = HIGH_PROBE;
    change += pm_poly_evaluate(b->algebra, trips, &point);
  }
  *value = PROBE;
  return change;
}

static void find_roles(pm_binder *b, uint32_t loop) {
  const pm_poly *trips = b->analysis->loops[loop].trips;
  pm_indices symbols = pm_symbols_in(b, trips);
  PM_EACH(symbol, symbols)
    b->sizes.binding.symbols[*symbol] = PROBE;
  PM_EACH(symbol, symbols) {
    pm_symbol *known = &b->sizes.symbols[*symbol];
    double change = effect_of(b, trips, *symbol);
    if (divides_p(b->algebra, trips, *symbol)) {
      known->roles |= PM_ROLE_STEP;
    } else if (change < 0) {
      known->roles |= PM_ROLE_SHRINKS;
    } else if (change > 0) {
      known->roles |= PM_ROLE_GROWS | (change > largest_value ? PM_ROLE_EXPONENT : 0);
      *PM_PUSH(b->arena, b->growing[loop]) = *symbol;
      if (b->algebra->atoms.at[*symbol].pointer)
        known->unit = pm_max(1, round((HIGH_PROBE - LOW_PROBE) / change));
    }
  }
}

bool pm_unset_p(const pm_binder *b, uint32_t symbol) {
  return b->sizes.symbols[symbol].origin == PM_NO_ORIGIN;
}

static void set_defaults(pm_binder *b) {
  for (uint32_t atom = 0; atom < b->algebra->atoms.count; atom++) {
    uint32_t *roles = &b->sizes.symbols[atom].roles;
    bool tile = *roles & PM_ROLE_STEP && *roles & PM_ROLE_GROWS;
    b->sizes.binding.symbols[atom] = b->algebra->atoms.at[atom].pointer ? 0 : tile ? PM_TILE : 1;
    if (tile)
      *roles &= ~(uint32_t)PM_ROLE_GROWS;
  }
}

double pm_own_trips(const pm_binder *b, uint32_t loop) {
  pm_shape shape;
  pm_shape_trips(&b->sizes.binding, loop, &shape);
  return shape.own_trips;
}

bool pm_counted_p(const pm_binder *b, uint32_t loop) {
  return b->analysis->loops[loop].trips && !b->analysis->loops[loop].trips->irregular;
}

uint32_t pm_first_unset(const pm_binder *b, uint32_t loop) {
  PM_EACH(symbol, b->growing[loop])
    if (pm_unset_p(b, *symbol) && b->sizes.symbols[*symbol].roles & PM_ROLE_GROWS)
      return *symbol;
  return 0;
}

/* Makes LOOP run TRIPS times, through a symbol if it can. */
static void set_trips(pm_binder *b, uint32_t loop, double trips, pm_origin origin) {
  const pm_loop_info *info = &b->analysis->loops[loop];
  uint32_t symbol = pm_counted_p(b, loop) && !info->early_exit ? pm_first_unset(b, loop) : 0;
  if (symbol) {
    double low = 0;
    for (double high = largest_value; low < high;) {
      double middle = b->sizes.binding.symbols[symbol] = floor((low + high) / 2);
      if (pm_own_trips(b, loop) >= trips - 1e-6)
        high = middle;
      else
        low = middle + 1;
    }
    b->sizes.binding.symbols[symbol] = low;
    b->sizes.symbols[symbol].origin = origin;
  }
  b->sizes.trips[loop].origin = origin;
  if (!symbol || pm_own_trips(b, loop) != trips)
    b->sizes.binding.trips[loop] = trips;
}

static bool settled_p(const pm_binder *b, uint32_t loop, bool by_constants) {
  if (!pm_counted_p(b, loop) || b->analysis->loops[loop].early_exit)
    return false;
  pm_indices symbols = pm_symbols_in(b, b->analysis->loops[loop].trips);
  PM_EACH(symbol, symbols)
    if (by_constants || !pm_known_origin_p(b->sizes.symbols[*symbol].origin) ||
        b->sizes.symbols[*symbol].origin == PM_FROM_PROFILE)
      return false;
  return true;
}

static void take_arguments(pm_binder *b, const pm_inputs *inputs) {
  const pm_nest *nest = b->analysis->nest;
  for (uint32_t i = 0; i < b->algebra->atoms.count; i++) {
    const pm_atom *atom = &b->algebra->atoms.at[i];
    const pm_size_input *input = atom->kind == PM_ATOM_SYMBOL && !atom->pointer
                                     ? pm_input_for_symbol(&inputs->sizes, nest, atom->name)
                                     : NULL;
    if (!input)
      continue;
    b->sizes.overridden |=
        b->sizes.symbols[i].origin == PM_DERIVED && b->sizes.binding.symbols[i] != input->value;
    b->sizes.binding.symbols[i] = input->value;
    b->sizes.symbols[i].origin = PM_FROM_ARGUMENT;
    b->sizes.listed |= input->listed;
  }
  for (uint32_t loop = 0; loop < nest->loops.count; loop++) {
    double trips = NAN;
    PM_EACH(input, inputs->sizes)
      if (pm_input_names_loop_p(input, &nest->loops.at[loop])) {
        trips = input->value;
        b->sizes.listed |= input->listed;
      }
    if (!isnan(trips) && !settled_p(b, loop, true))
      set_trips(b, loop, trips, PM_FROM_ARGUMENT);
  }
}

/* Whether the trips of LOOP follow from the values that are known so far. */
static bool determined_p(const pm_binder *b, uint32_t loop) {
  if (!pm_counted_p(b, loop))
    return false;
  pm_indices symbols = pm_symbols_in(b, b->analysis->loops[loop].trips);
  PM_EACH(symbol, symbols)
    if (pm_unset_p(b, *symbol))
      return false;
  return true;
}

static void take_derived_trips(pm_binder *b, const pm_derived *derived) {
  for (uint32_t loop = 0; loop < b->analysis->nest->loops.count; loop++) {
    double trips = derived->loops[loop].trips;
    if (b->sizes.trips[loop].origin != PM_NO_ORIGIN) {
      b->sizes.overridden |= !isnan(trips) && pm_own_trips(b, loop) != trips;
      continue;
    }
    bool determined = determined_p(b, loop);
    if (isnan(trips) || (determined && (b->sizes.overridden ||
                                        fabs(pm_own_trips(b, loop) - trips) <= same_trips * trips)))
      continue;
    if (trips > 1) {
      set_trips(b, loop, trips, PM_DERIVED);
    } else { /* too few to say anything about a symbol that other loops share */
      b->sizes.trips[loop].origin = PM_DERIVED;
      b->sizes.binding.trips[loop] = trips;
    }
  }
}

/* At other sizes, the arrays lie elsewhere and the caches hold something else. */
static void forget_surroundings(pm_binder *b) {
  pm_binding *binding = &b->sizes.binding;
  uint32_t loops = b->analysis->nest->loops.count;
  pm_derived_loop *entries = PM_NEW(b->arena, pm_derived_loop, loops);
  for (uint32_t loop = 0; loop < loops; loop++)
    entries[loop] = (pm_derived_loop){.trips = NAN,
                                      .calls = binding->entries[loop].calls,
                                      .observed = binding->entries[loop].observed};
  binding->entries = entries;
  binding->objects = NULL;
}

static bool given_p(const pm_binder *b, const pm_poly *poly) {
  pm_indices symbols = pm_symbols_in(b, poly);
  PM_EACH(symbol, symbols)
    if (pm_unset_p(b, *symbol))
      return false;
  return symbols.count > 0;
}

/* Of the sizes in `all ? n : first`, the one that the user has given is the one that counts. */
static void follow_given_choice(pm_binder *b, const pm_atom *choice) {
  bool first = given_p(b, choice->operands[1]);
  if (first == given_p(b, choice->operands[2]))
    return;
  pm_indices tested = pm_symbols_in(b, choice->operands[0]);
  pm_point point = {.symbols = b->sizes.binding.symbols};
  PM_EACH(symbol, tested)
    for (int value = 0; value <= 2 && pm_unset_p(b, *symbol); value++) {
      double before = b->sizes.binding.symbols[*symbol];
      b->sizes.binding.symbols[*symbol] = value;
      if ((pm_poly_evaluate(b->algebra, choice->operands[0], &point) != 0) != first) {
        b->sizes.binding.symbols[*symbol] = before;
        continue;
      }
      pm_poly_symbols(b->algebra, choice->operands[first ? 2 : 1], b->arena, &tested);
      PM_EACH(other, tested)
        if (pm_unset_p(b, *other))
          b->sizes.symbols[*other] = (pm_symbol){.origin = PM_ASSUMED, .unit = 1};
      return;
    }
}

static void take_profile(pm_binder *b) {
  for (uint32_t loop = 0; loop < b->analysis->nest->loops.count; loop++) {
    /* A test at the top is passed once more than the body. */
    double trips =
        b->analysis->nest->loops.at[loop].profile_passes - b->analysis->loops[loop].tests_first;
    if (trips >= 0 && b->sizes.trips[loop].origin == PM_NO_ORIGIN && !settled_p(b, loop, false))
      set_trips(b, loop, trips, PM_FROM_PROFILE);
  }
}

/* Returns the largest value of SYMBOL, up to MOST, for which BOUND of LOOP holds. */
static double largest_within(pm_binder *b, uint32_t symbol, uint32_t loop, const pm_bound *bound,
                             double most) {
  double *value = &b->sizes.binding.symbols[symbol];
  double low = 0;
  *value = most;
  if (pm_shape_maximum(&b->sizes.binding, loop, bound->index) < bound->elements)
    return most;
  for (most = pm_min(most, bound->elements * MAX_SIZE_PER_ELEMENT); low < most;) {
    *value = ceil((low + most) / 2);
    if (pm_shape_maximum(&b->sizes.binding, loop, bound->index) < bound->elements)
      low = *value;
    else
      most = *value - 1;
  }
  return low > 0 ? low : largest_value;
}

static void take_extents(pm_binder *b, uint32_t loop) {
  PM_EACH(symbol, b->growing[loop]) {
    if (!pm_unset_p(b, *symbol) || !(b->sizes.symbols[*symbol].roles & PM_ROLE_GROWS))
      continue;
    double before = b->sizes.binding.symbols[*symbol];
    double most = largest_value;
    for (uint32_t inner = loop; inner < b->analysis->loops[loop].end; inner++)
      PM_EACH(bound, b->analysis->loops[inner].bounds)
        most = pm_min(most, largest_within(b, *symbol, inner, bound, most));
    b->sizes.binding.symbols[*symbol] = most < largest_value ? most : before;
    if (most < largest_value) {
      b->sizes.symbols[*symbol].origin = PM_FROM_EXTENT;
      b->sizes.symbols[*symbol].roles |= PM_ROLE_SCALES;
      b->sizes.symbols[*symbol].most = most;
    }
  }
}

static pm_symbol *unknown_symbols(pm_arena *arena, uint32_t count) {
  pm_symbol *symbols = PM_NEW(arena, pm_symbol, count);
  for (uint32_t i = 0; i < count; i++)
    symbols[i] = (pm_symbol){.origin = PM_NO_ORIGIN, .unit = 1};
  return symbols;
}

/* A size taken from a declared extent is only its upper bound, and so a guess too. */
static const bool *find_guesses(const pm_binder *b) {
  bool *guessed = PM_NEW(b->arena, bool, b->algebra->atoms.count);
  for (uint32_t index = 1; index < b->algebra->atoms.count; index++) {
    const pm_atom *atom = &b->algebra->atoms.at[index];
    if (atom->kind == PM_ATOM_SYMBOL || atom->kind == PM_ATOM_DATA)
      guessed[index] = !pm_known_origin_p(b->sizes.symbols[index].origin);
    else if (atom->kind != PM_ATOM_FUNCTION)
      guessed[index] = atom->kind == PM_ATOM_CHOICE;
    for (int i = 0; i < 3 && atom->kind == PM_ATOM_FUNCTION && atom->operands[i]; i++)
      guessed[index] |= pm_guessed_p(guessed, atom->operands[i]);
  }
  return guessed;
}

bool pm_guessed_p(const bool *guessed, const pm_poly *poly) {
  for (uint32_t t = 0; t < poly->count; t++)
    for (int i = 0; i < PM_MAX_DEGREE && poly->terms[t].atoms[i]; i++)
      if (guessed[poly->terms[t].atoms[i]])
        return true;
  return false;
}

pm_sizes pm_bind_sizes(pm_arena *arena, const pm_analysis *analysis, const pm_inputs *inputs,
                       const pm_derived *derived, double line_bytes, double large_bytes) {
  uint32_t atoms = analysis->algebra.atoms.count;
  uint32_t loops = analysis->nest->loops.count;
  pm_binder b = {.arena = arena,
                 .analysis = analysis,
                 .algebra = &analysis->algebra,
                 .sizes = {.binding = {.analysis = analysis,
                                       .nest = analysis->nest,
                                       .symbols = PM_NEW(arena, double, atoms),
                                       .trips = PM_NEW(arena, double, loops),
                                       .arbitrary = PM_NEW(arena, bool, atoms),
                                       .given = inputs->sizes},
                           .symbols = unknown_symbols(arena, atoms),
                           .trips = unknown_symbols(arena, loops),
                           .has_pitches = PM_NEW(arena, bool, loops)},
                 .line_bytes = line_bytes,
                 .growing = PM_NEW(arena, pm_indices, loops)};
  for (uint32_t loop = 0; loop < loops; loop++) {
    b.sizes.binding.trips[loop] = NAN;
    if (pm_counted_p(&b, loop))
      find_roles(&b, loop);
  }
  set_defaults(&b);
  if (derived)
    pm_derive_symbols(&b, derived);
  take_arguments(&b, inputs);
  if (derived)
    take_derived_trips(&b, derived);
  if (derived && b.sizes.overridden)
    forget_surroundings(&b);
  PM_EACH(atom, analysis->algebra.atoms)
    if (atom->op == PM_OP_SELECT && !atom->varies && inputs->sizes.count)
      follow_given_choice(&b, atom);
  take_profile(&b);
  pm_assume_short_loops(&b);
  for (uint32_t loop = 0; loop < loops; loop++)
    take_extents(&b, loop);
  for (uint32_t atom = 0; atom < atoms; atom++)
    b.sizes.binding.arbitrary[atom] = b.algebra->atoms.at[atom].kind == PM_ATOM_SYMBOL &&
                                      pm_unset_p(&b, atom) && !b.sizes.symbols[atom].roles;
  pm_assume_the_rest(&b, large_bytes);
  b.sizes.binding.guessed = find_guesses(&b);
  return b.sizes;
}

pm_sizes pm_copy_sizes(pm_arena *arena, const pm_sizes *sizes) {
  pm_sizes copy = *sizes;
  const pm_binding *from = &sizes->binding;
  copy.binding.symbols = PM_DUPLICATE(arena, from->symbols, from->analysis->algebra.atoms.count);
  copy.binding.trips = PM_DUPLICATE(arena, from->trips, from->nest->loops.count);
  return copy;
}

pm_sizes pm_sizes_with(pm_arena *arena, const pm_sizes *sizes, uint32_t loop,
                       const pm_sizes *other) {
  const pm_analysis *analysis = sizes->binding.analysis;
  pm_sizes mixed = pm_copy_sizes(arena, sizes);
  pm_indices symbols = pm_symbols_of(arena, analysis, loop);
  PM_EACH(symbol, symbols)
    mixed.binding.symbols[*symbol] = other->binding.symbols[*symbol];
  for (int at = (int)loop; at >= 0; at = analysis->loops[at].parent)
    mixed.binding.trips[at] = other->binding.trips[at];
  return mixed;
}
