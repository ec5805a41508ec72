/* Loads, stores and copies, at addresses that may change with the iteration or be unknown.

   Integers and pointers are followed everywhere.  Reals are too, but for those that a loop stores
   in a large object: they are the program's data.  A store through a pointer of which nothing is
   known changes nothing. */
#include "program/count/counter.h"

#include <math.h>

enum {
  SMALL_OBJECT = 4096,
  SMALL_COPY = 512,
  MAX_SLOTS_SEARCHED = 16,
  MAX_SLOTS_COPIED = 4096,
  MAX_READINGS = 1 << 16,
};

static bool real_p(pm_type type) {
  return PM_TYPE_KIND(type) == PM_FLOAT || PM_TYPE_KIND(type) == PM_COMPLEX;
}

static bool moves_p(const pm_value *address) {
  return address->kind != PM_WHOLE || address->slopes || address->rough;
}

void pm_forget_reals(pm_counter *c, uint32_t object, double low, double high) {
  pm_holding *holding = &c->holdings.at[object];
  bool first = holding->data_low == holding->data_high;
  holding->data_low = pm_nearest_whole(first ? low : fmin(low, (double)holding->data_low));
  holding->data_high = pm_nearest_whole(first ? high : fmax(high, (double)holding->data_high));
}

static bool data_p(const pm_counter *c, const pm_value *address, pm_type type) {
  const pm_holding *holding = &c->holdings.at[address->object];
  return real_p(type) &&
         ((moves_p(address) && !(c->trace.objects.at[address->object].bytes <= SMALL_OBJECT)) ||
          (address->whole >= holding->data_low && address->whole < holding->data_high));
}

/* The blocks of one object share their contents. */
static pm_value in_first_block(pm_counter *c, pm_value address) {
  int64_t period = c->holdings.at[address.object].period;
  if (period && address.whole >= 0) {
    address.whole %= period;
    for (const pm_slope *slope = address.slopes; slope; slope = slope->outer)
      if (fmod(slope->step, (double)period) == 0)
        address.slopes =
            pm_mix_slopes(&c->tables, address.slopes, 1,
                          pm_slope_of(&c->tables, slope->depth, slope->step, NULL), -1);
  }
  return address;
}

static void note_reading(pm_counter *c, const pm_value *address, pm_type type,
                         const pm_source *source) {
  pm_holding *holding = &c->holdings.at[address->object];
  uint32_t *read_at = source->slot    ? &source->slot->read_at
                      : source->patch ? &source->patch->read_at
                                      : &holding->read_at;
  bool moves = moves_p(address);
  bool logged =
      moves ? holding->logged_at >= c->called_at : source->slot && *read_at >= c->called_at;
  if (source->slot || pm_known_p(&source->value))
    *read_at = c->clock;
  if (logged || holding->born_at >= c->called_at || (!moves && source->stored_at >= c->called_at))
    return;
  holding->logged_at = moves ? c->clock : holding->logged_at;
  if (c->readings.count == MAX_READINGS)
    c->unlogged_at = c->clock;
  else
    *PM_PUSH(c->work, c->readings) =
        (pm_reading){source->value, address->object, moves ? 0 : source->stored_at, address->whole,
                     moves ? 0 : type};
}

void pm_read_again(pm_counter *c, const pm_reading *reading) {
  pm_value address = pm_pointer(reading->object, reading->offset);
  pm_source source = pm_peek(c, c->memory, reading->object, reading->offset, reading->type);
  address.rough = !reading->type;
  note_reading(c, &address, reading->type, &source);
}

/* Returns the offset up to which PATCH alone decides what follows OFFSET in OBJECT. */
static int64_t clear_until(const pm_counter *c, uint32_t object, int64_t offset,
                           const pm_patch *patch) {
  int64_t end = patch ? patch->high : PM_PATCHES;
  uint32_t since = patch ? patch->stored_at : 0;
  const pm_patches *patches = pm_trie_get(c->memory, pm_key_at(object, PM_PATCHES));
  for (uint32_t i = patches ? patches->count : 0; i-- > 0 && patches->at[i]->stored_at > since;)
    if (patches->at[i]->high > offset && patches->at[i]->low < end)
      end = patches->at[i]->low;
  uint64_t key = pm_key_at(object, offset);
  for (int searched = 0; end > offset; searched++, key++) {
    const pm_slot *slot = pm_trie_next(c->memory, &key);
    if (!slot || key >= pm_key_at(object, end < PM_PATCHES ? end : PM_PATCHES))
      break;
    if (slot->stored_at > since || searched == MAX_SLOTS_SEARCHED)
      end = (int64_t)(key - pm_key_at(object, 0));
  }
  return end;
}

/* Gives the value of SOURCE the slopes that follow from those of its ADDRESS, if it has any. */
static bool follow_p(pm_counter *c, const pm_value *address, pm_type type, pm_source *source,
                     bool steers) {
  const pm_patch *patch = source->patch;
  pm_holding *holding = &c->holdings.at[address->object];
  if (source->slot)
    return source->slot->moves == address->slopes && source->slot->scatters == address->rough;
  if (address->rough || (patch ? patch->stride_count > 1 : holding->variable || holding->text) ||
      (!steers && PM_TYPE_KIND(type) != PM_POINTER))
    return false;
  const pm_stride *stride = patch && patch->stride_count ? patch->strides : NULL;
  for (const pm_slope *slope = address->slopes; slope; slope = slope->outer)
    if (slope->step < 0 || (stride && fmod(slope->step, (double)stride->bytes) != 0))
      return false;
  if (steers) {
    int64_t end = clear_until(c, address->object, address->whole, patch);
    if (end <= address->whole)
      return false;
    pm_hold(c, (double)address->whole - (double)end, address->slopes, PM_BELOW_ZERO, -1);
    holding->scanned_at = c->clock;
    holding->scanned = address->whole;
  }
  if (stride)
    source->value.slopes = pm_mix_slopes(&c->tables, source->value.slopes, 1, address->slopes,
                                         stride->step / (double)stride->bytes);
  return true;
}

/* A table of a program's fields leads to other data in each iteration, so none stands for the next.
   It has no more such entries than the program has made objects. */
static void step_through_fields(pm_counter *c, const pm_value *address, pm_type type,
                                const pm_value *value) {
  enum { LEAST_FIELD_BYTES = 16 << 10 };
  const pm_slope *slope = pm_slopes_outside(address->slopes, c->depth);
  if (!slope || !value->object || !(c->trace.objects.at[value->object].bytes >= LEAST_FIELD_BYTES))
    return;
  int64_t offset = address->whole + pm_nearest_whole(slope->step);
  uint32_t next =
      offset < 0 ? 0 : pm_peek(c, c->memory, address->object, offset, type).value.object;
  if (next && next != value->object && !c->trials[slope->depth].sample)
    pm_limit(c, slope->depth, (pm_horizon){1, NULL, 0});
}

pm_value pm_load(pm_counter *c, pm_value address, pm_type type, bool steers) {
  pm_note_visit(c, &address, PM_TYPE_BYTES(type), false, false);
  if (!address.object)
    return pm_unknown_value(address.traits & PM_IS_INPUT && !(address.traits & PM_IS_DATA)
                                ? PM_IS_INPUT | PM_IS_NAMELESS
                                : PM_IS_DATA);
  if (data_p(c, &address, type))
    return pm_unknown_value(PM_IS_DATA);
  const pm_holding *holding = &c->holdings.at[address.object];
  if (address.whole >= holding->input_low && address.whole < holding->input_high)
    return pm_some_input();
  address = in_first_block(c, address);
  bool lost = address.kind != PM_WHOLE;
  address.whole = lost && address.whole < 0 ? 0 : address.whole;
  pm_source source = pm_peek(c, c->memory, address.object, address.whole, type);
  note_reading(c, &address, type, &source);
  if (source.value.kind == PM_UNSET) /* a text that no followed routine has written */
    return PM_TYPE_BYTES(type) == 1 && !(c->trace.objects.at[address.object].bytes > SMALL_OBJECT)
               ? pm_some_input()
               : pm_unknown_value(PM_IS_DATA);
  if (!pm_known_p(&source.value) && PM_TYPE_KIND(type) == PM_POINTER && !moves_p(&address) &&
      !source.stored_at && c->holdings.at[address.object].foreign) {
    source.value = pm_pointer(pm_new_object(c, (pm_object){PM_OBJECT_STATIC, .bytes = NAN}), 0);
    c->holdings.at[source.value.object].fed = c->holdings.at[source.value.object].foreign = true;
    pm_put(c, address.object, address.whole, (pm_slot){.value = source.value, .type = type});
  }
  if (!pm_known_p(&source.value))
    return source.value;
  if (lost &&
      (!source.value.object || c->trace.objects.at[source.value.object].kind == PM_OBJECT_CODE))
    return pm_unknown_value(address.traits & PM_IS_DATA ? PM_IS_DATA
                                                        : PM_IS_INPUT | PM_IS_NAMELESS);
  if (lost) /* any row of a table is like the first */
    source.value.traits |= PM_IS_ESTIMATE;
  else if (moves_p(&address) && !follow_p(c, &address, type, &source, steers)) {
    source.value.rough |= pm_varies(&address);
    step_through_fields(c, &address, type, &source.value);
  }
  source.value.traits |= address.traits & (PM_IS_ESTIMATE | PM_IS_USUAL);
  return source.value;
}

/* Notes a store of PATCH, which has no strides yet, for the trials that its ADDRESS changes in. */
static void spread(pm_counter *c, const pm_value *address, pm_patch patch) {
  const pm_holding *holding = &c->holdings.at[address->object];
  uint32_t depths = pm_varies(address) & ((1U << c->depth) - 1);
  if (!depths)
    return;
  /* In a[i + 1] = a[i] + 3, what was read is about to change. */
  double ahead = (double)address->whole - (double)holding->scanned;
  if (holding->scanned_at >= c->trials[31 - __builtin_clz(depths)].started_at && address->slopes &&
      fabs(ahead) >= fabs(address->slopes->step) && pm_known_p(&patch.value))
    patch.value.rough |= depths;
  if (pm_known_p(&patch.value))
    c->lossy |= depths & (patch.value.rough | address->rough);
  *PM_PUSH(c->work, c->spreads) = (pm_spread){*address, patch};
  c->fuel += 2;
}

static pm_patch patch_at(int64_t low, int64_t bytes, pm_type type, pm_value value) {
  return (pm_patch){.value = value, .low = low, .high = low + bytes, .bytes = bytes, .type = type};
}

/* A store at an unknown index may have hit any element from the known part of its offset on. */
static void store_somewhere(pm_counter *c, const pm_value *address, pm_value value) {
  int64_t low = address->whole > 0 && address->whole < PM_PATCHES ? address->whole : 0;
  pm_source there = pm_peek(c, c->memory, address->object, low, PM_TYPE(PM_UINT, 1));
  if (value.object || (there.patch && there.patch->high == PM_PATCHES && !there.patch->type &&
                       there.value.kind == PM_UNKNOWN &&
                       clear_until(c, address->object, low, there.patch) == PM_PATCHES))
    return;
  pm_put_patch(c, address->object,
               patch_at(low, PM_PATCHES - low, 0,
                        pm_by_input_p(address) ? pm_some_input() : pm_unknown_value(PM_IS_DATA)));
}

void pm_store(pm_counter *c, pm_value address, pm_type type, pm_value value) {
  bool data = address.object && data_p(c, &address, type);
  pm_note_visit(c, &address, PM_TYPE_BYTES(type), true, data);
  if (!address.object) {
    if (value.traits & (PM_IS_RAW | PM_IS_FRESH) && address.kind == PM_UNKNOWN)
      pm_lose_input(c);
    return;
  }
  if (data)
    return;
  address = in_first_block(c, address);
  if (address.kind != PM_WHOLE) {
    if (real_p(type))
      pm_forget_reals(c, address.object, (double)address.whole, PM_PATCHES);
    else
      store_somewhere(c, &address, value);
    return;
  }
  if (address.whole < 0 || address.whole >= PM_PATCHES)
    return;
  if (c->holdings.at[address.object].period && pm_known_p(&value))
    value.traits |= PM_IS_ESTIMATE;
  pm_put(
      c, address.object, address.whole,
      (pm_slot){.value = value, .type = type, .moves = address.slopes, .scatters = address.rough});
  spread(c, &address, patch_at(address.whole, PM_TYPE_BYTES(type), type, value));
}

static double length_of(const pm_value *bytes) {
  return bytes->kind == PM_WHOLE && !bytes->object && bytes->whole >= 0 ? (double)bytes->whole
                                                                        : NAN;
}

void pm_fill(pm_counter *c, pm_value address, pm_value bytes, pm_value value) {
  double length = length_of(&bytes);
  pm_note_visit(c, &address, length, true, false);
  if (!address.object || length == 0)
    return;
  address = in_first_block(c, address);
  if (address.kind != PM_WHOLE || address.whole < 0 || address.whole >= PM_PATCHES) {
    store_somewhere(c, &address, value);
    return;
  }
  pm_patch patch = patch_at(address.whole,
                            (int64_t)fmin(length, (double)(PM_PATCHES - address.whole)), 0, value);
  patch.moving = pm_varies(&address);
  pm_put_patch(c, address.object, patch);
  spread(c, &address, patch);
}

/* Returns what the bytes at FROM hold where they hold no scalar of their own. */
static pm_value background_of(pm_counter *c, const pm_value *from, int64_t length) {
  pm_type byte = PM_TYPE(PM_UINT, 1);
  pm_value found = {0};
  for (int64_t at = 0; at<length; at += length> SMALL_COPY ? length / 4 : 4) {
    pm_source source = pm_peek(c, c->memory, from->object, from->whole + at, byte);
    if (source.slot || (source.patch && source.patch->type) ||
        (!source.patch && source.value.whole))
      continue;
    note_reading(c, from, 0, &source);
    if (found.kind && source.value.kind && !pm_same_value_p(&found, &source.value))
      return pm_unknown_value(PM_IS_DATA);
    found = source.value.kind ? source.value : found;
  }
  found.traits &= ~PM_IS_LITERAL;
  return found;
}

typedef struct scalar {
  int64_t offset;
  pm_type type;
  pm_value value;
} scalar;

static void copy_few(pm_counter *c, pm_value to, pm_value from, int64_t length) {
  scalar found[SMALL_COPY];
  uint32_t count = 0;
  int64_t covered = 0;
  for (int64_t at = 0; at < length; c->fuel++) {
    pm_type type = pm_type_at(c, from.object, from.whole + at);
    int64_t width = PM_TYPE_BYTES(type);
    if (width && at + width <= length) {
      found[count++] =
          (scalar){at, type, pm_load(c, pm_offset(c, from, 1, pm_int(at)), type, false)};
      covered += width;
    }
    at += width ? width : 4 - at % 4;
  }
  if (covered < length)
    pm_fill(c, to, pm_int(length), background_of(c, &from, length));
  for (uint32_t i = 0; i < count; i++)
    pm_store(c, pm_offset(c, to, 1, pm_int(found[i].offset)), found[i].type, found[i].value);
}

static void copy_many(pm_counter *c, pm_value to, pm_value from, int64_t length) {
  const pm_trie *before = pm_keep_memory(c);
  const pm_patches *patches = pm_trie_get(before, pm_key_at(from.object, PM_PATCHES));
  const pm_variable *variable = c->holdings.at[from.object].variable;
  int64_t shift = to.whole - from.whole, end = from.whole + length;
  bool whole = !variable || !variable->data.count;
  for (uint32_t i = 0; patches && i < patches->count; i++)
    whole &= !patches->at[i]->type || patches->at[i]->high <= from.whole ||
             patches->at[i]->low >= end ||
             (patches->at[i]->low >= from.whole && patches->at[i]->high <= end);
  pm_fill(c, to, pm_int(length),
          whole ? background_of(c, &from, length) : pm_unknown_value(PM_IS_DATA));
  for (uint32_t i = 0; patches && i < patches->count; i++) {
    pm_patch patch = *patches->at[i];
    if (patch.low < from.whole || patch.high > end)
      continue;
    patches->at[i]->read_at = c->clock;
    patch.low += shift;
    patch.high += shift;
    pm_put_patch(c, to.object, patch);
  }
  uint64_t key = pm_key_at(from.object, from.whole);
  pm_slot *slot;
  for (int copied = 0; (slot = pm_trie_next(before, &key)) && key < pm_key_at(from.object, end);
       key++) {
    int64_t offset = (int64_t)(key - pm_key_at(from.object, 0));
    if (++copied > MAX_SLOTS_COPIED) {
      pm_fill(c, pm_pointer(to.object, offset + shift), pm_int(end - offset),
              pm_unknown_value(PM_IS_DATA));
      break;
    }
    slot->read_at = c->clock;
    if (pm_peek(c, before, from.object, offset, slot->type).slot)
      pm_put(c, to.object, offset + shift, (pm_slot){.value = slot->value, .type = slot->type});
  }
  c->unlogged_at = c->clock;
}

void pm_copy(pm_counter *c, pm_value to, pm_value from, pm_value bytes) {
  double length = length_of(&bytes);
  pm_note_visit(c, &from, length, false, false);
  if (from.object)
    from = in_first_block(c, from);
  const pm_holding *origin = &c->holdings.at[from.object];
  bool data = from.object && (double)origin->data_low < (double)from.whole + length &&
              origin->data_high > from.whole;
  bool placed = to.object && from.object && from.kind == PM_WHOLE && to.kind == PM_WHOLE &&
                from.whole >= 0 && to.whole >= 0 &&
                fmax((double)from.whole, (double)to.whole) + length < PM_PATCHES;
  if (placed && length <= SMALL_COPY && (!data || 4 * length <= SMALL_COPY)) {
    pm_note_visit(c, &to, length, true, false);
    copy_few(c, to, from, bytes.whole);
    if (data)
      pm_forget_reals(c, to.object, (double)to.whole, (double)to.whole + length);
  } else if (placed && !data && !moves_p(&to) && !moves_p(&from)) {
    copy_many(c, to, from, bytes.whole);
  } else {
    bool input = from.object ? origin->fed : from.traits & PM_IS_INPUT;
    pm_fill(c, to, bytes, pm_unknown_value(input ? PM_IS_INPUT | PM_IS_NAMELESS : PM_IS_DATA));
  }
}
