/* A loop is an array in the order of COLUMNS, and names its file and machine by their positions:
   that is a fifth of the size of `show`'s JSON.  Only the lines of source in and around loops are
   included. */
#include "tool/report/page_data.h"

#include "tool/explain/derivation.h"
#include "tool/loops/standing.h"
#include "tool/program/port.h"
#include "tool/show/show.h"
#include "tool/binary/symbols.h"

#include "base/number.h"

#include <math.h>

#define COLUMNS                                                                                    \
  "file line lastLine name callers depth outer parent machine cores status reason transforms "     \
  "bound cycles range confidence doubts assumptions seconds flops l1Bytes tOl tNol links "         \
  "byLevel penalties saturationCores sizes thresholds share ownShare part advice "                 \
  "scalar limit untried gpu derivation"

enum { CONTEXT_LINES = 3 };
/* The curves of a nest take some 50 runs of the models. */
enum { MAX_DERIVED = 2000 };

typedef struct page {
  pm_arena *arena;
  pm_sources sources;
  PM_ARRAY(bool *) shown;            /* by file and line */
  PM_ARRAY(const pm_row *) machines; /* a row for each */
  pm_map positions;                  /* prediction -> 1 + position of its row */
  const char **derivations;          /* as JSON, by row; NULL where there is none */
} page;

static uint32_t machine_of(page *p, const pm_row *row) {
  for (uint32_t i = 0; i < p->machines.count; i++)
    if (pm_equal(p->machines.at[i]->machine, row->machine)) {
      p->machines.at[i] = p->machines.at[i]->cpu ? p->machines.at[i] : row;
      return i;
    }
  *PM_PUSH(p->arena, p->machines) = row;
  return p->machines.count - 1;
}

static void put_place(page *p, pm_json *json, const pm_row *row) {
  const pm_place *place = &row->loop->place;
  const pm_source *source = pm_source_of(&p->sources, row);
  uint32_t file = (uint32_t)(source - p->sources.files.at);
  uint32_t last = pm_last_line_of_loop(source, place->line);
  if (file == p->shown.count)
    *PM_PUSH(p->arena, p->shown) = PM_NEW(p->arena, bool, source->lines.count + 1);
  for (uint32_t line = place->line > CONTEXT_LINES ? place->line - CONTEXT_LINES : 1;
       last && line <= last + CONTEXT_LINES && line <= source->lines.count; line++)
    p->shown.at[file][line] = true;
  pm_put_number(json, NULL, file);
  pm_put_number(json, NULL, place->line);
  pm_put_number(json, NULL, last ? last : place->line);
  pm_put_string(json, NULL, pm_demangle(p->arena, place->function, false));
  pm_json *callers = pm_put_array(json, NULL);
  PM_EACH(frame, place->inlined_into)
    pm_put_string(callers, NULL, pm_demangle(p->arena, frame->function, false));
  pm_put_number(json, NULL, row->loop->depth);
  pm_put_bool(json, NULL, row->loop->outer);
  pm_put_number(json, NULL, pm_map_get(&p->positions, (uintptr_t)row->outer) - 1.0);
}

static void put_verdict(page *p, pm_json *json, const pm_row *row) {
  const pm_prediction *loop = row->loop;
  bool timed = loop->status != PM_SKIPPED;
  pm_put_number(json, NULL, machine_of(p, row));
  pm_put_number(json, NULL, loop->cores ? loop->cores : 1);
  pm_put_string(json, NULL, pm_status_names[loop->status]);
  pm_put_string(json, NULL, loop->reason);
  pm_put_strings(json, NULL, pm_transform_names(p->arena, loop));
  pm_put_string(json, NULL, timed ? pm_bottleneck_names[loop->bound] : NULL);
  pm_put_number(json, NULL, loop->cycles);
  pm_put_numbers(json, NULL, loop->range, PM_COUNT_OF(loop->range));
  pm_put_string(json, NULL, timed ? pm_confidence_names[loop->confidence] : NULL);
  pm_put_strings(json, NULL, pm_doubts(p->arena, loop));
  pm_put_number(json, NULL, loop->assumptions);
  pm_put_number(json, NULL, loop->nest_seconds);
}

static void put_terms(pm_json *json, const pm_prediction *loop) {
  pm_put_number(json, NULL, loop->flops);
  pm_put_number(json, NULL, pm_l1_bytes(loop));
  pm_put_number(json, NULL, loop->t_ol);
  pm_put_number(json, NULL, loop->t_nol);
  pm_json *links = pm_put_array(json, NULL);
  PM_EACH(link, loop->links)
    pm_put_numbers(links, NULL,
                   (double[]){pm_stored_value(link->load_bytes + link->store_bytes), link->cycles},
                   2);
  pm_put_numbers(json, NULL, loop->by_level.at, loop->by_level.count);
  pm_put_numbers(json, NULL, loop->penalties.at, loop->penalties.count);
  pm_put_number(json, NULL, loop->saturation_cores);
}

static void put_sizes(pm_json *json, const pm_prediction *loop) {
  pm_json *sizes = pm_put_array(json, NULL);
  PM_EACH(size, loop->sizes) {
    pm_json *item = pm_put_array(sizes, NULL);
    pm_put_string(item, NULL, size->name);
    pm_put_number(item, NULL, size->value);
    pm_put_string(item, NULL, pm_origin_names[size->origin]);
  }
  pm_json *thresholds = pm_put_array(json, NULL);
  PM_EACH(threshold, loop->thresholds) {
    pm_json *item = pm_put_array(thresholds, NULL);
    pm_put_string(item, NULL, threshold->symbol);
    pm_put_string(item, NULL, threshold->footprint);
    pm_put_bool(item, NULL, threshold->whole);
    pm_put_numbers(item, NULL, threshold->holds_up_to.at, threshold->holds_up_to.count);
  }
}

/* Returns the number of loops that are left without a curve over a size. */
static uint32_t derive_nest(page *p, const pm_rows *rows, pm_nest_rows *nest, bool thorough) {
  pm_arena scratch = pm_arena_scratch(p->arena);
  pm_explained *subject = &nest->subject;
  pm_start_explaining(&scratch, subject,
                      pm_studies_of_row(&scratch, &rows->at[*nest->positions.at]), NULL);
  pm_explain(&scratch, subject);
  pm_sweep_cores(&scratch, subject);
  uint32_t left_out = pm_sweep_telling_sizes(&scratch, subject, thorough);
  for (uint32_t i = 0; i < subject->loops.count; i++) {
    const pm_row *row = &rows->at[nest->positions.at[i]];
    if (row->alone) /* the curves are without its callees */
      subject->loops.at[i].by_cores = subject->loops.at[i].by_size = (pm_curve){0};
    pm_derivation d = {&scratch, row, pm_rate_for(PM_CYCLES_PER_ITERATION, row->loop, row->cpu),
                       .found = &subject->loops.at[i]};
    pm_text text = {.arena = &scratch};
    pm_json *json = pm_json_start(&text, PM_JSON_DIGITS);
    pm_put_derivation(json, &d);
    pm_put_bool(json, "parallel", d.found->steps.parallel);
    pm_json_end();
    p->derivations[row - rows->at] = pm_copy_string(p->arena, text.bytes);
  }
  pm_arena_release(&scratch);
  return left_out;
}

static void derive(page *p, const pm_rows *rows, bool thorough) {
  pm_rows_by_nest groups = {.arena = p->arena, .rows = rows->at};
  for (uint32_t i = 0, derived = 0; i < rows->count && (thorough || derived < MAX_DERIVED); i++)
    if (rows->at[i].advice && pm_derivable_p(&rows->at[i])) {
      pm_group_row(&groups, i);
      derived++;
    }
  p->derivations = PM_NEW(p->arena, const char *, rows->count);
  uint32_t left_out = 0;
  PM_EACH(nest, groups.nests)
    left_out += derive_nest(p, rows, nest, thorough);
  if (left_out)
    pm_report("note: %u loops, in nests with many sizes, have no chart against size; --thorough "
              "takes longer",
              left_out);
}

static void put_offload(pm_arena *arena, pm_json *json, const pm_offload_verdict *verdict) {
  pm_put_string(json, "name", verdict->gpu);
  pm_put_string(json, "remark", pm_offload_remark(arena, verdict));
  if (verdict->reason)
    return;
  pm_put_number(json, "speedup", pm_stored_value(pm_offload_speedup(verdict)));
  pm_put_numbers(
      json, "seconds",
      (double[]){verdict->cpu_seconds, verdict->kernel_seconds, verdict->transfer_seconds}, 3);
  pm_put_number(json, "cores", verdict->cpu_cores);
  pm_put_string(json, "block", pm_shape_text(arena, verdict->block.at, verdict->block.count));
  pm_put_string(json, "cells", pm_shape_text(arena, verdict->cells.at, verdict->cells.count));
  pm_put_number(json, "depth", verdict->depth);
  pm_strings storage = {0};
  PM_EACH(choice, verdict->storage)
    PM_PUSH_FORMAT(arena, storage, "%s: %s", choice->array, choice->strategy);
  pm_put_strings(json, "storage", storage);
}

/* That of a loop which is not reached is empty. */
static void put_part(pm_json *json, const pm_part *part) {
  const double figures[] = {pm_stored_value(part->share), pm_stored_value(part->own_share),
                            part->entries, part->iterations};
  if (part->reach == PM_UNFOLLOWED)
    pm_put_literal(json, NULL, NULL);
  else
    pm_put_numbers(json, NULL, figures, part->reach == PM_REACHED ? PM_COUNT_OF(figures) : 0);
}

static void put_loop(page *p, pm_json *json, const pm_row *row, const char *derivation) {
  const pm_measured *measured = &row->measured;
  put_place(p, json, row);
  put_verdict(p, json, row);
  put_terms(json, row->loop);
  put_sizes(json, row->loop);
  pm_put_number(json, NULL, measured->known ? pm_stored_value(measured->share) : NAN);
  pm_put_number(json, NULL, measured->known ? pm_stored_value(measured->own_share) : NAN);
  put_part(json, &row->part);
  pm_put_advice(json, NULL, row);
  pm_put_standing(json, false, row->standing);
  pm_json *gpu = pm_put_object_if(json, NULL, row->loop->offload.count);
  if (gpu)
    put_offload(p->arena, gpu, row->loop->offload.at);
  pm_put_literal(json, NULL, derivation);
}

static void put_machine(pm_json *json, const pm_row *row) {
  pm_put_string(json, "name", row->machine);
  pm_put_string(json, "provenance", pm_provenance_name(pm_machine_provenance(row->loop)));
  if (!row->cpu)
    return;
  pm_put_string(json, "description", row->cpu->description);
  pm_put_string(json, "overlap",
                pm_overlap_of(row->cpu, row->inputs->traffic == PM_TRAFFIC_LC)->text);
  pm_put_number(json, "hertz", row->cpu->clock_hertz);
  pm_put_number(json, "flopsPerCycle", row->cpu->flops_per_cycle);
  pm_put_number(json, "coresPerDomain", row->cpu->cores_per_domain);
  pm_json *bandwidths = pm_put_array(json, "bandwidths");
  for (uint32_t level = 0; level <= pm_cache_count(row->cpu); level++)
    pm_put_number(bandwidths, NULL, pm_roof_bandwidth(row->cpu, level));
}

static void put_file(pm_arena *arena, pm_json *json, const pm_source *source, const bool *shown) {
  pm_put_string(json, "path", source->file);
  pm_json *lines = pm_put_object(json, "lines");
  for (uint32_t line = 1; line <= source->lines.count; line++)
    if (shown[line])
      pm_put_string(lines, pm_format(arena, "%u", line), source->lines.at[line - 1]);
}

void pm_add_page_data(pm_text *out, const pm_command *command, const pm_listing *listing) {
  page p = {.arena = command->arena, .sources = {command}};
  const pm_rows *rows = &listing->rows;
  pm_complete_rows(p.arena, rows);
  derive(&p, rows, pm_option_value(command, "thorough"));
  for (uint32_t i = 0; i < rows->count; i++)
    pm_map_set(p.arena, &p.positions, (uintptr_t)rows->at[i].loop, i + 1);
  pm_json *json = pm_json_start(out, PM_JSON_DIGITS);
  pm_put_string(json, "version", PM_VERSION);
  pm_put_strings(json, "binaries", command->operands);
  pm_put_number(json, "profiledShare", listing->profiled ? listing->profiled_share : NAN);
  pm_json *run = pm_put_object_if(json, "run", listing->run);
  if (run) {
    const char *recorded = pm_recorded_text(command, true);
    const char *text = pm_run_text(p.arena, listing->run);
    pm_put_string(run, "text", recorded ? pm_format(p.arena, "%s %s.", text, recorded) : text);
    pm_put_number(run, "seconds", listing->run->seconds);
    const pm_port *port = pm_port_whole(p.arena, &listing->whole, listing->run);
    pm_put_string(run, "portTitle", port ? pm_port_headline(p.arena, listing->run, port) : NULL);
    pm_put_string(run, "portText",
                  port && port->moved.count ? pm_port_parts_text(p.arena, port) : NULL);
    pm_put_port(p.arena, run, listing->run, port);
  }
  pm_put_names(json, "assumptions", UINT32_MAX, pm_assumption_texts, PM_ASSUMPTIONS);
  pm_put_names(json, "penalties", UINT32_MAX, pm_penalty_names, PM_PENALTIES);
  pm_put_string(json, "columns", COLUMNS);
  pm_json *loops = pm_put_array(json, "loops");
  for (uint32_t i = 0; i < rows->count; i++)
    put_loop(&p, pm_put_array(loops, NULL), &rows->at[i], p.derivations[i]);
  pm_json *machines = pm_put_array(json, "machines");
  PM_EACH(row, p.machines)
    put_machine(pm_put_object(machines, NULL), *row);
  pm_json *files = pm_put_array(json, "files");
  for (uint32_t file = 0; file < p.shown.count; file++)
    put_file(p.arena, pm_put_object(files, NULL), &p.sources.files.at[file], p.shown.at[file]);
  pm_json_end();
}
