/* The kernels of a nest at depth 1, and the loops on the host that launch them.

   A cell runs the loops of its kernel with the counter of each axis fixed.  The host runs the other
   loops as they are written, and reaches single values on the device one at a time. */
#include "codegen/cuda/handover.h"

#include <string.h>

enum { MAX_LOGIC_DEPTH = 8 };

typedef struct mapping {
  pm_emitter *emitter;
  pm_routine *routine;
  pm_offload_kernel kernel;
  const pm_stencil *stencil;
  const pm_sweep *sweep;             /* if its cells are those of the kernel */
  const pm_poly *start[PM_GPU_AXES]; /* the coordinate of the first iteration */
  pm_levels inside;                  /* the levels from the kernel's loop inwards */
} mapping;

static const pm_poly *trips_of(pm_routine *routine, uint32_t loop, uint32_t level) {
  const pm_poly *trips = pm_exact_trips(routine, loop, level, false);
  if (!trips)
    (void)PM_REFUSE(routine, "the length of the loop at line %u has no exact formula",
                    pm_loop_line(routine, (int)loop));
  return trips ? trips : pm_poly_constant(routine->algebra, 0);
}

static void find_sweep(mapping *m) {
  const char *why;
  if (m->kernel.nodes || m->kernel.copies.count)
    return;
  m->stencil = m->emitter->moved->stencil ? m->emitter->moved->stencil
                                          : pm_find_sweep(m->routine->values, m->kernel.loop, &why);
  if (!m->stencil)
    return;
  PM_EACH(sweep, m->stencil->sweeps)
    if (sweep->loop == (int)m->kernel.loop && !sweep->boundary &&
        pm_follow_sweep(&m->kernel, sweep))
      m->sweep = sweep;
}

/* Returns the first value of the source's index along AXIS, so that it is the coordinate; or 0. */
static const pm_poly *start_of(const mapping *m, uint32_t axis) {
  pm_routine *routine = m->routine;
  const pm_offload_axis *own = &m->kernel.axes[axis];
  if (m->sweep)
    return m->sweep->start[axis];
  PM_EACH(phi, routine->variables[own->loop]) {
    if (!pm_by_formula_p(routine, *phi) || pm_kind_of(routine, *phi) == PM_POINTER)
      continue;
    const pm_poly *first =
        pm_poly_add(routine->algebra, pm_value_in(routine->values, *phi, (int)own->loop), -1,
                    pm_poly_counter(routine->algebra, own->level));
    if (!(first->varies & m->inside))
      return first;
  }
  return pm_poly_constant(routine->algebra, 0);
}

/* Adds to TESTS what can be told from the counters of whether CONDITION, in LOOP, is OUTCOME.
   Returns the levels that this changes along, which are among ALLOWED. */
static pm_levels add_tests(pm_writer *host, pm_levels allowed, pm_ref condition, bool outcome,
                           int loop, int depth, pm_text *tests) {
  const pm_node *node = pm_node_of(host->routine, condition);
  bool inverts = node->op == PM_OP_NOT;
  if (depth == MAX_LOGIC_DEPTH || PM_TYPE_KIND(node->type) != PM_BOOL)
    return 0;
  if (inverts || node->op == PM_OP_GUARD)
    return add_tests(host, allowed, node->a, outcome != inverts, loop, depth + 1, tests);
  if (node->op == (outcome ? PM_OP_AND : PM_OP_OR)) {
    pm_levels levels = add_tests(host, allowed, node->a, outcome, loop, depth + 1, tests);
    return levels | add_tests(host, allowed, node->b, outcome, loop, depth + 1, tests);
  }
  const pm_poly *value = pm_value_in(host->routine->values, condition, loop);
  const char *text = !(value->varies & ~allowed) && pm_formula_p(host->routine, value)
                         ? pm_enclosed(tests->arena, pm_formula(host, value), PM_BINDS_PREFIX)
                         : NULL;
  if (!text)
    return 0;
  pm_text_separate(tests, " && ");
  pm_text_format(tests, "%s%s", outcome ? "" : "!", text);
  return value->varies;
}

pm_levels pm_add_entry_tests(pm_writer *host, int loop, pm_levels allowed, pm_text *tests) {
  return add_tests(host, allowed, host->routine->nest.loops.at[loop].guard, true,
                   host->routine->analysis->loops[loop].parent, 0, tests);
}

/* Returns the end of AXIS.  If its length changes within the kernel, or its loop may be skipped,
   adds to BEFORE the statements that find the greatest.  The count of a loop that is skipped means
   nothing, and may have wrapped around. */
static const char *end_of(const mapping *m, uint32_t axis, pm_text *before) {
  pm_writer *host = m->emitter->host;
  const pm_loop_info *loops = m->routine->analysis->loops;
  const pm_offload_axis *own = &m->kernel.axes[axis];
  const pm_poly *trips = trips_of(m->routine, own->loop, own->level);
  const char *end =
      pm_formula_text(host, pm_poly_add(m->routine->algebra, m->start[axis], 1, trips));
  const char *name =
      pm_format(host->arena, "$end_%c%u", pm_axis_letters[axis], m->emitter->kernel_count + 1);
  const char *plain = pm_format(host->arena, "%s = greatest_of(%s, %s);\n", name, name, end);
  const char *search = plain;
  pm_levels needed = trips->varies;
  for (int loop = (int)own->loop; loop >= (int)m->kernel.loop; loop = loops[loop].parent) {
    for (uint32_t level = loops[loop].level + 1; level-- > loops[loop].level - loops[loop].wheels;)
      if (needed >> level & 1) {
        needed |= trips_of(m->routine, (uint32_t)loop, level)->varies;
        search = pm_format(
            host->arena, "%s%s}\n",
            pm_counting_header(host, level, trips_of(m->routine, (uint32_t)loop, level)), search);
      }
    pm_text tests = {.arena = host->arena};
    if (loop > (int)m->kernel.loop)
      needed |= pm_add_entry_tests(host, loop, PM_TRAIT_LEVELS, &tests);
    if (tests.size)
      search = pm_format(host->arena, "if (%s) {\n%s}\n", tests.bytes, search);
  }
  if (search == plain)
    return end;
  pm_text_format(before, "long long %s = %s;\n%s", name, pm_formula_text(host, m->start[axis]),
                 search);
  return name;
}

static const char *cells_of(const mapping *m, pm_text *before) {
  const char *low[] = {"0", "0", "0"};
  const char *high[] = {"1", "1", "1"};
  for (uint32_t axis = 0; axis < m->kernel.axis_count; axis++) {
    low[axis] = pm_formula_text(m->emitter->host, m->start[axis]);
    high[axis] = end_of(m, axis, before);
  }
  return pm_box_text(m->emitter->arena, low, high);
}

static void fix_counters(const mapping *m, const pm_kernel_frame *frame, pm_writer *cell) {
  pm_routine *routine = m->routine;
  for (uint32_t axis = 0; axis < m->kernel.axis_count; axis++)
    cell->counters[m->kernel.axes[axis].level] =
        pm_poly_add(routine->algebra, pm_coordinate(frame, axis), -1, m->start[axis]);
  for (uint32_t axis = 0; axis < m->kernel.axis_count; axis++) {
    uint32_t loop = m->kernel.axes[axis].loop;
    const pm_loop_info *info = &routine->analysis->loops[loop];
    pm_text headers = {.arena = cell->arena};
    for (uint32_t level = info->level - info->wheels; level <= info->level; level++) {
      const pm_poly *trips = trips_of(routine, loop, level);
      if (!cell->counters[level])
        pm_text_add(&headers, pm_counting_header(cell, level, trips));
      else if (trips->varies & m->inside)
        PM_LINE(&headers, "if (%s < %s) {", pm_formula_text(cell, cell->counters[level]),
                pm_formula_text(cell, trips));
    }
    cell->loops[loop] = (pm_loop_use){.mode = PM_RUN_BY_COUNTERS, .headers = headers.bytes};
  }
}

/* A variable of an axis must follow from the counters, or be part of a reduction. */
static void check_variables(const mapping *m, const pm_writer *cell) {
  pm_routine *routine = m->routine;
  for (uint32_t axis = 0; axis < m->kernel.axis_count; axis++) {
    PM_EACH(phi, routine->variables[m->kernel.axes[axis].loop]) {
      pm_ref outer = *phi;
      for (pm_ref first;
           !cell->nodes[outer].provided &&
           pm_loop_of(routine->analysis, outer) > (int)m->kernel.loop &&
           pm_node_of(routine, first = pm_shortcut_of(&m->kernel, pm_node_of(routine, outer)->a))
                   ->op == PM_OP_PHI;)
        outer = first;
      if (cell->nodes[*phi].next && !m->emitter->host->nodes[outer].provided)
        (void)PM_REFUSE(routine,
                        "a variable of the loop at line %u does not follow from its counter",
                        pm_loop_line(routine, (int)m->kernel.axes[axis].loop));
    }
  }
}

static const char *describe(const mapping *m, const pm_kernel_frame *frame) {
  pm_text text = {.arena = frame->arena};
  const pm_loop *body = &m->routine->nest.loops.at[m->kernel.body];
  bool piece = m->kernel.first != body->first || m->kernel.end != body->end;
  if (!frame->axes)
    return pm_format(frame->arena, "%s loop at line %u, on one thread.",
                     piece ? "A part of the" : "The",
                     pm_loop_line(m->routine, (int)m->kernel.loop));
  for (uint32_t axis = 0; axis < frame->axes; axis++)
    pm_text_format(&text, "%s%c %sline %u", axis ? ", " : "", pm_axis_letters[axis],
                   axis ? "at " : "is the loop at ",
                   pm_loop_line(m->routine, (int)m->kernel.axes[axis].loop));
  return pm_format(
      frame->arena, "Axis %s.%s", text.bytes,
      piece ? pm_format(frame->arena, "  It does a part of the loop at line %u.", body->place.line)
            : "");
}

static const char *frame_body(const pm_kernel_frame *frame, const pm_buffering *buffers,
                              const pm_sharing *sharing, const char *cell) {
  pm_arena *arena = frame->arena;
  if (!frame->axes)
    return cell;
  const char *body = pm_format(arena, "%sif (box_holds($part, %s)) {\n%s}\n",
                               pm_text_string(&buffers->cell), pm_coordinates(frame, "$l"), cell);
  body = pm_over_own_cells(frame, frame->axes - 1, body);
  body = pm_along_axis(frame, frame->axes - 1, body, pm_text_string(&buffers->plane));
  return pm_format(arena, "const tile_box $part = clipped_to($cells, $corner, %s);\n%s%s%s%s",
                   pm_extent_text(arena, &frame->tile), pm_text_string(&sharing->start),
                   pm_text_string(&buffers->start), body, pm_text_string(&sharing->end));
}

/* Gives the host REF, for which the one thread of a kernel has VALUE in the end. */
static void return_value(pm_kernel_frame *frame, pm_sharing *out, pm_ref ref, pm_ref value) {
  const char *total = pm_add_total(frame, out, ref, pm_declared_type(frame->writer, ref));
  PM_LINE(&out->cell_end, "*%s = @%ua;", total, value);
  PM_LINE(&out->after, "$%u = fetch_value(%s.place);", ref, total);
}

/* A loop that could have run on the host leaves it all that it would have had then. */
static void return_values(const mapping *m, pm_kernel_frame *frame, pm_sharing *out) {
  pm_routine *routine = m->routine;
  pm_writer *host = m->emitter->host;
  uint32_t loop = m->kernel.loop;
  pm_map returned = {0};
  PM_EACH(phi, routine->variables[loop]) {
    pm_ref last = pm_last_value(routine->dependences, *phi);
    if (!host->nodes[*phi].provided && !pm_by_formula_p(routine, *phi))
      return_value(frame, out, *phi, last);
    if (host->nodes[*phi].provided)
      pm_map_add(frame->arena, &returned, last);
  }
  PM_EACH_NODE(ref, m->kernel)
    if (pm_outlives_p(routine->dependences, ref, loop) && !pm_map_get(&returned, ref) &&
        !host->nodes[ref].provided)
      return_value(frame, out, ref, ref);
}

/* Whether the threads of KERNEL make the store or call REF. */
static bool does_p(const pm_routine *routine, const pm_offload_kernel *kernel, pm_ref ref) {
  return kernel->nodes ? pm_in_piece_p(kernel, ref)
                       : pm_kernel_runs_p(routine->analysis, kernel,
                                          (uint32_t)pm_loop_of(routine->analysis, ref));
}

/* Returns the LINES that are not in EARLIER.  The pieces of a loop add to the same totals, which
   only the first of them declares and starts. */
static const char *new_lines(pm_arena *arena, const char *lines, const char *earlier) {
  pm_text fresh = {.arena = arena};
  for (size_t length; *lines; lines += length) {
    length = strcspn(lines, "\n");
    length += lines[length] != 0;
    const char *line = pm_copy_bytes(arena, lines, length);
    pm_text_add(&fresh, strstr(earlier, line) ? "" : line);
  }
  return pm_text_string(&fresh);
}

static void write_kernel(pm_emitter *emitter, const pm_offload_kernel *given) {
  pm_routine *routine = emitter->routine;
  const pm_loop_info *top = &routine->analysis->loops[given->loop];
  const pm_loop *range = &routine->nest.loops.at[given->loop];
  mapping m = {.emitter = emitter,
               .routine = routine,
               .kernel = *given,
               .inside = ~0U << (top->level - top->wheels)};
  if (given->axis_count)
    find_sweep(&m);
  for (uint32_t axis = 0; axis < given->axis_count; axis++)
    m.start[axis] = start_of(&m, axis);
  pm_kernel_frame frame = pm_new_frame(emitter, given->axis_count);
  for (uint32_t loop = 0; loop < routine->nest.loops.count; loop++)
    if (!pm_within_p(routine->analysis, (int)loop, (int)given->loop))
      frame.writer->loops[loop].mode = PM_RUN_ELSEWHERE;
  pm_writer *cell = pm_new_cell_writer(&frame);
  fix_counters(&m, &frame, cell);
  PM_EACH_NODE(ref, *range)
    if (pm_effect_p(pm_node_of(routine, ref)) && does_p(routine, given, ref))
      cell->nodes[ref].action = pm_effect_of(cell, ref);
  pm_sharing sharing = pm_share_results(&frame, cell, &m.kernel);
  PM_EACH_NODE(ref, *range)
    cell->nodes[ref].action = does_p(routine, given, ref) ? cell->nodes[ref].action : NULL;
  if (range->flags & PM_LOOP_ALONE)
    return_values(&m, &frame, &sharing);
  pm_loop_use *use = &emitter->host->loops[given->loop];
  pm_text before = {.arena = emitter->arena};
  pm_text_add(&before, use->preface ? use->preface : "");
  pm_text_add(&before,
              new_lines(emitter->arena, pm_text_string(&sharing.before), pm_text_string(&before)));
  sharing.before = before;
  pm_serve_copies(&frame, cell, &m.kernel, &sharing);
  pm_hand_over(&frame, cell, &m.kernel, &sharing);
  pm_buffering buffers =
      m.sweep ? pm_buffer_sweep(&frame, cell, m.stencil, m.sweep) : (pm_buffering){0};
  pm_choose_paths(&frame, cell, range->first, range->end);
  const char *body = pm_write(cell, (int)given->loop, sharing.cell_end.bytes);
  check_variables(&m, cell);
  const char *cells = cells_of(&m, &sharing.before);
  const char *launch =
      pm_finish_kernel(&frame, describe(&m, &frame), frame_body(&frame, &buffers, &sharing, body),
                       cells, &frame.tile);
  use->mode = PM_RUN_REPLACED;
  use->preface = pm_format(emitter->arena, "%s%s%s", pm_text_string(&sharing.before), launch,
                           pm_text_string(&sharing.after));
}

static const char *host_effect(pm_writer *host, pm_ref ref) {
  pm_routine *routine = host->routine;
  const pm_node *node = pm_node_of(routine, ref);
  const char *plain = pm_effect_of(host, ref); /* refuses what has no statement */
  if (routine->problem)
    return plain;
  if (node->op == PM_OP_STORE)
    return pm_format(host->arena, "store_value<%s>(&%s, @%ua);", pm_type_name(host, node->type),
                     pm_place_of(host, ref), node->b);
  if (pm_call_traits(node) & PM_CALL_FILLS)
    return pm_format(host->arena, "check_cuda(cudaMemset(@%ua, @%ua, @%ua));", node->a, node->b,
                     node->c);
  if (strstr(node->name, "memmove") &&
      pm_pointer_root(routine->analysis, node->a) == pm_pointer_root(routine->analysis, node->b))
    (void)PM_REFUSE(routine, "line %u moves data within one array", node->line);
  return pm_format(host->arena,
                   "check_cuda(cudaMemcpy(@%ua, @%ua, @%ua, cudaMemcpyDeviceToDevice));", node->a,
                   node->b, node->c);
}

void pm_write_kernels(pm_emitter *emitter) {
  pm_routine *routine = emitter->routine;
  pm_writer *host = emitter->host;
  bool *on_device = PM_NEW(emitter->arena, bool, routine->nest.loops.count);
  host->load = "fetch_value(&";
  PM_EACH(kernel, emitter->moved->kernels) {
    if (!routine->problem)
      write_kernel(emitter, kernel);
    for (uint32_t loop = kernel->loop; loop < routine->analysis->loops[kernel->loop].end; loop++)
      on_device[loop] = true;
  }
  for (pm_ref ref = routine->nest.loops.at[0].first; ref < routine->nest.nodes.count; ref++)
    if (pm_effect_p(pm_node_of(routine, ref)) && !on_device[pm_loop_of(routine->analysis, ref)])
      host->nodes[ref].action = host_effect(host, ref);
}
