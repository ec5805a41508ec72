/* Turns the twigs of a run into its tree, and sums them up by function, loop and routine. */
#include "program/time/tree.h"

#include <math.h>
#include <string.h>

static void sum_twigs(pm_accounts *accounts) {
  double hertz = accounts->timer->machine->clock_hertz;
  uint32_t *owners = PM_NEW(accounts->timer->scratch, uint32_t, accounts->twigs.count);
  for (uint32_t at = 0; at < accounts->twigs.count; at++) {
    const pm_twig *twig = &accounts->twigs.at[at];
    owners[at] = twig->kind == PM_TREE_FUNCTION ? twig->index : owners[twig->parent];
    accounts->functions.at[owners[at]].own_seconds += twig->own_cycles / hertz;
    if (twig->kind == PM_TREE_FUNCTION) {
      pm_function_time *function = &accounts->functions.at[twig->index];
      function->calls += twig->runs;
      function->seconds += twig->cycles / hertz;
      function->assumed |= twig->gaps != 0;
    } else if (twig->kind == PM_TREE_LOOP) {
      pm_loop_time *loop = &accounts->loops.at[twig->index];
      loop->entries += twig->runs;
      loop->iterations += twig->iterations;
      loop->seconds += twig->cycles / hertz;
      loop->assumed |= twig->gaps != 0;
    } else {
      accounts->libraries.at[twig->index].calls += twig->runs;
      accounts->libraries.at[twig->index].seconds += twig->cycles / hertz;
    }
  }
  for (uint32_t at = 0; at < accounts->libraries.count; at++)
    if (accounts->libraries.at[at].seconds == 0 && PM_FIND(accounts->uncosted, at))
      accounts->libraries.at[at].seconds = NAN;
}

static pm_loop_copy copy_of(const pm_timer *timer, const pm_timed_function *function,
                            uint32_t cycle) {
  const pm_linked *linked = function->code.linked;
  pm_loop_copy copy = function->loops[cycle].copy;
  int leaf = function->code.loops[cycle].leaf;
  const pm_leaf_time *longest = leaf < 0 ? NULL : pm_longest_time(&function->loops[leaf]);
  copy.stored = linked->stored;
  copy.nest = linked->skeleton.cycles.at[cycle].nest - 1;
  copy.loop = linked->skeleton.cycles.at[cycle].loop;
  copy.workloads = leaf < 0 ? 0 : function->loops[leaf].times.count;
  copy.start = !longest                                          ? PM_BOUND_L1
               : longest->start < pm_cache_count(timer->machine) ? PM_BOUND_L1 + longest->start
                                                                 : PM_BOUND_MEMORY;
  return copy;
}

/* The core runs a loop together with its neighbours, and one that is not well understood takes
   time from them or leaves it to them.  That cancels in a total.  doc/accuracy.md derives it. */
static const double neighbours_factor = 2;

static void set_own_range(pm_loop_time *loop, const pm_price *price) {
  double own = loop->own_seconds;
  double apart = loop->confidence == PM_HIGH ? 0 : log(neighbours_factor);
  loop->own_range[0] = own > 0 ? own / exp(hypot(log(own / fmin(price->least, own)), apart)) : 0;
  loop->own_range[1] =
      own > 0 ? own * exp(hypot(log(fmax(price->most, own) / own), apart)) : price->most;
}

static void add_copies(pm_accounts *accounts) {
  const pm_timer *timer = accounts->timer;
  double(*bounds)[PM_BOTTLENECKS] = pm_alloc(timer->scratch, accounts->loops.count, sizeof *bounds);
  pm_price *prices = PM_NEW(timer->scratch, pm_price, accounts->loops.count);
  PM_EACH(function, timer->functions)
    for (uint32_t cycle = 0; cycle < (*function)->code.linked->skeleton.cycles.count; cycle++) {
      const pm_loop_sums *sums = &(*function)->loops[cycle];
      if (!sums->listed)
        continue;
      pm_loop_time *loop = &accounts->loops.at[sums->listed - 1];
      pm_price_add(&prices[sums->listed - 1], 1 / timer->machine->clock_hertz, &sums->price);
      loop->own_seconds += sums->copy.own_seconds;
      for (uint32_t bound = 0; bound < PM_BOTTLENECKS; bound++)
        bounds[sums->listed - 1][bound] += sums->by_bound[bound];
      if ((*function)->code.loops[cycle].facts)
        *PM_PUSH(timer->arena, loop->copies) = copy_of(timer, *function, cycle);
    }
  for (uint32_t at = 0; at < accounts->loops.count; at++) {
    pm_loop_time *loop = &accounts->loops.at[at];
    loop->confidence = pm_confidence_of_price(timer->machine, &prices[at]);
    set_own_range(loop, &prices[at]);
    uint32_t *most = &loop->bound;
    *most = PM_BOUND_CORE;
    for (uint32_t bound = 0; bound < PM_BOTTLENECKS; bound++)
      *most = bounds[at][bound] > bounds[at][*most] ? bound : *most;
  }
}

bool pm_has_own_code_p(const pm_loop_time *loop) {
  PM_EACH(copy, loop->copies)
    PM_EACH(version, copy->stored->record.facts.nests.at[copy->nest].loops.at[copy->loop].versions)
      if (!(version->transforms & PM_FULLY_UNROLLED))
        return true;
  return false;
}

typedef struct ranked {
  double seconds;
  uint32_t position;
} ranked;

static int by_rank(const void *a, const void *b) {
  const ranked *left = a;
  const ranked *right = b;
  int order = PM_ORDER(right->seconds, left->seconds);
  return order ? order : PM_ORDER(left->position, right->position);
}

/* Copies COUNT ITEMS of SIZE bytes, to the array TO, by the double at OFFSET in them and the
   greatest first.  Returns their new positions. */
static uint32_t *rank(const pm_timer *timer, const void *items, uint32_t count, size_t size,
                      size_t offset, void *to) {
  ranked *order = PM_NEW(timer->scratch, ranked, count);
  uint32_t *positions = PM_NEW(timer->scratch, uint32_t, count);
  for (uint32_t at = 0; at < count; at++) {
    memcpy(&order[at].seconds, (const char *)items + at * size + offset, sizeof(double));
    order[at] = (ranked){isnan(order[at].seconds) ? -1 : order[at].seconds, at};
  }
  qsort(order, count, sizeof *order, by_rank);
  for (uint32_t at = 0; at < count; at++) {
    positions[order[at].position] = at;
    memcpy(pm_array_push(timer->arena, to, size), (const char *)items + order[at].position * size,
           size);
  }
  return positions;
}

#define RANK(timer, from, member, to)                                                              \
  rank((timer), (from).at, (from).count, sizeof *(from).at,                                        \
       offsetof(__typeof__(*(from).at), member), &(to))

static int by_seconds(const void *a, const void *b) {
  const pm_tree_node *left = a;
  const pm_tree_node *right = b;
  int order = PM_ORDER(right->seconds, left->seconds);
  order = order ? order : PM_ORDER(left->kind, right->kind);
  return order ? order : PM_ORDER(left->index, right->index);
}

void pm_list_times(pm_accounts *accounts, pm_program_time *out) {
  const pm_timer *timer = accounts->timer;
  sum_twigs(accounts);
  add_copies(accounts);
  const uint32_t *positions[] = {
      [PM_TREE_FUNCTION] = RANK(timer, accounts->functions, own_seconds, out->functions),
      [PM_TREE_LOOP] = RANK(timer, accounts->loops, own_seconds, out->loops),
      [PM_TREE_LIBRARY] = RANK(timer, accounts->libraries, seconds, out->libraries)};
  pm_tree_node *nodes = PM_NEW(timer->scratch, pm_tree_node, accounts->twigs.count);
  for (uint32_t at = 1; at < accounts->twigs.count; at++)
    nodes[accounts->twigs.at[at].parent].children.capacity++;
  for (uint32_t at = 0; at < accounts->twigs.count; at++)
    nodes[at].children.at = PM_NEW(timer->arena, pm_tree_node, nodes[at].children.capacity);
  for (uint32_t at = accounts->twigs.count; at-- > 0;) {
    const pm_twig *twig = &accounts->twigs.at[at];
    pm_tree_node *node = &nodes[at];
    node->kind = twig->kind;
    node->index = positions[twig->kind][twig->index];
    node->inlined = at && twig->kind == PM_TREE_FUNCTION && !twig->called;
    node->runs = twig->runs;
    node->iterations = twig->iterations;
    node->seconds = twig->cycles / timer->machine->clock_hertz;
    node->own_seconds = twig->own_cycles / timer->machine->clock_hertz;
    PM_SORT(node->children, by_seconds);
    *(at ? PM_PUSH(timer->arena, nodes[twig->parent].children) : &out->tree) = *node;
  }
  out->entry = out->functions.at[out->tree.index].name;
}
