/* The other sweeps of a time loop go over the same data in every step.  They add a fixed number of
   bytes to every window that spans them, and need no families of their own.

   Accesses with the same array and strides count once where their footprints meet, and the nearest
   of them gives the footprint.  In rows of n doubles, a[j-1][i] and a[j+1][i] over m rows are 16 n
   bytes apart and count as 8 n m; a[0][j][i] and a[2][j][i] count twice.

   Each loop of the nest asks this of all the others, for every size that is tried, so it is written
   to take a few instructions an access. */
#include "cpu/resting.h"

#include "base/number.h"

enum { SLOTS = 256 };
_Static_assert(PM_MAX_NEIGHBOURS < SLOTS / 2, "the table must keep free slots");

/* Accesses that move alike, by ascending address.  Each number is 1 + a position in the list. */
typedef struct groups {
  const pm_candidate *list;
  uint8_t nearest[SLOTS];            /* of each group, by its array */
  uint8_t lowest[PM_MAX_NEIGHBOURS]; /* by the position of the nearest; else 0 */
  uint8_t next[PM_MAX_NEIGHBOURS];
} groups;

uint32_t pm_private_axes(const pm_candidate *c, pm_axis *axes) {
  uint32_t count = 0;
  for (uint32_t level = c->shared; level < c->shape->levels; level++)
    axes[count++] = (pm_axis){c->access->strides[level], c->shape->trips[level]};
  return count;
}

double pm_private_bytes(const pm_candidate *c, double width, double line_bytes) {
  pm_axis axes[PM_MAX_AXES];
  return pm_footprint(axes, pm_private_axes(c, axes), width, line_bytes);
}

/* Whether A and B have the same strides and, if asked, the same TRIPS. */
static bool move_alike_p(const pm_candidate *a, const pm_candidate *b, bool trips) {
  if (a->shape->levels != b->shape->levels)
    return false;
  for (uint32_t level = a->shared; level < a->shape->levels; level++)
    if (a->access->strides[level] != b->access->strides[level] ||
        (trips && a->shape->trips[level] != b->shape->trips[level]))
      return false;
  return true;
}

static bool grouped_p(const pm_candidate *a, const pm_candidate *b) {
  return a->access->array == b->access->array &&
         a->access->access->nontemporal == b->access->access->nontemporal &&
         move_alike_p(a, b, false);
}

static void join_group(groups *g, uint32_t position) {
  const pm_candidate *c = &g->list[position];
  uint32_t slot = c->access->array % SLOTS;
  while (g->nearest[slot] && !grouped_p(&g->list[g->nearest[slot] - 1], c))
    slot = (slot + 1) % SLOTS;
  if (!g->nearest[slot])
    g->nearest[slot] = (uint8_t)(position + 1);
  uint8_t *link = &g->lowest[g->nearest[slot] - 1];
  while (*link && g->list[*link - 1].access->centre < c->access->centre)
    link = &g->next[*link - 1];
  g->next[position] = *link;
  *link = (uint8_t)(position + 1);
}

/* Returns the bytes of the group with the NEAREST access, which alone has this FOOTPRINT. */
static double group_bytes(const groups *g, uint32_t nearest, double footprint, double line_bytes) {
  const pm_candidate *own = &g->list[nearest];
  double bytes = 0;
  uint32_t width = 0;
  for (uint32_t at = g->lowest[nearest]; at; at = g->next[at - 1]) {
    const pm_access_shape *access = g->list[at - 1].access;
    uint32_t next = g->next[at - 1];
    width = access->access->bytes > width ? access->access->bytes : width;
    if (next &&
        g->list[next - 1].access->centre - access->centre < footprint + access->access->bytes - 1)
      continue;
    bytes += pm_min(own->access->limit_bytes, width == own->access->access->bytes
                                                  ? footprint
                                                  : pm_private_bytes(own, width, line_bytes));
    width = 0;
  }
  return bytes;
}

double pm_resting_bytes(const pm_candidate *list, uint32_t count, double line_bytes) {
  groups g = {.list = list};
  for (uint32_t i = 0; i < count; i++)
    join_group(&g, i);
  const pm_candidate *measured = NULL; /* sweeps tend to have one footprint */
  double footprint = 0;
  double bytes = 0;
  for (const pm_candidate *c = list; c < list + count; c++) {
    if (!g.lowest[c - list])
      continue;
    uint32_t width = c->access->access->bytes;
    if (!measured || measured->access->access->bytes != width || !move_alike_p(measured, c, true))
      footprint = pm_private_bytes(measured = c, width, line_bytes);
    bytes += group_bytes(&g, (uint32_t)(c - list), footprint, line_bytes);
  }
  return bytes;
}
