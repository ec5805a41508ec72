#include "gcc/common/state.h"

#include "gcc/common/guard.h"

static pm_arena_chunk *spare_chunks;

pm_function_state pm_state;
pm_arena pm_unit_arena = {nullptr, nullptr, 0, pm_guard_abandon, &spare_chunks, nullptr};

void pm_state_clear() {
  pm_arena_release(&pm_state.arena);
  pm_state = pm_function_state();
  pm_state.arena = pm_arena_scratch(&pm_unit_arena);
}

pm_copy &pm_copy_of(int number) {
  while (pm_state.copies.count <= static_cast<uint32_t>(number))
    PM_PUSH(&pm_state.arena, pm_state.copies);
  return pm_state.copies.at[number];
}
