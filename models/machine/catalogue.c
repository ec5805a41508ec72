/* Finds shipped machines by name and by host. */
#include "machine/machine.h"

#include <string.h>

static const char blanks[] = " \t\n";

static bool has_word_p(const char *text, const char *word, size_t length) {
  while (text && *text) {
    size_t size = strcspn(text, blanks);
    if (size == length && memcmp(text, word, length) == 0)
      return true;
    text += size + strspn(text + size, blanks);
  }
  return false;
}

const pm_shipped_machine *pm_catalogue_find(const pm_catalogue *catalogue, const char *name) {
  for (uint32_t i = 0; name && i < catalogue->machine_count; i++) {
    const pm_shipped_machine *machine = &catalogue->machines[i];
    if (pm_equal(machine->name, name) || has_word_p(machine->aliases, name, strlen(name)))
      return machine;
  }
  return NULL;
}

/* Returns how many of the WORDS there are, or 0 unless CPUINFO has them all. */
static int count_matches(const char *words, const char *cpuinfo) {
  int count = 0;
  for (; words && *words; count++) {
    size_t length = strcspn(words, blanks);
    if (!has_word_p(cpuinfo, words, length))
      return 0;
    words += length + strspn(words + length, blanks);
  }
  return count;
}

const char *pm_catalogue_nearest(pm_arena *arena, const pm_catalogue *catalogue, const char *isa,
                                 const char *cpuinfo) {
  const char *nearest = pm_format(arena, "generic-%s", isa);
  int best = 0;
  for (uint32_t i = 0; i < catalogue->machine_count; i++) {
    const pm_shipped_machine *machine = &catalogue->machines[i];
    int matches = pm_equal(machine->isa, isa) ? count_matches(machine->host, cpuinfo) : 0;
    if (matches > best) {
      best = matches;
      nearest = machine->name;
    }
  }
  return nearest;
}
