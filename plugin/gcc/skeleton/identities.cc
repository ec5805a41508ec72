/* The ids of loops and branches.  As a function enters SSA form, its branches are numbered in the
   order of its blocks, and so are its loops.  The numbers are kept under the locations of the
   tests, which stay with them through inlining.  An id is

       number + 2^12 * earlier ones of its scope with that number + 2^24 * region

   where the region is 1 + N in an outlined f._omp_fn.N, whose numbers start anew, and else 0.  The
   number is 0 for a test that GCC has made or that was inlined from a system header, past the
   first 4095, and at link time, when the numbers are gone. */
#include "gcc/skeleton/sketcher.h"

#include "gcc/common/names.h"

namespace {

const int number_bits = 12, region_shift = 24;
const uint32_t number_mask = (1 << number_bits) - 1;

pm_map numbers; /* function and locus -> the number of its loop above that of its branch */

/* Instances of a template share their locations. */
uint64_t key_of(tree function, const gimple *test) {
  return uint64_t(DECL_UID(function)) << 32 ^ pm_locus(gimple_location(test));
}

uint32_t region_of(tree function) {
  static const char marker[] = "._omp_fn.";
  const char *name = flag_openmp || flag_openacc || in_lto_p ? pm_decl_name(function) : nullptr;
  const char *found = name ? strstr(name, marker) : nullptr;
  return found ? 1 + strtoul(found + strlen(marker), nullptr, 10) : 0;
}

} // namespace

void pm_record_identities() {
  tree function = DECL_ORIGIN(current_function_decl);
  uint32_t branches = 0, loops = 0;
  auto_vec<uint32_t, 16> of_loop;
  of_loop.safe_grow_cleared(current_loops ? number_of_loops(cfun) : 1);
  PM_EACH_BLOCK(block) {
    const gimple *test = EDGE_COUNT(block->succs) > 1 ? gimple_seq_last(bb_seq(block)) : nullptr;
    if (!test || !is_ctrl_stmt(const_cast<gimple *>(test)) ||
        !pm_located_p(gimple_location(test)) || branches == number_mask)
      continue;
    int loop = block->loop_father ? block->loop_father->num : 0;
    if (loop && !of_loop[loop])
      of_loop[loop] = ++loops;
    pm_map_set(&pm_unit_arena, &numbers, key_of(function, test),
               of_loop[loop] << number_bits | ++branches);
  }
}

pm_identifier::pm_identifier(pm_arena *arena, pm_locator *locator)
    : arena(arena), locator(locator), region(region_of(current_function_decl)) {}

uint32_t pm_identifier::id_of(const gimple *test, uint32_t scope, bool loop) {
  test = test && !locator->spot_of(gimple_block(test)).line ? test : nullptr;
  tree function = pm_function_of(test ? pm_inlined_scope(test) : NULL_TREE);
  uint32_t both = test ? pm_map_get(&numbers, key_of(function, test)) : 0;
  uint32_t number = loop ? both >> number_bits : both & number_mask;
  uint64_t key = uint64_t(scope) << 32 | number << 1 | loop;
  uint32_t earlier = pm_map_get(&seen, key);
  pm_map_set(arena, &seen, key, earlier + 1);
  return number + (earlier << number_bits) + (scope ? 0 : region << region_shift);
}

uint32_t pm_identifier::branch_id(const gimple *test, uint32_t scope) {
  return id_of(test, scope, false);
}

uint32_t pm_identifier::loop_id(const gimple *test, uint32_t scope) {
  return id_of(test, scope, true);
}
