/* perfmodel sizes: writes a sizes file that lists what the predictions had to assume.

   An unknown's influence is the in-core time of an iteration of the innermost loops that it
   affects, each counted eightfold for every loop around it.  A size that is only a lower bound, a
   step, a boundary or a distance between rows counts for a tenth. */
#include "output.h"
#include "rows.h"
#include "symbols.h"

#include "analysis/analysis.h"
#include "base/map.h"
#include "base/number.h"
#include "cpu/hints.h"
#include "cpu/priors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LISTED_LOOPS = 6, LARGEST_MINOR_SIZE = 2, DEPTH_FACTOR = 8 };
enum { SIZES, SAME, BRANCHES, LOCALITY, SECTIONS };

static const struct {
  const char *name, *prefix, *help;
} sections[SECTIONS] = {
    {"sizes", "",
     "A number, an expression of other sizes, or a list of cases such as [256, 128, 64].\n# "
     "FUNCTION:NAME is for one function alone."},
    {"same", PM_SAME, "Arguments that are one array, as in  axpy:w: y"},
    {"branches", PM_BRANCH, "The share of its loop's iterations that run a line, from 0 to 1."},
    {"locality", PM_LOCALITY,
     "Where an index leads: local, random, or at random within a size such as 4 MiB."}};

typedef struct unknown {
  int section;
  const char *name;
  const char *assumed; /* in the loop that matters most */
  double influence, greatest;
  pm_strings loops;
} unknown;

typedef struct survey {
  pm_arena *arena;
  PM_ARRAY(unknown) unknowns;
  pm_map by_name, seen;
} survey;

static void add(survey *s, int section, const char *name, const char *assumed,
                const pm_prediction *loop, double weight) {
  uint64_t key = pm_hash_mix(pm_hash_string(name), (uint64_t)section);
  if (!s->unknowns.at || !pm_map_get(&s->by_name, key)) {
    *PM_PUSH(s->arena, s->unknowns) = (unknown){.section = section, .name = name, .greatest = -1};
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

static void add_branches(survey *s, const pm_row *row, const pm_size_inputs *given) {
  const pm_place *place = &row->loop->place;
  PM_EACH(facts, row->entry->record.facts.nests) {
    bool here = false;
    PM_EACH(loop, facts->loops)
      here |= loop->place.line == place->line && pm_equal(loop->place.file, place->file);
    const pm_nest *nest =
        here && !facts->skipped
            ? pm_apply_hints(s->arena, facts, pm_priors_of(s->arena, facts), given)
            : NULL;
    for (pm_ref ref = 1; nest && ref < nest->nodes.count; ref++) {
      uint32_t loop;
      uint32_t line = pm_guessed_guard_p(&nest->nodes.at[ref]) && !pm_counts_p(nest, ref)
                          ? pm_guard_line(nest, ref, &loop)
                          : 0;
      if (!line || nest->loops.at[loop].place.line != place->line)
        continue;
      const char *flag = pm_tested_flag(nest, ref);
      if (flag)
        add(s, SIZES, flag, "to go either way: it decides a branch", row->loop,
            nest->nodes.at[ref].weight);
      else if (line >= place->line)
        add(s, BRANCHES, pm_format(s->arena, "%s:%u", pm_base_name(place->file), line),
            pm_show_number(s->arena, nest->nodes.at[ref].weight), row->loop, 1);
    }
  }
}

static void add_loop(survey *s, const pm_row *row, const pm_size_inputs *given) {
  const pm_prediction *loop = row->loop;
  if (loop->status == PM_SKIPPED)
    return;
  PM_EACH(size, loop->sizes)
    if (size->origin >= PM_FROM_EXTENT)
      add(s, SIZES, size->name,
          pm_format(s->arena, "%s%s", pm_show_number(s->arena, size->value),
                    size->origin == PM_ASSUMED ? "" : ", the most that fits the arrays"),
          loop, size->value <= LARGEST_MINOR_SIZE || strstr(size->name, ".pitch") ? 0.1 : 1);
  if (loop->assumptions & PM_ASSUMES_BRANCHES)
    add_branches(s, row, given);
  if (loop->assumptions & PM_ASSUMES_LOCAL_INDICES)
    PM_EACH(access, loop->accesses)
      if (access->array && isnan(access->stride_bytes))
        add(s, LOCALITY, access->array, "local", loop, 1);
}

static int by_influence(const void *a, const void *b) {
  const unknown *left = a;
  const unknown *right = b;
  int order = (left->influence < right->influence) - (left->influence > right->influence);
  return order ? order : strcmp(left->name, right->name);
}

/* Names come from a binary, and must stay within their line and their quotes. */
static void add_text(pm_text *out, const char *text, bool as_scalar) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@:/";
  if (as_scalar && (!*text || text[strspn(text, plain)] || strchr("@:", text[0]) ||
                    text[strlen(text) - 1] == ':'))
    pm_add_quoted(out, text);
  else
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
      pm_text_format(out, *c < ' ' || *c > '~' ? "<%02x>" : "%c", *c);
}

static void write_unknown(pm_text *out, const unknown *own) {
  pm_text_format(out, "  # Assumed %s. Affects ", own->assumed);
  for (uint32_t i = 0; i < own->loops.count && i < LISTED_LOOPS; i++) {
    pm_text_add(out, i ? ", " : "");
    add_text(out, own->loops.at[i], false);
  }
  if (own->loops.count > LISTED_LOOPS)
    pm_text_format(out, " and %u more", own->loops.count - LISTED_LOOPS);
  pm_text_add(out, ".\n  ");
  add_text(out, own->name, true);
  pm_text_add(out, ":\n");
}

static int section_of(const pm_size_input *input) {
  int section = SECTIONS - 1;
  while (!pm_starts_with(input->symbol, sections[section].prefix))
    section--;
  return section;
}

/* A size of 0 or less that was meant says so with parentheses. */
static void add_number(pm_text *out, const pm_size_input *input, double value) {
  bool marked = value <= 0 && !input->doubtful && !strchr(input->symbol, '@');
  pm_text_format(out, marked ? "(%.15g)" : "%.15g", value);
}

static void write_value(pm_text *out, const pm_size_input *input, int section) {
  if (input->text)
    add_text(out, input->text, true);
  else if (section == LOCALITY && (input->value == 0 || input->value >= PM_ANYWHERE))
    pm_text_add(out, input->value == 0 ? "local" : "random");
  else if (!input->values.count)
    add_number(out, input, input->value);
  for (uint32_t i = 0; i < input->values.count; i++) {
    pm_text_add(out, i ? ", " : "[");
    pm_text_add(out, i < input->weights.count ? "{value: " : "");
    add_number(out, input, input->values.at[i]);
    if (i < input->weights.count)
      pm_text_format(out, ", weight: %.15g}", input->weights.at[i]);
  }
  pm_text_add(out, input->values.count ? "]\n" : "\n");
}

/* What the command line gave is kept, so that the output can replace a file that it read. */
static void write_section(pm_text *out, const survey *s, int section, const pm_size_inputs *given) {
  pm_map written = {0};
  pm_text_format(out, "\n# %s\n%s:\n", sections[section].help, sections[section].name);
  PM_EACH(input, *given) {
    if (section_of(input) != section || pm_overridden_p(given, input))
      continue;
    const char *name =
        pm_format(s->arena, "%s%s%s", input->function ? input->function : "",
                  input->function ? ":" : "", input->symbol + strlen(sections[section].prefix));
    pm_map_set(s->arena, &written, pm_hash_string(name), 1);
    pm_text_add(out, "  ");
    add_text(out, name, true);
    pm_text_add(out, ": ");
    write_value(out, input, section);
  }
  PM_EACH(own, s->unknowns)
    if (own->section == section && !pm_map_get(&written, pm_hash_string(own->name)))
      write_unknown(out, own);
}

static int write_sizes(const pm_command *command) {
  pm_binaries binaries = {.arena = command->arena, .with_facts = true};
  pm_rows rows = {0};
  if (!pm_load_rows(command, &binaries, &rows))
    return PM_EXIT_BAD_INPUT;
  int status = pm_reading_status(&binaries);
  if (!rows.count)
    return status;
  survey s = {.arena = command->arena};
  PM_EACH(row, rows)
    add_loop(&s, row, &command->inputs.sizes);
  if (s.unknowns.count)
    qsort(s.unknowns.at, s.unknowns.count, sizeof *s.unknowns.at, by_influence);
  pm_text out = {.arena = command->arena};
  pm_text_add(
      &out,
      "# What perfmodel had to assume, the most influential first. Fill in what you know; the rest "
      "stays\n"
      "# assumed. Read it with --sizes FILE, or -fplugin-arg-perfmodel-sizes=FILE.\nformat: 1\n");
  for (int section = 0; section < SECTIONS; section++)
    write_section(&out, &s, section, &command->inputs.sizes);
  return pm_write_output(command, out.bytes) ? status : PM_EXIT_BAD_INPUT;
}

const pm_subcommand pm_sizes_command = {
    .name = "sizes",
    .usage = "BINARY... [-o FILE]",
    .purpose = "write a sizes file of what had to be assumed, ready to edit",
    .run = write_sizes,
    .least_operands = 1,
    .most_operands = PM_ANY_NUMBER,
    .writes_file = true};
