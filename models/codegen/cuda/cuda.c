/* Puts the file together.  Each nest gets its kernels, a survey, and a function that runs it on
   device pointers.  Nests that follow each other directly share their public functions, and so keep
   their data on the device. */
#include "codegen/cuda/cuda.h"

#include "codegen/cuda/emitter.h"
#include "codegen/cuda/interface.h"

#include <string.h>

extern const char pm_text_emulator_cuh[], pm_text_support_cuh[], pm_text_bounds_cuh[],
    pm_text_fills_cuh[], pm_text_resident_cuh[], pm_text_survey_cuh[], pm_text_memory_cuh[];

typedef struct written_nest {
  const pm_offload_nest *given;
  const char *name, *text;
  pm_public_parameters parameters;
  pm_strings remarks;
  const char *resident_survey; /* the end of its name; NULL if it has none */
  bool doubles;                /* its launches read one copy of the arrays and write another */
  bool leads, follows;         /* it may share a function with the nest after it, and before it */
} written_nest;

typedef struct planned {
  const pm_gpu_program *program; /* names the arrays of the plan's storage */
  const pm_gpu_plan *plan;
} planned;

typedef struct cuda_file {
  pm_arena *arena;
  const pm_offload_scheme *scheme;
  const char *name;
  uint32_t grids;
  bool describes; /* some nest so far has told how it overwrites an array */
  pm_interface interface;
  pm_map namesakes; /* hashes of the names that several values have */
  pm_map changed;   /* hashes of the names of the arrays that the nests so far store integers to */
  PM_ARRAY(written_nest) nests;
  pm_text heading, body, resident;
} cuda_file;

/* A variable may have been given another value since the one that the loop uses. */
static void explain_origin(pm_routine *routine, written_nest *out, const pm_node *symbol,
                           const char *name) {
  const pm_node *origin = &out->given->nest->nodes.at[symbol->line];
  if (origin->op == PM_OP_SYMBOL && origin->line && pm_equal(origin->name, symbol->name))
    *PM_PUSH(routine->arena, out->remarks) =
        pm_format(routine->arena, "%s is the value from line %u.", name, origin->line);
}

/* Writes the surveys and the function that runs the nest, with the same parameters. */
static void write_functions(cuda_file *file, pm_emitter *emitter, written_nest *out) {
  pm_routine *routine = emitter->routine;
  pm_arena *arena = emitter->arena;
  pm_finals finals = pm_write_finals(emitter);
  const char *run = pm_write(emitter->host, 0, finals.saves);
  pm_surveys surveys = pm_write_surveys(emitter);
  const char *survey = surveys.copying;
  const char *resident = surveys.resident ? surveys.resident : "";
  pm_text equal = {.arena = arena};
  file->describes |= surveys.describes;
  out->follows &= !surveys.reads_numbers;
  pm_indices symbols =
      pm_mentioned_symbols(routine, pm_format(arena, "%s%s%s", run, survey, resident));
  pm_text list = {.arena = arena};
  PM_EACH(ref, symbols) {
    pm_text_format(&list, "\n%s\n$%u", pm_declared_type(emitter->host, *ref), *ref);
    out->follows &=
        pm_node_of(routine, *ref)->name && !(pm_node_of(routine, *ref)->flags & PM_NODE_RESUMED);
    const pm_node *symbol = pm_node_of(routine, *ref);
    if (!symbol->name && symbol->flags & PM_NODE_OBJECT && pm_family_at(routine, *ref)->written &&
        routine->nest.loops.at[0].flags & PM_LOOP_SIMD)
      (void)PM_REFUSE(
          routine,
          "`simd` keeps its result in a variable of the compiler's; compile without -fopenmp");
  }
  uint32_t input_count = symbols.count;
  PM_EACH(pair, out->given->equalities)
    PM_EACH(ref, symbols) {
      if (pm_origin_of(routine, *ref) != pair->kept)
        continue;
      const char *other = pm_identifier(arena, pair->other);
      pm_text_format(&list, "\n%s\n$%s", pm_declared_type(emitter->host, *ref), other);
      PM_LINE(&equal, "require_that($%s == $%u);", other, *ref);
      input_count++;
    }
  pm_text_add(&list, finals.declared);
  PM_EACH(ref, symbols)
    if (!pm_node_of(routine, *ref)->name) {
      *PM_PUSH(arena, out->remarks) =
          "A parameter called value is computed before the loop, and has no name in the source.";
      break;
    }
  /* The list has a line for each type and each name.  All are named at once, with the bodies. */
  char *named = pm_copy_string(
      arena, pm_with_names(routine, pm_format(arena, "%s%s\f%s%s\f%s\f%s", pm_text_string(&equal),
                                              survey, pm_text_string(&equal), resident, run,
                                              pm_text_string(&list))));
  survey = strsep(&named, "\f");
  resident = strsep(&named, "\f");
  run = strsep(&named, "\f");
  pm_text inputs = {.arena = arena};
  pm_text outputs = {.arena = arena};
  for (strsep(&named, "\n"); named;) {
    pm_public_parameter *added = PM_PUSH(arena, out->parameters);
    added->type = strsep(&named, "\n");
    added->name = strsep(&named, "\n");
    added->result = out->parameters.count > input_count;
    if (out->parameters.count <= symbols.count) {
      const pm_node *symbol = pm_node_of(routine, symbols.at[out->parameters.count - 1]);
      added->source = symbol->name;
      added->edition = symbol->edition;
      explain_origin(routine, out, symbol, added->name);
    }
    added->surveyed = !added->result && pm_mentions_p(resident, added->name);
    added->pointer = !added->result && strchr(added->type, '*');
    pm_text_format(added->result ? &outputs : &inputs, ", %s%s", added->type, added->name);
  }
  pm_text draft = {.arena = arena};
  PM_LINE(&draft, "void %s_survey(device_memory &memory%s) {\n%s}\n", out->name,
          pm_text_string(&inputs), survey);
  if (surveys.resident)
    out->resident_survey = pm_equal(survey, resident) ? "survey" : "survey_resident";
  if (surveys.resident && !pm_equal(survey, resident))
    PM_LINE(&draft, "void %s_survey_resident(device_memory &memory%s) {\n%s}\n", out->name,
            pm_text_string(&inputs), resident);
  PM_LINE(&draft, "// The loop at line %u, with pointers to the device.", pm_loop_line(routine, 0));
  PM_LINE(&draft, "void %s_run(device_memory &memory%s%s) {\n%s}\n", out->name,
          pm_text_string(&inputs), pm_text_string(&outputs), run);
  out->text = pm_format(arena, "%s%s", pm_text_string(&emitter->kernels),
                        pm_finish_draft(routine, draft.bytes));
  out->leads = !*finals.declared;
  PM_APPEND(arena, out->remarks, routine->remarks);
}

/* A later nest may get its sizes from a variable that an earlier one stores. */
static void check_joining(cuda_file *file, written_nest *out) {
  PM_EACH(reference, out->given->references) {
    out->leads &= !reference->write || !reference->memvar;
    out->follows &= !reference->memvar || !reference->array ||
                    !pm_map_get(&file->changed, pm_hash_string(reference->array));
  }
  PM_EACH(reference, out->given->references)
    if (reference->write && reference->kind != PM_FLOAT && reference->array)
      pm_map_set(file->arena, &file->changed, pm_hash_string(reference->array), 1);
}

/* Returns why GIVEN cannot be written, or NULL. */
static const char *write_nest(cuda_file *file, const pm_offload_nest *given, const planned *part) {
  pm_arena *arena = file->arena;
  const pm_loop *loop = &given->nest->loops.at[given->loop];
  pm_routine *routine = pm_take_routine(arena, given->study, given->loop, &file->namesakes);
  if (routine->problem)
    return routine->problem;
  pm_study study = {.arena = arena, .nest = &routine->nest};
  pm_offload_nest nest =
      pm_choose_kernels(arena, &study, 0, file->scheme->question.style | PM_MAP_PROVED);
  const pm_offload_kernel *only =
      nest.kernels.count == 1 && !nest.hosts.count ? nest.kernels.at : NULL;
  if (only && !only->reductions.count && !only->privates.count &&
      only->threads == pm_enclosing_levels(nest.analysis, (int)only->body))
    routine->independent = (int)only->body;
  if (nest.reason || !pm_complete_routine(routine, nest.dependences))
    return nest.reason ? nest.reason : routine->problem;
  const char *name = file->scheme->nests.count > 1
                         ? pm_format(arena, "%s_line_%u", file->name, loop->place.line)
                         : file->name;
  PM_EACH(other, file->nests)
    name =
        pm_equal(other->name, name) ? pm_format(arena, "%s_%u", name, file->nests.count + 1) : name;
  const pm_stencil *stencil =
      nest.hosts.count ? pm_find_stencil(routine->values, 0, &nest.no_stencil) : NULL;
  nest.stencil = stencil && stencil->form != PM_STENCIL_SINGLE ? stencil : NULL;
  pm_emitter emitter = {.arena = arena,
                        .routine = routine,
                        .moved = &nest,
                        .program = part->program,
                        .plan = part->plan,
                        .name = name,
                        .first_grid = file->grids,
                        .gpu = file->scheme->question.gpu,
                        .follows_fills = file->describes,
                        .host = pm_new_writer(routine, true),
                        .kernels = {.arena = arena}};
  pm_privatise(&emitter);
  if (!routine->problem)
    (part->plan->depth > 1 ? pm_write_ghost_zones : pm_write_kernels)(&emitter);
  if (routine->problem)
    return routine->problem;
  written_nest *out = PM_PUSH(arena, file->nests);
  *out = (written_nest){.given = given,
                        .name = name,
                        .remarks = emitter.remarks,
                        .doubles = part->plan->depth > 1,
                        .follows = !given->loop && loop->flags & PM_LOOP_ADJOINS &&
                                   given->nest->surveyed && out > file->nests.at &&
                                   out[-1].given + 1 == given};
  write_functions(file, &emitter, out);
  check_joining(file, out);
  file->grids += emitter.grids.count;
  return routine->problem;
}

/* Adds the parameters of NEST to ALL.  Returns false, and leaves ALL, if one has another type or
   value. */
static bool merge_parameters(pm_arena *arena, pm_public_parameters *all, const written_nest *nest) {
  pm_public_parameters merged = {0};
  PM_APPEND(arena, merged, *all);
  PM_EACH(own, nest->parameters) {
    pm_public_parameter *same = NULL;
    PM_EACH(known, merged)
      same = pm_equal(known->name, own->name) ? known : same;
    if (!same) {
      *PM_PUSH(arena, merged) = *own;
      continue;
    }
    if (pm_equal(same->type, pm_format(arena, "const %s", own->type)))
      same->type = own->type;
    if (!pm_equal(same->source, own->source) || same->edition != own->edition ||
        (!pm_equal(same->type, own->type) &&
         !pm_equal(own->type, pm_format(arena, "const %s", same->type))))
      return false;
  }
  *all = merged;
  return true;
}

/* Returns the call of the function of NEST whose name ends in JOB. */
static const char *call_of(pm_arena *arena, const written_nest *nest, const char *job) {
  bool runs = pm_equal(job, "run");
  pm_text text = {.arena = arena};
  pm_text_format(&text, "%s_%s(memory", nest->name, job);
  PM_EACH(own, nest->parameters)
    if (runs || !own->result)
      pm_text_format(&text, runs && own->pointer ? ", memory.on_device(%s)" : ", %s", own->name);
  PM_LINE(&text, ");");
  return text.bytes;
}

/* Returns the calls of the surveys of the nests from FIRST up to END, and then that of JOB. */
static const char *surveys_of(pm_arena *arena, const written_nest *first, const written_nest *end,
                              bool resident, const char *job) {
  pm_text draft = {.arena = arena};
  bool doubles = false;
  for (const written_nest *nest = first; nest < end; nest++) {
    pm_text_format(&draft, "%s%s", nest > first ? "memory.next_loop();\n" : "",
                   call_of(arena, nest, resident ? nest->resident_survey : "survey"));
    doubles |= nest->doubles;
  }
  PM_LINE(&draft, "%s(%s);", job, doubles ? "true" : "false");
  return draft.bytes;
}

/* Adds FUNCTION, for the nests from FIRST up to END, and its twin. */
static void define_functions(cuda_file *file, const pm_public_function *function,
                             const written_nest *first, const written_nest *end) {
  pm_arena *arena = file->arena;
  const char *list = pm_parameter_list(arena, function, false);
  pm_text runs = {.arena = arena};
  pm_text key = {.arena = arena};
  for (const written_nest *nest = first; nest < end; nest++) {
    pm_text_add(&runs, call_of(arena, nest, "run"));
    PM_EACH(own, nest->parameters)
      if (own->surveyed)
        pm_text_format(&key, ", %s", own->name);
  }
  PM_LINE(&file->body,
          "\nextern \"C\" int %s_gpu(%s) {\nreturn status_of([&] {\ndevice_memory memory;\n"
          "%s%smemory.download();\n});\n}",
          function->name, list, surveys_of(arena, first, end, false, "memory.upload"), runs.bytes);
  if (function->runs)
    PM_LINE(&file->resident,
            "int %s_gpu_run(%s) {\nreturn status_of([&] {\nresident_run resident(%s_gpu_run%s);\n"
            "device_memory &memory = resident.memory();\nif (resident.is_new) {\n%s}\n"
            "memory.start_run();\n%smemory.finish_run();\n});\n}",
            function->name, list, function->name, pm_text_string(&key),
            surveys_of(arena, first, end, true, "resident.attach"), runs.bytes);
}

/* Adds the public functions for the nests from FIRST on, and returns the first that they leave. */
static const written_nest *write_public_functions(cuda_file *file, const written_nest *first) {
  pm_arena *arena = file->arena;
  pm_public_function *function = PM_PUSH(arena, file->interface.functions);
  *function = (pm_public_function){.parameters = first->parameters, .runs = true};
  const written_nest *end = first + 1;
  while (end < file->nests.at + file->nests.count && end[-1].leads && end->follows &&
         merge_parameters(arena, &function->parameters, end))
    end++;
  function->name = end - first == file->scheme->nests.count ? file->name : first->name;
  const char *list = pm_parameter_list(arena, function, false);
  pm_text loops = {.arena = arena};
  PM_LINE(&file->heading, "//\n//   int %s_gpu(%s);\n//", function->name, list);
  for (const written_nest *nest = first; nest < end; nest++) {
    const pm_place *place = &nest->given->nest->loops.at[nest->given->loop].place;
    const char *loop = pm_format(
        arena, "the loop at %s:%u",
        pm_harmless_text(arena, pm_base_name(place->file ? place->file : "")), place->line);
    PM_LINE(&file->heading, "// %s %s.", nest > first ? "Then it does" : "This does", loop);
    PM_EACH(remark, nest->remarks)
      PM_LINE(&file->heading, "// %s", *remark);
    pm_text_separate(&loops, " and ");
    pm_text_add(&loops, loop);
    function->runs &= nest->resident_survey != NULL;
  }
  function->loops = loops.bytes;
  define_functions(file, function, first, end);
  return end;
}

static void describe_plan(cuda_file *file, const planned *part) {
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
      "called final_NAME gets the last value of a variable, and may be null.  The result is 0 or a "
      "cudaError_t.\n");
  if (file->resident.size)
    pm_text_add(
        &file->heading,
        "// A twin whose name ends in _gpu_run does the same on arrays that stay on the device.  "
        "The header and the Fortran module that come with this file declare those, and the "
        "functions that create, upload, download and destroy such arrays.\n");
  pm_text_add(
      &file->heading,
      "// Build it with nvcc, or with `g++ -x c++` to run it without a GPU.\n"
      "// The kernels come after the support code, which is the same in every such file.\n");
  pm_text_add(&text, pm_indented(file->arena, file->heading.bytes));
  pm_text_add(&text, "\n#ifndef PERFMODEL_SUPPORT\n#define PERFMODEL_SUPPORT\n");
  static const char *const headers[] = {
      "errno.h",   "math.h",   "stdint.h",  "stdio.h",     "stdlib.h", "string.h",
      "sys/uio.h", "unistd.h", "algorithm", "deque",       "map",      "memory",
      "mutex",     "new",      "set",       "type_traits", "vector"};
  for (size_t i = 0; i < PM_COUNT_OF(headers); i++)
    PM_LINE(&text, "#include <%s>", headers[i]);
  PM_LINE(&text, "\n%s\ninline namespace PERFMODEL_SPACE {\n", pm_text_emulator_cuh);
  const char *const parts[] = {pm_text_support_cuh,  pm_text_bounds_cuh, pm_text_fills_cuh,
                               pm_text_resident_cuh, pm_text_survey_cuh, pm_text_memory_cuh};
  for (size_t i = 0; i < PM_COUNT_OF(parts); i++)
    PM_LINE(&text, "%s", parts[i]);
  PM_LINE(&text, "} // inline namespace\n#endif // PERFMODEL_SUPPORT\n\nnamespace {\n");
  PM_EACH(nest, file->nests)
    pm_text_add(&text, nest->text);
  for (int job = 0; job < PM_ARRAY_JOBS; job++)
    PM_LINE(&file->resident, "%s {\nreturn on_resident(&resident_arrays::%s, host, bytes);\n}",
            pm_array_job_signature(file->arena, file->name, job), pm_array_jobs[job]);
  PM_LINE(&text, "} // namespace\n%s\nextern \"C\" {\n%s}",
          pm_indented(file->arena, file->body.bytes),
          pm_indented(file->arena, file->resident.bytes));
  return text.bytes;
}

static void find_namesakes(cuda_file *file) {
  pm_map editions = {0}; /* hash of a name -> the first of its editions that is used */
  PM_EACH(each, file->scheme->nests)
    PM_EACH(node, each->nest->nodes)
      for (pm_ref operands[] = {node->a, node->b, node->c}, i = 0;
           i < 3 && node->op != PM_OP_SYMBOL; i++) {
        const pm_node *symbol = &each->nest->nodes.at[operands[i]];
        uint64_t key = symbol->edition && symbol->name ? pm_hash_string(symbol->name) : 0;
        if (key && !pm_map_get(&editions, key))
          pm_map_set(file->arena, &editions, key, symbol->edition);
        else if (key && pm_map_get(&editions, key) != symbol->edition)
          pm_map_set(file->arena, &file->namesakes, key, 1);
      }
}

static const char *obstacle_of(const pm_gpu_answer *answer) {
  if (answer->verdict.reason)
    return answer->verdict.reason;
  if (answer->scheme->assumes_bounds)
    return "the time loop assigns a whole allocatable array, whose bounds are not known; "
           "assign a section";
  return answer->scheme->drops_results ? "a directive keeps a result from the loop around it; "
                                         "compile without -fopenmp and -fopenacc"
                                       : NULL;
}

bool pm_emit_cuda(const pm_gpu_answer *answer, pm_demangler *demangle, const char *name,
                  pm_cuda_files *files, pm_error *error) {
  if (obstacle_of(answer))
    return PM_FAIL(error, "%s", obstacle_of(answer));
  pm_arena *arena = answer->arena;
  const pm_offload_part *parts = answer->offload->parts;
  const pm_offload_nest *stencil = parts[0].stencil_nest; /* which has the best plan to itself */
  const pm_gpu_ranking *others = &parts[1].choice.ranking;
  planned best = {&parts[0].program, &answer->plans.at[0].plan};
  planned rest = {&parts[1].program, others->count ? &others->at[0].plan : NULL};
  pm_loop_origin top = answer->scheme->question.targets.at[0].loop;
  const char *function = top.nest->loops.at[top.loop].place.function;
  name = name ? name : function ? demangle(arena, function, false) : "loop";
  cuda_file file = {.arena = arena,
                    .scheme = answer->scheme,
                    .name = pm_identifier(arena, name),
                    .resident = {.arena = arena},
                    .heading = {.arena = arena},
                    .body = {.arena = arena}};
  PM_LINE(&file.heading, "// CUDA written by perfmodel for the %s, from %s figures.",
          pm_harmless_text(arena, file.scheme->question.gpu->name),
          pm_provenance_name(pm_gpu_provenance(file.scheme->question.gpu)));
  describe_plan(&file, &best);
  find_namesakes(&file);
  if (stencil && rest.plan)
    describe_plan(&file, &rest);
  PM_EACH(nest, file.scheme->nests) {
    uint32_t line = nest->nest->loops.at[nest->loop].place.line;
    const planned *part = !stencil || nest == stencil ? &best : &rest;
    if (nest->reason || !part->plan) {
      PM_LINE(&file.heading, "// The loop at line %u is not in this file: it stays on the CPU.",
              line);
      continue;
    }
    const char *problem = write_nest(&file, nest, part);
    if (problem)
      return PM_FAIL(error, "the loop at line %u: %s", line, problem);
  }
  if (!file.nests.count)
    return PM_FAIL(error, "no loop is parallel");
  file.interface.name = file.name;
  for (const written_nest *first = file.nests.at; first < file.nests.at + file.nests.count;)
    first = write_public_functions(&file, first);
  if (file.interface.functions.count > 1)
    PM_LINE(&file.heading,
            "//\n// Each of these copies its own arrays.  The verdict keeps them on the "
            "device in between, as the twins do.");
  *files = (pm_cuda_files){whole_file(&file), pm_c_header(arena, &file.interface),
                           pm_fortran_module(arena, &file.interface)};
  return true;
}
