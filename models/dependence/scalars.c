/* Finds what orders the iterations of a loop apart from memory: its exits, its calls, and the
   variables that it carries.  A variable is harmless if it steps regularly, as k += 2; if it only
   gathers values by one associative operation, as s += a[i]; or if the loop assigns it and never
   reads it.  Adding b[i] = s uses a partial result, and so makes the loop serial. */
#include "dependence/band.h"
#include "dependence/references.h"

enum { MAX_CHAIN_NODES = 2048, MAX_CHAIN_DEPTH = 256, MAX_CONDITION_DEPTH = 6 };

/* The nodes on the way from a value to its update. */
typedef struct chain {
  pm_dependences *nest;
  const pm_node *nodes;
  pm_ref seed;
  pm_op op;
  uint32_t fuel, depth;
  pm_map members;
  pm_indices list;
  bool located;
  /* How a minimum or maximum is made: by fmin or fmax; by a comparison; by one that keeps the old
     value only if it holds, so that a NaN starts it anew; in other types. */
  bool drops_nans, compares, restarts, converts;
} chain;

static bool member_p(const chain *path, pm_ref ref) {
  return pm_map_get(&path->members, ref);
}

static void enrol(chain *path, pm_ref ref) {
  if (pm_map_add(path->nest->arena, &path->members, ref))
    *PM_PUSH(path->nest->arena, path->list) = ref;
}

static bool gathers_p(chain *path, pm_ref ref);

static pm_op associative_op(const pm_node *node) {
  if (pm_call_traits(node) & (PM_CALL_MIN | PM_CALL_MAX))
    return pm_call_traits(node) & PM_CALL_MAX ? PM_OP_MAX : PM_OP_MIN;
  if (node->op == PM_OP_ADD || node->op == PM_OP_SUB)
    return PM_OP_ADD;
  return node->op == PM_OP_MUL || (node->op >= PM_OP_MIN && node->op <= PM_OP_XOR) ? (pm_op)node->op
                                                                                   : PM_OP_NONE;
}

static bool adopt_op(chain *path, pm_op op) {
  if (path->op != PM_OP_NONE && path->op != op)
    return false;
  path->op = op;
  return true;
}

/* Whether A and B are one node, or load one place with no store in between. */
static bool same_p(const chain *path, pm_ref a, pm_ref b) {
  const uint32_t *sites = path->nest->site_of;
  if (a == b || !sites[a] || sites[a] != sites[b])
    return a == b;
  for (pm_ref ref = a < b ? a : b; ref < (a < b ? b : a); ref++)
    if (path->nodes[ref].op == PM_OP_STORE || path->nodes[ref].op == PM_OP_CALL)
      return false;
  return true;
}

/* Returns the minimum or maximum that taking FRESH in place of KEPT, when TEST is HOLDS, amounts
   to; the nodes of the test join the chain. */
static pm_op choice_op(chain *path, pm_ref test, bool holds, pm_ref fresh, pm_ref kept, int depth) {
  const pm_node *node = &path->nodes[test];
  pm_op op = PM_OP_NONE;
  if (depth > MAX_CONDITION_DEPTH)
    return op;
  if (node->op == PM_OP_GUARD || node->op == PM_OP_NOT) {
    op = choice_op(path, node->a, holds != (node->op == PM_OP_NOT), fresh, kept, depth + 1);
  } else if (node->op == PM_OP_AND && holds) {
    op = choice_op(path, node->b, holds, fresh, kept, depth + 1);
    op = op ? op : choice_op(path, node->a, holds, fresh, kept, depth + 1);
  } else if ((node->op == PM_OP_LT || node->op == PM_OP_LE) &&
             ((same_p(path, node->a, kept) && same_p(path, node->b, fresh)) ||
              (same_p(path, node->a, fresh) && same_p(path, node->b, kept)))) {
    op = same_p(path, node->a, kept) == holds ? PM_OP_MAX : PM_OP_MIN;
    path->compares = true;
    path->restarts |= !holds && !pm_integral_p(&path->nodes[kept]);
  }
  if (op)
    enrol(path, test);
  return op;
}

static bool select_gathers_p(chain *path, const pm_node *node) {
  bool yes = gathers_p(path, node->b);
  bool no = gathers_p(path, node->c);
  if (yes == no)
    return yes;
  pm_op op = choice_op(path, node->a, no, no ? node->b : node->c, no ? node->c : node->b, 0);
  return op && adopt_op(path, op);
}

static bool operation_gathers_p(chain *path, pm_ref ref) {
  const pm_node *node = &path->nodes[ref];
  if (node->op == PM_OP_PHI) {
    if (!gathers_p(path, node->a))
      return false;
    enrol(path, ref);
    path->fuel = gathers_p(path, node->b) ? path->fuel : 0;
    return path->fuel;
  }
  if (node->op == PM_OP_SELECT)
    return select_gathers_p(path, node);
  /* A float may be summed in double, and a short integer in a longer one. */
  if (node->op == PM_OP_CONVERT) {
    const pm_node *from = &path->nodes[node->a];
    bool gathers = (pm_integral_p(node) ? pm_integral_p(from)
                                        : PM_TYPE_KIND(node->type) == PM_TYPE_KIND(from->type)) &&
                   PM_TYPE_BYTES(node->type) >= PM_TYPE_BYTES(path->nodes[path->seed].type) &&
                   gathers_p(path, node->a);
    path->converts |= gathers && pm_integral_p(node);
    return gathers;
  }
  pm_op op = associative_op(node);
  if (!op)
    return false;
  bool left = gathers_p(path, node->a);
  if (left == gathers_p(path, node->b) || (!left && node->op == PM_OP_SUB))
    return false;
  path->drops_nans |= node->op == PM_OP_CALL;
  path->compares |= node->op == PM_OP_MIN || node->op == PM_OP_MAX;
  return adopt_op(path, op);
}

/* Whether the operations that were found are associative together.  Integers keep no order when
   they are converted, and a truth value is no sum. */
static bool associative_p(const chain *path) {
  bool orders = path->op == PM_OP_MIN || path->op == PM_OP_MAX;
  bool truth = PM_TYPE_KIND(path->nodes[path->seed].type) == PM_BOOL;
  return path->fuel && path->op && !(path->drops_nans && path->compares) &&
         !(path->converts && (orders || (truth && path->op < PM_OP_AND)));
}

/* Whether REF is the seed combined with other values by one associative operation. */
static bool gathers_p(chain *path, pm_ref ref) {
  if (member_p(path, ref))
    return true;
  if (ref <= path->seed || !path->fuel || path->depth >= MAX_CHAIN_DEPTH)
    return false;
  path->fuel--;
  path->depth++;
  bool found = operation_gathers_p(path, ref);
  path->depth--;
  if (found)
    enrol(path, ref);
  return found;
}

static chain start_chain(pm_dependences *nest, pm_ref seed) {
  chain path = {.nest = nest, .nodes = nest->nest->nodes.at, .seed = seed, .fuel = MAX_CHAIN_NODES};
  enrol(&path, seed);
  return path;
}

/* Whether a node of the chain takes a partial result other than as the chain intends. */
static bool misused_p(const chain *path, pm_ref ref) {
  const pm_node *node = &path->nodes[ref];
  bool chooses = path->op == PM_OP_MIN || path->op == PM_OP_MAX;
  return ref != path->seed && node->op == PM_OP_SELECT && member_p(path, node->a) &&
         (!chooses || (member_p(path, node->b) && member_p(path, node->c)));
}

pm_op pm_update_op(pm_dependences *nest, pm_ref store, pm_ref load, bool *drops_nans) {
  chain path = start_chain(nest, load);
  const pm_node *target = &path.nodes[store];
  for (pm_ref ref = load; ref < store; ref++)
    if (nest->site_of[ref] == nest->site_of[load])
      enrol(&path, ref);
  /* Either the new value is computed from the old, or it is stored only if it beats the old. */
  if (!gathers_p(&path, target->b) &&
      (path.op || !(path.op = choice_op(&path, target->guard, true, target->b, load, 0))))
    return PM_OP_NONE;
  if (!associative_p(&path) || path.restarts)
    return PM_OP_NONE;
  *drops_nans = path.drops_nans;
  uint32_t outside = 0;
  PM_EACH(member, path.list) {
    const pm_node *node = &path.nodes[*member];
    if (misused_p(&path, *member))
      return PM_OP_NONE;
    outside += nest->uses[*member] + (nest->last_user[*member] == nest->nest->nodes.count);
    if (node->op != PM_OP_LOAD)
      outside -= member_p(&path, node->a) + member_p(&path, node->b) + member_p(&path, node->c);
  }
  return outside == 1 ? path.op : PM_OP_NONE;
}

static bool assigned_p(pm_dependences *nest, uint32_t index, pm_ref phi);

/* Whether CHOICE keeps its variable PHI just when the chain keeps its own. */
static bool in_step_p(const chain *path, const pm_node *choice, pm_ref phi) {
  PM_EACH(member, path->list) {
    const pm_node *own = &path->nodes[*member];
    if (own->op == PM_OP_SELECT && own->a == choice->a &&
        member_p(path, own->b) == (choice->b == phi) &&
        member_p(path, own->c) == (choice->c == phi))
      return true;
  }
  return false;
}

/* Whether the choice REF only notes where the minimum or maximum of the chain lies. */
static bool locates_p(const chain *path, uint32_t index, pm_ref ref) {
  const pm_node *choice = &path->nodes[ref];
  if ((path->op != PM_OP_MIN && path->op != PM_OP_MAX) || choice->op != PM_OP_SELECT ||
      member_p(path, choice->b) || member_p(path, choice->c) || path->nest->uses[ref] != 1)
    return false;
  pm_ref phi = path->nodes[choice->b].b == ref ? choice->b : choice->c;
  if (path->nodes[phi].op != PM_OP_PHI || path->nodes[phi].b != ref ||
      !in_step_p(path, choice, phi))
    return false;
  while (path->nodes[phi].op == PM_OP_PHI && pm_loop_of(path->nest->analysis, phi) > (int)index)
    phi = path->nodes[phi].a;
  return path->nodes[phi].op == PM_OP_PHI && pm_loop_of(path->nest->analysis, phi) == (int)index &&
         assigned_p(path->nest, index, phi);
}

/* Whether the chain takes part in the condition TEST. */
static bool decides_p(const chain *path, pm_ref test, int depth) {
  const pm_node *node = &path->nodes[test];
  bool logic = node->op == PM_OP_GUARD || (node->op >= PM_OP_AND && node->op <= PM_OP_NOT);
  return member_p(path, test) ||
         (logic && test > path->seed && depth < MAX_CONDITION_DEPTH &&
          (decides_p(path, node->a, depth + 1) || decides_p(path, node->b, depth + 1)));
}

/* Whether REF may be valid only under its guard.  In another order, other iterations have a new
   maximum. */
static bool may_fault_p(const chain *path, pm_ref ref) {
  const pm_node *node = &path->nodes[ref];
  if (node->op == PM_OP_LOAD)
    return !node->memvar && pm_reference_at(path->nest, ref)->guard == node->guard;
  return (node->op == PM_OP_DIV || node->op == PM_OP_MOD) && pm_integral_p(node) &&
         path->nodes[node->b].op != PM_OP_CONST;
}

/* Whether anything in the loop INDEX but the chain uses a partial result. */
static bool leaks_p(chain *path, uint32_t index) {
  const pm_nest *nest = path->nest->nest;
  PM_EACH_NODE(ref, nest->loops.at[index]) {
    const pm_node *node = &path->nodes[ref];
    bool acts = node->op == PM_OP_STORE || node->op == PM_OP_OTHER;
    if (node->guard && may_fault_p(path, ref) && decides_p(path, node->guard, 0))
      return true;
    if (!member_p(path, ref) && member_p(path, node->a) && locates_p(path, index, ref))
      path->located = true;
    else if (member_p(path, ref)
                 ? misused_p(path, ref)
                 : path->nest->live[ref] &&
                       (member_p(path, node->a) || member_p(path, node->b) ||
                        member_p(path, node->c) || (acts && member_p(path, node->guard))))
      return true;
  }
  for (uint32_t inner = index + 1; inner < path->nest->analysis->loops[index].end; inner++)
    if (member_p(path, nest->loops.at[inner].guard))
      return true;
  return false;
}

/* Whether a partial result is used after the loop INDEX. */
static bool escapes_p(const chain *path, uint32_t index) {
  PM_EACH(member, path->list)
    if (*member != pm_last_value(path->nest, path->seed) &&
        pm_outlives_p(path->nest, *member, index))
      return true;
  return false;
}

/* Whether the variable PHI is only kept or replaced, so that the last assignment wins. */
static bool assigned_p(pm_dependences *nest, uint32_t index, pm_ref phi) {
  chain path = start_chain(nest, phi);
  for (pm_ref ref = phi + 1; ref < nest->nest->loops.at[index].end; ref++) {
    const pm_node *node = &path.nodes[ref];
    if (node->op == PM_OP_SELECT ? member_p(&path, node->b) || member_p(&path, node->c)
                                 : node->op == PM_OP_PHI && member_p(&path, node->a))
      enrol(&path, ref);
  }
  return !leaks_p(&path, index);
}

bool pm_induction_memvar_p(pm_dependences *nest, uint32_t loop, pm_ref load) {
  uint32_t memvar = nest->nest->nodes.at[load].memvar;
  const pm_loop *facts = &nest->nest->loops.at[loop];
  for (pm_ref ref = facts->first; memvar && ref < facts->end; ref++) {
    const pm_work_node *work = &nest->analysis->nodes.at[ref];
    if (work->node.memvar != memvar)
      continue;
    const pm_work_node *content = &nest->analysis->nodes.at[work->same_as];
    while (content->node.op == PM_OP_PHI && content->loop > (int)loop)
      content = &nest->analysis->nodes.at[content->node.a];
    pm_ref phi = (pm_ref)(content - nest->analysis->nodes.at);
    return phi >= nest->nest->nodes.count && content->node.op == PM_OP_PHI &&
           content->loop == (int)loop && pm_induction_phi_p(nest->values, phi);
  }
  return false;
}

static void obstruct(pm_parallelism *result, pm_obstacle obstacle, const char *reason) {
  if (result->obstacle)
    return;
  result->obstacle = obstacle;
  result->reason = reason;
}

bool pm_declared_parallel_p(const pm_loop *loop) {
  return !(loop->flags & (PM_LOOP_SEQUENTIAL | PM_LOOP_ONE_THREAD)) &&
         (loop->flags & (PM_LOOP_PARALLEL | PM_LOOP_CONCURRENT) ||
          (loop->flags & PM_LOOP_OFFLOADED && loop->directive &&
           !pm_equal(loop->directive, "omp simd") &&
           !pm_equal(loop->directive, "omp target simd")));
}

/* Lists PHI, which follows from the counter, unless it is the variable that counts its loop. */
static void note_induction(pm_dependences *nest, uint32_t loop, pm_ref phi,
                           pm_parallelism *result) {
  const char *name = nest->nest->nodes.at[phi].name;
  if (name &&
      (phi != pm_loop_variable_in(nest->values, loop) ||
       PM_TYPE_KIND(nest->nest->nodes.at[phi].type) == PM_POINTER) &&
      !nest->analysis->loops[loop].wheels)
    *PM_PUSH(nest->arena, result->derived) = name;
}

static void check_variable(pm_dependences *nest, uint32_t loop, pm_ref phi,
                           pm_parallelism *result) {
  const pm_node *node = &nest->nest->nodes.at[phi];
  if (node->b == phi)
    return;
  if (pm_induction_phi_p(nest->values, phi)) {
    note_induction(nest, loop, phi, result);
    return;
  }
  const char *name = node->name ? pm_format(nest->arena, "'%s'", node->name) : "a variable";
  chain path = start_chain(nest, phi);
  bool gathers = gathers_p(&path, node->b) && associative_p(&path) && !leaks_p(&path, loop) &&
                 !escapes_p(&path, loop);
  if (pm_swapped_phi_p(nest->analysis, phi))
    obstruct(result, PM_OBSTACLE_SWAP,
             pm_format(nest->arena, "%s is exchanged with another in each iteration", name));
  else if (gathers && path.restarts && !pm_declared_parallel_p(&nest->nest->loops.at[loop]))
    obstruct(result, PM_OBSTACLE_SCALAR,
             pm_format(nest->arena, "a NaN would start %s anew; write it as %s", name,
                       path.op == PM_OP_MAX ? "x > m ? x : m" : "x < m ? x : m"));
  else if (gathers)
    *PM_PUSH(nest->arena, result->reductions) = (pm_reduction){
        .op = path.op, .phi = phi, .located = path.located, .drops_nans = path.drops_nans};
  else if (assigned_p(nest, loop, phi))
    *PM_PUSH(nest->arena, result->reductions) = (pm_reduction){.op = PM_OP_SELECT, .phi = phi};
  else
    obstruct(result, PM_OBSTACLE_SCALAR,
             pm_format(nest->arena, "%s carries a value from one iteration to the next", name));
}

/* Lists the values of LOOP that are used after it, but for those of its reductions and those that
   are the same in every iteration. */
static void find_lasting(pm_dependences *nest, uint32_t loop, pm_parallelism *result) {
  pm_map totals = {0};
  PM_EACH(reduction, result->reductions)
    if (reduction->op != PM_OP_SELECT)
      pm_map_set(nest->arena, &totals, pm_last_value(nest, reduction->phi), 1);
  PM_EACH_NODE(ref, nest->nest->loops.at[loop]) {
    const pm_work_node *work = &nest->analysis->nodes.at[ref];
    bool fixed = work->value && pm_integral_p(&work->node) &&
                 !(work->value->varies >> pm_levels_outside(nest->analysis, loop));
    if (!pm_outlives_p(nest, ref, loop) || fixed || work->node.op == PM_OP_EXIT ||
        pm_map_get(&totals, ref))
      continue;
    const char *name = work->node.op == PM_OP_PHI ? work->node.name : NULL;
    PM_EACH(listed, nest->nest->results)
      name = !name && listed->value == ref ? listed->name : name;
    *PM_PUSH(nest->arena, result->lasting) = name ? name : "a variable";
  }
}

static void check_effect(pm_dependences *nest, const pm_node *node, pm_parallelism *result) {
  if (node->op == PM_OP_CALL && !pm_harmless_call_p(node))
    obstruct(result, PM_OBSTACLE_CALL,
             pm_format(nest->arena, "it calls %s at line %u",
                       node->name ? node->name : "through a pointer", node->line));
  if (node->flags & PM_NODE_VOLATILE)
    obstruct(result, PM_OBSTACLE_CALL,
             pm_format(nest->arena, "it accesses volatile data at line %u", node->line));
  const char *other = node->op == PM_OP_OTHER ? node->name : NULL;
  if (pm_equal(other, "asm"))
    obstruct(result, PM_OBSTACLE_CALL, "it has inline assembly");
  if (pm_equal(other, "jump") || pm_equal(other, "unordered"))
    obstruct(result, PM_OBSTACLE_UNCOUNTED, "its control flow is irregular");
}

const pm_parallelism *pm_scalar_order_of(pm_dependences *nest, uint32_t loop) {
  if (nest->answers[0][loop])
    return nest->answers[0][loop];
  pm_parallelism *result = nest->answers[0][loop] = PM_NEW(nest->arena, pm_parallelism, 1);
  const pm_loop *facts = &nest->nest->loops.at[loop];
  /* A call comes first, as it is often why a count or a step is not known. */
  PM_EACH_NODE(ref, *facts)
    check_effect(nest, &nest->nest->nodes.at[ref], result);
  result->effects = result->obstacle;
  if (!nest->limits[loop].counted)
    obstruct(result, PM_OBSTACLE_UNCOUNTED,
             nest->analysis->loops[loop].trips && nest->analysis->loops[loop].early_exit
                 ? "it may stop early"
                 : "its trip count is not known when it starts");
  PM_EACH_NODE(ref, *facts)
    if (nest->nest->nodes.at[ref].op == PM_OP_PHI && pm_loop_of(nest->analysis, ref) == (int)loop)
      check_variable(nest, loop, ref, result);
  find_lasting(nest, loop, result);
  result->parallel = !result->obstacle;
  return result;
}
