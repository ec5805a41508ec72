/* The stored predictions, or new ones from the stored facts. */
#include "tool/loops/rows.h"

#include "tool/loops/callees.h"
#include "tool/loops/given.h"
#include "tool/gpu/verdicts.h"
#include "tool/loops/unused.h"

#include "base/number.h"
#include "program/driver.h"
#include "workload/sizes/lengths.h"

#include <math.h>
#include <string.h>

typedef struct recomputer {
  const pm_command *command;
  const pm_binaries *binaries;
  const pm_unit *unit; /* that the rest is for */
  const pm_machine *machine;
  const pm_gpu *gpu;
  const pm_inputs *inputs;
  pm_callees callees;
  bool has_facts; /* some entry has */
  bool warned;    /* of instructions that the machine lacks */
} recomputer;

const char *pm_link_name(pm_arena *arena, uint32_t level, uint32_t caches) {
  return pm_format(arena, "%s-%s", pm_level_name(level, caches), pm_level_name(level + 1, caches));
}

double pm_memory_bytes(const pm_prediction *loop) {
  const pm_link *last = loop->links.count ? &loop->links.at[loop->links.count - 1] : NULL;
  return last ? pm_stored_value(last->load_bytes + last->store_bytes) : NAN;
}

double pm_roofline_cycles(const pm_prediction *loop) {
  double cycles = loop->roofs.count ? 0 : NAN;
  PM_EACH(roof, loop->roofs)
    cycles = pm_max(cycles, *roof);
  return cycles;
}

static const pm_machine *load_machine(const recomputer *r, const pm_entry *entry, pm_error *error) {
  pm_arena *arena = r->command->arena;
  const pm_unit *unit = entry->unit;
  if (r->command->machine)
    return pm_machine_load(arena, &pm_shipped, r->command->machine, unit->isa, error);
  PM_EACH(stored, r->binaries->machines)
    if (stored->hash == unit->machine_hash)
      return pm_machine_parse(arena, &pm_shipped, stored->yaml, strlen(stored->yaml), entry->path,
                              error);
  if (pm_catalogue_find(&pm_shipped, unit->machine))
    return pm_machine_load(arena, &pm_shipped, unit->machine, unit->isa, error);
  pm_error_set(error, "%s: the machine '%s' is not in the file; give one with --machine",
               entry->path, unit->machine);
  return NULL;
}

/* Returns the INPUTS of a unit with those of the command line over them, but for the sizes. */
static pm_inputs overlay(const pm_command *command, pm_inputs inputs) {
  const pm_inputs *own = &command->inputs;
  inputs.cores = own->cores ? own->cores : inputs.cores;
  inputs.ranks = own->ranks ? own->ranks : inputs.ranks;
  inputs.traffic = command->gives_traffic ? own->traffic : inputs.traffic;
  inputs.start = command->gives_start ? own->start : inputs.start;
  inputs.placement = command->gives_placement ? own->placement : inputs.placement;
  inputs.no_advice |= own->no_advice;
  return inputs;
}

static bool load_gpu(recomputer *r, const pm_entry *entry, pm_error *error) {
  const char *name = r->command->gpu;
  if (!name && !entry->unit->gpu) {
    r->gpu = NULL;
    return true;
  }
  if (!r->gpu || (!name && r->unit->gpu_hash != entry->unit->gpu_hash))
    r->gpu = pm_gpu_of(r->binaries, entry, name, error);
  return r->gpu != NULL;
}

static bool prepare(recomputer *r, const pm_entry *entry) {
  const pm_unit *unit = entry->unit;
  pm_error error;
  if (!entry->record.facts.nests.count) {
    pm_report_no_facts(entry);
    return false;
  }
  if (!r->unit || r->unit->machine_hash != unit->machine_hash)
    r->machine = load_machine(r, entry, &error);
  if (!r->machine || !load_gpu(r, entry, &error)) {
    pm_report("%s", error.message);
    return false;
  }
  if (r->unit != unit) {
    pm_inputs *inputs = PM_NEW(r->command->arena, pm_inputs, 1);
    *inputs = overlay(r->command, unit->inputs);
    /* The first unit gets them all, so that each is checked. */
    inputs->sizes = pm_sizes_of_unit(r->command, r->binaries, entry, !r->unit);
    r->inputs = inputs;
    if (!pm_check_sizes(r->command->arena, &inputs->sizes, &error)) {
      pm_report("%s", error.message);
      return false;
    }
  }
  r->unit = unit;
  if (pm_check_lengths(r->command->arena, &entry->record.facts, &r->inputs->sizes, &error))
    return true;
  pm_report("%s", error.message);
  return false;
}

static void recompute(recomputer *r, pm_entry *entry, const pm_machine *machine) {
  pm_record *record = &entry->record;
  pm_judge judge = {&record->facts, machine, r->gpu, r->inputs,
                    r->gpu ? pm_outlined_beside(r->binaries, entry) : (pm_outlined_list){0}};
  record->predictions = pm_run_models(r->command->arena, &judge, entry->unit->isa);
  PM_EACH(prediction, record->predictions)
    if (prediction->assumptions & PM_ASSUMES_FOREIGN_CODE && !r->warned) {
      pm_report("warning: %s cannot run some instructions of %s; compile for it to get a "
                "prediction that can be trusted",
                r->machine->name, entry->path);
      r->warned = true;
    }
}

/* Gives the rows from FIRST on, which are those of ENTRY, their places in its facts. */
static void attach_facts(const pm_entry *entry, pm_rows *rows, uint32_t first) {
  PM_EACH(nest, entry->record.facts.nests)
    for (uint32_t loop = 0; loop < nest->loops.count && first < rows->count; loop++)
      if (!(nest->loops.at[loop].flags & PM_LOOP_SYNTHETIC)) {
        rows->at[first].nest = nest;
        rows->at[first++].index = loop;
      }
}

/* Whether the options of COMMAND only repeat what UNIT was compiled with. */
static bool repeats_unit_p(const pm_command *command, const pm_unit *unit) {
  const pm_inputs *stored = &unit->inputs;
  if (command->inputs.sizes.count || (command->gpu && !pm_equal(command->gpu, unit->gpu)) ||
      (command->machine && !pm_equal(command->machine, unit->machine)))
    return false;
  pm_inputs asked = overlay(command, *stored);
  return asked.cores == stored->cores && pm_max(1, asked.ranks) == pm_max(1, stored->ranks) &&
         asked.traffic == stored->traffic && asked.start == stored->start &&
         asked.placement == stored->placement;
}

/* Whether MACHINE cares where the linker has put a loop of ENTRY. */
static bool placed_p(const pm_entry *entry, const pm_machine *machine) {
  return machine->fetch_block_bytes > 0 && entry->address && entry->extents.count;
}

/* What the compiler could not know, callees and addresses, is used with or without options.  So a
   loop has one figure, whichever command or format asks. */
static bool add_rows(recomputer *r, pm_entry *entry, pm_rows *rows) {
  bool asked = r->command->recomputes &&
               (entry->record.facts.nests.count || !repeats_unit_p(r->command, entry->unit));
  if (entry->orphaned && asked)
    return true;
  if (entry->stripped && asked) { /* one such library does not block the rest of a program */
    pm_report_no_facts(entry);
    return r->has_facts;
  }
  bool modelled = asked || entry->record.facts.nests.count;
  if (modelled && !prepare(r, entry))
    return false;
  bool anew =
      modelled && (asked || pm_joinable_p(&r->callees, entry) || placed_p(entry, r->machine));
  pm_row row = {.entry = entry, .machine = anew ? r->machine->name : entry->unit->machine};
  if (modelled) {
    row.cpu = pm_join_callees(&r->callees, entry, r->machine);
    row.gpu = r->gpu;
    row.inputs = r->inputs;
  }
  if (anew)
    recompute(r, entry, row.cpu);
  uint32_t first = rows->count;
  PM_EACH(loop, entry->record.predictions) {
    row.outer = row.loop;
    while (row.outer && row.outer->depth >= loop->depth)
      row.outer = rows->at[first + (row.outer - entry->record.predictions.at)].outer;
    row.loop = loop;
    *PM_PUSH(r->command->arena, *rows) = row;
  }
  attach_facts(entry, rows, first);
  return true;
}

void pm_read_operands(const pm_command *command, pm_binaries *binaries) {
  binaries->with_facts = true;
  PM_EACH(path, command->operands)
    pm_read_binary(binaries, *path);
}

bool pm_list_rows(const pm_command *command, pm_binaries *binaries, const bool *wanted,
                  pm_rows *rows) {
  recomputer r = {.command = command, .binaries = binaries, .callees = pm_index_callees(binaries)};
  PM_EACH(entry, binaries->entries)
    r.has_facts |= entry->record.facts.nests.count > 0;
  PM_EACH(entry, binaries->entries)
    if (entry->record.predictions.count && (!wanted || wanted[entry - binaries->entries.at]) &&
        !add_rows(&r, entry, rows))
      return false;
  if (rows->count)
    pm_report_unused_sizes(command, binaries, wanted);
  return true;
}

bool pm_load_rows(const pm_command *command, pm_binaries *binaries, pm_rows *rows) {
  pm_read_operands(command, binaries);
  return pm_list_rows(command, binaries, NULL, rows);
}
