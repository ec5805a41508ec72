/* How each part of a function gets its cost, and what the parts cost that no loop model times. */
#ifndef PM_PROGRAM_TIME_CODE_H
#define PM_PROGRAM_TIME_CODE_H

#include "machine/machine.h"
#include "program/count/trace.h"

typedef enum pm_costing {
  PM_BY_STATEMENTS,
  PM_BY_MODEL,    /* the loop model times its own blocks */
  PM_FOR_NOTHING, /* the optimiser has removed it */
} pm_costing;

typedef struct pm_costed_loop {
  const pm_loop *facts; /* NULL if it has none */
  pm_costing costing;
  uint32_t end; /* the position after its inner loops */
  /* The outermost loop around it that calls no function of the program, has facts and holds a
     machine loop; or -1.  The loop model times such a leaf as a whole. */
  int leaf;
  bool walks_list; /* each iteration loads the address of the next one's data */
} pm_costed_loop;

typedef struct pm_costed {
  const pm_linked *linked;
  const pm_costed_loop *loops; /* as in the skeleton */
  const uint32_t *block_of;    /* by statement */
  /* Of one run, without the callees.  In a modelled loop they only share out its time. */
  double *statement_cycles, *block_cycles;
} pm_costed;

/* The result lives in ARENA. */
pm_costed pm_cost_function(pm_arena *arena, const pm_linked *linked, const pm_machine *machine);

static inline pm_costing pm_costing_of(const pm_costed *code, uint32_t block) {
  int cycle = code->linked->cycle_of[block];
  return cycle < 0 ? PM_BY_STATEMENTS : code->loops[cycle].costing;
}

static inline bool pm_loop_has_p(const pm_costed *code, uint32_t cycle, uint32_t flag) {
  return code->loops[cycle].facts && code->loops[cycle].facts->flags & flag;
}

/* Whether a call of the symbol NAME is an instruction, which the statements account for. */
bool pm_instruction_p(const char *name);

#endif
