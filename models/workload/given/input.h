/* What the user says about a program's data: on the command line, in a sizes file or in a pragma.
   Each statement is a name and a value; a prefix of the name tells those that are not sizes. */
#ifndef PM_WORKLOAD_GIVEN_INPUT_H
#define PM_WORKLOAD_GIVEN_INPUT_H

#include "base/text.h"

#define PM_TRIPS "trips@"   /* FILE:LINE = the average trip count */
#define PM_BRANCH "branch@" /* FILE:LINE = the share of iterations that run that line */
/* FILE:LINE = how random the branch to that line is, from 0 to 1 */
#define PM_PATTERN "pattern@"
#define PM_SAME "same@" /* ARRAY = the array that it is */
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
  /* These are known of what has just been read, and are not stored. */
  const char *place; /* in a file: "FILE:LINE: KEY: ", to start a message */
  bool doubtful;     /* it is, or may work out as, 0 or less, and is not in parentheses */
} pm_size_input;

/* A PM_ARRAY. */
typedef struct pm_size_inputs {
  pm_size_input *at;
  uint32_t count, capacity;
  struct pm_size_index *index; /* may be NULL; see index.h */
} pm_size_inputs;

/* Returns "[FUNCTION:]SYMBOL". */
const char *pm_size_name(pm_arena *arena, const pm_size_input *input);
/* Whether the name SYMBOL is of a kind that ends in FILE:LINE. */
bool pm_located_size_p(const char *symbol);
/* Returns the line of an INPUT that has a FILE:LINE. */
uint32_t pm_input_line(const pm_size_input *input);

/* Reads "[FUNCTION:]SYMBOL" into INPUT. */
bool pm_read_size_name(pm_arena *arena, const char *name, pm_size_input *input, pm_error *error);
/* Reads TEXT as the value of the named INPUT. */
bool pm_read_size_value(pm_arena *arena, const char *text, pm_size_input *input, pm_error *error);
/* Reads "NAME=VALUE", and adds it to INPUTS. */
bool pm_add_size_input(pm_arena *arena, pm_size_inputs *inputs, const char *text, pm_error *error);

/* Whether the statement LATER replaces EARLIER; that of a pragma never does (cases.c). */
bool pm_replaces_p(const pm_size_input *later, const pm_size_input *earlier);
/* Returns, by statement of INPUTS, whether another replaces it. */
const bool *pm_find_replaced(pm_arena *arena, const pm_size_inputs *inputs);
/* Returns the number of cases that the lists in INPUTS have, and the weight of one. */
uint32_t pm_case_count(const pm_size_inputs *inputs);
double pm_case_weight(const pm_size_inputs *inputs, uint32_t which);
/* Sets RESOLVED to INPUTS with a number for each expression and list, in the case WHICH.  One that
   cannot be worked out is left out, and makes this return false. */
bool pm_resolve_sizes(pm_arena *arena, const pm_size_inputs *inputs, uint32_t which,
                      pm_size_inputs *resolved, pm_error *error);
/* Checks that every case of INPUTS can be resolved, and gives them an index in ARENA. */
bool pm_check_sizes(pm_arena *arena, pm_size_inputs *inputs, pm_error *error);

#endif
