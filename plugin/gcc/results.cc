#include "results.h"

#include "names.h"
#include "places.h"
#include "state.h"

namespace {

const int max_copies = 3;

pm_strings names;
pm_map name_at; /* locus of a call -> 1 + position in names */

/* Returns the name of VALUE, or of the variable that it is only copied to. */
const char *destination(tree value) {
  for (int copies = 0; value && TREE_CODE(value) == SSA_NAME && copies <= max_copies; copies++) {
    if (const char *name = pm_source_name(&pm_unit_arena, value))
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

const char *name_for_call_at(location_t location) {
  uint32_t number = pm_located_p(location) ? pm_map_get(&name_at, pm_locus(location)) : 0;
  return number ? names.at[number - 1] : nullptr;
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
  basic_block block;
  FOR_EACH_BB_FN(block, cfun)
    PM_EACH_STATEMENT(at, block) {
      tree result = is_gimple_call(gsi_stmt(at)) ? gimple_call_lhs(gsi_stmt(at)) : NULL_TREE;
      bool sized =
          result && (INTEGRAL_TYPE_P(TREE_TYPE(result)) || POINTER_TYPE_P(TREE_TYPE(result)));
      if (const char *name = sized ? destination(result) : nullptr) {
        *PM_PUSH(&pm_unit_arena, names) = name;
        pm_map_set(&pm_unit_arena, &name_at, pm_locus(gimple_location(gsi_stmt(at))), names.count);
      }
    }
}

/* The outermost call wins: its variable is the one that the loops around it know. */
const char *pm_result_name(tree value) {
  gimple *definition = SSA_NAME_DEF_STMT(value);
  const char *name =
      is_gimple_call(definition) ? name_for_call_at(gimple_location(definition)) : nullptr;
  for (tree scope = pm_inlined_scope(definition); scope && used_outside_p(value, scope);
       scope = pm_caller_scope(scope))
    if (const char *outer = name_for_call_at(BLOCK_SOURCE_LOCATION(scope)))
      name = outer;
  return name;
}
