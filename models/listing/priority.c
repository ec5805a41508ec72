/* Decides which loops deserve the user's attention first.

   With a profile, that is the loop whose change could save the most:

       saving = the loop's own share of the samples * (1 - 1 / speedup of its best advice)

   For example, a loop with 20% of the samples and advice that gains 2x could save 10%.  It comes
   before one with 55% and no advice, which is granted 1.1x and so 5%.  Offloading moves the inner
   loops too, so it counts with their samples.  Ties go by the share with inner loops.

   Then comes the loop's own share of the predicted run of the program, with those that it never
   reaches last.  A parameter that is unknown is assumed to be large there, so the loops that grow
   fastest with it, and run most often, lead.  What is left goes by the time of a run of the nest.

   Limits: without a profile or an entry only that time is left, and it is known only where the
   sizes are, minor ones apart.  Nothing then tells how often a function is called. */
#include "listing/rows.h"

#include <stdlib.h>

/* A smaller speedup is not advised, so any loop may have this much to gain. */
static const double least_speedup = 1.1;

void pm_add_up_shares(pm_rows *rows, double seconds) {
  for (uint32_t i = rows->count; i-- > 0;) {
    pm_row *row = &rows->at[i];
    pm_measured *measured = &row->measured;
    measured->known = true;
    measured->share += measured->own_share;
    measured->samples += measured->own_samples;
    measured->seconds = measured->share * seconds;
    if (row->outer) {
      pm_measured *outer = &(row - (row->loop - row->outer))->measured;
      outer->share += measured->share;
      outer->samples += measured->samples;
    }
  }
}

const pm_advice *pm_best_gain(const pm_row *row) {
  if (row->advice)
    PM_EACH(advice, *row->advice)
      if (!advice->attained && advice->id != PM_ADVICE_CORES)
        return advice;
  return NULL;
}

double pm_possible_saving(const pm_row *row) {
  const pm_advice *best = pm_best_gain(row);
  bool whole_nest = best && best->id == PM_ADVICE_OFFLOAD;
  return (whole_nest ? row->measured.share : row->measured.own_share) *
         (1 - 1 / (best ? best->speedup : least_speedup));
}

bool pm_small_tables_p(const pm_prediction *loop) {
  return loop->assumptions & PM_ASSUMES_OWN_SIZE && !loop->warns && !(loop->flops > 0);
}

typedef struct rank {
  double keys[6]; /* the greatest first */
  uint32_t position;
} rank;

static int compare_ranks(const void *left, const void *right) {
  const rank *a = left;
  const rank *b = right;
  for (size_t i = 0; i < PM_COUNT_OF(a->keys); i++)
    if (a->keys[i] != b->keys[i])
      return a->keys[i] > b->keys[i] ? -1 : 1;
  return a->position < b->position ? -1 : 1;
}

static int compare_positions(const void *left, const void *right) {
  return ((const rank *)left)->position < ((const rank *)right)->position ? -1 : 1;
}

pm_rows pm_rank_rows(pm_arena *arena, const pm_rows *rows, uint32_t top, bool in_order) {
  rank *ranks = PM_NEW(arena, rank, rows->count);
  for (uint32_t i = 0; i < rows->count; i++) {
    const pm_row *row = &rows->at[i];
    double seconds =
        row->loop->rough_seconds > 0 ? row->loop->rough_seconds : row->loop->nest_seconds;
    ranks[i] = (rank){{pm_possible_saving(row), row->measured.share, row->part.reach,
                       row->part.own_share, row->part.share, seconds >= 0 ? seconds : -1},
                      i};
  }
  qsort(ranks, rows->count, sizeof *ranks, compare_ranks);
  uint32_t count = top && top < rows->count ? top : rows->count;
  if (in_order)
    qsort(ranks, count, sizeof *ranks, compare_positions);
  pm_rows ranked = {PM_NEW(arena, pm_row, count), count, count};
  for (uint32_t i = 0; i < count; i++)
    ranked.at[i] = rows->at[ranks[i].position];
  return ranked;
}
