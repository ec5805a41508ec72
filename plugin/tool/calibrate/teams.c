/* Times GCC's OpenMP library, and two threads that use one line.  The library is loaded only here,
   since it reads the environment and may bind the process as it starts. */
#include "tool/calibrate/bench.h"
#include "tool/host/topology.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { REGIONS = 200, BARRIERS = 50, TURNS = 100, UPDATES = 20000, APART = 256 };

/* Threads that take longer to meet do not have a core each, and must not wait for each other. */
static const double longest_barrier_seconds = 10e-6;

/* It has a line to itself. */
typedef struct shared_line {
  _Alignas(APART) atomic_long count;
  volatile double sums[2];
} shared_line;

static shared_line line;

typedef struct pm_team {
  pm_bench *bench;
  const pm_indices *cpus;
  void (*parallel)(void (*body)(void *), void *data, unsigned threads, unsigned flags);
  void (*barrier)(void), (*end_loop)(void);
  bool (*first_chunk)(long start, long end, long step, long chunk, long *from, long *to);
  bool (*next_chunk)(long *from, long *to);
  int (*thread_number)(void), (*thread_count)(void);
  char *fresh;
  pm_timed_kind kind; /* that is being timed */
  double seconds;     /* of each of its steps; 0 if the team had one thread */
} pm_team;

static void idle(void *context) {
  (void)context;
}

static void write_share(void *context) {
  const pm_team *t = context;
  size_t share = PM_FRESH_BYTES / (size_t)t->thread_count();
  pm_touch_lines(t->fresh + (size_t)t->thread_number() * share, share);
}

/* Does the part of THREAD, and returns the steps of all. */
static int take_steps(const pm_team *t, int thread) {
  long from = 0, to = 0;
  switch (t->kind) {
  case PM_TIMED_TRANSFER:
    for (long turn = thread; turn < TURNS; turn += 2) {
      while (line.count != turn)
        ;
      atomic_store_explicit(&line.count, turn + 1, memory_order_release);
    }
    return TURNS;
  case PM_TIMED_CHUNK:
    for (bool more = t->first_chunk(0, 2L * UPDATES, 1, 1, &from, &to); more;)
      more = t->next_chunk(&from, &to);
    t->end_loop();
    return 2 * UPDATES;
  case PM_TIMED_ADD:
    for (int i = 0; i < UPDATES; i++)
      line.count++;
    return 2 * UPDATES;
  case PM_TIMED_SWAP:
    for (int i = 0; i < UPDATES; i++)
      for (from = line.count; !atomic_compare_exchange_strong(&line.count, &from, from + 1);)
        ;
    return 2 * UPDATES;
  case PM_TIMED_SHARED_STORE:
    for (int i = 0; i < UPDATES; i++)
      line.sums[thread] = i;
    return 2 * UPDATES;
  case PM_TIMED_SHARED_UPDATE:
    for (int i = 0; i < UPDATES; i++)
      line.sums[thread] += i;
    return 2 * UPDATES;
  default:
    for (int i = 0; i < BARRIERS; i++)
      t->barrier();
    return BARRIERS + 1;
  }
}

static void work(void *context) {
  pm_team *t = context;
  int thread = t->thread_number();
  if (t->thread_count() < 2)
    return;
  pm_bind_to(t->cpus->at[thread]);
  t->barrier();
  t->barrier();
  double start = pm_now();
  int steps = take_steps(t, thread);
  if (t->kind != PM_TIMED_TRANSFER)
    t->barrier();
  if (thread == 0)
    t->seconds = (pm_now() - start) / steps;
}

static void time_steps(pm_team *t, pm_timed_kind kind, unsigned threads) {
  t->kind = kind;
  t->seconds = 0;
  line.count = 0;
  t->parallel(work, t, threads, 0);
  *PM_PUSH(t->bench->arena, t->bench->samples[kind]) = t->seconds;
}

static void time_regions(pm_team *t, pm_timed_kind kind, unsigned threads) {
  double start = pm_now_for(kind);
  for (int i = 0; i < REGIONS; i++)
    t->parallel(idle, t, threads, 0);
  pm_lap(t->bench, kind, &start, REGIONS);
}

void pm_time_team(pm_team *t) {
  time_regions(t, PM_TIMED_REGION, 1);
  if (t->cpus->count < 2)
    return;
  time_steps(t, PM_TIMED_PAIR_BARRIER, 2);
  if (t->seconds > 0 && t->seconds < longest_barrier_seconds) {
    time_regions(t, PM_TIMED_FORK_JOIN, 2);
    for (int kind = PM_TIMED_TRANSFER; kind < PM_TIMED_KINDS; kind++)
      time_steps(t, (pm_timed_kind)kind, 2);
  }
  time_steps(t, PM_TIMED_TEAM_BARRIER, t->cpus->count);
  t->fresh = t->seconds > 0 ? pm_map_fresh(PM_FRESH_BYTES, MADV_NOHUGEPAGE) : NULL;
  if (!t->fresh)
    return;
  double start = pm_now();
  t->parallel(write_share, t, t->cpus->count, 0);
  pm_lap(t->bench, PM_TIMED_TEAM_WRITE, &start, t->bench->pages);
  munmap(t->fresh, PM_FRESH_BYTES);
}

pm_team *pm_open_team(pm_bench *bench, const pm_indices *cpus) {
  pm_team *t = PM_NEW(bench->arena, pm_team, 1);
  *t = (pm_team){.bench = bench, .cpus = cpus};
  void *library = dlopen("libgomp.so.1", RTLD_NOW);
#define FIND(member, name) (*(void **)&t->member = dlsym(library, name))
  return library && FIND(parallel, "GOMP_parallel") && FIND(barrier, "GOMP_barrier") &&
                 FIND(first_chunk, "GOMP_loop_dynamic_start") &&
                 FIND(next_chunk, "GOMP_loop_dynamic_next") &&
                 FIND(end_loop, "GOMP_loop_end_nowait") &&
                 FIND(thread_number, "omp_get_thread_num") &&
                 FIND(thread_count, "omp_get_num_threads")
             ? t
             : NULL;
}
