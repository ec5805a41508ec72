#include "ir/facts.h"

#include <string.h>

const char *const pm_op_names[PM_OP_COUNT] = {
    "none",   "const", "symbol",  "load",    "store",   "index", "phi",  "exit", "guard",
    "select", "add",   "sub",     "mul",     "div",     "mod",   "neg",  "abs",  "min",
    "max",    "and",   "or",      "xor",     "not",     "shl",   "shr",  "lt",   "le",
    "eq",     "ne",    "convert", "bitcast", "complex", "real",  "imag", "call", "other"};

const char *const pm_class_names[PM_CLASS_COUNT] = {
    "integer", "move", "branch",  "integer-multiply", "integer-divide", "add",  "multiply", "fma",
    "divide",  "sqrt", "convert", "shuffle",          "vector",         "call", "asm"};

const char *const pm_flop_names[PM_FLOP_KINDS] = {"add", "multiply", "divide", "sqrt"};

int pm_loop_parent(const pm_nest *nest, uint32_t loop) {
  int parent = (int)loop - 1;
  while (parent >= 0 && nest->loops.at[parent].depth >= nest->loops.at[loop].depth)
    parent--;
  return parent;
}

uint32_t pm_innermost_loop(const pm_nest *nest, pm_ref ref) {
  uint32_t loop = nest->loops.count - 1;
  while (loop && (ref < nest->loops.at[loop].first || ref >= nest->loops.at[loop].end))
    loop--;
  return loop;
}

uint32_t pm_loop_subtree_end(const pm_nest *nest, uint32_t loop) {
  uint32_t end = loop + 1;
  while (end < nest->loops.count && nest->loops.at[end].depth > nest->loops.at[loop].depth)
    end++;
  return end;
}

/* Reversing the bytes puts the zeros of a short mantissa where a varint drops them. */
int64_t pm_pack_real(double real) {
  uint64_t bits;
  memcpy(&bits, &real, sizeof bits);
  return (int64_t)__builtin_bswap64(bits);
}

double pm_unpack_real(int64_t value) {
  uint64_t bits = __builtin_bswap64((uint64_t)value);
  double real;
  memcpy(&real, &bits, sizeof real);
  return real;
}

bool pm_integral_p(const pm_node *node) {
  pm_kind kind = PM_TYPE_KIND(node->type);
  return !node->lanes && kind >= PM_BOOL && kind <= PM_POINTER;
}
