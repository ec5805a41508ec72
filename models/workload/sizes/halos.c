/* Simulation codes are full of loops over a boundary a few cells deep, whose depth is a parameter.
   Assuming it large would make them look memory-bound, so they are recognised by their form.
   If one loop of a nest has n + 2 g trips and another has g, then g is such a depth.  A boundary
   that is written in another way is still taken to be large. */
#include "workload/sizes/halos.h"

#include "analysis/values.h"

enum { MAX_ACCESSES = 32 }; /* of a loop whose form is examined */

/* Returns the symbol that TRIPS is, apart from a constant; else 0. */
static uint32_t lone_symbol(const pm_algebra *algebra, const pm_poly *trips) {
  uint32_t found = 0;
  for (uint32_t t = 0; trips && t < trips->count; t++) {
    const pm_term *term = &trips->terms[t];
    if (!term->atoms[0])
      continue;
    if (found || term->atoms[1] || term->coefficient != 1 ||
        algebra->atoms.at[term->atoms[0]].kind != PM_ATOM_SYMBOL)
      return 0;
    found = term->atoms[0];
  }
  return found;
}

/* Whether TRIPS is some other size with SYMBOL added at both ends. */
static bool widened_by_p(const pm_poly *trips, uint32_t symbol) {
  bool twice = false;
  bool other = false;
  for (uint32_t t = 0; trips && t < trips->count; t++) {
    const pm_term *term = &trips->terms[t];
    twice |= term->atoms[0] == symbol && !term->atoms[1] && term->coefficient == 2;
    other |= term->atoms[0] && term->atoms[0] != symbol && term->coefficient > 0;
  }
  return twice && other;
}

/* Whether LOOP reads and writes one array in opposite directions, as a reflecting boundary does. */
static bool mirrors_p(pm_arena *arena, const pm_analysis *analysis, uint32_t loop) {
  const pm_loop_info *info = &analysis->loops[loop];
  if (info->parent < 0 || info->accesses.count > MAX_ACCESSES)
    return false;
  pm_algebra algebra = pm_algebra_extend(arena, &analysis->algebra);
  PM_EACH(write, info->accesses)
    PM_EACH(read, info->accesses) {
      if (!write->write || read->write || !write->array || !pm_equal(write->array, read->array))
        continue;
      if (write->stride && read->stride && write->stride->count &&
          !pm_poly_add(&algebra, write->stride, 1, read->stride)->count)
        return true;
    }
  return false;
}

uint32_t pm_halo_depth(pm_arena *arena, const pm_analysis *analysis, uint32_t loop) {
  uint32_t symbol = lone_symbol(&analysis->algebra, analysis->loops[loop].trips);
  for (uint32_t other = 0; symbol && other < analysis->nest->loops.count; other++)
    if (widened_by_p(analysis->loops[other].trips, symbol))
      return symbol;
  return symbol && mirrors_p(arena, analysis, loop) ? symbol : 0;
}

/* Whether the rows of ACCESS lie side by side at the length TRIPS. */
static bool packed_p(pm_arena *arena, const pm_analysis *analysis, const pm_access *access,
                     const pm_loop_info *info) {
  pm_algebra algebra = pm_algebra_extend(arena, &analysis->algebra);
  const pm_poly *across = pm_stride_at(&algebra, access, analysis->loops[info->parent].level);
  return access->stride && across &&
         pm_poly_equal_p(pm_poly_multiply(&algebra, access->stride, info->trips), across);
}

bool pm_boundary_copy_p(pm_arena *arena, const pm_analysis *analysis, uint32_t loop) {
  const pm_loop_info *info = &analysis->loops[loop];
  if (info->parent < 0 || !info->trips || analysis->nest->loops.at[loop].flops.count)
    return false;
  uint32_t packed = 0;
  bool within = false;
  PM_EACH(access, info->accesses) {
    packed += packed_p(arena, analysis, access, info);
    within |= access > info->accesses.at && access->write && !access[-1].write && access->array &&
              pm_equal(access->array, access[-1].array);
  }
  return (within && !packed) || (packed && packed < info->accesses.count);
}

/* Whether the pointer of ACCESS is read, within LOOP, from a variable place in a table. */
static bool picked_from_table_p(pm_values *values, const pm_access *access, uint32_t loop) {
  const pm_analysis *analysis = values->analysis;
  uint32_t base = pm_poly_base(&analysis->algebra, access->address);
  for (pm_ref ref = access->node; base && ref && pm_loop_of(analysis, ref) == (int)loop; ref--) {
    if (analysis->nest->nodes.at[ref].op != PM_OP_LOAD ||
        pm_poly_as_atom(pm_value_in(values, ref, (int)loop)) != base)
      continue;
    const pm_poly *place = pm_address_of(values, ref);
    uint32_t variables = 0; /* the table is one */
    for (uint32_t t = 0; t < place->count; t++)
      variables += place->terms[t].atoms[0] != 0;
    return variables > 1;
  }
  return false;
}

/* Whether ADDRESS has a term that is LENGTH times another size. */
static bool skips_rows_p(const pm_algebra *algebra, const pm_poly *address, uint32_t length) {
  for (const pm_term *term = address->terms; term < address->terms + address->count; term++)
    if (term->atoms[1] && !term->atoms[2] &&
        (term->atoms[0] == length) != (term->atoms[1] == length) &&
        !algebra->atoms.at[term->atoms[term->atoms[0] == length]].varies)
      return true;
  return false;
}

bool pm_single_row_p(pm_arena *arena, const pm_analysis *analysis, uint32_t loop) {
  const pm_loop_info *info = &analysis->loops[loop];
  uint32_t length = lone_symbol(&analysis->algebra, info->trips);
  pm_values *values = pm_values_of(arena, analysis);
  bool found = false;
  PM_EACH(access, info->accesses) {
    if (access->address->varies & ~pm_own_levels(info) || info->accesses.count > MAX_ACCESSES)
      return false;
    found |=
        access->address->varies && (skips_rows_p(&analysis->algebra, access->address, length) ||
                                    picked_from_table_p(values, access, loop));
  }
  return found;
}
