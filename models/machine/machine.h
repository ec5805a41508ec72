/* A CPU as the models see it.  doc/machines.md describes the files. */
#ifndef PM_MACHINE_MACHINE_H
#define PM_MACHINE_MACHINE_H

#include "machine/table.h"

enum { PM_MACHINE_FORMAT = 1, PM_MAX_CACHES = 3 };

#define PM_NO_MARCH "none"

/* Bandwidth in bytes per second or per cycle, whichever the file gave; the other is 0. */
typedef struct pm_bandwidth {
  double per_second, per_cycle;
} pm_bandwidth;

/* Likewise for a duration. */
typedef struct pm_duration {
  double seconds, cycles;
} pm_duration;

typedef struct pm_cache {
  double size_bytes; /* 0 if the machine lacks this level */
  double ways, shared_by;
  pm_bandwidth load, store; /* of the link towards the core */
  pm_duration latency;
  /* Its edge: a working set up to the first size stays, and from the second nothing of it does.
     Either may be 0 for what LRU replacement gives. */
  double usable_bytes, exceeded_bytes;
  pm_duration scattered; /* per line, when lines are independent but not prefetched */
  bool full_duplex;
  bool approximate_lru; /* a set with too many lines still keeps some */
  bool victim;          /* it is filled by evictions, and lines from memory bypass it */
} pm_cache;

/* Memory bandwidth depends on the share of the lines that are written back. */
typedef enum pm_mix { PM_MIX_LOAD, PM_MIX_TRIAD, PM_MIX_COPY, PM_MIX_UPDATE, PM_MIXES } pm_mix;

/* The times that an overlap rule combines.  Link k joins cache k to what is beyond it. */
enum { PM_TERM_OL, PM_TERM_NOL, PM_TERM_LINKS };
enum { PM_LINK_BOTH, PM_LINK_LOAD, PM_LINK_STORE, PM_LINK_PARTS };
enum { PM_LINK_L2, PM_LINK_L3, PM_LINK_MEMORY };
#define PM_TERM_LINK(link, part) (PM_TERM_LINKS + (link)*PM_LINK_PARTS + (part))
enum { PM_TERMS = PM_TERM_LINK(PM_MAX_CACHES, 0), PM_MAX_SUMS = 32 };

/* The largest of several sums; each is a set of terms. */
typedef struct pm_overlap {
  const char *text;
  uint32_t count;
  uint32_t sums[PM_MAX_SUMS];
} pm_overlap;

/* Address translation.  Times are per miss, with as many misses overlapping as the core allows. */
typedef struct pm_tlb {
  double page_bytes; /* 0 if the machine does not say */
  double entries, second_entries;
  pm_duration second_time, walk_time;
} pm_tlb;

/* What was measured of the typical instruction of a class.  Either time may be unset. */
typedef struct pm_class_times {
  pm_duration latency, interval;
} pm_class_times;

typedef struct pm_call_cost {
  const char *name;
  pm_duration time;
} pm_call_cost;

typedef PM_ARRAY(pm_call_cost) pm_call_costs;

typedef struct pm_machine {
  const char *name, *description, *isa;
  const char *aliases; /* other -march names, separated by spaces */
  const char *host;    /* words that /proc/cpuinfo holds on such a machine */
  struct {
    const char *processor, *core, *caches, *memory, *tlb, *model, *calls;
  } sources;
  double clock_hertz, cores, cores_per_domain;
  const char *instructions;
  const pm_table *table;
  /* A value of -march that every chip it stands for can run.  NULL if they are only known to have
     what the table has of AVX and AVX2, and PM_NO_MARCH if not even that. */
  const char *march;
  double issue_width, loads_per_cycle, flops_per_cycle;
  pm_duration store_forwarding;
  bool eliminates_moves;
  /* From here to `classes`, a figure that is 0 switches its effect off. */
  double window, scheduler; /* instructions in flight, and those that can wait for operands */
  double fetch_width, fetch_block_bytes; /* instructions in a cycle, from one aligned block */
  double loop_history;                   /* passes of the longest loop whose end is predicted */
  pm_duration failed_forwarding, integer_forwarding;
  pm_duration split_load, split_store;       /* what crossing a line adds */
  pm_duration same_set_load, same_set_store; /* what a miss adds if all are in one set of L1 */
  pm_duration taken_branch, misprediction;
  pm_class_times classes[PM_CLASS_COUNT];
  double line_bytes;
  pm_cache caches[PM_MAX_CACHES];
  pm_bandwidth saturated[PM_MIXES], single_core[PM_MIXES];
  pm_duration memory_latency, memory_scattered;
  pm_duration stream_delay; /* added to each line from memory, over the number of streams */
  pm_tlb tlb;
  pm_overlap overlap;
  double contention; /* the share by which work and transfers of equal length delay each other */
  double tolerance;  /* the model's relative error on a loop that it knows everything about */
  pm_call_costs calls;
} pm_machine;

/* The machines and instruction tables that come with the program. */
typedef struct pm_shipped_machine {
  const char *name, *isa, *aliases, *host, *description, *yaml;
} pm_shipped_machine;

typedef struct pm_catalogue {
  const pm_shipped_machine *machines;
  uint32_t machine_count;
  const pm_table *tables;
  uint32_t table_count;
  const pm_shipped_machine *gpus; /* ISA is the architecture */
  uint32_t gpu_count;
} pm_catalogue;

/* Defined by the source that the build generates from machines/. */
extern const pm_catalogue pm_shipped;

/* These return a machine in ARENA, or NULL with ERROR set. */
/* NAME is a shipped machine, "native", or a file.  ISA narrows "native". */
const pm_machine *pm_machine_load(pm_arena *arena, const pm_catalogue *catalogue, const char *name,
                                  const char *isa, pm_error *error);
/* Reads the SIZE bytes of YAML; PATH names them in messages and locates inherited files. */
const pm_machine *pm_machine_parse(pm_arena *arena, const pm_catalogue *catalogue, const char *yaml,
                                   size_t size, const char *path, pm_error *error);

/* Returns the shipped machine with this name or alias, or NULL. */
const pm_shipped_machine *pm_catalogue_find(const pm_catalogue *catalogue, const char *name);
/* Returns the name of the shipped machine of ISA that is nearest to a host with this CPUINFO. */
const char *pm_catalogue_nearest(pm_arena *arena, const pm_catalogue *catalogue, const char *isa,
                                 const char *cpuinfo);

/* Returns the text of /proc/cpuinfo; "" if it cannot be read. */
const char *pm_read_cpuinfo(pm_arena *arena);
/* Takes the name of a chip from a copy of MACHINE that stands for another chip. */
void pm_forget_march(pm_machine *machine);
/* Takes all from it, if a host with this CPUINFO lacks what its table has of AVX and AVX2. */
void pm_limit_march(pm_machine *machine, const char *cpuinfo);

/* Returns MACHINE as YAML that needs no other file.  Equal machines give equal text. */
const char *pm_machine_yaml(pm_arena *arena, const pm_machine *machine);
/* Likewise, as a file that inherits from the shipped machine PARENT and overrides all of it. */
const char *pm_machine_yaml_over(pm_arena *arena, const pm_machine *machine,
                                 const pm_machine *parent);

uint32_t pm_cache_count(const pm_machine *machine);
double pm_bytes_per_cycle(const pm_machine *machine, pm_bandwidth bandwidth);
double pm_cycles(const pm_machine *machine, pm_duration duration);
/* Returns the bytes per cycle of the table MIXES when STORE_SHARE of them are written back. */
double pm_mix_bandwidth(const pm_machine *machine, const pm_bandwidth *mixes, double store_share);
/* Returns the bytes per cycle that one core can read from memory. */
double pm_single_core_bandwidth(const pm_machine *machine);
/* Returns the cycles that a call to the library function NAME takes, or NaN. */
double pm_call_cycles(const pm_machine *machine, const char *name);

/* Reads a rule such as "max(T_OL, T_nOL + L2 + L3 + memory)".  Returns NULL, or what was
   expected. */
const char *pm_overlap_parse(const char *text, pm_overlap *overlap);
double pm_overlap_apply(const pm_overlap *overlap, const double terms[PM_TERMS]);

#endif
