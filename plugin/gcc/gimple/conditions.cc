#include "gcc/gimple/conditions.h"

#include "gcc/common/places.h"
#include "gcc/common/state.h"

namespace {

const uint32_t several = UINT32_MAX;

/* Returns 1 + the guard of INSN, or 0 if it does not tell. */
uint32_t entry_of(const rtx_insn *insn) {
  uint32_t entry = pm_map_get(&pm_state.guard_at, pm_instance_key(INSN_LOCATION(insn)));
  return entry == several ? 0 : entry;
}

} // namespace

void pm_note_guard(location_t location, uint32_t guard) {
  uint32_t known = pm_map_get(&pm_state.guard_at, pm_instance_key(location));
  if (pm_located_p(location) && known != guard + 1)
    pm_map_set(&pm_state.arena, &pm_state.guard_at, pm_instance_key(location),
               known ? several : guard + 1);
}

uint32_t pm_guard_of(const rtx_insn *insn, uint32_t otherwise) {
  uint32_t entry = entry_of(insn);
  return entry ? entry - 1 : otherwise;
}

/* Boyer and Moore's vote. */
uint32_t pm_guard_of_block(rtx_insn *const *insns, uint32_t count) {
  uint32_t leader = 1, lead = 0;
  for (uint32_t i = 0; i < count; i++)
    if (uint32_t entry = entry_of(insns[i])) {
      leader = lead ? leader : entry;
      lead += entry == leader ? 1 : -1;
    }
  return leader - 1;
}
