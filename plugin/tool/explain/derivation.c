#include "tool/explain/derivation.h"

#include "base/number.h"

/* A level that serves less than this share of a reference is not named. */
static const double least_share = 0.05;

bool pm_derivable_p(const pm_row *row) {
  return row->nest && !row->nest->skipped && row->loop->status != PM_SKIPPED &&
         row->loop->links.count == pm_cache_count(row->cpu);
}

void pm_group_row(pm_rows_by_nest *groups, uint32_t position) {
  const pm_row *row = &groups->rows[position];
  uint64_t key = (uintptr_t)row->nest;
  if (!PM_FIND(groups->nests, key))
    PM_INSERT(groups->arena, groups->nests, key)->subject =
        (pm_explained){.function = &row->stored->record.facts,
                       .nest = row->nest,
                       .machine = row->cpu,
                       .inputs = row->inputs};
  pm_nest_rows *own = PM_FIND(groups->nests, key);
  *PM_PUSH(groups->arena, own->positions) = position;
  *PM_PUSH(groups->arena, own->subject.loops) =
      (pm_explained_loop){.index = row->index, .prediction = pm_loop_alone(row)};
}

pm_rate pm_rate_at(const pm_derivation *d, const pm_curve_point *point) {
  pm_rate rate = d->rate;
  rate.flops_per_iteration = point->flops;
  return rate;
}

const char *pm_servers_text(const pm_derivation *d, const pm_served_access *access) {
  uint32_t caches = d->row->loop->links.count;
  uint32_t named = 0;
  pm_text text = {.arena = d->arena};
  for (uint32_t level = 0; level <= caches; level++)
    named += access->served[level] >= least_share;
  for (uint32_t level = 0; level <= caches; level++) {
    if (!(access->served[level] >= least_share))
      continue;
    pm_text_separate(&text, ", ");
    pm_text_add(&text, pm_level_name(level, caches));
    if (named > 1)
      pm_text_format(&text, " %.0f%%", 100 * access->served[level]);
  }
  return pm_text_string(&text);
}

static void put_accesses(pm_json *json, const pm_derivation *d) {
  pm_json *references = pm_put_array(json, "references");
  PM_EACH(access, d->found->steps.accesses) {
    pm_json *item = pm_put_object(references, NULL);
    pm_put_string(item, "text", access->text);
    pm_put_number(item, "line", access->line);
    pm_put_bool(item, "write", access->write);
    pm_put_string(item, "stride_class", pm_stride_class_names[access->stride_class]);
    pm_put_number(item, "stride_bytes", access->stride_bytes);
    pm_put_string(item, "served_by", pm_servers_text(d, access));
  }
}

static void put_pass(pm_json *json, const pm_pass *pass) {
  pm_json *instructions = pm_put_array(json, "instructions");
  PM_EACH(insn, pass->insns) {
    pm_json *item = pm_put_object(instructions, NULL);
    pm_put_string(item, "form", insn->form);
    pm_put_string(item, "ports", insn->ports);
    pm_put_number(item, "runs", pm_stored_value(insn->weight));
    pm_put_number(item, "latency", pm_stored_value(insn->latency_cycles));
    pm_put_bool(item, "critical", insn->critical);
  }
  pm_json *port_pressure = pm_put_array(json, "port_pressure");
  PM_EACH(load, pass->ports) {
    pm_json *item = pm_put_object(port_pressure, NULL);
    pm_put_string(item, "ports", load->ports);
    pm_put_number(item, "cycles", pm_stored_value(load->cycles));
  }
  pm_put_number(json, "chain_cycles", pm_stored_value(pass->time.chain));
}

static void put_curve(pm_json *json, const char *key, const pm_derivation *d,
                      const pm_curve *curve) {
  json = pm_put_object_if(json, key, curve->name);
  if (!json)
    return;
  pm_put_string(json, "name", curve->name);
  pm_json *points = pm_put_array(json, "points");
  PM_EACH(point, curve->points) {
    pm_rate rate = pm_rate_at(d, point);
    pm_json *item = pm_put_array(points, NULL);
    pm_put_number(item, NULL, point->at);
    pm_put_number(item, NULL, pm_stored_value(pm_convert_rate(&rate, point->cycles)));
    pm_put_string(item, NULL, pm_bottleneck_names[point->bound]);
  }
}

void pm_put_derivation(pm_json *json, const pm_derivation *d) {
  pm_put_string(json, "unit", pm_rate_names[d->rate.unit]);
  pm_put_number(json, "prediction",
                pm_stored_value(pm_convert_rate(&d->rate, d->row->loop->cycles)));
  put_accesses(json, d);
  put_pass(json, &d->found->steps.pass);
  put_curve(json, "scaling", d, &d->found->by_cores);
  put_curve(json, "sweep", d, &d->found->by_size);
}
