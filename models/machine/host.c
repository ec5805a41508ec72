/* Where a user's files about this host are kept.  Their names hold a hash of the kind and number of
   its processors, since the unlike nodes of a cluster share one home. */
#include "machine/machine.h"

#include "base/map.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint64_t hash_of_processors(const char *cpuinfo) {
  static const char *const keys[] = {"vendor_id",  "cpu family",      "model",
                                     "cache size", "CPU implementer", "CPU part"};
  uint64_t hash = PM_HASH_SEED;
  for (const char *line = cpuinfo; *line; line += strspn(line, "\n")) {
    size_t length = strcspn(line, "\n");
    for (size_t i = 0; i < PM_COUNT_OF(keys); i++)
      hash = pm_starts_with(line, keys[i]) ? pm_hash_bytes(hash, line, length) : hash;
    line += length;
  }
  return hash;
}

const char *pm_host_path(pm_arena *arena, const char *variable, const char *folder,
                         const char *suffix) {
  const char *base = getenv(variable), *home = getenv("HOME");
  if (!pm_starts_with(base, "/"))
    base = home && *home ? pm_format(arena, "%s/%s", home, folder) : NULL;
  return base ? pm_format(arena, "%s/perfmodel/host-%08" PRIx32 "%s", base,
                          (uint32_t)hash_of_processors(pm_read_cpuinfo(arena)), suffix)
              : NULL;
}

const char *pm_saved_host_path(pm_arena *arena) {
  return pm_host_path(arena, "XDG_CONFIG_HOME", ".config", ".yaml");
}

bool pm_saved_host_p(pm_arena *arena) {
  const char *path = pm_saved_host_path(arena);
  return path && access(path, F_OK) == 0;
}
