/* Polynomials over size symbols and loop counters, such as 8*n*I0 + 8*I1 + a.  What is not a
   polynomial (a minimum, a quotient, a loaded index) is an atom of its own.  Polynomials are
   immutable and live in the algebra's arena.  They know no overflow; see integers.c. */
#ifndef PM_ANALYSIS_POLY_H
#define PM_ANALYSIS_POLY_H

#include "base/map.h"
#include "ir/facts.h"

enum { PM_MAX_DEGREE = 6, PM_MAX_LEVELS = 16 };

/* A set of loop levels; bit 0 is the outermost. */
typedef uint32_t pm_levels;

typedef struct pm_term {
  double coefficient;
  uint16_t atoms[PM_MAX_DEGREE]; /* descending, then zeros */
} pm_term;

typedef struct pm_poly {
  uint32_t count;
  pm_levels varies;    /* the levels along which it changes */
  pm_levels irregular; /* those among them along which it depends on data */
  bool approximate;    /* it holds on average only */
  pm_term terms[];
} pm_poly;

typedef enum pm_atom_kind {
  PM_ATOM_SYMBOL,
  PM_ATOM_COUNTER,  /* iterations completed at a level */
  PM_ATOM_DATA,     /* known only at run time; evaluates to 0 */
  PM_ATOM_CHOICE,   /* 0 or 1, by the data; evaluates to a half */
  PM_ATOM_FUNCTION, /* op applied to operands */
} pm_atom_kind;

typedef struct pm_interval {
  double least, most;
} pm_interval;

typedef struct pm_atom {
  pm_atom_kind kind;
  pm_op op;
  const pm_poly *operands[3];
  const char *name; /* of a symbol, or of the array that a pointer points into; may be NULL */
  uint32_t level;   /* of a counter */
  uint32_t nesting; /* of functions within it */
  pm_levels varies, irregular;
  bool approximate, pointer;
  bool extent;          /* a symbol declared as a dimension */
  bool resumed;         /* a symbol for where an earlier loop stopped */
  bool rows;            /* a pointer to rows that are reached through a table */
  bool row_pitch;       /* a symbol for the distance between rows that are reached by pointers */
  bool stride;          /* the language multiplies a subscript of some array by it */
  double object_bytes;  /* the declared size of what it points to, or 0 */
  pm_type type;         /* of a symbol or data; 0 if it is not known */
  uint32_t flags;       /* pm_node_flag, of a symbol */
  pm_ref node;          /* that a symbol stands for, or 0 */
  pm_interval interval; /* of its values; set when it is made */
} pm_atom;

/* The atoms that polynomials are made of.  One that extends another starts with the atoms of that,
   and so understands its polynomials; whatever it adds or edits stays its own. */
typedef struct pm_algebra {
  pm_arena *arena;
  PM_ARRAY(const pm_atom) atoms; /* atom 0 is unused */
  pm_atom *own;                  /* the same atoms; NULL while they are those of `base` */
  pm_map shared;                 /* key of a function, counter or loaded value -> its atom */
  const struct pm_algebra *base; /* the one that it extends, or NULL */
  uint32_t inherited;            /* atoms from that */
  bool overflowed;               /* an atom could not be added, so different values share one */
} pm_algebra;

void pm_algebra_start(pm_algebra *algebra, pm_arena *arena);
/* Returns an algebra in ARENA that extends BASE.  It copies nothing until it adds an atom. */
pm_algebra pm_algebra_extend(pm_arena *arena, const pm_algebra *base);
pm_atom *pm_edit_atom(pm_algebra *algebra, uint32_t atom);

const pm_poly *pm_poly_of_term(pm_algebra *algebra, const pm_term *term);
const pm_poly *pm_poly_constant(pm_algebra *algebra, double value);
/* Makes a new atom that equals no other. */
const pm_poly *pm_poly_atom(pm_algebra *algebra, const pm_atom *atom);
/* Returns the atom filed under the hash KEY, which is made from ATOM the first time. */
const pm_poly *pm_poly_shared(pm_algebra *algebra, uint64_t key, const pm_atom *atom);
const pm_poly *pm_poly_of_atom(pm_algebra *algebra, uint32_t atom);
const pm_poly *pm_poly_counter(pm_algebra *algebra, uint32_t level);
/* Returns a new data atom that changes along LEVELS. */
const pm_poly *pm_poly_data(pm_algebra *algebra, pm_levels levels);
/* Applies OP, folding constants.  B and C are NULL where OP takes fewer operands. */
const pm_poly *pm_poly_function(pm_algebra *algebra, pm_op op, const pm_poly *a, const pm_poly *b,
                                const pm_poly *c);

/* Returns A + SCALE * B. */
const pm_poly *pm_poly_add(pm_algebra *algebra, const pm_poly *a, double scale, const pm_poly *b);
const pm_poly *pm_poly_offset(pm_algebra *algebra, const pm_poly *a, double offset);
const pm_poly *pm_poly_scale(pm_algebra *algebra, const pm_poly *a, double scale);
const pm_poly *pm_poly_multiply(pm_algebra *algebra, const pm_poly *a, const pm_poly *b);

/* Splits POLY into *REST + *SLOPE * the counter of LEVEL.  Returns false if the counter is within
   another atom; *SLOPE still holds the counter if POLY is not linear in it. */
bool pm_poly_split(pm_algebra *algebra, const pm_poly *poly, uint32_t level, const pm_poly **rest,
                   const pm_poly **slope);
/* Returns that slope if POLY is linear in the counter, else NULL.  REST may be NULL. */
const pm_poly *pm_poly_slope(pm_algebra *algebra, const pm_poly *poly, uint32_t level,
                             const pm_poly **rest);

static inline bool pm_number_p(const pm_poly *poly) {
  return !poly->count || !poly->terms[0].atoms[0];
}

/* Returns the value of POLY; NaN if it is NULL or no constant. */
double pm_number_of(const pm_poly *poly);
/* Whether A - B is a constant, which is then *GAP. */
bool pm_poly_apart_p(const pm_poly *a, const pm_poly *b, double *gap);
/* Returns the term of POLY that has no atom, or 0. */
double pm_poly_constant_part(const pm_poly *poly);
/* Returns the atom that POLY consists of, or 0. */
uint32_t pm_poly_as_atom(const pm_poly *poly);
/* Returns the atom of the pointer that POLY is an offset from, or 0. */
uint32_t pm_poly_base(const pm_algebra *algebra, const pm_poly *poly);
bool pm_poly_equal_p(const pm_poly *a, const pm_poly *b);
uint64_t pm_poly_hash(const pm_poly *poly);
uint64_t pm_term_hash(const pm_term *term);

/* Adds the symbols in POLY, at any depth, to the set SYMBOLS. */
void pm_poly_symbols(const pm_algebra *algebra, const pm_poly *poly, pm_arena *arena,
                     pm_indices *symbols);

/* Likewise, but only those in the terms that change along one of LEVELS. */
void pm_poly_moving_symbols(const pm_algebra *algebra, const pm_poly *poly, pm_levels levels,
                            pm_arena *arena, pm_indices *symbols);

/* Bounds that hold whatever the values of the symbols (intervals.c).  Types of 64 bits have none.
 */
pm_interval pm_type_interval(pm_type type);
pm_interval pm_atom_interval(const pm_algebra *algebra, const pm_atom *atom);
pm_interval pm_term_interval(const pm_algebra *algebra, const pm_term *term);
pm_interval pm_poly_interval(const pm_algebra *algebra, const pm_poly *poly);

/* Whether POLY is never negative. */
bool pm_natural_p(const pm_algebra *algebra, const pm_poly *poly);
/* Returns 2^k if MASK is the constant with the k lowest bits, else 0. */
double pm_mask_modulus(const pm_poly *mask);

/* Values of the symbols, by atom, and of the counters. */
typedef struct pm_point {
  const double *symbols;
  double counters[PM_MAX_LEVELS];
  const double *data; /* by atom: that of data, in place of 0; may be NULL */
} pm_point;

/* Returns what the OP of a function atom makes of the integers A, B and C. */
double pm_apply_op(pm_op op, double a, double b, double c);
double pm_poly_evaluate(const pm_algebra *algebra, const pm_poly *poly, const pm_point *point);

/* The sign of each operation that C writes between its operands; else NULL. */
extern const char *const pm_infix[PM_OP_COUNT];

/* Writes POLY as the source would, with I0, I1, ... for the counters and ? for the unnamed. */
void pm_poly_print(const pm_algebra *algebra, const pm_poly *poly, pm_text *text);

#endif
