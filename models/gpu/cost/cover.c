/* The union of strided boxes, in granules (sectors, lines or elements).

   Dimensions are taken by rising stride.  While a step leaves a gap of less than a granule, it
   lengthens a contiguous run.  The others number rows.  Each box's offset is split into row numbers
   and a place in the row.  A scan over the rows then finds, for each set of boxes that share rows,
   the union of their runs.  A run from a to b, at all shifts by g, covers on average

       (floor_g(b - 1) - floor_g(a)) / granule + 1

   granules.  So a 32x8 tile of doubles under a 5-point stencil, with aligned rows, has 8 rows of 10
   sectors and 2 rows of 8: 3072 bytes.

   Rows that overlap each other, as in a[2*i + 3*j], count twice, up to the span of all boxes. */
#include "gpu/cost/cover.h"

#include "base/number.h"

#include <math.h>
#include <stdlib.h>

/* Row dimensions beyond MAX_ROWS multiply the result.  After MAX_VISITS looks at a box, the boxes
   that are left count as disjoint. */
enum { MAX_ROWS = 4, MAX_VISITS = 400000 };

typedef struct piece {
  double start, length; /* of the run */
  double first[MAX_ROWS], count[MAX_ROWS];
} piece;

typedef struct scan {
  piece *pieces;
  uint32_t count, rows;
  double row_stride[MAX_ROWS];
  double granule, alignment, repeats;
  const piece **chosen[MAX_ROWS + 1];
  double *edges[MAX_ROWS];
  uint32_t visits;
} scan;

double pm_gpu_common_alignment(double a, double b) {
  const double range = 0x1p62;
  uint64_t bits =
      (fabs(a) < range ? (uint64_t)fabs(a) : 0) | (fabs(b) < range ? (uint64_t)fabs(b) : 0);
  return (double)(bits & -bits);
}

static double steps_of(const pm_gpu_box *box, const pm_gpu_lattice *lattice, uint32_t dimension) {
  double own = dimension < PM_GPU_AXES ? box->cells[dimension] : 0;
  return pm_max(own + lattice->counts[dimension] - 1, 0);
}

/* Whether a step of STRIDE lands within, or just behind, what every piece has so far. */
static bool continues_p(const scan *s, double stride) {
  double ratio = s->rows ? stride / s->row_stride[s->rows - 1] : 1;
  bool continues = ratio == floor(ratio);
  for (const piece *p = s->pieces; continues && p < s->pieces + s->count; p++)
    continues = s->rows ? ratio <= p->count[s->rows - 1] : stride < p->length + s->granule;
  return continues;
}

static void add_dimension(scan *s, const pm_gpu_boxes *boxes, const pm_gpu_lattice *lattice,
                          uint32_t dimension) {
  double stride = fabs(lattice->stride_bytes[dimension]), most = 0;
  PM_EACH(box, *boxes)
    most = pm_max(most, steps_of(box, lattice, dimension));
  if (stride == 0 || most == 0)
    return;
  bool continues = continues_p(s, stride);
  if (!continues && s->rows == MAX_ROWS) {
    s->repeats *= most + 1;
    return;
  }
  if (!continues) {
    s->row_stride[s->rows++] = stride;
    s->alignment = pm_gpu_common_alignment(s->alignment, stride);
  }
  for (uint32_t i = 0; i < s->count; i++) {
    piece *p = &s->pieces[i];
    double steps = steps_of(&boxes->at[i], lattice, dimension);
    if (lattice->stride_bytes[dimension] < 0)
      p->start -= steps * stride;
    if (!s->rows)
      p->length += steps * stride;
    else
      p->count[s->rows - 1] += !continues + steps * stride / s->row_stride[s->rows - 1];
  }
}

static void add_dimensions(scan *s, const pm_gpu_boxes *boxes, const pm_gpu_lattice *lattice) {
  uint32_t order[PM_GPU_DIMENSIONS];
  for (uint32_t d = 0; d < lattice->dimensions; d++) {
    uint32_t at = d;
    for (; at && fabs(lattice->stride_bytes[order[at - 1]]) > fabs(lattice->stride_bytes[d]); at--)
      order[at] = order[at - 1];
    order[at] = d;
  }
  for (uint32_t d = 0; d < lattice->dimensions; d++)
    add_dimension(s, boxes, lattice, order[d]);
}

static double run_bytes(const scan *s, double start, double end) {
  double last = floor((end - 1) / s->alignment), first = floor(start / s->alignment);
  return (last - first) * s->alignment + s->granule;
}

static double span_bytes(const scan *s) {
  double low = INFINITY, high = -INFINITY;
  for (const piece *p = s->pieces; p < s->pieces + s->count; p++) {
    double end = p->start + p->length;
    for (uint32_t row = 0; row < s->rows; row++)
      end += (p->count[row] - 1) * s->row_stride[row];
    low = pm_min(low, p->start);
    high = pm_max(high, end);
  }
  return run_bytes(s, low, high);
}

static void number_rows(scan *s) {
  double origin = s->pieces[0].start;
  for (piece *p = s->pieces; p < s->pieces + s->count; p++)
    for (uint32_t row = s->rows; row--;) {
      p->first[row] = floor((p->start - origin) / s->row_stride[row] + 0.5);
      p->start -= p->first[row] * s->row_stride[row];
    }
}

static int by_start(const void *a, const void *b) {
  double left = ((const piece *)a)->start, right = ((const piece *)b)->start;
  return (left > right) - (left < right);
}

/* The union of the runs of the COUNT pieces, which are sorted. */
static double row_bytes(const scan *s, const piece *const *pieces, uint32_t count) {
  double bytes = 0, start = pieces[0]->start, end = start + pieces[0]->length;
  for (uint32_t i = 1; i < count; i++) {
    if (pieces[i]->start >= end + s->granule) {
      bytes += run_bytes(s, start, end);
      start = pieces[i]->start;
    }
    end = pm_max(end, pieces[i]->start + pieces[i]->length);
  }
  return bytes + run_bytes(s, start, end);
}

static double disjoint_bytes(const scan *s, uint32_t rows, uint32_t count) {
  double bytes = 0;
  for (uint32_t i = 0; i < count; i++) {
    double own = row_bytes(s, &s->chosen[rows][i], 1);
    for (uint32_t row = 0; row < rows; row++)
      own *= s->chosen[rows][i]->count[row];
    bytes += own;
  }
  return bytes;
}

/* The union of the first COUNT of chosen[ROWS], over the first ROWS row dimensions. */
static double union_bytes(scan *s, uint32_t rows, uint32_t count) {
  if (!rows)
    return row_bytes(s, s->chosen[0], count);
  if (count == 1 || s->visits > MAX_VISITS)
    return disjoint_bytes(s, rows, count);
  uint32_t row = rows - 1;
  const piece **pieces = s->chosen[rows];
  pm_numbers edges = {.at = s->edges[row]};
  for (uint32_t i = 0; i < count; i++) {
    edges.at[edges.count++] = pieces[i]->first[row];
    edges.at[edges.count++] = pieces[i]->first[row] + pieces[i]->count[row];
  }
  pm_sort_numbers(&edges);
  double bytes = 0;
  for (uint32_t e = 0; e + 1 < edges.count; e++) {
    double edge = edges.at[e], height = edges.at[e + 1] - edge;
    if (height <= 0)
      continue;
    uint32_t inside = 0;
    for (uint32_t i = 0; i < count; i++)
      if (pieces[i]->first[row] <= edge && edge < pieces[i]->first[row] + pieces[i]->count[row])
        s->chosen[row][inside++] = pieces[i];
    s->visits += count;
    bytes += inside ? height * union_bytes(s, row, inside) : 0;
  }
  return bytes;
}

double pm_gpu_cover_bytes(pm_arena *arena, const pm_gpu_boxes *boxes,
                          const pm_gpu_lattice *lattice) {
  if (!boxes->count)
    return 0;
  scan s = {.pieces = PM_NEW(arena, piece, boxes->count),
            .count = boxes->count,
            .granule = lattice->granule_bytes,
            .alignment = pm_max(
                1, pm_gpu_common_alignment(lattice->granule_bytes, lattice->alignment_bytes)),
            .repeats = 1};
  for (uint32_t i = 0; i < s.count; i++)
    s.pieces[i] = (piece){.start = boxes->at[i].offset_bytes, .length = boxes->at[i].bytes};
  add_dimensions(&s, boxes, lattice);
  double span = span_bytes(&s);
  number_rows(&s);
  qsort(s.pieces, s.count, sizeof *s.pieces, by_start);
  for (uint32_t row = 0; row <= s.rows; row++)
    s.chosen[row] = PM_NEW(arena, const piece *, s.count);
  for (uint32_t row = 0; row < s.rows; row++)
    s.edges[row] = PM_NEW(arena, double, 2 * (size_t)s.count);
  for (uint32_t i = 0; i < s.count; i++)
    s.chosen[s.rows][i] = &s.pieces[i];
  return s.repeats * pm_min(union_bytes(&s, s.rows, s.count), span);
}
