/* perfmodel program: predicts the time of a whole run. */
#include "tool/program/program.h"

#include "tool/host/host.h"
#include "tool/loops/rows.h"
#include "tool/profile/profile.h"
#include "tool/program/port.h"

#include "base/number.h"

#include <math.h>

enum { TREE_LINES = 20, BESIDE_LINES = 16, MAX_LINES = 1000000 };
static const double shown_share = 0.9;

/* Finds in *NAMED a function whose unit names a machine, the entry's if it does; or NULL.  Returns
   false after reporting code for two ISAs. */
static bool survey_machines(const pm_command *command, const pm_binaries *binaries,
                            const pm_stored_function *entry, const pm_stored_function **named) {
  const pm_stored_function *other = NULL;
  *named = pm_generic_p(entry->unit->machine) ? NULL : entry;
  PM_EACH(stored, binaries->functions) {
    if (stored->orphaned)
      continue;
    if (!pm_equal(stored->unit->isa, entry->unit->isa))
      return PM_COMPLAIN("%s is for %s and %s for %s, so they are not one program", entry->path,
                         entry->unit->isa, stored->path, stored->unit->isa);
    if (pm_generic_p(stored->unit->machine))
      continue;
    *named = *named ? *named : stored;
    other = stored->unit->machine_hash != (*named)->unit->machine_hash ? stored : other;
  }
  if (other && !command->machine)
    pm_report("warning: %s was compiled for %s and %s for %s; all is predicted for the first, "
              "unless --machine names another",
              (*named)->unit->source, (*named)->unit->machine, other->unit->source,
              other->unit->machine);
  return true;
}

/* A generic machine stands for no choice, and then the program most likely runs here. */
static bool choose_machine(const pm_command *command, const pm_binaries *binaries,
                           pm_whole *whole) {
  const pm_stored_function *entry = whole->entry->stored;
  const pm_stored_function *named;
  pm_error error;
  if (!survey_machines(command, binaries, entry, &named))
    return false;
  if (!command->machine && named)
    whole->machine = pm_machine_of(command, binaries, named, &error);
  else if (!command->machine && pm_equal(entry->unit->isa, PM_HOST_ISA))
    whole->machine =
        pm_with_threads(command->arena, pm_load_named(command->arena, PM_HOST, PM_HOST_ISA, &error),
                        whole->inputs.smt, whole->inputs.bind);
  if (!whole->machine)
    return PM_COMPLAIN("%s", error.message);
  if (!pm_equal(whole->machine->isa, entry->unit->isa))
    pm_report("warning: %s cannot run the instructions of %s; compile for it to get a prediction "
              "that can be trusted",
              whole->machine->name, entry->path);
  return true;
}

/* Sets *LINES to those of --lines, or to 0. */
static bool read_lines(const pm_command *command, uint32_t *lines) {
  const char *text = pm_option_value(command, "lines");
  double value = pm_equal(text, "all") ? MAX_LINES : 0;
  const char *rest = text && !value ? pm_scan_number(text, &value) : "";
  if (!rest || *rest || (text && (value < 1 || value != floor(value))))
    return PM_COMPLAIN("--lines: expected a whole number from 1 up, or all, found '%s'", text);
  *lines = (uint32_t)pm_min(value, MAX_LINES);
  return true;
}

static bool check_options(const pm_command *command, const pm_program_sweep *sweep) {
  if (command->format == PM_FORMAT_SARIF ||
      (command->format == PM_FORMAT_CSV && !sweep->values.count))
    return PM_COMPLAIN("--format: program prints text or json, and a sweep also csv");
  if (sweep->values.count && pm_option_value(command, "perf"))
    return PM_COMPLAIN("--perf: a profile is of one run, so it cannot go with a sweep");
  return true;
}

static bool print_program(const pm_command *command, const pm_binaries *binaries,
                          const pm_whole *whole, uint32_t lines, pm_program_time *time) {
  pm_arena *arena = command->arena;
  const char *profile = pm_option_value(command, "perf");
  pm_sampled_run samples;
  if (profile && !pm_sample_program(arena, profile, binaries, &samples))
    return false;
  *time = pm_predict_whole(arena, whole);
  pm_measured_run run =
      profile ? pm_measure_run(arena, whole->linkage, time, &samples) : (pm_measured_run){0};
  const pm_port *port = pm_port_whole(arena, whole, time);
  pm_program_advice advice = pm_advise_program(arena, time);
  if (command->format == PM_FORMAT_JSON) {
    pm_print_program_json(arena, time, profile ? &run : NULL, port, &advice);
    return true;
  }
  pm_print_total(arena, time);
  pm_print_recorded(command);
  if (profile)
    pm_print_beside(arena, time, &run, lines ? lines : BESIDE_LINES, lines > 0);
  else
    pm_print_tree(arena, time, lines ? lines : TREE_LINES, lines ? INFINITY : shown_share);
  pm_print_unknown(arena, time, lines);
  if (port)
    pm_print_port(arena, time, port, lines);
  if (time->inputs->no_advice != PM_NO_ADVICE)
    pm_print_advice(arena, time, &advice, lines);
  return true;
}

static int predict(const pm_command *given) {
  pm_command command = *given;
  pm_program_sweep sweep;
  uint32_t lines;
  if (!pm_read_program_sweep(&command, &sweep) || !check_options(&command, &sweep) ||
      !read_lines(&command, &lines))
    return PM_EXIT_BAD_INPUT;
  pm_binaries binaries = pm_read_operands(&command);
  pm_strings absent = pm_read_needed(&command, &binaries);
  if (binaries.damaged && !binaries.functions.count)
    return PM_EXIT_BAD_INPUT;
  pm_whole whole;
  pm_error error;
  pm_opening opening = pm_open_whole(&command, &binaries, &whole, &error);
  if (opening == PM_WHOLE_NO_ENTRY) {
    pm_report_no_entry(&binaries, whole.linkage, &error);
    return binaries.damaged ? PM_EXIT_BAD_INPUT : PM_EXIT_NOTHING_FOUND;
  }
  pm_program_time time;
  if (opening != PM_WHOLE_OPEN || !choose_machine(&command, &binaries, &whole) ||
      !(sweep.values.count ? pm_sweep_program(&command, &whole, &sweep, &time)
                           : print_program(&command, &binaries, &whole, lines, &time)))
    return PM_EXIT_BAD_INPUT;
  pm_report_other_source(&command, &binaries, &time);
  pm_report_unused(&binaries, &whole, &time);
  pm_report_absent_code(&binaries, whole.linkage, absent, &time);
  return binaries.damaged ? PM_EXIT_BAD_INPUT : PM_EXIT_DONE;
}

static const pm_option options[] = {
    PM_ENTRY_OPTION,
    {"lines", "N|all", "show more of the call tree, and of what is unknown"},
    {"sweep", "NAME=RANGE", "a parameter, cores or ranks: A,B,C or FIRST:LAST[:COUNT[log]]"},
    {"perf", "FILE", "put the times of this profile beside the predicted ones"},
    {0}};

const pm_subcommand pm_program_command = {
    .name = "program",
    .usage = "BINARY... [-D n=400] [--gpu NAME] [--format text|json]",
    .purpose = "predict the time of a whole run, and where it goes",
    .run = predict,
    .least_operands = 1,
    .most_operands = PM_ANY_NUMBER,
    .sweeps = true,
    .options = options};
