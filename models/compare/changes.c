/* Finds the loops that one build of a program runs slower or faster than another.

   Sizes that are assumed depend on the loop, so a changed loop is predicted again in both builds at
   the old one's.  Since they are only assumed, the time in L1 counts too: a loop that has lost its
   vectors may take as long as before from memory.  The change is the ratio of the cycles of an
   iteration, or that of the times of the whole nest, whichever is nearer to 1; if they disagree in
   direction, there is none.  What a whole program tells about a loop is used only if it tells as
   much in both builds, or inlining a loop would seem to change its sizes.

   For example, a loop that is unrolled twice by hand goes from 2 to 4.4 cycles an iteration, and
   makes half as many.  The ratios are 2.2 and 1.1, so it is 10% slower.

   Limits: the time of the nest is known only where the sizes are.  An outer loop is not compared if
   what is assumed gives its two versions different amounts of work. */
#include "compare/compare.h"

#include "base/number.h"
#include "program/driver.h"
#include "workload/sizes/sizes.h"

#include <math.h>

typedef struct comparison {
  pm_arena *arena;
  double limit_percent;
  pm_rows old, new;
  uint32_t *kept; /* for each of `old`, 1 + the position of its partner; or 0 */
  pm_changes changes;
  PM_KEYED(pm_prediction *) repredicted; /* each for a whole nest, by that and its sizes */
} comparison;

/* ---- One pair ---- */

/* Returns the predictions for the nest of ROW with the assumed sizes of MODEL. */
static pm_prediction *nest_at_sizes_of(comparison *c, const pm_row *row,
                                       const pm_prediction *model) {
  const pm_inputs *given = pm_inputs_for_nest(c->arena, row->inputs, row->nest);
  pm_inputs inputs = *given;
  inputs.sizes = (pm_size_inputs){0};
  uint64_t key = pm_hash_mix((uintptr_t)row->nest, inputs.derived != NULL);
  PM_EACH(size, model->sizes)
    if (size->origin == PM_ASSUMED && !pm_starts_with(size->name, PM_TRIPS)) {
      *PM_PUSH(c->arena, inputs.sizes) =
          (pm_size_input){.symbol = size->name, .value = size->value};
      key = pm_hash_bytes(pm_hash_mix(key, pm_hash_string(size->name)), &size->value,
                          sizeof size->value);
    }
  pm_prediction **known = PM_FIND(c->repredicted, key);
  if (known)
    return *known;
  PM_APPEND(c->arena, inputs.sizes, given->sizes);
  pm_function function = row->stored->record.facts;
  function.nests.at += row->nest - function.nests.at;
  function.nests.count = 1;
  pm_judge judge = {.function = &function, .cpu = row->cpu, .inputs = &inputs};
  pm_arena scratch = pm_arena_scratch(c->arena);
  judge.studies = pm_start_studies(&scratch, &function, &inputs);
  pm_prediction *loops = pm_run_models(c->arena, &judge, row->stored->unit->isa, NULL).at;
  pm_arena_release(&scratch);
  return *PM_INSERT(c->arena, c->repredicted, key) = loops;
}

/* Returns ROW predicted with the assumed sizes of MODEL, a build of the same loop. */
static pm_row at_sizes_of(comparison *c, pm_row row, const pm_prediction *model) {
  pm_prediction *loop = nest_at_sizes_of(c, &row, model);
  for (uint32_t i = 0; i < row.index; i++)
    loop += !(row.nest->loops.at[i].flags & PM_LOOP_SYNTHETIC);
  row.loop = loop->status == PM_SKIPPED ? row.loop : loop;
  return row;
}

static bool assumes_sizes_p(const pm_prediction *loop) {
  PM_EACH(size, loop->sizes)
    if (size->origin == PM_ASSUMED)
      return true;
  /* A stripped loop lists no sizes. */
  return !loop->sizes.count && loop->assumptions & (PM_ASSUMES_LARGE_DATA | PM_ASSUMES_TRIP_COUNT |
                                                    PM_ASSUMES_MINOR_SIZE);
}

/* Whether what is still assumed leaves an iteration of two outer loops the same amount of work. */
static bool same_guesses_p(const pm_prediction *old, const pm_prediction *new) {
  double products[2] = {1, 1};
  for (int side = 0; side < 2; side++)
    PM_EACH(size, (side ? new : old)->sizes)
      products[side] *= size->origin == PM_ASSUMED ? size->value : 1;
  return products[0] == products[1];
}

/* Returns the percentage for a RATIO of the times of an iteration, which have ITERATIONS times as
   many runs; the smaller of that and the change in all. */
static double percent_of(double ratio, double iterations) {
  double total = isfinite(iterations) ? ratio * iterations : ratio;
  double agreed = ratio > 1 ? pm_max(1, pm_min(ratio, total)) : pm_min(1, pm_max(ratio, total));
  return isfinite(ratio) ? pm_stored_value(100 * (agreed - 1)) : 0;
}

/* Adds to CYCLES and IN_L1, of an iteration of OLD, those of the loops that were fused into it. */
static void add_absorbed(comparison *c, pm_change *out, double *cycles, double *in_l1) {
  pm_rows absorbed =
      pm_absorbed_rows(c->arena, &c->old, c->kept, (uint32_t)(out->old - c->old.at), &c->new);
  PM_EACH(row, absorbed) {
    double runs = row->loop->trip_count / out->old->loop->trip_count;
    const pm_prediction *loop = row->nest ? at_sizes_of(c, *row, out->old->loop).loop : row->loop;
    *cycles += loop->cycles * (isfinite(runs) ? runs : 1);
    *in_l1 += loop->by_level.at[0] * (isfinite(runs) ? runs : 1);
    PM_PUSH_FORMAT(c->arena, out->causes, "fused with the loop that was at line %u",
                   loop->place.line);
  }
}

static bool derives_p(const pm_row *row) {
  return row->nest && row->inputs->derived && row->part.reach == PM_REACHED;
}

static pm_row taken_alone(comparison *c, pm_row row) {
  if (!derives_p(&row))
    return row;
  row.inputs = pm_with_derived(c->arena, row.inputs, NULL);
  return at_sizes_of(c, row, &(pm_prediction){0});
}

static void measure_change(comparison *c, pm_change *out) {
  bool alike = derives_p(out->old) == derives_p(out->new) &&
               assumes_sizes_p(out->old->loop) == assumes_sizes_p(out->new->loop);
  pm_row old = alike ? *out->old : taken_alone(c, *out->old);
  pm_row new = alike ? *out->new : taken_alone(c, *out->new);
  const pm_prediction *model = old.loop;
  bool assumed = assumes_sizes_p(old.loop) || assumes_sizes_p(new.loop);
  if (assumed && old.nest && new.nest) {
    old = at_sizes_of(c, old, model);
    new = at_sizes_of(c, new, model);
  }
  const pm_prediction *before = old.loop;
  const pm_prediction *after = new.loop;
  bool hidden_guesses = assumed && new.stored->stripped && before->flops != after->flops;
  if (after->outer && (hidden_guesses || !same_guesses_p(before, after)))
    return;
  double iterations =
      after->outer || !pm_equal(old.machine, new.machine)
          ? NAN
          : after->nest_seconds / after->cycles / (before->nest_seconds / before->cycles);
  double old_cycles = before->cycles;
  double old_in_l1 = before->by_level.at[0];
  add_absorbed(c, out, &old_cycles, &old_in_l1);
  double headline = percent_of(after->cycles / old_cycles, iterations);
  double in_l1 = assumed ? percent_of(after->by_level.at[0] / old_in_l1, iterations) : 0;
  double notable = pm_min(PM_LEAST_LISTED_PERCENT, c->limit_percent);
  /* A slowdown at the assumed sizes is the one to name, unless only that in L1 fails. */
  out->in_l1 = in_l1 > notable ? headline <= notable ||
                                     (headline <= c->limit_percent && in_l1 > c->limit_percent)
                               : fabs(headline) <= notable;
  out->percent = out->in_l1 ? in_l1 : headline;
  out->percent = fabs(out->percent) > notable ? out->percent : 0;
  out->fails = out->percent > c->limit_percent;
  out->old_cycles = out->in_l1 ? old_in_l1 : old_cycles;
  out->new_cycles = out->in_l1 ? after->by_level.at[0] : after->cycles;
  out->kind = out->percent > 0 ? PM_SLOWER : PM_FASTER;
  if (!out->causes.count)
    out->causes = pm_causes_of_change(c->arena, &old, &new);
}

/* Adds the change between OLD and NEW, if there is one, and returns whether there is. */
static bool compare_pair(comparison *c, const pm_row *old, const pm_row *new) {
  const pm_prediction *before = old->loop;
  const pm_prediction *after = new->loop;
  pm_change out = {.old = old, .new = new};
  if (before->status != PM_SKIPPED && after->status != PM_SKIPPED &&
      (before->cycles != after->cycles || before->by_level.at[0] != after->by_level.at[0]))
    measure_change(c, &out);
  /* The time of a partial loop is only a lower limit. */
  bool proven = out.percent != 0 && (before->status == after->status ||
                                     (out.percent > 0 ? before : after)->status == PM_MODELLED);
  if (!proven && before->status == after->status)
    return false;
  if (!proven)
    out = (pm_change){PM_UNCERTAIN, old, new, .old_cycles = before->cycles,
                      .new_cycles = after->cycles};
  const pm_prediction *lacking = after->status == PM_MODELLED ? before : after;
  if (before->status != after->status)
    PM_PUSH_FORMAT(c->arena, out.causes, "%s %s: %s", lacking == before ? "was" : "now",
                   pm_status_names[lacking->status], lacking->reason);
  *PM_PUSH(c->arena, c->changes) = out;
  return true;
}

/* ---- All pairs ---- */

static uint64_t place_key(const pm_row *row) {
  const pm_place *place = &row->loop->place;
  return pm_hash_mix(pm_hash_mix(pm_hash_string(place->file), place->line), place->column);
}

/* Adds the ROWS without a partner, unless another copy of the same source loop has one. */
static void add_unpaired(comparison *c, const pm_rows *rows, const uint32_t *partners,
                         pm_change_kind kind) {
  pm_map known = {0};
  for (uint32_t i = 0; i < rows->count; i++)
    if (partners[i])
      pm_map_set(c->arena, &known, place_key(&rows->at[i]), 1);
  PM_EACH(row, *rows)
    if (pm_map_add(c->arena, &known, place_key(row)))
      *PM_PUSH(c->arena, c->changes) =
          kind == PM_ADDED
              ? (pm_change){PM_ADDED, .new = row, .old_cycles = NAN,
                            .new_cycles = row->loop->cycles}
              : (pm_change){PM_REMOVED, row, .old_cycles = row->loop->cycles, .new_cycles = NAN};
}

static int worst_first(const void *left, const void *right) {
  const pm_change *a = left;
  const pm_change *b = right;
  if (a->kind != b->kind)
    return a->kind < b->kind ? -1 : 1;
  if (a->percent != b->percent)
    return fabs(a->percent) > fabs(b->percent) ? -1 : 1;
  return a->number < b->number ? -1 : 1;
}

/* Sorts the changes, and keeps the greatest of each kind among the copies of a source loop. */
static void tidy_changes(comparison *c) {
  pm_map seen = {0};
  uint32_t kept = 0;
  PM_EACH(one, c->changes) /* pairs were compared from the last to the first */
    one->number = (uint32_t)(one->old && one->new ? c->changes.at + c->changes.count - one
                                                  : one - c->changes.at);
  PM_SORT(c->changes, worst_first);
  PM_EACH(one, c->changes) {
    uint64_t key = pm_hash_mix(place_key(one->new ? one->new : one->old), one->kind);
    if (pm_map_add(c->arena, &seen, key))
      c->changes.at[kept++] = *one;
  }
  c->changes.count = kept;
}

/* An outer loop is listed only if no loop inside it accounts for its change. */
static void compare_pairs(comparison *c, const uint32_t *partners) {
  c->kept = PM_NEW(c->arena, uint32_t, c->old.count);
  for (uint32_t i = 0; i < c->new.count; i++)
    if (partners[i])
      c->kept[partners[i] - 1] = i + 1;
  int *inner = PM_NEW(c->arena, int, c->new.count); /* 2 if one fails, 1 if one changed */
  for (uint32_t i = c->new.count; i-- > 0;) {
    const pm_row *row = &c->new.at[i];
    if (partners[i] && compare_pair(c, &c->old.at[partners[i] - 1], row)) {
      int own = 1 + c->changes.at[c->changes.count - 1].fails;
      c->changes.count -= own <= inner[i];
      inner[i] = own > inner[i] ? own : inner[i];
    }
    int *outer = row->outer ? &inner[i - (row->loop - row->outer)] : &inner[i];
    *outer = inner[i] > *outer ? inner[i] : *outer;
  }
}

pm_changes pm_compare_builds(pm_arena *arena, const pm_rows builds[2], double limit_percent,
                             pm_demangler *demangle) {
  comparison c = {
      .arena = arena, .limit_percent = limit_percent, .old = builds[0], .new = builds[1]};
  const uint32_t *partners = pm_match_rows(arena, &c.old, &c.new, demangle);
  compare_pairs(&c, partners);
  add_unpaired(&c, &c.new, partners, PM_ADDED);
  add_unpaired(&c, &c.old, c.kept, PM_REMOVED);
  tidy_changes(&c);
  return c.changes;
}
