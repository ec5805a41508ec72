/* The runtime of a counting program.  The plugin appends its assembly to each unit, as a COMDAT
   group, so each executable or library has one copy.  Even its private names have a prefix, since
   they meet the unit's.

   Threads count in contexts of their own, which the next new thread takes over once they end.
   Under `perfmodel record`, a process makes an empty file as it starts to count, and fills that as
   it exits; so one that has crashed is known by its file.  A forked child starts from zero. */
#include "ir/probes.h"
#include "runtime/system.h"

#include <stdbool.h>
#include <stddef.h>

#define PM_SHARED __attribute__((weak, visibility("default")))
#define PM_ENTRY __attribute__((weak, visibility("hidden")))

enum {
  BUCKETS = 4096,
  CHUNK_BYTES = 64 << 20,
  PAGE_BYTES = 1 << 16, /* the largest that there is */
  /* Contexts start at different places in a page, or their words would share a set of a cache. */
  STAGGER_BYTES = 4096,
  STAGGER_STEP = 11 * 64,
  BUFFER_BYTES = 1 << 16,
  PATH_BYTES = 4096,
  NAME_BYTES = 18,
  MAX_RENEWALS = 1 << 12,
};

/* A plan is a string constant, which has no alignment. */
typedef struct __attribute__((packed, may_alias)) plan {
  pm_plan_head head;
  pm_probe probes[];
} plan;

typedef struct context {
  struct context *in_bucket, *older;
  const plan *plan;
  uint64_t site;
  uint64_t *words;
  char *pages; /* that hold its rings and words; NULL if it has no rings */
} context;

/* A cell of another library that points into this one, which may be unloaded first. */
typedef struct loan {
  struct loan *older;
  pm_cell *cell;
} loan;

typedef struct region {
  char *next;
  size_t left;
} region;

typedef struct thread {
  struct thread *older;
  int taken;
  region small, rings;
  context *newest, *buckets[BUCKETS];
  loan *loans;
  uint32_t contexts, renewals;
} thread;

/* An executable or library. */
typedef struct module {
  struct module *older;
  void (*dump)(void);
} module;

char *secure_getenv(const char *name);
int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void));
__attribute__((weak)) int pthread_key_create(unsigned *key, void (*destructor)(void *));
__attribute__((weak)) int pthread_key_delete(unsigned key);
__attribute__((weak)) int pthread_setspecific(unsigned key, const void *value);

/* All modules that can see each other share these. */
PM_SHARED pm_cell pm_runtime_no_cell;
PM_SHARED __thread pm_cell *pm_runtime_cell = &pm_runtime_no_cell;
PM_SHARED module *pm_runtime_modules;

static __thread thread *pm_runtime_thread;
static struct {
  module module;
  thread *threads;
  int started, announced;
  bool forked, has_key, ended;
  unsigned key;
  long process;
  uint64_t ranks;
  size_t folder_bytes; /* of `path`; 0 outside `perfmodel record` */
  char path[PATH_BYTES];
  /* The dump that is being written. */
  int dumping;
  long file;
  bool failed;
  size_t buffered;
  char buffer[BUFFER_BYTES];
} pm_runtime;

/* ---- Memory ---- */

static void *pm_runtime_map(size_t bytes) {
  long address = pm_runtime_call(PM_MMAP, 0, (long)bytes, PM_READ_WRITE, PM_PRIVATE_MEMORY);
  if (address < 0) {
    static const char message[] = "perfmodel: there is no memory left to count in\n";
    pm_runtime_call(PM_WRITE, 2, (long)message, sizeof message - 1, 0);
    __builtin_trap();
  }
  pm_runtime_call(PM_MADVISE, address, (long)bytes, PM_SMALL_PAGES, 0);
  return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static void *pm_runtime_take(region *from, size_t bytes) {
  if (bytes > from->left) {
    from->left = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
    from->next = pm_runtime_map(from->left);
  }
  from->left -= bytes;
  return from->next + from->left;
}

/* ---- The dump ---- */

/* Returns the path of the file NAME in the folder, in ROOM. */
static char *pm_runtime_path(char *room, const char *name) {
  size_t at = 0;
  for (; at < pm_runtime.folder_bytes; at++)
    room[at] = pm_runtime.path[at];
  while ((room[at++] = *name++))
    continue;
  return room;
}

static void pm_runtime_give_up(void) {
  pm_runtime_call(PM_UNLINKAT, PM_HERE, (long)pm_runtime_path(pm_runtime.buffer, PM_SPOOL_SENTINEL),
                  0, 0);
}

static long pm_runtime_open(void) {
  long file = pm_runtime_call(PM_OPENAT, PM_HERE, (long)pm_runtime.path, PM_FOR_WRITING, 0600);
  if (file < 0)
    pm_runtime_give_up();
  return file;
}

static void pm_runtime_announce(void) {
  if (!pm_runtime.folder_bytes || __atomic_exchange_n(&pm_runtime.announced, 1, __ATOMIC_ACQ_REL))
    return;
  char name[NAME_BYTES] = "/";
  uint64_t bits = 0;
  pm_runtime_call(PM_GETRANDOM, (long)&bits, sizeof bits, 0, 0);
  bits ^= (uint64_t)pm_runtime.process << 40 ^ (uintptr_t)&pm_runtime;
  for (int i = 1; i < NAME_BYTES - 1; i++, bits >>= 4)
    name[i] = (char)('a' + (bits & 15));
  pm_runtime_path(pm_runtime.path, name);
  pm_runtime_call(PM_CLOSE, pm_runtime_open(), 0, 0, 0);
}

static void pm_runtime_flush(void) {
  for (size_t done = 0; done < pm_runtime.buffered && !pm_runtime.failed;) {
    long written = pm_runtime_call(PM_WRITE, pm_runtime.file, (long)(pm_runtime.buffer + done),
                                   (long)(pm_runtime.buffered - done), 0);
    pm_runtime.failed = written <= 0 && written != PM_INTERRUPTED;
    done += written > 0 ? (size_t)written : 0;
  }
  pm_runtime.buffered = 0;
}

static void pm_runtime_put(const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it cannot follow bytes of words */
    pm_runtime.buffer[pm_runtime.buffered++] = ((const char *)bytes)[i];
    if (pm_runtime.buffered == BUFFER_BYTES)
      pm_runtime_flush();
  }
}

static void pm_runtime_put_map(void) {
  char some[512];
  long map = pm_runtime_call(PM_OPENAT, PM_HERE, (long)"/proc/self/maps", PM_FOR_READING, 0);
  for (long size; (size = pm_runtime_call(PM_READ, map, (long)some, sizeof some, 0)) > 0;)
    pm_runtime_put(some, (size_t)size);
  pm_runtime_call(PM_CLOSE, map, 0, 0, 0);
  pm_runtime_put("", 1);
}

/* Other threads may still be counting, so each word is read once. */
static void pm_runtime_put_context(const context *own, uint64_t thread_number, region *room) {
  const plan *layout = own->plan;
  size_t bytes = layout->head.words * sizeof(uint64_t);
  uint64_t *words = pm_runtime_take(room, bytes);
  for (uint32_t i = 0; i < layout->head.words; i++)
    words[i] = __atomic_load_n(&own->words[i], __ATOMIC_RELAXED);
  pm_runtime_put(&(pm_context_head){own->site, thread_number}, sizeof(pm_context_head));
  pm_runtime_put(layout, sizeof *layout + layout->head.probes * sizeof(pm_probe));
  pm_runtime_put(words, bytes);
  for (uint32_t i = 0; i < layout->head.probes; i++) {
    pm_probe probe = layout->probes[i];
    size_t burst_bytes = pm_event_bytes(probe.kind) * pm_burst_events(probe.kind);
    for (size_t burst = 0; burst_bytes && burst < PM_BURSTS; burst++)
      pm_runtime_put((const char *)own->words - probe.other + burst * burst_bytes,
                     pm_burst_bytes(probe.kind, words[probe.word]));
  }
  room->left += bytes;
}

/* The child of a vfork shares this memory, and is no process that counts. */
static void pm_runtime_dump(void) {
  if (!pm_runtime.folder_bytes || pm_runtime.process != pm_runtime_call(PM_GETPID, 0, 0, 0, 0) ||
      __atomic_exchange_n(&pm_runtime.dumping, 1, __ATOMIC_ACQ_REL))
    return;
  pm_runtime_announce();
  pm_runtime.file = pm_runtime_open();
  pm_runtime.failed = pm_runtime.file < 0;
  pm_runtime_put(&(pm_dump_head){PM_DUMP_MARK, (uintptr_t)pm_runtime_dump, pm_runtime.ranks,
                                 pm_runtime.forked},
                 sizeof(pm_dump_head));
  pm_runtime_put_map();
  region room = {0};
  uint64_t number = 0;
  for (const thread *each = pm_runtime.threads; each; each = each->older) {
    number++;
    for (const context *own = each->newest; own; own = own->older)
      pm_runtime_put_context(own, number, &room);
  }
  pm_runtime_put(&(pm_context_head){PM_DUMP_MARK, 0}, sizeof(pm_context_head));
  pm_runtime_flush();
  if (pm_runtime_call(PM_CLOSE, pm_runtime.file, 0, 0, 0) < 0 || pm_runtime.failed)
    pm_runtime_give_up();
  __atomic_store_n(&pm_runtime.dumping, 0, __ATOMIC_RELEASE);
}

/* Comes before a call of _exit or exec, which run no destructors. */
PM_ENTRY void pm_runtime_leave(void);
void pm_runtime_leave(void) {
  for (const module *each = pm_runtime_modules; each; each = each->older)
    each->dump();
}

/* Runs after the program's own destructors. */
__attribute__((destructor(101))) static void pm_runtime_end(void) {
  if (!pm_runtime.started)
    return;
  pm_runtime_dump();
  pm_runtime.ended = true;
  if (pm_runtime.has_key)
    pthread_key_delete(pm_runtime.key);
  for (module **link = &pm_runtime_modules; *link; link = &(*link)->older)
    if (*link == &pm_runtime.module) {
      *link = pm_runtime.module.older;
      break;
    }
  for (const thread *each = pm_runtime.threads; each; each = each->older)
    for (const loan *own = each->loans; own; own = own->older)
      own->cell->plan = own->cell->filler = NULL;
}

/* ---- Contexts ---- */

static void pm_runtime_name_cells(const context *own) {
  for (uint32_t i = 0; i < own->plan->head.probes; i++) {
    pm_probe probe = own->plan->probes[i];
    if (probe.kind == PM_PROBE_CELL)
      ((pm_cell *)&own->words[probe.word])->site = own->plan->head.id + probe.index;
  }
}

/* Returns the bytes of a context with rings: whole pages, with room to stagger it. */
static size_t pm_runtime_extent(const plan *layout) {
  size_t bytes = STAGGER_BYTES + layout->head.ring_bytes + layout->head.words * sizeof(uint64_t);
  return (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

static void pm_runtime_forked(void) {
  pm_runtime.process = pm_runtime_call(PM_GETPID, 0, 0, 0, 0);
  pm_runtime.forked = true;
  pm_runtime.announced = pm_runtime.dumping = 0;
  pm_runtime.buffered = 0;
  for (thread *each = pm_runtime.threads; each; each = each->older) {
    each->taken = each == pm_runtime_thread;
    for (const context *own = each->newest; own; own = own->older) {
      if (own->pages)
        pm_runtime_call(PM_MADVISE, (long)own->pages, (long)pm_runtime_extent(own->plan), PM_FORGET,
                        0);
      for (uint32_t i = 0; i < own->plan->head.words; i++)
        own->words[i] = 0;
      pm_runtime_name_cells(own);
    }
  }
}

/* The cells may lead to contexts of another module, which another new thread may take over. */
static void pm_runtime_release(void *ended) {
  thread *own = ended;
  pm_runtime_thread = NULL;
  pm_runtime_cell = &pm_runtime_no_cell;
  if (pm_runtime_modules && pm_runtime_modules->older)
    for (const context *each = own->newest; each; each = each->older)
      for (uint32_t i = 0; i < each->plan->head.probes; i++)
        if (each->plan->probes[i].kind == PM_PROBE_CELL)
          ((pm_cell *)&each->words[each->plan->probes[i].word])->plan = NULL;
  __atomic_store_n(&own->taken, 0, __ATOMIC_RELEASE);
}

static void pm_runtime_start(void) {
  const char *folder = secure_getenv(PM_SPOOL_VARIABLE);
  const char *ranks = secure_getenv("OMPI_COMM_WORLD_SIZE");
  ranks = ranks ? ranks : secure_getenv("PMI_SIZE");
  for (; ranks && *ranks >= '0' && *ranks <= '9'; ranks++)
    pm_runtime.ranks = 10 * pm_runtime.ranks + (uint64_t)(*ranks - '0');
  size_t bytes = 0;
  for (; folder && folder[bytes] && bytes < PATH_BYTES - NAME_BYTES; bytes++)
    pm_runtime.path[bytes] = folder[bytes];
  pm_runtime.process = pm_runtime_call(PM_GETPID, 0, 0, 0, 0);
  __atomic_store_n(&pm_runtime.folder_bytes, bytes, __ATOMIC_RELEASE);
  pm_runtime.has_key = pthread_key_create && pthread_key_delete &&
                       pthread_key_create(&pm_runtime.key, pm_runtime_release) == 0;
  pthread_atfork(NULL, NULL, pm_runtime_forked);
  pm_runtime.module.dump = pm_runtime_dump;
  while (!__atomic_compare_exchange_n(&pm_runtime_modules, &pm_runtime.module.older,
                                      &pm_runtime.module, true, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    continue;
}

/* What this calls may lead back here, as the program's own malloc does. */
static thread *pm_runtime_adopt(void) {
  thread *own = __atomic_load_n(&pm_runtime.threads, __ATOMIC_ACQUIRE);
  while (own && __atomic_exchange_n(&own->taken, 1, __ATOMIC_ACQ_REL))
    own = own->older;
  if (!own) {
    own = pm_runtime_map(sizeof *own);
    own->taken = 1;
    while (!__atomic_compare_exchange_n(&pm_runtime.threads, &own->older, own, true,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
      continue;
  }
  pm_runtime_thread = own;
  if (!__atomic_exchange_n(&pm_runtime.started, 1, __ATOMIC_ACQ_REL))
    pm_runtime_start();
  if (pthread_setspecific && pm_runtime.has_key && !pm_runtime.ended)
    pthread_setspecific(pm_runtime.key, own);
  return own;
}

/* Blocks the SIGNALS, and returns those that were.  A handler may be a function that counts. */
static uint64_t pm_runtime_block(uint64_t signals) {
  uint64_t before = 0;
  pm_runtime_call(PM_SIGPROCMASK, PM_SET_MASK, (long)&signals, (long)&before, sizeof signals);
  return before;
}

static context *pm_runtime_new_context(thread *own, context **bucket, const plan *layout,
                                       uint64_t site) {
  uint64_t blocked = pm_runtime_block(UINT64_MAX);
  context *made = pm_runtime_take(&own->small, sizeof *made);
  size_t ring_bytes = layout->head.ring_bytes;
  char *pages = ring_bytes ? pm_runtime_take(&own->rings, pm_runtime_extent(layout)) : NULL;
  char *words = pages
                    ? pages + ring_bytes + (uint64_t)own->contexts++ * STAGGER_STEP % STAGGER_BYTES
                    : pm_runtime_take(&own->small, layout->head.words * sizeof(uint64_t));
  *made = (context){*bucket, own->newest, layout, site, (uint64_t *)words, pages};
  pm_runtime_name_cells(made);
  __atomic_store_n(&own->newest, made, __ATOMIC_RELEASE);
  *bucket = made;
  pm_runtime_block(blocked);
  return made;
}

/* Returns whether this module may fill CELL.  Modules that take turns at one borrow it anew each
   time, so those loans have a cap. */
static bool pm_runtime_borrow(thread *own, pm_cell *cell) {
  if (cell->filler == &pm_runtime)
    return true;
  if (cell->filler && own->renewals == MAX_RENEWALS)
    return false;
  uint64_t blocked = pm_runtime_block(UINT64_MAX);
  loan *made = pm_runtime_take(&own->small, sizeof *made);
  *made = (loan){own->loans, cell};
  own->loans = made;
  own->renewals += cell->filler != NULL;
  pm_runtime_block(blocked);
  return true;
}

/* Returns the words of the function with this LAYOUT, for the call that is being made. */
PM_ENTRY uint64_t *pm_runtime_enter(const plan *layout);
uint64_t *pm_runtime_enter(const plan *layout) {
  pm_cell *cell = pm_runtime_cell;
  pm_runtime_cell = &pm_runtime_no_cell; /* a signal's handler must not find it half filled */
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  thread *own = pm_runtime_thread ? pm_runtime_thread : pm_runtime_adopt();
  if (!pm_runtime.announced)
    pm_runtime_announce();
  uint64_t site = cell->site;
  context **bucket = &own->buckets[(layout->head.id ^ site ^ site >> 32) % BUCKETS];
  const context *found = *bucket;
  while (found && (found->plan != layout || found->site != site))
    found = found->in_bucket;
  if (!found)
    found = pm_runtime_new_context(own, bucket, layout, site);
  if (site && !pm_runtime.ended && pm_runtime_borrow(own, cell))
    *cell = (pm_cell){layout, found->words, site, &pm_runtime};
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  pm_runtime_cell = cell;
  return found->words;
}
