/* From the words of probes to the runs of all blocks.  A block that has no probe of its own runs as
   often as the ways into it are taken, and the only exit of a loop as often as that is entered. */
#include "program/record/flows.h"

static void take_words(pm_flow *f, pm_arena *scratch, const pm_counted *context) {
  const pm_skeleton *skeleton = &f->own->as_stored;
  uint32_t most = skeleton->blocks.count;
  for (int kind = 0; kind <= PM_PROBE_FALLBACK; kind++) {
    f->counts[kind] = pm_reserve(scratch, most, sizeof(double));
    for (uint32_t i = 0; i < most; i++)
      f->counts[kind][i] = NAN;
  }
  f->runs = PM_NEW(scratch, double, most);
  f->entries = PM_NEW(scratch, double, most);
  f->ways = PM_NEW(scratch, double *, most);
  for (uint32_t i = 0; i < most; i++)
    f->ways[i] = PM_NEW(scratch, double, skeleton->blocks.at[i].ways.count + 1);
  for (const pm_probe *probe = context->probes; probe < context->probes + context->plan.probes;
       probe++) {
    if (probe->kind > PM_PROBE_FALLBACK || probe->index >= most)
      continue;
    const pm_basic_block *block = &skeleton->blocks.at[probe->index];
    uint32_t way = 0;
    f->counts[probe->kind][probe->index] = (double)context->words[probe->word];
    while (probe->kind == PM_PROBE_EDGE && way < block->ways.count &&
           block->ways.at[way].to != probe->other)
      way++;
    if (probe->kind == PM_PROBE_EDGE)
      f->ways[probe->index][way] = (double)context->words[probe->word];
  }
}

/* Returns the counted runs of the block AT, or NaN. */
static double counted_runs(const pm_flow *f, uint32_t at) {
  const pm_skeleton *skeleton = &f->own->as_stored;
  PM_EACH(cycle, skeleton->cycles)
    if (cycle->first == at)
      return f->counts[PM_PROBE_PASSES][cycle - skeleton->cycles.at];
  return f->counts[PM_PROBE_RUNS][at];
}

/* The ways of a computed goto have no probes.  They share its TESTS as their targets have run. */
static void share_by_targets(const pm_flow *f, uint32_t at, double tests) {
  const pm_basic_block *block = &f->own->as_stored.blocks.at[at];
  double *ways = f->ways[at], all = 0;
  for (uint32_t way = 0; way < block->ways.count; way++)
    all += ways[way] = block->ways.count > 1 ? counted_runs(f, block->ways.at[way].to) : NAN;
  for (uint32_t way = 0; way < block->ways.count; way++)
    ways[way] = all > 0 ? round(tests * ways[way] / all) : tests / block->ways.count;
}

/* Sets the counts of the ways of the block AT.  The innermost loop around it is CYCLE, or -1. */
static void share_out(pm_flow *f, uint32_t at, int cycle) {
  const pm_skeleton *skeleton = &f->own->as_stored;
  const pm_basic_block *block = &skeleton->blocks.at[at];
  double *ways = f->ways[at], tests = pm_count_or(f, PM_PROBE_TESTS, at, f->runs[at]);
  if (!isnan(f->counts[PM_PROBE_EDGE][at]))
    return;
  if (block->ways.count != 2 || (isnan(f->counts[PM_PROBE_TRUE][at]) && cycle < 0)) {
    share_by_targets(f, at, tests);
    return;
  }
  uint32_t way = 1;
  if (isnan(f->counts[PM_PROBE_TRUE][at])) {
    way = pm_in_cycle_p(&skeleton->cycles.at[cycle], block->ways.at[0].to);
    ways[way] = f->entries[cycle];
  } else {
    ways[way] = f->counts[PM_PROBE_TRUE][at];
  }
  ways[!way] = fmax(0, tests - ways[way]);
}

void pm_follow_flow(pm_flow *f, pm_arena *scratch, const pm_counted *context) {
  take_words(f, scratch, context);
  const pm_skeleton *skeleton = &f->own->as_stored;
  int *around = pm_reserve(scratch, skeleton->cycles.count + 1, sizeof *around), depth = 0;
  uint32_t next = 0;
  f->runs[0] = f->counts[PM_PROBE_CALLS][0];
  for (uint32_t at = 0; at < skeleton->blocks.count; at++) {
    while (depth && at >= skeleton->cycles.at[around[depth - 1]].end)
      depth--;
    for (; next < skeleton->cycles.count && skeleton->cycles.at[next].first == at; next++) {
      f->entries[next] = pm_count_or(f, PM_PROBE_ENTRIES, next, f->runs[at]);
      f->runs[at] = pm_count_or(f, PM_PROBE_PASSES, next, 0);
      around[depth++] = (int)next;
    }
    f->runs[at] = pm_count_or(f, PM_PROBE_RUNS, at, f->runs[at]);
    share_out(f, at, depth ? around[depth - 1] : -1);
    PM_EACH(way, skeleton->blocks.at[at].ways)
      if (way->to > at)
        f->runs[way->to] += f->ways[at][way - skeleton->blocks.at[at].ways.at];
  }
}
