/* Takes the facts of the current function's nests, and follows their loops through the optimiser.
 */
#ifndef PM_GCC_GIMPLE_SNAPSHOT_H
#define PM_GCC_GIMPLE_SNAPSHOT_H

#include "gcc/common/body.h"
#include "gcc/gimple/lower.h"

/* snapshot.cc */
/* Sets the facts in pm_state, which has none yet. */
void pm_take_snapshot();

/* lineage.cc */
/* Starts to watch the compiler's operations on the control-flow graph. */
void pm_watch_loops();

/* To be called before each pass runs on a function with loops. */
void pm_follow_loops(const opt_pass *next);

/* interchange.cc */
/* To be called before and after the pass. */
void pm_note_strides();
void pm_find_interchanges();

/* refusals.cc */
/* To be called before the vectoriser's pass. */
void pm_listen_to_vectoriser();
/* To be called before every pass, whatever has failed.  Returns whether it was listening. */
bool pm_stop_listening();
/* Sets pm_loop.refusal from what it has heard. */
void pm_read_refusals();

/* complaints.cc */
/* Whether the vectoriser's TEXT ends its analysis of a loop for one size of vector. */
bool pm_concludes_p(const char *text);
/* Returns why it has refused the loop at PLACE, going by TEXT, which may be NULL and is cut up. */
pm_refusal pm_read_complaints(const pm_place &place, char *text);

/* surroundings.cc */
/* Sets pm_nest.results.  EXITS has the EXIT node of each exit of BODY. */
void pm_record_results(pm_arena *arena, pm_lowerer *lowerer, const pm_body *body,
                       const pm_ref *exits);

/* Sets pm_nest.entered. */
void pm_record_entry_test(pm_lowerer *lowerer, const pm_body *body);

/* adjoining.cc */
/* Whether SECOND starts where FIRST ends, with no branch, store or call between them, and uses no
   value that FIRST computes. */
bool pm_adjoins_p(const pm_body *first, const pm_body *second);

#endif
