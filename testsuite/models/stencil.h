/* Builds the facts of b[j][i] = a[j][i-1] + a[j][i+1] + a[j-1][i] + a[j+1][i] over m rows of n,
   with a machine loop of one load, so that the models can be tested without a compiler. */
#ifndef STENCIL_H
#define STENCIL_H

#include "ir/builder.h"

#define LONG PM_TYPE(PM_INT, 8)
#define REAL PM_TYPE(PM_FLOAT, 8)
#define POINTER PM_TYPE(PM_POINTER, 8)

static inline pm_ref symbol(pm_builder *b, const char *name, pm_type type) {
  return pm_build_outside(b, &(pm_node){.op = PM_OP_SYMBOL, .name = name, .type = type});
}

static inline pm_ref plus(pm_builder *b, pm_ref ref, int64_t constant) {
  return pm_build_op(b, PM_OP_ADD, LONG, ref, pm_build_const(b, LONG, constant), 0);
}

/* Opens a loop from 1 to END - 1, and returns its counter. */
static inline pm_ref open_loop(pm_builder *b, uint32_t depth, pm_ref end) {
  pm_build_open_loop(b, depth);
  b->nest->loops.at[depth].place =
      (pm_place){.file = "s.c", .line = depth + 1, .function = "sweep"};
  pm_ref counter = pm_build_inside(
      b, &(pm_node){.op = PM_OP_PHI, .type = LONG, .a = pm_build_const(b, LONG, 1)});
  pm_ref done = pm_build_op(b, PM_OP_LE, PM_TYPE(PM_BOOL, 1), plus(b, end, -1), counter, 0);
  pm_build_inside(b, &(pm_node){.op = PM_OP_EXIT, .type = PM_TYPE(PM_BOOL, 1), .a = done});
  return counter;
}

static inline void close_loop(pm_builder *b, uint32_t depth, pm_ref counter) {
  pm_ref next = plus(b, counter, 1);
  b->nest->nodes.at[counter].b = next;
  pm_build_close_loop(b, depth);
}

static inline pm_ref element(pm_builder *b, pm_ref array, pm_ref n, pm_ref j, pm_ref i) {
  pm_ref at = pm_build_op(b, PM_OP_ADD, LONG, pm_build_op(b, PM_OP_MUL, LONG, j, n, 0), i, 0);
  return pm_build_op(b, PM_OP_INDEX, POINTER, array, at, pm_build_const(b, LONG, 8));
}

static inline pm_function stencil_facts(pm_arena *memory) {
  static const int offsets[4][2] = {{0, -1}, {0, 1}, {-1, 0}, {1, 0}};
  pm_function function = {0};
  pm_builder b;
  pm_build_start(&b, memory, PM_PUSH(memory, function.nests));
  pm_ref n = symbol(&b, "n", LONG);
  pm_ref in = symbol(&b, "a", POINTER);
  pm_ref j = open_loop(&b, 0, symbol(&b, "m", LONG));
  pm_ref i = open_loop(&b, 1, n);
  pm_ref sum = 0;
  for (int k = 0; k < 4; k++) {
    pm_ref address = element(&b, in, n, plus(&b, j, offsets[k][0]), plus(&b, i, offsets[k][1]));
    pm_ref load = pm_build_inside(&b, &(pm_node){.op = PM_OP_LOAD, .type = REAL, .a = address});
    sum = k ? pm_build_op(&b, PM_OP_ADD, REAL, sum, load, 0) : load;
  }
  pm_ref out = element(&b, symbol(&b, "b", POINTER), n, j, i);
  pm_build_inside(&b, &(pm_node){.op = PM_OP_STORE, .type = REAL, .a = out, .b = sum});
  close_loop(&b, 1, i);
  close_loop(&b, 0, j);
  pm_build_finish(&b);

  *PM_PUSH(memory, function.forms) =
      (pm_form){.text = "movsd mem,xmm", .kind = PM_CLASS_MOVE, .load_bytes = 8};
  pm_version *version = PM_PUSH(memory, b.nest->loops.at[1].versions);
  version->iterations_per_pass = 1;
  PM_PUSH(memory, version->insns)->weight = 1;
  return function;
}

#endif
