/* The library functions that the models know by name, and what a call may do to memory. */
#ifndef PM_IR_CALLS_H
#define PM_IR_CALLS_H

#include "ir/facts.h"

enum pm_call_trait {
  PM_CALL_MATHS = 1 << 0,    /* it computes a number from numbers, and may set errno */
  PM_CALL_SIGNGAM = 1 << 1,  /* it also sets that variable */
  PM_CALL_PORTABLE = 1 << 2, /* C and CUDA both have it, for double and float */
  PM_CALL_POSITIVE = 1 << 3, /* programs make sure that its first argument is not negative */
  /* What it computes, where that is not a general function such as sin. */
  PM_CALL_SQRT = 1 << 4,
  PM_CALL_FMA = 1 << 5,
  PM_CALL_MIN = 1 << 6,
  PM_CALL_MAX = 1 << 7,
  PM_CALL_TRIVIAL = 1 << 8, /* a comparison, a rounding or a sign */
  PM_CALL_PRODUCT = 1 << 9,
  PM_CALL_QUOTIENT = 1 << 10,
  PM_CALL_POWER = 1 << 11,
  /* It writes c bytes to a: those at b, or the byte b. */
  PM_CALL_COPIES = 1 << 12,
  PM_CALL_FILLS = 1 << 13,
  PM_CALL_BLOCK = PM_CALL_COPIES | PM_CALL_FILLS,
  PM_CALL_HINT = 1 << 14, /* it changes nothing that the program can see */
};

/* Returns the pm_call_trait bits of the function NAME, in any precision; 0 for any other, or NULL.
   A program may have its own function of such a name, so this is for estimates. */
uint32_t pm_library_traits(const char *name);
/* Likewise if NODE calls a function that GCC knows to be the library's; else 0. */
uint32_t pm_call_traits(const pm_node *node);

/* Whether the call NODE changes no memory but errno. */
bool pm_harmless_call_p(const pm_node *node);
/* Whether NODE is a call to memcpy, memmove or memset, checked or not. */
bool pm_block_call_p(const pm_node *node);
/* Returns the bytes that such a call moves, if NEST has them as a small constant; else 0. */
uint32_t pm_fixed_block_bytes(const pm_nest *nest, const pm_node *node);
/* Whether NAME is that of an atomic operation which reads and writes, and of one that compares. */
bool pm_atomic_update_p(const char *name);
bool pm_atomic_swap_p(const char *name);
/* Whether NAME is a routine of OpenMP's library that hands out iterations or waits for a team. */
bool pm_team_call_p(const char *name);
/* Whether NAME enters or leaves a critical section of OpenMP, and whether it enters one. */
bool pm_lock_call_p(const char *name);
bool pm_takes_lock_p(const char *name);
/* Whether NODE is a store, inline assembly, or a call that is not harmless. */
bool pm_changes_memory_p(const pm_node *node);

#endif
