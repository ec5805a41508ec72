/* Decides which predictions deserve a warning: those of memory-bound innermost loops.  One that
   rests on assumed sizes must be of a plain loop, and comes with the size at which the verdict
   turns.  That is found by timing the loop at other sizes, and bisection.  A copy of n doubles
   outgrows a last cache of 32 MiB near n = 2.1 million.

   Limit: the verdict is taken to turn only once. */
#include "cpu/doubts.h"

#include "base/number.h"
#include "workload/sizes/halos.h"

#include <math.h>

/* Whether the loops and addresses are plain enough for a warning that rests on assumed sizes. */
static bool plain_p(const pm_workload *w, uint32_t carrier) {
  const pm_loop_info *loops = w->analysis->loops;
  pm_levels moving = 0;
  for (uint32_t loop = carrier; loop < loops[carrier].end; loop++) {
    PM_EACH(access, loops[loop].accesses) {
      if (access->address->irregular || access->indirect & pm_own_levels(&loops[loop]) ||
          (access->address->approximate && !access->stride))
        return false;
      moving |= access->address->varies;
    }
  }
  for (int loop = (int)carrier; loop >= 0; loop = loops[loop].parent)
    if ((loop == (int)carrier || moving & pm_own_levels(&loops[loop]) ||
         w->sizes.trips[loop].roles & PM_ROLE_SCALES) &&
        (!loops[loop].trips || loops[loop].trips->irregular || loops[loop].early_exit))
      return false;
  return true;
}

/* Whether the loop is likely to be the real work, and not bookkeeping, whose tables are seldom
   large. One without arithmetic is so only if it is all that its function does, and if it moves
   numbers: floating-point ones, or integers that it reads from a dense array. */
static bool handles_data_p(const pm_timed_nest *timed, uint32_t carrier) {
  const pm_workload *w = &timed->workload;
  if (timed->loops[carrier].timing.flops > 0)
    return true;
  uint32_t around_and_within =
      w->nest->loops.at[carrier].depth + w->analysis->loops[carrier].end - carrier;
  if (timed->function->nests.count > 1 || w->nest->loops.count > around_and_within)
    return false;
  for (uint32_t loop = carrier; loop < w->analysis->loops[carrier].end; loop++)
    PM_EACH(shape, pm_shape_of(&w->shapes, loop)->accesses) {
      pm_kind kind = PM_TYPE_KIND(w->nest->nodes.at[shape->access->node].type);
      double stride = fabs(shape->strides[w->analysis->loops[loop].level]);
      if (kind == PM_FLOAT || kind == PM_COMPLEX ||
          (kind != PM_POINTER && !shape->access->write && stride == shape->access->bytes))
        return true;
    }
  return false;
}

/* A machine loop, and the sizes from which its trials start. */
typedef struct trial {
  pm_arena *arena;
  const pm_timed_nest *timed;
  uint32_t loop;
  pm_sizes sizes;
  pm_shape_memo *memo;
} trial;

static pm_workload at_scale(pm_arena *arena, const trial *t, double scale) {
  pm_sizes sizes = pm_copy_sizes(arena, &t->sizes);
  pm_set_scale(arena, &sizes, t->loop, scale);
  return pm_resized(arena, &t->timed->workload, sizes, t->loop, t->memo);
}

static bool memory_bound_at_p(const trial *t, double scale) {
  const pm_timed_loop *own = &t->timed->loops[t->loop];
  pm_arena scratch = pm_arena_scratch(t->arena);
  pm_workload workload = at_scale(&scratch, t, scale);
  pm_timing timing =
      pm_time_loop(&scratch, t->timed->machine, &workload, t->loop, &own->code, own->splits);
  pm_arena_release(&scratch);
  return pm_bottleneck_of(&timing, pm_cache_count(t->timed->machine)) == PM_BOUND_MEMORY;
}

/* Lists the assumed sizes among SYMBOLS that can grow past TURN. */
static pm_text scaled_names(pm_arena *arena, const pm_workload *w, const pm_indices *symbols,
                            double turn) {
  pm_text names = {.arena = arena};
  PM_EACH(atom, *symbols) {
    const pm_symbol *symbol = &w->sizes.symbols[*atom];
    bool doubles = symbol->roles & PM_ROLE_EXPONENT;
    if (!(symbol->roles & PM_ROLE_SCALES) || !pm_nameable_p(w->analysis, *atom) ||
        (symbol->most > 0 && (doubles ? exp2(symbol->most) : symbol->most) < turn))
      continue;
    pm_text_separate(&names, ", ");
    pm_text_add(&names, doubles ? "2^" : "");
    pm_text_add(&names, w->analysis->algebra.atoms.at[*atom].name);
  }
  return names;
}

/* Finds the value of the assumed sizes at which the loop becomes memory-bound, to about 2%. */
static void add_turning_point(pm_arena *arena, const trial *t, pm_prediction *out) {
  const pm_workload *w = &t->timed->workload;
  const pm_binding *binding = &w->sizes.binding;
  pm_indices symbols = pm_symbols_of(t->arena, w->analysis, t->loop);
  double high = 1;
  PM_EACH(atom, symbols) {
    const pm_symbol *symbol = &w->sizes.symbols[*atom];
    double value = binding->symbols[*atom];
    if (symbol->roles & PM_ROLE_SCALES)
      high = pm_max(high, symbol->roles & PM_ROLE_EXPONENT ? exp2(value) : value / symbol->unit);
  }
  for (int at = (int)t->loop; at >= 0; at = w->analysis->loops[at].parent)
    high = fmax(high, binding->trips[at]);
  /* The turn is usually where the data outgrows the caches, a known factor below the assumption. */
  double low = ceil(high / (2 * PM_LARGE_DATA_FACTOR));
  if (memory_bound_at_p(t, low)) {
    high = low;
    low = 1;
  }
  while (high > low + 1 && high > low * 1.02) {
    double middle = round(sqrt(low * high));
    *(memory_bound_at_p(t, middle) ? &high : &low) = pm_max(middle, low + 1);
  }
  double turn = sqrt(low * high);
  pm_text names = scaled_names(arena, w, &symbols, turn);
  if (!names.size)
    turn = at_scale(t->arena, t, turn).shapes.by_loop[t->loop]->own_trips;
  out->scaled = names.size ? names.bytes : "its trip count";
  out->memory_above = pm_round_digits(turn, 2, round);
}

void pm_decide_warning(pm_arena *arena, const pm_timed_nest *timed, uint32_t loop,
                       const pm_sizes *small, pm_shape_memo *memo, pm_prediction *out) {
  const pm_workload *w = &timed->workload;
  if (out->bound != PM_BOUND_MEMORY || timed->loops[loop].carrier != (int)loop ||
      timed->loops[loop].has_inner || out->status != PM_MODELLED ||
      w->nest->loops.at[loop].flags & PM_LOOP_IGNORED)
    return;
  pm_arena scratch = pm_arena_scratch(arena);
  bool assumed = out->assumptions & PM_ASSUMES_OWN_SIZE;
  out->warns = !assumed ||
               (!(out->assumptions & PM_ASSUMES_LIBRARY_COST) && plain_p(w, loop) &&
                handles_data_p(timed, loop) && !pm_boundary_copy_p(&scratch, w->analysis, loop) &&
                !pm_single_row_p(&scratch, w->analysis, loop));
  if (out->warns) {
    /* The verdict must not rest on other loops' assumed data evicting its own. */
    trial t = {&scratch, timed, loop,
               small ? pm_sizes_with(&scratch, small, loop, &w->sizes) : w->sizes, memo};
    if (assumed)
      add_turning_point(arena, &t, out);
    else if (small)
      out->warns = memory_bound_at_p(&t, 1);
  }
  pm_arena_release(&scratch);
}
