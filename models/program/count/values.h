/* Internal to program/count: the values that the interpreter computes with. */
#ifndef PM_PROGRAM_COUNT_VALUES_H
#define PM_PROGRAM_COUNT_VALUES_H

#include "base/arrays.h"
#include "program/count/trace.h"

typedef enum pm_value_kind {
  PM_UNSET,   /* nothing has been put there */
  PM_UNKNOWN, /* with an object, a pointer into it; `whole` is then the known part of its offset */
  PM_WHOLE,   /* an integer; with an object, an offset in that */
  PM_REAL,
} pm_value_kind;

enum pm_value_trait {
  /* These pass to all that is computed from it. */
  PM_IS_INPUT = 1 << 0,    /* it is unknown, and comes from outside the program */
  PM_IS_DATA = 1 << 1,     /* it is unknown, and comes from the program's data */
  PM_IS_NAMELESS = 1 << 2, /* some of that input is no parameter */
  PM_IS_GIVEN = 1 << 3,    /* it rests on a parameter that the user gave */
  PM_IS_ASSUMED = 1 << 4,  /* on one that was assumed */
  PM_IS_ESTIMATE = 1 << 5, /* it is only typical */
  PM_IS_SHARED = 1 << 6,   /* it depends on the size of a team */
  PM_IS_USUAL =
      1 << 7, /* on what the program does unless some input without a name says otherwise */
  PM_INHERITED = (1 << 8) - 1,
  PM_IS_RAW = 1 << 8,      /* input that will be a parameter once a variable receives it */
  PM_IS_FRESH = 1 << 9,    /* a parameter itself: the last of its doubts */
  PM_IS_LITERAL = 1 << 10, /* a constant of the source */
};

/* A value in the iteration that is being interpreted, and how it goes on in the next ones. */
typedef struct pm_value {
  union {
    int64_t whole;
    double real;
  };
  const pm_slope *slopes;
  uint32_t object;
  uint32_t rough;  /* a bit for each depth at which it changes in some other way */
  uint32_t doubts; /* a set of gaps and parameters */
  uint16_t traits;
  uint8_t kind;
} pm_value;

/* Holds each list of slopes and each set of doubts once. */
typedef struct pm_value_tables {
  pm_arena *arena;
  PM_KEYED(const pm_slope *) slopes;
  PM_KEYED(pm_indices) sets; /* each in ascending order */
  pm_map unions;
} pm_value_tables;

void pm_start_value_tables(pm_value_tables *tables, pm_arena *arena);

/* Returns OUTER with a STEP at DEPTH before it. */
const pm_slope *pm_slope_of(pm_value_tables *tables, uint32_t depth, double step,
                            const pm_slope *outer);
/* Returns A * SCALE_A + B * SCALE_B. */
const pm_slope *pm_mix_slopes(pm_value_tables *tables, const pm_slope *a, double scale_a,
                              const pm_slope *b, double scale_b);

uint32_t pm_set_of(pm_value_tables *tables, uint32_t member);
uint32_t pm_merge_sets(pm_value_tables *tables, uint32_t a, uint32_t b);

static inline uint32_t pm_unite(pm_value_tables *tables, uint32_t a, uint32_t b) {
  return !a || a == b ? b : !b ? a : pm_merge_sets(tables, a, b);
}

static inline pm_value pm_int(int64_t whole) {
  return (pm_value){.whole = whole, .kind = PM_WHOLE};
}

static inline pm_value pm_real(double real) {
  return (pm_value){.real = real, .kind = PM_REAL};
}

static inline pm_value pm_pointer(uint32_t object, int64_t offset) {
  return (pm_value){.whole = offset, .object = object, .kind = PM_WHOLE};
}

static inline pm_value pm_unknown_value(uint16_t traits) {
  return (pm_value){.traits = traits, .kind = PM_UNKNOWN};
}

static inline pm_value pm_some_input(void) {
  return pm_unknown_value(PM_IS_INPUT | PM_IS_NAMELESS);
}

static inline bool pm_known_p(const pm_value *value) {
  return value->kind >= PM_WHOLE;
}

/* Whether what is not known of VALUE, or only assumed, is input and no data. */
static inline bool pm_by_input_p(const pm_value *value) {
  return value->traits & (PM_IS_INPUT | PM_IS_ASSUMED) &&
         !(value->traits & (PM_IS_DATA | PM_IS_ESTIMATE));
}

/* Returns a known value, or the offset of a pointer. */
static inline double pm_amount(const pm_value *value) {
  return value->kind == PM_REAL ? value->real : (double)value->whole;
}

static inline uint32_t pm_slope_depths(const pm_slope *slopes) {
  uint32_t depths = 0;
  for (; slopes; slopes = slopes->outer)
    depths |= 1U << slopes->depth;
  return depths;
}

static inline uint32_t pm_varies(const pm_value *value) {
  return value->rough | pm_slope_depths(value->slopes);
}

/* Returns those of SLOPES that are outside DEPTH. */
static inline const pm_slope *pm_slopes_outside(const pm_slope *slopes, uint32_t depth) {
  while (slopes && slopes->depth >= depth)
    slopes = slopes->outer;
  return slopes;
}

static inline double pm_step_at(const pm_slope *slopes, uint32_t depth) {
  slopes = pm_slopes_outside(slopes, depth + 1);
  return slopes && slopes->depth == depth ? slopes->step : 0;
}

/* Returns VALUE as it is now, without its changes from DEPTH inwards. */
static inline pm_value pm_fixed(pm_value value, uint32_t depth) {
  value.slopes = pm_slopes_outside(value.slopes, depth);
  value.rough &= (1U << depth) - 1;
  return value;
}

/* Whether both are equal, now and later; or are both unknown. */
static inline bool pm_same_value_p(const pm_value *a, const pm_value *b) {
  return a->kind == b->kind && a->object == b->object &&
         (!pm_known_p(a) || (a->whole == b->whole && a->slopes == b->slopes));
}

/* Returns the unknown that VALUE becomes; a pointer keeps its object. */
pm_value pm_blurred(pm_value value, uint16_t traits);
/* Returns WHOLE as a variable of TYPE holds it. */
int64_t pm_wrapped(int64_t whole, pm_type type);
/* Returns the amount of VALUE as a step: one of TYPE near the top of its range counts down. */
double pm_signed_amount(const pm_value *value, pm_type type);
/* Returns the whole number nearest to AMOUNT, within the range of the type. */
int64_t pm_nearest_whole(double amount);
/* Returns the value of a constant of TYPE, as a skeleton stores it. */
pm_value pm_constant(pm_type type, int64_t stored);

#endif
