/* perfmodel diff: compares the predictions of two builds. */
#include "tool/binary/symbols.h"
#include "tool/common/json.h"
#include "tool/common/terminal.h"
#include "tool/loops/rows.h"

#include "base/number.h"
#include "compare/compare.h"

#include <math.h>

static const char *const kind_names[PM_CHANGE_KINDS] = {"slower", "faster", "uncertain", "added",
                                                        "removed"};

static void print_change(pm_arena *arena, const pm_change *one) {
  const pm_place *place = &(one->new ? one->new : one->old)->loop->place;
  pm_print(PM_BOLD, pm_format(arena, "%s:%u: ", place->file, place->line));
  pm_print(PM_PLAIN, pm_format(arena, "in %s: ", pm_demangle(arena, place->function, false)));
  if (one->kind == PM_SLOWER || one->kind == PM_FASTER) {
    pm_print(one->fails               ? PM_RED
             : one->kind == PM_SLOWER ? PM_YELLOW
                                      : PM_GREEN,
             pm_format(arena, "%s, %+.1f%%", kind_names[one->kind], one->percent));
    pm_print(PM_PLAIN, pm_format(arena, " (%s -> %s cy/it%s)", pm_figure(arena, one->old_cycles),
                                 pm_figure(arena, one->new_cycles), one->in_l1 ? " in L1" : ""));
  } else {
    pm_print(PM_PLAIN, kind_names[one->kind]);
  }
  pm_print_line(PM_PLAIN, one->causes.count
                              ? pm_format(arena, ": %s", pm_join(arena, one->causes, "; "))
                              : "");
}

static void put_side(pm_arena *arena, pm_json *json, const char *key, const pm_row *row,
                     double cycles) {
  pm_json *side = pm_put_object_if(json, key, row);
  if (!row)
    return;
  pm_put_string(side, "file", row->loop->place.file);
  pm_put_number(side, "line", row->loop->place.line);
  pm_put_string(side, "function", pm_demangle(arena, row->loop->place.function, false));
  pm_put_number(side, "cycles_per_iteration", cycles);
}

static void print_json(pm_arena *arena, const pm_changes *changes) {
  pm_json *list = pm_json_start_list("changes");
  PM_EACH(one, *changes) {
    pm_json *json = pm_put_object(list, NULL);
    pm_put_string(json, "change", kind_names[one->kind]);
    put_side(arena, json, "old", one->old, one->old_cycles);
    put_side(arena, json, "new", one->new, one->new_cycles);
    pm_put_number(json, "percent", one->percent != 0 ? one->percent : NAN);
    pm_put_bool(json, "in_l1", one->in_l1);
    pm_put_bool(json, "fails", one->fails);
    pm_put_strings(json, "causes", one->causes);
  }
  pm_json_end();
}

static bool read_limit(const pm_command *command, double *percent) {
  const char *text = pm_option_value(command, "fail-above");
  const char *rest = text ? pm_scan_number(text, percent) : "";
  if (rest && (!*rest || pm_equal(rest, "%")) && *percent >= 0)
    return true;
  return PM_COMPLAIN("--fail-above: expected a percentage from 0 up, found '%s'", text);
}

static int read_build(const pm_command *command, const char *path, pm_binaries *binaries) {
  *binaries = (pm_binaries){.arena = command->arena};
  pm_read_binary(binaries, path);
  int status = pm_reading_status(binaries);
  if (status == PM_EXIT_NOTHING_FOUND)
    pm_report("%s has nothing to compare", path);
  if (status != PM_EXIT_DONE)
    return status;
  if (command->recomputes)
    return pm_report_stripped(binaries) ? PM_EXIT_BAD_INPUT : PM_EXIT_DONE;
  bool stripped = false;
  PM_EACH(stored, binaries->functions)
    stripped |= stored->stripped;
  if (stripped)
    pm_report("note: %s is stripped, so loops are paired and compared by their figures alone",
              path);
  return PM_EXIT_DONE;
}

static int load_builds(const pm_command *command, pm_rows rows[2]) {
  pm_binaries builds[2];
  for (int side = 0; side < 2; side++) {
    int status = read_build(command, command->operands.at[side], &builds[side]);
    if (status != PM_EXIT_DONE)
      return status;
  }
  pm_make_comparable(command->arena,
                     (pm_stored_functions[]){builds[0].functions, builds[1].functions});
  for (int side = 0; side < 2; side++)
    if (!pm_list_rows(command, &builds[side], NULL, &rows[side]))
      return PM_EXIT_BAD_INPUT;
  return PM_EXIT_DONE;
}

static int diff(const pm_command *command) {
  double limit_percent = INFINITY;
  pm_rows rows[2] = {0};
  if (!read_limit(command, &limit_percent))
    return PM_EXIT_BAD_INPUT;
  int status = load_builds(command, rows);
  if (status != PM_EXIT_DONE)
    return status;
  pm_changes changes = pm_compare_builds(command->arena, rows, limit_percent, pm_demangle);
  uint32_t failures = 0;
  PM_EACH(one, changes) {
    failures += one->fails;
    if (command->format == PM_FORMAT_TEXT)
      print_change(command->arena, one);
  }
  if (command->format == PM_FORMAT_JSON)
    print_json(command->arena, &changes);
  else if (failures)
    printf("%u loop%s more than %g%% slower.\n", failures, failures == 1 ? " is" : "s are",
           limit_percent);
  return failures ? PM_EXIT_CHECK_FAILED : PM_EXIT_DONE;
}

static const pm_option options[] = {
    {"fail-above", "PERCENT", "exit with 1 if a loop is slower by more than this"}, {0}};

const pm_subcommand pm_diff_command = {.name = "diff",
                                       .usage = "OLD NEW [--fail-above PERCENT]",
                                       .purpose =
                                           "list the loops whose prediction changed, and why",
                                       .run = diff,
                                       .text_or_json = true,
                                       .least_operands = 2,
                                       .most_operands = 2,
                                       .options = options};
