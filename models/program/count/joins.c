/* What is known where two paths meet that parted on a test that could not be decided.

   After a test of data, only what both agree on is known.  After a test of input, one path is the
   way that the program takes by default, and the other sets a parameter.  In

       n = 100; if (argc > 1) n = atoi(argv[1]);

   n is what the user gives for it, and otherwise 100. */
#include "program/count/counter.h"

static bool given_p(const pm_value *value) {
  return value->traits & PM_IS_FRESH && value->traits & PM_IS_GIVEN;
}

/* How surely VALUE is what the input has just said. */
static int novelty(const pm_value *value) {
  return value->traits & PM_IS_RAW && !pm_known_p(value) ? 2
         : value->traits & PM_IS_FRESH && (value->traits & PM_IS_ASSUMED || !pm_known_p(value))
             ? 1
             : 0;
}

/* Returns USUAL as the default of the parameter that INPUT is or will be. */
static pm_value by_default(pm_counter *c, pm_type type, pm_value usual, pm_value input) {
  const pm_named_gap *parameter = pm_parameter_of(c, &input);
  if (PM_TYPE_KIND(type) == PM_POINTER || usual.object)
    return usual;
  /* A variable that merely starts as zero has none. */
  if (novelty(&input) && !usual.whole && !(usual.traits & (PM_IS_LITERAL | PM_IS_FRESH | PM_IS_RAW)))
    return input;
  if (usual.traits & PM_IS_FRESH && !parameter)
    return usual;
  usual.traits = (usual.traits & PM_INHERITED) | PM_IS_RAW;
  return pm_receive(c, usual, parameter ? parameter->gap.name : NULL, type);
}

static pm_value after_input(pm_counter *c, pm_type type, pm_value a, const pm_path *first,
                            pm_value b, const pm_path *second) {
  if (given_p(&a) || given_p(&b))
    return !given_p(&a) || (given_p(&b) && pm_parameter_of(c, &b) >= pm_parameter_of(c, &a)) ? b : a;
  if (novelty(&a) || novelty(&b)) {
    pm_value input = novelty(&b) >= novelty(&a) ? b : a, usual = novelty(&b) >= novelty(&a) ? a : b;
    return pm_known_p(&usual) && !novelty(&usual) ? by_default(c, type, usual, input) : input;
  }
  if (!pm_known_p(&a) || !pm_known_p(&b)) {
    pm_value result = pm_known_p(&a) ? b : a;
    pm_inherit(c, &result, pm_known_p(&a) ? &a : &b);
    return result.object == (pm_known_p(&a) ? a.object : b.object) || !(a.object && b.object)
               ? result
               : pm_unknown_value(result.traits);
  }
  if ((a.traits ^ b.traits) & (PM_IS_GIVEN | PM_IS_ASSUMED) && (first->weight > 0) == (second->weight > 0))
    return a.traits & (PM_IS_GIVEN | PM_IS_ASSUMED) ? a : b;
  if (first->weight == 0 && second->weight > 0)
    return b;
  return b.traits & PM_IS_LITERAL && !pm_varies(&a) ? by_default(c, type, a, b) : a;
}

static pm_value after_data(pm_counter *c, pm_value a, const pm_path *first, pm_value b,
                           const pm_path *second) {
  bool code = c->trace.objects.at[a.object].kind == PM_OBJECT_CODE;
  pm_value result = pm_unknown_value(PM_IS_DATA);
  if (a.object && a.object == b.object && pm_known_p(&a) != pm_known_p(&b))
    return pm_known_p(&a) ? b : a;
  /* Of two pointers, the likelier stands for both. */
  if ((a.object || b.object) && !code) {
    result = !b.object || (a.object && first->weight >= second->weight) ? a : b;
    result.traits |= PM_IS_ESTIMATE;
  }
  result.doubts = pm_unite(&c->tables, a.doubts, b.doubts);
  return result;
}

pm_value pm_join_values(pm_counter *c, pm_type type, pm_value a, const pm_path *first, pm_value b,
                        const pm_path *second) {
  if (a.kind == PM_UNSET || b.kind == PM_UNSET)
    return a.kind == PM_UNSET ? b : a;
  if (pm_known_p(&a) && pm_same_value_p(&a, &b)) {
    pm_value result = a.traits & (PM_IS_FRESH | PM_IS_RAW) && !given_p(&b) ? a : b;
    result.rough = a.rough | b.rough;
    return result;
  }
  return first->by_data || second->by_data ? after_data(c, a, first, b, second)
                                           : after_input(c, type, a, first, b, second);
}

/* The patches that only one path has may not have been stored. */
static void join_patches(pm_counter *c, uint64_t key, const pm_patches *own,
                         const pm_patches *other, bool by_data) {
  pm_patches *list = PM_NEW(c->work, pm_patches, 1);
  pm_patches a = own ? *own : (pm_patches){0}, b = other ? *other : (pm_patches){0};
  for (uint32_t i = 0, j = 0; i < a.count || j < b.count; c->fuel++) {
    pm_patch *next =
        j == b.count || (i < a.count && a.at[i]->stored_at <= b.at[j]->stored_at) ? a.at[i] : b.at[j];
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
  slot.value = a.stored_at <= b.stored_at
                   ? pm_join_values(c, slot.type, a.value, into, b.value, other)
                   : pm_join_values(c, slot.type, b.value, other, a.value, into);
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
}
