/* Which level serves a reference.  On its own it would touch its stride in new bytes an
   iteration, from one element to one line.  The traffic model says how many of them each cache
   misses, and the differences are what each level serves.  In the five-point stencil with rows that
   fit L2 but not L1, a[j+1][i] misses 8 B in every cache and so comes from memory; a[j][i+1] and
   a[j-1][i] miss 8 B in L1 alone and come from L2; a[j][i-1] misses nothing.

   Limit: with traffic=sim these are still the refined model's figures. */
#include "explain/explain.h"

#include "base/number.h"
#include "dependence/study.h"

#include <math.h>

const char *const pm_stride_class_names[PM_STRIDE_CLASSES] = {"invariant", "unit", "short", "long",
                                                              "irregular"};

void pm_start_explaining(pm_arena *arena, pm_explained *subject, pm_studies *studies,
                         const pm_timed_nest *kept) {
  subject->study = pm_study_of(studies, subject->nest);
  subject->timed = kept ? kept[subject->nest - subject->function->nests.at]
                        : pm_time_cases(arena, subject->function, pm_estimate_of(subject->study),
                                        subject->machine, subject->inputs, false);
}

/* Whether the source has a variable for each of the LEVELS, of or around LOOP. */
static bool named_p(const pm_dependences *words, uint32_t loop, pm_levels levels) {
  for (uint32_t level = 0; level < PM_MAX_LEVELS; level++)
    if (levels >> level & 1 && !pm_counter_name(words, loop, level))
      return false;
  return true;
}

/* Sets the text of OUT.  That is in the variables of the source if they tell all of ACCESS, and
   else in counters: as a subscript where it is a whole number of elements from its array. */
static void spell(pm_arena *arena, pm_algebra *algebra, pm_dependences *words,
                  const pm_access *access, pm_served_access *out) {
  const pm_reference *reference = pm_reference_at(words, access->node);
  pm_levels varies = access->address->varies;
  uint32_t base = pm_poly_base(algebra, access->address);
  const pm_poly *offset =
      base ? pm_poly_add(algebra, access->address, -1, pm_poly_of_atom(algebra, base))
           : access->address;
  bool whole = access->bytes > 0;
  for (uint32_t term = 0; whole && term < offset->count; term++)
    whole = fmod(offset->terms[term].coefficient, access->bytes) == 0;
  bool in_rows = access->indirect && varies & ~access->indirect;
  pm_text text = {.arena = arena};
  if ((whole || in_rows) && named_p(words, reference->loop, varies)) {
    pm_text_add(&text, pm_reference_text(words, reference));
  } else {
    const char *name = access->array && *access->array ? access->array : "?";
    pm_text_format(&text, "%s%s", name, whole ? "[" : " at byte ");
    pm_poly_print(algebra, whole ? pm_poly_scale(algebra, offset, 1.0 / access->bytes) : offset,
                  &text);
    pm_text_add(&text, whole ? "]" : "");
    out->counted = varies != 0;
  }
  out->text = text.bytes;
}

static pm_stride_class class_of(double stride_bytes, double element_bytes, double line_bytes) {
  double bytes = fabs(stride_bytes);
  return isnan(bytes)             ? PM_STRIDE_IRREGULAR
         : bytes == 0             ? PM_STRIDE_INVARIANT
         : bytes == element_bytes ? PM_STRIDE_UNIT
         : bytes < line_bytes     ? PM_STRIDE_SHORT
                                  : PM_STRIDE_LONG;
}

/* What the loops of a nest share while they are explained. */
typedef struct sources {
  pm_arena *scratch;
  const pm_timed_nest *timed;
  pm_dependences *words;
  double *loads[PM_MAX_CACHES]; /* by node; each loop fills in its own */
} sources;

static void find_servers(const sources *s, uint32_t loop, const pm_access_shape *shape,
                         double *served) {
  const pm_machine *machine = s->timed->machine;
  const pm_workload *w = &s->timed->workload;
  const pm_access *access = shape->access;
  uint32_t caches = pm_cache_count(machine);
  double stride = pm_max(fabs(shape->strides[pm_running_level(w, loop)]), access->bytes);
  double touched =
      pm_max(s->loads[0][access->node], shape->weight * pm_min(stride, machine->line_bytes));
  double left = 1;
  for (uint32_t level = 0; level < caches; level++) {
    double missed = touched > 0 ? s->loads[level][access->node] / touched : 0;
    missed = pm_max(missed, pm_random_misses(machine, w, loop, shape, level));
    missed = access->nontemporal ? 1 : pm_min(missed, left);
    served[level] = left - missed;
    left = missed;
  }
  served[caches] = left;
}

static pm_served_accesses accesses_of(pm_arena *arena, const sources *s, uint32_t loop) {
  const pm_machine *machine = s->timed->machine;
  const pm_workload *w = &s->timed->workload;
  pm_served_accesses accesses = {0};
  if (!w->analysis->loops[loop].accesses.count)
    return accesses;
  pm_layout layout = pm_layout_for(s->scratch, w, loop, s->timed->loops[loop].code.main);
  layout.loads = s->loads;
  pm_misses_of(s->scratch, &layout, machine, &w->inputs, pm_sharers(w));
  uint32_t level = pm_running_level(w, loop);
  pm_algebra algebra = pm_algebra_extend(s->scratch, &w->analysis->algebra);
  PM_EACH(shape, pm_shape_of(&w->shapes, loop)->accesses) {
    const pm_access *access = shape->access;
    bool irregular = (access->address->irregular | access->indirect) >> level & 1;
    double stride = irregular ? NAN : shape->strides[level];
    pm_served_access *out = PM_PUSH(arena, accesses);
    *out = (pm_served_access){.line = w->nest->nodes.at[access->node].line,
                              .element_bytes = access->bytes,
                              .write = access->write,
                              .stride_class = class_of(stride, access->bytes, machine->line_bytes),
                              .stride_bytes = stride};
    spell(arena, &algebra, s->words, access, out);
    find_servers(s, loop, shape, out->served);
  }
  return accesses;
}

static pm_indices counter_lines_of(pm_arena *arena, const pm_workload *w, uint32_t loop) {
  pm_indices lines = {0};
  uint32_t path[PM_MAX_DEPTH];
  uint32_t depth = pm_path_to(w->analysis, loop, path);
  for (uint32_t i = 0; i < depth; i++)
    while (lines.count <= w->analysis->loops[path[i]].level)
      *PM_PUSH(arena, lines) = w->nest->loops.at[path[i]].place.line;
  return lines;
}

static pm_explanation steps_of(pm_arena *arena, const pm_explained *subject, const sources *s,
                               uint32_t loop) {
  const pm_workload *w = &s->timed->workload;
  pm_explanation out = {.accesses = accesses_of(arena, s, loop),
                        .counter_lines = counter_lines_of(arena, w, loop)};
  for (uint32_t level = 0; level < pm_cache_count(subject->machine); level++)
    out.capacity_bytes[level] = pm_capacity(subject->machine, level, pm_sharers(w));
  int carrier = s->timed->loops[loop].carrier;
  if (carrier >= 0) {
    const pm_timed_loop *state = &s->timed->loops[carrier];
    const pm_version *version = state->code.main;
    out.carrier = &subject->nest->loops.at[carrier];
    out.iterations_per_pass = state->code.iterations_per_pass;
    out.pass = pm_explain_pass(arena, subject->function, version, subject->machine,
                               !state->has_inner && !(version->transforms & PM_FULLY_UNROLLED));
  }
  return out;
}

void pm_explain(pm_arena *arena, pm_explained *subject) {
  pm_arena scratch = pm_arena_scratch(arena);
  sources s = {&scratch, &subject->timed, .words = pm_dependences_in(&scratch, subject->study)};
  for (int level = 0; level < PM_MAX_CACHES; level++)
    s.loads[level] = PM_NEW(&scratch, double, subject->nest->nodes.count);
  bool parallel = false;
  PM_EACH(loop, subject->nest->loops)
    parallel |= (loop->flags & PM_LOOP_PARALLEL) != 0;
  PM_EACH(loop, subject->loops) {
    loop->steps = steps_of(arena, subject, &s, loop->index);
    loop->steps.parallel = parallel;
  }
  pm_arena_release(&scratch);
}
