/* A note can outlive its function.  The function's anchor tells whether it is still there, whatever
   has become of its symbol.  A note without an anchor has only a name to go by, and is dropped only
   if the symbol table would have that name. */
#include "tool/binary/sections.h"

#include "tool/binary/symbols.h"

#include "machine/gpu.h"
#include "note/brief.h"

void (*pm_function_watcher)(const pm_stored_function *stored);

typedef struct keeper {
  pm_notes *notes;
  pm_binaries *binaries;
  pm_symbols symbols;
  pm_map units, brief_units; /* id -> 1 + position in the units of the notes */
  pm_map whole_units;        /* the ids of those whose full notes are here */
  pm_map with_locals;        /* the ids of those that have a private function's symbol left */
} keeper;

static const pm_unit *unit_of(const keeper *k, const pm_record *record) {
  uint32_t number =
      pm_map_get(record->holders.count ? &k->brief_units : &k->units, (uint64_t)record->unit);
  return number ? &k->notes->units.at[number - 1] : NULL;
}

const char *pm_stored_yaml(const pm_binaries *binaries, int64_t hash) {
  PM_EACH(machine, binaries->machines)
    if (machine->hash == hash)
      return machine->yaml;
  return NULL;
}

/* Gives STORED its unit.  If that or its machine was lost, the stored predictions remain. */
static void adopt(const keeper *k, pm_stored_function *stored) {
  static const pm_unit lost = {.isa = "unknown", .source = "", .machine = "unknown"};
  const pm_unit *found = unit_of(k, &stored->record);
  const pm_unit *unit = stored->unit = found ? found : &lost;
  if (!found && !k->notes->faults++)
    pm_report_damage(k->binaries, stored->path,
                     pm_format(k->binaries->arena, "the note of %s has lost its translation unit",
                               stored->record.symbol));
  stored->orphaned = k->notes->faults && !unit->brief &&
                     (!(pm_catalogue_find(&pm_shipped, unit->machine) ||
                        pm_stored_yaml(k->binaries, unit->machine_hash)) ||
                      !(!unit->gpu || pm_catalogue_find_gpu(&pm_shipped, unit->gpu) ||
                        pm_stored_yaml(k->binaries, unit->gpu_hash)));
  if (stored->orphaned) {
    stored->record.facts = (pm_function){0};
    stored->extents.count = 0;
  }
  pm_function *facts = &stored->record.facts;
  if (facts->nests.count && !facts->options.gcc)
    facts->options = pm_options_of_note(k->binaries->arena, unit, facts);
}

/* Gives an address to each machine loop that is a single run of code. */
static void place_versions(const pm_stored_function *stored) {
  PM_EACH(extent, stored->extents) {
    const pm_loop *loop = &stored->record.facts.nests.at[extent->nest].loops.at[extent->loop];
    if (extent->version >= loop->versions.count)
      continue;
    pm_version *version = &loop->versions.at[extent->version];
    version->code_bytes = version->address ? 0 : extent->bytes;
    version->address = stored->address + extent->offset;
  }
}

static const pm_elf_symbol *symbol_of(const keeper *k, const pm_record *record) {
  const pm_unit *unit = unit_of(k, record);
  return pm_find_symbol(&k->symbols, record->symbol, record->local && unit ? unit->source : NULL);
}

static bool would_have_symbol_p(const keeper *k, const pm_stored_function *stored) {
  if (!stored->record.local)
    return k->symbols.complete;
  return pm_has_locals_of_p(&k->symbols, stored->unit->source) ||
         pm_map_get(&k->with_locals, (uint64_t)stored->record.unit);
}

/* A function that was folded into its equal has lost its anchor, but not its symbol. */
static void keep_function(const keeper *k, const pm_function_note *note,
                          pm_stored_function stored) {
  const pm_anchor *anchor = k->symbols.linked ? PM_FIND(k->notes->anchors, note->key) : NULL;
  const pm_elf_symbol *symbol = symbol_of(k, &stored.record);
  bool anchored = anchor && anchor->section && pm_in_code_p(&k->symbols, anchor->address);
  if (k->symbols.linked && !anchored && !symbol && (anchor || would_have_symbol_p(k, &stored)))
    return;
  if (k->symbols.linked)
    stored.address = anchored                       ? anchor->address
                     : symbol && !symbol->ambiguous ? symbol->address
                                                    : 0;
  if (stored.address)
    place_versions(&stored);
  *PM_PUSH(k->binaries->arena, k->binaries->functions) = stored;
}

/* Adds each function of BRIEF. */
static void keep_brief(const keeper *k, const pm_stored_function *brief) {
  pm_prediction *next = brief->record.predictions.at;
  PM_EACH(holder, brief->record.holders) {
    const pm_elf_symbol *symbol = holder->tag ? PM_FIND(k->symbols.functions, holder->tag) : NULL;
    pm_stored_function stored = *brief;
    stored.stripped = true;
    stored.record = (pm_record){.unit = brief->record.unit,
                                .symbol = symbol && !symbol->ambiguous
                                              ? pm_copy_string(k->binaries->arena, symbol->name)
                                              : PM_WITHHELD,
                                .predictions = {next, holder->loops, holder->loops}};
    stored.extents.count = 0;
    next += holder->loops;
    PM_EACH(loop, stored.record.predictions)
      pm_name_brief_loop(loop, stored.record.symbol);
    if (symbol || !holder->tag || holder->part || !k->symbols.complete)
      *PM_PUSH(k->binaries->arena, k->binaries->functions) = stored;
  }
}

static void survey(keeper *k, pm_arena *scratch) {
  PM_EACH(unit, k->notes->units) {
    pm_map_set(scratch, unit->brief ? &k->brief_units : &k->units, (uint64_t)unit->id,
               (uint32_t)(unit - k->notes->units.at) + 1);
    if (!unit->brief)
      pm_map_set(scratch, &k->whole_units, (uint64_t)unit->id, 1);
  }
  PM_EACH(note, k->notes->functions) {
    const pm_record *record = &note->stored.record;
    if (record->holders.count)
      continue;
    pm_map_set(scratch, &k->whole_units, (uint64_t)record->unit, 1);
    /* A name alone may be that of another unit's function. */
    const pm_unit *unit = unit_of(k, record);
    if (record->local && unit && (!*unit->source || !k->symbols.has_files) && symbol_of(k, record))
      pm_map_set(scratch, &k->with_locals, (uint64_t)record->unit, 1);
  }
}

void pm_keep_functions(pm_notes *notes, Elf *elf, const char *path) {
  pm_arena scratch = pm_arena_scratch(notes->binaries->arena);
  keeper k = {notes, notes->binaries, .symbols = pm_read_symbols(&scratch, elf)};
  survey(&k, &scratch);
  PM_EACH(note, notes->functions) {
    pm_stored_function stored = note->stored;
    bool brief = stored.record.holders.count > 0;
    if (brief && pm_map_get(&k.whole_units, (uint64_t)stored.record.unit))
      continue;
    stored.path = path;
    adopt(&k, &stored);
    if (pm_function_watcher)
      pm_function_watcher(&stored);
    if (brief)
      keep_brief(&k, &stored);
    else
      keep_function(&k, note, stored);
  }
  PM_EACH(note, notes->variables) {
    uint32_t number = pm_map_get(&k.units, (uint64_t)note->unit);
    if (number)
      *PM_PUSH(k.binaries->arena, k.binaries->variables) =
          (pm_unit_variables){&notes->units.at[number - 1], note->variables};
  }
  pm_arena_release(&scratch);
}
