/* perfmodel show --format json.  doc/show.md describes the keys. */
#include "tool/show/show.h"
#include "tool/binary/symbols.h"
#include "tool/loops/standing.h"
#include "tool/loops/totals.h"

#include "base/number.h"
#include "result/kinds.h"

#include <math.h>

static void put_identity(pm_arena *arena, pm_json *out, const pm_row *row) {
  const pm_prediction *loop = row->loop;
  pm_put_string(out, "file", loop->place.file);
  pm_put_number(out, "line", loop->place.line);
  pm_put_number(out, "column", loop->place.column);
  pm_put_string(out, "function", pm_demangle(arena, loop->place.function, false));
  pm_put_string(out, "signature", pm_demangle(arena, loop->place.function, true));
  pm_json *inlined_into = pm_put_array(out, "inlined_into");
  PM_EACH(frame, loop->place.inlined_into)
    pm_put_string(inlined_into, NULL, pm_demangle(arena, frame->function, false));
  pm_put_number(out, "depth", loop->depth);
  pm_put_bool(out, "innermost", !loop->outer);
  pm_put_string(out, "directive", loop->directive);
  pm_put_string(out, "machine", row->machine);
  pm_put_string(out, "machine_provenance", pm_provenance_name(pm_machine_provenance(row->loop)));
  pm_put_number(out, "cores", loop->cores ? loop->cores : 1);
  pm_put_number(out, "ranks", loop->ranks ? loop->ranks : 1);
  pm_put_string(out, "status", pm_status_names[loop->status]);
  pm_put_string(out, "reason", loop->reason);
}

void pm_put_names(pm_json *out, const char *key, uint32_t bits, const char *const *names,
                  int count) {
  pm_json *list = pm_put_array(out, key);
  for (int bit = 0; bit < count; bit++)
    if (bits >> bit & 1)
      pm_put_string(list, NULL, names[bit]);
}

static void put_work(pm_arena *arena, pm_json *out, const pm_prediction *loop) {
  pm_put_number(out, "trip_count", loop->trip_count);
  pm_put_number(out, "iterations_per_pass", loop->iterations_per_pass);
  pm_put_strings(out, "optimisations", pm_transform_names(arena, loop));
  pm_put_number(out, "nest_seconds", loop->nest_seconds);
  pm_put_number(out, "flops_per_iteration", loop->flops);
  pm_put_number(out, "executed_flops_per_iteration", loop->executed_flops);
  pm_json *accesses = pm_put_array(out, "accesses");
  PM_EACH(stream, loop->accesses) {
    pm_json *item = pm_put_object(accesses, NULL);
    pm_put_string(item, "array", stream->array);
    pm_put_bool(item, "write", stream->write);
    pm_put_number(item, "element_bytes", stream->element_bytes);
    pm_put_number(item, "stride_bytes", stream->stride_bytes);
    if (stream->stride)
      pm_put_string(item, "stride", stream->stride);
  }
}

static void put_verdict(pm_arena *arena, pm_json *out, const pm_prediction *loop) {
  bool timed = loop->status != PM_SKIPPED;
  pm_put_number(out, "cycles_per_iteration", loop->cycles);
  if (timed)
    pm_put_numbers(out, "range", loop->range, PM_COUNT_OF(loop->range));
  else
    pm_put_literal(out, "range", NULL);
  pm_put_string(out, "confidence", timed ? pm_confidence_names[loop->confidence] : NULL);
  pm_put_strings(out, "confidence_reasons", pm_doubts(arena, loop));
  pm_put_string(out, "kind", timed ? pm_loop_kind_names[pm_loop_kind_of(loop)] : NULL);
  pm_put_bool(out, "estimated_machine", loop->assumptions & PM_ASSUMES_ESTIMATES);
  pm_put_string(out, "bound", timed ? pm_bottleneck_names[loop->bound] : NULL);
}

static void put_thresholds(pm_json *out, const pm_prediction *loop) {
  pm_json *thresholds = pm_put_array(out, "thresholds");
  for (uint32_t level = 0; level < loop->links.count; level++)
    PM_EACH(threshold, loop->thresholds) {
      if (level >= threshold->holds_up_to.count || isnan(threshold->holds_up_to.at[level]))
        continue;
      pm_json *item = pm_put_object(thresholds, NULL);
      pm_put_string(item, "level", pm_level_name(level, loop->links.count));
      pm_put_string(item, "symbol", threshold->symbol);
      pm_put_number(item, "holds_up_to", threshold->holds_up_to.at[level]);
      pm_put_string(item, "kind", threshold->whole ? "whole" : "layer");
      pm_put_string(item, "footprint_bytes", threshold->footprint);
    }
}

static void put_ecm(pm_arena *arena, pm_json *out, const pm_prediction *loop) {
  uint32_t caches = loop->links.count;
  pm_put_number(out, "t_ol", loop->t_ol);
  pm_put_number(out, "t_nol", loop->t_nol);
  pm_put_number(out, "saturation_cores", loop->saturation_cores);
  pm_json *links = pm_put_array(out, "links");
  for (uint32_t level = 0; level < caches; level++) {
    pm_json *item = pm_put_object(links, NULL);
    pm_put_string(item, "name", pm_link_name(arena, level, caches));
    pm_put_number(item, "load_bytes", loop->links.at[level].load_bytes);
    pm_put_number(item, "store_bytes", loop->links.at[level].store_bytes);
    pm_put_number(item, "cycles", loop->links.at[level].cycles);
  }
  pm_json *penalties = pm_put_array(out, "penalties");
  for (uint32_t kind = 0; kind < loop->penalties.count && kind < PM_PENALTIES; kind++)
    if (loop->penalties.at[kind] != 0) {
      pm_json *item = pm_put_object(penalties, NULL);
      pm_put_string(item, "name", pm_penalty_names[kind]);
      pm_put_number(item, "cycles", loop->penalties.at[kind]);
    }
  pm_put_names(out, "traffic_refinements", loop->refinements, pm_refinement_names, PM_REFINEMENTS);
  pm_json *by_level = pm_put_object(out, "by_level");
  for (uint32_t level = 0; level <= caches; level++)
    pm_put_number(by_level, pm_level_name(level, caches), loop->by_level.at[level]);
}

static void put_roofline(pm_json *out, const pm_prediction *loop) {
  pm_put_number(out, "cycles_per_iteration", pm_roofline_cycles(loop));
  pm_put_number(out, "flops_per_byte", pm_stored_value(loop->flops / pm_memory_bytes(loop)));
  pm_json *roofs = pm_put_object(out, "roofs");
  for (uint32_t roof = 0; roof < loop->roofs.count; roof++)
    pm_put_number(roofs, roof ? pm_level_name(roof - 1, loop->links.count) : "core",
                  loop->roofs.at[roof]);
}

static void put_measured(pm_json *out, const pm_row *row) {
  const pm_measured *measured = &row->measured;
  pm_put_number(out, "samples", measured->samples);
  pm_put_number(out, "share", pm_stored_value(measured->share));
  pm_put_number(out, "seconds", pm_stored_value(measured->seconds));
  pm_put_number(out, "own_samples", measured->own_samples);
  pm_put_number(out, "own_share", pm_stored_value(measured->own_share));
  pm_put_number(out, "possible_saving", pm_stored_value(pm_possible_saving(row)));
}

static void put_part(pm_json *out, const pm_part *part) {
  pm_put_bool(out, "reached", part->reach == PM_REACHED);
  pm_put_number(out, "entries", part->entries);
  pm_put_number(out, "iterations", part->iterations);
  pm_put_number(out, "seconds", pm_stored_value(part->seconds));
  pm_put_number(out, "own_seconds", pm_stored_value(part->own_seconds));
  pm_put_number(out, "share", pm_stored_value(part->share));
  pm_put_number(out, "own_share", pm_stored_value(part->own_share));
}

pm_json *pm_put_offload(pm_json *out, const pm_offload_verdict *verdict) {
  pm_put_string(out, "gpu", verdict->gpu);
  pm_put_string(out, "gpu_provenance", pm_provenance_name(verdict->provenance));
  pm_put_string(out, "reason", verdict->reason);
  pm_put_string(out, "conditions", verdict->conditions);
  pm_put_string(out, "parallelism", verdict->parallelism);
  pm_put_number(out, "kernel_seconds", verdict->kernel_seconds);
  pm_put_number(out, "transfer_seconds", verdict->transfer_seconds);
  pm_put_number(out, "cpu_seconds", verdict->cpu_seconds);
  pm_put_number(out, "cpu_cores", verdict->reason ? NAN : (double)verdict->cpu_cores);
  pm_put_number(out, "speedup", pm_offload_speedup(verdict));
  pm_put_string(out, "bound", verdict->bound);
  pm_put_string(out, "limiter", pm_offload_limiter(verdict));
  pm_put_bool(out, "assumed_sizes", verdict->flags & PM_VERDICT_ASSUMED);
  pm_json *break_even = pm_put_object(out, "break_even");
  pm_put_number(break_even, "steps", verdict->break_even_steps);
  return break_even;
}

static void put_offload(pm_json *out, const pm_offload_verdict *verdict) {
  pm_put_offload(out, verdict);
  pm_put_plan(out, verdict);
  if (verdict->reason)
    return;
  pm_json *stencil = pm_put_object_if(out, "stencil", verdict->stencil);
  if (stencil)
    pm_put_string(stencil, "description", verdict->stencil);
}

void pm_put_advice(pm_json *out, const char *key, const pm_row *row) {
  if (!row->advice) {
    pm_put_literal(out, key, NULL);
    return;
  }
  pm_json *list = pm_put_array(out, key);
  PM_EACH(advice, *row->advice) {
    pm_json *item = pm_put_object(list, NULL);
    pm_put_string(item, "id", pm_advice_names[advice->id].id);
    pm_put_number(item, "speedup", advice->speedup);
    pm_put_numbers(item, "range", advice->range, PM_COUNT_OF(advice->range));
    pm_put_string(item, "text", advice->text);
    pm_put_bool(item, "attained", advice->attained);
  }
}

void pm_put_row(pm_arena *arena, pm_json *out, const pm_row *row) {
  const pm_prediction *loop = row->loop;
  bool timed = loop->status != PM_SKIPPED;
  pm_json *part;
  put_identity(arena, out, row);
  pm_put_sizes(out, loop->sizes.at, loop->sizes.count);
  pm_put_names(out, "assumptions", loop->assumptions, pm_assumption_texts, PM_ASSUMPTIONS);
  put_work(arena, out, loop);
  put_verdict(arena, out, loop);
  if ((part = pm_put_object_if(out, "saturated", timed && !row->alone))) {
    pm_put_number(part, "cycles_per_iteration", pm_saturated_cycles(loop));
    pm_put_string(part, "bound", pm_bottleneck_names[pm_saturated_bound(loop)]);
  }
  put_thresholds(out, loop);
  if ((part = pm_put_object_if(out, "memory_bound_above", loop->scaled))) {
    pm_put_string(part, "sizes", loop->scaled);
    pm_put_number(part, "value", loop->memory_above);
  }
  if ((part = pm_put_object_if(out, "ecm", timed)))
    put_ecm(arena, part, loop);
  if ((part = pm_put_object_if(out, "roofline", timed)))
    put_roofline(part, loop);
  if ((part = pm_put_object_if(out, "measured", row->measured.known)))
    put_measured(part, row);
  if ((part = pm_put_object_if(out, "program", row->part.reach != PM_UNFOLLOWED)))
    put_part(part, &row->part);
  if ((part = pm_put_object_if(out, "offload", loop->offload.count)))
    put_offload(part, loop->offload.at);
  pm_put_advice(out, "advice", row);
  pm_put_standing(out, true, row->standing);
}

void pm_put_run(pm_arena *arena, const pm_program_time *run) {
  pm_json *total = pm_put_object_if(pm_json_root(), "program", run);
  if (total)
    pm_put_total(arena, total, run);
}

void pm_print_json(pm_arena *arena, const pm_listing *listing) {
  pm_complete_rows(arena, &listing->rows);
  pm_json *list = pm_json_start_list("loops");
  PM_EACH(row, listing->rows)
    pm_put_row(arena, pm_put_object(list, NULL), row);
  pm_put_run(arena, listing->run);
  pm_json_end();
}
