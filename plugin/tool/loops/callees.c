/* A call takes the callee's instructions at their throughput, as a library call does: the calls of
   successive iterations overlap.  The data that it reaches through pointers is taken to be in L1.
   A static function serves only its own unit.  Of overloads with one name, the longest counts. */
#include "tool/loops/callees.h"

#include "core/incore.h"

#include <math.h>

enum { MAX_CALL_DEPTH = 6 };

static uint64_t key_of(const char *name, const pm_entry *local) {
  uint64_t key = pm_hash_string(name);
  return local ? pm_hash_mix(key, (uint64_t)local->unit->id) : key;
}

pm_callees pm_index_callees(const pm_binaries *binaries) {
  pm_callees callees = {.binaries = binaries};
  PM_EACH(entry, binaries->entries) {
    const pm_function *facts = &entry->record.facts;
    if (!facts->name)
      continue;
    uint64_t key = key_of(facts->name, entry->record.local ? entry : NULL);
    uint32_t rival = pm_map_get(&callees.by_name, key);
    if (!rival ||
        binaries->entries.at[rival - 1].record.facts.body.insns.count < facts->body.insns.count)
      pm_map_set(binaries->arena, &callees.by_name, key,
                 (uint32_t)(entry - binaries->entries.at) + 1);
  }
  return callees;
}

static const pm_entry *find(const pm_callees *callees, const pm_entry *caller, const char *name) {
  uint32_t number = name ? pm_map_get(&callees->by_name, key_of(name, caller)) : 0;
  number = number || !name ? number : pm_map_get(&callees->by_name, key_of(name, NULL));
  return number ? &callees->binaries->entries.at[number - 1] : NULL;
}

bool pm_joinable_p(const pm_callees *callees, const pm_entry *entry) {
  if (pm_has_partial_loop_p(entry))
    PM_EACH(form, entry->record.facts.forms)
      if (find(callees, entry, form->callee))
        return true;
  return false;
}

/* Adds to MACHINE the callees of CALLER whose own callees are all known.  TRIED holds those met. */
static void add_callees(const pm_callees *callees, const pm_entry *caller, pm_machine *machine,
                        pm_map *tried, int depth) {
  pm_arena *arena = callees->binaries->arena;
  PM_EACH(form, caller->record.facts.forms) {
    const pm_entry *callee = depth < MAX_CALL_DEPTH ? find(callees, caller, form->callee) : NULL;
    if (!callee || pm_map_get(tried, (uintptr_t)callee) ||
        !isnan(pm_call_cycles(machine, form->callee)))
      continue;
    pm_map_set(arena, tried, (uintptr_t)callee, 1);
    add_callees(callees, callee, machine, tried, depth + 1);
    const pm_function *facts = &callee->record.facts;
    pm_core_time time = pm_core_time_of(arena, facts, &facts->body, machine,
                                        (pm_core_use){.innermost = true}, NULL);
    if (!time.unknown_callee && !time.inline_asm)
      *PM_PUSH(arena, machine->calls) = (pm_call_cost){
          form->callee,
          {.cycles = time.calls + hypot(pm_busy_time(&time) - time.calls, time.crowding)}};
  }
}

const pm_machine *pm_join_callees(const pm_callees *callees, const pm_entry *entry,
                                  const pm_machine *machine) {
  if (!pm_joinable_p(callees, entry))
    return machine;
  pm_machine *joined = PM_NEW(callees->binaries->arena, pm_machine, 1);
  *joined = *machine;
  joined->calls.capacity = joined->calls.count; /* never grow in place what is shared */
  add_callees(callees, entry, joined, &(pm_map){0}, 0);
  return joined;
}
