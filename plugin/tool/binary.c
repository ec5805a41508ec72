/* Damage is reported, and reading goes on with the next note, member or file. */
#include "binary.h"

#include "symbols.h"
#include "tool.h"

#include "machine/gpu.h"

#include <ar.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MAX_LOOP_BYTES = 1 << 20,
  MAX_SECTION_BYTES = 1 << 30,
  MAX_REPORTS = 5,
  MAX_FAULTS = 100000
};

#define THIN_ARCHIVE "!<thin>\n"
#define CUT_SHORT "the file is cut short or corrupt"

/* How each of our notes starts.  The plugin's targets are all little-endian. */
typedef struct note_header {
  uint32_t owner_bytes, bytes, type;
  char owner[(sizeof PM_NOTE_OWNER + 3) / 4 * 4];
} note_header;

/* The notes of one ELF file. */
typedef struct reading {
  pm_binaries *binaries;
  const char *path;
  PM_ARRAY(pm_unit *) units;
  pm_map unit_numbers; /* id -> 1 + position in units */
  PM_ARRAY(pm_entry) entries;
  bool after_function; /* the last note that was read is that of the last entry */
  uint32_t faults;
} reading;

static void fail(pm_binaries *binaries, const char *path, const char *problem) {
  pm_report("%s: %s", path, problem);
  binaries->damaged = true;
}

static void skip_note(reading *r, size_t offset, const char *problem) {
  if (r->faults++ < MAX_REPORTS)
    fail(r->binaries, r->path,
         pm_format(r->binaries->arena, "the note at offset %zu of %s is skipped: %s", offset,
                   PM_NOTE_SECTION, problem));
}

static void read_extents(pm_arena *arena, pm_entry *entry, const char *bytes, size_t size) {
  const pm_function *facts = &entry->record.facts;
  for (pm_extent extent; size >= sizeof extent; bytes += sizeof extent, size -= sizeof extent) {
    memcpy(&extent, bytes, sizeof extent);
    if (extent.nest < facts->nests.count &&
        extent.loop < facts->nests.at[extent.nest].loops.count && extent.bytes <= MAX_LOOP_BYTES)
      *PM_PUSH(arena, entry->extents) = extent;
  }
}

/* Gives an address to each machine loop that is a single run of code. */
static void place_versions(const pm_entry *entry) {
  PM_EACH(extent, entry->extents) {
    const pm_loop *loop = &entry->record.facts.nests.at[extent->nest].loops.at[extent->loop];
    if (extent->version >= loop->versions.count)
      continue;
    pm_version *version = &loop->versions.at[extent->version];
    version->code_bytes = version->address ? 0 : extent->bytes;
    version->address = entry->address + extent->offset;
  }
}

/* Returns whether the note has been read to its end, which proves its length right. */
static bool read_note(reading *r, const note_header *header, const char *descriptor,
                      size_t offset) {
  pm_arena *arena = r->binaries->arena;
  uint32_t type = header->type;
  union {
    pm_unit unit;
    pm_stored_machine machine;
    pm_record record;
  } note;
  pm_error error;
  if (type == PM_NOTE_EXTENTS && r->after_function)
    read_extents(arena, &r->entries.at[r->entries.count - 1], descriptor, header->bytes);
  r->after_function = false;
  if (type < PM_NOTE_UNIT || type > PM_NOTE_FUNCTION)
    return false;
  if (!pm_note_read(arena, type, descriptor, header->bytes, r->binaries->with_facts, &note,
                    &error)) {
    skip_note(r, offset, error.message);
    return false;
  }
  if (type == PM_NOTE_UNIT) {
    pm_unit *unit = *PM_PUSH(arena, r->units) = PM_NEW(arena, pm_unit, 1);
    *unit = note.unit;
    pm_map_set(arena, &r->unit_numbers, (uint64_t)unit->id, r->units.count);
  } else if (type == PM_NOTE_MACHINE) {
    *PM_PUSH(arena, r->binaries->machines) = note.machine;
  } else {
    *PM_PUSH(arena, r->entries) = (pm_entry){.path = r->path, .record = note.record};
    r->after_function = true;
  }
  return true;
}

/* Finds the first header at or after *OFFSET, which is aligned; without one, sets that to SIZE. */
static bool find_header(const char *bytes, size_t size, size_t *offset, note_header *header) {
  for (; *offset + sizeof *header <= size; *offset += 4) {
    memcpy(header, bytes + *offset, sizeof *header);
    if (header->owner_bytes == sizeof PM_NOTE_OWNER && header->type >> 16 == PM_NOTE_UNIT >> 16 &&
        memcmp(header->owner, PM_NOTE_OWNER, sizeof PM_NOTE_OWNER) == 0)
      return true;
  }
  *offset = size;
  return false;
}

/* The next note is searched for, so that a wrong length hides nothing. */
static void read_notes(reading *r, const char *bytes, size_t size) {
  size_t expected = 0; /* where it should be; SIZE if that is unknown */
  note_header header;
  for (size_t offset = 0;;) {
    bool found = find_header(bytes, size, &offset, &header);
    while (expected < offset && !bytes[expected]) /* a linker may pad */
      expected++;
    if (expected < offset) {
      skip_note(r, expected / 4 * 4, "its header is cut short or corrupt");
      r->after_function = false;
    }
    if (!found)
      return;
    size_t start = offset + sizeof header;
    uint32_t faults = r->faults;
    bool whole = false;
    if (header.bytes > size - start)
      skip_note(r, offset, "it is cut short or corrupt");
    else if (header.bytes > PM_MAX_NOTE_BYTES)
      skip_note(r, offset, "it is larger than the limit of 16 MiB");
    else
      whole = read_note(r, &header, bytes + start, offset);
    expected = faults == r->faults ? start + ((size_t)header.bytes + 3) / 4 * 4 : size;
    r->after_function &= whole;
    offset = whole ? expected : start;
    if (faults != r->faults && r->faults > MAX_FAULTS)
      return;
  }
}

static void read_section(reading *r, Elf_Scn *section, const GElf_Shdr *header) {
  pm_arena *arena = r->binaries->arena;
  bool fits = header->sh_size <= MAX_SECTION_BYTES;
  const Elf_Data *data = fits && header->sh_type == SHT_NOTE ? elf_rawdata(section, NULL) : NULL;
  if (data)
    read_notes(r, pm_copy_bytes(arena, data->d_buf, data->d_size), data->d_size);
  else
    fail(r->binaries, r->path,
         pm_format(arena, "cannot read %s: %s", PM_NOTE_SECTION,
                   !fits ? "it is corrupt, or larger than the limit of 1 GiB"
                   : header->sh_type != SHT_NOTE ? "its header is corrupt"
                                                 : elf_errmsg(-1)));
}

static bool stored_p(const pm_binaries *binaries, int64_t hash) {
  PM_EACH(machine, binaries->machines)
    if (machine->hash == hash)
      return true;
  return false;
}

/* Gives ENTRY its unit.  If that or its machine was lost, the stored predictions remain. */
static void adopt(reading *r, pm_entry *entry) {
  static const pm_unit lost = {.isa = "unknown", .source = "", .machine = "unknown"};
  uint32_t number = pm_map_get(&r->unit_numbers, (uint64_t)entry->record.unit);
  const pm_unit *unit = entry->unit = number ? r->units.at[number - 1] : &lost;
  if (!number && !r->faults++)
    fail(r->binaries, r->path,
         pm_format(r->binaries->arena, "the note of %s has lost its translation unit",
                   entry->record.symbol));
  entry->orphaned = r->faults && (!(pm_catalogue_find(&pm_shipped, unit->machine) ||
                                    stored_p(r->binaries, unit->machine_hash)) ||
                                  !(!unit->gpu || pm_catalogue_find_gpu(&pm_shipped, unit->gpu) ||
                                    stored_p(r->binaries, unit->gpu_hash)));
  if (entry->orphaned) {
    entry->record.facts = (pm_function){0};
    entry->extents.count = 0;
  }
}

static void keep_entries(reading *r, Elf *elf) {
  pm_symbols symbols = pm_read_symbols(r->binaries->arena, elf);
  PM_EACH(entry, r->entries) {
    const pm_record *record = &entry->record;
    adopt(r, entry);
    const char *source = record->local ? entry->unit->source : NULL;
    entry->address = pm_symbol_address(&symbols, record->symbol, source);
    if (entry->address)
      place_versions(entry);
    if (pm_symbol_alive_p(&symbols, record->symbol, source))
      *PM_PUSH(r->binaries->arena, r->binaries->entries) = *entry;
  }
}

/* Returns whether the table of sections is sound, and sets *NOTED if it has ours. */
static bool read_sections(reading *r, Elf *elf, bool *noted) {
  GElf_Ehdr file;
  size_t names;
  size_t count;
  if (!gelf_getehdr(elf, &file) || elf_getshdrnum(elf, &count) != 0 ||
      elf_getshdrstrndx(elf, &names) != 0 || (!count && (file.e_shoff || file.e_type == ET_REL)))
    return false;
  bool sound = true;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    const char *name =
        gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
    sound &= name != NULL;
    if (!pm_equal(name, PM_NOTE_SECTION))
      continue;
    *noted = true;
    if (file.e_ident[EI_DATA] == ELFDATA2LSB)
      read_section(r, section, &header);
  }
  return sound;
}

/* What is NAMED by the user must be for our targets; what is met in a folder may be anything. */
static void read_elf(pm_binaries *binaries, Elf *elf, const char *path, bool named) {
  reading r = {.binaries = binaries, .path = path};
  const char *identity = elf_getident(elf, NULL);
  bool noted = false;
  bool sound = read_sections(&r, elf, &noted);
  if (identity && identity[EI_DATA] != ELFDATA2LSB && (named || noted))
    fail(binaries, path, "a big-endian ELF file; perfmodel reads little-endian ones only");
  else if (identity && identity[EI_CLASS] == ELFCLASS32 && named && !noted)
    fail(binaries, path, "a 32-bit ELF file without notes; perfmodel is for x86-64 and AArch64");
  else if (!sound)
    fail(binaries, path, CUT_SHORT);
  if (r.faults > MAX_REPORTS)
    fail(binaries, path,
         pm_format(binaries->arena, "%u more notes are skipped%s", r.faults - MAX_REPORTS,
                   r.faults > MAX_FAULTS ? ", and so is the rest of the section" : ""));
  if (r.entries.count)
    keep_entries(&r, elf);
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
    fail(binaries, path, CUT_SHORT);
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
    fail(binaries, path, CUT_SHORT);
}

static void read_file(pm_binaries *binaries, const char *path, bool named, bool may_be_thin) {
  struct stat status;
  char magic[SARMAG + 1] = "";
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) {
    fail(binaries, path, strerror(errno));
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
    fail(binaries, path, CUT_SHORT);
  else if (named)
    fail(binaries, path,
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
    fail(binaries, path, strerror(errno));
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

bool pm_has_partial_loop_p(const pm_entry *entry) {
  PM_EACH(loop, entry->record.predictions)
    if (loop->status == PM_PARTIAL)
      return true;
  return false;
}

void pm_report_no_facts(const pm_entry *entry) {
  static uint64_t last_file;
  if (last_file == pm_hash_string(entry->path))
    return;
  last_file = pm_hash_string(entry->path);
  pm_report("%s: %s", entry->path,
            entry->stripped
                ? "its facts were stripped with the debug information, and only figures are left; "
                  "give the unstripped file or its debug file, or compile with "
                  "-fplugin-arg-perfmodel-keep-facts"
                : "compiled with note=summary, so there are no facts");
}

bool pm_report_stripped(const pm_binaries *binaries) {
  bool any = false;
  PM_EACH(entry, binaries->entries)
    if (entry->stripped) {
      pm_report_no_facts(entry);
      any = true;
    }
  return any;
}

int pm_reading_status(const pm_binaries *binaries) {
  if (binaries->damaged)
    return PM_EXIT_BAD_INPUT;
  PM_EACH(entry, binaries->entries)
    if (entry->record.predictions.count)
      return PM_EXIT_DONE;
  pm_report(
      "no predictions found; compile code that has loops with -fplugin=perfmodel.so, and with "
      "-flto link with it too");
  return PM_EXIT_NOTHING_FOUND;
}
