/* Finds what a call leads to.  One through a pointer that is not known goes to the one function
   that it can; or to each in turn, and then there is no total. */
#include "program/count/counter.h"

#include <string.h>

enum { MAX_CANDIDATES = 256, MAX_ESCAPED = 256 };

static bool call_definition(pm_counter *c, uint32_t position, const pm_call *call,
                            pm_value *result) {
  pm_definition found = c->linkage->definitions.at[position];
  if (!pm_usable(c->linkage, found.function)) {
    pm_path *path = c->path;
    uint32_t doubts = path->doubts;
    if (found.function)
      path->doubts =
          pm_unite(&c->tables, doubts, pm_gap_of_call(c, PM_GAP_CODE, found.function->problem));
    bool returns = pm_call_library(c, position, call, result);
    path->doubts = doubts;
    return returns;
  }
  pm_call shifted = *call;
  if (found.shift && call->count) {
    pm_value *arguments = memcpy(PM_NEW(c->work, pm_value, call->count), call->arguments,
                                 call->count * sizeof *arguments);
    arguments->whole += found.shift;
    shifted.arguments = arguments;
  }
  return pm_call_function(c, found.function, &shifted, result);
}

/* Follows a call to each of TARGETS on a path of its own, which rests on the set GAP. */
static bool call_each(pm_counter *c, pm_targets targets, uint32_t gap, const pm_call *call,
                      pm_value *result) {
  pm_path *path = c->path, all = {0};
  uint32_t statement = c->statement;
  uint32_t doubts = pm_unite(&c->tables, path->doubts, gap);
  pm_trie *before = pm_keep_memory(c);
  bool any = false, ended = c->ended;
  PM_EACH(target, targets) {
    pm_path own = {path->block, doubts, path->weight * target->share, .by_data = true};
    pm_value value;
    c->memory = before;
    c->path = &own;
    c->statement = statement;
    if (!call_definition(c, target->definition, call, &value))
      continue;
    own.memory = pm_keep_memory(c);
    *result =
        any ? pm_join_values(c, call->statement->type, *result, &all, value, &own, false) : value;
    if (any)
      pm_join_paths(c, &all, &own);
    else
      all = own;
    any = true;
  }
  c->path = path;
  c->memory = any ? all.memory : before;
  c->ended = ended || !any;
  return any;
}

static bool call_candidates(pm_counter *c, pm_indices candidates, const pm_call *call,
                            pm_value *result) {
  pm_targets targets = {0};
  PM_EACH(position, candidates)
    *PM_PUSH(c->work, targets) = (pm_target){*position, 1.0 / candidates.count};
  uint32_t gap = pm_gap_of_call(c, PM_GAP_CODE, "which of several functions it calls is not known");
  pm_step_aside(c);
  bool returns = call_each(c, targets, gap, call, result);
  pm_step_back(c);
  return returns;
}

/* The classes of libstdc++ have their virtual functions in it.  Returns a symbol that stands for
   those of the class of CALL, or NULL. */
static const char *library_method(pm_counter *c, const pm_call *call) {
  if (call->statement->value <= 0)
    return NULL;
  const char *table = pm_present_skeleton(c)->statements.at[call->statement->b].name;
  int nested = pm_starts_with(table, "_ZTVNSt");
  if (!nested && !pm_starts_with(table, "_ZTVSt"))
    return NULL;
  const char *class = table + strlen("_ZTV") + nested;
  return pm_format(c->linkage->arena, "_ZNK%.*s7virtualEv", (int)strlen(class) - nested, class);
}

static pm_indices candidates_of(pm_counter *c, const pm_call *call) {
  const pm_indices *found = PM_FIND(c->candidates, (uintptr_t)call->statement);
  if (found || call->callback)
    return found ? *found : (pm_indices){0};
  pm_indices all = pm_candidates_of(c->work, c->linkage, c->activation->function, call->statement);
  return *PM_INSERT(c->work, c->candidates, (uintptr_t)call->statement) = all;
}

static bool call_known(pm_counter *c, pm_value target, const pm_call *call, pm_value *result) {
  pm_path *path = c->path;
  uint32_t doubts = path->doubts;
  c->irregular |= pm_varies(&target);
  if (target.traits & PM_IS_ESTIMATE && candidates_of(c, call).count > 1)
    path->doubts = pm_unite(
        &c->tables, doubts,
        pm_gap_of_call(c, PM_GAP_TYPICAL,
                       "it may call several functions; that of one object stands for all"));
  bool returns = call_definition(c, c->holdings.at[target.object].definition - 1, call, result);
  path->doubts = doubts;
  return returns;
}

bool pm_call_target(pm_counter *c, pm_value target, const pm_call *call, pm_value *result) {
  bool known = target.kind == PM_WHOLE && c->holdings.at[target.object].definition;
  bool sure = known && !(target.traits & (PM_IS_ESTIMATE | PM_IS_USUAL | PM_IS_ASSUMED)) &&
              !pm_overridden_call_p(c);
  pm_targets recorded = sure || call->callback || !c->problem
                            ? (pm_targets){0}
                            : pm_recorded_targets(c, candidates_of(c, call));
  if (recorded.count)
    return recorded.count > 1 ? call_each(c, recorded, 0, call, result)
                              : call_definition(c, recorded.at->definition, call, result);
  if (known)
    return call_known(c, target, call, result);
  pm_indices candidates = candidates_of(c, call);
  const char *library = candidates.count || call->callback ? NULL : library_method(c, call);
  if (library)
    return pm_call_library(c, pm_resolve(c->linkage, 0, library), call, result);
  if (candidates.count == 1)
    return call_definition(c, *candidates.at, call, result);
  if (candidates.count && candidates.count <= MAX_CANDIDATES)
    return call_candidates(c, candidates, call, result);
  pm_action *action = pm_act(c, PM_ACTION_LIBRARY, c->statement);
  pm_library_call *unknown = PM_NEW(c->arena, pm_library_call, 1);
  unknown->bytes = NAN;
  action->library = unknown;
  action->doubts =
      pm_unite(&c->tables, action->doubts,
               pm_gap_of_call(c, PM_GAP_CODE, "what it calls through a pointer is not known"));
  *result = pm_unknown_value(PM_IS_DATA);
  return true;
}

/* An option parser is given the addresses of its variables long before it sets them. */
static void note_escape(pm_counter *c, const pm_statement *argument, const pm_value *address) {
  bool scalar = (argument->op == PM_OP_ADD ||
                 (argument->op == PM_OP_SYMBOL && argument->storage == PM_AUTOMATIC)) &&
                argument->value > 0 && argument->value <= (int64_t)sizeof(double);
  if (scalar && argument->name && address->kind == PM_WHOLE && address->object && !c->loops &&
      c->escaped.count < MAX_ESCAPED && !c->activation->function->fortran)
    *PM_PUSH(c->work, c->escaped) = (pm_escaped){*address, argument->name};
}

bool pm_do_call(pm_counter *c, pm_value *result) {
  const pm_skeleton *skeleton = pm_present_skeleton(c);
  const pm_statement *statement = &skeleton->statements.at[c->statement];
  const pm_value *values = c->activation->values;
  uint32_t first = c->arguments.count;
  PM_EACH(operand, statement->operands) {
    *PM_PUSH(c->work, c->arguments) = values[*operand];
    note_escape(c, &skeleton->statements.at[*operand], &values[*operand]);
  }
  if (statement->operands.count)
    pm_take_recorded_arguments(c, &c->arguments.at[first], statement->operands.count);
  pm_call call = {statement, statement->operands.count ? &c->arguments.at[first] : NULL,
                  statement->operands.count, .chain = values[statement->c]};
  *result = (pm_value){0};
  bool returns = pm_call_target(c, values[statement->a], &call, result);
  c->arguments.count = first;
  return returns;
}
