/* Puts the file together.  Each nest gets its kernels, a survey, and a function that runs it on
   device pointers.  Nests that follow each other directly share one public function, and so keep
   their data on the device. */
#include "emit/cuda.h"

#include "emit/emitter.h"

#include <string.h>

extern const char pm_text_emulator_cuh[], pm_text_support_cuh[];

/* A parameter of a public function. */
typedef struct parameter {
  const char *type, *name;
  bool pointer, result;
} parameter;
typedef PM_ARRAY(parameter) parameters;

typedef struct written_nest {
  const pm_offload_nest *given;
  const pm_equalities *equalities;
  const char *name, *text;
  parameters parameters;
  pm_strings remarks;
  bool leads, follows; /* it may share a function with the nest after it, and before it */
} written_nest;

typedef struct cuda_file {
  pm_arena *arena;
  const pm_cuda_request *request;
  const char *name;
  uint32_t grids;
  PM_ARRAY(written_nest) nests;
  pm_text heading, body;
} cuda_file;

/* Returns the checks of the sizes on which the kernels are parallel. */
static const char *size_checks(pm_emitter *emitter) {
  pm_text draft = {.arena = emitter->arena};
  PM_EACH(condition, emitter->region->conditions.sizes) {
    const char *slack = pm_formula(emitter->survey, condition->slack).text;
    if (slack && !condition->slack->varies && !condition->evident)
      PM_LINE(&draft, "require_that(!memory.is_used() || %s >= 0);", slack);
  }
  return pm_text_string(&draft);
}

/* Returns the variables of the loop whose last values the caller may want. */
static pm_indices find_results(const pm_emitter *emitter) {
  const pm_routine *routine = emitter->routine;
  pm_indices variables = pm_variables_of(routine, 0);
  pm_indices results = {0};
  PM_EACH(phi, variables) {
    bool array = pm_swapped_p(routine->analysis->values, *phi) &&
                 pm_family_at(routine, *phi)->accessed &&
                 pm_node_of(routine, pm_node_of(routine, *phi)->a)->op == PM_OP_SYMBOL;
    bool known =
        emitter->host->nodes[*phi].provided ||
        (emitter->host->loops[0].mode == PM_RUN_AS_WRITTEN && !pm_induction_p(routine, *phi));
    if (known && (array || pm_kind_of(routine, *phi) != PM_POINTER))
      *PM_PUSH(emitter->arena, results) = *phi;
  }
  return results;
}

/* Writes the survey and the function that runs the nest, with the same parameters. */
static void write_functions(pm_emitter *emitter, written_nest *out) {
  pm_routine *routine = emitter->routine;
  pm_arena *arena = emitter->arena;
  pm_indices results = find_results(emitter);
  pm_text saves = {.arena = arena};
  pm_text declared = {.arena = arena};
  PM_EACH(phi, results) {
    const char *mark = pm_format(arena, "$final_%s", pm_variable_name(routine, *phi));
    if (pm_mentions_p(pm_text_string(&declared), mark))
      mark = pm_format(arena, "%s_%u", mark, *phi);
    PM_LINE(&saves,
            pm_kind_of(routine, *phi) == PM_POINTER ? "if (%s) *%s = memory.on_host(@%ua);"
                                                    : "if (%s) *%s = @%ua;",
            mark, mark, pm_final_value(routine, *phi));
    pm_text_format(&declared, "\n%s*\n%s", pm_declared_type(emitter->host, *phi), mark);
  }
  const char *run = pm_write(emitter->host, 0, saves.bytes);
  const char *survey =
      pm_write(emitter->survey, 0,
               pm_format(arena, "%s%s", pm_reserve_grids(emitter), size_checks(emitter)));
  pm_indices symbols = pm_mentioned_symbols(routine, pm_format(arena, "%s%s", run, survey));
  pm_text list = {.arena = arena};
  PM_EACH(ref, symbols) {
    pm_text_format(&list, "\n%s\n$%u", pm_declared_type(emitter->host, *ref), *ref);
    out->follows &=
        pm_node_of(routine, *ref)->name && !(pm_node_of(routine, *ref)->flags & PM_NODE_RESUMED);
  }
  uint32_t input_count = symbols.count;
  PM_EACH(pair, *out->equalities)
    PM_EACH(ref, symbols) {
      if (pm_origin_of(routine, *ref) != pair->kept)
        continue;
      const char *other = pm_identifier(arena, pair->other);
      pm_text_format(&list, "\n%s\n$%s", pm_declared_type(emitter->host, *ref), other);
      survey = pm_format(arena, "require_that($%s == $%u);\n%s", other, *ref, survey);
      input_count++;
    }
  pm_text_add(&list, pm_text_string(&declared));
  PM_EACH(ref, symbols)
    if (!pm_node_of(routine, *ref)->name) {
      *PM_PUSH(arena, out->remarks) =
          "A parameter called value is computed before the loop, and has no name in the source.";
      break;
    }
  /* The list has a line for each type and each name.  All are named at once, with the bodies. */
  char *named = pm_copy_string(
      arena,
      pm_with_names(routine, pm_format(arena, "%s\f%s\f%s", survey, run, pm_text_string(&list))));
  survey = strsep(&named, "\f");
  run = strsep(&named, "\f");
  pm_text inputs = {.arena = arena};
  pm_text outputs = {.arena = arena};
  for (strsep(&named, "\n"); named;) {
    parameter *added = PM_PUSH(arena, out->parameters);
    added->type = strsep(&named, "\n");
    added->name = strsep(&named, "\n");
    added->result = out->parameters.count > input_count;
    added->pointer = !added->result && strchr(added->type, '*');
    pm_text_format(added->result ? &outputs : &inputs, ", %s%s", added->type, added->name);
  }
  pm_text draft = {.arena = arena};
  PM_LINE(&draft, "void %s_survey(device_memory &memory%s) {\n%s}\n", out->name,
          pm_text_string(&inputs), survey);
  PM_LINE(&draft, "// The loop at line %u, with pointers to the device.", pm_loop_line(routine, 0));
  PM_LINE(&draft, "void %s_run(device_memory &memory%s%s) {\n%s}\n", out->name,
          pm_text_string(&inputs), pm_text_string(&outputs), run);
  out->text = pm_format(arena, "%s%s", pm_text_string(&emitter->kernels),
                        pm_finish_draft(routine, draft.bytes));
  out->leads = !results.count;
}

/* A later nest may get its sizes from a variable that an earlier one stores, and its survey may
   read what an earlier one writes. */
static void check_joining(const pm_emitter *emitter, written_nest *out) {
  PM_EACH(node, out->given->nest->nodes)
    out->leads &= node->op != PM_OP_STORE || !node->cell;
  for (pm_ref ref = 1; ref < emitter->routine->nest.nodes.count; ref++)
    out->follows &= pm_node_of(emitter->routine, ref)->op != PM_OP_LOAD ||
                    !emitter->survey->nodes[ref].needed ||
                    pm_kind_of(emitter->routine, ref) == PM_POINTER;
}

/* Returns why GIVEN cannot be written, or NULL. */
static const char *write_nest(cuda_file *file, const pm_offload_nest *given,
                              const pm_cuda_part *part) {
  pm_arena *arena = file->arena;
  const pm_loop *loop = &given->nest->loops.at[given->loop];
  pm_routine *routine = pm_routine_of(arena, given->nest, given->loop);
  pm_offload_region region = {.function = file->request->region->function};
  if (routine->problem)
    return routine->problem;
  pm_region_add(arena, &region, &routine->nest, 0, file->request->style);
  const pm_offload_nest *nest = region.nests.at;
  const pm_region_kernel *only =
      nest->kernels.count == 1 && !nest->hosts.count ? nest->kernels.at : NULL;
  if (only && only->proven && !only->reductions.count && !only->privates.count &&
      only->threads == (2U << nest->analysis->loops[only->body].level) - 1)
    routine->independent = (int)only->body;
  if (nest->reason || !pm_study_routine(routine, nest->analysis))
    return nest->reason ? nest->reason : routine->problem;
  const char *name = file->request->region->nests.count > 1
                         ? pm_format(arena, "%s_line_%u", file->name, loop->place.line)
                         : file->name;
  PM_EACH(other, file->nests)
    name =
        pm_equal(other->name, name) ? pm_format(arena, "%s_%u", name, file->nests.count + 1) : name;
  const char *why;
  const pm_stencil *stencil = nest->hosts.count ? pm_find_stencil(nest->analysis, 0, &why) : NULL;
  pm_emitter emitter = {.arena = arena,
                        .routine = routine,
                        .region = nest,
                        .stencil = stencil && stencil->form != PM_STENCIL_SINGLE ? stencil : NULL,
                        .program = part->program,
                        .plan = part->plan,
                        .name = name,
                        .first_grid = file->grids,
                        .host = pm_new_writer(routine, true),
                        .kernels = {.arena = arena}};
  pm_privatise(&emitter);
  emitter.survey = pm_new_survey(routine, true);
  if (!routine->problem)
    (part->plan->depth > 1 ? pm_write_ghost_zones : pm_write_kernels)(&emitter);
  if (routine->problem)
    return routine->problem;
  written_nest *out = PM_PUSH(arena, file->nests);
  *out = (written_nest){.given = given,
                        .equalities =
                            &file->request->equalities[given - file->request->region->nests.at],
                        .name = name,
                        .remarks = emitter.remarks,
                        .follows = !given->loop && loop->flags & PM_LOOP_ADJOINS &&
                                   out > file->nests.at && out[-1].given + 1 == given};
  write_functions(&emitter, out);
  check_joining(&emitter, out);
  file->grids += emitter.grids.count;
  return routine->problem;
}

/* Adds the parameters of NEST to ALL.  Returns false, and leaves ALL, if one has another type. */
static bool merge_parameters(pm_arena *arena, parameters *all, const written_nest *nest) {
  parameters merged = {0};
  PM_EACH(own, *all)
    *PM_PUSH(arena, merged) = *own;
  PM_EACH(own, nest->parameters) {
    parameter *same = NULL;
    PM_EACH(known, merged)
      same = pm_equal(known->name, own->name) ? known : same;
    if (!same)
      *PM_PUSH(arena, merged) = *own;
    else if (pm_equal(same->type, pm_format(arena, "const %s", own->type)))
      same->type = own->type;
    else if (!pm_equal(same->type, own->type) &&
             !pm_equal(own->type, pm_format(arena, "const %s", same->type)))
      return false;
  }
  *all = merged;
  return true;
}

static const char *call_of(pm_arena *arena, const written_nest *nest, bool runs) {
  pm_text text = {.arena = arena};
  pm_text_format(&text, "%s_%s(memory", nest->name, runs ? "run" : "survey");
  PM_EACH(own, nest->parameters)
    if (runs || !own->result)
      pm_text_format(&text, runs && own->pointer ? ", memory.on_device(%s)" : ", %s", own->name);
  PM_LINE(&text, ");");
  return text.bytes;
}

/* Adds the public function for the nests from FIRST on, and returns the first that it leaves. */
static uint32_t write_public_function(cuda_file *file, uint32_t first) {
  pm_arena *arena = file->arena;
  const written_nest *nests = file->nests.at;
  parameters all = nests[first].parameters;
  uint32_t end = first + 1;
  while (end < file->nests.count && nests[end - 1].leads && nests[end].follows &&
         merge_parameters(arena, &all, &nests[end]))
    end++;
  pm_text signature = {.arena = arena};
  pm_text_format(&signature, "int %s_gpu(",
                 end - first == file->request->region->nests.count ? file->name
                                                                   : nests[first].name);
  PM_EACH(own, all)
    pm_text_format(&signature, "%s%s%s", own > all.at ? ", " : "", own->type, own->name);
  pm_text draft = {.arena = arena};
  PM_LINE(&draft, "\nextern \"C\" %s) {\ntry {\ndevice_memory memory;", signature.bytes);
  for (uint32_t i = first; i < end; i++)
    pm_text_format(&draft, "%s%s", i > first ? "memory.next_loop();\n" : "",
                   call_of(arena, &nests[i], false));
  PM_LINE(&draft, "memory.upload();");
  for (uint32_t i = first; i < end; i++)
    pm_text_add(&draft, call_of(arena, &nests[i], true));
  PM_LINE(&draft, "memory.download();\n} catch (cudaError_t error) {\nreturn error;");
  PM_LINE(&draft, "} catch (const std::bad_alloc &) {\nreturn "
                  "cudaErrorMemoryAllocation;\n}\nreturn cudaSuccess;\n}");
  pm_text_add(&file->body, pm_indented(arena, draft.bytes));
  PM_LINE(&file->heading, "//\n//   %s);\n//", signature.bytes);
  for (uint32_t i = first; i < end; i++) {
    const pm_place *place = &nests[i].given->nest->loops.at[nests[i].given->loop].place;
    PM_LINE(&file->heading, "// %s the loop at %s:%u.", i > first ? "Then it does" : "This does",
            pm_harmless_text(arena, pm_base_name(place->file ? place->file : "")), place->line);
    PM_EACH(remark, nests[i].remarks)
      PM_LINE(&file->heading, "// %s", *remark);
  }
  return end;
}

static void describe_plan(cuda_file *file, const pm_cuda_part *part) {
  const pm_gpu_plan *plan = part->plan;
  pm_text_format(&file->heading, "// Plan: block %ux%ux%u, cells %ux%ux%u, depth %u",
                 plan->block[0], plan->block[1], plan->block[2], plan->cells[0], plan->cells[1],
                 plan->cells[2], plan->depth);
  if (plan->depth > 1)
    pm_text_format(&file->heading, " (%s)", pm_gpu_ghost_names[plan->ghost]);
  for (uint32_t i = 0; i < part->program->arrays.count; i++)
    if (pm_gpu_storage(plan, i) != PM_GPU_GLOBAL)
      pm_text_format(&file->heading, ", %s %s",
                     pm_harmless_text(file->arena, part->program->arrays.at[i].name),
                     pm_gpu_strategy_names[pm_gpu_storage(plan, i)]);
  PM_LINE(&file->heading, ".");
}

static const char *whole_file(cuda_file *file) {
  pm_text text = {.arena = file->arena};
  pm_text_add(
      &file->heading,
      "//\n// Arrays are on the host, and one that is written must overlap no other.  A parameter "
      "called "
      "final_NAME gets the last value of a variable, and may be null.  The result is 0 or a "
      "cudaError_t.\n"
      "// Build it with nvcc, or with `g++ -x c++` to run it without a GPU.\n"
      "// The kernels come after the support code, which is the same in every such file.\n");
  pm_text_add(&text, pm_indented(file->arena, file->heading.bytes));
  pm_text_add(&text, "\n#ifndef PERFMODEL_SUPPORT\n#define PERFMODEL_SUPPORT\n");
  static const char *const headers[] = {"math.h", "stdint.h", "stdlib.h", "string.h",    "deque",
                                        "map",    "new",      "set",      "type_traits", "vector"};
  for (size_t i = 0; i < PM_COUNT_OF(headers); i++)
    PM_LINE(&text, "#include <%s>", headers[i]);
  PM_LINE(&text, "\n%s\n%s#endif // PERFMODEL_SUPPORT\n", pm_text_emulator_cuh,
          pm_text_support_cuh);
  PM_LINE(&text, "namespace {\n");
  PM_EACH(nest, file->nests)
    pm_text_add(&text, nest->text);
  pm_text_format(&text, "} // namespace\n%s", file->body.bytes);
  return text.bytes;
}

const char *pm_emit_cuda(pm_arena *arena, const pm_cuda_request *request, pm_error *error) {
  cuda_file file = {.arena = arena,
                    .request = request,
                    .name = pm_identifier(arena, request->function),
                    .heading = {.arena = arena},
                    .body = {.arena = arena}};
  PM_LINE(&file.heading, "// CUDA written by perfmodel for the %s.",
          pm_harmless_text(arena, request->gpu));
  describe_plan(&file, &request->main);
  if (request->stencil && request->rest.plan)
    describe_plan(&file, &request->rest);
  PM_EACH(nest, request->region->nests) {
    uint32_t line = nest->nest->loops.at[nest->loop].place.line;
    const pm_cuda_part *part =
        !request->stencil || nest == request->stencil ? &request->main : &request->rest;
    if (nest->reason || !part->plan) {
      PM_LINE(&file.heading, "// The loop at line %u is not in this file: it stays on the CPU.",
              line);
      continue;
    }
    const char *problem = write_nest(&file, nest, part);
    if (problem) {
      pm_error_set(error, "the loop at line %u: %s", line, problem);
      return NULL;
    }
  }
  if (!file.nests.count) {
    pm_error_set(error, "no loop is parallel");
    return NULL;
  }
  for (uint32_t first = 0; first < file.nests.count;)
    first = write_public_function(&file, first);
  return whole_file(&file);
}
