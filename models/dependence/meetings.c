/* Each write is paired with every reference.  Most pairs of a long body are like some other, as
   c[2n + i] is to c[n + i] what c[3n + i] is to c[2n + i], and only one of those is solved.  What
   that takes is given back at once. */
#include "dependence/meetings.h"

/* Pairs of references that are solved for one question; that are solved before all are counted, so
   that a question past the cap ends early; and that are looked at, most of them only to find that
   one like them has been solved. */
enum { MAX_TESTS = 20000, FIRST_TESTS = 500, MAX_LOOKS = 1 << 25 };

typedef struct search {
  pm_inquiry *ask;
  pm_arena *memory;
  pm_map harmless;       /* keys of pairs */
  uint32_t tests, looks; /* so far */
  pm_pair *pair;         /* NULL if the pairs are only counted */
} search;

static bool look_at_all(search *s);

static const char *name_of(const pm_site *site) {
  const char *name = site->reference.array;
  return !name ? "an unnamed array" : *name ? name : "*this";
}

static void add_overlap(pm_inquiry *ask, const char *first, const char *second) {
  pm_pointer_pair overlap = {first, second};
  pm_add_conditions(ask->nest->arena, ask->conditions,
                    &(pm_conditions){.overlaps = {&overlap, 1, 1}});
}

static pm_finding solve(search *s, const pm_site *a, const pm_site *b) {
  pm_inquiry *ask = s->ask;
  pm_dependences *nest = ask->nest;
  pm_kinship kin = pm_kinship_of(nest, a, b, ask->loop);
  if (kin == PM_APART_IF_DISTINCT && s->pair)
    add_overlap(ask, name_of(a), name_of(b));
  if (kin <= PM_APART_IF_DISTINCT || !ask->weigh)
    return PM_HARMLESS;
  ask->exhausted |= ++s->tests > MAX_TESTS;
  if (s->pair && s->tests == FIRST_TESTS)
    look_at_all(&(search){.ask = ask, .memory = s->memory});
  if (ask->exhausted || !s->pair)
    return ask->exhausted ? PM_FORBIDDEN : PM_HARMLESS;
  uint32_t shared = pm_levels_outside(nest->analysis, ask->loop);
  pm_start_pair(s->pair, nest, a, b, shared, kin == PM_COMPARABLE);
  pm_finding finding =
      pm_solvable_p(&s->pair->known.system) ? ask->weigh(ask, s->pair) : PM_HARMLESS;
  /* An answer cannot keep an atom that is given back. */
  ask->exhausted |= nest->algebra->own || nest->algebra->overflowed;
  if (ask->exhausted)
    return PM_FORBIDDEN;
  pm_add_conditions(nest->arena, ask->conditions, &s->pair->conditions);
  if (nest->algebra->atoms.at[a->reference.base].rows)
    add_overlap(ask, name_of(a), NULL);
  return finding;
}

static pm_finding look_at(search *s, const pm_site *a, const pm_site *b) {
  pm_dependences *nest = s->ask->nest;
  bool one_base = a->reference.base == b->reference.base;
  uint64_t key = pm_hash_mix(pm_hash_mix(a->shape, b->shape),
                             one_base && s->ask->weigh ? a->start - b->start : 0);
  key = pm_hash_mix(key, a == b);
  if (pm_map_get(&s->harmless, key))
    return PM_HARMLESS;
  pm_algebra *lasting = nest->algebra;
  pm_arena brief = pm_arena_scratch(nest->arena);
  pm_algebra own = pm_algebra_extend(&brief, lasting);
  nest->algebra = &own;
  pm_finding finding = solve(s, a, b);
  nest->algebra = lasting;
  pm_arena_release(&brief);
  if (finding == PM_HARMLESS)
    pm_map_set(s->memory, &s->harmless, key, 1);
  return finding;
}

static bool look_at_all(search *s) {
  pm_inquiry *ask = s->ask;
  pm_dependences *nest = ask->nest;
  const pm_loop_limits *ours = &nest->limits[ask->first];
  const pm_loop_limits *theirs = &nest->limits[ask->second];
  const pm_site *sites = nest->sites.at;
  bool once = ask->first == ask->second && !ask->own_loads_first;
  for (uint32_t i = ours->first_site; i < ours->end_site; i++) {
    const pm_reference *a = &sites[i].reference;
    if (ask->own_loads_first ? a->write || a->loop != ask->first : once && !a->write)
      continue;
    uint32_t count = theirs->end_site - theirs->first_site;
    ask->exhausted |= nest->algebra->overflowed || count > MAX_LOOKS - s->looks;
    if (ask->exhausted)
      return false;
    s->looks += count;
    for (uint32_t k = theirs->first_site; k < theirs->end_site; k++) {
      const pm_reference *b = &sites[k].reference;
      if (once ? b->write && k < i
               : !(a->write || b->write) || (ask->own_loads_first && b->loop == ask->first))
        continue;
      if (look_at(s, &sites[i], &sites[k]) == PM_FORBIDDEN)
        return false;
    }
  }
  return true;
}

/* Adds the premises of the loops' counts, and of the addresses in the arrays that are written. */
static void add_premises(search *s) {
  pm_dependences *nest = s->ask->nest;
  pm_indices refs = {0};
  for (int side = 0; side < 2; side++) {
    uint32_t loop = side ? s->ask->second : s->ask->first;
    PM_EACH_NODE(ref, nest->nest->loops.at[loop]) {
      const pm_reference *reference = pm_reference_at(nest, ref);
      if (reference
              ? PM_FIND(nest->hints, reference->base) != NULL
              : ref == nest->limits[loop].test || (pm_loop_of(nest->analysis, ref) == (int)loop &&
                                                   pm_induction_phi_p(nest->values, ref)))
        *PM_PUSH(s->memory, refs) = ref;
    }
  }
  pm_add_premises(nest, &refs, s->ask->conditions);
}

bool pm_inquire(pm_inquiry *ask) {
  pm_arena memory = pm_arena_scratch(ask->nest->arena);
  pm_pair pair;
  search s = {.ask = ask, .memory = &memory, .pair = &pair};
  bool allowed = look_at_all(&s);
  if (allowed && ask->weigh)
    add_premises(&s);
  pm_arena_release(&memory);
  return allowed;
}

bool pm_both_reduce_p(const pm_pair *pair) {
  const pm_site *a = pair->sites[0];
  const pm_site *b = pair->sites[1];
  return a->reference.update && a->reference.update == b->reference.update && a->type == b->type &&
         a->drops_nans == b->drops_nans;
}

pm_conditions pm_overlaps_within(pm_dependences *nest, uint32_t loop) {
  pm_conditions conditions = {0};
  pm_inquire(&(pm_inquiry){
      .nest = nest, .loop = loop, .first = loop, .second = loop, .conditions = &conditions});
  return conditions;
}
