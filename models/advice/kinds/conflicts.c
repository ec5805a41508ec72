/* Advice against lines that crowd into a few sets of a cache.

   pad-leading-dimension: rows of 1024 doubles put a whole column in one set of L1.  With a line
   more, 1032, it spreads over all.  If the planes of a grid still conflict, each gets another row.
   Only a pitch that is known is padded, since an assumed one never conflicts.

   stagger-allocations: malloc starts all large blocks at one page offset, so equal subscripts of
   nine arrays meet in one set of eight ways.  This is the model with placement=staggered, but
   without the gain from better alignment. */
#include "advice/change/subject.h"

#include "base/number.h"

#include <math.h>

enum { LEAST_PITCH_LINES = 4, MAX_PITCHES = 4 };
/* Padding more arrays, or the planes too, has to gain this much more. */
static const double worth_more_padding = 1.05;

static bool conflicts_p(const pm_subject *subject) {
  bool any = subject->timing.penalties[PM_PENALTY_CONFLICTS] > 0;
  for (uint32_t link = 0; link < PM_MAX_CACHES; link++)
    any |= subject->timing.traffic.conflicts[link] > 0;
  return any && pm_waits_for_data_p(subject);
}

typedef struct padding {
  double row_bytes, extra_bytes; /* the pitch, and what is added to it */
  double plane_bytes;            /* a pitch that gets one more row, or 0 */
  double element_bytes;
  pm_strings names;
  pm_map arrays;
  double cycles;
} padding;

static bool has_pitch_p(const pm_shape *shape, const pm_access_shape *access, double pitch) {
  for (uint32_t level = 0; level < shape->levels; level++)
    if (fabs(access->strides[level]) == pitch && !(access->guessed >> level & 1))
      return true;
  return false;
}

static double padded(const padding *pad, double offset) {
  if (pad->plane_bytes > 0)
    offset += round(offset / pad->plane_bytes) * pad->row_bytes;
  return offset + round(offset / pad->row_bytes) * pad->extra_bytes;
}

static double padded_cycles(const pm_subject *subject, const padding *pad) {
  pm_variant *variant = pm_vary(subject->arena, subject->timed, subject->loop);
  for (uint32_t loop = 0; loop < subject->nest->loops.count; loop++) {
    pm_shape *shape = pm_edit_shape(variant, loop);
    PM_EACH(access, shape->accesses) {
      if (!pm_map_get(&pad->arrays, access->array))
        continue;
      double start = pm_shape_start(shape, access);
      for (uint32_t level = 0; level < shape->levels; level++)
        access->strides[level] = padded(pad, access->strides[level]);
      pm_start_access_at(shape, access, padded(pad, start));
      access->limit_bytes *= 1 + pad->extra_bytes / pad->row_bytes;
    }
  }
  pm_place_again(variant, subject->inputs->placement);
  return pm_variant_cycles(variant);
}

/* Pads the arrays that have this PITCH: ALL, or only those that are walked across their rows. */
static padding pad_rows(const pm_subject *subject, double pitch, bool all) {
  padding pad = {.row_bytes = pitch, .extra_bytes = subject->machine->line_bytes};
  PM_EACH(access, subject->shape->accesses)
    if (has_pitch_p(subject->shape, access, pitch) &&
        (all || fabs(access->strides[subject->level]) >= pitch)) {
      bool alike = pad.element_bytes == 0 || pad.element_bytes == access->access->bytes;
      pad.element_bytes = alike ? access->access->bytes : 1;
      pm_map_set(subject->arena, &pad.arrays, access->array, 1);
      pm_add_array_name(subject->arena, &pad.names, access->access->array);
    }
  pad.cycles = pad.names.count ? padded_cycles(subject, &pad) : INFINITY;
  return pad;
}

/* Returns the known strides that are a multiple of a few lines, the least first. */
static pm_numbers suspect_pitches(const pm_subject *subject) {
  pm_numbers pitches = {0};
  double unit = LEAST_PITCH_LINES * subject->machine->line_bytes;
  PM_EACH(access, subject->shape->accesses)
    for (uint32_t level = 0; level < subject->shape->levels; level++) {
      double pitch = fabs(access->strides[level]);
      bool wanted = pitch > 0 && fmod(pitch, unit) == 0 && !(access->guessed >> level & 1) &&
                    subject->shape->trips[level] > 1 && pitches.count < MAX_PITCHES;
      PM_EACH(known, pitches)
        wanted &= *known != pitch;
      if (wanted)
        *PM_PUSH(subject->arena, pitches) = pitch;
    }
  pm_sort_numbers(&pitches);
  return pitches;
}

static const char *padding_action(pm_arena *arena, const padding *pad) {
  pm_text text = {.arena = arena};
  pm_text_format(&text, "pad the leading dimension of %s from %.0f to %.0f %s",
                 pm_name_list(arena, &pad->names), pad->row_bytes / pad->element_bytes,
                 ceil((pad->row_bytes + pad->extra_bytes) / pad->element_bytes),
                 pad->element_bytes > 1 ? "elements" : "bytes");
  if (pad->plane_bytes > 0)
    pm_text_format(&text, ", and the next from %.0f to %.0f", pad->plane_bytes / pad->row_bytes,
                   pad->plane_bytes / pad->row_bytes + 1);
  return text.bytes;
}

static void keep_better(padding *best, padding other) {
  if (other.cycles * worth_more_padding < best->cycles)
    *best = other;
}

void pm_propose_padding(const pm_subject *subject, pm_proposal *out) {
  if (!conflicts_p(subject))
    return;
  pm_numbers pitches = suspect_pitches(subject);
  padding best = {.cycles = subject->cycles};
  PM_EACH(pitch, pitches) {
    keep_better(&best, pad_rows(subject, *pitch, false));
    padding pad = pad_rows(subject, *pitch, true);
    keep_better(&best, pad);
    pad.plane_bytes = pitch + 1 < pitches.at + pitches.count ? pitch[1] : 0;
    if (pad.plane_bytes > 0 && fmod(pad.plane_bytes, *pitch) == 0) {
      pad.cycles = padded_cycles(subject, &pad);
      keep_better(&best, pad);
    }
  }
  if (!best.names.count)
    return;
  out->speedup = subject->cycles / best.cycles;
  out->action = padding_action(subject->arena, &best);
}

void pm_propose_staggering(const pm_subject *subject, pm_proposal *out) {
  if (subject->inputs->placement != PM_PLACEMENT_HEAP || !conflicts_p(subject))
    return;
  pm_strings names = {0};
  bool declared = true;
  PM_EACH(access, subject->shape->accesses)
    if (access->strides[subject->level] != 0) {
      pm_add_array_name(subject->arena, &names, access->access->array);
      declared &= access->access->object_bytes > 0;
    }
  if (names.count < 2)
    return;
  pm_variant *variant = pm_vary(subject->arena, subject->timed, subject->loop);
  pm_place_again(variant, PM_PLACEMENT_STAGGERED);
  out->speedup = subject->cycles / pm_variant_cycles(variant);
  out->action =
      pm_format(subject->arena, "start each of %s %d bytes further into a page than the one before",
                pm_name_list(subject->arena, &names), PM_STAGGER_BYTES);
  *PM_PUSH(subject->arena, out->conditions) =
      declared ? "they now lie one after another" : "each now has a large block from malloc";
}
