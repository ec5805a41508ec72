/* perfmodel show --format json.  doc/show.md describes the keys. */
#include "tool/common/json_text.h"
#include "tool/show/show.h"
#include "tool/binary/symbols.h"

#include "base/number.h"

#include <math.h>

static void put_identity(pm_text *out, const pm_row *row) {
  const pm_prediction *loop = row->loop;
  pm_put_string(out, "file", loop->place.file);
  pm_put_number(out, "line", loop->place.line);
  pm_put_number(out, "column", loop->place.column);
  pm_put_string(out, "function", pm_demangle(out->arena, loop->place.function, false));
  pm_put_string(out, "signature", pm_demangle(out->arena, loop->place.function, true));
  pm_put_open(out, "inlined_into", '[');
  PM_EACH(frame, loop->place.inlined_into)
    pm_put_string(out, NULL, pm_demangle(out->arena, frame->function, false));
  pm_put_close(out, ']');
  pm_put_number(out, "depth", loop->depth);
  pm_put_bool(out, "innermost", !loop->outer);
  pm_put_string(out, "directive", loop->directive);
  pm_put_string(out, "machine", row->machine);
  pm_put_number(out, "cores", loop->cores ? loop->cores : 1);
  pm_put_number(out, "ranks", loop->ranks ? loop->ranks : 1);
  pm_put_string(out, "status", pm_status_names[loop->status]);
  pm_put_string(out, "reason", loop->reason);
}

/* Lists those of the COUNT NAMES whose bit is set in BITS. */
static void put_flags(pm_text *out, const char *key, uint32_t bits, const char *const *names,
                      int count) {
  pm_put_open(out, key, '[');
  for (int bit = 0; bit < count; bit++)
    if (bits >> bit & 1)
      pm_put_string(out, NULL, names[bit]);
  pm_put_close(out, ']');
}

static void put_inputs(pm_text *out, const pm_prediction *loop) {
  pm_put_open(out, "sizes", '[');
  PM_EACH(size, loop->sizes) {
    pm_put_open(out, NULL, '{');
    pm_put_string(out, "name", size->name);
    pm_put_number(out, "value", size->value);
    pm_put_string(out, "origin", pm_origin_names[size->origin]);
    pm_put_close(out, '}');
  }
  pm_put_close(out, ']');
  put_flags(out, "assumptions", loop->assumptions, pm_assumption_texts, PM_ASSUMPTIONS);
}

static void put_work(pm_text *out, const pm_prediction *loop) {
  pm_put_number(out, "trip_count", loop->trip_count);
  pm_put_number(out, "iterations_per_pass", loop->iterations_per_pass);
  pm_put_strings(out, "optimisations", pm_transform_names(out->arena, loop));
  pm_put_number(out, "nest_seconds", loop->nest_seconds);
  pm_put_number(out, "flops_per_iteration", loop->flops);
  pm_put_number(out, "executed_flops_per_iteration", loop->executed_flops);
  pm_put_open(out, "accesses", '[');
  PM_EACH(stream, loop->accesses) {
    pm_put_open(out, NULL, '{');
    pm_put_string(out, "array", stream->array);
    pm_put_bool(out, "write", stream->write);
    pm_put_number(out, "element_bytes", stream->element_bytes);
    pm_put_number(out, "stride_bytes", stream->stride_bytes);
    if (stream->stride)
      pm_put_string(out, "stride", stream->stride);
    pm_put_close(out, '}');
  }
  pm_put_close(out, ']');
}

static void put_verdict(pm_text *out, const pm_prediction *loop) {
  bool timed = loop->status != PM_SKIPPED;
  pm_put_number(out, "cycles_per_iteration", loop->cycles);
  if (timed)
    pm_put_numbers(out, "range", loop->range, PM_COUNT_OF(loop->range));
  else
    pm_put_null(out, "range");
  pm_put_string(out, "confidence", timed ? pm_confidence_names[loop->confidence] : NULL);
  pm_put_strings(out, "confidence_reasons", pm_doubts(out->arena, loop));
  pm_put_string(out, "bound", timed ? pm_bottleneck_names[loop->bound] : NULL);
}

static void put_thresholds(pm_text *out, const pm_prediction *loop) {
  pm_put_open(out, "thresholds", '[');
  for (uint32_t level = 0; level < loop->links.count; level++)
    PM_EACH(threshold, loop->thresholds) {
      if (level >= threshold->holds_up_to.count || isnan(threshold->holds_up_to.at[level]))
        continue;
      pm_put_open(out, NULL, '{');
      pm_put_string(out, "level", pm_level_name(level, loop->links.count));
      pm_put_string(out, "symbol", threshold->symbol);
      pm_put_number(out, "holds_up_to", threshold->holds_up_to.at[level]);
      pm_put_string(out, "kind", threshold->whole ? "whole" : "layer");
      pm_put_string(out, "footprint_bytes", threshold->footprint);
      pm_put_close(out, '}');
    }
  pm_put_close(out, ']');
}

static void put_saturated(pm_text *out, const pm_row *row) {
  pm_put_number(out, "cycles_per_iteration", pm_saturated_cycles(row->loop));
  pm_put_string(out, "bound", pm_bottleneck_names[pm_saturated_bound(row->loop)]);
}

static void put_turn(pm_text *out, const pm_row *row) {
  pm_put_string(out, "sizes", row->loop->scaled);
  pm_put_number(out, "value", row->loop->memory_above);
}

static void put_ecm(pm_text *out, const pm_row *row) {
  const pm_prediction *loop = row->loop;
  uint32_t caches = loop->links.count;
  pm_put_number(out, "t_ol", loop->t_ol);
  pm_put_number(out, "t_nol", loop->t_nol);
  pm_put_number(out, "saturation_cores", loop->saturation_cores);
  pm_put_open(out, "links", '[');
  for (uint32_t level = 0; level < caches; level++) {
    pm_put_open(out, NULL, '{');
    pm_put_string(out, "name", pm_link_name(out->arena, level, caches));
    pm_put_number(out, "load_bytes", loop->links.at[level].load_bytes);
    pm_put_number(out, "store_bytes", loop->links.at[level].store_bytes);
    pm_put_number(out, "cycles", loop->links.at[level].cycles);
    pm_put_close(out, '}');
  }
  pm_put_close(out, ']');
  pm_put_open(out, "penalties", '[');
  for (uint32_t kind = 0; kind < loop->penalties.count && kind < PM_PENALTIES; kind++)
    if (loop->penalties.at[kind] != 0) {
      pm_put_open(out, NULL, '{');
      pm_put_string(out, "name", pm_penalty_names[kind]);
      pm_put_number(out, "cycles", loop->penalties.at[kind]);
      pm_put_close(out, '}');
    }
  pm_put_close(out, ']');
  put_flags(out, "traffic_refinements", loop->refinements, pm_refinement_names, PM_REFINEMENTS);
  pm_put_open(out, "by_level", '{');
  for (uint32_t level = 0; level <= caches; level++)
    pm_put_number(out, pm_level_name(level, caches), loop->by_level.at[level]);
  pm_put_close(out, '}');
}

static void put_roofline(pm_text *out, const pm_row *row) {
  const pm_prediction *loop = row->loop;
  pm_put_number(out, "cycles_per_iteration", pm_roofline_cycles(loop));
  pm_put_number(out, "flops_per_byte", pm_stored_value(loop->flops / pm_memory_bytes(loop)));
  pm_put_open(out, "roofs", '{');
  for (uint32_t roof = 0; roof < loop->roofs.count; roof++)
    pm_put_number(out, roof ? pm_level_name(roof - 1, loop->links.count) : "core",
                  loop->roofs.at[roof]);
  pm_put_close(out, '}');
}

static void put_measured(pm_text *out, const pm_row *row) {
  const pm_measured *measured = &row->measured;
  pm_put_number(out, "samples", measured->samples);
  pm_put_number(out, "share", pm_stored_value(measured->share));
  pm_put_number(out, "seconds", pm_stored_value(measured->seconds));
  pm_put_number(out, "own_samples", measured->own_samples);
  pm_put_number(out, "own_share", pm_stored_value(measured->own_share));
  pm_put_number(out, "possible_saving", pm_stored_value(pm_possible_saving(row)));
}

void pm_put_advice(pm_text *out, const char *key, const pm_row *row) {
  if (!row->advice) {
    pm_put_null(out, key);
    return;
  }
  pm_put_open(out, key, '[');
  PM_EACH(advice, *row->advice) {
    pm_put_open(out, NULL, '{');
    pm_put_string(out, "id", pm_advice_names[advice->id].id);
    pm_put_number(out, "speedup", advice->speedup);
    pm_put_string(out, "text", advice->text);
    pm_put_bool(out, "attained", advice->attained);
    pm_put_close(out, '}');
  }
  pm_put_close(out, ']');
}

/* Adds an object with the keys of FILL if it is PRESENT, and else null. */
static void put_part(pm_text *out, const char *key, const pm_row *row, bool present,
                     void (*fill)(pm_text *, const pm_row *)) {
  if (!present) {
    pm_put_null(out, key);
    return;
  }
  pm_put_open(out, key, '{');
  fill(out, row);
  pm_put_close(out, '}');
}

void pm_put_row(pm_text *json, const pm_row *row) {
  const pm_prediction *loop = row->loop;
  bool timed = loop->status != PM_SKIPPED;
  put_identity(json, row);
  put_inputs(json, loop);
  put_work(json, loop);
  put_verdict(json, loop);
  put_part(json, "saturated", row, timed, put_saturated);
  put_thresholds(json, loop);
  put_part(json, "memory_bound_above", row, loop->scaled, put_turn);
  put_part(json, "ecm", row, timed, put_ecm);
  put_part(json, "roofline", row, timed, put_roofline);
  put_part(json, "measured", row, row->measured.known, put_measured);
  pm_put_tree(json, "offload",
              loop->offload.count ? pm_verdict_json(loop->offload.at) : json_null());
  pm_put_advice(json, "advice", row);
}

void pm_print_json(pm_arena *arena, const pm_listing *listing) {
  pm_text json = {.arena = arena};
  pm_json_begin("loops");
  PM_EACH(row, listing->rows) {
    json.size = 0;
    put_part(&json, NULL, row, true, pm_put_row);
    fputs(row == listing->rows.at ? "\n" : ",\n", stdout);
    fputs(json.bytes, stdout);
  }
  pm_json_end();
}
