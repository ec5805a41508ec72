/* qsort.  A short table whose order can be decided is sorted as glibc does it, by merging, since
   programs sort the lists that their loops then go through.  Any other becomes data.  Merging n
   items in random order compares about n log2 n - 1.25 n times. */
#include "program/effects/library.h"

#include <string.h>

enum { MAX_ITEMS = 256, MAX_ITEM_BYTES = 256 };

typedef struct sorter {
  pm_errand *errand;
  pm_value base;
  int64_t item_bytes;
  uint32_t order[MAX_ITEMS], merged[MAX_ITEMS];
} sorter;

static pm_value compare(pm_errand *errand, pm_value a, pm_value b) {
  pm_value arguments[] = {a, b, pm_argument(errand, 4)};
  pm_call call = {errand->call->statement, arguments, PM_COUNT_OF(arguments), .callback = true};
  pm_value order = pm_unknown_value(PM_IS_DATA);
  pm_call_target(errand->c, pm_argument(errand, 3), &call, &order);
  return order;
}

static pm_value item(const sorter *s, pm_value base, uint32_t position) {
  return pm_offset(s->errand->c, base, s->item_bytes, pm_int(position));
}

/* Sorts the positions from FIRST to before END.  Returns false if a comparison is not known. */
static bool merge_p(sorter *s, uint32_t first, uint32_t end) {
  uint32_t middle = first + (end - first) / 2;
  if (middle == first)
    return true;
  if (!merge_p(s, first, middle) || !merge_p(s, middle, end))
    return false;
  for (uint32_t left = first, right = middle, at = first; at < end; at++) {
    pm_value order = pm_int(left == middle);
    if (left < middle && right < end)
      order =
          compare(s->errand, item(s, s->base, s->order[left]), item(s, s->base, s->order[right]));
    if (order.kind != PM_WHOLE)
      return false;
    s->errand->c->irregular |= pm_varies(&order);
    s->merged[at] = s->order[order.whole > 0 ? right++ : left++];
  }
  memcpy(&s->order[first], &s->merged[first], (end - first) * sizeof *s->order);
  return true;
}

static bool sort_exactly_p(pm_errand *errand, pm_value base, pm_value count, pm_value size) {
  pm_counter *c = errand->c;
  if (!base.object || base.kind != PM_WHOLE || count.kind != PM_WHOLE || size.kind != PM_WHOLE ||
      (uint64_t)count.whole > MAX_ITEMS || (uint64_t)size.whole > MAX_ITEM_BYTES ||
      count.traits & PM_IS_ESTIMATE || c->fuel > PM_FUEL)
    return false;
  sorter s = {errand, base, .item_bytes = size.whole};
  uint32_t items = (uint32_t)count.whole;
  for (uint32_t i = 0; i < items; i++)
    s.order[i] = i;
  if (!merge_p(&s, 0, items))
    return false;
  c->irregular |= pm_varies(&count);
  pm_value spare = pm_pointer(pm_new_object(c, (pm_object){PM_OBJECT_STACK, .bytes = 1}), 0);
  for (uint32_t i = 0; i < items; i++)
    if (s.order[i] != i)
      pm_copy(c, item(&s, spare, i), item(&s, base, s.order[i]), size);
  for (uint32_t i = 0; i < items; i++)
    if (s.order[i] != i)
      pm_copy(c, item(&s, base, i), item(&s, spare, i), size);
  pm_clear_object(c, spare.object);
  return true;
}

static void sort(pm_errand *errand) {
  pm_counter *c = errand->c;
  pm_value base = pm_argument(errand, 0), count = pm_argument(errand, 1);
  pm_value size = pm_argument(errand, 2);
  if (sort_exactly_p(errand, base, count, size))
    return;
  double n = pm_plain_number(&count);
  pm_fill(c, base, pm_times(c, count, size), pm_unknown_value(PM_IS_DATA));
  pm_path *path = c->path, comparing = *path;
  comparing.weight *= fmax(1, n * log2(n) - 1.25 * n);
  comparing.doubts = pm_unite(&c->tables, pm_unite(&c->tables, path->doubts, count.doubts),
                              pm_gap_of_call(c, isnan(n) ? PM_GAP_TRIPS : PM_GAP_TYPICAL,
                                             "how often it compares depends on data"));
  c->path = &comparing;
  compare(errand, pm_blurred(base, PM_IS_DATA), pm_blurred(base, PM_IS_DATA));
  c->path = path;
}

const pm_effect pm_sorting_effects[] = {{"qsort qsort_r", sort, -1, -1}, {0}};
