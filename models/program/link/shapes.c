/* What follows from one skeleton alone: the nesting of its loops, the values that can steer it, and
   where the functions that were inlined into it begin. */
#include "program/link/linkage.h"

#include "ir/calls.h"
#include "program/link/names.h"

#include <string.h>

static void nest_loops(pm_arena *arena, pm_linked *function, pm_cycle_shape *shapes) {
  const pm_skeleton *skeleton = &function->skeleton;
  int *cycle_of = PM_NEW(arena, int, skeleton->blocks.count);
  for (uint32_t block = 0; block < skeleton->blocks.count; block++)
    cycle_of[block] = -1;
  for (uint32_t loop = 0; loop < skeleton->cycles.count; loop++) {
    const pm_cycle *cycle = &skeleton->cycles.at[loop];
    shapes[loop].parent = cycle_of[cycle->first];
    for (uint32_t block = cycle->first; block < cycle->end; block++)
      cycle_of[block] = (int)loop;
  }
  function->cycle_of = cycle_of;
  function->cycles = shapes;
}

/* Whether CALL may run code of the program's: directly, or as a routine of the runtime does that is
   given a function. */
static bool enters_program_p(pm_linkage *linkage, const pm_unit_function *function,
                             const pm_statement *call) {
  const pm_skeleton *skeleton = &function->linked.skeleton;
  PM_EACH(argument, call->operands)
    if (skeleton->statements.at[*argument].op == PM_OP_SYMBOL &&
        skeleton->statements.at[*argument].storage == PM_CODE)
      return true;
  return !pm_callee_of(skeleton, call) || pm_direct_callee(linkage, function, call);
}

typedef struct marker {
  pm_arena *arena;
  pm_use *uses;
  pm_indices pending;
  bool minor;
} marker;

static void steer(marker *m, uint32_t value) {
  if (value && !m->uses[value].steers) {
    m->uses[value].steers = true;
    m->uses[value].minor = m->minor;
    *PM_PUSH(m->arena, m->pending) = value;
  }
}

/* Marks the comparisons that make up the TEST of an exit from LOOP. */
static void mark_exit(const pm_skeleton *skeleton, pm_use *uses, uint32_t test, int loop,
                      int depth) {
  enum { MAX_TEST_DEPTH = 4 };
  const pm_statement *statement = &skeleton->statements.at[test];
  uses[test].ends = loop;
  if (depth == MAX_TEST_DEPTH || statement->op == PM_OP_LOAD || statement->op == PM_OP_CALL)
    return;
  for (int i = 0; i < 2; i++) {
    uint32_t operand = i ? statement->b : statement->a;
    if (operand && PM_TYPE_KIND(skeleton->statements.at[operand].type) == PM_BOOL)
      mark_exit(skeleton, uses, operand, loop, depth + 1);
  }
}

static void steer_operands(marker *m, const pm_skeleton *skeleton) {
  while (m->pending.count) {
    const pm_statement *statement = &skeleton->statements.at[m->pending.at[--m->pending.count]];
    steer(m, statement->a);
    steer(m, statement->b);
    steer(m, statement->c);
    for (uint32_t at = 1; statement->op == PM_OP_PHI && at < statement->operands.count; at += 2)
      steer(m, statement->operands.at[at]);
  }
}

/* Whether LOOP is an innermost one that has no results but reals, and calls only mathematics. */
static bool only_reals_p(const pm_linked *function, uint32_t loop) {
  const pm_skeleton *skeleton = &function->skeleton;
  const pm_cycle *cycle = &skeleton->cycles.at[loop];
  if (loop + 1 < skeleton->cycles.count && function->cycles[loop + 1].parent == (int)loop)
    return false;
  for (uint32_t at = skeleton->blocks.at[cycle->first].first;
       at < skeleton->blocks.at[cycle->end - 1].end; at++) {
    const pm_statement *own = &skeleton->statements.at[at];
    bool joins = own->op == PM_OP_PHI && at >= skeleton->blocks.at[cycle->first].end;
    if (own->op == PM_OP_CALL
            ? !(pm_library_traits(pm_callee_of(skeleton, own)) & PM_CALL_MATHS)
            : (own->op == PM_OP_STORE || joins) && PM_TYPE_KIND(own->type) != PM_FLOAT &&
                  PM_TYPE_KIND(own->type) != PM_COMPLEX)
      return false;
  }
  return true;
}

static void mark_uses(pm_linkage *linkage, pm_unit_function *function, pm_cycle_shape *shapes) {
  const pm_skeleton *skeleton = &function->linked.skeleton;
  pm_arena scratch = pm_arena_scratch(linkage->arena);
  marker m = {&scratch, .uses = function->uses};
  pm_indices minor_tests = {0};
  bool *only_reals = PM_NEW(&scratch, bool, skeleton->cycles.count);
  for (uint32_t loop = 0; loop < skeleton->cycles.count; loop++)
    only_reals[loop] = only_reals_p(&function->linked, loop);
  for (uint32_t i = 0; i < skeleton->statements.count; i++)
    m.uses[i].ends = -1;
  PM_EACH(block, skeleton->blocks) {
    int loop = function->linked.cycle_of[block - skeleton->blocks.at];
    bool minor = loop >= 0 && only_reals[loop];
    PM_EACH(way, block->ways)
      minor = minor && pm_in_cycle_p(&skeleton->cycles.at[loop], way->to);
    if (minor)
      *PM_PUSH(&scratch, minor_tests) = block->test;
    else if (PM_TYPE_KIND(skeleton->statements.at[block->test].type) != PM_FLOAT)
      steer(&m, block->test);
    PM_EACH(way, block->ways)
      if (loop >= 0 && !pm_in_cycle_p(&skeleton->cycles.at[loop], way->to))
        mark_exit(skeleton, m.uses, block->test, loop, 0);
    for (const pm_statement *call = &skeleton->statements.at[block->first];
         call < skeleton->statements.at + block->end; call++) {
      const char *name = call->op == PM_OP_CALL ? pm_callee_of(skeleton, call) : NULL;
      if (name && loop >= 0 &&
          skeleton->cycles.at[loop].end <= skeleton->cycles.at[loop].first + 3 &&
          (strcasestr(name, "_compare_exchange") || strstr(name, "_compare_and_swap")))
        function->swaps[loop] = true;
      if (call->op != PM_OP_CALL || !enters_program_p(linkage, function, call))
        continue;
      for (int around = loop; around >= 0 && !shapes[around].calls; around = shapes[around].parent)
        shapes[around].calls = true;
      PM_EACH(argument, call->operands)
        if (PM_TYPE_KIND(skeleton->statements.at[*argument].type) != PM_FLOAT)
          steer(&m, *argument);
    }
  }
  steer_operands(&m, skeleton);
  m.minor = true;
  PM_EACH(test, minor_tests)
    steer(&m, *test);
  steer_operands(&m, skeleton);
  pm_arena_release(&scratch);
}

/* ---- Inlined functions ---- */

/* A block's dominators come before it. */
static uint32_t common_dominator(const uint32_t *dominators, uint32_t a, uint32_t b) {
  while (a != b)
    if (a > b)
      a = dominators[a];
    else
      b = dominators[b];
  return a;
}

static void meet(const uint32_t *dominators, uint32_t *known, uint32_t block) {
  *known = *known == UINT32_MAX ? block : common_dominator(dominators, *known, block);
}

static uint32_t *unset_positions(pm_arena *arena, uint32_t count) {
  uint32_t *positions = PM_NEW(arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++)
    positions[i] = UINT32_MAX;
  return positions;
}

static bool scope_within_p(const pm_skeleton *skeleton, uint32_t inner, uint32_t outer) {
  while (inner > outer)
    inner = skeleton->scopes.at[inner].parent;
  return inner == outer;
}

/* An inlined function begins in the last block that all its code comes after. */
static void find_scope_entries(pm_arena *arena, pm_linked *function) {
  const pm_skeleton *skeleton = &function->skeleton;
  uint32_t *dominators = unset_positions(arena, skeleton->blocks.count);
  uint32_t *entries = unset_positions(arena, skeleton->scopes.count);
  bool *starts_loop = PM_NEW(arena, bool, skeleton->scopes.count);
  for (uint32_t at = 0; at < skeleton->blocks.count; at++) {
    const pm_basic_block *block = &skeleton->blocks.at[at];
    dominators[at] = dominators[at] == UINT32_MAX ? 0 : dominators[at];
    PM_EACH(way, block->ways)
      if (way->to > at)
        meet(dominators, &dominators[way->to], at);
    for (uint32_t i = block->first; i < block->end; i++)
      if (skeleton->statements.at[i].op != PM_OP_PHI)
        meet(dominators, &entries[skeleton->statements.at[i].scope], at);
    if (block->ways.count > 1)
      meet(dominators, &entries[block->scope], at);
  }
  for (uint32_t scope = skeleton->scopes.count; scope-- > 1;) {
    if (entries[scope] == UINT32_MAX) { /* nothing is left of it; it is counted nowhere */
      entries[scope] = skeleton->blocks.count;
      continue;
    }
    for (int loop = function->cycle_of[entries[scope]];
         loop >= 0 && scope_within_p(skeleton, skeleton->cycles.at[loop].scope, scope);
         loop = function->cycles[loop].parent) {
      entries[scope] = skeleton->cycles.at[loop].first;
      starts_loop[scope] = true;
    }
    meet(dominators, &entries[skeleton->scopes.at[scope].parent],
         starts_loop[scope] ? dominators[entries[scope]] : entries[scope]);
  }
  if (skeleton->scopes.count)
    entries[0] = 0;
  function->scope_entries = entries;
  function->scope_starts_loop = starts_loop;
}

static bool dismantles_p(pm_linkage *linkage, const pm_unit_function *function) {
  const pm_skeleton *skeleton = &function->linked.skeleton;
  bool recurs = false, frees = false;
  PM_EACH(statement, skeleton->statements) {
    const char *name = statement->op == PM_OP_CALL ? pm_callee_of(skeleton, statement) : NULL;
    if (PM_TYPE_KIND(statement->type) == PM_FLOAT || pm_starts_with(name, "_Zn") ||
        (name && strstr(name, "alloc") && !pm_starts_with(name, "_Z")))
      return false;
    frees |= pm_equal(name, "free") || pm_starts_with(name, "_Zd");
    recurs |= name && pm_direct_callee(linkage, function, statement) == function;
  }
  return recurs && frees;
}

void pm_shape_function(pm_linkage *linkage, pm_unit_function *function) {
  pm_skeleton *skeleton = &function->linked.skeleton;
  pm_merge_split_loops(linkage->arena, skeleton);
  pm_cycle_shape *shapes = PM_NEW(linkage->arena, pm_cycle_shape, skeleton->cycles.count);
  function->uses = PM_NEW(linkage->arena, pm_use, skeleton->statements.count);
  function->swaps = PM_NEW(linkage->arena, bool, skeleton->cycles.count);
  function->is_main = pm_equal(function->linked.stored->record.symbol, "main") ||
                      pm_equal(function->linked.stored->record.symbol, "MAIN__");
  function->fortran = pm_fortran_file_p(skeleton->scopes.at->file);
  function->dismantles = dismantles_p(linkage, function);
  nest_loops(linkage->arena, &function->linked, shapes);
  mark_uses(linkage, function, shapes);
  find_scope_entries(linkage->arena, &function->linked);
}

/* ---- Exits ---- */

/* Whether the blocks from FIRST to before END store, call, or compute with reals. */
static bool works_p(const pm_skeleton *skeleton, uint32_t first, uint32_t end) {
  for (uint32_t block = first; block < end; block++)
    for (uint32_t i = skeleton->blocks.at[block].first; i < skeleton->blocks.at[block].end; i++) {
      const pm_statement *statement = &skeleton->statements.at[i];
      if (statement->op == PM_OP_STORE || statement->op == PM_OP_CALL ||
          (statement->op != PM_OP_PHI && statement->op != PM_OP_LOAD &&
           PM_TYPE_KIND(statement->type) == PM_FLOAT))
        return true;
    }
  return false;
}

bool pm_only_tests_p(const pm_linked *function, uint32_t loop, uint32_t block) {
  const pm_skeleton *skeleton = &function->skeleton;
  const pm_cycle *cycle = &skeleton->cycles.at[loop];
  bool goes_on = false;
  for (uint32_t later = block + 1; later < cycle->end && !goes_on; later++)
    goes_on = skeleton->blocks.at[later].first < skeleton->blocks.at[later].end ||
              skeleton->blocks.at[later].ways.count > 1;
  if (!goes_on || function->cycle_of[block] != (int)loop)
    return false;
  if (skeleton->blocks.at[block].line == cycle->line &&
      (works_p(skeleton, block + 1, cycle->end) || block + 2 < cycle->end))
    return true;
  return (block == cycle->first || skeleton->blocks.at[block].line == cycle->line) &&
         !works_p(skeleton, cycle->first, block + 1);
}
