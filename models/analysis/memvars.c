/* A memvar, or variable in memory, is an integer or pointer at a fixed address: a global counter, a
   member, a Fortran argument.  GCC still loads and stores it inside the loops when the facts are
   taken.  Here each load is tied to the value that the memvar then holds, with added PHI and SELECT
   nodes where loops and branches change it.  An estimate takes only the memvar's own stores to
   change it.  An exact analysis leaves a memvar in memory if anything else may.

   In for (i = 0; i < n; i++) out[list->used++] = x[i], the member `used` becomes a PHI that steps
   by 1, so the store to an array of doubles has a stride of 8 bytes. */
#include "analysis/effects.h"
#include "analysis/making.h"
#include "analysis/roots.h"

/* Each stored memvar costs a walk over the nest; the loads of further ones count as data. */
enum { MAX_STORED_MEMVARS = 32 };

static pm_ref add_node(pm_values *values, pm_node node, int loop) {
  pm_analysis *analysis = &values->making->analysis;
  pm_ref ref = analysis->nodes.count;
  pm_work_node *added = pm_array_push(values->algebra->arena, &analysis->nodes, sizeof *added);
  *added = (pm_work_node){.node = node, .loop = loop};
  values->nodes = analysis->nodes;
  values->own = added - ref;
  return ref;
}

bool pm_stores_between_p(const pm_nest *nest, uint32_t memvar, pm_ref first, pm_ref end) {
  for (pm_ref ref = first; ref < end; ref++)
    if (nest->nodes.at[ref].memvar == memvar && nest->nodes.at[ref].op == PM_OP_STORE)
      return true;
  return false;
}

/* Returns the content of a memvar that holds BEFORE, and becomes AFTER if GUARD holds. */
static pm_ref merge(pm_values *values, const pm_node *memvar, pm_ref guard, pm_ref before,
                    pm_ref after, int loop) {
  if (!guard || before == after)
    return after;
  pm_node select = {.op = PM_OP_SELECT, .type = memvar->type, .a = guard, .b = after, .c = before};
  return add_node(values, select, loop);
}

/* Follows MEMVAR through the loop INDEX, which it enters as CONTENT; returns how it leaves. */
static pm_ref follow(pm_values *values, const pm_node *memvar, uint32_t index, pm_ref content) {
  const pm_nest *nest = values->analysis->nest;
  const pm_loop *loop = &nest->loops.at[index];
  pm_ref phi = 0;
  if (pm_stores_between_p(nest, memvar->memvar, loop->first, loop->end))
    content = phi = add_node(values, (pm_node){.op = PM_OP_PHI, .type = memvar->type, .a = content},
                             (int)index);
  pm_ref at_exit = 0;
  uint32_t inner = index + 1;
  PM_EACH_NODE(ref, *loop) {
    while (inner < values->analysis->loops[index].end && nest->loops.at[inner].end <= ref)
      inner = values->analysis->loops[inner].end;
    if (inner < values->analysis->loops[index].end && nest->loops.at[inner].first == ref) {
      pm_ref after = follow(values, memvar, inner, content);
      content = merge(values, memvar, nest->loops.at[inner].guard, content, after, (int)index);
      ref = nest->loops.at[inner].end - 1;
      continue;
    }
    const pm_node *node = &nest->nodes.at[ref];
    if (node->op == PM_OP_EXIT && !at_exit)
      at_exit = content;
    else if (node->memvar == memvar->memvar && node->op == PM_OP_LOAD)
      values->own[ref].same_as = content;
    else if (node->memvar == memvar->memvar && node->op == PM_OP_STORE)
      content = merge(values, memvar, node->guard, content, node->b, (int)index);
  }
  if (phi)
    values->own[phi].node.b = content;
  return at_exit ? at_exit : content;
}

void pm_promote_memvars(pm_values *values) {
  const pm_nest *nest = values->analysis->nest;
  enum { READ_ONLY, STORED, FOLLOWED };
  unsigned char *state = PM_NEW(values->algebra->arena, unsigned char, nest->nodes.count + 1);
  PM_EACH(node, nest->nodes)
    if (node->op == PM_OP_STORE)
      state[node->memvar] = STORED;
  uint32_t followed = 0;
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    if (node->op != PM_OP_LOAD || !node->memvar || !node->b)
      continue;
    if (state[node->memvar] == READ_ONLY) {
      values->own[ref].same_as = node->b;
    } else if (state[node->memvar] == STORED && followed++ < MAX_STORED_MEMVARS) {
      state[node->memvar] = FOLLOWED;
      follow(values, node, 0, node->b);
    }
  }
}

/* Lists what may change memory and the tables of pointers.  Returns the exits of each loop. */
static const uint32_t *survey_memory(pm_values *values) {
  const pm_nest *nest = values->analysis->nest;
  pm_arena *arena = values->algebra->arena;
  uint32_t *exits = PM_NEW(arena, uint32_t, nest->loops.count);
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++)
    if (pm_changes_memory_p(&nest->nodes.at[ref]))
      *PM_PUSH(arena, values->making->changes) = ref;
  values->making->calling = PM_NEW(arena, bool, nest->loops.count);
  for (pm_ref ref = nest->loops.at[0].first; ref < nest->nodes.count; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    exits[values->nodes.at[ref].loop] += node->op == PM_OP_EXIT && !(node->flags & PM_NODE_COLD);
    if (node->op == PM_OP_LOAD && !node->memvar && PM_TYPE_KIND(node->type) == PM_POINTER)
      pm_map_set(arena, &values->making->tables, pm_pointer_root(values->analysis, node->a), ref);
  }
  PM_EACH(change, values->making->changes)
    if (nest->nodes.at[*change].op != PM_OP_STORE && !pm_block_call_p(&nest->nodes.at[*change]))
      for (int loop = values->nodes.at[*change].loop; loop >= 0;
           loop = values->analysis->loops[loop].parent)
        values->making->calling[loop] = true;
  return exits;
}

/* Whether `follow` has the effect of STORE right for LOAD.  It knows one exit of each loop. */
static bool followed_p(const pm_values *values, pm_ref store, pm_ref load, const uint32_t *exits) {
  for (int loop = values->nodes.at[store].loop; loop > 0;
       loop = values->analysis->loops[loop].parent)
    if (exits[loop] > 1)
      return false;
  return values->nodes.at[store].node.type == values->nodes.at[load].node.type;
}

static bool left_alone_p(const pm_values *values, pm_ref load, const uint32_t *exits) {
  const pm_node *nodes = values->analysis->nest->nodes.at;
  if (values->nodes.at[pm_pointer_root(values->analysis, nodes[load].a)].node.op == PM_OP_LOAD ||
      (PM_TYPE_KIND(nodes[load].type) == PM_POINTER && pm_table_load(values, load)))
    return false;
  PM_EACH(change, values->making->changes)
    if (nodes[*change].memvar == nodes[load].memvar ? !followed_p(values, *change, load, exits)
                                                    : pm_may_change_p(values, *change, load))
      return false;
  return true;
}

void pm_demote_memvars(pm_values *values) {
  const pm_nest *nest = values->analysis->nest;
  const uint32_t *exits = survey_memory(values);
  enum { UNSEEN, KEPT, DEMOTED };
  unsigned char *state = PM_NEW(values->algebra->arena, unsigned char, nest->nodes.count + 1);
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++) {
    uint32_t memvar = nest->nodes.at[ref].memvar;
    if (values->nodes.at[ref].same_as && state[memvar] == UNSEEN)
      state[memvar] = left_alone_p(values, ref, exits) ? KEPT : DEMOTED;
    if (state[memvar] == DEMOTED)
      values->own[ref].same_as = 0;
  }
}
