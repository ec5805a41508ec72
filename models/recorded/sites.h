/* Finds the recorded sites of a skeleton.  A site goes by the function in which it is written and
   its line from the start of that, so it is found in each inlined copy, in builds with other flags,
   and after the function has moved. */
#ifndef PM_RECORDED_SITES_H
#define PM_RECORDED_SITES_H

#include "ir/skeleton.h"
#include "recorded/recording.h"

/* The keys of all that can be a site.  The kind of anything else is PM_SITE_KINDS. */
typedef struct pm_site_keys {
  const pm_skeleton *skeleton;
  pm_site_key *of_cycles, *of_blocks;
  pm_site_key *of_values;          /* by statement: a size or an array */
  pm_site_key *of_effects;         /* likewise: a call or an access */
  pm_recorded_function *functions; /* by scope: only their names, places and stamps */
  bool is_part; /* GCC has split it from its function, or outlined it; it is not called */
} pm_site_keys;

/* SKELETON is that of the function SYMBOL. */
pm_site_keys pm_site_keys_of(pm_arena *arena, const pm_skeleton *skeleton, const char *symbol);

/* Returns the caller of the inlined SCOPE; and that of what STATEMENT calls. */
pm_caller pm_caller_of_scope(const pm_site_keys *keys, uint32_t scope);
pm_caller pm_caller_at(const pm_site_keys *keys, uint32_t statement);

/* Returns the name of the series that counts the way at POSITION of a switch. */
const char *pm_case_name(pm_arena *arena, const pm_basic_block *block, uint32_t position);

/* Whether BLOCK goes one way if its test holds, and the other if not. */
static inline bool pm_two_way_p(const pm_basic_block *block) {
  return block->ways.count == 2 && !block->ways.at->low && !block->ways.at->high;
}

/* How the source of a scope compares with what was recorded. */
typedef enum pm_likeness {
  PM_NOT_RECORDED,
  PM_SAME_SOURCE,
  PM_ALTERED, /* it has changed, but its loops are where they were, so its counts are used */
  PM_REWRITTEN,
} pm_likeness;

typedef struct pm_bound_scope {
  pm_likeness likeness;
  pm_recorded_function *function; /* NULL unless its counts are used */
  pm_caller caller;
  pm_recorded_site *calls; /* for all callers */
} pm_bound_scope;

/* The sites of a skeleton when it is called from one place.  They are NULL where there is none. */
typedef struct pm_bound_sites {
  const pm_site_keys *keys;
  pm_bound_scope *scopes;
  pm_recorded_site **of_cycles, **of_blocks, **of_values, **of_effects;
} pm_bound_sites;

/* Returns what RECORDING has of SCOPE, without a caller. */
pm_bound_scope pm_bind_scope(const pm_recording *recording, const pm_site_keys *keys,
                             uint32_t scope);
pm_bound_sites pm_bind_sites(pm_arena *arena, const pm_recording *recording,
                             const pm_site_keys *keys, pm_caller caller);

#endif
