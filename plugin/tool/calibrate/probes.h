/* The loops that calibration times.  They are assembly, so that they are the same whatever builds
   the tool; probes_x86.c and probes_aarch64.c each define all of this for one ISA. */
#ifndef PM_TOOL_CALIBRATE_PROBES_H
#define PM_TOOL_CALIBRATE_PROBES_H

#include "calibration/timings.h"

enum {
  PM_PROBE_OPERATIONS = 96, /* in one call of a core probe */
  PM_PROBE_STREAMS = 4,
  PM_PROBE_STEP_BYTES = 128, /* of each stream, in one pass of a stream probe */
};

/* What a core probe reads and writes.  The offsets are known to the assembly. */
typedef struct pm_probe_data {
  _Alignas(4096) double near_one[2]; /* with a full mantissa, so that no divider takes a shortcut */
  uint64_t count;                    /* of the inner loop's passes, or of the outcomes */
  const uint8_t *outcomes;
  _Alignas(256) char bytes[4096]; /* beyond the end of the page */
} pm_probe_data;

/* Runs CALLS times on the pm_probe_data at DATA. */
typedef void pm_probe(void *data, uint64_t calls);

typedef struct pm_class_probe {
  uint32_t kind;                /* below PM_TIMED_CLASSES */
  pm_probe *latency, *interval; /* the second may be NULL */
  pm_class helper; /* of an instruction that each link of the chain also has, or PM_CLASS_COUNT */
} pm_class_probe;

/* Sweeps BYTES, a multiple of PM_PROBE_STEP_BYTES, of each array: first those that it only reads,
   then those that it only writes, then those that it updates. */
typedef struct pm_stream_probe {
  void (*sweep)(char *const arrays[PM_PROBE_STREAMS], uint64_t bytes);
  uint32_t reads, writes, updates;
  uint32_t access_bytes;
} pm_stream_probe;

typedef struct pm_probes {
  const pm_class_probe *classes;
  uint32_t class_count;
  pm_probe *core[PM_CORE_PROBES]; /* NULL for one that the ISA lacks */
  uint32_t widest_bytes;
  double widest_flops;            /* of one instruction of the arithmetic probe */
  const pm_stream_probe *streams; /* the first reads one array, with wide accesses */
  uint32_t stream_count;
} pm_probes;

/* Returns the probes that this host can run. */
pm_probes pm_host_probes(void);

/* Loads from COUNT addresses, STRIDE bytes apart. */
void pm_probe_walk(const char *start, uint64_t stride, uint64_t count);
/* Likewise, and stores each value back. */
void pm_probe_updating_walk(char *start, uint64_t stride, uint64_t count);
/* Follows COUNT pointers, and returns the last. */
void *pm_probe_chase(void *start, uint64_t count);
/* Reads two arrays and writes a third, with ROUNDS of a chain of multiplications for each 64 bytes
 * of one. */
void pm_probe_busy_sweep(char *const arrays[PM_PROBE_STREAMS], uint64_t bytes, uint64_t rounds);

/* The rest is for the files that define the probes, under the same names.  FMA is the last class,
   since not every core has it. */
/* clang-format off */
#define PM_CLASS_PROBE(kind, name, helper) \
  {PM_CLASS_##kind, name##_latency, name##_interval, PM_CLASS_##helper}
#define PM_CLASS_PROBES \
  PM_CLASS_PROBE(INTEGER, integer, COUNT), PM_CLASS_PROBE(INTEGER_MULTIPLY, product, COUNT), \
  PM_CLASS_PROBE(INTEGER_DIVIDE, quotient, INTEGER), PM_CLASS_PROBE(ADD, add, COUNT), \
  PM_CLASS_PROBE(MULTIPLY, multiply, COUNT), PM_CLASS_PROBE(DIVIDE, divide, COUNT), \
  PM_CLASS_PROBE(SQRT, sqrt, MULTIPLY), PM_CLASS_PROBE(CONVERT, convert, COUNT), \
  PM_CLASS_PROBE(SHUFFLE, shuffle, COUNT), PM_CLASS_PROBE(VECTOR, vector, COUNT), \
  PM_CLASS_PROBE(FMA, fma, COUNT)
#define PM_COMMON_PROBES \
  [PM_PROBE_ISSUE] = issue, [PM_PROBE_LOAD] = load, [PM_PROBE_MOVE] = move, \
  [PM_PROBE_INTEGER_LOAD] = integer_load, [PM_PROBE_RENAMED_FORWARDING] = renamed_forwarding, \
  [PM_PROBE_PRODUCTS_AND_SUMS] = products_and_sums, [PM_PROBE_PAGE_STORE] = page_store, \
  [PM_PROBE_LINE_STORE] = line_store, \
  [PM_PROBE_FORWARDING] = forwarding, [PM_PROBE_INTEGER_FORWARDING] = integer_forwarding, \
  [PM_PROBE_FAILED_FORWARDING] = failed_forwarding, [PM_PROBE_WINDOW] = window, \
  [PM_PROBE_QUEUE] = queue, [PM_PROBE_EMPTY_LOOP] = empty_loop, [PM_PROBE_NOP_LOOP] = nop_loop, \
  [PM_PROBE_STRADDLING_LOOP] = straddling_loop, \
  [PM_PROBE_LOOP_OF_5] = loop_of_5, [PM_PROBE_LOOP_OF_7] = loop_of_7, \
  [PM_PROBE_LOOP_OF_9] = loop_of_9, [PM_PROBE_BRANCHES] = branches
/* clang-format on */

/* Lists the mixes of streams, given the macros that make one. */
#define PM_STREAM_MIXES(MIX, width)                                                                \
  MIX(1, 0, 0, width, READ(width, a))                                                              \
  MIX(2, 0, 0, width, READ(width, a) READ(width, b))                                               \
  MIX(4, 0, 0, width, READ(width, a) READ(width, b) READ(width, c) READ(width, d))                 \
  MIX(0, 1, 0, width, WRITE(width, a))                                                             \
  MIX(0, 0, 1, width, READ(width, a) WRITE(width, a))                                              \
  MIX(0, 0, 2, width, READ(width, a) WRITE(width, a) READ(width, b) WRITE(width, b))               \
  MIX(1, 1, 0, width, READ(width, a) WRITE(width, b))                                              \
  MIX(1, 0, 1, width, READ(width, a) READ(width, b) WRITE(width, b))                               \
  MIX(2, 1, 0, width, READ(width, a) READ(width, b) WRITE(width, c))                               \
  MIX(3, 1, 0, width, READ(width, a) READ(width, b) READ(width, c) WRITE(width, d))                \
  MIX(1, 0, 0, 8, READ(8, a))                                                                      \
  MIX(1, 0, 1, 8, READ(8, a) READ(8, b) WRITE(8, b))                                               \
  MIX(2, 0, 0, 8, READ(8, a) READ(8, b))

#endif
