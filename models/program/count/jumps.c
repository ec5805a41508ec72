/* Goes from the end of one trial to the end of many like it, without interpreting them.

   A value with a slope moves on by that many steps.  A store whose address has a slope becomes a
   patch.  What one trial allocates and keeps becomes that many blocks.  After one trial of

       for (i = 0; i < 100; i++) { rows[i] = malloc(80); total += 10; }

   a jump by 100 leaves a total of 1000, one object of 8000 bytes, and a patch of 100 pointers into
   it with a step of 80.  A rough value is estimated from its last step if that is small, and is
   otherwise unknown. */
#include "program/count/runner.h"

#include <math.h>

enum {
  MAX_ADDITIONS = 1 << 22, /* of a real step, which round as the program's own do */
  MAX_ESTIMATED_STEP = 1 << 20,
};

typedef struct jump {
  pm_runner *r;
  pm_counter *c;
  const pm_tried *tried;
  pm_horizon count;
  uint32_t flags, depth, started_at;
  bool loses;
} jump;

static bool multiplied_p(const jump *j, uint32_t object) {
  const pm_holding *holding = &j->c->holdings.at[object];
  return j->count.count > 1 && holding->period && holding->born_at > j->started_at;
}

/* Returns VALUE as the last of the trials leaves it. */
static pm_value advance(const jump *j, pm_value value) {
  double step = pm_step_at(value.slopes, j->depth), further = j->count.count - 1;
  bool rough = value.rough >> j->depth & 1;
  value = pm_fixed(value, j->depth);
  if (rough && j->loses && !value.object)
    return pm_blurred(value, PM_IS_DATA);
  value.traits |= rough && j->loses ? PM_IS_ESTIMATE : 0;
  if (step == 0 || !pm_known_p(&value))
    return value;
  if (value.kind == PM_REAL)
    value.real += step * further;
  else
    value.whole = (int64_t)((uint64_t)value.whole + (uint64_t)pm_nearest_whole(step * further));
  value.rough |= j->count.rough;
  value.slopes = pm_mix_slopes(&j->c->tables, value.slopes, 1, j->count.slopes, step);
  if (j->flags & PM_JUMP_TO_END)
    pm_inherit(j->c, &value,
               &(pm_value){.traits = j->r->course.traits, .doubts = j->r->course.doubts});
  return value;
}

/* Returns START after COUNT additions of UNIT in the precision of TYPE. */
static double add_up(pm_counter *c, double start, double unit, double count, pm_type type) {
  c->fuel += (uint64_t)count / 32;
  for (uint32_t i = 0; i < (uint32_t)count; i++)
    start = PM_TYPE_BYTES(type) == sizeof(float) ? (float)(start + unit) : start + unit;
  return start;
}

static pm_value advance_variable(const jump *j, const pm_carried *variable) {
  pm_value after = pm_carried_value(j->c, variable), value = advance(j, after);
  double further = j->count.count - 1, additions = further * j->tried->gear->period;
  if (after.traits & PM_IS_FRESH && j->r->course.unsure) /* an option that may come again */
    return pm_fixed(after, j->depth);
  if (!pm_known_p(&after) || !pm_known_p(&variable->before))
    return value;
  if (value.kind == PM_REAL && variable->unit != 0 && !variable->misses &&
      additions <= MAX_ADDITIONS)
    value.real = add_up(j->c, after.real, variable->unit, additions, variable->type);
  if (value.kind == PM_WHOLE && !value.object)
    value.whole = pm_wrapped(value.whole, variable->type);
  value.rough |= pm_known_p(&value) && further > 0 ? variable->step_varies : 0;
  if (!j->loses || !variable->misses || !variable->moved)
    return value;
  if (multiplied_p(j, after.object)) /* the head of a list */
    return pm_unknown_value(PM_IS_DATA);
  if (after.object != variable->before.object)
    return value;
  double made = pm_amount(&after) - pm_amount(&variable->before);
  if (after.kind == PM_REAL || fabs(made) > MAX_ESTIMATED_STEP || further == 0)
    return pm_blurred(after, PM_IS_DATA);
  value = pm_fixed(after, j->depth);
  value.whole = pm_nearest_whole(pm_amount(&after) + made * further);
  value.traits = (value.traits & PM_INHERITED) | PM_IS_ESTIMATE;
  return value;
}

static void multiply_objects(const jump *j) {
  pm_counter *c = j->c;
  /* A loop that frees what it was entered with only replaces its blocks. */
  if (j->count.count == 1 || c->freed_at_birth < j->started_at)
    return;
  for (uint32_t at = j->tried->first_object; at < c->holdings.count; at++) {
    pm_object *object = &c->trace.objects.at[at];
    if (object->kind == PM_OBJECT_HEAP && !c->holdings.at[at].freed && object->block_bytes >= 1) {
      c->holdings.at[at].period = pm_nearest_whole(object->block_bytes);
      object->bytes *= j->count.count;
    }
  }
}

static void advance_patches(const jump *j, uint64_t key, const pm_patches *old) {
  pm_counter *c = j->c;
  pm_patches *list = NULL;
  bool stale = false;
  PM_EACH(object, j->r->stale)
    stale |= j->loses && *object == key >> PM_OFFSET_BITS;
  for (uint32_t i = 0; i < old->count; i++) {
    pm_patch patch = *old->at[i];
    if (patch.stored_at < j->started_at ||
        !(stale || (pm_varies(&patch.value) | patch.moving) >> j->depth))
      continue;
    patch.value = stale                          ? pm_blurred(patch.value, PM_IS_DATA)
                  : patch.moving >> j->depth & 1 ? pm_fixed(patch.value, j->depth)
                                                 : advance(j, patch.value);
    patch.moving &= (1U << j->depth) - 1;
    if (!list) {
      list = PM_NEW(c->work, pm_patches, 1);
      PM_APPEND(c->work, *list, *old);
    }
    *(list->at[i] = PM_NEW(c->work, pm_patch, 1)) = patch;
    c->fuel += 4;
  }
  if (list)
    c->memory = pm_trie_set(&c->writer, c->memory, key, list);
}

static void advance_memory(const jump *j) {
  pm_counter *c = j->c;
  uint32_t first = c->differences.count;
  pm_trie_compare(c->work, j->tried->memory, c->memory, &c->differences);
  for (uint32_t i = first; i < c->differences.count; i++) {
    pm_difference place = c->differences.at[i];
    if (place.after && (place.key & PM_PATCHES) == PM_PATCHES) {
      advance_patches(j, place.key, place.after);
    } else if (place.after) {
      pm_slot slot = *(const pm_slot *)place.after;
      bool moves = (pm_slope_depths(slot.moves) | slot.scatters) >> j->depth;
      if (!moves && !(pm_varies(&slot.value) >> j->depth))
        continue;
      slot.value = moves ? pm_fixed(slot.value, j->depth)
                   : multiplied_p(j, (uint32_t)(place.key >> PM_OFFSET_BITS))
                       ? pm_blurred(slot.value, PM_IS_DATA)
                       : advance(j, slot.value);
      slot.moves = pm_slopes_outside(slot.moves, j->depth);
      slot.scatters &= (1U << j->depth) - 1;
      pm_file_slot(c, place.key, &slot);
    }
  }
  c->differences.count = first;
}

/* Repeats PATCH as STRIDE says.  Returns false if the result has no such form. */
static bool repeat_p(pm_patch *patch, pm_stride stride) {
  pm_stride *last = patch->stride_count ? &patch->strides[patch->stride_count - 1] : NULL;
  int64_t extent = patch->high - patch->low;
  patch->high += stride.bytes * (stride.count - 1);
  if (!last && !patch->type && stride.bytes <= patch->bytes) {
    patch->bytes = patch->high - patch->low;
    return true;
  }
  if (last && stride.bytes == last->bytes * last->count &&
      stride.step == last->step * (double)last->count) {
    last->count *= stride.count;
    return true;
  }
  /* A walk along the columns puts the shorter stride second. */
  bool within = patch->stride_count == 1 && stride.bytes >= patch->bytes &&
                stride.bytes * (stride.count - 1) + patch->bytes <= last->bytes;
  if (patch->stride_count == PM_MAX_STRIDES || (stride.bytes < extent && !within))
    return false;
  patch->strides[patch->stride_count++] = within ? *last : stride;
  if (within)
    *last = stride;
  return true;
}

/* Makes SPREAD that of all the trials.  Returns false if it needs no more attention. */
static bool extend_p(const jump *j, pm_spread *spread) {
  pm_counter *c = j->c;
  pm_patch *patch = &spread->patch;
  uint32_t object = spread->address.object;
  double bytes = pm_step_at(spread->address.slopes, j->depth), further = j->count.count - 1;
  double step = pm_step_at(patch->value.slopes, j->depth);
  bool scatters = spread->address.rough >> j->depth & 1;
  if (scatters || fabs(bytes) * further >= PM_PATCHES) {
    pm_store(c, pm_blurred(spread->address, PM_IS_DATA), patch->type, patch->value);
    return false;
  }
  if (multiplied_p(j, patch->value.object))
    step += c->trace.objects.at[patch->value.object].bytes / j->count.count;
  pm_value first = pm_fixed(patch->value, j->depth);
  if (patch->value.rough >> j->depth & 1) {
    first = first.object ? first : pm_blurred(first, PM_IS_DATA);
    first.traits |= first.object ? PM_IS_ESTIMATE : 0;
  } else if (bytes < 0) {
    first = advance(j, patch->value);
  }
  patch->value = first;
  if (j->flags & PM_JUMP_ROUGHLY && pm_known_p(&first))
    patch->value.traits |= PM_IS_ESTIMATE;
  int64_t back = bytes < 0 ? (int64_t)(bytes * further) : 0;
  patch->low += back;
  patch->high += back;
  if (!repeat_p(patch, (pm_stride){(int64_t)fabs(bytes), (int64_t)j->count.count,
                                   bytes < 0 ? -step : step}))
    *patch = (pm_patch){pm_unknown_value(PM_IS_DATA), patch->low, patch->high,
                        patch->high - patch->low, .type = 0};
  patch->moving = pm_varies(&spread->address) & ((1U << j->depth) - 1);
  pm_put_patch(c, object, *patch);
  if ((j->count.slopes || j->count.rough) && pm_known_p(&patch->value))
    patch->value.traits |= PM_IS_ESTIMATE;
  return true;
}

static void extend_spreads(const jump *j) {
  pm_counter *c = j->c;
  uint32_t kept = j->tried->first_spread;
  for (uint32_t i = kept; i < c->spreads.count; i++) {
    pm_spread spread = c->spreads.at[i];
    bool stays = !c->holdings.at[spread.address.object].freed;
    if (stays && j->count.count > 1 && pm_varies(&spread.address) >> j->depth & 1)
      stays = extend_p(j, &spread);
    else
      spread.patch.value = advance(j, spread.patch.value);
    spread.address = pm_fixed(spread.address, j->depth);
    if (stays && pm_varies(&spread.address))
      c->spreads.at[kept++] = spread;
  }
  c->spreads.count = kept;
}

void pm_jump(pm_runner *r, const pm_tried *tried, pm_horizon count, uint32_t flags) {
  pm_counter *c = r->c;
  jump j = {r,
            c,
            tried,
            count,
            flags,
            tried->depth,
            c->trials[tried->depth].started_at,
            count.count > 1 || flags & PM_JUMP_LOSES};
  multiply_objects(&j);
  PM_EACH(variable, tried->gear->carried)
    pm_set_carried(c, variable, advance_variable(&j, variable));
  if (tried->memory != c->memory)
    advance_memory(&j);
  extend_spreads(&j);
  pm_repeat_visits(c, j.depth, count.count);
}
