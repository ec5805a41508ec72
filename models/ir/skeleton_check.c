/* Validation of a skeleton read from a file, so that the interpreter can index it freely. */
#include "ir/skeleton.h"

enum { MAX_POSITION = 1 << 16 }; /* of a parameter, or a slot of a virtual table */

static int arity(pm_op op) {
  switch (op) {
  case PM_OP_CONST:
  case PM_OP_SYMBOL:
  case PM_OP_PHI:
  case PM_OP_OTHER:
    return 0;
  case PM_OP_LOAD:
  case PM_OP_NEG:
  case PM_OP_ABS:
  case PM_OP_NOT:
  case PM_OP_CONVERT:
  case PM_OP_BITCAST:
  case PM_OP_REAL:
  case PM_OP_IMAG:
  case PM_OP_CALL:
    return 1;
  case PM_OP_INDEX:
  case PM_OP_SELECT:
    return 3;
  default:
    return 2;
  }
}

static bool symbol_valid_p(const pm_skeleton *skeleton, const pm_statement *symbol) {
  switch (symbol->storage) {
  case PM_PARAMETER:
    return symbol->value >= -1 && symbol->value < MAX_POSITION;
  case PM_AUTOMATIC:
    return symbol->value >= 0;
  case PM_GLOBAL:
  case PM_CODE:
    return symbol->name != NULL;
  default:
    return symbol->storage == PM_LITERAL && symbol->value >= 0 &&
           symbol->value < skeleton->literals.count;
  }
}

static bool phi_valid_p(const pm_skeleton *skeleton, const pm_statement *phi) {
  for (uint32_t i = 0; i < phi->operands.count; i++)
    if (phi->operands.at[i] >= (i % 2 ? skeleton->statements.count : skeleton->blocks.count))
      return false;
  return phi->operands.count % 2 == 0;
}

static bool call_valid_p(const pm_skeleton *skeleton, const pm_statement *call, uint32_t index) {
  PM_EACH(argument, call->operands)
    if (!*argument || *argument >= index)
      return false;
  const pm_statement *class = &skeleton->statements.at[call->b];
  return !call->value || (call->value > 0 && call->value <= MAX_POSITION &&
                          class->op == PM_OP_SYMBOL && class->storage == PM_CODE);
}

static bool statement_valid_p(const pm_skeleton *skeleton, uint32_t index) {
  const pm_statement *s = &skeleton->statements.at[index];
  bool leaf = s->op == PM_OP_CONST || s->op == PM_OP_SYMBOL;
  int needed = arity(s->op);
  if (s->op == PM_OP_NONE || s->op == PM_OP_EXIT || s->op == PM_OP_GUARD || s->op >= PM_OP_COUNT ||
      leaf != (index < skeleton->blocks.at[0].first) || s->scope >= skeleton->scopes.count ||
      PM_TYPE_BYTES(s->type) >= PM_MAX_TYPE_BYTES || s->a >= index || s->b >= index ||
      s->c >= index || (needed > 0 && !s->a) || (needed > 1 && !s->b) || (needed > 2 && !s->c))
    return false;
  return s->op == PM_OP_PHI ? phi_valid_p(skeleton, s)
         : s->op == PM_OP_CALL
             ? call_valid_p(skeleton, s, index)
             : !s->operands.count && (s->op != PM_OP_SYMBOL || symbol_valid_p(skeleton, s));
}

static bool block_valid_p(const pm_skeleton *skeleton, uint32_t index) {
  const pm_basic_block *block = &skeleton->blocks.at[index];
  bool last = index + 1 == skeleton->blocks.count;
  if (!block->first || block->first > block->end || block->end > skeleton->statements.count ||
      block->end != (last ? skeleton->statements.count : block[1].first) ||
      block->test >= block->end || block->scope >= skeleton->scopes.count ||
      (block->ways.count > 1 && !block->test) || (block->returns && block->ways.count))
    return false;
  PM_EACH(way, block->ways)
    if (!way->to || way->to >= skeleton->blocks.count ||
        !(way->probability >= 0 && way->probability <= 1))
      return false;
  const pm_statement *statements = skeleton->statements.at;
  for (uint32_t i = block->first; i < block->end; i++)
    if (statements[i].op == PM_OP_PHI &&
        (!index || (i > block->first && statements[i - 1].op != PM_OP_PHI)))
      return false;
  return true;
}

static bool cycle_valid_p(const pm_skeleton *skeleton, const pm_function *facts,
                          const pm_cycle *cycle) {
  if (cycle->first >= cycle->end || cycle->end > skeleton->blocks.count ||
      cycle->scope >= skeleton->scopes.count || cycle->nest > facts->nests.count)
    return false;
  const pm_nest *nest = cycle->nest ? &facts->nests.at[cycle->nest - 1] : NULL;
  return !nest || (!nest->skipped && cycle->loop < nest->loops.count);
}

/* Whether the loops nest, and are entered at their headers alone. */
static bool cycles_valid_p(const pm_skeleton *skeleton, const pm_function *facts) {
  /* By block: the innermost loop around it that it is not the header of. */
  pm_arena arena = {0};
  const pm_cycle **within = PM_NEW(&arena, const pm_cycle *, skeleton->blocks.count);
  const pm_cycle *open[PM_MAX_CYCLE_DEPTH + 1] = {NULL};
  uint32_t depth = 0;
  uint32_t next = 0;
  bool valid = true;
  for (uint32_t block = 1; valid && block < skeleton->blocks.count; block++) {
    while (depth && open[depth]->end == block)
      depth--;
    within[block] = open[depth];
    if (next == skeleton->cycles.count || skeleton->cycles.at[next].first != block)
      continue;
    const pm_cycle *cycle = &skeleton->cycles.at[next++];
    valid = depth < PM_MAX_CYCLE_DEPTH && cycle_valid_p(skeleton, facts, cycle) &&
            (!depth || cycle->end <= open[depth]->end);
    if (valid)
      open[++depth] = cycle;
  }
  for (uint32_t block = 0; valid && block < skeleton->blocks.count; block++)
    PM_EACH(way, skeleton->blocks.at[block].ways)
      valid &=
          !within[way->to] || (within[way->to]->first <= block && block < within[way->to]->end);
  pm_arena_release(&arena);
  return valid && next == skeleton->cycles.count;
}

bool pm_variable_valid_p(const pm_variable *variable) {
  int64_t last = 0;
  PM_EACH(datum, variable->data) {
    if (datum->offset < last || datum->offset > PM_MAX_VARIABLE_BYTES ||
        PM_TYPE_BYTES(datum->type) >= PM_MAX_TYPE_BYTES)
      return false;
    last = datum->offset + PM_TYPE_BYTES(datum->type);
  }
  PM_EACH(class, variable->classes)
    if (!*class)
      return false;
  return variable->bytes >= 0 && variable->bytes <= PM_MAX_VARIABLE_BYTES &&
         variable->classes.count == variable->class_offsets.count;
}

static bool tables_valid_p(const pm_skeleton *skeleton) {
  bool valid = skeleton->scopes.count > 0;
  PM_EACH(scope, skeleton->scopes)
    valid &= scope->function && scope->file &&
             (!scope->parent || scope->parent < scope - skeleton->scopes.at);
  PM_EACH(alias, skeleton->aliases)
    valid &= *alias != NULL;
  PM_EACH(literal, skeleton->literals)
    valid &= pm_variable_valid_p(literal);
  return valid;
}

bool pm_skeleton_check(const pm_skeleton *skeleton, const pm_function *facts, pm_error *error) {
  if (!tables_valid_p(skeleton))
    return PM_FAIL(error, "a scope, alias or literal of a skeleton is inconsistent");
  if (!skeleton->blocks.count != !!skeleton->skipped ||
      skeleton->statements.count > PM_MAX_STATEMENTS ||
      (skeleton->skipped && (skeleton->statements.count || skeleton->cycles.count)))
    return PM_FAIL(error, "a skeleton has %u blocks and %u statements", skeleton->blocks.count,
                   skeleton->statements.count);
  if (skeleton->skipped)
    return true;
  for (uint32_t i = 0; i < skeleton->blocks.count; i++)
    if (!block_valid_p(skeleton, i))
      return PM_FAIL(error, "block %u of a skeleton is inconsistent", i);
  for (uint32_t i = 0; i < skeleton->statements.count; i++)
    if (i ? !statement_valid_p(skeleton, i) : skeleton->statements.at[0].op != PM_OP_NONE)
      return PM_FAIL(error, "statement %u of a skeleton is inconsistent", i);
  PM_EACH(nest, facts->nests)
    PM_EACH(node, nest->nodes)
      if (node->statement >= skeleton->statements.count)
        return PM_FAIL(error, "a nest refers to a statement that its skeleton lacks");
  return cycles_valid_p(skeleton, facts) ||
         PM_FAIL(error, "the loops of a skeleton are inconsistent");
}
