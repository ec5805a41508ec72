/* Times page faults, the start of processes and threads, and GCC's OpenMP library.  That is loaded
   only here, since it reads the environment and may bind the process as it starts.

   Each is timed in several rounds.  What one thread does alone is timed by that thread's own clock,
   which stops while other programs run, and gets the lower quartile, since a guest's faults depend
   on which pages the host has at hand.  The rest gets its least time. */
#include "tool/calibrate/calibration.h"
#include "tool/calibrate/topology.h"

#include "base/file.h"

#include <dlfcn.h>
#include <pthread.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { FRESH_BYTES = 64 << 20, SMALL_MAPPING = 256 << 10, REPEATS = 200 };
enum { BARRIERS = 50, STARTS = 5, LEAST_ROUNDS = 3 };

#define HUGE_PAGES "/sys/kernel/mm/transparent_hugepage/"

typedef struct bench {
  pm_arena *arena;
  const pm_indices *cpus;
  double pages; /* in FRESH_BYTES */
  void (*parallel)(void (*body)(void *), void *data, unsigned threads, unsigned flags);
  void (*barrier)(void);
  int (*thread_number)(void), (*thread_count)(void);
  char *fresh;
  double barrier_seconds;
  pm_numbers samples[PM_TIMED_KINDS];
} bench;

static double now_for(pm_timed_kind kind) {
  struct timespec time;
  clock_gettime(kind < PM_TIMED_ALONE ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC_RAW, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Notes the time since *START for each of its UNITS, and starts again. */
static void lap(bench *b, pm_timed_kind kind, double *start, double units) {
  *PM_PUSH(b->arena, b->samples[kind]) = (now_for(kind) - *start) / units;
  *start = now_for(kind);
}

/* Returns NULL if there is no such memory. */
static char *map_fresh(size_t bytes, int advice) {
  char *fresh = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (fresh != MAP_FAILED && advice != MADV_NORMAL)
    madvise(fresh, bytes, advice);
  return fresh == MAP_FAILED ? NULL : fresh;
}

/* With ordinary stores, as a program's loop has; memset may bypass the caches. */
static void write_lines(char *start, size_t bytes) {
  for (volatile char *at = start; at < start + bytes; at += PM_SWEEP_UNIT)
    *at = 1;
}

static void time_writes(bench *b) {
  char *fresh = map_fresh(FRESH_BYTES, MADV_NOHUGEPAGE);
  if (!fresh)
    return;
  double start = now_for(PM_TIMED_FIRST_WRITE);
  write_lines(fresh, FRESH_BYTES);
  lap(b, PM_TIMED_FIRST_WRITE, &start, b->pages);
  write_lines(fresh, FRESH_BYTES);
  lap(b, PM_TIMED_SECOND_WRITE, &start, b->pages);
  munmap(fresh, FRESH_BYTES);
  lap(b, PM_TIMED_RELEASE, &start, b->pages);
}

/* Reads, or else writes, a byte of each page of a mapping with ADVICE. */
static void time_touches(bench *b, pm_timed_kind kind, int advice, double units) {
  char *fresh = map_fresh(FRESH_BYTES, advice);
  if (!fresh)
    return;
  double start = now_for(kind);
  size_t page = (size_t)(FRESH_BYTES / b->pages);
  for (volatile char *at = fresh; at < fresh + FRESH_BYTES; at += page)
    kind == PM_TIMED_FIRST_READ ? (void)*at : (void)(*at = 1);
  lap(b, kind, &start, units);
  munmap(fresh, FRESH_BYTES);
}

static void time_mapping(bench *b) {
  double start = now_for(PM_TIMED_MAPPING);
  for (int i = 0; i < REPEATS; i++) {
    char *fresh = map_fresh(SMALL_MAPPING, MADV_NORMAL);
    if (!fresh)
      return;
    munmap(fresh, SMALL_MAPPING);
  }
  lap(b, PM_TIMED_MAPPING, &start, 2 * REPEATS);
}

static void *end_at_once(void *context) {
  return context;
}

static void time_starts(bench *b) {
  char name[] = "true";
  pid_t child;
  double start = pm_now();
  if (posix_spawnp(&child, name, NULL, NULL, (char *[]){name, NULL}, environ) == 0 &&
      waitpid(child, NULL, 0) == child)
    lap(b, PM_TIMED_PROCESS, &start, 1);
  pthread_t thread;
  start = pm_now();
  if (pthread_create(&thread, NULL, end_at_once, NULL) == 0 && pthread_join(thread, NULL) == 0)
    lap(b, PM_TIMED_THREAD, &start, 1);
}

/* ---- The bodies of parallel regions ---- */

static void idle(void *context) {
  (void)context;
}

static void meet(void *context) {
  bench *b = context;
  pm_bind_to(b->cpus->at[b->thread_number()]);
  b->barrier();
  double start = pm_now();
  for (int i = 0; i < BARRIERS; i++)
    b->barrier();
  if (b->thread_number() == 0)
    b->barrier_seconds = b->thread_count() > 1 ? (pm_now() - start) / BARRIERS : 0;
}

static void write_share(void *context) {
  const bench *b = context;
  size_t share = FRESH_BYTES / (size_t)b->thread_count();
  write_lines(b->fresh + (size_t)b->thread_number() * share, share);
}

static void time_teams(bench *b) {
  double start = now_for(PM_TIMED_REGION);
  for (int i = 0; i < REPEATS; i++)
    b->parallel(idle, b, 1, 0);
  lap(b, PM_TIMED_REGION, &start, REPEATS);
  if (b->cpus->count < 2)
    return;
  b->parallel(meet, b, 2, 0);
  *PM_PUSH(b->arena, b->samples[PM_TIMED_PAIR_BARRIER]) = b->barrier_seconds;
  b->parallel(meet, b, b->cpus->count, 0);
  *PM_PUSH(b->arena, b->samples[PM_TIMED_TEAM_BARRIER]) = b->barrier_seconds;
  b->fresh = b->barrier_seconds > 0 ? map_fresh(FRESH_BYTES, MADV_NOHUGEPAGE) : NULL;
  if (!b->fresh)
    return;
  start = pm_now();
  b->parallel(write_share, b, b->cpus->count, 0);
  lap(b, PM_TIMED_TEAM_WRITE, &start, b->pages);
  munmap(b->fresh, FRESH_BYTES);
}

static bool load_openmp(bench *b) {
  void *library = dlopen("libgomp.so.1", RTLD_NOW);
  return library && (*(void **)&b->parallel = dlsym(library, "GOMP_parallel")) &&
         (*(void **)&b->barrier = dlsym(library, "GOMP_barrier")) &&
         (*(void **)&b->thread_number = dlsym(library, "omp_get_thread_num")) &&
         (*(void **)&b->thread_count = dlsym(library, "omp_get_num_threads"));
}

static const char *text_of(pm_arena *arena, const char *path) {
  pm_text text = {.arena = arena};
  pm_read_file(path, &text, &(pm_error){{0}});
  return pm_text_string(&text);
}

pm_system_timings pm_measure_system(pm_arena *arena, const pm_indices *cpus, double seconds) {
  bench b = {.arena = arena, .cpus = cpus, .pages = FRESH_BYTES / (double)sysconf(_SC_PAGESIZE)};
  pm_system_timings timings = {0};
  const char *policy = text_of(arena, HUGE_PAGES "enabled");
  if (strstr(policy, "[always]"))
    pm_scan_number(text_of(arena, HUGE_PAGES "hpage_pmd_size"), &timings.huge_page_bytes);
  timings.threads = load_openmp(&b) ? cpus->count : 0;
  double end = pm_now() + seconds;
  for (int round = 0; round < LEAST_ROUNDS || pm_now() < end; round++) {
    time_writes(&b);
    time_touches(&b, PM_TIMED_FIRST_READ, MADV_NOHUGEPAGE, b.pages);
    if (timings.huge_page_bytes > 0 && timings.huge_page_bytes * 8 <= FRESH_BYTES)
      time_touches(&b, PM_TIMED_HUGE_BYTE, MADV_NORMAL, FRESH_BYTES);
    time_mapping(&b);
    for (int i = 0; i < STARTS; i++)
      time_starts(&b);
  }
  /* Apart from the rest, which threads that spin would disturb. */
  end = pm_now() + seconds / 2;
  for (int round = 0; timings.threads > 0 && (round < LEAST_ROUNDS || pm_now() < end); round++)
    time_teams(&b);
  for (int kind = 0; kind < PM_TIMED_KINDS; kind++)
    timings.seconds[kind] =
        b.samples[kind].count ? pm_quantile(&b.samples[kind], kind < PM_TIMED_ALONE ? 0.25 : 0) : 0;
  return timings;
}
