/* perfmodel gpu-train: fits the correction to the ranking of blocks to measured times. */
#include "tool/gpu/gpu.h"
#include "tool/gpu/timings.h"

#include "tool/output/output.h"

#include "base/map.h"
#include "base/number.h"
#include "gpu/search/learning.h"
#include "gpu/cost/occupancy.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const policy_names[PM_GPU_POLICY_COUNT] = {"analytic", "learned", "always-256",
                                                              "occupancy"};

typedef struct trainer {
  const pm_command *command;
  pm_arena *arena;
  const char *path;
  /* The maps give one more than a place in the array that follows them. */
  pm_map offload_places;
  PM_ARRAY(pm_offload *) offloads;
  pm_map contest_places;
  pm_gpu_contests contests;
  pm_strings contest_kernels; /* by contest */
  pm_strings kernels;         /* by the number that contests have */
} trainer;

static uint64_t hash_fields(uint64_t hash, const pm_timed_row *row, pm_timing_column first,
                            pm_timing_column last) {
  for (pm_timing_column column = first; column <= last; column++)
    hash = pm_hash_mix(hash, row->fields[column] ? pm_hash_string(row->fields[column]) : 0);
  return hash;
}

/* Returns FILE as the table names it: beside the table if it is there. */
static const char *locate(const trainer *t, const char *file) {
  const char *beside =
      pm_format(t->arena, "%.*s%s", (int)(pm_base_name(t->path) - t->path), t->path, file);
  return *file != '/' && access(beside, F_OK) == 0 ? beside : file;
}

/* Sets the options of COMMAND to those of the trainer, with the sizes of ROW. */
static bool add_sizes(const trainer *t, const pm_timed_row *row, pm_command *command,
                      pm_error *error) {
  *command = *t->command;
  /* A full array is copied when it grows, which spares the trainer's. */
  command->inputs.sizes.capacity = command->inputs.sizes.count;
  pm_strings sizes = pm_split(t->arena, row->fields[PM_TIMING_SIZES]);
  command->recomputes |= sizes.count > 0;
  PM_EACH(size, sizes)
    if (!pm_inputs_set(t->arena, &command->inputs, "size", *size, error))
      return false;
  return true;
}

static bool load_offload(const trainer *t, const pm_timed_row *row, pm_offload **offload,
                         pm_error *error) {
  pm_command *command = PM_NEW(t->arena, pm_command, 1);
  pm_selection *selection = PM_NEW(t->arena, pm_selection, 1);
  const char *loop = row->fields[PM_TIMING_LOOP], *gpu = row->fields[PM_TIMING_GPU];
  if (!add_sizes(t, row, command, error))
    return false;
  if (pm_select(command, locate(t, row->fields[PM_TIMING_BINARY]), loop, selection) != PM_EXIT_DONE)
    return PM_FAIL(error, "cannot use '%s'", loop);
  const pm_row *first = &selection->loops.at[0].row;
  pm_offload_question question = {
      .cpu = first->cpu,
      .gpu = pm_gpu_of(&selection->binaries, first->entry,
                       gpu ? locate(t, gpu) : pm_option_value(command, "gpu"), error),
      .inputs = first->inputs,
      .style = PM_MAP_PLAIN};
  if (!question.gpu)
    return false;
  pm_gpu_targets(selection, &question);
  const pm_offload_study *study = pm_study_offload(t->arena, &question);
  *offload = pm_size_offload(t->arena, study, &study->inputs);
  if ((*offload)->reason)
    return PM_FAIL(error, "'%s' cannot be offloaded: %s", loop, (*offload)->reason);
  return (*offload)->part_count == 1 ||
         PM_FAIL(error, "'%s' has a stencil and other kernels; time them apart", loop);
}

static const pm_offload *offload_of(trainer *t, const pm_timed_row *row, pm_error *error) {
  uint64_t key = hash_fields(0, row, PM_TIMING_BINARY, PM_TIMING_SIZES);
  uint32_t place = pm_map_get(&t->offload_places, key);
  if (place && place <= t->offloads.count)
    return t->offloads.at[place - 1];
  pm_offload *offload = NULL;
  if (!load_offload(t, row, &offload, error))
    return NULL;
  *PM_PUSH(t->arena, t->offloads) = offload;
  pm_map_set(t->arena, &t->offload_places, key, t->offloads.count);
  return offload;
}

static bool read_plan(pm_arena *arena, const pm_timed_row *row, const pm_gpu_program *program,
                      pm_gpu_plan *plan) {
  pm_command options = {.arena = arena};
  for (pm_timing_column column = PM_TIMING_BLOCK; column < PM_TIMING_SECONDS; column++) {
    pm_strings values = pm_split(arena, row->fields[column]);
    PM_EACH(value, values)
      *PM_PUSH(arena, options.given) = (pm_given_option){pm_timing_column_names[column], *value};
  }
  pm_gpu_request request = {.given = pm_gpu_plain_plan(1, 1, 1)};
  bool valid = pm_read_plan_options(&options, program, &request);
  *plan = request.given;
  return valid;
}

static pm_gpu_contest *contest_of(trainer *t, const pm_timed_row *row) {
  uint64_t key = hash_fields(0, row, PM_TIMING_KERNEL, PM_TIMING_SIZES);
  key = hash_fields(key, row, PM_TIMING_CELLS, PM_TIMING_STORAGE);
  if (!pm_map_get(&t->contest_places, key)) {
    PM_PUSH(t->arena, t->contests)->fullest_block = INFINITY;
    *PM_PUSH(t->arena, t->contest_kernels) =
        row->fields[row->fields[PM_TIMING_KERNEL] ? PM_TIMING_KERNEL : PM_TIMING_LOOP];
    pm_map_set(t->arena, &t->contest_places, key, t->contests.count);
  }
  return &t->contests.at[pm_map_get(&t->contest_places, key) - 1];
}

/* Of several times for one block, the least counts. */
static void add_example(trainer *t, const pm_timed_row *row, const pm_gpu_model *model,
                        const pm_gpu_plan *plan, const pm_gpu_cost *cost) {
  pm_gpu_contest *contest = contest_of(t, row);
  PM_EACH(other, contest->examples)
    if (!memcmp(other->block, plan->block, sizeof plan->block)) {
      other->measured_seconds = pm_min(other->measured_seconds, row->seconds);
      return;
    }
  pm_gpu_example *example = PM_PUSH(t->arena, contest->examples);
  *example = (pm_gpu_example){.measured_seconds = row->seconds, .predicted_seconds = cost->seconds};
  memcpy(example->block, plan->block, sizeof plan->block);
  pm_gpu_features(model, cost, example->features);
  /* The calculator's usual call knows no shared memory that grows with the block. */
  PM_EACH(kernel, cost->kernels)
    contest->fullest_block =
        pm_min(contest->fullest_block,
               pm_gpu_fullest_block(pm_gpu_model_machine(model), kernel->registers, 0));
}

static bool add_row(trainer *t, const pm_timed_row *row, pm_error *error) {
  const pm_offload *offload = offload_of(t, row, error);
  if (!offload)
    return false;
  pm_arena scratch = pm_arena_scratch(t->arena);
  pm_gpu_plan plan;
  pm_gpu_cost cost = {.problem = "it is not valid"};
  if (read_plan(&scratch, row, &offload->parts[0].program, &plan))
    cost = pm_gpu_time(&scratch, offload->parts[0].model, &plan, PM_GPU_QUICK);
  const char *problem = cost.problem       ? cost.problem
                        : cost.seconds > 0 ? NULL
                                           : "it launches nothing";
  if (problem)
    pm_error_set(error, "cannot use the plan: %s", problem);
  else
    add_example(t, row, offload->parts[0].model, &plan, &cost);
  pm_arena_release(&scratch);
  return !problem;
}

/* Drops the contests that leave no choice, and numbers the kernels of the others. */
static void number_kernels(trainer *t) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < t->contests.count; i++) {
    if (t->contests.at[i].examples.count < 2)
      continue;
    int known = pm_find_name(t->kernels.at, t->kernels.count, t->contest_kernels.at[i]);
    t->contests.at[i].kernel = known < 0 ? t->kernels.count : (uint32_t)known;
    if (known < 0)
      *PM_PUSH(t->arena, t->kernels) = t->contest_kernels.at[i];
    t->contests.at[kept++] = t->contests.at[i];
  }
  t->contests.count = kept;
}

static json_t *shares_json(const double shares[PM_GPU_POLICY_COUNT]) {
  json_t *object = json_object();
  for (uint32_t policy = 0; policy < PM_GPU_POLICY_COUNT; policy++)
    json_object_set_new(object, policy_names[policy], json_real(shares[policy]));
  return object;
}

static void print_json(const trainer *t, const pm_gpu_learned *learned) {
  json_t *choices = json_array();
  PM_EACH(contest, t->contests)
    json_array_append_new(choices, json_pack("{s:o, s:i, s:o}", "kernel",
                                             pm_json_string(t->kernels.at[contest->kernel]),
                                             "blocks", (int)contest->examples.count, "shares",
                                             shares_json(contest->shares)));
  json_t *whole =
      json_pack("{s:i, s:b, s:o, s:o}", "format", PM_JSON_FORMAT, "wins", learned->correction.wins,
                "shares", shares_json(learned->shares), "choices", choices);
  json_dumpf(whole, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
  putchar('\n');
  json_decref(whole);
}

/* Returns the scores as lines that start with PREFIX. */
static const char *summary(const trainer *t, const pm_gpu_learned *learned, const char *prefix) {
  pm_text text = {.arena = t->arena};
  pm_text_format(&text, "%sThe best time over the chosen one, in %u choices for %u kernels:\n",
                 prefix, t->contests.count, t->kernels.count);
  for (uint32_t policy = 0; policy < PM_GPU_POLICY_COUNT; policy++)
    pm_text_format(&text, "%s  %-11s %.3f%s\n", prefix, policy_names[policy],
                   learned->shares[policy],
                   policy == PM_GPU_POLICY_LEARNED ? "  (each kernel held out)" : "");
  pm_text_format(
      &text, "%s%s\n", prefix,
      t->kernels.count < 2 ? "With one kernel, nothing shows whether the correction suits others."
      : learned->correction.wins ? "The correction wins."
                                 : "The correction does not win; keep the analytic ranking.");
  return pm_text_string(&text);
}

static bool read_contests(trainer *t) {
  pm_timed_rows timings = {0};
  pm_error error;
  if (!pm_read_timings(t->arena, t->path, &timings, &error)) {
    pm_report("%s", error.message);
    return false;
  }
  PM_EACH(row, timings)
    if (!add_row(t, row, &error)) {
      pm_report("%s:%u: %s", t->path, row->line, error.message);
      return false;
    }
  number_kernels(t);
  if (!t->contests.count)
    pm_report("%s: no two rows differ in the block alone, so there is nothing to learn", t->path);
  return t->contests.count;
}

static int run(const pm_command *command) {
  if (command->format != PM_FORMAT_TEXT && command->format != PM_FORMAT_JSON) {
    pm_report("--format: gpu-train prints text or json");
    return PM_EXIT_BAD_INPUT;
  }
  trainer t = {.command = command, .arena = command->arena, .path = command->operands.at[0]};
  if (!read_contests(&t))
    return PM_EXIT_BAD_INPUT;
  pm_gpu_learned learned = pm_gpu_learn(t.arena, &t.contests);
  pm_text yaml = {.arena = t.arena};
  pm_text_format(&yaml, "# Written by 'perfmodel gpu-train', for --ranking.\n%s",
                 summary(&t, &learned, "# "));
  pm_gpu_write_correction(&yaml, &learned.correction);
  if (command->output && !pm_write_output(command, yaml.bytes))
    return PM_EXIT_BAD_INPUT;
  if (command->format == PM_FORMAT_JSON)
    print_json(&t, &learned);
  else
    fputs(summary(&t, &learned, ""), stdout);
  return PM_EXIT_DONE;
}

const pm_subcommand pm_gpu_train_command = {
    .name = "gpu-train",
    .usage = "TIMINGS.csv [-o FILE.yaml]",
    .purpose = "learn a ranking of blocks from measured times, and score it",
    .run = run,
    .least_operands = 1,
    .most_operands = 1,
    .writes_file = true,
    .options = (const pm_option[]){{"gpu", "NAME|FILE", "the GPU of rows that name none"}, {0}}};
