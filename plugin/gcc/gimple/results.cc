/* The variables that the results of calls are assigned to.  In `n = atoi(text)`, inlining and copy
   propagation leave no trace of n, so it is noted beforehand under the location of the call. */
#include "gcc/gimple/written.h"

#include "gcc/common/names.h"
#include "gcc/common/state.h"

namespace {

const int max_copies = 3;
const int max_allocation_blocks = 400;

pm_keyed<const char *> names; /* by call_key */

/* Returns the variable in memory, or the Fortran array, that the pointer VALUE is stored in. */
const char *holder(tree value) {
  imm_use_iterator uses;
  use_operand_p use;
  const char *name = nullptr;
  FOR_EACH_IMM_USE_FAST(use, uses, value) {
    gimple *store = USE_STMT(use);
    if (name || !gimple_assign_single_p(store) || gimple_assign_rhs1(store) != value)
      continue;
    tree target = gimple_assign_lhs(store);
    if (TREE_CODE(target) == COMPONENT_REF && pm_fortran_p() &&
        pm_equal(pm_decl_name(TREE_OPERAND(target, 1)), "data"))
      target = TREE_OPERAND(target, 0);
    name = VAR_P(target) ? pm_source_name(&pm_unit_arena, target) : nullptr;
  }
  return name;
}

/* Returns the name of VALUE, or of the variable that it is only copied to. */
const char *destination(tree value) {
  for (int copies = 0; value && TREE_CODE(value) == SSA_NAME && copies <= max_copies; copies++) {
    if (const char *name = pm_source_name(&pm_unit_arena, value))
      return name;
    if (const char *name = POINTER_TYPE_P(TREE_TYPE(value)) ? holder(value) : nullptr)
      return name;
    use_operand_p use;
    gimple *user;
    if (!single_imm_use(value, &use, &user))
      break;
    bool copied = is_gimple_assign(user) &&
                  (gimple_assign_ssa_name_copy_p(user) || gimple_assign_cast_p(user));
    value = is_a<gphi *>(user) ? gimple_phi_result(user)
            : copied           ? gimple_assign_lhs(user)
                               : NULL_TREE;
  }
  return nullptr;
}

uint64_t call_key(location_t location, uint32_t ordinal) {
  return pm_hash_mix(pm_locus(location), ordinal);
}

const char *name_for_call_at(location_t location, uint32_t ordinal = 0) {
  return pm_located_p(location) ? names.get(call_key(location, ordinal)) : nullptr;
}

/* All calls of one ALLOCATE have its location.  Returns the number of those before CALL. */
uint32_t ordinal_of(gimple *call) {
  uint32_t before = 0;
  basic_block block = gimple_bb(call);
  if (!pm_fortran_p() || !gimple_call_builtin_p(call, BUILT_IN_MALLOC))
    return 0;
  for (int i = 0;
       i < max_allocation_blocks && (block = block->prev_bb) != ENTRY_BLOCK_PTR_FOR_FN(cfun); i++)
    PM_EACH_STATEMENT(at, block)
      before += gimple_call_builtin_p(gsi_stmt(at), BUILT_IN_MALLOC) &&
                pm_locus(gimple_location(gsi_stmt(at))) == pm_locus(gimple_location(call));
  return before;
}

bool within_p(const gimple *statement, tree scope) {
  tree own = pm_inlined_scope(statement);
  while (own && own != scope)
    own = pm_caller_scope(own);
  return own != NULL_TREE;
}

bool used_outside_p(tree value, tree scope) {
  imm_use_iterator uses;
  use_operand_p use;
  bool outside = false;
  FOR_EACH_IMM_USE_FAST(use, uses, value)
    outside |= !is_gimple_debug(USE_STMT(use)) && !within_p(USE_STMT(use), scope);
  return outside;
}

} // namespace

void pm_record_result_names() {
  PM_EACH_BLOCK(block)
    PM_EACH_STATEMENT(at, block) {
      tree result = is_gimple_call(gsi_stmt(at)) ? gimple_call_lhs(gsi_stmt(at)) : NULL_TREE;
      bool scalar =
          result && (INTEGRAL_TYPE_P(TREE_TYPE(result)) || POINTER_TYPE_P(TREE_TYPE(result)) ||
                     SCALAR_FLOAT_TYPE_P(TREE_TYPE(result)));
      if (const char *name = scalar ? destination(result) : nullptr)
        names.at(&pm_unit_arena,
                 call_key(gimple_location(gsi_stmt(at)), ordinal_of(gsi_stmt(at)))) = name;
    }
}

/* The outermost call wins: its variable is the one that the loops around it know. */
const char *pm_result_name(tree value) {
  gimple *definition = SSA_NAME_DEF_STMT(value);
  const char *name = is_gimple_call(definition)
                         ? name_for_call_at(gimple_location(definition), ordinal_of(definition))
                         : nullptr;
  for (tree scope = pm_inlined_scope(definition); scope && used_outside_p(value, scope);
       scope = pm_caller_scope(scope))
    if (const char *outer = name_for_call_at(BLOCK_SOURCE_LOCATION(scope)))
      name = outer;
  return name;
}
