/* perfmodel measure: predicted against measured, on this host.  It is after Kerncraft's benchmark
   mode, but needs no source. */
#include "tool/measure/measure.h"

#include "tool/output/output.h"

#include <stdlib.h>

static const double default_seconds = 0.5;
static const double most_seconds = 3600;
static const double longest_run_seconds = 20;

typedef struct session {
  const pm_command *command;
  pm_workshop shop;
  double seconds;
  pm_json *list; /* if the format is JSON */
  uint32_t printed;
} session;

/* Returns the inputs of ROW with VALUE for the size that has a range. */
static const pm_inputs *inputs_at(const pm_command *command, const pm_row *row, double value) {
  pm_inputs *inputs = PM_NEW(command->arena, pm_inputs, 1);
  pm_size_input swept = command->inputs.sizes.at[command->swept];
  swept.value = value;
  *inputs = *row->inputs;
  inputs->sizes.capacity = inputs->sizes.count; /* so that it grows in a copy */
  *PM_PUSH(command->arena, inputs->sizes) = swept;
  return inputs;
}

/* Recorded runs give each VALUE its own sizes, so ROW is predicted anew.  NULL after an error. */
static const pm_row *row_at(const pm_command *command, const pm_row *row, double value) {
  pm_command *point = PM_NEW(command->arena, pm_command, 1);
  pm_selection selection;
  *point = pm_command_at(command, value);
  if (pm_select(point, command->operands.at[0], command->operands.at[1], true, &selection) ==
      PM_EXIT_DONE)
    PM_EACH(chosen, selection.loops) {
      const pm_row *other = chosen->row;
      if (pm_equal(other->stored->record.symbol, row->stored->record.symbol) &&
          pm_equal(other->stored->unit->source, row->stored->unit->source) &&
          other->loop - other->stored->record.predictions.at ==
              row->loop - row->stored->record.predictions.at)
        return other;
    }
  return NULL;
}

static int refuse(const pm_row *row, const char *why) {
  pm_report("%s:%u: cannot measure the loop: %s", row->loop->place.file, row->loop->place.line,
            why);
  return PM_EXIT_NOTHING_FOUND;
}

/* Writes the program to the file that --emit names, if any, and compiles it. */
static bool build(session *s, const pm_specimen *specimen, const pm_measurement *first,
                  pm_built *built) {
  pm_command writer = *s->command;
  uint32_t last_line;
  const char *program =
      pm_bench_program(specimen->arena, &specimen->bench, first->integers,
                       specimen->row->inputs->placement == PM_PLACEMENT_STAGGERED, &last_line);
  writer.output = pm_option_value(s->command, "emit");
  return (!writer.output || pm_write_output(&writer, program)) &&
         pm_build_program(&s->shop, program, last_line, specimen->row,
                          pm_option_value(s->command, "compiler"), built);
}

static int measure_loop(session *s, const pm_row *row) {
  const pm_command *command = s->command;
  pm_arena *arena = command->arena;
  if (!pm_equal(row->stored->unit->isa, PM_HOST_ISA))
    return refuse(row, "it was compiled for another architecture than this host's");
  pm_specimen specimen = pm_rebuild(arena, row);
  if (specimen.problem)
    return refuse(row, specimen.problem);
  pm_findings findings = {
      .specimen = &specimen,
      .swept = command->sweep.count ? command->inputs.sizes.at[command->swept].symbol : NULL};
  const char *problem = NULL;
  for (uint32_t i = 0; !problem && (!i || i < command->sweep.count); i++) {
    double value = findings.swept ? command->sweep.at[i] : 0;
    bool anew = findings.swept && command->inputs.recording;
    if (anew && !(specimen.row = row_at(command, row, value)))
      return PM_EXIT_BAD_INPUT;
    pm_measurement point = pm_predict_specimen(
        &specimen, findings.swept && !anew ? inputs_at(command, row, value) : specimen.row->inputs);
    point.swept = value;
    if (!i && !build(s, &specimen, &point, &findings.built))
      return PM_EXIT_BAD_INPUT;
    problem = point.seconds > longest_run_seconds && point.seconds > s->seconds
                  ? pm_format(arena,
                              "one run would take about %.0f s; give smaller sizes with -D, or "
                              "allow that with --seconds",
                              point.seconds)
                  : pm_time_specimen(&specimen, &findings.built, s->seconds, &point);
    if (!problem)
      *PM_PUSH(arena, findings.points) = point;
    else if (findings.swept)
      problem = pm_format(arena, "with %s=%.0f, %s", findings.swept, value, problem);
  }
  if (findings.points.count)
    pm_print_findings(&findings, command->format, s->list, !s->printed++);
  return problem ? refuse(row, problem) : PM_EXIT_DONE;
}

static bool read_options(session *s) {
  const pm_command *command = s->command;
  const char *seconds = pm_option_value(command, "seconds");
  char *end = NULL;
  s->seconds = seconds ? strtod(seconds, &end) : default_seconds;
  if (seconds && (*end || !(s->seconds > 0 && s->seconds <= most_seconds)))
    return PM_COMPLAIN("--seconds: '%s' is no number above 0 and up to %.0f", seconds,
                       most_seconds);
  if (command->format == PM_FORMAT_SARIF)
    return PM_COMPLAIN("--format: measure prints text, json or csv");
  if (command->inputs.cores > 1 || command->inputs.ranks > 1)
    return PM_COMPLAIN("--%s: measure runs on one core",
                       command->inputs.cores > 1 ? "cores" : "ranks");
  return command->inputs.start != PM_START_COLD ||
         PM_COMPLAIN("--start: measure repeats the loop, so its data is warm");
}

static int run(const pm_command *command) {
  session s = {.command = command};
  pm_selection selection;
  if (!read_options(&s))
    return PM_EXIT_BAD_INPUT;
  /* In a sweep, the derived sizes would stay those of its first value. */
  int status = pm_select(command, command->operands.at[0], command->operands.at[1],
                         !command->sweep.count, &selection);
  if (status != PM_EXIT_DONE)
    return status;
  PM_ARRAY(const pm_row *) rows = {0};
  PM_EACH(chosen, selection.loops)
    if (!chosen->copy && chosen->top)
      *PM_PUSH(command->arena, rows) = chosen->row;
  if (rows.count > 1 && pm_option_value(command, "emit"))
    return PM_REJECT("--emit: %s has %u nests; name one as FILE:LINE", command->operands.at[1],
                     rows.count);
  if (!pm_workshop_open(&s.shop, command->arena))
    return PM_EXIT_BAD_INPUT;
  if (command->format == PM_FORMAT_JSON)
    s.list = pm_json_start_list("loops");
  for (uint32_t i = 0; i < rows.count && status != PM_EXIT_BAD_INPUT; i++) {
    int own = measure_loop(&s, rows.at[i]);
    status = own > status ? own : status;
  }
  if (s.list)
    pm_json_end();
  pm_workshop_close(&s.shop);
  return status == PM_EXIT_NOTHING_FOUND && s.printed && rows.count > 1 ? PM_EXIT_DONE : status;
}

const pm_subcommand pm_measure_command = {
    .name = "measure",
    .usage = "BINARY LOOP",
    .purpose = "rebuild a loop from its facts, time it on this host, and compare",
    .run = run,
    .least_operands = 2,
    .most_operands = 2,
    .sweeps = true,
    .options = (const pm_option[]){{"seconds", "N", "how long to time each size; 0.5 unless given"},
                                   {"compiler", "PROGRAM", "the GCC that builds it"},
                                   {"emit", "FILE.c", "also write the stand-alone program"},
                                   PM_RUN_OPTIONS,
                                   {0}}};
