/* Unknown strides and pitches.  Each is taken to be the smallest that keeps the elements of an
   access apart: in x[i * incx] it is 1, and in a[j * lda + i] the length of the loop over i.  A
   declared dimension with no loop along it, as in a Fortran a(k, j) over j alone, is taken to be as
   long as the loop across it.

   Over 100 values of i, a[j * lda + i] sweeps 800 bytes of doubles.  A step of j moves it by 8
   bytes if lda is 1, and by 8 more for each unit, so lda is 1 + (800 - 8) / 8 = 100.  Real rows are
   often padded, which only the user can say. */
#include "workload/sizes/sizes.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

/* A known stride up to this many times the span so far still lies within the row. */
enum { MAX_SPARSENESS = 16 };

void pm_claim_pitches(pm_arena *arena, pm_sizes *sizes, uint32_t loop) {
  const pm_analysis *analysis = sizes->binding.analysis;
  pm_indices symbols = {0};
  PM_EACH(access, analysis->loops[loop].accesses)
    pm_poly_moving_symbols(&analysis->algebra, access->address, ~0U, arena, &symbols);
  PM_EACH(symbol, symbols) {
    pm_symbol *known = &sizes->symbols[*symbol];
    if (known->origin == PM_NO_ORIGIN && !known->roles &&
        !analysis->algebra.atoms.at[*symbol].pointer) {
      *known = (pm_symbol){.origin = PM_ASSUMED, .roles = PM_ROLE_PITCH, .unit = 1, .owner = loop};
      sizes->binding.arbitrary[*symbol] = false;
      sizes->has_pitches[loop] = true;
    }
  }
}

typedef struct fitter {
  pm_arena *arena;
  pm_sizes *sizes;
  uint32_t loop;
  pm_shape shape;
  pm_indices open; /* the pitches of the loop that are yet to be fitted */
} fitter;

static uint32_t *find_open(const fitter *f, uint32_t symbol) {
  PM_EACH(each, f->open)
    if (*each == symbol)
      return each;
  return NULL;
}

/* Returns the open pitch in the stride of ADDRESS at LEVEL, or 0; *COUNT is how many it has. */
static uint32_t open_pitch(fitter *f, const pm_poly *address, uint32_t level, uint32_t *count) {
  pm_indices symbols = {0};
  uint32_t found = 0;
  *count = 0;
  if (address->varies >> level & 1)
    pm_poly_moving_symbols(&f->sizes->binding.analysis->algebra, address, 1U << level, f->arena,
                           &symbols);
  PM_EACH(symbol, symbols)
    if (find_open(f, *symbol)) {
      found = found ? found : *symbol;
      ++*count;
    }
  return found;
}

static double stride_at(const fitter *f, const pm_access *access, uint32_t level) {
  return fabs(pm_shape_stride(&f->sizes->binding, &f->shape, access->address, level));
}

static double longest_run(const fitter *f, uint32_t level) {
  const pm_analysis *analysis = f->sizes->binding.analysis;
  int loop = (int)f->loop;
  while (analysis->loops[loop].level - analysis->loops[loop].wheels > level)
    loop = analysis->loops[loop].parent;
  const pm_loop_info *info = &analysis->loops[loop];
  bool triangular = info->trips && info->trips->varies && !info->wheels;
  return pm_max(f->shape.trips[level],
                triangular ? pm_shape_maximum(&f->sizes->binding, (uint32_t)loop, info->trips) : 0);
}

/* Returns the bytes that ACCESS sweeps along the levels in KNOWN, as far as they form a row. */
static double row_bytes(const fitter *f, const pm_access *access, pm_levels known) {
  double span = access->bytes;
  for (bool grew = true; grew;) {
    grew = false;
    for (uint32_t level = 0; level < f->shape.levels; level++) {
      double stride = known >> level & 1 ? stride_at(f, access, level) : 0;
      if (stride > 0 && stride <= MAX_SPARSENESS * span) {
        span = pm_max(span, stride * longest_run(f, level));
        known &= ~(1U << level);
        grew = true;
      }
    }
  }
  return span;
}

/* Whether the pitch A, one of A_COUNT in its stride, belongs to a lower dimension than B. */
static bool lower_p(const pm_atom *a, uint32_t a_count, const pm_atom *b, uint32_t b_count) {
  bool a_row = a->extent || a->row_pitch;
  if (a_row != (b->extent || b->row_pitch))
    return !a_row;
  if (a_count != b_count)
    return a_count < b_count;
  return a->extent && a->name && b->name && strcmp(a->name, b->name) < 0;
}

/* Fits the lowest open pitch of ACCESS.  Returns false if it has none. */
static bool fit_one(fitter *f, const pm_access *access) {
  const pm_atom *atoms = f->sizes->binding.analysis->algebra.atoms.at;
  pm_levels known = 0;
  uint32_t pitch = 0;
  uint32_t pitch_count = 0;
  uint32_t pitch_level = 0;
  for (uint32_t level = f->shape.levels; level-- > 0;) {
    uint32_t count;
    uint32_t open = open_pitch(f, access->address, level, &count);
    known |= open ? 0 : 1U << level;
    if (open && (!pitch || lower_p(&atoms[open], count, &atoms[pitch], pitch_count))) {
      pitch = open;
      pitch_count = count;
      pitch_level = level;
    }
  }
  if (!pitch)
    return false;
  /* A walk down the diagonal, as in a triangle, moves along the row too. */
  double *value = &f->sizes->binding.symbols[pitch];
  *value = 0;
  for (uint32_t level = 0, count; level < f->shape.levels; level++)
    if (level != pitch_level && open_pitch(f, access->address, level, &count) == pitch &&
        count == 1)
      known |= 1U << level;
  double span = row_bytes(f, access, known);
  if (span == access->bytes && atoms[pitch].extent)
    span *= longest_run(f, pitch_level);
  *value = 2;
  double second = stride_at(f, access, pitch_level);
  *value = 1;
  double first = stride_at(f, access, pitch_level);
  if (second > first && span > first)
    *value += ceil((span - first) / (second - first));
  *find_open(f, pitch) = f->open.at[f->open.count - 1];
  f->open.count--;
  return true;
}

/* A row holds at least the elements at constant offsets in it, such as x[i][0] to x[i][2], and
   those of a sweep along it, also where the nest takes every other row. */
static void fit_row(fitter *f, const pm_access *access) {
  const pm_poly *address = access->address;
  const pm_term *last = address->terms + address->count - 1;
  const pm_atom *atoms = f->sizes->binding.analysis->algebra.atoms.at;
  uint32_t pitch = 0;
  for (const pm_term *term = address->terms; term <= last; term++)
    for (int i = 0; i < PM_MAX_DEGREE; i++)
      pitch = atoms[term->atoms[i]].row_pitch && term->atoms[i] > pitch ? term->atoms[i] : pitch;
  const pm_symbol *known = &f->sizes->symbols[pitch];
  double *value = &f->sizes->binding.symbols[pitch];
  if (pitch && known->roles & PM_ROLE_PITCH && known->owner == f->loop)
    *value = pm_max(pm_max(*value, row_bytes(f, access, ~access->indirect)),
                    (last->atoms[0] ? 0 : last->coefficient) + access->bytes);
}

void pm_fit_pitches(pm_arena *arena, pm_sizes *sizes, uint32_t loop) {
  if (!sizes->has_pitches[loop])
    return;
  fitter f = {.arena = arena, .sizes = sizes, .loop = loop};
  pm_shape_trips(&sizes->binding, loop, &f.shape);
  for (uint32_t atom = 1; atom < sizes->binding.analysis->algebra.atoms.count; atom++)
    if (sizes->symbols[atom].roles & PM_ROLE_PITCH && sizes->symbols[atom].owner == loop)
      *PM_PUSH(arena, f.open) = atom;
  /* An access that moves along more levels says more about a pitch. */
  for (int levels = (int)f.shape.levels; levels > 0; levels--)
    PM_EACH(access, sizes->binding.analysis->loops[loop].accesses)
      while (f.open.count && __builtin_popcount(access->address->varies) == levels &&
             fit_one(&f, access)) {
      }
  PM_EACH(access, sizes->binding.analysis->loops[loop].accesses)
    if (access->indirect)
      fit_row(&f, access);
}
