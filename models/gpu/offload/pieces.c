/* Divides the body of a loop into pieces, so that its inner loops can be axes.  In

       for i:  p = a[i][i];  d[i] = 1;  for j: a[i][j] /= p;

   the statements become a kernel over i, and the inner loop one over i and j.  The pieces run in
   their order, each for all iterations.  That is always legal along parallel loops; along a serial
   loop, no piece may depend on a later one.

   A piece computes again what it needs of an earlier one.  What it cannot compute, such as p or the
   sum of an inner loop, is handed on through device memory.  So is a private array that several
   pieces use.  Each piece adds its own part to a reduction.

   Limits: statements keep their order, and a value is handed on only in rectangular loops. */
#include "gpu/offload/mapper.h"

#include "ir/calls.h"
#include "ir/copy.h"

typedef struct piece {
  pm_ref first, end;
  uint32_t inner; /* the loop that is all of it, and is to be an axis; 0 for statements */
} piece;

typedef struct divider {
  const pm_mapper *m;
  const pm_node *nodes;
  pm_draft draft;
  uint32_t loop;
  const pm_loop *range;
  pm_levels serial;          /* the levels on the way that each thread goes through */
  const pm_parting *parting; /* NULL until it is needed */
  bool *wide;                /* by inner loop, from LOOP on: it may still become an axis */
  pm_indices *chains;        /* by reduction of the draft: its partial results in LOOP */
  bool *chained;             /* by node of LOOP: it is one of those */
  PM_ARRAY(piece) pieces;
} divider;

/* Whether NODE changes more than a variable. */
static bool acts_p(const pm_node *node) {
  return pm_changes_memory_p(node) && !node->memvar;
}

static bool own_p(const divider *v, pm_ref ref) {
  return pm_loop_of(v->m->analysis, ref) == (int)v->loop;
}

static const pm_parting *parting_of(divider *v) {
  if (v->parting)
    return v->parting;
  uint32_t outer = v->draft.serial < 0 ? v->loop : (uint32_t)v->draft.serial;
  pm_parting *parting = PM_NEW(v->m->arena, pm_parting, 1);
  *parting = pm_parting_of(v->m->nest, v->loop, outer, v->serial);
  pm_add_draft_conditions(v->m, &v->draft, &parting->conditions);
  return v->parting = parting;
}

static void find_chain(divider *v, pm_ref phi, pm_indices *chain) {
  pm_map members = {0};
  for (pm_ref ref = phi; ref < v->range->end; ref++) {
    const pm_node *node = &v->nodes[ref];
    if (ref != phi && !(node->op != PM_OP_SELECT && pm_map_get(&members, node->a)) &&
        !(node->op != PM_OP_PHI && pm_map_get(&members, node->b)) && !pm_map_get(&members, node->c))
      continue;
    pm_map_add(v->m->arena, &members, ref);
    *PM_PUSH(v->m->arena, *chain) = ref;
    v->chained[ref - v->range->first] = true;
  }
}

/* Returns the value that the variable of REDUCTION has before the node AT; 0 if there are several.
 */
static pm_ref partial_at(const divider *v, const pm_reduction *reduction, pm_ref at) {
  const pm_indices *chain = &v->chains[reduction - v->draft.kernel.reductions.at];
  pm_ref last = v->nodes[reduction->phi].b;
  if (at == v->range->first)
    return reduction->phi;
  pm_ref found = last < at ? last : 0;
  PM_EACH(member, *chain) {
    if (*member >= at || *member == last ||
        !pm_used_between_p(v->m->nest, *member, at, v->range->end))
      continue;
    if (found && *member != reduction->phi)
      return 0;
    found = found ? found : *member;
  }
  return found ? found : reduction->phi;
}

static bool own_reduction_p(const divider *v, const pm_reduction *reduction) {
  return reduction->phi && own_p(v, reduction->phi);
}

/* Whether the partial result REF has its value in every iteration. */
static bool unconditional_p(const divider *v, pm_ref ref) {
  const pm_mapper *m = v->m;
  return ref < v->range->first ||
         !(own_p(v, ref) ? v->nodes[ref].guard
                         : pm_mapped_loop(m, pm_inner_loop_at(m->analysis, v->loop, ref))->guard);
}

/* Whether the nodes before AT can run apart from the rest. */
static bool cuttable_p(divider *v, pm_ref at) {
  PM_EACH(reduction, v->draft.kernel.reductions) {
    if (!own_reduction_p(v, reduction))
      continue;
    pm_ref partial = partial_at(v, reduction, at);
    bool plain = reduction->op != PM_OP_SELECT && !reduction->located;
    if (partial != reduction->phi && partial != v->nodes[reduction->phi].b &&
        !(plain && partial && v->nodes[partial].type == v->nodes[reduction->phi].type &&
          unconditional_p(v, partial)))
      return false;
  }
  for (uint32_t i = 0; v->serial && i < v->m->out->references.count; i++)
    if (v->m->out->references.at[i].node < at && parting_of(v)->tied_to[i] >= at)
      return false;
  return !v->serial || parting_of(v)->known;
}

/* Whether INNER goes on with all reductions that it adds to, and leaves no other value behind. */
static bool self_contained_p(const divider *v, uint32_t inner) {
  const pm_loop *range = pm_mapped_loop(v->m, inner);
  PM_EACH(reduction, v->draft.kernel.reductions) {
    pm_ref before = own_reduction_p(v, reduction) ? partial_at(v, reduction, range->first) : 0;
    pm_ref after = before ? partial_at(v, reduction, range->end) : 0;
    bool goes_on = before == after;
    PM_EACH(own, pm_scalar_order_of(v->m->nest, inner)->reductions)
      goes_on |= v->nodes[own->phi].a == before && pm_last_value(v->m->nest, own->phi) == after;
    if (!goes_on)
      return false;
  }
  PM_EACH_NODE(ref, *range)
    if (v->nodes[ref].op != PM_OP_EXIT && !v->chained[ref - v->range->first] &&
        pm_used_between_p(v->m->nest, ref, range->end, v->range->end))
      return false;
  return true;
}

static void cut(divider *v) {
  const pm_loop_info *loops = v->m->analysis->loops;
  pm_ref first = v->range->first;
  v->pieces.count = 0;
  for (uint32_t inner = v->loop + 1; inner < loops[v->loop].end; inner = loops[inner].end) {
    const pm_loop *range = pm_mapped_loop(v->m, inner);
    if (!v->wide[inner - v->loop])
      continue;
    *PM_PUSH(v->m->arena, v->pieces) = (piece){first, range->first, 0};
    *PM_PUSH(v->m->arena, v->pieces) = (piece){range->first, range->end, inner};
    first = range->end;
  }
  *PM_PUSH(v->m->arena, v->pieces) = (piece){first, v->range->end, 0};
}

static bool owned_p(const divider *v, const pm_reference *reference) {
  PM_EACH(owned, v->draft.owned)
    if (owned->own.store->base == reference->base)
      return true;
  return false;
}

/* Whether a later piece gets the same if it computes the node REF again. */
static bool repeatable_p(divider *v, pm_ref ref) {
  const pm_node *node = &v->nodes[ref];
  const pm_reference *load = pm_reference_at(v->m->nest, ref);
  if (!own_p(v, ref) || acts_p(node))
    return false;
  if (node->op == PM_OP_CALL)
    return pm_call_traits(node) & PM_CALL_MATHS;
  return !load || node->memvar ||
         (!owned_p(v, load) && !load->update && parting_of(v)->known &&
          parting_of(v)->overwritten[load->index] <= ref);
}

/* Adds the node REF to the values that D hands on.  Returns false if it cannot be. */
static bool hand_on(const divider *v, pm_draft *d, pm_ref ref) {
  const pm_mapper *m = v->m;
  const pm_node *node = &v->nodes[ref];
  const pm_reference *load = pm_reference_at(m->nest, ref);
  pm_levels levels = pm_enclosing_levels(m->analysis, (int)v->loop) &
                     ~0U << pm_levels_outside(m->analysis, d->kernel.loop);
  bool tested = !m->analysis->loops[v->loop].tests_first;
  for (pm_ref before = v->range->first; before < ref && !tested; before++)
    tested = v->nodes[before].op == PM_OP_EXIT && own_p(v, before);
  PM_EACH(reduction, d->kernel.reductions)
    if (reduction->update && load && load->update && load->base == reduction->update->base)
      return false;
  *PM_PUSH(m->arena, d->handed) =
      (pm_offload_copies){.value = ref, .loop = v->loop, .levels = levels};
  return tested && !node->lanes && PM_TYPE_KIND(node->type) != PM_VOID &&
         PM_TYPE_KIND(node->type) != PM_AGGREGATE && pm_rectangular_p(m, d, v->loop, levels);
}

/* Marks OPERAND as one that a later piece needs, if it lies before the node FIRST. */
static void need_before(const divider *v, bool *needed, pm_ref operand, pm_ref first) {
  if (operand >= v->range->first && operand < first && !v->chained[operand - v->range->first])
    needed[operand - v->range->first] = true;
}

/* Finds the values that the pieces must hand on, from the last node to the first. */
static bool find_handed(divider *v, pm_draft *d) {
  const pm_mapper *m = v->m;
  bool *needed = PM_NEW(m->arena, bool, v->range->end - v->range->first);
  const piece *at = &v->pieces.at[v->pieces.count - 1];
  PM_OWN_LIST(m->arena, d->handed);
  for (pm_ref ref = v->range->end; ref-- > v->range->first;) {
    const pm_node *node = &v->nodes[ref];
    while (ref < at->first)
      at--;
    bool own = own_p(v, ref);
    bool later = needed[ref - v->range->first];
    if ((own && (node->op == PM_OP_PHI || node->op == PM_OP_EXIT)) ||
        (later && at->inner && node->op == PM_OP_EXIT))
      continue;
    bool again = later && repeatable_p(v, ref);
    if (later && !again && (at->inner || !hand_on(v, d, ref)))
      return false;
    pm_ref guard =
        own ? node->guard : pm_mapped_loop(m, pm_inner_loop_at(m->analysis, v->loop, ref))->guard;
    need_before(v, needed, guard, later ? ref : at->first);
    if (own && !later && !pm_use_count(m->nest, ref) && !pm_changes_memory_p(node) &&
        node->op != PM_OP_GUARD)
      continue;
    for (pm_ref operands[] = {node->a, node->b, node->c, node->guard}, i = 0; i < 4; i++)
      need_before(v, needed, operands[i], again ? ref : at->first);
  }
  return true;
}

/* Whether the iterations of the axis of AT each write what they read of the array of OWNED. */
static bool fresh_in_p(const divider *v, const piece *at, const pm_owned *owned) {
  if (at->inner)
    PM_EACH(own, pm_parallelism_of(v->m->nest, at->inner)->privates)
      if (own->store->base == owned->own.store->base)
        return !own->inherits;
  return false;
}

/* Marks the private data that goes from piece to piece.  Returns false if some of it cannot. */
static bool find_shared(const divider *v, pm_draft *d) {
  PM_OWN_LIST(v->m->arena, d->owned);
  PM_EACH(owned, d->owned) {
    uint32_t users = 0;
    bool fresh = true;
    PM_EACH(at, v->pieces) {
      bool uses = false;
      PM_EACH_NODE(ref, *at) {
        const pm_reference *reference = pm_reference_at(v->m->nest, ref);
        uses |= reference && reference->base == owned->own.store->base && !reference->memvar;
      }
      users += uses;
      fresh &= !uses || fresh_in_p(v, at, owned);
    }
    owned->shared |= users > 1 && !fresh;
    if (owned->shared && !pm_may_spill_p(v->m, d, owned))
      return false;
  }
  return true;
}

static bool updates_p(const divider *v, const piece *at, const pm_reference *update) {
  PM_EACH_NODE(ref, *at)
    if (pm_reference_at(v->m->nest, ref) == update)
      return true;
  return false;
}

/* Whether the variable PHI, of a loop around that of the divider, is gathered in the piece AT. */
static bool gathers_p(const divider *v, const pm_draft *d, const piece *at, pm_ref phi) {
  PM_EACH(inner, v->draft.kernel.reductions) {
    if (!inner->phi)
      continue;
    if (inner->phi == phi && own_reduction_p(v, inner))
      return partial_at(v, inner, at->first) != partial_at(v, inner, at->end);
    if (inner->phi > phi && pm_shortcut_of(&d->kernel, v->nodes[inner->phi].a) == phi)
      return gathers_p(v, d, at, inner->phi);
  }
  return false;
}

/* Leaves D the reductions that the piece AT adds to, and leads them past the other pieces. */
static void keep_reductions(const divider *v, pm_draft *d, const piece *at) {
  pm_offload_kernel *kernel = &d->kernel;
  pm_arena *arena = v->m->arena;
  kernel->reductions = (__typeof__(kernel->reductions)){0};
  PM_OWN_LIST(arena, kernel->shortcuts);
  PM_EACH(reduction, v->draft.kernel.reductions) {
    pm_ref phi = reduction->phi;
    if (phi ? !gathers_p(v, d, at, phi) : !updates_p(v, at, reduction->update))
      continue;
    *PM_PUSH(arena, kernel->reductions) = *reduction;
    if (!own_reduction_p(v, reduction))
      continue;
    pm_shortcut ways[] = {{partial_at(v, reduction, at->first), phi},
                          {v->nodes[phi].b, partial_at(v, reduction, at->end)}};
    for (size_t i = 0; i < PM_COUNT_OF(ways); i++)
      if (ways[i].node != ways[i].value)
        *PM_PUSH(arena, kernel->shortcuts) = ways[i];
  }
}

/* Whether the statements AT do anything that a kernel must be launched for. */
static bool matters_p(const divider *v, const pm_draft *d, const piece *at) {
  bool matters = d->kernel.reductions.count;
  PM_EACH_NODE(ref, *at)
    matters |= acts_p(&v->nodes[ref]);
  PM_EACH(handed, d->handed)
    matters |= handed->value >= at->first && handed->value < at->end;
  return matters;
}

/* Adds the kernels of the pieces.  Returns false if some inner loop turns out to be no axis. */
static bool map_pieces(divider *v, pm_draft all) {
  bool mapped = true;
  all.conditions = v->draft.conditions;
  PM_EACH(at, v->pieces) {
    pm_draft d = all;
    keep_reductions(v, &d, at);
    if (!at->inner) {
      if (matters_p(v, &d, at))
        pm_finish_piece(v->m, d, v->loop, at->first, at->end);
    } else if (!*v->m->fuel || (--*v->m->fuel, !pm_enter_loop(v->m, d, at->inner))) {
      mapped = v->wide[at->inner - v->loop] = false;
    }
  }
  return mapped;
}

static divider start_dividing(const pm_mapper *m, const pm_draft *d, uint32_t loop) {
  const pm_loop *range = pm_mapped_loop(m, loop);
  divider v = {.m = m,
               .nodes = m->out->nest->nodes.at,
               .draft = *d,
               .loop = loop,
               .range = range,
               .serial = pm_enclosing_levels(m->analysis, (int)loop) &
                         ~0U << pm_levels_outside(m->analysis, d->kernel.loop),
               .wide = PM_NEW(m->arena, bool, m->analysis->loops[loop].end - loop),
               .chains = PM_NEW(m->arena, pm_indices, d->kernel.reductions.count),
               .chained = PM_NEW(m->arena, bool, range->end - range->first)};
  for (uint32_t i = 0; i < d->count; i++)
    v.serial &= ~(1U << d->levels[i].level);
  v.draft.divided = true;
  PM_EACH(reduction, d->kernel.reductions)
    if (own_reduction_p(&v, reduction))
      find_chain(&v, reduction->phi, &v.chains[reduction - d->kernel.reductions.at]);
  return v;
}

bool pm_divide_loop(const pm_mapper *m, pm_draft d, uint32_t loop) {
  const pm_loop_info *loops = m->analysis->loops;
  divider v = start_dividing(m, &d, loop);
  for (uint32_t inner = loop + 1; inner < loops[loop].end; inner = loops[inner].end)
    v.wide[inner - loop] = pm_scalar_order_of(m->nest, inner)->parallel ||
                           pm_parallelism_of(m->nest, inner)->declared ||
                           pm_mapped_loop(m, inner)->flags & PM_LOOP_SYNTHETIC;
  for (uint32_t inner = loop + 1; inner < loops[loop].end; inner = loops[inner].end)
    v.wide[inner - loop] = v.wide[inner - loop] && self_contained_p(&v, inner) &&
                           cuttable_p(&v, pm_mapped_loop(m, inner)->first) &&
                           cuttable_p(&v, pm_mapped_loop(m, inner)->end);
  for (cut(&v); v.pieces.count > 1; cut(&v)) {
    pm_offload_nest before = *m->out;
    pm_draft all = v.draft;
    if (!find_handed(&v, &all) || !find_shared(&v, &all))
      return false;
    PM_OWN_LIST(m->arena, m->out->conditions.overlaps);
    PM_OWN_LIST(m->arena, m->out->conditions.sizes);
    if (map_pieces(&v, all)) {
      pm_offer_way(m, loop, PM_LOOP_UNDIVIDED);
      return true;
    }
    *m->out = before;
  }
  return false;
}

typedef struct marker {
  const pm_mapper *m;
  const pm_draft *d;
  bool *nodes, *loops;
  pm_indices pending;
} marker;

static void mark(marker *k, pm_ref ref) {
  if (ref < pm_mapped_loop(k->m, k->d->kernel.loop)->first || k->nodes[ref])
    return;
  k->nodes[ref] = true;
  *PM_PUSH(k->m->arena, k->pending) = ref;
}

static void mark_loop(marker *k, int loop) {
  const pm_mapper *m = k->m;
  for (; loop >= (int)k->d->kernel.loop && !k->loops[loop];
       loop = m->analysis->loops[loop].parent) {
    k->loops[loop] = true;
    mark(k, pm_mapped_loop(m, (uint32_t)loop)->guard);
    for (pm_body_walk at = pm_walk_body(m->out->nest, (uint32_t)loop); pm_walk_on(&at);)
      if (!at.inner && m->out->nest->nodes.at[at.ref].op == PM_OP_EXIT)
        mark(k, at.ref);
  }
}

static void mark_inputs(marker *k, pm_ref ref) {
  const pm_mapper *m = k->m;
  const pm_offload_kernel *kernel = &k->d->kernel;
  const pm_node *node = &m->out->nest->nodes.at[ref];
  int loop = pm_loop_of(m->analysis, ref);
  PM_EACH(handed, k->d->handed)
    if (handed->value == ref && !pm_in_piece_p(kernel, ref)) {
      mark(k, loop == (int)handed->loop
                  ? node->guard
                  : pm_mapped_loop(m, pm_inner_loop_at(m->analysis, handed->loop, ref))->guard);
      return;
    }
  if (pm_shortcut_of(kernel, ref) != ref) {
    mark(k, pm_shortcut_of(kernel, ref));
    return;
  }
  mark_loop(k, loop);
  /* The variables of the loops on the way follow from their counters. */
  bool counts = node->op == PM_OP_PHI && pm_inside_p(m->analysis, kernel->body, (uint32_t)loop);
  for (pm_ref operands[] = {node->a, counts ? 0 : node->b, node->c, node->guard}, i = 0; i < 4; i++)
    mark(k, operands[i]);
}

const bool *pm_nodes_of_piece(const pm_mapper *m, const pm_draft *d) {
  const pm_nest *nest = m->out->nest;
  marker k = {m,
              d,
              PM_NEW(m->arena, bool, nest->nodes.count),
              PM_NEW(m->arena, bool, nest->loops.count),
              {0}};
  mark_loop(&k, (int)d->kernel.body);
  PM_EACH_NODE(ref, d->kernel)
    if (pm_changes_memory_p(&nest->nodes.at[ref]))
      mark(&k, ref);
  PM_EACH(handed, d->handed)
    if (pm_in_piece_p(&d->kernel, handed->value))
      mark(&k, handed->value);
  PM_EACH(reduction, d->kernel.reductions)
    if (reduction->phi) {
      mark(&k, reduction->phi);
      mark(&k, nest->nodes.at[reduction->phi].b);
    }
  while (k.pending.count)
    mark_inputs(&k, k.pending.at[--k.pending.count]);
  return k.nodes;
}
