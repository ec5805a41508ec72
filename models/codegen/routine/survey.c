/* Decides how much of each loop a survey has to run.

   Along a level where every address is linear, and no condition or inner bound changes, the first
   and the last iteration touch the lowest and the highest byte.  A loop that exchanges pointers
   also runs its first few.  In CUDA, any other level leaves out what skips.c shows to be idle. Only
   the accesses that follow an index array, or go from row to row, need every iteration. */
#include "codegen/routine/survey.h"

#include <inttypes.h>

enum { EXCHANGE_PROBES = 4, MAX_LOGIC_DEPTH = 8 };

typedef struct surveyor {
  pm_writer *writer;
  pm_routine *routine;
  uint32_t unknown;           /* the trait of the values that it cannot have */
  pm_levels *moving, *uneven; /* by loop: of the accesses in it */
  bool *steers;               /* by node: the survey may need it */
  pm_survey_kind kind;
  pm_watches watches;
  pm_surveyed_node *nodes;
  bool steady; /* see pm_steady_p */
} surveyor;

static bool known_p(const surveyor *s, pm_ref ref) {
  return !(s->routine->traits[ref] & s->unknown);
}

/* Notes that what happens in LOOP, and so in those around it, changes along some levels. */
static void note_levels(surveyor *s, int loop, pm_levels moving, pm_levels uneven) {
  for (; loop >= 0; loop = s->routine->analysis->loops[loop].parent) {
    s->moving[loop] |= (moving | uneven) & PM_TRAIT_LEVELS;
    s->uneven[loop] |= uneven & PM_TRAIT_LEVELS;
  }
}

/* Returns a test that holds whenever CONDITION is OUTCOME, or NULL for one that always does. */
static const char *relaxed(surveyor *s, pm_ref condition, bool outcome, int loop, int depth) {
  const pm_node *node = pm_node_of(s->routine, condition);
  if (known_p(s, condition)) {
    s->steers[condition] = true;
    note_levels(s, loop, 0, s->routine->traits[condition]);
    return pm_format(s->routine->arena, "%s@%uf", outcome ? "" : "!", condition);
  }
  bool inverts = node->op == PM_OP_NOT;
  if (depth == MAX_LOGIC_DEPTH || PM_TYPE_KIND(node->type) != PM_BOOL)
    return NULL;
  if (inverts || node->op == PM_OP_GUARD)
    return relaxed(s, node->a, outcome != inverts, loop, depth + 1);
  if (node->op != PM_OP_AND && node->op != PM_OP_OR)
    return NULL;
  const char *a = relaxed(s, node->a, outcome, loop, depth + 1);
  const char *b = relaxed(s, node->b, outcome, loop, depth + 1);
  bool both = (node->op == PM_OP_AND) == outcome;
  if (a && b)
    return pm_format(s->routine->arena, "(%s %s %s)", a, both ? "&&" : "||", b);
  return !both ? NULL : a ? a : b;
}

static void relax_guard(surveyor *s, pm_ref guard, int loop) {
  const char *test = guard ? relaxed(s, guard, true, loop, 0) : NULL;
  if (!guard || known_p(s, guard))
    return;
  s->writer->nodes[guard].ignored = !test;
  s->writer->nodes[guard].pattern = (pm_pattern){test, PM_BINDS_PREFIX};
}

static pm_levels nonlinear_levels(pm_algebra *algebra, const pm_poly *poly) {
  pm_levels levels = poly->approximate ? poly->varies : poly->irregular;
  for (uint32_t level = 0; level < PM_MAX_LEVELS; level++)
    if (poly->varies >> level & 1 && !pm_poly_slope(algebra, poly, level, NULL))
      levels |= 1U << level;
  return levels;
}

/* Notes how the integer or pointer REF changes for a user in LOOP. */
static void note_value(surveyor *s, pm_ref ref, int loop) {
  pm_routine *routine = s->routine;
  pm_levels uneven = nonlinear_levels(routine->algebra, pm_value_in(routine->values, ref, loop));
  s->steers[ref] = true;
  if (pm_kind_of(routine, ref) == PM_POINTER) {
    pm_ref root = pm_pointer_root(routine->analysis, ref);
    uneven |= pm_node_of(routine, root)->op == PM_OP_PHI ? 0 : routine->traits[root];
  }
  note_levels(s, loop, routine->traits[ref], uneven);
}

/* Returns the parameter, variable or row that POINTER is an offset from. */
static const char *base_of(const surveyor *s, pm_ref pointer, int depth) {
  pm_arena *arena = s->routine->arena;
  pm_ref root = pm_pointer_root(s->routine->analysis, pointer);
  const pm_node *node = pm_node_of(s->routine, root);
  if (node->op == PM_OP_SELECT && depth < MAX_LOGIC_DEPTH) {
    const char *yes = base_of(s, node->b, depth + 1);
    const char *no = base_of(s, node->c, depth + 1);
    return pm_equal(yes, no) ? yes : pm_format(arena, "(@%ub ? %s : %s)", node->a, yes, no);
  }
  /* An exchanged pointer must start as an array does, and any other stay within its array. */
  bool plain = node->op == PM_OP_SYMBOL || node->op == PM_OP_LOAD ||
               (node->op == PM_OP_PHI && pm_pointer_root(s->routine->analysis, node->a) == node->a);
  for (pm_ref ref = pointer; plain && ref != root; ref = pm_node_of(s->routine, ref)->a)
    plain = pm_node_of(s->routine, ref)->op != PM_OP_PHI ||
            pm_pointer_root(s->routine->analysis, pm_node_of(s->routine, ref)->b) == root;
  if (!plain)
    (void)PM_REFUSE(s->routine, "the array that line %u uses cannot be told",
                    pm_node_line(s->routine, pointer));
  return pm_format(arena, "@%ub", root);
}

/* Returns the statement that notes BYTES at POINTER plus OFFSET, for the node USER. */
static const char *touch_bytes(surveyor *s, pm_ref user, pm_ref pointer, int64_t offset,
                               const char *bytes, bool writes, int depth) {
  pm_routine *routine = s->routine;
  const char *verb = writes ? "WRITES" : "READS";
  const pm_node *node = pm_node_of(routine, pointer);
  pm_ref root = pm_pointer_root(routine->analysis, pointer);
  const pm_node *object = pm_node_of(routine, root);
  if (known_p(s, pointer)) {
    note_value(s, pointer, pm_loop_of(routine->analysis, user));
    const char *start =
        offset ? pm_format(routine->arena, "(const char *)@%uf + %" PRId64, pointer, offset)
               : pm_format(routine->arena, "@%ua", pointer);
    return pm_format(routine->arena, "%s_BYTES(%u, %s, %s, %s);", verb, routine->family_of[pointer],
                     base_of(s, pointer, 0), start, bytes);
  }
  if (node->op == PM_OP_SELECT && depth < MAX_LOGIC_DEPTH) /* as std::max makes */
    return pm_format(routine->arena, "%s\n%s",
                     touch_bytes(s, user, node->b, offset, bytes, writes, depth + 1),
                     touch_bytes(s, user, node->c, offset, bytes, writes, depth + 1));
  if (s->writer->cuda && object->op == PM_OP_SYMBOL && object->flags & PM_NODE_OBJECT &&
      object->value > 0)
    return pm_format(routine->arena, "%s_BYTES(%u, @%ua, @%ua, %" PRId64 ");", verb,
                     routine->family_of[root], root, root, object->value);
  (void)PM_REFUSE(routine, "the address at line %u depends on data%s", pm_node_line(routine, user),
                  s->writer->cuda ? " that the loop changes, so what to transfer is not known"
                                  : "");
  return "";
}

static const char *touch(surveyor *s, pm_ref ref) {
  pm_routine *routine = s->routine;
  const pm_node *node = pm_node_of(routine, ref);
  int loop = pm_loop_of(routine->analysis, ref);
  if (pm_block_call_p(node)) {
    const char *bytes = pm_format(routine->arena, "@%ua", node->c);
    if (!known_p(s, node->c))
      (void)PM_REFUSE(routine, "the length at line %u depends on data", node->line);
    note_levels(s, loop, 0, routine->traits[node->c]);
    s->steers[node->c] = true;
    const char *target = touch_bytes(s, ref, node->a, 0, bytes, true, 0);
    return pm_kind_of(routine, node->b) != PM_POINTER
               ? target
               : pm_format(routine->arena, "%s\n%s",
                           touch_bytes(s, ref, node->b, 0, bytes, false, 0), target);
  }
  bool writes = node->op == PM_OP_STORE;
  if (!known_p(s, node->a) || PM_TYPE_KIND(node->type) == PM_AGGREGATE)
    return touch_bytes(s, ref, node->a, node->value,
                       pm_format(routine->arena, "%u", PM_TYPE_BYTES(node->type)), writes, 0);
  bool row = !writes && PM_TYPE_KIND(node->type) == PM_POINTER;
  note_value(s, node->a, loop);
  note_levels(s, loop, 0, row ? routine->traits[node->a] : 0);
  return pm_format(routine->arena, "%s(%u, %s, %s);",
                   writes ? "WRITES"
                   : row  ? "READS_POINTER"
                          : "READS",
                   routine->family_of[node->a], base_of(s, node->a, 0),
                   pm_place_of(s->writer, ref));
}

/* Notes the tests of LOOP, which has accesses.  Returns whether they are all known. */
static bool note_exits(surveyor *s, uint32_t loop) {
  const pm_routine *routine = s->routine;
  const pm_loop *range = &routine->nest.loops.at[loop];
  const pm_loop_info *info = &routine->analysis->loops[loop];
  bool known = true;
  PM_EACH_NODE(ref, *range) {
    const pm_node *node = pm_node_of(routine, ref);
    if (node->op != PM_OP_EXIT || pm_loop_of(routine->analysis, ref) != (int)loop)
      continue;
    known &= known_p(s, node->a) && known_p(s, node->guard);
    s->steers[node->a] |= known_p(s, node->a);
    s->steers[node->guard] |= known_p(s, node->guard);
    if (known_p(s, node->a))
      note_levels(s, info->parent, 0, routine->traits[node->a] | routine->traits[node->guard]);
  }
  note_levels(s, info->parent, 0, info->trips ? info->trips->varies : 0);
  relax_guard(s, range->guard, info->parent);
  return known;
}

/* The analysis knows an exchanged pointer by its first value.  So one that marks the end of an
   array must keep its distance from the pointer to the start. */
static void check_exchanged_ends(surveyor *s, uint32_t loop) {
  pm_routine *routine = s->routine;
  PM_EACH(end, routine->variables[loop]) {
    pm_ref first = pm_node_of(routine, *end)->a;
    pm_ref root = pm_pointer_root(routine->analysis, first);
    PM_EACH(start, routine->variables[loop])
      if (s->steers[*end] && root != first && pm_node_of(routine, *start)->a == root &&
          pm_swapped_phi_p(routine->analysis, *end) && pm_swapped_phi_p(routine->analysis, *start))
        s->writer->nodes[*end].action = pm_format(
            routine->arena, "require_that(@%ud - @%ue == @%ud - @%ue);", *end, *start, first, root);
  }
}

/* Returns the headers that probe LOOP, or NULL if it is not counted.  It may leave out iterations
   of the levels SKIPPED. */
static const char *probing_headers(surveyor *s, uint32_t loop, pm_levels uneven, pm_levels skipped,
                                   int few) {
  const pm_loop_info *info = &s->routine->analysis->loops[loop];
  const char *trips[PM_MAX_LEVELS];
  for (uint32_t level = info->level - info->wheels; level <= info->level; level++)
    if (!(trips[level] = pm_formula(s->writer, pm_exact_trips(s->routine, loop, level, true)).text))
      return NULL;
  pm_text headers = {.arena = s->routine->arena};
  for (uint32_t level = info->level - info->wheels; level <= info->level; level++) {
    const char *skipping =
        (uneven & skipped) >> level & 1
            ? pm_skipping_header(s->writer, s->nodes, &s->watches, loop, level, trips[level])
            : NULL;
    if (skipping) {
      pm_text_add(&headers, skipping);
      continue;
    }
    bool same = s->writer->cuda && few == 1 && !((s->moving[loop] | uneven) >> level & 1);
    pm_text_format(&headers, "for (long long $k%u = 0; $k%u < %s; ", level, level,
                   same ? pm_format(headers.arena, "least_of(%s, 1)", trips[level]) : trips[level]);
    if (same || uneven >> level & 1)
      PM_LINE(&headers, "$k%u++) {", level);
    else
      PM_LINE(&headers, "$k%u = next_probe($k%u, %d, %s)) {", level, level, few, trips[level]);
  }
  return headers.bytes;
}

/* Whether it takes no data to tell that REF runs. */
static bool sure_p(const surveyor *s, pm_ref ref) {
  const pm_routine *routine = s->routine;
  bool sure = known_p(s, pm_node_of(routine, ref)->guard);
  for (int loop = pm_loop_of(routine->analysis, ref); loop >= 0 && sure;
       loop = routine->analysis->loops[loop].parent) {
    const pm_loop *range = &routine->nest.loops.at[loop];
    sure = known_p(s, range->guard) && !routine->analysis->loops[loop].early_exit;
    PM_EACH_NODE(test, *range) {
      const pm_node *node = pm_node_of(routine, test);
      if (node->op == PM_OP_EXIT && pm_loop_of(routine->analysis, test) == loop)
        sure &= known_p(s, node->a) && known_p(s, node->guard);
    }
  }
  return sure;
}

/* Likewise that LOOP is entered. */
static bool reached_p(const surveyor *s, uint32_t loop) {
  int parent = s->routine->analysis->loops[loop].parent;
  return known_p(s, s->routine->nest.loops.at[loop].guard) &&
         (parent < 0 || sure_p(s, s->routine->nest.loops.at[parent].first));
}

/* Runs at most FEW iterations of LOOP, which is not counted, under the tests that are known. */
static void cut_short(surveyor *s, uint32_t loop, int few) {
  pm_routine *routine = s->routine;
  const pm_loop_info *info = &routine->analysis->loops[loop];
  PM_EACH_NODE(ref, routine->nest.loops.at[loop]) {
    const pm_node *node = pm_node_of(routine, ref);
    if (node->op == PM_OP_EXIT && pm_loop_of(routine->analysis, ref) == (int)loop &&
        !(known_p(s, node->a) && known_p(s, node->guard)))
      s->writer->nodes[ref].pattern.text = "1"; /* which keeps the test from being needed */
  }
  s->writer->loops[loop].cut_short = true;
  s->writer->loops[loop].closing =
      pm_format(routine->arena, "if ($k%u == %d) break;\n", info->level, few - info->tests_first);
}

static void choose_mode(surveyor *s, uint32_t loop, bool tests_known) {
  pm_routine *routine = s->routine;
  const pm_loop_info *info = &routine->analysis->loops[loop];
  pm_levels uneven = s->uneven[loop];
  bool skips = s->steady && (s->kind == PM_SURVEY_BOUNDED || s->kind == PM_SURVEY_RESIDENT);
  int few = 1;
  PM_EACH(phi, routine->variables[loop]) {
    if (s->steers[*phi] && pm_swapped_phi_p(routine->analysis, *phi))
      few = EXCHANGE_PROBES;
    else if (s->steers[*phi] && !pm_by_formula_p(routine, *phi))
      uneven |= pm_own_levels(info);
    skips &= !s->steers[*phi] || pm_by_formula_p(routine, *phi);
  }
  const char *headers = probing_headers(s, loop, uneven, skips ? pm_own_levels(info) : 0, few);
  /* As it is written, a loop that may not be reached need never end. */
  bool doubted = s->writer->cuda && !reached_p(s, loop);
  if (!headers && (!tests_known || (doubted && s->kind == PM_SURVEY_RESIDENT))) {
    if ((s->moving[loop] | uneven) & pm_own_levels(info))
      (void)PM_REFUSE(routine, "how far the loop at line %u goes depends on data",
                      pm_loop_line(routine, (int)loop));
    cut_short(s, loop, few);
  } else if (!headers && doubted) {
    s->writer->loops[loop].closing =
        pm_format(routine->arena, "memory.refuse_endless($k%u);\n", info->level);
  }
  if (headers)
    s->writer->loops[loop] = (pm_loop_use){.mode = PM_RUN_BY_COUNTERS, .headers = headers};
}

/* Returns the statements that note, for all iterations at once, where REACH may be. */
static const char *touch_vaguely(surveyor *s, pm_ref user, pm_reach reach, int depth) {
  pm_routine *routine = s->routine;
  const pm_node *root = pm_node_of(routine, reach.root);
  int loop = pm_loop_of(routine->analysis, user);
  if (root->op == PM_OP_SELECT && depth < MAX_LOGIC_DEPTH) {
    pm_reach yes = {root->b, pm_pointer_root(routine->analysis, root->b), .writes = reach.writes};
    pm_reach no = {root->c, pm_pointer_root(routine->analysis, root->c), .writes = reach.writes};
    return pm_format(routine->arena, "%s %s", touch_vaguely(s, user, yes, depth + 1),
                     touch_vaguely(s, user, no, depth + 1));
  }
  if (root->op == PM_OP_CONST)
    return "";
  if (!known_p(s, reach.root))
    (void)PM_REFUSE(routine, "data choose the row that line %u uses", pm_node_line(routine, user));
  s->steers[reach.root] = true;
  note_levels(s, loop, routine->traits[reach.root],
              root->op == PM_OP_PHI ? 0 : routine->traits[reach.root]);
  pm_iterations all = {.writer = s->writer};
  bool trusted = s->steady && !reach.chosen;
  return pm_format(routine->arena, "memory.note_within(%u, %s, %s, %s, %s);",
                   routine->family_of[reach.pointer], base_of(s, reach.pointer, 0),
                   reach.writes ? "true" : "false",
                   pm_bounds_text(&all, trusted ? reach.offset : NULL, loop),
                   pm_bounds_text(&all, trusted ? reach.bytes : NULL, loop));
}

/* Sets how the survey treats the load, store or block call REF. */
static void classify(surveyor *s, pm_ref ref) {
  pm_routine *routine = s->routine;
  const pm_node *node = pm_node_of(routine, ref);
  pm_surveyed_node *own = &s->nodes[ref];
  int loop = pm_loop_of(routine->analysis, ref);
  *own = (pm_surveyed_node){pm_reaches_of(routine, ref), .sure = true};
  bool bounded = true;
  bool known = true;
  bool watched = false;
  PM_EACH(reach, own->reaches)
    bounded &=
        pm_bounded_p(routine, reach->offset, loop) && pm_bounded_p(routine, reach->bytes, loop);
  for (pm_ref operands[] = {node->a, node->b, node->c}, i = 0; i < 3; i++)
    known &= (i && !pm_block_call_p(node)) || known_p(s, operands[i]);
  PM_EACH(watch, s->watches)
    watched |= watch->node == ref;
  bool row = node->op == PM_OP_LOAD && pm_kind_of(routine, ref) == PM_POINTER;
  if (s->kind == PM_SURVEY_RESIDENT) {
    own->vague = !row && !watched && (!known || !bounded);
    own->sure = !own->vague && sure_p(s, ref);
    if (row && known && !own->sure)
      s->writer->nodes[ref].pattern =
          (pm_pattern){pm_format(routine->arena, "memory.row_at(&%s)", pm_place_of(s->writer, ref)),
                       PM_BINDS_WHOLE};
    if (!known && !own->vague)
      (void)PM_REFUSE(routine, "data choose the row that line %u uses", pm_node_line(routine, ref));
  } else if ((bounded || watched) != (s->kind == PM_SURVEY_BOUNDED)) {
    own->reaches.count = 0;
  }
}

static const char *action_of(surveyor *s, pm_ref ref) {
  const pm_surveyed_node *own = &s->nodes[ref];
  pm_text text = {.arena = s->routine->arena};
  pm_text_add(&text, own->sure ? "" : "PERHAPS(");
  if (own->vague)
    PM_EACH(reach, own->reaches)
      pm_text_add(&text, touch_vaguely(s, ref, *reach, 0));
  else
    pm_text_add(&text, touch(s, ref));
  pm_text_add(&text, own->sure ? "" : ")");
  PM_EACH(watch, s->watches) {
    if (watch->node != ref)
      continue;
    pm_text_format(&text, "\n%s", watch->call);
    PM_EACH(value, watch->values)
      pm_text_format(&text, ", %s", pm_formula_text(s->writer, *value));
    pm_text_add(&text, ");");
  }
  return text.bytes;
}

pm_writer *pm_new_survey(pm_routine *routine, pm_survey_kind kind, const pm_watches *watches) {
  static const uint32_t unknown[] = {[PM_SURVEY_PLAIN] = PM_TRAIT_LOADED,
                                     [PM_SURVEY_BOUNDED] = PM_TRAIT_COMPUTED,
                                     [PM_SURVEY_INDEXED] = PM_TRAIT_COMPUTED,
                                     [PM_SURVEY_RESIDENT] = PM_TRAIT_COMPUTED | PM_TRAIT_LOADED};
  pm_arena *arena = routine->arena;
  uint32_t loops = routine->nest.loops.count;
  bool cuda = kind != PM_SURVEY_PLAIN;
  surveyor s = {.writer = pm_new_writer(routine, cuda),
                .routine = routine,
                .unknown = unknown[kind],
                .moving = PM_NEW(arena, pm_levels, loops),
                .uneven = PM_NEW(arena, pm_levels, loops),
                .steers = PM_NEW(arena, bool, routine->analysis->nodes.count),
                .kind = kind,
                .watches = watches ? *watches : (pm_watches){0},
                .nodes = PM_NEW(arena, pm_surveyed_node, routine->nest.nodes.count),
                .steady = cuda && pm_steady_p(routine)};
  bool *touches = PM_NEW(arena, bool, loops);
  bool *tests_known = PM_NEW(arena, bool, loops);
  s.writer->speculates = cuda;
  for (pm_ref ref = 1; ref < routine->nest.nodes.count; ref++) {
    const pm_node *node = pm_node_of(routine, ref);
    int loop = pm_loop_of(routine->analysis, ref);
    if ((!pm_access_node_p(node) && !pm_block_call_p(node)) ||
        pm_family_at(routine, node->a)->private_bytes)
      continue;
    if (cuda)
      classify(&s, ref);
    if (cuda && !s.nodes[ref].reaches.count)
      continue;
    s.writer->nodes[ref].action = cuda ? action_of(&s, ref) : touch(&s, ref);
    relax_guard(&s, node->guard, loop);
    for (; loop >= 0; loop = routine->analysis->loops[loop].parent)
      touches[loop] = true;
  }
  for (uint32_t loop = 0; loop < loops; loop++)
    tests_known[loop] = touches[loop] && note_exits(&s, loop);
  pm_mark_inputs(arena, routine->analysis, s.steers, false);
  for (uint32_t loop = 0; loop < loops; loop++)
    if (touches[loop] && cuda)
      check_exchanged_ends(&s, loop);
  for (uint32_t loop = 0; loop < loops; loop++)
    if (touches[loop])
      choose_mode(&s, loop, tests_known[loop]);
  PM_EACH(node, routine->nest.nodes)
    if (node->op == PM_OP_GUARD && !s.writer->nodes[node - routine->nest.nodes.at].pattern.text)
      relax_guard(&s, (pm_ref)(node - routine->nest.nodes.at), -1);
  return s.writer;
}
