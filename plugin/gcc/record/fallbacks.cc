/* Counts the passes of the versions for arrays that overlap.  GCC makes those long after the other
   probes are added, so each loop has a word set aside, and a volatile variable keeps the context.
 */
#include "gcc/record/counter.h"

/* By source loop: 1 + the word of its PM_PROBE_FALLBACK, or 0. */
static pm_indices fallback_words;

/* Only the dearer cost models let the vectoriser test whether arrays overlap. */
void pm_counter::probe_fallbacks(pm_writer *out) {
  if (!pm_state_active_p() || !optimize || optimize_debug ||
      (optimize < 3 && flag_vect_cost_model == VECT_COST_MODEL_VERY_CHEAP))
    return;
  fallback_words = {PM_NEW(&pm_state.arena, uint32_t, pm_state.sources.count),
                    pm_state.sources.count, pm_state.sources.count};
  for (uint32_t cycle = 0; cycle < sketch.skeleton->cycles.count; cycle++)
    if (uint32_t source = pm_copy_of(sketch.loop_numbers[cycle]).source)
      fallback_words.at[source - 1] = 1 + add_probe(PM_PROBE_FALLBACK, cycle);
  tree kept = pm_runtime[PM_KEPT_CONTEXT] =
      create_tmp_var(build_qualified_type(ptr_type_node, TYPE_QUAL_VOLATILE));
  TREE_TYPE(kept) = build_qualified_type(ptr_type_node, TYPE_QUAL_VOLATILE);
  TREE_THIS_VOLATILE(kept) = TREE_SIDE_EFFECTS(kept) = 1;
  out->write(kept, context);
}

void pm_count_fallbacks() {
  tree kept = pm_runtime[PM_KEPT_CONTEXT];
  pm_runtime[PM_KEPT_CONTEXT] = NULL_TREE;
  bool any = false;
  for (uint32_t number = 1; kept && pm_state_active_p() && number < number_of_loops(cfun);
       number++) {
    const class loop *loop = get_loop(cfun, number);
    pm_copy copy = pm_copy_of(number);
    if (!loop || !loop->header || !copy.source || !(copy.transforms & PM_FALLBACK) ||
        !fallback_words.at[copy.source - 1])
      continue;
    pm_writer out;
    out.update(out.memory(out.read(kept),
                          (fallback_words.at[copy.source - 1] - 1) * sizeof(uint64_t),
                          PM_WORD_POINTER, false),
               PLUS_EXPR, out.number(copy.factor));
    out.insert_at_start(loop->header);
    any = true;
  }
  if (!any)
    return;
  bool listed = false;
  for (tree local : cfun->local_decls)
    listed |= local == kept;
  if (!listed)
    add_local_decl(cfun, kept);
  pm_finish_changes();
}
