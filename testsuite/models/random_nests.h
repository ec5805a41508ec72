/* Makes the facts of seeded random nests, and runs them to see which addresses they touch. */
#ifndef RANDOM_NESTS_H
#define RANDOM_NESTS_H

#include "stencil.h"
#include "test.h"

#include "base/number.h"

enum { N, M, PITCH, SHIFT, SIZES };
enum { NEST_DEPTH = 3, ARRAYS = 2, ARRAY_DISTANCE = 1 << 24 };
static const char *const symbol_names[SIZES + ARRAYS] = {"n", "m", "lda", "k", "a", "b"};

#define TRUTH PM_TYPE(PM_BOOL, 1)

typedef struct generator {
  pm_builder b;
  uint64_t seed;
  pm_ref symbols[SIZES + ARRAYS];
  pm_ref pitches[ARRAYS];
  pm_ref counters[NEST_DEPTH];
  uint32_t depth;
} generator;

static inline int64_t pick(generator *g, int count) {
  return (int64_t)(pm_random(&g->seed) % (uint64_t)count);
}

static inline pm_ref number(generator *g, int64_t value) {
  return pm_build_const(&g->b, LONG, value);
}

static inline pm_ref apply(generator *g, pm_op op, pm_ref a, pm_ref b) {
  return pm_build_op(&g->b, op, op >= PM_OP_LT ? TRUTH : LONG, a, b, 0);
}

/* Mostly the counter at the depth USUAL with a small offset, but also the odd forms. */
static inline pm_ref subscript(generator *g, int usual) {
  pm_ref own = g->counters[usual >= 0 && pick(g, 5) ? usual : pick(g, (int)g->depth)];
  pm_ref other = g->counters[pick(g, (int)g->depth)];
  switch (pick(g, 28)) {
  case 0:
    return number(g, pick(g, 3));
  case 1:
    return apply(g, PM_OP_ADD, own, other);
  case 2:
    return plus(&g->b, apply(g, PM_OP_MUL, own, number(g, 2 + pick(g, 2))), pick(g, 3));
  case 3:
    return apply(g, PM_OP_SUB, plus(&g->b, g->symbols[pick(g, 2)], -1), own);
  case 4:
    return apply(g, PM_OP_ADD, own, g->symbols[SHIFT]);
  case 5:
    return apply(g, pick(g, 2) ? PM_OP_MOD : PM_OP_DIV, plus(&g->b, own, pick(g, 2)), number(g, 2));
  case 6:
    return apply(g, pick(g, 2) ? PM_OP_MIN : PM_OP_MAX, plus(&g->b, own, pick(g, 3) - 1),
                 pick(g, 2) ? number(g, 1) : plus(&g->b, g->symbols[N], -1));
  case 7:
    return plus(&g->b, g->symbols[pick(g, 2)], -1);
  case 8:
    return apply(g, PM_OP_MUL, own, pick(g, 2) ? other : g->symbols[SHIFT]);
  default:
    return pick(g, 4) ? own : plus(&g->b, own, pick(g, 5) - 2);
  }
}

static inline pm_ref address(generator *g, int64_t array) {
  int depth = (int)g->depth;
  int dimensions = pick(g, 4) ? depth : 1 + (int)pick(g, depth);
  pm_ref index = subscript(g, depth - dimensions);
  for (int d = dimensions - 1; d > 0; d--)
    index =
        apply(g, PM_OP_ADD, apply(g, PM_OP_MUL, index, g->pitches[array]), subscript(g, depth - d));
  return pm_build_op(&g->b, PM_OP_INDEX, POINTER, g->symbols[SIZES + array], index, number(g, 8));
}

static inline pm_ref load(generator *g, pm_ref from) {
  return pm_build_inside(&g->b, &(pm_node){.op = PM_OP_LOAD, .type = REAL, .a = from});
}

static inline void statement(generator *g) {
  if (!pick(g, 6)) {
    pm_ref test = apply(g, PM_OP_LT, subscript(g, -1), number(g, 3));
    g->b.guard = pm_build_inside(
        &g->b, &(pm_node){.op = PM_OP_GUARD, .type = TRUTH, .a = test, .weight = 0.5});
  }
  pm_ref target = address(g, pick(g, ARRAYS));
  pm_ref value = pick(g, 3) ? load(g, address(g, pick(g, ARRAYS))) : pm_build_const(&g->b, REAL, 0);
  if (!pick(g, 3))
    value = pm_build_op(&g->b, pick(g, 4) ? PM_OP_ADD : PM_OP_MUL, REAL, load(g, target), value, 0);
  pm_build_inside(&g->b, &(pm_node){.op = PM_OP_STORE, .type = REAL, .a = target, .b = value});
  g->b.guard = 0;
}

static inline pm_ref limit(generator *g, bool upper) {
  if (g->depth && !pick(g, 6))
    return plus(&g->b, g->counters[pick(g, (int)g->depth)], pick(g, 2));
  if (!upper || !pick(g, 6))
    return number(g, upper ? 2 + pick(g, 8) : pick(g, 2));
  return plus(&g->b, g->symbols[pick(g, 2)], pick(g, 2) ? 0 : pick(g, 3) - 1);
}

static inline void loop(generator *g) {
  int64_t step = pick(g, 5) ? 1 : pick(g, 2) ? 2 : -1;
  pm_ref ends[2] = {limit(g, false), limit(g, true)};
  uint32_t index = pm_build_open_loop(&g->b, g->depth);
  g->b.nest->loops.at[index].place = (pm_place){.file = "r.c", .line = index + 1, .function = "f"};
  pm_ref counter =
      pm_build_inside(&g->b, &(pm_node){.op = PM_OP_PHI, .type = LONG, .a = ends[step < 0]});
  pm_ref done =
      step < 0 ? apply(g, PM_OP_LE, counter, ends[0]) : apply(g, PM_OP_LE, ends[1], counter);
  pm_build_inside(&g->b, &(pm_node){.op = PM_OP_EXIT, .type = TRUTH, .a = done});
  g->counters[g->depth++] = counter;
  for (int64_t parts = pick(g, 3) ? 1 : 2; parts > 0; parts--)
    if (g->depth < NEST_DEPTH && pick(g, 4) >= g->depth)
      loop(g);
    else
      statement(g);
  g->depth--;
  pm_ref next = plus(&g->b, counter, step);
  g->b.nest->nodes.at[counter].b = next;
  pm_build_close_loop(&g->b, index);
}

static inline const pm_nest *random_nest(pm_arena *memory, uint64_t seed) {
  generator g = {.seed = seed};
  pm_build_start(&g.b, memory, PM_NEW(memory, pm_nest, 1));
  for (int i = 0; i < SIZES + ARRAYS; i++)
    g.symbols[i] = symbol(&g.b, symbol_names[i], i < SIZES ? LONG : POINTER);
  for (int array = 0; array < ARRAYS; array++) {
    int64_t kind = pick(&g, 6);
    g.pitches[array] = kind <= PITCH ? g.symbols[kind]
                       : kind == 3   ? plus(&g.b, g.symbols[N], 2)
                                     : number(&g, kind == 4 ? 5 : 16);
  }
  loop(&g);
  pm_build_finish(&g.b);
  return g.b.nest;
}

/* One load or store as it happens, with the iterations completed in each loop around it. */
typedef struct event {
  int64_t address;
  pm_ref node;
  uint32_t loop, order;
  int iterations[NEST_DEPTH];
} event;

typedef struct trace {
  pm_arena *memory;
  const pm_nest *nest;
  const int64_t *sizes;
  int64_t *values;
  event now;
  PM_ARRAY(event) events;
} trace;

static inline int64_t symbol_value(const int64_t *sizes, const char *name) {
  int which = pm_find_name(symbol_names, SIZES + ARRAYS, name);
  return which < 0 ? 0 : which < SIZES ? sizes[which] : (int64_t)which * ARRAY_DISTANCE;
}

static inline int64_t value_of(const trace *t, const pm_node *node) {
  int64_t a = t->values[node->a];
  int64_t b = t->values[node->b];
  switch (node->op) {
  case PM_OP_CONST:
    return node->value;
  case PM_OP_SYMBOL:
    return symbol_value(t->sizes, node->name);
  case PM_OP_INDEX:
    return a + b * t->values[node->c];
  case PM_OP_ADD:
    return a + b;
  case PM_OP_SUB:
    return a - b;
  case PM_OP_MUL:
    return a * b;
  case PM_OP_DIV:
    return a / b;
  case PM_OP_MOD:
    return a % b;
  case PM_OP_MIN:
    return a < b ? a : b;
  case PM_OP_MAX:
    return a > b ? a : b;
  case PM_OP_LT:
    return a < b;
  case PM_OP_LE:
    return a <= b;
  default:
    return node->op == PM_OP_GUARD || node->op == PM_OP_EXIT ? a : 0;
  }
}

static inline void run_loop(trace *t, uint32_t index) {
  const pm_loop *own = &t->nest->loops.at[index];
  const pm_node *counter = &t->nest->nodes.at[own->first];
  for (int iteration = 0;; iteration++) {
    t->values[own->first] = t->values[iteration ? counter->b : counter->a];
    t->now.iterations[own->depth] = iteration;
    for (pm_ref ref = own->first + 1, inner = index + 1; ref < own->end; ref++) {
      const pm_node *node = &t->nest->nodes.at[ref];
      if (inner < t->nest->loops.count && t->nest->loops.at[inner].first == ref) {
        run_loop(t, inner);
        ref = t->nest->loops.at[inner].end - 1;
        inner = pm_loop_subtree_end(t->nest, inner);
      } else if ((t->values[ref] = value_of(t, node)) && node->op == PM_OP_EXIT) {
        return;
      } else if ((node->op == PM_OP_LOAD || node->op == PM_OP_STORE) &&
                 (!node->guard || t->values[node->guard])) {
        t->now.address = t->values[node->a];
        t->now.node = ref;
        t->now.loop = index;
        t->now.order++;
        *PM_PUSH(t->memory, t->events) = t->now;
      }
    }
  }
}

static inline trace run_nest(pm_arena *memory, const pm_nest *nest, const int64_t *sizes) {
  trace t = {memory, nest, sizes, .values = PM_NEW(memory, int64_t, nest->nodes.count)};
  for (pm_ref ref = 1; ref < nest->loops.at[0].first; ref++)
    t.values[ref] = value_of(&t, &nest->nodes.at[ref]);
  run_loop(&t, 0);
  return t;
}

#endif
