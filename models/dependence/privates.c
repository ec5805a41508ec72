/* Finds temporaries in memory.  If every iteration of a loop writes the same places, and reads only
   what it has written itself, each can have a copy of its own; the last one's is the result.

   A write in inner loops covers an interval if it fills it without gaps.  A read is covered if the
   intervals written before it, joined end to end, reach from its first address to its last: on
   doubles, t[0] and t[1..4] fill the bytes from 0 up to 8 and on to 40, and so cover t[k] for k <
   5.  A read that comes after all writes gets the same in every iteration even if it is not
   covered, provided that each copy starts as the array does. */
#include "dependence/constraints.h"

typedef struct interval {
  const pm_poly *start, *end;
} interval;

/* Whether the loops inside AROUND, down to that of SITE, run in full whenever they are reached, and
   alike in every iteration of LEVELS. */
static bool runs_fully_p(const pm_dependences *nest, const pm_site *site, uint32_t around,
                         pm_levels levels) {
  for (uint32_t loop = site->reference.loop; loop != around;
       loop = (uint32_t)nest->analysis->loops[loop].parent) {
    const pm_loop_info *info = &nest->analysis->loops[loop];
    if (!nest->limits[loop].counted || nest->nest->loops.at[loop].guard || info->wheels ||
        info->trips->varies & levels || !nest->limits[loop].last[0][0] ||
        nest->limits[loop].overruns)
      return false;
  }
  return true;
}

/* Finds what WRITE fills in one iteration of AROUND. */
static bool filled(pm_dependences *nest, const pm_site *write, uint32_t around, interval *result) {
  pm_algebra *algebra = nest->algebra;
  const pm_poly *start = write->reference.address;
  const pm_poly *span = pm_poly_constant(algebra, write->reference.bytes);
  for (uint32_t loop = write->reference.loop; loop != around;
       loop = (uint32_t)nest->analysis->loops[loop].parent) {
    const pm_loop_info *info = &nest->analysis->loops[loop];
    const pm_poly *stride;
    if (span->varies >> info->level ||
        !pm_poly_split(algebra, start, info->level, &start, &stride) ||
        !pm_poly_equal_p(stride, span))
      return false;
    span = pm_poly_multiply(algebra, span, info->trips);
  }
  *result = (interval){start, pm_poly_add(algebra, start, 1, span)};
  return true;
}

static bool at_most_p(const pm_poly *a, const pm_poly *b) {
  double gap;
  return pm_poly_apart_p(b, a, &gap) && gap >= 0;
}

/* Whether WRITE and SITE, in different loops inside AROUND, go through the same addresses. */
static bool same_walk_p(const pm_dependences *nest, const pm_site *write, const pm_site *site,
                        uint32_t around) {
  const pm_loop_info *loops = nest->analysis->loops;
  uint32_t a = write->reference.loop;
  uint32_t b = site->reference.loop;
  for (; a != around && b != around; a = (uint32_t)loops[a].parent, b = (uint32_t)loops[b].parent)
    if (!nest->limits[b].counted || loops[b].wheels || nest->limits[b].overruns ||
        (loops[b].tests_first && site->reference.node <= nest->limits[b].test) ||
        !pm_poly_equal_p(loops[a].trips, loops[b].trips))
      return false;
  return a == b && write->reference.bytes >= site->reference.bytes &&
         pm_poly_equal_p(write->reference.address, site->reference.address);
}

static bool fixed_write_p(const pm_dependences *nest, uint32_t loop, const pm_site *site) {
  return site->reference.write && site->reference.exact && !site->reference.address->irregular &&
         !(site->reference.address->varies & pm_own_levels(&nest->analysis->loops[loop]));
}

/* Returns the guard of SITE among the statements of AROUND: its own, or that of its loops. */
static pm_ref guard_in(const pm_dependences *nest, const pm_site *site, uint32_t around) {
  pm_ref guard = site->reference.guard;
  for (uint32_t loop = site->reference.loop; loop != around;
       loop = (uint32_t)nest->analysis->loops[loop].parent)
    guard = nest->nest->loops.at[loop].guard;
  return guard;
}

/* Whether WRITE is sure to have run, in the same iteration of AROUND, when SITE does. */
static bool precedes_p(const pm_dependences *nest, const pm_site *write, const pm_site *site,
                       uint32_t around) {
  return write->reference.base == site->reference.base && write->exchanged == site->exchanged &&
         write->reference.node < site->reference.node &&
         pm_common_loop(nest->analysis, write->reference.loop, site->reference.loop) == around &&
         (!write->reference.guard || (write->reference.guard == guard_in(nest, site, around) &&
                                      write->reference.loop == around)) &&
         runs_fully_p(nest, write, around, 0);
}

static bool covered_within_p(pm_dependences *nest, uint32_t loop, const pm_site *site,
                             uint32_t around) {
  pm_algebra *algebra = nest->algebra;
  uint32_t kept = nest->analysis->loops[around].level + 1;
  const pm_reference *read = &site->reference;
  /* A subscript such as i % 4 has bounds that hold in every iteration. */
  uint32_t loose = pm_levels_outside(nest->analysis, loop);
  kept = read->address->varies & pm_own_levels(&nest->analysis->loops[loop]) ? loose : kept;
  const pm_poly *next = pm_extreme(nest, read->address, read->node, kept, -1, NULL);
  const pm_poly *last = pm_extreme(nest, read->address, read->node, kept, 1, NULL);
  for (int round = 0; round < 2; round++)
    for (const pm_site *write = nest->sites.at + nest->limits[around].first_site; write < site;
         write++) {
      interval span;
      if (write->reference.base != read->base || !fixed_write_p(nest, loop, write) ||
          !precedes_p(nest, write, site, around))
        continue;
      if (same_walk_p(nest, write, site, around))
        return true;
      if (!next || !last || !filled(nest, write, around, &span) || !at_most_p(span.start, next) ||
          at_most_p(span.end, next))
        continue;
      next = span.end;
      if (at_most_p(pm_poly_offset(algebra, last, read->bytes), next))
        return true;
    }
  return false;
}

static bool covered_p(pm_dependences *nest, uint32_t loop, const pm_site *site) {
  for (uint32_t around = site->reference.loop; !covered_within_p(nest, loop, site, around);
       around = (uint32_t)nest->analysis->loops[around].parent)
    if (around == loop)
      return false;
  return true;
}

/* Whether every iteration of LOOP makes the store SITE at the same places. */
static bool steady_p(const pm_dependences *nest, uint32_t loop, const pm_site *site) {
  return fixed_write_p(nest, loop, site) && !site->reference.guard &&
         runs_fully_p(nest, site, loop, pm_own_levels(&nest->analysis->loops[loop]));
}

/* Whether every store of LOOP to the array of the load SITE is steady, and over when that runs. */
static bool after_all_stores_p(const pm_dependences *nest, uint32_t loop, const pm_site *site) {
  PM_EACH_NODE(ref, nest->nest->loops.at[loop]) {
    const pm_site *write = pm_site_at(nest, ref);
    if (write && write->reference.write && write->reference.base == site->reference.base &&
        (ref > site->reference.node || !steady_p(nest, loop, write) ||
         !precedes_p(nest, write, site, loop)))
      return false;
  }
  return true;
}

/* Whether nothing outside LOOP reads the array with the pointer BASE. */
static bool scratch_p(const pm_dependences *nest, uint32_t loop, uint32_t base) {
  PM_EACH(site, nest->sites)
    if (site->reference.base == base && !site->reference.write &&
        !pm_inside_p(nest->analysis, site->reference.loop, loop))
      return false;
  return nest->algebra->atoms.at[base].flags & PM_NODE_SCRATCH;
}

bool pm_private_p(pm_dependences *nest, uint32_t loop, const pm_site *site) {
  const pm_reference *reference = &site->reference;
  if (!reference->exact || site->atomic)
    return false;
  if (!reference->write)
    return covered_p(nest, loop, site) || after_all_stores_p(nest, loop, site);
  return (!reference->update &&
          (steady_p(nest, loop, site) || scratch_p(nest, loop, reference->base))) ||
         (fixed_write_p(nest, loop, site) && covered_p(nest, loop, site));
}

pm_private pm_private_of(pm_dependences *nest, uint32_t loop, const pm_site *store) {
  uint32_t base = store->reference.base;
  pm_private own = {
      .store = &store->reference, .whole = true, .outlives = !scratch_p(nest, loop, base)};
  for (uint32_t i = nest->limits[loop].first_site; i < nest->limits[loop].end_site; i++) {
    const pm_site *site = &nest->sites.at[i];
    if (site->reference.base == base && site->reference.write)
      own.whole = own.whole && pm_private_p(nest, loop, site);
    else if (site->reference.base == base)
      own.inherits = own.inherits || !covered_p(nest, loop, site);
  }
  return own;
}
