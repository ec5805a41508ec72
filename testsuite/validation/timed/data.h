/* The memory that all cases share, and the arrays in it. */
#ifndef TIMED_DATA_H
#define TIMED_DATA_H

#include "cases.h"

typedef struct timed_data {
  char *start;
  size_t page_bytes;
  const char *patterns[TIMED_KINDS];
} timed_data;

/* Maps and touches enough memory for any of CASES.  It stays until the program ends. */
bool timed_map_data(pm_arena *arena, const timed_cases *cases, timed_data *data, pm_error *error);

/* Gives ONE fresh arrays, at a place that depends on PASS. */
void timed_place_arrays(const timed_data *data, timed_case *one, uint32_t pass);

#endif
