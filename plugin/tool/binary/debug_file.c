/* Separate debug files, which keep the facts that `strip` removes. */
#include "tool/binary/sections.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>

/* ---- Finding one ---- */

int pm_open_debug_file(pm_arena *arena, Elf *elf, const char *path, const char **found) {
  GElf_Word crc = 0;
  const void *id;
  const char *link = dwelf_elf_gnu_debuglink(elf, &crc);
  /* With neither, a file of the right name would be taken on trust. */
  if (!link && dwelf_elf_gnu_build_id(elf, &id) <= 0)
    return -1;
  unsetenv("DEBUGINFOD_URLS"); /* or libdw would ask those servers */
  const char *more = getenv("PERFMODEL_DEBUG_PATH");
  char *folders = pm_format(arena, ":.debug:%s:/usr/lib/debug", more ? more : "");
  Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                              .section_address = dwfl_offline_section_address,
                              .debuginfo_path = &folders};
  Dwfl *session = dwfl_begin(&callbacks);
  Dwfl_Module *module = session ? dwfl_report_elf(session, path, path, -1, 0, false) : NULL;
  char *name = NULL;
  int file =
      module ? dwfl_standard_find_debuginfo(module, NULL, path, 0, path, link, crc, &name) : -1;
  *found = pm_copy_string(arena, name);
  free(name);
  dwfl_end(session);
  return file;
}

/* ---- One among the operands ---- */

/* Whether ELF has the headers of its code, but not the code. */
static bool hollow_p(Elf *elf) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
        header.sh_type == SHT_NOBITS)
      return true;
  return false;
}

static bool stripped_p(const pm_binaries *binaries, const pm_file_read *file) {
  for (uint32_t i = file->first; i < file->first + file->count; i++)
    if (binaries->functions.at[i].stripped)
      return true;
  return false;
}

static void drop_functions(pm_binaries *binaries, pm_file_read *file) {
  binaries->functions.count -= file->count;
  for (uint32_t i = file->first; i < binaries->functions.count; i++)
    binaries->functions.at[i] = binaries->functions.at[i + file->count];
  for (pm_file_read *later = file + 1; later < binaries->files.at + binaries->files.count; later++)
    later->first -= file->count;
  file->count = 0;
}

static void join(pm_binaries *binaries, pm_file_read *binary, pm_file_read *debug) {
  binary->joined = debug->joined = true;
  if (!stripped_p(binaries, binary)) {
    drop_functions(binaries, debug);
    return;
  }
  drop_functions(binaries, binary);
  for (uint32_t i = debug->first; i < debug->first + debug->count; i++)
    binaries->functions.at[i].path = binary->path;
}

void pm_join_debug_file(pm_binaries *binaries, Elf *elf, const char *path, uint64_t hash,
                        uint32_t first) {
  const void *id = NULL;
  ssize_t id_bytes = dwelf_elf_gnu_build_id(elf, &id);
  hash = pm_hash_bytes(hash, id, id_bytes > 0 ? (size_t)id_bytes : 0);
  bool hollow = hollow_p(elf);
  pm_file_read *own = PM_PUSH(binaries->arena, binaries->files);
  *own = (pm_file_read){.path = path, .first = first, .count = binaries->functions.count - first};
  pm_file_read *other = PM_FIND(binaries->files, pm_hash_mix(hash, !hollow));
  if (other && !other->joined)
    join(binaries, hollow ? other : own, hollow ? own : other);
  else
    pm_map_set(binaries->arena, &binaries->files.numbers, pm_hash_mix(hash, hollow),
               binaries->files.count);
}
