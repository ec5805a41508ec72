/* The compiler predicts a function once, and the tool does so again from the stored facts.  Both
   come here, so the same facts, machine and inputs give the same stored figures. */
#include "program/driver.h"

#include "note/note.h"

pm_predictions pm_run_models(pm_arena *arena, const pm_judge *judge, const char *isa,
                             const struct pm_timed_nest **kept) {
  pm_predictions predictions = pm_predict(arena, judge->studies, judge->cpu, judge->inputs, kept);
  if (judge->gpu)
    pm_add_verdicts(arena, judge, &predictions);
  bool foreign = !pm_equal(judge->cpu->isa, isa);
  PM_EACH(prediction, predictions) {
    if (foreign && prediction->status != PM_SKIPPED) {
      prediction->assumptions |= PM_ASSUMES_FOREIGN_CODE;
      prediction->confidence = PM_LOW;
    }
    pm_round_record(&pm_prediction_schema, prediction);
  }
  return predictions;
}

const pm_problem *pm_loops_problem(pm_arena *arena, const pm_inputs *inputs) {
  return inputs->recording ? pm_problem_for(arena, inputs->recording, &inputs->sizes,
                                            PM_NEW(arena, bool, inputs->sizes.count), inputs->ranks)
                           : NULL;
}

bool pm_tell_of_record(pm_arena *arena, const pm_problem *problem, const pm_record *record,
                       pm_told_function *told) {
  pm_skeleton *skeleton = PM_NEW(arena, pm_skeleton, 1);
  if (!record->facts.nests.count || !pm_has_skeleton_p(record) ||
      !pm_read_skeleton(arena, record, skeleton, &(pm_error){{0}}) || !skeleton->blocks.count)
    return false;
  pm_merge_split_loops(arena, skeleton);
  *told = pm_tell_of_function(arena, problem, skeleton, record->symbol, &record->facts);
  return true;
}
