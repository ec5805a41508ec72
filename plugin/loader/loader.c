/* Makes one name work for every compiler on a system.  It passes the call on to the build for the
   running compiler, ISA-VERSION/perfmodel.so in the loader's own folder.  Where GCC looks for
   plugins, there are links to the loader. */
#include "compiler.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

PM_EXPORT int plugin_is_GPL_compatible;
PM_EXPORT pm_plugin_init plugin_init;

/* Sets FOLDER, of PATH_MAX bytes, to where this file really is. */
static void find_own_folder(char *folder) {
  static const char here;
  Dl_info self;
  if (dladdr(&here, &self) && realpath(self.dli_fname, folder))
    *strrchr(folder, '/') = '\0';
  else
    memcpy(folder, "/", sizeof "/");
}

int plugin_init(void *arguments, const pm_gcc_version *version) {
  char folder[PATH_MAX], path[PATH_MAX + 128];
  const char *isa = pm_running_isa();
  find_own_folder(folder);
  snprintf(path, sizeof path, "%s/%.32s-%.32s/perfmodel.so", folder, isa, version->basever);
  if (access(path, F_OK) != 0) {
    fprintf(stderr,
            "perfmodel: no build for GCC %s (%s) is installed: %s is missing\n"
            "perfmodel: install one with 'make install GCC=<this compiler's command>'\n",
            version->basever, isa, path);
    return 1;
  }
  void *build = dlopen(path, RTLD_NOW);
  void *entry = build ? dlsym(build, "plugin_init") : NULL;
  if (!entry) {
    fprintf(stderr, "perfmodel: %s\n", dlerror());
    return 1;
  }
  pm_plugin_init *start;
  memcpy(&start, &entry, sizeof start);
  return start(arguments, version);
}
