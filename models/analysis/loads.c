/* The values of loads.  An estimate takes an address to hold one value throughout the nest.  For a
   proof, it holds another after whatever may have changed it.  No loop with a call is ever
   reordered, so a value that only calls change is a symbol, which stands for it between two of
   them.

   A pointer loaded from a table at position k, as in a[j][i] on `double **a`, becomes
   a[] + k * a.pitch: rows are taken to be evenly spaced, which lets a[j-1] and a[j+1] share data.
   A proof uses that only to tell rows apart, on the condition that they do not overlap. */
#include "analysis/making.h"
#include "analysis/roots.h"

#include <math.h>

/* Returns the bytes from one entry of a table to the next, going by the POSITION of one. */
static double record_bytes(const pm_poly *position, uint32_t bytes) {
  double record = 0;
  for (uint32_t t = 0; t < position->count; t++) {
    double size = fabs(position->terms[t].coefficient);
    if (position->terms[t].atoms[0] && (record == 0 || size < record))
      record = size;
  }
  return fmax(record, fmax(bytes, 1));
}

/* Returns the size of the records that all of TABLE is read as, or 0 if POSITION does not fit it.
 */
static double settled_record(pm_values *values, uint32_t table, const pm_poly *position,
                             double record) {
  if (!pm_map_get(&values->making->records, table) && record <= UINT32_MAX)
    pm_map_set(values->algebra->arena, &values->making->records, table, (uint32_t)record);
  record = pm_map_get(&values->making->records, table);
  for (uint32_t t = 0; t < position->count; t++)
    if (position->terms[t].atoms[0] && !pm_by_rows_p(values->algebra, &position->terms[t]) &&
        !(fmod(position->terms[t].coefficient, record) == 0))
      return 0;
  return record;
}

/* Returns the row that the table entry at ADDRESS, of BYTES, points to; or NULL. */
static const pm_poly *row_value(pm_values *values, const pm_poly *address, uint32_t bytes) {
  pm_algebra *algebra = values->algebra;
  uint32_t table = pm_poly_base(algebra, address);
  const char *name = algebra->atoms.at[table].name;
  const pm_poly *position = pm_poly_add(algebra, address, -1, pm_poly_of_atom(algebra, table));
  double record = record_bytes(position, bytes);
  if (values->analysis->exact && (record = settled_record(values, table, position, record)) == 0)
    return NULL;
  /* In a table of structs, the pointers at different members lead to different arrays. */
  double member = pm_poly_constant_part(position);
  member -= floor(member / record) * record;
  uint64_t key = pm_hash_mix(table, (uint64_t)(member < 0x1p62 ? member : 0));
  const pm_poly *rows = pm_poly_shared(
      values->algebra, key,
      &(pm_atom){.kind = PM_ATOM_SYMBOL, .name = name, .pointer = true, .rows = true});
  const char *pitch_name = name && *name ? pm_format(algebra->arena, "%s.pitch%s", name,
                                                     algebra->atoms.at[table].rows ? "2" : "")
                                         : NULL;
  const pm_poly *pitch =
      pm_poly_shared(values->algebra, key + 1,
                     &(pm_atom){.kind = PM_ATOM_SYMBOL, .name = pitch_name, .row_pitch = true});
  position = pm_poly_offset(algebra, position, -member);
  return pm_poly_add(algebra, rows, 1 / record, pm_poly_multiply(algebra, position, pitch));
}

/* Whether the pointer at ADDRESS is one of a table that the nest goes through. */
static bool in_table_p(pm_values *values, pm_ref ref, const pm_poly *address) {
  const pm_atom *table = pm_base_atom(values, address);
  if (!table->pointer || table->irregular)
    return false;
  pm_ref other = values->analysis->exact && !address->varies ? pm_table_load(values, ref) : 0;
  if (other)
    pm_value_in(values, other, values->nodes.at[other].loop);
  return address->varies ||
         (other && pm_map_get(&values->making->records, pm_poly_base(values->algebra, address)));
}

const pm_poly *pm_load_value(pm_values *values, pm_ref ref) {
  const pm_work_node *work = &values->nodes.at[ref];
  if (work->same_as)
    return pm_value_in(values, work->same_as, work->loop);
  const pm_poly *address = pm_address_of(values, ref);
  bool pointer = PM_TYPE_KIND(work->node.type) == PM_POINTER;
  bool exact = values->analysis->exact;
  pm_epoch epoch =
      exact ? pm_epoch_of(values, ref) : (pm_epoch){work->node.memvar ? work->loop : -1, -1, 0};
  bool changes = exact && (epoch.loop >= 0 || work->node.flags & PM_NODE_VOLATILE);
  const pm_poly *row = pointer && !changes && in_table_p(values, ref, address)
                           ? row_value(values, address, PM_TYPE_BYTES(work->node.type))
                           : NULL;
  if (row)
    return row;
  uint64_t key = pm_poly_hash(address);
  pm_atom atom = {.name = pointer ? pm_base_atom(values, address)->name : NULL,
                  .type = work->node.type,
                  .pointer = pointer};
  if (exact) {
    epoch = work->node.flags & PM_NODE_VOLATILE ? (pm_epoch){work->loop, -1, ref} : epoch;
    key = pm_hash_mix(pm_hash_mix(key, work->node.type),
                      (uint64_t)epoch.after << 32 | (uint32_t)epoch.loop);
    key = pm_hash_mix(key, (uint64_t)epoch.calling);
    const pm_node *entry = &values->nodes.at[work->node.memvar ? work->node.b : 0].node;
    if (entry->op == PM_OP_SYMBOL) {
      atom.name = entry->name;
      atom.stride = entry->flags & PM_NODE_STRIDE;
      atom.flags = entry->flags & PM_NODE_RESTRICT;
    }
  }
  atom.varies = atom.irregular =
      address->varies | pm_enclosing_levels(values->analysis, epoch.loop);
  atom.kind = atom.varies ? PM_ATOM_DATA : PM_ATOM_SYMBOL;
  return pm_poly_shared(values->algebra, key, &atom);
}

pm_ref pm_table_load(const pm_values *values, pm_ref load) {
  const pm_analysis *analysis = values->analysis;
  pm_ref other =
      pm_map_get(&values->making->tables, pm_pointer_root(analysis, values->nodes.at[load].node.a));
  return other && other != load && !pm_separate_members_p(analysis, load, other) ? other : 0;
}
