/* A sample is an offset in a file.  The file's segments turn that into a linked address, and the
   extents of the notes, added to their function's address, say which machine loops lie there.  The
   innermost one takes the sample.  If there is none, as in a library function, the callers in the
   sample's chain are tried in turn.

   Limits: the cold part of a function, and a function with inline assembly, have no extents.  A
   remainder that was unrolled counts for the loop around it. */
#include "tool/profile/profile.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

typedef struct range {
  uint64_t start, end;
  uint32_t row;
  uint32_t around; /* 1 + the range that holds it, or 0 */
} range;

/* An executable or shared library among the operands. */
typedef struct image {
  const char *path, *real_path, *build_id;
  PM_ARRAY(GElf_Phdr) segments;
  PM_ARRAY(range) ranges;
} image;

typedef struct charger {
  pm_arena *arena;
  pm_rows *rows;
  PM_ARRAY(image) images;
  pm_map image_numbers; /* pm_mapped_file -> 1 + position in images, or 1 + their count for none */
  bool matched, stale;
} charger;

/* ---- Images ---- */

static image read_image(pm_arena *arena, const char *path) {
  image out = {.path = path, .real_path = pm_real_path(arena, path)};
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return out;
  Elf *elf = elf_begin(file, ELF_C_READ, NULL);
  GElf_Phdr segment;
  for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD)
      *PM_PUSH(arena, out.segments) = segment;
  const void *id;
  pm_text digits = {.arena = arena};
  for (ssize_t i = 0, bytes = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0; i < bytes; i++)
    pm_text_format(&digits, "%02x", ((const unsigned char *)id)[i]);
  out.build_id = digits.bytes;
  elf_end(elf);
  close(file);
  return out;
}

/* Adds the extents of the nest whose COUNT rows start at FIRST. */
static void add_nest(charger *c, uint32_t first, uint32_t count) {
  const pm_stored_function *stored = c->rows->at[first].stored;
  const pm_nest *nest = c->rows->at[first].nest;
  if (!nest || !stored->address)
    return;
  if (!c->images.count || !pm_equal(c->images.at[c->images.count - 1].path, stored->path))
    *PM_PUSH(c->arena, c->images) = read_image(c->arena, stored->path);
  PM_EACH(extent, stored->extents) {
    bool own = extent->nest == nest - stored->record.facts.nests.at;
    const pm_row *row = own ? pm_row_of_loop(&c->rows->at[first], count, extent->loop) : NULL;
    uint64_t start = stored->address + extent->offset;
    if (row)
      *PM_PUSH(c->arena, c->images.at[c->images.count - 1].ranges) =
          (range){start, start + extent->bytes, (uint32_t)(row - c->rows->at), 0};
  }
}

static int outermost_first(const void *left, const void *right) {
  const range *a = left;
  const range *b = right;
  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  if (a->end != b->end)
    return a->end > b->end ? -1 : 1;
  return PM_ORDER(a->row, b->row);
}

/* Returns 1 + the innermost range that holds ADDRESS, of NUMBER and those around it; or 0. */
static uint32_t holder_of(const image *own, uint32_t number, uint64_t address) {
  while (number && own->ranges.at[number - 1].end <= address)
    number = own->ranges.at[number - 1].around;
  return number;
}

static void find_images(charger *c) {
  for (uint32_t first = 0, end = 1; first < c->rows->count; end++)
    if (end == c->rows->count || c->rows->at[end].nest != c->rows->at[first].nest) {
      add_nest(c, first, end - first);
      first = end;
    }
  PM_EACH(own, c->images) {
    PM_SORT(own->ranges, outermost_first);
    for (uint32_t i = 0; i < own->ranges.count; i++)
      own->ranges.at[i].around = holder_of(own, i, own->ranges.at[i].start);
  }
}

/* ---- Samples ---- */

/* perf may pad a short id with zeros. */
static bool same_build_p(const char *recorded, const char *own) {
  return pm_starts_with(recorded, own) &&
         !recorded[strlen(own) + strspn(recorded + strlen(own), "0")];
}

/* Returns the position of the image that FILE is: by build id, else by path, else by name. */
static uint32_t identify(charger *c, const pm_mapped_file *file) {
  const image *named = NULL;
  PM_EACH(own, c->images) {
    if (file->build_id && own->build_id && same_build_p(file->build_id, own->build_id))
      return (uint32_t)(own - c->images.at);
    if (pm_equal(file->path, own->real_path) ||
        (!named && pm_equal(pm_base_name(file->path), pm_base_name(own->real_path))))
      named = own;
  }
  if (named && file->build_id && named->build_id) {
    pm_report("%s is not the build of %s that was profiled; record again", named->path, file->path);
    c->stale = true;
    named = NULL;
  }
  return named ? (uint32_t)(named - c->images.at) : c->images.count;
}

static const range *range_at(const image *own, uint64_t address) {
  uint32_t low = 0;
  for (uint32_t high = own->ranges.count; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (own->ranges.at[middle].start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  uint32_t number = holder_of(own, low, address);
  return number ? &own->ranges.at[number - 1] : NULL;
}

/* The bins are the rows, without their inner loops. */
static uint32_t find_row(void *context, const pm_mapped_file *file, uint64_t offset) {
  charger *c = context;
  if (!pm_map_get(&c->image_numbers, (uintptr_t)file))
    pm_map_set(c->arena, &c->image_numbers, (uintptr_t)file, 1 + identify(c, file));
  uint32_t position = pm_map_get(&c->image_numbers, (uintptr_t)file) - 1;
  if (position == c->images.count)
    return 0;
  const image *own = &c->images.at[position];
  PM_EACH(segment, own->segments) {
    if (offset - segment->p_offset >= segment->p_filesz)
      continue;
    c->matched = true;
    const range *found = range_at(own, offset - segment->p_offset + segment->p_vaddr);
    if (found)
      return 1 + found->row;
  }
  return 0;
}

/* Says so if one of the images is a debug file, whose segments do not tell where the code was. */
static bool lacks_code_p(const charger *c) {
  PM_EACH(own, c->images)
    PM_EACH(segment, own->segments)
      if (segment->p_flags & PF_X && segment->p_memsz && !segment->p_filesz) {
        pm_report("%s is a debug file; --perf needs the binary too, so give both", own->path);
        return true;
      }
  return false;
}

bool pm_apply_profile(pm_arena *arena, const char *path, pm_rows *rows) {
  charger c = {.arena = arena, .rows = rows};
  pm_histogram histogram = {.count = rows->count};
  find_images(&c);
  bool stripped = false;
  PM_EACH(row, *rows)
    if (row->stored->stripped) {
      pm_report_no_facts(row->stored);
      stripped = true;
    }
  if (!c.images.count) {
    if (!stripped)
      pm_report("--perf needs the addresses of the loops: give the executable or shared library, "
                "compiled with note=full");
    return false;
  }
  if (lacks_code_p(&c) || !pm_read_samples(arena, path, find_row, &c, &histogram) || c.stale)
    return false;
  if (!c.matched)
    pm_report("warning: %s has no samples in %s%s", path, c.images.at->path,
              c.images.count > 1 ? " or the other files" : "");
  for (uint32_t i = 0; i < rows->count; i++)
    rows->at[i].measured =
        (pm_measured){.own_samples = histogram.bins[i].samples,
                      .own_share = histogram.bins[i].period / histogram.total.period};
  pm_add_up_shares(rows, histogram.timer ? histogram.total.period * 1e-9 : NAN);
  return true;
}
