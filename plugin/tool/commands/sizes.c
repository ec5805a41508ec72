/* perfmodel sizes: writes a sizes file that lists what the predictions had to assume.

   An unknown's influence is the in-core time of an iteration of the innermost loops that it
   affects, each counted eightfold for every loop around it.  A size that is only a lower bound, a
   step, a boundary or a distance between rows counts for a tenth. */
#include "tool/output/output.h"
#include "tool/loops/rows.h"
#include "tool/output/spared.h"
#include "tool/binary/symbols.h"

#include "analysis/analysis.h"
#include "base/file.h"
#include "base/map.h"
#include "base/number.h"
#include "workload/branches/hints.h"
#include "workload/branches/priors.h"
#include "workload/given/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LISTED_LOOPS = 6, LARGEST_MINOR_SIZE = 2, DEPTH_FACTOR = 8 };

typedef struct unknown {
  const char *name;    /* with its prefix */
  const char *assumed; /* in the loop that matters most */
  double influence, greatest;
  pm_strings loops;
} unknown;

typedef struct survey {
  pm_arena *arena;
  PM_ARRAY(unknown) unknowns;
  pm_map by_name, seen;
} survey;

static void add(survey *s, const char *name, const char *assumed, const pm_prediction *loop,
                double weight) {
  uint64_t key = pm_hash_string(name);
  if (!s->unknowns.at || !pm_map_get(&s->by_name, key)) {
    *PM_PUSH(s->arena, s->unknowns) = (unknown){.name = name, .greatest = -1};
    pm_map_set(s->arena, &s->by_name, key, s->unknowns.count);
  }
  unknown *own = &s->unknowns.at[pm_map_get(&s->by_name, key) - 1];
  const char *where =
      pm_format(s->arena, "%s:%u (%s)", pm_base_name(loop->place.file), loop->place.line,
                pm_demangle(s->arena, loop->place.function, false));
  if (pm_map_get(&s->seen, pm_hash_mix(key, pm_hash_string(where))))
    return;
  pm_map_set(s->arena, &s->seen, pm_hash_mix(key, pm_hash_string(where)), 1);
  double influence =
      loop->outer ? 0 : weight * loop->by_level.at[0] * pow(DEPTH_FACTOR, loop->depth);
  own->influence += influence;
  *PM_PUSH(s->arena, own->loops) = where;
  if (influence > own->greatest) {
    own->greatest = influence;
    own->assumed = assumed;
    own->loops.at[own->loops.count - 1] = own->loops.at[0];
    own->loops.at[0] = where;
  }
}

static void add_branches(survey *s, const pm_row *row) {
  const pm_place *place = &row->loop->place;
  if (!row->nest || row->nest->skipped)
    return;
  pm_arena scratch = pm_arena_scratch(s->arena);
  pm_size_inputs given;
  pm_resolve_sizes(&scratch, &pm_inputs_for_nest(&scratch, row->inputs, row->nest)->sizes, 0,
                   &given, &(pm_error){{0}});
  const pm_nest *nest =
      pm_apply_hints(&scratch, row->nest, pm_priors_of(&scratch, row->nest), &given);
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++) {
    uint32_t loop;
    uint32_t line = pm_guessed_guard_p(&nest->nodes.at[ref]) && !pm_counts_p(nest, ref)
                        ? pm_guard_line(nest, ref, &loop)
                        : 0;
    if (!line || nest->loops.at[loop].place.line != place->line)
      continue;
    const char *flag = pm_tested_flag(nest, ref);
    if (flag && *flag)
      add(s, flag, "to go either way: it decides a branch", row->loop, nest->nodes.at[ref].weight);
    else if (line >= place->line)
      add(s, pm_format(s->arena, PM_BRANCH "%s:%u", pm_base_name(place->file), line),
          pm_show_number(s->arena, nest->nodes.at[ref].weight), row->loop, 1);
  }
  pm_arena_release(&scratch);
}

static void add_loop(survey *s, const pm_row *row) {
  const pm_prediction *loop = row->loop;
  if (loop->status == PM_SKIPPED)
    return;
  PM_EACH(size, loop->sizes)
    if (size->origin >= PM_FROM_EXTENT)
      add(s, size->name,
          pm_format(s->arena, "%s%s", pm_show_number(s->arena, size->value),
                    size->origin == PM_ASSUMED ? "" : ", the most that fits the arrays"),
          loop, size->value <= LARGEST_MINOR_SIZE || strstr(size->name, ".pitch") ? 0.1 : 1);
  if (loop->assumptions & PM_ASSUMES_BRANCHES)
    add_branches(s, row);
  if (loop->assumptions & PM_ASSUMES_LOCAL_INDICES)
    PM_EACH(access, loop->accesses)
      if (access->array && isnan(access->stride_bytes))
        add(s, pm_format(s->arena, PM_LOCALITY "%s", access->array), "local", loop, 1);
}

static int by_influence(const void *a, const void *b) {
  const unknown *left = a;
  const unknown *right = b;
  int order = (left->influence < right->influence) - (left->influence > right->influence);
  return order ? order : strcmp(left->name, right->name);
}

static const char *remark_on(pm_arena *arena, const unknown *own) {
  pm_text out = {.arena = arena};
  pm_text_format(&out, "Assumed %s. Affects ", own->assumed);
  for (uint32_t i = 0; i < own->loops.count && i < LISTED_LOOPS; i++)
    pm_text_format(&out, "%s%s", i ? ", " : "", own->loops.at[i]);
  if (own->loops.count > LISTED_LOOPS)
    pm_text_format(&out, " and %u more", own->loops.count - LISTED_LOOPS);
  pm_text_add(&out, ".");
  return out.bytes;
}

/* Returns what the command line gives, and then what is still unknown. */
static pm_size_entries entries_of(const pm_command *command, const pm_rows *rows) {
  pm_arena *arena = command->arena;
  const pm_size_inputs *given = &command->inputs.sizes;
  const bool *replaced = pm_find_replaced(arena, given);
  pm_size_entries entries = {0};
  PM_EACH(input, *given)
    if (!replaced[input - given->at])
      PM_PUSH(arena, entries)->input = *input;
  survey s = {.arena = arena};
  PM_EACH(row, *rows)
    add_loop(&s, row);
  if (s.unknowns.count)
    qsort(s.unknowns.at, s.unknowns.count, sizeof *s.unknowns.at, by_influence);
  PM_EACH(own, s.unknowns) {
    pm_size_entry entry = {{.symbol = own->name}, remark_on(arena, own)};
    *PM_PUSH(arena, entries) = entry;
  }
  return entries;
}

/* Reads the file that is to be added to into TEXT, and puts its sizes before those of COMMAND. */
static bool read_earlier(pm_command *command, pm_text *text) {
  pm_error error;
  pm_size_inputs sizes = {0};
  const char *why = pm_why_spared(command->output);
  if (!pm_read_sizes_file(command->arena, command->output, &sizes, &error) ||
      !pm_read_text(command->output, text, &error)) {
    pm_report("cannot write %s: %s%s", command->output,
              why ? why : "it is no valid sizes file to add to: ", why ? "" : error.message);
    return false;
  }
  PM_EACH(size, command->inputs.sizes)
    *PM_PUSH(command->arena, sizes) = *size;
  command->inputs.sizes = sizes;
  pm_index_sizes(command->arena, &command->inputs.sizes);
  return true;
}

static bool have_facts_p(const pm_binaries *binaries) {
  PM_EACH(entry, binaries->entries)
    if (entry->record.predictions.count && !entry->record.facts.nests.count)
      return false;
  return true;
}

static int write_sizes(const pm_command *command) {
  pm_binaries binaries = {.arena = command->arena, .with_facts = true};
  pm_read_operands(command, &binaries);
  bool named = !pm_report_stripped(&binaries);
  PM_EACH(entry, binaries.entries)
    named |= !entry->stripped;
  if (!named)
    return PM_EXIT_BAD_INPUT;
  bool extends = pm_output_exists_p(command);
  pm_command with_file = *command;
  pm_text earlier = {.arena = command->arena};
  if (extends && !read_earlier(&with_file, &earlier))
    return PM_EXIT_BAD_INPUT;
  with_file.recomputes |= with_file.inputs.sizes.count > 0;
  pm_rows rows = {0};
  if (!pm_list_rows(have_facts_p(&binaries) ? &with_file : command, &binaries, NULL, &rows))
    return PM_EXIT_BAD_INPUT;
  int status = pm_reading_status(&binaries);
  if (!rows.count)
    return status;
  pm_error error;
  pm_size_entries entries = entries_of(command, &rows);
  const char *text = pm_extend_sizes_file(command->arena, command->output ? command->output : "-",
                                          earlier.bytes, &entries, &error);
  if (!text)
    pm_report("%s", error.message);
  bool done = text && (pm_equal(text, earlier.bytes) ||
                       (extends ? pm_extend_output : pm_write_output)(command, text));
  return done ? status : PM_EXIT_BAD_INPUT;
}

const pm_subcommand pm_sizes_command = {
    .name = "sizes",
    .usage = "BINARY... [-o FILE]",
    .purpose = "write a sizes file of what had to be assumed, or add to one",
    .run = write_sizes,
    .least_operands = 1,
    .most_operands = PM_ANY_NUMBER,
    .writes_file = true};
