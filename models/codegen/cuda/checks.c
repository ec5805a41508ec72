/* What could not be proved is tested at run time, before anything is changed.  The formulas of the
   survey rest on premises too, so those come first.  The support code tests for overlap. */
#include "codegen/cuda/emitter.h"

static void add_tests(pm_emitter *emitter, const pm_conditions *conditions, const char *excuse,
                      pm_text *draft) {
  PM_EACH(condition, conditions->sizes) {
    const char *slack = pm_formula(emitter->survey, condition->slack).text;
    if (!slack)
      (void)PM_REFUSE(
          emitter->routine, "it rests on a condition that cannot be tested: %s",
          pm_harmless_text(emitter->arena,
                           pm_size_condition_text(emitter->arena, emitter->routine->dependences,
                                                  condition->slack)));
    PM_LINE(draft, "require_that(%s%s >= 0);", excuse, slack ? slack : "0");
  }
}

static const char *premise_tests(pm_emitter *emitter) {
  const pm_routine *routine = emitter->routine;
  pm_indices formulas = {0};
  pm_conditions premises = {0};
  pm_text draft = {.arena = emitter->arena};
  for (pm_ref ref = 1; ref < routine->nest.nodes.count; ref++) {
    const pm_node *node = pm_node_of(routine, ref);
    if (pm_access_node_p(node) || node->op == PM_OP_EXIT || pm_by_formula_p(routine, ref))
      *PM_PUSH(emitter->arena, formulas) = ref;
    for (pm_ref operands[] = {node->a, node->b, node->c}, i = 0; i < 3 && pm_block_call_p(node);
         i++)
      *PM_PUSH(emitter->arena, formulas) = operands[i];
  }
  PM_EACH(result, routine->nest.results)
    *PM_PUSH(emitter->arena, formulas) = result->value;
  pm_add_premises(routine->dependences, &formulas, &premises);
  add_tests(emitter, &premises, "", &draft);
  return draft.bytes;
}

/* The survey takes pointers that the loop exchanges for one group, so it would not see two be
   equal. */
static void add_distinctions(const pm_emitter *emitter, pm_text *draft) {
  const pm_routine *routine = emitter->routine;
  for (pm_ref ref = 1; ref < routine->nest.loops.at[0].first; ref++) {
    const pm_pointer_family *family = pm_family_at(routine, ref);
    if (pm_node_of(routine, ref)->op != PM_OP_SYMBOL || !(family->written || family->rows))
      continue;
    for (pm_ref other = routine->family_of[ref]; other < ref; other++)
      if (pm_node_of(routine, other)->op == PM_OP_SYMBOL &&
          routine->family_of[other] == routine->family_of[ref])
        PM_LINE(draft, "require_that(!memory.is_used() || @%ud != @%ud);", other, ref);
  }
}

const char *pm_write_checked_survey(pm_emitter *emitter) {
  pm_text epilogue = {.arena = emitter->arena};
  emitter->survey->prologue = premise_tests(emitter);
  pm_text_add(&epilogue, pm_reserve_grids(emitter));
  add_tests(emitter, &emitter->moved->conditions, "!memory.is_used() || ", &epilogue);
  add_distinctions(emitter, &epilogue);
  pm_text_add(&epilogue, pm_survey_originals(emitter));
  return pm_write(emitter->survey, 0, epilogue.bytes);
}
