/* The addresses of a nest, from its facts, are run through the caches of one core (walk.c,
   hierarchy.c).  A small nest runs whole: once from empty caches for a cold start, and a second
   time for a warm one.  Its figures are then exact.

   A larger nest is sampled, so that the time is bounded at any size.  The walk starts in the middle
   of the iteration space, warms the caches for a fixed amount of work, and counts for as much
   again.  An innermost loop that this does not reach gets a sample of its own.  A miss in a set
   that was not yet full might have been a hit, had the walk started earlier; and a cache that has
   missed fewer lines than it holds may be about to change them all.  So a sample gives bounds,

       missed - unsure <= misses <= missed,  or  0 <= misses <= missed + lines,

   and the result is the analytic figure, moved into them.  A sweep of a gigabyte fills all caches
   and its bounds meet.  A tiled product may not fill the last, whose figure then stays analytic.

   The simulation counts lines, not their causes: the shares of conflicts and of scattered lines,
   and the number of streams, stay analytic.  So does the whole nest if an address depends on data
   or a stride is a guess, and any loop that interchange has taken apart.  A cache's measured edge
   is not used. */
#include "memory/accesses.h"

#include "base/number.h"
#include "memory/walk.h"

#include <math.h>
#include <stdlib.h>

enum {
  STRETCH_WORK = 12 * 1000 * 1000, /* 0.1 to 0.2 s; enough to fill a cache of 32 MiB */
  MAX_SAMPLES = 8,
  MIN_SAMPLED_ITERATIONS = 16,
  MAX_ACCESS_BYTES = 1 << 16,
  MAX_COPIES = 256, /* lanes, or jammed iterations */
  MAX_POLY_WORK = 1 << 10,
};

/* Returns the work of evaluating POLY, given that of each atom. */
static uint32_t work_of(const uint32_t *atom_work, const pm_poly *poly) {
  uint32_t work = 0;
  for (uint32_t t = 0; poly && t < poly->count && work < MAX_POLY_WORK; t++)
    for (int i = 0; i < PM_MAX_DEGREE && poly->terms[t].atoms[i]; i++)
      work += atom_work[poly->terms[t].atoms[i]];
  return work < MAX_POLY_WORK ? work : MAX_POLY_WORK;
}

static const uint32_t *find_atom_work(pm_arena *arena, const pm_algebra *algebra) {
  uint32_t *work = PM_NEW(arena, uint32_t, algebra->atoms.count);
  for (uint32_t index = 1; index < algebra->atoms.count; index++) {
    const pm_atom *atom = &algebra->atoms.at[index];
    work[index] = atom->kind == PM_ATOM_FUNCTION ? 4 : 1;
    for (int i = 0; i < 3 && atom->kind == PM_ATOM_FUNCTION; i++)
      work[index] += work_of(work, atom->operands[i]);
  }
  return work;
}

static bool innermost_p(const pm_analysis *analysis, uint32_t loop) {
  return analysis->loops[loop].end == loop + 1;
}

/* Whether the loops A and B, and those between them, each hold the next and nothing else. */
static bool chain_p(const pm_analysis *analysis, uint32_t a, uint32_t b) {
  const pm_loop *facts = analysis->nest->loops.at;
  return a - facts[a].depth == b - facts[b].depth &&
         analysis->loops[a].end == analysis->loops[b].end &&
         (a == b || !(analysis->loops[a].wheels || analysis->loops[b].wheels));
}

/* Whether the counters that LOOP's body uses are those of the loops that run around it. */
static bool intact_p(const pm_walk *walk, const pm_analysis *analysis, uint32_t loop) {
  for (int at = (int)loop; at >= 0; at = analysis->loops[at].parent)
    if (walk->loops[at].runs_as > loop)
      return false;
  return true;
}

static int by_node(const void *a, const void *b) {
  pm_ref left = ((const pm_walked_access *)a)->access->node;
  pm_ref right = ((const pm_walked_access *)b)->access->node;
  return (left > right) - (left < right);
}

static bool add_references(pm_walk *walk, const pm_analysis *analysis, uint32_t index,
                           const uint32_t *atom_work) {
  pm_walked_loop *loop = &walk->loops[index];
  pm_algebra algebra = pm_algebra_extend(walk->arena, &analysis->algebra);
  PM_EACH(shape, pm_shape_of(walk->shapes, index)->accesses) {
    const pm_access *access = shape->access;
    const pm_block *block = pm_block_of(walk->shapes->blocks, shape);
    uint32_t work = work_of(atom_work, access->address);
    if (!block || shape->guessed || access->address->irregular ||
        access->bytes > MAX_ACCESS_BYTES || work >= MAX_POLY_WORK)
      return false;
    *PM_PUSH(walk->arena, loop->references) = (pm_walked_access){
        access, shape->weight, block->address,
        pm_stride_at(&algebra, access, analysis->loops[loop->runs_as].level), work};
  }
  if (loop->references.count > 1)
    qsort(loop->references.at, loop->references.count, sizeof *loop->references.at, by_node);
  return true;
}

static uint32_t copies(double count) {
  return (uint32_t)pm_max(1, pm_min(count, MAX_COPIES));
}

/* Sets up the loops of WALK, and returns whether the nest can be simulated. */
static bool plan(pm_walk *walk, const pm_analysis *analysis, const pm_sim_loop *given) {
  const pm_nest *nest = analysis->nest;
  const uint32_t *atom_work = find_atom_work(walk->arena, &analysis->algebra);
  for (uint32_t index = 0; index < nest->loops.count; index++) {
    uint32_t user = index;
    for (uint32_t inner = analysis->loops[index].end; inner-- > index;)
      user = innermost_p(analysis, inner) && analysis->loops[inner].accesses.count ? inner : user;
    pm_walked_loop *loop = &walk->loops[index];
    *loop = (pm_walked_loop){.runs_as = pm_running_loop(nest, index),
                             .lanes = copies(given[index].lanes),
                             .jam = copies(nest->loops.at[index].jam),
                             .divided = given[user].divided,
                             .work = work_of(atom_work, analysis->loops[index].trips)};
    if (!chain_p(analysis, index, loop->runs_as) || loop->work >= MAX_POLY_WORK ||
        (intact_p(walk, analysis, index) && !add_references(walk, analysis, index, atom_work)))
      return false;
  }
  return true;
}

/* Returns the references that one core makes in LOOP's own body in the whole nest. */
static double references_of(const pm_walk *walk, uint32_t loop) {
  const pm_shape *shape = pm_shape_of(walk->shapes, loop);
  double count = shape->accesses.count / walk->cores;
  for (uint32_t level = 0; level < shape->levels; level++)
    count *= shape->trips[level];
  return count;
}

/* Corrects MISSES by TALLY, which is EXACT or a sample. */
static void correct(const pm_hierarchy *caches, const pm_tally *tally, bool exact,
                    pm_misses *misses) {
  double unit = exp2(caches->line_shift) / tally->iterations;
  misses->streamed = tally->streamed_bytes / tally->iterations;
  for (uint32_t level = 0; level < caches->count; level++) {
    pm_cache_misses *own = &misses->at[level];
    double missed = tally->lines.missed[level];
    double lines = (double)caches->caches[level].sets * caches->caches[level].ways;
    double least = exact ? missed : missed < lines ? 0 : missed - tally->lines.unsure[level];
    double most = exact || missed >= lines ? missed : missed + lines;
    double load = pm_max(unit * least, pm_min(own->load, unit * most));
    double scale = own->load > 0 ? load / own->load : 0;
    if (exact || (missed >= lines && load > 0))
      own->store = tally->lines.dirtied[level] * (exact ? unit : load / missed);
    else
      own->store *= scale;
    own->load = load;
    own->conflicts *= scale;
    own->scattered *= scale;
    own->streams = pm_max(own->streams, load > 0);
  }
}

static void correct_loops(const pm_walk *walk, bool exact, bool *done, pm_sim_loop *loops) {
  for (uint32_t loop = 0; loop < walk->shapes->binding.analysis->nest->loops.count; loop++) {
    const pm_tally *tally = &walk->loops[loop].tally;
    if (!done[loop] && walk->loops[loop].references.count &&
        tally->iterations >= (exact ? 1 : MIN_SAMPLED_ITERATIONS)) {
      correct(&walk->caches, tally, exact, &loops[loop].misses);
      done[loop] = true;
    }
  }
}

/* Returns the innermost loop with the most references that is not DONE, or -1; *LEFT counts them.
 */
static int choose_target(const pm_walk *walk, const bool *done, uint32_t *left) {
  const pm_analysis *analysis = walk->shapes->binding.analysis;
  int target = -1;
  double most = 0;
  *left = 0;
  for (uint32_t loop = 0; loop < analysis->nest->loops.count; loop++) {
    double count = done[loop] ? 0 : references_of(walk, loop);
    if (!innermost_p(analysis, loop) || !walk->loops[loop].references.count || count <= 0)
      continue;
    ++*left;
    target = count > most ? (int)loop : target;
    most = pm_max(most, count);
  }
  return target;
}

/* Each sample but the last takes half of the work that is left, after any attempt at the whole. */
static void sample(pm_walk *walk, bool *done, pm_sim_loop *loops) {
  uint64_t work =
      (uint64_t)pm_max(STRETCH_WORK / 3.0, STRETCH_WORK - (double)walk->caches.work / 2);
  uint32_t left;
  int target = choose_target(walk, done, &left);
  for (int count = 0; count < MAX_SAMPLES && target >= 0; count++) {
    work /= left > 1 ? 2 : 1;
    pm_hierarchy_empty(&walk->caches);
    pm_walk_sample(walk, (uint32_t)target, work);
    correct_loops(walk, false, done, loops);
    done[target] = true;
    target = choose_target(walk, done, &left);
  }
}

bool pm_simulate(const pm_arena *arena, const pm_shapes *shapes, const pm_machine *machine,
                 const pm_inputs *inputs, double cores, pm_sim_loop *loops) {
  uint32_t count = shapes->binding.nest->loops.count;
  pm_arena scratch = pm_arena_scratch(arena);
  pm_walk walk = {.arena = &scratch,
                  .shapes = shapes,
                  .loops = PM_NEW(&scratch, pm_walked_loop, count),
                  .cores = cores};
  bool *done = PM_NEW(&scratch, bool, count);
  bool runs = plan(&walk, shapes->binding.analysis, loops) &&
              pm_hierarchy_make(&scratch, machine, cores * pm_max(1, inputs->ranks), &walk.caches);
  double references = 0;
  for (uint32_t loop = 0; loop < count; loop++)
    references += references_of(&walk, loop);
  /* Skipped passes make a reference cost less than 1, at best. */
  if (runs && references <= 2.0 * STRETCH_WORK && pm_walk_whole(&walk, STRETCH_WORK) &&
      (inputs->start == PM_START_COLD || pm_walk_whole(&walk, STRETCH_WORK * 9 / 8)))
    correct_loops(&walk, true, done, loops);
  else if (runs)
    sample(&walk, done, loops);
  pm_arena_release(&scratch);
  return runs;
}
