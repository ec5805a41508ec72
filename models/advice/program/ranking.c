/* Ranks the changes to a program.

   1. Each kind of advice is asked about each loop that has a hundredth of the time.
   2. Each answer is priced alone on the whole run (pricing.c).  It stays if it gains a hundredth,
      and its range starts with no loss.
   3. They are then made one after another, the best first.  One that the earlier ones have left
      little to gain stands instead of them, and is not made.
   4. The changed loops are asked again, for what pays only now.

   If flags gain 1.5, a clause on the hottest loop 1.3 by the same vectors, and padding another
   loop 1.1, the list has all three, the second instead of the first, and 1.7 for the two others. */
#include "advice/program/stakes.h"

#include "base/number.h"

#include <math.h>

enum { MAX_ASKED_LOOPS = 40, MAX_FOLLOWUPS = 3 };
static const double least_gain = 1.01;
/* A change that has lost most of its gain to others, or that comes after all, has to gain this. */
static const double least_further_gain = 1.05;
/* Further flags may change results, so they wait if fewer gain this much, by the logarithm. */
static const double enough_share = 0.75;
/* A loop whose time moves by less counts as neither faster nor slower. */
static const double notable_change = 1.02;

#define REACH(id, propose, reach, ...) reach,
static const pm_reach reaches[PM_ADVICE_IDS] = {PM_ALL_ADVICE(REACH)};

typedef struct candidate {
  pm_change change;
  pm_ranked_change ranked;
  uint32_t order;
  bool *reached; /* by stake */
} candidate;

typedef PM_ARRAY(candidate) candidates;

typedef struct ranker {
  pm_arena *arena; /* of the result */
  pm_arena *scratch;
  pm_stakes stakes;
  uint32_t wanted;          /* a bit for each pm_advice_id */
  pm_indices asked;         /* the greatest stake of each hot loop, the hottest first */
  pm_changed_program start; /* without any change */
  pm_changed_program now;   /* with those that have been made */
  pm_map listed;            /* the keys of the changes in the result */
  bool *advised;            /* by loop of the source */
} ranker;

static pm_indices stakes_to_ask(pm_arena *arena, const pm_stakes *stakes) {
  const pm_program_time *time = stakes->time;
  double *seconds = PM_NEW(arena, double, time->loops.count);
  uint32_t *greatest = PM_NEW(arena, uint32_t, time->loops.count); /* 1 + a position */
  for (uint32_t at = 0; at < stakes->all.count; at++) {
    const pm_stake *stake = &stakes->all.at[at];
    if (!stake->subject)
      continue;
    uint32_t *most = &greatest[stake->source];
    /* A short loop may be the key to the time of those around it. */
    seconds[stake->source] += stake->seconds;
    for (const pm_stake *outer = stake;
         outer-- > stakes->all.at && outer->entries == stake->entries;)
      seconds[stake->source] += outer->subject ? 0 : outer->seconds;
    *most = !*most || stake->seconds > stakes->all.at[*most - 1].seconds ? at + 1 : *most;
  }
  pm_indices asked = {0};
  for (uint32_t loop = 0; loop < time->loops.count && asked.count < MAX_ASKED_LOOPS; loop++)
    if (greatest[loop] && seconds[loop] >= PM_HOT_SHARE * time->assumed_seconds)
      *PM_PUSH(arena, asked) = greatest[loop] - 1;
  return asked;
}

static void count_loops(const ranker *r, const pm_changed_program *from,
                        const pm_changed_program *to, candidate *c) {
  uint32_t count = r->stakes.time->loops.count;
  double *before = PM_NEW(r->scratch, double, count), *after = PM_NEW(r->scratch, double, count);
  c->reached = PM_NEW(r->scratch, bool, r->stakes.all.count);
  for (uint32_t at = 0; at < r->stakes.all.count; at++) {
    const pm_stake *stake = &r->stakes.all.at[at];
    double old = from->stakes[at].left[PM_LIKELY], new = to->stakes[at].left[PM_LIKELY];
    c->reached[at] = old > notable_change * new;
    if (stake->subject) {
      before[stake->source] += stake->seconds * old;
      after[stake->source] += stake->seconds * new;
    }
  }
  double most = 0;
  for (uint32_t loop = 0; loop < count; loop++) {
    if (c->change.source >= 0 && c->change.wide.flags && before[loop] - after[loop] > most) {
      most = before[loop] - after[loop];
      c->ranked.place = r->stakes.time->loops.at[loop].place;
    }
    c->ranked.faster += before[loop] > notable_change * after[loop];
    c->ranked.slower += after[loop] > notable_change * before[loop];
  }
}

static bool pays_p(pm_gain gain, double least) {
  return gain.speedup >= least && gain.range[0] >= 1;
}

/* Adds CHANGE to ALL if it gains the LEAST on the program as it is now. */
static void consider(const ranker *r, const pm_change *change, double least, candidates *all) {
  pm_arena trial = pm_arena_scratch(r->scratch);
  pm_changed_program to = pm_make_change(&trial, &r->stakes, &r->now, change);
  candidate c = {*change,
                 {change->id, change->place, pm_copy_string(r->arena, change->text),
                  pm_gain_between(&r->stakes, &r->now, &to), .instead_of = -1},
                 .order = all->count};
  if (pays_p(c.ranked.gain, least)) {
    count_loops(r, &r->now, &to, &c);
    *PM_PUSH(r->scratch, *all) = c;
  }
  pm_arena_release(&trial);
}

static pm_change change_of_run(pm_arena *arena, const pm_run_change *saves) {
  pm_text text = {.arena = arena};
  pm_text_add(&text, saves->action);
  pm_word_conditions(&text, &saves->conditions);
  return (pm_change){saves->id, saves->place, text.bytes, .source = -1, .saves = saves};
}

static int by_gain(const void *a, const void *b) {
  const candidate *left = a;
  const candidate *right = b;
  int order = PM_ORDER(right->ranked.gain.speedup, left->ranked.gain.speedup);
  return order ? order : PM_ORDER(left->order, right->order);
}

/* Whether one of ALL gains nearly as much as C, with only some of its flags. */
static bool needless_p(const candidates *all, const candidate *c) {
  uint32_t flags = c->change.wide.flags;
  PM_EACH(other, *all)
    if (other->change.id == c->change.id && other->change.wide.flags != flags &&
        !(other->change.wide.flags & ~flags) &&
        log(other->ranked.gain.speedup) >= enough_share * log(c->ranked.gain.speedup))
      return true;
  return false;
}

/* Returns the changes that gain the LEAST now, the best first.  Those of RUN are among them. */
static candidates find_changes(const ranker *r, pm_run_changes run, double least) {
  candidates all = {0};
  pm_map seen = {0};
  uint32_t wanted = r->wanted;
  PM_EACH(saves, run)
    if (r->wanted >> saves->id & 1) {
      pm_change change = change_of_run(r->scratch, saves);
      change.key = saves->id == PM_ADVICE_HUGE ? pm_hash_mix(0, saves->id) : (uintptr_t)saves;
      consider(r, &change, least, &all);
      wanted &= ~(1U << saves->id);
    }
  PM_EACH(at, r->asked)
    for (pm_advice_id id = 0; id < PM_ADVICE_IDS; id++) {
      pm_change change;
      if (wanted >> id & 1 && reaches[id] == PM_REACH_LOOP &&
          (r->now.stakes == r->start.stakes ||
           r->now.stakes[*at].subject != r->start.stakes[*at].subject) &&
          pm_change_for(r->scratch, &r->stakes, &r->now, *at, id, &change) &&
          !pm_map_get(&r->listed, change.key) && pm_map_add(r->scratch, &seen, change.key))
        consider(r, &change, least, &all);
    }
  candidates kept = {0};
  PM_EACH(c, all)
    if (!needless_p(&all, c))
      *PM_PUSH(r->scratch, kept) = *c;
  PM_SORT(kept, by_gain);
  return kept;
}

/* Returns the position of the change before C in ALL that is made, and has most in common with it.
 */
static int rival_of(const ranker *r, const candidates *all, const candidate *c) {
  int rival = 0;
  double most = 0;
  for (const candidate *other = all->at; other < c; other++) {
    double shared = other->change.saves && c->change.saves ? other->change.saves->seconds : 0;
    for (uint32_t at = 0; at < r->stakes.all.count; at++)
      shared += other->reached[at] && c->reached[at] ? r->stakes.all.at[at].seconds : 0;
    if (other->ranked.instead_of < 0 && shared > most) {
      most = shared;
      rival = (int)(other - all->at);
    }
  }
  return rival;
}

/* Makes the change of C if it still pays, and returns whether it did. */
static bool make(ranker *r, candidate *c) {
  pm_changed_program to = pm_make_change(r->scratch, &r->stakes, &r->now, &c->change);
  pm_gain further = pm_gain_between(&r->stakes, &r->now, &to);
  bool spoilt = further.speedup - 1 < (c->ranked.gain.speedup - 1) / 2;
  if (!pays_p(further, spoilt ? least_further_gain : 1))
    return false;
  c->ranked.together = pm_gain_between(&r->stakes, &r->start, &to);
  r->now = to;
  return true;
}

static void list(ranker *r, const candidate *c, pm_ranked_changes *out) {
  *PM_PUSH(r->arena, *out) = c->ranked;
  pm_map_add(r->scratch, &r->listed, c->change.key);
  for (uint32_t at = 0; at < r->stakes.all.count; at++)
    if (c->reached[at] && r->stakes.all.at[at].source < r->stakes.time->loops.count)
      r->advised[r->stakes.all.at[at].source] = true;
}

pm_program_advice pm_advise_program(pm_arena *arena, const pm_program_time *time) {
  if (time->inputs->no_advice == PM_NO_ADVICE)
    return (pm_program_advice){0};
  pm_arena scratch = pm_arena_scratch(arena);
  pm_program_time again;
  pm_timer *timer = pm_time_actions(&scratch, time->trace, time->machine, time->inputs, &again);
  ranker r = {arena, &scratch, pm_stakes_of(timer, time), ~time->inputs->no_advice,
              .advised = PM_NEW(&scratch, bool, time->loops.count)};
  pm_program_advice out = {0};
  r.asked = stakes_to_ask(&scratch, &r.stakes);
  r.now = r.start = pm_unchanged_program(&scratch, &r.stakes);
  candidates all = find_changes(&r, pm_changes_to_run(&scratch, timer, &again), least_gain);
  PM_EACH(c, all) {
    if (!make(&r, c))
      c->ranked.instead_of = rival_of(&r, &all, c);
    list(&r, c, &out.changes);
  }
  while (out.changes.count && out.followups.count < MAX_FOLLOWUPS) {
    candidates further = find_changes(&r, (pm_run_changes){0}, least_further_gain);
    if (!further.count || !make(&r, further.at))
      break;
    list(&r, further.at, &out.followups);
  }
  out.hot = pm_hot_loops_of(arena, &r.stakes, r.advised);
  pm_arena_release(&scratch);
  return out;
}
