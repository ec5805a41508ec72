/* perfmodel sizes: writes a sizes file that lists what the predictions had to assume. */
#include "tool/output/output.h"
#include "tool/loops/rows.h"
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

/* Returns what the command line gives, and then what is still unknown. */
static pm_size_entries entries_of(const pm_command *command, const pm_rows *rows) {
  pm_arena *arena = command->arena;
  const pm_size_inputs *given = &command->inputs.sizes;
  const bool *replaced = pm_find_replaced(arena, given);
  pm_size_entries entries = {0};
  PM_EACH(input, *given)
    if (!replaced[input - given->at])
      PM_PUSH(arena, entries)->input = *input;
  pm_unknowns unknowns = pm_find_unknowns(arena, rows, pm_demangle);
  PM_EACH(own, unknowns)
    *PM_PUSH(arena, entries) = (pm_size_entry){{.symbol = own->name}, remark_on(arena, own)};
  return entries;
}

/* Reads the file that is to be added to into TEXT, and puts its sizes before those of COMMAND. */
static bool read_earlier(pm_command *command, pm_text *text) {
  pm_error error;
  pm_size_inputs sizes = {0};
  const char *why = pm_why_spared(command->output);
  if (!pm_read_sizes_file(command->arena, command->output, &sizes, &error) ||
      !pm_read_text(command->output, text, &error))
    return PM_COMPLAIN(
        "cannot write %s: %s%s", command->output,
        why ? why : "it is no valid sizes file to add to: ", why ? "" : error.message);
  PM_APPEND(command->arena, sizes, command->inputs.sizes);
  command->inputs.sizes = sizes;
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
  with_file.recomputes |= with_file.inputs.sizes.count > 0;
  pm_rows rows = {0};
  if (!pm_list_rows(pm_have_facts_p(&binaries.functions) ? &with_file : command, &binaries, NULL,
                    &rows))
    return PM_EXIT_BAD_INPUT;
  int status = pm_reading_status(&binaries);
  if (!rows.count)
    return status;
  pm_error error;
  pm_size_entries entries = entries_of(command, &rows);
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
    .writes_file = true};
