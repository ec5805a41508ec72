/* Finds the loops whose work another has taken over, so that fusing two loops is no slowdown.

   They are the neighbours of its old self, at its depth, that have no partner and whose arrays it
   now has.  It must also have gained flops or accesses, or their work has simply gone.

   For example, a loop over `a` and `b` took 2 cycles and its neighbour over `c` took 1.  The new
   build has one loop over all three, of 2.7 cycles.  That is compared with 3, and is 10% faster. */
#include "compare/compare.h"

typedef struct work {
  pm_strings arrays;
  double size; /* flops and accesses of an iteration of each innermost loop */
} work;

static work work_of(pm_arena *arena, const pm_rows *rows, const pm_row *top) {
  work all = {0};
  const pm_row *row = top;
  do {
    PM_EACH(access, row->loop->accesses)
      *PM_PUSH(arena, all.arrays) = access->array ? access->array : "";
    all.size += row->loop->outer ? 0 : row->loop->flops + row->loop->accesses.count;
  } while (++row < rows->at + rows->count && row->loop->depth > top->loop->depth);
  return all;
}

static bool covers_p(const work *whole, const work *part) {
  PM_EACH(name, part->arrays)
    if (pm_find_name(whole->arrays.at, whole->arrays.count, *name) < 0)
      return false;
  return part->arrays.count;
}

pm_rows pm_absorbed_rows(pm_arena *arena, const pm_rows *old, const uint32_t *partners,
                         uint32_t position, const pm_rows *new) {
  const pm_row *own = &old->at[position];
  work now = work_of(arena, new, &new->at[partners[position] - 1]);
  pm_rows absorbed = {0};
  if (!(now.size > work_of(arena, old, own).size))
    return absorbed;
  for (int step = -1; step <= 1; step += 2)
    for (int64_t i = (int64_t)position + step;
         i >= 0 && i < old->count && old->at[i].stored == own->stored; i += step) {
      const pm_row *row = &old->at[i];
      if (row->loop->depth != own->loop->depth)
        continue;
      work theirs = work_of(arena, old, row);
      if (partners[i] || row->loop->outer != own->loop->outer || row->loop->status != PM_MODELLED ||
          !covers_p(&now, &theirs))
        break;
      *PM_PUSH(arena, absorbed) = *row;
    }
  return absorbed;
}
