/* Multiplies the counts of a trace by the costs that were found for its actions.

   Calls may share their bodies, so the paths through a trace can be far more than its actions.
   Each body is therefore charged once for each context, a place in the tree with a set of gaps, and
   only after all its callers have added their runs to that.  A recursion has one place, so the
   331,160,281 calls of fib(40) are charged in 41 steps.

   Limit: past a cap on the work, the lesser contexts of a body join its main one.  The counts and
   own times stay exact, but some callers lose that time to others. */
#include "program/time/tree.h"

#include "base/number.h"
#include "core/incore.h"
#include "ir/calls.h"

#include <math.h>
#include <string.h>

enum {
  FREE_STEPS = 2000000, /* beyond those that each action takes once */
  MAX_FRAMES = 100000,
};
/* Statements are costed as if nothing ever waited, so they are seldom much faster. */
static const double straight_least = 0.7, straight_most = 2;

typedef struct pm_context {
  pm_call_frame *frame;
  uint32_t link;
  double runs, weight; /* all, and those that take wall time */
} pm_context;

typedef struct charger {
  pm_accounts *accounts;
  pm_timer *timer;
  pm_map contexts;  /* of a body -> 1 + its position there */
  uint32_t *stamps; /* by gap */
  double steps;
  pm_spent *spent; /* of the action at hand, if the timer keeps that */
} charger;

/* Where a list of actions is. */
typedef struct spot {
  pm_context context;
  pm_runner runner;
  const pm_sample *leaf; /* the samples of the one around, or NULL */
  double sampled;        /* their runs */
} spot;

/* Returns the link for the gaps of PARENT and the set DOUBTS. */
static uint32_t link_of(charger *c, uint32_t parent, uint32_t doubts) {
  if (!doubts)
    return parent;
  pm_accounts *accounts = c->accounts;
  uint64_t key = (uint64_t)parent << 32 | doubts;
  uint32_t number = pm_map_get(&accounts->links.numbers, key);
  if (number)
    return number - 1;
  uint32_t stamp = accounts->links.numbers.count + 1;
  for (uint32_t at = parent; at; at = accounts->links.at[at].parent)
    PM_EACH(gap, accounts->links.at[at].gaps)
      c->stamps[*gap] = stamp;
  pm_doubt_link link = {parent,
                        .kinds = accounts->links.at[parent].kinds | c->timer->gap_kinds[doubts]};
  PM_EACH(gap, c->timer->trace->doubts.at[doubts])
    if (c->stamps[*gap] != stamp)
      *PM_PUSH(c->timer->scratch, link.gaps) = *gap;
  if (!link.gaps.count) {
    pm_map_set(c->timer->scratch, &accounts->links.numbers, key, parent + 1);
    return parent;
  }
  pm_weigh_link(c->timer->trace, &accounts->links.at[parent], &link);
  *PM_INSERT(c->timer->scratch, accounts->links, key) = link;
  return accounts->links.count - 1;
}

/* Charges PRICE for each of the runs of AT, which is in the loop CYCLE or -1.  Returns those
 * cycles. */
static double pay(const charger *c, const spot *at, int cycle, pm_price price) {
  if (at->context.frame->function->foreign)
    price = pm_price_of(price.cycles, price.least, price.most, PM_LOW);
  price = pm_price_with_gaps(price, &c->accounts->links.at[at->context.link]);
  pm_timed_function *function = at->context.frame->function;
  if ((cycle = pm_written_loop(&function->code, cycle)) >= 0)
    pm_price_add(&function->loops[cycle].price, at->context.weight, &price);
  pm_price_add(&c->accounts->total, at->context.weight, &price);
  c->accounts->links.at[at->context.link].cycles += at->context.weight * price.cycles;
  if (c->spent)
    c->spent->cycles += at->context.weight * price.cycles;
  return at->context.weight * price.cycles;
}

static uint32_t gaps_of(const charger *c, const spot *at) {
  return c->accounts->links.at[at->context.link].kinds;
}

/* The nodes of a list whose places were not recorded may each be a miss. */
static pm_price straight_price(const charger *c, const pm_timed_function *function,
                               uint32_t block) {
  const pm_costed *code = &function->code;
  const pm_machine *machine = c->timer->machine;
  int cycle = code->linked->cycle_of[block];
  bool unseen = cycle >= 0 && code->loops[cycle].walks_list &&
                !(function->observed && function->observed->loops[cycle].localities.count);
  double cycles = code->block_cycles[block];
  double miss = unseen && block == code->linked->skeleton.cycles.at[cycle].first
                    ? pm_cycles(machine, machine->memory_latency)
                    : 0;
  return pm_price_of(cycles, straight_least * cycles, straight_most * (cycles + miss),
                     unseen ? PM_LOW : PM_MEDIUM);
}

static void charge_block(const charger *c, uint32_t block, const spot *at, bool doubted) {
  pm_call_frame *frame = at->context.frame;
  const pm_costed *code = &frame->function->code;
  double cycles = code->block_cycles[block];
  frame->counts.runs[block] += at->context.runs;
  frame->counts.block_gaps[block] |= gaps_of(c, at);
  frame->weights[block] += at->context.weight;
  switch (pm_costing_of(code, block)) {
  case PM_BY_STATEMENTS:
    pay(c, at, code->linked->cycle_of[block], straight_price(c, frame->function, block));
    break;
  case PM_FOR_NOTHING: /* it may also have been merged with other code */
    pay(c, at, code->linked->cycle_of[block], (pm_price){.most = cycles});
    break;
  case PM_BY_MODEL:
    c->accounts->links.at[at->context.link].inner += doubted ? at->context.weight * cycles : 0;
    break;
  }
}

static const pm_sample *next_sample(const pm_timer *timer, const pm_sample *sample) {
  return sample->next ? &timer->samples.at[sample->next - 1] : NULL;
}

static void charge_iterations(const charger *c, const pm_action *loop, const spot *at) {
  pm_call_frame *frame = at->context.frame;
  uint32_t position = loop->index - (uint32_t)frame->function->code.loops[loop->index].leaf;
  for (const pm_sample *sample = at->leaf; sample; sample = next_sample(c->timer, sample)) {
    pm_price price = {0};
    double share = at->sampled > 0 ? sample->runs / at->sampled : 0;
    pm_price_add(&price, loop->iterations * share, &sample->leaf->prices[position]);
    double cycles = pay(c, at, (int)loop->index, price);
    sample->leaf->cycles += cycles;
    sample->leaf->iterations[position] += at->context.weight * loop->iterations * share;
    frame->loops[loop->index].modelled += cycles;
    frame->function->loops[loop->index].by_bound[sample->leaf->bounds[position]] += cycles;
  }
}

static pm_price mean_of(const pm_sample *sample) {
  pm_price mean = {0};
  if (sample->runs > 0)
    pm_price_add(&mean, 1 / sample->runs, &sample->price);
  return mean;
}

/* SAMPLES are those of LOOP; they are added to AT if it is a leaf. */
static void charge_loop(const charger *c, const pm_action *loop, const pm_sample *samples,
                        spot *at) {
  pm_call_frame *frame = at->context.frame;
  pm_loop_sums *sums = &frame->function->loops[loop->index];
  frame->counts.entries[loop->index] += at->context.runs;
  frame->counts.iterations[loop->index] += at->context.runs * loop->iterations;
  frame->counts.loop_gaps[loop->index] |= gaps_of(c, at);
  if (at->context.runs * loop->iterations >= sums->most_iterations) {
    sums->most_iterations = at->context.runs * loop->iterations;
    sums->entry = loop;
  }
  if (samples && samples->leaf) {
    at->leaf = samples;
    at->sampled = 0;
    for (const pm_sample *sample = samples; sample; sample = next_sample(c->timer, sample))
      at->sampled += sample->runs;
  } else if (samples) {
    double cycles = pay(c, at, (int)loop->index, mean_of(samples));
    frame->loops[loop->index].beyond += cycles;
    uint32_t twig = pm_twig_at(c->accounts, frame, (int)loop->index, 0);
    c->accounts->twigs.at[twig].own_cycles += cycles;
    sums->by_bound[PM_BOUND_MEMORY] += cycles;
  }
  if (frame->function->code.loops[loop->index].costing == PM_BY_MODEL)
    charge_iterations(c, loop, at);
}

static bool in_machine_code_p(const pm_function *facts, const char *name) {
  PM_EACH(form, facts->forms)
    if (form->callee && pm_equal(form->callee, name))
      return true;
  return false;
}

/* Returns the cycles of a call to NAME in BLOCK that are charged with the code around it. */
static double held_cycles(const pm_timer *timer, const pm_costed *code, uint32_t block,
                          const char *name) {
  if (pm_costing_of(code, block) == PM_BY_STATEMENTS)
    return 0;
  if (pm_atomic_update_p(name) && pm_costing_of(code, block) == PM_BY_MODEL)
    return INFINITY;
  if (pm_library_traits(name) && !in_machine_code_p(&code->linked->stored->record.facts, name))
    return INFINITY;
  double cycles =
      pm_costing_of(code, block) == PM_BY_MODEL ? pm_loop_call_cycles(timer->machine, name) : 0;
  return isnan(cycles) ? 0 : cycles;
}

static uint32_t twig_of(const charger *c, pm_call_frame *frame, uint32_t statement) {
  const pm_costed *code = &frame->function->code;
  return pm_twig_at(c->accounts, frame, code->linked->cycle_of[code->block_of[statement]],
                    code->linked->skeleton.statements.at[statement].scope);
}

/* Returns NULL if the call is an instruction. */
static pm_site *site_of(const charger *c, const pm_action *call, pm_call_frame *frame) {
  const char *name = call->library->name;
  uint64_t key = pm_hash_mix(pm_hash_mix((uintptr_t)frame, call->index), (uintptr_t)name);
  pm_site *site = PM_FIND(c->accounts->sites, key);
  if (!site) {
    const pm_costed *code = &frame->function->code;
    uint32_t block = code->block_of[call->index];
    site = PM_INSERT(c->timer->scratch, c->accounts->sites, key);
    if (!pm_instruction_p(name))
      *site = (pm_site){frame, pm_library_twig(c->accounts, twig_of(c, frame, call->index), name),
                        code->linked->cycle_of[block],
                        .held = held_cycles(c->timer, code, block, name)};
  }
  return site->frame ? site : NULL;
}

static void add_uncosted(const charger *c, const pm_action *call, const spot *at, pm_twig *twig,
                         pm_library_cost cost) {
  pm_uncosted *known = PM_FIND(c->accounts->uncosted, twig->index);
  if (!known) {
    const pm_skeleton *skeleton = &at->context.frame->function->code.linked->skeleton;
    const pm_statement *statement = &skeleton->statements.at[call->index];
    const pm_scope *scope = &skeleton->scopes.at[statement->scope];
    const char *reason = cost.remark ? cost.remark : "its cost is unknown";
    known = PM_INSERT(c->timer->scratch, c->accounts->uncosted, twig->index);
    *known = (pm_uncosted){{PM_GAP_CODE, c->accounts->libraries.at[twig->index].name,
                            pm_copy_string(c->timer->arena, reason), scope->file, scope->function,
                            statement->line, .value = NAN},
                           .small = true};
  }
  known->calls += at->context.runs;
  known->small &= cost.small;
  twig->within |= cost.small ? 0 : PM_GAP_BIT(PM_GAP_CODE);
}

static void charge_library(const charger *c, const pm_action *call, const spot *at) {
  pm_site *site = site_of(c, call, at->context.frame);
  if (!site)
    return;
  pm_twig *twig = &c->accounts->twigs.at[site->twig];
  twig->runs += at->context.runs;
  twig->gaps |= gaps_of(c, at);
  if (isinf(site->held))
    return;
  const pm_sample *sample = call->visits.count ? pm_samples_of(c->timer, call, at->runner) : NULL;
  pm_price whole = sample ? mean_of(sample) : (pm_price){0};
  if (!sample) {
    pm_library_use use = {PM_LEVEL_BY_SIZE, at->runner == PM_ONE_THREAD ? 1 : c->timer->threads};
    pm_library_cost cost = pm_cost_of_call(&c->timer->libraries, call->library, use);
    if (isnan(cost.cycles)) {
      add_uncosted(c, call, at, twig, cost);
      return;
    }
    whole = pm_price_of_call(c->timer, cost);
  }
  pm_price price = {0};
  if (whole.cycles > site->held)
    pm_price_add(&price, 1 - site->held / whole.cycles, &whole);
  double cycles = pay(c, at, site->cycle, price);
  twig->own_cycles += cycles;
  site->embedded += at->context.weight * site->held;
  if (site->cycle >= 0) {
    site->frame->loops[site->cycle].embedded += at->context.weight * site->held;
    site->frame->loops[site->cycle].beyond += cycles;
  }
}

static void add_context(charger *c, pm_call_body *body, pm_context context) {
  uint64_t key = pm_hash_mix(pm_hash_mix((uintptr_t)body, (uintptr_t)context.frame), context.link);
  uint32_t number = body->contexts.count ? pm_map_get(&c->contexts, key) : 0;
  pm_context *known = number ? &body->contexts.at[number - 1] : body->contexts.at;
  if (known && known->frame == context.frame && known->link == context.link) {
    known->runs += context.runs;
    known->weight += context.weight;
    return;
  }
  /* Most bodies have one. */
  if (!body->contexts.at)
    body->contexts.at = PM_NEW(c->timer->scratch, pm_context, body->contexts.capacity = 1);
  *PM_PUSH(c->timer->scratch, body->contexts) = context;
  if (body->contexts.count > 1)
    pm_map_set(c->timer->scratch, &c->contexts, key, body->contexts.count);
}

/* Adds CALL, which is made at TWIG; COUNTED says that it is a call of the source. */
static void enter_call(charger *c, const pm_action *call, uint32_t twig, bool counted, spot at) {
  pm_call_body *body = pm_body_of_call(c->timer, call, at.runner);
  const pm_skeleton *skeleton = &call->callee->skeleton;
  if (counted && skeleton->scopes.count) {
    twig = pm_function_twig(c->accounts, twig, skeleton->scopes.at, skeleton->scopes.at->line);
    c->accounts->twigs.at[twig].called = true;
    c->accounts->twigs.at[twig].runs += at.context.runs;
    c->accounts->twigs.at[twig].gaps |= gaps_of(c, &at);
  }
  at.context.frame = pm_frame_at(c->accounts, twig, body->function);
  add_context(c, body, at.context);
}

static void charge_call(charger *c, const pm_action *call, pm_runner outside, const spot *at) {
  uint32_t twig = twig_of(c, at->context.frame, call->index);
  c->accounts->teams |= (call->flags & PM_ACTION_TEAM) != 0;
  if (call->flags & PM_ACTION_TEAM) {
    double cycles =
        pm_fork_join_cycles(c->timer->machine, outside == PM_ONE_THREAD ? c->timer->threads : 1);
    c->accounts->twigs.at[twig].own_cycles +=
        pay(c, at, -1, pm_price_of_call(c->timer, (pm_library_cost){.cycles = cycles}));
  }
  enter_call(c, call, twig, !(call->flags & PM_ACTION_PART), *at);
}

static void count_runs(charger *c, const pm_action *action, double runs) {
  pm_timer *timer = c->timer;
  if (!timer->by_action)
    return;
  c->spent = PM_FIND(timer->spent, (uintptr_t)action);
  c->spent = c->spent ? c->spent : PM_INSERT(timer->scratch, timer->spent, (uintptr_t)action);
  c->spent->runs += runs;
}

static void charge(charger *c, const pm_action *list, const spot *outside) {
  const pm_costed *code = &outside->context.frame->function->code;
  for (const pm_action *action = list; action; action = action->next) {
    spot at = *outside;
    c->steps++;
    at.context.link = link_of(c, at.context.link, action->doubts);
    at.context.runs *= action->weight;
    at.context.weight *= action->weight * pm_enter(c->timer, code, action, &at.runner);
    count_runs(c, action, at.context.runs);
    if (action->kind == PM_ACTION_BLOCK)
      charge_block(c, action->index, &at, at.context.link != outside->context.link);
    else if (action->kind == PM_ACTION_LIBRARY)
      charge_library(c, action, &at);
    else if (action->kind == PM_ACTION_CALL)
      charge_call(c, action, outside->runner, &at);
    else if (action->kind == PM_ACTION_LOOP)
      charge_loop(c, action, pm_samples_of(c->timer, action, outside->runner), &at);
    if (action->kind == PM_ACTION_LOOP || action->kind == PM_ACTION_REPEAT)
      charge(c, action->within, &at);
  }
}

static void join_contexts(pm_call_body *body) {
  pm_context all = body->contexts.at[0];
  double most = all.runs;
  for (const pm_context *other = body->contexts.at + 1;
       other < body->contexts.at + body->contexts.count; other++) {
    pm_context sum = other->runs > most ? *other : all;
    most = pm_max(most, other->runs);
    sum.runs = all.runs + other->runs;
    sum.weight = all.weight + other->weight;
    all = sum;
  }
  body->contexts.at[0] = all;
  body->contexts.count = 1;
}

/* Returns the scope of the main program if ENTRY is only the `main` that gfortran makes for it. */
static const pm_scope *wrapped_program(const pm_action *entry) {
  const pm_skeleton *skeleton = &entry->callee->skeleton;
  bool wrapper = false;
  PM_EACH(statement, skeleton->statements)
    wrapper |= statement->op == PM_OP_SYMBOL && pm_equal(statement->name, "_gfortran_set_args");
  if (wrapper && skeleton->scopes.count > 1)
    return &skeleton->scopes.at[1];
  for (const pm_action *action = entry->within; wrapper && action; action = action->next)
    if (action->kind == PM_ACTION_CALL)
      return action->callee->skeleton.scopes.at;
  return NULL;
}

static void start(charger *c) {
  const pm_action *entry = c->timer->trace->actions;
  while (entry->next)
    entry = entry->next;
  const pm_scope *program = wrapped_program(entry);
  const pm_scope *root = program ? program : entry->callee->skeleton.scopes.at;
  pm_function_twig(c->accounts, 0, root, root->line);
  for (const pm_action *call = c->timer->trace->actions; call; call = call->next) {
    spot at = {.context = {NULL, link_of(c, 0, call->doubts), call->weight, call->weight}};
    pm_enter(c->timer, NULL, call, &at.runner);
    enter_call(c, call, 0, call != entry || !program, at);
  }
}

pm_accounts pm_charge_run(pm_timer *timer) {
  pm_accounts accounts = {.timer = timer};
  charger c = {&accounts, timer,
               .stamps = PM_NEW(timer->scratch, uint32_t, timer->trace->gaps.count)};
  PM_PUSH(timer->scratch, accounts.links);
  start(&c);
  for (uint32_t i = timer->order.count; i-- > 0;) {
    pm_call_body *body = timer->order.at[i];
    if (body->contexts.count > 1 &&
        (c.steps > FREE_STEPS + 2 * timer->actions || accounts.frames.count > MAX_FRAMES))
      join_contexts(body);
    PM_EACH(context, body->contexts)
      charge(&c, body->actions, &(spot){*context, .runner = body->runner});
  }
  pm_settle_frames(&accounts);
  return accounts;
}
