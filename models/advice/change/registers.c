/* Counts the accesses that a loop makes for want of registers.  With its steps in order, the most
   values that are alive at once are found.  Those that do not fit are stored and loaded again, and
   what does not change has the registers that are left.  With 15 registers, 12 live values and 7
   constants, 4 constants are loaded in each pass.

   A call overwrites all vector registers, so whatever lives across one is in memory.  Each row of
   an array takes a general register.

   Limit: a value that is in memory is loaded once a pass, however often it is used. */
#include "advice/change/recode.h"

#include "base/number.h"

/* What is left of 16 or 32 beside a temporary; and of the general ones, beside the counter, its
   bound and the stack pointer. */
enum { FEW_VECTORS = 15, MANY_VECTORS = 31, X86_POINTERS = 12, ARM_POINTERS = 26 };

static bool call_p(const pm_step *step) {
  return step->routine >= PM_ROUTINE_VECTOR;
}

/* Returns, by step, the position of its last use; the end for one that is carried. */
static uint32_t *last_uses(pm_arena *arena, const pm_loop_body *body) {
  uint32_t *last = PM_NEW(arena, uint32_t, body->steps.count);
  PM_EACH(each, body->steps)
    for (int i = 0; i < PM_STEP_INPUTS && pm_works_p(*each); i++)
      if ((*each)->in[i])
        last[(*each)->in[i]->index] = (*each)->index;
  PM_EACH(each, body->steps)
    if (pm_works_p(*each) && (*each)->fed_by)
      last[(*each)->fed_by->index] = body->steps.count;
  return last;
}

static double count_rows(pm_arena *arena, const pm_loop_body *body) {
  pm_map rows = {0};
  double count = 0;
  PM_EACH(each, body->steps) {
    const pm_poly *address = pm_works_p(*each) && (*each)->access ? (*each)->address : NULL;
    uint64_t hash = 0;
    for (uint32_t t = 0; address && t < address->count; t++)
      hash += address->terms[t].atoms[0] ? pm_term_hash(&address->terms[t]) : 0;
    count += address && pm_map_add(arena, &rows, hash);
  }
  return count;
}

double pm_spilled_pointers(pm_arena *arena, const pm_loop_body *body, const pm_dialect *dialect) {
  return pm_max(0, count_rows(arena, body) - (dialect->x86 ? X86_POINTERS : ARM_POINTERS));
}

pm_spills pm_spills_of(pm_arena *arena, const pm_loop_body *body, const pm_dialect *dialect,
                       const double *parts) {
  const uint32_t *last = last_uses(arena, body);
  double *ending = PM_NEW(arena, double, body->steps.count + 1);
  double live = 0, most = 0, constants = 0, saved = 0;
  uint32_t next_call = 0;
  PM_EACH(each, body->steps) {
    const pm_step *step = *each;
    uint32_t at = step->index;
    while (next_call < body->steps.count &&
           (next_call <= at ||
            !(pm_works_p(body->steps.at[next_call]) && call_p(body->steps.at[next_call]))))
      next_call++;
    live -= ending[at];
    constants += step->needed && !step->varies && last[at] && parts[at] > 0;
    if (!pm_works_p(step) || last[at] <= at)
      continue;
    live += parts[at];
    ending[last[at]] += parts[at];
    most = pm_max(most, live);
    saved += last[at] > next_call ? parts[at] : 0;
  }
  bool calls = body->routines >> PM_ROUTINE_VECTOR;
  double room = dialect->x86 && dialect->level < PM_MASKING_LEVEL ? FEW_VECTORS : MANY_VECTORS;
  double stores = pm_max(saved, most - room);
  double loaded = calls ? constants : pm_min(constants, pm_max(0, most + constants - room));
  return (pm_spills){stores + loaded, stores, pm_spilled_pointers(arena, body, dialect)};
}
