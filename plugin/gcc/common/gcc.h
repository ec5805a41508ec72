/* GCC's headers and the library's, and everything that differs between GCC 11 and 16. */
#ifndef PM_GCC_COMMON_GCC_H
#define PM_GCC_COMMON_GCC_H

#include <math.h>

#define INCLUDE_MEMORY
#include "gcc-plugin.h"
#include "bversion.h"

#include "tree.h"
#include "memmodel.h"
#include "rtl.h"
#include "gimple.h"
#include "cfghooks.h"
#include "cfgloop.h"
#include "cgraph.h"
#include "diagnostic.h"
#include "emit-rtl.h"
#include "fold-const.h"
#include "gimple-iterator.h"
#include "internal-fn.h"
#include "output.h"
#include "ssa.h"
#include "target.h"
#include "tree-cfg.h"
#include "tree-pass.h"

extern "C" {
#include "base/map.h"
#include "base/number.h"
#include "ir/facts.h"
}

/* GCC 11's C parser takes a pragma that it knows for the body of an `if` or a loop. */
const bool pm_c_pragmas_are_safe = BUILDING_GCC_MAJOR >= 12;

/* The modes that the loop vectoriser has listed itself when it asks the target for more. */
const unsigned pm_own_vector_modes = BUILDING_GCC_MAJOR >= 12;
const bool pm_vectorises_early_exits = BUILDING_GCC_MAJOR >= 14;

/* GCC 11 installs gcov-io.h without a header that it includes.  lto-streamer.h needs this of it. */
#if BUILDING_GCC_MAJOR < 12
#define GCC_GCOV_IO_H
struct gcov_summary {
  unsigned runs;
  gcov_type sum_max;
};
#endif

#if BUILDING_GCC_MAJOR >= 16
#define PM_KIND_WARNING diagnostics::kind::warning
#else
#define PM_KIND_WARNING DK_WARNING
#endif

/* The part of a location that identifies a place in the source. */
inline location_t pm_locus(location_t location) {
  return get_pure_location(location);
}

inline bool pm_located_p(location_t location) {
  return LOCATION_LOCUS(location) > BUILTINS_LOCATION;
}

/* Returns the value of CONSTANT if it is an integer that fits, else FALLBACK. */
inline int64_t pm_integer_or(const_tree constant, int64_t fallback) {
  return constant && tree_fits_shwi_p(constant) ? tree_to_shwi(constant) : fallback;
}

/* Returns the constant part of the byte offset of FIELD; int_byte_position is slow. */
inline int64_t pm_field_offset(const_tree field) {
  const_tree bytes = DECL_FIELD_OFFSET(field);
  return (bytes && TREE_CODE(bytes) == INTEGER_CST ? TREE_INT_CST_LOW(bytes) : 0) +
         TREE_INT_CST_LOW(DECL_FIELD_BIT_OFFSET(field)) / BITS_PER_UNIT;
}

/* Returns the name that the IDENTIFIER of a symbol has in the output. */
inline const char *pm_symbol_name(tree identifier) {
  return IDENTIFIER_POINTER(identifier) + (IDENTIFIER_POINTER(identifier)[0] == '*');
}

inline const char *pm_decl_name(const_tree decl) {
  return decl && DECL_P(decl) && DECL_NAME(decl) ? IDENTIFIER_POINTER(DECL_NAME(decl)) : nullptr;
}

/* Returns NAME, which may be NULL, without "__builtin_". */
inline const char *pm_plain_name(const char *name) {
  return pm_starts_with(name, "__builtin_") ? name + strlen("__builtin_") : name;
}

inline pm_node pm_node_of(pm_op op, pm_type type, pm_ref a = 0, pm_ref b = 0, pm_ref c = 0) {
  pm_node node = {};
  node.op = op;
  node.type = type;
  node.a = a;
  node.b = b;
  node.c = c;
  return node;
}

inline uint64_t pm_key(const void *pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

/* Items by key, in the order of their arrival.  A zeroed one is empty. */
template <typename T> struct pm_keyed {
  PM_ARRAY(T) list;
  pm_map numbers; /* key -> 1 + position in the list */

  /* Returns the item of KEY, or NULL.  It is good until the next is added. */
  T *find(uint64_t key) const {
    uint32_t number = pm_map_get(&numbers, key);
    return number ? &list.at[number - 1] : nullptr;
  }
  /* Returns the value of KEY, or a zeroed one. */
  T get(uint64_t key) const {
    T *item = find(key);
    return item ? *item : T();
  }
  /* Returns the item of KEY, which is added, zeroed, if there is none. */
  T &at(pm_arena *arena, uint64_t key) {
    if (T *item = find(key))
      return *item;
    pm_map_set(arena, &numbers, key, list.count + 1);
    return *PM_PUSH(arena, list);
  }
};

typedef rtx_insn *pm_rtx_insn;

/* The blocks of the current function, and what a block holds apart from debug information. */
#define PM_EACH_BLOCK(block)                                                                       \
  for (basic_block block = ENTRY_BLOCK_PTR_FOR_FN(cfun)->next_bb;                                  \
       (block) != EXIT_BLOCK_PTR_FOR_FN(cfun); (block) = (block)->next_bb)
#define PM_EACH_INSN(insn, block)                                                                  \
  for (pm_rtx_insn insn = BB_HEAD(block), after = NEXT_INSN(BB_END(block)); (insn) != after;       \
       (insn) = NEXT_INSN(insn))                                                                   \
    if (NONDEBUG_INSN_P(insn))
#define PM_EACH_STATEMENT(iterator, block)                                                         \
  for (gimple_stmt_iterator iterator = gsi_start_nondebug_bb(block); !gsi_end_p(iterator);         \
       gsi_next_nondebug(&(iterator)))
#define PM_EACH_PHI(iterator, block)                                                               \
  for (gphi_iterator iterator = gsi_start_nonvirtual_phis(block); !gsi_end_p(iterator);            \
       gsi_next_nonvirtual_phi(&(iterator)))

#endif
