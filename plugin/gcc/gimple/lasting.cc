/* The variables that the source uses after a nest.  By the time of the snapshot, GCC may have put a
   constant for one, or another variable that always equals it.  Statements are known by their
   places, which inlining keeps, and loops by those of their tests. */
#include "gcc/gimple/written.h"

#include "gcc/common/names.h"
#include "gcc/common/state.h"

namespace {

const int max_phis_followed = 16;

pm_keyed<uint64_t> by_test;   /* by the place of a test that leaves a loop: that of its first one */
pm_map counters;              /* by counter_key */
pm_keyed<const char *> users; /* by user_key: the variable used there; NULL where several are */

/* Returns the place of the test by which E leaves its loop, or 0. */
uint64_t exit_place(edge e) {
  gimple *test = gsi_stmt(gsi_last_nondebug_bb(e->src));
  return loop_exit_edge_p(e->src->loop_father, e) && test && pm_located_p(gimple_location(test))
             ? pm_locus(gimple_location(test))
             : 0;
}

/* Returns what the loop of BODY is known by, or 0. */
uint64_t identity_of(const pm_body *body) {
  PM_EACH(e, body->exits)
    if (uint64_t identity = exit_place(*e) ? by_test.get(exit_place(*e)) : 0)
      return identity;
  return 0;
}

/* STEPPED means the value of PHI for the next iteration. */
uint64_t counter_key(uint64_t loop, gphi *phi, bool stepped) {
  const char *name = pm_counter_source_name(&pm_unit_arena, gimple_phi_result(phi));
  return pm_hash_mix(pm_hash_mix(loop, pm_hash_string(name ? name : "")), stepped);
}

uint64_t user_key(uint64_t nest, const gimple *user) {
  return pm_hash_mix(nest, pm_locus(gimple_location(user)));
}

struct user_search {
  const gphi *own;
  const class loop *nest;
  uint64_t identity; /* of the nest */
  int fuel;
};

void note_user(const gimple *user, const user_search &search) {
  if (!search.identity || !pm_located_p(gimple_location(user)))
    return;
  const char *name = pm_counter_source_name(&pm_unit_arena, gimple_phi_result(search.own));
  uint64_t key = user_key(search.identity, user);
  bool several = users.find(key) && !pm_equal(users.get(key), name);
  users.at(&pm_unit_arena, key) = several ? nullptr : name;
}

/* Notes the statements outside the nest that VALUE reaches, other than by way of its own PHI, and
   returns whether there are any. */
bool note_users(tree value, user_search *search) {
  imm_use_iterator uses;
  use_operand_p use;
  bool found = false;
  FOR_EACH_IMM_USE_FAST(use, uses, value) {
    gimple *user = USE_STMT(use);
    if (is_a<gphi *>(user)) {
      found |=
          user != search->own && search->fuel-- > 0 && note_users(gimple_phi_result(user), search);
    } else if (!is_gimple_debug(user) && !flow_bb_inside_loop_p(search->nest, gimple_bb(user))) {
      note_user(user, *search);
      if (gimple_assign_ssa_name_copy_p(user) && search->fuel-- > 0)
        note_users(gimple_assign_lhs(user), search);
      found = true;
    }
  }
  return found;
}

/* Whether PHI is an integer variable of the source that an assignment steps. */
bool counter_p(gphi *phi) {
  tree variable = SSA_NAME_VAR(gimple_phi_result(phi));
  tree next = pm_next_value(phi);
  return variable && INTEGRAL_TYPE_P(TREE_TYPE(variable)) && next &&
         is_gimple_assign(SSA_NAME_DEF_STMT(next));
}

/* IDENTITIES are those of the function's loops, by number. */
void note_variable(gphi *phi, const pm_keyed<uint64_t> &identities) {
  class loop *loop = gimple_bb(phi)->loop_father;
  const class loop *nest = superloop_at_depth(loop, 1);
  tree next = pm_next_value(phi);
  for (int stepped = 0; stepped <= (next != NULL_TREE); stepped++) {
    user_search search = {phi, nest, identities.get(nest->num), max_phis_followed};
    if (note_users(stepped ? next : gimple_phi_result(phi), &search) && counter_p(phi) &&
        identities.get(loop->num))
      pm_map_set(&pm_unit_arena, &counters, counter_key(identities.get(loop->num), phi, stepped),
                 1);
  }
}

} // namespace

void pm_record_lasting_variables() {
  pm_keyed<uint64_t> identities = {};
  PM_EACH_BLOCK(block)
    for (edge e : block->succs)
      if (uint64_t place =
              block->loop_father && loop_depth(block->loop_father) ? exit_place(e) : 0) {
        uint64_t &identity = identities.at(&pm_unit_arena, block->loop_father->num);
        identity = identity ? identity : place;
        by_test.at(&pm_unit_arena, place) = identity;
      }
  PM_EACH_BLOCK(block)
    if (block->loop_father && block->loop_father->header == block)
      PM_EACH_PHI(at, block)
        if (!virtual_operand_p(gimple_phi_result(at.phi())))
          note_variable(at.phi(), identities);
}

tree pm_next_value(gphi *phi) {
  basic_block header = gimple_bb(phi);
  tree next = NULL_TREE;
  for (edge e :
       header->preds) { /* a loop that has just entered SSA form may have several latches */
    if (!flow_bb_inside_loop_p(header->loop_father, e->src))
      continue;
    if (next && next != PHI_ARG_DEF_FROM_EDGE(phi, e))
      return NULL_TREE;
    next = PHI_ARG_DEF_FROM_EDGE(phi, e);
  }
  basic_block home =
      next && TREE_CODE(next) == SSA_NAME ? gimple_bb(SSA_NAME_DEF_STMT(next)) : nullptr;
  return home && flow_bb_inside_loop_p(header->loop_father, home) ? next : NULL_TREE;
}

tree pm_lasting_value(const pm_body *body, gphi *phi) {
  uint64_t loop = counter_p(phi) ? identity_of(body) : 0;
  return !loop                                                  ? NULL_TREE
         : pm_map_get(&counters, counter_key(loop, phi, true))  ? pm_next_value(phi)
         : pm_map_get(&counters, counter_key(loop, phi, false)) ? gimple_phi_result(phi)
                                                                : NULL_TREE;
}

const char *pm_lasting_name(const pm_body *nest, const gimple *user) {
  return users.get(user_key(identity_of(nest), user));
}
