#include "ir/editions.h"

#include "base/map.h"

void pm_number_editions(pm_arena *arena, pm_function *function) {
  pm_map counts = {0};  /* hash of a name -> its values so far */
  pm_map numbers = {0}; /* hash of a name and an identity -> its number */
  PM_EACH(nest, function->nests)
    PM_EACH(node, nest->nodes) {
      if (node->op != PM_OP_SYMBOL || !node->name)
        continue;
      uint64_t name = pm_hash_string(node->name);
      uint64_t value = pm_hash_mix(name, node->edition);
      if (!pm_map_get(&numbers, value)) {
        pm_map_set(arena, &counts, name, pm_map_get(&counts, name) + 1);
        pm_map_set(arena, &numbers, value, pm_map_get(&counts, name));
      }
      node->edition = pm_map_get(&numbers, value);
    }
  PM_EACH(nest, function->nests)
    PM_EACH(node, nest->nodes)
      if (node->op == PM_OP_SYMBOL &&
          (!node->name || pm_map_get(&counts, pm_hash_string(node->name)) == 1))
        node->edition = 0;
}
