/* Finds the instructions that a kernel spends its time in. */
#ifndef TIMED_PROFILE_H
#define TIMED_PROFILE_H

#include "cases.h"

/* Runs ONE for some milliseconds, and prints a line of the places at which a timer interrupted it,
   in bytes from the start of its library. */
bool timed_print_profile(const timed_case *one, pm_error *error);

#endif
