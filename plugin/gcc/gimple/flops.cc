/* Flops as written.  GCC folds and shares operations before loops are first inlined and given
   branch probabilities, so each block's operations are counted as the function enters SSA form, and
   found again later by the locations of its statements. */
#include "gcc/gimple/written.h"

#include "gcc/common/names.h"
#include "gcc/common/state.h"

extern "C" {
#include "ir/calls.h"
}

namespace {

typedef decltype(pm_loop::flops) flop_list;

enum : uint32_t { SHARED_LOCATION = UINT32_MAX, HAS_LOOPS = 1, HAS_NO_LOOPS = 2 };

PM_ARRAY(flop_list) written_blocks;
pm_map block_at;  /* function and locus -> 1 + its block, or SHARED_LOCATION */
pm_map functions; /* uid -> whether it has loops */

void add(pm_arena *arena, flop_list *list, uint32_t kind, uint32_t bytes, double count) {
  PM_EACH(flops, *list)
    if (flops->kind == kind && flops->bytes == bytes) {
      flops->count += count;
      return;
    }
  *PM_PUSH(arena, *list) = {kind, bytes, count};
}

/* Real operations of each kind. */
struct counts {
  int of[PM_FLOP_KINDS];
};

counts operation_counts(tree_code code, bool complex) {
  switch (code) {
  case PLUS_EXPR:
  case MINUS_EXPR:
    return {{complex ? 2 : 1, 0, 0, 0}};
  case MULT_EXPR:
    return complex ? counts{{2, 4, 0, 0}} : counts{{0, 1, 0, 0}};
  case RDIV_EXPR:
    return complex ? counts{{3, 6, 2, 0}} : counts{{0, 0, 1, 0}};
  default:
    return {};
  }
}

/* Library functions and the target's intrinsics count by their names. */
counts call_counts(const gcall *call) {
  tree callee = gimple_call_fndecl(call);
  const char *name = gimple_call_internal_p(call) ? internal_fn_name(gimple_call_internal_fn(call))
                     : callee && fndecl_built_in_p(callee) ? pm_decl_name(callee)
                                                           : nullptr;
  if (!name)
    return {};
  bool intrinsic = callee && fndecl_built_in_p(callee, BUILT_IN_MD);
  name = pm_plain_name(name);
  if (!intrinsic) {
    uint32_t traits = pm_library_traits(name);
    return {{(traits & PM_CALL_FMA) != 0, (traits & PM_CALL_FMA) != 0, 0,
             (traits & PM_CALL_SQRT) != 0}};
  }
  bool fused = strstr(name, "fma") || strstr(name, "fms") || strstr(name, "fnm");
  return {{fused || strstr(name, "add") || strstr(name, "sub"), fused || strstr(name, "mul"),
           strstr(name, "div") && !strstr(name, "gather"), strstr(name, "sqrt") != nullptr}};
}

/* Adds WEIGHT times the operations of STATEMENT to LIST, if given; returns whether it has any. */
bool count(pm_arena *arena, const gimple *statement, double weight, flop_list *list) {
  tree result = is_gimple_assign(statement) || is_gimple_call(statement) ? gimple_get_lhs(statement)
                                                                         : NULL_TREE;
  if (!result || !FLOAT_TYPE_P(TREE_TYPE(result)))
    return false;
  tree type = TREE_TYPE(result);
  counts found = is_gimple_call(statement) ? call_counts(as_a<const gcall *>(statement))
                                           : operation_counts(gimple_assign_rhs_code(statement),
                                                              TREE_CODE(type) == COMPLEX_TYPE);
  double lanes = VECTOR_TYPE_P(type) ? estimated_poly_value(TYPE_VECTOR_SUBPARTS(type)) : 1;
  tree element = SCALAR_FLOAT_TYPE_P(type) ? type : TREE_TYPE(type);
  bool any = false;
  for (uint32_t kind = 0; kind < PM_FLOP_KINDS; kind++) {
    any |= found.of[kind] > 0;
    if (list && found.of[kind] && weight > 0)
      add(arena, list, kind, pm_integer_or(TYPE_SIZE_UNIT(element), 8),
          weight * lanes * found.of[kind]);
  }
  return any;
}

/* Instances of a template share their locations, and differ in FUNCTION. */
uint64_t location_key(tree function, location_t locus) {
  return pm_hash_mix(function ? DECL_UID(function) : 0, locus);
}

bool has_flops_p() {
  PM_EACH_BLOCK(block)
    PM_EACH_STATEMENT(at, block)
      if (count(nullptr, gsi_stmt(at), 1, nullptr))
        return true;
  return false;
}

/* A written block in one inlined instance, and how often a statement of it runs. */
struct sighting {
  uint32_t block;
  double weight;
};

} // namespace

void pm_record_written_flops() {
  tree function = DECL_ORIGIN(current_function_decl);
  if (pm_map_get(&functions, DECL_UID(function)))
    return;
  pm_map_set(&pm_unit_arena, &functions, DECL_UID(function),
             !current_loops || current_loops->tree_root->inner ? HAS_LOOPS : HAS_NO_LOOPS);
  if (!has_flops_p())
    return;
  uint32_t first = written_blocks.count;
  PM_EACH_BLOCK(block) {
    PM_PUSH(&pm_unit_arena, written_blocks);
    location_t last = UNKNOWN_LOCATION;
    PM_EACH_STATEMENT(at, block) {
      location_t location = gimple_location(gsi_stmt(at));
      bool located = pm_located_p(location);
      if (located ? location == last : !count(nullptr, gsi_stmt(at), 1, nullptr))
        continue;
      uint64_t key = location_key(function, pm_locus(last = location));
      uint32_t known = pm_map_get(&block_at, key);
      bool own = located && (!known || known == written_blocks.count);
      pm_map_set(&pm_unit_arena, &block_at, key, own ? written_blocks.count : SHARED_LOCATION);
    }
  }
  uint32_t own = 0;
  location_t last = ~location_t(0);
  PM_EACH_BLOCK(block) {
    PM_EACH_STATEMENT(at, block) {
      if (gimple_location(gsi_stmt(at)) != last) {
        location_t locus = pm_locus(last = gimple_location(gsi_stmt(at)));
        own = pm_map_get(&block_at, location_key(function, locus));
        if (own && pm_located_p(locus))
          pm_map_set(&pm_unit_arena, &block_at, location_key(NULL_TREE, locus), own);
      }
      if (own != SHARED_LOCATION)
        count(&pm_unit_arena, gsi_stmt(at), 1, &written_blocks.at[first]);
    }
    first++;
  }
}

bool pm_written_without_loops_p(const gimple *statement) {
  return pm_map_get(&functions, DECL_UID(pm_function_of(pm_inlined_scope(statement)))) ==
         HAS_NO_LOOPS;
}

/* A statement counts as it stands if its location does not single out a written block, or if its
   function was written in another run of the compiler, as with link-time optimisation. */
void pm_count_flops(pm_arena *arena, const pm_body *body, pm_loop *loop) {
  pm_keyed<sighting> sightings = {};
  PM_EACH(step, body->steps) {
    if (step->inner)
      continue;
    location_t last = ~location_t(0);
    bool as_it_stands = false;
    PM_EACH_STATEMENT(at, step->block) {
      gimple *statement = gsi_stmt(at);
      if (gimple_location(statement) != last) {
        location_t locus = pm_locus(last = gimple_location(statement));
        tree scope = pm_inlined_scope(statement), function = pm_function_of(scope);
        uint32_t block = pm_map_get(&block_at, location_key(function, locus));
        if (!block) { /* without -g, GCC 11 forgets which function was inlined */
          block = pm_map_get(&block_at, location_key(NULL_TREE, locus));
          scope = block ? gimple_block(statement) : scope;
        }
        as_it_stands = block == SHARED_LOCATION || !pm_map_get(&functions, DECL_UID(function));
        if (block && block != SHARED_LOCATION && written_blocks.at[block - 1].count) {
          sighting &seen = sightings.at(arena, pm_hash_mix(pm_key(scope), block));
          seen = {block, pm_max(seen.weight, step->weight)};
        }
      }
      if (as_it_stands)
        count(arena, statement, step->weight, &loop->flops);
    }
  }
  PM_EACH(found, sightings.list)
    PM_EACH(flops, written_blocks.at[found->block - 1])
      add(arena, &loop->flops, flops->kind, flops->bytes, flops->count * found->weight);
}
