/* OpenMP and OpenACC directives. */
#ifndef PM_GCC_GIMPLE_REGIONS_H
#define PM_GCC_GIMPLE_REGIONS_H

#include "gcc/common/body.h"

/* regions.cc */
struct pm_region {
  location_t location; /* of the loop's header */
  const char *directive;
  uint32_t flags; /* pm_loop_flag */
  uint32_t chunk; /* as in a pm_loop; with one, GCC wraps it in a loop over chunks */
  const pm_region *parent;
  decltype(pm_nest::mappings) mappings;
  uint32_t launch_line;
  pm_strings counters;
  pm_strings reduced; /* the variables of its reduction clauses, and of those around it */
  pm_strings lasting; /* the scalars of its lastprivate clauses, if threads share it */
};

/* Records the directives of the current function, before they are lowered. */
void pm_record_regions();

/* What a loop has to do with directives. */
struct pm_loop_role {
  const pm_region *region; /* that it is the loop of, or a helper of; NULL if not known */
  uint32_t flags;          /* pm_loop_flag; 0 for an ordinary loop */
};

pm_loop_role pm_role_of(const pm_body *body);

/* Returns the outlined construct that STATEMENT is in, if it is in no loop directive there.  Only
   its flags, mappings and launch line are set. */
const pm_region *pm_construct_of(const gimple *statement);

/* Returns the inlined scope that REGION is in, given the SCOPE of a statement in its body. */
tree pm_scope_of_region(tree scope, const pm_region *region);

/* Returns the name that the user knows for the current function if it is an outlined region and
   its parent has been seen, else NULL. */
const char *pm_outlined_from(const gimple *statement);

/* mappings.cc */
/* Remembers STATEMENT if it sets a temporary, which a later clause may have in place of what the
   user wrote. */
void pm_note_temporary(gimple *statement);
/* Must be called before the pass ends. */
void pm_forget_temporaries();

/* Adds the clauses of the construct TARGET to MAPPINGS, without changing what copies of it hold. */
void pm_read_mappings(const gimple *target, decltype(pm_nest::mappings) *mappings);

/* source_lines.cc */
/* Returns the location of the header, given the FIRST statement of the body and GCC's location for
   the *DIRECTIVE, which it corrects.  Without the source file, it returns one of those two. */
location_t pm_find_loop_header(location_t *directive, location_t first);

#endif
