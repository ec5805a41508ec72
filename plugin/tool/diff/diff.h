/* The steps of `perfmodel diff`. */
#ifndef PM_TOOL_DIFF_DIFF_H
#define PM_TOOL_DIFF_DIFF_H

#include "tool/loops/rows.h"

/* Where one of two BUILDS is stripped, leaves of the other what `strip` would. */
void pm_strip_alike(pm_binaries builds[2]);

/* Returns, for each row of NEW, 1 + the position in OLD of the same loop, or 0.  Both are in the
   order of pm_load_rows. */
uint32_t *pm_match_rows(pm_arena *arena, const pm_rows *old, const pm_rows *new);

/* Lists what differs between two timed builds of a loop, the likeliest cause first. */
pm_strings pm_causes_of_change(pm_arena *arena, const pm_row *old, const pm_row *new);

/* Returns the loops of OLD that were fused into the one at POSITION.  PARTNERS has 1 + the position
   in NEW for each of OLD, or 0. */
pm_rows pm_absorbed_rows(pm_arena *arena, const pm_rows *old, const uint32_t *partners,
                         uint32_t position, const pm_rows *new);

#endif
