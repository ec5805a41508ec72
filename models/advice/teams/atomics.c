/* reduction-for-atomic: each thread gathers its updates in a copy of its own (updates.c has the
   proof), and the copies are combined once.

   The loops keep GCC's instructions, with a plain addition for each atomic one and without the
   locks.  A variable is then in a register, and waits only for its own operation.  Two threads that
   take 30 cycles in turn for each addition of a real, of latency 2, then take 1 an iteration.

   Limit: the new loop is not vectorised, so at -O3 a sum of integers gains more. */
#include "advice/teams/updates.h"

#include "base/arrays.h"
#include "base/number.h"
#include "ir/calls.h"

/* Returns what LOOP is like without locks, if it makes those of the UPDATES that name it. */
static pm_variant *unlocked(const pm_subject *subject, uint32_t loop, const pm_updates *updates) {
  const pm_machine *machine = subject->machine;
  pm_variant *variant = pm_vary(subject->arena, subject->timed, loop);
  pm_node *nodes = pm_edit_nodes(variant);
  for (pm_ref ref = 0; ref < subject->nest->nodes.count; ref++)
    if (pm_exclusive_p(&nodes[ref]))
      nodes[ref].name = "";
  bool arrays = false, own = false;
  double chain = 1;
  PM_EACH(update, *updates)
    if (update->loop == loop) {
      pm_class kind = !update->real             ? PM_CLASS_INTEGER
                      : update->op == PM_OP_MUL ? PM_CLASS_MULTIPLY
                                                : PM_CLASS_ADD;
      own = true;
      arrays |= update->array;
      chain = pm_max(chain, update->array
                                ? 0
                                : pm_cost_of(machine, &(pm_form){"", .kind = kind}).cost.latency);
    }
  pm_function *function = &variant->function;
  function->forms.at = PM_DUPLICATE(subject->arena, function->forms.at, function->forms.count);
  PM_EACH(form, function->forms) {
    bool atomic = pm_atomic_form_p(machine, form) || pm_atomic_update_p(form->callee);
    if (atomic || pm_lock_call_p(form->callee)) {
      uint32_t bytes = arrays && atomic ? sizeof(double) : 0;
      *form = (pm_form){!pm_x86_p(machine) ? "add x,x,x"
                        : bytes            ? "addq r64,mem"
                                           : "addq r64,r64",
                        PM_CLASS_INTEGER, bytes, .store_bytes = bytes};
    }
  }
  pm_choose_code_again(variant);
  if (own && !arrays) {
    variant->code.core.chain = chain;
    variant->code.core.crowding = 0;
  }
  if (pm_only_retries_within_p(subject->nest, loop))
    variant->code.entry.setup = 0;
  return variant;
}

static bool has_exclusive_p(const pm_nest *nest, uint32_t loop) {
  for (pm_ref ref = nest->loops.at[loop].first; ref < nest->loops.at[loop].end; ref++)
    if (pm_exclusive_p(&nest->nodes.at[ref]))
      return true;
  return false;
}

/* Each thread clears its copies, and then takes its turn to add them up, a line at a time. */
static double combining_cycles(const pm_subject *subject, const pm_team *team,
                               const pm_updates *updates) {
  const pm_machine *machine = subject->machine;
  double elements = 0;
  PM_EACH(update, *updates)
    elements += update->elements;
  return team->threads * (pm_cycles(machine, machine->system.contended_swap) + 2 * elements) +
         elements;
}

static const char *operator_of(pm_op op, bool fortran) {
  return op == PM_OP_MUL   ? "*"
         : op == PM_OP_MIN ? "min"
         : op == PM_OP_MAX ? "max"
         : op == PM_OP_AND ? (fortran ? "iand" : "&")
         : op == PM_OP_OR  ? (fortran ? "ior" : "|")
         : op == PM_OP_XOR ? (fortran ? "ieor" : "^")
                           : "+";
}

static const char *clauses_of(const pm_subject *subject, const pm_updates *updates) {
  pm_strings clauses = {0};
  PM_EACH(update, *updates) {
    const char *op = operator_of(update->op, subject->nest->fortran);
    pm_add_name(
        subject->arena, &clauses,
        !update->name || !*update->name
            ? pm_format(subject->arena, "reduction(%s) for what line %u updates", op, update->line)
        : update->array && !subject->nest->fortran
            ? pm_format(subject->arena, "reduction(%s: %s[:%.0f])", op, update->name,
                        update->elements)
            : pm_format(subject->arena, "reduction(%s: %s)", op, update->name));
  }
  return pm_name_list(subject->arena, &clauses);
}

void pm_propose_team_reduction(const pm_subject *subject, pm_proposal *out) {
  pm_team team;
  if (!pm_team_of(subject, &team) || !has_exclusive_p(subject->nest, team.shared))
    return;
  pm_updates updates = pm_prove_updates(subject, &team);
  if (!updates.count)
    return;
  const pm_timed_loop *loops = subject->timed->loops;
  double cycles = team.cycles + combining_cycles(subject, &team, &updates) / team.trips;
  for (uint32_t loop = team.shared; loop < team.end; loop++)
    if (pm_retry_loop_p(subject->nest, loop))
      cycles -= loops[loop].timing.by_level[pm_cache_count(subject->machine)] *
                loops[loop].iterations / loops[team.shared].iterations;
    else if (loops[loop].code.main && has_exclusive_p(subject->nest, loop))
      cycles -= pm_team_saving(subject, &team, unlocked(subject, loop, &updates));
  if (!(cycles > 0))
    return;
  out->speedup = team.cycles / cycles;
  out->covers = team.shared + 1;
  out->action = pm_format(subject->arena, "give %s %s, in place of atomic or critical",
                          pm_loop_words(subject, team.shared), clauses_of(subject, &updates));
  PM_EACH(update, updates)
    if (update->real && (update->op == PM_OP_ADD || update->op == PM_OP_MUL))
      pm_add_name(subject->arena, &out->conditions, "other rounding is acceptable");
  if (!pm_whole_region_p(subject, &team))
    pm_add_name(subject->arena, &out->conditions, "no thread uses the result before the loop ends");
}
