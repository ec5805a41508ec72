/* Finds in the facts what GCC's vectoriser is known to stop at.  GCC says only which of its steps
   has failed, in terms of its own temporaries; this says what in the source made it fail.

   In `s += x[col[j]] * a[j]` it finds a gather of x through col[j], and a floating-point sum in s.
   Neither is sure to stop GCC, but if that says "not profitable", they are why.

   Limit: the facts are of the source as written, and GCC may since have removed an obstacle. */
#include "advice/standing/sight.h"

#include "advice/change/subject.h"
#include "analysis/effects.h"
#include "analysis/roots.h"
#include "base/arrays.h"
#include "base/number.h"
#include "ir/calls.h"

#include <math.h>
#include <string.h>

#define BY(kind) (1U << PM_REFUSED_##kind)

typedef struct search {
  const pm_sight *sight;
  pm_refusal_kind refused;
  pm_hindrances found;
} search;

/* Keeps the first of each ID. */
static void add(search *s, const char *id, uint32_t causes, bool sure, const char *text) {
  PM_EACH(known, s->found)
    if (pm_equal(known->id, id))
      return;
  *PM_PUSH(s->sight->arena, s->found) = (pm_hindrance){id, text, causes, sure};
}

#define ADD(s, id, causes, sure, ...)                                                              \
  add(s, id, causes, sure, pm_format((s)->sight->arena, __VA_ARGS__))

/* Whether GCC has not come as far as the STEP that would find something. */
static bool unchecked_p(const search *s, pm_refusal_kind step) {
  return s->refused < step || (s->refused == PM_REFUSED_CARRIED && step == PM_REFUSED_DEPENDENCE);
}

/* `omp simd` lifts the cost model and the order of reductions; `ivdep` and DO CONCURRENT do not. */
static bool forced_p(const pm_sight *sight) {
  const pm_loop *loop = sight->facts;
  return sight->options->simd && loop->flags & PM_LOOP_SIMD && loop->directive &&
         strstr(loop->directive, "simd");
}

/* Whether something has been found that no cost model would get past. */
static bool hopeless_p(const search *s) {
  PM_EACH(each, s->found)
    if ((each->sure || each->causes >> s->refused & 1) &&
        (pm_starts_with(each->id, "carried-") ||
         (each->causes & BY(CALL) && !pm_equal(each->id, "errno"))))
      return true;
  return false;
}

/* Whether the machine loop still calls NAME, or a variant of it; for NULL, anything. */
static bool still_calls_p(const pm_sight *sight, const char *name) {
  PM_EACH(insn, sight->own->code.main->insns) {
    const pm_form *form = &sight->timed->function->forms.at[insn->form];
    if (form->kind == PM_CLASS_CALL && (!name || (form->callee && strstr(form->callee, name))))
      return true;
  }
  return false;
}

static void check_call(search *s, const pm_node *node) {
  const pm_sight *sight = s->sight;
  const char *at = pm_at_line(sight, node->line);
  const char *name = node->name;
  uint32_t traits = pm_call_traits(node);
  bool pure = node->flags & PM_NODE_PURE;
  uint32_t causes = pure ? BY(CALL) : BY(CALL) | BY(FORM) | BY(ACCESS) | BY(COUNT);
  /* The C library declares its vector routines to these. */
  bool declared = pure && (sight->options->fast_math || sight->analysis->nest->fortran);
  bool blamed = name && pm_equal(name, sight->facts->refusal.operation);
  if (pm_atomic_update_p(name))
    ADD(s, "atomic", causes | BY(VOLATILE), true, "it makes an atomic update%s", at);
  else if (traits & PM_CALL_SQRT && !pure && sight->options->sets_errno)
    ADD(s, "errno", causes, true, "%s%s may set errno", name, at);
  else if (traits & PM_CALL_MATHS && (blamed || (!declared && still_calls_p(sight, name))))
    ADD(s, "call", causes | (blamed ? BY(OPERATION) : 0), true,
        "it calls %s%s, which has no vector form under these flags", name, at);
  else if (!(traits & PM_CALL_MATHS) && (blamed || still_calls_p(sight, NULL)) &&
           !pm_starts_with(name, "GOMP_SIMD"))
    ADD(s, "call", causes | (pure ? BY(OPERATION) : 0), true, "it calls %s%s",
        name ? name : "through a pointer", at);
}

static void find_effects(search *s) {
  const pm_sight *sight = s->sight;
  PM_EACH_NODE(ref, *sight->facts) {
    const pm_node *node = &sight->nodes[ref];
    if (node->op == PM_OP_CALL)
      check_call(s, node);
    if (node->flags & PM_NODE_VOLATILE)
      ADD(s, "volatile", BY(VOLATILE) | BY(FORM) | BY(CALL) | BY(COUNT), true, "%s%s is volatile",
          pm_access_words(sight, ref), pm_at_line(sight, node->line));
    if (node->op == PM_OP_OTHER && pm_equal(node->name, "asm"))
      add(s, "assembly", BY(CALL) | BY(VOLATILE) | BY(FORM) | BY(OPERATION), true,
          "it holds inline assembly");
  }
}

/* Returns ", on x", for the first exit of the loop that depends on data; or "". */
static const char *exit_words(const pm_sight *sight, const char *lead) {
  PM_EACH_NODE(ref, *sight->facts) {
    const pm_node *node = &sight->nodes[ref];
    if (node->op != PM_OP_EXIT || pm_loop_of(sight->analysis, ref) != (int)sight->loop)
      continue;
    const char *origin = pm_origin_words(sight, node->a);
    origin = origin ? origin : pm_origin_words(sight, node->guard);
    if (origin)
      return pm_format(sight->arena, "%s%s", lead, origin);
  }
  return "";
}

static void find_exits(search *s) {
  enum { FIRST_GCC_WITH_EARLY_EXITS = 14 };
  const pm_sight *sight = s->sight;
  const pm_loop_info *info = &sight->analysis->loops[sight->loop];
  uint32_t exits = 0;
  PM_EACH_NODE(ref, *sight->facts)
    exits +=
        sight->nodes[ref].op == PM_OP_EXIT && pm_loop_of(sight->analysis, ref) == (int)sight->loop;
  if (!info->trips)
    ADD(s, "unknown-trips", BY(COUNT) | BY(FORM) | BY(CARRIED) | BY(ACCESS), true,
        "its trip count is not known when it starts%s", exit_words(sight, ", as it depends on "));
  else if (exits > 1)
    ADD(s, "early-exit", BY(FORM) | BY(COUNT),
        info->early_exit && (!s->refused || sight->options->gcc < FIRST_GCC_WITH_EARLY_EXITS),
        "it may stop early%s", exit_words(sight, ", on a test of "));
  else if (info->wheels)
    add(s, "collapsed", BY(FORM) | BY(ACCESS) | BY(CARRIED), true,
        "its collapse clause makes one loop of several, whose counters wrap around");
}

/* A size or a pointer that is loaded anew in each iteration hides the count or the strides. */
static void find_reloads(search *s) {
  const pm_sight *sight = s->sight;
  PM_EACH_NODE(ref, *sight->facts) {
    const pm_node *load = &sight->nodes[ref];
    if (load->op != PM_OP_LOAD || !load->memvar || !sight->nodes[load->b].name)
      continue;
    PM_EACH(each, sight->accesses) {
      const pm_access *access = (*each)->access;
      const pm_node *store = &sight->nodes[access->node];
      if (access->write && store->memvar != load->memvar && pm_types_alias_p(store, load)) {
        ADD(s, "overlap", BY(COUNT) | BY(ACCESS) | BY(FORM) | BY(CARRIED), false,
            "the store to %s%s may change %s, for all that GCC knows",
            pm_access_words(sight, access->node), pm_at_line(sight, store->line),
            sight->nodes[load->b].name);
        return;
      }
    }
  }
}

/* GCC turns a branch into selections only if both of its arms may always run. */
static void find_branches(search *s) {
  const pm_sight *sight = s->sight;
  const pm_node *worst = NULL;
  int worst_rank = 0;
  PM_EACH_NODE(ref, *sight->facts) {
    const pm_node *node = &sight->nodes[ref];
    bool arithmetic = node->op >= PM_OP_ADD && node->op <= PM_OP_DIV &&
                      PM_TYPE_KIND(node->type) == PM_FLOAT && !sight->options->ignores_traps;
    int rank = node->op == PM_OP_STORE ? 3 : arithmetic ? 2 : node->op == PM_OP_LOAD ? 1 : 0;
    if (rank > worst_rank && node->guard >= sight->facts->first) {
      worst = node;
      worst_rank = rank;
    }
  }
  if (!worst)
    return;
  const char *origin = pm_origin_words(sight, worst->guard);
  const char *on = origin ? pm_format(sight->arena, " on %s", origin) : "";
  bool sure = origin && sight->options->vectoriser == PM_VECTORISES_NOTHING;
  if (pm_access_node_p(worst))
    ADD(s, "control-flow", BY(FORM), sure, "it %s %s%s only under a condition%s",
        worst->op == PM_OP_STORE ? "writes" : "reads",
        pm_access_words(sight, (pm_ref)(worst - sight->nodes)), pm_at_line(sight, worst->line), on);
  else
    ADD(s, "control-flow", BY(FORM), sure,
        "it has floating-point arithmetic under a condition%s, and that may trap", on);
}

static void check_reduction(search *s, const pm_reduction *reduction) {
  const pm_sight *sight = s->sight;
  pm_ref ref = reduction->update ? reduction->update->node : reduction->phi;
  const pm_node *node = &sight->nodes[ref];
  const char *name = reduction->update ? pm_access_words(sight, ref)
                     : node->name      ? node->name
                                       : "its result";
  pm_kind kind = PM_TYPE_KIND(node->type);
  bool free = sight->options->reorders || forced_p(sight);
  bool real = kind == PM_FLOAT || kind == PM_COMPLEX;
  if (reduction->update && reduction->update->address->varies >> sight->level & 1)
    ADD(s, "carried-dependence", BY(DEPENDENCE) | BY(ACCESS), true,
        "two iterations may update the same %s%s", name, pm_at_line(sight, node->line));
  else if (reduction->op == PM_OP_SELECT || reduction->located)
    ADD(s, "carried-variable", BY(CARRIED) | BY(OPERATION), false,
        reduction->located ? "it keeps the place of the extreme value in %s"
                           : "%s keeps its last value unless a condition holds",
        name);
  else if (real && !free && (reduction->op == PM_OP_MIN || reduction->op == PM_OP_MAX))
    ADD(s, "reduction", BY(CARRIED) | BY(OPERATION), true,
        "%s is a floating-point %s, a reduction whose order matters for NaNs", name,
        reduction->op == PM_OP_MIN ? "minimum" : "maximum");
  else if (real && !free)
    ADD(s, "reduction", BY(CARRIED) | BY(COST), true,
        "%s is a floating-point %s, a reduction whose order GCC must keep", name,
        reduction->op == PM_OP_MUL ? "product" : "sum");
  else if (!reduction->update)
    ADD(s, "carried-variable", BY(CARRIED), false,
        "GCC does not recognise the reduction in %s as it is written", name);
}

static bool irregular_p(const pm_sight *sight, const pm_access *access) {
  return (access->address->irregular | access->indirect) >> sight->level & 1;
}

/* Whether the dependence that has this REASON is sure to stop GCC.  A vector is read before it is
   written, so overwriting what was read does not.  One that merely may exist can be tested for at
   run time, unless it is through an index. */
static bool binds_p(const pm_sight *sight, const char *reason) {
  bool indexed = false;
  PM_EACH(each, sight->accesses)
    indexed |= (*each)->access->write && irregular_p(sight, (*each)->access);
  return indexed || !(strstr(reason, " overwrite") || strstr(reason, " may "));
}

static void find_carried(search *s) {
  const pm_sight *sight = s->sight;
  const pm_parallelism *order = pm_parallelism_of(sight->tests, sight->loop);
  uint32_t causes = BY(CARRIED) | BY(ACCESS);

  if (order->obstacle == PM_OBSTACLE_SCALAR || order->obstacle == PM_OBSTACLE_SWAP)
    add(s, "carried-variable", causes, unchecked_p(s, PM_REFUSED_OPERATION), order->reason);
  if (order->obstacle == PM_OBSTACLE_MEMORY)
    ADD(s, "carried-dependence", causes | BY(DEPENDENCE),
        binds_p(sight, order->reason) && unchecked_p(s, PM_REFUSED_DEPENDENCE),
        "%s, a carried dependence", pm_without_counters(sight->arena, order->reason));
  PM_EACH(reduction, order->reductions)
    check_reduction(s, reduction);
  PM_EACH(own, order->privates)
    if (!(own->store->address->varies >> sight->level & 1))
      ADD(s, "carried-dependence", BY(DEPENDENCE) | BY(ACCESS), false,
          "each iteration writes the same %s%s", pm_access_words(sight, own->store->node),
          pm_at_line(sight, sight->nodes[own->store->node].line));
}

/* Returns "x[...] at line 7 is gathered through col[j]", or the like. */
static const char *gather_words(const pm_sight *sight, const pm_access *access) {
  const pm_node *node = &sight->nodes[access->node];
  const char *origin = pm_origin_words(sight, node->a);
  return pm_format(sight->arena, "%s%s is %s %s%s", pm_access_words(sight, access->node),
                   pm_at_line(sight, node->line), access->write ? "scattered" : "gathered",
                   origin ? "through " : "at an irregular index", origin ? origin : "");
}

/* Returns why GCC does not test for an overlap at run time, to follow a sentence; or "". */
static const char *untested_words(const search *s) {
  const pm_sight *sight = s->sight;
  PM_EACH(each, sight->accesses)
    if (s->refused != PM_REFUSED_OVERLAP && irregular_p(sight, (*each)->access))
      return pm_format(sight->arena, ", which GCC cannot test at run time since %s",
                       gather_words(sight, (*each)->access));
  if (s->refused == PM_REFUSED_DEPENDENCE)
    return ", which GCC cannot test at run time";
  if (sight->options->vectoriser == PM_VECTORISES_WHOLE)
    return ", which the cost model of -O2 does not test at run time";
  return s->refused == PM_REFUSED_OVERLAP
             ? pm_format(sight->arena, ", and GCC tests at most %u pairs at run time",
                         sight->options->overlap_checks)
             : "";
}

/* Whether GCC knows that only its own pointer leads to the array of ACCESS. */
static bool exclusive_p(const pm_sight *sight, const pm_access *access) {
  const pm_node *root =
      &sight->analysis->nodes.at[pm_access_root(sight->analysis, access->node)].node;
  return root->op == PM_OP_SYMBOL && root->flags & (PM_NODE_OBJECT | PM_NODE_RESTRICT);
}

/* The dependence module rules out more than GCC does: it believes a local `restrict`, and that a
   subscript stays in its row.  Returns a pair whose distance GCC does not know, or NULL. */
static const char *unsettled_pair(const pm_sight *sight) {
  enum { MOST_ACCESSES = 200 };
  double gap;
  if (sight->analysis->loops[sight->loop].end > sight->loop + 1) /* unrolling has settled those */
    return NULL;
  PM_EACH(store, sight->accesses) {
    const pm_access *first = (*store)->access;
    for (uint32_t i = 0; first->write && i < sight->accesses.count && i < MOST_ACCESSES; i++) {
      const pm_access *second = sight->accesses.at[i]->access;
      bool apart = (*store)->array == sight->accesses.at[i]->array
                       ? pm_poly_apart_p(first->address, second->address, &gap)
                       : exclusive_p(sight, first) || exclusive_p(sight, second) ||
                             sight->analysis->nest->fortran;
      if (apart || !pm_types_alias_p(&sight->nodes[first->node], &sight->nodes[second->node]))
        continue;
      const char *written = pm_access_words(sight, first->node);
      const char *other = pm_access_words(sight, second->node);
      return pm_format(sight->arena, "for all that GCC knows, the store to %s%s may overlap %s",
                       written, pm_at_line(sight, sight->nodes[first->node].line),
                       pm_equal(written, other) ? "its other accesses" : other);
    }
  }
  return NULL;
}

static void find_overlaps(search *s) {
  const pm_sight *sight = s->sight;
  if (sight->facts->flags & PM_LOOP_SIMD)
    return;
  pm_conditions doubtful = pm_overlaps_within(sight->tests, sight->loop);
  const char *first = doubtful.overlaps.count ? doubtful.overlaps.at->first : NULL;
  pm_strings others = {0};
  PM_EACH(pair, doubtful.overlaps)
    if (pair->second && (pm_equal(pair->first, first) || pm_equal(pair->second, first)))
      pm_add_name(sight->arena, &others, pm_equal(pair->first, first) ? pair->second : pair->first);
  const char *pair = others.count ? pm_format(sight->arena, "%s may overlap %s", first,
                                              pm_name_list(sight->arena, &others))
                     : first      ? pm_format(sight->arena, "the rows of %s may overlap", first)
                                  : unsettled_pair(sight);
  if (!pair)
    return;
  bool sure = sight->options->vectoriser == PM_VECTORISES_WHOLE &&
              unchecked_p(s, PM_REFUSED_DEPENDENCE) && !hopeless_p(s);
  PM_EACH(each, sight->accesses)
    if (first && (*each)->access->write &&
        !((*each)->access->address->varies >> sight->level & 1) &&
        (pm_equal((*each)->access->array, first) ||
         pm_find_name(others.at, others.count, (*each)->access->array) >= 0))
      ADD(s, "overlap", BY(ACCESS) | BY(OVERLAP) | BY(DEPENDENCE), sure,
          "%s is stored in each iteration, since %s", pm_access_words(sight, (*each)->access->node),
          pair);
  ADD(s, "overlap", BY(OVERLAP) | BY(DEPENDENCE), sure, "%s%s", pair, untested_words(s));
}

/* Looks at the accesses on LINE, or at all for 0. */
static void find_gathers(search *s, uint32_t line) {
  const pm_sight *sight = s->sight;
  /* If GCC blames a statement without an operation, that is a load or a store. */
  uint32_t causes =
      BY(ACCESS) | BY(COST) | (line && !sight->facts->refusal.operation ? BY(OPERATION) : 0);
  PM_EACH(each, sight->accesses) {
    const pm_access *access = (*each)->access;
    const pm_node *node = &sight->nodes[access->node];
    bool irregular = irregular_p(sight, access);
    double stride = fabs((*each)->strides[sight->level]);
    if ((line && node->line != line) || (!irregular && !(stride > access->bytes)))
      continue;
    const char *text = pm_format(sight->arena, "%s%s", pm_access_words(sight, access->node),
                                 pm_at_line(sight, node->line));
    if (irregular)
      add(s, "gather", causes | BY(DEPENDENCE), false, gather_words(sight, access));
    else if (access->stride && pm_number_p(access->stride))
      ADD(s, "stride", causes, false, "%s moves by %s bytes an iteration", text,
          pm_show_number(sight->arena, stride));
    else
      ADD(s, "stride", causes, false, "%s does not move along its row", text);
  }
}

static void find_types(search *s) {
  const pm_sight *sight = s->sight;
  PM_EACH(each, sight->accesses) {
    const pm_node *node = &sight->nodes[(*each)->access->node];
    pm_kind kind = PM_TYPE_KIND(node->type);
    if (strstr(sight->facts->refusal.words, "type") && PM_TYPE_BYTES(node->type) > sizeof(double))
      ADD(s, "operation", BY(OPERATION), false, "%s%s is %s, of which GCC makes no vectors",
          pm_access_words(sight, (*each)->access->node), pm_at_line(sight, node->line),
          kind == PM_AGGREGATE ? "a whole struct"
          : kind == PM_COMPLEX ? "a whole complex number"
                               : "wider than 64 bits");
  }
}

static void find_operation(search *s) {
  static const char *const names[][2] = {
      {"/", "division"},    {"%", "remainder"},      {"*", "multiplication"}, {"<<", "shift"},
      {">>", "shift"},      {"MAX_EXPR", "maximum"}, {"MIN_EXPR", "minimum"}, {"?", "selection"},
      {"<", "comparison"},  {">", "comparison"},     {"<=", "comparison"},    {">=", "comparison"},
      {"==", "comparison"}, {"!=", "comparison"}};
  const pm_sight *sight = s->sight;
  const pm_refusal *refusal = &sight->facts->refusal;
  const char *what =
      pm_starts_with(refusal->operation, "(")
          ? pm_format(sight->arena, "the conversion to %.*s",
                      (int)strcspn(refusal->operation + 1, ")"), refusal->operation + 1)
      : pm_library_traits(refusal->operation) ? refusal->operation
                                              : NULL;
  for (size_t i = 0; i < PM_COUNT_OF(names); i++)
    if (pm_equal(names[i][0], refusal->operation))
      what = pm_format(sight->arena, "the %s", names[i][1]);
  if (what && s->refused == PM_REFUSED_OPERATION)
    ADD(s, "operation", BY(OPERATION), false, "GCC has no vector form of %s%s under these flags",
        what, pm_at_line(sight, refusal->line));
  PM_EACH(insn, sight->own->code.main->insns)
    if (sight->timed->function->forms.at[insn->form].kind == PM_CLASS_INTEGER_DIVIDE &&
        pm_x86_p(sight->timed->machine))
      add(s, "operation", BY(OPERATION), unchecked_p(s, PM_REFUSED_OPERATION),
          "it divides integers, for which there is no vector instruction");
}

static void find_remainder(search *s) {
  enum { FIRST_GCC_WITH_REMAINDERS = 15, NARROWEST_VECTOR_BYTES = 16 };
  const pm_sight *sight = s->sight;
  const pm_poly *trips = sight->analysis->loops[sight->loop].trips;
  if (sight->options->vectoriser != PM_VECTORISES_WHOLE || !trips || forced_p(sight))
    return;
  bool constant = pm_number_p(trips);
  double narrowest = sizeof(double);
  PM_EACH(each, sight->accesses)
    narrowest = pm_min(narrowest, (*each)->access->bytes);
  bool leaves = !constant || fmod(pm_number_of(trips) * narrowest, NARROWEST_VECTOR_BYTES) != 0;
  ADD(s, "cost-model", BY(REMAINDER),
      leaves && sight->options->gcc < FIRST_GCC_WITH_REMAINDERS && !hopeless_p(s),
      "the cost model of -O2 needs a trip count that is known to fill whole vectors%s",
      constant ? pm_format(sight->arena, ", and it is %.0f", pm_number_of(trips)) : "");
}

pm_hindrances pm_find_hindrances(const pm_sight *sight, pm_refusal_kind refused) {
  search s = {sight, refused, {0}};
  find_effects(&s);
  find_exits(&s);
  if (refused == PM_REFUSED_COUNT || refused == PM_REFUSED_ACCESS)
    find_reloads(&s);
  find_branches(&s);
  if (refused == PM_REFUSED_FORM)
    find_reloads(&s);
  if (refused == PM_REFUSED_OPERATION)
    find_types(&s);
  if ((refused == PM_REFUSED_ACCESS || refused == PM_REFUSED_OPERATION) &&
      sight->facts->refusal.line)
    find_gathers(&s, sight->facts->refusal.line);
  find_carried(&s);
  find_overlaps(&s);
  find_gathers(&s, 0);
  find_operation(&s);
  find_remainder(&s);
  return s.found;
}
