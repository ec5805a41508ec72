/* Damage is reported, and reading goes on with the next note, member or file. */

#include "tool/binary/sections.h"

#include "tool/common/tool.h"

#include <ar.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define THIN_ARCHIVE "!<thin>\n"
#define CUT_SHORT "the file is cut short or corrupt"

/* Whether NOTES has a brief, but none of the notes that `strip` removes. */
static bool stripped_p(const pm_notes *notes) {
  bool brief = false;
  PM_EACH(unit, notes->units)
    brief |= unit->brief;
  return brief && !notes->has_debug_section;
}

/* Adds the functions of ELF, with the facts and symbols of its debug file if there is one. */
static void keep_functions(pm_notes *notes, Elf *elf, bool member) {
  const char *path = notes->path;
  const char *found = NULL;
  int file = stripped_p(notes) && !member
                 ? pm_open_debug_file(notes->binaries->arena, elf, path, &found)
                 : -1;
  Elf *debug = file < 0 ? NULL : elf_begin(file, ELF_C_READ, NULL);
  notes->path = found;
  if (debug && !pm_read_sections(notes, debug, true))
    pm_report_damage(notes->binaries, found, CUT_SHORT);
  pm_keep_functions(notes, debug && notes->has_debug_section ? debug : elf, path);
  elf_end(debug);
  if (file >= 0)
    close(file);
}

/* What is NAMED by the user must be for our targets; what is met in a folder may be anything. */
static void read_elf(pm_binaries *binaries, Elf *elf, const char *path, bool named) {
  pm_notes notes = {.binaries = binaries, .path = path};
  const char *identity = elf_getident(elf, NULL);
  bool sound = pm_read_sections(&notes, elf, false);
  if (identity && identity[EI_DATA] != ELFDATA2LSB && (named || notes.noted))
    pm_report_damage(binaries, path,
                     "a big-endian ELF file; perfmodel reads little-endian ones only");
  else if (identity && identity[EI_CLASS] == ELFCLASS32 && named && !notes.noted)
    pm_report_damage(binaries, path,
                     "a 32-bit ELF file without notes; perfmodel is for x86-64 and AArch64");
  else if (!sound)
    pm_report_damage(binaries, path, CUT_SHORT);
  if (!notes.functions.count && !notes.variables.count)
    return;
  uint32_t first = binaries->functions.count;
  keep_functions(&notes, elf, elf_getbase(elf) > 0);
  pm_join_debug_file(binaries, elf, path, notes.hash, first);
}

static void read_archive(pm_binaries *binaries, int file, Elf *archive, const char *path,
                         off_t size) {
  Elf_Cmd command = ELF_C_READ;
  off_t end = SARMAG;
  for (Elf *member; (member = elf_begin(file, command, archive)); elf_end(member)) {
    const Elf_Arhdr *header = elf_getarhdr(member);
    if (header && elf_kind(member) == ELF_K_ELF)
      read_elf(binaries, member, pm_format(binaries->arena, "%s(%s)", path, header->ar_name),
               false);
    end = header ? elf_getbase(member) + header->ar_size : end;
    command = elf_next(member);
  }
  /* An archive that ends between two members still lists the others in its index. */
  size_t count = 0;
  const Elf_Arsym *index = elf_getarsym(archive, &count);
  bool whole = end == size || end + 1 == size;
  for (size_t i = 0; index && i < count; i++)
    whole &= index[i].as_off < (size_t)size;
  if (!whole)
    pm_report_damage(binaries, path, CUT_SHORT);
}

static void read_file(pm_binaries *binaries, const char *path, bool named, bool may_be_thin);

/* A thin archive, as Meson makes them, holds only the paths of its members, in the member "//". */
static void read_thin_archive(pm_binaries *binaries, int file, const char *path, off_t size) {
  pm_arena *arena = binaries->arena;
  struct ar_hdr header;
  for (off_t at = SARMAG; pread(file, &header, sizeof header, at) == sizeof header;) {
    long bytes = strtol(pm_copy_bytes(arena, header.ar_size, sizeof header.ar_size), NULL, 10);
    at += sizeof header;
    if (bytes < 0 || bytes > size - at)
      break;
    if (memcmp(header.ar_name, "// ", 3) != 0) {
      at += bytes + bytes % 2;
      continue;
    }
    char *names = pm_alloc(arena, (size_t)bytes + 1, 1);
    if (pread(file, names, (size_t)bytes, at) != bytes)
      break;
    for (char *end; (end = strstr(names, "/\n")); names = end + 2) {
      int folder = *names == '/' ? 0 : (int)(pm_base_name(path) - path);
      read_file(binaries, pm_format(arena, "%.*s%.*s", folder, path, (int)(end - names), names),
                false, false);
    }
    return;
  }
  if (size > SARMAG)
    pm_report_damage(binaries, path, CUT_SHORT);
}

static void read_file(pm_binaries *binaries, const char *path, bool named, bool may_be_thin) {
  struct stat status;
  char magic[SARMAG + 1] = "";
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) {
    pm_report_damage(binaries, path, strerror(errno));
    return;
  }
  bool regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
  elf_version(EV_CURRENT);
  Elf *elf =
      regular && pread(file, magic, SARMAG, 0) > 0 ? elf_begin(file, ELF_C_READ, NULL) : NULL;
  if (elf && elf_kind(elf) == ELF_K_ELF)
    read_elf(binaries, elf, path, named);
  else if (elf && elf_kind(elf) == ELF_K_AR)
    read_archive(binaries, file, elf, path, status.st_size);
  else if (may_be_thin && pm_equal(magic, THIN_ARCHIVE))
    read_thin_archive(binaries, file, path, status.st_size);
  else if (pm_starts_with(magic, ELFMAG))
    pm_report_damage(binaries, path, CUT_SHORT);
  else if (named)
    pm_report_damage(
        binaries, path,
        !regular          ? "not a regular file; a binary cannot be read from a pipe or a device"
        : !status.st_size ? "the file is empty"
                          : "not an ELF object, archive, shared library or executable");
  elf_end(elf);
  close(file);
}

static void read_folder(pm_binaries *binaries, const char *path) {
  struct dirent **names;
  int count = scandir(path, &names, NULL, alphasort);
  if (count < 0) {
    pm_report_damage(binaries, path, strerror(errno));
    return;
  }
  for (int i = 0; i < count; i++) {
    const char *inner = pm_format(binaries->arena, "%s/%s", path, names[i]->d_name);
    struct stat status; /* links are not followed: they would repeat files, or never end */
    if (names[i]->d_name[0] != '.' && lstat(inner, &status) == 0) {
      if (S_ISDIR(status.st_mode))
        read_folder(binaries, inner);
      else if (S_ISREG(status.st_mode))
        read_file(binaries, inner, false, false);
    }
    free(names[i]);
  }
  free(names);
}

void pm_read_binary(pm_binaries *binaries, const char *path) {
  struct stat status;
  if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
    read_folder(binaries, path);
  else
    read_file(binaries, path, true, true);
}

void pm_report_no_facts(const pm_stored_function *stored) {
  static uint64_t last_file;
  if (last_file == pm_hash_string(stored->path))
    return;
  last_file = pm_hash_string(stored->path);
  pm_report("%s: %s", stored->path,
            stored->stripped
                ? "its facts were stripped with the debug information, and only figures are left; "
                  "give the unstripped file or its debug file, or compile with "
                  "-fplugin-arg-perfmodel-keep-facts"
                : "compiled with note=summary, so there are no facts");
}

bool pm_report_stripped(const pm_binaries *binaries) {
  bool any = false;
  PM_EACH(stored, binaries->functions)
    if (stored->stripped) {
      pm_report_no_facts(stored);
      any = true;
    }
  return any;
}

int pm_reading_status(const pm_binaries *binaries) {
  if (binaries->damaged)
    return PM_EXIT_BAD_INPUT;
  PM_EACH(stored, binaries->functions)
    if (stored->record.predictions.count)
      return PM_EXIT_DONE;
  pm_report(
      "no predictions found; compile code that has loops with -fplugin=perfmodel.so, and with "
      "-flto link with it too");
  return PM_EXIT_NOTHING_FOUND;
}
