/* Arithmetic on sizes: numbers, names, + - * / and parentheses. */
#ifndef PM_WORKLOAD_GIVEN_EXPRESSION_H
#define PM_WORKLOAD_GIVEN_EXPRESSION_H

#include "base/text.h"

/* Finds the value of the LENGTH bytes at NAME, or sets the error. */
typedef bool pm_lookup(void *context, const char *name, size_t length, double *value,
                       pm_error *error);

/* Evaluates TEXT.  Without LOOKUP it only checks the syntax, and a name makes the value NaN. */
bool pm_evaluate(const char *text, pm_lookup *lookup, void *context, double *value,
                 pm_error *error);

#endif
