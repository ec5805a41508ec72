/* The names of the kinds of advice.  Names and numbers are promised to users and stored in notes:
   only append. */
#ifndef PM_RESULT_ADVICE_IDS_H
#define PM_RESULT_ADVICE_IDS_H

#include "base/text.h"

typedef enum pm_advice_id {
  PM_ADVICE_INTERCHANGE,
  PM_ADVICE_BLOCK,
  PM_ADVICE_PAD,
  PM_ADVICE_STAGGER,
  PM_ADVICE_RECORDS,
  PM_ADVICE_NONTEMPORAL,
  PM_ADVICE_FUSE,
  PM_ADVICE_REDUCTION,
  PM_ADVICE_RESTRICT,
  PM_ADVICE_MARCH,
  PM_ADVICE_FLOAT,
  PM_ADVICE_CORES,
  PM_ADVICE_OFFLOAD,
  PM_ADVICE_IDS
} pm_advice_id;

typedef struct pm_advice_name {
  const char *id; /* such as "block-for-cache" */
  const char *summary;
} pm_advice_name;

extern const pm_advice_name pm_advice_names[PM_ADVICE_IDS];

/* Reads LIST, which is ids separated by commas or "all", and sets a bit of *SET for each. */
bool pm_read_advice_ids(const char *list, uint32_t *set, pm_error *error);

#endif
