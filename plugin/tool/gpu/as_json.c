/* The answer of `perfmodel gpu` as JSON.  doc/gpu.md lists the keys. */
#include "tool/gpu/gpu.h"

#include "tool/show/show.h"

#include <math.h>
#include <stdio.h>

static void put_traffic(json_t *object, const pm_gpu_traffic *traffic) {
  pm_put_number(object, "l1_load_bytes", traffic ? round(traffic->l1_load_bytes) : NAN);
  pm_put_number(object, "l1_store_bytes", traffic ? round(traffic->l1_store_bytes) : NAN);
  pm_put_number(object, "l2_load_bytes", traffic ? round(traffic->l2_load_bytes) : NAN);
  pm_put_number(object, "l2_store_bytes", traffic ? round(traffic->l2_store_bytes) : NAN);
  pm_put_number(object, "dram_load_bytes", traffic ? round(traffic->dram_load_bytes) : NAN);
  pm_put_number(object, "dram_store_bytes", traffic ? round(traffic->dram_store_bytes) : NAN);
}

static void put_plan(json_t *out, const pm_gpu_program *program, const pm_gpu_plan *plan) {
  pm_put_counts(out, "block", plan->block, PM_GPU_AXES);
  pm_put_counts(out, "cells", plan->cells, PM_GPU_AXES);
  pm_put_number(out, "depth", plan->depth);
  pm_put_string(out, "ghost", plan->depth > 1 ? pm_gpu_ghost_names[plan->ghost] : NULL);
  json_t *storage = pm_put_object(out, "storage");
  for (uint32_t array = 0; array < program->arrays.count; array++)
    pm_put_string(storage, program->arrays.at[array].name,
                  pm_gpu_strategy_names[pm_strategy_in_effect(program, plan, array)]);
}

static void add_plans(json_t *list, const pm_gpu_answer *answer) {
  PM_EACH(listed, answer->plans) {
    json_t *out = pm_put_object(list, NULL);
    put_plan(out, &answer->offload->parts[0].program, &listed->plan);
    if (listed->index >= 0)
      pm_put_number(out, "index", listed->index);
    pm_put_number(out, "kernel_seconds", listed->seconds);
    if (listed->problem) {
      pm_put_string(out, "problem", listed->problem);
      continue;
    }
    pm_put_string(out, "bound", pm_gpu_term_names[listed->bound]);
    pm_put_number(out, "occupancy", listed->occupancy);
    pm_put_number(out, "estimated_registers", listed->registers);
    pm_put_number(out, "shared_bytes", listed->shared_bytes);
    put_traffic(out, &listed->traffic);
  }
}

static void put_estimate(json_t *object, const char *key, const char *range_key,
                         pm_gpu_estimate estimate, double most) {
  pm_put_number(object, key, estimate.mean);
  double range[] = {fmax(0, estimate.mean - estimate.margin),
                    fmin(most, estimate.mean + estimate.margin)};
  if (isnan(estimate.margin) || isnan(estimate.mean))
    pm_put(object, range_key, json_null());
  else
    pm_put_numbers(object, range_key, range, PM_COUNT_OF(range));
}

static void add_references(json_t *list, pm_arena *arena, const pm_offload_part *part) {
  const pm_gpu_estimate none = {NAN, NAN};
  PM_EACH(cost, part->cost.references) {
    const pm_gpu_kernel *kernel = &part->program.kernels.at[cost->kernel];
    const pm_gpu_reference *reference = &kernel->references.at[cost->reference];
    json_t *out = pm_put_object(list, NULL);
    pm_put_string(out, "array", part->program.arrays.at[reference->array].name);
    pm_put_string(out, "text", pm_reference_label(arena, part, cost));
    pm_put_bool(out, "fills_tile", cost->fills);
    pm_put_number(out, "line", reference->line);
    pm_put_number(out, "kernel_line", kernel->line);
    pm_put_bool(out, "write", reference->writes);
    pm_put_bool(out, "irregular", reference->irregular);
    pm_put_number(out, "element_bytes", reference->bytes);
    pm_put_number(out, "stride_bytes",
                  reference->irregular ? NAN : (double)reference->stride_bytes[0]);
    pm_put_number(out, "requests", round(cost->requests));
    pm_put_number(out, "sectors_per_request", cost->sectors);
    pm_put_number(out, "ideal_sectors_per_request", cost->ideal_sectors);
    pm_put_number(out, "l1_cycles_per_request", cost->l1_cycles);
    put_estimate(out, "l1_hit_ratio", "l1_hit_range", reference->writes ? none : cost->l1_hit_ratio,
                 1);
    put_estimate(out, "l2_hit_ratio", "l2_hit_range", reference->writes ? none : cost->l2_hit_ratio,
                 1);
    put_estimate(out, "latency_cycles", "latency_range",
                 reference->writes ? none : cost->latency_cycles, INFINITY);
  }
}

static void put_operations(json_t *out, const pm_gpu_kernel *kernel) {
  static const char *const types[PM_GPU_TYPE_COUNT] = {"int", "fp32", "fp64"};
  static const char *const kinds[PM_GPU_OPERATION_COUNT] = {
      "add", "multiply", "fma", "compare", "divide", "sqrt", "rsqrt", "function", "convert"};
  for (int type = 0; type < PM_GPU_TYPE_COUNT; type++) {
    json_t *counts = pm_put_object(out, types[type]);
    for (int kind = 0; kind < PM_GPU_OPERATION_COUNT; kind++) {
      double count = pm_operations_per_cell(kernel, type, kind);
      if (count > 0)
        pm_put_number(counts, kinds[kind], count);
    }
  }
}

static void add_kernels(json_t *list, const pm_offload_part *part) {
  PM_EACH(cost, part->cost.kernels) {
    const pm_gpu_kernel *kernel = &part->program.kernels.at[cost->work.kernel];
    json_t *out = pm_put_object(list, NULL);
    pm_put_number(out, "line", kernel->line);
    pm_put_numbers(out, "extents", kernel->extents, PM_GPU_AXES);
    pm_put_counts(out, "block", cost->work.block, PM_GPU_AXES);
    pm_put_number(out, "launches", cost->work.launches);
    pm_put_number(out, "seconds", cost->seconds);
    pm_put_string(out, "bound", pm_gpu_term_names[cost->bound]);
    pm_put_number(out, "occupancy", cost->occupancy);
    pm_put_number(out, "registers", cost->registers);
    pm_put_number(out, "shared_bytes", cost->work.shared_bytes);
    pm_put_number(out, "blocks", cost->blocks);
    pm_put_number(out, "waves", cost->waves);
    put_operations(pm_put_object(out, "operations_per_cell"), kernel);
    json_t *terms = pm_put_object(out, "term_seconds");
    for (int term = 0; term < PM_GPU_TERM_COUNT; term++)
      pm_put_number(terms, pm_gpu_term_names[term], cost->term_seconds[term]);
    put_traffic(out, &cost->traffic);
  }
}

static void add_loops(json_t *list, pm_arena *arena, const pm_offload_nest *nest) {
  for (uint32_t loop = nest->loop; nest->analysis && loop < nest->analysis->loops[nest->loop].end;
       loop++) {
    const pm_loop *facts = &nest->nest->loops.at[loop];
    if (facts->flags & PM_LOOP_SYNTHETIC)
      continue;
    pm_loop_role role = pm_role_of_loop(arena, nest, loop);
    json_t *out = pm_put_object(list, NULL);
    pm_put_string(out, "file", facts->place.file);
    pm_put_number(out, "line", facts->place.line);
    pm_put_string(out, "variable", role.variable);
    pm_put_bool(out, "parallel", !role.reason);
    pm_put_bool(out, "declared", role.parallelism->declared);
    pm_put_string(out, "role", role.role);
    pm_put_string(out, "reason", role.reason);
    pm_put_strings(out, "reductions", role.reductions);
    pm_put_strings(out, "conditions", role.conditions);
  }
}

static void add_transfers(json_t *list, const pm_offload *offload) {
  PM_EACH(transfer, offload->transfers) {
    json_t *out = pm_put_object(list, NULL);
    pm_put_string(out, "array", transfer->array);
    pm_put_number(out, "to_device_bytes", round(transfer->to_device_bytes));
    pm_put_number(out, "to_host_bytes", round(transfer->to_host_bytes));
    pm_put_number(out, "times", transfer->times);
    pm_put_string(out, "origin", transfer->origin);
    pm_put_number(out, "seconds", transfer->seconds);
  }
}

static void put_stencil(json_t *out, const pm_gpu_answer *answer) {
  const pm_gpu_program *program = &answer->offload->parts[0].program;
  json_t *halo = pm_put_array(out, "halo");
  pm_put_string(out, "description", answer->verdict.stencil);
  pm_put_number(out, "steps", program->steps);
  for (int axis = 0; axis < PM_GPU_AXES; axis++)
    pm_put_numbers(halo, NULL, (double[]){program->halo[axis][0], program->halo[axis][1]}, 2);
  pm_put_string(out, "depth_reason", answer->depth_reason);
}

static void put_explanations(json_t *out, const pm_gpu_answer *answer) {
  const pm_offload_verdict *verdict = &answer->verdict;
  json_t *sizes = pm_put_object(json_object_get(out, "break_even"), "sizes");
  PM_EACH(size, answer->break_even.sizes)
    pm_put_number(sizes, size->name, size->value);
  json_t *stencil = pm_put_object_if(out, "stencil", verdict->stencil);
  if (stencil)
    put_stencil(stencil, answer);
  pm_put_string(out, "not_a_stencil", verdict->stencil ? NULL : pm_why_no_stencil(answer->study));
  json_t *reasons = pm_put_object(out, "storage_reasons");
  for (uint32_t array = 0; array < answer->storage_reasons.count; array++)
    pm_put_string(reasons, answer->offload->parts[0].program.arrays.at[array].name,
                  answer->storage_reasons.at[array]);
  pm_put_number(out, "evaluations", answer->offload->parts[0].choice.evaluations);
  pm_put_number(out, "storage_evaluations", answer->offload->parts[0].choice.storage_evaluations);
  pm_put_strings(out, "findings", pm_offload_findings(answer->arena, verdict));
}

void pm_print_gpu_json(const pm_gpu_answer *answer) {
  const pm_offload *offload = answer->offload;
  bool runs = !answer->verdict.reason;
  pm_gpu_traffic traffic = pm_total_traffic(offload);
  json_t *out = json_pack("{si}", "format", PM_JSON_FORMAT);
  pm_put_offload(out, &answer->verdict);
  pm_put_string(out, "machine", answer->study->question.cpu->name);
  pm_put_number(out, "occupancy", runs ? offload->parts[0].cost.occupancy : NAN);
  put_traffic(out, runs ? &traffic : NULL);
  if (runs) /* in place of the verdict's, which lacks the global arrays */
    put_plan(pm_put_object(out, "plan"), &offload->parts[0].program, &answer->plans.at[0].plan);
  put_explanations(out, answer);
  pm_put_sizes(out, offload->sizes.at, offload->sizes.count);
  json_t *loops = pm_put_array(out, "loops");
  PM_EACH(nest, answer->study->region.nests)
    add_loops(loops, answer->arena, nest);
  add_transfers(pm_put_array(out, "transfers"), offload);
  json_t *kernels = pm_put_array(out, "kernels");
  json_t *references = pm_put_array(out, "references");
  for (uint32_t i = 0; runs && i < offload->part_count; i++) {
    add_kernels(kernels, &offload->parts[i]);
    add_references(references, answer->arena, &offload->parts[i]);
  }
  add_plans(pm_put_array(out, "plans"), answer);
  pm_json_print("", out, JSON_REAL_PRECISION(6));
  putchar('\n');
}
