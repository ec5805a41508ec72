/* Finds out how loop interchange reordered a nest.  The pass keeps the loops where they are and
   moves their counters.  So for each innermost loop, the stride of every access along every level
   is taken before and after: a level that now has the strides which another had before runs that
   one's iterations. */
#include "gcc/gimple/snapshot.h"

#include "gcc/common/state.h"

namespace {

const int max_levels = 8;
const int max_depth = 24;

/* Evaluates addresses with made-up values for the unknowns; equal strides give equal numbers. */
class prober {
public:
  explicit prober(class loop *stepped) : stepped(stepped) {}
  uint64_t address(tree reference);

private:
  uint64_t value(tree operand, int depth);
  uint64_t definition(gimple *statement, tree name, int depth);

  class loop *stepped; /* is in its second iteration, and all others in their first */
  int fuel = 400;
};

uint64_t prober::definition(gimple *statement, tree name, int depth) {
  if (gphi *phi = dyn_cast<gphi *>(statement)) {
    class loop *loop = gimple_bb(phi)->loop_father;
    if (loop->header != gimple_bb(phi) || gimple_phi_num_args(phi) != 2)
      return gimple_phi_num_args(phi) == 1 ? value(gimple_phi_arg_def(phi, 0), depth)
                                           : pm_hash_mix(1, SSA_NAME_VERSION(name));
    bool first_is_latch = flow_bb_inside_loop_p(loop, gimple_phi_arg_edge(phi, 0)->src);
    if (loop != stepped)
      return value(gimple_phi_arg_def(phi, first_is_latch), depth);
    stepped = nullptr;
    uint64_t next = value(gimple_phi_arg_def(phi, !first_is_latch), depth);
    stepped = loop;
    return next;
  }
  tree_code code = is_gimple_assign(statement) ? gimple_assign_rhs_code(statement) : ERROR_MARK;
  if (CONVERT_EXPR_CODE_P(code) || code == SSA_NAME || code == INTEGER_CST)
    return value(gimple_assign_rhs1(statement), depth);
  if (code == ADDR_EXPR)
    return address(TREE_OPERAND(gimple_assign_rhs1(statement), 0));
  if (code != PLUS_EXPR && code != POINTER_PLUS_EXPR && code != MINUS_EXPR && code != MULT_EXPR)
    return pm_hash_mix(1, SSA_NAME_VERSION(name));
  uint64_t left = value(gimple_assign_rhs1(statement), depth);
  uint64_t right = value(gimple_assign_rhs2(statement), depth);
  return code == MULT_EXPR ? left * right : code == MINUS_EXPR ? left - right : left + right;
}

uint64_t prober::value(tree operand, int depth) {
  if (TREE_CODE(operand) == INTEGER_CST)
    return TREE_INT_CST_LOW(operand);
  if (TREE_CODE(operand) != SSA_NAME || depth > max_depth || fuel-- <= 0)
    return 0;
  return definition(SSA_NAME_DEF_STMT(operand), operand, depth + 1);
}

uint64_t prober::address(tree reference) {
  uint64_t sum = 0;
  for (uint64_t position = 1; handled_component_p(reference); position++) {
    if (TREE_CODE(reference) == ARRAY_REF)
      sum += value(TREE_OPERAND(reference, 1), 0) * pm_hash_mix(2, position);
    reference = TREE_OPERAND(reference, 0);
  }
  return sum + (TREE_CODE(reference) == MEM_REF ? value(TREE_OPERAND(reference, 0), 0) : 0);
}

/* An access in an innermost loop, and its strides from that loop outwards. */
struct probe {
  uint32_t strides[max_levels]; /* the low bits, which no width of a counter's type changes */
};

pm_keyed<probe> probes; /* by statement */

bool take_probe(gimple *statement, probe *result) {
  if (!gimple_assign_single_p(statement) || !gimple_vuse(statement))
    return false;
  tree reference =
      gimple_vdef(statement) ? gimple_assign_lhs(statement) : gimple_assign_rhs1(statement);
  uint64_t start = prober(nullptr).address(reference);
  class loop *loop = gimple_bb(statement)->loop_father;
  *result = probe();
  for (int level = 0; level < max_levels && loop_outer(loop); level++, loop = loop_outer(loop))
    result->strides[level] = prober(loop).address(reference) - start;
  return true;
}

/* Whether LOOP is the innermost of a nest that the pass looks at. */
bool candidate_p(class loop *loop) {
  return loop && !loop->inner && loop_depth(loop) > 1 && loop_outer(loop)->inner == loop &&
         !loop->next;
}

/* Sums up the strides of each level of a nest, before and after. */
struct signature {
  uint64_t before[max_levels], after[max_levels];
};

void apply(class loop *innermost, const signature &sums) {
  pm_source_loop *sources[max_levels];
  int levels = 0;
  for (class loop *loop = innermost; levels < max_levels && pm_copy_of(loop->num).source;
       loop = loop_outer(loop))
    sources[levels++] = &pm_state.sources.at[pm_copy_of(loop->num).source - 1];
  int from[max_levels];
  bool used[max_levels] = {};
  for (int level = 0; level < levels; level++)
    used[level] = sums.before[level] == sums.after[level];
  for (int level = 0; level < levels; level++) {
    from[level] = sums.before[level] == sums.after[level] ? level : -1;
    for (int other = 0; other < levels && from[level] < 0; other++)
      if (!used[other] && sums.before[other] == sums.after[level] &&
          sources[other]->nest == sources[level]->nest)
        used[from[level] = other] = true;
    if (from[level] < 0)
      return;
  }
  for (int level = 0; level < levels; level++)
    if (from[level] != level) {
      pm_facts_of(*sources[level]).runs_as = sources[from[level]]->index + 1;
      pm_facts_of(*sources[level]).transforms |= PM_INTERCHANGED;
    }
}

} // namespace

void pm_note_strides() {
  probes = {};
  PM_EACH_BLOCK(block)
    if (candidate_p(block->loop_father))
      PM_EACH_STATEMENT(at, block) {
        probe before;
        if (take_probe(gsi_stmt(at), &before))
          probes.at(&pm_state.arena, pm_key(gsi_stmt(at))) = before;
      }
}

void pm_find_interchanges() {
  if (!probes.list.count)
    return;
  signature *sums = PM_NEW(&pm_state.arena, signature, number_of_loops(cfun));
  PM_EACH_BLOCK(block)
    if (candidate_p(block->loop_father))
      PM_EACH_STATEMENT(at, block) {
        uint32_t number = pm_map_get(&probes.numbers, pm_key(gsi_stmt(at)));
        probe after;
        if (!number || !take_probe(gsi_stmt(at), &after))
          continue;
        signature &sum = sums[block->loop_father->num];
        for (int level = 0; level < max_levels; level++) {
          sum.before[level] += pm_hash_mix(number, probes.list.at[number - 1].strides[level]);
          sum.after[level] += pm_hash_mix(number, after.strides[level]);
        }
      }
  for (uint32_t number = 1; number < number_of_loops(cfun); number++)
    if (memcmp(sums[number].before, sums[number].after, sizeof sums[number].before) != 0)
      apply(get_loop(cfun, number), sums[number]);
}
