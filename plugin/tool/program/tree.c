/* The call tree on one screen.  Its nodes are ranked by their own time, and the first few are shown
   with the paths to them.  A node that is nearly all one child shares that child's line. */
#include "tool/program/program.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

/* What the figures leave of the screen, and the levels that are indented at most. */
enum { WHERE_COLUMNS = 52, MAX_INDENT = 16, NAME_COLUMNS = 30, LISTED_FUNCTIONS = 5 };
/* A child with this much of its parent's time shares a line with it. */
static const double folded_share = 0.95;
/* What is not among the first nodes gets a line if it has this much of the whole. */
static const double notable_share = 0.02;
/* And nothing below this does. */
static const double least_share = 1e-4;

typedef struct twig {
  const pm_tree_node *node;
  uint32_t parent, end;    /* the twigs up to `end` are below it */
  uint32_t own_rank, rank; /* by its own time; the first of that and those below it */
} twig;

typedef struct layout {
  pm_arena *arena;
  const pm_program_time *time;
  PM_ARRAY(twig) twigs; /* each before those below it */
  uint32_t shown;       /* the ranks below this */
  uint32_t lines;
  pm_grid *grid; /* NULL if the lines are only counted */
} layout;

static void add_twigs(layout *l, const pm_tree_node *node, uint32_t parent) {
  uint32_t own = l->twigs.count;
  *PM_PUSH(l->arena, l->twigs) = (twig){node, parent, 0, UINT32_MAX, UINT32_MAX};
  PM_EACH(child, node->children)
    if (child->seconds > least_share * l->time->assumed_seconds)
      add_twigs(l, child, own);
  l->twigs.at[own].end = l->twigs.count;
}

static int most_own_first(const void *left, const void *right) {
  const twig *a = *(const twig *const *)left;
  const twig *b = *(const twig *const *)right;
  int order = PM_ORDER(b->node->own_seconds, a->node->own_seconds);
  return order ? order : PM_ORDER(a, b);
}

/* Returns how many of the first twigs have the share GOAL of the entry's time. */
static uint32_t rank_twigs(layout *l, double goal) {
  PM_ARRAY(twig *) order = {0};
  PM_EACH(each, l->twigs)
    *PM_PUSH(l->arena, order) = each;
  PM_SORT(order, most_own_first);
  uint32_t enough = 0;
  double covered = 0;
  for (uint32_t rank = 0; rank < order.count; rank++) {
    twig *each = order.at[rank];
    enough += covered < goal * l->time->tree.seconds;
    covered += each->node->own_seconds;
    each->own_rank = rank;
    for (; each->rank > rank; each = &l->twigs.at[each->parent])
      each->rank = rank;
  }
  return enough;
}

/* ---- Lines ---- */

static const char *label_of(const layout *l, const pm_tree_node *node) {
  if (node->kind == PM_TREE_LOOP)
    return pm_format(l->arena, "loop %s",
                     pm_loop_label(l->arena, &l->time->loops.at[node->index].place));
  if (node->kind == PM_TREE_FUNCTION)
    return pm_short_name(l->arena, l->time->functions.at[node->index].name);
  const char *name = l->time->libraries.at[node->index].name;
  return name ? pm_short_name(l->arena, name) : "an unknown function";
}

/* Names the chain from FIRST down to LAST.  Of its loops only the last is named, and of too many
   functions only the first and the last few. */
static const char *chain_label(const layout *l, uint32_t first, uint32_t last, size_t columns) {
  const char *tail = label_of(l, l->twigs.at[last].node);
  const char *head = NULL;
  bool elided = false, named = l->twigs.at[last].node->kind != PM_TREE_LOOP;
  for (uint32_t at = last; at != first;) {
    at = l->twigs.at[at].parent;
    if (l->twigs.at[at].node->kind == PM_TREE_LOOP)
      continue;
    head = label_of(l, l->twigs.at[at].node);
    elided |= named && strlen(head) + strlen(" > ") + strlen(tail) > columns;
    named = true;
    if (!elided)
      tail = pm_format(l->arena, "%s > %s", head, tail);
  }
  if (elided && strlen(head) + strlen(" > ... > ") + strlen(tail) <= columns)
    return pm_format(l->arena, "%s > ... > %s", head, tail);
  return pm_fit_end(l->arena, elided ? pm_format(l->arena, "... > %s", tail) : tail, columns);
}

static int indent_of(uint32_t depth) {
  return (int)pm_min(2.0 * depth, MAX_INDENT);
}

static void add_time(const layout *l, double seconds) {
  pm_grid_add(l->grid, PM_PLAIN, pm_share_text(l->arena, seconds / l->time->assumed_seconds));
  pm_grid_add(l->grid, PM_PLAIN, pm_time_text(l->arena, seconds));
}

static void add_bound(const layout *l, const pm_tree_node *node, bool bounded) {
  uint32_t bound =
      bounded && node->kind == PM_TREE_LOOP ? l->time->loops.at[node->index].bound : PM_BOTTLENECKS;
  if (bound < PM_BOTTLENECKS)
    pm_grid_add(l->grid, pm_style_of_bound(bound), pm_bottleneck_names[bound]);
  else
    pm_grid_add(l->grid, PM_PLAIN, node->kind == PM_TREE_LIBRARY ? "library" : "");
}

/* Adds a line without counts.  It has the bound of NODE, if there is one. */
static void add_rest(layout *l, double seconds, const pm_tree_node *node, uint32_t depth,
                     const char *label) {
  l->lines++;
  if (!l->grid)
    return;
  add_time(l, seconds);
  pm_grid_add(l->grid, PM_PLAIN, "");
  pm_grid_add(l->grid, PM_PLAIN, "");
  if (node)
    add_bound(l, node, true);
  else
    pm_grid_add(l->grid, PM_PLAIN, "");
  pm_grid_add(l->grid, PM_FAINT, pm_format(l->arena, "%*s%s", indent_of(depth), "", label));
}

static void add_chain(layout *l, uint32_t first, uint32_t last, uint32_t depth) {
  const pm_tree_node *node = l->twigs.at[last].node;
  l->lines++;
  if (!l->grid)
    return;
  add_time(l, node->seconds);
  pm_grid_number(l->grid, node->runs);
  pm_grid_add(l->grid, PM_PLAIN,
              node->kind == PM_TREE_LOOP ? pm_figure(l->arena, node->iterations) : "");
  add_bound(l, node, 2 * node->own_seconds > node->seconds);
  PM_GRID_FORMAT(l->grid, "%*s%s", indent_of(depth), "",
                 chain_label(l, first, last, (size_t)(WHERE_COLUMNS - indent_of(depth))));
}

/* Returns the twig that ends the chain which starts at FIRST. */
static uint32_t end_of_chain(const layout *l, uint32_t first) {
  const twig *twigs = l->twigs.at;
  uint32_t last = first;
  while (last + 1 < twigs[last].end && twigs[last + 1].rank < l->shown &&
         twigs[last + 1].node->seconds >= folded_share * twigs[first].node->seconds)
    last++;
  return last;
}

static void add_lines(layout *l, uint32_t first, uint32_t depth) {
  uint32_t last = first ? end_of_chain(l, first) : 0;
  const twig *own = &l->twigs.at[last];
  const pm_tree_node *node = own->node;
  double others = node->seconds - node->own_seconds;
  uint32_t hidden = node->children.count;
  add_chain(l, first, last, depth);
  for (uint32_t child = last + 1; child < own->end; child = l->twigs.at[child].end)
    if (l->twigs.at[child].rank < l->shown) {
      add_lines(l, child, depth + 1);
      others -= l->twigs.at[child].node->seconds;
      hidden--;
    }
  double notable = notable_share * l->time->assumed_seconds;
  if (hidden < node->children.count && node->own_seconds >= notable)
    add_rest(l, node->own_seconds, node, depth + 1, "its own code");
  if (!hidden || others < notable || (hidden == node->children.count && own->own_rank >= l->shown))
    return;
  const char *label = hidden > 1 ? pm_format(l->arena, "%u others", hidden) : "1 other";
  add_rest(l, others, NULL, depth + 1, label);
}

/* Sets `shown` to the most ranks, up to WANTED, that fit in so many LINES. */
static void fit(layout *l, uint32_t wanted, uint32_t lines) {
  uint32_t low = 1;
  for (uint32_t high = wanted; low < high;) {
    l->shown = high - (high - low) / 2;
    l->lines = 0;
    add_lines(l, 0, 0);
    if (l->lines <= lines)
      low = l->shown;
    else
      high = l->shown - 1;
  }
  l->shown = low;
}

/* A function that is called from many places may be in none of the lines. */
static void print_functions(pm_arena *arena, const pm_program_time *time) {
  pm_text list = {.arena = arena};
  for (uint32_t i = 0; i < time->functions.count && i < LISTED_FUNCTIONS; i++) {
    const pm_function_time *function = &time->functions.at[i];
    pm_text_separate(&list, ", ");
    pm_text_format(&list, "%s %s",
                   pm_fit_end(arena, pm_short_name(arena, function->name), NAME_COLUMNS),
                   pm_share_text(arena, function->own_seconds / time->assumed_seconds));
  }
  pm_print_wrapped(arena, "Over all paths (--lines shows more): ", 2, pm_text_string(&list));
}

void pm_print_tree(pm_arena *arena, const pm_program_time *time, uint32_t lines, double goal) {
  pm_grid grid = {.arena = arena};
  layout l = {.arena = arena, .time = time};
  add_twigs(&l, &time->tree, 0);
  uint32_t wanted = rank_twigs(&l, goal);
  fit(&l, wanted, lines);
  l.grid = &grid;
  pm_grid_columns(&grid, ">share|>time|>runs|>iterations|bound|where");
  add_lines(&l, 0, 0);
  if (time->system_seconds > 0)
    add_rest(&l, time->system_seconds, NULL, 0, "the system: start-up, page faults, threads");
  putchar('\n');
  pm_grid_print(&grid);
  if (l.shown < wanted)
    print_functions(arena, time);
}
