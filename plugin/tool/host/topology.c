#include "tool/host/topology.h"

#include "base/number.h"

#include <hwloc.h>
#include <sched.h>

void pm_bind_to(uint32_t cpu) {
  cpu_set_t *set = CPU_ALLOC(cpu + 1);
  size_t size = CPU_ALLOC_SIZE(cpu + 1);
  if (!set)
    return;
  CPU_ZERO_S(size, set);
  CPU_SET_S(cpu, size, set);
  sched_setaffinity(0, size, set);
  CPU_FREE(set);
}

static hwloc_obj_type_t core_type(hwloc_topology_t topology) {
  return hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE) > 0 ? HWLOC_OBJ_CORE : HWLOC_OBJ_PU;
}

static double cores_in(hwloc_topology_t topology, hwloc_const_cpuset_t set) {
  return pm_max(1, hwloc_get_nbobjs_inside_cpuset_by_type(topology, set, core_type(topology)));
}

/* Returns whether hwloc knows the first two levels; without them the inherited caches stand. */
static bool read_caches(hwloc_topology_t topology, hwloc_obj_t cpu, pm_machine *machine) {
  static const hwloc_obj_type_t types[PM_MAX_CACHES] = {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE,
                                                        HWLOC_OBJ_L3CACHE};
  hwloc_obj_t found[PM_MAX_CACHES];
  for (int level = 0; level < PM_MAX_CACHES; level++) {
    found[level] = hwloc_get_ancestor_obj_by_type(topology, types[level], cpu);
    found[level] = found[level] && found[level]->attr->cache.size ? found[level] : NULL;
  }
  if (!found[0] || !found[1] || found[1]->attr->cache.size <= found[0]->attr->cache.size)
    return false;
  if (found[0]->attr->cache.linesize)
    machine->line_bytes = found[0]->attr->cache.linesize;
  for (int level = 0; level < PM_MAX_CACHES; level++) {
    pm_cache *cache = &machine->caches[level];
    if (!found[level]) {
      *cache = (pm_cache){0};
      continue;
    }
    if (level && cache->size_bytes == 0) /* its bandwidths are measured later */
      *cache = cache[-1];
    const struct hwloc_cache_attr_s *facts = &found[level]->attr->cache;
    cache->size_bytes = (double)facts->size;
    cache->usable_bytes = cache->exceeded_bytes = 0;
    cache->ways = facts->associativity > 0 ? facts->associativity : cache->ways;
    cache->shared_by = cores_in(topology, found[level]->cpuset);
    bool inclusive = pm_equal(hwloc_obj_get_info_by_name(found[level], "Inclusive"), "1");
    cache->victim =
        level == 2 && ((cache->victim && !inclusive) || cache->size_bytes <= cache[-1].size_bytes);
  }
  return true;
}

static void list_cpus(pm_arena *arena, hwloc_topology_t topology, hwloc_const_cpuset_t domain,
                      hwloc_obj_t own, pm_topology *result) {
  hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
  hwloc_bitmap_t usable = hwloc_bitmap_alloc();
  if (allowed && usable && hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_THREAD) == 0)
    for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_inside_cpuset_by_type(
                                       topology, domain, core_type(topology), core));) {
      hwloc_bitmap_and(usable, allowed, core->cpuset);
      if (!hwloc_bitmap_iszero(usable) && !hwloc_bitmap_isset(core->cpuset, own->os_index))
        *PM_PUSH(arena, result->cpus) = (uint32_t)hwloc_bitmap_first(usable);
    }
  hwloc_bitmap_free(allowed);
  hwloc_bitmap_free(usable);
}

static void describe(pm_arena *arena, hwloc_topology_t topology, pm_machine *machine,
                     pm_topology *result) {
  hwloc_obj_t cpu = hwloc_get_pu_obj_by_os_index(topology, result->cpus.at[0]);
  cpu = cpu ? cpu : hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0);
  hwloc_obj_t socket = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, cpu);
  socket = socket ? socket : hwloc_get_root_obj(topology);
  hwloc_obj_t domain = cpu;
  while (domain != socket && !domain->memory_arity)
    domain = domain->parent;
  result->model = pm_copy_string(arena, hwloc_obj_get_info_by_name(socket, "CPUModel"));
  machine->cores = cores_in(topology, socket->cpuset);
  machine->cores_per_domain = cores_in(topology, domain->cpuset);
  result->caches_known = read_caches(topology, cpu, machine);
  list_cpus(arena, topology, domain->cpuset, cpu, result);
}

pm_topology pm_read_topology(pm_arena *arena, pm_machine *machine) {
  pm_topology result = {0};
  int cpu = sched_getcpu();
  *PM_PUSH(arena, result.cpus) = cpu < 0 ? 0 : (uint32_t)cpu;
  hwloc_topology_t topology;
  if (hwloc_topology_init(&topology) != 0)
    return result;
  if (hwloc_topology_load(topology) == 0)
    describe(arena, topology, machine, &result);
  hwloc_topology_destroy(topology);
  return result;
}
