/* Pairs the allocations of a trace with their releases.

   Each has a path from the entry, through calls, inlined calls and repeats.  The two belong to the
   last function that their paths have in common, whatever wrappers and destructors lie below it.
   With

       main > loop > repeat > step > xmalloc > malloc
       main > loop > repeat > step > free

   the block is step's, at the line that calls xmalloc, and lives within one run of the repeat.

   Limits: what realloc makes or frees is left out.  A call that shares its actions with an earlier
   one is followed again only if it is repeated several times as often. */
#include "advice/pages/scratch.h"

#include "base/number.h"

#include <math.h>

enum { MAX_PATH = 400, MAX_STEPS = 1000000 /* after which no call is followed again */ };

/* Whether the routine NAME gives private memory of the host, unlike mmap. */
static bool plain_allocator_p(const char *name) {
  static const char *const names[] = {"malloc",   "calloc",        "valloc",         "pvalloc",
                                      "memalign", "aligned_alloc", "posix_memalign", "fftw_malloc"};
  return pm_starts_with(name, "_Zn") || pm_find_name(names, PM_COUNT_OF(names), name) >= 0;
}

/* A step of a path. */
typedef struct step {
  const struct step *outer;
  const pm_action *action;
  const pm_linked *function; /* that has the action; NULL for the call of the entry */
  const struct step *loop;   /* the outermost so far that has several iterations */
  double repeats;            /* by all loops so far */
  uint32_t length;
  bool threaded;
} step;

typedef struct finder {
  pm_arena *arena;
  const pm_trace *trace;
  const step **births; /* by object, while it lives */
  pm_map followed;     /* list of actions -> the greatest rank that it was followed at */
  uint32_t steps;
  PM_KEYED(pm_scratch_owner) owners;
} finder;

static const pm_statement *statement_of(const step *at) {
  return &at->function->skeleton.statements.at[at->action->index];
}

static const step *common_step(const step *a, const step *b) {
  while (a != b && a && b)
    if (a->length >= b->length)
      a = a->outer;
    else
      b = b->outer;
  return a == b ? a : NULL;
}

/* Returns the first call after COMMON on the path to END, or END. */
static const step *first_call(const step *common, const step *end) {
  const step *first = end;
  for (const step *at = end; at && at != common; at = at->outer)
    first = at->action->kind == PM_ACTION_CALL ? at : first;
  return first;
}

/* Returns the innermost scope that has both MADE and FREED, and sets the *LINE of MADE in it. */
static const pm_scope *common_scope(const step *made, const step *freed, uint32_t *line) {
  const pm_scope *scopes = made->function->skeleton.scopes.at;
  uint32_t a = statement_of(made)->scope, b = statement_of(freed)->scope;
  *line = statement_of(made)->line;
  while (a != b)
    if (a > b) {
      *line = scopes[a].line;
      a = scopes[a].parent;
    } else {
      b = scopes[b].parent;
    }
  return &scopes[a];
}

static uint64_t site_of(const step *first, const step *birth) {
  uint64_t site = (uintptr_t)first->function;
  for (const step *at = birth; at != first->outer; at = at->outer)
    if (at->action->kind == PM_ACTION_CALL || at == birth)
      site = pm_hash_mix(site, at->action->index);
  return site;
}

/* Whether the function of SCOPE is twice on the path to AT, inlined or not. */
static bool recurs_p(const step *at, const pm_scope *scope) {
  int times = 0;
  for (; at && at->function; at = at->outer) {
    const pm_scope *scopes = at->function->skeleton.scopes.at;
    if (at->action->kind != PM_ACTION_CALL && at->action->kind != PM_ACTION_LIBRARY)
      continue;
    for (uint32_t own = statement_of(at)->scope;; own = scopes[own].parent) {
      times += pm_equal(scopes[own].function, scope->function) &&
               pm_equal(scopes[own].file, scope->file) && scopes[own].start == scope->start;
      if (!own)
        break;
    }
    /* A part that GCC has split off goes by the name of its caller. */
    const step *call = at->outer;
    while (call && call->action->kind != PM_ACTION_CALL)
      call = call->outer;
    times -= call && call->action->flags & PM_ACTION_PART && scopes->start == scope->start;
  }
  return times > 1;
}

static void add_block(finder *f, const step *birth, const step *death) {
  const step *common = common_step(birth, death);
  /* One that is left to the next iteration, or to another call, is no scratch. */
  if (!common || common->action->kind == PM_ACTION_LOOP)
    return;
  const step *made = first_call(common, birth);
  if (!made->function || !first_call(common, death)->function)
    return;
  pm_scratch_block block = {birth->action, death->action,
                            made == birth && first_call(common, death) == death ? made->function
                                                                                : NULL,
                            site_of(made, birth), .threaded = birth->threaded};
  const pm_scope *scope = common_scope(made, first_call(common, death), &block.line);
  if (!scope->file)
    return;
  uint64_t key = pm_hash_mix(pm_hash_string(scope->file), scope->start);
  pm_scratch_owner *owner = PM_FIND(f->owners, key);
  owner = owner ? owner : PM_INSERT(f->arena, f->owners, key);
  owner->scope = scope;
  owner->recurs |= recurs_p(made, scope);
  *PM_PUSH(f->arena, owner->blocks) = block;
  if (common->loop && common->repeats > owner->repeats) {
    owner->repeats = common->repeats;
    const pm_skeleton *skeleton = &common->loop->function->skeleton;
    const pm_cycle *cycle = &skeleton->cycles.at[common->loop->action->index];
    owner->loop_file = skeleton->scopes.at[cycle->scope].file;
    owner->loop_line = cycle->line;
  }
}

static void note_call(finder *f, const step *at) {
  const pm_library_call *call = at->action->library;
  uint32_t flags = at->action->flags & (PM_ACTION_ALLOCATES | PM_ACTION_FREES);
  if (flags == PM_ACTION_ALLOCATES && call->object && call->name &&
      f->trace->objects.at[call->object].bytes > 0 && plain_allocator_p(call->name))
    f->births[call->object] = at;
  if (flags == PM_ACTION_FREES && f->births[call->freed])
    add_block(f, f->births[call->freed], at);
  if (flags & PM_ACTION_FREES)
    f->births[call->freed] = NULL;
}

static bool worth_following_p(finder *f, const step *call) {
  uint32_t rank = 1 + (uint32_t)ceil(pm_min(log2(call->repeats), UINT8_MAX) / 2);
  uint32_t known = pm_map_get(&f->followed, (uintptr_t)call->action->within);
  if (call->length >= MAX_PATH || rank <= known || (known && f->steps > MAX_STEPS))
    return false;
  pm_map_set(f->arena, &f->followed, (uintptr_t)call->action->within, rank);
  return true;
}

static void follow(finder *f, const step *outer, const pm_linked *function, const pm_action *list) {
  for (const pm_action *action = list; action; action = action->next) {
    bool manages = action->library && action->flags & (PM_ACTION_ALLOCATES | PM_ACTION_FREES);
    if (!manages && !action->within)
      continue;
    step *at = PM_NEW(f->arena, step, 1);
    *at = outer ? (step){outer,          action,         function,
                         outer->loop,    outer->repeats, outer->length + 1,
                         outer->threaded}
                : (step){.action = action, .repeats = 1};
    f->steps++;
    at->threaded |= (action->flags & PM_ACTION_TEAM) != 0;
    if (action->kind == PM_ACTION_LOOP && action->iterations > 1) {
      at->loop = at->loop ? at->loop : at;
      at->repeats *= action->iterations;
    }
    if (manages && function)
      note_call(f, at);
    else if (action->kind != PM_ACTION_CALL)
      follow(f, at, function, action->within);
    else if (worth_following_p(f, at))
      follow(f, at, action->callee, action->within);
  }
}

pm_scratch_owners pm_find_scratch(pm_arena *arena, const pm_trace *trace) {
  finder f = {arena, trace, .births = PM_NEW(arena, const step *, trace->objects.count + 1)};
  follow(&f, NULL, NULL, trace->actions);
  pm_scratch_owners repeated = {0};
  PM_EACH(owner, f.owners) {
    pm_map seen = {0};
    uint32_t count = 0;
    PM_EACH(block, owner->blocks)
      if (pm_map_add(arena, &seen, (uintptr_t)block->made))
        owner->blocks.at[count++] = *block;
    owner->blocks.count = count;
    if (owner->loop_file && !owner->recurs)
      *PM_PUSH(arena, repeated) = *owner;
  }
  return repeated;
}
