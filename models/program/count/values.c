#include "program/count/values.h"

#include <math.h>
#include <string.h>

/* Of a larger set, the earliest are kept: a program reads its parameters first. */
enum { MAX_SET = 48 };

void pm_start_value_tables(pm_value_tables *tables, pm_arena *arena) {
  *tables = (pm_value_tables){.arena = arena};
  PM_PUSH(arena, tables->sets);
}

const pm_slope *pm_slope_of(pm_value_tables *tables, uint32_t depth, double step,
                            const pm_slope *outer) {
  if (step == 0)
    return outer;
  uint64_t bits;
  memcpy(&bits, &step, sizeof bits);
  uint64_t key = pm_scramble(bits) ^ pm_scramble((uintptr_t)outer << 5 | depth) >> 1;
  const pm_slope *const *known = PM_FIND(tables->slopes, key);
  if (known)
    return *known;
  pm_slope *made = PM_NEW(tables->arena, pm_slope, 1);
  *made = (pm_slope){depth, step, outer};
  return *PM_INSERT(tables->arena, tables->slopes, key) = made;
}

const pm_slope *pm_mix_slopes(pm_value_tables *tables, const pm_slope *a, double scale_a,
                              const pm_slope *b, double scale_b) {
  if (!b && (!a || scale_a == 1))
    return a;
  if (!a && scale_b == 1)
    return b;
  bool has_a = a && (!b || a->depth >= b->depth), has_b = b && (!a || b->depth >= a->depth);
  return pm_slope_of(
      tables, has_a ? a->depth : b->depth,
      (has_a ? scale_a * a->step : 0) + (has_b ? scale_b * b->step : 0),
      pm_mix_slopes(tables, has_a ? a->outer : a, scale_a, has_b ? b->outer : b, scale_b));
}

static uint32_t file_set(pm_value_tables *tables, const uint32_t *members, uint32_t count) {
  uint64_t key = pm_hash_bytes(PM_HASH_SEED, members, count * sizeof *members);
  if (!PM_FIND(tables->sets, key)) {
    uint32_t *copy = memcpy(PM_NEW(tables->arena, uint32_t, count), members, count * sizeof *copy);
    *PM_INSERT(tables->arena, tables->sets, key) = (pm_indices){copy, count, count};
  }
  return pm_map_get(&tables->sets.numbers, key) - 1;
}

uint32_t pm_set_of(pm_value_tables *tables, uint32_t member) {
  return file_set(tables, &member, 1);
}

uint32_t pm_merge_sets(pm_value_tables *tables, uint32_t a, uint32_t b) {
  uint64_t key = a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
  uint32_t known = pm_map_get(&tables->unions, key);
  if (known)
    return known;
  pm_indices x = tables->sets.at[a], y = tables->sets.at[b];
  uint32_t members[MAX_SET], count = 0;
  for (uint32_t i = 0, j = 0; count < MAX_SET && (i < x.count || j < y.count);) {
    uint32_t least = j == y.count || (i < x.count && x.at[i] < y.at[j]) ? x.at[i] : y.at[j];
    i += i < x.count && x.at[i] == least;
    j += j < y.count && y.at[j] == least;
    members[count++] = least;
  }
  known = file_set(tables, members, count);
  pm_map_set(tables->arena, &tables->unions, key, known);
  return known;
}

pm_value pm_blurred(pm_value value, uint16_t traits) {
  return (pm_value){.object = value.object,
                    .doubts = value.doubts,
                    .traits = (value.traits & PM_INHERITED) | traits,
                    .kind = PM_UNKNOWN};
}

int64_t pm_wrapped(int64_t whole, pm_type type) {
  uint32_t bytes = PM_TYPE_BYTES(type);
  if (PM_TYPE_KIND(type) == PM_BOOL)
    return whole & 1;
  if (!bytes || bytes >= sizeof whole)
    return whole;
  uint64_t sign = UINT64_C(1) << (8 * bytes - 1), low = (uint64_t)whole & (2 * sign - 1);
  return (int64_t)(PM_TYPE_KIND(type) == PM_INT ? (low ^ sign) - sign : low);
}

double pm_signed_amount(const pm_value *value, pm_type type) {
  return value->kind == PM_REAL
             ? value->real
             : (double)pm_wrapped(value->whole, PM_TYPE(PM_INT, PM_TYPE_BYTES(type)));
}

int64_t pm_nearest_whole(double amount) {
  return llround(fmax(-0x1p62, fmin(0x1p62, amount)));
}

pm_value pm_constant(pm_type type, int64_t stored) {
  pm_kind kind = PM_TYPE_KIND(type);
  pm_value value = kind == PM_FLOAT     ? pm_real(pm_unpack_real(stored))
                   : kind == PM_COMPLEX ? pm_unknown_value(PM_IS_DATA)
                                        : pm_int(stored);
  value.traits |= PM_IS_LITERAL;
  return value;
}
