/* The kernel gives a page to a program at its first use, and takes it back when the allocator
   unmaps it or the program ends.  This follows a trace with glibc's allocator (heap.c) and the set
   of pages that are there.

       seconds = first writes * (page_fault + page_release) + first reads * read_fault
                 + calls to the kernel * mapping

   A read maps a shared page of zeros, so a write after it is a second fault.  Where the machine has
   huge pages, each that lies wholly in a mapping takes one fault and the time to clear it.  The N
   threads of a team share out the faults but for the serial share S, and so take S + (1 - S) / N of
   the time; what each of them allocates for itself counts N times.

   What is repeated is followed until a run leaves all as it found it.  That run stands for the
   rest.

   A function that allocates 64 MB, fills and frees it has 15,626 faults in each call.  At 1 us for
   a fault and 0.15 us for the release, a hundred calls take 1.8 s.  With 16 MB only the first two
   calls have faults, and all hundred take 9 ms.

   Memory whose allocation is not seen has no faults.  All variables on the stack share their pages.
   Both arms of a branch on data are taken to have allocated and freed what they do; within a loop,
   each gets its share of the blocks. */
#include "program/time/pages.h"

#include "base/arrays.h"
#include "base/number.h"
#include "program/time/heap.h"

#include <math.h>

enum {
  MAX_RUNS = 6,        /* of a repeat, that are followed; the last stands for the rest */
  MAX_STEPS = 2000000, /* after so many actions, what was followed once is not followed again */
  LEAST_ELEMENT = 8,   /* the bytes that a sparse visit is taken to use of a page */
};

/* Away from the heap, and from each other. */
static const double stack_start = 0x1p44, statics_start = 0x1p45;
static const double largest_object = 0x1p42, unknown_object = 0x1p36;
static const double seldom = 0.5;

typedef struct tally {
  double seconds, faults;
  bool allocates; /* or frees */
} tally;

typedef struct tenant {
  pm_heap_blocks blocks;
  double block_bytes;
  double copies; /* one for each thread that has allocated it */
  bool live, zeroed;
  bool visited, read_first;
  uint64_t filled_at; /* the step at which it was first used, if that wrote all from its start */
  bool appended;      /* the loop around that step went on at places that depend on data */
} tenant;

/* The last run of a list of actions. */
typedef struct memory {
  uint64_t state; /* that it started from and left; 0 if it changed that */
  tally cost;
} memory;

typedef struct pager {
  pm_arena *arena;
  const pm_trace *trace;
  const pm_machine *machine;
  double team;            /* the threads that a team has */
  double threads;         /* that are running */
  double chance;          /* that a run of the innermost repeat comes here */
  double heap_page_bytes; /* that the allocator asks for, or 0 */
  pm_heap heap;
  /* The pages that can be read, those that can be written, and those of them that are not huge. */
  pm_address_set readable, writable, small;
  tenant *tenants; /* by object */
  pm_home *homes;
  uint64_t live_hash;
  double statics_end;
  PM_KEYED(memory) memories; /* by list and threads */
  uint64_t steps;
} pager;

static void add(tally *sum, double times, tally part) {
  sum->seconds += times * part.seconds;
  sum->faults += times * part.faults;
  sum->allocates |= part.allocates;
}

static double seconds_of(const pager *p, pm_duration time) {
  return pm_duration_seconds(p->machine, time);
}

/* ---- Pages ---- */

static pm_address_span outwards(pm_address_span span, double unit) {
  return (pm_address_span){floor(span.low / unit) * unit, ceil(span.high / unit) * unit};
}

/* Returns the faults of reading or writing all of SPAN, which consists of pages of PAGE_BYTES. */
static tally fault_in(pager *p, pm_address_span span, double page_bytes, bool writes) {
  const pm_system_costs *system = &p->machine->system;
  double bytes = pm_add_addresses(p->arena, &p->readable, span);
  if (writes)
    bytes = pm_add_addresses(p->arena, &p->writable, span);
  tally cost = {.faults = ceil(bytes / page_bytes)};
  cost.seconds = cost.faults * seconds_of(p, writes ? system->page_fault : system->read_fault);
  if (writes && page_bytes > p->machine->base_page_bytes)
    cost.seconds +=
        bytes / pm_bytes_per_cycle(p->machine, system->huge_clearing) / p->machine->clock_hertz;
  return cost;
}

/* Likewise for any SPAN of OWNER, with the pages that it gets. */
static tally touch(pager *p, const tenant *owner, pm_address_span span, bool writes) {
  const pm_machine *machine = p->machine;
  tally cost = {0};
  if (!(span.low < span.high))
    return cost;
  pm_address_span pages = outwards(span, machine->base_page_bytes);
  pm_address_span huge = {0};
  bool in_heap = span.low >= p->heap.start && span.low < p->heap.end;
  double huge_bytes = pm_max(machine->system.huge_page_bytes,
                             in_heap || owner->blocks.mapped ? p->heap_page_bytes : 0);
  if (huge_bytes > 0) {
    pm_address_span mapping =
        in_heap ? (pm_address_span){p->heap.start, p->heap.end} : owner->blocks.span;
    huge = outwards(span, huge_bytes);
    huge.low = pm_max(huge.low, ceil(mapping.low / huge_bytes) * huge_bytes);
    huge.high = pm_min(huge.high, floor(mapping.high / huge_bytes) * huge_bytes);
    add(&cost, 1, fault_in(p, huge, huge_bytes, writes));
  }
  tally rest = fault_in(p, pages, machine->base_page_bytes, writes);
  if (writes && rest.faults > 0) {
    pm_add_addresses(p->arena, &p->small, pages);
    pm_remove_addresses(p->arena, &p->small, huge);
  }
  add(&cost, 1, rest);
  double serial = machine->system.serial_faults;
  double sharers = pm_max(1, pm_min(p->threads, cost.faults * owner->copies));
  return (tally){.seconds = cost.seconds * owner->copies * (serial + (1 - serial) / sharers),
                 .faults = cost.faults * owner->copies};
}

/* Takes back the pages of SPAN, and returns the bytes of the small ones that were written. */
static double unmap(pager *p, pm_address_span span) {
  pm_remove_addresses(p->arena, &p->readable, span);
  pm_remove_addresses(p->arena, &p->writable, span);
  return pm_remove_addresses(p->arena, &p->small, span);
}

static double release_seconds(const pager *p, double bytes) {
  return bytes / p->machine->base_page_bytes * seconds_of(p, p->machine->system.page_release);
}

/* ---- Objects ---- */

/* Whether the allocator's part in OBJECT can be followed. */
static bool allocated_p(const pm_object *object) {
  return object->kind == PM_OBJECT_HEAP && object->bytes >= 0;
}

/* Gives a place for good to an OBJECT that is not the allocator's. */
static void settle(pager *p, tenant *own, const pm_object *object) {
  double bytes = object->bytes >= 0 ? pm_min(object->bytes, largest_object) : unknown_object;
  double start = object->kind == PM_OBJECT_STACK ? stack_start : p->statics_end;
  if (object->kind != PM_OBJECT_STACK)
    p->statics_end += ceil(bytes);
  *own = (tenant){
      .blocks = {.span = {start, start + bytes}, .address = start, .pitch = bytes, .count = 1},
      .block_bytes = bytes,
      .copies = 1,
      .live = true,
      .zeroed = object->kind == PM_OBJECT_STATIC};
}

static double address_at(const tenant *own, double offset) {
  const pm_heap_blocks *blocks = &own->blocks;
  offset = pm_max(0, pm_min(offset, own->block_bytes * blocks->count));
  double block = offset > 0 ? ceil(offset / own->block_bytes) - 1 : 0;
  return floor(blocks->address + block * blocks->pitch + offset - block * own->block_bytes);
}

/* USE belongs to an action that began at the step SINCE. */
static tally visit(pager *p, const pm_visit *use, uint64_t since) {
  tally cost = {0};
  const pm_object *object = &p->trace->objects.at[use->object];
  tenant *own = &p->tenants[use->object];
  /* Nothing bounds the gathers from an object that only stands for memory from elsewhere. */
  if ((object->kind == PM_OBJECT_STATIC && isnan(object->bytes)) || object->kind == PM_OBJECT_CODE)
    return cost;
  if (!own->live && !allocated_p(object))
    settle(p, own, object);
  double low = isnan(use->low) ? 0 : use->low;
  double high = isnan(use->high) ? object->bytes : use->high;
  if (!own->live || !(low < high))
    return cost;
  /* Inner loops come first, so this is the first use, and not the sum of several. */
  own->read_first = own->visited ? own->read_first : use->reads;
  if (!own->visited && !use->open && !use->reads && low == 0 && use->bytes >= high)
    own->filled_at = p->steps + 1;
  own->visited = true;
  own->appended |= use->open && own->filled_at > since;
  /* Which pages a sparse visit uses is not known, so it gets the first ones. */
  pm_address_span span = {address_at(own, low), address_at(own, high)};
  /* A buffer that is filled behind a running index has no gaps.  The bytes of a visit that also
     reads it are there twice. */
  if (use->open && own->appended && use->bytes >= 0)
    span.high = pm_min(span.high, span.low + ceil(use->bytes / (1 + (use->reads && use->writes))));
  else if (use->bytes >= 0)
    span.high = pm_min(span.high,
                       span.low + ceil(use->bytes / LEAST_ELEMENT) * p->machine->base_page_bytes);
  if (use->reads && own->zeroed && (own->read_first || !use->writes))
    add(&cost, 1, touch(p, own, span, false));
  /* What a program reads of other objects it has written, be it in code that is not seen. */
  if (use->writes || !own->zeroed)
    add(&cost, 1, touch(p, own, span, true));
  return cost;
}

static void set_live(pager *p, uint32_t object, bool live) {
  p->tenants[object].live = live;
  p->live_hash ^= pm_hash_address(object, p->tenants[object].blocks.address);
}

static tally vacate(pager *p, const tenant *own) {
  double bytes = unmap(p, pm_heap_free(&p->heap, &own->blocks));
  return (tally){.seconds = own->copies * release_seconds(p, bytes)};
}

static tally release(pager *p, uint32_t object) {
  tenant *own = &p->tenants[object];
  if (!own->live || !allocated_p(&p->trace->objects.at[object]))
    return (tally){0};
  set_live(p, object, false);
  return vacate(p, own);
}

/* Makes the block of OLD that of OWN, with its pages, if realloc needs no copy for that. */
static bool resize(pager *p, tenant *own, uint32_t old) {
  const tenant *before = &p->tenants[old];
  pm_heap_blocks blocks = before->blocks;
  if (blocks.count != 1 || !pm_heap_resize(&p->heap, &blocks, own->block_bytes))
    return false;
  set_live(p, old, false);
  own->blocks = blocks;
  if (blocks.mapped) {
    pm_address_span from = before->blocks.span;
    double used = pm_min(pm_span_around(&p->writable, from.low).high, from.high) - from.low;
    unmap(p, from);
    touch(p, own, (pm_address_span){blocks.span.low, blocks.span.low + pm_min(used, blocks.pitch)},
          true);
  }
  return true;
}

/* The allocator writes a header before each block and after the last, and MOVED_BYTES into it. */
static tally prepare(pager *p, const tenant *own, double moved_bytes) {
  const pm_heap_blocks *blocks = &own->blocks;
  bool dense = blocks->pitch - moved_bytes <= p->machine->base_page_bytes && blocks->count > 1;
  tally cost = touch(p, own,
                     (pm_address_span){blocks->address - 1,
                                       dense ? blocks->span.high : blocks->address + moved_bytes},
                     true);
  if (!blocks->mapped)
    add(&cost, 1, touch(p, own, (pm_address_span){blocks->span.high, blocks->span.high + 1}, true));
  return cost;
}

static tally allocate(pager *p, const pm_action *action) {
  uint32_t number = action->library->object;
  const pm_object *object = &p->trace->objects.at[number];
  tenant *own = &p->tenants[number];
  /* An object holds all blocks that a repeat leaves.  If that is one, each replaces the last. */
  const tenant replaced = *own;
  if (!number || !allocated_p(object) ||
      (own->live && (own->blocks.count > 1 || action->flags & PM_ACTION_FREES)))
    return (tally){0};
  /* A pool that grows now and then: the pages are new, but most runs use those that it has. */
  if (replaced.live && p->chance < seldom) {
    double faults = own->block_bytes / p->machine->base_page_bytes;
    return (tally){faults * seconds_of(p, p->machine->system.page_fault), faults, false};
  }
  if (replaced.live)
    set_live(p, number, false);
  double bytes = pm_min(object->bytes, largest_object);
  double block_bytes = object->block_bytes > 0 ? pm_min(object->block_bytes, bytes) : bytes;
  double count = block_bytes >= 1 ? pm_max(1, round(p->chance * bytes / block_bytes)) : 1;
  *own = (tenant){
      .block_bytes = block_bytes, .copies = p->threads, .zeroed = action->flags & PM_ACTION_ZEROES};
  uint32_t old = action->flags & PM_ACTION_FREES ? action->library->freed : 0;
  bool grows = p->tenants[old].live && allocated_p(&p->trace->objects.at[old]);
  double moved = 0;
  if (!grows || count > 1 || !resize(p, own, old)) {
    own->blocks = pm_heap_allocate(&p->heap, block_bytes, count, object->alignment);
    moved = grows         ? pm_min(block_bytes, p->tenants[old].block_bytes)
            : own->zeroed ? own->blocks.stale_bytes
                          : 0;
  }
  set_live(p, number, true);
  p->homes[number] = (pm_home){own->blocks.address, own->blocks.pitch, own->blocks.mapped, moved};
  tally cost = prepare(p, own, moved);
  if (replaced.live)
    add(&cost, 1, vacate(p, &replaced));
  return cost;
}

static tally call_library(pager *p, const pm_action *action) {
  tally cost = {.allocates = true};
  double calls = p->heap.system_calls;
  if (action->flags & PM_ACTION_ALLOCATES)
    add(&cost, 1, allocate(p, action));
  if (action->flags & PM_ACTION_FREES && action->library->freed != action->library->object)
    add(&cost, 1, release(p, action->library->freed));
  cost.seconds +=
      (p->heap.system_calls - calls) * p->threads * seconds_of(p, p->machine->system.mapping);
  return cost;
}

/* ---- The trace ---- */

static uint64_t state_of(const pager *p) {
  uint64_t pages = pm_hash_mix(p->readable.hash, p->writable.hash);
  return pm_hash_mix(pm_hash_mix(pm_heap_hash(&p->heap), pages), p->live_hash) | 1;
}

static tally follow(pager *p, const pm_action *actions, double runs);

static tally run_once(pager *p, const pm_action *action, double runs) {
  double threads = p->threads, chance = p->chance;
  uint64_t since = p->steps;
  p->threads = action->flags & PM_ACTION_TEAM ? p->team : threads;
  p->chance = action->kind == PM_ACTION_REPEAT && action->weight > 1
                  ? 1
                  : chance * pm_min(1, action->weight);
  bool allocates = action->library && action->flags & (PM_ACTION_ALLOCATES | PM_ACTION_FREES);
  tally cost = allocates        ? call_library(p, action)
               : action->within ? follow(p, action->within, runs)
                                : (tally){0};
  for (uint32_t i = 0; !allocates && i < action->visits.count; i++)
    add(&cost, 1, visit(p, &action->visits.at[i], since));
  p->threads = threads;
  p->chance = chance;
  return cost;
}

/* Returns the cost of all runs of ACTION in one run of its list.  It has RUNS in the program. */
static tally run_all(pager *p, const pm_action *action, double runs) {
  tally sum = {0};
  uint64_t earlier = 0; /* two blocks may take turns */
  for (int run = 1;; run++) {
    double left = action->weight - (run - 1);
    uint64_t before = state_of(p);
    tally cost = run_once(p, action, runs);
    bool changed = state_of(p) != before && state_of(p) != earlier;
    earlier = before;
    /* A first touch that is rare in one run of its list is still sure to happen once in many. */
    double once = pm_min(1, run == 1 ? pm_max(left, runs) : left);
    bool last = !changed || run == MAX_RUNS || p->steps > MAX_STEPS;
    add(&sum, cost.allocates && (last || left < 1) ? left : once, cost);
    if (last || !cost.allocates || left <= 1)
      return sum;
  }
}

/* Returns the cost of one run of ACTIONS, which have RUNS in the program. */
static tally follow(pager *p, const pm_action *actions, double runs) {
  uint64_t key = pm_hash_address((uintptr_t)actions, p->threads);
  uint64_t before = state_of(p);
  const memory *known = PM_FIND(p->memories, key);
  if (known && known->state == before)
    return known->cost;
  if (known && p->steps > MAX_STEPS)
    return known->state ? known->cost : (tally){0};
  tally sum = {0};
  for (const pm_action *action = actions; action; action = action->next, p->steps++)
    if (action->within || action->library || action->visits.count)
      add(&sum, 1, run_all(p, action, runs * action->weight));
  memory *own = PM_FIND(p->memories, key);
  own = own ? own : PM_INSERT(p->arena, p->memories, key);
  *own = (memory){state_of(p) == before ? before : 0, sum};
  return sum;
}

pm_paging pm_page_program(pm_arena *arena, const pm_trace *trace, const pm_machine *machine,
                          uint32_t threads) {
  return pm_page_program_with(arena, trace, machine, threads, 0);
}

pm_paging pm_page_program_with(pm_arena *arena, const pm_trace *trace, const pm_machine *machine,
                               uint32_t threads, double heap_page_bytes) {
  pm_arena scratch = pm_arena_scratch(arena);
  size_t count = trace->objects.count + 1;
  pager p = {.arena = &scratch,
             .trace = trace,
             .machine = machine,
             .team = pm_max(1, threads),
             .threads = 1,
             .chance = 1,
             .heap_page_bytes = heap_page_bytes,
             .heap = pm_new_heap(&scratch, machine->base_page_bytes),
             .tenants = PM_NEW(&scratch, tenant, count),
             .homes = PM_NEW(arena, pm_home, count),
             .statics_end = statics_start};
  for (size_t i = 0; i < count; i++)
    p.homes[i] = (pm_home){.address = NAN, .pitch = NAN};
  tally all = trace->objects.count ? follow(&p, trace->actions, 1) : (tally){0};
  all.seconds += release_seconds(&p, unmap(&p, (pm_address_span){0, 0x1p53}));
  pm_arena_release(&scratch);
  return (pm_paging){all.seconds, all.faults, p.homes};
}
