#include "advice/pages/run.h"

pm_run_changes pm_changes_to_run(pm_arena *arena, pm_timer *timer, const pm_program_time *time) {
  (void)arena;
  (void)timer;
  (void)time;
  return (pm_run_changes){0};
}
