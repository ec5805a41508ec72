/* Page faults and addresses.  A script is made into a trace, and is also run with the real glibc in
   a fresh process, where getrusage counts its faults. */
#include "../test.h"

#include "program/time/pages.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { KiB = 1 << 10, MiB = 1 << 20, SLOTS = 4, MAX_STEPS = 16, PAGE = 4096 };

typedef enum deed { END, MALLOC, CALLOC, REALLOC, ALIGNED, FREE, READ, WRITE, REPEAT } deed;

typedef struct step {
  deed deed;
  int slot;
  size_t bytes; /* for REPEAT, how often the rest is run */
} step;

#define USE(slot, bytes)                                                                           \
  {MALLOC, slot, bytes}, {                                                                         \
    WRITE, slot, bytes                                                                             \
  }
#define SCRATCH(bytes)                                                                             \
  {                                                                                                \
    {REPEAT, 0, 10}, USE(0, bytes), {                                                              \
      FREE, 0, 0                                                                                   \
    }                                                                                              \
  }

/* clang-format off */
static const step scripts[][MAX_STEPS] = {
    SCRATCH(100 * KiB), SCRATCH(200 * KiB), SCRATCH(4 * MiB), SCRATCH(31 * MiB), SCRATCH(32 * MiB),
    /* Together these exceed the trim threshold. */
    {{REPEAT, 0, 10}, USE(0, MiB), USE(1, MiB), USE(2, MiB), {FREE, 0, 0}, {FREE, 1, 0}, {FREE, 2, 0}},
    {{REPEAT, 0, 10}, USE(0, 100 * KiB), USE(1, 100 * KiB), USE(2, 100 * KiB), {FREE, 2, 0},
     {FREE, 1, 0}, {FREE, 0, 0}},
    /* A larger block before them has raised it. */
    {USE(3, 8 * MiB), {FREE, 3, 0}, {REPEAT, 0, 10}, USE(0, MiB), USE(1, MiB), USE(2, MiB),
     {FREE, 0, 0}, {FREE, 1, 0}, {FREE, 2, 0}},
    /* A small block after them keeps the heap from shrinking. */
    {{REPEAT, 0, 10}, USE(0, 100 * KiB), USE(1, 100 * KiB), USE(2, 100 * KiB), USE(3, 40),
     {FREE, 3, 0}, {FREE, 2, 0}, {FREE, 1, 0}, {FREE, 0, 0}},
    {{MALLOC, 0, 64 * MiB}, {WRITE, 0, MiB}},
    {{CALLOC, 0, 8 * MiB}},
    {{CALLOC, 0, 8 * MiB}, {READ, 0, 8 * MiB}, {WRITE, 0, 8 * MiB}},
    {{CALLOC, 0, 8 * MiB}, {WRITE, 0, 8 * MiB}, {READ, 0, 8 * MiB}},
    {{REPEAT, 0, 10}, {CALLOC, 0, 2 * MiB}, {FREE, 0, 0}},
    {USE(0, 2 * MiB), {REALLOC, 0, 4 * MiB}, {WRITE, 0, 4 * MiB}},
    {USE(0, 60 * KiB), USE(1, 2 * KiB), {REALLOC, 0, MiB}},
    {{REPEAT, 0, 10}, {ALIGNED, 0, 40 * MiB}, {WRITE, 0, 40 * MiB}, {FREE, 0, 0}},
};
/* clang-format on */

/* ---- With glibc ---- */

static long faults_so_far(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

static void perform(const step *s, char *volatile *slots) {
  for (; s->deed != END && s->deed != REPEAT; s++) {
    volatile char *data = slots[s->slot];
    if (s->deed == FREE)
      free(slots[s->slot]);
    else if (s->deed < FREE)
      slots[s->slot] = s->deed == MALLOC    ? malloc(s->bytes)
                       : s->deed == CALLOC  ? calloc(s->bytes, 1)
                       : s->deed == ALIGNED ? aligned_alloc(64, s->bytes)
                                            : realloc(slots[s->slot], s->bytes);
    for (size_t at = 0; data && s->deed > FREE && at < s->bytes; at += KiB)
      s->deed == WRITE ? (void)(data[at] = 1) : (void)data[at];
  }
  for (size_t run = 0; s->deed == REPEAT && run < s->bytes; run++)
    perform(s + 1, slots);
}

__attribute__((constructor)) static void perform_if_asked(void) {
  static char *volatile slots[SLOTS];
  const char *number = getenv("PAGES_SCRIPT");
  if (!number)
    return;
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  const step *script = scripts[strtoul(number, NULL, 10)];
  long before = faults_so_far();
  perform(script, slots);
  long faults = faults_so_far() - before;
  printf("%ld %ld\n", faults, (long)((uintptr_t)slots[0] % PAGE));
  exit(0);
}

/* ---- As a trace ---- */

static pm_trace trace;

static uint32_t add_object(pm_object_kind kind, double bytes, double block_bytes) {
  *PM_PUSH(&arena, trace.objects) = (pm_object){kind, NULL, bytes, block_bytes, 0};
  return trace.objects.count - 1;
}

static void start_trace(void) {
  trace = (pm_trace){0};
  add_object(PM_OBJECT_STATIC, NAN, NAN);
}

static pm_action *action_of(pm_action_kind kind, double weight, pm_action *within,
                            pm_action *next) {
  pm_action *action = PM_NEW(&arena, pm_action, 1);
  *action = (pm_action){.kind = kind, .weight = weight, .within = within, .next = next};
  return action;
}

static pm_action *sweep(uint32_t object, double bytes, bool writes, pm_action *next) {
  pm_action *loop = action_of(PM_ACTION_LOOP, 1, NULL, next);
  *PM_PUSH(&arena, loop->visits) = (pm_visit){
      .object = object, .high = bytes, .bytes = bytes, .reads = !writes, .writes = writes};
  return loop;
}

static pm_action *allocation(uint32_t object, uint32_t freed, pm_action *next) {
  pm_library_call *call = PM_NEW(&arena, pm_library_call, 1);
  *call = (pm_library_call){.object = object, .freed = freed};
  pm_action *action = action_of(PM_ACTION_LIBRARY, 1, NULL, next);
  action->library = call;
  action->flags = (object ? PM_ACTION_ALLOCATES : 0) | (freed ? PM_ACTION_FREES : 0);
  return action;
}

static pm_action *actions_of(const step *s, uint32_t *slots) {
  double bytes = (double)s->bytes;
  uint32_t old = slots[s->slot];
  if (s->deed == END)
    return NULL;
  if (s->deed == REPEAT)
    return action_of(PM_ACTION_REPEAT, bytes, actions_of(s + 1, slots), NULL);
  if (s->deed > FREE)
    return sweep(old, bytes, s->deed == WRITE, actions_of(s + 1, slots));
  if (s->deed == FREE)
    return allocation(0, old, actions_of(s + 1, slots));
  uint32_t object = slots[s->slot] = trace.objects.count;
  *PM_PUSH(&arena, trace.objects) =
      (pm_object){PM_OBJECT_HEAP, NULL, bytes, bytes, s->deed == ALIGNED ? 64 : 0};
  pm_action *action = allocation(object, s->deed == REALLOC ? old : 0, actions_of(s + 1, slots));
  action->flags |= s->deed == CALLOC ? PM_ACTION_ZEROES : 0;
  return action;
}

/* A fault takes 1 us, and all else next to nothing, but for the YAML of the group `system`. */
static const pm_machine *machine_with(const char *system) {
  const char *yaml =
      pm_format(&arena,
                "format: 1\ninherits: haswell\nsystem: {<<: {page_fault: 1 us, "
                "read_fault: 0.5 us, page_release: 0.001 ns, mapping: 0.001 ns}, %s}",
                system);
  pm_error error;
  const pm_machine *machine =
      pm_machine_parse(&arena, &pm_shipped, yaml, strlen(yaml), "test", &error);
  assert_non_null(machine);
  return machine;
}

static pm_paging paging_of(pm_action *actions, const char *system, uint32_t threads) {
  trace.actions = actions;
  return pm_page_program(&arena, &trace, machine_with(system), threads);
}

static pm_paging paging_of_script(const step *script, const char *system) {
  start_trace();
  return paging_of(actions_of(script, (uint32_t[SLOTS]){0}), system, 1);
}

TEST(the_faults_are_those_of_glibc) {
#ifdef __SANITIZE_ADDRESS__
  skip(); /* it has another allocator */
#endif
  if (sysconf(_SC_PAGESIZE) != PAGE)
    skip();
  for (size_t i = 0; i < PM_COUNT_OF(scripts); i++) {
    char line[64] = "", *rest;
    /* NOLINTNEXTLINE(cert-env33-c): it runs this program */
    FILE *child =
        popen(pm_format(&arena, "env -i PAGES_SCRIPT=%zu /proc/%d/exe", i, getpid()), "r");
    assert_true(child && fgets(line, sizeof line, child) && pclose(child) == 0);
    double faults = strtod(line, &rest);
    pm_paging paging = paging_of_script(scripts[i], "");
    /* The process also meets a few pages of glibc's code and data for the first time. */
    if (fabs(paging.faults - faults) > 8 + faults / 100)
      fail_msg("script %zu has %.0f faults, not %.0f", i, faults, paging.faults);
    if (paging.homes[1].mapped && trace.objects.count == 2)
      assert_near(fmod(paging.homes[1].address, PAGE), strtod(rest, NULL), 0);
  }
}

TEST(scratch_over_the_last_threshold_is_fresh_each_time) {
  const step large[] = {{REPEAT, 0, 100}, USE(0, 64000000), {FREE, 0, 0}, {0}};
  const step small[] = {{REPEAT, 0, 100}, USE(0, 16000000), {FREE, 0, 0}, {0}};
  assert_near(paging_of_script(large, "").faults, 100 * 15626, 0);
  assert_near(paging_of_script(large, "page_release: 0.15 us").seconds, 1562600 * 1.15e-6, 1e-4);
  assert_near(paging_of_script(small, "page_release: 0.15 us").seconds, 2 * 3907 * 1.15e-6, 1e-3);
  /* Each call maps and unmaps. */
  assert_near(paging_of_script(large, "mapping: 1 ms").seconds, 1.5626 + 0.2, 1e-4);
}

TEST(blocks_follow_each_other) {
  const step script[] = {
      {MALLOC, 0, 1000}, {MALLOC, 1, 24}, {MALLOC, 2, MiB}, {MALLOC, 3, MiB}, {0}};
  const pm_home *homes = paging_of_script(script, "").homes;
  assert_true(homes[2].address - homes[1].address == 1008 && !homes[2].mapped);
  assert_true(homes[3].address - homes[4].address == MiB + PAGE && homes[4].mapped);
  assert_true(fmod(homes[4].address, PAGE) == 16 && isnan(homes[0].address));
}

TEST(calloc_and_realloc_move_only_what_they_must) {
  const step fresh[] = {{CALLOC, 0, MiB}, {REALLOC, 0, 2 * MiB}, {0}};
  const step again[] = {{REPEAT, 0, 10}, {CALLOC, 0, MiB}, {FREE, 0, 0}, {0}};
  const step blocked[] = {{MALLOC, 0, 2000}, {MALLOC, 1, 2000}, {REALLOC, 0, 3000}, {0}};
  const pm_home *homes = paging_of_script(fresh, "").homes;
  assert_true(homes[1].moved_bytes == 0 && homes[2].moved_bytes == 0);
  assert_near(paging_of_script(again, "").homes[1].moved_bytes, MiB, 0);
  assert_near(paging_of_script(blocked, "").homes[3].moved_bytes, 2000, 0);
}

TEST(the_rows_that_a_loop_allocates_have_their_faults_once) {
  start_trace();
  uint32_t rows = add_object(PM_OBJECT_HEAP, 1000 * 8184, 8184);
  pm_action *repeat =
      action_of(PM_ACTION_REPEAT, 1000, allocation(rows, 0, sweep(rows, 8184, true, NULL)), NULL);
  repeat->visits = sweep(rows, 1000 * 8184, true, NULL)->visits;
  pm_paging paging = paging_of(repeat, "", 1);
  assert_near(paging.faults, 2001, 0);
  assert_near(paging.homes[rows].pitch, 8192, 0);
}

TEST(a_pool_that_seldom_grows_has_few_blocks) {
  start_trace();
  uint32_t pool = add_object(PM_OBJECT_HEAP, 1000 * 8184, 8184);
  pm_action *growth = allocation(pool, 0, NULL);
  growth->weight = 0.1;
  pm_action *repeat = action_of(PM_ACTION_REPEAT, 1000, growth, NULL);
  repeat->visits = sweep(pool, 1000 * 8184, true, NULL)->visits;
  assert_near(paging_of(repeat, "", 1).faults, 100 * 2, 0.01);
  /* Likewise if the trace has one block for all, which each iteration uses. */
  trace.objects.at[pool].bytes = trace.objects.at[pool].block_bytes = 40 * PAGE;
  growth->next = sweep(pool, 40 * PAGE, true, NULL);
  repeat->visits.count = 0;
  assert_near(paging_of(repeat, "", 1).faults, 100 * 40, 0.02);
}

/* As in: for (...) { next = malloc(n); fill(next); free(now); now = next; } */
TEST(a_block_that_replaces_the_last_is_fresh_only_if_it_is_mapped) {
  for (int pages = 1000; pages <= 10000; pages *= 10) {
    start_trace();
    double bytes = pages * (double)PAGE - 32;
    uint32_t now = add_object(PM_OBJECT_HEAP, bytes, bytes);
    uint32_t next = add_object(PM_OBJECT_HEAP, bytes, bytes);
    pm_action *body = allocation(next, 0, sweep(next, bytes, true, allocation(0, now, NULL)));
    pm_action *all = allocation(now, 0, action_of(PM_ACTION_REPEAT, 100, body, NULL));
    /* The smaller is mapped once, and then takes turns between two places in the heap. */
    assert_near(paging_of(all, "", 1).faults, pages * (pages == 1000 ? 3 : 100), 0.01);
  }
}

TEST(a_rare_first_touch_happens_once_in_many_runs) {
  for (int runs = 2; runs <= 2000; runs *= 1000) {
    start_trace();
    pm_action *rare = sweep(add_object(PM_OBJECT_STATIC, 100 * PAGE, 0), 100 * PAGE, true, NULL);
    rare->weight = 0.1;
    assert_near(paging_of(action_of(PM_ACTION_REPEAT, runs, rare, NULL), "", 1).faults,
                fmin(1, 0.1 * runs) * 100, 1e-6);
  }
}

TEST(variables_on_the_stack_share_their_pages) {
  start_trace();
  uint32_t first = add_object(PM_OBJECT_STACK, 10 * PAGE, 0);
  uint32_t second = add_object(PM_OBJECT_STACK, 30 * PAGE, 0);
  pm_action *both = sweep(first, 10 * PAGE, true, sweep(second, 30 * PAGE, true, NULL));
  assert_near(paging_of(both, "", 1).faults, 30, 0);
}

TEST(a_team_shares_out_faults_but_not_those_of_its_own_blocks) {
  start_trace();
  uint32_t common = add_object(PM_OBJECT_STATIC, 1000 * PAGE, 0);
  uint32_t own = add_object(PM_OBJECT_HEAP, 1000 * PAGE - 32, 0);
  pm_action *team = action_of(PM_ACTION_CALL, 1, sweep(common, 1000 * PAGE, true, NULL), NULL);
  team->flags = PM_ACTION_TEAM;
  assert_near(paging_of(team, "serial_faults: 20 %", 4).seconds, 1e-3 * (0.2 + 0.8 / 4), 1e-4);
  team->within = allocation(own, 0, sweep(own, 1000 * PAGE - 32, true, NULL));
  pm_paging paging = paging_of(team, "serial_faults: 20 %", 4);
  assert_near(paging.faults, 4000, 0);
  assert_near(paging.seconds, 4e-3 * (0.2 + 0.8 / 4), 2e-3);
}

TEST(huge_pages_take_a_fault_and_their_clearing) {
  const step script[] = {USE(0, 64 * MiB), {0}};
  pm_paging paging = paging_of_script(script, "huge_page: 2 MiB, huge_clearing: 10 GB/s");
  assert_near(paging.faults, 32 + 1, 0); /* the header makes it a page longer */
  assert_near(paging.seconds, 33e-6 + 64 * MiB / 1e10, 1e-4);
}

TEST(huge_pages_that_malloc_asks_for_leave_out_static_arrays) {
  start_trace();
  uint32_t block = add_object(PM_OBJECT_HEAP, 64 * MiB, 0);
  uint32_t fixed = add_object(PM_OBJECT_STATIC, 8 * MiB, 0);
  trace.actions =
      allocation(block, 0, sweep(block, 64 * MiB, true, sweep(fixed, 8 * MiB, true, NULL)));
  assert_near(pm_page_program_with(&arena, &trace, machine_with(""), 1, 2 * MiB).faults,
              32 + 1 + 8.0 * MiB / PAGE, 0);
}

/* 100 rows of one page each go to places in 64 MiB that the data decides. */
TEST(a_buffer_behind_a_running_index_has_no_gaps) {
  for (int from_start = 0; from_start <= 1; from_start++) {
    start_trace();
    uint32_t buffer = add_object(PM_OBJECT_HEAP, 64 * MiB, 0);
    pm_action *rows = sweep(buffer, 64 * MiB, true, NULL);
    PM_EACH(visit, rows->visits) {
      visit->bytes = 100 * PAGE;
      visit->open = true;
    }
    rows->within = sweep(buffer, PAGE, true, NULL);
    PM_EACH(visit, rows->within->visits)
      visit->open = !from_start;
    assert_near(paging_of(allocation(buffer, 0, rows), "", 1).faults,
                1 + (from_start ? 100 : 64.0 * MiB / PAGE), 0);
  }
}

/* Each level calls the next twice, so there are 2^50 paths. */
TEST(shared_calls_are_not_followed_again) {
  start_trace();
  uint32_t scratch = add_object(PM_OBJECT_HEAP, 64000000, 0);
  pm_action *body =
      allocation(scratch, 0, sweep(scratch, 64e6, true, allocation(0, scratch, NULL)));
  for (int level = 0; level < 50; level++)
    body = action_of(PM_ACTION_CALL, 1, body, action_of(PM_ACTION_CALL, 1, body, NULL));
  assert_near(paging_of(body, "", 1).faults, 0x1p50 * 15626, 1e-6);
}

TEST(memory_from_elsewhere_has_no_faults) {
  start_trace();
  uint32_t object = add_object(PM_OBJECT_STATIC, NAN, NAN);
  assert_near(paging_of(sweep(object, 1e10, true, NULL), "", 1).faults, 0, 0);
}

TEST(odd_sizes_give_finite_times) {
  const double sizes[] = {0, 0.5, NAN, 1e30, INFINITY, -8};
  for (size_t i = 0; i < PM_COUNT_OF(sizes) * PM_COUNT_OF(sizes); i++) {
    start_trace();
    double bytes = sizes[i % PM_COUNT_OF(sizes)];
    uint32_t object = add_object(PM_OBJECT_HEAP, bytes, sizes[i / PM_COUNT_OF(sizes)]);
    pm_action *body =
        allocation(object, 0, sweep(object, bytes, true, allocation(0, object, NULL)));
    pm_paging paging = paging_of(action_of(PM_ACTION_REPEAT, 9, body, NULL), "huge_page: 2 MiB", 1);
    assert_true(isfinite(paging.seconds) && paging.seconds >= 0);
  }
}

RUN(T(the_faults_are_those_of_glibc), T(scratch_over_the_last_threshold_is_fresh_each_time),
    T(blocks_follow_each_other), T(calloc_and_realloc_move_only_what_they_must),
    T(the_rows_that_a_loop_allocates_have_their_faults_once),
    T(a_block_that_replaces_the_last_is_fresh_only_if_it_is_mapped),
    T(a_rare_first_touch_happens_once_in_many_runs), T(variables_on_the_stack_share_their_pages),
    T(a_team_shares_out_faults_but_not_those_of_its_own_blocks),
    T(huge_pages_take_a_fault_and_their_clearing), T(shared_calls_are_not_followed_again),
    T(a_pool_that_seldom_grows_has_few_blocks), T(memory_from_elsewhere_has_no_faults),
    T(huge_pages_that_malloc_asks_for_leave_out_static_arrays),
    T(a_buffer_behind_a_running_index_has_no_gaps), T(odd_sizes_give_finite_times))
