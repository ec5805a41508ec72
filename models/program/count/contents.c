/* The objects of a run, and what is known of their contents.

   A state of memory maps places to slots, and each object to a list of patches.  What none of them
   covers is as the object starts.  After `for (i = 0; i < 100; i++) row[i] = 5 * i; row[7] = 0;`
   there is a patch of 100 integers with a step of 5, and a later slot at offset 28. */
#include "program/count/counter.h"

#include <math.h>
#include <string.h>

enum { MAX_PATCHES = 160, WIDEST_SCALAR = 16 };

uint32_t pm_new_object(pm_counter *c, pm_object object) {
  if (c->holdings.count == PM_MAX_OBJECTS)
    return 0;
  c->fuel += 4;
  object.block_bytes = object.bytes;
  *PM_PUSH(c->arena, c->trace.objects) = object;
  PM_PUSH(c->work, c->holdings)->born_at = object.kind == PM_OBJECT_STATIC ? 0 : ++c->clock;
  return c->holdings.count - 1;
}

static uint32_t new_static(pm_counter *c, uint64_t key, pm_object object, int64_t unit,
                           const pm_variable *variable) {
  if (variable) {
    object.name = variable->name;
    object.bytes = (double)variable->bytes;
  }
  uint32_t made = pm_new_object(c, object);
  pm_holding *holding = &c->holdings.at[made];
  holding->variable = variable;
  holding->text = variable ? variable->text : NULL;
  holding->unit = unit;
  holding->zeroed = variable && !variable->unread;
  pm_map_set(c->work, &c->statics, key, made);
  return made;
}

pm_value pm_symbol_address(pm_counter *c, int64_t unit, const char *symbol) {
  uint32_t position = pm_resolve(c->linkage, unit, symbol);
  uint32_t object = pm_map_get(&c->statics, position);
  if (!object) {
    const pm_definition *found = &c->linkage->definitions.at[position];
    pm_object made = {found->function ? PM_OBJECT_CODE : PM_OBJECT_STATIC, symbol, NAN, NAN, 0};
    object = new_static(c, position, made, found->unit, found->variable);
    c->holdings.at[object].definition = position + 1;
    c->holdings.at[object].fed = !found->variable;
  }
  return pm_pointer(object, 0);
}

pm_value pm_literal_address(pm_counter *c, int64_t unit, const pm_variable *variable,
                            const char *text) {
  uint64_t key = variable ? (uintptr_t)variable : (uintptr_t)text;
  uint32_t object = pm_map_get(&c->statics, key);
  if (!object) {
    pm_object made = {.kind = PM_OBJECT_STATIC, .bytes = variable ? 0 : (double)strlen(text) + 1};
    object = new_static(c, key, made, unit, variable);
    c->holdings.at[object].text = variable ? variable->text : text;
    c->holdings.at[object].zeroed |= !variable;
  }
  return pm_pointer(object, 0);
}

void pm_clear_object(pm_counter *c, uint32_t object) {
  c->memory =
      pm_trie_remove(&c->writer, c->memory, pm_key_at(object, 0), pm_key_at(object, PM_PATCHES));
}

/* ---- Reading ---- */

static int64_t width_of(pm_type type) {
  return PM_TYPE_BYTES(type) ? PM_TYPE_BYTES(type) : 1;
}

/* Returns what a load of TYPE finds at OFFSET bytes into VALUE, which was stored as STORED. */
static pm_value reinterpret(pm_value value, pm_type stored, int64_t offset, pm_type type) {
  bool real = PM_TYPE_KIND(type) == PM_FLOAT;
  if (value.kind == PM_UNSET || (stored == type && !offset))
    return value;
  if (!pm_known_p(&value))
    return !stored || (!offset && width_of(stored) == width_of(type)) ? value
                                                                      : pm_blurred(value, 0);
  bool within = !stored || (offset >= 0 && offset + width_of(type) <= width_of(stored));
  if (within && !value.whole && !value.object && !pm_varies(&value) &&
      PM_TYPE_KIND(type) < PM_COMPLEX) {
    value.kind = real ? PM_REAL : PM_WHOLE;
    return value;
  }
  bool same_width = !offset && width_of(stored) == width_of(type);
  if (!within || !stored || real || value.kind == PM_REAL || PM_TYPE_KIND(type) >= PM_COMPLEX ||
      offset >= (int64_t)sizeof value.whole || (!same_width && (value.object || pm_varies(&value))))
    return pm_unknown_value(PM_IS_DATA);
  value.whole = value.object ? value.whole : pm_wrapped(value.whole >> 8 * offset, type);
  return value;
}

static const pm_datum *datum_at(const pm_holding *holding, int64_t offset) {
  const pm_datum *found = NULL;
  for (uint32_t low = 0, high = holding->variable ? holding->variable->data.count : 0;
       low < high;) {
    uint32_t middle = (low + high) / 2;
    if (holding->variable->data.at[middle].offset <= offset) {
      found = &holding->variable->data.at[middle];
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return found && found->offset > offset - width_of(found->type) ? found : NULL;
}

static pm_value first_content(pm_counter *c, uint32_t object, int64_t offset, pm_type type) {
  pm_holding holding = c->holdings.at[object];
  const pm_datum *datum = datum_at(&holding, offset);
  if (datum) {
    pm_value value = datum->symbol ? pm_symbol_address(c, holding.unit, datum->symbol)
                     : datum->text ? pm_literal_address(c, holding.unit, NULL, datum->text)
                                   : pm_constant(datum->type, datum->value);
    value.whole = value.object ? datum->value : value.whole;
    return reinterpret(value, datum->type, offset - datum->offset, type);
  }
  if (holding.text && (int64_t)strnlen(holding.text, (size_t)offset + 1) > offset) {
    int64_t bytes = 0;
    memcpy(&bytes, holding.text + offset, strnlen(holding.text + offset, sizeof bytes));
    return reinterpret(pm_int(bytes), PM_TYPE(PM_INT, sizeof bytes), 0, type);
  }
  if (holding.fed)
    return pm_unknown_value(PM_IS_INPUT | PM_IS_NAMELESS |
                            (width_of(type) >= (int64_t)sizeof(int32_t) ? PM_IS_RAW : 0));
  return holding.zeroed     ? reinterpret(pm_int(0), 0, 0, type)
         : holding.variable ? pm_unknown_value(PM_IS_DATA)
                            : (pm_value){0};
}

/* Whether an element of PATCH has a byte at OFFSET.  Then that lies *WITHIN bytes into it, and the
   element's value is *GAIN more than the first's. */
static bool covers_p(const pm_patch *patch, int64_t offset, int64_t *within, double *gain) {
  if (offset < patch->low || offset >= patch->high)
    return false;
  *within = offset - patch->low;
  *gain = 0;
  for (uint32_t axis = patch->stride_count; axis-- > 0;) {
    int64_t index = *within / patch->strides[axis].bytes;
    if (index >= patch->strides[axis].count)
      return false;
    *within -= index * patch->strides[axis].bytes;
    *gain += (double)index * patch->strides[axis].step;
  }
  return *within < patch->bytes;
}

/* Returns a slot that overlaps WIDTH bytes at OFFSET, and sets *START to its offset; or NULL. */
static pm_slot *overlapping(const pm_trie *memory, uint32_t object, int64_t offset, int64_t width,
                            int64_t *start) {
  uint64_t key = pm_key_at(object, offset >= WIDEST_SCALAR ? offset - WIDEST_SCALAR + 1 : 0);
  for (pm_slot *slot;
       (slot = pm_trie_next(memory, &key)) && key < pm_key_at(object, offset + width); key++) {
    *start = (int64_t)(key - pm_key_at(object, 0));
    if (*start + width_of(slot->type) > offset)
      return slot;
  }
  return NULL;
}

static bool addressable_p(int64_t offset) {
  return offset >= 0 && offset < PM_PATCHES - PM_MAX_TYPE_BYTES;
}

pm_source pm_peek(pm_counter *c, const pm_trie *memory, uint32_t object, int64_t offset,
                  pm_type type) {
  pm_source source = {.value = pm_unknown_value(PM_IS_DATA)};
  if (!addressable_p(offset))
    return source;
  int64_t start = offset, within;
  pm_slot *slot = pm_trie_get(memory, pm_key_at(object, offset));
  slot = slot ? slot : overlapping(memory, object, offset, width_of(type), &start);
  const pm_patches *patches = pm_trie_get(memory, pm_key_at(object, PM_PATCHES));
  double gain;
  for (uint32_t i = patches ? patches->count : 0;
       i-- > 0 && (!slot || patches->at[i]->stored_at > slot->stored_at);) {
    pm_patch *patch = patches->at[i];
    c->fuel += i % 8 == 7;
    if (!covers_p(patch, offset, &within, &gain))
      continue;
    pm_value value = patch->value;
    if (value.kind == PM_REAL)
      value.real += gain;
    else if (value.kind == PM_WHOLE && gain != 0)
      value.whole = (int64_t)((uint64_t)value.whole + (uint64_t)pm_nearest_whole(gain));
    if (pm_known_p(&value) && c->holdings.at[object].blurred)
      value.traits |= PM_IS_ESTIMATE;
    if (value.kind == PM_UNSET && c->holdings.at[object].fed)
      break;
    return (pm_source){reinterpret(value, patch->type, within, type), patch->stored_at, NULL,
                       patch};
  }
  if (slot)
    return (pm_source){reinterpret(slot->value, slot->type, offset - start, type), slot->stored_at,
                       slot, NULL};
  source.value = first_content(c, object, offset, type);
  return source;
}

pm_type pm_type_at(pm_counter *c, uint32_t object, int64_t offset) {
  pm_source source = pm_peek(c, c->memory, object, offset, PM_TYPE(PM_UINT, 1));
  int64_t within;
  double gain;
  if (source.slot)
    return pm_trie_get(c->memory, pm_key_at(object, offset)) ? source.slot->type : 0;
  if (source.patch)
    return covers_p(source.patch, offset, &within, &gain) && !within ? source.patch->type : 0;
  const pm_datum *datum = datum_at(&c->holdings.at[object], offset);
  return datum ? (datum->offset == offset) * datum->type
         : c->holdings.at[object].text && source.value.kind == PM_WHOLE ? PM_TYPE(PM_INT, 1)
                                                                        : 0;
}

/* ---- Writing ---- */

void pm_file_slot(pm_counter *c, uint64_t key, const pm_slot *slot) {
  uint64_t nodes = c->writer.nodes;
  pm_slot *copy = pm_reserve(c->work, 1, sizeof *copy);
  *copy = *slot;
  c->memory = pm_trie_set(&c->writer, c->memory, key, copy);
  c->fuel += 2 + (c->writer.nodes - nodes) / 2;
}

void pm_put(pm_counter *c, uint32_t object, int64_t offset, pm_slot slot) {
  if (!addressable_p(offset))
    return;
  const pm_slot *old = pm_trie_get(c->memory, pm_key_at(object, offset));
  int64_t start;
  while ((!old || width_of(old->type) < width_of(slot.type)) &&
         overlapping(c->memory, object, offset, width_of(slot.type), &start))
    c->memory =
        pm_trie_remove(&c->writer, c->memory, pm_key_at(object, start), pm_key_at(object, start));
  slot.stored_at = c->holdings.at[object].changed_at = ++c->clock;
  pm_file_slot(c, pm_key_at(object, offset), &slot);
}

static bool dense_p(const pm_patch *patch) {
  int64_t bytes = patch->bytes;
  for (uint32_t axis = 0; axis < patch->stride_count; axis++)
    bytes *= patch->strides[axis].count;
  return bytes == patch->high - patch->low;
}

static bool hides_p(const pm_patch *later, const pm_patch *earlier) {
  if (earlier->low < later->low || earlier->high > later->high)
    return false;
  bool part = earlier->low == later->low && earlier->bytes <= later->bytes &&
              earlier->stride_count <= later->stride_count;
  for (uint32_t axis = 0; part && axis < earlier->stride_count; axis++)
    part = earlier->strides[axis].bytes == later->strides[axis].bytes &&
           earlier->strides[axis].count <= later->strides[axis].count;
  return part || dense_p(later);
}

void pm_put_patch(pm_counter *c, uint32_t object, pm_patch patch) {
  if (patch.high <= patch.low || !addressable_p(patch.low))
    return;
  pm_holding *holding = &c->holdings.at[object];
  patch.stored_at = holding->changed_at = ++c->clock;
  patch.read_at = 0;
  if (dense_p(&patch))
    c->memory =
        pm_trie_remove(&c->writer, c->memory, pm_key_at(object, patch.low),
                       pm_key_at(object, (patch.high < PM_PATCHES ? patch.high : PM_PATCHES) - 1));
  const pm_patches *old = pm_trie_get(c->memory, pm_key_at(object, PM_PATCHES));
  if (!old && patch.value.kind == PM_UNSET && !holding->variable && !holding->zeroed)
    return;
  pm_patches *list = PM_NEW(c->work, pm_patches, 1);
  list->at = PM_NEW(c->work, pm_patch *, old ? old->count + 1 : 1);
  uint32_t least = 0;
  for (uint32_t i = 0; old && i < old->count; i++)
    if (!hides_p(&patch, old->at[i])) {
      list->at[list->count] = old->at[i];
      if (old->at[i]->high - old->at[i]->low < list->at[least]->high - list->at[least]->low)
        least = list->count;
      list->count++;
    }
  if (list->count == MAX_PATCHES) {
    memmove(&list->at[least], &list->at[least + 1], (--list->count - least) * sizeof *list->at);
    holding->blurred = true;
  }
  *(list->at[list->count++] = PM_NEW(c->work, pm_patch, 1)) = patch;
  c->memory = pm_trie_set(&c->writer, c->memory, pm_key_at(object, PM_PATCHES), list);
  c->fuel += 8 + list->count / 4;
}
