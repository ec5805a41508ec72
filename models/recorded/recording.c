#include "recorded/recording.h"

#include <string.h>

const char *const pm_site_words[PM_SITE_KINDS] = {"calls", "loop",  "branch", "call",
                                                  "size",  "array", "access"};

/* A key loses the blanks at its start when it is read. */
static uint64_t function_key(const char *name, const char *path) {
  const char *file = pm_base_name(path);
  return pm_hash_mix(pm_hash_string(name), pm_hash_string(file + strspn(file, " \t\n")));
}

pm_recorded_function *pm_recorded_namesakes(const pm_recording *recording, const char *name,
                                            const char *path) {
  pm_recorded_function **found = PM_FIND(recording->functions, function_key(name, path));
  return found ? *found : NULL;
}

pm_recorded_function *pm_recorded_function_for(pm_arena *arena, pm_recording *recording,
                                               const pm_recorded_function *like) {
  pm_recorded_function *latest = pm_recorded_namesakes(recording, like->name, like->file);
  for (pm_recorded_function *own = latest; own; own = own->namesake)
    if (own->stamp == like->stamp)
      return own;
  pm_recorded_function *made = PM_NEW(arena, pm_recorded_function, 1);
  *made = (pm_recorded_function){like->name, pm_base_name(like->file), like->line, like->stamp,
                                 .namesake = latest};
  return *PM_INSERT(arena, recording->functions, function_key(like->name, like->file)) = made;
}

static uint64_t site_key(const pm_site_key *key, pm_caller caller) {
  uint64_t hash = pm_hash_mix((uint64_t)key->ordinal << 8 | key->kind, (uint32_t)key->line);
  hash = key->name ? pm_hash_mix(hash, pm_hash_string(key->name)) : hash;
  return caller.function
             ? pm_hash_mix(hash + (uint32_t)caller.line, pm_hash_string(caller.function))
             : hash;
}

pm_recorded_site *pm_find_site(const pm_recorded_function *function, const pm_site_key *key,
                               pm_caller caller) {
  pm_recorded_site **found = PM_FIND(function->sites, site_key(key, caller));
  return found && !(*found)->forgotten ? *found : NULL;
}

void pm_forget_site(pm_recorded_site *site) {
  site->forgotten = true;
  site->series.count = 0;
}

pm_recorded_site *pm_site_for(pm_arena *arena, pm_recorded_function *function,
                              const pm_site_key *key, pm_caller caller) {
  pm_recorded_site *site = pm_find_site(function, key, caller);
  if (site)
    return site;
  site = PM_NEW(arena, pm_recorded_site, 1);
  *site = (pm_recorded_site){
      *key, caller,
      .all = caller.function ? pm_site_for(arena, function, key, (pm_caller){0}) : NULL};
  function->has_callers |= caller.function != NULL;
  return *PM_INSERT(arena, function->sites, site_key(key, caller)) = site;
}

bool pm_site_ran_p(const pm_recorded_site *site, uint32_t run) {
  PM_EACH(series, site->series)
    if (!isnan(pm_in_run(series, run)))
      return true;
  return false;
}

double pm_recorded(const pm_recorded_site *site, const char *name, uint32_t run) {
  site = site && site->all && !pm_site_ran_p(site, run) ? site->all : site;
  for (uint32_t i = 0; site && i < site->series.count; i++)
    if (pm_equal(site->series.at[i].name, name))
      return pm_in_run(&site->series.at[i], run);
  return NAN;
}

double *pm_number_for(pm_arena *arena, pm_recorded_site *site, const char *name, uint32_t run) {
  pm_series *own = NULL;
  for (uint32_t i = site->series.count; !own && i-- > 0;)
    own = pm_equal(site->series.at[i].name, name) ? &site->series.at[i] : NULL;
  if (!own)
    (own = PM_PUSH(arena, site->series))->name = name;
  while (own->values.count <= run)
    *PM_PUSH(arena, own->values) = NAN;
  return &own->values.at[run];
}
