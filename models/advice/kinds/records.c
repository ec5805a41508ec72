/* struct-of-arrays: gives each member of an array of records an array of its own.

   A loop that adds up one double of each 64-byte particle loads 64 bytes an iteration, and
   afterwards 8.  Its code is made anew, since it may then be vectorised without shuffles.

   A record is whatever a subscript or a pointer steps over in one go, so a[i][0] counts as well.
   A loop in steps of two does not, nor a walk down a column that an outer loop moves along. */
#include "advice/change/recode.h"

#include "base/number.h"

#include <math.h>

/* A longer record is taken for a row.  Two members that are both used are a complex number. */
enum { MAX_RECORD_BYTES = 1024, LEAST_MEMBERS = 3, MAX_ADDRESS_DEPTH = 6 };

typedef struct records {
  pm_wide_change change; /* the first figure of each array is the size of its records */
  pm_strings names;
  double all_bytes, used_bytes; /* of one record of each */
} records;

static bool constant_p(const pm_nest *nest, pm_ref ref, double size) {
  return nest->nodes.at[ref].op == PM_OP_CONST && fabs((double)nest->nodes.at[ref].value) == size;
}

/* Whether the address REF is that of an element of SIZE bytes, or a member of one. */
static bool steps_by_p(const pm_nest *nest, pm_ref ref, double size, int depth) {
  const pm_node *node = &nest->nodes.at[ref];
  if (depth > MAX_ADDRESS_DEPTH)
    return false;
  switch (node->op) {
  case PM_OP_INDEX:
    return constant_p(nest, node->c, size) || steps_by_p(nest, node->a, size, depth + 1);
  case PM_OP_MUL:
    return constant_p(nest, node->b, size);
  case PM_OP_PHI:
    return PM_TYPE_KIND(node->type) == PM_POINTER &&
           constant_p(nest, nest->nodes.at[node->b].b, size);
  case PM_OP_ADD:
  case PM_OP_CONVERT:
    return steps_by_p(nest, node->a, size, depth + 1) || steps_by_p(nest, node->b, size, depth + 1);
  default:
    return false;
  }
}

static bool whole_records_p(const pm_shape *shape, const pm_access_shape *access, double size) {
  for (uint32_t level = 0; level < shape->levels; level++)
    if (fmod(access->strides[level], size) != 0)
      return false;
  return true;
}

static double member_of(const pm_shape *shape, const pm_access_shape *access, double size) {
  double offset = fmod(pm_shape_start(shape, access), size);
  return offset >= 0 ? offset : offset < 0 ? offset + size : 0;
}

/* Returns the bytes that the loop uses of each record of the array of FIRST; 0 if it has none. */
static double used_bytes(const pm_subject *subject, const pm_access_shape *first, double size,
                         uint32_t *members) {
  const pm_nest *nest = subject->nest;
  pm_map seen = {0};
  double bytes = 0;
  PM_EACH(access, subject->shape->accesses) {
    if (access->array != first->array)
      continue;
    if (!whole_records_p(subject->shape, access, size) || access->access->address->irregular ||
        (access->strides[subject->level] != 0 &&
         !steps_by_p(nest, nest->nodes.at[access->access->node].a, size, 0)))
      return 0;
    uint64_t member = (uint64_t)member_of(subject->shape, access, size);
    bytes += pm_map_add(subject->arena, &seen, member) ? access->access->bytes : 0;
  }
  *members = seen.count;
  return bytes;
}

static records find_records(const pm_subject *subject) {
  records found = {0};
  pm_map tried = {0};
  PM_EACH(access, subject->shape->accesses) {
    double size = fabs(access->strides[subject->level]);
    if (size <= access->access->bytes || size > MAX_RECORD_BYTES || size != floor(size) ||
        access->guessed >> subject->level & 1 || !pm_map_add(subject->arena, &tried, access->array))
      continue;
    uint32_t members = 0;
    double used = used_bytes(subject, access, size, &members);
    if (used == 0 || (used >= size && members < LEAST_MEMBERS))
      continue;
    pm_change_object(subject->arena, &found.change, access)->bytes[0] = size;
    pm_add_array_name(subject->arena, &found.names, access->access->array);
    found.all_bytes += size;
    found.used_bytes += pm_min(used, size);
  }
  return found;
}

static void split_records(pm_variant *variant, const pm_wide_change *change, uint32_t loop) {
  pm_shape *shape = pm_edit_shape(variant, loop);
  PM_EACH(access, shape->accesses) {
    const pm_changed_object *array = pm_changed_object_of(change, access);
    if (!array || !whole_records_p(shape, access, array->bytes[0]))
      continue;
    double size = array->bytes[0];
    double member = member_of(shape, access, size);
    double start = pm_shape_start(shape, access) - member;
    double share = access->access->bytes / size;
    for (uint32_t level = 0; level < shape->levels; level++)
      access->strides[level] *= share;
    pm_start_access_at(shape, access, start * share);
    access->limit_bytes *= share;
    access->array = pm_hash_mix(access->array, (uint64_t)member);
  }
}

void pm_apply_member_arrays(const pm_subject *subject, const pm_wide_change *change,
                            pm_proposal *out) {
  if (!pm_feels_change_p(subject, change))
    return;
  pm_variant *variant = pm_unchanged(subject);
  for (uint32_t loop = 0; loop < subject->nest->loops.count; loop++)
    split_records(variant, change, loop);
  pm_place_again(variant, subject->inputs->placement);
  pm_recipe recipe = pm_recipe_as_compiled(subject);
  recipe.vectorised = pm_would_vectorise_p(subject, variant, false);
  bool recoded = recipe.vectorised && pm_recode(variant, &recipe);
  out->speedup =
      (recoded && !pm_waits_for_data_p(subject) ? pm_fair_cycles(subject) : subject->cycles) /
      pm_variant_cycles(variant);
  out->after = variant;
}

void pm_propose_member_arrays(const pm_subject *subject, pm_proposal *out) {
  records found = pm_leaf_p(subject) ? find_records(subject) : (records){0};
  if (!found.names.count)
    return;
  out->wide = found.change;
  pm_apply_member_arrays(subject, &found.change, out);
  const char *why = found.used_bytes < found.all_bytes
                        ? pm_format(subject->arena, "this loop uses %.0f of every %.0f bytes",
                                    found.used_bytes, found.all_bytes)
                        : "that needs fewer instructions";
  out->action = pm_format(subject->arena, "keep each member of %s in an array of its own, as %s",
                          pm_name_list(subject->arena, &found.names), why);
}
