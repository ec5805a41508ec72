/* Internal to record/: what its parts share. */
#ifndef PM_GCC_RECORD_COUNTING_H
#define PM_GCC_RECORD_COUNTING_H

#include "gcc/record/record.h"
#include "gcc/skeleton/skeleton.h"

extern "C" {
#include "ir/probes.h"
}

/* runtime.cc */
/* The runtime's symbols, and types that no data of the program has. */
enum pm_runtime_tree {
  PM_RUNTIME_ENTER,
  PM_RUNTIME_LEAVE,
  PM_RUNTIME_CELL,
  PM_WORD_POINTER,
  PM_OUTCOME_POINTER,
  PM_ADDRESS_POINTER,
  PM_KEPT_CONTEXT, /* a variable of the current function, for pm_count_fallbacks; or NULL */
  PM_RUNTIME_TREES
};
extern tree pm_runtime[PM_RUNTIME_TREES];

/* Sets them, unless that has been done.  Returns false after reporting a target without one. */
bool pm_declare_runtime();

/* writer.cc */
/* Statements that are being written.  Operands may be variables that are not yet in SSA form. */
class pm_writer {
public:
  static tree number(uint64_t value) {
    return build_int_cst(uint64_type_node, value);
  }
  /* Returns the memory at OFFSET bytes from BASE, of what the runtime's POINTER points to. */
  static tree memory(tree base, int64_t offset, pm_runtime_tree pointer, bool is_volatile);

  tree operate(tree_code code, tree type, tree a, tree b = NULL_TREE);
  /* Of words. */
  tree operate_on(tree_code code, tree a, tree b) {
    return operate(code, uint64_type_node, a, b);
  }
  tree as_word(tree value) {
    return operate(NOP_EXPR, uint64_type_node, value);
  }
  tree read(tree place);
  void write(tree place, tree value);
  /* Applies CODE to the word at PLACE and OPERAND. */
  void update(tree place, tree_code code, tree operand) {
    write(place, operate_on(code, read(place), operand));
  }
  void add(gimple *statement) {
    gimple_seq_add_stmt(&written, statement);
  }

  /* These move the statements there. */
  void insert_before(gimple *statement);
  void insert_after(gimple *statement);
  void insert_at_start(basic_block block);
  void insert_on(edge e);

  gimple_seq written = nullptr;
};

/* counter.cc */
/* Finds the resolvers of indirect functions, and all that they call; those do not count. */
void pm_find_resolvers(void *, void *);
/* Puts the current function into SSA form again. */
void pm_finish_changes();

/* natures.cc */
/* How a value changes within a loop. */
enum pm_nature { PM_STEADY, PM_STEPPING, PM_ERRATIC };

/* Of an operand, or of the address of a reference, within LOOP; that may be the whole function. */
pm_nature pm_nature_of(tree operand, const class loop *loop);
pm_nature pm_nature_of_address(tree reference, const class loop *loop);
/* Whether the integer or pointer NAME may be a size or an array of some loop. */
bool pm_shapes_work_p(tree name);
/* Whether CALL is sure to return, and runs no code of the program. */
bool pm_plain_call_p(const gcall *call);

#endif
