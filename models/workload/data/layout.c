/* References with the same array and strides form a family.  The distance between two of them is
   written as a whole number of iterations of each loop, largest stride first, which tells how long
   after the first the second arrives at the same element: its gap.  In

       b[j][i] = a[j-1][i] + a[j][i-1] + a[j][i+1] + a[j+1][i]

   with n iterations to a row, the gaps in `a` are infinite, n - 1, 2 and n - 1.  In a window of t
   iterations, each member touches what it covers in min(t, gap) of them (windows.c).

   The loops beside this one add their data to every window that spans them, and may be the ones
   that bring its data in.  Only the nearest PM_MAX_NEIGHBOURS of their accesses are looked at. */
#include "workload/data/layout.h"

#include "base/number.h"
#include "workload/data/candidates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_JAM = 16,
  MAX_HALO = 16, /* iterations that the textbook model adds to make a row as long as its pitch */
};

static const double off_half = 0.6;

/* Dimension d runs through level `level[d]` in steps of `step[d]` iterations. */
typedef struct order {
  uint32_t level[PM_MAX_DIMENSIONS];
  double step[PM_MAX_DIMENSIONS];
} order;

typedef struct builder {
  pm_arena *arena;
  const pm_shapes *shapes;
  const pm_analysis *analysis;
  uint32_t loop;
  uint32_t first_level; /* those outside it are not seen */
  const pm_shape *shape;
  order order;
  pm_layout layout;
  uint32_t jammed, copies; /* each reference stands for so many iterations of that level */
  pm_gauge gauge;
  pm_candidate last_other; /* that of the last family among the others */
} builder;

typedef pm_candidate candidate;
typedef PM_ARRAY(candidate) candidates;

static void add_dimension(builder *b, uint32_t level, double step, double trips) {
  uint32_t d = b->layout.dimensions;
  if (trips <= 1 || d == PM_MAX_DIMENSIONS)
    return;
  b->order.level[d] = level;
  b->order.step[d] = step;
  b->layout.trips[d] = trips;
  b->layout.dimensions++;
}

/* Returns the level that the cores divide: the parallel one, else the outermost that moves. */
static uint32_t divided_level(const builder *b, const uint32_t *path, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t wheel = b->analysis->loops[path[i]].wheels + 1; wheel-- > 0;) {
      uint32_t level = b->analysis->loops[path[i]].level - wheel;
      if (b->shapes->binding.nest->loops.at[path[i]].flags & PM_LOOP_PARALLEL &&
          b->shape->trips[level] > 1)
        return level;
    }
  for (uint32_t level = b->first_level; level < b->shape->levels; level++)
    PM_EACH(access, b->shape->accesses)
      if (access->strides[level] != 0)
        return level;
  return 0;
}

/* Adds the loops over the blocks of the shape, and leaves the TRIPS within one block. */
static void add_blocks(builder *b, double *trips) {
  for (uint32_t level = b->shape->blocks_from; level < b->shape->levels; level++) {
    double block = b->shape->block[level];
    if (block > 0 && block < trips[level]) {
      add_dimension(b, level, block, trips[level] / block);
      trips[level] = block;
    }
  }
}

/* Orders the levels as the optimiser left them. */
static void order_dimensions(builder *b, double cores) {
  const pm_loop *loops = b->shapes->binding.nest->loops.at;
  uint32_t path[PM_MAX_DEPTH];
  uint32_t count = pm_path_to(b->analysis, b->loop, path);
  double trips[PM_MAX_LEVELS];
  memcpy(trips, b->shape->trips, sizeof trips);
  for (uint32_t level = 0; level < b->first_level; level++)
    trips[level] = 1;
  b->layout.divided = divided_level(b, path, count);
  trips[b->layout.divided] /= cores;
  bool permuted = true;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t other = loops[path[i]].runs_as;
    permuted &=
        !other || (loops[other - 1].depth < count && path[loops[other - 1].depth] == other - 1);
  }
  uint32_t jammed = 0;
  double jam = 1;
  for (uint32_t i = 0; i < count; i++) {
    const pm_loop *loop = &loops[path[i]];
    const pm_loop_info *info =
        &b->analysis->loops[permuted && loop->runs_as ? loop->runs_as - 1 : path[i]];
    double step = 1;
    if (b->analysis->loops[path[i]].level == b->shape->blocks_from)
      add_blocks(b, trips);
    if (loop->jam > 1 && loop->jam <= MAX_JAM && i + 1 < count && jam == 1 &&
        trips[info->level] >= loop->jam) {
      step = jam = loop->jam;
      jammed = info->level;
    }
    for (uint32_t level = info->level - info->wheels; level < info->level; level++)
      add_dimension(b, level, 1, trips[level]);
    add_dimension(b, info->level, step, trips[info->level] / step);
  }
  b->layout.inner = b->layout.dimensions ? b->layout.dimensions - 1 : 0;
  b->jammed = jammed;
  b->copies = b->layout.textbook ? 1 : (uint32_t)jam;
  add_dimension(b, jammed, 1, jam / b->copies);
}

/* Lengthens each dimension that stops just short of the next row. */
static void ignore_halos(builder *b) {
  for (uint32_t d = 0; d < b->layout.dimensions; d++) {
    double trips = b->layout.trips[d];
    double best = INFINITY;
    PM_EACH(access, b->shape->accesses)
      for (uint32_t level = 0; level < b->shape->levels; level++) {
        double stride = access->strides[b->order.level[d]] * b->order.step[d];
        double row = stride != 0 ? fabs(access->strides[level] / stride) : 0;
        if (row >= trips && row <= trips + pm_min(MAX_HALO, trips) && row > MAX_HALO)
          best = pm_min(best, row);
      }
    if (isfinite(best))
      b->layout.trips[d] = best;
  }
}

/* Finds how far the length of the innermost triangular loop strays from its average. */
static void find_spread(builder *b) {
  const pm_loop_info *loops = b->analysis->loops;
  int at = (int)b->loop;
  while (at >= 0 && !(loops[at].trips && loops[at].trips->varies && !loops[at].trips->irregular &&
                      isnan(b->shapes->binding.trips[at])))
    at = loops[at].parent;
  for (uint32_t d = 0; at >= 0 && d < b->layout.dimensions; d++)
    if (loops[at].trips->varies >> b->order.level[d] & 1) {
      b->layout.spread_to = b->layout.time[d + 1];
    } else if (b->order.level[d] == loops[at].level) {
      double longest = pm_shape_maximum(&b->shapes->binding, (uint32_t)at, loops[at].trips);
      b->layout.spread = pm_min(1, longest / b->shape->trips[loops[at].level] - 1);
      b->layout.spread_from = b->layout.time[d];
    }
}

static uint64_t hash_number(uint64_t hash, double number) {
  uint64_t bits;
  number += 0.0; /* minus zero */
  memcpy(&bits, &number, sizeof bits);
  return pm_hash_mix(hash, bits);
}

static uint64_t key_of(const candidate *c) {
  uint64_t key =
      pm_hash_mix(c->access->array, (uint64_t)c->shared << 1 | c->access->access->nontemporal);
  for (uint32_t level = 0; level < c->shape->levels; level++)
    key = hash_number(key, c->access->strides[level]);
  return key;
}

/* Adds to LIST, which has room for them, the accesses of SHAPE; no more than make it MOST. */
static void add_candidates(candidates *list, const pm_shape *shape, uint32_t shared,
                           uint32_t most) {
  for (uint32_t i = 0; shape && i < shape->accesses.count && list->count < most; i++, list->count++)
    list->at[list->count] = (candidate){&shape->accesses.at[i], shape, shared, list->count, 0};
}

/* Adds to LIST the copies that unroll-and-jam has made of each access in it. */
static void add_copies(builder *b, candidates *list) {
  for (uint32_t copy = 1, count = list->count; copy < b->copies; copy++)
    for (uint32_t i = 0; i < count; i++) {
      candidate moved = list->at[i];
      pm_access_shape *access = PM_NEW(b->arena, pm_access_shape, 1);
      *access = *moved.access;
      access->centre += copy * access->strides[b->jammed];
      access->frame += access->guessed >> b->jammed & 1 ? copy : 0;
      moved.access = access;
      moved.position = list->count;
      *PM_PUSH(b->arena, *list) = moved;
    }
}

/* Gathers in LIST the accesses of the other loops within TOP, those in the nearest common loop
 * first. */
static void gather_neighbours(builder *b, int top, candidates *list) {
  uint32_t done_first = b->loop;
  uint32_t done_end = b->loop + 1;
  for (int around = (int)b->loop; around >= top; around = b->analysis->loops[around].parent) {
    const pm_loop_info *info = &b->analysis->loops[around];
    while (list->count < PM_MAX_NEIGHBOURS &&
           (done_first > (uint32_t)around || done_end < info->end)) {
      if (done_first > (uint32_t)around)
        add_candidates(list, pm_shape_of(b->shapes, --done_first), info->level + 1,
                       PM_MAX_NEIGHBOURS);
      if (done_end < info->end)
        add_candidates(list, pm_shape_of(b->shapes, done_end++), info->level + 1,
                       PM_MAX_NEIGHBOURS);
    }
  }
}

static double stride_in(const builder *b, const candidate *c, uint32_t d) {
  uint32_t level = b->order.level[d];
  return level < c->shared ? c->access->strides[level] * b->order.step[d] : 0;
}

/* Writes OFFSET as iterations of the dimensions with these STRIDES, and returns what is left. */
static double decompose(const pm_layout *layout, const double *strides, double offset,
                        double *lead) {
  bool done[PM_MAX_DIMENSIONS] = {0};
  for (bool wider = false;; wider = true) {
    int widest = -1;
    for (uint32_t d = 0; d < layout->dimensions; d++)
      if (!done[d] && strides[d] != 0 && (widest < 0 || fabs(strides[d]) >= fabs(strides[widest])))
        widest = (int)d;
    if (widest < 0)
      return offset;
    done[widest] = true;
    double steps = offset / strides[widest];
    bool narrower = false;
    for (uint32_t d = 0; d < layout->dimensions; d++)
      narrower |= !done[d] && strides[d] != 0;
    /* The rows between those of a loop in steps of two must all fall to one side. */
    steps = layout->textbook || !narrower ? round(steps) : floor(steps + off_half);
    /* A dimension too short to reach so far leaves the offset to a narrower one, or to the residue
       if it is the distance to such a row. */
    bool passes_on = narrower || (wider && !layout->textbook);
    lead[widest] = passes_on && fabs(steps) >= layout->trips[widest] ? 0 : steps;
    offset -= lead[widest] * strides[widest];
  }
}

static double innermost_stride(const pm_layout *layout, const double *strides) {
  for (uint32_t d = layout->dimensions; d-- > 0;)
    if (strides[d] != 0)
      return fabs(strides[d]);
  return INFINITY;
}

static int compare_numbers(double a, double b) {
  return (a > b) - (a < b);
}

static int by_key(const void *a, const void *b) {
  const candidate *left = a;
  const candidate *right = b;
  if (left->key != right->key)
    return left->key < right->key ? -1 : 1;
  return compare_numbers(left->position, right->position);
}

static int by_node(const pm_member *a, const pm_member *b) {
  return compare_numbers(a->shape->access->node, b->shape->access->node);
}

static int by_residue(const void *a, const void *b) {
  int order = compare_numbers(((const pm_member *)a)->residue, ((const pm_member *)b)->residue);
  return order ? order : by_node(a, b);
}

static int by_time(const void *a, const void *b) {
  int order = compare_numbers(((const pm_member *)b)->time, ((const pm_member *)a)->time);
  return order ? order : by_node(a, b);
}

/* Most families have a few members, for which qsort is slow. */
static void sort_members(pm_member *members, uint32_t count,
                         int (*compare)(const void *, const void *)) {
  enum { FEW = 6 };
  if (count > FEW) {
    qsort(members, count, sizeof *members, compare);
    return;
  }
  for (uint32_t i = 1; i < count; i++)
    for (pm_member *m = members + i; m > members && compare(m - 1, m) > 0; m--) {
      pm_member later = m[-1];
      m[-1] = *m;
      *m = later;
    }
}

/* Returns the bytes that the first member of FAMILY touches in a run of DIMENSION. */
static double box_bytes(const pm_layout *layout, const pm_family *family, const candidate *other,
                        uint32_t dimension) {
  pm_axis axes[PM_MAX_AXES];
  uint32_t count = other ? pm_private_axes(other, axes) : 0;
  for (uint32_t d = dimension; d < layout->dimensions; d++)
    axes[count++] = (pm_axis){family->strides[d], layout->trips[d]};
  return pm_footprint_at(axes, count, family->width,
                         pm_box_start(layout, family, family->members->lead, dimension),
                         layout->line_bytes);
}

/* Finds where FAMILY, whose members are still in the order of their residues, lies in memory. */
static void locate_family(const builder *b, pm_family *family) {
  const pm_layout *layout = &b->layout;
  const pm_member *lowest = family->members;
  const pm_block *block = pm_block_of(b->shapes->blocks, lowest->shape);
  family->origin.address = pm_shape_start(b->shape, lowest->shape) + (block ? block->address : 0);
  family->guessed_size = block && block->guessed_size;
  family->guessed = 0;
  for (uint32_t d = 0; d < layout->dimensions; d++) {
    family->origin.address -= lowest->lead[d] * family->strides[d];
    family->guessed |= (lowest->shape->guessed >> b->order.level[d] & 1) << d;
  }
  bool known = block && !lowest->shape->frame && !lowest->shape->access->address->approximate;
  family->origin.grain = known ? pm_common_divisor(block->grain, layout->line_bytes) : 0;
  double stride = layout->dimensions ? fabs(family->strides[layout->inner]) : 0;
  double steps = stride > 0 ? ceil(layout->line_bytes / stride) - 1 : 0;
  family->near = pm_max(layout->pass, pm_min(steps, layout->trips[layout->inner] / 2) *
                                          layout->pass / layout->lanes);
}

/* Gives FAMILY, of the neighbour OTHER, the footprints of the one before if it has the same. */
static bool repeat_bytes(builder *b, pm_family *family, const candidate *other) {
  const pm_layout *layout = &b->layout;
  const pm_family *before =
      b->last_other.access ? &layout->others.at[layout->others.count - 1] : NULL;
  bool same =
      before && before->width == family->width && pm_same_private_axes_p(&b->last_other, other);
  for (uint32_t d = 0; same && d < layout->dimensions; d++)
    same = before->strides[d] == family->strides[d];
  if (same)
    memcpy(family->bytes, before->bytes, sizeof family->bytes);
  b->last_other = *other;
  return same;
}

static void finish_family(builder *b, pm_family *family, const candidate *other) {
  const pm_layout *layout = &b->layout;
  uint32_t last = layout->dimensions;
  if (!other && !layout->textbook)
    locate_family(b, family);
  sort_members(family->members, family->count, by_time);
  for (uint32_t m = 0; m < family->count; m++) {
    pm_member *member = &family->members[m];
    member->provided = INFINITY;
    member->gap = m ? member[-1].time - member->time : INFINITY;
    for (uint32_t d = 0; m && d < last; d++)
      if (fabs(member[-1].lead[d] - member->lead[d]) >= layout->trips[d])
        member->gap = INFINITY;
  }
  if (other && repeat_bytes(b, family, other))
    return;
  family->bytes[last] = box_bytes(layout, family, other, last);
  if (!other && last && family->strides[last - 1] != 0)
    family->bytes[last] = pm_min(family->bytes[last], fabs(family->strides[last - 1]));
  for (uint32_t d = last; d-- > 0;)
    family->bytes[d] = pm_max(family->bytes[d + 1], box_bytes(layout, family, other, d));
}

/* Returns the time of one iteration of the innermost of so many SHARED levels. */
static double shared_time(const builder *b, uint32_t shared) {
  uint32_t d = b->layout.dimensions;
  while (d > 0 && b->order.level[d - 1] >= shared)
    d--;
  return b->layout.time[d];
}

/* A walk across rows finds its neighbours within a row in the same line at once, not in a later run
   of an outer loop: such leads of MEMBER become part of its residue. */
static void fold_short_leads(const pm_layout *layout, const double *strides, pm_member *member) {
  for (uint32_t d = 0; d < layout->inner; d++)
    if (fabs(member->lead[d] * strides[d]) < layout->line_bytes) {
      member->residue += member->lead[d] * strides[d];
      member->lead[d] = 0;
    }
}

/* Makes families of the COUNT candidates at GROUP, which have the same array and strides. */
static void add_families(builder *b, const candidate *group, uint32_t count, bool own) {
  pm_layout *layout = &b->layout;
  pm_family family = {.limit_bytes = group->access->limit_bytes,
                      .from = own ? 0 : shared_time(b, group->shared) / 2};
  for (uint32_t d = 0; d < layout->dimensions; d++)
    family.strides[d] = stride_in(b, group, d);
  /* Residues within this reach share their lines. */
  double reach =
      own ? layout->line_bytes : pm_private_bytes(&b->gauge, group, group->access->access->bytes);
  bool across_lines = innermost_stride(layout, family.strides) > layout->line_bytes;
  pm_member *members = PM_NEW(b->arena, pm_member, count);
  for (uint32_t m = 0; m < count; m++) {
    double offset = group[m].access->centre - group->access->centre;
    members[m].shape = group[m].access;
    members[m].residue = across_lines && fabs(offset) < layout->line_bytes
                             ? offset
                             : decompose(layout, family.strides, offset, members[m].lead);
    if (across_lines && own && !layout->textbook)
      fold_short_leads(layout, family.strides, &members[m]);
    for (uint32_t d = 0; d < layout->dimensions; d++)
      members[m].time += members[m].lead[d] * layout->time[d + 1];
  }
  sort_members(members, count, by_residue);
  for (uint32_t first = 0, end = 0; first < count; first = end) {
    family.width = 0;
    family.residue = members[first].residue;
    do {
      double start = own ? members[end].residue - members[first].residue : 0;
      family.width = pm_max(family.width, start + members[end].shape->access->bytes);
    } while (++end < count && members[end].residue - members[end - 1].residue <
                                  reach + members[end - 1].shape->access->bytes - 1);
    family.members = members + first;
    family.count = end - first;
    finish_family(b, &family, own ? NULL : group);
    *(own ? PM_PUSH(b->arena, layout->own) : PM_PUSH(b->arena, layout->others)) = family;
  }
}

static void add_own_families(builder *b, candidates *list) {
  PM_EACH(c, *list)
    c->key = key_of(c);
  if (list->count > 1)
    qsort(list->at, list->count, sizeof *list->at, by_key);
  for (uint32_t first = 0, end = 0; first < list->count; first = end) {
    while (end < list->count && list->at[end].key == list->at[first].key)
      end++;
    add_families(b, list->at + first, end - first, true);
  }
}

/* Lets OTHER, an access of a neighbouring loop, bring in the data of FAMILY where it does.  Returns
   whether the family's own footprint covers it. */
static bool relate(builder *b, const candidate *other, pm_family *family) {
  const pm_layout *layout = &b->layout;
  double strides[PM_MAX_DIMENSIONS] = {0};
  uint32_t inner = 0;
  for (uint32_t d = 0; d < layout->dimensions; d++)
    if (b->order.level[d] < other->shared) {
      strides[d] = family->strides[d];
      inner = d + 1;
    }
  double theirs = pm_private_bytes(&b->gauge, other, other->access->access->bytes);
  double ours = pm_max(family->bytes[inner], layout->line_bytes);
  for (uint32_t d = 0; d < inner; d++)
    if (strides[d] != stride_in(b, other, d))
      return false;
  bool covered = false;
  for (pm_member *member = family->members; member < family->members + family->count; member++) {
    double lead[PM_MAX_DIMENSIONS] = {0};
    double apart = decompose(layout, strides, other->access->centre - member->shape->centre, lead);
    double time = 0;
    for (uint32_t d = 0; d < inner; d++)
      time += fabs(lead[d]) < layout->trips[d] ? lead[d] * layout->time[d + 1] : NAN;
    if (fabs(apart) > pm_max(ours, theirs) / 2 || isnan(time))
      continue;
    covered |= theirs <= 1.5 * ours;
    bool earlier =
        time > 0 || (time == 0 && other->access->access->node < member->shape->access->node);
    time = pm_max(time, layout->time[inner]);
    if (earlier && theirs >= ours / 1.5 && time <= member->provided) {
      member->provider_writes =
          other->access->access->write || (time == member->provided && member->provider_writes);
      member->provided = time;
    }
  }
  return covered;
}

/* Adds one family for the BYTES of all the resting neighbours that have so many SHARED levels. */
static void add_resting(builder *b, uint32_t shared, double bytes) {
  pm_member *whole = PM_NEW(b->arena, pm_member, 1);
  whole->gap = INFINITY;
  pm_family *family = PM_PUSH(b->arena, b->layout.others);
  *family = (pm_family){
      .members = whole, .count = 1, .limit_bytes = bytes, .from = shared_time(b, shared) / 2};
  for (uint32_t d = 0; d <= b->layout.dimensions; d++)
    family->bytes[d] = bytes;
}

static void add_moving(builder *b, const pm_neighbour_groups *groups, uint32_t nearest) {
  candidate group[PM_MAX_NEIGHBOURS];
  uint32_t count = 0;
  group[count++] = groups->list[nearest];
  for (uint32_t at = groups->lowest[nearest]; at; at = groups->next[at - 1])
    if (at - 1 != nearest)
      group[count++] = groups->list[at - 1];
  add_families(b, group, count, false);
}

static void add_other_families(builder *b, const candidate *list, uint32_t count) {
  pm_neighbour_groups groups = pm_group_neighbours(list, count);
  double resting[PM_MAX_LEVELS + 1] = {0}; /* bytes, by the levels that are shared */
  for (uint32_t i = 0; i < count; i++)
    if (groups.lowest[i] && pm_resting_p(&list[i]))
      resting[list[i].shared] += pm_resting_bytes(&b->gauge, &groups, i);
    else if (groups.lowest[i])
      add_moving(b, &groups, i);
  for (uint32_t shared = 0; shared <= PM_MAX_LEVELS; shared++)
    if (resting[shared] > 0)
      add_resting(b, shared, resting[shared]);
}

static void add_neighbours(builder *b, int top) {
  candidate room[PM_MAX_NEIGHBOURS];
  candidates all = {.at = room};
  uint32_t count = 0;
  gather_neighbours(b, top, &all);
  uint64_t arrays = 0; /* a bit for each of its own, which spares most of the comparisons */
  PM_EACH(family, b->layout.own)
    arrays |= UINT64_C(1) << family->members->shape->array % 64;
  PM_EACH(other, all) {
    bool covered = false;
    if (arrays >> other->access->array % 64 & 1)
      PM_EACH(family, b->layout.own)
        covered |=
            family->members->shape->array == other->access->array && relate(b, other, family);
    if (!covered)
      room[count++] = *other;
  }
  add_other_families(b, room, count);
}

pm_layout pm_lay_out(pm_arena *arena, const pm_shapes *shapes, uint32_t loop,
                     pm_layout_options options) {
  uint32_t closed = pm_closed_loop(&shapes->binding, loop);
  builder b = {.arena = arena,
               .shapes = shapes,
               .analysis = shapes->binding.analysis,
               .loop = loop,
               .first_level = pm_levels_outside(shapes->binding.analysis, closed),
               .shape = pm_shape_of(shapes, loop),
               .layout = {.line_bytes = shapes->line_bytes, .textbook = options.textbook},
               .gauge = {.line_bytes = shapes->line_bytes}};
  order_dimensions(&b, options.cores);
  if (options.textbook)
    ignore_halos(&b);
  b.layout.time[b.layout.dimensions] = b.copies;
  for (uint32_t d = b.layout.dimensions; d-- > 0;)
    b.layout.time[d] = b.layout.time[d + 1] * b.layout.trips[d];
  b.layout.lanes = pm_max(1, pm_min(options.lanes, floor(b.layout.trips[b.layout.inner])));
  b.layout.pass =
      b.layout.dimensions ? b.layout.lanes * b.layout.time[b.layout.inner + 1] : b.copies;

  uint32_t count = b.shape->accesses.count * b.copies;
  candidates own = {PM_NEW(arena, candidate, count), 0, count};
  add_candidates(&own, b.shape, b.shape->levels, count);
  add_copies(&b, &own);
  add_own_families(&b, &own);
  if (!own.count || options.alone)
    return b.layout;
  if (!options.textbook)
    find_spread(&b);
  add_neighbours(&b, (int)(options.top > closed ? options.top : closed));
  return b.layout;
}
