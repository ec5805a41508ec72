/* What the subcommands of perfmodel share: options, messages and exit statuses. */
#ifndef PM_TOOL_COMMON_TOOL_H
#define PM_TOOL_COMMON_TOOL_H

#include "workload/given/inputs.h"

enum { PM_EXIT_DONE, PM_EXIT_NOTHING_FOUND, PM_EXIT_BAD_INPUT, PM_EXIT_CHECK_FAILED = 1 };

#ifdef __aarch64__
#define PM_HOST_ISA "aarch64"
#else
#define PM_HOST_ISA "x86-64"
#endif

typedef enum pm_output_format {
  PM_FORMAT_TEXT,
  PM_FORMAT_JSON,
  PM_FORMAT_CSV,
  PM_FORMAT_SARIF
} pm_output_format;

/* An option of one subcommand.  VALUE describes its argument, and is NULL if it takes none. */
typedef struct pm_option {
  const char *name, *value, *meaning;
} pm_option;

typedef struct pm_given_option {
  const char *name, *value;
} pm_given_option;

typedef struct pm_command {
  pm_arena *arena;
  const struct pm_subcommand *subcommand;
  PM_ARRAY(pm_given_option) given; /* the subcommand's own options, in order */
  pm_strings operands;
  const char *machine, *gpu;
  const char *output; /* NULL for standard output */
  pm_inputs inputs;   /* from the options alone */
  bool recomputes;    /* some option feeds the models */
  bool gives_traffic, gives_placement;
  pm_numbers sweep; /* the values of a size that has a range */
  uint32_t swept;   /* its position among the inputs */
  uint32_t format;  /* pm_output_format */
} pm_command;

/* Prints a message to standard error. */
void pm_report(const char *format, ...) PM_PRINTF(1, 2);
/* These do so, and yield false or the exit status. */
#define PM_COMPLAIN(...) (pm_report(__VA_ARGS__), false)
#define PM_REJECT(...) (pm_report(__VA_ARGS__), PM_EXIT_BAD_INPUT)

/* Returns the last value of the subcommand's option NAME: "" if it takes none, NULL if absent. */
const char *pm_option_value(const pm_command *command, const char *name);
/* Sets *POSITION to that of the value of NAME, if given, in the list "a|b|c" of CHOICES.  Returns
   false after reporting another value. */
bool pm_option_choice(const pm_command *command, const char *name, const char *choices,
                      uint32_t *position);

/* Returns PATH from the root and without links, or as it is if it leads nowhere. */
const char *pm_real_path(pm_arena *arena, const char *path);
/* Returns the first bytes of the first line of PATH; "" unless that is a regular file. */
const char *pm_head_of(pm_arena *arena, const char *path);

#define PM_ANY_NUMBER UINT32_MAX

/* Each subcommand defines one of these, and main.c lists them. */
typedef struct pm_subcommand {
  const char *name, *usage, *purpose;
  int (*run)(const pm_command *command); /* returns the exit status */
  uint32_t least_operands, most_operands;
  bool writes_file;         /* it writes the file of -o itself; else that gets what it prints */
  bool keeps_times;         /* it reads the times and analyses behind the predictions */
  bool sweeps;              /* it takes a range of values for one size */
  bool runs_operands;       /* they are a command, whose options are its own */
  bool text_or_json;        /* it has no other format */
  const pm_option *options; /* up to one without a name; may be NULL */
} pm_subcommand;

#endif
