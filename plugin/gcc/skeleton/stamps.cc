/* The stamp of a function tells whether its source is still that of a recorded run.  It is a sum
   over what the front end has made of the source: the constants, the kinds of comparisons and of
   operations on reals, and the variables and lines of the tests, counted from that of the function.
   So it stays when the function moves, and with other flags, unless those make the front end
   rewrite an expression, as -O0 and -ffast-math may.

   At link time a function is found by its name and place.  All instances of a template have one
   place, so there the sum of their stamps would depend on the unit, and they have none. */
#include "gcc/skeleton/skeleton.h"

#include "real.h"

pm_carried_stamps pm_stamps;

namespace {

const uint32_t several = UINT32_MAX;

pm_map stamps; /* by DECL_UID; at link time, by the key of a pm_carried_stamp */

uint32_t key_of(tree function) {
  const char *file = DECL_SOURCE_FILE(function);
  return pm_hash_mix(pm_hash_string(file ? pm_base_name(file) : ""),
                     uint64_t(DECL_SOURCE_LINE(function)) << 32 | DECL_SOURCE_COLUMN(function));
}

uint64_t hash_of(const_tree operand) {
  if (operand && TREE_CODE(operand) == INTEGER_CST)
    return POINTER_TYPE_P(TREE_TYPE(operand)) ? 0 : pm_scramble(TREE_INT_CST_LOW(operand));
  return operand && TREE_CODE(operand) == REAL_CST
             ? pm_scramble(real_hash(TREE_REAL_CST_PTR(operand)))
             : 0;
}

uint64_t hash_of_name(tree operand) {
  tree variable = TREE_CODE(operand) == SSA_NAME ? SSA_NAME_VAR(operand) : NULL_TREE;
  return pm_decl_name(variable) && !DECL_ARTIFICIAL(variable)
             ? pm_hash_string(pm_decl_name(variable))
             : 0;
}

/* Some flags turn a division by the real DIVISOR into a product, so it always counts as one. */
uint64_t hash_of_division(tree divisor) {
  tree type = TREE_TYPE(divisor);
  REAL_VALUE_TYPE inverse;
  real_arithmetic(&inverse, RDIV_EXPR, &dconst1, TREE_REAL_CST_PTR(divisor));
  real_convert(&inverse, TYPE_MODE(type), &inverse);
  return pm_scramble(MULT_EXPR) + pm_scramble(real_hash(&inverse));
}

/* Whether STATEMENT may hold the number of its line: a call with a text, such as __FILE__, or the
   start of Fortran's input or output. */
bool may_hold_line_p(const gimple *statement) {
  if (is_gimple_assign(statement)) {
    tree place = gimple_assign_lhs(statement);
    return TREE_CODE(place) == COMPONENT_REF &&
           pm_equal(pm_decl_name(TREE_OPERAND(place, 1)), "line");
  }
  for (unsigned i = 0; i < gimple_call_num_args(statement); i++) {
    tree argument = gimple_call_arg(statement, i);
    if (TREE_CODE(argument) == ADDR_EXPR &&
        TREE_CODE(get_base_address(TREE_OPERAND(argument, 0))) == STRING_CST)
      return true;
  }
  return false;
}

uint64_t hash_of(const gimple *statement, int first_line) {
  uint64_t hash = 0;
  if (gimple_code(statement) == GIMPLE_COND) {
    int line = pm_located_p(gimple_location(statement)) ? gimple_lineno(statement) : first_line;
    hash = pm_hash_mix(gimple_cond_code(statement), line - first_line) +
           hash_of_name(gimple_cond_lhs(statement)) + hash_of_name(gimple_cond_rhs(statement));
  } else if (const gswitch *choice = dyn_cast<const gswitch *>(statement)) {
    for (unsigned i = 1; i < gimple_switch_num_labels(choice); i++)
      hash += hash_of(CASE_LOW(gimple_switch_label(choice, i)));
  } else if ((!is_gimple_assign(statement) && !is_gimple_call(statement)) ||
             may_hold_line_p(statement)) {
    return 0;
  } else if (is_gimple_assign(statement) && gimple_assign_rhs_code(statement) == RDIV_EXPR &&
             TREE_CODE(gimple_assign_rhs2(statement)) == REAL_CST) {
    return hash_of_division(gimple_assign_rhs2(statement));
  } else if (is_gimple_assign(statement) && gimple_num_ops(statement) > 2 &&
             (FLOAT_TYPE_P(TREE_TYPE(gimple_assign_rhs1(statement))) ||
              TREE_CODE_CLASS(gimple_assign_rhs_code(statement)) == tcc_comparison)) {
    hash = pm_scramble(gimple_assign_rhs_code(statement));
  }
  for (unsigned i = 0; i < gimple_num_ops(statement); i++)
    hash += hash_of(gimple_op(statement, i));
  return hash;
}

} // namespace

void pm_record_stamp() {
  tree function = DECL_ORIGIN(current_function_decl);
  if (pm_map_get(&stamps, DECL_UID(function)))
    return;
  int first_line = DECL_SOURCE_LINE(function);
  uint64_t sum = 0;
  PM_EACH_BLOCK(block)
    PM_EACH_STATEMENT(at, block)
      sum += hash_of(gsi_stmt(at), first_line);
  uint32_t stamp = 1 + pm_scramble(sum) % ((1U << PM_STAMP_BITS) - 1);
  pm_map_set(&pm_unit_arena, &stamps, DECL_UID(function), stamp);
  if (flag_generate_lto)
    *PM_PUSH(&pm_unit_arena, pm_stamps) = {key_of(function), stamp};
}

uint32_t pm_stamp_of(tree function) {
  if (!in_lto_p)
    return pm_map_get(&stamps, DECL_UID(function));
  if (!stamps.count)
    PM_EACH(own, pm_stamps) {
      uint32_t known = pm_map_get(&stamps, own->key);
      pm_map_set(&pm_unit_arena, &stamps, own->key,
                 known && known != own->stamp ? several : own->stamp);
    }
  uint32_t stamp = pm_map_get(&stamps, key_of(function));
  return stamp == several ? 0 : stamp;
}
