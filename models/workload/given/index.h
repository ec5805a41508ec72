/* Finds the few statements of a long list that may be about one piece of code.

   The words of a statement are the identifiers in its function and its symbol, in any case, or the
   line and those in the base name of its file.  It can apply only to code that has them all. */
#ifndef PM_WORKLOAD_GIVEN_INDEX_H
#define PM_WORKLOAD_GIVEN_INDEX_H

#include "base/map.h"
#include "workload/given/input.h"

/* A set of words.  Set ARENA and zero the rest. */
typedef struct pm_words {
  pm_arena *arena;
  PM_ARRAY(uint64_t) hashes;
  pm_map members;
} pm_words;

/* TEXT may be NULL. */
void pm_add_words(pm_words *words, const char *text);
void pm_add_line_word(pm_words *words, uint32_t line);

/* Gives INPUTS an index in ARENA, or adds its new statements to the one that it has.  Returns how
   many had been in it.  A copy of INPUTS shares the index, and may grow. */
uint32_t pm_index_sizes(pm_arena *arena, pm_size_inputs *inputs);

/* Returns the positions, in no order, of the statements of INPUTS that have none but WORDS.  Those
   that are not in an index are searched one by one. */
pm_indices pm_find_sizes(pm_arena *arena, const pm_size_inputs *inputs, const pm_words *words);

/* Returns those statements of the list EARLIER and then of LATER, which may be NULL, in their
   order, with all that decides their values: the operands of expressions, and the weights of cases.
 */
pm_size_inputs pm_select_sizes(pm_arena *arena, const pm_size_inputs *earlier,
                               const pm_size_inputs *later, const pm_words *words);

/* Returns the words of INPUT. */
pm_words pm_words_of_size(pm_arena *arena, const pm_size_input *input);

#endif
