/* simd-clause: puts `omp simd` on one loop.  GCC then vectorises it whatever its cost model, with
   no test for overlap, and keeps each reduction in a vector.  s += x[i] * y[i] then waits for one
   addition in 2 or 4 iterations.

   The directive is a promise, so the loop must be proved parallel, and each value that it carries
   must fit a clause.

   Limits: no reduction that the source updates under a condition, as a maximum in C is: GCC keeps
   that in memory, and the loop becomes slower.  No loop with private arrays, which it seldom
   vectorises.  And the facts do not name a loop's temporaries, so the user is only reminded of
   them. */
#include "advice/change/recode.h"

#include <string.h>

/* Fewer would hardly fill a vector. */
enum { LEAST_TRIPS = 8 };

/* Stands for a reduction in memory, which no clause can name. */
#define LOCAL_NAME "total"

static const char *operator_of(const pm_subject *subject, pm_op op) {
  static const char *const names[PM_OP_COUNT][2] = {
      [PM_OP_ADD] = {"+", "+"},     [PM_OP_MUL] = {"*", "*"},    [PM_OP_MIN] = {"min", "min"},
      [PM_OP_MAX] = {"max", "max"}, [PM_OP_AND] = {"&", "iand"}, [PM_OP_OR] = {"|", "ior"},
      [PM_OP_XOR] = {"^", "ieor"}};
  return names[op][subject->nest->fortran];
}

/* Adds the clause for REDUCTION to CLAUSES, or returns false.  Sets *KEPT to what must first be
   moved to a variable. */
static bool add_reduction(const pm_subject *subject, const pm_reduction *reduction,
                          pm_text *clauses, const char **kept) {
  const pm_node *node =
      &subject->nest->nodes.at[reduction->update ? reduction->update->node : reduction->phi];
  const char *name = node->name;
  if (reduction->update) {
    if (reduction->update->address->varies >> subject->level & 1)
      return false;
    name = pm_reference_text(pm_subject_dependences(subject), reduction->update);
  }
  bool compares = (reduction->op == PM_OP_MIN || reduction->op == PM_OP_MAX) &&
                  !(subject->nest->fortran && PM_TYPE_KIND(node->type) == PM_FLOAT);
  if (!name || compares || reduction->located || !operator_of(subject, reduction->op) ||
      PM_TYPE_KIND(node->type) == PM_BOOL)
    return false;
  if ((reduction->update && !subject->nest->fortran) || strpbrk(name, "([%.-*")) {
    if (*kept)
      return false;
    *kept = name;
    name = LOCAL_NAME;
  }
  pm_text_format(clauses, " reduction(%s:%s)", operator_of(subject, reduction->op), name);
  return true;
}

/* Returns NULL if no directive fits. */
static const char *action_of(const pm_subject *subject, const pm_parallelism *order,
                             const pm_loop_body *body) {
  bool shared = subject->nest->loops.at[subject->loop].directive;
  pm_text clauses = {.arena = subject->arena}, text = {.arena = subject->arena};
  const char *kept = NULL;
  if (order->reductions.count && (body->branches || body->compared_extremes))
    return NULL;
  PM_EACH(reduction, order->reductions)
    if (!add_reduction(subject, reduction, &clauses, &kept))
      return NULL;
  PM_EACH(name, order->lasting)
    pm_text_format(&clauses, " lastprivate(%s)", *name);
  if (shared && kept)
    return NULL;
  if (kept)
    pm_text_format(&text, "keep %s in a variable " LOCAL_NAME " during the loop, ", kept);

  if (shared)
    pm_text_add(&text, "add simd to the directive of this loop");
  else
    pm_text_format(&text, "put %s simd%s before this loop",
                   subject->nest->fortran ? "!$omp" : "#pragma omp", pm_text_string(&clauses));
  if (!subject->options->simd && !shared)
    pm_text_add(&text, ", and compile with -fopenmp-simd");
  return text.bytes;
}

/* Whether the directive can stand at the loop, and GCC would heed it. */
static bool open_p(const pm_subject *subject) {
  const pm_loop *loop = &subject->nest->loops.at[subject->loop];
  const pm_code_options *options = subject->options;
  bool switched_off = options->vectoriser == PM_VECTORISES_NOTHING && options->gcc >= 12;
  bool plain =
      !loop->directive || (pm_starts_with(loop->directive, "omp") &&
                           !strstr(loop->directive, "loop") && pm_collapsed_loops(loop) == 1);
  return options->optimises && !switched_off && plain && !loop->runs_as &&
         !(loop->flags & (PM_LOOP_SIMD | PM_LOOP_CONCURRENT | PM_LOOP_OFFLOADED));
}

void pm_propose_simd(const pm_subject *subject, pm_proposal *out) {
  pm_variant *variant = pm_unchanged(subject);
  pm_loop_body body;
  if (!open_p(subject) || (subject->shape->own_trips < LEAST_TRIPS && !subject->committed) ||
      !pm_waits_for_core_p(subject) || !pm_read_body(variant, false, &body) || body.in_order ||
      (subject->code->main->lanes > 1 && !body.sums))
    return;
  pm_edit_loops(variant)[subject->loop].flags |= PM_LOOP_SIMD;
  variant->function.options.simd = true;
  pm_price_compiled(subject, variant, out);
  if (!subject->committed && (out->speedup < PM_LEAST_SPEEDUP || variant->code.main->lanes <= 1))
    return;
  pm_dependences *tests = pm_subject_dependences(subject);
  const pm_parallelism *order = pm_parallelism_of(tests, subject->loop);
  if (!order->parallel || order->privates.count ||
      !pm_counter_name(tests, subject->loop, subject->level))
    return;
  out->action = action_of(subject, order, &body);
  out->derived = order->derived;
  if (pm_rounds_p(subject->nest, order))
    pm_state_reordering(subject, out);

  if (pm_calls_p(&body, PM_ROUTINE_VECTOR) || pm_calls_p(&body, PM_ROUTINE_RECENT))
    *PM_PUSH(subject->arena, out->conditions) =
        "errors of 4 ulp in glibc's vector routines are acceptable";
  pm_state_conditions(subject->arena, tests, &order->conditions, out);
  *PM_PUSH(subject->arena, out->conditions) = "its temporaries are local to it or made private";
}
