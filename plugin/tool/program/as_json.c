/* The JSON of a program, which doc/json.md describes. */
#include "tool/program/program.h"

#include "tool/binary/symbols.h"
#include "tool/program/port.h"

#include <math.h>

/* The nodes of the tree with less of the time are left out. */
static const double least_share = 1e-3;

typedef struct writer {
  pm_arena *arena;
  const pm_program_time *time;
  const pm_measured_run *run; /* may be NULL */
  const pm_program_advice *advice;
} writer;

static void put_sampled(const writer *w, pm_json *parent, pm_tally tally) {
  pm_put_number(parent, "samples", tally.samples);
  pm_put_number(parent, "share", tally.period / w->run->total.period);
  pm_put_number(parent, "seconds", pm_measured_seconds(w->run, tally));
}

/* ALL is NULL without a profile.  A function or loop CALLS library routines. */
static void put_measured(const writer *w, pm_json *parent, const pm_measured_code *all,
                         ptrdiff_t index, bool calls) {
  pm_json *measured = pm_put_object_if(parent, "measured", all != NULL);
  if (!all)
    return;
  put_sampled(w, measured, all[index].own);
  pm_put_number(measured, "predicted_seconds", all[index].predicted_seconds);
  if (calls)
    pm_put_number(measured, "library_share", all[index].libraries.period / w->run->total.period);
}

static void put_functions(const writer *w, pm_json *root) {
  pm_json *list = pm_put_list(root, "functions");
  PM_EACH(function, w->time->functions) {
    pm_json *item = pm_put_object(list, NULL);
    pm_put_function(w->arena, item, "name", function->name);
    pm_put_string(item, "signature",
                  function->name ? pm_demangle(w->arena, function->name, true) : NULL);
    pm_put_string(item, "module", function->module);
    pm_put_string(item, "file", function->file);
    pm_put_number(item, "line", function->line);
    pm_put_number(item, "calls", function->calls);
    pm_put_bool(item, "assumed", function->assumed);
    pm_put_number(item, "seconds", function->seconds);
    pm_put_number(item, "own_seconds", function->own_seconds);
    put_measured(w, item, w->run ? w->run->functions : NULL, function - w->time->functions.at,
                 true);
  }
}

static void put_loops(const writer *w, pm_json *root) {
  pm_json *list = pm_put_list(root, "loops");
  PM_EACH(loop, w->time->loops) {
    pm_json *item = pm_put_object(list, NULL);
    pm_put_string(item, "file", loop->place.file);
    pm_put_number(item, "line", loop->place.line);
    pm_put_number(item, "column", loop->place.column);
    pm_put_function(w->arena, item, "function", loop->place.function);
    pm_put_number(item, "entries", loop->entries);
    pm_put_number(item, "iterations", loop->iterations);
    pm_put_bool(item, "assumed", loop->assumed);
    pm_put_number(item, "seconds", loop->seconds);
    pm_put_number(item, "own_seconds", loop->own_seconds);
    pm_put_numbers(item, "own_range", loop->own_range, 2);
    pm_put_string(item, "confidence", pm_confidence_names[loop->confidence]);
    pm_put_bool(item, "machine_loop", pm_has_own_code_p(loop));
    pm_put_string(item, "bound",
                  loop->bound < PM_BOTTLENECKS ? pm_bottleneck_names[loop->bound] : NULL);
    pm_put_hot_loop(item, w->advice, (uint32_t)(loop - w->time->loops.at));
    put_measured(w, item, w->run ? w->run->loops : NULL, loop - w->time->loops.at, true);
  }
}

static void put_libraries(const writer *w, pm_json *root) {
  pm_json *list = pm_put_list(root, "libraries");
  PM_EACH(routine, w->time->libraries) {
    pm_json *item = pm_put_object(list, NULL);
    pm_put_function(w->arena, item, "name", routine->name);
    pm_put_number(item, "calls", routine->calls);
    pm_put_number(item, "seconds", routine->seconds);
    put_measured(w, item, w->run ? w->run->libraries : NULL, routine - w->time->libraries.at,
                 false);
  }
}

static void put_node(const writer *w, pm_json *list, const pm_tree_node *node, uint32_t depth) {
  static const char *const kinds[] = {
      [PM_TREE_FUNCTION] = "function", [PM_TREE_LOOP] = "loop", [PM_TREE_LIBRARY] = "library"};
  const pm_program_time *time = w->time;
  const pm_place *loop = node->kind == PM_TREE_LOOP ? &time->loops.at[node->index].place : NULL;
  pm_json *item = pm_put_object(list, NULL);
  pm_put_number(item, "depth", depth);
  pm_put_string(item, "kind", kinds[node->kind]);
  pm_put_number(item, "index", node->index);
  if (loop)
    pm_put_string(item, "name", pm_loop_label(w->arena, loop));
  else
    pm_put_function(w->arena, item, "name",
                    node->kind == PM_TREE_FUNCTION ? time->functions.at[node->index].name
                                                   : time->libraries.at[node->index].name);
  pm_put_number(item, "runs", node->runs);
  pm_put_number(item, "iterations", loop ? node->iterations : NAN);
  pm_put_number(item, "seconds", node->seconds);
  pm_put_number(item, "own_seconds", node->own_seconds);
  PM_EACH(child, node->children)
    if (child->seconds > least_share * time->assumed_seconds)
      put_node(w, list, child, depth + 1);
}

static void put_run(const writer *w, pm_json *root) {
  const pm_measured_run *run = w->run;
  pm_json *measured = pm_put_object_if(root, "measured", run != NULL);
  if (!run)
    return;
  pm_put_number(measured, "samples", run->total.samples);
  pm_put_number(measured, "seconds", pm_measured_seconds(run, run->total));
  pm_put_number(measured, "threads", run->threads);
  pm_put_number(measured, "share_with_cost", run->share_with_cost);
  pm_json *list = pm_put_list(measured, "parts");
  for (uint32_t part = 0; part < PM_RUN_PARTS; part++) {
    pm_json *item = pm_put_object(list, NULL);
    pm_put_string(item, "part", pm_run_part_names[part]);
    put_sampled(w, item, run->parts[part]);
  }
  list = pm_put_list(measured, "rest");
  PM_EACH(stray, run->strays) {
    pm_json *item = pm_put_object(list, NULL);
    pm_put_string(item, "part", pm_run_part_names[stray->part]);
    pm_put_function(w->arena, item, "name", stray->name);
    pm_put_string(item, "loop", stray->loop ? pm_loop_label(w->arena, stray->loop) : NULL);
    pm_put_string(item, "binary", stray->binary);
    put_sampled(w, item, stray->tally);
  }
}

void pm_print_program_json(pm_arena *arena, const pm_program_time *time, const pm_measured_run *run,
                           const pm_port *port, const pm_program_advice *advice) {
  writer w = {arena, time, run, advice};
  pm_json *root = pm_json_start(NULL, PM_JSON_DIGITS);
  pm_put_number(root, "format", PM_JSON_FORMAT);
  pm_put_total(arena, root, time);
  put_functions(&w, root);
  put_loops(&w, root);
  put_libraries(&w, root);
  put_node(&w, pm_put_list(root, "tree"), &time->tree, 0);
  put_run(&w, root);
  pm_put_program_advice(arena, root, advice);
  pm_put_port(arena, root, time, port);
  pm_json_end();
}
