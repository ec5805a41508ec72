/* The compiler that has loaded a plugin, as far as C can tell without its headers. */
#ifndef PM_LOADER_COMPILER_H
#define PM_LOADER_COMPILER_H

#include <dlfcn.h>

/* The start of GCC's struct plugin_gcc_version, which has not changed since plugins began. */
typedef struct pm_gcc_version {
  const char *basever, *datestamp;
} pm_gcc_version;

typedef int pm_plugin_init(void *arguments, const pm_gcc_version *version);

#define PM_EXPORT __attribute__((visibility("default")))

/* Returns the architecture that the running compiler writes code for. */
static inline const char *pm_running_isa(void) {
  return dlsym(RTLD_DEFAULT, "ix86_cost")             ? "x86-64"
         : dlsym(RTLD_DEFAULT, "aarch64_tune_params") ? "aarch64"
                                                      : "another architecture";
}

#endif
