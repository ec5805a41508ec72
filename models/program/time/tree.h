/* Internal to this folder: the tree of a run while it grows, and what its time rests on. */
#ifndef PM_PROGRAM_TIME_TREE_H
#define PM_PROGRAM_TIME_TREE_H

#include "program/time/timer.h"

/* A pm_tree_node.  Each comes after its parent, and the first is the entry. */
typedef struct pm_twig {
  pm_tree_kind kind;
  uint32_t index, parent;
  double runs, iterations;
  double own_cycles, cycles;
  bool called;     /* a function that is not inlined everywhere */
  uint32_t gaps;   /* PM_GAP_BITs, of its own counts */
  uint32_t within; /* those of all within it, and PM_GAP_CODE if that holds code without a cost */
} pm_twig;

/* A loop of a frame. */
typedef struct pm_frame_loop {
  uint32_t twig; /* that its own code is charged to, once that is `placed` */
  bool placed;
  double modelled, statements; /* cycles */
  double embedded, beyond; /* of library calls: those among them, and all the other own cycles */
} pm_frame_loop;

/* The runs of a function at one place in the tree. */
typedef struct pm_call_frame {
  pm_timed_function *function;
  uint32_t twig;
  pm_counts counts;
  double *weights; /* by block: the runs that take wall time */
  pm_frame_loop *loops;
} pm_call_frame;

/* The calls of one statement of a frame to one library routine. */
typedef struct pm_site {
  pm_call_frame *frame;
  uint32_t twig;
  int cycle;
  double held;     /* cycles of each that the model of its loop has already; may be infinite */
  double embedded; /* of all of them, as far as they are calls in the machine code */
} pm_site;

/* A library routine without a cost. */
typedef struct pm_uncosted {
  pm_gap gap;
  double calls;
  bool small;
} pm_uncosted;

/* The gaps that the actions on a path have, each in the first link that it occurs in. */
typedef struct pm_doubt_link {
  uint32_t parent;
  pm_indices gaps;
  uint32_t kinds; /* PM_GAP_BITs, with those of the links before */
  double cycles;  /* of the actions whose paths end here */
  double inner;   /* of such blocks within modelled loops, whose cycles have another link */
  /* The shares of their time by which the fitted gaps, and all, may lessen and raise it. */
  double fitted_less, fitted_more, less, more;
  double medium, low; /* the shares that have such a confidence for that */
} pm_doubt_link;

typedef struct pm_accounts {
  pm_timer *timer;
  PM_KEYED(pm_twig) twigs; /* by parent, kind and index */
  PM_KEYED(pm_call_frame *) frames;
  PM_KEYED(pm_site) sites;
  PM_KEYED(pm_function_time) functions;
  pm_map scopes; /* -> 1 + the position of its function */
  PM_KEYED(pm_loop_time) loops;
  PM_KEYED(pm_library_time) libraries;
  PM_KEYED(pm_uncosted) uncosted; /* by library routine */
  PM_KEYED(pm_doubt_link) links;  /* the first has no gap */
  pm_price total;
  bool teams; /* one has run */
} pm_accounts;

/* ---- accounts.c ---- */

/* Counts and charges all actions of a run that has been followed. */
pm_accounts pm_charge_run(pm_timer *timer);

/* ---- tree.c ---- */

/* Returns the twig below PARENT for the function of SCOPE; if it recurs, its outermost one. */
uint32_t pm_function_twig(pm_accounts *accounts, uint32_t parent, const pm_scope *scope,
                          uint32_t line);
uint32_t pm_library_twig(pm_accounts *accounts, uint32_t parent, const char *name);
/* Returns the nearest loop at or around CYCLE that the user has written, or -1. */
int pm_written_loop(const pm_costed *code, int cycle);
/* Returns the twig of the code of FRAME that is written in SCOPE, and runs in CYCLE or -1. */
uint32_t pm_twig_at(pm_accounts *accounts, pm_call_frame *frame, int cycle, uint32_t scope);
pm_call_frame *pm_frame_at(pm_accounts *accounts, uint32_t twig, pm_timed_function *function);
/* Hands the counts and cycles of all frames to their twigs, and sums those up. */
void pm_settle_frames(pm_accounts *accounts);

/* ---- lists.c ---- */

/* Sets the tree and the lists of functions, loops and libraries of OUT. */
void pm_list_times(pm_accounts *accounts, pm_program_time *out);

/* ---- missing.c ---- */

/* Sets the shares of LINK, which has its gaps, from those of its PARENT. */
void pm_weigh_link(const pm_trace *trace, const pm_doubt_link *parent, pm_doubt_link *link);
/* Returns PRICE with what the gaps of LINK may do to it. */
pm_price pm_price_with_gaps(pm_price price, const pm_doubt_link *link);
pm_confidence pm_confidence_of_price(const pm_machine *machine, const pm_price *price);

/* Sets what is missing, and the total with its range and confidence. */
void pm_judge_total(const pm_accounts *accounts, pm_program_time *out);

#endif
