/* A loop with all that can be said about its prediction, and the ways to print that. */
#ifndef PM_TOOL_EXPLAIN_DERIVATION_H
#define PM_TOOL_EXPLAIN_DERIVATION_H

#include "../source.h"

#include "explain/explain.h"
#include "explain/rates.h"

typedef struct pm_derivation {
  pm_arena *arena;
  const pm_row *row;
  pm_subject subject;
  pm_rate rate;
  pm_explanation steps;
  pm_curve by_cores;
  pm_curve by_size;   /* left to the caller */
  uint32_t last_line; /* of the loop, or 0; left to the caller */
} pm_derivation;

/* Whether ROW has facts and a time. */
bool pm_derivable_p(const pm_row *row);
/* ROW must be derivable. */
pm_derivation pm_derive(pm_arena *arena, const pm_row *row, pm_rate_unit unit);

/* Names the levels that serve ACCESS, such as "L2" or "L3 70%, memory 30%". */
const char *pm_servers_text(const pm_derivation *d, const pm_served_access *access);

/* Adds the keys of D to the object that is open in JSON. */
void pm_put_derivation(pm_text *json, const pm_derivation *d);

/* The rest is in explain_text.c. */
/* Returns the last line of the loop, or 0 if its file is not found. */
uint32_t pm_print_source(pm_sources *sources, const pm_row *row);
void pm_print_derivation(const pm_derivation *d);
/* Prints `by_size` as a table. */
void pm_print_sweep(const pm_derivation *d);
/* Returns CYCLES per iteration in the unit of RATE, without its name. */
const char *pm_rate_figure(pm_arena *arena, const pm_rate *rate, double cycles);

#endif
