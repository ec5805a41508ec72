/* Values in memory at fixed places: globals, members, Fortran arguments and array descriptors.

   The facts are taken before GCC moves such loads out of loops, so each place gets a memvar number
   and a content on entry.  The content is the value last stored, if one store is sure to be it, as
   for a lambda's captures; otherwise a symbol named after the place.  If a store through another
   pointer may have hit it since, the stored value is only an estimate.  The compiler's alias oracle
   is not asked, since that would have it build tables. */
#include "gcc/gimple/lower.h"

#include "gcc/common/names.h"

namespace {

const int trace_fuel = 160; /* statements looked at for one load */

uint64_t place_key(pm_address place) {
  return pm_hash_mix(place.base, place.offset);
}

} // namespace

/* Whether CALL leaves the program's variables as they are. */
bool pm_lowerer::spares_memory_p(const gcall *call) {
  if (uint32_t known = pm_map_get(&variables->sparing_calls, pm_key(call)))
    return known - 1;
  tree callee = gimple_call_fndecl(call);
  const char *name = pm_runtime_name(call);
  bool spares = pm_equal(name, "GOMP_teams4") ||
                pm_equal(name, "GOMP_teams") || /* its name in GCC 11 */
                pm_starts_with(name, "omp_get_") ||
                gimple_call_flags(call) & (ECF_MALLOC | ECF_PURE | ECF_CONST | ECF_NOVOPS) ||
                gimple_call_internal_p(call) || (callee && DECL_IS_OPERATOR_DELETE_P(callee)) ||
                gimple_call_builtin_p(call, BUILT_IN_FREE) ||
                gimple_call_builtin_p(call, BUILT_IN_STACK_SAVE);
  pm_map_set(variables->arena, &variables->sparing_calls, pm_key(call), 1 + spares);
  return spares;
}

tree pm_entry_state(class loop *loop, tree inside) {
  for (gphi_iterator at = gsi_start_phis(loop->header); !gsi_end_p(at); gsi_next(&at)) {
    if (!virtual_operand_p(gimple_phi_result(at.phi())))
      continue;
    inside = NULL_TREE;
    for (unsigned i = 0; i < gimple_phi_num_args(at.phi()); i++)
      if (!flow_bb_inside_loop_p(loop, gimple_phi_arg_edge(at.phi(), i)->src)) {
        if (inside && inside != gimple_phi_arg_def(at.phi(), i))
          return NULL_TREE;
        inside = gimple_phi_arg_def(at.phi(), i);
      }
  }
  return inside;
}

/* Reduces WHERE to a value from outside and an offset.  *PARENT is the memvar that it went through.
 */
bool pm_lowerer::fixed_place(pm_address where, pm_address *place, uint32_t *parent) {
  *parent = 0;
  for (;;) {
    const pm_node &base = node(where.base);
    if (base.op == PM_OP_ADD && node(base.b).op == PM_OP_CONST) {
      where = {base.a,
               static_cast<int64_t>(static_cast<uint64_t>(where.offset) + node(base.b).value)};
    } else if (base.op == PM_OP_CONVERT &&
               PM_TYPE_BYTES(node(base.a).type) == PM_TYPE_BYTES(base.type)) {
      where.base = base.a;
    } else if (base.op == PM_OP_LOAD && base.memvar) {
      *parent = base.memvar;
      where.base = base.b;
    } else {
      *place = where;
      return pm_build_outside_p(&builder, where.base);
    }
  }
}

uint32_t pm_lowerer::memvar_of(pm_address where, tree reference, tree memory_state) {
  tree type = TREE_TYPE(reference);
  memvar made = {};
  if ((!INTEGRAL_TYPE_P(type) && !POINTER_TYPE_P(type)) ||
      !fixed_place(where, &made.place, &made.parent))
    return 0;
  uint64_t key = pm_hash_mix(place_key(made.place), PM_TYPE_BYTES(pm_type_of(type)));
  if (uint32_t known = pm_map_get(&memvar_numbers, key))
    return known;
  outside_depth++;
  made.content = content(made.place, type, reference, pm_entry_state(root, memory_state));
  outside_depth--;
  *PM_PUSH(arena, memvars) = made;
  pm_map_set(arena, &memvar_numbers, key, memvars.count - 1);
  return memvars.count - 1;
}

/* A place is not fixed after all if the nest changes the pointer that leads to it. */
void pm_lowerer::drop_moving_memvars() {
  bool *moves = PM_NEW(arena, bool, memvars.count);
  for (uint32_t i = 1; i < memvars.count; i++)
    moves[i] = moves[memvars.at[i].parent] || memvars.at[memvars.at[i].parent].stored;
  for (uint32_t i = 1; i < memvars.count; i++) {
    pm_node &content = builder.nest->nodes.at[memvars.at[i].content];
    if (!moves[i] && !memvars.at[i].stored && !content.statement && content.op != PM_OP_CONST)
      content.statement = memvars.at[i].load;
  }
  PM_EACH(each, builder.nest->nodes)
    if (moves[each->memvar]) {
      each->b = each->op == PM_OP_LOAD ? 0 : each->b;
      each->memvar = 0;
    }
}

/* Looks at an assignment on the way back from a load.  Returns false if the search fails, and
   sets *PASSES if it must go on to what was there before. */
bool pm_lowerer::trace_assignment(reach *search, gassign *assignment, bool *passes) {
  tree target = gimple_assign_lhs(assignment);
  tree source = gimple_assign_rhs1(assignment);
  pm_address place;
  uint32_t parent;
  int64_t bytes = pm_integer_or(TYPE_SIZE_UNIT(TREE_TYPE(target)), INT32_MAX);
  *passes = FLOAT_TYPE_P(TREE_TYPE(target)) || !fixed_place(address(target), &place, &parent) ||
            place.base != search->place.base ||
            place.offset >= search->place.offset + search->bytes ||
            place.offset + bytes <= search->place.offset;
  search->unsure |= *passes && !gimple_clobber_p(assignment) && may_hit_p(search, target);
  if (*passes) /* a store to an element of the same object could be this one */
    return FLOAT_TYPE_P(TREE_TYPE(target)) || node(place.base).op != PM_OP_INDEX ||
           node(place.base).a != search->place.base;
  pm_ref found = 0;
  int64_t within = search->place.offset - place.offset;
  if (!within && bytes == search->bytes && is_gimple_val(source)) {
    found = value(source);
  } else if (within >= 0 && within + search->bytes <= bytes && gimple_assign_load_p(assignment) &&
             fixed_place(address(source), &place, &parent)) {
    place.offset += within;
    found = content(place, search->type, NULL_TREE, gimple_vuse(assignment));
  }
  if (!found || (search->found && search->found != found) || !pm_integral_p(&node(found)))
    return false;
  search->found = found;
  return true;
}

/* Whether every way to MEMORY_STATE has the same last store to the place. */
bool pm_lowerer::trace(reach *search, tree memory_state) {
  while (memory_state && TREE_CODE(memory_state) == SSA_NAME &&
         !SSA_NAME_IS_DEFAULT_DEF(memory_state) && search->fuel-- > 0 && fuel-- > 0) {
    if (pm_map_get(&search->visited, SSA_NAME_VERSION(memory_state)))
      return true;
    gimple *definition = SSA_NAME_DEF_STMT(memory_state);
    if (gphi *phi = dyn_cast<gphi *>(definition)) {
      pm_map_set(arena, &search->visited, SSA_NAME_VERSION(memory_state), 1);
      for (unsigned i = 0; i < gimple_phi_num_args(phi); i++)
        if (!trace(search, gimple_phi_arg_def(phi, i)))
          return false;
      return true;
    }
    bool passes = true;
    if (gassign *assignment = dyn_cast<gassign *>(definition)) {
      if (!trace_assignment(search, assignment, &passes))
        return false;
    } else if (!root && search->visited.count && !node(search->place.base).name &&
               pm_equal(pm_runtime_name(definition), "GOMP_parallel")) {
      /* The last team's region has not changed the copy of an argument that all teams share. */
    } else if (!is_gimple_call(definition) || !spares_memory_p(as_a<gcall *>(definition))) {
      return false;
    }
    if (!passes)
      return true;
    memory_state = gimple_vuse(definition);
  }
  return false;
}

pm_lowerer::reach pm_lowerer::start_search(pm_address place, tree type, tree reference, int fuel) {
  return {place, type, reference, pm_integer_or(TYPE_SIZE_UNIT(type), 0), 0, false, fuel, {}};
}

pm_ref pm_lowerer::content(pm_address place, tree type, tree reference, tree memory_state) {
  if (pm_ref bound = reference ? schedule_bound(reference) : 0)
    return bound;
  reach search = start_search(place, type, reference, trace_fuel);
  bool sought =
      (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) && outside_depth < PM_MAX_TRACE_DEPTH;
  outside_depth += PM_TRACE_FRAMES;
  pm_ref stored = sought && trace(&search, memory_state) ? search.found : 0;
  outside_depth -= PM_TRACE_FRAMES;
  if (stored && named_p(stored) && !search.unsure)
    return stored;
  pm_ref named = content_at(place, type, reference, memory_state);
  if (stored && named_p(stored))
    return stand_in(node(named).name, type, stored,
                    pm_hash_mix(node(named).edition, SSA_NAME_VERSION(memory_state)));
  if (!stored || (named_p(named) && node(stored).op != PM_OP_SYMBOL))
    return named;
  /* A block from malloc, say, is known by the first member that it is found in. */
  if (node(stored).op == PM_OP_SYMBOL && node(named).op == PM_OP_SYMBOL)
    builder.nest->nodes.at[stored].name = node(named).name;
  return node(stored).op == PM_OP_SYMBOL && node(named).op != PM_OP_SYMBOL ? named : stored;
}

pm_ref pm_lowerer::member_value(pm_address place, tree type, const pm_member_path &member) {
  int64_t bytes = pm_integer_or(TYPE_SIZE_UNIT(type), 0);
  pm_address before = {place.base, place.offset - bytes};
  outside_depth++;
  pm_ref ref;
  if (member.role == pm_member_path::VECTOR_END) {
    ref = operation(PM_OP_INDEX, type, named_content(before, type, NULL_TREE),
                    symbol(member.name, sizetype), offset_constant(member.element_bytes));
  } else if (member.role == pm_member_path::UPPER_BOUND) {
    ref = operation(PM_OP_ADD, type, named_content(before, type, NULL_TREE),
                    symbol(member.name, type));
    ref = operation(PM_OP_ADD, type, ref, offset_constant(-1));
  } else {
    ref = symbol(member.name, type,
                 (member.role == pm_member_path::STRIDE ? PM_NODE_EXTENT : 0) |
                     (member.multiplies ? PM_NODE_STRIDE : 0));
  }
  outside_depth--;
  return ref;
}

pm_ref pm_lowerer::named_content(pm_address place, tree type, tree reference) {
  uint64_t key = pm_hash_mix(place_key(place), PM_TYPE_BYTES(pm_type_of(type)));
  if (pm_ref known = pm_map_get(&contents, key))
    return known;
  const char *object_name = node(place.base).op == PM_OP_SYMBOL ? node(place.base).name : nullptr;
  pm_member_path member = {};
  if (tree pointee = pointees.get(place.base))
    member = pm_name_member(arena, object_name, pointee, place.offset);
  if (!member.role && reference) {
    /* The pointer's type says nothing; that of the access may. */
    tree whole = reference;
    while (TREE_CODE(whole) == COMPONENT_REF ||
           (TREE_CODE(whole) == ARRAY_REF && TREE_CODE(TREE_OPERAND(whole, 1)) == INTEGER_CST))
      whole = TREE_OPERAND(whole, 0);
    int64_t within = address(reference).offset - address(whole).offset;
    if (whole != reference)
      member = pm_name_member(arena, object_name ? object_name : "", TREE_TYPE(whole), within);
  }
  bool passed_in = member.field && pm_equal(object_name, "");
  uint32_t passed_by = place.offset ? 0 : pm_map_get(&fields, place.base);
  pm_ref ref = passed_in   ? imported(pm_field_key(member.field), type)
               : passed_by ? imported(pm_referent_key(passed_by), type)
                           : 0;
  bool nameless = ref && (!named_p(ref) || (node(ref).op == PM_OP_SYMBOL && !node(ref).name));
  if (!ref || (member.name && nameless)) {
    pm_ref first = builder.nest->nodes.count;
    ref = member_value(place, type, member);
    for (; first < builder.nest->nodes.count; first++)
      if (node(first).op == PM_OP_SYMBOL && !node(first).edition)
        builder.nest->nodes.at[first].edition =
            pm_hash_mix(node(origin(place.base)).edition, place.offset + 1);
    if (passed_in)
      pm_map_set(arena, &fields, ref, pm_field_key(member.field));
    /* Only an outlined region's own regions need to know which field a symbol came from. */
    if (passed_in && !root && node(ref).op == PM_OP_SYMBOL)
      builder.nest->nodes.at[ref].line = pm_field_key(member.field);
  }
  pm_map_set(arena, &contents, key, ref);
  return ref;
}
