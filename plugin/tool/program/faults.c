/* What is wrong with the files or the sizes, and how to mend it. */
#include "tool/program/program.h"

#include "program/program.h"
#include "workload/given/expression.h"

#include <string.h>

enum { LISTED_FILES = 3, LISTED_NAMES = 8, LISTED_SIZES = 5 };

/* ---- Code that cannot be followed ---- */

static bool has_skeleton_p(pm_linkage *linkage, const pm_stored_function *stored) {
  return pm_linked_of(linkage, stored) != NULL;
}

/* Names the files with a unit that has no skeletons at all, and returns whether there are any. */
static bool report_files(const pm_binaries *binaries, pm_linkage *linkage) {
  pm_map reported = {0};
  const pm_stored_function *end = binaries->functions.at + binaries->functions.count;
  for (const pm_stored_function *first = binaries->functions.at, *next; first < end; first = next) {
    bool followed = false, has_facts = false;
    for (next = first; next < end && next->unit == first->unit; next++) {
      followed = followed || has_skeleton_p(linkage, next);
      has_facts |= next->record.facts.nests.count > 0 || !next->record.predictions.count;
    }
    if (followed || first->orphaned ||
        !pm_map_add(binaries->arena, &reported, pm_hash_string(first->path)) ||
        reported.count > LISTED_FILES)
      continue;
    if (has_facts && !first->stripped)
      pm_report("%s: its notes describe loops and not whole functions, as those of perfmodel 0.1 "
                "do; compile it again",
                first->path);
    else
      pm_report_no_facts(first);
  }
  if (reported.count > LISTED_FILES)
    pm_report("and likewise %u more files", reported.count - LISTED_FILES);
  return reported.count > 0;
}

void pm_report_absent_code(const pm_binaries *binaries, pm_linkage *linkage, pm_strings absent,
                           const pm_program_time *time) {
  bool lacking = false;
  PM_EACH(missing, time->missing)
    lacking |= missing->gap.kind == PM_GAP_CODE && missing->decisive;
  if (!lacking)
    return;
  report_files(binaries, linkage);
  if (absent.count)
    pm_report("note: code without a cost may be in %s; give such a library as compiled with the "
              "plugin, or the times of its routines in the `calls` of a machine file",
              pm_some_of(binaries->arena, absent, LISTED_NAMES));
}

/* ---- Entries ---- */

typedef struct root {
  const pm_linked *function;
  uint32_t reach; /* its loops, and the functions that it names */
} root;

static int furthest_first(const void *left, const void *right) {
  const root *a = left;
  const root *b = right;
  return a->reach != b->reach ? PM_ORDER(b->reach, a->reach)
                              : PM_ORDER(a->function->number, b->function->number);
}

static bool named_p(const pm_map *named, const pm_linked *function) {
  PM_EACH(alias, function->skeleton.aliases)
    if (pm_map_get(named, pm_hash_string(*alias)))
      return true;
  return pm_map_get(named, pm_hash_string(function->stored->record.symbol));
}

/* Returns the public functions that no other names. */
static pm_strings find_uncalled(const pm_binaries *binaries, pm_linkage *linkage) {
  pm_arena *arena = binaries->arena;
  PM_ARRAY(root) all = {0};
  pm_map named = {0};
  PM_EACH(stored, binaries->functions) {
    root own = {pm_linked_of(linkage, stored), 0};
    if (!own.function || !own.function->skeleton.scopes.count)
      continue;
    own.reach = own.function->skeleton.cycles.count;
    PM_EACH(statement, own.function->skeleton.statements)
      if (statement->op == PM_OP_SYMBOL && statement->storage == PM_CODE && statement->name &&
          !pm_equal(statement->name, stored->record.symbol)) {
        pm_map_add(arena, &named, pm_hash_string(statement->name));
        own.reach++;
      }
    if (!stored->record.local)
      *PM_PUSH(arena, all) = own;
  }
  PM_SORT(all, furthest_first);
  pm_strings names = {0};
  pm_map listed = {0};
  PM_EACH(own, all) {
    const char *name = pm_short_name(arena, own->function->skeleton.scopes.at->function);
    if (!named_p(&named, own->function) && pm_map_add(arena, &listed, pm_hash_string(name)))
      *PM_PUSH(arena, names) = name;
  }
  return names;
}

void pm_report_no_entry(const pm_binaries *binaries, pm_linkage *linkage, const pm_error *error) {
  if (!binaries->functions.count) {
    pm_report("no functions found; compile with -fplugin=perfmodel.so, and with -flto link with it "
              "too");
    return;
  }
  pm_report("%s", error->message);
  report_files(binaries, linkage);
  pm_strings uncalled = find_uncalled(binaries, linkage);
  if (uncalled.count && pm_find_name(uncalled.at, uncalled.count, "main") < 0)
    pm_report("nothing calls these, so one may be the --entry: %s",
              pm_some_of(binaries->arena, uncalled, LISTED_NAMES));
}

/* ---- Sizes ---- */

typedef struct operands {
  pm_arena *arena;
  pm_map hashes;
} operands;

static bool note_operand(void *context, const char *name, size_t length, double *value,
                         pm_error *error) {
  operands *all = context;
  (void)error;
  *value = 1;
  pm_map_add(all->arena, &all->hashes, pm_hash_bytes(PM_HASH_SEED, name, length));
  return true;
}

static const char *suggestion(pm_arena *arena, const pm_program_time *time, const char *name,
                              bool recorded) {
  pm_strings parameters = {0};
  PM_EACH(parameter, time->parameters)
    *PM_PUSH(arena, parameters) = parameter->name;
  pm_strings all = {0};
  PM_APPEND(arena, all, parameters);
  PM_EACH(missing, time->missing)
    if (pm_gap_setting(&missing->gap))
      *PM_PUSH(arena, all) = pm_gap_setting(&missing->gap);
  const char *nearest = pm_nearest_name(all.at, all.count, name);
  if (nearest && !pm_equal(nearest, name))
    return pm_format(arena, "; did you mean '%s'?", nearest);
  if (strchr(name, '@'))
    return "";
  if (recorded && !parameters.count)
    return pm_format(arena, "; to make it a parameter, record runs with --at %s=VALUE", name);
  return parameters.count ? pm_format(arena, "; its parameters are %s",
                                      pm_some_of(arena, parameters, LISTED_NAMES))
                          : ", which has no parameters";
}

/* What is said of arrays and patterns feeds the loops' models, and no count. */
static bool about_data_p(const pm_size_input *size) {
  return pm_starts_with(size->symbol, PM_SAME) || pm_starts_with(size->symbol, PM_PATTERN) ||
         pm_starts_with(size->symbol, PM_LOCALITY);
}

void pm_report_unused(const pm_binaries *binaries, const pm_whole *whole,
                      const pm_program_time *time) {
  pm_arena *arena = binaries->arena;
  const pm_size_inputs *sizes = &whole->inputs.sizes;
  const bool *replaced = pm_find_replaced(arena, sizes);
  operands named = {.arena = arena};
  PM_EACH(size, *sizes)
    if (size->text)
      pm_evaluate(size->text, note_operand, &named, &(double){0}, &(pm_error){{0}});
  pm_size_inputs hints = {0};
  uint32_t count = 0;
  for (uint32_t i = whole->first_given; i < sizes->count; i++) {
    const pm_size_input *size = &sizes->at[i];
    if (time->used[i] || replaced[i] || pm_map_get(&named.hashes, pm_hash_string(size->symbol)))
      continue;
    if (about_data_p(size))
      *PM_PUSH(arena, hints) = *size;
    else if (count++ < LISTED_SIZES)
      pm_report("warning: %s'%s' decides nothing in this program%s", size->place ? size->place : "",
                pm_size_name(arena, size),
                suggestion(arena, time, size->symbol, whole->inputs.recording));
  }
  if (count > LISTED_SIZES)
    pm_report("warning: nor do %u more sizes", count - LISTED_SIZES);
  pm_program program = {.arena = arena, .functions = binaries->functions};
  pm_strings unused =
      hints.count ? pm_unused_sizes(&program, &hints, NULL, false) : (pm_strings){0};
  PM_EACH(warning, unused)
    pm_report("warning: %s", *warning);
}
