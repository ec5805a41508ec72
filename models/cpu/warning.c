/* Decides which predictions deserve a warning.  One that rests on assumed sizes must be of a plain
   loop, and comes with the size at which the verdict turns. */
#include "cpu/nest.h"

#include "base/number.h"
#include "workload/sizes/halos.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* Whether the loops and addresses are plain enough for a warning that rests on assumed sizes. */
static bool plain_p(const pm_model *model, uint32_t host) {
  const pm_loop_info *loops = model->analysis->loops;
  pm_levels moving = 0;
  if (model->loops[host].assumptions & PM_ASSUMES_LIBRARY_COST)
    return false;
  for (uint32_t loop = host; loop < loops[host].end; loop++) {
    PM_EACH(access, loops[loop].accesses) {
      if (access->address->irregular || access->indirect & pm_own_levels(&loops[loop]) ||
          (access->address->approximate &&
           !pm_access_stride(model->analysis, access, loops[loop].level)))
        return false;
      moving |= access->address->varies;
    }
  }
  for (int loop = (int)host; loop >= 0; loop = loops[loop].parent)
    if ((loop == (int)host || moving & pm_own_levels(&loops[loop]) ||
         model->sizes.trips[loop].roles & PM_ROLE_SCALES) &&
        (!loops[loop].trips || loops[loop].trips->irregular || loops[loop].early_exit))
      return false;
  return true;
}

/* Whether the loop is likely to be the real work, and not bookkeeping, whose tables are seldom
   large. One without arithmetic is so only if it is all that its function does, and if it moves
   numbers: floating-point ones, or integers that it reads from a dense array. */
static bool handles_data_p(pm_model *model, uint32_t host) {
  if (model->loops[host].timing.flops > 0)
    return true;
  uint32_t around_and_within =
      model->nest->loops.at[host].depth + model->analysis->loops[host].end - host;
  if (model->function->nests.count > 1 || model->nest->loops.count > around_and_within)
    return false;
  for (uint32_t loop = host; loop < model->analysis->loops[host].end; loop++)
    PM_EACH(shape, pm_shape_of(&model->shapes, loop)->accesses) {
      pm_kind kind = PM_TYPE_KIND(model->nest->nodes.at[shape->access->node].type);
      double stride = fabs(shape->strides[model->analysis->loops[loop].level]);
      if (kind == PM_FLOAT || kind == PM_COMPLEX ||
          (kind != PM_POINTER && !shape->access->write && stride == shape->access->bytes))
        return true;
    }
  return false;
}

/* Whether NAME says that it counts things of which no program has millions, as ntypes and
   num_threads do. */
static bool counts_few_p(const char *name) {
  static const char endings[][11] = {"threads", "nthread", "procs",  "nproc",     "ranks",
                                     "types",   "ntype",   "levels", "species",   "materials",
                                     "fields",  "vars",    "nvar",   "narg",      "args",
                                     "argc",    "nrhs",    "ncomp",  "components"};
  size_t length = strlen(name);
  for (size_t i = 0; i < PM_COUNT_OF(endings); i++)
    if (length >= strlen(endings[i]) && !strcasecmp(name + length - strlen(endings[i]), endings[i]))
      return true;
  return false;
}

/* Whether such a count is among the sizes that were assumed to be large. */
static bool rests_on_few_p(pm_model *model, uint32_t loop) {
  pm_indices symbols = pm_symbols_of(model->arena, model->analysis, loop);
  PM_EACH(symbol, symbols)
    if (model->sizes.symbols[*symbol].roles & PM_ROLE_SCALES && pm_nameable_p(model, *symbol) &&
        counts_few_p(model->analysis->algebra.atoms.at[*symbol].name))
      return true;
  return false;
}

static bool memory_bound_at_p(pm_model *model, uint32_t loop, double scale) {
  pm_arena scratch = pm_arena_scratch(model->arena);
  pm_rescale(&scratch, &model->sizes, loop, scale);
  pm_shapes shapes = pm_shapes_make(&scratch, &model->sizes.binding, model->machine->line_bytes);
  pm_timing timing = pm_model_machine_loop(model, &shapes, loop);
  pm_arena_release(&scratch);
  return pm_bottleneck_of(&timing, pm_cache_count(model->machine)) == PM_BOUND_MEMORY;
}

/* Lists the assumed sizes among SAVED that can grow past TURN. */
static pm_text scaled_names(pm_arena *arena, const pm_model *model, const pm_saved_sizes *saved,
                            double turn) {
  pm_text names = {.arena = arena};
  PM_EACH(atom, saved->symbols) {
    const pm_symbol *symbol = &model->sizes.symbols[*atom];
    bool doubles = symbol->roles & PM_ROLE_EXPONENT;
    if (!(symbol->roles & PM_ROLE_SCALES) || !pm_nameable_p(model, *atom) ||
        (symbol->most > 0 && (doubles ? exp2(symbol->most) : symbol->most) < turn))
      continue;
    pm_text_separate(&names, ", ");
    pm_text_add(&names, doubles ? "2^" : "");
    pm_text_add(&names, model->analysis->algebra.atoms.at[*atom].name);
  }
  return names;
}

/* Finds the value of the assumed sizes at which the loop becomes memory-bound, to about 2%. */
static void add_turning_point(pm_arena *arena, pm_model *model, uint32_t loop, pm_prediction *out) {
  pm_saved_sizes saved = pm_save_sizes(model->arena, &model->sizes, loop);
  double high = 1;
  for (uint32_t i = 0; i < saved.symbols.count; i++) {
    const pm_symbol *symbol = &model->sizes.symbols[saved.symbols.at[i]];
    if (symbol->roles & PM_ROLE_SCALES)
      high = pm_max(high, symbol->roles & PM_ROLE_EXPONENT ? exp2(saved.values.at[i])
                                                           : saved.values.at[i] / symbol->unit);
  }
  for (uint32_t i = 0; i < saved.depth; i++)
    high = isnan(saved.trips[i]) ? high : pm_max(high, saved.trips[i]);
  /* The turn is usually where the data outgrows the caches, a known factor below the assumption. */
  double low = ceil(high / (2 * PM_LARGE_DATA_FACTOR));
  if (memory_bound_at_p(model, loop, low)) {
    high = low;
    low = 1;
  }
  while (high > low + 1 && high > low * 1.02) {
    double middle = round(sqrt(low * high));
    *(memory_bound_at_p(model, loop, middle) ? &high : &low) = pm_max(middle, low + 1);
  }
  double turn = sqrt(low * high);
  pm_text names = scaled_names(arena, model, &saved, turn);
  if (!names.size) {
    pm_shape shape;
    pm_rescale(model->arena, &model->sizes, loop, turn);
    pm_shape_trips(&model->sizes.binding, loop, &shape);
    turn = shape.own_trips;
  }
  pm_restore_sizes(&model->sizes, &saved);
  out->scaled = names.size ? names.bytes : "its trip count";
  out->memory_above = pm_round_digits(turn, 2, round);
}

/* Judges LOOP with the sizes that were assumed only for other loops of its nest made small, so that
   the verdict does not rest on their evicting its data. */
static void judge_alone(pm_arena *arena, pm_model *model, uint32_t loop, pm_prediction *out) {
  pm_arena scratch = pm_arena_scratch(model->arena);
  pm_saved_sizes own = pm_save_sizes(&scratch, &model->sizes, loop);
  pm_shrunk_sizes shrunk = pm_shrink_large_loops(&scratch, model);
  pm_restore_sizes(&model->sizes, &own);
  if (out->assumptions & PM_ASSUMES_OWN_SIZE)
    add_turning_point(arena, model, loop, out);
  else if (shrunk.count)
    out->warns = memory_bound_at_p(model, loop, 1);
  pm_restore_large_loops(model, &shrunk);
  pm_arena_release(&scratch);
}

void pm_decide_warning(pm_arena *arena, pm_model *model, uint32_t loop, pm_prediction *out) {
  const pm_loop_model *state = &model->loops[loop];
  if (out->bound != PM_BOUND_MEMORY || state->host != (int)loop || state->has_inner)
    return;
  bool assumed = out->assumptions & PM_ASSUMES_OWN_SIZE;
  out->warns =
      out->status == PM_MODELLED && !(model->nest->loops.at[loop].flags & PM_LOOP_IGNORED) &&
      (!assumed || (plain_p(model, loop) && handles_data_p(model, loop) &&
                    !pm_boundary_copy_p(model->analysis, loop) &&
                    !pm_single_row_p(model->analysis, loop) && !rests_on_few_p(model, loop)));
  if (out->warns)
    judge_alone(arena, model, loop, out);
}
