#include "result/advice_ids.h"

#include <stdio.h>
#include <string.h>

enum { MAX_ID_BYTES = 64 };

#define NAME(id, propose, reach, name, summary) {name, summary},
const pm_advice_name pm_advice_names[PM_ADVICE_IDS] = {PM_ALL_ADVICE(NAME)};

#define ID(id, propose, reach, name, summary) name,
#define LISTED(id, propose, reach, name, summary) ", " name

static bool read_id(const char *id, uint32_t *set, pm_error *error) {
  static const char *const ids[] = {PM_ALL_ADVICE(ID)};
  int found = pm_find_name(ids, PM_ADVICE_IDS, id);
  if (found >= 0 || pm_equal(id, "all")) {
    *set |= found >= 0 ? 1U << found : PM_NO_ADVICE;
    return true;
  }
  const char *nearest = pm_nearest_name(ids, PM_ADVICE_IDS, id);
  if (nearest)
    return PM_FAIL(error, "unknown advice '%s'; did you mean '%s'?", id, nearest);
  return PM_FAIL(error, "unknown advice '%s'; expected all" PM_ALL_ADVICE(LISTED), id);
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
