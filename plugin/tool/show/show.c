/* perfmodel show: lists the loops and their predictions. */
#include "tool/show/show.h"

#include "tool/loops/source.h"

static int show(const pm_command *command) {
  static void (*const printers[])(pm_arena *,
                                  const pm_listing *) = {[PM_FORMAT_TEXT] = pm_print_table,
                                                         [PM_FORMAT_JSON] = pm_print_json,
                                                         [PM_FORMAT_CSV] = pm_print_csv,
                                                         [PM_FORMAT_SARIF] = pm_print_sarif};
  pm_listing listing;
  bool advised = command->format == PM_FORMAT_JSON || command->format == PM_FORMAT_SARIF;
  if (!pm_make_listing(command, advised ? PM_ADVISE_FIRST : PM_ADVISE_NONE, &listing))
    return PM_EXIT_BAD_INPUT;
  printers[command->format](command->arena, &listing);
  return pm_listing_status(&listing);
}

static const pm_option options[] = {PM_LISTING_OPTIONS, PM_SOURCE_OPTION, {0}};

const pm_subcommand pm_show_command = {.name = "show",
                                       .usage = "BINARY... [--format text|json|csv|sarif]",
                                       .purpose = "list the loops and their predictions",
                                       .run = show,
                                       .least_operands = 1,
                                       .most_operands = PM_ANY_NUMBER,
                                       .options = options};
