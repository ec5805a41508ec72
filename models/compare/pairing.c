/* Finds each loop of one build in another, without using its line.

   Loops are grouped by a key, which each round loosens: the path, function, callers and symbol;
   the same with the file's name for its path; the function and callers; the function's plain name;
   and at last, for a renamed function, the file's name.  A stripped loop goes by its file and
   function, then by its file.  A group that still has the same kinds of loop in the same order is
   paired in that order.  In any other, loops with equal predictions are paired first, and then the
   rest, the most alike first.  Likeness is 4 times the share of arrays that two loops have in
   common, plus 2 for equal strides, 2 for equal stores, 1 for equal depth and 0.5 for equal flops,
   less the distance between their places in the group, which is below 1.

   For example, `a[i] = b[i]` has become `a[i] = b[i] + c[i]` in the same place.  The two share two
   arrays of three, their stores and their depth, so the likeness is 2.67 + 2 + 1 = 5.67.

   Limits: arrays go by name, so a loop whose function and arrays were all renamed is not found. */
#include "compare/compare.h"

#include <math.h>

enum { BY_PATH, BY_FILE, BY_CALLERS, BY_NAME, BY_CONTENT, ROUNDS };
typedef enum method { IN_ORDER, EQUAL, ALIKE, METHODS } method;
/* A loop is compared with those so near its own place in the group. */
enum { MAX_SHIFT = 64 };

/* Unless a group has as many loops as before, a pair must share this much of their arrays. */
static const double least_overlap = 1.0 / 3;

typedef struct item {
  const pm_row *row;
  uint32_t position;
  uint64_t arrays;  /* a bit for the name of each, inner loops included */
  uint64_t written; /* the same for those that its own body writes */
  uint64_t shape;   /* of its place in the nest, and the arrays and strides of its own body */
  uint64_t content; /* equal for loops that no user could tell apart */
  uint64_t key;
  bool paired;
} item;

typedef PM_ARRAY(item) items;

typedef struct pair {
  item *old, *new;
  double likeness;
} pair;

static uint64_t mix_number(uint64_t hash, double number) {
  return isnan(number) ? hash : pm_hash_bytes(hash, &number, sizeof number);
}

static items items_of(pm_arena *arena, const pm_rows *rows) {
  items all = {PM_NEW(arena, item, rows->count), rows->count, rows->count};
  for (uint32_t i = rows->count; i-- > 0;) {
    item *own = &all.at[i];
    const pm_row *row = own->row = &rows->at[i];
    own->position = i;
    PM_EACH(access, row->loop->accesses) {
      uint64_t name = pm_hash_string(access->array ? access->array : "");
      own->arrays |= UINT64_C(1) << name % 61;
      own->written |= (uint64_t)access->write << name % 61;
      own->shape += access->stride ? pm_hash_mix(name, pm_hash_string(access->stride))
                                   : mix_number(name, access->stride_bytes);
    }
    own->shape = pm_hash_mix(pm_hash_mix(own->shape, own->arrays), row->loop->depth);
    own->content = mix_number(own->shape, row->loop->cycles);
    own->content = mix_number(own->content, row->loop->flops);
    if (row->loop->by_level.count)
      own->content = mix_number(own->content, row->loop->by_level.at[0]);
    if (row->outer)
      own[row->outer - row->loop].arrays |= own->arrays;
  }
  return all;
}

static uint64_t key_of(pm_arena *arena, const item *own, int round, pm_demangler *demangle) {
  const pm_place *place = &own->row->loop->place;
  uint64_t file = pm_hash_string(round == BY_PATH ? place->file : pm_base_name(place->file));
  if (own->row->stored->stripped)
    return round == BY_PATH ? pm_hash_mix(file, pm_hash_string(place->function)) : file;
  if (round == BY_CONTENT)
    return pm_hash_mix(pm_hash_mix(file, own->arrays), own->row->loop->depth);
  if (round == BY_NAME)
    return pm_hash_string(demangle(arena, place->function, false));
  uint64_t key = pm_hash_string(place->function);
  PM_EACH(frame, place->inlined_into)
    key = pm_hash_mix(key, pm_hash_string(frame->function));
  if (round == BY_CALLERS)
    return key;
  return pm_hash_mix(pm_hash_mix(key, file), pm_hash_string(own->row->stored->record.symbol));
}

static int by_key_and_line(const void *left, const void *right) {
  const item *a = left;
  const item *b = right;
  if (a->key != b->key)
    return a->key < b->key ? -1 : 1;
  if (a->row->loop->place.line != b->row->loop->place.line)
    return a->row->loop->place.line < b->row->loop->place.line ? -1 : 1;
  return a->position < b->position ? -1 : 1;
}

/* Drops the paired ones of ALL, and sorts the rest into the groups of ROUND. */
static void regroup(pm_arena *arena, items *all, int round, bool by_content,
                    pm_demangler *demangle) {
  uint32_t kept = 0;
  PM_EACH(own, *all)
    if (!own->paired) {
      own->key = pm_hash_mix(key_of(arena, own, round, demangle), by_content ? own->content : 0);
      all->at[kept++] = *own;
    }
  all->count = kept;
  PM_SORT(*all, by_key_and_line);
}

static void join(item *old, item *new, uint32_t *partners) {
  if (old->paired || new->paired)
    return;
  old->paired = new->paired = true;
  partners[new->position] = old->position + 1;
}

static double overlap_of(const item *a, const item *b) {
  int all = __builtin_popcountll(a->arrays | b->arrays);
  return all ? (double)__builtin_popcountll(a->arrays & b->arrays) / all : 1;
}

/* What a loop writes tells more of its purpose than how much it computes. */
static double likeness_of(const item *a, const item *b) {
  const pm_prediction *before = a->row->loop;
  const pm_prediction *after = b->row->loop;
  return 4 * overlap_of(a, b) + 2 * (a->shape == b->shape) + 2 * (a->written == b->written) +
         (before->depth == after->depth) + 0.5 * (before->flops == after->flops);
}

static int most_alike_first(const void *left, const void *right) {
  const pair *a = left;
  const pair *b = right;
  if (a->likeness != b->likeness)
    return a->likeness > b->likeness ? -1 : 1;
  return a->new != b->new ? (a->new < b->new ? -1 : 1) : (a->old < b->old ? -1 : 1);
}

static void pair_alike(const pm_arena *arena, items old, items new, uint32_t *partners) {
  pm_arena scratch = pm_arena_scratch(arena);
  PM_ARRAY(pair) pairs = {0};
  for (uint32_t n = 0; n < new.count; n++) {
    uint32_t middle = (uint32_t)((uint64_t)n * old.count / new.count);
    for (uint32_t o = middle > MAX_SHIFT ? middle - MAX_SHIFT : 0;
         o < old.count && o <= middle + MAX_SHIFT; o++) {
      const pm_prediction *before = old.at[o].row->loop;
      const pm_prediction *after = new.at[n].row->loop;
      double overlap = overlap_of(&old.at[o], &new.at[n]);
      if (before->outer != after->outer || (old.count != new.count &&overlap < least_overlap))
        continue;
      double shift = fabs((o + 0.5) / old.count - (n + 0.5) / new.count);
      *PM_PUSH(&scratch, pairs) =
          (pair){&old.at[o], &new.at[n], likeness_of(&old.at[o], &new.at[n]) - shift};
    }
  }
  PM_SORT(pairs, most_alike_first);
  PM_EACH(best, pairs)
    join(best->old, best->new, partners);
  pm_arena_release(&scratch);
}

/* Takes from the front of REST, which is sorted, all up to KEY, and returns those that have it. */
static items take_group(items *rest, uint64_t key) {
  items group = {rest->at, 0, 0};
  for (; rest->count && rest->at->key <= key; rest->at++, rest->count--)
    if (rest->at->key < key)
      group.at++;
    else
      group.count++;
  return group;
}

/* Loops that have only changed places are left to be paired as equals. */
static bool same_order_p(items old, items new) {
  uint64_t contents = 0;
  for (uint32_t i = 0; old.count == new.count &&i < old.count; i++) {
    if (old.at[i].shape != new.at[i].shape)
      return false;
    contents += old.at[i].content - new.at[i].content;
  }
  return contents != 0;
}

static void pair_groups(pm_arena *arena, items old, items new, method how, uint32_t *partners) {
  while (new.count) {
    items before = take_group(&old, new.at->key);
    items after = take_group(&new, new.at->key);
    bool in_turn = how == EQUAL || (how == IN_ORDER && same_order_p(before, after));
    for (uint32_t i = 0; in_turn && i < before.count && i < after.count; i++)
      join(&before.at[i], &after.at[i], partners);
    if (how == ALIKE)
      pair_alike(arena, before, after, partners);
  }
}

uint32_t *pm_match_rows(pm_arena *arena, const pm_rows *old, const pm_rows *new,
                        pm_demangler *demangle) {
  uint32_t *partners = PM_NEW(arena, uint32_t, new->count);
  items before = items_of(arena, old);
  items after = items_of(arena, new);
  for (int round = 0; round < ROUNDS; round++)
    for (method how = IN_ORDER; how < METHODS; how++) {
      regroup(arena, &before, round, how == EQUAL, demangle);
      regroup(arena, &after, round, how == EQUAL, demangle);
      pair_groups(arena, before, after, how, partners);
    }
  return partners;
}
