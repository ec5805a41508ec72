/* Proves from a skeleton that a block is freed before its function returns or allocates it again.

   Every way from the allocation must meet a call that frees the very pointer, or end the program.
   The way that a test takes for a null pointer needs none.  In

       p = malloc(n);  if (!p) return;  ...;  if (done) return;  free(p);

   the second return spoils the proof.

   Limit: a pointer that goes through memory is not followed. */
#include "advice/pages/scratch.h"

typedef struct tracker {
  const pm_skeleton *skeleton;
  uint32_t made, home; /* the statement that allocates, and its block */
  const char *frees;   /* the routine */
  bool *reached;       /* by block, from there */
  bool *holds;         /* by statement: it is the pointer */
} tracker;

static const pm_statement *statement_at(const tracker *t, uint32_t position) {
  return &t->skeleton->statements.at[position];
}

static bool frees_p(const tracker *t, uint32_t block) {
  const pm_basic_block *own = &t->skeleton->blocks.at[block];
  for (uint32_t i = block == t->home ? t->made : own->first; i < own->end; i++) {
    const pm_statement *call = statement_at(t, i);
    if (call->op == PM_OP_CALL && call->operands.count && t->holds[call->operands.at[0]] &&
        pm_equal(statement_at(t, call->a)->name, t->frees))
      return true;
  }
  return false;
}

/* Whether BLOCK takes WAY only if the pointer is null. */
static bool null_way_p(const tracker *t, const pm_basic_block *block, const pm_way *way) {
  const pm_statement *test = statement_at(t, block->test);
  const pm_way *first = block->ways.at;
  if (block->ways.count != 2 || (test->op != PM_OP_EQ && test->op != PM_OP_NE) ||
      !t->holds[test->a] || statement_at(t, test->b)->op != PM_OP_CONST ||
      statement_at(t, test->b)->value)
    return false;
  int64_t otherwise = test->op == PM_OP_NE;
  return (first->low <= otherwise && otherwise <= first->high) != (way == first);
}

/* Sets `reached` for the ways on which the block may still be allocated.  Returns whether one of
   them returns, or comes back to the allocation. */
static bool escapes_p(pm_arena *arena, tracker *t) {
  bool escapes = false;
  pm_indices waiting = {0};
  t->reached = PM_NEW(arena, bool, t->skeleton->blocks.count);
  t->reached[t->home] = true;
  for (*PM_PUSH(arena, waiting) = t->home; waiting.count;) {
    uint32_t at = waiting.at[--waiting.count];
    const pm_basic_block *block = &t->skeleton->blocks.at[at];
    if (frees_p(t, at))
      continue;
    escapes |= block->returns;
    PM_EACH(way, block->ways) {
      if (null_way_p(t, block, way))
        continue;
      escapes |= way->to == t->home;
      if (!t->reached[way->to])
        *PM_PUSH(arena, waiting) = way->to;
      t->reached[way->to] = true;
    }
  }
  return escapes;
}

static bool passes_on_p(const tracker *t, const pm_statement *statement) {
  if (statement->op == PM_OP_CONVERT)
    return t->holds[statement->a] && PM_TYPE_KIND(statement->type) == PM_POINTER;
  bool some = false;
  for (uint32_t i = 0; statement->op == PM_OP_PHI && i + 1 < statement->operands.count; i += 2)
    if (t->reached[statement->operands.at[i]]) {
      if (!t->holds[statement->operands.at[i + 1]])
        return false;
      some = true;
    }
  return some;
}

bool pm_always_freed_p(pm_arena *arena, const pm_scratch_block *block) {
  if (!block->function)
    return false;
  const pm_skeleton *skeleton = &block->function->skeleton;
  tracker t = {skeleton, block->made->index, 0, block->freed->library->name,
               .holds = PM_NEW(arena, bool, skeleton->statements.count)};
  while (skeleton->blocks.at[t.home].end <= t.made)
    t.home++;
  t.holds[t.made] = true;
  /* The first search tells which ways into a merge can have the pointer. */
  if (!escapes_p(arena, &t))
    return true;
  for (uint32_t i = t.made + 1; i < skeleton->statements.count; i++)
    t.holds[i] = passes_on_p(&t, statement_at(&t, i));
  return !escapes_p(arena, &t);
}
