/* Lists of the conditions on which loops are parallel, and their wording. */
#include "dependence/ranges.h"

/* Past this, one pair stands for all further ones in the wording. */
enum { MAX_NAMED_OVERLAPS = 256 };

static void add_overlap(pm_arena *arena, pm_conditions *all, const pm_pointer_pair *overlap) {
  PM_EACH(known, all->overlaps)
    if ((pm_equal(known->first, overlap->first) && pm_equal(known->second, overlap->second)) ||
        (pm_equal(known->first, overlap->second) && pm_equal(known->second, overlap->first)))
      return;
  if (all->overlaps.count <= MAX_NAMED_OVERLAPS)
    *PM_PUSH(arena, all->overlaps) = all->overlaps.count < MAX_NAMED_OVERLAPS
                                         ? *overlap
                                         : (pm_pointer_pair){overlap->first, "the other arrays"};
}

static double constant_of(const pm_poly *poly, uint32_t *others) {
  bool has = poly->count && !poly->terms[poly->count - 1].atoms[0];
  *others = poly->count - has;
  return has ? poly->terms[poly->count - 1].coefficient : 0;
}

/* Of two conditions that differ by a constant, the stricter is kept. */
static void add_size(pm_arena *arena, pm_conditions *all, const pm_size_condition *condition) {
  uint32_t count;
  double constant = constant_of(condition->slack, &count);
  PM_EACH(known, all->sizes) {
    uint32_t same = 0;
    uint32_t others;
    double known_constant = constant_of(known->slack, &others);
    while (others == count && same < count &&
           pm_term_hash(&known->slack->terms[same]) == pm_term_hash(&condition->slack->terms[same]))
      same++;
    if (others != count || same < count)
      continue;
    if (constant < known_constant || (constant == known_constant && condition->evident))
      *known = *condition;
    return;
  }
  *PM_PUSH(arena, all->sizes) = *condition;
}

void pm_add_conditions(pm_arena *arena, pm_conditions *all, const pm_conditions *more) {
  PM_EACH(overlap, more->overlaps)
    add_overlap(arena, all, overlap);
  PM_EACH(condition, more->sizes)
    add_size(arena, all, condition);
}

static void add_name(pm_arena *arena, pm_strings *names, const char *name) {
  if (pm_find_name(names->at, names->count, name) < 0)
    *PM_PUSH(arena, *names) = name;
}

static const char *listed(pm_arena *arena, const pm_strings *names) {
  pm_text text = {.arena = arena};
  for (uint32_t i = 0; i < names->count; i++) {
    pm_text_separate(&text, i + 1 == names->count ? " and " : ", ");
    pm_text_add(&text, names->at[i]);
  }
  return pm_text_string(&text);
}

const char *pm_size_condition_text(pm_arena *arena, const pm_algebra *algebra,
                                   const pm_poly *slack) {
  pm_text text = {.arena = arena};
  for (int negative = 0; negative <= 1; negative++) {
    pm_poly *side = pm_alloc(arena, 1, sizeof *side + slack->count * sizeof(pm_term));
    for (const pm_term *term = slack->terms; term < slack->terms + slack->count; term++)
      if ((term->coefficient < 0) == negative) {
        side->terms[side->count] = *term;
        side->terms[side->count++].coefficient *= negative ? -1 : 1;
      }
    pm_text_add(&text, negative ? " >= " : "");
    pm_poly_print(algebra, side, &text);
  }
  return pm_text_string(&text);
}

pm_strings pm_condition_texts(pm_arena *arena, const pm_algebra *algebra,
                              const pm_conditions *conditions) {
  pm_strings texts = {0};
  pm_strings arrays = {0};
  pm_strings tables = {0};
  PM_EACH(overlap, conditions->overlaps) {
    bool rows = !overlap->second || pm_equal(overlap->first, overlap->second);
    add_name(arena, rows ? &tables : &arrays, overlap->first);
    if (!rows)
      add_name(arena, &arrays, overlap->second);
  }
  if (arrays.count)
    *PM_PUSH(arena, texts) = pm_format(arena, "%s do not overlap", listed(arena, &arrays));
  if (tables.count)
    *PM_PUSH(arena, texts) =
        pm_format(arena, "the rows of %s do not overlap", listed(arena, &tables));
  PM_EACH(condition, conditions->sizes)
    if (!condition->evident)
      *PM_PUSH(arena, texts) = pm_size_condition_text(arena, algebra, condition->slack);
  return texts;
}
