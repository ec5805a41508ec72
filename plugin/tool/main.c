/* The perfmodel command: reads the command line and runs a subcommand. */
#include "tool/output/output.h"

#include "base/file.h"
#include "explain/explain.h"
#include "note/note.h"
#include "workload/given/index.h"

#include <ctype.h>
#include <getopt.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const pm_subcommand pm_program_command, pm_record_command, pm_show_command,
    pm_measure_command, pm_explain_command, pm_sizes_command, pm_report_command, pm_diff_command,
    pm_gpu_command, pm_gpu_train_command, pm_facts_command, pm_calibrate_command,
    pm_machine_command;

static const pm_subcommand *const subcommands[] = {
    &pm_program_command, &pm_record_command,    &pm_show_command,   &pm_explain_command,
    &pm_sizes_command,   &pm_measure_command,   &pm_report_command, &pm_diff_command,
    &pm_gpu_command,     &pm_gpu_train_command, &pm_facts_command,  &pm_calibrate_command,
    &pm_machine_command};

enum {
  OPTION_MACHINE = 256,
  OPTION_GPU,
  OPTION_FORMAT,
  OPTION_VERSION,
  OPTION_INPUT,
  OPTION_OWN = OPTION_INPUT + PM_INPUT_KEYS
};
static const char formats[] = "text|json|csv|sarif";

static void out_of_memory(void) {
  pm_report("out of memory");
  exit(PM_EXIT_BAD_INPUT);
}

static pm_arena arena;
static pm_map warnings;

/* A file may be read more than once. */
static void warn(const char *message) {
  if (pm_map_add(&arena, &warnings, pm_hash_string(message)))
    pm_report("warning: %s", message);
}

static void print_option(FILE *out, const char *name, const char *value, const char *meaning) {
  enum { MEANING_COLUMN = 34 };
  int width = fprintf(out, "  --%s %s", name, value ? value : "");
  fprintf(out, "%*s %s\n", width < MEANING_COLUMN ? MEANING_COLUMN - width : 0, "", meaning);
}

static void print_common_options(FILE *out) {
  fputs("\nA BINARY is an object, archive, shared library or executable compiled with\n"
        "-fplugin=perfmodel.so, or a folder of them. A LOOP is FILE:LINE or a function.\n"
        "\nOptions of all commands:\n",
        out);
  print_option(out, "format", formats, "how results are printed");
  print_option(out, "output,", "-o FILE", "write the result to this file");
  print_option(out, "help,", "--version", "after a command, --help lists its own options");
  fputs("\nThese recompute the predictions from the stored facts:\n", out);
  print_option(out, "machine", "NAME|FILE|native|host", "the CPU");
  print_option(out, "gpu", "NAME|FILE", "also predict offloading each nest");
  for (int i = 0; i < PM_INPUT_KEYS; i++)
    print_option(out, pm_input_keys[i].name, pm_input_keys[i].values, pm_input_keys[i].meaning);
  fputs("  -D is short for --size.\n", out);
}

/* Describes CHOSEN, or lists all commands if that is NULL. */
static void print_usage(FILE *out, const pm_subcommand *chosen) {
  if (chosen) {
    fprintf(out, "usage: perfmodel %s %s\n      %s\n%s", chosen->name, chosen->usage,
            chosen->purpose, chosen->options ? "\nOptions:\n" : "");
    for (const pm_option *own = chosen->options; own && own->name; own++)
      print_option(out, own->name, own->value, own->meaning);
  } else {
    fputs("usage: perfmodel COMMAND [OPTION...]\n\nCommands:\n", out);
    for (size_t i = 0; i < PM_COUNT_OF(subcommands); i++)
      fprintf(out, "  %s %s\n      %s\n", subcommands[i]->name, subcommands[i]->usage,
              subcommands[i]->purpose);
  }
  if (!chosen || !chosen->runs_operands) {
    print_common_options(out);
    return;
  }
  print_option(out, "output,", "-o FILE", "the file that it makes or adds to");
  print_option(out, "help,", "--version", "print this, or the version");
}

/* If the size *VALUE has a range, keeps that and leaves its first value in *VALUE. */
static bool take_sweep(pm_command *command, const char **value, pm_error *error) {
  const char *equals = strrchr(*value, '=');
  if (!equals || !strchr(equals, ':') || !isdigit((unsigned char)equals[1]))
    return true;
  if (command->sweep.count)
    return PM_FAIL(error, "only one size can be swept; tie another to it, as in -D m=n");
  if (!pm_read_sweep(command->arena, equals + 1, &command->sweep, error))
    return false;
  command->swept = command->inputs.sizes.count;
  *value =
      pm_format(command->arena, "%.*s=(%.0f)", (int)(equals - *value), *value, *command->sweep.at);
  return true;
}

static bool add_setting(pm_command *command, const char *key, const char *value) {
  pm_error error;
  if ((pm_equal(key, "size") && !take_sweep(command, &value, &error)) ||
      !pm_inputs_set(command->arena, &command->inputs, key, value, &error))
    return PM_COMPLAIN("--%s: %s", key, error.message);
  command->recomputes |= !pm_equal(key, "no-advice");
  command->gives_traffic |= pm_equal(key, "traffic");
  command->gives_placement |= pm_equal(key, "placement");
  return true;
}

static bool take_operand(pm_command *command, const char *word) {
  if (command->subcommand) {
    *PM_PUSH(command->arena, command->operands) = word;
    return true;
  }
  for (size_t i = 0; i < PM_COUNT_OF(subcommands); i++)
    if (pm_equal(word, subcommands[i]->name))
      command->subcommand = subcommands[i];
  return command->subcommand ||
         PM_COMPLAIN("unknown command '%s'; 'perfmodel --help' lists them", word);
}

/* Returns -1 to go on, or the exit status. */
static int take_option(pm_command *command, int option) {
  pm_error error;
  if (option >= OPTION_OWN && command->subcommand) {
    *PM_PUSH(command->arena, command->given) = (pm_given_option){
        command->subcommand->options[option - OPTION_OWN].name, optarg ? optarg : ""};
    return -1;
  }
  switch (option) {
  case 1:
    return take_operand(command, optarg) ? -1 : PM_EXIT_BAD_INPUT;
  case 'h':
    print_usage(stdout, command->subcommand);
    return PM_EXIT_DONE;
  case OPTION_VERSION:
    puts("perfmodel " PM_VERSION);
    return PM_EXIT_DONE;
  case OPTION_MACHINE:
  case OPTION_GPU:
    *(option == OPTION_GPU ? &command->gpu : &command->machine) = optarg;
    command->recomputes = true;
    return -1;
  case 'o':
    command->output = optarg;
    return -1;
  case OPTION_FORMAT:
    if (pm_read_choice(formats, optarg, &command->format, &error))
      return -1;
    return PM_REJECT("--format: %s", error.message);
  case 'D':
    return add_setting(command, "size", optarg) ? -1 : PM_EXIT_BAD_INPUT;
  case '?':
    return PM_REJECT("'perfmodel %s%s--help' lists the options",
                     command->subcommand ? command->subcommand->name : "",
                     command->subcommand ? " " : "");
  default:
    return add_setting(command, pm_input_keys[option - OPTION_INPUT].name, optarg)
               ? -1
               : PM_EXIT_BAD_INPUT;
  }
}

/* Returns getopt's table.  A subcommand's own option hides a common one of the same name. */
static const struct option *options_of(const pm_command *command) {
  static const struct option common[] = {{"help", no_argument, NULL, 'h'},
                                         {"version", no_argument, NULL, OPTION_VERSION},
                                         {"machine", required_argument, NULL, OPTION_MACHINE},
                                         {"gpu", required_argument, NULL, OPTION_GPU},
                                         {"output", required_argument, NULL, 'o'},
                                         {"format", required_argument, NULL, OPTION_FORMAT}};
  PM_ARRAY(struct option) table = {0};
  const pm_option *own = command->subcommand ? command->subcommand->options : NULL;
  for (int i = 0; own && own[i].name; i++)
    *PM_PUSH(command->arena, table) = (struct option){
        own[i].name, own[i].value ? required_argument : no_argument, NULL, OPTION_OWN + i};
  for (size_t i = 0; i < PM_COUNT_OF(common); i++)
    *PM_PUSH(command->arena, table) = common[i];
  for (int i = 0; i < PM_INPUT_KEYS; i++)
    *PM_PUSH(command->arena, table) =
        (struct option){pm_input_keys[i].name, required_argument, NULL, OPTION_INPUT + i};
  *PM_PUSH(command->arena, table) = (struct option){0};
  return table.at;
}

static int run(pm_command *command, int argc, char **argv) {
  const struct option *options = options_of(command);
  for (int option; (option = getopt_long(argc, argv, "-hD:o:", options, NULL)) != -1;) {
    bool named = command->subcommand != NULL;
    int status = take_option(command, option);
    if (status >= 0)
      return status;
    if (!named && command->subcommand)
      options = options_of(command);
    if (named && option == 1 && command->subcommand->runs_operands)
      break;
  }
  while (optind < argc)
    if (!take_operand(command, argv[optind++]))
      return PM_EXIT_BAD_INPUT;
  const pm_subcommand *chosen = command->subcommand;
  if (!chosen) {
    print_usage(stderr, NULL);
    return PM_EXIT_BAD_INPUT;
  }
  if (command->sweep.count && !chosen->sweeps)
    return PM_REJECT("--size: %s takes one value; explain sweeps a range", chosen->name);
  if (command->operands.count < chosen->least_operands ||
      command->operands.count > chosen->most_operands)
    return PM_REJECT("usage: perfmodel %s %s", chosen->name, chosen->usage);
  if (chosen->text_or_json && command->format != PM_FORMAT_TEXT &&
      command->format != PM_FORMAT_JSON)
    return PM_REJECT("--format: %s prints text or json", chosen->name);
  pm_spare_arguments();
  pm_index_sizes(command->arena, &command->inputs.sizes);
  return chosen->writes_file ? chosen->run(command) : pm_run_into_output(command);
}

int main(int argc, char **argv) {
  static char name[] = "perfmodel"; /* for getopt's messages */
  /* Advice takes and frees scratch memory for each loop, whose pages would fault in anew. */
  enum { KEPT_BYTES = 16 << 20 };
  mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
  mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
  arena = (pm_arena){.out_of_memory = out_of_memory};
  warnings = (pm_map){0};
  pm_warn_of_file = warn;
  pm_command command = {.arena = &arena};
  argv[0] = name;
  pm_start_output();
  pm_watch_inputs(&command);
  int status = run(&command, argc, argv);
  if (!pm_finish_output())
    status = PM_EXIT_BAD_INPUT;
  pm_warn_of_file = NULL; /* its memory goes now */
  pm_arena_release(&arena);
  return status;
}
