/* The answer of `perfmodel gpu` as JSON.  doc/gpu.md lists the keys. */
#include "tool/gpu/gpu.h"

#include "tool/show/show.h"

#include <math.h>
#include <stdio.h>

static void set(json_t *object, const char *key, json_t *value) {
  json_object_set_new(object, key, value);
}

static void set_number(json_t *object, const char *key, double value) {
  set(object, key, pm_json_number(value));
}

static void set_string(json_t *object, const char *key, const char *value) {
  set(object, key, pm_json_string(value));
}

static json_t *new_item(json_t *list) {
  json_t *item = json_object();
  json_array_append_new(list, item);
  return item;
}

static json_t *new_list(json_t *object, const char *key) {
  json_t *list = json_array();
  set(object, key, list);
  return list;
}

static void set_strings(json_t *object, const char *key, pm_strings strings) {
  json_t *list = new_list(object, key);
  PM_EACH(string, strings)
    json_array_append_new(list, pm_json_string(*string));
}

static json_t *triple(double x, double y, double z) {
  return json_pack("[ooo]", pm_json_number(x), pm_json_number(y), pm_json_number(z));
}

static void set_traffic(json_t *object, const pm_gpu_traffic *traffic) {
  set_number(object, "l1_load_bytes", traffic ? round(traffic->l1_load_bytes) : NAN);
  set_number(object, "l1_store_bytes", traffic ? round(traffic->l1_store_bytes) : NAN);
  set_number(object, "l2_load_bytes", traffic ? round(traffic->l2_load_bytes) : NAN);
  set_number(object, "l2_store_bytes", traffic ? round(traffic->l2_store_bytes) : NAN);
  set_number(object, "dram_load_bytes", traffic ? round(traffic->dram_load_bytes) : NAN);
  set_number(object, "dram_store_bytes", traffic ? round(traffic->dram_store_bytes) : NAN);
}

static json_t *plan_json(const pm_gpu_program *program, const pm_gpu_plan *plan) {
  json_t *out = json_object();
  json_t *storage = json_object();
  set(out, "block", triple(plan->block[0], plan->block[1], plan->block[2]));
  set(out, "cells", triple(plan->cells[0], plan->cells[1], plan->cells[2]));
  set_number(out, "depth", plan->depth);
  set_string(out, "ghost", plan->depth > 1 ? pm_gpu_ghost_names[plan->ghost] : NULL);
  for (uint32_t array = 0; array < program->arrays.count; array++)
    set_string(storage, program->arrays.at[array].name,
               pm_gpu_strategy_names[pm_strategy_in_effect(program, plan, array)]);
  set(out, "storage", storage);
  return out;
}

static void add_plans(json_t *list, const pm_gpu_answer *answer) {
  PM_EACH(listed, answer->plans) {
    json_t *out = plan_json(&answer->offload->parts[0].program, &listed->plan);
    json_array_append_new(list, out);
    if (listed->index >= 0)
      set_number(out, "index", listed->index);
    set_number(out, "kernel_seconds", listed->seconds);
    if (listed->problem) {
      set_string(out, "problem", listed->problem);
      continue;
    }
    set_string(out, "bound", pm_gpu_term_names[listed->bound]);
    set_number(out, "occupancy", listed->occupancy);
    set_number(out, "estimated_registers", listed->registers);
    set_number(out, "shared_bytes", listed->shared_bytes);
    set_traffic(out, &listed->traffic);
  }
}

static void set_estimate(json_t *object, const char *key, const char *range_key,
                         pm_gpu_estimate estimate, double most) {
  set_number(object, key, estimate.mean);
  set(object, range_key,
      isnan(estimate.margin) || isnan(estimate.mean)
          ? json_null()
          : json_pack("[oo]", pm_json_number(fmax(0, estimate.mean - estimate.margin)),
                      pm_json_number(fmin(most, estimate.mean + estimate.margin))));
}

static void add_references(json_t *list, pm_arena *arena, const pm_offload_part *part) {
  const pm_gpu_estimate none = {NAN, NAN};
  PM_EACH(cost, part->cost.references) {
    const pm_gpu_kernel *kernel = &part->program.kernels.at[cost->kernel];
    const pm_gpu_reference *reference = &kernel->references.at[cost->reference];
    json_t *out = new_item(list);
    set_string(out, "array", part->program.arrays.at[reference->array].name);
    set_string(out, "text", pm_reference_label(arena, part, cost));
    set(out, "fills_tile", json_boolean(cost->fills));
    set_number(out, "line", reference->line);
    set_number(out, "kernel_line", kernel->line);
    set(out, "write", json_boolean(reference->writes));
    set(out, "irregular", json_boolean(reference->irregular));
    set_number(out, "element_bytes", reference->bytes);
    set_number(out, "stride_bytes",
               reference->irregular ? NAN : (double)reference->stride_bytes[0]);
    set_number(out, "requests", round(cost->requests));
    set_number(out, "sectors_per_request", cost->sectors);
    set_number(out, "ideal_sectors_per_request", cost->ideal_sectors);
    set_number(out, "l1_cycles_per_request", cost->l1_cycles);
    set_estimate(out, "l1_hit_ratio", "l1_hit_range", reference->writes ? none : cost->l1_hit_ratio,
                 1);
    set_estimate(out, "l2_hit_ratio", "l2_hit_range", reference->writes ? none : cost->l2_hit_ratio,
                 1);
    set_estimate(out, "latency_cycles", "latency_range",
                 reference->writes ? none : cost->latency_cycles, INFINITY);
  }
}

static json_t *operations_json(const pm_gpu_kernel *kernel) {
  static const char *const types[PM_GPU_TYPE_COUNT] = {"int", "fp32", "fp64"};
  static const char *const kinds[PM_GPU_OPERATION_COUNT] = {
      "add", "multiply", "fma", "compare", "divide", "sqrt", "rsqrt", "function", "convert"};
  json_t *out = json_object();
  for (int type = 0; type < PM_GPU_TYPE_COUNT; type++) {
    json_t *counts = json_object();
    for (int kind = 0; kind < PM_GPU_OPERATION_COUNT; kind++) {
      double count = pm_operations_per_cell(kernel, type, kind);
      if (count > 0)
        set_number(counts, kinds[kind], count);
    }
    set(out, types[type], counts);
  }
  return out;
}

static void add_kernels(json_t *list, const pm_offload_part *part) {
  PM_EACH(cost, part->cost.kernels) {
    const pm_gpu_kernel *kernel = &part->program.kernels.at[cost->work.kernel];
    json_t *out = new_item(list);
    json_t *terms = json_object();
    set_number(out, "line", kernel->line);
    set(out, "extents", triple(kernel->extents[0], kernel->extents[1], kernel->extents[2]));
    set(out, "block", triple(cost->work.block[0], cost->work.block[1], cost->work.block[2]));
    set_number(out, "launches", cost->work.launches);
    set_number(out, "seconds", cost->seconds);
    set_string(out, "bound", pm_gpu_term_names[cost->bound]);
    set_number(out, "occupancy", cost->occupancy);
    set_number(out, "registers", cost->registers);
    set_number(out, "shared_bytes", cost->work.shared_bytes);
    set_number(out, "blocks", cost->blocks);
    set_number(out, "waves", cost->waves);
    set(out, "operations_per_cell", operations_json(kernel));
    for (int term = 0; term < PM_GPU_TERM_COUNT; term++)
      set_number(terms, pm_gpu_term_names[term], cost->term_seconds[term]);
    set(out, "term_seconds", terms);
    set_traffic(out, &cost->traffic);
  }
}

static void add_loops(json_t *list, pm_arena *arena, const pm_offload_nest *nest) {
  for (uint32_t loop = nest->loop; nest->analysis && loop < nest->analysis->loops[nest->loop].end;
       loop++) {
    const pm_loop *facts = &nest->nest->loops.at[loop];
    if (facts->flags & PM_LOOP_SYNTHETIC)
      continue;
    pm_loop_role role = pm_role_of_loop(arena, nest, loop);
    json_t *out = new_item(list);
    set_string(out, "file", facts->place.file);
    set_number(out, "line", facts->place.line);
    set_string(out, "variable", role.variable);
    set(out, "parallel", json_boolean(!role.reason));
    set(out, "declared", json_boolean(role.parallelism->declared));
    set_string(out, "role", role.role);
    set_string(out, "reason", role.reason);
    set_strings(out, "reductions", role.reductions);
    set_strings(out, "conditions", role.conditions);
  }
}

static void add_transfers(json_t *list, const pm_offload *offload) {
  PM_EACH(transfer, offload->transfers) {
    json_t *out = new_item(list);
    set_string(out, "array", transfer->array);
    set_number(out, "to_device_bytes", round(transfer->to_device_bytes));
    set_number(out, "to_host_bytes", round(transfer->to_host_bytes));
    set_number(out, "times", transfer->times);
    set_string(out, "origin", transfer->origin);
    set_number(out, "seconds", transfer->seconds);
  }
}

static json_t *stencil_json(const pm_gpu_answer *answer) {
  const pm_offload_part *part = answer->offload->parts;
  if (!answer->verdict.stencil)
    return json_null();
  json_t *out = json_object();
  json_t *halo = new_list(out, "halo");
  set_string(out, "description", answer->verdict.stencil);
  set_number(out, "steps", part->program.steps);
  for (int axis = 0; axis < PM_GPU_AXES; axis++)
    json_array_append_new(halo, json_pack("[ii]", (int)part->program.halo[axis][0],
                                          (int)part->program.halo[axis][1]));
  set_string(out, "depth_reason", answer->depth_reason);
  return out;
}

static void set_explanations(json_t *out, const pm_gpu_answer *answer) {
  const pm_offload_verdict *verdict = &answer->verdict;
  json_t *even = json_object();
  json_t *sizes = json_object();
  json_t *reasons = json_object();
  set_number(even, "steps", verdict->break_even_steps);
  PM_EACH(size, answer->break_even.sizes)
    set_number(sizes, size->name, size->value);
  set(even, "sizes", sizes);
  set(out, "break_even", even);
  set(out, "stencil", stencil_json(answer));
  set_string(out, "not_a_stencil", verdict->stencil ? NULL : pm_why_no_stencil(answer->study));
  for (uint32_t array = 0; array < answer->storage_reasons.count; array++)
    set_string(reasons, answer->offload->parts[0].program.arrays.at[array].name,
               answer->storage_reasons.at[array]);
  set(out, "storage_reasons", reasons);
  set_number(out, "evaluations", answer->offload->parts[0].choice.evaluations);
  set_number(out, "storage_evaluations", answer->offload->parts[0].choice.storage_evaluations);
  set_strings(out, "findings", pm_offload_findings(answer->arena, verdict));
}

void pm_print_gpu_json(const pm_gpu_answer *answer) {
  const pm_offload *offload = answer->offload;
  bool runs = !answer->verdict.reason;
  pm_gpu_traffic traffic = pm_total_traffic(offload);
  json_t *out = json_pack("{si}", "format", PM_JSON_FORMAT);
  json_t *verdict = pm_verdict_json(&answer->verdict);
  json_object_update(out, verdict);
  json_decref(verdict);
  set_string(out, "machine", answer->study->question.cpu->name);
  set_number(out, "occupancy", runs ? offload->parts[0].cost.occupancy : NAN);
  set_traffic(out, runs ? &traffic : NULL);
  set(out, "plan",
      runs ? plan_json(&offload->parts[0].program, &answer->plans.at[0].plan) : json_null());
  set_explanations(out, answer);
  json_t *sizes = new_list(out, "sizes");
  PM_EACH(size, offload->sizes)
    json_array_append_new(sizes, json_pack("{sososs}", "name", pm_json_string(size->name), "value",
                                           pm_json_number(size->value), "origin",
                                           pm_origin_names[size->origin]));
  json_t *loops = new_list(out, "loops");
  PM_EACH(nest, answer->study->region.nests)
    add_loops(loops, answer->arena, nest);
  add_transfers(new_list(out, "transfers"), offload);
  json_t *kernels = new_list(out, "kernels");
  json_t *references = new_list(out, "references");
  for (uint32_t i = 0; runs && i < offload->part_count; i++) {
    add_kernels(kernels, &offload->parts[i]);
    add_references(references, answer->arena, &offload->parts[i]);
  }
  add_plans(new_list(out, "plans"), answer);
  json_dumpf(out, stdout, JSON_REAL_PRECISION(6));
  putchar('\n');
  json_decref(out);
}

static json_t *numbers_json(pm_indices numbers) {
  json_t *list = json_array();
  PM_EACH(number, numbers)
    json_array_append_new(list, json_integer(*number));
  return list;
}

json_t *pm_verdict_json(const pm_offload_verdict *verdict) {
  json_t *out = json_object();
  set_string(out, "gpu", verdict->gpu);
  set_string(out, "reason", verdict->reason);
  set_string(out, "conditions", verdict->conditions);
  set_string(out, "parallelism", verdict->parallelism);
  set_number(out, "kernel_seconds", verdict->kernel_seconds);
  set_number(out, "transfer_seconds", verdict->transfer_seconds);
  set_number(out, "cpu_seconds", verdict->cpu_seconds);
  set_number(out, "cpu_cores", verdict->reason ? NAN : (double)verdict->cpu_cores);
  set_number(out, "speedup", pm_offload_speedup(verdict));
  set_string(out, "bound", verdict->bound);
  set_string(out, "limiter", pm_offload_limiter(verdict));
  set(out, "assumed_sizes", json_boolean(verdict->flags & PM_VERDICT_ASSUMED));
  set(out, "break_even", json_pack("{so}", "steps", pm_json_number(verdict->break_even_steps)));
  json_t *plan = verdict->reason ? json_null() : json_object();
  set(out, "plan", plan);
  if (verdict->reason)
    return out;
  json_t *storage = json_object();
  set(plan, "block", numbers_json(verdict->block));
  set(plan, "cells", numbers_json(verdict->cells));
  set_number(plan, "depth", verdict->depth);
  set_string(plan, "ghost", verdict->ghost);
  PM_EACH(choice, verdict->storage)
    set_string(storage, choice->array, choice->strategy);
  set(plan, "storage", storage);
  set(out, "stencil",
      verdict->stencil ? json_pack("{so}", "description", pm_json_string(verdict->stencil))
                       : json_null());
  return out;
}
