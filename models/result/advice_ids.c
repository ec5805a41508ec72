#include "result/advice_ids.h"

#include <stdio.h>
#include <string.h>

enum { MAX_ID_BYTES = 64 };

#define NAME(id, propose, reach, name, summary) {name, summary},
const pm_advice_name pm_advice_names[PM_ADVICE_IDS] = {PM_ALL_ADVICE(NAME)};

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
