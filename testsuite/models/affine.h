/* Builds a perfect nest with affine addresses, and finds its traffic without a compiler. */
#ifndef AFFINE_H
#define AFFINE_H

#include "stencil.h"
#include "test.h"

#include "workload/sizes/sizes.h"
#include "memory/accesses.h"

enum { DEPTH = 4, REFERENCES = 1000, KIB = 1024 };

/* Strides, outermost first, and the offset count doubles. */
typedef struct reference {
  int array;
  int64_t strides[DEPTH], offset;
  bool write, nontemporal;
} reference;

typedef struct affine_nest {
  int64_t trips[DEPTH]; /* 0 after the last loop; negative for the symbol n */
  PM_ARRAY(reference) references;
  bool pitched;           /* the strides above 1 are multiples of the symbol n */
  int64_t declared_bytes; /* of each array */
  uint32_t lanes, jam;    /* of the innermost loop, and of the loop around it */
  bool interchanged;      /* those two loops */
  pm_inputs inputs;
} affine_nest;

static inline void refer(affine_nest *nest, reference added) {
  *PM_PUSH(&arena, nest->references) = added;
}

/* Returns a machine with lines of 64 bytes whose caches have these sizes and WAYS. */
static inline pm_machine caches(double first_bytes, double second_bytes, double ways) {
  return (pm_machine){.line_bytes = 64,
                      .caches = {{.size_bytes = first_bytes, .ways = ways, .shared_by = 1},
                                 {.size_bytes = second_bytes, .ways = ways, .shared_by = 1}}};
}

typedef struct symbols {
  pm_ref n, arrays[REFERENCES];
} symbols;

static inline void build_reference(pm_builder *b, const affine_nest *nest, const reference *r,
                                   symbols *known, const pm_ref *counters, uint32_t depth) {
  pm_ref index = pm_build_const(b, LONG, r->offset);
  for (uint32_t d = 0; d < depth; d++) {
    pm_ref stride = pm_build_const(b, LONG, r->strides[d]);
    if (nest->pitched && r->strides[d] > 1)
      stride = pm_build_op(b, PM_OP_MUL, LONG, stride, known->n, 0);
    index = pm_build_op(b, PM_OP_ADD, LONG, index,
                        pm_build_op(b, PM_OP_MUL, LONG, counters[d], stride, 0), 0);
  }
  pm_ref *array = &known->arrays[r->array];
  if (!*array)
    *array = pm_build_outside(
        b, &(pm_node){
               .op = PM_OP_SYMBOL, .name = "a", .type = POINTER, .value = nest->declared_bytes});
  pm_ref address = pm_build_op(b, PM_OP_INDEX, POINTER, *array, index, pm_build_const(b, LONG, 8));
  pm_build_inside(b, &(pm_node){.op = r->write ? PM_OP_STORE : PM_OP_LOAD,
                                .type = REAL,
                                .a = address,
                                .b = r->write ? pm_build_const(b, REAL, 0) : 0,
                                .flags = r->nontemporal ? PM_NODE_NONTEMPORAL : 0});
}

static inline pm_nest *build_nest(pm_arena *memory, const affine_nest *nest) {
  pm_builder b;
  pm_ref counters[DEPTH];
  pm_ref from_zero[DEPTH];
  uint32_t depth = 0;
  pm_build_start(&b, memory, PM_NEW(memory, pm_nest, 1));
  symbols known = {.n = symbol(&b, "n", LONG)};
  for (; depth < DEPTH && nest->trips[depth]; depth++) {
    int64_t trips = nest->trips[depth];
    counters[depth] =
        open_loop(&b, depth, trips < 0 ? known.n : pm_build_const(&b, LONG, trips + 2));
    from_zero[depth] = plus(&b, counters[depth], -1);
  }
  PM_EACH(r, nest->references)
    build_reference(&b, nest, r, &known, from_zero, depth);
  for (uint32_t d = depth; d-- > 0;)
    close_loop(&b, d, counters[d]);
  pm_build_finish(&b);
  if (depth > 1) {
    pm_loop *outer = &b.nest->loops.at[depth - 2];
    outer[0].jam = nest->jam;
    outer[0].runs_as = nest->interchanged ? depth : 0;
    outer[1].runs_as = nest->interchanged ? depth - 1 : 0;
  }
  return b.nest;
}

typedef struct both {
  pm_traffic analytic, simulated;
  bool ran;
} both;

/* Returns the traffic per innermost iteration.  Unknown data amounts to LARGE_BYTES. */
static inline both traffic_with(const affine_nest *nest, const pm_machine *machine, bool simulate,
                                double large_bytes) {
  pm_arena memory = {0};
  const pm_analysis *analysis = pm_analyse(&memory, build_nest(&memory, nest));
  uint32_t last = analysis->nest->loops.count - 1;
  double cores = nest->inputs.cores ? nest->inputs.cores : 1;
  pm_sizes sizes =
      pm_bind_sizes(&memory, analysis, &nest->inputs, NULL, machine->line_bytes, large_bytes);
  pm_shapes shapes = pm_make_shapes(&memory, &sizes.binding, machine->line_bytes, 0, last + 1);
  shapes.blocks = pm_place_blocks(&memory, &shapes, &sizes, nest->inputs.placement, 4096);
  pm_layout layout = pm_lay_out(
      &memory, &shapes, last,
      (pm_layout_options){
          .textbook = nest->inputs.traffic == PM_TRAFFIC_LC, .cores = cores, .lanes = nest->lanes});
  pm_sim_loop loops[DEPTH] = {0};
  loops[last] = (pm_sim_loop){layout.lanes, layout.divided,
                              pm_misses_of(&memory, &layout, machine, &nest->inputs, cores)};
  both result = {.analytic = pm_traffic_from(&loops[last].misses, machine)};
  /* The simulator must not pass by handing back the analytic figure. */
  loops[last].misses = (pm_misses){0};
  result.ran = simulate && pm_simulate(&memory, &shapes, machine, &nest->inputs, cores, loops);
  result.simulated = pm_traffic_from(&loops[last].misses, machine);
  pm_arena_release(&memory);
  return result;
}

static inline both traffic(const affine_nest *nest, const pm_machine *machine) {
  return traffic_with(nest, machine, true, 1e8);
}

static inline pm_traffic analytic(const affine_nest *nest, const pm_machine *machine) {
  return traffic_with(nest, machine, false, 1e8).analytic;
}

#endif
