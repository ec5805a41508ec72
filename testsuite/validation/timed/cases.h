/* The cases that the measuring program is given, one a line:

     LIBRARY KERNEL heap|staggered|huge COUNT KIND NUMBER...

   with COUNT arguments.  KIND is `value` for the scalar NUMBER.  Otherwise it is the contents of an
   array of NUMBER bytes: double, float, long, int, short or bits.  If the first case is `huge`, all
   have huge pages; it is staggered too. */
#ifndef TIMED_CASES_H
#define TIMED_CASES_H

#include "call.h"

#include "base/text.h"

#include <stdio.h>

enum { TIMED_MAX_ARGUMENTS = 24 };

typedef enum timed_kind {
  TIMED_VALUE,
  TIMED_DOUBLE,
  TIMED_FLOAT,
  TIMED_LONG,
  TIMED_INT,
  TIMED_SHORT,
  TIMED_BITS,
  TIMED_KINDS
} timed_kind;

typedef enum timed_placement { TIMED_HEAP, TIMED_STAGGERED, TIMED_HUGE } timed_placement;

typedef struct timed_case {
  const char *kernel;
  timed_caller *call;
  timed_placement placement;
  uint32_t count;
  timed_kind kinds[TIMED_MAX_ARGUMENTS];
  size_t bytes[TIMED_MAX_ARGUMENTS]; /* 0 for a scalar */
  timed_argument arguments[TIMED_MAX_ARGUMENTS];
} timed_case;

typedef PM_ARRAY(timed_case) timed_cases;

/* Reads all of INPUT into CASES, and loads their libraries for good. */
bool timed_read_cases(pm_arena *arena, FILE *input, timed_cases *cases, pm_error *error);

#endif
