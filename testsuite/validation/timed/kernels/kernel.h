/* The loops that `make validate` times: a file for each family, a function for each loop.

   A kernel has one innermost loop, and keeps its data finite and normal however often it is called.
   Every third kernel of a file is set aside from tuning, so add new ones at the end.

   A comment that opens with @ says how to call the kernel after it.  Its clauses are separated by
   semicolons.  Their expressions are Python, in the earlier parameters and in x, which grows until
   the data has the wanted size.

     n = 2 * x        a scalar parameter; n is x unless it is given
     a[m][n]          an array's extents; else those of its declaration, of `all[...]`, or [n]
     iterations m*n   of the innermost loop in one call; else n
     touches 64 * n   the bytes of the cache lines in use, where that is not all of the arrays
     conflicts        rows may be a multiple of 4 KiB apart, which is otherwise avoided

   pow2(x) is the largest power of two up to x.  few(x, least) is the outer extent of a cubic nest:
   x while that is cheap, and down to LEAST as x grows.

   Data is pseudo-random: reals in [1, 2), signed integers in [0, 1024), and unsigned ones with any
   bits.  A struct has no padding, and is filled as if all members had the type of its first. */
#ifndef TIMED_KERNEL_H
#define TIMED_KERNEL_H

#include <math.h>
#include <stdint.h>

#define KERNEL __attribute__((noinline))

#endif
