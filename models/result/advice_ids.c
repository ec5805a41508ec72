#include "result/advice_ids.h"

#include <stdio.h>
#include <string.h>

enum { MAX_ID_BYTES = 64 };

const pm_advice_name pm_advice_names[PM_ADVICE_IDS] = {
    {"interchange-loops", "Make the loop that runs along the rows the innermost"},
    {"block-for-cache", "Work in blocks, so that data is used again while it is in a cache"},
    {"pad-leading-dimension", "Pad rows whose length makes them compete for cache sets"},
    {"stagger-allocations", "Start large arrays at different offsets in a page"},
    {"struct-of-arrays", "Keep each member of an array of structs in an array of its own"},
    {"non-temporal-stores", "Store past the caches what is not read again soon"},
    {"fuse-loops", "Fuse neighbouring sweeps over the same data"},
    {"split-reduction", "Break the chain of a reduction with several partial results"},
    {"add-restrict", "Tell the compiler that pointers do not overlap"},
    {"use-march", "Compile for the instructions that the machine has"},
    {"float-literals", "Keep double literals out of float arithmetic"},
    {"core-count", "Use as many cores as saturate memory, and no more"},
    {"offload", "Run the nest on the GPU"},
};

static bool read_id(const char *id, uint32_t *set, pm_error *error) {
  const char *ids[PM_ADVICE_IDS];
  for (int i = 0; i < PM_ADVICE_IDS; i++)
    ids[i] = pm_advice_names[i].id;
  int found = pm_find_name(ids, PM_ADVICE_IDS, id);
  if (found >= 0 || pm_equal(id, "all")) {
    *set |= found >= 0 ? 1U << found : (1U << PM_ADVICE_IDS) - 1;
    return true;
  }
  const char *nearest = pm_nearest_name(ids, PM_ADVICE_IDS, id);
  if (nearest)
    return PM_FAIL(error, "unknown advice '%s'; did you mean '%s'?", id, nearest);
  char known[PM_ADVICE_IDS * MAX_ID_BYTES];
  for (int i = 0, size = 0; i < PM_ADVICE_IDS; i++)
    size += snprintf(known + size, MAX_ID_BYTES, ", %s", ids[i]);
  return PM_FAIL(error, "unknown advice '%s'; expected all%s", id, known);
}

bool pm_read_advice_ids(const char *list, uint32_t *set, pm_error *error) {
  for (const char *rest = list ? list : "";; rest++) {
    char id[MAX_ID_BYTES];
    size_t length = strcspn(rest, ",");
    snprintf(id, sizeof id, "%.*s", length < sizeof id ? (int)length : MAX_ID_BYTES - 1, rest);
    if (!read_id(id, set, error))
      return false;
    rest += length;
    if (!*rest)
      return true;
  }
}
