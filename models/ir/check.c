/* Validation of facts read from a file, so that the models can index them freely. */
#include "ir/facts.h"

static bool version_valid_p(const pm_function *function, const pm_version *version) {
  if (!version->iterations_per_pass || !(version->frequency >= 0))
    return false;
  for (uint32_t i = 0; i < version->insns.count; i++) {
    const pm_insn *insn = &version->insns.at[i];
    if (insn->form >= function->forms.count || !(insn->weight >= 0))
      return false;
    PM_EACH(edge, insn->edges)
      if (PM_EDGE_PRODUCER(*edge) >= (PM_EDGE_DISTANCE(*edge) ? version->insns.count : i))
        return false;
  }
  return true;
}

static bool guard_valid_p(const pm_nest *nest, pm_ref guard, pm_ref before) {
  return !guard || (guard < before && nest->nodes.at[guard].op == PM_OP_GUARD);
}

static bool node_valid_p(const pm_nest *nest, pm_ref ref) {
  const pm_node *node = &nest->nodes.at[ref];
  pm_ref limit = ref ? ref : 1;
  bool in_loop = ref >= nest->loops.at[0].first;
  bool needs_loop = node->op == PM_OP_PHI || node->op == PM_OP_EXIT || node->op == PM_OP_LOAD ||
                    node->op == PM_OP_STORE || node->op == PM_OP_GUARD;
  return node->op < PM_OP_COUNT && (ref || node->op == PM_OP_NONE) && (in_loop || !needs_loop) &&
         node->a < limit && node->c < limit &&
         node->b < (node->op == PM_OP_PHI ? nest->nodes.count : limit) &&
         node->memvar <= nest->nodes.count && guard_valid_p(nest, node->guard, ref) &&
         node->weight >= 0 && node->weight <= 1;
}

/* Whether the nodes of loop INDEX lie in its parent's and after its elder sibling's. */
static bool range_valid_p(const pm_nest *nest, uint32_t index) {
  const pm_loop *loop = &nest->loops.at[index];
  if (!loop->first || loop->first > loop->end || !guard_valid_p(nest, loop->guard, loop->first))
    return false;
  if (!index)
    return loop->end == nest->nodes.count;
  uint32_t parent = (uint32_t)pm_loop_parent(nest, index);
  for (uint32_t elder = parent + 1; elder < index; elder++)
    if (nest->loops.at[elder].end > loop->first)
      return false;
  return loop->first >= nest->loops.at[parent].first && loop->end <= nest->loops.at[parent].end;
}

static bool loop_valid_p(const pm_function *function, const pm_nest *nest, uint32_t index) {
  const pm_loop *loop = &nest->loops.at[index];
  if (index ? !loop->depth || loop->depth > loop[-1].depth + 1 : loop->depth != 0)
    return false;
  if (!loop->place.file || !loop->place.function)
    return false;
  PM_EACH(frame, loop->place.inlined_into)
    if (!frame->function)
      return false;
  if (nest->skipped)
    return true;
  PM_EACH(version, loop->versions)
    if (!version_valid_p(function, version))
      return false;
  PM_EACH(flops, loop->flops)
    if (flops->kind >= PM_FLOP_KINDS || !(flops->count >= 0))
      return false;
  return loop->depth < PM_MAX_DEPTH && loop->runs_as <= nest->loops.count &&
         loop->end <= nest->nodes.count && range_valid_p(nest, index);
}

static bool surroundings_valid_p(const pm_nest *nest) {
  pm_ref first = nest->loops.at[0].first;
  PM_EACH(result, nest->results)
    if (!result->value || result->value >= nest->nodes.count || result->exit >= nest->nodes.count ||
        (result->exit && nest->nodes.at[result->exit].op != PM_OP_EXIT))
      return false;
  PM_EACH(content, nest->contents)
    if (content->object >= first || !content->value || content->value >= first)
      return false;
  return nest->entered < first;
}

static bool nest_check(const pm_function *function, const pm_nest *nest, pm_error *error) {
  if (!nest->loops.count || (!nest->skipped && (nest->loops.count > PM_MAX_NEST_LOOPS ||
                                                nest->nodes.count > PM_MAX_NODES)))
    return PM_FAIL(error, "a nest has %u loops and %u nodes", nest->loops.count, nest->nodes.count);
  for (uint32_t i = 0; i < nest->loops.count; i++)
    if (!loop_valid_p(function, nest, i))
      return PM_FAIL(error, "loop %u of a nest is inconsistent", i);
  for (pm_ref ref = 0; !nest->skipped && ref < nest->nodes.count; ref++)
    if (!node_valid_p(nest, ref))
      return PM_FAIL(error, "node %u of a nest is inconsistent", ref);
  return nest->skipped || surroundings_valid_p(nest) ||
         PM_FAIL(error, "what enters or leaves a nest is inconsistent");
}

bool pm_function_check(const pm_function *function, pm_error *error) {
  PM_EACH(form, function->forms)
    if (!form->text || form->kind >= PM_CLASS_COUNT)
      return PM_FAIL(error, "an instruction form is incomplete");
  if (function->name && !version_valid_p(function, &function->body))
    return PM_FAIL(error, "a cost record is incomplete");
  PM_EACH(nest, function->nests)
    if (!nest_check(function, nest, error))
      return false;
  return true;
}
