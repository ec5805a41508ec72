/* What bounds a loop.  Each part of the machine would alone take some time for an iteration: a
   link its bytes over its bandwidth, a unit of the core its instructions over its throughput, a
   chain its latencies.  The bound is the part that takes the longest, and its share is that time
   over the prediction.

   A triad that moves 32 B at 8 B a cycle and takes 4.4 cycles is at 91% of the bandwidth.  If it
   takes 10 it is at 40%, which is far from the bound, and the largest penalties say where the rest
   goes.

   Limits: the bound is of this machine code and this traffic, not of the algorithm; and it is a
   share of a prediction, not of a measurement. */
#include "advice/standing/sight.h"

#include "advice/change/subject.h"
#include "base/arrays.h"
#include "base/number.h"
#include "cpu/doubts.h"
#include "cpu/penalties.h"

#include <math.h>

/* Less is what rounding leaves of a difference. */
static const double least_cycles = 1e-6;
static const double far_share = 0.5;
/* A penalty is named from this share of the time. */
static const double named_share = 0.1;
/* A kind of instruction stands for the busiest ports if it alone takes this share of their time. */
static const double unit_share = 0.85;

typedef struct gauge {
  const pm_sight *sight;
  const pm_machine *machine;
  double cycles; /* of an iteration, on each core */
  pm_limit nearest;
} gauge;

/* Whether a part that takes CYCLES is the nearest so far.  The caller then sets its text. */
static bool nearer_p(gauge *g, const char *id, double cycles) {
  double share = pm_min(1, cycles / g->cycles);
  if (!(cycles > 0) || share <= g->nearest.share)
    return false;
  g->nearest = (pm_limit){id, .share = share};
  return true;
}

#define SAY(g, ...) ((g)->nearest.text = pm_format((g)->sight->arena, __VA_ARGS__))
#define PERCENT(g) (100 * (g)->nearest.share)

static void weigh_links(gauge *g) {
  const pm_workload *w = &g->sight->timed->workload;
  const pm_timing *timing = &g->sight->timing;
  pm_arena *arena = g->sight->arena;
  uint32_t caches = pm_cache_count(g->machine);
  for (uint32_t link = caches; link-- > 0;) {
    bool memory = link + 1 == caches;
    double cycles = timing->roofs[link + 2] * w->cores;
    if (!nearer_p(g, memory ? "memory-bandwidth" : "cache-bandwidth", cycles))
      continue;
    bool shared =
        pm_sharers(w) > 1 && cycles > 1.01 * pm_single_core_time(g->machine, &timing->traffic);
    SAY(g, "it runs at %.0f%% of %s, with %s B an iteration", PERCENT(g),
        !memory  ? pm_format(arena, "the bandwidth between %s and %s", pm_level_name(link, caches),
                             pm_level_name(link + 1, caches))
        : shared ? pm_format(arena, "the memory bandwidth that %.0f cores have", pm_sharers(w))
                 : "one core's memory bandwidth",
        pm_show_number(arena, timing->traffic.load[link] + timing->traffic.store[link]));
  }
}

/* Returns " through s", or the like; "" if nothing that the source names is carried. */
static const char *chain_words(const pm_sight *sight, bool reals) {
  enum { MOST_NAMES = 3 };
  pm_strings names = pm_carried_names(sight, reals);
  PM_EACH(store, sight->accesses)
    PM_EACH(load, sight->accesses)
      if (!names.count && (*store)->access->write && !(*load)->access->write &&
          (*store)->array == (*load)->array &&
          ((*store)->access->address != (*load)->access->address ||
           (*store)->strides[sight->level] == 0 || (*store)->access->address->irregular))
        pm_add_name(sight->arena, &names, pm_access_words(sight, (*store)->access->node));
  return !names.count || names.count > MOST_NAMES
             ? ""
             : pm_format(sight->arena, " through %s", pm_join(sight->arena, names, " or "));
}

static void weigh_chain(gauge *g) {
  const pm_core_time *core = &g->sight->own->code.core;
  const double *penalties = g->sight->timing.penalties;
  double chain = core->chain - g->sight->own->code.entry.hidden_chain;
  if (penalties[PM_PENALTY_CHASING] > chain &&
      nearer_p(g, "load-latency", chain + penalties[PM_PENALTY_CHASING]))
    SAY(g, "it waits %.0f%% of the time for loads whose addresses come from the one before%s",
        PERCENT(g), chain_words(g->sight, false));
  else if (core->latency_bound && nearer_p(g, "chain", chain))
    SAY(g, "a chain of %s cycles an iteration%s takes %.0f%% of the time",
        pm_show_number(g->sight->arena, core->chain), chain_words(g->sight, true), PERCENT(g));
}

/* Returns the cycles that the ports need for the instructions of an iteration that are of CLASSES.
 */
static double unit_cycles(const gauge *g, uint32_t classes) {
  const pm_code *code = &g->sight->own->code;
  pm_pressure pressure = {0};
  PM_EACH(insn, code->main->insns) {
    const pm_form *form = &g->sight->timed->function->forms.at[insn->form];
    if (!(classes >> form->kind & 1) || pm_equal(form->text, PM_WRITEBACK_FORM))
      continue;
    pm_form_cost cost = pm_cost_of(g->machine, form);
    pm_charge_form(g->machine->table, form, &cost, insn->weight, &pressure);
  }
  return pm_smt(g->machine) * pm_port_bound(pressure.demands, pressure.count) /
         code->iterations_per_pass;
}

static void weigh_ports(gauge *g) {
#define OF(kind) (1U << PM_CLASS_##kind)
  static const struct {
    uint32_t classes;
    const char *id, *words;
  } units[] = {
      {OF(DIVIDE) | OF(SQRT) | OF(INTEGER_DIVIDE), "divider", "the divider is"},
      {OF(ADD) | OF(MULTIPLY) | OF(FMA), "arithmetic", "the floating-point units are"},
      {OF(SHUFFLE), "ports", "the units that shuffle vectors are"},
      {OF(INTEGER) | OF(INTEGER_MULTIPLY) | OF(BRANCH), "ports", "the integer units are"},
  };
  const pm_core_time *core = &g->sight->own->code.core;
  if (core->ports <= 1.01 * core->store_ports || !nearer_p(g, "ports", core->ports))
    return;
  size_t unit = 0;
  while (unit < PM_COUNT_OF(units) &&
         unit_cycles(g, units[unit].classes) < unit_share * core->ports)
    unit++;
  bool named = unit < PM_COUNT_OF(units);
  g->nearest.id = named ? units[unit].id : "ports";
  SAY(g, "%s busy %.0f%% of the time",
      named ? units[unit].words : "the busiest execution ports are", PERCENT(g));
}

static const char *callee_words(const pm_sight *sight) {
  pm_strings names = {0};
  PM_EACH(insn, sight->own->code.main->insns) {
    const pm_form *form = &sight->timed->function->forms.at[insn->form];
    if (form->callee && insn->weight >= PM_COLD_WEIGHT && !pm_starts_with(form->callee, "_Z"))
      pm_add_name(sight->arena, &names, form->callee);
  }
  return names.count ? pm_format(sight->arena, "calls to %s", pm_name_list(sight->arena, &names))
                     : "calls, or atomic and string instructions,";
}

static void weigh_core(gauge *g) {
  const pm_code *code = &g->sight->own->code;
  const pm_core_time *core = &code->core;
  if (nearer_p(g, "calls", core->calls)) {
    SAY(g, "%s take %.0f%% of the time", callee_words(g->sight), PERCENT(g));
    if (g->nearest.share > 0.5) /* the core's other work is added to them */
      return;
  }
  const char *before = g->nearest.text;
  if (nearer_p(g, "loads", core->loads))
    SAY(g, "it runs at %.0f%% of the rate at which the core loads from L1", PERCENT(g));
  if (nearer_p(g, "stores", pm_max(core->stores, core->store_ports)))
    SAY(g, "it runs at %.0f%% of the rate at which the core stores to L1", PERCENT(g));
  weigh_ports(g);
  if (nearer_p(g, "issue", core->front_end))
    SAY(g, "it runs at %.0f%% of the rate at which the core issues its instructions", PERCENT(g));
  if (g->nearest.text != before && !code->library && !core->vector_load_bytes &&
      !core->vector_store_bytes && code->main->lanes <= 1)
    SAY(g, "%s, but in scalar code", g->nearest.text);
}

static const char *const penalty_words[PM_PENALTIES] = {
    [PM_PENALTY_CONCURRENCY] = "waiting for memory",
    [PM_PENALTY_CHASING] = "loads that wait for each other",
    [PM_PENALTY_SETUP] = "starting the loop",
    [PM_PENALTY_EXIT] = "mispredicted ends of the loop",
    [PM_PENALTY_CONTENTION] = "the poor overlap of its work with memory",
    [PM_PENALTY_REMAINDER] = "its remainder iterations",
    [PM_PENALTY_SPLITS] = "accesses that cross cache lines",
    [PM_PENALTY_FETCH] = "fetching its instructions",
    [PM_PENALTY_SCHEDULER] = "instructions that wait for their operands",
    [PM_PENALTY_PREFETCH] = "cache misses that are not prefetched",
    [PM_PENALTY_TLB] = "TLB misses",
    [PM_PENALTY_CONFLICTS] = "conflicts for cache sets",
    [PM_PENALTY_BRANCHES] = "mispredicted branches",
    [PM_PENALTY_FORWARDING] = "waiting for the stores of the row before",
    [PM_PENALTY_SHARING] = "cache lines that threads share",
    [PM_PENALTY_SCHEDULING] = "handing out its chunks",
    [PM_PENALTY_IMBALANCE] = "uneven work among the threads",
    [PM_PENALTY_FORK_JOIN] = "starting and joining the threads",
    [PM_PENALTY_MIXING] = "streams from the caches that hold up those from memory",
    [PM_PENALTY_RESTARTS] = "restarts of the prefetcher on short rows",
    [PM_PENALTY_CACHE_CONTENTION] = "the poor overlap of its work with the caches",
};

/* Returns where the time goes that the nearest bound does not account for. */
static const char *losses(const gauge *g) {
  enum { MOST_NAMED = 2 };
  const double *penalties = g->sight->timing.penalties;
  pm_text text = {.arena = g->sight->arena};
  uint32_t told = pm_equal(g->nearest.id, "memory-bandwidth") ? 1U << PM_PENALTY_CONCURRENCY : 0;
  for (int named = 0; named < MOST_NAMED; named++) {
    int worst = -1;
    for (int kind = 0; kind < PM_PENALTIES; kind++)
      if (!(told >> kind & 1) && penalty_words[kind] &&
          penalties[kind] >= named_share * g->cycles &&
          (worst < 0 || penalties[kind] > penalties[worst]))
        worst = kind;
    if (worst < 0)
      break;
    told |= 1U << worst;
    pm_text_format(&text, named ? ", and %.0f%% to %s" : "%.0f%% of the time goes to %s",
                   100 * pm_min(1, penalties[worst] / g->cycles), penalty_words[worst]);
  }
  double calls = g->sight->own->code.core.calls / g->cycles;
  if (calls >= named_share && !pm_equal(g->nearest.id, "calls"))
    pm_text_format(&text, "%s%s take %.0f%% of the time", text.size ? "; " : "",
                   callee_words(g->sight), 100 * pm_min(1, calls));
  return text.size ? text.bytes : "the parts of the machine work in turn, not at once";
}

pm_limit pm_limit_of(const pm_standing_loop *subject) {
  pm_arena scratch = pm_arena_scratch(subject->arena);
  const pm_timed_nest *timed = subject->timed;
  pm_sight sight;
  gauge g = {.sight = &sight, .machine = timed->machine};
  if (pm_look_at(&scratch, subject, &sight) &&
      !pm_partial_reason(&scratch, timed, (uint32_t)(sight.own - timed->loops)))
    g.cycles = sight.timing.by_level[pm_cache_count(g.machine)] * timed->workload.cores;
  if (g.cycles > least_cycles) {
    weigh_links(&g);
    weigh_chain(&g);
    weigh_core(&g);
  }
  g.nearest.share = round(100 * g.nearest.share) / 100;
  g.nearest.brief = g.nearest.text;
  if (g.nearest.id && g.nearest.share < PM_NEAR_SHARE) {
    g.nearest.brief =
        pm_format(&scratch, "it is %s hardware bound: %s",
                  g.nearest.share < far_share ? "far from any" : "not near a", losses(&g));
    SAY(&g, "%s; at the nearest, %s", g.nearest.brief, g.nearest.text);
  }
  g.nearest.brief = pm_copy_string(subject->arena, g.nearest.brief);
  g.nearest.text = pm_copy_string(subject->arena, g.nearest.text);
  pm_arena_release(&scratch);
  return g.nearest;
}
