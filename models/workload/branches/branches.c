/* The compiler's weights of the guards imply a probability for each test.  A prior replaces
   one, and so does the user, by a branch@ statement or by giving the variables that the test reads.
   The guards are then worked out again from their predicates, and each instruction is scaled as its
   guard is.  In

       if (r < cut) { a(); if (tally) b(); } else c();

   with all tests even, the weights are 0.5, 0.25 and 0.5.  With 0.8 for the line of a() and
   tally = 0, they are 0.8, 0 and 0.2.

   Where GCC has made a copy of the loop for each way of a test, the copies that hold what never
   runs, or lack what always does, are made the less frequent. */
#include "workload/branches/branches.h"

#include "analysis/weights.h"
#include "base/number.h"
#include "ir/copy.h"

#include <math.h>

static const double wrong_copy_frequency = 1e-3;

/* By node; NaN where nothing is known. */
typedef struct pm_odds {
  const pm_nest *nest;
  double *guessed, *likely, *given; /* the odds of a test: GCC's, a prior, and certain ones */
  double *before, *after;           /* of any predicate, by GCC's alone and by all */
  bool *changed, *settled;          /* some part of a test is not GCC's; no part is a guess */
} pm_odds;

pm_branch pm_branch_of(const pm_nest *nest, pm_ref guard) {
  pm_branch branch = {.test = nest->nodes.at[guard].a};
  const pm_node *node = &nest->nodes.at[branch.test];
  if (node->op == PM_OP_AND && nest->nodes.at[node->a].op == PM_OP_GUARD)
    branch = (pm_branch){.around = node->a, .test = node->b};
  branch.negated = nest->nodes.at[branch.test].op == PM_OP_NOT;
  branch.test = branch.negated ? nest->nodes.at[branch.test].a : branch.test;
  return branch;
}

uint32_t pm_guard_line(const pm_nest *nest, pm_ref ref, uint32_t *loop) {
  *loop = pm_innermost_loop(nest, ref);
  uint32_t inner = *loop + 1;
  while (inner < nest->loops.count && nest->loops.at[inner].first <= ref)
    inner++;
  bool guards_loop = inner < nest->loops.count && nest->loops.at[inner].guard == ref;
  for (pm_ref user = ref + 1; user < nest->loops.at[*loop].end; user++) {
    if (guards_loop && user == nest->loops.at[inner].first)
      return nest->loops.at[inner].place.line;
    if (nest->nodes.at[user].guard == ref && nest->nodes.at[user].line)
      return nest->nodes.at[user].line;
  }
  return nest->loops.at[*loop].place.line;
}

pm_ref pm_hinted_guard(const pm_nest *nest, const pm_size_input *input) {
  pm_ref found = 0;
  uint32_t nearest = PM_MAX_LINES_BELOW + 1;
  uint32_t wanted = pm_input_line(input);
  bool in_file = false;
  PM_EACH(loop, nest->loops)
    in_file |= pm_input_names_file_p(input, loop) && loop->place.line <= wanted;
  for (pm_ref ref = 1; in_file && ref < nest->nodes.count; ref++) {
    uint32_t loop;
    if (nest->nodes.at[ref].op != PM_OP_GUARD)
      continue;
    uint32_t line = pm_guard_line(nest, ref, &loop);
    if (line >= wanted && line - wanted < nearest && nest->loops.at[loop].place.line <= wanted &&
        pm_input_names_file_p(input, &nest->loops.at[loop])) {
      nearest = line - wanted;
      found = ref;
    }
  }
  return found;
}

/* Returns the node from outside whose value REF has, or REF. */
static pm_ref origin_of(const pm_nest *nest, pm_ref ref) {
  for (;;) {
    const pm_node *node = &nest->nodes.at[ref];
    if (node->op != PM_OP_CONVERT && !(node->op == PM_OP_LOAD && node->memvar && node->b))
      return ref;
    ref = node->op == PM_OP_LOAD ? node->b : node->a;
  }
}

const char *pm_tested_flag(const pm_nest *nest, pm_ref ref) {
  const pm_node *test = &nest->nodes.at[pm_branch_of(nest, ref).test];
  const pm_node *tested = &nest->nodes.at[origin_of(nest, test->a)];
  bool compares =
      (test->op == PM_OP_EQ || test->op == PM_OP_NE) && nest->nodes.at[test->b].op == PM_OP_CONST;
  return compares && tested->op == PM_OP_SYMBOL && pm_integral_p(tested) ? tested->name : NULL;
}

/* Returns what the integer NODE is if its operands are A and B, either of which may be NaN. */
static double fold(const pm_node *node, double a, double b) {
  bool truth = PM_TYPE_KIND(node->type) == PM_BOOL;
  if (truth && node->op == PM_OP_AND)
    return a == 0 || b == 0 ? 0 : a * b;
  if (truth && node->op == PM_OP_OR)
    return a == 1 || b == 1 ? 1 : a + b;
  switch (isnan(a) || (node->b && isnan(b)) ? PM_OP_NONE : node->op) {
  case PM_OP_CONVERT:
    return a;
  case PM_OP_NOT:
    return truth ? 1 - a : NAN;
  case PM_OP_SUB:
    return a - b;
  case PM_OP_ADD:
  case PM_OP_LT:
  case PM_OP_LE:
  case PM_OP_EQ:
  case PM_OP_NE:
    return pm_apply_op(node->op, a, b, 0);
  default:
    return NAN;
  }
}

double *pm_unknown_odds(pm_arena *arena, const pm_nest *nest) {
  double *values = PM_NEW(arena, double, nest->nodes.count);
  for (pm_ref ref = 0; ref < nest->nodes.count; ref++)
    values[ref] = NAN;
  return values;
}

/* Returns, by node, the integers that follow from INPUTS. */
static const double *given_values(pm_arena *arena, const pm_nest *nest,
                                  const pm_size_inputs *inputs) {
  double *values = pm_unknown_odds(arena, nest);
  bool *stored = PM_NEW(arena, bool, nest->nodes.count + 1);
  PM_EACH(node, nest->nodes)
    stored[node->memvar] |= node->op == PM_OP_STORE;
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    const pm_size_input *input =
        node->op == PM_OP_SYMBOL ? pm_input_for_symbol(inputs, nest, node->name) : NULL;
    if (!pm_integral_p(node))
      continue;
    if (input || node->op == PM_OP_CONST)
      values[ref] = input ? input->value : (double)node->value;
    else if (node->op == PM_OP_LOAD)
      values[ref] = node->memvar && !stored[node->memvar] ? values[node->b] : NAN;
    else
      values[ref] = fold(node, values[node->a], values[node->b]);
  }
  return values;
}

static double combine(const pm_node *node, const double *shares) {
  switch (node->op) {
  case PM_OP_GUARD:
    return shares[node->a];
  case PM_OP_NOT:
    return 1 - shares[node->a];
  case PM_OP_AND:
    return shares[node->a] * shares[node->b];
  case PM_OP_OR: /* the ways into a block exclude each other */
    return pm_min(1, shares[node->a] + shares[node->b]);
  default:
    return 0.5;
  }
}

static void spread(pm_odds *odds) {
  odds->after[0] = 1;
  odds->settled[0] = true;
  for (pm_ref ref = 1; ref < odds->nest->nodes.count; ref++) {
    const pm_node *node = &odds->nest->nodes.at[ref];
    bool joins = node->op == PM_OP_NOT || node->op == PM_OP_AND || node->op == PM_OP_OR;
    double own = isnan(odds->given[ref]) ? odds->likely[ref] : odds->given[ref];
    odds->changed[ref] =
        !isnan(own) || (joins && (odds->changed[node->a] || odds->changed[node->b]));
    odds->settled[ref] = !isnan(odds->given[ref]) || node->op == PM_OP_GUARD ||
                         (joins && odds->settled[node->a] && odds->settled[node->b]);
    own = odds->changed[ref] ? own : odds->guessed[ref];
    odds->after[ref] = isnan(own) ? combine(node, odds->after) : own;
  }
}

bool pm_plain_branch_p(const pm_nest *nest, pm_branch branch) {
  return nest->nodes.at[branch.test].op != PM_OP_OR || branch.around || branch.negated;
}

static void recover_guesses(pm_odds *odds) {
  const pm_nest *nest = odds->nest;
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++) {
    if (nest->nodes.at[ref].op != PM_OP_GUARD)
      continue;
    pm_branch branch = pm_branch_of(nest, ref);
    double around = pm_guard_weight(nest, branch.around);
    double share = pm_min(1, nest->nodes.at[ref].weight / around);
    if (around > 0 && pm_plain_branch_p(nest, branch))
      odds->guessed[branch.test] = branch.negated ? 1 - share : share;
  }
  odds->before[0] = 1;
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++)
    odds->before[ref] = isnan(odds->guessed[ref]) ? combine(&nest->nodes.at[ref], odds->before)
                                                  : odds->guessed[ref];
}

/* Makes the guard REF hold in the share WEIGHT of the iterations, and those around it no less. */
static void give_weight(pm_odds *odds, pm_ref ref, double weight) {
  pm_branch branch = pm_branch_of(odds->nest, ref);
  while (branch.around && odds->after[branch.around] < weight) {
    odds->given[branch.test] = !branch.negated;
    branch = pm_branch_of(odds->nest, branch.around);
  }
  double around = odds->after[branch.around];
  double share = around > 0 ? pm_min(1, weight / around) : 0;
  odds->given[branch.test] = branch.negated ? 1 - share : share;
  spread(odds);
}

static pm_odds *start_odds(pm_arena *arena, const pm_nest *nest, pm_priors priors) {
  pm_odds *odds = PM_NEW(arena, pm_odds, 1);
  *odds = (pm_odds){.nest = nest,
                    .guessed = pm_unknown_odds(arena, nest),
                    .likely = priors.likely ? priors.likely : pm_unknown_odds(arena, nest),
                    .given = priors.counted ? priors.counted : pm_unknown_odds(arena, nest),
                    .before = pm_unknown_odds(arena, nest),
                    .after = pm_unknown_odds(arena, nest),
                    .changed = PM_NEW(arena, bool, nest->nodes.count),
                    .settled = PM_NEW(arena, bool, nest->nodes.count)};
  recover_guesses(odds);
  return odds;
}

/* Settles the open tests whose guards have WEIGHTS.  Returns whether there were any. */
static bool take_weights(pm_odds *odds, const double *weights) {
  bool any = false;
  for (pm_ref ref = 1; ref < odds->nest->nodes.count; ref++) {
    if (isnan(weights[ref]))
      continue;
    pm_branch branch = pm_branch_of(odds->nest, ref);
    double around = !branch.around                  ? 1
                    : isnan(weights[branch.around]) ? odds->after[branch.around]
                                                    : weights[branch.around];
    if (!(around > 0) || !isnan(odds->given[branch.test]))
      continue;
    double share = pm_min(1, weights[ref] / around);
    odds->given[branch.test] = branch.negated ? 1 - share : share;
    any = true;
  }
  spread(odds);
  return any;
}

/* Returns NULL if nothing is changed. */
static const pm_odds *given_odds(pm_arena *arena, const pm_nest *nest, pm_priors priors,
                                 const pm_size_inputs *inputs) {
  bool any = priors.likely || priors.counted;
  bool guarded = false;
  PM_EACH(node, nest->nodes)
    guarded |= node->op == PM_OP_GUARD;
  if (!any && !(guarded && (inputs->count || priors.derived)))
    return NULL;
  pm_odds *odds = start_odds(arena, nest, priors);
  double *weights = pm_unknown_odds(arena, nest);
  PM_EACH(input, *inputs)
    if (pm_starts_with(input->symbol, PM_BRANCH))
      weights[pm_hinted_guard(nest, input)] = pm_min(1, pm_max(0, input->value));
  const double *values = given_values(arena, nest, inputs);
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++)
    if (PM_TYPE_KIND(nest->nodes.at[ref].type) == PM_BOOL && !isnan(values[ref])) {
      odds->given[ref] = values[ref] != 0;
      any = true;
    }
  spread(odds);
  any |= priors.derived && take_weights(odds, priors.derived);
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++)
    if (!isnan(weights[ref])) {
      give_weight(odds, ref, weights[ref]);
      any = true;
    }
  return any ? odds : NULL;
}

static bool given_p(const pm_odds *odds, pm_ref guard) {
  pm_ref test = pm_branch_of(odds->nest, guard).test;
  return odds->changed[test] && odds->settled[test];
}

static double new_weight(const pm_odds *odds, pm_ref guard) {
  double before = odds->before[guard];
  double after = odds->after[guard];
  return given_p(odds, guard) || !(before > 0)
             ? after
             : pm_min(1, odds->nest->nodes.at[guard].weight * after / before);
}

static bool holds_p(const pm_version *version, uint32_t position) {
  PM_EACH(insn, version->insns)
    if (insn->guard == position + 1)
      return true;
  return false;
}

static void apply_to_version(const pm_odds *odds, const pm_indices *guards, const pm_loop *loop,
                             pm_version *version) {
  PM_EACH(insn, version->insns) {
    pm_ref ref = insn->guard && insn->guard <= guards->count ? guards->at[insn->guard - 1] : 0;
    if (ref < loop->first || ref >= loop->end || insn->weight >= 1)
      continue;
    double before = odds->nest->nodes.at[ref].weight;
    double after = new_weight(odds, ref);
    /* The vectoriser gives every masked store one weight. */
    if (after != before)
      insn->weight =
          version->lanes > 1 || !(before > 0) ? after : after * pm_min(1, insn->weight / before);
  }
  for (uint32_t position = 0; loop->versions.count > 1 && position < guards->count; position++) {
    pm_ref ref = guards->at[position];
    pm_branch branch = pm_branch_of(odds->nest, ref);
    double share = odds->given[branch.test];
    if (ref >= loop->first && ref < loop->end && (share == 0 || share == 1) &&
        holds_p(version, position) == ((share == 1) == branch.negated))
      version->frequency *= wrong_copy_frequency;
  }
}

const pm_nest *pm_weigh_branches(pm_arena *arena, const pm_nest *facts, pm_priors priors,
                                 const pm_size_inputs *inputs) {
  const pm_odds *odds = given_odds(arena, facts, priors, inputs);
  if (!odds)
    return facts;
  pm_nest *nest = pm_clone_nest(arena, facts);
  pm_indices guards = {0};
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++)
    if (nest->nodes.at[ref].op == PM_OP_GUARD) {
      *PM_PUSH(arena, guards) = ref;
      nest->nodes.at[ref].weight = new_weight(odds, ref);
      nest->nodes.at[ref].flags |= given_p(odds, ref) ? PM_NODE_GIVEN : 0;
    }
  PM_EACH(loop, nest->loops)
    PM_EACH(version, loop->versions)
      apply_to_version(odds, &guards, loop, version);
  return nest;
}
