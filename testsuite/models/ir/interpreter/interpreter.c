#include "interpreter.h"

#include <math.h>
#include <string.h>

typedef struct machine {
  const pm_nest *nest;
  const binding *bindings;
  value *values, *next;
  pm_error *error;
  bool failed;
} machine;

static bool real_p(pm_type type) {
  return PM_TYPE_KIND(type) == PM_FLOAT;
}

static value narrow(pm_type type, value v) {
  int spare = 64 - 8 * (int)PM_TYPE_BYTES(type);
  if (real_p(type))
    v.real = PM_TYPE_BYTES(type) == sizeof(float) ? (float)v.real : v.real;
  else if (PM_TYPE_KIND(type) == PM_BOOL)
    v.integer &= 1;
  else if (PM_TYPE_KIND(type) == PM_INT && spare > 0 && spare < 64)
    v.integer = (int64_t)((uint64_t)v.integer << spare) >> spare;
  else if (spare > 0 && spare < 64)
    v.integer = (int64_t)((uint64_t)v.integer << spare >> spare);
  return v;
}

static value unsupported(machine *m, const pm_node *node) {
  m->failed =
      !PM_FAIL(m->error, "cannot run %s %s", pm_op_names[node->op], node->name ? node->name : "");
  return (value){0};
}

static value transfer(const pm_node *node, int64_t address, value stored) {
  void *place;
  address += node->value;
  memcpy(&place, &address, sizeof place);
  bool single = real_p(node->type) && PM_TYPE_BYTES(node->type) == sizeof(float);
  if (node->op == PM_OP_STORE && single)
    *(float *)place = (float)stored.real;
  else if (node->op == PM_OP_STORE)
    memcpy(place, &stored, PM_TYPE_BYTES(node->type));
  else if (single)
    stored.real = *(float *)place;
  else
    memcpy(&stored, place, PM_TYPE_BYTES(node->type));
  return stored;
}

static value on_reals(machine *m, const pm_node *node, double a, double b) {
  switch (node->op) {
  case PM_OP_ADD:
    return (value){.real = a + b};
  case PM_OP_SUB:
    return (value){.real = a - b};
  case PM_OP_MUL:
    return (value){.real = a * b};
  case PM_OP_DIV:
    return (value){.real = a / b};
  case PM_OP_NEG:
    return (value){.real = -a};
  case PM_OP_ABS:
    return (value){.real = fabs(a)};
  case PM_OP_MIN:
    return (value){.real = fmin(a, b)};
  case PM_OP_MAX:
    return (value){.real = fmax(a, b)};
  case PM_OP_LT:
    return (value){a < b};
  case PM_OP_LE:
    return (value){a <= b};
  case PM_OP_EQ:
    return (value){a == b};
  case PM_OP_NE:
    return (value){a != b};
  case PM_OP_CONVERT:
    return real_p(node->type) ? (value){.real = a} : (value){(int64_t)a};
  case PM_OP_CALL:
    return pm_equal(node->name, "sqrt") ? (value){.real = sqrt(a)} : unsupported(m, node);
  default:
    return unsupported(m, node);
  }
}

static uint64_t on_integers(machine *m, const pm_node *node, uint64_t a, uint64_t b,
                            bool is_signed) {
  bool less = is_signed ? (int64_t)a < (int64_t)b : a < b;
  if (!b && (node->op == PM_OP_DIV || node->op == PM_OP_MOD))
    return (uint64_t)unsupported(m, node).integer;
  switch (node->op) {
  case PM_OP_ADD:
    return a + b;
  case PM_OP_SUB:
    return a - b;
  case PM_OP_MUL:
    return a * b;
  case PM_OP_DIV:
    return is_signed ? (uint64_t)((int64_t)a / (int64_t)b) : a / b;
  case PM_OP_MOD:
    return is_signed ? (uint64_t)((int64_t)a % (int64_t)b) : a % b;
  case PM_OP_NEG:
    return -a;
  case PM_OP_ABS:
    return (int64_t)a < 0 ? -a : a;
  case PM_OP_MIN:
    return less ? a : b;
  case PM_OP_MAX:
    return less ? b : a;
  case PM_OP_AND:
    return a & b;
  case PM_OP_OR:
    return a | b;
  case PM_OP_XOR:
    return a ^ b;
  case PM_OP_NOT:
    return ~a;
  case PM_OP_SHL:
    return a << (b & 63);
  case PM_OP_SHR:
    return is_signed ? (uint64_t)((int64_t)a >> (b & 63)) : a >> (b & 63);
  case PM_OP_LT:
    return less;
  case PM_OP_LE:
    return less || a == b;
  case PM_OP_EQ:
    return a == b;
  case PM_OP_NE:
    return a != b;
  case PM_OP_CONVERT:
    return a;
  default:
    return (uint64_t)unsupported(m, node).integer;
  }
}

static value evaluate(machine *m, const pm_node *node) {
  value a = m->values[node->a];
  value b = m->values[node->b];
  value c = m->values[node->c];
  pm_type operand = m->nest->nodes.at[node->a].type;
  switch (node->op) {
  case PM_OP_CONST:
    return real_p(node->type) ? (value){.real = pm_unpack_real(node->value)} : (value){node->value};
  case PM_OP_SYMBOL:
    for (const binding *known = m->bindings; known->name; known++)
      if (pm_equal(known->name, node->name))
        return known->value;
    return unsupported(m, node);
  case PM_OP_LOAD:
  case PM_OP_STORE:
    return transfer(node, a.integer, b);
  case PM_OP_INDEX:
    return (value){a.integer + b.integer * c.integer};
  case PM_OP_SELECT:
    return a.integer ? b : c;
  case PM_OP_GUARD:
  case PM_OP_EXIT:
  case PM_OP_BITCAST:
    return a;
  default:
    break;
  }
  if (real_p(operand))
    return on_reals(m, node, a.real, b.real);
  if (node->op == PM_OP_CONVERT && real_p(node->type))
    return (value){.real = (double)a.integer};
  return (value){(int64_t)on_integers(m, node, (uint64_t)a.integer, (uint64_t)b.integer,
                                      PM_TYPE_KIND(operand) == PM_INT)};
}

static bool holds_p(const machine *m, pm_ref guard) {
  return !guard || m->values[guard].integer;
}

/* Gives all the PHIs of LOOP their FIRST or their next values at once. */
static pm_ref advance(machine *m, const pm_loop *loop, bool first) {
  pm_ref end = loop->first;
  for (const pm_node *phi; end < loop->end && (phi = &m->nest->nodes.at[end])->op == PM_OP_PHI;
       end++)
    m->next[end] = m->values[first ? phi->a : phi->b];
  memcpy(m->values + loop->first, m->next + loop->first, (end - loop->first) * sizeof(value));
  return end;
}

static void run_loop(machine *m, uint32_t index) {
  const pm_loop *loops = m->nest->loops.at;
  for (pm_ref ref = loops[index].first; ref < loops[index].end; ref++)
    m->values[ref].integer = 0; /* no exit has been taken */
  for (bool first = true; holds_p(m, loops[index].guard) && !m->failed; first = false) {
    uint32_t inner = index + 1;
    for (pm_ref ref = advance(m, &loops[index], first); ref < loops[index].end;) {
      if (inner < pm_loop_subtree_end(m->nest, index) && loops[inner].first == ref) {
        run_loop(m, inner);
        ref = loops[inner].end;
        inner = pm_loop_subtree_end(m->nest, inner);
        continue;
      }
      const pm_node *node = &m->nest->nodes.at[ref];
      if (holds_p(m, node->guard))
        m->values[ref] = narrow(node->type, evaluate(m, node));
      if (m->values[ref++].integer && node->op == PM_OP_EXIT)
        return;
    }
  }
}

bool interpret(pm_arena *arena, const pm_nest *nest, const binding *bindings, pm_error *error) {
  machine m = {nest,
               bindings,
               PM_NEW(arena, value, nest->nodes.count),
               PM_NEW(arena, value, nest->nodes.count),
               error,
               false};
  for (pm_ref ref = 1; ref < nest->loops.at[0].first; ref++)
    m.values[ref] = narrow(nest->nodes.at[ref].type, evaluate(&m, &nest->nodes.at[ref]));
  run_loop(&m, 0);
  return !m.failed;
}
