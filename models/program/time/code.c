/* The cost of code that no loop model times: what is outside loops, and the own body of a loop that
   calls, was wholly unrolled or has no facts.  Only the blocks that run are charged.

   A statement takes issue slots, and a division or root also its unit.  Each call, return and
   second branch ends a fetch.  These add up:

       cycles = slots / issue width + divisions * interval + jumps * time of a taken branch

   Statements are not instructions, so their slots are scaled to the instructions that GCC has made
   of the same code.  Where those are recorded and hold no loop, the whole is then scaled to the
   in-core model's time for them, at GCC's odds for the branches.

   With an issue width of 4 and a divider that takes 5 cycles, a block of 11 statements and one
   division, of which GCC has made 18 instructions, takes 18 / 4 + 5 = 9.5 cycles.

   Limits: the data is in L1, branches are predicted, and a chain that runs from one call to the
   next is not seen. */
#include "program/time/code.h"

#include "base/number.h"
#include "core/incore.h"
#include "ir/calls.h"

#include <math.h>

enum {
  CALL_SLOTS = 2,  /* the call and its return */
  CALL_JUMPS = 2,  /* likewise */
  MOVED_BYTES = 16 /* by one instruction of the copy of an aggregate */
};
/* Beyond this factor either way, the instructions cannot be those of the statements. */
static const double widest_scale = 3;

typedef struct coster {
  pm_arena *arena;
  const pm_linked *linked;
  const pm_skeleton *skeleton;
  const pm_function *facts;
  const pm_machine *machine;
  pm_costed_loop *loops;
  double *statement_cycles, *block_cycles;
} coster;

static const pm_nest *nest_of(const coster *c, uint32_t cycle) {
  uint32_t number = c->skeleton->cycles.at[cycle].nest;
  return number && number <= c->facts->nests.count ? &c->facts->nests.at[number - 1] : NULL;
}

/* Whether CYCLE and the loops in it have the nodes of one nest.  *CODE tells if any has code. */
static bool analysable_p(const coster *c, uint32_t cycle, bool *code) {
  const pm_nest *nest = nest_of(c, cycle);
  *code = false;
  for (uint32_t inner = cycle; inner < c->loops[cycle].end; inner++) {
    if (!c->loops[inner].facts || nest_of(c, inner) != nest || nest->skipped)
      return false;
    *code |= c->loops[inner].facts->versions.count > 0;
  }
  return true;
}

static void choose_costing(const coster *c, uint32_t cycle) {
  pm_costed_loop *loop = &c->loops[cycle];
  int parent = c->linked->cycles[cycle].parent;
  bool code = false;
  bool closed = !c->linked->cycles[cycle].calls && analysable_p(c, cycle, &code);
  loop->leaf = parent >= 0 && c->loops[parent].leaf >= 0 ? c->loops[parent].leaf
               : closed && code                          ? (int)cycle
                                                         : -1;
  if (loop->leaf >= 0 &&
      (loop->facts->versions.count || (parent >= 0 && c->loops[parent].costing == PM_BY_MODEL)))
    loop->costing = PM_BY_MODEL;
  else if (closed && !code && !(loop->facts->transforms & PM_FULLY_UNROLLED))
    loop->costing = PM_FOR_NOTHING;
}

static bool walks_list_p(const pm_nest *nest, const pm_loop *loop) {
  for (pm_ref phi = loop->first; phi < loop->end && nest->nodes.at[phi].op == PM_OP_PHI; phi++) {
    const pm_node *next = &nest->nodes.at[nest->nodes.at[phi].b];
    if (next->op == PM_OP_LOAD && next->a == phi)
      return true;
  }
  return false;
}

static void find_loops(const coster *c) {
  for (uint32_t cycle = c->skeleton->cycles.count; cycle-- > 0;) {
    const pm_nest *nest = nest_of(c, cycle);
    uint32_t position = c->skeleton->cycles.at[cycle].loop;
    pm_costed_loop *loop = &c->loops[cycle];
    int parent = c->linked->cycles[cycle].parent;
    loop->facts = nest && position < nest->loops.count ? &nest->loops.at[position] : NULL;
    loop->walks_list = loop->facts && walks_list_p(nest, loop->facts);
    loop->end = loop->end ? loop->end : cycle + 1;
    if (parent >= 0 && !c->loops[parent].end)
      c->loops[parent].end = loop->end;
  }
  for (uint32_t cycle = 0; cycle < c->skeleton->cycles.count; cycle++)
    choose_costing(c, cycle);
}

static const char *callee_of(const pm_skeleton *skeleton, const pm_statement *call) {
  const pm_statement *target = &skeleton->statements.at[call->a];
  return target->op == PM_OP_SYMBOL ? target->name : NULL;
}

bool pm_instruction_p(const char *name) {
  return pm_starts_with(name, ".") || pm_starts_with(name, "__builtin_") ||
         pm_library_traits(name) & (PM_CALL_SQRT | PM_CALL_HINT);
}

static bool constant_p(const pm_skeleton *skeleton, uint32_t statement) {
  return skeleton->statements.at[statement].op == PM_OP_CONST;
}

static double slots_of(const pm_skeleton *skeleton, const pm_statement *statement) {
  pm_kind kind = PM_TYPE_KIND(statement->type);
  switch (statement->op) {
  case PM_OP_PHI:
  case PM_OP_INDEX:
  case PM_OP_BITCAST:
  case PM_OP_COMPLEX:
  case PM_OP_REAL:
  case PM_OP_IMAG:
    return 0;
  case PM_OP_ADD:
    return kind != PM_POINTER || !constant_p(skeleton, statement->b);
  case PM_OP_CONVERT:
    return kind == PM_FLOAT || PM_TYPE_KIND(skeleton->statements.at[statement->a].type) == PM_FLOAT;
  case PM_OP_LOAD:
  case PM_OP_STORE:
    return pm_max(1, ceil((double)PM_TYPE_BYTES(statement->type) / MOVED_BYTES));
  case PM_OP_CALL:
    return pm_instruction_p(callee_of(skeleton, statement))
               ? 1
               : CALL_SLOTS + statement->operands.count;
  default:
    return 1;
  }
}

static double interval_of(const pm_machine *machine, pm_class kind) {
  pm_cost cost = pm_cost_of(machine, &(pm_form){.text = "", .kind = kind}).cost;
  uint32_t count = 0;
  while (cost.demands[count].ports)
    count++;
  return pm_port_bound(cost.demands, count);
}

/* Returns the cycles for which STATEMENT holds a unit that is not pipelined. */
static double unit_cycles(const coster *c, const pm_statement *statement) {
  pm_kind kind = PM_TYPE_KIND(statement->type);
  const char *callee = statement->op == PM_OP_CALL ? callee_of(c->skeleton, statement) : NULL;
  if (pm_equal(callee, ".SQRT") || pm_library_traits(callee) & PM_CALL_SQRT)
    return interval_of(c->machine, PM_CLASS_SQRT);
  if (statement->op != PM_OP_DIV && statement->op != PM_OP_MOD)
    return 0;
  if (kind == PM_FLOAT || kind == PM_COMPLEX)
    return interval_of(c->machine, PM_CLASS_DIVIDE);
  return constant_p(c->skeleton, statement->b) ? 0
                                               : interval_of(c->machine, PM_CLASS_INTEGER_DIVIDE);
}

/* The blocks of a loop without those of its inner loops, or all outside loops. */
typedef struct region {
  int cycle;
  uint32_t first, end;
  const pm_version *code; /* NULL if it is not recorded */
  double insns;           /* each counted once */
} region;

static region region_of(const coster *c, int cycle) {
  if (cycle < 0) {
    region outside = {-1, 0, c->skeleton->blocks.count, NULL, c->skeleton->outside_insns};
    outside.code = c->facts->name && c->facts->body.insns.count ? &c->facts->body : NULL;
    PM_EACH(nest, c->facts->nests) /* the loop model has these */
      outside.insns -= nest->setup_insns;
    return outside;
  }
  region own = {cycle, c->skeleton->cycles.at[cycle].first, c->skeleton->cycles.at[cycle].end, NULL,
                0};
  if (!c->loops[cycle].facts || c->loops[cycle].costing != PM_BY_STATEMENTS)
    return own;
  PM_EACH(version, c->loops[cycle].facts->versions)
    if (!version->library && !(version->transforms & PM_FULLY_UNROLLED) &&
        (!own.code || version->frequency > own.code->frequency))
      own.code = version;
  own.insns = own.code ? own.code->insns.count / pm_max(1, own.code->iterations_per_pass) : 0;
  return own;
}

static double within_reason(double scale) {
  return scale > 0 && isfinite(scale) ? pm_min(widest_scale, pm_max(1 / widest_scale, scale)) : 1;
}

/* Returns the instructions of R for each slot of its statements. */
static double insns_per_slot(const coster *c, const region *r) {
  double slots = 0;
  for (uint32_t index = r->first; index < r->end; index++) {
    const pm_basic_block *block = &c->skeleton->blocks.at[index];
    if (c->linked->cycle_of[index] != r->cycle || (!block->ways.count && !block->returns))
      continue;
    slots += block->ways.count > 1;
    for (uint32_t at = block->first; at < block->end; at++)
      slots += slots_of(c->skeleton, &c->skeleton->statements.at[at]);
  }
  return within_reason(r->insns / slots);
}

/* Returns the in-core time of the code of R over that of its statements, if it holds no loop. */
static double model_scale(const coster *c, const region *r) {
  bool simple =
      r->cycle < 0 ? !c->skeleton->cycles.count : c->loops[r->cycle].end == (uint32_t)r->cycle + 1;
  if (!r->code || !simple)
    return 1;
  pm_arena scratch = pm_arena_scratch(c->arena);
  double *odds = PM_NEW(&scratch, double, r->end - r->first);
  double cycles = 0;
  odds[0] = 1;
  for (uint32_t block = r->first; block < r->end; block++) {
    cycles += odds[block - r->first] * c->block_cycles[block];
    PM_EACH(way, c->skeleton->blocks.at[block].ways)
      if (way->to > block && way->to < r->end)
        odds[way->to - r->first] += odds[block - r->first] * way->probability;
  }
  pm_core_time time = pm_core_time_of(&scratch, c->facts, r->code, c->machine,
                                      (pm_core_use){.innermost = true}, NULL);
  pm_arena_release(&scratch);
  double modelled =
      pm_max(hypot(pm_busy_time(&time) - time.calls, time.crowding), r->cycle < 0 ? 0 : time.chain);
  return within_reason(modelled / pm_max(1, r->code->iterations_per_pass) / cycles);
}

static void cost_region(const coster *c, int cycle) {
  region r = region_of(c, cycle);
  double slot = insns_per_slot(c, &r) * pm_smt(c->machine) / c->machine->issue_width;
  double jump = pm_cycles(c->machine, c->machine->taken_branch);
  for (uint32_t index = r.first; index < r.end; index++) {
    const pm_basic_block *block = &c->skeleton->blocks.at[index];
    if (c->linked->cycle_of[index] != cycle)
      continue;
    c->block_cycles[index] = block->ways.count > 1 ? slot + jump / 2 : 0;
    for (uint32_t at = block->first; at < block->end; at++) {
      const pm_statement *statement = &c->skeleton->statements.at[at];
      c->statement_cycles[at] = slot * slots_of(c->skeleton, statement) + unit_cycles(c, statement);
      c->block_cycles[index] += c->statement_cycles[at];
    }
  }
  double scale = model_scale(c, &r);
  for (uint32_t index = r.first; index < r.end; index++) {
    const pm_basic_block *block = &c->skeleton->blocks.at[index];
    if (c->linked->cycle_of[index] != cycle)
      continue;
    c->block_cycles[index] *= scale;
    for (uint32_t at = block->first; at < block->end; at++) {
      const pm_statement *statement = &c->skeleton->statements.at[at];
      bool calls =
          statement->op == PM_OP_CALL && !pm_instruction_p(callee_of(c->skeleton, statement));
      c->statement_cycles[at] = scale * c->statement_cycles[at] + (calls ? CALL_JUMPS * jump : 0);
      c->block_cycles[index] += calls ? CALL_JUMPS * jump : 0;
    }
  }
}

pm_costed pm_cost_function(pm_arena *arena, const pm_linked *linked, const pm_machine *machine) {
  const pm_skeleton *skeleton = &linked->skeleton;
  coster c = {arena,
              linked,
              skeleton,
              &linked->stored->record.facts,
              machine,
              PM_NEW(arena, pm_costed_loop, skeleton->cycles.count),
              PM_NEW(arena, double, skeleton->statements.count),
              PM_NEW(arena, double, skeleton->blocks.count)};
  uint32_t *block_of = PM_NEW(arena, uint32_t, skeleton->statements.count);
  for (uint32_t block = 0; block < skeleton->blocks.count; block++)
    for (uint32_t at = skeleton->blocks.at[block].first; at < skeleton->blocks.at[block].end; at++)
      block_of[at] = block;
  find_loops(&c);
  for (int cycle = -1; cycle < (int)skeleton->cycles.count; cycle++)
    cost_region(&c, cycle);
  return (pm_costed){linked, c.loops, block_of, c.statement_cycles, c.block_cycles};
}
