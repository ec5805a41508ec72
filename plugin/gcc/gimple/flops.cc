#include "gcc/gimple/flops.h"

#include "gcc/common/places.h"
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
  name += pm_starts_with(name, "__builtin_") ? strlen("__builtin_") : 0;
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
uint64_t location_key(tree function, const gimple *statement) {
  return pm_hash_mix(function ? DECL_UID(function) : 0, pm_locus(gimple_location(statement)));
}

bool has_flops_p() {
  basic_block block;
  FOR_EACH_BB_FN(block, cfun)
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
  basic_block block;
  FOR_EACH_BB_FN(block, cfun) {
    PM_PUSH(&pm_unit_arena, written_blocks);
    PM_EACH_STATEMENT(at, block) {
      uint64_t key = location_key(function, gsi_stmt(at));
      uint32_t known = pm_map_get(&block_at, key);
      bool located = pm_located_p(gimple_location(gsi_stmt(at)));
      bool own = located && (!known || known == written_blocks.count);
      if (located || count(nullptr, gsi_stmt(at), 1, nullptr))
        pm_map_set(&pm_unit_arena, &block_at, key, own ? written_blocks.count : SHARED_LOCATION);
    }
  }
  FOR_EACH_BB_FN(block, cfun) {
    PM_EACH_STATEMENT(at, block) {
      uint32_t own = pm_map_get(&block_at, location_key(function, gsi_stmt(at)));
      if (own != SHARED_LOCATION)
        count(&pm_unit_arena, gsi_stmt(at), 1, &written_blocks.at[first]);
      if (own && pm_located_p(gimple_location(gsi_stmt(at))))
        pm_map_set(&pm_unit_arena, &block_at, location_key(NULL_TREE, gsi_stmt(at)), own);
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
  PM_ARRAY(sighting) sightings = {};
  pm_map seen = {};
  PM_EACH(step, body->steps) {
    if (step->inner)
      continue;
    PM_EACH_STATEMENT(at, step->block) {
      gimple *statement = gsi_stmt(at);
      tree scope = pm_inlined_scope(statement);
      bool known = pm_map_get(&functions, DECL_UID(pm_function_of(scope)));
      uint32_t block = pm_map_get(&block_at, location_key(pm_function_of(scope), statement));
      if (!block) { /* without -g, GCC 11 forgets which function was inlined */
        block = pm_map_get(&block_at, location_key(NULL_TREE, statement));
        scope = block ? gimple_block(statement) : scope;
      }
      if (block == SHARED_LOCATION || !known)
        count(arena, statement, step->weight, &loop->flops);
      if (!block || block == SHARED_LOCATION || !written_blocks.at[block - 1].count)
        continue;
      uint64_t key = pm_hash_mix(pm_key(scope), block);
      if (!pm_map_get(&seen, key)) {
        *PM_PUSH(arena, sightings) = {block, 0};
        pm_map_set(arena, &seen, key, sightings.count);
      }
      double &weight = sightings.at[pm_map_get(&seen, key) - 1].weight;
      weight = pm_max(weight, step->weight);
    }
  }
  PM_EACH(found, sightings)
    PM_EACH(flops, written_blocks.at[found->block - 1])
      add(arena, &loop->flops, flops->kind, flops->bytes, flops->count * found->weight);
}
