/* Measured beside predicted times.  Both are without the library routines, which follow with the
   rest of the run. */
#include "tool/program/program.h"

#include "base/number.h"

#include <math.h>

enum { WHERE_COLUMNS = 52 };
/* What has less of both times gets no line of its own. */
static const double least_share = 0.01;

typedef struct line {
  const char *label;
  pm_tally tally;
  double seconds; /* predicted; NaN if none were */
  double weight;  /* the larger of its two shares */
  int index;
} line;

typedef PM_ARRAY(line) lines;

typedef struct table {
  pm_grid grid;
  const pm_program_time *time;
  const pm_measured_run *run;
  double least; /* the weight that is shown */
} table;

static void offer(table *t, lines *list, line next) {
  next.weight =
      fmax(next.tally.period / t->run->total.period, next.seconds / t->time->assumed_seconds);
  if (next.weight > 0)
    *PM_PUSH(t->grid.arena, *list) = next;
}

static int heaviest_first(const void *left, const void *right) {
  const line *a = left;
  const line *b = right;
  if (a->tally.period != b->tally.period)
    return PM_ORDER(b->tally.period, a->tally.period);
  return a->weight != b->weight ? PM_ORDER(b->weight, a->weight) : PM_ORDER(a->index, b->index);
}

/* The ratio is of the times, or of the shares if the profile tells no times. */
static void add_line(table *t, const line *own, int indent, pm_style style) {
  pm_arena *arena = t->grid.arena;
  double share = own->tally.period / t->run->total.period;
  double seconds = pm_measured_seconds(t->run, own->tally);
  double predicted = own->seconds / t->time->assumed_seconds;
  double ratio = t->run->timer ? own->seconds / seconds : predicted / share;
  bool known = !isnan(own->seconds), sampled = own->tally.samples > 0;
  pm_grid_add(&t->grid, PM_PLAIN, t->run->timer && sampled ? pm_time_text(arena, seconds) : "-");
  pm_grid_add(&t->grid, PM_PLAIN, sampled ? pm_share_text(arena, share) : "");
  pm_grid_add(&t->grid, PM_PLAIN, known ? pm_time_text(arena, own->seconds) : "-");
  pm_grid_add(&t->grid, PM_PLAIN, known ? pm_share_text(arena, predicted) : "");
  pm_grid_add(&t->grid, ratio < 0.5 || ratio > 2 ? PM_RED : PM_PLAIN,
              isfinite(ratio) ? pm_format(arena, ratio < 100 ? "%.2f" : "%.0f", ratio) : "");
  pm_grid_add(&t->grid, style,
              pm_format(arena, "%*s%s", indent, "",
                        pm_fit_end(arena, own->label, (size_t)(WHERE_COLUMNS - indent))));
}

/* ---- The lists ---- */

static lines functions_of(table *t) {
  lines list = {0};
  for (uint32_t i = 0; i < t->time->functions.count; i++) {
    const pm_function_time *own = &t->time->functions.at[i];
    offer(t, &list,
          (line){pm_short_name(t->grid.arena, own->name), t->run->functions[i].own,
                 t->run->functions[i].predicted_seconds, 0, (int)i});
  }
  PM_SORT(list, heaviest_first);
  return list;
}

static lines loops_of(table *t) {
  pm_arena *arena = t->grid.arena;
  lines list = {0};
  for (uint32_t i = 0; i < t->time->loops.count; i++) {
    const pm_loop_time *own = &t->time->loops.at[i];
    offer(t, &list,
          (line){pm_format(arena, "loop %s", pm_loop_label(arena, &own->place)),
                 t->run->loops[i].own, t->run->loops[i].predicted_seconds, 0,
                 t->run->loops[i].function});
  }
  PM_SORT(list, heaviest_first);
  return list;
}

static const char *stray_label(pm_arena *arena, const pm_stray *stray) {
  const char *file = pm_as_utf8(arena, pm_base_name(stray->binary));
  if (!stray->name)
    return pm_format(arena, "code without a symbol in %s", file);
  const char *name = pm_short_name(arena, stray->name);
  if (stray->loop)
    return pm_format(arena, "%s > loop %s", name, pm_loop_label(arena, stray->loop));
  return stray->part == PM_RUN_NOT_RUN ? name : pm_format(arena, "%s in %s", name, file);
}

/* Returns what is neither a function nor a loop of the prediction; its index is its part. */
static lines rest_of(table *t) {
  pm_arena *arena = t->grid.arena;
  lines list = {0};
  for (uint32_t i = 0; i < t->time->libraries.count; i++) {
    const pm_library_time *own = &t->time->libraries.at[i];
    if (!isnan(own->seconds))
      offer(t, &list,
            (line){pm_short_name(arena, own->name), t->run->libraries[i].own, own->seconds, 0,
                   PM_RUN_LIBRARY});
  }
  PM_EACH(stray, t->run->strays)
    offer(t, &list, (line){stray_label(arena, stray), stray->tally, NAN, 0, (int)stray->part});
  PM_SORT(list, heaviest_first);
  return list;
}

/* Returns the least weight that leaves at most COUNT lines of the three LISTS. */
static double least_weight(pm_arena *arena, const lines lists[3], uint32_t count, double least) {
  pm_numbers weights = {0};
  for (int i = 0; i < 3; i++)
    PM_EACH(own, lists[i])
      *PM_PUSH(arena, weights) = own->weight;
  pm_sort_numbers(&weights);
  return weights.count > count
             ? fmax(least, nextafter(weights.at[weights.count - count - 1], INFINITY))
             : least;
}

/* ---- The table ---- */

static void add_inner(table *t, lines list, int index) {
  PM_EACH(own, list)
    if (own->index == index && own->weight >= t->least)
      add_line(t, own, 2, PM_PLAIN);
}

static void add_functions(table *t, lines functions, lines loops) {
  line others = {0};
  uint32_t count = 0;
  PM_EACH(own, functions) {
    if (own->weight >= t->least) {
      add_line(t, own, 0, PM_PLAIN);
      add_inner(t, loops, own->index);
      continue;
    }
    others.tally.samples += own->tally.samples;
    others.tally.period += own->tally.period;
    others.seconds += own->seconds;
    count++;
  }
  others.label = pm_format(t->grid.arena, "%u other function%s", count, count > 1 ? "s" : "");
  if (count)
    add_line(t, &others, 0, PM_FAINT);
}

static void add_parts(table *t, lines rest) {
  static const char *const labels[PM_RUN_PARTS] = {
      [PM_RUN_LIBRARY] = "library routines",
      [PM_RUN_KERNEL] = "the kernel (start-up, page faults, threads)",
      [PM_RUN_NOT_RUN] = "predicted not to run",
      [PM_RUN_NO_FACTS] = "the program's code without facts",
      [PM_RUN_NO_COST] = "libraries without a cost"};
  double libraries = 0;
  PM_EACH(routine, t->time->libraries)
    libraries += isnan(routine->seconds) ? 0 : routine->seconds;
  for (int part = PM_RUN_LIBRARY; part < PM_RUN_PARTS; part++) {
    line own = {labels[part], t->run->parts[part], NAN, 0, part};
    if (part == PM_RUN_LIBRARY || part == PM_RUN_KERNEL)
      own.seconds = part == PM_RUN_LIBRARY ? libraries : t->time->system_seconds;
    if (own.tally.samples > 0 || own.seconds > 0)
      add_line(t, &own, 0, PM_BOLD);
    add_inner(t, rest, part);
  }
}

void pm_print_beside(pm_arena *arena, const pm_program_time *time, const pm_measured_run *run,
                     uint32_t most, bool small_too) {
  table t = {{.arena = arena}, time, run, 0};
  lines lists[] = {functions_of(&t), loops_of(&t), rest_of(&t)};
  t.least = least_weight(arena, lists, most, small_too ? 0 : least_share);
  pm_grid_columns(&t.grid, ">measured|>share|>predicted|>share|>ratio|where");
  add_functions(&t, lists[0], lists[1]);
  add_parts(&t, lists[2]);
  add_line(&t, &(line){"all", run->total, time->assumed_seconds, 1, 0}, 0, PM_BOLD);
  putchar('\n');
  pm_grid_print(&t.grid);
  printf("\n%.1f%% of the measured time outside the kernel is in code that has a cost (%.0f "
         "samples).\n",
         floor(1000 * run->share_with_cost) / 10,
         run->total.samples - run->parts[PM_RUN_KERNEL].samples);
  if (run->threads > 1)
    printf("The times are those of the busiest of %u threads.\n", run->threads);
}
