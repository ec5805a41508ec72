/* Evaluates the trip counts and addresses of a loop at given sizes.

   Where a trip count depends on outer counters, as in a triangle or a tile, its average is taken
   with two Gauss points for each such counter, which is exact up to cubics.  With i below 100 and j
   below i, the points are i = 49.5 - 28.9 and 49.5 + 28.9, and the loop over j has 49.5 trips.

   Strides are differences of the address around the centre of the iteration space, so that clamped,
   periodic and tiled subscripts need no rules of their own.  What happens only near the edges of
   that space is not seen. */
#include "workload/data/shape.h"

#include "analysis/weights.h"
#include "base/number.h"
#include "workload/data/irregular.h"

#include <math.h>

enum {
  MAX_SAMPLED_LEVELS = 5,
  STRIDE_SPAN = 24, /* iterations over which a stride with a division in it is averaged */
};
static const double most_trips = 1e15;

uint32_t pm_path_to(const pm_analysis *analysis, uint32_t loop, uint32_t path[PM_MAX_DEPTH]) {
  uint32_t count = analysis->nest->loops.at[loop].depth + 1;
  for (int at = (int)loop, i = (int)count - 1; i >= 0; at = analysis->loops[at].parent, i--)
    path[i] = (uint32_t)at;
  return count;
}

uint32_t pm_closed_loop(const pm_binding *binding, uint32_t loop) {
  if (!binding->entries || binding->entries[loop].calls)
    return 0;
  const pm_loop_info *loops = binding->analysis->loops;
  while (loops[loop].parent >= 0 && !binding->entries[loops[loop].parent].calls)
    loop = (uint32_t)loops[loop].parent;
  return loop;
}

typedef struct walk {
  const pm_binding *binding;
  uint32_t loops[PM_MAX_LEVELS]; /* by level */
  uint32_t levels;
  pm_levels sampled; /* the counters that some trip count depends on */
} walk;

static walk start_walk(const pm_binding *binding, uint32_t loop) {
  const pm_loop_info *loops = binding->analysis->loops;
  walk w = {.binding = binding, .levels = loops[loop].level + 1};
  for (int at = (int)loop; at >= 0; at = loops[at].parent) {
    for (uint32_t wheel = 0; wheel <= loops[at].wheels; wheel++)
      w.loops[loops[at].level - wheel] = (uint32_t)at;
    if (loops[at].trips && isnan(binding->trips[at]))
      w.sampled |= loops[at].trips->varies;
  }
  return w;
}

static double count_at(const pm_binding *binding, const pm_poly *trips, const pm_point *point) {
  double count = trips ? pm_poly_evaluate(&binding->analysis->algebra, trips, point) : 1;
  return count > 0 ? pm_min(count, most_trips) : 0;
}

static double level_trips(const walk *w, uint32_t level, const pm_point *point) {
  const pm_binding *binding = w->binding;
  const pm_loop_info *info = &binding->analysis->loops[w->loops[level]];
  if (info->level - level < info->wheels)
    return count_at(binding, info->wheel_trips[info->level - level], point);
  double trips = binding->trips[w->loops[level]];
  if (isnan(trips))
    trips = count_at(binding, info->trips, point);
  for (uint32_t wheel = 0; wheel < info->wheels; wheel++)
    trips /= pm_max(1, count_at(binding, info->wheel_trips[wheel], point));
  return trips;
}

/* Adds the iterations of LEVEL and those within it to TOTALS, for ENTRIES entries at POINT. */
static void sample(const walk *w, uint32_t level, pm_point point, double entries, int splits,
                   double *totals) {
  double trips = level_trips(w, level, &point);
  totals[level] += entries * trips;
  if (level + 1 == w->levels)
    return;
  double middle = pm_max(0, (trips - 1) / 2);
  bool split = w->sampled >> level & 1 && trips > 1 && splits < MAX_SAMPLED_LEVELS;
  double reach = split ? sqrt((trips * trips - 1) / 12) : 0;
  for (int side = 0; side <= (int)split; side++) {
    point.counters[level] = middle + (side ? reach : -reach);
    sample(w, level + 1, point, entries * trips / (split ? 2 : 1), splits + split, totals);
  }
}

void pm_shape_trips(const pm_binding *binding, uint32_t loop, pm_shape *shape) {
  walk w = start_walk(binding, loop);
  double totals[PM_MAX_LEVELS] = {0};
  *shape = (pm_shape){.levels = w.levels,
                      .own_trips = 1,
                      .centre = {.symbols = binding->symbols, .data = binding->data}};
  if (w.sampled)
    sample(&w, 0, shape->centre, 1, 0, totals);
  for (uint32_t level = 0; level < w.levels; level++) {
    double here = level_trips(&w, level, &shape->centre);
    const pm_poly *formula = binding->analysis->loops[w.loops[level]].trips;
    bool averaged = level && totals[level - 1] > 0 && formula && formula->varies;
    shape->trips[level] = averaged ? totals[level] / totals[level - 1] : here;
    shape->centre.counters[level] = pm_max(0, floor((here - 1) / 2));
    if (w.loops[level] == loop)
      shape->own_trips *= shape->trips[level];
  }
}

static double corner_maximum(const walk *w, const pm_poly *poly, uint32_t level, pm_point point,
                             int splits) {
  if (level == w->levels)
    return pm_poly_evaluate(&w->binding->analysis->algebra, poly, &point);
  double first = -INFINITY;
  if ((poly->varies | w->sampled) >> level & 1 && splits++ < MAX_SAMPLED_LEVELS)
    first = corner_maximum(w, poly, level + 1, point, splits);
  point.counters[level] = pm_max(0, level_trips(w, level, &point) - 1);
  return pm_max(first, corner_maximum(w, poly, level + 1, point, splits));
}

double pm_shape_maximum(const pm_binding *binding, uint32_t loop, const pm_poly *poly) {
  walk w = start_walk(binding, loop);
  return corner_maximum(&w, poly, 0, (pm_point){.symbols = binding->symbols, .data = binding->data},
                        0);
}

/* Whether a counter is inside a function, such as a quotient, somewhere in POLY. */
static bool stepwise_p(const pm_algebra *algebra, const pm_poly *poly, uint32_t level) {
  for (uint32_t t = 0; t < poly->count; t++)
    for (int i = 0; i < PM_MAX_DEGREE && poly->terms[t].atoms[i]; i++) {
      const pm_atom *atom = &algebra->atoms.at[poly->terms[t].atoms[i]];
      if (atom->kind == PM_ATOM_FUNCTION && atom->varies >> level & 1)
        return true;
    }
  return false;
}

static double stride_from(const pm_algebra *algebra, const pm_shape *shape, const pm_poly *address,
                          uint32_t level, double centre) {
  if (!(address->varies >> level & 1))
    return 0;
  bool stepwise = stepwise_p(algebra, address, level);
  double span = stepwise && shape->trips[level] > 2 * STRIDE_SPAN + 2 ? STRIDE_SPAN : 1;
  pm_point point = shape->centre;
  point.counters[level] += span;
  double forward = (pm_poly_evaluate(algebra, address, &point) - centre) / span;
  if (!stepwise || shape->centre.counters[level] < span)
    return isfinite(forward) ? forward : 0;
  /* One side may wrap around. */
  point.counters[level] -= 2 * span;
  double backward = (centre - pm_poly_evaluate(algebra, address, &point)) / span;
  double stride = fabs(forward) <= fabs(backward) ? forward : backward;
  return isfinite(stride) ? stride : 0;
}

double pm_shape_stride(const pm_binding *binding, const pm_shape *shape, const pm_poly *address,
                       uint32_t level) {
  const pm_algebra *algebra = &binding->analysis->algebra;
  return stride_from(algebra, shape, address, level,
                     pm_poly_evaluate(algebra, address, &shape->centre));
}

/* Returns the size of the array, or of the part that a subscript stays in: one such as `i % 64`, or
   one of 8 or 16 bits. */
static double limit_of(const pm_binding *binding, const pm_shape *shape, const pm_access *access) {
  const pm_algebra *algebra = &binding->analysis->algebra;
  double ring = access->bytes;
  for (uint32_t t = 0; t < access->address->count; t++) {
    const pm_term *term = &access->address->terms[t];
    double size = fabs(term->coefficient);
    bool moves = false;
    for (int i = 0; i < PM_MAX_DEGREE && term->atoms[i]; i++) {
      const pm_atom *atom = &algebra->atoms.at[term->atoms[i]];
      bool wraps = atom->op == PM_OP_MOD && !atom->operands[1]->varies;
      moves |= atom->varies != 0;
      uint32_t bytes = atom->kind == PM_ATOM_DATA ? PM_TYPE_BYTES(atom->type) : 0;
      size *= wraps ? pm_max(1, pm_poly_evaluate(algebra, atom->operands[1], &shape->centre))
              : bytes == 1 || bytes == 2 ? ldexp(1, 8 * (int)bytes) - 1
                                         : INFINITY;
    }
    ring += moves ? size : 0;
  }
  return access->object_bytes > 0 ? pm_min(ring, access->object_bytes) : ring;
}

/* Two addresses can be compared if they agree in all the terms that have no meaningful value.
   Indices that change along the levels OWN are local, and so all lead to the same place. */
static uint64_t array_of(const pm_binding *binding, const pm_access_shape *access, pm_levels own) {
  const pm_poly *address = access->access->address;
  uint64_t hash = access->object ? pm_hash_mix(0, access->object->object) : 0;
  for (uint32_t t = 0; t < address->count; t++)
    for (int i = 0; i < PM_MAX_DEGREE && address->terms[t].atoms[i]; i++) {
      uint32_t index = address->terms[t].atoms[i];
      const pm_atom *atom = &binding->analysis->algebra.atoms.at[index];
      if (!atom->pointer && atom->irregular & own)
        break;
      if (binding->derived && binding->derived[index] && (access->object || !atom->pointer))
        continue;
      if (atom->pointer || atom->irregular || binding->arbitrary[index]) {
        hash = pm_hash_mix(hash, pm_term_hash(&address->terms[t]));
        break;
      }
    }
  return hash;
}

static void find_frame(const pm_binding *binding, pm_access_shape *result) {
  const pm_algebra *algebra = &binding->analysis->algebra;
  const pm_poly *address = result->access->address;
  uint32_t base = pm_poly_base(algebra, address);
  for (const pm_term *term = address->terms; term < address->terms + address->count; term++) {
    pm_levels varies = 0;
    bool guessed = false;
    for (int i = 0; i < PM_MAX_DEGREE && term->atoms[i]; i++) {
      varies |= algebra->atoms.at[term->atoms[i]].varies;
      guessed |= binding->guessed[term->atoms[i]];
    }
    if (guessed && (term->atoms[0] != base || term->atoms[1] || varies)) {
      result->frame += pm_hash_bytes(pm_term_hash(term), &term->coefficient, sizeof(double));
      result->guessed |= varies;
    }
  }
}

static void find_object(const pm_binding *binding, uint32_t loop, pm_access_shape *result) {
  uint32_t base = pm_poly_base(&binding->analysis->algebra, result->access->address);
  const pm_derived_value *value = binding->objects[base];
  result->object = binding->derived[base] ? value : NULL;
  if (value && value->bytes > 0)
    result->limit_bytes = pm_min(result->limit_bytes, value->bytes);
  PM_EACH(reuse, binding->entries[pm_closed_loop(binding, loop)].reuses) {
    bool own = value && reuse->object == value->object;
    if (own || !reuse->object)
      result->reuse = reuse;
    if (own)
      break;
  }
}

double pm_shape_start(const pm_shape *shape, const pm_access_shape *access) {
  double start = access->centre;
  for (uint32_t level = 0; level < shape->levels; level++)
    start -= access->strides[level] * shape->centre.counters[level];
  return start;
}

pm_shape *pm_make_shape(pm_arena *arena, const pm_binding *binding, double line_bytes,
                        uint32_t loop) {
  const pm_algebra *algebra = &binding->analysis->algebra;
  const pm_loop_info *info = &binding->analysis->loops[loop];
  pm_shape *shape = pm_reserve(arena, 1, sizeof *shape);
  pm_shape_trips(binding, loop, shape);
  shape->accesses.at = PM_NEW(arena, pm_access_shape, info->accesses.count);
  PM_EACH(access, info->accesses) {
    pm_access_shape *result = &shape->accesses.at[shape->accesses.count++];
    double centre = pm_poly_evaluate(algebra, access->address, &shape->centre);
    result->access = access;
    result->weight = pm_access_weight(binding->nest, access);
    result->centre = isfinite(centre) ? centre : 0;
    result->limit_bytes = limit_of(binding, shape, access);
    if (binding->objects)
      find_object(binding, loop, result);
    result->array = array_of(binding, result, pm_own_levels(info));
    if (binding->guessed)
      find_frame(binding, result);
    for (uint32_t level = 0; level < shape->levels; level++)
      result->strides[level] = stride_from(algebra, shape, access->address, level, centre);
    if (access->address->irregular)
      pm_assume_irregular(binding, line_bytes, info, shape, result);
  }
  return shape;
}

pm_shapes pm_make_shapes(pm_arena *arena, const pm_binding *binding, double line_bytes,
                         uint32_t first, uint32_t end) {
  const pm_shape **by_loop = PM_NEW(arena, const pm_shape *, binding->nest->loops.count);
  for (uint32_t loop = first; loop < end; loop++)
    by_loop[loop] = pm_make_shape(arena, binding, line_bytes, loop);
  return (pm_shapes){*binding, line_bytes, by_loop, NULL};
}

const pm_block *pm_block_of(const pm_blocks *blocks, const pm_access_shape *access) {
  uint32_t position = blocks ? pm_map_get(&blocks->by_array, access->array) : 0;
  return position ? &blocks->all.at[position - 1] : NULL;
}
