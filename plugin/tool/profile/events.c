/* Chooses the event whose samples count.  perf names an event like one of these, where the last
   letters say when it is counted:

       cpu-clock    cycles:uP    cpu_core/cycles/u    task-clock/period=100000/

   Loops are ranked by time, so an event that measures time counts wherever it was listed.  Among
   equals the first does. */
#include "tool/profile/profile.h"

#include <string.h>

#define SEPARATORS "/,:"

static bool has_word_p(const char *name, const char *word) {
  for (size_t length; *name; name += length + (name[length] != '\0')) {
    length = strcspn(name, SEPARATORS);
    if (length == strlen(word) && pm_starts_with(name, word))
      return true;
  }
  return false;
}

static bool kernel_only_p(const char *name) {
  const char *modifiers = "";
  for (const char *at = name; (at = strpbrk(at, SEPARATORS));)
    modifiers = ++at;
  return !modifiers[strspn(modifiers, "khIGHpPSDWe")] && strchr(modifiers, 'k');
}

static pm_event_kind kind_of(const char *name) {
  static const pm_event times[] = {
      {"cpu-clock", PM_EVENT_TIMER},   {"task-clock", PM_EVENT_TIMER},
      {"cycles", PM_EVENT_CYCLES},     {"cpu-cycles", PM_EVENT_CYCLES},
      {"cpu_cycles", PM_EVENT_CYCLES}, {"ref-cycles", PM_EVENT_CYCLES}};
  if (kernel_only_p(name))
    return PM_EVENT_KERNEL;
  for (size_t i = 0; i < PM_COUNT_OF(times); i++)
    if (has_word_p(name, times[i].name))
      return times[i].kind;
  return PM_EVENT_OTHER;
}

uint32_t pm_event_number(pm_events *events, const char *name) {
  /* A CPU with two kinds of core has each event twice, once for the counters of each. */
  const char *counted = strchr(name, '/');
  uint64_t key = pm_hash_string(counted && !strchr(counted, '=') ? counted : name);
  if (!PM_FIND(events->all, key))
    *PM_INSERT(events->arena, events->all, key) =
        (pm_event){pm_copy_string(events->arena, name), kind_of(name)};
  return pm_map_get(&events->all.numbers, key);
}

bool pm_better_event_p(const pm_events *events, uint32_t a, uint32_t b) {
  pm_event_kind ours = events->all.at[a - 1].kind;
  pm_event_kind theirs = events->all.at[b - 1].kind;
  return ours != theirs ? ours > theirs : a < b;
}
