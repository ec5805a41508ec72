#include "program/record/dumps.h"

#include <string.h>

typedef struct reader {
  pm_arena *arena;
  pm_dumps *dumps;
  const char *at;
  size_t left;
} reader;

/* Returns the next SIZE bytes, or NULL if there are fewer. */
static const char *take(reader *r, uint64_t size) {
  if (size > r->left)
    return NULL;
  r->left -= size;
  return (r->at += size) - size;
}

static bool take_into(reader *r, void *place, uint64_t size) {
  const char *bytes = take(r, size);
  if (bytes)
    memcpy(place, bytes, size);
  return bytes;
}

/* Returns the file that holds ADDRESS in MAP, the text of /proc/PID/maps; or NULL. */
static const char *file_at(pm_arena *arena, const char *map, uint64_t address) {
  for (size_t length; *map; map += length + (map[length] != '\0')) {
    char *rest;
    uint64_t low = strtoull(map, &rest, 16), high = *rest == '-' ? strtoull(rest + 1, NULL, 16) : 0;
    length = strcspn(map, "\n");
    const char *path = memchr(map, '/', length);
    if (address >= low && address < high && path)
      return pm_copy_bytes(arena, path, (size_t)(map + length - path));
  }
  return NULL;
}

static void add_word(uint64_t *sum, uint32_t kind, uint64_t word) {
  *sum = kind == PM_PROBE_ONES || kind == PM_PROBE_ZEROS ? *sum | word
         : kind == PM_PROBE_MOST                         ? (*sum > word ? *sum : word)
                                                         : *sum + word;
}

static pm_counted *counted_for(reader *r, const pm_plan_head *plan, uint64_t site,
                               const char *probes) {
  uint64_t key = pm_hash_mix(plan->id, site);
  pm_counted *own = PM_FIND(r->dumps->contexts, key);
  if (own)
    return own;
  own = PM_INSERT(r->arena, r->dumps->contexts, key);
  *own = (pm_counted){*plan, site, PM_NEW(r->arena, pm_probe, plan->probes),
                      PM_NEW(r->arena, uint64_t, plan->words)};
  memcpy(own->probes, probes, plan->probes * sizeof *own->probes);
  return own;
}

static pm_sampled *sampled_for(reader *r, const pm_plan_head *plan) {
  pm_sampled *own = PM_FIND(r->dumps->functions, plan->id);
  if (!own) {
    own = PM_INSERT(r->arena, r->dumps->functions, plan->id);
    own->sums = PM_NEW(r->arena, pm_burst_sums, own->probes = plan->probes);
  }
  return own;
}

/* The contexts of a thread come together. */
static void count_thread(const reader *r, pm_sampled *own, uint32_t thread) {
  own->threads_in_dump = own->dump == r->dumps->count ? own->threads_in_dump : 0;
  own->threads_in_dump += own->dump != r->dumps->count || own->thread != thread;
  own->dump = r->dumps->count;
  own->thread = thread;
  own->threads = own->threads > own->threads_in_dump ? own->threads : own->threads_in_dump;
  r->dumps->threads = r->dumps->threads > own->threads ? r->dumps->threads : own->threads;
}

/* Copies of an inline function that were compiled with other flags may differ in their last
   probes. */
static bool read_context(reader *r, const pm_context_head *head) {
  pm_plan_head plan;
  const char *probes =
      take_into(r, &plan, sizeof plan) ? take(r, (uint64_t)plan.probes * sizeof(pm_probe)) : NULL;
  const char *words = probes ? take(r, (uint64_t)plan.words * sizeof(uint64_t)) : NULL;
  if (!words || !plan.probes)
    return false;
  pm_counted *own = counted_for(r, &plan, head->site, probes);
  pm_sampled *function = sampled_for(r, &plan);
  for (uint32_t i = 0; i < plan.probes; i++) {
    pm_probe probe;
    uint64_t word;
    memcpy(&probe, probes + i * sizeof probe, sizeof probe);
    if (probe.word >= plan.words || probe.kind >= PM_PROBE_KINDS)
      return false;
    memcpy(&word, words + probe.word * sizeof word, sizeof word);
    bool shared = i < own->plan.probes && !memcmp(&own->probes[i], &probe, sizeof probe);
    if (shared)
      add_word(&own->words[probe.word], probe.kind, word);
    if (probe.kind == PM_PROBE_CALLS && word)
      count_thread(r, function, (uint32_t)head->thread);
    size_t bytes = pm_burst_bytes(probe.kind, word);
    for (int burst = 0; bytes && burst < PM_BURSTS; burst++) {
      const char *events = take(r, bytes);
      if (!events)
        return false;
      if (shared && i < function->probes)
        pm_add_burst(r->arena, &function->sums[i], probe.kind, events, bytes, word);
    }
  }
  return true;
}

pm_dump_fault pm_add_dump(pm_arena *arena, pm_dumps *dumps, const char *bytes, size_t size) {
  static const pm_context_head last = {PM_DUMP_MARK, 0};
  reader r = {arena, dumps, bytes, size};
  pm_dump_head head = {0};
  if (size < sizeof head + sizeof last)
    return PM_DUMP_UNFINISHED;
  take_into(&r, &head, sizeof head);
  if (head.mark != PM_DUMP_MARK)
    return PM_DUMP_FOREIGN;
  if (memcmp(bytes + size - sizeof last, &last, sizeof last) != 0)
    return PM_DUMP_UNFINISHED;
  const char *map = take(&r, strnlen(r.at, r.left) + 1);
  const char *module = map ? file_at(arena, map, head.address) : NULL;
  if (!module)
    return PM_DUMP_FOREIGN;
  pm_add_name(arena, &dumps->modules, module);
  if (dumps->started.count < dumps->modules.count)
    PM_PUSH(arena, dumps->started);
  dumps->started.at[pm_find_name(dumps->modules.at, dumps->modules.count, module)] += !head.forked;
  dumps->ranks =
      head.ranks > dumps->ranks && head.ranks < UINT32_MAX ? (uint32_t)head.ranks : dumps->ranks;
  dumps->count++;
  pm_context_head context = {0};
  while (take_into(&r, &context, sizeof context) && context.thread)
    if (!read_context(&r, &context))
      return PM_DUMP_FOREIGN;
  return r.left || context.thread ? PM_DUMP_FOREIGN : PM_DUMP_WHOLE;
}
