/* Sorts and joins growable arrays, and finds their items by key. */
#ifndef PM_BASE_ARRAYS_H
#define PM_BASE_ARRAYS_H

#include "base/map.h"
#include "base/text.h"

#include <stdlib.h>

/* An empty array may have no address, which qsort must not be given. */
#define PM_SORT(array, compare)                                                                    \
  ((array).at ? qsort((array).at, (array).count, sizeof *(array).at, (compare)) : (void)0)
#define PM_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define PM_APPEND(arena, array, more)                                                              \
  PM_EACH(appended, more)                                                                          \
  *PM_PUSH(arena, array) = *appended

/* Appends to the pm_strings LIST what pm_format makes of the rest. */
#define PM_PUSH_FORMAT(arena, list, ...) (*PM_PUSH(arena, list) = pm_format((arena), __VA_ARGS__))

/* Adds NAME to NAMES unless it is there. */
static inline void pm_add_name(pm_arena *arena, pm_strings *names, const char *name) {
  if (pm_find_name(names->at, names->count, name) < 0)
    *PM_PUSH(arena, *names) = name;
}

/* A PM_ARRAY whose items have keys.  PM_FIND returns the item of KEY, or NULL; PM_INSERT appends a
   zeroed one for it, as PM_PUSH does. */
#define PM_KEYED(type)                                                                             \
  struct {                                                                                         \
    type *at;                                                                                      \
    uint32_t count, capacity;                                                                      \
    pm_map numbers; /* key -> 1 + position */                                                      \
  }
#define PM_FIND(keyed, key)                                                                        \
  ((__typeof__((keyed).at))pm_numbered_item((keyed).at, pm_map_get(&(keyed).numbers, (key)),       \
                                            sizeof(__typeof__(*(keyed).at))))
#define PM_INSERT(arena, keyed, key)                                                               \
  (pm_map_set((arena), &(keyed).numbers, (key), (keyed).count + 1), PM_PUSH(arena, keyed))

static inline void *pm_numbered_item(void *items, uint32_t number, size_t item_size) {
  return number && items ? (char *)items + (number - 1) * item_size : NULL;
}

#endif
