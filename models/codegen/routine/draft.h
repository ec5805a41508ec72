/* Generated code is first a draft: lines without indentation, with marks for names.

       $12     the variable of node 12
       $tile   a name of the generator's; it gives way to the source's names

   Nothing from a note reaches a draft but through these marks or the functions below, so no name
   can be more than a name. */
#ifndef PM_CODEGEN_ROUTINE_DRAFT_H
#define PM_CODEGEN_ROUTINE_DRAFT_H

#include "codegen/routine/routine.h"

/* Adds a line to DRAFT. */
#define PM_LINE(draft, ...) (pm_text_format((draft), __VA_ARGS__), pm_text_add((draft), "\n"))

/* Returns NAME as an identifier that means nothing to C, C++, CUDA or the generated code. */
const char *pm_identifier(pm_arena *arena, const char *name);
/* Returns TEXT without what could end a comment or a string. */
const char *pm_harmless_text(pm_arena *arena, const char *text);

/* Whether DRAFT has MARK, such as "$tile", as a whole word. */
bool pm_mentions_p(const char *draft, const char *mark);
/* Returns the nodes whose variables DRAFT has: numbers before pointers, and then by name. */
pm_indices pm_mentioned_nodes(const pm_routine *routine, const char *draft);
/* Likewise, but only the symbols that no thread has to itself. */
pm_indices pm_mentioned_symbols(const pm_routine *routine, const char *draft);

/* Returns the source's name for the array that POINTER leads into, or "array". */
const char *pm_array_name(const pm_routine *routine, pm_ref pointer);

/* Returns the identifier of the source's variable that PHI is, or of its first value. */
const char *pm_variable_name(const pm_routine *routine, pm_ref phi);

/* Returns DRAFT with names for its marks. */
const char *pm_with_names(const pm_routine *routine, const char *draft);
/* Returns LINES indented, and with the long ones broken. */
const char *pm_indented(pm_arena *arena, const char *lines);
/* Does both. */
const char *pm_finish_draft(const pm_routine *routine, const char *draft);

#endif
