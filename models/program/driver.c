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
