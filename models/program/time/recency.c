/* The reuse distance of a line is the number of distinct bytes touched since its last use; under
   LRU, a cache of that size still holds it (Mattson, Gecsei, Slutz and Traiger).  Here it is found
   for whole ranges.  An object is a list of pieces, each with the epoch that last used it.  On
   average a line lies in the middle of that epoch and of the one that uses it now, so

       distance = the epochs between + half of its own + half of the new one

   with each byte counted once.  If three loops sweep a, b and c of 8 MB in turn, again and again,
   a comes back after 16 + 4 + 4 = 24 MB.  One loop that sweeps a alone has 4 + 4 = 8 MB.

   A sparse touch, such as that of a boundary, takes only its own bytes from the piece below it.
   Memory that was never touched counts as just used: the kernel has cleared it, or the allocator
   has handed out what was last freed.

   Limits: the order within an epoch is not known, and two sparse touches of one range are taken to
   meet the same lines. */
#include "program/time/recency.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

enum {
  MAX_PIECES = 12,   /* of an object; beyond that the oldest are joined */
  MAX_COMPARED = 64, /* matches, each with each */
};
/* A touch of this share of a piece's density leaves nothing of it in its range. */
static const double covering = 0.9;

typedef struct piece {
  double low, high, bytes;
  uint32_t epoch;
} piece;

typedef struct pm_pieces {
  piece *at; /* the oldest first */
  uint32_t count, capacity;
} pm_pieces;

/* Bytes of a touch that were last used in one epoch. */
typedef struct pm_match {
  uint32_t touch, epoch; /* 0 if never */
  double bytes, distance;
} pm_match;

uint32_t pm_next_epoch(const pm_recency *recency) {
  return recency->sums.count + 1;
}

static double bytes_up_to(const pm_recency *recency, uint32_t epoch) {
  double bytes = 0;
  for (; epoch; epoch &= epoch - 1)
    bytes += recency->sums.at[epoch - 1];
  return bytes;
}

static void add_bytes(pm_recency *recency, uint32_t epoch, double bytes) {
  for (; epoch <= recency->sums.count; epoch += epoch & -epoch)
    recency->sums.at[epoch - 1] += bytes;
}

double pm_bytes_since(const pm_recency *recency, uint32_t epoch) {
  return pm_max(0, bytes_up_to(recency, recency->sums.count) - bytes_up_to(recency, epoch - 1));
}

static pm_pieces pieces_of(const pm_recency *recency, uint32_t object) {
  return object < recency->objects.count ? recency->objects.at[object] : (pm_pieces){0};
}

double pm_object_bytes_since(const pm_recency *recency, uint32_t object, uint32_t epoch) {
  pm_pieces pieces = pieces_of(recency, object);
  double bytes = 0;
  PM_EACH(each, pieces)
    bytes += each->epoch >= epoch ? each->bytes : 0;
  return bytes;
}

void pm_forget_object(pm_recency *recency, uint32_t object) {
  if (object >= recency->objects.count)
    return;
  PM_EACH(each, recency->objects.at[object])
    add_bytes(recency, each->epoch, -each->bytes);
  recency->objects.at[object].count = 0;
}

/* Returns the bytes that TOUCH and the piece OLD have in common. */
static double common_bytes(const pm_touch *touch, const piece *old) {
  double overlap = pm_min(touch->high, old->high) - pm_max(touch->low, old->low);
  return overlap > 0 ? overlap * pm_min(touch->bytes / (touch->high - touch->low),
                                        old->bytes / (old->high - old->low))
                     : 0;
}

/* Puts at the end of LEFT what TOUCH leaves of OLD, from which it takes TAKEN bytes. */
static uint32_t cut(const pm_touch *touch, piece old, double taken, piece *left) {
  double density = old.bytes / (old.high - old.low);
  double overlap = pm_min(touch->high, old.high) - pm_max(touch->low, old.low);
  if (taken == 0 || taken < covering * density * overlap) {
    old.bytes -= taken;
    *left = old;
    return 1;
  }
  uint32_t count = 0;
  if (old.low < touch->low)
    left[count++] = (piece){old.low, touch->low, density * (touch->low - old.low), old.epoch};
  if (old.high > touch->high)
    left[count++] = (piece){touch->high, old.high, density * (old.high - touch->high), old.epoch};
  return count;
}

static void add_touch(pm_recency *recency, const pm_touch *touch, uint32_t epoch) {
  while (recency->objects.count <= touch->object)
    PM_PUSH(recency->arena, recency->objects);
  pm_pieces *pieces = &recency->objects.at[touch->object];
  piece kept[2 * MAX_PIECES + 1];
  piece *first = kept + PM_COUNT_OF(kept);
  *--first = (piece){touch->low, touch->high, touch->bytes, epoch};
  add_bytes(recency, epoch, touch->bytes);
  double wanted = touch->bytes;
  for (uint32_t i = pieces->count; i-- > 0;) {
    piece left[2];
    double taken = pm_min(wanted, common_bytes(touch, &pieces->at[i]));
    double lost = pieces->at[i].bytes;
    wanted -= taken;
    for (uint32_t count = cut(touch, pieces->at[i], taken, left); count-- > 0;) {
      *--first = left[count];
      lost -= first->bytes;
    }
    if (lost != 0)
      add_bytes(recency, pieces->at[i].epoch, -lost);
  }
  for (; kept + PM_COUNT_OF(kept) - first > MAX_PIECES; first++) {
    add_bytes(recency, first[1].epoch, -first[1].bytes);
    add_bytes(recency, first->epoch, first[1].bytes);
    first[1] = (piece){pm_min(first->low, first[1].low), pm_max(first->high, first[1].high),
                       first->bytes + first[1].bytes, first->epoch};
  }
  for (pieces->count = 0; first < kept + PM_COUNT_OF(kept); first++)
    *PM_PUSH(recency->arena, *pieces) = *first;
}

void pm_add_epoch(pm_recency *recency, const pm_touches *touches) {
  if (!touches->count)
    return;
  uint32_t epoch = pm_next_epoch(recency);
  double below = bytes_up_to(recency, epoch - 1) - bytes_up_to(recency, epoch & (epoch - 1));
  *PM_PUSH(recency->arena, recency->sums) = below;
  PM_EACH(touch, *touches)
    add_touch(recency, touch, epoch);
}

static void add_matches(pm_recency *recency, const pm_touch *touch, uint32_t position) {
  pm_pieces pieces = pieces_of(recency, touch->object);
  double wanted = touch->bytes;
  double covered = 0;
  uint32_t oldest = 0;
  for (uint32_t i = pieces.count; i-- > 0 && wanted > 0;) {
    const piece *old = &pieces.at[i];
    double bytes = pm_min(wanted, common_bytes(touch, old));
    if (bytes == 0)
      continue;
    *PM_PUSH(recency->arena, recency->matches) = (pm_match){position, old->epoch, bytes, 0};
    wanted -= bytes;
    covered += pm_min(touch->high, old->high) - pm_max(touch->low, old->low);
    oldest = old->epoch;
  }
  /* What lies between the lines of a piece is at least as old as they are. */
  bool between = covered >= covering * (touch->high - touch->low);
  if (wanted > 0)
    *PM_PUSH(recency->arena, recency->matches) =
        (pm_match){position, between ? oldest : 0, wanted, 0};
}

static double distance_of(const pm_recency *recency, const pm_match *match, double own_bytes,
                          const pm_vantage *vantage) {
  if (!match->epoch)
    return own_bytes / (vantage->shared_since == UINT32_MAX ? vantage->threads : 1);
  double ahead = own_bytes;
  if (recency->matches.count <= MAX_COMPARED)
    PM_EACH(other, recency->matches)
      ahead -= other->epoch > match->epoch ? other->bytes : 0;
  for (const pm_sweep *sweep = vantage->sweeps; sweep && sweep->since > match->epoch;
       sweep = sweep->outer)
    ahead = pm_max(ahead, sweep->bytes);
  double behind =
      (pm_bytes_since(recency, match->epoch) + pm_bytes_since(recency, match->epoch + 1)) / 2;
  return (behind + ahead / 2) / (match->epoch < vantage->shared_since ? vantage->threads : 1);
}

/* Returns the distances of the matches from FIRST to END as two groups, the near and the far. */
static pm_reuse summarise(const pm_touch *touch, const pm_match *first, const pm_match *end) {
  double least = INFINITY;
  double most = 0;
  for (const pm_match *match = first; match < end; match++) {
    least = pm_min(least, match->distance);
    most = pm_max(most, match->distance);
  }
  double bytes[2] = {0};
  double sums[2] = {0};
  for (const pm_match *match = first; match < end; match++) {
    bool far = match->distance * match->distance > least * most;
    bytes[far] += match->bytes;
    sums[far] += match->bytes * match->distance;
  }
  pm_reuse reuse = {touch->object, bytes[0] > 0 ? sums[0] / bytes[0] : least,
                    bytes[1] / (bytes[0] + bytes[1]), bytes[1] > 0 ? sums[1] / bytes[1] : least};
  if (touch->far_share > reuse.far_share && touch->far_bytes > reuse.bytes) {
    reuse.far_share = touch->far_share;
    reuse.far_bytes = pm_max(reuse.far_bytes, touch->far_bytes);
  }
  return reuse;
}

void pm_find_reuses(pm_recency *recency, const pm_touches *touches, const pm_vantage *vantage,
                    pm_reuse *reuses) {
  double own_bytes = 0;
  recency->matches.count = 0;
  for (uint32_t i = 0; i < touches->count; i++) {
    own_bytes += touches->at[i].bytes;
    add_matches(recency, &touches->at[i], i);
  }
  PM_EACH(match, recency->matches)
    match->distance = distance_of(recency, match, own_bytes, vantage);
  for (uint32_t first = 0, end = 0; first < recency->matches.count; first = end) {
    uint32_t touch = recency->matches.at[first].touch;
    while (end < recency->matches.count && recency->matches.at[end].touch == touch)
      end++;
    reuses[touch] =
        summarise(&touches->at[touch], recency->matches.at + first, recency->matches.at + end);
  }
}
