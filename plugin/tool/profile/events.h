/* Chooses, among the events of a profile, the one whose samples count. */
#ifndef PM_TOOL_PROFILE_EVENTS_H
#define PM_TOOL_PROFILE_EVENTS_H

#include "base/map.h"
#include "base/text.h"

/* How well an event stands for the time of a program, the worst first. */
typedef enum pm_event_kind {
  PM_EVENT_KERNEL, /* it is sampled only there */
  PM_EVENT_OTHER,
  PM_EVENT_CYCLES,
  PM_EVENT_TIMER /* its periods are nanoseconds */
} pm_event_kind;

typedef struct pm_event {
  const char *name;
  pm_event_kind kind;
} pm_event;

/* Set `arena`, and zero the rest. */
typedef struct pm_events {
  pm_arena *arena;
  PM_ARRAY(pm_event) all; /* in the order of their first mention */
  pm_map numbers;         /* hash of the name -> 1 + position in all */
} pm_events;

/* Returns 1 + the position of the event that perf calls NAME, which is added if it is new. */
uint32_t pm_event_number(pm_events *events, const char *name);

/* Whether the event with the number A is to count rather than that with the number B. */
bool pm_better_event_p(const pm_events *events, uint32_t a, uint32_t b);

#endif
