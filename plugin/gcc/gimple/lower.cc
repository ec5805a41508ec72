#include "gcc/gimple/lower.h"

#include "gcc/common/names.h"
#include "gcc/common/state.h"

namespace {

const int outside_fuel = 20000;

pm_kind kind_of(const_tree type) {
  if (VECTOR_TYPE_P(type))
    return kind_of(TREE_TYPE(type));
  if (POINTER_TYPE_P(type))
    return PM_POINTER;
  if (TREE_CODE(type) == BOOLEAN_TYPE)
    return PM_BOOL;
  if (INTEGRAL_TYPE_P(type))
    return TYPE_UNSIGNED(type) ? PM_UINT : PM_INT;
  if (SCALAR_FLOAT_TYPE_P(type))
    return PM_FLOAT;
  return COMPLEX_FLOAT_TYPE_P(type) ? PM_COMPLEX : VOID_TYPE_P(type) ? PM_VOID : PM_AGGREGATE;
}

/* Strict aliasing is off below -O2, but only the option says that the program needs it to be. */
bool puns_p(tree reference) {
  if (!flag_strict_aliasing && (optimize > 1 || global_options_set.x_flag_strict_aliasing))
    return true;
  for (; handled_component_p(reference); reference = TREE_OPERAND(reference, 0))
    if (TREE_CODE(TREE_TYPE(TREE_OPERAND(reference, 0))) == UNION_TYPE)
      return true;
  return TREE_CODE(reference) == MEM_REF &&
         TYPE_REF_CAN_ALIAS_ALL(TREE_TYPE(TREE_OPERAND(reference, 1)));
}

pm_op op_of(tree_code code) {
  switch (code) {
  case PLUS_EXPR:
  case POINTER_PLUS_EXPR:
    return PM_OP_ADD;
  case MINUS_EXPR:
  case POINTER_DIFF_EXPR:
    return PM_OP_SUB;
  case MULT_EXPR:
    return PM_OP_MUL;
  case RDIV_EXPR:
  case TRUNC_DIV_EXPR:
  case EXACT_DIV_EXPR:
    return PM_OP_DIV;
  case TRUNC_MOD_EXPR:
    return PM_OP_MOD;
  case NEGATE_EXPR:
    return PM_OP_NEG;
  case ABS_EXPR:
  case ABSU_EXPR:
    return PM_OP_ABS;
  case MIN_EXPR:
    return PM_OP_MIN;
  case MAX_EXPR:
    return PM_OP_MAX;
  case BIT_AND_EXPR:
    return PM_OP_AND;
  case BIT_IOR_EXPR:
    return PM_OP_OR;
  case BIT_XOR_EXPR:
    return PM_OP_XOR;
  case BIT_NOT_EXPR:
    return PM_OP_NOT;
  case LSHIFT_EXPR:
    return PM_OP_SHL;
  case RSHIFT_EXPR:
    return PM_OP_SHR;
  case NOP_EXPR:
  case CONVERT_EXPR:
  case FLOAT_EXPR:
  case FIX_TRUNC_EXPR:
    return PM_OP_CONVERT;
  case VIEW_CONVERT_EXPR:
    return PM_OP_BITCAST;
  case COMPLEX_EXPR:
    return PM_OP_COMPLEX;
  case REALPART_EXPR:
    return PM_OP_REAL;
  case IMAGPART_EXPR:
    return PM_OP_IMAG;
  case COND_EXPR:
  case VEC_COND_EXPR:
    return PM_OP_SELECT;
  default:
    return PM_OP_OTHER;
  }
}

double host_double(const REAL_VALUE_TYPE *real) {
  long words[4] = {};
  real_to_target(words, real, &ieee_double_format);
  int high = FLOAT_WORDS_BIG_ENDIAN ? 0 : 1;
  uint64_t bits = static_cast<uint64_t>(words[high]) << 32 | (words[1 - high] & 0xffffffff);
  double result;
  memcpy(&result, &bits, sizeof result);
  return result;
}

/* Returns the number of elements that the array of REFERENCE is sure to have at most, or 0. */
int64_t declared_elements(tree reference) {
  tree array = TREE_OPERAND(reference, 0);
  tree domain = TYPE_DOMAIN(TREE_TYPE(array));
  if (!domain || !TYPE_MAX_VALUE(domain) || !tree_fits_shwi_p(TYPE_MAX_VALUE(domain)))
    return 0;
  /* An array at the end of a struct on the heap may be longer than declared. */
  if (TREE_CODE(array) == COMPONENT_REF && !DECL_P(get_base_address(array))) {
    tree next = DECL_CHAIN(TREE_OPERAND(array, 1));
    while (next && TREE_CODE(next) != FIELD_DECL)
      next = DECL_CHAIN(next);
    if (!next)
      return 0;
  }
  int64_t last = tree_to_shwi(TYPE_MAX_VALUE(domain));
  int64_t first = pm_integer_or(TYPE_MIN_VALUE(domain), 0);
  return last > first && last < INT64_MAX / 2 && first > INT64_MIN / 2 ? last - first + 1 : 0;
}

int64_t wrapping_add(int64_t a, int64_t b, int64_t scale = 1) {
  return static_cast<uint64_t>(a) + static_cast<uint64_t>(b) * static_cast<uint64_t>(scale);
}

bool in_memory_p(tree operand) {
  tree base = get_base_address(operand);
  return base && TREE_CODE(operand) != ADDR_EXPR && TREE_CODE(operand) != CONSTRUCTOR &&
         (DECL_P(base) || TREE_CODE(base) == MEM_REF || TREE_CODE(base) == STRING_CST);
}

} // namespace

pm_type pm_type_of(const_tree type) {
  tree size = TYPE_SIZE_UNIT(type);
  int64_t bytes =
      size && tree_fits_poly_int64_p(size) ? estimated_poly_value(tree_to_poly_int64(size)) : 0;
  return PM_TYPE(kind_of(type), bytes >= 0 && bytes < PM_MAX_TYPE_BYTES ? bytes : 0);
}

pm_lowerer::pm_lowerer(pm_arena *arena, pm_nest *nest, class loop *root,
                       pm_variable_uses *variables)
    : arena(arena), root(root), variables(variables), fuel(outside_fuel) {
  pm_build_start(&builder, arena, nest);
  PM_PUSH(arena, memvars);
}

void pm_lowerer::finish() {
  describe_variables();
  drop_moving_memvars();
  drop_temporaries();
  pm_build_finish(&builder);
}

pm_ref pm_lowerer::add(pm_node node, const_tree type) {
  node.type = pm_type_of(type);
  node.lanes = VECTOR_TYPE_P(type) ? estimated_poly_value(TYPE_VECTOR_SUBPARTS(type)) : 0;
  bool fixed = pm_build_outside_p(&builder, node.a) && pm_build_outside_p(&builder, node.b) &&
               pm_build_outside_p(&builder, node.c);
  bool harmless = node.op == PM_OP_CONST || node.op == PM_OP_INDEX ||
                  (node.op > PM_OP_GUARD && node.op < PM_OP_CALL && pm_integral_p(&node) &&
                   node.op != PM_OP_DIV && node.op != PM_OP_MOD);
  return fixed && (outside_depth || harmless) ? pm_build_outside(&builder, &node)
                                              : pm_build_inside(&builder, &node);
}

pm_ref pm_lowerer::operation(pm_op op, const_tree type, pm_ref a, pm_ref b, pm_ref c) {
  return add(pm_node_of(op, 0, a, b, c), type);
}

pm_ref pm_lowerer::other(const char *name, const_tree type, pm_ref a, pm_ref b, pm_ref c) {
  if (outside_depth)
    return symbol(nullptr, type);
  pm_node made = pm_node_of(PM_OP_OTHER, 0, a, b, c);
  made.name = name;
  return add(made, type);
}

pm_ref pm_lowerer::offset_constant(int64_t bytes) {
  return pm_build_const(&builder, pm_type_of(ssizetype), bytes);
}

/* Unsigned constants are sign-extended too, since GCC adds 2^32 - 1 to subtract one. */
pm_ref pm_lowerer::constant(tree operand) {
  tree type = TREE_TYPE(operand);
  if (TREE_CODE(operand) == INTEGER_CST) {
    bool wraps = TYPE_PRECISION(type) >= 32 || !TYPE_UNSIGNED(type);
    int64_t low = TREE_INT_CST_LOW(operand);
    return pm_build_const(&builder, pm_type_of(type),
                          wraps && TYPE_PRECISION(type) < 64 ? sext_hwi(low, TYPE_PRECISION(type))
                                                             : low);
  }
  if (TREE_CODE(operand) == REAL_CST && !DECIMAL_FLOAT_TYPE_P(type))
    return pm_build_const(&builder, pm_type_of(type),
                          pm_pack_real(host_double(TREE_REAL_CST_PTR(operand))));
  outside_depth++;
  pm_ref ref = TREE_CODE(operand) == COMPLEX_CST
                   ? operation(PM_OP_COMPLEX, type, constant(TREE_REALPART(operand)),
                               constant(TREE_IMAGPART(operand)))
                   : symbol(nullptr, type);
  outside_depth--;
  return ref;
}

void pm_lowerer::define(tree name, pm_ref ref) {
  if (name && TREE_CODE(name) == SSA_NAME && ref)
    pm_map_set(arena, &values, SSA_NAME_VERSION(name), ref);
}

pm_ref pm_lowerer::value(tree operand) {
  if (TREE_CODE(operand) == ADDR_EXPR)
    return pointer_to(TREE_OPERAND(operand, 0), TREE_TYPE(operand));
  if (COMPARISON_CLASS_P(operand))
    return comparison(TREE_CODE(operand), TREE_OPERAND(operand, 0), TREE_OPERAND(operand, 1));
  if (TREE_CODE(operand) != SSA_NAME)
    return constant(operand);
  pm_ref ref = pm_map_get(&values, SSA_NAME_VERSION(operand));
  basic_block home = gimple_bb(SSA_NAME_DEF_STMT(operand));
  bool inside = root && home && flow_bb_inside_loop_p(root, home);
  if (inside && (outside_depth || !ref)) /* reached around an enclosing or irreducible cycle */
    return other("unordered", TREE_TYPE(operand));
  if (!ref)
    define(operand, ref = outside_value(operand));
  return ref;
}

pm_ref pm_lowerer::comparison(tree_code code, tree left, tree right) {
  pm_ref a = value(left);
  pm_ref b = value(right);
  auto compare = [&](pm_op op, pm_ref x, pm_ref y) {
    pm_node made = pm_node_of(op, PM_BOOL_TYPE, x, y);
    return outside_depth ? pm_build_outside(&builder, &made)
                         : pm_build_op(&builder, op, made.type, x, y, 0);
  };
  /* An unordered comparison denies the opposite ordered one. */
  bool unordered = code == UNLT_EXPR || code == UNLE_EXPR || code == UNGT_EXPR || code == UNGE_EXPR;
  tree_code plain = unordered ? invert_tree_comparison(code, false) : code;
  pm_ref ref = plain == LT_EXPR   ? compare(PM_OP_LT, a, b)
               : plain == LE_EXPR ? compare(PM_OP_LE, a, b)
               : plain == GT_EXPR ? compare(PM_OP_LT, b, a)
               : plain == GE_EXPR ? compare(PM_OP_LE, b, a)
               : plain == EQ_EXPR ? compare(PM_OP_EQ, a, b)
               : plain == NE_EXPR ? compare(PM_OP_NE, a, b)
                                  : other(get_tree_code_name(code), boolean_type_node, a, b);
  return unordered ? compare(PM_OP_NOT, ref, 0) : ref;
}

pm_address pm_lowerer::element_address(tree reference) {
  pm_address where = address(TREE_OPERAND(reference, 0));
  tree array_type = TREE_TYPE(TREE_OPERAND(reference, 0));
  tree element = TREE_TYPE(array_type);
  tree index = TREE_OPERAND(reference, 1);
  tree first = TREE_OPERAND(reference, 2);
  tree units = TREE_OPERAND(reference, 3);
  if (!first && TYPE_DOMAIN(array_type))
    first = TYPE_MIN_VALUE(TYPE_DOMAIN(array_type));
  int64_t size = pm_integer_or(TYPE_SIZE_UNIT(element), 0);
  bool plain_first = !first || tree_fits_shwi_p(first);
  if (!units && plain_first && tree_fits_shwi_p(index)) {
    where.offset = wrapping_add(
        where.offset, wrapping_add(tree_to_shwi(index), pm_integer_or(first, 0), -1), size);
    return where;
  }
  pm_node made = pm_node_of(PM_OP_INDEX, 0, where.base, value(index));
  if (first && !integer_zerop(first))
    made.b = operation(PM_OP_SUB, TREE_TYPE(index), made.b, value(first));
  made.c = units ? operation(PM_OP_MUL, ssizetype, value(units),
                             offset_constant(TYPE_ALIGN_UNIT(element)))
                 : offset_constant(size);
  made.value = declared_elements(reference);
  where.base = add(made, ptr_type_node);
  return where;
}

pm_address pm_lowerer::address(tree reference) {
  pm_address where = {};
  switch (TREE_CODE(reference)) {
  case MEM_REF: {
    tree pointer = TREE_OPERAND(reference, 0);
    where = TREE_CODE(pointer) == ADDR_EXPR ? address(TREE_OPERAND(pointer, 0))
                                            : pm_address{value(pointer), 0};
    tree offset = TREE_OPERAND(reference, 1);
    if (TREE_CODE(offset) == INTEGER_CST)
      where.offset = wrapping_add(
          where.offset, sext_hwi(TREE_INT_CST_LOW(offset), TYPE_PRECISION(TREE_TYPE(offset))));
    return RECORD_OR_UNION_TYPE_P(TREE_TYPE(reference)) ? where
                                                        : leave_common(where, TREE_TYPE(reference));
  }
  case COMPONENT_REF: {
    tree field = TREE_OPERAND(reference, 1);
    where = address(TREE_OPERAND(reference, 0));
    if (tree units = TREE_OPERAND(reference, 2))
      where.base = operation(PM_OP_INDEX, ptr_type_node, where.base, value(units),
                             offset_constant(DECL_OFFSET_ALIGN(field) / BITS_PER_UNIT));
    else
      where.offset = wrapping_add(where.offset, pm_integer_or(DECL_FIELD_OFFSET(field), 0));
    where.offset += pm_integer_or(DECL_FIELD_BIT_OFFSET(field), 0) / BITS_PER_UNIT;
    return leave_common(where, TREE_TYPE(reference));
  }
  case ARRAY_REF:
  case ARRAY_RANGE_REF:
    return element_address(reference);
  case IMAGPART_EXPR:
    where.offset = pm_integer_or(TYPE_SIZE_UNIT(TREE_TYPE(reference)), 0);
    break;
  case BIT_FIELD_REF:
    where.offset = pm_integer_or(TREE_OPERAND(reference, 2), 0) / BITS_PER_UNIT;
    break;
  case REALPART_EXPR:
  case VIEW_CONVERT_EXPR:
  case WITH_SIZE_EXPR:
    break;
  default:
    return {object(reference), 0};
  }
  pm_address whole = address(TREE_OPERAND(reference, 0));
  return {whole.base, wrapping_add(whole.offset, where.offset)};
}

pm_ref pm_lowerer::pointer_to(tree reference, const_tree type) {
  pm_address where = address(reference);
  return where.offset ? operation(PM_OP_ADD, type, where.base, offset_constant(where.offset))
                      : where.base;
}

pm_ref pm_lowerer::access(pm_op op, pm_address where, const_tree type, pm_ref stored,
                          const gimple *statement) {
  pm_node made = pm_node_of(op, 0, where.base, stored);
  made.value = where.offset;
  made.name = op == PM_OP_STORE ? pm_argument_name(statement) : nullptr;
  made.line = LOCATION_LINE(gimple_location(statement));
  return add(made, type);
}

pm_ref pm_lowerer::memory(pm_op op, tree reference, pm_ref stored, const gimple *statement) {
  return memory_at(op, address(reference), reference, stored, statement);
}

pm_ref pm_lowerer::memory_at(pm_op op, pm_address where, tree reference, pm_ref stored,
                             const gimple *statement) {
  if (pm_ref chosen = op == PM_OP_LOAD ? chosen_operand(where, reference, statement) : 0)
    return chosen;
  bool bits = TREE_CODE(reference) == BIT_FIELD_REF ||
              (TREE_CODE(reference) == COMPONENT_REF && DECL_BIT_FIELD(TREE_OPERAND(reference, 1)));
  if (outside_depth) {
    pm_address place;
    uint32_t parent;
    load_line = LOCATION_LINE(gimple_location(statement));
    return fixed_place(where, &place, &parent) && !bits
               ? content(place, TREE_TYPE(reference), reference, gimple_vuse(statement))
               : symbol(nullptr, TREE_TYPE(reference));
  }
  uint32_t number = bits || TREE_THIS_VOLATILE(reference)
                        ? 0
                        : memvar_of(where, reference, gimple_vuse(statement));
  tree variable = op == PM_OP_STORE ? get_base_address(reference) : NULL_TREE;
  if (variable && VAR_P(variable) && !pm_map_get(&stored_uids, DECL_UID(variable))) {
    pm_map_set(arena, &stored_uids, DECL_UID(variable), 1);
    *PM_PUSH(arena, stored_variables) = variable;
  }
  if (bits && op == PM_OP_STORE)
    stored = other("insert_bits", TREE_TYPE(reference), stored);
  pm_ref ref = access(op, where, TREE_TYPE(reference),
                      op == PM_OP_LOAD ? memvars.at[number].content : stored, statement);
  builder.nest->nodes.at[ref].memvar = number;
  builder.nest->nodes.at[ref].flags |= (TREE_THIS_VOLATILE(reference) ? PM_NODE_VOLATILE : 0) |
                                       (puns_p(reference) ? PM_NODE_PUNS : 0);
  memvars.at[number].stored |= number && op == PM_OP_STORE;
  return bits && op == PM_OP_LOAD ? other("extract_bits", TREE_TYPE(reference), ref) : ref;
}

pm_ref pm_lowerer::expression(gassign *assignment) {
  tree_code code = gimple_assign_rhs_code(assignment);
  tree type = TREE_TYPE(gimple_assign_lhs(assignment));
  tree first = gimple_assign_rhs1(assignment);
  if (TREE_CODE_CLASS(code) == tcc_comparison && !VECTOR_TYPE_P(type))
    return comparison(code, first, gimple_assign_rhs2(assignment));
  if (gimple_assign_single_p(assignment)) {
    if (in_memory_p(first))
      return memory(PM_OP_LOAD, first, 0, assignment);
    if (code == CONSTRUCTOR)
      return other("constructor", type);
    if (!handled_component_p(first))
      return value(first);
    first = TREE_OPERAND(first, 0);
  }
  pm_ref operands[3] = {value(first), 0, 0};
  for (unsigned i = 2; i < gimple_num_ops(assignment); i++)
    operands[i - 1] = value(gimple_op(assignment, i));
  pm_op op = op_of(code);
  if (code == PAREN_EXPR || (op == PM_OP_CONVERT && node(operands[0]).type == pm_type_of(type)))
    return operands[0];
  if (op == PM_OP_OTHER)
    return other(get_tree_code_name(code), type, operands[0], operands[1], operands[2]);
  pm_node made = pm_node_of(op, 0, operands[0], operands[1], operands[2]);
  made.flags = code == EXACT_DIV_EXPR ? PM_NODE_EXACT : 0;
  made.flags |=
      op == PM_OP_MAX && pm_stride_variable_p(gimple_assign_lhs(assignment)) ? PM_NODE_STRIDE : 0;
  /* OpenACC computes the user's counters from one of its own. */
  if (flag_openacc && !outside_depth && op == PM_OP_ADD && INTEGRAL_TYPE_P(type) &&
      !pm_build_outside_p(&builder, made.a))
    made.name = pm_counter_source_name(arena, gimple_assign_lhs(assignment));
  return add(made, type);
}

/* Lowers an intrinsic that loads or stores through its pointer argument. */
bool pm_lowerer::intrinsic_access(gcall *call, const char *name, pm_ref *result) {
  tree pointer = NULL_TREE;
  tree data = gimple_call_lhs(call);
  bool stores = VOID_TYPE_P(TREE_TYPE(TREE_TYPE(gimple_call_fndecl(call))));
  for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
    tree argument = gimple_call_arg(call, i);
    if (POINTER_TYPE_P(TREE_TYPE(argument)))
      pointer = argument;
    else if (stores && (!data || VECTOR_TYPE_P(TREE_TYPE(argument))))
      data = argument;
  }
  if (!pointer || !data || strstr(name, "prefetch") || strstr(name, "prf"))
    return false;
  pm_address where = {value(pointer), 0};
  if (strstr(name, "gather") || strstr(name, "scatter"))
    where.base = operation(PM_OP_ADD, ptr_type_node, where.base, other("indices", sizetype));
  *result = access(stores ? PM_OP_STORE : PM_OP_LOAD, where, TREE_TYPE(data),
                   stores ? value(data) : 0, call);
  if (stores && (strstr(name, "movnt") || strstr(name, "stnt")))
    builder.nest->nodes.at[*result].flags |= PM_NODE_NONTEMPORAL;
  return true;
}

pm_ref pm_lowerer::call(gcall *call) {
  tree callee = gimple_call_fndecl(call);
  tree result = gimple_call_lhs(call);
  const_tree type = result ? TREE_TYPE(result) : void_type_node;
  if (pm_ref known = runtime_value(call))
    return known;
  if (gimple_call_builtin_p(call, BUILT_IN_EXPECT) ||
      gimple_call_builtin_p(call, BUILT_IN_ASSUME_ALIGNED) ||
      gimple_call_internal_p(call, IFN_BUILTIN_EXPECT))
    return value(gimple_call_arg(call, 0));
  if (outside_depth)
    return gimple_call_flags(call) & ECF_MALLOC ? symbol(nullptr, type, PM_NODE_RESTRICT)
           : result                             ? derived_symbol(result)
                                                : symbol(nullptr, type);

  const char *name = gimple_call_internal_p(call) ? internal_fn_name(gimple_call_internal_fn(call))
                     : callee                     ? pm_member_name(arena, callee)
                                                  : nullptr;
  name = pm_plain_name(name);
  bool intrinsic = callee && fndecl_built_in_p(callee, BUILT_IN_MD);
  pm_ref ref;
  if (intrinsic && name && intrinsic_access(call, name, &ref))
    return ref;
  pm_node made = pm_node_of(intrinsic ? PM_OP_OTHER : PM_OP_CALL, 0);
  made.name = pm_copy_string(arena, name);
  made.line = LOCATION_LINE(gimple_location(call));
  made.flags =
      gimple_call_flags(call) & ECF_CONST && gimple_call_num_args(call) <= 3 ? PM_NODE_PURE : 0;
  pm_ref *operands[] = {&made.a, &made.b, &made.c};
  /* The arguments of the user's functions would tell the models nothing. */
  bool known = !callee || fndecl_built_in_p(callee) || made.flags;
  for (unsigned i = 0; known && i < gimple_call_num_args(call) && i < ARRAY_SIZE(operands); i++)
    if (!in_memory_p(gimple_call_arg(call, i)))
      *operands[i] = value(gimple_call_arg(call, i));
  return add(made, type);
}

/* Returns the current guard, or else that of the loops around, as pm_insn.guard numbers it. */
uint32_t pm_lowerer::guard_number() {
  for (; numbered < builder.nest->nodes.count; numbered++)
    if (node(numbered).op == PM_OP_GUARD)
      pm_map_set(arena, &guard_numbers, numbered, ++guard_count);
  pm_ref guard = builder.guard;
  for (uint32_t loop = builder.nest->loops.count; !guard && guard_count && loop-- > 0;)
    guard = builder.nest->loops.at[loop].end ? 0 : builder.nest->loops.at[loop].guard;
  return guard ? pm_map_get(&guard_numbers, guard) : 0;
}

void pm_lowerer::statement(gimple *statement) {
  pm_state.guard_at.note(&pm_state.arena, gimple_location(statement), guard_number() + 1);
  if (gasm *assembly = dyn_cast<gasm *>(statement)) {
    for (unsigned i = 0; i < gimple_asm_noutputs(assembly); i++) {
      tree output = TREE_VALUE(gimple_asm_output_op(assembly, i));
      define(output, other("asm", TREE_TYPE(output)));
    }
    if (!gimple_asm_noutputs(assembly) && *gimple_asm_string(assembly))
      other("asm", integer_type_node);
    return;
  }
  if (gimple_clobber_p(statement))
    end_lifetime(gimple_assign_lhs(statement));
  if (gimple_clobber_p(statement) || !(is_gimple_assign(statement) || is_gimple_call(statement)))
    return;
  tree result = gimple_get_lhs(statement);
  pm_ref ref = is_gimple_call(statement) ? call(as_a<gcall *>(statement))
                                         : expression(as_a<gassign *>(statement));
  if (result && TREE_CODE(result) != SSA_NAME)
    memory(PM_OP_STORE, result, ref, statement);
  else
    define(result, ref);
}
