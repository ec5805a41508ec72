/* Internal to advice/: the forms of the instructions that a body is assembled from. */
#ifndef PM_ADVICE_CHANGE_FORMS_H
#define PM_ADVICE_CHANGE_FORMS_H

#include "advice/change/recode.h"

/* The elements that an instruction works on. */
typedef struct pm_operands {
  const pm_dialect *dialect;
  uint32_t bytes;
  bool packed;
} pm_operands;

/* Returns one that costs what is typical of its class. */
static inline pm_form pm_typical_form(pm_class kind) {
  return (pm_form){.text = "(typical)", .kind = kind};
}

/* Returns the floating-point operation NAME, such as "add", on so many SOURCES. */
pm_form pm_arithmetic_form(pm_arena *arena, pm_operands on, pm_class kind, const char *name,
                           uint32_t sources, bool from_memory);
/* Returns a load or a store, of a GENERAL register or another. */
pm_form pm_move_form(pm_arena *arena, pm_operands on, bool general, bool store);
/* Returns a load or a store of some lanes of a vector. */
pm_form pm_masked_form(pm_arena *arena, pm_operands on, bool store);
/* Returns a call to the function NAME of so many ARGUMENTS, or to its variant for vectors. */
pm_form pm_call_form(pm_arena *arena, pm_operands on, const char *name, uint32_t arguments);

#endif
