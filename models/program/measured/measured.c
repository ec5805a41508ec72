/* Charges each sample of a profile to what was predicted for it, or says why nothing was.

   A prediction is of wall time, so only one thread counts: the one with the most time in the
   program's files.  Under OpenMP that thread is in every team, and waits for the others.

   A sample in a machine loop goes to the source loop, and to the function in which that is written,
   also if it was inlined.  Any other goes to the function that holds it.  Code without a skeleton
   goes to a library routine by its symbol.  Most of a library's time is under inner names or none,
   so that has a cost if the program calls routines of the library, and none of them lacks a cost
   that matters.  Then

       share with a cost = (predicted code + library routines with a cost) / (all - the kernel)

   The kernel is left out since most users may not sample it.  For example, of 100 samples 70 are in
   a predicted loop, 6 in exp, 4 in a function that was predicted not to run, and 20 in the kernel:
   the share is 76 / 80 = 0.95.

   Limits: what a function does outside its machine loops counts for the one that it was inlined
   into.  A library's inner code counts as having a cost even if code without one called it. */
#include "program/measured/measured.h"

#include "base/arrays.h"

#include <math.h>
#include <string.h>

const char *const pm_run_part_names[PM_RUN_PARTS] = {"predicted", "library",  "kernel",
                                                     "not-run",   "no-facts", "no-cost"};

typedef struct matcher {
  pm_arena *arena;
  pm_linkage *linkage;
  const pm_program_time *time;
  pm_measured_run *run;
  /* These give 1 + a position. */
  pm_map functions, names, loops, libraries, strays;
  pm_map costed; /* pm_sampled_file -> 1 + whether its inner code has a cost */
} matcher;

static void add_to(pm_tally *sum, pm_tally more) {
  sum->samples += more.samples;
  sum->period += more.period;
}

double pm_measured_seconds(const pm_measured_run *run, pm_tally tally) {
  return run->timer ? tally.period * 1e-9 : NAN;
}

/* ---- The program's code ---- */

static uint64_t hash_of(const char *text) {
  return text ? pm_hash_string(text) : 0;
}

static uint64_t function_key(const char *name, const char *module, const char *file) {
  return pm_hash_mix(pm_hash_mix(hash_of(name), hash_of(module)),
                     hash_of(file ? pm_base_name(file) : NULL));
}

/* Functions that the linker has folded into one have one address. */
static uint64_t loop_key(const pm_stored_function *stored, uint32_t nest, uint32_t loop) {
  return pm_hash_mix(pm_hash_mix(hash_of(stored->path), stored->address),
                     (uint64_t)nest << 32 | loop);
}

static void enter(pm_arena *arena, pm_map *map, uint64_t key, ptrdiff_t position) {
  if (!pm_map_get(map, key))
    pm_map_set(arena, map, key, (uint32_t)position + 1);
}

static void index_prediction(matcher *m) {
  const pm_program_time *time = m->time;
  PM_EACH(own, time->functions) {
    ptrdiff_t position = own - time->functions.at;
    enter(m->arena, &m->functions, function_key(own->name, own->module, own->file), position);
    enter(m->arena, &m->names, function_key(own->name, own->module, NULL), position);
  }
  PM_EACH(loop, time->loops) {
    const pm_place *place = &loop->place;
    /* A function may go on in another file. */
    uint32_t number =
        pm_map_get(&m->functions, function_key(place->function, place->module, place->file));
    number =
        number ? number : pm_map_get(&m->names, function_key(place->function, place->module, NULL));
    m->run->loops[loop - time->loops.at].function = (int)number - 1;
    PM_EACH(copy, loop->copies)
      enter(m->arena, &m->loops, loop_key(copy->stored, copy->nest, copy->loop),
            loop - time->loops.at);
  }
  PM_EACH(routine, time->libraries)
    if (routine->name)
      enter(m->arena, &m->libraries, hash_of(routine->name), routine - time->libraries.at);
}

/* Adds the own times at and below NODE to the FUNCTION and LOOP that their samples would go to. */
static void add_predicted(const matcher *m, const pm_tree_node *node, pm_measured_code *function,
                          pm_measured_code *loop) {
  pm_measured_run *run = m->run;
  if (node->kind == PM_TREE_LIBRARY) {
    run->libraries[node->index].predicted_seconds += node->seconds;
    return;
  }
  if (node->kind == PM_TREE_LOOP && pm_has_own_code_p(&m->time->loops.at[node->index])) {
    loop = &run->loops[node->index];
    function = loop->function < 0 ? function : &run->functions[loop->function];
  } else if (node->kind == PM_TREE_FUNCTION && !node->inlined) {
    loop = NULL;
    function = &run->functions[node->index];
  }
  function->predicted_seconds += node->own_seconds;
  if (loop)
    loop->predicted_seconds += node->own_seconds;
  PM_EACH(child, node->children)
    add_predicted(m, child, function, loop);
}

/* Where a site with a skeleton belongs. */
typedef struct home {
  pm_measured_code *function, *loop; /* no function if it was predicted not to run */
  const char *name;
  const pm_place *place; /* of its loop, or NULL */
} home;

static home home_of(const matcher *m, const pm_site *site, const pm_linked *linked) {
  const pm_scope *holder = linked->skeleton.scopes.at;
  uint32_t number =
      pm_map_get(&m->functions, function_key(holder->function, holder->module, holder->file));
  home out = {.function = number ? &m->run->functions[number - 1] : NULL, .name = holder->function};
  if (!site->extent)
    return out;
  const pm_nest *nest = &site->stored->record.facts.nests.at[site->extent->nest];
  int loop = site->extent->loop;
  while (loop >= 0 && nest->loops.at[loop].flags & PM_LOOP_SYNTHETIC)
    loop = pm_loop_parent(nest, (uint32_t)loop);
  if (loop < 0)
    return out;
  number = pm_map_get(&m->loops, loop_key(site->stored, site->extent->nest, (uint32_t)loop));
  out.place = &nest->loops.at[loop].place;
  out.name = out.place->function;
  out.loop = number ? &m->run->loops[number - 1] : NULL;
  if (!out.loop || out.loop->function >= 0)
    out.function = out.loop ? &m->run->functions[out.loop->function] : NULL;
  return out;
}

static const pm_linked *skeleton_at(const matcher *m, const pm_site *site) {
  const pm_linked *linked = site && site->stored ? pm_linked_of(m->linkage, site->stored) : NULL;
  return linked && linked->skeleton.blocks.count ? linked : NULL;
}

/* ---- Libraries ---- */

/* Returns 1 + the routine that SITE is.  One may be a word in the symbol of its variant for some
   CPU or for vectors, as in __exp_fma and _ZGVbN2v_exp. */
static uint32_t routine_at(const matcher *m, const pm_site *site) {
  uint32_t variant = 0;
  PM_EACH(symbol, site->symbols) {
    uint32_t number = pm_map_get(&m->libraries, hash_of(*symbol));
    if (number)
      return number;
    bool decorated = pm_starts_with(*symbol, "__") || pm_starts_with(*symbol, "_ZGV");
    for (const char *word = *symbol; !variant && decorated && *word;) {
      word += strspn(word, "_");
      size_t length = strcspn(word, "_");
      variant = pm_map_get(&m->libraries, pm_hash_bytes(PM_HASH_SEED, word, length));
      word += length;
    }
  }
  return variant && !isnan(m->time->libraries.at[variant - 1].seconds) ? variant : 0;
}

static bool has_costs_p(matcher *m, const pm_sampled_file *file) {
  if (!pm_map_get(&m->costed, (uintptr_t)file)) {
    bool costed = false;
    PM_EACH(routine, m->time->libraries)
      costed |= !isnan(routine->seconds) && pm_map_get(&file->defines, hash_of(routine->name));
    PM_EACH(missing, m->time->missing)
      if (missing->gap.kind == PM_GAP_CODE && missing->decisive)
        costed &= !pm_map_get(&file->defines, hash_of(missing->gap.name));
    pm_map_set(m->arena, &m->costed, (uintptr_t)file, 1 + costed);
  }
  return pm_map_get(&m->costed, (uintptr_t)file) > 1;
}

/* ---- Charging ---- */

static pm_run_part add_stray(matcher *m, pm_stray stray) {
  uint64_t key = pm_hash_mix(function_key(stray.name, stray.binary, NULL), stray.part);
  if (stray.loop)
    key = pm_hash_mix(pm_hash_mix(key, hash_of(stray.loop->file)), stray.loop->line);
  uint32_t number = pm_map_get(&m->strays, key);
  if (number) {
    add_to(&m->run->strays.at[number - 1].tally, stray.tally);
  } else {
    *PM_PUSH(m->arena, m->run->strays) = stray;
    pm_map_set(m->arena, &m->strays, key, m->run->strays.count);
  }
  return stray.part;
}

static pm_run_part charge_library(matcher *m, const pm_site_tally *own) {
  const pm_site *site = own->site;
  const pm_linked *linked = skeleton_at(m, own->caller);
  home caller = linked ? home_of(m, own->caller, linked) : (home){0};
  if (caller.function)
    add_to(&caller.function->libraries, own->tally);
  if (caller.loop)
    add_to(&caller.loop->libraries, own->tally);
  uint32_t number = routine_at(m, site);
  if (number)
    add_to(&m->run->libraries[number - 1].own, own->tally);
  if (number && !isnan(m->time->libraries.at[number - 1].seconds))
    return PM_RUN_LIBRARY;
  pm_stray stray = {.name = site->symbols.count ? *site->symbols.at : NULL,
                    .binary = site->file->path,
                    .tally = own->tally};
  if (site->file->own)
    stray.part = site->stub ? PM_RUN_LIBRARY : PM_RUN_NO_FACTS;
  else
    stray.part = !number && has_costs_p(m, site->file) ? PM_RUN_LIBRARY : PM_RUN_NO_COST;
  return add_stray(m, stray);
}

static pm_run_part charge(matcher *m, const pm_site_tally *own) {
  if (!own->site->file)
    return PM_RUN_KERNEL;
  const pm_linked *linked = skeleton_at(m, own->site);
  if (!linked)
    return charge_library(m, own);
  home at = home_of(m, own->site, linked);
  if (!at.function)
    return add_stray(
        m, (pm_stray){PM_RUN_NOT_RUN, at.name, at.place, own->site->file->path, own->tally});
  add_to(&at.function->own, own->tally);
  if (at.loop)
    add_to(&at.loop->own, own->tally);
  return PM_RUN_PREDICTED;
}

/* Returns the thread that counts, and sets *COUNT to those that ran the program. */
static long busiest_thread(pm_arena *arena, const pm_sampled_run *samples, uint32_t *count) {
  PM_KEYED(double) periods = {0};
  long busiest = samples->tallies.count ? samples->tallies.at->thread : 0;
  double most = 0;
  PM_EACH(own, samples->tallies) {
    if (!own->site->file || !own->site->file->own)
      continue;
    double *period = PM_FIND(periods, (uint64_t)own->thread);
    period = period ? period : PM_INSERT(arena, periods, (uint64_t)own->thread);
    *period += own->tally.period;
    busiest = *period > most ? own->thread : busiest;
    most = fmax(most, *period);
  }
  *count = periods.count;
  return busiest;
}

static int longest_first(const void *left, const void *right) {
  const pm_stray *a = left;
  const pm_stray *b = right;
  if (a->tally.period != b->tally.period)
    return PM_ORDER(b->tally.period, a->tally.period);
  return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

pm_measured_run pm_measure_run(pm_arena *arena, pm_linkage *linkage, const pm_program_time *time,
                               const pm_sampled_run *samples) {
  pm_measured_run run = {.timer = samples->timer,
                         .functions = PM_NEW(arena, pm_measured_code, time->functions.count),
                         .loops = PM_NEW(arena, pm_measured_code, time->loops.count),
                         .libraries = PM_NEW(arena, pm_measured_code, time->libraries.count)};
  matcher m = {.arena = arena, .linkage = linkage, .time = time, .run = &run};
  index_prediction(&m);
  add_predicted(&m, &time->tree, &run.functions[time->tree.index], NULL);
  long thread = busiest_thread(arena, samples, &run.threads);
  PM_EACH(own, samples->tallies)
    if (own->thread == thread) {
      add_to(&run.parts[charge(&m, own)], own->tally);
      add_to(&run.total, own->tally);
    }
  PM_SORT(run.strays, longest_first);
  double outside = run.total.period - run.parts[PM_RUN_KERNEL].period;
  double costed = run.parts[PM_RUN_PREDICTED].period + run.parts[PM_RUN_LIBRARY].period;
  run.share_with_cost = outside > 0 ? costed / outside : NAN;
  return run;
}
