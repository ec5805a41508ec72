/* Values that pass through the OpenMP runtime.

   A worksharing loop is compiled as one thread's part of it.  Lowered as if the team had one thread
   that gets one chunk, it is the whole loop again.  The variables of an outlined region arrive in a
   struct; what the parent stores there is recorded early, since the region may be compiled first,
   and copied into the region's nests, so that they see the parent's names and constants. */
#include "gcc/gimple/lower.h"

#include "gcc/common/state.h"

namespace {

const int max_import_depth = 64;

struct exported {
  const pm_nest *nest;
  pm_ref ref;
};

pm_keyed<exported> exports;

/* The key for a bound of a combined parallel loop. */
uint64_t bound_key(tree region, bool end) {
  return pm_hash_mix(DECL_UID(region), end);
}

bool ends_with_p(const char *text, const char *end) {
  return strlen(text) >= strlen(end) && pm_equal(text + strlen(text) - strlen(end), end);
}

void record(uint64_t key, const pm_lowerer &lowerer, pm_ref value) {
  exports.at(&pm_unit_arena, key) = {lowerer.builder.nest, value};
}

/* Returns the field of an argument block that STATEMENT stores to, or NULL_TREE. */
tree stored_field(const gimple *statement) {
  tree target = gimple_assign_single_p(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
  if (!target || TREE_CODE(target) != COMPONENT_REF || TREE_OPERAND(target, 2) ||
      !is_gimple_val(gimple_assign_rhs1(statement)))
    return NULL_TREE;
  const char *block = pm_decl_name(TREE_OPERAND(target, 0));
  return pm_starts_with(block, ".omp_data_o") || pm_starts_with(block, ".omp_data_arr")
             ? TREE_OPERAND(target, 1)
             : NULL_TREE;
}

/* A scalar may be passed as the address of a copy; then the value of the copy is what counts. */
void record_field(pm_lowerer *lowerer, tree field, gimple *store) {
  lowerer->entry_memory = gimple_vuse(store);
  tree passed = gimple_assign_rhs1(store);
  tree copy = TREE_CODE(passed) == ADDR_EXPR ? TREE_OPERAND(passed, 0) : NULL_TREE;
  if (copy && VAR_P(copy) && DECL_ARTIFICIAL(copy) && is_gimple_reg_type(TREE_TYPE(copy)))
    record(pm_referent_key(pm_field_key(field)), *lowerer, lowerer->loaded_before(copy, store));
  else
    record(pm_field_key(field), *lowerer, lowerer->value(passed));
  pm_indices elements = copy ? lowerer->elements_passed(copy, store) : pm_indices();
  for (uint32_t i = 0; i < elements.count; i++)
    record(pm_element_key(pm_field_key(field), i), *lowerer, elements.at[i]);
}

} // namespace

const char *pm_runtime_name(const gimple *statement) {
  return is_gimple_call(statement) ? pm_plain_name(pm_decl_name(gimple_call_fndecl(statement)))
                                   : nullptr;
}

/* A region may have a copy of its parent's struct type, with the same name and layout. */
uint32_t pm_field_key(const_tree field) {
  const_tree name = TYPE_IDENTIFIER(DECL_CONTEXT(field));
  const char *record = name ? IDENTIFIER_POINTER(name) : nullptr;
  return pm_starts_with(record, ".omp_data_")
             ? static_cast<uint32_t>(
                   pm_hash_mix(pm_hash_string(record), int_byte_position(field))) |
                   1
             : 0;
}

const char *pm_argument_name(const gimple *store) {
  tree field = stored_field(store);
  const exported *found =
      field && pm_field_key(field) ? exports.find(pm_field_key(field)) : nullptr;
  if (!found)
    return nullptr;
  const pm_node *nodes = found->nest->nodes.at, *passed = &nodes[found->ref];
  while (passed->op == PM_OP_CONVERT)
    passed = &nodes[passed->a];
  return passed->op == PM_OP_SYMBOL && !(passed->flags & PM_NODE_OBJECT) ? passed->name : nullptr;
}

void pm_record_outlined_arguments() {
  if (!flag_openmp && !flag_openacc)
    return;
  pm_variable_uses variables = {&pm_unit_arena, {}, {}};
  pm_lowerer lowerer(&pm_unit_arena, PM_NEW(&pm_unit_arena, pm_nest, 1), nullptr, &variables);
  PM_EACH_BLOCK(block)
    PM_EACH_STATEMENT(at, block) {
      gimple *statement = gsi_stmt(at);
      if (tree field = stored_field(statement))
        record_field(&lowerer, field, statement);
      /* Its arguments are the region, its data, the threads, the start and the end. */
      if (pm_starts_with(pm_runtime_name(statement), "GOMP_parallel_loop_") &&
          gimple_call_num_args(statement) > 4 &&
          TREE_CODE(gimple_call_arg(statement, 0)) == ADDR_EXPR)
        for (int end = 0; end <= 1; end++)
          record(bound_key(TREE_OPERAND(gimple_call_arg(statement, 0), 0), end), lowerer,
                 lowerer.value(gimple_call_arg(statement, 3 + end)));
    }
}

pm_ref pm_lowerer::import_node(const pm_nest *from, pm_ref ref) {
  if (!ref || import_depth >= max_import_depth || fuel-- <= 0)
    return ref ? symbol(nullptr, ssizetype) : 0;
  pm_node copy = from->nodes.at[ref];
  uint64_t key = pm_hash_mix(pm_key(from), ref);
  if (pm_ref known = pm_map_get(&imports, key))
    return known;
  import_depth++;
  pm_ref made = copy.line ? imported(copy.line, NULL_TREE) : 0;
  if (!made || (copy.name && !named_p(made))) {
    copy.a = import_node(from, copy.a);
    copy.b = import_node(from, copy.b);
    copy.c = import_node(from, copy.c);
    if (root) {
      copy.line = copy.op == PM_OP_SYMBOL ? copy.memvar : 0;
      copy.memvar = 0;
    }
    made = pm_build_outside(&builder, &copy);
  }
  import_depth--;
  pm_map_set(arena, &imports, key, made);
  return made;
}

pm_ref pm_lowerer::imported(uint64_t key, tree type) {
  const exported *found = key ? exports.find(key) : nullptr;
  if (!found)
    return 0;
  pm_ref ref = import_node(found->nest, found->ref);
  if (type && POINTER_TYPE_P(type) && node(ref).op == PM_OP_SYMBOL && !pointees.get(ref))
    pointees.at(arena, ref) = TREE_TYPE(type);
  return ref;
}

/* What the threads of a team are given is the team's own copy, which tells nothing. */
pm_ref pm_lowerer::shared_value(const char *name, tree type, bool in_teams) {
  tree block = DECL_ARGUMENTS(current_function_decl);
  tree record =
      pm_equal(pm_decl_name(block), ".omp_data_i") ? TREE_TYPE(TREE_TYPE(block)) : NULL_TREE;
  pm_ref passed = 0;
  if (record && TREE_CODE(record) == RECORD_TYPE && !in_teams)
    for (tree field = TYPE_FIELDS(record); field; field = DECL_CHAIN(field))
      passed = pm_equal(pm_decl_name(field), name) ? imported(pm_field_key(field), type) : passed;
  return passed && node(passed).type == pm_type_of(type) && named_p(passed) ? passed
                                                                            : symbol(name, type);
}

/* Returns what CALL yields for a lone thread, or 0 if it is no such query. */
pm_ref pm_lowerer::runtime_value(const gcall *call) {
  const char *name = pm_runtime_name(call);
  int result = -1;
  if (gimple_call_internal_p(call, IFN_GOMP_SIMD_LANE) ||
      gimple_call_internal_p(call, IFN_GOACC_DIM_POS) || pm_equal(name, "omp_get_thread_num") ||
      pm_equal(name, "omp_get_team_num") ||
      (pm_starts_with(name, "GOMP_loop_") && ends_with_p(name, "_next")))
    result = 0;
  if (gimple_call_internal_p(call, IFN_GOMP_SIMD_VF) ||
      gimple_call_internal_p(call, IFN_GOACC_DIM_SIZE) || pm_equal(name, "omp_get_num_threads") ||
      pm_equal(name, "omp_get_num_teams"))
    result = 1;
  tree target = gimple_call_lhs(call);
  return result >= 0 && target && INTEGRAL_TYPE_P(TREE_TYPE(target))
             ? pm_build_const(&builder, pm_type_of(TREE_TYPE(target)), result)
             : 0;
}

/* Returns the bound of the whole loop if VARIABLE is where the runtime puts that of a chunk. */
pm_ref pm_lowerer::schedule_bound(tree variable) {
  bool end = pm_starts_with(pm_decl_name(variable), ".iend0");
  if (!end && !pm_starts_with(pm_decl_name(variable), ".istart0"))
    return 0;
  PM_EACH_BLOCK(block)
    PM_EACH_STATEMENT(at, block) {
      gimple *call = gsi_stmt(at);
      const char *name = pm_runtime_name(call);
      if (!pm_starts_with(name, "GOMP_loop_") || !ends_with_p(name, "_start") ||
          strstr(name, "doacross"))
        continue;
      for (unsigned i = 3; i < gimple_call_num_args(call); i++)
        if (TREE_CODE(gimple_call_arg(call, i)) == ADDR_EXPR &&
            TREE_OPERAND(gimple_call_arg(call, i), 0) == variable)
          return value(gimple_call_arg(call, end + pm_starts_with(name, "GOMP_loop_ull")));
    }
  return imported(bound_key(DECL_ORIGIN(current_function_decl), end), NULL_TREE);
}
