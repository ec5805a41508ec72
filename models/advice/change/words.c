/* Advice in words: "ACTION: 1.5x faster (1.3 to 1.7), if CONDITION". */
#include "advice/change/subject.h"

#include "base/arrays.h"
#include "base/number.h"

#include <math.h>

enum { MAX_LISTED_NAMES = 6, MAX_LISTED_CONDITIONS = 4 };

void pm_state_conditions(pm_arena *arena, const pm_dependences *tests,
                         const pm_conditions *conditions, pm_proposal *out) {
  pm_strings texts = pm_condition_texts(arena, tests, conditions);
  PM_EACH(text, texts)
    pm_add_name(arena, &out->conditions, *text);
}

void pm_state_reordering(const pm_subject *subject, pm_proposal *out) {
  if (!subject->options->reorders)
    pm_add_name(subject->arena, &out->conditions, "other rounding is acceptable");
}

void pm_add_array_name(pm_arena *arena, pm_strings *names, const char *name) {
  pm_add_name(arena, names, name ? name : "an unnamed array");
}

const char *pm_name_list(pm_arena *arena, const pm_strings *names) {
  pm_text text = {.arena = arena};
  uint32_t listed = names->count > MAX_LISTED_NAMES ? MAX_LISTED_NAMES - 1 : names->count;
  for (uint32_t i = 0; i < listed; i++) {
    pm_text_separate(&text, i + 1 == names->count ? " and " : ", ");
    pm_text_add(&text, names->at[i]);
  }
  if (listed < names->count)
    pm_text_format(&text, " and %u more", names->count - listed);
  return pm_text_string(&text);
}

const char *pm_loop_words(const pm_subject *subject, uint32_t loop) {
  const pm_loop *loops = subject->nest->loops.at;
  const pm_place *own = &loops[subject->loop].place;
  const pm_place *place = &loops[loop].place;
  if (loop == subject->loop)
    return "this loop";
  if (!pm_equal(place->file, own->file))
    return pm_format(subject->arena, "the loop at %s:%u", pm_base_name(place->file), place->line);
  const char *counter =
      pm_counter_name(pm_subject_dependences(subject), loop, subject->analysis->loops[loop].level);
  const char *over = counter ? pm_format(subject->arena, " over %s", counter) : "";
  if (place->line != own->line || counter)
    return pm_format(subject->arena, "the loop%s at line %u", over, place->line);
  uint32_t outwards = loops[subject->loop].depth - loops[loop].depth;
  return outwards == 1 ? "the loop around it"
                       : pm_format(subject->arena, "the loop %u levels out", outwards);
}

/* Returns the variables of the subject's loop and of those around it. */
static const char *counter_names(const pm_subject *subject) {
  const pm_loop_info *loops = subject->analysis->loops;
  pm_strings names = {0};
  for (int loop = (int)subject->loop; loop >= 0; loop = loops[loop].parent) {
    const char *name =
        pm_counter_name(pm_subject_dependences(subject), (uint32_t)loop, loops[loop].level);
    if (!name)
      return "the counters";
    pm_add_name(subject->arena, &names, name);
  }
  return pm_name_list(subject->arena, &names);
}

const char *pm_proposal_action(pm_arena *arena, const pm_subject *subject,
                               const pm_proposal *proposal) {
  if (!proposal->derived.count)
    return pm_copy_string(arena, proposal->action);
  return pm_format(arena, "%s, computing %s from %s", proposal->action,
                   pm_name_list(subject->arena, &proposal->derived), counter_names(subject));
}

void pm_word_conditions(pm_text *text, const pm_strings *conditions) {
  for (uint32_t i = 0; i < conditions->count && i < MAX_LISTED_CONDITIONS; i++)
    pm_text_format(text, i ? ", and if %s" : ", if %s", conditions->at[i]);
  if (conditions->count > MAX_LISTED_CONDITIONS)
    pm_text_format(text, ", and on %u more such conditions",
                   conditions->count - MAX_LISTED_CONDITIONS);
}

static const char *factor_text(pm_arena *arena, double factor) {
  return pm_show_number(arena, pm_round_digits(factor, 2, round));
}

const char *pm_proposal_text(pm_arena *arena, const pm_subject *subject,
                             const pm_proposal *proposal, const double range[2]) {
  pm_arena *scratch = subject->arena;
  pm_text text = {.arena = arena};
  pm_text_format(&text, "%s: %sx faster", pm_proposal_action(scratch, subject, proposal),
                 factor_text(scratch, proposal->speedup));
  if (proposal->scope)
    pm_text_format(&text, " %s", proposal->scope);
  if (subject->prediction->assumptions & PM_ASSUMES_LARGE)
    pm_text_add(&text, " at the assumed sizes");
  if (range[0] < range[1])
    pm_text_format(&text, " (%s to %s)", factor_text(scratch, range[0]),
                   factor_text(scratch, range[1]));
  pm_word_conditions(&text, &proposal->conditions);
  return text.bytes;
}
