/* Operations on values, with their slopes.

   Sums, and products with what does not change, keep their slopes.  A comparison, minimum, quotient
   or remainder is linear piece by piece.  If its result steers the program, the trials are held to
   the present piece; otherwise the result is merely rough.  With i = 7, `i % 10` is 7 with a step
   of 1 for 3 iterations, and suggests a period of 10. */
#include "program/count/counter.h"

#include "base/number.h"

#include <math.h>

enum {
  SHORT_PERIOD = 16,  /* a remainder that jumps about is followed up to this divisor */
  ASSUMED_SHIFT = 10, /* in place of a size that was assumed */
};

/* One operation. */
typedef struct task {
  pm_counter *c;
  pm_type type, from;
  pm_value a, b;
  pm_use use;
} task;

void pm_inherit(pm_counter *c, pm_value *result, const pm_value *source) {
  result->traits |= source->traits & PM_INHERITED;
  result->doubts = pm_unite(&c->tables, result->doubts, source->doubts);
}

static pm_value rough(const task *t, pm_value result) {
  result.rough = pm_varies(&t->a) | pm_varies(&t->b);
  result.slopes = NULL;
  return result;
}

static pm_value sum(pm_counter *c, pm_value a, int64_t scale, pm_value b) {
  pm_value result = {.kind = a.kind, .rough = a.rough | b.rough};
  if (a.kind == PM_REAL)
    result.real = a.real + (double)scale * b.real;
  else
    result.whole = (int64_t)((uint64_t)a.whole + (uint64_t)scale * (uint64_t)b.whole);
  result.slopes =
      b.slopes ? pm_mix_slopes(&c->tables, a.slopes, 1, b.slopes, (double)scale) : a.slopes;
  return result;
}

pm_value pm_offset(pm_counter *c, pm_value a, int64_t scale, pm_value b) {
  uint32_t object = !b.object ? a.object : !a.object && scale == 1 ? b.object : 0;
  pm_value result = pm_unknown_value(0);
  if (a.kind == PM_WHOLE && b.kind == PM_WHOLE &&
      (!b.object || object || (a.object == b.object && scale == -1)))
    result = sum(c, a, scale, b);
  else if (object)
    result.whole = (int64_t)((a.object || a.kind == PM_WHOLE ? (uint64_t)a.whole : 0) +
                             (b.object || b.kind == PM_WHOLE ? (uint64_t)scale * b.whole : 0));
  else if (pm_known_p(&a) && pm_known_p(&b))
    result.traits = PM_IS_DATA;
  result.object = object;
  pm_inherit(c, &result, &a);
  pm_inherit(c, &result, &b);
  return result;
}

static pm_value product(const task *t) {
  pm_value result = t->a.kind == PM_REAL
                        ? pm_real(t->a.real * t->b.real)
                        : pm_int((int64_t)((uint64_t)t->a.whole * (uint64_t)t->b.whole));
  uint32_t first = pm_varies(&t->a), second = pm_varies(&t->b);
  const pm_value *inner = first >= second ? &t->a : &t->b, *other = first >= second ? &t->b : &t->a;
  uint32_t outer = first >= second ? second : first;
  /* It is linear only at the depths within those at which the other factor changes. */
  uint32_t lost = outer ? UINT32_MAX >> __builtin_clz(outer) : 0;
  const pm_slope *kept =
      pm_mix_slopes(&t->c->tables, inner->slopes, 1,
                    pm_slopes_outside(inner->slopes, __builtin_popcount(lost)), -1);
  result.slopes = pm_mix_slopes(&t->c->tables, kept, pm_signed_amount(other, t->type), NULL, 0);
  result.rough = inner->rough | ((first | second) & lost);
  return result;
}

/* Returns A / DIVISOR or A % DIVISOR, for an A that is not negative. */
static pm_value divide(const task *t, int64_t divisor, bool remainder) {
  pm_counter *c = t->c;
  double size = (double)divisor;
  pm_value result = pm_int(remainder ? t->a.whole % divisor : t->a.whole / divisor);
  const pm_slope *even = NULL, *uneven = NULL;
  result.rough = t->a.rough;
  for (const pm_slope *slope = t->a.slopes; slope; slope = slope->outer) {
    const pm_slope *own = pm_slope_of(&c->tables, slope->depth, slope->step, NULL);
    if (fmod(slope->step, size) == 0) {
      even = pm_mix_slopes(&c->tables, even, 1, own, 1 / size);
    } else if (!t->use.steers || slope->depth >= c->depth ||
               (divisor > SHORT_PERIOD && fabs(slope->step) * 2 > size)) {
      result.rough |= 1U << slope->depth;
    } else {
      double *period = &c->trials[slope->depth].period;
      double own_period = size / pm_common_divisor(size, fabs(slope->step));
      *period = *period > 0 ? fmin(*period, own_period) : own_period;
      uneven = pm_mix_slopes(&c->tables, uneven, 1, own, 1);
    }
  }
  double left = (double)(t->a.whole % divisor);
  pm_hold(c, left, uneven, PM_BELOW_ZERO, -1);
  pm_hold(c, left - size, uneven, PM_BELOW_ZERO, -1);
  result.slopes = remainder ? uneven : even;
  return result;
}

static pm_value quotient(const task *t, bool remainder) {
  int64_t a = t->a.whole, b = t->b.whole;
  if (t->a.kind == PM_REAL) {
    pm_value result = rough(t, pm_real(t->a.real / t->b.real));
    if (!pm_varies(&t->b)) {
      result.slopes = pm_mix_slopes(&t->c->tables, t->a.slopes, 1 / t->b.real, NULL, 0);
      result.rough = t->a.rough;
    }
    return remainder ? pm_unknown_value(PM_IS_DATA) : result;
  }
  if (!b || (b == -1 && a == INT64_MIN))
    return pm_unknown_value(PM_IS_DATA);
  if (b == 1 && !pm_varies(&t->b) && !remainder)
    return t->a;
  if (a >= 0 && b > 0 && !pm_varies(&t->b))
    return divide(t, b, remainder);
  if (PM_TYPE_KIND(t->type) != PM_INT)
    return rough(
        t, pm_int((int64_t)(remainder ? (uint64_t)a % (uint64_t)b : (uint64_t)a / (uint64_t)b)));
  return rough(t, pm_int(remainder ? a % b : a / b));
}

static pm_value shift(task *t, bool left) {
  int64_t places = t->b.whole > 31 && t->b.traits & PM_IS_ASSUMED ? ASSUMED_SHIFT : t->b.whole;
  if (places < 0 || places > 63)
    return pm_unknown_value(PM_IS_DATA);
  if (pm_varies(&t->b) || places == 63 || (!left && t->a.whole < 0))
    return rough(t, pm_int(left ? (int64_t)((uint64_t)t->a.whole << places)
                           : PM_TYPE_KIND(t->type) == PM_INT
                               ? t->a.whole >> places
                               : (int64_t)((uint64_t)t->a.whole >> places)));
  t->b.whole = INT64_C(1) << places;
  return left ? product(t) : divide(t, t->b.whole, false);
}

static pm_value mask(const task *t) {
  int64_t bits = pm_wrapped(t->b.whole, PM_TYPE(PM_INT, PM_TYPE_BYTES(t->type)));
  uint64_t size = bits < 0 ? -(uint64_t)bits : (uint64_t)bits + 1;
  if (pm_varies(&t->b) || t->a.whole < 0 || size & (size - 1) || size > INT64_MAX ||
      PM_TYPE_KIND(t->type) == PM_BOOL)
    return rough(t, pm_int(t->a.whole & t->b.whole));
  pm_value low = divide(t, (int64_t)size, true);
  pm_value result = bits < 0 ? sum(t->c, t->a, -1, low) : low;
  result.object = bits < 0 ? t->a.object : 0;
  return result;
}

static pm_value compare(const task *t, pm_op op) {
  const pm_value *a = &t->a, *b = &t->b;
  bool real = a->kind == PM_REAL, equality = op == PM_OP_EQ || op == PM_OP_NE;
  bool wraps = PM_TYPE_KIND(t->from) == PM_UINT;
  int order = a->object != b->object ? PM_ORDER(a->object, b->object)
              : real                 ? PM_ORDER(a->real, b->real)
              : wraps                ? PM_ORDER((uint64_t)a->whole, (uint64_t)b->whole)
                                     : PM_ORDER(a->whole, b->whole);
  pm_value result = pm_int(equality ? !order == (op == PM_OP_EQ) : order < (op == PM_OP_LE));
  result.rough = a->rough | b->rough;
  if (a->object != b->object || (!a->slopes && !b->slopes))
    return result;
  const pm_slope *slopes = pm_mix_slopes(&t->c->tables, a->slopes, 1, b->slopes, -1);
  if (!t->use.steers) {
    result.rough |= pm_slope_depths(slopes);
    return result;
  }
  double gap = wraps && equality ? pm_signed_amount(a, t->from) - pm_signed_amount(b, t->from)
                                 : pm_amount(a) - pm_amount(b);
  pm_hold(t->c, gap - (!real && op == PM_OP_LE), slopes,
          real       ? PM_REAL_BELOW_ZERO
          : equality ? PM_AT_ZERO
                     : PM_BELOW_ZERO,
          t->use.ends);
  if (wraps && !equality) {
    pm_hold(t->c, pm_signed_amount(a, t->from), a->slopes, PM_BELOW_ZERO, -1);
    pm_hold(t->c, pm_signed_amount(b, t->from), b->slopes, PM_BELOW_ZERO, -1);
  }
  return result;
}

static pm_value extreme(const task *t, bool least) {
  task test = *t;
  test.use.ends = -1;
  pm_value below = compare(&test, PM_OP_LT);
  pm_value result = below.whole == least ? t->a : t->b;
  result.slopes = below.rough ? NULL : result.slopes;
  result.rough |= below.rough ? pm_varies(&t->a) | pm_varies(&t->b) : 0;
  return result;
}

static pm_value convert(const task *t) {
  pm_kind kind = PM_TYPE_KIND(t->type);
  pm_value result = t->a;
  if (kind == PM_FLOAT) {
    result.real =
        PM_TYPE_KIND(t->from) == PM_UINT ? (double)(uint64_t)t->a.whole : pm_amount(&t->a);
    result.kind = PM_REAL;
    return result;
  }
  if (t->a.kind == PM_REAL)
    return rough(t, pm_int(pm_nearest_whole(trunc(t->a.real))));
  bool narrows = PM_TYPE_BYTES(t->type) < PM_TYPE_BYTES(t->from);
  if (narrows && t->a.object)
    return pm_int(t->a.whole);
  return narrows && PM_TYPE_BYTES(t->type) < sizeof(int32_t) ? rough(t, result) : result;
}

static pm_value known_result(task *t, pm_op op) {
  bool real = t->a.kind == PM_REAL;
  switch (op) {
  case PM_OP_ADD:
  case PM_OP_SUB:
    return real ? sum(t->c, t->a, op == PM_OP_ADD ? 1 : -1, t->b)
                : pm_offset(t->c, t->a, op == PM_OP_ADD ? 1 : -1, t->b);
  case PM_OP_MUL:
    return product(t);
  case PM_OP_DIV:
  case PM_OP_MOD:
    return quotient(t, op == PM_OP_MOD);
  case PM_OP_NEG:
    return sum(t->c, (pm_value){.kind = t->a.kind}, -1, t->a);
  case PM_OP_ABS:
    t->b = sum(t->c, (pm_value){.kind = t->a.kind}, -1, t->a);
    return extreme(t, false);
  case PM_OP_MIN:
  case PM_OP_MAX:
    return extreme(t, op == PM_OP_MIN);
  case PM_OP_LT:
  case PM_OP_LE:
  case PM_OP_EQ:
  case PM_OP_NE:
    return compare(t, op);
  case PM_OP_CONVERT:
    return convert(t);
  case PM_OP_BITCAST:
    return real == (PM_TYPE_KIND(t->type) == PM_FLOAT) ? t->a : pm_unknown_value(PM_IS_DATA);
  default:
    break;
  }
  switch (real ? PM_OP_NONE : op) {
  case PM_OP_AND:
    return mask(t);
  case PM_OP_OR:
    return rough(t, pm_int(t->a.whole | t->b.whole));
  case PM_OP_XOR:
    return rough(t, pm_int(t->a.whole ^ t->b.whole));
  case PM_OP_NOT:
    return sum(t->c, pm_int(-1), -1, t->a);
  case PM_OP_SHL:
  case PM_OP_SHR:
    return shift(t, op == PM_OP_SHL);
  default:
    return pm_unknown_value(PM_IS_DATA);
  }
}

static bool is_p(const pm_value *value, int64_t whole) {
  return value->kind == PM_WHOLE && !value->object && value->whole == whole && !pm_varies(value);
}

/* Sets *RESULT if one operand decides it, whatever the other is. */
static bool decided_p(const task *t, pm_op op, pm_value *result) {
  bool truth = PM_TYPE_KIND(t->type) == PM_BOOL;
  for (int i = 0; i < 2; i++) {
    const pm_value *own = i ? &t->b : &t->a, *other = i ? &t->a : &t->b;
    if ((is_p(own, 0) && (op == PM_OP_AND || op == PM_OP_MUL)) ||
        (truth && own->kind == PM_WHOLE && op == (own->whole ? PM_OP_OR : PM_OP_AND))) {
      *result = *own;
      return true;
    }
    if (own->object && is_p(other, 0) && (op == PM_OP_EQ || op == PM_OP_NE)) {
      *result = pm_int(op == PM_OP_NE);
      result->traits = own->traits & PM_IS_ESTIMATE;
      return true;
    }
  }
  return false;
}

static pm_value unknown_result(const task *t, pm_op op) {
  pm_value result = pm_unknown_value(0);
  if (decided_p(t, op, &result))
    return result;
  if ((op == PM_OP_ADD || op == PM_OP_SUB) && (t->a.object || t->b.object))
    return pm_offset(t->c, t->a, op == PM_OP_ADD ? 1 : -1, t->b);
  /* A size may be read as a real, among others. */
  if (op == PM_OP_CONVERT && PM_TYPE_KIND(t->from) == PM_FLOAT &&
      PM_TYPE_KIND(t->type) != PM_FLOAT && pm_by_input_p(&t->a) &&
      (t->a.traits & PM_IS_NAMELESS || !t->a.doubts))
    return pm_raw_input(t->c, NULL);
  if (op == PM_OP_CONVERT || op == PM_OP_BITCAST)
    return t->a;
  pm_inherit(t->c, &result, &t->a);
  pm_inherit(t->c, &result, &t->b);
  if (!(result.traits & PM_IS_INPUT) || t->a.kind == PM_UNSET || t->b.kind == PM_UNSET)
    result.traits |= PM_IS_DATA;
  return result;
}

/* A size that was assumed says nothing about a mode that it is compared with. */
static bool mode_p(const pm_value *value, const pm_value *other) {
  return value->traits & PM_IS_FRESH && value->traits & PM_IS_ASSUMED &&
         other->traits & PM_IS_LITERAL;
}

pm_value pm_compute(pm_counter *c, pm_op op, pm_type type, pm_type from, pm_value a, pm_value b,
                    pm_use use) {
  task t = {c, type, from, a, b, use};
  bool copies = op == PM_OP_CONVERT || op == PM_OP_BITCAST;
  bool unary = copies || op == PM_OP_NEG || op == PM_OP_ABS || op == PM_OP_NOT;
  pm_value result;
  if ((op == PM_OP_EQ || op == PM_OP_NE) && (mode_p(&a, &b) || mode_p(&b, &a))) {
    result = pm_unknown_value(PM_IS_INPUT);
    result.doubts = pm_unite(&c->tables, a.doubts, b.doubts);
    return result;
  }
  if (!pm_known_p(&a) || !pm_known_p(&b) || (!unary && a.kind != b.kind) ||
      PM_TYPE_KIND(type) >= PM_COMPLEX) {
    t.a = pm_known_p(&a) && copies ? pm_unknown_value(PM_IS_DATA) : a;
    result = unknown_result(&t, op);
  } else {
    result = known_result(&t, op);
    result.traits =
        copies ? result.traits | (a.traits & ~PM_INHERITED) : result.traits & PM_INHERITED;
    pm_inherit(c, &result, &a);
    pm_inherit(c, &result, &b);
  }
  if (result.kind == PM_REAL && PM_TYPE_BYTES(type) == sizeof(float))
    result.real = fabs(result.real) < 0x1p127 ? (float)result.real : NAN;
  if (result.kind == PM_REAL && !isfinite(result.real))
    result = pm_unknown_value(PM_IS_DATA);
  if (result.kind == PM_WHOLE && !result.object)
    result.whole = pm_wrapped(result.whole, type);
  /* In `n = 2 * atoi(s)`, the parameter is n. */
  if (!copies && PM_TYPE_KIND(type) != PM_BOOL && !result.doubts && !(result.traits & PM_IS_DATA) &&
      (a.traits | b.traits) & PM_IS_RAW)
    result.traits |= PM_IS_RAW;
  return result;
}
