/* How the measuring program calls a kernel.  The script generates a caller for each. */
#ifndef TIMED_CALL_H
#define TIMED_CALL_H

#include <stdint.h>

typedef union timed_argument {
  double value; /* of a scalar, whatever its type */
  void *array;
} timed_argument;

/* Calls the kernel CALLS times. */
typedef void timed_caller(const timed_argument *arguments, uint64_t calls);

#endif
