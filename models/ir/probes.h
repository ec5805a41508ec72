/* What a counting program holds, and what it leaves for `perfmodel record`.  The plugin, the
   runtime and the tool of one build agree on this; it is no stored format.

   Each function has a constant plan, which lists its probes.  For each thread and each place that
   it is called from, it has a context: a block of words, with rings before it. */
#ifndef PM_IR_PROBES_H
#define PM_IR_PROBES_H

#include <stdint.h>

/* Names the folder for the dumps.  The file in it is removed by a process that cannot write. */
#define PM_SPOOL_VARIABLE "PERFMODEL_RECORD"
#define PM_SPOOL_SENTINEL "/sentinel"

/* The index of a probe is that of a block, a loop or a statement of the skeleton. */
typedef enum pm_probe_kind {
  PM_PROBE_CALLS,
  PM_PROBE_RUNS,     /* block */
  PM_PROBE_TESTS,    /* block: its calls have returned, and it has come to its test */
  PM_PROBE_TRUE,     /* block: it has taken the second of its two ways */
  PM_PROBE_EDGE,     /* block: it has led to the block `other` */
  PM_PROBE_ENTRIES,  /* loop */
  PM_PROBE_PASSES,   /* loop: runs of its header */
  PM_PROBE_SQUARES,  /* loop: the sum of the squared passes of each entry */
  PM_PROBE_MOST,     /* loop: the most passes of one entry */
  PM_PROBE_CHANGES,  /* loop: entries with other passes than the one before */
  PM_PROBE_FALLBACK, /* loop: passes of the version for arrays that overlap */
  PM_PROBE_ARGUMENT, /* statement: the sum of the argument `other` of a call, a size */
  PM_PROBE_ONES,     /* statement: the bits that any of its values has had set */
  PM_PROBE_ZEROS,    /* likewise, clear */
  /* These count their events, and have a ring that starts `other` bytes before the words. */
  PM_PROBE_OUTCOMES,  /* block: bytes, 1 + whether its test has held */
  PM_PROBE_ADDRESSES, /* statement: the low 32 bits of each */
  PM_PROBE_CELL,      /* statement: a call, whose words are a pm_cell */
  PM_PROBE_KINDS
} pm_probe_kind;

/* A ring has several bursts, each with the last events of some calls.  0 marks an unused place. */
enum { PM_BURSTS = 4, PM_BURST_OUTCOMES = 4096, PM_BURST_ADDRESSES = 16384 };
/* A ring with fewer events is not dumped. */
enum { PM_LEAST_EVENTS = 256 };

typedef struct pm_probe {
  uint32_t kind, index;
  uint32_t word; /* its position in the context */
  uint32_t other;
} pm_probe;

/* The probes follow it. */
typedef struct pm_plan_head {
  uint64_t id; /* pm_skeleton_id; a call site is this plus its statement */
  uint32_t probes, words;
  uint64_t ring_bytes;
} pm_plan_head;

/* A caller points a thread-local variable to the cell of its call.  A callee that finds its own
   plan there has its context at once, and otherwise asks the runtime. */
typedef struct pm_cell {
  const void *plan;
  uint64_t *words;
  uint64_t site;
  const void *filler; /* the executable or library that has set the first two */
} pm_cell;

/* A dump is of one executable or library in one process: this head, the process's memory map as
   text up to a NUL, the contexts, and a context head with only PM_DUMP_MARK as its site. */
#define PM_DUMP_MARK UINT64_C(0x31706d75642d6d70)
typedef struct pm_dump_head {
  uint64_t mark;
  uint64_t address; /* of some of its code */
  uint64_t ranks;   /* that MPI's launcher has started, or 0 */
  uint64_t forked;
} pm_dump_head;

/* The plan and the words follow it, and then pm_burst_bytes of each burst of each ring. */
typedef struct pm_context_head {
  uint64_t site;   /* 0 if it is not known */
  uint64_t thread; /* from 1 */
} pm_context_head;

static inline uint64_t pm_event_bytes(uint32_t kind) {
  return kind == PM_PROBE_OUTCOMES ? 1 : kind == PM_PROBE_ADDRESSES ? sizeof(uint32_t) : 0;
}

static inline uint64_t pm_burst_events(uint32_t kind) {
  return kind == PM_PROBE_OUTCOMES ? PM_BURST_OUTCOMES : PM_BURST_ADDRESSES;
}

/* Returns the bytes that are dumped of a burst of a probe of KIND that has counted EVENTS. */
static inline uint64_t pm_burst_bytes(uint32_t kind, uint64_t events) {
  uint64_t most = pm_burst_events(kind);
  return events < PM_LEAST_EVENTS ? 0 : pm_event_bytes(kind) * (events < most ? events : most);
}

#endif
