#include "isa.h"

#if defined(TARGET_64BIT) && defined(ix86_arch_string)

const char *const pm_target_isa = "x86-64";

pm_syntax pm_target_syntax() {
  return ix86_asm_dialect == ASM_INTEL ? PM_SYNTAX_INTEL : PM_SYNTAX_ATT;
}

const char *pm_target_cpu(pm_arena *, int choice) {
  return choice ? ix86_arch_string : ix86_tune_string;
}

#elif defined(aarch64_cpu_string)

const char *const pm_target_isa = "aarch64";

pm_syntax pm_target_syntax() {
  return PM_SYNTAX_AARCH64;
}

const char *pm_target_cpu(pm_arena *arena, int choice) {
  const char *name = choice ? aarch64_cpu_string : aarch64_tune_string;
  return name ? pm_copy_bytes(arena, name, strcspn(name, "+")) : nullptr;
}

#else
#error "perfmodel supports compilers for x86-64 and aarch64"
#endif
