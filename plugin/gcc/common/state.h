/* What the plugin keeps between passes.  No tree or rtx is among it. */
#ifndef PM_GCC_COMMON_STATE_H
#define PM_GCC_COMMON_STATE_H

#include "gcc/common/gcc.h"

extern "C" {
#include "note/codec.h"
}

/* A number for each place within one inlined instance.  Passes keep the locations of statements, so
   later code is traced to its source by them.  A zeroed one is empty. */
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

/* A loop of the source, by its place in the facts. */
struct pm_source_loop {
  uint32_t nest, index;
  uint32_t parent; /* 1 + the source loop around it, or 0 */
  location_t location;
  uint32_t parts;            /* that it has been distributed into */
  uint32_t unrolled_factor;  /* the largest of a version that was fully unrolled */
  uint32_t remainder_factor; /* likewise of a vector loop for the remainder */
};

/* One of GCC's loops, as a copy of a source loop. */
struct pm_copy {
  uint32_t source; /* 1 + its source loop, or 0 */
  uint32_t factor; /* source iterations in one of its own */
  uint32_t lanes, part;
  uint32_t transforms; /* pm_transform */
  bool gone;
};

/* Captured assembly that belongs to a version of a loop of the facts, or to its inner loops. */
struct pm_code_extent {
  uint32_t nest, index, version;
  const char *start, *end;
};

/* The statements of the skeleton, while the snapshot is taken.  A zeroed one finds none. */
struct pm_statement_finder {
  const uint32_t *values; /* by SSA version */
  pm_map objects;         /* by declaration: its address */
  pm_map effects;         /* by GIMPLE statement: a call or a store */
  const uint32_t *moved;  /* by what those give: its final position */
  const uint32_t *firsts; /* by index of a block: the final position of its first, or 0 */

  uint32_t of_value(const_tree name) const {
    return moved ? moved[values[SSA_NAME_VERSION(name)]] : 0;
  }
  uint32_t of_effect(const gimple *statement) const {
    return moved ? moved[pm_map_get(&effects, pm_key(statement))] : 0;
  }
  uint32_t of_block(const_basic_block block) const {
    return firsts ? firsts[block->index] : 0;
  }
  uint32_t of_object(const_tree decl) const {
    return moved ? moved[pm_map_get(&objects, pm_key(decl))] : 0;
  }
};

/* A function that GCC writes without its passes. */
struct pm_thunk {
  const char *symbol;
  bool local;
  pm_bytes skeleton;
};

/* The function on its way from the snapshot to the assembler. */
struct pm_function_state {
  function *fn;        /* only compared with cfun; NULL if the function has no loops */
  function *loop_free; /* likewise, if it has none */
  function *sketched;  /* likewise, if it has a skeleton */
  pm_arena arena;
  pm_statement_finder statements;
  pm_bytes skeleton;
  uint64_t outline; /* a hash of the types of its statements */
  bool has_reals;   /* one of those may be floating point */
  uint32_t outside_insns;
  PM_ARRAY(pm_thunk) thunks;
  pm_function facts;
  PM_ARRAY(pm_source_loop) sources;
  PM_ARRAY(pm_copy) copies;  /* by loop number */
  pm_location_map source_at; /* 1 + the source loop that a statement is in */
  pm_location_map stores_at; /* the same, for stores alone */
  pm_location_map guard_at;  /* 1 + its pm_insn.guard */
  bool followed;             /* some pass has run since the snapshot */
  pm_indices loop_of_insn;   /* loop numbers, by uid */
  PM_ARRAY(pm_code_extent) extents;
};

/* The part of a distributed loop that keeps its number. */
enum : uint32_t { PM_LAST_PART = 100 };

extern pm_function_state pm_state;
/* For what lasts as long as the translation unit. */
extern pm_arena pm_unit_arena;

/* A base of the passes, since the plugin does without the C++ library. */
struct pm_malloced {
  static void *operator new(size_t size) {
    return xmalloc(size);
  }
  static void operator delete(void *object) {
    free(object);
  }
};

/* Forgets the current function. */
void pm_state_clear();

inline bool pm_state_active_p() {
  return pm_state.fn && pm_state.fn == cfun;
}

inline pm_loop &pm_facts_of(const pm_source_loop &source) {
  return pm_state.facts.nests.at[source.nest].loops.at[source.index];
}

inline bool pm_sketched_p() {
  return pm_state.sketched && pm_state.sketched == cfun;
}

/* Returns the record of loop NUMBER.  Earlier references may go stale. */
pm_copy &pm_copy_of(int number);

#endif
