/* Work arrays and values that have a copy in device memory for each iteration (text/copies.cuh).

   A reference keeps its subscript, and the copy is picked by the counters: w[i] becomes
   copies1.at(j, w, w[i]).  A value is stored by the kernel that computes it, and stands for its
   node in the later ones. */
#include "codegen/cuda/handover.h"

#include <string.h>

extern const char pm_text_copies_cuh[];

static const char *name_of(const pm_emitter *emitter, const pm_offload_copies *copies) {
  return pm_format(emitter->arena, "$copies%td", copies - emitter->moved->copies.at + 1);
}

/* Returns the symbol that the addresses of the work array of COPIES start from. */
static pm_ref array_of(const pm_routine *routine, const pm_offload_copies *copies) {
  return pm_map_get(&routine->leaves, copies->store->base);
}

static const char *unit_of(pm_writer *writer, const pm_offload_copies *copies) {
  if (copies->value && pm_kind_of(writer->routine, copies->value) == PM_POINTER)
    return pm_declared_type(writer, copies->value);
  if (!copies->value && !copies->unit_bytes)
    return "char";
  return pm_type_name(
      writer,
      pm_node_of(writer->routine, copies->value ? copies->value : copies->store->node)->type);
}

const pm_offload_copies *pm_only_copies(const pm_emitter *emitter, pm_ref pointer) {
  const pm_routine *routine = emitter->routine;
  const pm_offload_copies *found = NULL;
  PM_EACH(copies, emitter->moved->copies) {
    if (!copies->store ||
        routine->family_of[array_of(routine, copies)] != routine->family_of[pointer])
      continue;
    if (copies->has_original)
      return NULL;
    found = copies;
  }
  return found;
}

bool pm_in_copies_p(const pm_emitter *emitter, pm_ref ref) {
  PM_EACH(kernel, emitter->moved->kernels)
    if (pm_in_piece_p(kernel, ref) && pm_copies_at(emitter->moved, kernel, ref))
      return true;
  return false;
}

const char *pm_view_in(const pm_kernel_frame *frame, pm_ref pointer) {
  const pm_emitter *emitter = frame->emitter;
  PM_EACH(copies, emitter->moved->copies)
    if (copies->store && array_of(emitter->routine, copies) == pointer &&
        pm_mentions_p(pm_text_string(&frame->parameters), name_of(emitter, copies)))
      return name_of(emitter, copies);
  (void)PM_REFUSE(emitter->routine, "the address of %s is used where that is not",
                  pm_array_name(emitter->routine, pointer));
  return "";
}

/* An array that is only in copies is no parameter, and so neither the host nor a thread's own
   memory may have a part in it. */
static void leave_to_copies(pm_emitter *emitter, const pm_offload_copies *copies) {
  pm_routine *routine = emitter->routine;
  pm_ref array = array_of(routine, copies);
  pm_pointer_family *family = pm_family_at(routine, array);
  bool apart = family->private_bytes <= 1 && routine->family_of[array] == array;
  for (pm_ref ref = 1; ref < routine->nest.nodes.count; ref++) {
    if (ref == array || routine->family_of[ref] != array)
      continue;
    apart &= pm_node_of(routine, ref)->op != PM_OP_SYMBOL;
    PM_EACH(host, emitter->moved->hosts)
      apart &= pm_loop_of(routine->analysis, ref) != (int)host->loop;
  }
  if (!apart)
    (void)PM_REFUSE(routine, "%s is used both as a work array and otherwise",
                    pm_array_name(routine, array));
  family->private_bytes = 1;
}

void pm_start_copies(pm_emitter *emitter) {
  pm_routine *routine = emitter->routine;
  pm_text declarations = {.arena = emitter->arena};
  if (!pm_has_temporaries_p(emitter->moved))
    (void)PM_REFUSE(routine,
                    "it allocates an array that its iterations cannot be proved to keep apart");
  if (!emitter->moved->copies.count)
    return;
  pm_text_add(&emitter->kernels, pm_text_copies_cuh);
  PM_EACH(copies, emitter->moved->copies) {
    PM_LINE(&declarations, "class device_copies<%s> %s;", unit_of(emitter->host, copies),
            name_of(emitter, copies));
    if (copies->store && !array_of(routine, copies))
      (void)PM_REFUSE(routine, "the array that line %u uses cannot be told",
                      pm_node_line(routine, copies->store->node));
    else if (copies->store && pm_only_copies(emitter, array_of(routine, copies)))
      leave_to_copies(emitter, copies);
  }
  emitter->host->prologue = pm_format(emitter->arena, "%s%s", declarations.bytes,
                                      emitter->host->prologue ? emitter->host->prologue : "");
}

static const pm_poly *length_of(pm_routine *routine, const pm_offload_axis *level) {
  return pm_exact_trips(routine, level->loop, level->level, false);
}

/* Returns the number of the copy that the iteration of CELL has. */
static const char *number_in(pm_writer *cell, const pm_offload_copies *copies) {
  pm_routine *routine = cell->routine;
  pm_offload_axis order[PM_MAX_LEVELS];
  const char *number = NULL;
  for (uint32_t i = pm_order_copies(routine->analysis, copies, order); i-- > 0;) {
    const char *counter = pm_formula_text(cell, pm_poly_counter(routine->algebra, order[i].level));
    number = !number ? counter
                     : pm_format(cell->arena, "(%s) * (%s) + (%s)", number,
                                 pm_formula_text(cell, length_of(routine, &order[i])), counter);
  }
  return number;
}

/* Adds to DRAFT the statements with which the host makes room for COPIES. */
static void make_room(pm_emitter *emitter, const pm_offload_copies *copies, pm_text *draft) {
  pm_routine *routine = emitter->routine;
  pm_writer *host = emitter->host;
  const char *name = name_of(emitter, copies);
  PM_LINE(draft, "%s.clear();", name);
  PM_EACH(stretch, copies->stretches) {
    if (!(pm_number_of(stretch->trips) > 0))
      pm_text_format(draft, "if (%s > 0) ", pm_formula_text(host, stretch->trips));
    PM_LINE(draft, "%s.hold(%s, %s, %s);", name, pm_formula_text(host, stretch->start),
            pm_formula_text(host, stretch->end), stretch->dense ? "true" : "false");
  }
  if (copies->value)
    PM_LINE(draft, "%s.hold(0, sizeof(%s), true);", name, unit_of(host, copies));
  else if (!copies->stretches.count)
    PM_LINE(draft, "%s.hold(0, %.0f, false);", name,
            routine->algebra->atoms.at[copies->store->base].object_bytes);
  pm_offload_axis order[PM_MAX_LEVELS];
  pm_text count = {.arena = emitter->arena};
  pm_text tests = {.arena = emitter->arena};
  int innermost = 0;
  for (uint32_t i = pm_order_copies(routine->analysis, copies, order); i-- > 0;) {
    pm_text_format(&count, "greatest_of(0, %s)%s",
                   pm_formula_text(host, length_of(routine, &order[i])), i ? " * " : "");
    innermost = (int)order[i].loop > innermost ? (int)order[i].loop : innermost;
  }
  /* The count of a loop that is skipped may have wrapped around. */
  for (int loop = innermost; loop > 0; loop = routine->analysis->loops[loop].parent)
    pm_add_entry_tests(host, loop, 0, &tests);
  PM_LINE(draft, "%s.reserve(%s, %s, %s);", name,
          tests.size ? pm_format(emitter->arena, "%s ? %s : 0", tests.bytes, count.bytes)
                     : count.bytes,
          copies->interleaved ? "true" : "false", copies->has_original ? "true" : "false");
  if (copies->inherits)
    PM_LINE(draft, "%s.inherit(@%ua);", name, array_of(routine, copies));
}

static void redirect(pm_kernel_frame *frame, pm_writer *cell, const pm_offload_kernel *kernel,
                     const pm_offload_copies *copies) {
  pm_routine *routine = cell->routine;
  PM_EACH_NODE(ref, *kernel) {
    if (pm_copies_at(frame->emitter->moved, kernel, ref) != copies)
      continue;
    const char *plain = pm_place_of(cell, ref);
    const char *place =
        pm_format(cell->arena, "%s.at(%s, @%ua, %s)", name_of(frame->emitter, copies),
                  number_in(cell, copies), array_of(routine, copies), plain);
    pm_node_use *use = &cell->nodes[ref];
    if (pm_node_of(routine, ref)->op == PM_OP_LOAD && !use->pattern.text)
      use->pattern = (pm_pattern){place, PM_BINDS_WHOLE};
    else if (pm_starts_with(use->action, plain))
      use->action = pm_format(cell->arena, "%s%s", place, use->action + strlen(plain));
    else
      (void)PM_REFUSE(routine, "line %u both sums in a work array and overwrites it",
                      pm_node_line(routine, ref));
  }
}

/* Makes REF, a node that another piece of LOOP computes, have VALUE. */
static void provide(pm_writer *cell, uint32_t loop, pm_ref ref, const char *value) {
  const pm_analysis *analysis = cell->routine->analysis;
  if (pm_loop_of(analysis, ref) == (int)loop) {
    cell->nodes[ref].pattern = (pm_pattern){value, PM_BINDS_WHOLE};
    return;
  }
  pm_loop_use *use = &cell->loops[pm_inner_loop_at(analysis, loop, ref)];
  cell->nodes[ref].provided = true;
  use->mode = PM_RUN_REPLACED;
  use->preface =
      pm_format(cell->arena, "%s$%u = %s;\n", use->preface ? use->preface : "", ref, value);
}

/* Adds the STATEMENT to the end of each iteration of LOOP. */
static void close_with(pm_writer *cell, uint32_t loop, const char *statement) {
  pm_routine *routine = cell->routine;
  pm_loop_use *use = &cell->loops[loop];
  if (use->mode == PM_RUN_AS_WRITTEN) {
    pm_text headers = {.arena = cell->arena};
    for (uint32_t level = pm_levels_outside(routine->analysis, loop);
         level <= routine->analysis->loops[loop].level; level++)
      pm_text_add(&headers, pm_counting_header(
                                cell, level, length_of(routine, &(pm_offload_axis){loop, level})));
    *use = (pm_loop_use){.mode = PM_RUN_BY_COUNTERS, .headers = headers.bytes};
  }
  use->closing = pm_format(cell->arena, "%s%s\n", use->closing ? use->closing : "", statement);
}

static bool first_user_p(const pm_offload_nest *moved, const pm_offload_kernel *kernel,
                         uint32_t index) {
  PM_EACH(other, moved->kernels)
    PM_EACH(used, other->copies)
      if (*used == index)
        return other->copies.at == kernel->copies.at;
  return false;
}

void pm_hand_over(pm_kernel_frame *frame, pm_writer *cell, const pm_offload_kernel *kernel,
                  pm_sharing *out) {
  pm_emitter *emitter = frame->emitter;
  const pm_analysis *analysis = emitter->routine->analysis;
  PM_EACH(index, kernel->copies) {
    const pm_offload_copies *copies = &emitter->moved->copies.at[*index];
    const char *name = name_of(emitter, copies);
    if (first_user_p(emitter->moved, kernel, *index))
      make_room(emitter, copies, &out->before);
    pm_add_parameter(frame,
                     pm_format(frame->arena, "struct copies_view<%s> ", unit_of(cell, copies)),
                     name, pm_format(frame->arena, "%s.view", name));
    const char *value = pm_format(frame->arena, "%s.value(%s)", name, number_in(cell, copies));
    if (copies->store)
      redirect(frame, cell, kernel, copies);
    else if (pm_in_piece_p(kernel, copies->value))
      close_with(cell, copies->loop, pm_format(frame->arena, "%s = @%ua;", value, copies->value));
    else
      provide(cell, copies->loop, copies->value, value);
  }
  PM_EACH(shortcut, kernel->shortcuts) {
    int loop = pm_loop_of(analysis, shortcut->node);
    while (loop >= 0 && !pm_inside_p(analysis, kernel->body, (uint32_t)loop))
      loop = analysis->loops[loop].parent;
    if (kernel->nodes[shortcut->node])
      provide(cell, (uint32_t)loop, shortcut->node,
              pm_format(frame->arena, "@%ug", shortcut->value));
  }
}
