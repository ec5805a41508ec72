/* Internal to advice/: what the compiler would do with a changed loop, going by its flags. */
#ifndef PM_ADVICE_CHANGE_TOOLCHAIN_H
#define PM_ADVICE_CHANGE_TOOLCHAIN_H

#include "advice/advice.h"
#include "ir/code_options.h"

/* The instructions that code is made of. */
typedef struct pm_dialect {
  bool x86;
  bool three_operands; /* AVX, or Arm */
  bool fma;
  uint32_t vector_bytes;
} pm_dialect;

typedef struct pm_toolchain {
  long version; /* of GCC, the major one; 0 if unknown */
  bool optimises;
  pm_vectoriser vectoriser;
  unsigned long overlap_checks; /* the most pairs of arrays that it tests at run time */
  bool reorders;                /* floating-point reductions */
  bool contracts; /* a multiplication and an addition, where there is an instruction for it */
  bool sets_errno;
  pm_dialect dialect;
} pm_toolchain;

pm_toolchain pm_toolchain_of(const pm_advice_request *request);

/* Whether FLAGS, which may be NULL, has the word FLAG. */
bool pm_has_flag_p(const char *flags, const char *flag);

#endif
