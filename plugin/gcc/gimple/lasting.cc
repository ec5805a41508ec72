/* The variables that the source uses after a nest.  By the time of the snapshot, GCC may have put a
   constant for one, or another variable that always equals it.  Statements are known by their
   places, which inlining keeps. */
#include "gcc/gimple/written.h"

#include "gcc/common/names.h"
#include "gcc/common/state.h"

namespace {

const int max_phis_followed = 16;

pm_map counters;              /* by counter_key */
pm_keyed<const char *> users; /* the variable used at a place; NULL where several are */

/* Returns the value that the integer PHI is stepped to; or NULL_TREE. */
tree next_value(gphi *phi) {
  basic_block header = gimple_bb(phi);
  tree variable = SSA_NAME_VAR(gimple_phi_result(phi));
  edge back = header->loop_father->latch ? find_edge(header->loop_father->latch, header) : nullptr;
  tree next = back && variable && INTEGRAL_TYPE_P(TREE_TYPE(variable))
                  ? PHI_ARG_DEF_FROM_EDGE(phi, back)
                  : NULL_TREE;
  return next && TREE_CODE(next) == SSA_NAME && is_gimple_assign(SSA_NAME_DEF_STMT(next)) &&
                 pm_located_p(gimple_location(SSA_NAME_DEF_STMT(next)))
             ? next
             : NULL_TREE;
}

/* A counter is known by its step.  STEPPED means the value after that. */
uint64_t counter_key(tree next, bool stepped) {
  return pm_hash_mix(pm_locus(gimple_location(SSA_NAME_DEF_STMT(next))), stepped);
}

void note_user(const gimple *user, const gphi *own) {
  if (!pm_located_p(gimple_location(user)))
    return;
  const char *name = pm_counter_source_name(&pm_unit_arena, gimple_phi_result(own));
  uint64_t place = pm_locus(gimple_location(user));
  bool several = users.find(place) && !pm_equal(users.get(place), name);
  users.at(&pm_unit_arena, place) = several ? nullptr : name;
}

/* Notes the statements outside NEST that VALUE reaches, other than by way of the PHI OWN, and
   returns whether there are any. */
bool note_users(tree value, const gphi *own, const class loop *nest, int *fuel) {
  imm_use_iterator uses;
  use_operand_p use;
  bool found = false;
  FOR_EACH_IMM_USE_FAST(use, uses, value) {
    gimple *user = USE_STMT(use);
    if (is_a<gphi *>(user)) {
      found |= user != own && (*fuel)-- > 0 && note_users(gimple_phi_result(user), own, nest, fuel);
    } else if (!is_gimple_debug(user) && !flow_bb_inside_loop_p(nest, gimple_bb(user))) {
      note_user(user, own);
      found = true;
    }
  }
  return found;
}

void note_variable(gphi *phi, const class loop *nest) {
  tree next = next_value(phi);
  for (int stepped = 0; stepped <= (next != NULL_TREE); stepped++) {
    int fuel = max_phis_followed;
    if (note_users(stepped ? next : gimple_phi_result(phi), phi, nest, &fuel) && next)
      pm_map_set(&pm_unit_arena, &counters, counter_key(next, stepped), 1);
  }
}

} // namespace

void pm_record_lasting_variables() {
  PM_EACH_BLOCK(block)
    if (block->loop_father && block->loop_father->header == block)
      PM_EACH_PHI(at, block)
        note_variable(at.phi(), superloop_at_depth(block->loop_father, 1));
}

tree pm_lasting_value(gphi *phi) {
  tree next = next_value(phi);
  return !next                                             ? NULL_TREE
         : pm_map_get(&counters, counter_key(next, true))  ? next
         : pm_map_get(&counters, counter_key(next, false)) ? gimple_phi_result(phi)
                                                           : NULL_TREE;
}

const char *pm_lasting_name(const gimple *user) {
  return users.get(pm_locus(gimple_location(user)));
}
