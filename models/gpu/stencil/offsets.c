/* Lists the offsets of a reference, in cells, from the formula of its shift.

   The counters of small inner loops are tried one by one: a[i + k - 1] with k < 3 has -1, 0 and 1.
   A subscript that is clamped, as max(i - 1, 0) is, is tried at the edges and in the middle of a
   large grid.  That is no proof, so generated code checks the offsets again when it runs. */
#include "gpu/stencil/search.h"

#include <math.h>

/* The value of every size. */
static const double large_size = 1000;

/* Below this distance, two places in a small grid are neighbours rather than separate planes. */
enum { NEAR_CELLS = 4 };

double pm_sample(pm_search *search, const pm_poly *poly, const double *counters) {
  while (search->symbols.count < search->algebra->atoms.count)
    *PM_PUSH(search->arena, search->symbols) = large_size;
  pm_point point = {.symbols = search->symbols.at};
  for (int level = 0; counters && level < PM_MAX_LEVELS; level++)
    point.counters[level] = counters[level];
  return pm_poly_evaluate(search->algebra, poly, &point);
}

typedef struct listing {
  pm_search *search;
  const pm_sweep *sweep;
  pm_stencil_reference *reference;
  double trips[PM_MAX_LEVELS]; /* of the inner loops that the shift follows; else 0 */
  double counters[PM_MAX_LEVELS];
  pm_map seen;
} listing;

/* Finds the least and greatest shift along dimension D, for the present inner counters. */
static bool find_range(listing *list, int d, int *least, int *most) {
  const pm_poly *shift = list->reference->shift[d];
  int level = list->sweep->levels[d];
  bool clamped = level >= 0 && shift->varies >> level & 1;
  double cells = pm_sample(list->search, list->sweep->cells[d], NULL);
  double places[] = {floor(cells / 2), 0, 1, cells - 2, cells - 1};
  double low = INFINITY;
  double high = -INFINITY;
  for (size_t i = 0; i < (clamped ? PM_COUNT_OF(places) : 1); i++) {
    if (clamped)
      list->counters[level] = fmax(0, fmin(places[i], cells - 1));
    double value = pm_sample(list->search, shift, list->counters);
    double distance = fabs(value);
    if (!(distance <= PM_MAX_STENCIL_OFFSET) || value != floor(value) ||
        (level >= 0 && cells > 0 && distance > NEAR_CELLS && distance >= cells &&
         !list->reference->shift[d]->varies))
      return false;
    low = fmin(low, value);
    high = fmax(high, value);
  }
  list->reference->clamped |= clamped;
  *least = (int)low;
  *most = (int)high;
  return true;
}

static bool add_box(listing *list) {
  pm_offset least;
  pm_offset most;
  for (int d = 0; d < PM_STENCIL_DIMENSIONS; d++)
    if (!find_range(list, d, &least.at[d], &most.at[d]))
      return false;
  pm_offset here;
  for (here.at[2] = least.at[2]; here.at[2] <= most.at[2]; here.at[2]++)
    for (here.at[1] = least.at[1]; here.at[1] <= most.at[1]; here.at[1]++)
      for (here.at[0] = least.at[0]; here.at[0] <= most.at[0]; here.at[0]++) {
        uint64_t key = pm_hash_bytes(PM_HASH_SEED, &here, sizeof here);
        if (++list->search->points > PM_MAX_STENCIL_POINTS)
          return false;
        if (pm_map_add(list->search->arena, &list->seen, key))
          *PM_PUSH(list->search->arena, list->reference->offsets) = here;
      }
  return true;
}

static bool add_from_level(listing *list, int level) {
  while (level < PM_MAX_LEVELS && list->trips[level] == 0)
    level++;
  if (level == PM_MAX_LEVELS)
    return add_box(list);
  for (int trip = 0; trip < list->trips[level]; trip++) {
    list->counters[level] = trip;
    if (!add_from_level(list, level + 1))
      return false;
  }
  return true;
}

/* Returns the levels of the loops within a cell around the reference that have small constant
   trip counts, and notes the counts of those among WANTED. */
static pm_levels count_inner_loops(listing *list, int body, pm_levels wanted) {
  const pm_analysis *analysis = list->search->analysis;
  pm_levels counted = 0;
  for (int loop = pm_loop_of(analysis, list->reference->node); loop > body;
       loop = analysis->loops[loop].parent) {
    const pm_loop_info *info = &analysis->loops[loop];
    double trips = pm_number_of(info->trips);
    if (info->wheels || !(trips >= 1) || trips > 2 * PM_MAX_STENCIL_OFFSET + 1)
      continue;
    counted |= 1U << info->level;
    list->trips[info->level] = wanted >> info->level & 1 ? trips : 0;
  }
  return counted;
}

bool pm_list_offsets(pm_search *search, const pm_sweep *sweep, pm_stencil_reference *reference) {
  listing list = {.search = search, .sweep = sweep, .reference = reference};
  pm_levels follows = 0;
  for (int d = 0; d < PM_STENCIL_DIMENSIONS; d++)
    follows |= reference->shift[d]->varies;
  pm_levels inner = count_inner_loops(&list, sweep->body, follows);
  for (int d = 0; d < PM_STENCIL_DIMENSIONS; d++) {
    const pm_poly *shift = reference->shift[d];
    int level = sweep->levels[d];
    const pm_poly *interior = pm_poly_interior(search->algebra, shift, sweep->grid);
    if (shift->irregular || shift->approximate ||
        shift->varies & ~(inner | (level < 0 ? 0 : 1U << level)) || interior->varies & ~inner ||
        pm_poly_has_p(search->algebra, interior, PM_HAS_SYMBOL | PM_HAS_FUNCTION | PM_HAS_DATA))
      return false;
  }
  return add_from_level(&list, 0);
}
