/* What the user says about a program's data: on the command line, in a sizes file or in a pragma.
   Each statement is a name and a value; a prefix of the name tells those that are not sizes. */
#ifndef PM_SIZES_INPUT_H
#define PM_SIZES_INPUT_H

#include "base/text.h"

#define PM_TRIPS "trips@"   /* FILE:LINE = the average trip count */
#define PM_BRANCH "branch@" /* FILE:LINE = the share of iterations that run that line */
#define PM_SAME "same@"     /* ARRAY = the array that it is */
/* INDEX = the bytes within which it leads at random; 0 if local */
#define PM_LOCALITY "locality@"

enum { PM_MAX_CASES = 64, PM_MAX_SIZES = 10000 };
/* The locality of an index that may lead anywhere. */
#define PM_ANYWHERE 1e15

typedef struct pm_size_input {
  const char *symbol;
  const char *function; /* NULL for all */
  double value;
  const char *text;           /* in its place: an expression, or the name of an array */
  pm_numbers values, weights; /* or else a list of cases, and the calls that have each */
  uint32_t line;              /* of its pragma, from which on it holds; 0 if it has none */
  bool listed;                /* once resolved: the value differs from case to case */
  /* These are known of a file that has just been read, and are not stored. */
  const char *place; /* "FILE:LINE: KEY: ", to start a message */
  bool doubtful;     /* it is 0 or less, and not in parentheses */
} pm_size_input;

typedef PM_ARRAY(pm_size_input) pm_size_inputs;

/* Reads "[FUNCTION:]SYMBOL" into INPUT. */
bool pm_read_size_name(pm_arena *arena, const char *name, pm_size_input *input, pm_error *error);
/* Reads TEXT as the value of the named INPUT. */
bool pm_read_size_value(pm_arena *arena, const char *text, pm_size_input *input, pm_error *error);
/* Reads "NAME=VALUE", and adds it to INPUTS. */
bool pm_add_size_input(pm_arena *arena, pm_size_inputs *inputs, const char *text, pm_error *error);

/* Adds the statements of the sizes file PATH to INPUTS (file.c). */
bool pm_read_sizes_file(pm_arena *arena, const char *path, pm_size_inputs *inputs, pm_error *error);

/* Whether a later statement of INPUTS, not from a pragma, replaces INPUT (cases.c). */
bool pm_overridden_p(const pm_size_inputs *inputs, const pm_size_input *input);
/* Returns the number of cases that the lists in INPUTS have, and the weight of one. */
uint32_t pm_case_count(const pm_size_inputs *inputs);
double pm_case_weight(const pm_size_inputs *inputs, uint32_t which);
/* Sets RESOLVED to INPUTS with a number for each expression and list, in the case WHICH.  One that
   cannot be worked out is left out, and makes this return false. */
bool pm_resolve_sizes(pm_arena *arena, const pm_size_inputs *inputs, uint32_t which,
                      pm_size_inputs *resolved, pm_error *error);
/* Checks that every case of INPUTS can be resolved. */
bool pm_check_sizes(pm_arena *arena, const pm_size_inputs *inputs, pm_error *error);

#endif
