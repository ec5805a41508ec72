/* branch-free: computes both sides of branches that are hard to predict, and picks the result.  A
   filter that keeps half of random data loses half a misprediction, some 13 cycles, in each
   iteration; as

       out[kept] = v[i];
       kept += v[i] >= limit;

   it takes 2.  GCC makes a branch again of most conditional expressions, so the advice names forms
   that it leaves alone: a product with the test for integers, and a table of two for reals.

   What was skipped now runs.  A load is safe if the exact analysis finds the same address used
   unconditionally; any other access, and arithmetic that may overflow or trap, becomes a condition.
   A division of integers, a call or an indexed access under a branch rules the advice out.

   Unless recorded runs or a hint tell, the branches may be foreseen after all, and that sets the
   least speedup. */
#include "advice/change/recode.h"

#include "base/arrays.h"

/* Whether STORE writes at a count that goes up just when it runs, as in out[kept++] = x.  What it
   writes at other times is then overwritten, or lies just past the last. */
static bool appends_p(const pm_loop_body *body, const pm_step *store) {
  const pm_step *count = store->in[0];
  const pm_step *next = count && count->op == PM_OP_PHI ? count->fed_by : NULL;
  if (!next || next->op != PM_OP_ADD || next->in[0] != count || next->in[1]->op != PM_OP_SELECT)
    return false;
  const pm_step *step = next->in[1];
  bool negated = false;
  if (pm_bare_test(step->in[0], &negated) != pm_bare_test(store->guard, &negated) ||
      !(step->in[1 + negated]->number > 0) || step->in[2 - negated]->number != 0)
    return false;
  PM_EACH(other, body->steps)
    if (*other != store && (*other)->access && (*other)->access->array == store->access->array)
      return false;
  return true;
}

/* Whether each iteration is proved to touch what REFERENCE does. */
static bool always_touched_p(const pm_subject *subject, const pm_reference *reference) {
  PM_EACH_NODE(ref, subject->nest->loops.at[subject->loop]) {
    const pm_reference *other = pm_reference_at(pm_subject_dependences(subject), ref);
    if (other && !subject->nest->nodes.at[ref].guard && other->exact && reference->exact &&
        other->bytes >= reference->bytes && pm_poly_equal_p(other->address, reference->address))
      return true;
  }
  return false;
}

static bool may_overflow_p(const pm_step *step) {
  bool arithmetic = step->op == PM_OP_ADD || step->op == PM_OP_SUB || step->op == PM_OP_MUL ||
                    step->op == PM_OP_SHL || step->op == PM_OP_NEG;
  bool counts =
      step->in[0] && step->in[0]->op == PM_OP_PHI && step->in[1] && step->in[1]->op == PM_OP_SELECT;
  return PM_TYPE_KIND(step->type) == PM_INT && !(step->node->flags & PM_NODE_WRAPS) &&
         ((arithmetic && !counts) ||
          (step->op == PM_OP_CONVERT && step->in[0] && pm_real_step_p(step->in[0])));
}

/* What has to be done, and on what conditions. */
typedef struct plan {
  const char *appended;
  pm_strings read, rewritten;
  bool reals, integers, overflows;
} plan;

static bool plan_access(const pm_subject *subject, const pm_loop_body *body, const pm_step *step,
                        plan *out) {
  pm_dependences *tests = pm_subject_dependences(subject);
  const pm_reference *reference = pm_reference_at(tests, step->ref);
  if (!reference || !step->access || step->node->flags & PM_NODE_ATOMIC)
    return false;
  if (step->gathers || !reference->exact || reference->address->irregular >> subject->level & 1) {
    if (step->op != PM_OP_STORE || out->appended || !reference->array || !appends_p(body, step))
      return false;
    out->appended = reference->array;
    return true;
  }
  const char *text = pm_reference_text(tests, reference);
  if (!always_touched_p(subject, reference))
    pm_add_name(subject->arena, &out->read, text);
  if (step->op == PM_OP_STORE) {
    pm_add_name(subject->arena, &out->rewritten, text);
    *(pm_real_step_p(step) ? &out->reals : &out->integers) = true;
  }
  return true;
}

/* Whether the SELECTION is only the step of the count that something is appended at. */
static bool counts_appended_p(const plan *found, const pm_step *selection) {
  return found->appended && selection->in[1]->op == PM_OP_CONST &&
         selection->in[2]->op == PM_OP_CONST && !pm_real_step_p(selection);
}

static bool make_plan(const pm_subject *subject, const pm_loop_body *body, plan *out) {
  PM_EACH(each, body->steps) {
    const pm_step *step = *each;
    if (!step->needed)
      continue;
    if ((step->op == PM_OP_SELECT && !counts_appended_p(out, step)) ||
        (step->op != PM_OP_SELECT && step->routine == PM_ROUTINE_COMPARISON))
      *(pm_real_step_p(step) ? &out->reals : &out->integers) = true;
    if (!step->guard)
      continue;
    bool divides = !pm_real_step_p(step) && (step->op == PM_OP_DIV || step->op == PM_OP_MOD);
    if (divides || step->op == PM_OP_CALL ||
        (pm_access_node_p(step->node) && step->op == step->node->op &&
         !plan_access(subject, body, step, out)))
      return false;
    out->overflows |= may_overflow_p(step);
  }
  return true;
}

static const char *action_of(const pm_subject *subject, const plan *found) {
  const char *test = subject->nest->fortran ? "merge(1, 0, test)" : "test";
  pm_text text = {.arena = subject->arena};
  if (found->appended)
    pm_text_format(&text, "store to %s in every iteration, and add %s to its count",
                   found->appended, subject->nest->fortran ? test : "the test, as 0 or 1,");
  if (found->reals || found->integers)
    pm_text_format(&text, "%scompute both sides of each branch, and pick",
                   found->appended ? "; " : "");
  if (found->reals)
    pm_text_format(&text, " a real from a table of two, as t%c%s%c%s",
                   subject->nest->fortran ? '(' : '[', test, subject->nest->fortran ? ')' : ']',
                   found->integers ? ", and" : "");
  if (found->integers)
    pm_text_format(&text, " an integer as b + %s * (a - b)", test);
  if (found->rewritten.count)
    pm_text_format(&text, ", storing to %s in every iteration",
                   pm_name_list(subject->arena, &found->rewritten));
  return text.bytes;
}

static void state_conditions(const pm_subject *subject, const pm_loop_body *body, const plan *found,
                             pm_proposal *out) {
  pm_arena *arena = subject->arena;
  if (found->appended)
    PM_PUSH_FORMAT(arena, out->conditions, "%s has a spare element after the last that is kept",
                   found->appended);
  if (found->read.count)
    PM_PUSH_FORMAT(arena, out->conditions, "it is safe to read %s whatever the test gives",
                   pm_name_list(arena, &found->read));
  if (found->rewritten.count)
    PM_PUSH_FORMAT(arena, out->conditions,
                   "%s may always be written, and no other thread uses that",
                   pm_name_list(arena, &found->rewritten));
  if (found->overflows)
    *PM_PUSH(arena, out->conditions) = "no integer overflows on the side that is not taken";
  if (body->traps && !subject->options->ignores_traps)
    *PM_PUSH(arena, out->conditions) = "floating-point exceptions are neither trapped nor tested";
  if (found->appended && !subject->unaliased) {
    pm_conditions doubtful = pm_overlaps_within(pm_subject_dependences(subject), subject->loop);
    pm_state_conditions(arena, pm_subject_dependences(subject), &doubtful, out);
  }
}

void pm_propose_selection(const pm_subject *subject, pm_proposal *out) {
  pm_loop_body body;
  plan found = {0};
  if (!(subject->code->missed.likely > 0 || subject->committed) || subject->code->main->lanes > 1 ||
      !pm_leaf_p(subject) || !pm_read_body(pm_unchanged(subject), false, &body))
    return;
  pm_recipe recipe = pm_recipe_as_compiled(subject);
  recipe.selects = true;
  if (!pm_price_recoded(subject, &recipe, out) ||
      (out->speedup < PM_LEAST_SPEEDUP && !subject->committed) ||
      !make_plan(subject, &body, &found))
    return;
  out->action = action_of(subject, &found);
  state_conditions(subject, &body, &found, out);
}
