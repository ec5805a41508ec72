/* The nodes are those that enter either nest, with equal ones shared, then the loops of the first,
   those of the second, and an exit that always fires.  Symbols are equal if they have one name
   and edition, since nothing is stored or called between the nests. */
#include "ir/join.h"

#include "ir/copy.h"

enum { MAX_JOINED_NODES = 4096 };

/* Copies what enters a nest, but not the SYMBOLS that another has left there.  Returns whether the
   two share a pointer. */
static bool copy_entering(const pm_copy *copy, pm_map *symbols) {
  pm_ref own = copy->builder->nest->nodes.count;
  bool shares_pointer = false;
  for (pm_ref ref = 1; ref < copy->from->loops.at[0].first; ref++) {
    const pm_node *node = &copy->from->nodes.at[ref];
    uint64_t key = node->op == PM_OP_SYMBOL && node->name ? pm_symbol_key(node) : 0;
    copy->places[ref] = key ? pm_map_get(symbols, key) : 0;
    if (!copy->places[ref] || copy->places[ref] >= own)
      pm_copy_node(copy, ref);
    if (key)
      pm_map_set(copy->builder->arena, symbols, key, copy->places[ref]);
    shares_pointer |= copy->places[ref] < own && PM_TYPE_KIND(node->type) == PM_POINTER;
  }
  return shares_pointer;
}

const pm_nest *pm_join_nests(pm_arena *arena, const pm_function *function, uint32_t first) {
  const pm_nest *a = &function->nests.at[first];
  const pm_nest *b = a + 1;
  if (first + 1 >= function->nests.count || b->skipped || !a->surveyed ||
      !(b->loops.at[0].flags & PM_LOOP_ADJOINS) || a->loops.count != b->loops.count ||
      a->nodes.count + b->nodes.count > MAX_JOINED_NODES)
    return NULL;
  pm_builder builder;
  pm_map symbols = {0};
  pm_start_like(&builder, arena, a);
  builder.nest->setup_insns += b->setup_insns;
  const pm_copy parts[] = {pm_copy_of(&builder, a), pm_copy_of(&builder, b)};
  copy_entering(&parts[0], &symbols);
  if (!copy_entering(&parts[1], &symbols))
    return NULL;
  pm_build_open_loop(&builder, 0);
  builder.nest->loops.at[0].place = a->loops.at[0].place;
  builder.nest->loops.at[0].flags = PM_LOOP_SYNTHETIC;
  builder.nest->loops.at[0].profile_passes = 1;
  for (size_t i = 0; i < PM_COUNT_OF(parts); i++) {
    pm_copy_loop(&parts[i], 0, 1);
    pm_copy_code(&parts[i], 0);
  }
  pm_build_exit(&builder, pm_build_const(&builder, PM_BOOL_TYPE, 1));
  pm_build_close_loop(&builder, 0);
  return pm_finish_copy(&builder, function);
}
