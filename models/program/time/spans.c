#include "program/time/spans.h"

#include "base/number.h"

#include <string.h>

/* Returns the position of the first span that ends at ADDRESS or later. */
static uint32_t first_reaching(const pm_address_set *set, double address) {
  uint32_t low = 0;
  for (uint32_t high = set->count; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (set->at[middle].high < address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static uint64_t hash_of(pm_address_span span) {
  return pm_hash_address(pm_hash_address(0, span.low), span.high);
}

/* Takes out the spans that overlap or touch *SPAN, and widens it to hold them.  Returns how many
   of its addresses they had. */
static double take_out(pm_address_set *set, pm_address_span *span) {
  const pm_address_span asked = *span;
  uint32_t first = first_reaching(set, asked.low);
  uint32_t end = first;
  double common = 0;
  for (; end < set->count && set->at[end].low <= asked.high; end++) {
    pm_address_span old = set->at[end];
    common += pm_min(old.high, asked.high) - pm_max(old.low, asked.low);
    *span = (pm_address_span){pm_min(span->low, old.low), pm_max(span->high, old.high)};
    set->hash ^= hash_of(old);
  }
  if (end > first)
    memmove(set->at + first, set->at + end, (set->count - end) * sizeof *set->at);
  set->count -= end - first;
  return common;
}

static void put_in(pm_arena *arena, pm_address_set *set, pm_address_span span) {
  if (span.low >= span.high)
    return;
  uint32_t place = first_reaching(set, span.low);
  PM_PUSH(arena, *set);
  memmove(set->at + place + 1, set->at + place, (set->count - 1 - place) * sizeof *set->at);
  set->at[place] = span;
  set->hash ^= hash_of(span);
}

double pm_add_addresses(pm_arena *arena, pm_address_set *set, pm_address_span span) {
  if (!(span.low < span.high) || pm_span_around(set, span.low).high >= span.high)
    return 0;
  pm_address_span all = span;
  double common = take_out(set, &all);
  put_in(arena, set, all);
  return span.high - span.low - common;
}

double pm_remove_addresses(pm_arena *arena, pm_address_set *set, pm_address_span span) {
  if (!(span.low < span.high))
    return 0;
  pm_address_span all = span;
  double common = take_out(set, &all);
  put_in(arena, set, (pm_address_span){all.low, span.low});
  put_in(arena, set, (pm_address_span){span.high, all.high});
  return common;
}

pm_address_span pm_span_around(const pm_address_set *set, double address) {
  uint32_t place = first_reaching(set, address);
  bool held = place < set->count && set->at[place].low <= address && address < set->at[place].high;
  return held ? set->at[place] : (pm_address_span){address, address};
}
