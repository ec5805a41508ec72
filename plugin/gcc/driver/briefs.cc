/* A note's header and strings would outweigh a function's figures, so the functions of a unit share
   one note.  Only a COMDAT function has its own, in its group. */
#include "gcc/driver/notes.h"

#include "gcc/common/state.h"

extern "C" {
#include "note/brief.h"
}

namespace {

/* This keeps a note far below PM_MAX_NOTE_BYTES, and bounds the memory of those that wait. */
const uint32_t max_waiting_loops = 2000;

/* With --gc-sections, GNU ld drops the debug information of an object that it has no use for, but
   keeps its notes unless they are in a group.  Their loops would then seem to have been stripped.
   A group with the name of its section adds no symbol. */
const pm_note_home shared_home = {false, PM_NOTE_SECTION, false};

pm_arena waiting_arena;
PM_ARRAY(pm_record) waiting; /* one for each unit */
uint32_t waiting_loops;

/* A guessed name can be tested against a tag, so a private function gets none.  One such as
   f._omp_fn.0 goes by the tag of f. */
pm_holder holder_of(pm_arena *arena, const pm_record &record) {
  if (pm_exportable_p(current_function_decl))
    return {record.predictions.count, pm_symbol_tag(record.symbol), false};
  const char *whole = pm_copy_bytes(arena, record.symbol, strcspn(record.symbol, "."));
  tree name = maybe_get_identifier(whole);
  const symtab_node *origin = name ? symtab_node::get_for_asmname(name) : nullptr;
  bool tagged = origin && pm_exportable_p(origin->decl);
  return {record.predictions.count, tagged ? pm_symbol_tag(whole) : 0, tagged};
}

pm_record empty_brief(int64_t unit) {
  pm_record brief = {};
  brief.unit = unit;
  brief.symbol = PM_WITHHELD;
  return brief;
}

void append(pm_arena *arena, pm_record *brief, const pm_record &record) {
  pm_record longer = *brief; /* a fault on the way leaves BRIEF as it was */
  PM_EACH(prediction, record.predictions)
    *PM_PUSH(arena, longer.predictions) = pm_brief_prediction(arena, prediction);
  *PM_PUSH(arena, longer.holders) = holder_of(arena, record);
  *brief = longer;
}

pm_record *waiting_brief(int64_t unit) {
  PM_EACH(brief, waiting)
    if (brief->unit == unit)
      return brief;
  return &(*PM_PUSH(&waiting_arena, waiting) = empty_brief(unit));
}

void add_waiting(pm_note_writer *out) {
  PM_EACH(brief, waiting)
    out->add(shared_home, PM_NOTE_FUNCTION, brief);
  waiting = {};
  waiting_loops = 0;
  pm_arena_release(&waiting_arena);
}

} // namespace

bool pm_exportable_p(const_tree decl) {
  return TREE_PUBLIC(decl) && (DECL_VISIBILITY(decl) == VISIBILITY_DEFAULT ||
                               DECL_VISIBILITY(decl) == VISIBILITY_PROTECTED);
}

void pm_add_brief_unit(pm_note_writer *out, const pm_unit &unit) {
  pm_unit brief = pm_brief_unit(out->arena, &unit);
  out->add(shared_home, PM_NOTE_UNIT, &brief);
}

void pm_add_brief(pm_note_writer *out, const pm_record &record, const char *group) {
  if (group) {
    pm_record brief = empty_brief(record.unit);
    append(out->arena, &brief, record);
    out->add({false, group, true}, PM_NOTE_FUNCTION, &brief);
    return;
  }
  if (!waiting.count)
    waiting_arena = pm_arena_scratch(&pm_unit_arena);
  append(&waiting_arena, waiting_brief(record.unit), record);
  waiting_loops += record.predictions.count;
  if (waiting_loops >= max_waiting_loops)
    add_waiting(out);
}

void pm_write_briefs() {
  if (!waiting.count)
    return;
  pm_arena scratch = {};
  pm_note_writer out(&scratch);
  add_waiting(&out);
  fputs(out.finish(), asm_out_file);
  pm_arena_release(&scratch);
}
