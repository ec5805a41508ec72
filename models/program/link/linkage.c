/* Joins the functions and variables of a program by their symbols, as a linker does: a private
   symbol serves its own source file, and of several public ones the first that is not weak counts.
 */
#include "program/link/linkage.h"

#include "note/packing.h"

#include <string.h>

enum { POINTER_BYTES = 8 };

static uint64_t key_of(int64_t unit, const char *symbol) {
  return pm_hash_mix(pm_hash_string(symbol), (uint64_t)unit);
}

static pm_definition *define(pm_linkage *linkage, int64_t unit, bool local, const char *symbol) {
  uint64_t key = key_of(local ? unit : 0, symbol);
  if (PM_FIND(linkage->definitions, key))
    return NULL;
  pm_definition *made = PM_INSERT(linkage->arena, linkage->definitions, key);
  *made = (pm_definition){.symbol = symbol, .unit = unit};
  return made;
}

static void define_function(pm_linkage *linkage, pm_unit_function *function, const char *symbol,
                            bool local) {
  const pm_stored_function *stored = function->linked.stored;
  pm_definition *made = define(linkage, pm_scope_of(stored), local, symbol);
  if (!made && !local && !function->weak) {
    pm_definition *rival = PM_FIND(linkage->definitions, key_of(0, symbol));
    made = rival && rival->function && rival->function->weak ? rival : NULL;
  }
  if (made)
    made->function = function;
}

pm_unit_function *pm_usable(pm_linkage *linkage, pm_unit_function *function) {
  if (function && !function->read) {
    pm_error error;
    pm_skeleton *skeleton = &function->linked.skeleton;
    const pm_record *record = &function->linked.stored->record;
    function->read = true;
    if (!pm_has_skeleton_p(record))
      function->problem = "it was built with note=summary or by an earlier release; build it again";
    else if (!pm_read_skeleton(linkage->arena, record, skeleton, &error))
      function->problem = pm_copy_string(linkage->arena, error.message);
    else if (!skeleton->blocks.count)
      function->problem = skeleton->skipped ? skeleton->skipped : "its skeleton is empty";
    function->usable = !function->problem;
  }
  if (function && function->usable && !function->uses)
    pm_shape_function(linkage, function);
  return function && function->usable ? function : NULL;
}

pm_linkage *pm_link_skeletons(pm_arena *arena, pm_stored_functions functions,
                              const pm_stored_variables *variables) {
  pm_linkage *linkage = PM_NEW(arena, pm_linkage, 1);
  linkage->arena = arena;
  linkage->stored = functions;
  linkage->functions = PM_NEW(arena, pm_unit_function, functions.count);
  for (uint32_t i = 0; i < functions.count; i++) {
    const pm_record *record = &functions.at[i].record;
    linkage->functions[i].linked = (pm_linked){.stored = &functions.at[i], .number = i};
    if (functions.at[i].stripped || !record->symbol)
      continue;
    pm_skeleton heading = pm_skeleton_heading(arena, record->skeleton);
    linkage->functions[i].weak = heading.weak;
    define_function(linkage, &linkage->functions[i], record->symbol, record->local);
    PM_EACH(alias, heading.aliases)
      define_function(linkage, &linkage->functions[i], *alias, record->local);
    if (heading.constructor)
      *PM_PUSH(arena, linkage->constructors) = i;
  }
  PM_EACH(unit, *variables)
    PM_EACH(variable, unit->variables) {
      pm_definition *made =
          variable->symbol && unit->unit
              ? define(linkage, unit->unit->object, variable->local, variable->symbol)
              : NULL;
      if (!made && variable->symbol && !variable->tentative && !variable->local) {
        pm_definition *rival = PM_FIND(linkage->definitions, key_of(0, variable->symbol));
        made = rival && rival->variable && rival->variable->tentative ? rival : NULL;
      }
      if (!made)
        continue;
      made->variable = variable;
      if (variable->classes.count)
        *PM_PUSH(arena, linkage->tables) = (uint32_t)(made - linkage->definitions.at);
    }
  return linkage;
}

const pm_linked *pm_linked_of(pm_linkage *linkage, const pm_stored_function *stored) {
  pm_unit_function *function = pm_usable(linkage, &linkage->functions[stored - linkage->stored.at]);
  return function ? &function->linked : NULL;
}

const char *pm_why_no_skeleton(const pm_linkage *linkage, const pm_stored_function *stored) {
  return linkage->functions[stored - linkage->stored.at].problem;
}

/* The C++ ABI spells out what a thunk does: _ZThn16_N1A1fEv subtracts 16 and calls _ZN1A1fEv. */
static void follow_thunk(pm_linkage *linkage, int64_t unit, uint32_t position) {
  char *rest;
  int64_t back = strtoll(linkage->definitions.at[position].symbol + strlen("_ZThn"), &rest, 10);
  if (*rest != '_' || rest[1] == 'T' || back < 0)
    return;
  uint32_t target = pm_resolve(linkage, unit, pm_format(linkage->arena, "_Z%s", rest + 1));
  linkage->definitions.at[position].function = linkage->definitions.at[target].function;
  linkage->definitions.at[position].shift = -back;
}

uint32_t pm_resolve(pm_linkage *linkage, int64_t unit, const char *symbol) {
  symbol = symbol ? symbol : "";
  uint32_t number = pm_map_get(&linkage->definitions.numbers, key_of(unit, symbol));
  number = number ? number : pm_map_get(&linkage->definitions.numbers, key_of(0, symbol));
  if (number)
    return number - 1;
  define(linkage, unit, false, symbol);
  uint32_t position = linkage->definitions.count - 1;
  if (pm_starts_with(symbol, "_ZThn"))
    follow_thunk(linkage, unit, position);
  return position;
}

const char *pm_callee_of(const pm_skeleton *skeleton, const pm_statement *call) {
  const pm_statement *target = &skeleton->statements.at[call->a];
  return target->op == PM_OP_SYMBOL && target->storage == PM_CODE ? target->name : NULL;
}

pm_unit_function *pm_direct_callee(pm_linkage *linkage, const pm_unit_function *function,
                                   const pm_statement *call) {
  const char *name = pm_callee_of(&function->linked.skeleton, call);
  uint32_t position = name ? pm_resolve(linkage, pm_scope_of(function->linked.stored), name) : 0;
  return name ? linkage->definitions.at[position].function : NULL;
}

/* ---- Indirect calls ---- */

static void add_function(pm_arena *arena, pm_linkage *linkage, pm_indices *list, pm_map *seen,
                         int64_t unit, const char *symbol) {
  uint32_t position = pm_resolve(linkage, unit, symbol);
  const pm_unit_function *function = linkage->definitions.at[position].function;
  if (function && pm_map_add(arena, seen, (uintptr_t)function))
    *PM_PUSH(arena, *list) = position;
}

static pm_indices overriders(pm_arena *arena, pm_linkage *linkage, const char *class,
                             int64_t slot) {
  pm_indices found = {0};
  pm_map seen = {0};
  PM_EACH(position, linkage->tables) {
    pm_definition table = linkage->definitions.at[*position];
    int base = pm_find_name(table.variable->classes.at, table.variable->classes.count, class);
    if (base >= 0 && base < (int)table.variable->class_offsets.count)
      PM_EACH(datum, table.variable->data)
        if (datum->symbol && datum->offset >= table.variable->class_offsets.at[base] &&
            (datum->offset - table.variable->class_offsets.at[base]) / POINTER_BYTES == slot)
          add_function(arena, linkage, &found, &seen, table.unit, datum->symbol);
  }
  return found;
}

static void note_address(pm_linkage *linkage, pm_map *seen, const pm_linked *user, uint32_t value) {
  const pm_statement *used = &user->skeleton.statements.at[value];
  if (used->op == PM_OP_SYMBOL && used->storage == PM_CODE && used->name &&
      !strstr(used->name, "._omp_fn."))
    add_function(linkage->arena, linkage, &linkage->address_taken, seen, pm_scope_of(user->stored),
                 used->name);
}

static void survey_addresses(pm_linkage *linkage) {
  pm_map seen = {0};
  linkage->surveyed = true;
  for (uint32_t i = 0; i < linkage->stored.count; i++) {
    const pm_linked *user = &linkage->functions[i].linked;
    if (pm_usable(linkage, &linkage->functions[i]))
      PM_EACH(statement, user->skeleton.statements) {
        bool phi = statement->op == PM_OP_PHI;
        if (statement->op == PM_OP_STORE)
          note_address(linkage, &seen, user, statement->b);
        for (uint32_t at = phi; at < statement->operands.count; at += 1 + phi)
          note_address(linkage, &seen, user, statement->operands.at[at]);
      }
  }
  for (uint32_t i = 0, count = linkage->definitions.count; i < count; i++) {
    pm_definition holder = linkage->definitions.at[i];
    if (holder.variable && !holder.variable->classes.count)
      PM_EACH(datum, holder.variable->data)
        if (datum->symbol)
          add_function(linkage->arena, linkage, &linkage->address_taken, &seen, holder.unit,
                       datum->symbol);
  }
}

/* A skeleton lists only the parameters that it uses. */
static bool accepts_p(const pm_skeleton *callee, const pm_skeleton *caller,
                      const pm_statement *call) {
  PM_EACH(parameter, callee->statements)
    if (parameter->op == PM_OP_SYMBOL && parameter->storage == PM_PARAMETER &&
        parameter->value >= 0 &&
        (parameter->value >= call->operands.count ||
         caller->statements.at[call->operands.at[parameter->value]].type != parameter->type))
      return false;
  PM_EACH(block, callee->blocks)
    if (block->returns && PM_TYPE_KIND(call->type) != PM_VOID &&
        (!block->test || callee->statements.at[block->test].type != call->type))
      return false;
  return true;
}

pm_indices pm_candidates_of(pm_arena *arena, pm_linkage *linkage, const pm_unit_function *function,
                            const pm_statement *call) {
  const pm_skeleton *caller = &function->linked.skeleton;
  if (call->value > 0 && caller->statements.at[call->b].name)
    return overriders(arena, linkage, caller->statements.at[call->b].name, call->value - 1);
  if (!linkage->surveyed)
    survey_addresses(linkage);
  pm_indices found = {0};
  PM_EACH(position, linkage->address_taken) {
    pm_unit_function *callee = pm_usable(linkage, linkage->definitions.at[*position].function);
    if (callee && accepts_p(&callee->linked.skeleton, caller, call))
      *PM_PUSH(arena, found) = *position;
  }
  return found;
}
