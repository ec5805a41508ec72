/* Passes keep the locations of statements, so later code is traced to its source by them. */
#ifndef PM_GCC_COMMON_LOCATIONS_H
#define PM_GCC_COMMON_LOCATIONS_H

#include "gcc/common/gcc.h"

/* A number for each place within one inlined instance.  A zeroed one is empty. */
class pm_location_map {
public:
  /* Records NUMBER, which is not 0, unless LOCATION is unknown. */
  void note(pm_arena *arena, location_t location, uint32_t number) {
    if ((location == last && number == last_number) || !pm_located_p(location))
      return;
    uint64_t key = key_of(location);
    uint32_t known = pm_map_get(&numbers, key);
    if (known != number)
      pm_map_set(arena, &numbers, key, known ? uint32_t(several) : number);
    last = location;
    last_number = !known || known == number ? number : uint32_t(several);
  }

  /* Returns the number of LOCATION; 0 if it has none, or was given several. */
  uint32_t get(location_t location) {
    if (location != last)
      last_number = pm_map_get(&numbers, key_of(last = location));
    return last_number == several ? 0 : last_number;
  }

private:
  enum : uint32_t { several = UINT32_MAX };

  /* Passes change the rest of a location. */
  static uint64_t key_of(location_t location) {
    return pm_hash_mix(pm_locus(location), pm_key(LOCATION_BLOCK(location)));
  }

  pm_map numbers;
  location_t last; /* neighbours mostly share their location */
  uint32_t last_number;
};

/* Keeps the number that more than half of the votes are for (Boyer and Moore); 0 abstains. */
struct pm_majority {
  uint32_t leader, lead;
  void vote(uint32_t number) {
    if (!number)
      return;
    leader = lead ? leader : number;
    lead += leader == number ? 1 : -1;
  }
};

#endif
