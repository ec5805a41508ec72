/* The extents of the notes, added to their function's address, say which machine loops lie at a
   sample.  The innermost one takes it.  If there is none, as in a library function, the callers in
   the sample's chain are tried in turn.

   Limits: the cold part of a function, and a function with inline assembly, have no extents.  A
   remainder that was unrolled counts for the loop around it. */
#include "tool/profile/images.h"

#include <math.h>

typedef struct charger {
  pm_rows *rows;
  pm_images images; /* rows own their ranges */
  bool matched;
} charger;

/* Adds the extents of the nest whose COUNT rows start at FIRST. */
static void add_nest(charger *c, uint32_t first, uint32_t count) {
  const pm_stored_function *stored = c->rows->at[first].stored;
  const pm_nest *nest = c->rows->at[first].nest;
  pm_images *images = &c->images;
  if (!nest || !stored->address)
    return;
  if (!images->all.count || !pm_equal(images->all.at[images->all.count - 1].path, stored->path))
    *PM_PUSH(images->arena, images->all) = pm_read_image(images->arena, stored->path);
  PM_EACH(extent, stored->extents) {
    bool own = extent->nest == nest - stored->record.facts.nests.at;
    const pm_row *row = own ? pm_row_of_loop(&c->rows->at[first], count, extent->loop) : NULL;
    uint64_t start = stored->address + extent->offset;
    if (row)
      *PM_PUSH(images->arena, images->all.at[images->all.count - 1].ranges) =
          (pm_code_range){start, start + extent->bytes, (uint32_t)(row - c->rows->at), 0};
  }
}

static void find_images(charger *c) {
  for (uint32_t first = 0, end = 1; first < c->rows->count; end++)
    if (end == c->rows->count || c->rows->at[end].nest != c->rows->at[first].nest) {
      add_nest(c, first, end - first);
      first = end;
    }
  PM_EACH(own, c->images.all)
    pm_order_ranges(own);
}

/* The bins are the rows, without their inner loops. */
static bool find_row(void *context, const pm_sampled_frame *frame, uint32_t *bin) {
  charger *c = context;
  const pm_image *image = frame->file ? pm_image_of(&c->images, frame->file) : NULL;
  const pm_code_range *range = NULL;
  c->matched |= image && pm_find_range(image, frame->offset, &range);
  *bin = range ? 1 + range->owner : 0;
  return range != NULL;
}

bool pm_apply_profile(pm_arena *arena, const char *path, pm_rows *rows) {
  charger c = {.rows = rows, .images = {.arena = arena}};
  pm_histogram histogram;
  find_images(&c);
  bool stripped = false;
  PM_EACH(row, *rows)
    if (row->stored->stripped) {
      pm_report_no_facts(row->stored);
      stripped = true;
    }
  if (!c.images.all.count) {
    if (!stripped)
      pm_report("--perf needs the addresses of the loops: give the executable or shared library, "
                "compiled with note=full");
    return false;
  }
  if (pm_lacks_code_p(&c.images) || !pm_read_samples(arena, path, find_row, &c, &histogram) ||
      c.images.stale)
    return false;
  if (!c.matched)
    pm_report("warning: %s has no samples in %s%s", path, c.images.all.at->path,
              c.images.all.count > 1 ? " or the other files" : "");
  for (uint32_t i = 0; i < rows->count; i++) {
    pm_tally own = i < histogram.bins.count ? histogram.bins.at[i] : (pm_tally){0};
    rows->at[i].measured =
        (pm_measured){.own_samples = own.samples, .own_share = own.period / histogram.total.period};
  }
  pm_add_up_shares(rows, histogram.timer ? histogram.total.period * 1e-9 : NAN);
  return true;
}
