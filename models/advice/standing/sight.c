#include "advice/standing/sight.h"

#include "base/arrays.h"

#include <ctype.h>
#include <string.h>

/* The facts do not say which file a line is in.  One that is further on is not the loop's own. */
enum { LONGEST_BODY_LINES = 150 };
enum { MOST_ORIGIN_STEPS = 200 };

pm_timing pm_body_timing(const pm_timed_nest *timed, uint32_t loop) {
  const pm_loop_info *infos = timed->workload.analysis->loops;
  const pm_timed_loop *loops = timed->loops;
  pm_timing timing = loops[loop].timing;
  for (uint32_t inner = loop + 1; inner < infos[loop].end && loops[loop].iterations > 0;) {
    bool apart = loops[inner].carrier != (int)loop;
    if (apart)
      pm_timing_add(&timing, -loops[inner].iterations / loops[loop].iterations,
                    &loops[inner].timing);
    inner = apart ? infos[inner].end : inner + 1;
  }
  return timing;
}

bool pm_look_at(pm_arena *arena, const pm_standing_loop *subject, pm_sight *sight) {
  const pm_timed_nest *timed = subject->timed;
  const pm_workload *w = &timed->workload;
  int carrier = timed->loops[subject->loop].carrier;
  if (carrier < 0 || !timed->loops[carrier].code.main)
    return false;
  uint32_t loop = (uint32_t)carrier;
  *sight = (pm_sight){.arena = arena,
                      .timed = timed,
                      .analysis = w->analysis,
                      .nodes = w->nest->nodes.at,
                      .loop = pm_running_loop(w->nest, loop),
                      .level = pm_running_level(w, loop),
                      .facts = &w->nest->loops.at[loop],
                      .own = &timed->loops[loop],
                      .timing = pm_body_timing(timed, loop),
                      .options = &timed->function->options,
                      .study = subject->study,
                      .tests = subject->tests};
  for (uint32_t inner = loop; inner < w->analysis->loops[loop].end; inner++)
    if (timed->loops[inner].carrier == carrier && pm_shape_of(&w->shapes, inner))
      PM_EACH(access, pm_shape_of(&w->shapes, inner)->accesses)
        *PM_PUSH(arena, sight->accesses) = access;
  return true;
}

const char *pm_at_line(const pm_sight *sight, uint32_t line) {
  bool own = line - sight->facts->place.line <= LONGEST_BODY_LINES;
  return line && (own || line == sight->facts->refusal.line)
             ? pm_format(sight->arena, " at line %u", line)
             : "";
}

const char *pm_without_counters(pm_arena *arena, const char *text) {
  pm_text out = {.arena = arena};
  for (const char *open; (open = strpbrk(text, "(["));) {
    const char *end = open + 1 + strcspn(open + 1, "()[]");
    bool counted = false;
    for (const char *at = open + 1; at < end; at++)
      counted |= *at == 'I' && isdigit((unsigned char)at[1]) && strchr("([ *", at[-1]);
    bool unnamed = open > text && open[-1] == '?';
    pm_text_append(&out, text, (size_t)(open - unnamed - text));
    pm_text_add(&out, unnamed ? "(unnamed)" : "");
    pm_text_append(&out, open, counted ? 1 : (size_t)(end - open));
    pm_text_add(&out, counted ? "..." : "");
    text = end;
  }
  pm_text_add(&out, text);
  return pm_text_string(&out);
}

const char *pm_access_words(const pm_sight *sight, pm_ref node) {
  pm_dependences *tests =
      sight->tests ? sight->tests : pm_dependences_in(sight->arena, sight->study);
  const pm_reference *reference = pm_reference_at(tests, node);
  return reference ? pm_without_counters(sight->arena, pm_reference_text(tests, reference))
                   : "an element";
}

static bool carried_p(const pm_sight *sight, pm_values *values, pm_ref ref) {
  const pm_node *node = &sight->nodes[ref];
  return node->op == PM_OP_PHI && node->b != ref &&
         pm_loop_of(sight->analysis, ref) == (int)sight->loop && !pm_induction_phi_p(values, ref);
}

const char *pm_origin_words(const pm_sight *sight, pm_ref ref) {
  pm_values *values = pm_values_of(sight->arena, sight->analysis);
  pm_indices queue = {0};
  *PM_PUSH(sight->arena, queue) = ref;
  for (uint32_t i = 0; i < queue.count && i < MOST_ORIGIN_STEPS; i++) {
    pm_ref at = queue.at[i];
    const pm_node *node = &sight->nodes[at];
    if (at < sight->facts->first || at >= sight->facts->end)
      continue;
    if (node->op == PM_OP_PHI && node->name && carried_p(sight, values, at))
      return node->name;
    if (node->op == PM_OP_CALL && node->name && !(node->flags & PM_NODE_PURE))
      return pm_format(sight->arena, "the result of %s", node->name);
    const pm_reference *read = node->op == PM_OP_LOAD ? pm_reference_at(sight->tests, at) : NULL;
    if (read && !node->memvar && read->address->varies >> sight->level)
      return pm_access_words(sight, at);
    for (pm_ref operands[] = {node->a, node->b, node->c}, k = 0; k < 3; k++)
      if (operands[k] && !read && node->op != PM_OP_PHI)
        *PM_PUSH(sight->arena, queue) = operands[k];
  }
  return NULL;
}

pm_strings pm_carried_names(const pm_sight *sight, bool reals) {
  pm_values *values = pm_values_of(sight->arena, sight->analysis);
  pm_strings names = {0};
  PM_EACH_NODE(ref, sight->analysis->nest->loops.at[sight->loop])
    if (sight->nodes[ref].name && (reals || pm_integral_p(&sight->nodes[ref])) &&
        carried_p(sight, values, ref))
      pm_add_name(sight->arena, &names, sight->nodes[ref].name);
  return names;
}
