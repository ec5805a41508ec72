#include "tool/loops/select.h"

#include "tool/binary/symbols.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

enum { MAX_CANDIDATES = 6 };

typedef struct query {
  pm_arena *arena;
  const char *text;
  const char *file; /* NULL for a function */
  uint32_t line, column;
  bool by_body; /* no loop starts at the line, so one that accesses data there will do */
} query;

/* ---- Names ---- */

int pm_frames_outside(pm_arena *arena, const char *wanted, const pm_stored_function *stored,
                      const pm_place *place) {
  bool fortran = pm_fortran_file_p(place->file) || pm_fortran_file_p(stored->unit->source);
  int outside = (int)place->inlined_into.count;
  if (pm_names_function_p(arena, wanted, place->function, fortran, pm_demangle))
    return outside;
  PM_EACH(frame, place->inlined_into) {
    outside--;
    if (pm_names_function_p(arena, wanted, frame->function, fortran, pm_demangle))
      return outside;
  }
  return pm_equal(wanted, stored->record.symbol) ? 0 : -1;
}

/* ---- Matching ---- */

/* Removes a last ":NUMBER" from TEXT and returns the number, or 0. */
static uint32_t take_number(char *text) {
  char *colon = strrchr(text, ':');
  if (!colon || colon == text || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
    return 0;
  *colon = '\0';
  unsigned long number = strtoul(colon + 1, NULL, 10);
  return number && number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

static query read_query(pm_arena *arena, const char *text) {
  char *file = pm_copy_string(arena, text);
  uint32_t last = take_number(file);
  uint32_t first = last ? take_number(file) : 0;
  return (query){.arena = arena,
                 .text = text,
                 .file = last ? file : NULL,
                 .line = first ? first : last,
                 .column = first ? last : 0};
}

/* Whether the body of LOOP, outside its inner loops, has a load, store or call at LINE. */
static bool body_has_line_p(const pm_nest *nest, uint32_t loop, uint32_t line) {
  uint32_t inner = loop + 1;
  for (pm_ref ref = nest->loops.at[loop].first; ref < nest->loops.at[loop].end; ref++) {
    while (inner < nest->loops.count && nest->loops.at[inner].end <= ref)
      inner++;
    bool own = inner == nest->loops.count || ref < nest->loops.at[inner].first;
    if (own && nest->nodes.at[ref].line == line)
      return true;
  }
  return false;
}

/* Returns the number of inline frames outside what Q names, or -1 if LOOP is not part of it. */
static int match(const query *q, const pm_stored_function *stored, const pm_nest *nest,
                 uint32_t loop) {
  const pm_place *place = &nest->loops.at[loop].place;
  if (nest->loops.at[loop].flags & PM_LOOP_SYNTHETIC)
    return -1;
  if (!q->file)
    return pm_frames_outside(q->arena, q->text, stored, place);
  bool here = q->by_body
                  ? !nest->skipped && place->line < q->line && body_has_line_p(nest, loop, q->line)
                  : place->line == q->line && (!q->column || place->column == q->column);
  return here && pm_names_file_p(q->file, place->file) ? (int)place->inlined_into.count : -1;
}

static bool mark_functions(const query *q, const pm_binaries *binaries, bool *wanted) {
  bool any = false;
  PM_EACH(stored, binaries->functions)
    PM_EACH(nest, stored->record.facts.nests)
      for (uint32_t loop = 0; loop < nest->loops.count; loop++)
        if (match(q, stored, nest, loop) >= 0)
          any = wanted[stored - binaries->functions.at] = true;
  return any;
}

/* ---- Copies ---- */

typedef struct copy {
  uint32_t demerit; /* the lowest comes first */
  bool modelled;
  bool sized;   /* a size that the user has given applies to it */
  double share; /* of the run */
  PM_ARRAY(pm_selected) loops;
} copy;

/* The parts that GCC splits off a function, such as its parallel regions, belong to its copy. */
static uint64_t copy_key(const pm_row *row, int outside) {
  const char *symbol = row->stored->record.symbol;
  const char *part = strstr(symbol, "._omp_fn");
  part = part ? part : strstr(symbol, ".part.");
  uint64_t key = pm_hash_bytes(pm_hash_string(row->stored->path), symbol,
                               part ? (size_t)(part - symbol) : strlen(symbol));
  key = pm_hash_mix(key, (uint64_t)row->stored->unit->id);
  const pm_place *place = &row->loop->place;
  for (uint32_t i = 0; i < (uint32_t)outside && i < place->inlined_into.count; i++)
    key = pm_hash_mix(key, place->inlined_into.at[place->inlined_into.count - 1 - i].line);
  return key;
}

static bool top_p(const query *q, const pm_row *row) {
  for (int outer = pm_loop_parent(row->nest, row->index); outer >= 0;
       outer = pm_loop_parent(row->nest, (uint32_t)outer))
    if (match(q, row->stored, row->nest, (uint32_t)outer) >= 0)
      return false;
  return true;
}

static uint32_t inner_loops_of(const pm_rows *rows, const pm_row *row) {
  uint32_t end = pm_loop_subtree_end(row->nest, row->index);
  const pm_row *next = row + 1;
  while (next < rows->at + rows->count && next->nest == row->nest && next->index < end)
    next++;
  return (uint32_t)(next - row - 1);
}

static int compare_copies(const void *left, const void *right) {
  const copy *a = left;
  const copy *b = right;
  if (a->modelled != b->modelled)
    return b->modelled - a->modelled;
  if (a->sized != b->sized)
    return b->sized - a->sized;
  if (a->share != b->share)
    return PM_ORDER(b->share, a->share);
  if (a->demerit != b->demerit)
    return a->demerit < b->demerit ? -1 : 1;
  return a->loops.at->copy < b->loops.at->copy ? -1 : 1;
}

static void gather(const query *q, const pm_rows *rows, pm_selection *selection) {
  PM_KEYED(copy) copies = {0};
  PM_EACH(row, *rows) {
    int outside = row->nest ? match(q, row->stored, row->nest, row->index) : -1;
    if (outside < 0)
      continue;
    uint64_t key = copy_key(row, outside);
    if (!PM_FIND(copies, key))
      PM_INSERT(q->arena, copies, key)->demerit =
          2 * (uint32_t)outside + (strstr(row->stored->record.symbol, ".constprop") != NULL);
    copy *own = PM_FIND(copies, key);
    own->modelled |= row->loop->status != PM_SKIPPED;
    own->share += row->part.own_share;
    PM_EACH(size, row->loop->sizes)
      own->sized |= row->part.run && size->origin == PM_FROM_ARGUMENT;
    *PM_PUSH(q->arena, own->loops) =
        (pm_selected){row, inner_loops_of(rows, row), top_p(q, row), (uint32_t)(own - copies.at)};
  }
  PM_SORT(copies, compare_copies);
  selection->copies = copies.count;
  PM_EACH(own, copies)
    PM_EACH(loop, own->loops) {
      loop->copy = (uint32_t)(own - copies.at);
      *PM_PUSH(q->arena, selection->loops) = *loop;
    }
}

/* ---- Saying what there is instead ---- */

typedef struct candidate {
  const char *text;
  double distance;
} candidate;

typedef PM_ARRAY(candidate) candidates;

static double distance_of(const query *q, const pm_place *place) {
  enum { SIMILAR = 1000000, UNLIKE = 2 * SIMILAR };
  const char *wanted = q->file ? pm_base_name(q->file) : q->text;
  const char *name =
      q->file ? pm_base_name(place->file) : pm_demangle(q->arena, place->function, false);
  double lines = q->file ? pm_min(fabs((double)place->line - q->line), SIMILAR - 1) : 0;
  if (pm_names_file_p(q->file ? q->file : q->text, place->file))
    return lines;
  return lines + (strcasestr(name, wanted) || pm_nearest_name(&name, 1, wanted) ? SIMILAR : UNLIKE);
}

static void consider(pm_arena *arena, candidates *best, candidate next) {
  PM_EACH(known, *best)
    if (pm_equal(known->text, next.text))
      return;
  *PM_PUSH(arena, *best) = next;
  for (uint32_t i = best->count - 1; i > 0 && best->at[i - 1].distance > next.distance; i--) {
    best->at[i] = best->at[i - 1];
    best->at[i - 1] = next;
  }
  best->count -= best->count > MAX_CANDIDATES;
}

static void report_nothing(const query *q, const char *binary, const pm_binaries *binaries) {
  candidates best = {0};
  PM_EACH(stored, binaries->functions)
    PM_EACH(loop, stored->record.predictions) {
      const pm_place *place = &loop->place;
      bool named = q->file ? place->line == q->line && pm_names_file_p(q->file, place->file)
                           : pm_frames_outside(q->arena, q->text, stored, place) >= 0;
      if (named && !stored->record.facts.nests.count) {
        pm_report_no_facts(stored);
        return;
      }
      consider(q->arena, &best,
               (candidate){pm_format(q->arena, "%s:%u in %s", place->file, place->line,
                                     pm_demangle(q->arena, place->function, false)),
                           distance_of(q, place)});
    }
  if (!q->file && pm_report_stripped(binaries))
    return;
  pm_report("%s has no %s '%s'; LOOP is FILE:LINE or the name of a function with loops, such as",
            binary, q->file ? "loop at" : "loop in a function", q->text);
  PM_EACH(near, best)
    pm_report("  %s", near->text);
}

int pm_select(const pm_command *command, const char *binary, const char *loop, bool in_program,
              pm_selection *selection) {
  pm_arena *arena = command->arena;
  query q = read_query(arena, loop);
  *selection = (pm_selection){{.arena = arena}, .by_function = !q.file};
  pm_binaries *binaries = &selection->binaries;
  pm_read_binary(binaries, binary);
  uint32_t usable = 0;
  PM_EACH(stored, binaries->functions)
    if (!stored->orphaned)
      binaries->functions.at[usable++] = *stored;
  binaries->functions.count = usable;
  int status = pm_reading_status(binaries);
  if (status != PM_EXIT_DONE && !(binaries->damaged && binaries->functions.count))
    return status;
  bool *wanted = PM_NEW(arena, bool, binaries->functions.count);
  bool found = mark_functions(&q, binaries, wanted);
  if (!found && q.column) {
    q.column = 0;
    found = mark_functions(&q, binaries, wanted);
  }
  if (!found && q.file) {
    q.by_body = true;
    found = mark_functions(&q, binaries, wanted);
  }
  pm_program_run *run = PM_NEW(arena, pm_program_run, 1);
  if (found && in_program && !pm_predict_run(command, binaries, run))
    return PM_EXIT_BAD_INPUT;
  selection->run = pm_telling_run(arena, run);
  pm_rows rows = {0};
  if (!pm_list_rows(command, binaries, selection->run, wanted, &rows))
    return PM_EXIT_BAD_INPUT;
  pm_add_callees(arena, &rows);
  gather(&q, &rows, selection);
  if (selection->loops.count)
    return PM_EXIT_DONE;
  report_nothing(&q, binary, binaries);
  return PM_EXIT_BAD_INPUT;
}
