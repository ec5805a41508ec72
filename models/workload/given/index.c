/* A statement is filed under one of its words: the one that has the fewest statements so far.  Of
   f1:n, f2:n, ... all but one go under their functions, so the code of f2 meets two of them. */
#include "workload/given/index.h"

#include "workload/given/expression.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct filed {
  uint32_t next;  /* 1 + the position of the one before it under the same word, or 0 */
  uint32_t count; /* under that word, up to this one */
  uint32_t first_word, end_word;
} filed;

typedef struct pm_size_index {
  const pm_size_inputs *owner;
  const char *last_symbol;
  PM_ARRAY(filed) statements;
  PM_ARRAY(uint64_t) words;
  pm_map latest;       /* a word -> 1 + the position of its last statement */
  pm_indices weighted; /* the lists that have weights */
} pm_size_index;

/* Stands for the words of a name that has none. */
static const uint64_t no_word = 0;

/* ---- Words ---- */

static void add_hash(pm_words *words, uint64_t hash) {
  if (pm_map_add(words->arena, &words->members, hash))
    *PM_PUSH(words->arena, words->hashes) = hash;
}

static bool letter_p(char c) {
  return isalnum((unsigned char)c) || c == '_' || (unsigned char)c > '~';
}

void pm_add_words(pm_words *words, const char *text) {
  while (text && *text) {
    uint64_t hash = PM_HASH_SEED;
    const char *start = text;
    for (; letter_p(*text); text++)
      hash = pm_hash_bytes(hash, &(char){(char)tolower((unsigned char)*text)}, 1);
    if (text > start)
      add_hash(words, hash);
    else
      text++;
  }
}

void pm_add_line_word(pm_words *words, uint32_t line) {
  add_hash(words, pm_hash_mix(0, line));
}

pm_words pm_words_of_size(pm_arena *arena, const pm_size_input *input) {
  pm_words words = {.arena = arena};
  const char *name = strchr(input->symbol, '@');
  const char *colon = name ? strrchr(name, ':') : NULL;
  pm_add_words(&words, input->function);
  if (colon && pm_located_size_p(input->symbol)) {
    pm_add_words(&words, pm_base_name(pm_copy_bytes(arena, name, (size_t)(colon - name))));
    pm_add_line_word(&words, pm_input_line(input));
  } else {
    pm_add_words(&words, name ? name : input->symbol);
  }
  if (!words.hashes.count)
    add_hash(&words, no_word);
  return words;
}

static bool has_all_p(const pm_words *words, const uint64_t *hashes, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (hashes[i] != no_word && !pm_map_get(&words->members, hashes[i]))
      return false;
  return true;
}

/* ---- The index ---- */

/* Returns how many statements of INPUTS its index holds; 0 if that is of a list since cut short. */
static uint32_t indexed(const pm_size_inputs *inputs) {
  uint32_t count = inputs->index ? inputs->index->statements.count : 0;
  return count && count <= inputs->count &&
                 inputs->at[count - 1].symbol == inputs->index->last_symbol
             ? count
             : 0;
}

static uint32_t count_under(const pm_size_index *index, uint64_t word) {
  uint32_t latest = pm_map_get(&index->latest, word);
  return latest && index->statements.at ? index->statements.at[latest - 1].count : 0;
}

static void file_statement(pm_arena *arena, pm_size_index *index, const pm_size_input *input) {
  pm_arena scratch = pm_arena_scratch(arena);
  pm_words words = pm_words_of_size(&scratch, input);
  uint32_t first_word = index->words.count;
  uint64_t rarest = no_word;
  PM_EACH(word, words.hashes) {
    *PM_PUSH(arena, index->words) = *word;
    if (word == words.hashes.at || count_under(index, *word) < count_under(index, rarest))
      rarest = *word;
  }
  pm_arena_release(&scratch);
  if (input->weights.count && input->values.count > 1)
    *PM_PUSH(arena, index->weighted) = index->statements.count;
  filed own = {pm_map_get(&index->latest, rarest), count_under(index, rarest) + 1, first_word,
               index->words.count};
  *PM_PUSH(arena, index->statements) = own;
  pm_map_set(arena, &index->latest, rarest, index->statements.count);
  index->last_symbol = input->symbol;
}

uint32_t pm_index_sizes(pm_arena *arena, pm_size_inputs *inputs) {
  uint32_t before = inputs->index && inputs->index->owner == inputs ? indexed(inputs) : 0;
  if (!before && inputs->count) {
    inputs->index = PM_NEW(arena, pm_size_index, 1);
    inputs->index->owner = inputs;
  }
  for (uint32_t i = before; i < inputs->count; i++)
    file_statement(arena, inputs->index, &inputs->at[i]);
  return before;
}

static void find_under(pm_arena *arena, const pm_size_index *index, uint64_t word,
                       const pm_words *words, pm_indices *found) {
  for (uint32_t number = pm_map_get(&index->latest, word); number;) {
    const filed *own = &index->statements.at[number - 1];
    if (has_all_p(words, index->words.at + own->first_word, own->end_word - own->first_word))
      *PM_PUSH(arena, *found) = number - 1;
    number = own->next;
  }
}

pm_indices pm_find_sizes(pm_arena *arena, const pm_size_inputs *inputs, const pm_words *words) {
  pm_indices found = {0};
  uint32_t count = indexed(inputs);
  if (count) {
    find_under(arena, inputs->index, no_word, words, &found);
    PM_EACH(word, words->hashes)
      if (*word != no_word)
        find_under(arena, inputs->index, *word, words, &found);
  }
  for (uint32_t i = count; i < inputs->count; i++) {
    pm_arena scratch = pm_arena_scratch(arena);
    pm_words own = pm_words_of_size(&scratch, &inputs->at[i]);
    if (has_all_p(words, own.hashes.at, own.hashes.count))
      *PM_PUSH(arena, found) = i;
    pm_arena_release(&scratch);
  }
  return found;
}

/* ---- Selecting ---- */

/* Statements are numbered through both lists. */
typedef struct selection {
  pm_arena *arena;
  pm_size_inputs lists[2];
  pm_indices chosen;
  pm_map taken, asked;       /* numbers of statements; hashes of operands */
  const pm_size_input *user; /* of the operands that are being chosen */
} selection;

static const pm_size_input *statement(const selection *s, uint32_t number) {
  return number < s->lists[0].count ? &s->lists[0].at[number]
                                    : &s->lists[1].at[number - s->lists[0].count];
}

static void choose(selection *s, const pm_words *words) {
  for (int list = 0; list < 2; list++) {
    pm_indices found = pm_find_sizes(s->arena, &s->lists[list], words);
    PM_EACH(position, found) {
      uint32_t number = *position + (list ? s->lists[0].count : 0);
      if (pm_map_add(s->arena, &s->taken, number))
        *PM_PUSH(s->arena, s->chosen) = number;
    }
  }
}

static bool choose_operand(void *context, const char *name, size_t length, double *value,
                           pm_error *error) {
  selection *s = context;
  pm_words words = {.arena = s->arena};
  uint64_t key =
      pm_hash_bytes(s->user->function ? pm_hash_string(s->user->function) : 0, name, length);
  (void)error;
  *value = NAN;
  if (!pm_map_add(s->arena, &s->asked, key))
    return true;
  pm_add_words(&words, pm_copy_bytes(s->arena, name, length));
  pm_add_words(&words, s->user->function);
  choose(s, &words);
  return true;
}

/* Chooses the statement NUMBER and its namesakes, and returns whether none of them replaces it. */
static bool choose_holding(selection *s, uint32_t number) {
  pm_words words = pm_words_of_size(s->arena, statement(s, number));
  choose(s, &words);
  PM_EACH(other, s->chosen)
    if (*other > number && pm_replaces_p(statement(s, *other), statement(s, number)))
      return false;
  return true;
}

/* The weights of all lists are those of the last that has any. */
static void choose_weights(selection *s) {
  for (int list = 1; list >= 0; list--) {
    const pm_size_inputs *inputs = &s->lists[list];
    uint32_t first = list ? s->lists[0].count : 0;
    uint32_t count = indexed(inputs);
    for (uint32_t i = inputs->count; i-- > count;)
      if (inputs->at[i].weights.count && inputs->at[i].values.count > 1 &&
          choose_holding(s, first + i))
        return;
    for (uint32_t i = count ? inputs->index->weighted.count : 0; i-- > 0;)
      if (choose_holding(s, first + inputs->index->weighted.at[i]))
        return;
  }
}

static int ascending(const void *a, const void *b) {
  uint32_t left = *(const uint32_t *)a;
  uint32_t right = *(const uint32_t *)b;
  return (left > right) - (left < right);
}

pm_size_inputs pm_select_sizes(pm_arena *arena, const pm_size_inputs *earlier,
                               const pm_size_inputs *later, const pm_words *words) {
  pm_arena scratch = pm_arena_scratch(arena);
  selection s = {.arena = &scratch, .lists = {*earlier, later ? *later : (pm_size_inputs){0}}};
  choose_weights(&s);
  choose(&s, words);
  for (uint32_t i = 0; i < s.chosen.count; i++) {
    s.user = statement(&s, s.chosen.at[i]);
    if (s.user->text && !pm_starts_with(s.user->symbol, PM_SAME))
      pm_evaluate(s.user->text, choose_operand, &s, &(double){0}, &(pm_error){{0}});
  }
  if (s.chosen.count)
    qsort(s.chosen.at, s.chosen.count, sizeof *s.chosen.at, ascending);
  pm_size_inputs selected = {0};
  PM_EACH(number, s.chosen)
    *PM_PUSH(arena, selected) = *statement(&s, *number);
  pm_arena_release(&scratch);
  return selected;
}
