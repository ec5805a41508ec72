/* call-blas: leaves a matrix product to gemm, which is priced as a call in a program would be
   (program/time/libraries.c): by the machine's peak, its `blas_peak` and the bytes of the operands.

   A kernel keeps a tile of the result in registers, as wide as the operations that the core starts
   in a cycle, so the narrower side of the result counts as a multiple of that.  With 32 flops a
   cycle, of which 80% are reached, 1000 x 4 x 1000 is priced as 1000 x 16 x 1000: 1.25 million
   cycles, and the time to read 8 MB.

   A library that does not know the CPU takes narrower vectors, so half that speed is the least.  In
   a parallel nest, the least is that of one thread.  Other loops in the nest keep their time. */
#include "advice/kinds/band.h"

#include "base/number.h"
#include "dependence/orders/products.h"
#include "program/time/libraries.h"

#include <math.h>

static const double narrow_vectors = 2;

static double trips_of(const pm_subject *subject, uint32_t loop) {
  return subject->shape->trips[subject->analysis->loops[loop].level];
}

/* Whether it has what any product has, which is cheaper to tell than the proof. */
static bool likely_p(const pm_subject *subject) {
  const pm_loop *facts = &subject->nest->loops.at[subject->loop];
  uint32_t kinds = 0;
  PM_EACH(flops, facts->flops)
    kinds |= 1U << flops->kind;
  return facts->depth >= 2 && pm_leaf_p(subject) && kinds & 1U << PM_FLOP_ADD &&
         kinds & 1U << PM_FLOP_MULTIPLY && subject->shape->accesses.count <= 8;
}

/* Whether the given sizes leave room for the rows of MATRIX, as the routine demands. */
static bool spacious_p(const pm_subject *subject, const pm_matrix *matrix) {
  uint32_t dense = matrix->transposed ? matrix->columns : matrix->rows;
  uint32_t other = matrix->transposed ? matrix->rows : matrix->columns;
  const pm_loop_info *loops = subject->analysis->loops;
  PM_EACH(access, pm_shape_of(&subject->workload->shapes, matrix->reference->loop)->accesses)
    if (access->access->node == matrix->reference->node)
      return access->strides[loops[other].level] >=
             trips_of(subject, dense) * matrix->reference->bytes;
  return true;
}

static char type_of(const pm_product *product) {
  return product->c.reference->bytes == sizeof(float) ? 's' : 'd';
}

static double call_cycles(const pm_subject *subject, const pm_product *product) {
  double m = trips_of(subject, product->c.rows), n = trips_of(subject, product->c.columns);
  double tile =
      ceil(subject->machine->flops_per_cycle / 2 * sizeof(double) / product->c.reference->bytes);
  double arguments[] = {'N', 'N', pm_max(m, n), ceil(pm_min(m, n) / tile) * tile,
                        trips_of(subject, product->a.columns)};
  pm_trace none = {0};
  pm_libraries libraries = {subject->arena, subject->machine, &none, NULL, {0}};
  pm_library_call call = {.name = pm_format(subject->arena, "%cgemm_", type_of(product)),
                          .arguments = {arguments, PM_COUNT_OF(arguments)}};
  return pm_cost_of_call(&libraries, &call, (pm_library_use){PM_LEVEL_BY_SIZE, 1}).cycles;
}

/* Returns the cycles of the loops in TOP that are not around the subject's, in a run of the nest.
 */
static double cycles_beside(const pm_subject *subject, uint32_t top) {
  const pm_analysis *analysis = subject->analysis;
  double cycles = 0;
  for (uint32_t loop = top + 1; loop < analysis->loops[top].end; loop++)
    if (!pm_inside_p(analysis, subject->loop, loop) &&
        pm_inside_p(analysis, subject->loop, (uint32_t)analysis->loops[loop].parent))
      cycles += pm_cycles_within(subject, loop);
  return cycles;
}

/* Returns the subject's wait for data beyond the cache that holds one product, as that of a tile.
 */
static double cycles_to_fetch(const pm_subject *subject, const pm_product *product) {
  double m = trips_of(subject, product->c.rows), n = trips_of(subject, product->c.columns);
  double bytes =
      (m * n + (m + n) * trips_of(subject, product->a.columns)) * product->c.reference->bytes;
  uint32_t caches = pm_cache_count(subject->machine), level = 0;
  while (level < caches && pm_capacity(subject->machine, level, subject->workload->cores) < bytes)
    level++;
  return subject->timed->loops[subject->loop].iterations *
         pm_max(0, subject->cycles - subject->timing.by_level[level]);
}

static const char *name_of(const pm_matrix *matrix) {
  const char *name = matrix->reference->array;
  return name && *name ? name : "an unnamed array";
}

static const char *action_of(const pm_subject *subject, const pm_product *product) {
  static const char *const numbers[] = {"0", "1", "-1", "as in the source"};
  pm_text text = {.arena = subject->arena};
  bool fortran = subject->nest->fortran;
  /* By rows, the same memory holds the transposed product. */
  const pm_matrix *left = fortran ? &product->a : &product->b;
  const pm_matrix *right = fortran ? &product->b : &product->a;
  pm_text_format(&text, "replace the matrix product in %s by ",
                 pm_loop_words(subject, product->top));
  if (fortran)
    pm_text_format(&text, "%cgemm('%c', '%c', ...)", type_of(product), left->transposed ? 'T' : 'N',
                   right->transposed ? 'T' : 'N');
  else
    pm_text_format(&text, "cblas_%cgemm(CblasRowMajor, Cblas%sTrans, Cblas%sTrans, ...)",
                   type_of(product), left->transposed ? "" : "No", right->transposed ? "" : "No");
  pm_text_format(&text, " of %s and %s into %s, with alpha %s and beta %s", name_of(left),
                 name_of(right), name_of(&product->c), numbers[product->alpha],
                 numbers[product->beta]);
  if (product->before || product->after)
    pm_text_format(&text, ", leaving the other statements in loops %s the call",
                   !product->after    ? "before"
                   : !product->before ? "after"
                                      : "before and after");
  return text.bytes;
}

void pm_propose_blas(const pm_subject *subject, pm_proposal *out) {
  if (!likely_p(subject))
    return;
  pm_dependences *tests = pm_subject_dependences(subject);
  pm_product product = pm_product_at(tests, subject->loop);
  if (!product.legality.legal || !spacious_p(subject, &product.a) ||
      !spacious_p(subject, &product.b) || !spacious_p(subject, &product.c))
    return;
  double cores = 1;
  for (int loop = (int)subject->loop; loop >= 0; loop = subject->analysis->loops[loop].parent)
    if (subject->nest->loops.at[loop].flags & PM_LOOP_PARALLEL && loop >= (int)product.top)
      cores = subject->workload->cores;
  double calls = subject->timed->loops[product.top].iterations / trips_of(subject, product.top);
  /* Threads outside the product each make calls of their own. */
  double library = calls * call_cycles(subject, &product) / subject->workload->cores;
  double before = pm_cycles_within(subject, product.top);
  double beside = cycles_beside(subject, product.top) + cycles_to_fetch(subject, &product);
  out->speedup = before / (library + beside);
  out->least = before / (library * pm_max(narrow_vectors, cores) + beside);
  out->covers = product.top + 1;
  out->scope = "for all of it";
  out->action = action_of(subject, &product);
  pm_add_name(subject->arena, &out->conditions,
              cores > 1 ? "the BLAS is tuned for this CPU and uses as many threads"
                        : "the BLAS is tuned for this CPU");
  pm_state_legality(subject, &product.legality, out);
}
