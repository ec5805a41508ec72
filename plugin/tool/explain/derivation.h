/* A loop with all that can be said about its prediction, and the ways to print that. */
#ifndef PM_TOOL_EXPLAIN_DERIVATION_H
#define PM_TOOL_EXPLAIN_DERIVATION_H

#include "tool/common/json.h"
#include "tool/loops/source.h"

#include "explain/explain.h"
#include "explain/rates.h"

typedef struct pm_derivation {
  pm_arena *arena;
  const pm_row *row;
  pm_rate rate;
  const pm_explained_loop *found;
  uint32_t last_line; /* of the loop, or 0; left to the caller */
} pm_derivation;

/* Whether ROW has facts and a time. */
bool pm_derivable_p(const pm_row *row);

/* Derivable rows of one nest, which are derived together. */
typedef struct pm_nest_rows {
  pm_explained subject;
  pm_indices positions; /* of its loops, among the rows */
} pm_nest_rows;

/* Set `arena` and `rows`, and zero the rest. */
typedef struct pm_rows_by_nest {
  pm_arena *arena;
  const pm_row *rows;
  PM_KEYED(pm_nest_rows) nests;
} pm_rows_by_nest;

/* Adds the row at POSITION, which must be derivable, to those of its nest. */
void pm_group_row(pm_rows_by_nest *groups, uint32_t position);

/* Returns the rate of D with the flops that an iteration has at POINT. */
pm_rate pm_rate_at(const pm_derivation *d, const pm_curve_point *point);

/* Names the levels that serve ACCESS, such as "L2" or "L3 70%, memory 30%". */
const char *pm_servers_text(const pm_derivation *d, const pm_served_access *access);

/* Adds the keys of D to the object JSON. */
void pm_put_derivation(pm_json *json, const pm_derivation *d);

/* The rest is in explain_text.c. */
/* Returns the last line of the loop, or 0 if its file is not found. */
uint32_t pm_print_source(pm_sources *sources, const pm_row *row);
/* Prints what the run of the program, if there is one, says of the loop.  D may lack `found`. */
void pm_print_part(const pm_derivation *d);
void pm_print_derivation(const pm_derivation *d);
/* Prints `by_size` as a table. */
void pm_print_sweep(const pm_derivation *d);

#endif
