/* Turns a place as the compiler gives it into one as an editor wants it. */
#ifndef PM_TOOL_SHOW_SHOW_PLACES_H
#define PM_TOOL_SHOW_SHOW_PLACES_H

#include "tool/loops/rows.h"

#include "base/map.h"

/* Set `command`, and zero the rest. */
typedef struct pm_places {
  const pm_command *command;
  pm_strings bases; /* that relative paths start from: real paths with a last slash, or NULL for one
                       that is not known */
  PM_ARRAY(struct pm_placed_file) files;
  pm_map numbers; /* key -> 1 + position in files */
} pm_places;

typedef struct pm_editor_place {
  uint32_t base;   /* 1 + position in bases; 0 if the path is absolute */
  uint32_t column; /* in characters, from 1; 0 if the source does not tell */
} pm_editor_place;

pm_editor_place pm_editor_place_of(pm_places *places, const pm_row *row);

#endif
