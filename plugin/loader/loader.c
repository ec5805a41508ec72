/* Makes -fplugin=perfmodel.so work for every compiler on a system.  GCC hands a bare name to
   dlopen, which finds this file in a library folder; it passes the call on to the build for the
   running compiler, under PM_BUILDS_DIR. */
#include "compiler.h"

#include <stdio.h>
#include <string.h>

PM_EXPORT int plugin_is_GPL_compatible;
PM_EXPORT pm_plugin_init plugin_init;

int plugin_init(void *arguments, const pm_gcc_version *version) {
  char path[sizeof PM_BUILDS_DIR + 128];
  snprintf(path, sizeof path, "%s/%.32s-%.32s/perfmodel.so", PM_BUILDS_DIR, pm_running_isa(),
           version->basever);
  void *build = dlopen(path, RTLD_NOW);
  void *entry = build ? dlsym(build, "plugin_init") : NULL;
  if (!entry) {
    char reason[sizeof path + 256];
    const char *error = dlerror();
    snprintf(reason, sizeof reason, "%s", error ? error : path);
    fprintf(stderr,
            "perfmodel: no build for GCC %s (%s) is installed: %s\n"
            "perfmodel: install one with 'make install GCC=<this compiler's command> "
            "BUILD=build/%s-%s'\n",
            version->basever, pm_running_isa(), reason, pm_running_isa(), version->basever);
    return 1;
  }
  pm_plugin_init *start;
  memcpy(&start, &entry, sizeof start);
  return start(arguments, version);
}
