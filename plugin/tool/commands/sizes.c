/* perfmodel sizes: writes a sizes file that lists what the predictions had to assume. */
#include "tool/output/output.h"
#include "tool/loops/rows.h"
#include "tool/loops/totals.h"
#include "tool/binary/symbols.h"

#include "base/file.h"
#include "program/program.h"
#include "workload/given/file.h"
#include "workload/given/index.h"

enum { LISTED_LOOPS = 6 };

static const char *remark_on(pm_arena *arena, const pm_unknown *own) {
  pm_text out = {.arena = arena};
  pm_text_format(&out, "Assumed %s. Affects ", own->assumed);
  for (uint32_t i = 0; i < own->loops.count && i < LISTED_LOOPS; i++)
    pm_text_format(&out, "%s%s", i ? ", " : "", own->loops.at[i]);
  if (own->loops.count > LISTED_LOOPS)
    pm_text_format(&out, " and %u more", own->loops.count - LISTED_LOOPS);
  pm_text_add(&out, ".");
  return out.bytes;
}

/* Whether MISSING is worth asking for.  A small count may grow with the values that are given. */
static bool asked_p(const pm_missing *missing) {
  if (missing->gap.kind == PM_GAP_FITTED && !missing->decisive)
    return false;
  return missing->decisive || missing->share >= PM_NOTABLE_SHARE ||
         missing->gap.kind == PM_GAP_PARAMETER || missing->gap.kind == PM_GAP_TRIPS;
}

static void ask_for(pm_arena *arena, const char *name, const char *remark,
                    pm_size_entries *entries) {
  pm_size_entry entry = {.remark = remark};
  if (pm_read_size_name(arena, name, &entry.input, &(pm_error){{0}}))
    *PM_PUSH(arena, *entries) = entry;
}

/* Adds what the run that takes TIME lacks, and then the parameters that have defaults, unless
   RECORDED runs have borne those out. */
static void ask_for_run(pm_arena *arena, const pm_program_time *time, bool recorded,
                        pm_size_entries *entries) {
  bool blocked = false;
  PM_EACH(missing, time->missing) {
    const char *name = pm_gap_setting(&missing->gap);
    blocked |= missing->decisive && !name;
    if (name && asked_p(missing))
      ask_for(arena, name,
              pm_format(arena, "%s%.0f%% of the time rests on it: %s.",
                        missing->decisive ? "Needed for a total. " : "", 100 * missing->share,
                        pm_gap_text(arena, &missing->gap)),
              entries);
  }
  PM_EACH(parameter, time->parameters)
    if (parameter->origin == PM_PARAMETER_DEFAULT && !recorded)
      ask_for(arena, parameter->name,
              pm_format(arena, "The program's own default is %.12g; it is read at %s:%u.",
                        parameter->value, pm_base_name(parameter->file), parameter->line),
              entries);
  if (blocked)
    pm_report("warning: no sizes will give a total, as code of unknown cost runs; 'perfmodel "
              "program' names it");
}

/* Returns what the command line gives, and then what is still unknown. */
static pm_size_entries entries_of(const pm_command *command, const pm_program_run *run,
                                  const pm_rows *rows) {
  pm_arena *arena = command->arena;
  const pm_size_inputs *given = &command->inputs.sizes;
  const bool *replaced = pm_find_replaced(arena, given);
  pm_size_entries entries = {0};
  PM_EACH(input, *given)
    if (!replaced[input - given->at])
      PM_PUSH(arena, entries)->input = *input;
  bool recorded = run && pm_asked_problem(arena, &run->whole.inputs);
  if (run)
    ask_for_run(arena, run->time, recorded, &entries);
  if (recorded) /* the runs have the locality of every access that matters */
    return entries;
  pm_unknowns unknowns = (run ? pm_find_localities : pm_find_unknowns)(arena, rows, pm_demangle);
  PM_EACH(own, unknowns)
    *PM_PUSH(arena, entries) = (pm_size_entry){{.symbol = own->name}, remark_on(arena, own)};
  return entries;
}

/* Reads the file that is to be added to into TEXT, and puts its sizes before those of COMMAND. */
static bool read_earlier(pm_command *command, pm_text *text) {
  pm_error error;
  pm_inputs earlier = {0};
  const char *why = pm_why_spared(command->output);
  if (!pm_read_sizes_file(command->arena, command->output, &earlier, &error) ||
      !pm_read_text(command->output, text, &error))
    return PM_COMPLAIN(
        "cannot write %s: %s%s", command->output,
        why ? why : "it is no valid sizes file to add to: ", why ? "" : error.message);
  PM_APPEND(command->arena, earlier.sizes, command->inputs.sizes);
  command->inputs.sizes = earlier.sizes;
  command->inputs.recording =
      command->inputs.recording ? command->inputs.recording : earlier.recording;
  pm_index_sizes(command->arena, &command->inputs.sizes);
  return true;
}

static int write_sizes(const pm_command *command) {
  pm_binaries binaries = pm_read_operands(command);
  bool named = !pm_report_stripped(&binaries);
  PM_EACH(stored, binaries.functions)
    named |= !stored->stripped;
  if (!named)
    return PM_EXIT_BAD_INPUT;
  bool extends = pm_output_exists_p(command);
  pm_command with_file = *command;
  pm_text earlier = {.arena = command->arena};
  if (extends && !read_earlier(&with_file, &earlier))
    return PM_EXIT_BAD_INPUT;
  with_file.recomputes |= with_file.inputs.sizes.count > 0 || with_file.inputs.recording;
  pm_program_run followed;
  if (!pm_predict_run(&with_file, &binaries, &followed))
    return PM_EXIT_BAD_INPUT;
  const pm_program_run *run = pm_telling_run(command->arena, &followed);
  pm_rows rows = {0};
  if (!pm_list_rows(pm_have_facts_p(&binaries.functions) ? &with_file : command, &binaries, run,
                    NULL, &rows))
    return PM_EXIT_BAD_INPUT;
  int status = pm_reading_status(&binaries);
  if (!rows.count)
    return status;
  pm_error error;
  pm_size_entries entries = entries_of(command, run, &rows);
  const char *text = pm_extend_sizes_file(command->arena, command->output ? command->output : "-",
                                          earlier.bytes, &entries, &error);
  if (!text)
    return PM_REJECT("%s", error.message);
  bool done = pm_equal(text, earlier.bytes) ||
              (extends ? pm_replace_output : pm_write_output)(command, text);
  return done ? status : PM_EXIT_BAD_INPUT;
}

const pm_subcommand pm_sizes_command = {
    .name = "sizes",
    .usage = "BINARY... [-o FILE]",
    .purpose = "write a sizes file of what had to be assumed, or add to one",
    .run = write_sizes,
    .least_operands = 1,
    .most_operands = PM_ANY_NUMBER,
    .writes_file = true,
    .options = (const pm_option[]){PM_RUN_OPTIONS, {0}}};
