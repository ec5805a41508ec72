/* Damage is reported, and reading goes on with the next note. */
#include "tool/binary/sections.h"

#include "tool/common/tool.h"

#include "note/constructors.h"
#include "note/packing.h"
#include "result/advice_ids.h"

#include <elfutils/libdwelf.h>
#include <string.h>

enum {
  MAX_LOOP_BYTES = 1 << 20,
  MAX_SECTION_BYTES = 1 << 30,
  MAX_REPORTS = 5,
  MAX_FAULTS = 100000
};

/* Compression of the older kind may give the debug section this name. */
#define COMPRESSED_SECTION ".zdebug.perfmodel"

/* How each of our notes starts.  The plugin's targets are all little-endian. */
typedef struct note_header {
  uint32_t owner_bytes, bytes, type;
  char owner[(sizeof PM_NOTE_OWNER + 3) / 4 * 4];
} note_header;

/* One section. */
typedef struct reading {
  pm_notes *notes;
  pm_arena *arena;
  const char *name;
  bool after_function; /* the last note that was read is the last of the functions */
} reading;

void pm_report_damage(pm_binaries *binaries, const char *path, const char *problem) {
  pm_report("%s: %s", path, problem);
  binaries->damaged = true;
}

static void skip_note(const reading *r, size_t offset, const char *problem) {
  if (r->notes->faults++ < MAX_REPORTS)
    pm_report_damage(r->notes->binaries, r->notes->path,
                     pm_format(r->arena, "the note at offset %zu of %s is skipped: %s", offset,
                               r->name, problem));
}

static void read_extents(pm_arena *arena, pm_stored_function *stored, const char *bytes,
                         size_t size) {
  const pm_function *facts = &stored->record.facts;
  for (pm_extent extent; size >= sizeof extent; bytes += sizeof extent, size -= sizeof extent) {
    memcpy(&extent, bytes, sizeof extent);
    if (extent.nest < facts->nests.count &&
        extent.loop < facts->nests.at[extent.nest].loops.count && extent.bytes <= MAX_LOOP_BYTES)
      *PM_PUSH(arena, stored->extents) = extent;
  }
}

/* Equal notes, as of a file that is linked in twice, take their anchors in turn. */
static uint64_t next_key(pm_arena *arena, pm_map *counts, uint32_t checksum, uint32_t bytes) {
  uint64_t note = (uint64_t)checksum << 32 | bytes;
  uint32_t before = pm_map_get(counts, note);
  pm_map_set(arena, counts, note, before + 1);
  return pm_hash_mix(note, before);
}

static void read_anchor(const reading *r, const char *descriptor) {
  pm_anchor anchor;
  memcpy(&anchor, descriptor, sizeof anchor);
  uint64_t key = next_key(r->arena, &r->notes->anchor_counts, anchor.checksum, anchor.bytes);
  *PM_INSERT(r->arena, r->notes->anchors, key) = anchor;
}

/* Returns whether the note has been read to its end, which proves its length right. */
static bool read_note(reading *r, const note_header *header, const char *descriptor,
                      size_t offset) {
  pm_notes *notes = r->notes;
  uint32_t type = header->type;
  union {
    pm_unit unit;
    pm_stored_machine machine;
    pm_record record;
    pm_packed_variables packed;
  } note;
  pm_error error;
  if (type == PM_NOTE_EXTENTS && r->after_function)
    read_extents(r->arena, &notes->functions.at[notes->functions.count - 1].stored, descriptor,
                 header->bytes);
  if (type == PM_NOTE_ANCHOR && header->bytes == sizeof(pm_anchor))
    read_anchor(r, descriptor);
  r->after_function = false;
  if (type < PM_NOTE_UNIT || (type > PM_NOTE_FUNCTION && type != PM_NOTE_VARIABLES))
    return false;
  pm_variables variables = {0};
  if (!pm_note_read(r->arena, type, descriptor, header->bytes, &note, &error) ||
      (type == PM_NOTE_VARIABLES &&
       !pm_unpack_variables(r->arena, note.packed.variables, &variables, &error))) {
    skip_note(r, offset, error.message);
    return false;
  }
  if (type == PM_NOTE_UNIT) {
    /* The first release stored no-advice=all as the ids that it had. */
    if (note.unit.inputs.no_advice == (2U << PM_ADVICE_OFFLOAD) - 1)
      note.unit.inputs.no_advice = PM_NO_ADVICE;
    *PM_PUSH(r->arena, notes->units) = note.unit;
  } else if (type == PM_NOTE_MACHINE) {
    *PM_PUSH(r->arena, notes->binaries->machines) = note.machine;
  } else if (type == PM_NOTE_VARIABLES) {
    *PM_PUSH(r->arena, notes->variables) = (pm_variables_note){note.packed.unit, variables};
  } else {
    pm_name_constructors(r->arena, &note.record);
    *PM_PUSH(r->arena, notes->functions) =
        (pm_function_note){{.record = note.record},
                           next_key(r->arena, &notes->function_counts,
                                    pm_note_checksum(descriptor, header->bytes), header->bytes)};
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
    uint32_t faults = r->notes->faults;
    bool whole = false;
    if (header.bytes > size - start)
      skip_note(r, offset, "it is cut short or corrupt");
    else if (header.bytes > PM_MAX_NOTE_BYTES)
      skip_note(r, offset, "it is larger than the limit of 16 MiB");
    else
      whole = read_note(r, &header, bytes + start, offset);
    expected = faults == r->notes->faults ? start + ((size_t)header.bytes + 3) / 4 * 4 : size;
    r->after_function &= whole;
    offset = whole ? expected : start;
    if (faults != r->notes->faults && r->notes->faults > MAX_FAULTS)
      return;
  }
}

/* Returns the bytes that SECTION has once it is uncompressed. */
static uint64_t full_size(Elf_Scn *section, const GElf_Shdr *header) {
  GElf_Chdr compression;
  if (header->sh_flags & SHF_COMPRESSED && gelf_getchdr(section, &compression))
    return compression.ch_size;
  ssize_t size = dwelf_scn_gnu_compressed_size(section);
  return size < 0 ? header->sh_size : (uint64_t)size;
}

static const Elf_Data *contents(Elf_Scn *section, const GElf_Shdr *header) {
  if (header->sh_flags & SHF_COMPRESSED)
    return elf_compress(section, 0, 0) < 0 ? NULL : elf_getdata(section, NULL);
  if (dwelf_scn_gnu_compressed_size(section) >= 0)
    return elf_compress_gnu(section, 0, 0) < 0 ? NULL : elf_getdata(section, NULL);
  return elf_rawdata(section, NULL);
}

static void read_section(pm_notes *notes, Elf_Scn *section, const GElf_Shdr *header,
                         const char *name) {
  reading r = {notes, notes->binaries->arena, name, false};
  bool debug = !pm_equal(name, PM_NOTE_SECTION);
  bool fits =
      header->sh_size <= MAX_SECTION_BYTES && full_size(section, header) <= MAX_SECTION_BYTES;
  bool typed = header->sh_type == (debug ? SHT_PROGBITS : SHT_NOTE);
  const Elf_Data *data = fits && typed ? contents(section, header) : NULL;
  if (!data) {
    pm_report_damage(notes->binaries, notes->path,
                     pm_format(r.arena, "cannot read %s: %s", name,
                               !fits    ? "it is corrupt, or larger than the limit of 1 GiB"
                               : !typed ? "its header is corrupt"
                                        : elf_errmsg(-1)));
    return;
  }
  notes->has_debug_section |= debug;
  if (!debug)
    notes->hash = pm_hash_bytes(notes->hash, data->d_buf, data->d_size);
  read_notes(&r, pm_copy_bytes(r.arena, data->d_buf, data->d_size), data->d_size);
}

bool pm_read_sections(pm_notes *notes, Elf *elf, bool debug_file) {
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
    bool debug = pm_equal(name, PM_DEBUG_SECTION) || pm_equal(name, COMPRESSED_SECTION);
    if (debug ? header.sh_type == SHT_NOBITS : debug_file || !pm_equal(name, PM_NOTE_SECTION))
      continue;
    notes->noted = true;
    if (file.e_ident[EI_DATA] == ELFDATA2LSB)
      read_section(notes, section, &header, name);
  }
  if (notes->faults > MAX_REPORTS)
    pm_report_damage(
        notes->binaries, notes->path,
        pm_format(notes->binaries->arena, "%u more notes are skipped%s",
                  notes->faults - MAX_REPORTS,
                  notes->faults > MAX_FAULTS ? ", and so is the rest of the section" : ""));
  return sound;
}
