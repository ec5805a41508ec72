/* The shared libraries of a program.  Each is looked for as the loader would, in the folders of
   RPATH, LD_LIBRARY_PATH and RUNPATH, and then beside the file that needs it.  The system's folders
   are not searched. */
#include "tool/program/program.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What the dynamic section of a file says. */
typedef struct dynamic {
  const char *path, *soname, *rpath, *runpath;
  pm_strings needed;
  unsigned machine; /* EM_NONE if it is no linked ELF file */
} dynamic;

static void read_entries(pm_arena *arena, Elf *elf, Elf_Scn *section, size_t strings,
                         dynamic *out) {
  Elf_Data *data = elf_getdata(section, NULL);
  GElf_Dyn entry;
  for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
    const char **text = entry.d_tag == DT_SONAME    ? &out->soname
                        : entry.d_tag == DT_RPATH   ? &out->rpath
                        : entry.d_tag == DT_RUNPATH ? &out->runpath
                                                    : NULL;
    const char *value =
        text || entry.d_tag == DT_NEEDED ? elf_strptr(elf, strings, entry.d_un.d_val) : NULL;
    if (value)
      *(text ? text : PM_PUSH(arena, out->needed)) = pm_copy_string(arena, value);
  }
}

static dynamic read_dynamic(pm_arena *arena, const char *path) {
  dynamic out = {.path = path};
  struct stat status;
  int file =
      stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0)
    return out;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(file, ELF_C_READ, NULL);
  GElf_Ehdr head;
  GElf_Shdr header;
  if (elf && gelf_getehdr(elf, &head) && head.e_type != ET_REL)
    out.machine = head.e_machine;
  for (Elf_Scn *section = NULL; out.machine && (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC)
      read_entries(arena, elf, section, header.sh_link, &out);
  elf_end(elf);
  close(file);
  return out;
}

/* Returns the library NAME that USER needs; without a machine if it is not found. */
static dynamic find_library(pm_arena *arena, const dynamic *user, const char *name) {
  if (strchr(name, '/'))
    return read_dynamic(arena, name);
  const char *real = pm_real_path(arena, user->path);
  const char *origin = pm_copy_bytes(arena, real, (size_t)(pm_base_name(real) - real));
  const char *lists[] = {user->runpath ? NULL : user->rpath, getenv("LD_LIBRARY_PATH"),
                         user->runpath, "$ORIGIN"};
  for (size_t i = 0; i < PM_COUNT_OF(lists); i++) {
    char *rest = lists[i] ? pm_copy_string(arena, lists[i]) : NULL;
    for (const char *folder; (folder = strsep(&rest, ":"));) {
      size_t token = pm_starts_with(folder, "$ORIGIN")     ? strlen("$ORIGIN")
                     : pm_starts_with(folder, "${ORIGIN}") ? strlen("${ORIGIN}")
                                                           : 0;
      const char *path = pm_format(arena, "%s%s/%s", token ? origin : "", folder + token, name);
      dynamic found = *folder ? read_dynamic(arena, pm_real_path(arena, path)) : (dynamic){0};
      if (found.machine == user->machine)
        return found;
    }
  }
  return (dynamic){0};
}

/* Nobody builds these with the plugin; machine files have the costs of their routines. */
static bool runtime_p(const char *name) {
  static const char *const runtimes[] = {"libc.",        "libm.",       "libmvec.",     "libdl.",
                                         "librt.",       "libpthread.", "libstdc++.",   "libgcc_s.",
                                         "libgfortran.", "libgomp.",    "libquadmath.", "ld-linux",
                                         "libatomic."};
  for (size_t i = 0; i < PM_COUNT_OF(runtimes); i++)
    if (pm_starts_with(name, runtimes[i]))
      return true;
  return false;
}

typedef struct loader {
  pm_arena *arena;
  PM_ARRAY(dynamic) files;
  pm_map known; /* hashes of their real paths, and of the names that are settled */
} loader;

/* Returns whether FILE is new. */
static bool add_file(loader *l, dynamic file) {
  const char *real = pm_real_path(l->arena, file.path);
  if (!file.machine || !pm_map_add(l->arena, &l->known, pm_hash_string(real)))
    return false;
  pm_map_add(l->arena, &l->known, pm_hash_string(pm_base_name(file.path)));
  if (file.soname)
    pm_map_add(l->arena, &l->known, pm_hash_string(file.soname));
  *PM_PUSH(l->arena, l->files) = file;
  return true;
}

pm_strings pm_read_needed(const pm_command *command, pm_binaries *binaries) {
  pm_arena *arena = command->arena;
  loader l = {.arena = arena};
  pm_strings absent = {0};
  PM_EACH(path, command->operands)
    add_file(&l, read_dynamic(arena, *path));
  PM_EACH(file, binaries->files)
    add_file(&l, read_dynamic(arena, file->path));
  for (uint32_t i = 0; i < l.files.count; i++) {
    dynamic user = l.files.at[i];
    PM_EACH(name, user.needed) {
      if (runtime_p(*name) || pm_map_get(&l.known, pm_hash_string(*name)))
        continue;
      dynamic library = find_library(arena, &user, *name);
      uint32_t before = binaries->functions.count;
      if (library.machine && !add_file(&l, library))
        continue;
      pm_map_add(arena, &l.known, pm_hash_string(*name));
      if (library.machine)
        pm_read_binary(binaries, library.path);
      if (binaries->functions.count > before)
        pm_report("note: also read %s, which %s needs", library.path, user.path);
      else
        *PM_PUSH(arena, absent) = *name;
    }
  }
  return absent;
}
