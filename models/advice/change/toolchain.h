/* Internal to advice/: what the compiler would do with a changed loop. */
#ifndef PM_ADVICE_CHANGE_TOOLCHAIN_H
#define PM_ADVICE_CHANGE_TOOLCHAIN_H

#include "advice/change/request.h"

/* The instructions that code is made of. */
typedef struct pm_dialect {
  bool x86;
  bool three_operands; /* AVX, or Arm */
  bool fma;
  uint32_t vector_bytes;
} pm_dialect;

typedef struct pm_toolchain {
  bool optimises;
  pm_vectoriser vectoriser;
  uint32_t overlap_checks;
  bool reorders, sets_errno;
  pm_dialect dialect;
} pm_toolchain;

pm_toolchain pm_toolchain_of(const pm_advice_request *request);

#endif
