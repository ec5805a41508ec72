/* The executables and shared libraries of a profile, and what lies at an offset in one. */
#ifndef PM_TOOL_PROFILE_IMAGES_H
#define PM_TOOL_PROFILE_IMAGES_H

#include "tool/profile/profile.h"

#include <gelf.h>

/* Some addresses of an image.  Two ranges are apart, or one holds the other. */
typedef struct pm_code_range {
  uint64_t start, end;
  uint32_t owner;  /* the client's number for it; of equal ranges, the highest is innermost */
  uint32_t around; /* 1 + the range that holds it, or 0 */
} pm_code_range;

typedef struct pm_image {
  const char *path, *real_path, *build_id;
  PM_ARRAY(GElf_Phdr) segments;
  PM_ARRAY(pm_code_range) ranges;
} pm_image;

/* Those among the operands.  Set `arena`, and zero the rest. */
typedef struct pm_images {
  pm_arena *arena;
  PM_ARRAY(pm_image) all;
  pm_map numbers; /* pm_mapped_file -> 1 + position, or 1 + their count for none */
  bool stale;     /* one is not the build that was profiled, and the user has been told */
} pm_images;

/* The result has no ranges, and no segments either if PATH cannot be read. */
pm_image pm_read_image(pm_arena *arena, const char *path);
/* Call this once IMAGE has all its ranges. */
void pm_order_ranges(pm_image *image);

/* Whether IMAGE is the build that FILE was, as far as both tell. */
bool pm_may_be_build_p(const pm_image *image, const pm_mapped_file *file);
/* Returns the one of IMAGES that FILE is: by build id, else by path, else by name; or NULL. */
const pm_image *pm_image_of(pm_images *images, const pm_mapped_file *file);

/* Returns whether OFFSET is loaded, and sets *RANGE to the innermost range there, or to NULL. */
bool pm_find_range(const pm_image *image, uint64_t offset, const pm_code_range **range);

/* Says so if one of IMAGES is a debug file, whose segments do not tell where the code was. */
bool pm_lacks_code_p(const pm_images *images);

#endif
