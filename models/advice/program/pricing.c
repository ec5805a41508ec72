/* Prices a change on a whole run, by Amdahl's law over its stakes.

   A change at a loop is tried at each stake of that loop.  One of flags, layout or pages is applied
   to every stake.  If a run of 10 s has a loop of 4 s that becomes twice as fast, and one of 2 s
   that takes half as long again, the speedup is 10 / (10 - 2 + 1) = 1.11.

   A further change is priced on the loops as the earlier ones have left them, so that two cures for
   one fault gain once, and wider vectors gain only where the loop has been vectorised.  The proofs
   are about the source as it is, so a loop whose order has changed takes no further edit, and an
   edited loop keeps its order.

   The ends of the range take all loops at their worst, or all at their best.  Half of the error in
   a loop's time, by its logarithm, is taken to be in the rest of the run as well.

   Limits: code outside the innermost loops of leaves feels no change, unless it is within a loop
   that is rewritten as a whole.  What one change leaves in the caches for other loops stays. */
#include "advice/program/stakes.h"

#include "base/number.h"
#include "cpu/teams.h"

#include <math.h>

#define PROPOSER(id, propose, ...) propose,
static pm_proposer *const proposers[PM_ADVICE_IDS] = {PM_ALL_ADVICE(PROPOSER)};

static pm_applier *const appliers[PM_ADVICE_IDS] = {
    [PM_ADVICE_PAD] = pm_apply_padding,           [PM_ADVICE_STAGGER] = pm_apply_staggering,
    [PM_ADVICE_RECORDS] = pm_apply_member_arrays, [PM_ADVICE_MARCH] = pm_apply_march,
    [PM_ADVICE_FLAGS] = pm_apply_vector_flags,    [PM_ADVICE_HUGE] = pm_apply_huge_pages};

static bool reorders_p(pm_advice_id id) {
  return id == PM_ADVICE_INTERCHANGE || id == PM_ADVICE_BLOCK || id == PM_ADVICE_FUSE ||
         id == PM_ADVICE_DISTRIBUTE || id == PM_ADVICE_JAM || id == PM_ADVICE_BLAS;
}

/* Whether the kind ID edits the statements of a loop. */
static bool rewrites_p(pm_advice_id id) {
  return !appliers[id] && id != PM_ADVICE_RESTRICT && id != PM_ADVICE_FLOAT;
}

static bool open_to_p(const pm_changed_stake *stake, pm_advice_id id) {
  return stake->subject &&
         (id == PM_ADVICE_ATOMIC ||
          !pm_only_retries_within_p(stake->subject->nest, stake->subject->loop)) &&
         !(rewrites_p(id) && (stake->reordered || (stake->rewritten && reorders_p(id))));
}

pm_changed_program pm_unchanged_program(pm_arena *arena, const pm_stakes *stakes) {
  pm_changed_program program = {.stakes = PM_NEW(arena, pm_changed_stake, stakes->all.count)};
  for (uint32_t at = 0; at < stakes->all.count; at++)
    program.stakes[at] = (pm_changed_stake){stakes->all.at[at].subject, .left = {1, 1, 1}};
  return program;
}

static bool priced_p(const pm_proposal *proposal) {
  return proposal->speedup > 0 && isfinite(proposal->speedup) && !proposal->attained;
}

bool pm_change_for(pm_arena *arena, const pm_stakes *stakes, const pm_changed_program *program,
                   uint32_t at, pm_advice_id id, pm_change *out) {
  const pm_stake *stake = &stakes->all.at[at];
  if (!stake->tried || !open_to_p(&program->stakes[at], id))
    return false;
  pm_subject subject = *program->stakes[at].subject;
  pm_proposal proposal = {0};
  subject.arena = arena;
  proposers[id](&subject, &proposal);
  /* Small gains of many loops add up. */
  if (!proposal.action || !priced_p(&proposal) ||
      proposal.speedup <= (appliers[id] ? 1 : PM_LEAST_SPEEDUP))
    return false;
  pm_text text = {.arena = arena};
  pm_text_add(&text, pm_proposal_action(arena, &subject, &proposal));
  pm_word_conditions(&text, &proposal.conditions);
  const pm_place *whole = &subject.nest->loops.at[proposal.covers ? proposal.covers - 1 : 0].place;
  uint64_t key = id == PM_ADVICE_MARCH || id == PM_ADVICE_FLAGS || id == PM_ADVICE_HUGE
                     ? proposal.wide.flags
                 : appliers[id]    ? pm_hash_string(proposal.action)
                 : proposal.covers ? pm_hash_mix((uintptr_t)stake->function, (uintptr_t)whole->line)
                                   : stake->source;
  *out = (pm_change){id,
                     stakes->time->loops.at[stake->source].place,
                     text.bytes,
                     pm_hash_mix(key, id),
                     (int)stake->source,
                     .wide = proposal.wide};
  return true;
}

static bool same_place_p(const pm_place *a, const pm_place *b) {
  return a->line == b->line && a->column == b->column && pm_equal(a->file, b->file);
}

/* Whether PROPOSAL, for the SUBJECT of the stake OWN, is also of the time of OTHER. */
static bool covered_p(const pm_stake *own, const pm_subject *subject, const pm_proposal *proposal,
                      const pm_stake *other) {
  if (proposal->covers && other->entries == own->entries)
    return other->loop >= proposal->covers - 1 &&
           other->loop < subject->analysis->loops[proposal->covers - 1].end;
  return proposal->joined && other->function == own->function && other->subject &&
         same_place_p(&other->subject->prediction->place, proposal->joined);
}

/* Enters what PROPOSAL does to the stake AT, which is SUBJECT now, into TO.  DONE marks the stakes
   that this change has reached. */
static void enter(const pm_stakes *stakes, uint32_t at, const pm_subject *subject, pm_advice_id id,
                  const pm_proposal *proposal, pm_changed_program *to, bool *done) {
  double range[2];
  pm_speedup_range(subject, proposal, appliers[id] != NULL, range);
  const double speedups[PM_OUTCOMES] = {range[0], proposal->speedup, range[1]};
  bool alone = !proposal->covers && !proposal->joined;
  for (uint32_t other = alone ? at : 0; other < (alone ? at + 1 : stakes->all.count); other++) {
    if (done[other] ||
        (other != at && !covered_p(&stakes->all.at[at], subject, proposal, &stakes->all.at[other])))
      continue;
    pm_changed_stake *stake = &to->stakes[other];
    for (int outcome = 0; outcome < PM_OUTCOMES; outcome++)
      stake->left[outcome] /= speedups[outcome];
    stake->rewritten |= rewrites_p(id);
    stake->reordered |= reorders_p(id);
    done[other] = true;
  }
  pm_subject *after = proposal->after ? PM_NEW(subject->arena, pm_subject, 1) : NULL;
  if (after)
    *after = pm_subject_after(subject->arena, subject, proposal->after);
  to->stakes[at].subject = after;
}

pm_changed_program pm_make_change(pm_arena *arena, const pm_stakes *stakes,
                                  const pm_changed_program *program, const pm_change *change) {
  pm_changed_program to = *program;
  bool *done = PM_NEW(arena, bool, stakes->all.count);
  pm_applier *apply = appliers[change->id];
  to.stakes = PM_DUPLICATE(arena, program->stakes, stakes->all.count);
  for (uint32_t at = 0; at < stakes->all.count; at++) {
    const pm_stake *stake = &stakes->all.at[at];
    if (done[at] || !open_to_p(&to.stakes[at], change->id) ||
        !(apply || (stake->tried && (int)stake->source == change->source)))
      continue;
    pm_subject subject = *to.stakes[at].subject;
    pm_proposal proposal = {0};
    subject.arena = arena;
    subject.committed = !apply;
    if (apply)
      apply(&subject, &change->wide, &proposal);
    else
      proposers[change->id](&subject, &proposal);
    if (priced_p(&proposal) && (apply || proposal.action))
      enter(stakes, at, &subject, change->id, &proposal, &to, done);
  }
  if (change->saves) {
    double *saved = change->id == PM_ADVICE_HUGE ? to.paged : to.kept;
    saved[PM_WORST] += change->saves->least_seconds;
    saved[PM_LIKELY] += change->saves->seconds;
    saved[PM_BEST] += change->saves->most_seconds;
  }
  return to;
}

/* The faults of an allocation that is kept cannot be saved again by larger pages. */
static double saved_outside_loops(const pm_stakes *stakes, double kept, double paged) {
  double system = stakes->time->system_seconds;
  return kept + paged - (system > 0 ? pm_min(kept, system) * pm_min(paged / system, 1) : 0);
}

static double speedup_between(const pm_stakes *stakes, const pm_changed_program *from,
                              const pm_changed_program *to, int outcome) {
  double kept = from->kept[PM_LIKELY], paged = from->paged[PM_LIKELY];
  double earlier = saved_outside_loops(stakes, kept, paged);
  double saved = saved_outside_loops(stakes, kept + to->kept[outcome] - from->kept[outcome],
                                     paged + to->paged[outcome] - from->paged[outcome]) -
                 earlier;
  double likely = saved_outside_loops(stakes, to->kept[PM_LIKELY], to->paged[PM_LIKELY]) - earlier;
  /* The error of what is saved outside the loops is also that of the time before. */
  double before = stakes->time->assumed_seconds - earlier + saved - likely;
  for (uint32_t at = 0; at < stakes->all.count; at++) {
    const pm_stake *stake = &stakes->all.at[at];
    double left = to->stakes[at].left[outcome] / from->stakes[at].left[outcome];
    double seconds = stake->seconds * from->stakes[at].left[PM_LIKELY];
    if (left != 1 && outcome != PM_LIKELY)
      seconds *= sqrt((left < 1) == (outcome == PM_BEST) ? stake->doubt.most : stake->doubt.least);
    before += seconds - stake->seconds;
    saved += seconds * (1 - left);
  }
  return before > saved && before > 0 ? before / (before - saved) : NAN;
}

pm_gain pm_gain_between(const pm_stakes *stakes, const pm_changed_program *from,
                        const pm_changed_program *to) {
  double speedup = speedup_between(stakes, from, to, PM_LIKELY);
  return (pm_gain){speedup,
                   {fmin(speedup, speedup_between(stakes, from, to, PM_WORST)),
                    fmax(speedup, speedup_between(stakes, from, to, PM_BEST))}};
}
