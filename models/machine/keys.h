/* Internal to machine/: the keys of a machine file, for its reader, its writer and the build. */
#ifndef PM_MACHINE_KEYS_H
#define PM_MACHINE_KEYS_H

#include "machine/machine.h"
#include "machine/units.h"

typedef enum pm_key_kind {
  PM_KEY_GROUP, /* a mapping of further keys */
  PM_KEY_CACHE, /* a group, or "none" */
  PM_KEY_MIXES, /* a group, or one bandwidth for every mix */
  PM_KEY_TEXT,
  PM_KEY_CHOICE, /* a bool, spelt as one of two words */
  PM_KEY_FIGURE,
  PM_KEY_BANDWIDTH,
  PM_KEY_DURATION,
  PM_KEY_OVERLAP,
  PM_KEY_CALLS,
  PM_KEY_ELSEWHERE, /* read before the others and not kept */
} pm_key_kind;

typedef struct pm_key {
  const char *name; /* NULL ends a list */
  pm_key_kind kind;
  size_t offset;          /* from the start of the enclosing group */
  const char *designator; /* the same in C, such as ".caches[0]"; NULL for the group itself */
  bool required;
  const char *expected;
  pm_dimension dimension;
  const char *words[2]; /* for false and true */
  const struct pm_key *members;
} pm_key;

extern const pm_key pm_machine_keys[], pm_gpu_keys[];

/* Whether the value of KEY at FIELD has been given. */
bool pm_key_set_p(const pm_key *key, const void *field);

#endif
