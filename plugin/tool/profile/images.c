/* A sample is an offset in a file.  The file's segments turn that into a linked address. */
#include "tool/profile/images.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

pm_image pm_read_image(pm_arena *arena, const char *path) {
  pm_image out = {.path = path, .real_path = pm_real_path(arena, path)};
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

/* ---- Ranges ---- */

static int outermost_first(const void *left, const void *right) {
  const pm_code_range *a = left;
  const pm_code_range *b = right;
  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  if (a->end != b->end)
    return a->end > b->end ? -1 : 1;
  return PM_ORDER(a->owner, b->owner);
}

/* Returns 1 + the innermost range that holds ADDRESS, of NUMBER and those around it; or 0. */
static uint32_t holder_of(const pm_image *image, uint32_t number, uint64_t address) {
  while (number && image->ranges.at[number - 1].end <= address)
    number = image->ranges.at[number - 1].around;
  return number;
}

void pm_order_ranges(pm_image *image) {
  PM_SORT(image->ranges, outermost_first);
  for (uint32_t i = 0; i < image->ranges.count; i++)
    image->ranges.at[i].around = holder_of(image, i, image->ranges.at[i].start);
}

static const pm_code_range *range_at(const pm_image *image, uint64_t address) {
  uint32_t low = 0;
  for (uint32_t high = image->ranges.count; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (image->ranges.at[middle].start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  uint32_t number = holder_of(image, low, address);
  return number ? &image->ranges.at[number - 1] : NULL;
}

bool pm_find_range(const pm_image *image, uint64_t offset, const pm_code_range **range) {
  bool loaded = false;
  *range = NULL;
  PM_EACH(segment, image->segments)
    if (!*range && offset - segment->p_offset < segment->p_filesz) {
      loaded = true;
      *range = range_at(image, offset - segment->p_offset + segment->p_vaddr);
    }
  return loaded;
}

/* ---- The files of the profile ---- */

/* perf may pad a short id with zeros. */
bool pm_may_be_build_p(const pm_image *image, const pm_mapped_file *file) {
  const char *recorded = file->build_id, *own = image->build_id;
  return !recorded || !own ||
         (pm_starts_with(recorded, own) &&
          !recorded[strlen(own) + strspn(recorded + strlen(own), "0")]);
}

static uint32_t identify(pm_images *images, const pm_mapped_file *file) {
  const pm_image *named = NULL;
  PM_EACH(own, images->all) {
    if (file->build_id && own->build_id && pm_may_be_build_p(own, file))
      return (uint32_t)(own - images->all.at);
    if (pm_equal(file->path, own->real_path) ||
        (!named && pm_equal(pm_base_name(file->path), pm_base_name(own->real_path))))
      named = own;
  }
  if (named && !pm_may_be_build_p(named, file)) {
    pm_report("%s is not the build of %s that was profiled; record again", named->path, file->path);
    images->stale = true;
    named = NULL;
  }
  return named ? (uint32_t)(named - images->all.at) : images->all.count;
}

const pm_image *pm_image_of(pm_images *images, const pm_mapped_file *file) {
  if (!pm_map_get(&images->numbers, (uintptr_t)file))
    pm_map_set(images->arena, &images->numbers, (uintptr_t)file, 1 + identify(images, file));
  uint32_t position = pm_map_get(&images->numbers, (uintptr_t)file) - 1;
  return position < images->all.count ? &images->all.at[position] : NULL;
}

bool pm_lacks_code_p(const pm_images *images) {
  PM_EACH(own, images->all)
    PM_EACH(segment, own->segments)
      if (segment->p_flags & PF_X && segment->p_memsz && !segment->p_filesz) {
        pm_report("%s is a debug file; --perf needs the binary too, so give both", own->path);
        return true;
      }
  return false;
}
