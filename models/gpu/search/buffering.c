/* The greedy choice of storage, after Hu, Koppelman and Brandt (TMSCS 2017).

   All N open arrays start global.  Each round tries the other strategies on the arrays that are
   still open, and fixes the move with the best

       score = time saved / (share of the SM's shared memory + share of its registers + epsilon)

   Four strategies on all open arrays would take 4 (N + (N - 1) + ... + 1) = 2 N (N + 1)
   evaluations, where all assignments take 5^N.  That is the bound here too, but the rounds get only
   part of it: after the first, each tries just the arrays that last scored best.  The rest goes to
   what a greedy misses, such as buffers that pay only together: to giving all arrays one strategy,
   or each the one that suits it alone, and then to changing one array at a time in the best
   assignments met.

   Example: buffering a saves 30 us for 10% of the chip, and b 40 us for 40%.  The first round fixes
   a, although b saves more, and the second sees whether b still gains beside it. */
#include "gpu/search/buffering.h"

#include "base/arrays.h"
#include "base/number.h"
#include "gpu/cost/tiles.h"

#include <math.h>

enum { OTHER_STRATEGIES = PM_GPU_STRATEGY_COUNT - 1 };

static const double epsilon = 1e-3;
static const double rounds_share = 0.4; /* of the evaluations */
/* Strategies that together save less than this share of the time are not worth their code. */
static const double least_gain = 5e-3;
/* Options whose prices differ by less than this share mostly differ in arrays that do not matter.
   When they have had a turn for each array, they wait behind options that are up to PATIENCE
   slower.
 */
static const double alike = 1e-3;
static const double patience = 0.1;

/* An assignment that has been evaluated. */
typedef struct option {
  const uint8_t *storage;
  pm_gpu_outlay outlay;
  double priced;  /* its seconds, with a charge for each array that is not global */
  uint32_t turn;  /* the free array to change next */
  uint32_t turns; /* that are left */
  uint32_t crowd; /* turns that it and options of nearly its price have had */
} option;

typedef struct move {
  uint32_t array;
  double score;
  const option *result;
  pm_gpu_strategy buffer; /* the faster of the two that use shared memory */
} move;

typedef struct search {
  pm_arena *arena;
  const pm_gpu_model *model;
  pm_gpu_plan plan;
  pm_indices free_arrays;
  bool tries_readonly;
  PM_KEYED(option *) options; /* by the hash of their storage */
  double most_options;
} search;

pm_gpu_outlay pm_gpu_outlay_of(pm_arena *arena, const pm_gpu_model *model,
                               const pm_gpu_plan *plan) {
  const pm_gpu_limits *limits = &model->gpu->limits;
  pm_arena scratch = pm_arena_scratch(model->arena);
  pm_gpu_cost cost = pm_gpu_time(&scratch, model, plan, PM_GPU_QUICK);
  pm_gpu_outlay outlay = {.seconds = cost.seconds};
  if (cost.problem && arena)
    outlay.problem = pm_copy_string(arena, cost.problem);
  PM_EACH(kernel, cost.kernels) {
    outlay.shared_bytes = pm_max(outlay.shared_bytes, kernel->work.shared_bytes);
    outlay.registers = pm_max(outlay.registers, kernel->work.registers);
  }
  outlay.share = outlay.shared_bytes / limits->shared_bytes +
                 outlay.registers * pm_gpu_threads(plan->block) / limits->registers;
  pm_arena_release(&scratch);
  return outlay;
}

uint8_t *pm_gpu_copy_storage(pm_arena *arena, const pm_gpu_program *program,
                             const pm_gpu_plan *plan) {
  uint8_t *storage = PM_NEW(arena, uint8_t, program->arrays.count);
  for (uint32_t i = 0; i < program->arrays.count; i++)
    storage[i] = pm_gpu_storage(plan, i);
  return storage;
}

static const char *obstacle_of(const pm_gpu_use *use, uint32_t depth) {
  if (use->scattered)
    return "is not loaded at fixed offsets from a cell";
  pm_gpu_span reached = pm_gpu_widen((pm_gpu_span){.cells = {1, 1, 1}}, &use->all);
  return depth == 1 && pm_gpu_span_cells(&reached) == 1 ? "has no value that two cells load" : NULL;
}

pm_strings pm_gpu_storage_obstacles(pm_arena *arena, const pm_gpu_model *model,
                                    const pm_gpu_plan *plan) {
  const pm_gpu_program *program = model->program;
  uint32_t arrays = program->arrays.count;
  pm_strings obstacles = {PM_NEW(arena, const char *, arrays), arrays, arrays};
  for (uint32_t i = 0; i < arrays; i++)
    obstacles.at[i] =
        program->arrays.at[i].constant ? "is kept in constant memory" : "is never loaded";
  for (uint32_t kernel = 0; !model->problem && kernel < program->kernels.count; kernel++) {
    const pm_gpu_use *uses = pm_gpu_uses(arena, model, kernel);
    for (uint32_t i = 0; i < program->arrays.count; i++)
      if (uses[i].load && obstacles.at[i])
        obstacles.at[i] = obstacle_of(&uses[i], plan->depth);
  }
  for (uint32_t i = 0; plan->depth > 1 && i < program->arrays.count; i++)
    if (program->arrays.at[i].field)
      obstacles.at[i] = "stays on the chip between the steps of a launch";
    else if (program->arrays.at[i].per_step)
      obstacles.at[i] = "has other values for each step";
  return obstacles;
}

static uint8_t *copy_of(pm_arena *arena, const search *s, const option *from) {
  return (uint8_t *)pm_copy_bytes(arena, from->storage, s->model->program->arrays.count);
}

static bool spent_p(const search *s) {
  return s->options.count + 1 > s->most_options;
}

static bool alike_p(const option *a, const option *b) {
  return fabs(a->priced - b->priced) < alike * a->priced;
}

/* Returns the option of STORAGE; NULL if it is new and the evaluations are spent. */
static option *evaluate(search *s, const uint8_t *storage) {
  uint64_t hash = pm_hash_bytes(PM_HASH_SEED, storage, s->model->program->arrays.count);
  option **known = PM_FIND(s->options, hash);
  if (known || spent_p(s))
    return known ? *known : NULL;
  option *t = *PM_INSERT(s->arena, s->options, hash) = PM_NEW(s->arena, option, 1);
  s->plan.storage = storage;
  *t = (option){storage, pm_gpu_outlay_of(NULL, s->model, &s->plan), .turns = s->free_arrays.count};
  t->priced = t->outlay.seconds;
  PM_EACH(array, s->free_arrays)
    if (storage[*array] != PM_GPU_GLOBAL)
      t->priced += t->outlay.seconds * least_gain / s->free_arrays.count;
  PM_EACH(other, s->options)
    if ((*other)->crowd > t->crowd && alike_p(t, *other))
      t->crowd = (*other)->crowd;
  return t;
}

/* Evaluates FROM with STRATEGY for the COUNT ARRAYS. */
static option *change(search *s, const option *from, const uint32_t *arrays, uint32_t count,
                      pm_gpu_strategy strategy) {
  if (strategy == PM_GPU_READONLY && !s->tries_readonly)
    return NULL;
  uint8_t *storage = copy_of(s->arena, s, from);
  for (uint32_t i = 0; i < count; i++)
    storage[arrays[i]] = (uint8_t)strategy;
  return evaluate(s, storage);
}

static move best_move(search *s, const option *from, uint32_t array) {
  move best = {array, -INFINITY, NULL, PM_GPU_GLOBAL};
  double buffer_seconds = INFINITY;
  for (pm_gpu_strategy strategy = PM_GPU_READONLY; strategy < PM_GPU_STRATEGY_COUNT; strategy++) {
    const option *t = change(s, from, &array, 1, strategy);
    if (!t)
      continue;
    double saved = from->outlay.seconds - t->outlay.seconds;
    double score = saved / (pm_max(t->outlay.share - from->outlay.share, 0) + epsilon);
    if (saved > 0 && score > best.score) {
      best.score = score;
      best.result = t;
    }
    if (pm_gpu_buffers_p(strategy) && t->outlay.seconds < buffer_seconds) {
      buffer_seconds = t->outlay.seconds;
      best.buffer = strategy;
    }
  }
  return best;
}

/* Evaluates FROM with all COUNT MOVES at once, and with all their buffers. */
static void combine(search *s, const option *from, const move *moves, uint32_t count) {
  uint8_t *best = copy_of(s->arena, s, from), *buffered = copy_of(s->arena, s, from);
  for (const move *m = moves; m < moves + count; m++) {
    best[m->array] = (m->result ? m->result : from)->storage[m->array];
    buffered[m->array] = (uint8_t)m->buffer;
  }
  evaluate(s, buffered);
  evaluate(s, best);
}

/* Sorts COUNT MOVES, the best first; equals keep their order. */
static void sort_moves(move *moves, uint32_t count) {
  for (uint32_t i = 1; i < count; i++)
    for (move *m = moves + i; m > moves && m->score > m[-1].score; m--) {
      move other = m[-1];
      m[-1] = *m;
      *m = other;
    }
}

static void play_rounds(search *s, const option *now) {
  uint32_t count = s->free_arrays.count;
  move *open = PM_NEW(s->arena, move, count);
  for (uint32_t i = 0; i < count; i++)
    open[i].array = s->free_arrays.at[i];
  for (uint32_t width = count; count;) {
    for (uint32_t i = 0; i < width; i++)
      open[i] = best_move(s, now, open[i].array);
    if (count == s->free_arrays.count)
      combine(s, now, open, count);
    sort_moves(open, width);
    now = open->result ? open->result : now;
    sort_moves(++open, --count);
    if (!count || open->score == -INFINITY)
      return;
    double arrays_left = (rounds_share * s->most_options - s->options.count) /
                         (OTHER_STRATEGIES - !s->tries_readonly);
    width = (uint32_t)pm_min(pm_max(arrays_left / count, 1), count);
  }
}

static const option *best_option(const search *s, const option *start) {
  const option *best = start;
  PM_EACH(t, s->options)
    best = (*t)->priced < best->priced ? *t : best;
  return best;
}

/* Returns the option whose turn it is, or NULL. */
static option *next_option(const search *s) {
  option *next = NULL;
  double least = INFINITY;
  PM_EACH(t, s->options) {
    double price = (*t)->priced * (1 + patience * (*t)->crowd / s->free_arrays.count);
    if ((*t)->turns && (!next || price < least)) {
      next = *t;
      least = price;
    }
  }
  return next;
}

static void improve(search *s) {
  for (option *from; !spent_p(s) && (from = next_option(s)); from->turns--) {
    PM_EACH(t, s->options)
      (*t)->crowd += alike_p(from, *t);
    uint32_t *array = &s->free_arrays.at[from->turn++ % s->free_arrays.count];
    for (pm_gpu_strategy strategy = 0; strategy < PM_GPU_STRATEGY_COUNT; strategy++) {
      uint32_t before = s->options.count;
      option *t = change(s, from, array, 1, strategy);
      if (t && s->options.count > before)
        t->turn = from->turn;
    }
  }
}

pm_gpu_buffering pm_gpu_choose_storage(pm_arena *arena, const pm_gpu_model *model,
                                       const pm_gpu_plan *plan, const bool *fixed,
                                       double most_evaluations) {
  pm_arena scratch = pm_arena_scratch(arena);
  search s = {.arena = &scratch, .model = model, .plan = *plan, .tries_readonly = true};
  uint8_t *storage = pm_gpu_copy_storage(&scratch, model->program, plan);
  pm_strings obstacles = pm_gpu_storage_obstacles(&scratch, model, plan);
  for (uint32_t i = 0; i < obstacles.count; i++) {
    bool open = !fixed || !fixed[i];
    storage[i] = open ? PM_GPU_GLOBAL : storage[i];
    if (open && !obstacles.at[i])
      *PM_PUSH(&scratch, s.free_arrays) = i;
  }
  uint32_t n = s.free_arrays.count;
  s.most_options = 1 + pm_max(pm_min(most_evaluations, OTHER_STRATEGIES * (n + 1.0) * n / 2), 0);
  const option *start = evaluate(&s, storage);
  if (n && isfinite(start->outlay.seconds)) {
    /* Where the read-only path is just L1, one evaluation settles it for all arrays. */
    const option *readonly = change(&s, start, s.free_arrays.at, n, PM_GPU_READONLY);
    s.tries_readonly = readonly && readonly->outlay.seconds != start->outlay.seconds;
    if (readonly && readonly != start)
      s.options.at[1]->turns *= s.tries_readonly;
    for (pm_gpu_strategy strategy = PM_GPU_REGISTERS; strategy < PM_GPU_STRATEGY_COUNT; strategy++)
      change(&s, start, s.free_arrays.at, n, strategy);
    play_rounds(&s, start);
    improve(&s);
  }
  const option *best = best_option(&s, start);
  s.plan.storage = copy_of(arena, &s, best);
  pm_gpu_buffering found = {s.plan, best->outlay.seconds, s.options.count - 1};
  pm_arena_release(&scratch);
  return found;
}
