/* Indices are taken to be local, as in a mesh or a banded matrix.

   Along a level where the address depends on data, each iteration goes on to the record right after
   the last: x[3 * j + 1] moves by three elements.  A pointer that is itself loaded leads to a new
   line, or to the next node if the user calls it local.  But where a short loop gathers the
   neighbours of a row, cell or particle, the next row has the same ones but for one.  So in

       for (i = 0; i < n; i++)
         for (k = start[i]; k < start[i + 1]; k++)
           y[i] += value[k] * x[column[k]];

   with 27 entries a row, x brings in 8 bytes a row, and an entry takes 12 bytes and a little more.

   Limit: the neighbours in a three-dimensional mesh come back a plane later, from a farther cache
   than is assumed here. */
#include "workload/data/irregular.h"

#include "base/number.h"
#include "workload/given/matching.h"

#include <math.h>
#include <string.h>

enum { MAX_NEIGHBOURS = 256 }; /* trips of a loop over them */

enum { MAX_SEARCHED = 32 }; /* nodes of an address, in search of its index */

typedef struct search {
  const pm_analysis *analysis;
  const pm_size_input *array;
  int budget;
} search;

static bool loads_from_p(const search *s, pm_ref ref) {
  int loop = pm_loop_of(s->analysis, ref);
  if (loop >= 0)
    PM_EACH(access, s->analysis->loops[loop].accesses)
      if (access->node == ref)
        return pm_input_names_symbol_p(s->array, s->analysis->nest, access->array);
  return false;
}

static bool uses_index_p(search *s, pm_ref ref) {
  const pm_node *node = &s->analysis->nest->nodes.at[ref];
  if (!ref || node->op == PM_OP_PHI || --s->budget < 0)
    return false;
  if (node->op == PM_OP_LOAD)
    return loads_from_p(s, ref);
  return uses_index_p(s, node->b) || uses_index_p(s, node->a) || uses_index_p(s, node->c);
}

double pm_given_locality(const pm_binding *binding, const pm_access_shape *access) {
  double bytes = NAN;
  PM_EACH(input, binding->given) {
    if (!pm_starts_with(input->symbol, PM_LOCALITY))
      continue;
    pm_size_input array = *input;
    array.symbol += strlen(PM_LOCALITY);
    search s = {binding->analysis, &array, MAX_SEARCHED};
    if (pm_input_names_symbol_p(&array, binding->nest, access->access->array) ||
        uses_index_p(&s, binding->nest->nodes.at[access->access->node].a))
      bytes = pm_min(pm_max(0, input->value), access->limit_bytes);
  }
  return bytes;
}

/* Returns the least bytes by which ADDRESS moves when an index of LEVEL does by one; 0 if none. */
static double record_bytes(const pm_algebra *algebra, const pm_shape *shape, const pm_poly *address,
                           uint32_t level) {
  double least = INFINITY;
  for (const pm_term *term = address->terms; term < address->terms + address->count; term++) {
    double bytes = fabs(term->coefficient);
    bool indexed = false;
    for (int i = 0; i < PM_MAX_DEGREE && term->atoms[i]; i++) {
      const pm_atom *atom = &algebra->atoms.at[term->atoms[i]];
      indexed |= !atom->pointer && atom->irregular >> level & 1;
      bytes *= atom->kind == PM_ATOM_SYMBOL ? fabs(shape->centre.symbols[term->atoms[i]]) : 1;
    }
    least = indexed ? pm_min(least, bytes) : least;
  }
  return isfinite(least) ? least : 0;
}

/* An array that is only written, as by out[count++], is being filled. */
static bool read_p(const pm_algebra *algebra, const pm_loop_info *loop, const pm_access *access) {
  PM_EACH(other, loop->accesses)
    if (!other->write &&
        pm_poly_base(algebra, other->address) == pm_poly_base(algebra, access->address))
      return true;
  return false;
}

bool pm_follows_pointers_p(const pm_analysis *analysis, uint32_t loop, const pm_access *access) {
  return analysis->algebra.atoms.at[pm_poly_base(&analysis->algebra, access->address)].irregular >>
             analysis->loops[loop].level &
         1;
}

/* Returns the bytes from one node of a list to the next, if malloc has made them in a row: those up
   to the last member that LOOP uses of the node of ACCESS, and a header. */
static double node_bytes(const pm_algebra *algebra, const pm_loop_info *loop,
                         const pm_access *access) {
  enum { HEADER = 8, GRAIN = 16, LEAST = 32 };
  double bytes = 0;
  PM_EACH(other, loop->accesses)
    if (pm_poly_base(algebra, other->address) == pm_poly_base(algebra, access->address))
      bytes = pm_max(bytes, pm_poly_constant_part(other->address) + other->bytes);
  return pm_max(LEAST, ceil((bytes + HEADER) / GRAIN) * GRAIN);
}

void pm_assume_irregular(const pm_binding *binding, double line_bytes, const pm_loop_info *loop,
                         const pm_shape *shape, pm_access_shape *access) {
  const pm_algebra *algebra = &binding->analysis->algebra;
  const pm_poly *address = access->access->address;
  pm_levels chased = algebra->atoms.at[pm_poly_base(algebra, address)].irregular;
  bool revisits = address->irregular >> loop->level & 1 && !chased &&
                  (!access->access->write || read_p(algebra, loop, access->access));
  double span = access->access->bytes;
  if (chased >> loop->level & 1 && pm_given_locality(binding, access) == 0)
    line_bytes = pm_min(line_bytes, node_bytes(algebra, loop, access->access));
  for (uint32_t level = shape->levels; level-- > 0;) {
    double *stride = &access->strides[level];
    if (address->irregular >> level & 1 && fabs(*stride) < span) {
      double record =
          chased >> level & 1 ? line_bytes : record_bytes(algebra, shape, address, level);
      *stride =
          revisits && level < loop->level ? access->strides[loop->level] : pm_max(span, record);
    }
    revisits &= shape->trips[level] <= MAX_NEIGHBOURS;
    span += fabs(*stride) * pm_max(0, shape->trips[level] - 1);
  }
}

const pm_locality *pm_locality_of(const pm_binding *binding, uint32_t loop,
                                  const pm_access *access) {
  const pm_observed_loop *seen = pm_observed_of(binding, loop);
  for (uint32_t i = 0; seen && i < seen->localities.count; i++)
    if (seen->localities.at[i].statement == binding->nest->nodes.at[access->node].statement)
      return &seen->localities.at[i];
  return NULL;
}
