/* perfmodel record: runs a counting program, and adds what it has done to a sizes file. */
#include "tool/record/record.h"

#include "tool/binary/symbols.h"
#include "tool/loops/whole.h"
#include "tool/output/output.h"

#include "base/number.h"
#include "workload/given/runs.h"

#include <string.h>

enum { MAX_STATUS = 255 };

typedef struct request {
  pm_strings names;
  double values[PM_MAX_PARAMETERS];
  uint32_t status;
} request;

static bool read_parameter(pm_arena *arena, const char *text, request *r) {
  pm_size_inputs sizes = {0};
  pm_error error;
  if (!pm_add_size_input(arena, &sizes, text, &error))
    return PM_COMPLAIN("--at: %s", error.message);
  const pm_size_input *size = sizes.at;
  if (size->function || size->text || strchr(size->symbol, '@') || size->value < 0)
    return PM_COMPLAIN("--at: expected a plain name and a number from 0 up, as in n=32, found '%s'",
                       text);
  if (pm_equal(size->symbol, "ranks") || pm_equal(size->symbol, "cores"))
    return PM_COMPLAIN("--at: a run's ranks and threads are recorded unasked; leave out '%s'",
                       text);
  if (pm_find_name(r->names.at, r->names.count, size->symbol) >= 0)
    return PM_COMPLAIN("--at: %s is given twice", size->symbol);
  if (r->names.count == PM_MAX_PARAMETERS)
    return PM_COMPLAIN("--at: more than the limit of %d parameters", PM_MAX_PARAMETERS);
  r->values[r->names.count] = size->value;
  *PM_PUSH(arena, r->names) = size->symbol;
  return true;
}

static bool read_request(const pm_command *command, request *r) {
  const char *status = pm_option_value(command, "status");
  double number = 0;
  const char *rest = status ? pm_scan_number(status, &number) : "";
  if (!rest || *rest || number < 0 || number > MAX_STATUS || number != floor(number))
    return PM_COMPLAIN("--status: expected a number from 0 to %d, found '%s'", MAX_STATUS, status);
  r->status = (uint32_t)number;
  if (!command->output || pm_equal(command->output, "-"))
    return PM_COMPLAIN("record needs -o FILE, the sizes file that it makes or adds to");
  if (command->recomputes || command->inputs.no_advice || command->format != PM_FORMAT_TEXT)
    return PM_COMPLAIN(
        "record takes only -o, --at and --status; a run's parameters are given as --at n=32");
  PM_EACH(option, command->given)
    if (pm_equal(option->name, "at") && !read_parameter(command->arena, option->value, r))
      return false;
  return true;
}

/* Returns whether the files have one program, which RUN has then been vetted with. */
static bool vet(pm_arena *arena, const pm_binaries *binaries, pm_linkage *linkage,
                pm_recording *run) {
  const pm_linked *entry =
      pm_find_entry(arena, linkage, binaries->functions, NULL, pm_demangle, &(pm_error){{0}});
  pm_size_inputs sizes = pm_with_parameters(
      arena, &(pm_size_inputs){0}, pm_problem_of(arena, run, run->runs.at->at, 0, NULL, 0));
  if (entry)
    pm_vet_run(arena, run, (pm_count_request){linkage, entry, .sizes = &sizes});
  return entry;
}

static int record(const pm_command *command) {
  pm_arena *arena = command->arena;
  request r = {0};
  pm_dumps dumps = {0};
  if (!read_request(command, &r) || !pm_check_store(command, r.names))
    return PM_EXIT_BAD_INPUT;
  int status = pm_run_counting(command, r.status, &dumps);
  if (status != PM_EXIT_DONE)
    return status;
  pm_binaries binaries = {.arena = arena};
  PM_EACH(path, dumps.modules)
    pm_read_binary(&binaries, *path);
  pm_linkage *linkage = pm_link_skeletons(arena, binaries.functions, &binaries.variables);
  uint32_t unknown;
  pm_recording *run = pm_recording_of(arena, &dumps, linkage, &unknown);
  if (unknown || binaries.damaged)
    return PM_REJECT(
        "%s no longer has the notes of %u functions that have run; it must stay as it is "
        "until the command ends\nperfmodel: no run was recorded, and %s is as it was",
        pm_join(arena, dumps.modules, " or "), unknown, command->output);
  run->parameters = r.names;
  memcpy(run->runs.at->at, r.values, sizeof r.values);
  pm_prune_callers(run);
  return pm_store_run(command, run, vet(arena, &binaries, linkage, run)) ? PM_EXIT_DONE
                                                                         : PM_EXIT_BAD_INPUT;
}

static const pm_option options[] = {
    {"at", "NAME=VALUE", "a parameter of this run, for -D to extrapolate in; repeatable"},
    {"status", "N", "the exit status of a run that has gone well (0)"},
    {0}};

const pm_subcommand pm_record_command = {
    .name = "record",
    .usage = "-o FILE [--at NAME=VALUE]... -- COMMAND",
    .purpose = "run a counting build, and add what it does to a sizes file",
    .run = record,
    .least_operands = 1,
    .most_operands = PM_ANY_NUMBER,
    .writes_file = true,
    .runs_operands = true,
    .options = options};
