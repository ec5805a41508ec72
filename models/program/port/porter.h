/* Internal to this folder: the state of pm_plan_port, and its stages. */
#ifndef PM_PROGRAM_PORT_PORTER_H
#define PM_PROGRAM_PORT_PORTER_H

#include "base/arrays.h"
#include "gpu/offload/offload.h"
#include "program/port/port.h"
#include "program/program.h"
#include "program/time/actions.h"

#include <math.h>

/* Less than this is no array, but arguments or results of a kernel. */
enum { PM_LEAST_ARRAY_BYTES = 256 };

/* One run of an action, with all that is within it. */
typedef struct pm_action_sums {
  double seconds;       /* on the CPU */
  double work;          /* blocks that run */
  double thread_cycles; /* of one thread of the GPU, unless it is `hosted` */
  bool hosted;          /* it calls a routine that a kernel cannot, or it is not all known */
  bool guessed;         /* it branches on what is not known */
  bool directs;         /* it has directives for a device */
  pm_visits handed;     /* what library routines get beside its visits */
} pm_action_sums;

/* One entry to a loop, on the GPU. */
typedef struct pm_kernel_price {
  pm_piece_kind kind; /* PM_PIECE_SERIAL if it is neither a nest nor a time loop */
  const char *reason; /* in that case */
  const pm_offload_verdict *verdict;
  double seconds, socket_seconds, results;
  bool guards_stores;
  bool pinned; /* it is parallel only at the sizes of this entry */
  double work; /* of the entry that it was made for */
} pm_kernel_price;

/* What a step does to one array. */
typedef struct pm_handling {
  uint32_t array;
  bool reads, writes;
  bool dense;     /* it overwrites all of its range, and reads nothing */
  uint32_t moves; /* a bit for the depth of each repeat in which that range is another each time */
  double low, high; /* offsets */
} pm_handling;

typedef enum pm_step_kind {
  PM_STEP_WORK, /* on the host, or on the device if its piece has moved */
  PM_STEP_CALL,
  PM_STEP_LOOP, /* one with kernels in it */
  PM_STEP_REPEAT,
  PM_STEP_RENEW, /* its array is allocated or freed, so neither side has any contents */
  PM_STEP_DIRECTIVE,
} pm_step_kind;

/* A run as far as it concerns the arrays of kernels is a tree of these.  Calls may share theirs. */
typedef struct pm_step {
  pm_step_kind kind;
  double weight;
  struct pm_step *next, *within;
  pm_site_of_code place;
  const pm_skeleton *skeleton; /* that it is in, */
  uint32_t scope;              /* and where */
  uint32_t depth;              /* of a repeat */
  uint32_t piece;              /* 1 + its position, or 0 */
  double runs;                 /* in all */
  PM_ARRAY(pm_handling) handlings;
  /* Of one run of a piece; NaN on the device if this entry cannot move.  A time loop has what the
     device takes without its help as the first. */
  double host_seconds, device_seconds, socket_seconds, results;
  pm_indices pieces;           /* that are within it */
  struct pm_step *first_call;  /* of a call: the first that has these steps within it, */
  double shared_runs;          /* which has the runs of them all */
  const pm_library_call *call; /* of a directive, within which is the region of a kernel */
} pm_step;

typedef struct pm_device_array {
  const char *name;
  double bytes, blocks; /* each block is copied by itself */
  bool filled;          /* it has contents when the run starts */
  bool lasts;           /* and whoever calls the entry may read it afterwards */
  pm_indices pieces;    /* that handle it */
  const char *alias;    /* its name in the kernel that has the most of the time, which is */
  double alias_share;
} pm_device_array;

typedef struct pm_porter {
  pm_arena *arena;
  pm_linkage *linkage;
  const pm_trace *trace;
  const pm_gpu *gpu;
  pm_demangler *demangle;
  pm_timer *timer;
  pm_program_time time; /* with teams that fill the socket */
  bool as_written;
  PM_KEYED(pm_action_sums) sums;
  /* For kernels.c. */
  PM_KEYED(struct pm_priced_loop *) loops;
  PM_KEYED(pm_outlined_list) outlined; /* by unit */
  pm_map hot;
  pm_program program;
  const struct pm_gpu_correction *correction;
  /* From search.c. */
  PM_KEYED(pm_kernel_price) prices; /* by action */
  pm_map around_kernels;            /* the actions that hold some */
  PM_KEYED(pm_device_array) arrays; /* by object */
  /* From script.c. */
  PM_KEYED(pm_piece) pieces;
  pm_step *steps;
  PM_ARRAY(const pm_step *) entries; /* those of the pieces */
  PM_KEYED(const bool *) exported;   /* for statements.c, by function */
} pm_porter;

/* ---- sums.c ---- */

pm_action_sums pm_sums_of(pm_porter *p, const pm_linked *function, const pm_action *action);
pm_site_of_code pm_site_of_action(const pm_linked *function, const pm_action *action);
pm_site_of_code pm_site_of_statement(const pm_linked *function, uint32_t block, uint32_t statement);
/* Returns the time of a launch in which one thread takes so many CYCLES. */
double pm_serial_seconds(const pm_gpu *gpu, double cycles);
/* Returns the time of the library CALL on the device; NaN unless it copies or fills bytes. */
double pm_copy_on_device(const pm_gpu *gpu, const pm_library_call *call);

/* ---- premises.c ---- */

/* Return hashes of which pointers among TIES lead into one object, and of their steady numbers. */
uint64_t pm_hash_aliases(const pm_ties *ties);
uint64_t pm_hash_sizes(const pm_ties *ties);
/* These make the nest of TARGET a clone: with one symbol for all pointers that are equal; and with
   those numbers as constants, which the second returns in words, or NULL if there are none. */
void pm_merge_pointers(pm_arena *arena, const pm_derived *derived, pm_offload_target *target);
const char *pm_pin_sizes(pm_arena *arena, const pm_ties *ties, pm_offload_target *target);
/* Drops the conditions of MOVED that DERIVED meets.  Returns why it breaks one, or NULL. */
const char *pm_settle_conditions(pm_arena *arena, const pm_derived *derived,
                                 const pm_offload *offload, pm_offload_nest *moved);

/* ---- cells.c ---- */

/* Returns the iterations of the collapsed loop that LOOP is, or that it hands out in chunks or
   rows. NaN if there is none, or if directives spread further loops within it. */
double pm_collapsed_cells(const pm_linked *function, const pm_action *loop);
/* If PROGRAM is one kernel, makes that one launch over so many CELLS. */
void pm_fit_cells(pm_gpu_program *program, double cells);

/* ---- kernels.c ---- */

void pm_start_pricing(pm_porter *p);
/* Prices ENTRY, of FUNCTION.  From one such entry to the next, the run touches OTHER_BYTES too.  If
   it is a chunk of a collapsed loop, so many CHUNKS share one launch. */
pm_kernel_price pm_price_kernel(pm_porter *p, const pm_linked *function, const pm_around *entry,
                                double other_bytes, double chunks);

/* ---- search.c ---- */

/* Finds the outermost loops that can be kernels, and their arrays. */
void pm_find_kernels(pm_porter *p);
/* Returns the call of the region that the library call ACTION launches, or NULL. */
const pm_action *pm_region_of(const pm_action *action);

/* ---- statements.c ---- */

/* Whether the host needs a value that the statements of BLOCK with the visits from FIRST up to END
   load from arrays. */
bool pm_host_needs_p(pm_porter *p, const pm_linked *function, uint32_t block,
                     const pm_own_visit *first, const pm_own_visit *end);

/* ---- script.c ---- */

/* Sets the steps and the pieces. */
void pm_write_script(pm_porter *p);

/* ---- residence.c ---- */

/* The copies of one array that one step is the cause of. */
typedef struct pm_booking {
  uint32_t array;
  bool to_device, in_loop;
  const pm_step *step; /* NULL for the start or the end of the run */
  double times, bytes, seconds;
  double needed; /* of the times of a directive */
} pm_booking;

/* The details of a course. */
typedef struct pm_books {
  PM_KEYED(pm_booking) bookings;
  bool *used; /* by array: on the device */
} pm_books;

typedef struct pm_outcome {
  double spared_seconds; /* of the CPU */
  double kernel_seconds, transfer_seconds;
  double device_bytes;
  double steps;  /* the work of finding this out */
  bool abridged; /* that was too much, so some transfers may be missing */
} pm_outcome;

/* Goes through the run with the pieces that have MOVED.  BOOKS may be NULL. */
pm_outcome pm_follow_arrays(const pm_porter *p, const bool *moved, pm_books *books);

static inline double pm_seconds_with(const pm_porter *p, const pm_outcome *outcome) {
  return p->time.assumed_seconds - outcome->spared_seconds + outcome->kernel_seconds +
         outcome->transfer_seconds;
}

/* Whether the entry STEP runs on the device. */
static inline bool pm_moved_p(const pm_step *step, const bool *moved) {
  bool all = step->piece && moved[step->piece - 1] && !isnan(step->device_seconds);
  for (uint32_t i = 0; all && i < step->pieces.count; i++)
    all = moved[step->pieces.at[i]];
  return all;
}

static inline bool pm_any_moved_p(const pm_step *step, const bool *moved) {
  PM_EACH(piece, step->pieces)
    if (moved[*piece])
      return true;
  return pm_moved_p(step, moved);
}

/* ---- choice.c ---- */

/* Returns by piece whether it moves, on a GPU with so many BYTES. */
bool *pm_choose_pieces(const pm_porter *p, double bytes);
/* Lists the MOVED ones in PORT, in the order of porting and with their `program_seconds`. */
void pm_order_pieces(const pm_porter *p, const bool *moved, pm_port *port);

#endif
