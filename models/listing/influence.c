/* Lists what the predictions had to assume, so that the user can give first what matters most.

   The influence of an unknown is a sum over the innermost loops that it affects:

       weight * cycles of an iteration with the data in L1 * 8^(loops around it)

   The weight is a tenth for a size that is only a lower bound, a step, a boundary or a distance
   between rows.  For a flag that decides a branch it is the guessed odds, and else it is 1.

   For example, `n` bounds a loop of 2 cycles inside two others, and a lone loop of 5 cycles.  Its
   influence is 2 * 64 + 5 = 133.  A step of the first loop has 12.8.

   Limits: the factor of 8 stands for trip counts that are unknown, and calls are not counted.  The
   run of a whole program has neither limit, and ranks its own unknowns. */
#include "listing/rows.h"

#include "base/arrays.h"
#include "base/number.h"
#include "workload/branches/branches.h"
#include "workload/workload.h"

#include <math.h>
#include <string.h>

enum { LARGEST_MINOR_SIZE = 2, DEPTH_FACTOR = 8 };

typedef struct survey {
  pm_arena *arena;
  pm_demangler *demangle;
  PM_KEYED(pm_unknown) unknowns; /* by name */
  pm_map seen;
} survey;

static double weight_of(const pm_prediction *loop) {
  return loop->outer ? 0 : loop->by_level.at[0] * pow(DEPTH_FACTOR, loop->depth);
}

static void add(survey *s, const char *name, const char *assumed, const pm_prediction *loop,
                double influence) {
  uint64_t key = pm_hash_string(name);
  if (!PM_FIND(s->unknowns, key))
    *PM_INSERT(s->arena, s->unknowns, key) = (pm_unknown){.name = name, .greatest = -1};
  pm_unknown *own = PM_FIND(s->unknowns, key);
  const char *where =
      pm_format(s->arena, "%s:%u (%s)", pm_base_name(loop->place.file), loop->place.line,
                s->demangle(s->arena, loop->place.function, false));
  if (!pm_map_add(s->arena, &s->seen, pm_hash_mix(key, pm_hash_string(where))))
    return;
  own->influence += influence;
  *PM_PUSH(s->arena, own->loops) = where;
  if (influence > own->greatest) {
    own->greatest = influence;
    own->assumed = assumed;
    own->loops.at[own->loops.count - 1] = own->loops.at[0];
    own->loops.at[0] = where;
  }
}

static bool pointer_p(const pm_nest *nest, const char *name) {
  PM_EACH(node, nest->nodes)
    if (node->op == PM_OP_SYMBOL && node->name == name)
      return PM_TYPE_KIND(node->type) == PM_POINTER;
  return false;
}

/* Nobody knows the value of a pointer, so a test of one is asked for as any other branch. */
static void add_branches(survey *s, const pm_row *row) {
  const pm_place *place = &row->loop->place;
  if (!row->nest || row->nest->skipped)
    return;
  pm_arena scratch = pm_arena_scratch(s->arena);
  pm_inputs given = pm_case_of(&scratch, pm_inputs_for_nest(&scratch, row->inputs, row->nest), 0);
  const pm_nest *nest =
      pm_weigh_branches(&scratch, row->nest, pm_priors_of(&scratch, row->nest), &given.sizes);
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++) {
    uint32_t loop;
    uint32_t line = pm_guessed_guard_p(&nest->nodes.at[ref]) && !pm_counts_p(nest, ref)
                        ? pm_guard_line(nest, ref, &loop)
                        : 0;
    if (!line || nest->loops.at[loop].place.line != place->line)
      continue;
    const char *flag = pm_tested_flag(nest, ref);
    if (flag && *flag && !pointer_p(nest, flag))
      add(s, flag, "to go either way: it decides a branch", row->loop,
          nest->nodes.at[ref].weight * weight_of(row->loop));
    else if (line >= place->line)
      add(s, pm_format(s->arena, PM_BRANCH "%s:%u", pm_base_name(place->file), line),
          pm_show_number(s->arena, nest->nodes.at[ref].weight), row->loop, weight_of(row->loop));
  }
  pm_arena_release(&scratch);
}

static void add_localities(survey *s, const pm_prediction *loop, double influence) {
  if (loop->assumptions & PM_ASSUMES_LOCAL_INDICES)
    PM_EACH(access, loop->accesses)
      if (access->array && isnan(access->stride_bytes))
        add(s, pm_format(s->arena, PM_LOCALITY "%s", access->array), "local", loop, influence);
}

static void add_loop(survey *s, const pm_row *row) {
  const pm_prediction *loop = row->loop;
  if (loop->status == PM_SKIPPED)
    return;
  PM_EACH(size, loop->sizes)
    if (pm_assumed_p(size->origin))
      add(s, size->name,
          pm_format(s->arena, "%s%s", pm_show_number(s->arena, size->value),
                    size->origin == PM_ASSUMED ? "" : ", the most that fits the arrays"),
          loop,
          weight_of(loop) *
              (size->value <= LARGEST_MINOR_SIZE || strstr(size->name, ".pitch") ? 0.1 : 1));
  if (loop->assumptions & PM_ASSUMES_BRANCHES)
    add_branches(s, row);
  add_localities(s, loop, weight_of(loop));
}

static int by_influence(const void *a, const void *b) {
  const pm_unknown *left = a;
  const pm_unknown *right = b;
  int order = PM_ORDER(right->influence, left->influence);
  return order ? order : strcmp(left->name, right->name);
}

static pm_unknowns sorted(survey *s) {
  PM_SORT(s->unknowns, by_influence);
  return (pm_unknowns){s->unknowns.at, s->unknowns.count, s->unknowns.capacity};
}

pm_unknowns pm_find_unknowns(pm_arena *arena, const pm_rows *rows, pm_demangler *demangle) {
  survey s = {.arena = arena, .demangle = demangle};
  PM_EACH(row, *rows)
    add_loop(&s, row);
  return sorted(&s);
}

pm_unknowns pm_find_localities(pm_arena *arena, const pm_rows *rows, pm_demangler *demangle) {
  survey s = {.arena = arena, .demangle = demangle};
  PM_EACH(row, *rows)
    if (row->part.own_share >= PM_NOTABLE_SHARE)
      add_localities(&s, row->loop, row->part.own_share);
  return sorted(&s);
}
