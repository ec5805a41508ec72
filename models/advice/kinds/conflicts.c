/* Advice against lines that crowd into a few sets of a cache.

   pad-leading-dimension: rows of 1024 doubles put a whole column in one set of L1.  With a line
   more, 1032, it spreads over all.  If the planes of a grid still conflict, each gets another row.
   Only a pitch that is known is padded, since an assumed one never conflicts.

   stagger-allocations: malloc starts all large blocks at one page offset, so equal subscripts of
   nine arrays meet in one set of eight ways.  This is the model with placement=staggered, but
   without the gain from better alignment.  Another loop that uses some of the arrays is timed with
   all of its own staggered. */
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

/* The figures of a padded array (pm_changed_object.bytes): its pitch, what is added to that, and a
   pitch that gets one more row, or 0. */
enum { ROW, EXTRA, PLANE };

typedef struct padding {
  pm_wide_change change; /* all its arrays have the same figures */
  double element_bytes;
  pm_strings names;
  pm_variant *variant;
  double cycles;
} padding;

static bool has_pitch_p(const pm_shape *shape, const pm_access_shape *access, double pitch) {
  for (uint32_t level = 0; level < shape->levels; level++)
    if (fabs(access->strides[level]) == pitch && !(access->guessed >> level & 1))
      return true;
  return false;
}

static double padded(const double *bytes, double offset) {
  if (bytes[PLANE] > 0)
    offset += round(offset / bytes[PLANE]) * bytes[ROW];
  return offset + round(offset / bytes[ROW]) * bytes[EXTRA];
}

static pm_variant *padded_variant(const pm_subject *subject, const pm_wide_change *change) {
  pm_variant *variant = pm_vary(subject->arena, subject->timed, subject->loop);
  for (uint32_t loop = 0; loop < subject->nest->loops.count; loop++) {
    pm_shape *shape = pm_edit_shape(variant, loop);
    PM_EACH(access, shape->accesses) {
      const pm_changed_object *array = pm_changed_object_of(change, access);
      if (!array)
        continue;
      double start = pm_shape_start(shape, access);
      for (uint32_t level = 0; level < shape->levels; level++)
        access->strides[level] = padded(array->bytes, access->strides[level]);
      pm_start_access_at(shape, access, padded(array->bytes, start));
      access->limit_bytes *= 1 + array->bytes[EXTRA] / array->bytes[ROW];
    }
  }
  pm_place_again(variant, subject->inputs->placement);
  return variant;
}

/* Pads the arrays that have this PITCH: ALL, or only those that are walked across their rows.  A
   PLANE that is not 0 gets one more row. */
static padding pad_rows(const pm_subject *subject, double pitch, bool all, double plane) {
  padding pad = {.cycles = INFINITY};
  PM_EACH(access, subject->shape->accesses)
    if (has_pitch_p(subject->shape, access, pitch) &&
        (all || fabs(access->strides[subject->level]) >= pitch)) {
      bool alike = pad.element_bytes == 0 || pad.element_bytes == access->access->bytes;
      pad.element_bytes = alike ? access->access->bytes : 1;
      double *bytes = pm_change_object(subject->arena, &pad.change, access)->bytes;
      bytes[ROW] = pitch;
      bytes[EXTRA] = subject->machine->line_bytes;
      bytes[PLANE] = plane;
      pm_add_array_name(subject->arena, &pad.names, access->access->array);
    }
  if (pad.names.count) {
    pad.variant = padded_variant(subject, &pad.change);
    pad.cycles = pm_variant_cycles(pad.variant);
  }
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
  const double *bytes = pad->change.objects.at->bytes;
  pm_text_format(&text, "pad the leading dimension of %s from %.0f to %.0f %s",
                 pm_name_list(arena, &pad->names), bytes[ROW] / pad->element_bytes,
                 ceil((bytes[ROW] + bytes[EXTRA]) / pad->element_bytes),
                 pad->element_bytes > 1 ? "elements" : "bytes");
  if (bytes[PLANE] > 0)
    pm_text_format(&text, ", and the next from %.0f to %.0f", bytes[PLANE] / bytes[ROW],
                   bytes[PLANE] / bytes[ROW] + 1);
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
    keep_better(&best, pad_rows(subject, *pitch, false, 0));
    keep_better(&best, pad_rows(subject, *pitch, true, 0));
    if (pitch + 1 < pitches.at + pitches.count && fmod(pitch[1], *pitch) == 0)
      keep_better(&best, pad_rows(subject, *pitch, true, pitch[1]));
  }
  if (!best.names.count)
    return;
  out->speedup = subject->cycles / best.cycles;
  out->action = padding_action(subject->arena, &best);
  out->after = best.variant;
  out->wide = best.change;
}

void pm_apply_padding(const pm_subject *subject, const pm_wide_change *change, pm_proposal *out) {
  if (!pm_feels_change_p(subject, change))
    return;
  out->after = padded_variant(subject, change);
  out->speedup = subject->cycles / pm_variant_cycles(out->after);
}

void pm_apply_staggering(const pm_subject *subject, const pm_wide_change *change,
                         pm_proposal *out) {
  if (!pm_feels_change_p(subject, change))
    return;
  pm_variant *variant = pm_vary(subject->arena, subject->timed, subject->loop);
  pm_place_again(variant, PM_PLACEMENT_STAGGERED);
  out->after = variant;
  out->speedup = subject->cycles / pm_variant_cycles(variant);
}

void pm_propose_staggering(const pm_subject *subject, pm_proposal *out) {
  if (subject->inputs->placement != PM_PLACEMENT_HEAP || !conflicts_p(subject))
    return;
  pm_strings names = {0};
  bool declared = true;
  PM_EACH(access, subject->shape->accesses)
    if (access->strides[subject->level] != 0) {
      pm_add_array_name(subject->arena, &names, access->access->array);
      pm_change_object(subject->arena, &out->wide, access);
      declared &= access->access->object_bytes > 0;
    }
  if (names.count < 2)
    return;
  pm_apply_staggering(subject, &out->wide, out);
  out->action =
      pm_format(subject->arena, "start each of %s %d bytes further into a page than the one before",
                pm_name_list(subject->arena, &names), PM_STAGGER_BYTES);
  *PM_PUSH(subject->arena, out->conditions) =
      declared ? "they now lie one after another" : "each now has a large block from malloc";
}
