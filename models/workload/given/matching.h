/* Decides which symbols and loops a statement of the user's is meant for. */
#ifndef PM_WORKLOAD_GIVEN_MATCHING_H
#define PM_WORKLOAD_GIVEN_MATCHING_H

#include "ir/facts.h"
#include "workload/given/index.h"
#include "workload/given/inputs.h"

/* How far the code of a branch may lie below the line that the user gives for it. */
enum { PM_MAX_LINES_BELOW = 3 };

/* Whether LOOP is in the file of an INPUT that has a FILE:LINE. */
bool pm_input_names_file_p(const pm_size_input *input, const pm_loop *loop);
/* Whether INPUT gives the trip count of LOOP, or the symbol NAME within NEST. */
bool pm_input_names_loop_p(const pm_size_input *input, const pm_loop *loop);
bool pm_input_names_symbol_p(const pm_size_input *input, const pm_nest *nest, const char *name);
/* Returns the one of INPUTS that decides the symbol NAME within NEST, or NULL. */
const pm_size_input *pm_input_for_symbol(const pm_size_inputs *inputs, const pm_nest *nest,
                                         const char *name);

/* Adds every word by which a statement can apply to NEST. */
void pm_add_nest_words(pm_words *words, const pm_nest *nest);
/* Returns INPUTS with only the statements that may matter to NEST.  The models go through all that
   they are given, for each symbol and loop. */
const pm_inputs *pm_inputs_for_nest(pm_arena *arena, const pm_inputs *inputs, const pm_nest *nest);

#endif
