/* unroll-and-jam: unrolls one or both of the two loops around an innermost one, and does the copies
   in one inner loop (jammed.c).  They share what does not move with the unrolled loop, and their
   chains overlap.

   A dot product of each row with x waits 4 cycles for each sum.  With four rows at once it has four
   sums in those cycles, and loads x once for them.

   Factors of 2, 4 and 8 are tried as long as the registers suffice, and a larger one must gain a
   tenth.  Iterations that are left over keep their old time.  GCC keeps vectorising only if it may
   test all the new pairs of rows for overlap.

   A walk across rows is left to the kinds that end it.

   Limits: the inner bounds do not move with an unrolled loop, and no sum changes its order. */
#include "advice/kinds/inwards.h"
#include "advice/order/jammed.h"

#include "base/number.h"

#include <math.h>

enum {
  MAX_FACTOR = 8,
  MAX_COPIES = 16,
  MAX_ACCESSES = 12, /* a longer body has no registers to spare */
  LEAST_TRIPS = 16,
  TEMPORARIES = 3,
  REGISTERS = 16, /* twice as many with AVX-512, and on Arm */
  AVX512_BYTES = 64
};

typedef struct search {
  const pm_subject *subject;
  pm_variant *plain; /* the subject with its body assembled anew */
  pm_loop_body body;
  pm_recipe recipe;
  pm_legality legality[PM_JAMMED_LOOPS + 1]; /* of each loop alone, and of both */
  pm_jam best;
  double cycles;
} search;

static double trips_of(const pm_subject *subject, uint32_t loop) {
  return subject->shape->trips[subject->analysis->loops[loop].level];
}

/* Whether copies of LOOP would share an access that the subject makes in each iteration. */
static bool shares_p(const pm_subject *subject, uint32_t loop) {
  bool moves = false, shared = false;
  PM_EACH(access, subject->shape->accesses) {
    bool still = access->strides[subject->analysis->loops[loop].level] == 0;
    moves |= !still;
    shared |= still && access->strides[subject->level] != 0;
  }
  return moves && (shared || (subject->code->core.latency_bound && loop + 1 == subject->loop));
}

static pm_legality legality_of(const pm_subject *subject, uint32_t loop) {
  const pm_loop *facts = &subject->nest->loops.at[loop];
  if (!shares_p(subject, loop) || facts->runs_as || facts->transforms & PM_OUTER_VECTORISED ||
      !facts->versions.count)
    return (pm_legality){0};
  pm_distribution plan = pm_may_distribute(pm_subject_dependences(subject), loop, 0);
  plan.legality.legal &= !plan.triangular && !plan.legality.rounds;
  return plan.legality;
}

static const pm_legality *legality_for(const search *s, const pm_jam *jam) {
  return &s->legality[jam->factors[0] == 1 ? 1 : jam->factors[1] == 1 ? 0 : PM_JAMMED_LOOPS];
}

/* Returns the pairs of streams in SHAPE that GCC would have to test for overlap. */
static uint32_t checks_of(const pm_subject *subject, const pm_shape *shape, bool overlaps) {
  uint32_t checks = 0;
  PM_EACH(store, shape->accesses)
    PM_EACH(other, shape->accesses) {
      bool one = store->array == other->array;
      checks += store->access->write && other->strides[subject->level] != 0 &&
                (one ? other->access->write
                           ? other < store
                           : !pm_poly_equal_p(store->access->address, other->access->address)
                     : overlaps);
    }
  return checks;
}

/* Returns the cycles for each of the subject's iterations; NaN if there are too few registers. */
static double cycles_with(const search *s, const pm_jam *jam, double (*time)(const pm_variant *)) {
  const pm_subject *subject = s->subject;
  const pm_dialect *dialect = &s->recipe.dialect;
  pm_variant *variant = pm_unchanged(subject);
  uint32_t copies = pm_jam_copies(jam), lanes = s->plain->code.main->lanes;
  if (pm_jam_registers(variant, &s->body, jam) + TEMPORARIES >
      (!dialect->x86 || dialect->vector_bytes == AVX512_BYTES ? 2 : 1) * REGISTERS)
    return NAN;
  pm_jam_accesses(variant, jam);
  uint32_t checks = checks_of(subject, variant->shapes[subject->loop],
                              legality_for(s, jam)->conditions.overlaps.count);
  if (!lanes ||
      checks > (subject->options->vectoriser == PM_VECTORISES_ALL ? subject->options->overlap_checks
                                                                  : 0))
    lanes = 1;
  /* With AVX, GCC reads a vector from memory again in each operation that uses it. */
  pm_loop_body body =
      pm_jam_body(variant, &s->body, jam, lanes > 1 && dialect->x86 && dialect->three_operands);
  pm_version versions[] = {
      pm_assemble(subject->arena, &variant->function, &body, &s->recipe, lanes, 1),
      pm_assemble(subject->arena, &variant->function, &body, &s->recipe, 1, 1)};
  versions[1].transforms |= PM_REMAINDER;
  pm_loop *loops = pm_edit_loops(variant);
  loops[jam->loops[1]].jam = 0;
  loops[subject->loop].versions.at = versions;
  loops[subject->loop].versions.count = lanes > 1 ? 2 : 1;
  loops[subject->loop].remainder_step = 0;
  variant->setup_cycles *= copies / pm_max(1, subject->nest->loops.at[jam->loops[1]].jam);
  pm_choose_code_again(variant);
  double jammed = 1;
  for (int which = 0; which < PM_JAMMED_LOOPS; which++) {
    double trips = trips_of(subject, jam->loops[which]);
    jammed *= jam->factors[which] == 1 ? 1 : 1 - fmod(floor(trips), jam->factors[which]) / trips;
  }
  return jammed * time(variant) / copies + (1 - jammed) * subject->cycles;
}

/* Tries all factors that make so many COPIES. */
static void try_factors(search *s, uint32_t copies) {
  double bar = s->cycles / PM_LEAST_SPEEDUP;
  for (uint32_t outer = 1; outer <= copies && outer <= MAX_FACTOR; outer *= 2) {
    pm_jam jam = {{s->best.loops[0], s->best.loops[1]}, {outer, copies / outer}};
    if (jam.factors[1] > MAX_FACTOR || !legality_for(s, &jam)->legal ||
        outer > trips_of(s->subject, jam.loops[0]) ||
        jam.factors[1] > trips_of(s->subject, jam.loops[1]))
      continue;
    double cycles = cycles_with(s, &jam, pm_variant_cycles);
    if (cycles < bar) {
      s->best = jam;
      bar = s->cycles = cycles;
    }
  }
}

/* Sets the legality in S.  Returns whether any loop may be unrolled. */
static bool find_legality(search *s) {
  const pm_subject *subject = s->subject;
  const uint32_t *loops = s->best.loops;
  pm_legality *both = &s->legality[PM_JAMMED_LOOPS];
  s->legality[1] = legality_of(subject, loops[1]);
  if (loops[0] != loops[1])
    s->legality[0] = legality_of(subject, loops[0]);
  if (s->legality[0].legal && s->legality[1].legal) {
    *both = pm_may_reorder(pm_subject_dependences(subject), loops[0], subject->loop, PM_ANY_ORDER);
    both->legal &= !both->rounds;
    for (int which = 0; which < PM_JAMMED_LOOPS; which++)
      pm_add_conditions(subject->arena, &both->conditions, &s->legality[which].conditions);
  }
  return s->legality[0].legal || s->legality[1].legal;
}

/* Assembles the subject as it is, but with no copies that GCC has made, and no reloads. */
static bool read_plain(search *s) {
  s->plain = pm_unchanged(s->subject);
  pm_edit_loops(s->plain)[s->best.loops[1]].jam = 0;
  s->recipe = pm_recipe_as_compiled(s->subject);
  s->recipe.reloads = false;
  return pm_recode(s->plain, &s->recipe) && pm_read_body(s->plain, false, &s->body);
}

/* The arrays whose elements are to stay in registers. */
typedef struct kept_arrays {
  pm_strings names;
  bool unnamed;
} kept_arrays;

static void add_kept(const pm_subject *subject, const pm_access *access, kept_arrays *kept) {
  kept->unnamed |= !access->array;
  pm_add_array_name(subject->arena, &kept->names, access->array);
}

static const char *action_of(const search *s) {
  const pm_subject *subject = s->subject;
  pm_text text = {.arena = subject->arena};
  kept_arrays kept = {0};
  for (int which = 0; which < PM_JAMMED_LOOPS; which++) {
    uint32_t loop = s->best.loops[which];
    if (s->best.factors[which] == 1)
      continue;
    pm_text_format(&text, text.size ? " and %s by %u" : "unroll %s by %u",
                   pm_loop_words(subject, loop), s->best.factors[which]);
    PM_EACH(access, subject->shape->accesses)
      if (access->strides[subject->analysis->loops[loop].level] == 0 ||
          access->strides[subject->level] == 0)
        add_kept(subject, access->access, &kept);
  }
  PM_EACH(step, s->body.steps)
    if ((*step)->needed && (*step)->fed_by && (*step)->access)
      add_kept(subject, (*step)->access->access, &kept);
  pm_text_add(&text, ", and jam the copies into this loop");
  if (kept.unnamed)
    pm_text_add(&text, ", with the elements that they use again in local variables");
  else if (kept.names.count)
    pm_text_format(&text, ", with the elements of %s that they use again in local variables",
                   pm_name_list(subject->arena, &kept.names));
  return text.bytes;
}

void pm_propose_jamming(const pm_subject *subject, pm_proposal *out) {
  const pm_loop_info *loops = subject->analysis->loops;
  int parent = loops[subject->loop].parent;
  if (parent < 0 || !pm_leaf_p(subject) || !subject->options->optimises ||
      subject->nest->loops.at[subject->loop].runs_as ||
      (subject->shape->own_trips < LEAST_TRIPS && !subject->committed) ||
      subject->shape->accesses.count > MAX_ACCESSES)
    return;
  int outer = loops[parent].parent < 0 ? parent : loops[parent].parent;
  if (pm_crosses_lines_p(subject) && (pm_walks_across_p(subject, subject->loop, (uint32_t)parent) ||
                                      pm_walks_across_p(subject, subject->loop, (uint32_t)outer)))
    return;
  search s = {subject, .best = {{(uint32_t)outer, (uint32_t)parent}, {1, 1}}};
  if (!find_legality(&s) || !read_plain(&s))
    return;
  double before = pm_fair_cycles(subject);
  s.cycles = subject->committed ? INFINITY : fmin(before, pm_variant_cycles(s.plain));
  for (uint32_t copies = 2; copies <= MAX_COPIES && pm_jam_copies(&s.best) * 4 >= copies;
       copies *= 2)
    try_factors(&s, copies);
  if (pm_jam_copies(&s.best) == 1)
    return;
  out->speedup = before / s.cycles;
  out->least = before / cycles_with(&s, &s.best, pm_cycles_at_worst);
  out->action = action_of(&s);
  pm_state_legality(subject, legality_for(&s, &s.best), out);
}
