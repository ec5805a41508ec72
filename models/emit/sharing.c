/* What the threads of a kernel share, and what each has to itself.

   A thread gathers a reduction over its cells, the block combines its threads by a tree, and one
   atomic operation adds the block.  Where the place of a reduction moves, as in a histogram, each
   cell makes an atomic update: its own statements compute that, if the old value reads as neutral.
 */
#include "emit/emitter.h"

#include <inttypes.h>

static const char *neutral(pm_writer *writer, pm_op op, pm_type type) {
  const char *name = pm_type_name(writer, type);
  if (op == PM_OP_MIN || op == PM_OP_MAX) {
    uint64_t most =
        UINT64_MAX >> (64 - 8 * (PM_TYPE_BYTES(type) & 15 ? PM_TYPE_BYTES(type) & 15 : 1)) % 64;
    if (PM_TYPE_KIND(type) == PM_FLOAT)
      return pm_format(writer->arena, "(%s)%sINFINITY", name, op == PM_OP_MAX ? "-" : "");
    most >>= PM_TYPE_KIND(type) == PM_INT;
    return pm_format(writer->arena, "(%s)%s0x%" PRIx64 "ULL", name, op == PM_OP_MAX ? "~" : "",
                     most);
  }
  return pm_format(writer->arena, "(%s)%s", name,
                   op == PM_OP_MUL || (op == PM_OP_AND && PM_TYPE_KIND(type) == PM_BOOL) ? "1"
                   : op == PM_OP_AND                                                     ? "-1"
                                                                                         : "0");
}

void pm_privatise(pm_emitter *emitter) {
  pm_routine *routine = emitter->routine;
  PM_EACH(kernel, emitter->region->kernels)
    PM_EACH(store, kernel->privates) {
      const pm_node *node = pm_node_of(routine, (*store)->node);
      const pm_node *root = pm_node_of(routine, pm_pointer_root(routine->analysis, node->a));
      pm_pointer_family *family = pm_family_at(routine, node->a);
      bool object = root->flags & PM_NODE_OBJECT && root->value > 0;
      if (root->op != PM_OP_SYMBOL ||
          (!object && (root != pm_node_of(routine, node->a) || node->value)))
        (void)PM_REFUSE(routine, "every iteration overwrites the same place at line %u",
                        node->line);
      family->private_bytes = object ? (uint32_t)root->value : PM_TYPE_BYTES(node->type);
    }
  for (pm_ref ref = 1; ref < routine->nest.nodes.count; ref++) {
    const pm_node *node = pm_node_of(routine, ref);
    const pm_pointer_family *family = pm_family_at(routine, node->a);
    bool own = (node->op != PM_OP_LOAD && node->op != PM_OP_STORE) || !family->private_bytes;
    const pm_node *root =
        pm_node_of(routine, own ? 0 : pm_pointer_root(routine->analysis, node->a));
    PM_EACH(kernel, emitter->region->kernels)
      PM_EACH(store, kernel->privates)
        own |= pm_family_at(routine, pm_node_of(routine, (*store)->node)->a) == family &&
               pm_within_p(routine, pm_loop_of(routine->analysis, ref), (int)kernel->loop) &&
               (root->flags & PM_NODE_OBJECT ||
                (root == pm_node_of(routine, node->a) && !node->value));
    if (!own)
      (void)PM_REFUSE(routine, "line %u uses what every iteration of a parallel loop overwrites",
                      node->line);
  }
  for (pm_ref ref = 1; ref < routine->nest.loops.at[0].first; ref++)
    if (pm_node_of(routine, ref)->op == PM_OP_SYMBOL && pm_family_at(routine, ref)->private_bytes)
      *PM_PUSH(emitter->arena, emitter->remarks) =
          pm_format(emitter->arena, "Each thread has its own %s, so the last value is lost.",
                    pm_harmless_text(emitter->arena, pm_array_name(routine, ref)));
}

static void add_tree(const pm_kernel_frame *frame, pm_sharing *out, pm_ref ref, pm_op op,
                     const char *total) {
  pm_type type = pm_node_of(frame->emitter->routine, ref)->type;
  PM_LINE(&out->start, "%s $partial%u = %s;", pm_type_name(frame->writer, type), ref,
          neutral(frame->writer, op, type));
  PM_LINE(&out->end, "reduce_block<%.0f>(%s, $partial%u, %s_op());",
          pm_gpu_threads(frame->plan.block), total, ref, pm_op_names[op]);
}

const char *pm_add_total(pm_kernel_frame *frame, pm_sharing *out, pm_ref phi, const char *type) {
  const char *total = pm_format(frame->arena, "$total%u", phi);
  pm_add_parameter(frame, pm_format(frame->arena, "%s *", type), total,
                   pm_format(frame->arena, "%s.place", total));
  PM_LINE(&out->before, "device_value<%s> %s;", type, total);
  frame->emitter->host->nodes[phi].provided = true;
  return total;
}

/* Lets the host have PHI after the kernel.  With no OP, one thread computes it. */
static void share_variable(pm_kernel_frame *frame, pm_writer *cell, pm_sharing *out, pm_ref phi,
                           pm_op op, bool located) {
  pm_routine *routine = cell->routine;
  const pm_node *node = pm_node_of(routine, phi);
  if (PM_TYPE_KIND(node->type) == PM_POINTER)
    return;
  const char *type = pm_type_name(cell, node->type);
  const char *total = pm_add_total(frame, out, phi, type);
  PM_LINE(&out->after, "$%u = fetch_value(%s.place);", phi, total);
  if (!op) {
    PM_LINE(&out->cell_end, "*%s = @%ua;", total, pm_final_value(routine, phi));
    return;
  }
  PM_LINE(&out->before, "store_value<%s>(%s.place, @%ua);", type, total, node->a);
  if (located) { /* each cell compares with the first value, so that their order does not matter */
    PM_LINE(&out->cell_end, "$partial%u = %s_op()($partial%u, @%ua);", phi, pm_op_names[op], phi,
            pm_final_value(routine, phi));
  } else {
    cell->nodes[phi].first = pm_format(frame->arena, "$partial%u", phi);
    PM_LINE(&out->cell_end, "$partial%u = @%ua;", phi, pm_final_value(routine, phi));
  }
  add_tree(frame, out, phi, op, total);
}

static void share_memory(pm_kernel_frame *frame, pm_writer *cell, pm_sharing *out,
                         const pm_region_kernel *kernel, const pm_reduction *reduction) {
  pm_routine *routine = cell->routine;
  pm_arena *arena = cell->arena;
  const pm_loop *range = &routine->nest.loops.at[kernel->loop];
  pm_ref first = reduction->update->node;
  const pm_node *update = pm_node_of(routine, first);
  const pm_poly *address = pm_address_of(routine->analysis->values, first);
  bool fixed = update->a < range->first;
  bool fresh = false;
  for (pm_ref ref = range->first; ref < range->end; ref++) {
    const pm_node *node = pm_node_of(routine, ref);
    if ((node->op != PM_OP_LOAD && node->op != PM_OP_STORE) || cell->nodes[ref].pattern.text ||
        !pm_poly_equal_p(address, pm_address_of(routine->analysis->values, ref)))
      continue;
    const char *type = pm_type_name(cell, node->type);
    fresh = true;
    cell->nodes[ref].pattern = (pm_pattern){fixed ? pm_format(arena, "$partial%u", first)
                                                  : neutral(cell, reduction->op, node->type),
                                            PM_BINDS_PREFIX};
    if (node->op == PM_OP_STORE && fixed)
      cell->nodes[ref].action = pm_format(arena, "$partial%u = @%ua;", first, node->b);
    else if (node->op == PM_OP_STORE)
      cell->nodes[ref].action =
          pm_format(arena, "update_atomically(&%s, (%s)@%uf, %s_op());", pm_place_of(cell, ref),
                    type, node->b, pm_op_names[reduction->op]);
  }
  if (fixed && fresh)
    add_tree(frame, out, first, reduction->op,
             pm_format(arena, "&%s", pm_place_of(frame->writer, first)));
}

pm_sharing pm_share_results(pm_kernel_frame *frame, pm_writer *cell,
                            const pm_region_kernel *kernel) {
  pm_routine *routine = cell->routine;
  pm_text empty = {.arena = cell->arena};
  pm_sharing out = {empty, empty, empty, empty, empty};
  pm_indices variables = pm_variables_of(routine, kernel->loop);
  PM_EACH(phi, variables)
    if (!kernel->axis_count &&
        pm_used_after_p(routine, pm_final_value(routine, *phi), kernel->loop))
      share_variable(frame, cell, &out, *phi, PM_OP_NONE, false);
  PM_EACH(reduction, kernel->reductions) {
    pm_ref ref = reduction->phi ? reduction->phi : reduction->update->node;
    if (reduction->phi && pm_loop_of(routine->analysis, ref) != (int)kernel->loop)
      continue;
    if (reduction->op == PM_OP_SELECT)
      pm_share_choice(frame, cell, kernel, ref, &out);
    else if (reduction->phi)
      share_variable(frame, cell, &out, ref, reduction->op, reduction->located);
    else
      share_memory(frame, cell, &out, kernel, reduction);
  }
  return out;
}
