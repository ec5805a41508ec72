/* add-restrict: declares the pointers of a scalar loop restrict, so that what does not change stays
   in registers, and the loop is vectorised if only possible overlap was in the way.  In
   *sum += a[i], 2 loads and a store become one load.

   GCC tests for overlap at run time where it can, and restrict then gains next to nothing.  It does
   not if its cost model is the very cheap one, if there are too many pairs to test, or if a
   store could change a sum, a pointer or a bound that the loop keeps in memory. */
#include "advice/change/recode.h"

static bool stores_p(const pm_subject *subject) {
  PM_EACH(access, subject->shape->accesses)
    if (access->access->write)
      return true;
  return false;
}

/* Lists the pointers, not the declared arrays, that are in one of the OVERLAPS. */
static pm_strings pointers_in(const pm_subject *subject, const pm_conditions *conditions) {
  pm_strings names = {0};
  PM_EACH(access, subject->shape->accesses)
    PM_EACH(overlap, conditions->overlaps) {
      const char *name = access->access->array;
      if (name && overlap->second && access->access->object_bytes == 0 &&
          (pm_equal(name, overlap->first) || pm_equal(name, overlap->second)))
        pm_add_array_name(subject->arena, &names, name);
    }
  return names;
}

void pm_propose_restrict(const pm_subject *subject, pm_proposal *out) {
  if (!pm_recipe_as_compiled(subject).reloads || !stores_p(subject) ||
      !pm_waits_for_core_p(subject))
    return;
  pm_conditions doubtful = pm_overlaps_within(pm_subject_dependences(subject), subject->loop);
  pm_strings names = pointers_in(subject, &doubtful);
  bool clobbers = pm_clobbers_memvars_p(subject);
  PM_EACH(access, subject->shape->accesses)
    if (clobbers && access->access->write && access->access->object_bytes == 0)
      pm_add_array_name(subject->arena, &names, access->access->array);
  if (!names.count)
    return;
  pm_variant *variant = pm_unchanged(subject);
  variant->unaliased = true;
  pm_price_compiled(subject, variant, out);
  out->action = pm_format(subject->arena, "pass %s as %s%s", pm_name_list(subject->arena, &names),
                          names.count > 1 ? "restrict pointers" : "a restrict pointer",
                          clobbers ? ", and the sizes by value" : "");
  *PM_PUSH(subject->arena, out->conditions) =
      "what the loop writes overlaps nothing else that it uses";
}
