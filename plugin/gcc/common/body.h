/* The body of a loop in execution order, for GIMPLE and RTL alike.  It is found from the edges
   alone, so that no analysis of the compiler's is computed or dropped. */
#ifndef PM_GCC_COMMON_BODY_H
#define PM_GCC_COMMON_BODY_H

#include "gcc/common/gcc.h"

struct pm_body;

/* A block of the loop itself, or a whole inner loop. */
struct pm_step {
  basic_block block; /* for an inner loop, its header */
  pm_body *inner;
  double weight;       /* share of the iterations that reach it */
  bool always;         /* every iteration that has not left the loop reaches it */
  uint64_t reached_by; /* bit s: step s, if below 64, leads here */
};

struct pm_body {
  class loop *loop;
  PM_ARRAY(pm_step) steps;
  PM_ARRAY(edge) exits; /* exceptions apart */
  bool irreducible;
  uint32_t loops, height; /* itself included */
};

/* Orders LOOP and the loops inside it, in ARENA. */
pm_body *pm_order_body(pm_arena *arena, class loop *loop);

/* Calls VISIT on the blocks of BODY and of its inner loops in order, until it returns true. */
template <typename Visitor> bool pm_any_block_p(const pm_body *body, Visitor visit) {
  PM_EACH(step, body->steps)
    if (step->inner ? pm_any_block_p(step->inner, visit) : visit(step->block))
      return true;
  return false;
}

/* Likewise for the statements of GIMPLE. */
template <typename Visitor> bool pm_any_statement_p(const pm_body *body, Visitor visit) {
  return pm_any_block_p(body, [&](basic_block block) {
    PM_EACH_STATEMENT(at, block)
      if (visit(gsi_stmt(at)))
        return true;
    return false;
  });
}

inline bool pm_ordinary_edge_p(const_edge e) {
  return !(e->flags & (EDGE_EH | EDGE_ABNORMAL_CALL | EDGE_FAKE));
}

#endif
