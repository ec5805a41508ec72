#include "unused.h"

#include "base/map.h"
#include "cpu/hints.h"
#include "cpu/sizes.h"
#include "sizes/expression.h"

#include <string.h>

enum { LISTED_NAMES = 8 };

typedef struct survey {
  pm_arena *arena;
  const pm_binaries *binaries;
  const bool *wanted;
  pm_map settled;     /* hashes of the names that need no report, or have had one */
  pm_strings unknown; /* the sizes that the loops have, and were not given */
} survey;

/* Whether the statement SIZE, which is about a branch or an array, finds it in NEST. */
static bool hint_applies_p(const pm_size_input *size, const pm_nest *nest) {
  const char *name = strchr(size->symbol, '@');
  if (!name || nest->skipped)
    return false;
  if (pm_starts_with(size->symbol, PM_BRANCH))
    return pm_hinted_guard(nest, size);
  return pm_hinted_array(nest, size, name + 1) &&
         (!pm_starts_with(size->symbol, PM_SAME) || pm_hinted_array(nest, size, size->text));
}

static bool names_something_p(const pm_size_input *size, const pm_record *record) {
  PM_EACH(nest, record->facts.nests) {
    if (hint_applies_p(size, nest))
      return true;
    PM_EACH(loop, nest->loops)
      if (pm_input_names_loop_p(size, loop))
        return true;
    PM_EACH(prediction, record->predictions)
      PM_EACH(listed, prediction->sizes)
        if (listed->origin == PM_FROM_ARGUMENT && pm_input_names_symbol_p(size, nest, listed->name))
          return true;
    PM_EACH(node, nest->nodes)
      if (node->op == PM_OP_SYMBOL && pm_input_names_symbol_p(size, nest, node->name))
        return true;
  }
  return false;
}

static bool settle(void *context, const char *name, size_t length, double *value, pm_error *error) {
  survey *s = context;
  (void)error;
  *value = 1;
  pm_map_set(s->arena, &s->settled, pm_hash_bytes(PM_HASH_SEED, name, length), 1);
  return true;
}

/* A size that only defines others need not be in the program. */
static void settle_operands(survey *s, const pm_size_inputs *sizes) {
  PM_EACH(size, *sizes)
    if (size->text)
      pm_evaluate(size->text, settle, s, &(double){0}, &(pm_error){{0}});
}

/* Returns the name of SIZE if it is to be reported, else NULL. */
static const char *unused_name(survey *s, const pm_size_input *size, bool everywhere) {
  const char *name =
      size->function ? pm_format(s->arena, "%s:%s", size->function, size->symbol) : size->symbol;
  if (size->line || pm_map_get(&s->settled, pm_hash_string(name)) ||
      pm_map_get(&s->settled, pm_hash_string(size->symbol)))
    return NULL;
  pm_map_set(s->arena, &s->settled, pm_hash_string(name), 1);
  PM_EACH(entry, s->binaries->entries)
    if ((everywhere || s->wanted[entry - s->binaries->entries.at]) &&
        names_something_p(size, &entry->record))
      return NULL;
  return name;
}

static const char *suggestion(survey *s, const char *name) {
  pm_map seen = {0};
  if (!s->unknown.count)
    PM_EACH(entry, s->binaries->entries)
      PM_EACH(loop, entry->record.predictions)
        PM_EACH(size, loop->sizes)
          if (size->origin != PM_FROM_ARGUMENT && !pm_map_get(&seen, pm_hash_string(size->name))) {
            pm_map_set(s->arena, &seen, pm_hash_string(size->name), 1);
            *PM_PUSH(s->arena, s->unknown) = size->name;
          }
  const char *nearest = pm_nearest_name(s->unknown.at, s->unknown.count, name);
  return nearest && !pm_equal(nearest, name) ? pm_format(s->arena, "; did you mean '%s'?", nearest)
                                             : "";
}

/* Whether the stored predictions show, without the facts, that each stored size has been used. */
static bool all_listed_p(const survey *s) {
  pm_map listed = {0};
  const pm_unit *last = NULL;
  PM_EACH(entry, s->binaries->entries)
    if (entry->unit->inputs.sizes.count)
      PM_EACH(loop, entry->record.predictions)
        PM_EACH(size, loop->sizes)
          pm_map_set(s->arena, &listed, pm_hash_string(size->name), 1);
  PM_EACH(entry, s->binaries->entries) {
    if (entry->unit != last)
      PM_EACH(size, entry->unit->inputs.sizes)
        if (!size->line && (size->function || !pm_map_get(&listed, pm_hash_string(size->symbol))))
          return false;
    last = entry->unit;
  }
  return true;
}

/* The compiler cannot tell of these, since it sees one unit.  They share a line, as the files that
   were read may be a small part of the program. */
static void report_stored(survey *s) {
  pm_strings names = {0};
  const pm_unit *last = NULL;
  PM_EACH(entry, s->binaries->entries)
    if (entry->record.predictions.count && !entry->record.facts.nests.count)
      return;
  PM_EACH(entry, s->binaries->entries) {
    if (entry->unit == last)
      continue;
    last = entry->unit;
    PM_EACH(size, last->inputs.sizes) {
      const char *name = unused_name(s, size, true);
      if (name)
        *PM_PUSH(s->arena, names) = name;
    }
  }
  pm_text list = {.arena = s->arena};
  for (uint32_t i = 0; i < names.count && i < LISTED_NAMES; i++)
    pm_text_format(&list, "%s'%s'", i ? " or " : "", names.at[i]);
  if (names.count > LISTED_NAMES)
    pm_text_format(&list, " or %u others", names.count - LISTED_NAMES);
  if (names.count)
    pm_report("warning: no loop has a size called %s, as given to the compiler%s", list.bytes,
              names.count == 1 ? suggestion(s, *names.at) : "");
}

void pm_report_unused_sizes(const pm_command *command, const pm_binaries *binaries,
                            const bool *wanted) {
  survey s = {.arena = command->arena, .binaries = binaries, .wanted = wanted};
  const pm_unit *last = NULL;
  settle_operands(&s, &command->inputs.sizes);
  PM_EACH(entry, binaries->entries) {
    if (entry->unit != last)
      settle_operands(&s, &entry->unit->inputs.sizes);
    last = entry->unit;
  }
  PM_EACH(size, command->inputs.sizes) {
    /* A file describes the whole program, whichever loops are chosen. */
    bool everywhere = !wanted || size->place;
    const char *name = unused_name(&s, size, everywhere);
    if (name)
      pm_report("warning: %sno %sloop has a size called '%s'%s", size->place ? size->place : "",
                everywhere ? "" : "chosen ", name, suggestion(&s, size->symbol));
  }
  if (wanted || binaries->damaged || all_listed_p(&s))
    return;
  pm_binaries whole = {.arena = s.arena, .with_facts = true};
  if (!binaries->with_facts) {
    PM_EACH(path, command->operands)
      pm_read_binary(&whole, *path);
    s.binaries = &whole;
  }
  report_stored(&s);
}
