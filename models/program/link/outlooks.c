/* What lies ahead of each block, so that a branch that cannot be decided can be judged: which way
   is for errors, and which does the work.

   A loop at depth d counts 8^d, and a call its callee's work times 8^d.  Ahead of the first block
   of `for (i..) for (j..) ; f();`, where f has one loop, lie 8 + 64 + 8 = 80.

   A way is for errors if it can only abort, throw or exit with a failure; or if it quits or returns
   a status, with no loop ahead. */
#include "program/link/linkage.h"

#include "base/number.h"

enum {
  LOOP_FACTOR = 8,
  MAX_WEIGHED_DEPTH = 4,
  UNSEEN_WORK = LOOP_FACTOR * LOOP_FACTOR, /* of a callee that is unknown, or being looked at */
  MAX_CALLEE_WORK = 1 << 24,
  MAX_CALL_DEPTH = 500,
  MAX_ERROR_BLOCKS = 8,
};

static const pm_outlook *look(pm_linkage *linkage, pm_unit_function *function, int depth);

static bool quits_p(const pm_skeleton *skeleton, const pm_statement *call, const char *name) {
  const pm_statement *status =
      call->operands.count ? &skeleton->statements.at[call->operands.at[0]] : NULL;
  return (pm_equal(name, "exit") || pm_equal(name, "_exit") || pm_equal(name, "pthread_exit") ||
          pm_starts_with(name, "_gfortran_stop_") || pm_starts_with(name, "_gfortran_exit_")) &&
         status && status->op == PM_OP_CONST && !status->value;
}

/* Returns what the statements of BLOCK come to, the blocks after it apart. */
static pm_outlook own_outlook(pm_linkage *linkage, pm_unit_function *function, uint32_t position,
                              int depth) {
  const pm_skeleton *skeleton = &function->linked.skeleton;
  const pm_basic_block *block = &skeleton->blocks.at[position];
  int loop = function->linked.cycle_of[position];
  pm_outlook own = {loop >= 0 && skeleton->cycles.at[loop].first == position, PM_RETURNS, 0};
  bool quits = false;
  for (uint32_t i = block->first; i < block->end; i++) {
    const pm_statement *call = &skeleton->statements.at[i];
    if (call->op != PM_OP_CALL)
      continue;
    const char *name = pm_callee_of(skeleton, call);
    pm_unit_function *callee = pm_usable(linkage, pm_direct_callee(linkage, function, call));
    const pm_outlook *ahead = callee ? look(linkage, callee, depth + 1) : NULL;
    quits = quits_p(skeleton, call, name) || (ahead && ahead->ending == PM_QUITS);
    if (ahead && ahead->ending < own.ending)
      own.ending = ahead->ending;
    own.work += ahead ? pm_min(ahead->work, MAX_CALLEE_WORK)
                : callee || !name || pm_starts_with(name, "GOMP_parallel") ? UNSEEN_WORK
                                                                           : 0;
  }
  if (!block->ways.count && !block->returns)
    own.ending = quits ? PM_QUITS : PM_FAILS;
  for (int level = 0; loop >= 0 && level < MAX_WEIGHED_DEPTH; level++) {
    own.work *= LOOP_FACTOR;
    loop = function->linked.cycles[loop].parent;
  }
  return own;
}

static void take_best(pm_outlook *best, const pm_outlook *other) {
  if (other->ending != PM_FAILS)
    best->work = pm_max(best->work, other->work);
  best->ending = other->ending > best->ending ? other->ending : best->ending;
}

static const pm_outlook *look(pm_linkage *linkage, pm_unit_function *function, int depth) {
  if (function->outlooks || function->looking || depth > MAX_CALL_DEPTH)
    return function->outlooks;
  const pm_skeleton *skeleton = &function->linked.skeleton;
  pm_outlook *all = PM_NEW(linkage->arena, pm_outlook, skeleton->blocks.count);
  function->looking = true;
  pm_outlook *after = PM_NEW(linkage->arena, pm_outlook, skeleton->cycles.count);
  pm_outlook *own = PM_NEW(linkage->arena, pm_outlook, skeleton->blocks.count);
  for (uint32_t at = 0; at < skeleton->blocks.count; at++)
    own[at] = own_outlook(linkage, function, at, depth);
  for (uint32_t at = skeleton->blocks.count; at-- > 0;) {
    const pm_basic_block *block = &skeleton->blocks.at[at];
    int loop = function->linked.cycle_of[at];
    for (int ending = loop; ending >= 0 && skeleton->cycles.at[ending].end == at + 1;
         ending = function->linked.cycles[ending].parent)
      for (uint32_t inside = skeleton->cycles.at[ending].first; inside <= at; inside++)
        PM_EACH(way, skeleton->blocks.at[inside].ways)
          if (way->to > at)
            take_best(&after[ending], &all[way->to]);
    pm_outlook best = {0, block->ways.count ? PM_FAILS : PM_RETURNS, 0};
    PM_EACH(way, block->ways) {
      int back = function->linked.cycle_of[way->to];
      take_best(&best, way->to > at
                           ? &all[way->to]
                           : &(pm_outlook){back >= 0 ? after[back].work : 0, PM_RETURNS, 0});
    }
    all[at].work = own[at].work + (own[at].ending == PM_RETURNS ? best.work : 0);
    all[at].ending = own[at].ending == PM_RETURNS ? best.ending : own[at].ending;
  }
  PM_EACH(block, skeleton->blocks)
    PM_EACH(way, block->ways)
      all[way->to].ways_in++;
  function->looking = false;
  return function->outlooks = all;
}

const pm_outlook *pm_outlooks_of(pm_linkage *linkage, pm_unit_function *function) {
  return look(linkage, function, 0);
}

/* How a way ends that has no branch. */
typedef struct finish {
  bool reports;               /* it has a call of its own */
  bool returns;               /* rather than going on, or quitting */
  const pm_statement *status; /* the constant that it returns, or NULL */
} finish;

static finish finish_of(const pm_unit_function *function, uint32_t from, uint32_t to) {
  const pm_skeleton *skeleton = &function->linked.skeleton;
  finish found = {0};
  bool alone = true;
  uint32_t carried = 0; /* the PHI that has the status */
  for (int step = 0; step < MAX_ERROR_BLOCKS; step++) {
    const pm_basic_block *next = &skeleton->blocks.at[to];
    alone &= function->outlooks[to].ways_in == 1;
    for (uint32_t i = next->first; i < next->end; i++) {
      const pm_statement *statement = &skeleton->statements.at[i];
      found.reports |= alone && statement->op == PM_OP_CALL;
      for (uint32_t at = 0; statement->op == PM_OP_PHI && at < statement->operands.count; at += 2) {
        const pm_statement *value = &skeleton->statements.at[statement->operands.at[at + 1]];
        if (statement->operands.at[at] == from &&
            (value->op == PM_OP_CONST || (carried && statement->operands.at[at + 1] == carried))) {
          found.status = value->op == PM_OP_CONST ? value : found.status;
          carried = i;
        }
      }
    }
    if (next->ways.count != 1) {
      const pm_statement *result = &skeleton->statements.at[next->test];
      found.returns = next->returns;
      found.status = !next->returns                       ? NULL
                     : alone && result->op == PM_OP_CONST ? result
                     : next->test == carried              ? found.status
                                                          : NULL;
      return found;
    }
    from = to;
    to = next->ways.at[0].to;
  }
  return (finish){.reports = found.reports};
}

/* Whether STATUS, which may be NULL, is a null pointer or a number other than 0. */
static bool failure_p(const pm_statement *status) {
  pm_kind kind = status ? PM_TYPE_KIND(status->type) : PM_VOID;
  return kind == PM_POINTER ? !status->value : (kind == PM_INT || kind == PM_UINT) && status->value;
}

/* Whether LOOP can be left before BLOCK. */
static bool other_exit_p(const pm_skeleton *skeleton, uint32_t loop, uint32_t block) {
  const pm_cycle *cycle = &skeleton->cycles.at[loop];
  for (uint32_t at = cycle->first; at < block; at++)
    PM_EACH(way, skeleton->blocks.at[at].ways)
      if (!pm_in_cycle_p(cycle, way->to))
        return true;
  return false;
}

bool pm_error_way_p(const pm_unit_function *function, uint32_t block, const pm_way *way,
                    pm_ground ground) {
  const pm_skeleton *skeleton = &function->linked.skeleton;
  const pm_outlook *own = &function->outlooks[way->to];
  pm_outlook others = {0};
  PM_EACH(other, skeleton->blocks.at[block].ways)
    if (other->to != way->to)
      take_best(&others, &function->outlooks[other->to]);
  if (own->ending == PM_FAILS || others.ending == PM_FAILS)
    return own->ending < others.ending;
  if (ground == PM_ON_KNOWN || own->work > (own->ending == PM_QUITS ? others.work : 0))
    return false;
  int loop = function->linked.cycle_of[block];
  bool leaves = loop >= 0 && !pm_in_cycle_p(&skeleton->cycles.at[loop], way->to);
  finish end = finish_of(function, block, way->to);
  bool fails = end.reports && failure_p(end.status) && (function->is_main || end.status->value < 0);
  /* After its last loop, a program reports its results and stops too. */
  if (leaves)
    return fails || (ground != PM_ON_PARAMETER && own->ending == PM_QUITS && !own->work &&
                     other_exit_p(skeleton, (uint32_t)loop, block));
  if (own->ending == PM_QUITS)
    return ground == PM_ON_PARAMETER ? !own->work && others.work > 0 && end.reports
                                     : others.ending == PM_RETURNS || own->work < others.work;
  return fails ||
         (ground == PM_ON_INPUT && others.work > 0 && (end.reports || failure_p(end.status)));
}
