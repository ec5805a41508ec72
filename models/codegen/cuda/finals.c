/* The parameters final_NAME.  There is one for each value that the function goes on with, and for
   each sum and exchanged array of the loop. */
#include "codegen/cuda/emitter.h"

typedef struct finalist {
  pm_emitter *emitter;
  pm_routine *routine;
  pm_text declared, saves, otherwise;
  pm_map given; /* hashes of the names so far, and the nodes */
} finalist;

static const char *on_host(finalist *f, pm_ref ref) {
  pm_routine *routine = f->routine;
  if (pm_kind_of(routine, ref) != PM_POINTER || pm_node_of(routine, ref)->op == PM_OP_CONST)
    return pm_format(routine->arena, "@%ub", ref);
  pm_ref root = pm_pointer_root(routine->analysis, ref);
  pm_op op = (pm_op)pm_node_of(routine, root)->op;
  if (op != PM_OP_SYMBOL && op != PM_OP_PHI)
    (void)PM_REFUSE(routine, "the array that its result points into cannot be told");
  return root == ref ? pm_format(routine->arena, "memory.on_host(@%ua)", ref)
                     : pm_format(routine->arena, "memory.on_host(@%ua, @%ua)", ref, root);
}

/* Adds the variable that the results from FIRST up to END are about.  PHI carries it, or is 0. */
static void add_final(finalist *f, const pm_result *first, const pm_result *end, pm_ref phi) {
  pm_routine *routine = f->routine;
  const char *name = first->name || !phi ? pm_identifier(routine->arena, first->name)
                                         : pm_variable_name(routine, phi);
  const char *mark = pm_format(routine->arena, "$final_%s", name);
  if (first->exit && pm_equal(first->name, "exit"))
    *PM_PUSH(routine->arena, routine->remarks) =
        "final_exit gets the number of the way by which the loop is left, from 0.  What the source "
        "does on that way, as just before a break or a return, is left to the caller.";
  if (!pm_map_add(routine->arena, &f->given, pm_hash_string(name)))
    mark = pm_format(routine->arena, "%s_%u", mark, first->value);
  pm_text value = {.arena = routine->arena};
  pm_ref typed = first->value;
  for (const pm_result *each = first; each < end; each++) {
    if (each + 1 < end)
      pm_text_format(&value, "@%ub ? %s : ", each->exit, on_host(f, each->value));
    else
      pm_text_add(&value, on_host(f, each->value));
    typed = pm_node_of(routine, typed)->op == PM_OP_CONST ? each->value : typed;
    pm_map_set(routine->arena, &f->given, each->value, 1);
  }
  PM_LINE(&f->saves, "if (%s) *%s = %s;", mark, mark, value.bytes);
  if (phi && pm_node_of(routine, phi)->value != PM_KEEPS_LAST)
    PM_LINE(&f->otherwise, "if (%s) *%s = %s;", mark, mark,
            on_host(f, pm_node_of(routine, phi)->a));
  pm_text_format(&f->declared, "\n%s*\n%s", pm_declared_type(f->emitter->host, typed), mark);
}

/* Whether the caller gets the last value of PHI even if the function does not use it. */
static bool customary_p(const finalist *f, pm_ref phi) {
  const pm_routine *routine = f->routine;
  const pm_writer *host = f->emitter->host;
  bool array = pm_swapped_phi_p(routine->analysis, phi) && pm_family_at(routine, phi)->accessed &&
               pm_node_of(routine, pm_node_of(routine, phi)->a)->op == PM_OP_SYMBOL;
  bool known = host->nodes[phi].provided ||
               (host->loops[0].mode == PM_RUN_AS_WRITTEN && !pm_by_formula_p(routine, phi));
  return known && (array || pm_kind_of(routine, phi) != PM_POINTER);
}

static const pm_result *end_of_variable(const pm_nest *nest, const pm_result *first) {
  const pm_result *end = first + 1;
  while (end < nest->results.at + nest->results.count && end[-1].exit && end->exit &&
         end->variable == first->variable)
    end++;
  return end;
}

/* Whether the results from FIRST up to END are the last value of PHI. */
static bool carried_by_p(const pm_routine *routine, const pm_result *first, const pm_result *end,
                         pm_ref phi) {
  for (const pm_result *each = first; each < end; each++)
    if (each->value == pm_last_value(routine->dependences, phi) ||
        (each->name && pm_equal(each->name, pm_node_of(routine, phi)->name)))
      return true;
  return false;
}

pm_finals pm_write_finals(pm_emitter *emitter) {
  pm_routine *routine = emitter->routine;
  const pm_nest *nest = &routine->nest;
  pm_text empty = {.arena = emitter->arena};
  finalist f = {emitter, routine, empty, empty, empty, {0}};
  bool *done = PM_NEW(emitter->arena, bool, nest->results.count);
  pm_indices variables = routine->variables[0];
  *PM_PUSH(emitter->arena, variables) = 0; /* for the results that no variable carries */
  PM_EACH(phi, variables) {
    bool listed = false;
    for (uint32_t i = 0, next; i < nest->results.count; i = next) {
      const pm_result *first = &nest->results.at[i];
      const pm_result *end = end_of_variable(nest, first);
      next = (uint32_t)(end - nest->results.at);
      if (done[i] || (*phi && !carried_by_p(routine, first, end, *phi)))
        continue;
      add_final(&f, first, end, *phi);
      done[i] = listed = true;
    }
    pm_result own = {.value = *phi ? pm_last_value(routine->dependences, *phi) : 0};
    if (*phi && !listed && !pm_map_get(&f.given, own.value) && customary_p(&f, *phi))
      add_final(&f, &own, &own + 1, *phi);
  }
  emitter->host->otherwise = f.otherwise.bytes;
  return (pm_finals){pm_text_string(&f.declared), f.saves.bytes};
}
