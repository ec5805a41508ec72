#include "state.h"

#include "guard.h"

pm_function_state pm_state;
pm_arena pm_unit_arena = {nullptr, 0, 0, pm_guard_abandon};

void pm_state_clear() {
  pm_arena_release(&pm_state.arena);
  pm_state = pm_function_state();
  pm_state.arena.out_of_memory = pm_guard_abandon;
}

pm_copy &pm_copy_of(int number) {
  while (pm_state.copies.count <= static_cast<uint32_t>(number))
    PM_PUSH(&pm_state.arena, pm_state.copies);
  return pm_state.copies.at[number];
}
