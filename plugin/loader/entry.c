/* The entry of a build of the plugin.  The build's references to GCC are all weak, so that it loads
   into any GCC, and this check can say what is wrong where the dynamic linker would only name a
   missing symbol.  The Makefile defines what it was built for. */
#include "compiler.h"

#include <stdio.h>
#include <string.h>

PM_EXPORT int plugin_is_GPL_compatible;
PM_EXPORT pm_plugin_init plugin_init;

int pm_plugin_start(void *arguments);

/* GCC's own check also compares the configure line, which a relocated compiler has rewritten. */
int plugin_init(void *arguments, const pm_gcc_version *version) {
  const char *isa = pm_running_isa();
  const char *differs = strcmp(isa, PM_BUILT_ISA) != 0                    ? "target"
                        : strcmp(version->basever, PM_BUILT_VERSION) != 0 ? "version"
                        : strcmp(version->datestamp, PM_BUILT_DATE) != 0  ? "date"
                                                                          : NULL;
  if (!differs)
    return pm_plugin_start(arguments);
  fprintf(stderr,
          "perfmodel: this plugin was built for GCC %s (%s, %s), but the compiler is GCC %s (%s, "
          "%s): the %s differs\n"
          "perfmodel: rebuild it with 'make GCC=<this compiler's command> BUILD=build/%s-%s'\n",
          PM_BUILT_VERSION, PM_BUILT_DATE, PM_BUILT_ISA, version->basever, version->datestamp, isa,
          differs, isa, version->basever);
  return 1;
}
