/* Which values of an isolated loop go back to its caller. */
#include "codegen/routine/isolator.h"

#include "dependence/band.h"

void pm_add_result(pm_isolator *c, const char *name, pm_ref exit, pm_ref value, bool further) {
  pm_nest *nest = c->builder.nest;
  uint32_t number =
      nest->results.count ? nest->results.at[nest->results.count - 1].variable + !further : 0;
  *PM_PUSH(c->routine->arena, nest->results) = (pm_result){name, number, exit, value};
}

static bool listed_p(const pm_nest *nest, pm_ref value) {
  PM_EACH(result, nest->results)
    if (result->value == value)
      return true;
  return false;
}

/* GCC may use after the loop what its test has computed from a variable, such as a wider copy.  The
   source goes on with the variable.  Returns its PHI, or else 0. */
static pm_ref variable_behind(const pm_isolator *c, const pm_result *result) {
  const pm_node *nodes = c->from->nodes.at;
  pm_ref first = c->from->loops.at[0].first;
  for (pm_ref ref = result->value; !result->name && !result->exit && ref >= first;) {
    for (pm_ref phi = first; phi < c->from->nodes.count && nodes[phi].op == PM_OP_PHI; phi++)
      if (pm_last_value(c->dependences, phi) == ref)
        return nodes[phi].name ? phi : 0;
    if (!pm_cannot_fault_p(&nodes[ref]) || nodes[ref].c ||
        (nodes[ref].a >= first) == (nodes[ref].b >= first))
      break;
    ref = nodes[ref].a >= first ? nodes[ref].a : nodes[ref].b;
  }
  return 0;
}

/* For a Fortran directive whose loop has a step, GCC works the variable out from a count, and takes
   its last step only after the loop.  Whether RESULT may be that variable. */
static bool lacks_last_step_p(const pm_isolator *c, const pm_result *result) {
  const pm_node *nodes = c->from->nodes.at;
  int loop = pm_loop_of(c->analysis, result->value);
  if (!c->from->fortran || !result->name || loop < 0 || !c->from->loops.at[loop].directive ||
      !pm_integral_p(&nodes[result->value]) ||
      nodes[pm_loop_variable_in(c->values, (uint32_t)loop)].name)
    return false;
  const pm_poly *value = pm_value_of(c->values, result->value);
  return value->varies && !value->irregular;
}

void pm_list_results(pm_isolator *c) {
  const pm_nest *from = c->from;
  const pm_loop *loop = &from->loops.at[c->loop];
  for (uint32_t i = 0; !c->loop && i < from->results.count; i++) {
    const pm_result *own = &from->results.at[i];
    if (!c->live && lacks_last_step_p(c, own))
      (void)PM_REFUSE(c->routine,
                      "`lastprivate` hides the last value of %s; compile without -fopenmp",
                      own->name);
    pm_ref phi = c->live ? 0 : variable_behind(c, own);
    pm_ref last = phi ? pm_last_value(c->dependences, phi) : 0;
    if (phi && last != own->value && !listed_p(from, last) &&
        !listed_p(c->builder.nest, c->copy.places[last]))
      pm_add_result(c, from->nodes.at[phi].name, 0, c->copy.places[last], false);
    if (phi && last != own->value && from->nodes.at[own->value].op == PM_OP_CONVERT)
      continue;
    bool named = own->name && !pm_equal(own->name, "exit");
    if (own->exit || named || !pm_build_outside_p(&c->builder, c->copy.places[own->value]))
      pm_add_result(c, own->name, c->copy.places[own->exit], c->copy.places[own->value],
                    i && own[-1].exit && own[-1].variable == own->variable);
  }
  for (pm_ref ref = loop->first; (c->loop || !from->surveyed) && ref < loop->end; ref++) {
    const pm_node *node = &from->nodes.at[ref];
    bool running = !from->surveyed && node->op == PM_OP_PHI && node->name && pm_integral_p(node) &&
                   pm_loop_of(c->analysis, ref) == (int)c->loop &&
                   ref != pm_loop_variable_in(c->values, c->loop);
    pm_ref value = c->copy.places[running ? pm_last_value(c->dependences, ref) : ref];
    const char *name = node->op == PM_OP_PHI ? node->name : node->op == PM_OP_EXIT ? "exit" : NULL;
    if ((running || (c->loop && pm_outlives_p(c->dependences, ref, c->loop))) &&
        !pm_build_outside_p(&c->builder, value) && !listed_p(c->builder.nest, value))
      pm_add_result(c, name, 0, value, false);
  }
}

bool pm_exchanged_memvar_p(pm_study *study, pm_ref ref) {
  const pm_node *node = &study->nest->nodes.at[ref];
  return node->op == PM_OP_PHI && node->value == PM_FROM_MEMORY &&
         pm_swapped_phi_p(pm_estimate_of(study), ref);
}

/* Whether REF is where the array of some load or store is kept. */
static bool holds_array_p(pm_study *study, pm_ref ref) {
  for (pm_ref access = 1; access < study->nest->nodes.count; access++)
    if (pm_access_node_p(&study->nest->nodes.at[access]) &&
        pm_access_root(pm_estimate_of(study), access) == ref)
      return true;
  return false;
}

pm_study pm_without_companions(pm_study study) {
  const pm_nest *nest = study.nest;
  bool any = false;
  for (pm_ref ref = 1; !any && ref < nest->nodes.count; ref++)
    any = pm_exchanged_memvar_p(&study, ref) && holds_array_p(&study, ref);
  if (!any)
    return study;
  pm_nest *clone = pm_clone_nest(study.arena, nest);
  clone->results.count = 0;
  PM_EACH(result, nest->results)
    if (!pm_exchanged_memvar_p(&study, result->value) || holds_array_p(&study, result->value))
      *PM_PUSH(study.arena, clone->results) = *result;
  return (pm_study){.arena = study.arena, .nest = clone};
}
