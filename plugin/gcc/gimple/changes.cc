/* Whether a value in memory may change between two places of a function.  In

       old = grid->offset;  advance(grid);  for (...) a[i + old] = a[i + grid->offset];

   both offsets are symbols called grid.offset.  The older one is a symbol of its own, which only an
   estimate takes for the other. */
#include "gcc/gimple/lower.h"

namespace {

const int change_fuel = 160; /* statements looked at for one answer */

bool types_meet_p(const_tree stored, const_tree loaded) {
  int64_t bytes = pm_integer_or(TYPE_SIZE_UNIT(stored), 0);
  if (AGGREGATE_TYPE_P(stored) || bytes == 1)
    return true;
  return !FLOAT_TYPE_P(stored) && POINTER_TYPE_P(stored) == POINTER_TYPE_P(loaded) &&
         bytes == pm_integer_or(TYPE_SIZE_UNIT(loaded), 0);
}

/* Whether A and B are different members, or one is a member and the other a variable. */
bool named_apart_p(const_tree a, const_tree b) {
  if (!b || AGGREGATE_TYPE_P(TREE_TYPE(a)))
    return false;
  if (TREE_CODE(a) != COMPONENT_REF || TREE_CODE(b) != COMPONENT_REF)
    return (DECL_P(a) && TREE_CODE(b) == COMPONENT_REF) ||
           (DECL_P(b) && TREE_CODE(a) == COMPONENT_REF);
  return TREE_CODE(TREE_TYPE(TREE_OPERAND(a, 0))) == RECORD_TYPE &&
         DECL_NAME(TREE_OPERAND(a, 1)) != DECL_NAME(TREE_OPERAND(b, 1));
}

bool private_variable_p(const_tree base) {
  return base && DECL_P(base) && !TREE_ADDRESSABLE(base) && !is_global_var(base);
}

} // namespace

/* Returns the symbol that the address REF is an offset from, or what else it starts with. */
pm_ref pm_lowerer::origin(pm_ref ref) const {
  while (node(ref).op == PM_OP_ADD || node(ref).op == PM_OP_INDEX || node(ref).op == PM_OP_CONVERT)
    ref = node(ref).a;
  return ref;
}

bool pm_lowerer::may_hit_p(const reach *search, tree target) {
  if (!types_meet_p(TREE_TYPE(target), search->type) || named_apart_p(target, search->reference))
    return false;
  pm_address place;
  uint32_t parent;
  fixed_place(address(target), &place, &parent);
  if (place.base == search->place.base)
    return place.offset < search->place.offset + search->bytes &&
           place.offset + pm_integer_or(TYPE_SIZE_UNIT(TREE_TYPE(target)), INT32_MAX) >
               search->place.offset;
  const pm_node &theirs = node(origin(place.base));
  const pm_node &ours = node(origin(search->place.base));
  if (&theirs == &ours)
    return true;
  return !(theirs.flags & ours.flags & PM_NODE_OBJECT) &&
         !((theirs.flags | ours.flags) & PM_NODE_RESTRICT && !theirs.b && !ours.b) &&
         !private_variable_p(get_base_address(target)) &&
         !(search->reference && private_variable_p(get_base_address(search->reference)));
}

bool pm_lowerer::may_change_p(const reach *search, gimple *statement) {
  gcall *call = dyn_cast<gcall *>(statement);
  if (!call && !is_gimple_assign(statement))
    return true;
  tree target = call ? gimple_call_lhs(call) : gimple_assign_lhs(statement);
  if (target && TREE_CODE(target) != SSA_NAME && !gimple_clobber_p(statement) &&
      may_hit_p(search, target))
    return true;
  if (!call || spares_memory_p(call))
    return false;
  pm_ref ours = origin(search->place.base);
  tree callee = gimple_call_fndecl(call);
  bool fills = callee && fndecl_built_in_p(callee) &&
               (gimple_call_builtin_p(call, BUILT_IN_MEMSET) ||
                gimple_call_builtin_p(call, BUILT_IN_MEMCPY) ||
                gimple_call_builtin_p(call, BUILT_IN_MEMMOVE));
  if (fills && node(origin(value(gimple_call_arg(call, 0)))).flags & PM_NODE_RESTRICT)
    return origin(value(gimple_call_arg(call, 0))) == ours;
  if (!(node(ours).flags & PM_NODE_RESTRICT))
    return !search->reference || !private_variable_p(get_base_address(search->reference));
  for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
    tree argument = gimple_call_arg(call, i);
    if (!POINTER_TYPE_P(TREE_TYPE(argument)) ||
        (TREE_CODE(argument) == ADDR_EXPR &&
         CONSTANT_CLASS_P(get_base_address(TREE_OPERAND(argument, 0)))))
      continue;
    if (origin(value(argument)) == ours)
      return true;
  }
  return false;
}

/* Returns the state of memory just after the last change to the place before STATE.  Where ways
   with different ones join, that is the state at the join.  NULL_TREE stands for a way that has
   been looked at already. */
tree pm_lowerer::last_change(reach *search, tree state) {
  while (!SSA_NAME_IS_DEFAULT_DEF(state) && search->fuel-- > 0) {
    gimple *definition = SSA_NAME_DEF_STMT(state);
    if (pm_map_get(&search->visited, SSA_NAME_VERSION(state)))
      return NULL_TREE;
    if (gphi *phi = dyn_cast<gphi *>(definition)) {
      pm_map_set(arena, &search->visited, SSA_NAME_VERSION(state), 1);
      tree common = NULL_TREE;
      for (unsigned i = 0; i < gimple_phi_num_args(phi); i++) {
        tree argument = gimple_phi_arg_def(phi, i);
        tree last = TREE_CODE(argument) == SSA_NAME ? last_change(search, argument) : state;
        if (last && common && last != common)
          return state;
        common = last ? last : common;
      }
      return common;
    }
    if (may_change_p(search, definition) || !gimple_vuse(definition))
      break;
    state = gimple_vuse(definition);
  }
  return state;
}

tree pm_lowerer::last_change(pm_address place, tree type, tree reference, tree state) {
  if (!state || TREE_CODE(state) != SSA_NAME)
    return NULL_TREE;
  reach search = start_search(place, type, reference, change_fuel);
  outside_depth += PM_TRACE_FRAMES;
  tree last = outside_depth < PM_MAX_TRACE_DEPTH ? last_change(&search, state) : state;
  outside_depth -= PM_TRACE_FRAMES;
  return last ? last : state;
}

/* Returns REF, the content of a place, with each symbol in it replaced by one of the time AGE. */
pm_ref pm_lowerer::aged(pm_ref ref, uint64_t age, uint32_t line) {
  pm_node copy = node(ref);
  if (!ref || copy.op == PM_OP_CONST || copy.flags & PM_NODE_OBJECT)
    return ref;
  copy.statement = 0;
  if (copy.op != PM_OP_SYMBOL) {
    copy.a = aged(copy.a, age, line);
    copy.b = aged(copy.b, age, line);
    copy.c = aged(copy.c, age, line);
    return pm_build_outside(&builder, &copy);
  }
  uint64_t key = pm_hash_mix(pm_hash_mix(PM_HASH_SEED, ref), age);
  if (pm_ref known = pm_map_get(&elders, key))
    return known;
  copy.a = ref;
  copy.flags &= ~PM_NODE_ARGUMENT;
  copy.edition = pm_hash_mix(copy.edition, age);
  copy.line = root ? line : 0;
  pm_ref made = pm_build_outside(&builder, &copy);
  pm_map_set(arena, &elders, key, made);
  if (tree pointee = pointees.get(ref))
    pointees.at(arena, made) = pointee;
  return made;
}

/* Returns what the place holds at STATE, by its name. */
pm_ref pm_lowerer::content_at(pm_address place, tree type, tree reference, tree state) {
  pm_address present = place;
  while (node(present.base).op == PM_OP_SYMBOL && node(present.base).a)
    present.base = node(present.base).a;
  pm_ref named = named_content(present, type, reference);
  uint64_t age = present.base == place.base ? 0 : node(place.base).edition | uint64_t(1) << 32;
  tree last = state == entry_memory ? NULL_TREE : last_change(place, type, reference, state);
  if (last && last != last_change(place, type, reference, entry_memory))
    age = pm_hash_mix(age, SSA_NAME_VERSION(last) + 1);
  if (age)
    return aged(named, age, load_line);
  if (POINTER_TYPE_P(type) && node(named).op == PM_OP_SYMBOL &&
      !(node(named).flags & (PM_NODE_RESTRICT | PM_NODE_ARGUMENT))) {
    last = last ? last : last_change(place, type, reference, state);
    if (last && SSA_NAME_IS_DEFAULT_DEF(last) && !pm_map_get(&fields, named))
      builder.nest->nodes.at[named].flags |= PM_NODE_ARGUMENT;
  }
  return named;
}
