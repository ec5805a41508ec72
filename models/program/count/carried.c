/* The variables that a loop carries, and whether a trial has gone as they were expected to.

   A variable enters a trial with a slope: the step that its code shows, or that the last trial
   made.  If it comes out one step further and with the same slope, then by induction it goes on so
   for as long as the branches do.  Otherwise the step that it did make is tried next.  After a
   second miss it is rough: it is known in each iteration, but cannot be jumped over.

   In `for (t = 0; t < end; t += g->dt)` with a dt of 0.25, t is rough in the first trial and goes
   from 0 to 0.25.  The second starts with that slope, and confirms it. */
#include "program/count/runner.h"

#include <math.h>
#include <string.h>

enum { MAX_STEP_CHAIN = 4, MAX_CARRIED = 256 };
static const double real_tolerance = 1e-4; /* of a step, which rounding changes */

static bool phi_p(const pm_carried *variable) {
  return variable->key >> PM_OFFSET_BITS == 0;
}

/* Sets the step of VARIABLE, a PHI, if each pass only adds to it what is known before the loop. */
static bool find_step(const pm_runner *r, pm_carried *variable) {
  const pm_skeleton *skeleton = pm_present_skeleton(r->c);
  const pm_cycle *cycle = &skeleton->cycles.at[r->course.loop];
  const pm_statement *phi = &skeleton->statements.at[variable->key];
  uint32_t next = 0, inside = skeleton->blocks.at[cycle->first].first;
  for (uint32_t at = 0; at < phi->operands.count; at += 2)
    if (pm_in_cycle_p(cycle, phi->operands.at[at])) {
      if (next && next != phi->operands.at[at + 1])
        return false;
      next = phi->operands.at[at + 1];
    }
  for (int links = 0; next != variable->key; links++) {
    const pm_statement *link = &skeleton->statements.at[next];
    bool swapped = link->op == PM_OP_ADD && link->a < inside;
    const pm_value *added = &r->c->activation->values[swapped ? link->a : link->b];
    if (links == MAX_STEP_CHAIN || next < inside)
      return false;
    if (link->op == PM_OP_ADD || link->op == PM_OP_SUB) {
      if ((swapped ? link->a : link->b) >= inside || !pm_known_p(added) || added->object)
        return false;
      variable->step += (link->op == PM_OP_SUB ? -1 : 1) * pm_signed_amount(added, link->type);
      variable->step_varies |= pm_varies(added);
    } else if (link->op != PM_OP_CONVERT) {
      return false;
    }
    next = swapped ? link->b : link->a;
  }
  return true;
}

void pm_start_gear(pm_runner *r, pm_gear *gear, double period, const pm_gear *below) {
  const pm_skeleton *skeleton = pm_present_skeleton(r->c);
  const pm_basic_block *header = &skeleton->blocks.at[skeleton->cycles.at[r->course.loop].first];
  *gear = (pm_gear){.period = period, .carried = {gear->carried.at, 0, gear->carried.capacity}};
  for (uint32_t i = 0; below && i < below->carried.count; i++) {
    const pm_carried *lower = &below->carried.at[i];
    bool steady = lower->trusted && !lower->rough;
    *PM_PUSH(r->c->work, gear->carried) =
        (pm_carried){lower->key, lower->type, .step = steady * lower->step * period / below->period,
                     .unit = steady * lower->unit, .step_varies = lower->step_varies};
  }
  for (uint32_t at = header->first;
       !below && at < header->end && skeleton->statements.at[at].op == PM_OP_PHI; at++) {
    pm_carried variable = {at, .type = skeleton->statements.at[at].type};
    variable.trusted = find_step(r, &variable);
    variable.rough = !variable.trusted;
    variable.unit = variable.step *= variable.trusted;
    *PM_PUSH(r->c->work, gear->carried) = variable;
  }
}

pm_value pm_carried_value(pm_counter *c, const pm_carried *variable) {
  if (phi_p(variable))
    return c->activation->incoming[variable->key];
  return pm_peek(c, c->memory, (uint32_t)(variable->key >> PM_OFFSET_BITS),
                 (int64_t)(variable->key & PM_PATCHES), variable->type)
      .value;
}

void pm_set_carried(pm_counter *c, const pm_carried *variable, pm_value value) {
  const pm_slot *old = phi_p(variable) ? NULL : pm_trie_get(c->memory, variable->key);
  if (phi_p(variable)) {
    c->activation->incoming[variable->key] = value;
  } else if (old) {
    pm_slot slot = *old;
    slot.value = value;
    slot.read_at = 0;
    pm_file_slot(c, variable->key, &slot);
  }
}

void pm_seed_trial(pm_runner *r, const pm_tried *tried) {
  pm_counter *c = r->c;
  PM_EACH(variable, tried->gear->carried) {
    pm_value value = variable->before = pm_carried_value(c, variable);
    if (!pm_known_p(&value) || !(variable->rough || variable->step != 0))
      continue;
    value.traits &= variable->rough ? UINT16_MAX : ~PM_IS_LITERAL;
    value.rough |= variable->rough ? 1U << tried->depth : variable->step_varies;
    if (!variable->rough)
      value.slopes = pm_slope_of(&c->tables, tried->depth, variable->step, value.slopes);
    pm_set_carried(c, variable, value);
  }
}

static bool near_p(double a, double b, const pm_value *value) {
  return a == b || (value->kind == PM_REAL && fabs(a - b) <= real_tolerance * fabs(b));
}

/* Returns after how many trials VARIABLE has had the value AFTER before, or 0. */
static uint32_t find_cycle(pm_carried *variable, const pm_value *after) {
  memmove(&variable->history[1], variable->history, sizeof variable->history - sizeof(uint64_t));
  variable->history[0] = pm_hash_mix(variable->before.object, (uint64_t)variable->before.whole);
  for (uint32_t back = 0; back < PM_LONGEST_CYCLE; back++)
    if (variable->history[back] == pm_hash_mix(after->object, (uint64_t)after->whole))
      return back + 1;
  return 0;
}

static void check_variable(pm_runner *r, const pm_tried *tried, pm_carried *variable,
                           pm_findings *found) {
  pm_value before = variable->before, after = pm_carried_value(r->c, variable);
  uint32_t depth = tried->depth;
  if (!pm_known_p(&before) || after.kind == PM_UNSET) {
    variable->moved &= !pm_known_p(&after);
    return;
  }
  if (!pm_known_p(&after)) {
    found->broken |= !variable->rough;
    found->learnt = true;
    return;
  }
  bool alike = before.kind == after.kind && before.object == after.object;
  pm_value gain = after.kind == PM_REAL
                      ? pm_real(after.real - before.real)
                      : pm_int((int64_t)((uint64_t)after.whole - (uint64_t)before.whole));
  double made = alike ? pm_signed_amount(&gain, variable->type) : 0;
  double slope = pm_step_at(after.slopes, depth);
  uint32_t cycle = find_cycle(variable, &after);
  uint32_t outer = (1U << depth) - 1;
  uint32_t varies =
      pm_slope_depths(pm_mix_slopes(&r->c->tables, after.slopes, 1, before.slopes, -1));
  varies = (varies | (after.rough & ~before.rough)) & outer;
  variable->moved = !alike || made != 0;
  if (!variable->rough && alike && !(after.rough >> depth & 1) &&
      near_p(made, variable->step, &after) && near_p(slope, variable->step, &after)) {
    variable->step_varies |= varies;
    variable->trusted = true;
    variable->misses = 0;
    return;
  }
  bool was_rough = variable->rough, first = was_rough && !variable->misses;
  bool steady = alike && (first || cycle == 1 || (was_rough && made == variable->step));
  found->broken |= !was_rough;
  found->learnt |= was_rough && steady && variable->misses < PM_LONGEST_CYCLE;
  variable->misses++;
  if (variable->trusted && variable->misses == 1 && !was_rough && cycle != 1)
    return;
  variable->rough =
      variable->misses > PM_LONGEST_CYCLE ||
      !(steady || (alike && !was_rough && variable->misses <= 1U + variable->trusted));
  variable->trusted &= !variable->rough;
  variable->step = !was_rough && variable->step == 0 && slope != 0 ? slope : made;
  variable->unit = tried->gear->period == 1 ? variable->step : 0;
  variable->step_varies = varies;
  found->loses |= was_rough && !(after.rough >> depth & 1 && cycle == 1 && !first);
  found->pointers |= was_rough && after.object && !alike;
  if (cycle > 1 && cycle > found->cycle)
    found->cycle = cycle;
}

static bool read_since_p(const pm_counter *c, uint32_t object, const pm_source *source,
                         uint32_t time) {
  return (source->slot    ? source->slot->read_at
          : source->patch ? source->patch->read_at
                          : c->holdings.at[object].read_at) >= time;
}

/* Whether the trial has read what was at a place, and then changed it; *BEFORE is what was. */
static bool carries_p(pm_counter *c, const pm_tried *tried, uint32_t object, int64_t offset,
                      pm_type type, pm_value *before) {
  pm_source old = pm_peek(c, tried->memory, object, offset, type);
  *before = old.value;
  if (!pm_known_p(before) || !read_since_p(c, object, &old, c->trials[tried->depth].started_at))
    return false;
  pm_value after = pm_peek(c, c->memory, object, offset, type).value;
  return after.kind != PM_UNSET && !pm_same_value_p(before, &after);
}

static bool stale_p(pm_counter *c, const pm_tried *tried, uint32_t object, const pm_patches *now) {
  pm_value before;
  PM_EACH(each, *now) {
    const pm_patch *patch = *each;
    pm_type type = patch->type ? patch->type : PM_TYPE(PM_UINT, 1);
    if (patch->stored_at > c->trials[tried->depth].started_at &&
        !(patch->moving >> tried->depth & 1) &&
        (carries_p(c, tried, object, patch->low, type, &before) ||
         carries_p(c, tried, object, patch->high - patch->bytes, type, &before)))
      return true;
  }
  return false;
}

static void find_carried(pm_runner *r, const pm_tried *tried, pm_findings *found) {
  pm_counter *c = r->c;
  pm_gear *gear = tried->gear;
  uint32_t first = c->differences.count, known = gear->carried.count;
  pm_trie_compare(c->work, tried->memory, c->memory, &c->differences);
  for (uint32_t i = first; i < c->differences.count; i++) {
    pm_difference place = c->differences.at[i];
    uint32_t object = (uint32_t)(place.key >> PM_OFFSET_BITS);
    const pm_slot *slot = place.after;
    pm_value before;
    c->fuel++;
    if ((place.key & PM_PATCHES) == PM_PATCHES) {
      if (place.after && stale_p(c, tried, object, place.after))
        *PM_PUSH(c->work, r->stale) = object;
      continue;
    }
    if (!slot || (pm_slope_depths(slot->moves) | slot->scatters) >> tried->depth & 1 ||
        !carries_p(c, tried, object, (int64_t)(place.key & PM_PATCHES), slot->type, &before))
      continue;
    uint32_t at = 0;
    while (at < known && gear->carried.at[at].key != place.key)
      at++;
    if (at == known && gear->carried.count < MAX_CARRIED)
      *PM_PUSH(c->work, gear->carried) = (pm_carried){place.key, slot->type, .before = before};
    else if (at == known)
      found->broken = true;
  }
  c->differences.count = first;
}

pm_findings pm_check_trial(pm_runner *r, const pm_tried *tried) {
  pm_findings found = {0};
  r->stale.count = 0;
  if (tried->memory != r->c->memory)
    find_carried(r, tried, &found);
  PM_EACH(variable, tried->gear->carried)
    check_variable(r, tried, variable, &found);
  tried->gear->patch_misses = r->stale.count ? tried->gear->patch_misses + 1 : 0;
  found.broken |= tried->gear->patch_misses == 1;
  found.stale = tried->gear->patch_misses > 1;
  return found;
}
