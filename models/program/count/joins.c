/* What is known where two paths meet that parted on a test that could not be decided.

   After a test of data, only what both agree on is known.  After a test of input, one path is the
   way that the program takes by default, and the other sets a parameter.  In

       n = 100; if (argc > 1) n = atoi(argv[1]);

   n is what the user gives for it, and otherwise 100. */
#include "program/count/counter.h"

/* Returns when the input that VALUE rests on was read, if that was after SINCE; else 0. */
static uint32_t novelty(const pm_counter *c, const pm_value *value, uint32_t since) {
  const pm_named_gap *latest = pm_latest_input(c, value);
  if (value->traits & PM_IS_RAW && !pm_known_p(value))
    return UINT32_MAX;
  return latest && latest->read_at > since && !(value->traits & PM_IS_DATA) ? latest->read_at : 0;
}

/* Returns USUAL as the default of the parameter NAME, or without one of that which it will be. */
static pm_value by_default(pm_counter *c, pm_type type, pm_value usual, const char *name) {
  if (usual.traits & PM_IS_FRESH && !name)
    return usual;
  usual.traits |= PM_IS_USUAL;
  if (PM_TYPE_KIND(type) == PM_POINTER || usual.object)
    return usual;
  usual.traits = (usual.traits & PM_INHERITED) | PM_IS_RAW;
  return pm_receive(c, usual, name, type);
}

/* One path has just read INPUT, and the other has USUAL. */
static pm_value input_or_usual(pm_counter *c, pm_type type, pm_value input, pm_value usual) {
  const pm_named_gap *parameter = pm_latest_input(c, &input);
  /* A variable that merely starts as zero has no default. */
  bool set = usual.whole || usual.object || PM_TYPE_KIND(type) == PM_POINTER ||
             usual.traits & (PM_IS_LITERAL | PM_IS_FRESH | PM_IS_RAW);
  if ((parameter && parameter->origin == PM_PARAMETER_GIVEN) || !pm_known_p(&usual) || !set)
    return input;
  if (parameter && pm_latest_input(c, &usual) == parameter)
    return usual;
  return by_default(c, type, usual, parameter ? parameter->gap.name : NULL);
}

static pm_value after_input(pm_counter *c, pm_type type, pm_value a, const pm_path *first,
                            pm_value b, const pm_path *second, bool preset) {
  uint32_t since = first->parted_at < second->parted_at ? first->parted_at : second->parted_at;
  uint32_t old = novelty(c, &a, since), young = novelty(c, &b, since);
  if (old || young)
    return young >= old ? input_or_usual(c, type, b, a) : input_or_usual(c, type, a, b);
  if (!pm_known_p(&a) || !pm_known_p(&b)) {
    pm_value result = pm_known_p(&a) ? b : a;
    pm_inherit(c, &result, pm_known_p(&a) ? &a : &b);
    return a.object == b.object || !(a.object && b.object) ? result
                                                           : pm_unknown_value(result.traits);
  }
  bool guessed = first->unusual || second->unusual;
  if (guessed && !preset && a.traits & b.traits & PM_IS_LITERAL && !a.object)
    return PM_TYPE_KIND(type) == PM_BOOL ? pm_some_input() : pm_raw_input(c, NULL);
  pm_value usual = first->weight == 0 && second->weight > 0 &&
                           !(guessed && preset && b.traits & PM_IS_LITERAL && pm_parsing_p(c))
                       ? b
                       : a;
  if ((a.traits | b.traits) & PM_IS_LITERAL && !pm_varies(&usual))
    usual = by_default(c, type, usual, NULL);
  if (guessed && !(usual.traits & (PM_IS_FRESH | PM_IS_RAW)) && !pm_parsing_p(c))
    usual.doubts = pm_unite(&c->tables, usual.doubts, first->doubts);
  return usual;
}

static pm_value after_data(pm_counter *c, pm_value a, const pm_path *first, pm_value b,
                           const pm_path *second) {
  bool code = c->trace.objects.at[a.object].kind == PM_OBJECT_CODE;
  pm_value result = pm_unknown_value(PM_IS_DATA);
  if (a.object && a.object == b.object && pm_known_p(&a) != pm_known_p(&b))
    return pm_known_p(&a) ? b : a;
  if (!code && !a.object != !b.object && !pm_known_p(a.object ? &b : &a))
    return pm_blurred(a.object ? a : b, PM_IS_DATA | PM_IS_ESTIMATE);
  /* Of two pointers, the likelier stands for both. */
  if ((a.object || b.object) && !code) {
    result = !b.object || (a.object && first->weight >= second->weight) ? a : b;
    result.traits |= PM_IS_ESTIMATE;
  }
  result.doubts = pm_unite(&c->tables, a.doubts, b.doubts);
  return result;
}

pm_value pm_join_values(pm_counter *c, pm_type type, pm_value a, const pm_path *first, pm_value b,
                        const pm_path *second, bool preset) {
  if (a.kind == PM_UNSET || b.kind == PM_UNSET)
    return a.kind == PM_UNSET ? b : a;
  /* A default may happen to be the value that is assumed for its parameter. */
  bool chance = (a.traits ^ b.traits) & PM_IS_ASSUMED && (a.traits | b.traits) & PM_IS_FRESH;
  if (pm_known_p(&a) && pm_same_value_p(&a, &b) && !chance) {
    pm_value result =
        a.traits & (PM_IS_FRESH | PM_IS_RAW | PM_IS_USUAL) && !(b.traits & PM_IS_GIVEN) ? a : b;
    result.rough = a.rough | b.rough;
    return result;
  }
  return first->by_data || second->by_data ? after_data(c, a, first, b, second)
                                           : after_input(c, type, a, first, b, second, preset);
}

/* The patches that only one path has may not have been stored. */
static void join_patches(pm_counter *c, uint64_t key, const pm_patches *own,
                         const pm_patches *other, bool by_data) {
  pm_patches *list = PM_NEW(c->work, pm_patches, 1);
  pm_patches a = own ? *own : (pm_patches){0}, b = other ? *other : (pm_patches){0};
  for (uint32_t i = 0, j = 0; i < a.count || j < b.count; c->fuel++) {
    pm_patch *next = j == b.count || (i < a.count && a.at[i]->stored_at <= b.at[j]->stored_at)
                         ? a.at[i]
                         : b.at[j];
    bool in_a = i < a.count && a.at[i]->stored_at == next->stored_at;
    bool in_b = j < b.count && b.at[j]->stored_at == next->stored_at;
    i += in_a;
    j += in_b;
    if (in_a != in_b && by_data && pm_known_p(&next->value)) {
      pm_patch *copy = PM_NEW(c->work, pm_patch, 1);
      *copy = *next;
      copy->value.traits |= PM_IS_ESTIMATE;
      next = copy;
    }
    *PM_PUSH(c->work, *list) = next;
  }
  c->memory = pm_trie_set(&c->writer, c->memory, key, list);
}

static void join_slots(pm_counter *c, const pm_difference *place, const pm_path *into,
                       const pm_path *other) {
  uint32_t object = (uint32_t)(place->key >> PM_OFFSET_BITS);
  int64_t offset = (int64_t)(place->key & PM_PATCHES);
  const pm_slot *before = place->before, *after = place->after;
  pm_slot slot = !after || (before && before->stored_at > after->stored_at) ? *before : *after;
  pm_source a = pm_peek(c, into->memory, object, offset, slot.type);
  pm_source b = pm_peek(c, other->memory, object, offset, slot.type);
  /* An object that one path has freed is as the other has it. */
  if (c->holdings.at[object].freed && !(a.slot || a.patch))
    a.value.kind = PM_UNSET;
  if (c->holdings.at[object].freed && !(b.slot || b.patch))
    b.value.kind = PM_UNSET;
  /* A setting that only some lines of the input give has no default. */
  if ((a.value.kind == PM_UNSET || b.value.kind == PM_UNSET) && !into->by_data && !other->by_data &&
      (a.value.traits | b.value.traits) & PM_IS_LITERAL && PM_TYPE_KIND(slot.type) != PM_POINTER &&
      !c->holdings.at[object].freed && pm_parsing_p(c))
    a.value = b.value = pm_raw_input(c, NULL);
  uint32_t since = into->parted_at < other->parted_at ? into->parted_at : other->parted_at;
  slot.value =
      a.stored_at <= b.stored_at
          ? pm_join_values(c, slot.type, a.value, into, b.value, other, a.stored_at <= since)
          : pm_join_values(c, slot.type, b.value, other, a.value, into, b.stored_at <= since);
  slot.stored_at = ++c->clock;
  pm_file_slot(c, place->key, &slot);
}

void pm_join_paths(pm_counter *c, pm_path *into, const pm_path *other) {
  pm_trie *present = pm_keep_memory(c);
  uint32_t first = c->differences.count;
  pm_trie_compare(c->work, into->memory, other->memory, &c->differences);
  c->memory = into->memory;
  for (uint32_t i = first; i < c->differences.count; i++) {
    pm_difference place = c->differences.at[i];
    if ((place.key & PM_PATCHES) == PM_PATCHES)
      join_patches(c, place.key, place.before, place.after, into->by_data || other->by_data);
    else
      join_slots(c, &place, into, other);
  }
  c->differences.count = first;
  into->memory = pm_keep_memory(c);
  c->memory = present;
  into->weight += other->weight;
  into->doubts = pm_unite(&c->tables, into->doubts, other->doubts);
  into->by_data |= other->by_data;
  into->by_input |= other->by_input;
  into->unusual |= other->unusual;
  into->parted_at = other->parted_at < into->parted_at ? other->parted_at : into->parted_at;
}
