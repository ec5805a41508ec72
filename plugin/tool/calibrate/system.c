/* Times page faults, and the start of processes and threads.

   Each is timed in several rounds.  What one thread does alone is timed by that thread's own clock,
   which stops while other programs run, and gets the lower quartile, since a guest's faults depend
   on which pages the host has at hand.  What two threads do to one line gets the median, since it
   is quickest if they do not meet.  The rest gets its least time.  Teams are timed all through a
   calibration, as a host moves a guest's idle core to another chiplet, 4 times as far away. */
#include "tool/calibrate/bench.h"

#include "base/file.h"

#include <pthread.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SMALL_MAPPING = 256 << 10, REPEATS = 200, STARTS = 5, LEAST_ROUNDS = 3 };

#define HUGE_PAGES "/sys/kernel/mm/transparent_hugepage/"

double pm_now_for(pm_timed_kind kind) {
  struct timespec time;
  clock_gettime(kind < PM_TIMED_ALONE ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC_RAW, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void pm_lap(pm_bench *b, pm_timed_kind kind, double *start, double units) {
  *PM_PUSH(b->arena, b->samples[kind]) = (pm_now_for(kind) - *start) / units;
  *start = pm_now_for(kind);
}

char *pm_map_fresh(size_t bytes, int advice) {
  char *fresh = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (fresh != MAP_FAILED && advice != MADV_NORMAL)
    madvise(fresh, bytes, advice);
  return fresh == MAP_FAILED ? NULL : fresh;
}

/* With ordinary stores, as a program's loop has; memset may bypass the caches. */
void pm_touch_lines(char *start, size_t bytes) {
  for (volatile char *at = start; at < start + bytes; at += PM_SWEEP_UNIT)
    *at = 1;
}

static void time_writes(pm_bench *b) {
  char *fresh = pm_map_fresh(PM_FRESH_BYTES, MADV_NOHUGEPAGE);
  if (!fresh)
    return;
  double start = pm_now_for(PM_TIMED_FIRST_WRITE);
  pm_touch_lines(fresh, PM_FRESH_BYTES);
  pm_lap(b, PM_TIMED_FIRST_WRITE, &start, b->pages);
  pm_touch_lines(fresh, PM_FRESH_BYTES);
  pm_lap(b, PM_TIMED_SECOND_WRITE, &start, b->pages);
  munmap(fresh, PM_FRESH_BYTES);
  pm_lap(b, PM_TIMED_RELEASE, &start, b->pages);
}

/* Reads, or else writes, a byte of each page of a mapping with ADVICE. */
static void time_touches(pm_bench *b, pm_timed_kind kind, int advice, double units) {
  char *fresh = pm_map_fresh(PM_FRESH_BYTES, advice);
  if (!fresh)
    return;
  double start = pm_now_for(kind);
  size_t page = (size_t)(PM_FRESH_BYTES / b->pages);
  for (volatile char *at = fresh; at < fresh + PM_FRESH_BYTES; at += page)
    kind == PM_TIMED_FIRST_READ ? (void)*at : (void)(*at = 1);
  pm_lap(b, kind, &start, units);
  munmap(fresh, PM_FRESH_BYTES);
}

static void time_mapping(pm_bench *b) {
  double start = pm_now_for(PM_TIMED_MAPPING);
  for (int i = 0; i < REPEATS; i++) {
    char *fresh = pm_map_fresh(SMALL_MAPPING, MADV_NORMAL);
    if (!fresh)
      return;
    munmap(fresh, SMALL_MAPPING);
  }
  pm_lap(b, PM_TIMED_MAPPING, &start, 2 * REPEATS);
}

static void *end_at_once(void *context) {
  return context;
}

static void time_starts(pm_bench *b) {
  char name[] = "true";
  pid_t child;
  double start = pm_now();
  if (posix_spawnp(&child, name, NULL, NULL, (char *[]){name, NULL}, environ) == 0 &&
      waitpid(child, NULL, 0) == child)
    pm_lap(b, PM_TIMED_PROCESS, &start, 1);
  pthread_t thread;
  start = pm_now();
  if (pthread_create(&thread, NULL, end_at_once, NULL) == 0 && pthread_join(thread, NULL) == 0)
    pm_lap(b, PM_TIMED_THREAD, &start, 1);
}

static const char *text_of(pm_arena *arena, const char *path) {
  pm_text text = {.arena = arena};
  pm_read_file(path, &text, &(pm_error){{0}});
  return pm_text_string(&text);
}

pm_bench *pm_time_system(pm_arena *arena, const pm_indices *cpus, double seconds) {
  pm_bench *b = PM_NEW(arena, pm_bench, 1);
  *b = (pm_bench){.arena = arena, .pages = PM_FRESH_BYTES / (double)sysconf(_SC_PAGESIZE)};
  pm_system_timings *timings = &b->timings;
  const char *mode = text_of(arena, HUGE_PAGES "enabled");
  double huge_bytes = 0; /* if they can be had */
  if (strstr(mode, "[always]") || strstr(mode, "[madvise]"))
    pm_scan_number(text_of(arena, HUGE_PAGES "hpage_pmd_size"), &huge_bytes);
  timings->huge_page_bytes = strstr(mode, "[always]") ? huge_bytes : 0;
  b->team = pm_open_team(b, cpus);
  timings->threads = b->team ? cpus->count : 0;
  double end = pm_now() + seconds;
  for (int round = 0; round < LEAST_ROUNDS || pm_now() < end; round++) {
    time_writes(b);
    time_touches(b, PM_TIMED_FIRST_READ, MADV_NOHUGEPAGE, b->pages);
    if (huge_bytes > 0 && huge_bytes * 8 <= PM_FRESH_BYTES)
      time_touches(b, PM_TIMED_HUGE_BYTE, MADV_HUGEPAGE, PM_FRESH_BYTES);
    time_mapping(b);
    for (int i = 0; i < STARTS; i++)
      time_starts(b);
  }
  pm_time_teams(b, 0);
  return b;
}

void pm_time_teams(pm_bench *b, double seconds) {
  double end = pm_now() + seconds;
  for (int round = 0; b->team && (!round || pm_now() < end); round++)
    pm_time_team(b->team);
}

pm_system_timings pm_system_timings_of(pm_bench *b) {
  for (int kind = 0; kind < PM_TIMED_KINDS; kind++) {
    double share = kind < PM_TIMED_ALONE ? 0.25 : kind < PM_TIMED_CONTENDED ? 0 : 0.5;
    if (b->samples[kind].count)
      b->timings.seconds[kind] = pm_quantile(&b->samples[kind], share);
  }
  return b->timings;
}
