/* Tells build tools which files the predictions depend on.  A build tool learns what an object
   depends on from the preprocessor, which knows nothing of machine and sizes files.  They are added
   in both places where tools look:

   - the rule that -MD and -MMD write, which make, Ninja and ccache's depend mode read;
   - the line markers of -E, where ccache finds the files to watch.  Its fallback is a hash of that
     output, so a last marker holds a hash of their contents.

   The plugin holds the shipped machines, and is treated as a system header would be.  Each front
   end has only some of the functions used here; references to GCC are weak. */
#include "gcc/driver/driver.h"

#include "gcc/common/options.h"
#include "gcc/common/state.h"

#include "cpplib.h"

extern "C" {
#include "machine/document.h"
}

#include <dlfcn.h>

/* These are in no header that GCC installs, or in one that only a front end can include. */
extern cpp_reader *parse_in;
void deps_add_dep(class mkdeps *, const char *);
bool gfc_cpp_makedep();
void gfc_cpp_add_dep(const char *name, bool system);

namespace {

const char *plugin_file;
pm_strings input_files;
/* What machine=native reads.  It is always new, so it is no prerequisite. */
const char *host_file;

/* A pipe cannot be read twice. */
void on_file_read(const char *path) {
  struct stat status;
  if (pm_starts_with(path, "/dev/fd/") || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return;
  path = pm_copy_string(&pm_unit_arena, path);
  if (pm_starts_with(path, "/proc/"))
    host_file = path;
  else if (pm_find_name(input_files.at, input_files.count, path) < 0)
    *PM_PUSH(&pm_unit_arena, input_files) = path;
}

uint64_t hash_of_inputs() {
  struct stat plugin = {};
  stat(plugin_file, &plugin);
  uint64_t hash = pm_hash_mix(plugin.st_size, plugin.st_mtime);
  pm_arena scratch = {};
  PM_EACH(path, input_files) {
    pm_text contents = {&scratch, nullptr, 0, 0};
    pm_error ignored;
    pm_read_file(*path, &contents, &ignored);
    hash = pm_hash_bytes(pm_hash_mix(hash, contents.size), contents.bytes, contents.size);
  }
  pm_arena_release(&scratch);
  return host_file ? pm_hash_mix(hash, pm_hash_string(pm_chosen_machine()->name)) : hash;
}

/* GCC goes on to <built-in> and from there back to the source, so no token lies in these files. */
void mark_files() {
  cpp_change_file(parse_in, LC_RENAME, plugin_file);
  if (host_file)
    cpp_change_file(parse_in, LC_RENAME, host_file);
  PM_EACH(path, input_files)
    cpp_change_file(parse_in, LC_RENAME, *path);
  cpp_change_file(parse_in, LC_RENAME,
                  pm_format(&pm_unit_arena, "<perfmodel %" PRIx64 ">", hash_of_inputs()));
}

/* Runs in C and C++, with -E too, between opening the source and reading it. */
void on_pragmas(void *, void *) {
  const cpp_options *options = cpp_get_options(parse_in);
  if (options->preprocessed || options->lang == CLK_ASM)
    return;
  if (options->deps.style != DEPS_NONE) {
    PM_EACH(path, input_files)
      deps_add_dep(cpp_get_deps(parse_in), *path);
    if (options->deps.style == DEPS_SYSTEM)
      deps_add_dep(cpp_get_deps(parse_in), plugin_file);
  }
  if (flag_preprocess_only)
    mark_files();
}

void on_fortran_unit(void *, void *) {
  if (!gfc_cpp_makedep())
    return;
  PM_EACH(path, input_files)
    gfc_cpp_add_dep(*path, false);
  gfc_cpp_add_dep(plugin_file, true);
}

} // namespace

void pm_track_dependencies(const char *plugin) {
  Dl_info self;
  if (!dladdr(&input_files, &self))
    return;
  plugin_file = self.dli_fname;
  pm_unit_arena.file_read = on_file_read;
  register_callback(plugin, PLUGIN_PRAGMAS, on_pragmas, nullptr);
  if (dlsym(RTLD_DEFAULT, "_Z15gfc_cpp_makedepv"))
    register_callback(plugin, PLUGIN_START_UNIT, on_fortran_unit, nullptr);
}
