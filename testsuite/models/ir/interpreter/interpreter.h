/* Runs a nest from its stored facts alone. */
#ifndef INTERPRETER_H
#define INTERPRETER_H

#include "ir/facts.h"

/* Integers and pointers are kept extended to 64 bits as their type says. */
typedef union value {
  int64_t integer;
  double real;
} value;

typedef struct binding {
  const char *name;
  value value;
} binding;

/* Runs NEST with the symbols in BINDINGS, which end with one without a name. */
bool interpret(pm_arena *arena, const pm_nest *nest, const binding *bindings, pm_error *error);

#endif
