/* Recognises the counters of an OpenMP collapsed loop.  GCC makes one loop of the nest, in which

       i = i + 1 < n ? i + 1 : 0;      j = i + 1 < n ? j : j + 1;

   The next value of each counter is a choice among holding it, stepping it and resetting it.  The
   more ways there are to hold a counter, the slower it turns; the slowest is never reset.
   A variable of the user's, as in `if (a[i] > 0) count++`, differs in what its choices test. */
#include "analysis/making.h"

#include <stdlib.h>
#include <string.h>

uint32_t pm_collapsed_loops(const pm_loop *loop) {
  const char *clause = loop->directive ? strstr(loop->directive, "collapse(") : NULL;
  return clause ? (uint32_t)strtoul(clause + strlen("collapse("), NULL, 10) : 1;
}

typedef struct choices {
  pm_wheel wheel;
  uint32_t holds;
  bool other;
} choices;

/* Whether TEST, of LOOP, only asks if variables that are reset have come to their ends. */
static bool turns_p(const pm_values *values, pm_ref test, int loop, int depth) {
  const pm_work_node *nodes = values->nodes.at;
  const pm_node *node = &nodes[test].node;
  if (depth > 4 * PM_MAX_WHEELS)
    return false;
  if (node->op == PM_OP_GUARD || node->op == PM_OP_NOT)
    return turns_p(values, node->a, loop, depth + 1);
  if (node->op == PM_OP_AND || node->op == PM_OP_OR)
    return turns_p(values, node->a, loop, depth + 1) && turns_p(values, node->b, loop, depth + 1);
  pm_ref own = nodes[node->a].loop == loop ? node->a : node->b;
  pm_ref phi = nodes[own].node.op == PM_OP_PHI ? own : nodes[own].node.a;
  return node->op >= PM_OP_LT && node->op <= PM_OP_NE && nodes[phi].node.op == PM_OP_PHI &&
         nodes[nodes[phi].node.b].node.op == PM_OP_SELECT &&
         (own == phi || nodes[own].node.op == PM_OP_ADD || nodes[own].node.op == PM_OP_SUB);
}

static void gather(const pm_values *values, pm_ref ref, int depth, choices *found) {
  const pm_work_node *work = &values->nodes.at[ref];
  int loop = values->nodes.at[found->wheel.phi].loop;
  if (work->node.op == PM_OP_SELECT && work->loop == loop && depth <= PM_MAX_WHEELS) {
    found->other |= !turns_p(values, work->node.a, loop, 0);
    gather(values, work->node.b, depth + 1, found);
    gather(values, work->node.c, depth + 1, found);
  } else if (ref == found->wheel.phi) {
    found->holds++;
  } else if (work->loop < loop) {
    found->wheel.reset = ref;
  } else if (depth && !found->wheel.stepped && work->node.a == found->wheel.phi &&
             (work->node.op == PM_OP_ADD || work->node.op == PM_OP_SUB)) {
    found->wheel.stepped = ref;
  } else {
    found->other = true;
  }
}

bool pm_passenger_p(const pm_values *values, pm_ref phi) {
  const pm_work_node *work = &values->nodes.at[phi];
  if (!values->analysis->loops[work->loop].wheels)
    return false;
  PM_EACH(wheel, values->analysis->wheels)
    if (wheel->phi == phi)
      return false;
  for (pm_ref ref = phi; !work->node.name && ref < values->analysis->nest->loops.at[work->loop].end;
       ref++) {
    const pm_node *test = &values->nodes.at[ref].node;
    if (test->op >= PM_OP_LT && test->op <= PM_OP_NE &&
        (test->a == work->node.b || test->b == work->node.b || test->a == phi || test->b == phi))
      return false;
  }
  return true;
}

void pm_find_wheels(pm_values *values, uint32_t index) {
  const pm_loop *loop = &values->analysis->nest->loops.at[index];
  pm_loop_info *info = &values->making->loops[index];
  pm_wheel by_speed[PM_MAX_WHEELS + 1] = {0};
  PM_EACH_NODE(ref, *loop) {
    const pm_work_node *work = &values->nodes.at[ref];
    if (work->node.op != PM_OP_PHI || work->loop != (int)index || !pm_integral_p(&work->node))
      continue;
    choices found = {.wheel.phi = ref};
    gather(values, work->node.b, 0, &found);
    if (!found.other && found.wheel.stepped && found.holds <= PM_MAX_WHEELS)
      by_speed[found.holds] = found.wheel;
  }
  uint32_t wheels = 0;
  while (wheels < PM_MAX_WHEELS && by_speed[wheels].reset)
    wheels++;
  if (!wheels || info->level + wheels + PM_MAX_DEPTH - loop->depth > PM_MAX_LEVELS)
    return;
  info->wheels = wheels;
  info->level += wheels;
  for (uint32_t speed = 0; speed <= wheels && by_speed[speed].phi; speed++) {
    by_speed[speed].level = info->level - speed;
    pm_wheel *wheel =
        pm_array_push(values->algebra->arena, &values->making->analysis.wheels, sizeof *wheel);
    *wheel = by_speed[speed];
  }
}
