/* What GCC made of the flags, attributes and pragmas that apply to one function.  Advice goes by
   these to tell what the compiler would do with a changed loop. */
#ifndef PM_IR_CODE_OPTIONS_H
#define PM_IR_CODE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum pm_vectoriser {
  PM_VECTORISES_NOTHING,
  PM_VECTORISES_WHOLE, /* only loops that need neither a remainder nor a check at run time */
  PM_VECTORISES_ALL,
} pm_vectoriser;

typedef struct pm_code_options {
  uint32_t gcc;            /* its major version; 0 if the options are unknown */
  bool optimises;          /* for speed or size; -Og does not */
  uint32_t vectoriser;     /* pm_vectoriser */
  uint32_t overlap_checks; /* the most pairs of arrays that it tests at run time */
  bool reorders;           /* floating-point reductions */
  bool contracts; /* a multiplication and an addition, where there is an instruction for it */
  bool sets_errno;
  bool ignores_traps; /* it may do floating-point operations that the source would skip */
  bool finite;        /* it takes no value to be infinite or a NaN */
  bool fast_math;     /* all of -ffast-math, for which the C library declares its vector routines */
  bool simd;          /* it heeds `omp simd` */
  bool peels;         /* it unrolls short loops even if the code grows, as at -O3 */
  bool unswitches;    /* it moves invariant tests out of loops, as at -O3 */
  /* The rest is for x86. */
  uint32_t x86_level;       /* 2 with SSE4.2, 3 with AVX2, 4 with AVX-512; 0 for less */
  uint32_t avx_bytes;       /* of the vectors that it prefers; 0 if it may not use AVX */
  const char *march, *tune; /* NULL for x86-64 and generic, and for a tune that equals MARCH */
} pm_code_options;

#endif
