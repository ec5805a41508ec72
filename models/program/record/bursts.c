/* A branch is predicted from its own last outcomes, by the majority that has followed them in the
   other half of the burst (after the branch entropy of De Pestel et al., ISPASS 2015).  The best of
   several lengths of history counts.  So a period of 7 is never missed, a fair coin half of the
   time, and a pattern cannot be learnt by heart only because the run is small.

   An access jumps if its line is neither one of the last few, nor next to one: a prefetcher follows
   the others.  Its reuse distance is the distinct lines since that one was last used.  One that the
   burst has not had before lies evenly between the lines seen and the span of them all, which is
   where a random one does.

   Limits: a branch that follows from another is taken alone.  Distances count only the lines of the
   access itself. */
#include "program/record/bursts.h"

#include "base/arrays.h"
#include "ir/probes.h"
#include "recorded/observed.h"

#include <math.h>
#include <string.h>

enum { LONGEST_HISTORY = 12, LEAST_IN_BURST = 32 };

/* Returns the misses among COUNT OUTCOMES, with so many BITS of history.  A history that the other
   half has not had is predicted by the more common outcome. */
static double misses_with(const uint32_t *outcomes, uint32_t count, uint32_t bits) {
  int16_t leads[2][1 << LONGEST_HISTORY];
  uint32_t mask = (1U << bits) - 1, taken = 0, misses = 0;
  for (int half = 0; half < 2; half++)
    memset(leads[half], 0, (mask + 1) * sizeof **leads);
  for (uint32_t i = 0, history = 0; i < count; history = (history << 1 | outcomes[i++]) & mask) {
    leads[i >= count / 2][history] += outcomes[i] ? 1 : -1;
    taken += outcomes[i];
  }
  for (uint32_t i = 0, history = 0; i < count; history = (history << 1 | outcomes[i++]) & mask) {
    int lead = leads[i < count / 2][history];
    misses += i >= LONGEST_HISTORY && (lead ? lead > 0 : 2 * taken > count) != outcomes[i];
  }
  return misses;
}

static void add_outcomes(pm_burst_sums *sums, uint32_t *outcomes, uint32_t count) {
  static const uint32_t histories[] = {0, 1, 2, 4, 8, LONGEST_HISTORY};
  double least = 0;
  for (uint32_t i = 0; i < count; i++)
    outcomes[i] = outcomes[i] > 1;
  /* A predictor that adapts follows long stretches, whatever the other half has had. */
  for (uint32_t i = LONGEST_HISTORY; i < count; i++)
    least += outcomes[i] != outcomes[i - 1];
  for (size_t i = 0; least > 0 && i < PM_COUNT_OF(histories); i++)
    least = fmin(least, misses_with(outcomes, count, histories[i]));
  sums->events += count - LONGEST_HISTORY;
  sums->misses += least;
}

/* A Fenwick tree over the times, which counts those that are the last use of a line. */
static void mark(uint16_t *tree, uint32_t size, uint32_t time, int change) {
  for (; time <= size; time += time & -time)
    tree[time] += change;
}

static uint32_t marks_up_to(const uint16_t *tree, uint32_t time) {
  uint32_t sum = 0;
  for (; time; time -= time & -time)
    sum += tree[time];
  return sum;
}

static void add_distance(pm_burst_sums *sums, double lines, double weight) {
  int bin = (int)(PM_BINS_PER_OCTAVE * log2(fmax(1, lines) * PM_SAMPLED_LINE_BYTES));
  sums->distances[bin < PM_DISTANCE_BINS ? bin : PM_DISTANCE_BINS - 1] += weight;
}

static int by_number(const void *a, const void *b) {
  return PM_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Returns the number of lines that LINES are spread over.  They have lost their upper bits, and may
   be in several arrays, so a gap of more than a quarter does not count. */
static double span_of(uint32_t *lines, uint32_t count) {
  enum { WIDEST_GAP_SHARE = 4 };
  qsort(lines, count, sizeof *lines, by_number);
  double all = lines[count - 1] - lines[0] + 1.0, span = all;
  for (uint32_t i = 1; i < count; i++)
    span -= lines[i] - lines[i - 1] > 1 + all / WIDEST_GAP_SHARE ? lines[i] - lines[i - 1] - 1 : 0;
  return span;
}

static void add_addresses(pm_arena *arena, pm_burst_sums *sums, const uint32_t *addresses,
                          uint32_t count) {
  enum { COLD_PARTS = 16 };
  pm_arena scratch = pm_arena_scratch(arena);
  uint16_t *tree = PM_NEW(&scratch, uint16_t, count + 1);
  uint32_t *lines = pm_reserve(&scratch, count, sizeof *lines), distinct = 0, cold = 0;
  pm_map last = {0}; /* line -> the time of its last use */
  sums->distances = sums->distances ? sums->distances : PM_NEW(arena, double, PM_DISTANCE_BINS);
  for (uint32_t time = 1; time <= count; time++) {
    uint32_t line = addresses[time - 1] / PM_SAMPLED_LINE_BYTES, before = pm_map_get(&last, line);
    uint32_t distance = before ? distinct - marks_up_to(tree, before) : UINT32_MAX;
    bool near = distance < PM_RECENT_LINES;
    for (int side = -1; !near && side <= 1; side += 2) {
      uint32_t beside = pm_map_get(&last, line + (uint32_t)side);
      near = beside && distinct - marks_up_to(tree, beside) < PM_RECENT_LINES;
    }
    bool jumps = !near && distinct >= PM_RECENT_LINES;
    sums->repeats += time > 1 && addresses[time - 1] == addresses[time - 2];
    sums->jumps += jumps;
    cold += jumps && !before;
    if (jumps && before)
      add_distance(sums, distance, 1);
    if (before)
      mark(tree, count, before, -1);
    else
      lines[distinct++] = line;
    mark(tree, count, time, 1);
    pm_map_set(&scratch, &last, line, time);
  }
  double span = span_of(lines, distinct);
  for (int part = 0; part < COLD_PARTS; part++)
    add_distance(sums, distinct + (span - distinct) * (part + 0.5) / COLD_PARTS,
                 (double)cold / COLD_PARTS);
  sums->span = fmax(sums->span, span * PM_SAMPLED_LINE_BYTES);
  sums->events += count;
  pm_arena_release(&scratch);
}

void pm_add_burst(pm_arena *arena, pm_burst_sums *sums, uint32_t kind, const char *bytes,
                  size_t size, uint64_t events) {
  uint32_t in_order[PM_BURST_ADDRESSES], count = 0;
  size_t width = pm_event_bytes(kind), places = width ? size / width : 0;
  for (size_t i = 0; i < places; i++) {
    in_order[count] = 0;
    memcpy(&in_order[count], bytes + (events + i) % places * width, width);
    count += in_order[count] != 0;
  }
  if (count >= LEAST_IN_BURST && kind == PM_PROBE_OUTCOMES)
    add_outcomes(sums, in_order, count);
  else if (count >= LEAST_IN_BURST)
    add_addresses(arena, sums, in_order, count);
}

double pm_reuse_quantile(const pm_burst_sums *sums, double share) {
  double left = share * sums->jumps;
  int bin = 0;
  for (; bin < PM_DISTANCE_BINS - 1 && left > sums->distances[bin]; bin++)
    left -= sums->distances[bin];
  double within = sums->distances[bin] > 0 ? left / sums->distances[bin] : 0;
  return fmin(sums->span, exp2((bin + within) / PM_BINS_PER_OCTAVE));
}
