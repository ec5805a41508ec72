/* Between two uses of a line, each group of references sweeps a box of addresses: a piece.  A few
   of the reused lines, spread over the iteration space, serve as probes.  For each, the lines of
   all pieces that fall in its set are counted (sets.c), and that says whether it stays: its
   LRU stack distance within the set.

   A column of 100 doubles in rows of 4096 bytes puts 100 lines in one set of an L1 with 64 sets, so
   the next column finds none of them, though they fill a fifth of it.  Nine streams at one page
   offset put nine lines in one set of eight ways, and miss in every pass of the loop.

   The result is stated relative to an even load, so that a measured edge of the cache still holds
   where nothing crowds.  A piece counts as an even load if it is a run of a whole way or more, if
   it belongs to another loop, or if its shape or its distance from the probe rests on a guess.
   The order of the references within one pass is not known: those in one line miss once. */
#include "memory/conflicts.h"

#include "base/number.h"

#include <math.h>

enum {
  PROBES = 64,        /* for the reuses of one family in one window */
  ROUGH_PROBES = 6,   /* if its size is only assumed */
  MAX_COUNTS = 20000, /* probes times pieces in one window; later families share the result */
};
static const double negligible = 0.01;

typedef struct pm_piece {
  const pm_family *family;
  uint32_t dimension; /* it is a stretch of this one, with whole runs of those after it */
  pm_runs runs;       /* when it starts in the first iteration */
  double bytes;
  uint64_t frame;
} pm_piece;

/* Whether the addresses of FAMILY are what its strides say. */
static bool regular_p(const pm_family *family) {
  const pm_access *access = family->members->shape->access;
  return !access->address->approximate && !access->address->irregular && !access->nontemporal &&
         family->bytes[0] <= 2 * family->limit_bytes;
}

static double address_at(const pm_family *family, const double *position, uint32_t dimensions) {
  double address = 0;
  for (uint32_t d = 0; d < dimensions; d++)
    address += position[d] * family->strides[d];
  return address;
}

/* The piece of a group is what its last member touches until it is where the first one ends. */
static void add_piece(pm_arena *arena, const pm_layout *layout, pm_window *window,
                      const pm_family *family, const pm_group *group) {
  const pm_member *tail = group->end - 1;
  double length = window->length + group->first->time - tail->time;
  uint32_t along = layout->dimensions - 1;
  while (along > 0 && length > 1.5 * layout->time[along])
    along--;
  pm_axis *axes = PM_NEW(arena, pm_axis, layout->dimensions - along);
  bool guessed = group->first->shape->frame != tail->shape->frame;
  for (uint32_t d = along; d < layout->dimensions; d++) {
    double steps =
        d > along ? layout->trips[d]
                  : pm_min(round(length / layout->time[d + 1]), layout->trips[d] + group->halo[d]);
    axes[d - along] = (pm_axis){family->strides[d], steps};
    guessed |= steps > 1 && family->guessed >> d & 1;
  }
  double start =
      family->origin.address + group->offset + address_at(family, tail->lead, layout->dimensions);
  pm_runs runs =
      pm_runs_of(axes, layout->dimensions - along, group->width, start, layout->line_bytes);
  pm_alignment where = pm_box_start(layout, family, tail->lead, layout->dimensions);
  where.address = runs.start;
  double bytes = runs.number * pm_run_footprint(runs.bytes, where, layout->line_bytes);
  if (guessed)
    window->loose_bytes += bytes;
  else
    *PM_PUSH(arena, window->pieces) = (pm_piece){family, along, runs, bytes, tail->shape->frame};
}

static void cut_into_pieces(pm_arena *arena, const pm_layout *layout, pm_window *window) {
  window->cut = true;
  PM_EACH(family, layout->own)
    if (regular_p(family))
      for (pm_group group = {0}; pm_next_group(layout, family, window->length, &group);)
        add_piece(arena, layout, window, family, &group);
    else if (!family->members->shape->access->nontemporal)
      window->loose_bytes += pm_family_working_set(layout, family, window->length);
  PM_EACH(family, layout->others)
    window->loose_bytes += pm_family_working_set(layout, family, window->length);
}

static bool even_p(const pm_sets *sets, const pm_piece *piece) {
  return !piece->runs.count && piece->runs.bytes >= sets->period_bytes;
}

static double mean_load(const pm_sets *sets, const pm_window *window) {
  double bytes = window->loose_bytes;
  PM_EACH(piece, window->pieces)
    bytes += piece->bytes;
  return bytes / sets->period_bytes;
}

bool pm_contested_p(pm_arena *arena, const pm_layout *layout, const pm_sets *sets,
                    pm_window *window) {
  if (sets->period_bytes == 0 || !layout->dimensions)
    return false;
  if (!window->cut)
    cut_into_pieces(arena, layout, window);
  window->probes = 0;
  window->survivors = 0;
  double least = window->loose_bytes / sets->period_bytes;
  double extra = 0;
  PM_EACH(piece, window->pieces)
    if (even_p(sets, piece))
      least += piece->bytes / sets->period_bytes;
    else
      extra +=
          piece->runs.number * ceil((piece->runs.bytes + sets->line_bytes) / sets->period_bytes);
  double mean = mean_load(sets, window);
  return extra > 0 &&
         pm_survival(sets, least, mean) > pm_survival(sets, least + extra, mean) + negligible;
}

/* Sets POSITION to the start of a pass.  Successive PROBEs spread evenly, as the multiples of
   square roots of primes do. */
static void choose_position(const pm_layout *layout, uint32_t probe, double *position) {
  static const double primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
  for (uint32_t d = 0; d < layout->dimensions; d++) {
    double step = d == layout->inner ? layout->lanes : 1;
    double share = (probe + 1) * sqrt(primes[(layout->dimensions - 1 - d) % PM_COUNT_OF(primes)]);
    position[d] = floor((share - floor(share)) * floor(layout->trips[d] / step)) * step;
  }
}

/* Returns the load of the class of the line that MEMBER touches in the iteration PROBE, over a
   window that starts there or, from the dimension WHOLE on, at the start of a run. */
static double probe_load(const pm_layout *layout, const pm_sets *sets, const pm_window *window,
                         const pm_family *family, const pm_member *member, uint32_t whole) {
  double position[PM_MAX_DIMENSIONS];
  choose_position(layout, window->probes, position);
  double address = family->origin.address + member->residue - family->residue +
                   address_at(family, member->lead, layout->dimensions) +
                   address_at(family, position, layout->dimensions);
  double load = window->loose_bytes / sets->period_bytes;
  PM_EACH(piece, window->pieces)
    if (even_p(sets, piece) || piece->frame != member->shape->frame) {
      load += piece->bytes / sets->period_bytes;
    } else {
      uint32_t fixed = piece->dimension < whole ? piece->dimension + 1 : whole;
      load +=
          pm_class_load(sets, &piece->runs, address_at(piece->family, position, fixed), address);
    }
  return load;
}

static bool within_p(const pm_window *window, double time) {
  return time > window->shortest && time <= window->length;
}

/* Returns the dimension after a run of which, in WINDOW, FAMILY comes back to its lines: one more
   than the last if it does so after a pass, and -1 if it does not. */
static int return_dimension(const pm_layout *layout, const pm_window *window,
                            const pm_family *family) {
  if (window->shortest == 0) {
    double stride = fabs(family->strides[layout->inner]);
    /* What does not move is in a register. */
    return stride > 0 && stride < layout->line_bytes ? (int)layout->inner + 1 : -1;
  }
  for (uint32_t d = 0; d <= layout->inner; d++)
    if (within_p(window, layout->time[d]) &&
        (!d || family->bytes[d - 1] < (1 - negligible) * layout->trips[d - 1] * family->bytes[d]))
      return (int)d;
  return -1;
}

/* Returns the member whose lines are probed for the reuse of M in WINDOW, or NULL; sets *WHOLE. */
static const pm_member *reused(const pm_layout *layout, const pm_window *window,
                               const pm_family *family, const pm_member *m, int returns,
                               uint32_t *whole) {
  *whole = layout->inner + 1;
  if (m->gap <= pm_max(window->length, family->near))
    return m->gap > family->near && within_p(window, m->gap) ? m - 1 : NULL;
  *whole = returns >= 0 ? (uint32_t)returns : *whole;
  return returns >= 0 || within_p(window, m->provided) ? m : NULL;
}

/* Moves EVEN_SHARE towards 0 or 1 as far as SURVIVAL is from EVEN_SURVIVAL towards them. */
static double relative_share(double survival, double even_survival, double even_share) {
  if (survival < even_survival)
    return even_share * survival / even_survival;
  return survival > even_survival ? 1 - (1 - even_share) * (1 - survival) / (1 - even_survival)
                                  : even_share;
}

double pm_surviving_share(const pm_layout *layout, const pm_sets *sets, pm_window *window,
                          const pm_family *family, double even_share) {
  if (!regular_p(family))
    return even_share;
  int returns = return_dimension(layout, window, family);
  const pm_member *last = family->members + family->count;
  uint32_t whole;
  uint32_t reuses = 0;
  for (const pm_member *m = family->members; m < last; m++)
    reuses += reused(layout, window, family, m, returns, &whole) != NULL;
  if (!reuses)
    return NAN;
  double mean = mean_load(sets, window);
  uint32_t most = MAX_COUNTS / window->pieces.count + 1;
  double wanted = family->guessed_size ? ROUGH_PROBES : PROBES;
  uint32_t each = (uint32_t)pm_max(1, pm_min(wanted, (double)most / layout->own.count) / reuses);
  uint32_t probes = window->probes;
  double survivors = window->survivors;
  for (const pm_member *m = family->members; m < last; m++) {
    const pm_member *probe = reused(layout, window, family, m, returns, &whole);
    for (uint32_t i = 0; probe && i < each && window->probes < most; i++, window->probes++)
      window->survivors +=
          pm_survival(sets, probe_load(layout, sets, window, family, probe, whole), mean);
  }
  double survival = window->probes > probes
                        ? (window->survivors - survivors) / (window->probes - probes)
                        : survivors / probes;
  return relative_share(survival, pm_survival(sets, mean, mean), even_share);
}
