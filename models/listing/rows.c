#include "listing/rows.h"

#include "program/program.h"

void pm_add_rows(pm_arena *arena, pm_row row, pm_rows *rows) {
  const pm_record *record = &row.stored->record;
  uint32_t first = rows->count;
  PM_EACH(loop, record->predictions) {
    row.outer = row.loop;
    while (row.outer && row.outer->depth >= loop->depth)
      row.outer = rows->at[first + (row.outer - record->predictions.at)].outer;
    row.loop = loop;
    *PM_PUSH(arena, *rows) = row;
  }
  PM_EACH(nest, record->facts.nests)
    for (uint32_t loop = 0; loop < nest->loops.count && first < rows->count; loop++)
      if (!(nest->loops.at[loop].flags & PM_LOOP_SYNTHETIC)) {
        rows->at[first].nest = nest;
        rows->at[first++].index = loop;
      }
}

/* A loop that the compiler made up is part of the one around it or, failing that, of the first
   inside it. */
const pm_row *pm_row_of_loop(const pm_row *rows, uint32_t count, uint32_t loop) {
  int listed = (int)loop;
  while (listed >= 0 && rows->nest->loops.at[listed].flags & PM_LOOP_SYNTHETIC)
    listed = pm_loop_parent(rows->nest, (uint32_t)listed);
  for (const pm_row *row = rows; row < rows + count; row++)
    if (row->index >= (listed < 0 ? loop : (uint32_t)listed))
      return row;
  return NULL;
}

pm_studies *pm_studies_of_row(pm_arena *arena, const pm_row *row) {
  pm_stored_function *stored = row->stored;
  return stored->studies ? stored->studies
                         : pm_start_studies(arena, &stored->record.facts, row->inputs);
}

const pm_inputs *pm_with_derived(pm_arena *arena, const pm_inputs *inputs,
                                 const pm_derived_nests *derived) {
  if (inputs->derived == derived)
    return inputs;
  pm_inputs *own = PM_NEW(arena, pm_inputs, 1);
  *own = *inputs;
  own->derived = derived;
  return own;
}

void pm_complete_rows(pm_arena *arena, const pm_rows *rows) {
  PM_EACH(row, *rows) {
    if (!row->nest || row->stored->complete)
      continue;
    pm_arena scratch = pm_arena_scratch(arena);
    pm_judge judge = {
        .cpu = row->cpu, .inputs = row->inputs, .studies = pm_studies_of_row(&scratch, row)};
    pm_complete_stored(arena, row->stored, judge, false);
    pm_arena_release(&scratch);
  }
}

void pm_advise_rows(pm_arena *arena, pm_row *rows, uint32_t count) {
  pm_arena scratch = pm_arena_scratch(arena);
  pm_adviser adviser = {.arena = arena};
  for (pm_row *row = rows; row < rows + count; row++) {
    const pm_function *facts = &row->stored->record.facts;
    if (!row->nest || row->advice)
      continue;
    if (!adviser.request.studies || adviser.request.studies->function != facts) {
      adviser.cache = NULL;
      pm_arena_release(&scratch);
      adviser.request = (pm_advice_request){.studies = pm_studies_of_row(&scratch, row),
                                            .machine = row->cpu,
                                            .inputs = row->inputs,
                                            .gpu = row->gpu,
                                            .timed = row->stored->timed};
    }
    pm_advice_list *list = PM_NEW(arena, pm_advice_list, 1);
    uint32_t nest = (uint32_t)(row->nest - facts->nests.at);
    *list = pm_advise(&adviser, nest, row->index, pm_loop_alone(row));
    row->advice = list;
    pm_standing *standing = PM_NEW(arena, pm_standing, 1);
    *standing = pm_advised_standing(&adviser, nest, row->index, pm_loop_alone(row));
    row->standing = standing;
  }
  pm_arena_release(&scratch);
}
