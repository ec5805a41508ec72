/* Each loop of a nest goes through the accesses of the others for every size that is tried, so this
   is written to take few instructions an access.

   Most sweeps of a time loop rest: they go over the same data in every step.  They add a fixed
   number of bytes to every window that spans them, and need no families of their own.  Those of one
   group count once where their footprints meet, and the nearest gives the footprint.  In rows of n
   doubles, a[j-1][i] and a[j+1][i] over m rows are 16 n bytes apart and count as 8 n m; a[0][j][i]
   and a[2][j][i] count twice. */
#include "workload/data/candidates.h"

#include "base/number.h"

enum { SLOTS = 256 };
_Static_assert(PM_MAX_NEIGHBOURS < SLOTS / 2, "the table must keep free slots");

uint32_t pm_private_axes(const pm_candidate *c, pm_axis *axes) {
  uint32_t count = 0;
  for (uint32_t level = c->shared; level < c->shape->levels; level++)
    axes[count++] = (pm_axis){c->access->strides[level], c->shape->trips[level]};
  return count;
}

bool pm_same_private_axes_p(const pm_candidate *a, const pm_candidate *b) {
  if (a->shared != b->shared || a->shape->levels != b->shape->levels)
    return false;
  for (uint32_t level = a->shared; level < a->shape->levels; level++)
    if (a->access->strides[level] != b->access->strides[level] ||
        a->shape->trips[level] != b->shape->trips[level])
      return false;
  return true;
}

double pm_private_bytes(pm_gauge *gauge, const pm_candidate *c, double width) {
  if (!gauge->last.access || gauge->width != width || !pm_same_private_axes_p(&gauge->last, c)) {
    pm_axis axes[PM_MAX_AXES];
    gauge->bytes = pm_footprint(axes, pm_private_axes(c, axes), width, gauge->line_bytes);
    gauge->last = *c;
    gauge->width = width;
  }
  return gauge->bytes;
}

bool pm_resting_p(const pm_candidate *c) {
  for (uint32_t level = 0; level < c->shared; level++)
    if (c->access->strides[level] != 0)
      return false;
  return true;
}

static bool grouped_p(const pm_candidate *a, const pm_candidate *b) {
  if (a->access->array != b->access->array || a->shared != b->shared ||
      a->shape->levels != b->shape->levels ||
      a->access->access->nontemporal != b->access->access->nontemporal)
    return false;
  for (uint32_t level = 0; level < a->shape->levels; level++)
    if (a->access->strides[level] != b->access->strides[level])
      return false;
  return true;
}

pm_neighbour_groups pm_group_neighbours(const pm_candidate *list, uint32_t count) {
  pm_neighbour_groups groups = {.list = list};
  uint8_t nearest[SLOTS] = {0};             /* of each group, by its array */
  uint8_t highest[PM_MAX_NEIGHBOURS] = {0}; /* like `lowest` */
  for (uint32_t i = 0; i < count; i++) {
    double address = list[i].access->centre;
    uint32_t slot = list[i].access->array % SLOTS;
    while (nearest[slot] && !grouped_p(&list[nearest[slot] - 1], &list[i]))
      slot = (slot + 1) % SLOTS;
    if (!nearest[slot])
      nearest[slot] = (uint8_t)(i + 1);
    uint8_t *top = &highest[nearest[slot] - 1];
    uint8_t *link = *top && list[*top - 1].access->centre < address
                        ? &groups.next[*top - 1]
                        : &groups.lowest[nearest[slot] - 1];
    while (*link && list[*link - 1].access->centre < address)
      link = &groups.next[*link - 1];
    groups.next[i] = *link;
    *link = (uint8_t)(i + 1);
    *top = groups.next[i] ? *top : *link;
  }
  return groups;
}

double pm_resting_bytes(pm_gauge *gauge, const pm_neighbour_groups *groups, uint32_t nearest) {
  const pm_candidate *own = &groups->list[nearest];
  double reach = pm_private_bytes(gauge, own, own->access->access->bytes);
  double bytes = 0;
  uint32_t width = 0;
  for (uint32_t at = groups->lowest[nearest]; at; at = groups->next[at - 1]) {
    const pm_access_shape *access = groups->list[at - 1].access;
    uint32_t next = groups->next[at - 1];
    width = access->access->bytes > width ? access->access->bytes : width;
    if (next &&
        groups->list[next - 1].access->centre - access->centre < reach + access->access->bytes - 1)
      continue;
    bytes +=
        pm_min(own->access->limit_bytes,
               width == own->access->access->bytes ? reach : pm_private_bytes(gauge, own, width));
    width = 0;
  }
  return bytes;
}
