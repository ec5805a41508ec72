/* perfmodel explain: the derivation of a prediction, or a sweep over one size. */
#include "tool/explain/derivation.h"

#include "tool/common/csv.h"
#include "tool/loops/select.h"
#include "tool/show/show.h"
#include "tool/binary/symbols.h"
#include "tool/common/terminal.h"

#include "base/number.h"

#include <math.h>

typedef struct explainer {
  const pm_command *command;
  uint32_t unit; /* pm_rate_unit */
  pm_selection selection;
  pm_listing listing;         /* the selected loops of one copy, with those inside them */
  pm_derivation *derivations; /* by row */
  pm_sources sources;
} explainer;

static const char *title_of(pm_arena *arena, const pm_row *row) {
  const pm_place *place = &row->loop->place;
  pm_text text = {.arena = arena};
  pm_text_format(&text, "%s:%u in %s", place->file, place->line,
                 pm_demangle(arena, place->function, false));
  PM_EACH(frame, place->inlined_into)
    pm_text_format(&text, ", inlined into %s", pm_demangle(arena, frame->function, false));
  return text.bytes;
}

static bool choose_copy(explainer *e) {
  const char *given = pm_option_value(e->command, "copy");
  double copy = 1;
  const char *rest = given ? pm_scan_number(given, &copy) : "";
  if (!rest || *rest || copy < 1 || copy > e->selection.copies || copy != floor(copy))
    return PM_COMPLAIN("--copy: expected a number from 1 to %u, found '%s'", e->selection.copies,
                       given);
  PM_EACH(selected, e->selection.loops)
    if (selected->top && selected->copy + 1 == copy)
      for (uint32_t i = 0; i <= selected->inner_loops; i++)
        *PM_PUSH(e->command->arena, e->listing.rows) = selected->row[i];
  return true;
}

/* The loops that get a derivation: the innermost, and those that the user named by their line. */
static bool wanted_p(const explainer *e, const pm_row *row) {
  if (!row->loop->outer || e->selection.by_function)
    return !row->loop->outer;
  PM_EACH(selected, e->selection.loops)
    if (selected->top && selected->row->loop == row->loop)
      return true;
  return false;
}

/* Adds a point for each of the VALUES, at which the run takes TIME, to the curves of NEST.  With
   recorded runs there is one value. */
static void sweep_nest(const explainer *e, const pm_nest_rows *nest, const pm_program_time *time,
                       const pm_numbers *values) {
  const pm_command *command = e->command;
  const pm_row *rows = e->listing.rows.at;
  pm_explained subject = nest->subject;
  if (command->inputs.recording)
    subject.inputs = pm_recorded_inputs_at(command, &rows[*nest->positions.at], *values->at);
  if (time)
    subject.inputs = pm_with_derived(command->arena, subject.inputs,
                                     pm_derived_of(time, rows[*nest->positions.at].stored));
  pm_sweep_size(command->arena, &subject,
                subject.inputs->sizes.count - command->inputs.sizes.count + command->swept, values);
  for (uint32_t i = 0; time && i < subject.loops.count; i++) {
    const pm_row *row = &rows[nest->positions.at[i]];
    pm_curve *curve = &subject.loops.at[i].by_size;
    for (uint32_t at = curve->points.count - values->count; row->alone && at < curve->points.count;
         at++)
      pm_add_callees_at(command->arena, row, time, &curve->points.at[at]);
  }
}

/* A parameter changes all that follows from it, so the run is predicted anew for each value. */
static void sweep(const explainer *e, const pm_rows_by_nest *groups) {
  const pm_command *command = e->command;
  bool anew = e->selection.run && pm_sweeps_run_p(command, e->selection.run);
  if (!anew && !command->inputs.recording) {
    PM_EACH(nest, groups->nests)
      sweep_nest(e, nest, e->listing.run, &command->sweep);
    return;
  }
  PM_EACH(value, command->sweep) {
    pm_arena scratch = pm_arena_scratch(command->arena);
    pm_program_time time =
        anew ? pm_run_at(&scratch, command, e->selection.run, *value) : (pm_program_time){0};
    PM_EACH(nest, groups->nests)
      sweep_nest(e, nest, anew ? &time : e->listing.run, &(pm_numbers){value, 1, 1});
    pm_arena_release(&scratch);
  }
}

/* Derives what will be printed.  JSON has every loop and every part. */
static void derive(explainer *e) {
  const pm_command *command = e->command;
  pm_arena *arena = command->arena;
  const pm_rows *rows = &e->listing.rows;
  bool all = command->format == PM_FORMAT_JSON;
  pm_rows_by_nest groups = {.arena = arena, .rows = rows->at};
  for (uint32_t i = 0; i < rows->count; i++)
    if (pm_derivable_p(&rows->at[i]) && (all || wanted_p(e, &rows->at[i])))
      pm_group_row(&groups, i);
  e->derivations = PM_NEW(arena, pm_derivation, rows->count);
  PM_EACH(nest, groups.nests) {
    pm_explained *subject = &nest->subject;
    const pm_stored_function *stored = rows->at[*nest->positions.at].stored;
    pm_start_explaining(arena, subject, stored->studies, stored->timed);
    if (all || !command->sweep.count) {
      pm_explain(arena, subject);
      pm_sweep_cores(arena, subject);
    }
    for (uint32_t i = 0; i < subject->loops.count; i++) {
      const pm_row *row = &rows->at[nest->positions.at[i]];
      if (row->alone) /* the curve is without its callees */
        subject->loops.at[i].by_cores = (pm_curve){0};
      e->derivations[row - rows->at] = (pm_derivation){
          arena, row, pm_rate_for(e->unit, row->loop, row->cpu), .found = &subject->loops.at[i]};
    }
  }
  if (command->sweep.count)
    sweep(e, &groups);
}

static pm_derivation *derivation_of(const explainer *e, const pm_row *row) {
  return &e->derivations[row - e->listing.rows.at];
}

static void print_other_copies(const explainer *e) {
  enum { MAX_LISTED = 10 };
  pm_arena *arena = e->command->arena;
  uint32_t next = 0;
  if (e->selection.copies < 2)
    return;
  printf("\nThe binary has %u copies of this code; choose one with --copy.\n", e->selection.copies);
  PM_EACH(selected, e->selection.loops)
    if (selected->copy == next && next++ < MAX_LISTED)
      pm_print_line(PM_PLAIN,
                    pm_format(arena, "%4u  %s in %s%s", next,
                              pm_demangle(arena, selected->row->stored->record.symbol, true),
                              selected->row->stored->path,
                              selected->row->part.reach == PM_UNREACHED ? ", not reached" : ""));
}

static void print_text(explainer *e) {
  pm_arena *arena = e->command->arena;
  bool sweeps = e->command->sweep.count;
  const char *gap = "";
  if (e->listing.rows.count > 1 && !sweeps) {
    pm_print_table(arena, &e->listing);
    gap = "\n";
  }
  PM_EACH(row, e->listing.rows) {
    if (!wanted_p(e, row))
      continue;
    fputs(gap, stdout);
    gap = "\n";
    pm_print_line(PM_BOLD, pm_format(arena, "== %s ==", title_of(arena, row)));
    uint32_t last_line = sweeps ? 0 : pm_print_source(&e->sources, row);
    if (!pm_derivable_p(row)) {
      putchar('\n');
      pm_print_line(PM_PLAIN,
                    pm_format(arena, "Skipped: %s.",
                              row->loop->reason ? row->loop->reason : "its facts are missing"));
      pm_print_part(&(pm_derivation){arena, row, .found = NULL});
      continue;
    }
    derivation_of(e, row)->last_line = last_line;
    (sweeps ? pm_print_sweep : pm_print_derivation)(derivation_of(e, row));
  }
  const char *recorded = pm_recorded_text(e->command, !sweeps);
  if (recorded) {
    putchar('\n');
    pm_print_line(PM_PLAIN, recorded);
  }
  print_other_copies(e);
}

static void print_json(explainer *e) {
  pm_json *list = pm_json_start_list("loops");
  PM_EACH(row, e->listing.rows) {
    pm_json *json = pm_put_object(list, NULL);
    pm_put_row(e->command->arena, json, row);
    if (pm_derivable_p(row))
      pm_put_derivation(json, derivation_of(e, row));
  }
  pm_put_run(e->command->arena, e->listing.run);
  pm_json_end();
}

static void print_csv_point(const pm_derivation *d, const pm_curve_point *point, uint32_t caches) {
  pm_rate rate = pm_rate_at(d, point);
  pm_csv_number(point->at, ',');
  pm_csv_number(pm_stored_value(pm_convert_rate(&rate, point->cycles)), ',');
  pm_csv_text(pm_rate_names[rate.unit], ',');
  pm_csv_text(pm_bottleneck_names[point->bound], ',');
  pm_csv_number(point->cycles, ',');
  pm_csv_number(point->t_ol, ',');
  pm_csv_number(point->t_nol, ',');
  for (uint32_t level = 0; level < caches; level++) {
    pm_csv_number(point->links[level].cycles, ',');
    pm_csv_number(point->links[level].load_bytes + point->links[level].store_bytes, ',');
  }
  pm_csv_text(d->row->loop->place.file, ',');
  pm_csv_number(d->row->loop->place.line, '\n');
}

static void print_csv(explainer *e) {
  const pm_command *command = e->command;
  uint32_t caches = pm_cache_count(e->listing.rows.at->cpu);
  pm_csv_text(command->inputs.sizes.at[command->swept].symbol, ',');
  fputs("prediction,unit,bound,cycles_per_iteration,t_ol,t_nol,", stdout);
  for (uint32_t level = 0; level < caches; level++) {
    const char *link = pm_link_name(command->arena, level, caches);
    printf("%s_cycles,%s_bytes,", link, link);
  }
  puts("file,line");
  PM_EACH(row, e->listing.rows) {
    if (!wanted_p(e, row) || !pm_derivable_p(row))
      continue;
    PM_EACH(point, derivation_of(e, row)->found->by_size.points)
      print_csv_point(derivation_of(e, row), point, caches);
  }
}

static int explain(const pm_command *command) {
  explainer e = {.command = command, .sources = {command}};
  if (!pm_option_choice(command, "unit", PM_RATE_CHOICES, &e.unit))
    return PM_EXIT_BAD_INPUT;
  if (command->format == PM_FORMAT_SARIF ||
      (command->format == PM_FORMAT_CSV && !command->sweep.count))
    return PM_REJECT(
        "--format: explain prints text or json, and csv for a sweep such as -D n=10:1000:20log");
  int status =
      pm_select(command, command->operands.at[0], command->operands.at[1], true, &e.selection);
  if (status != PM_EXIT_DONE)
    return status;
  e.listing.run = e.selection.run ? e.selection.run->time : NULL;
  if (!choose_copy(&e))
    return PM_EXIT_BAD_INPUT;
  if (!command->sweep.count)
    pm_advise_rows(command->arena, e.listing.rows.at, e.listing.rows.count);
  derive(&e);
  (command->format == PM_FORMAT_JSON  ? print_json
   : command->format == PM_FORMAT_CSV ? print_csv
                                      : print_text)(&e);
  return PM_EXIT_DONE;
}

static const pm_option options[] = {
    {"unit", PM_RATE_CHOICES, "cycles an iteration or a cache line, or a speed"},
    {"copy", "N", "which copy of code that was inlined or cloned"},
    PM_SOURCE_OPTION,
    PM_RUN_OPTIONS,
    {0}};

const pm_subcommand pm_explain_command = {
    .name = "explain",
    .usage = "BINARY LOOP [-D SYMBOL=FIRST:LAST:COUNT[log]]",
    .purpose = "derive a prediction step by step and advise, or sweep a size",
    .run = explain,
    .least_operands = 2,
    .most_operands = 2,
    .options = options,
    .keeps_times = true,
    .sweeps = true};
