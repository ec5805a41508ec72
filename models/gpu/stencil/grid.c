/* Puts all the sweeps and arrays of a stencil on one grid of cells.

   The first store to an array fixes where its cell 0 is.  A sweep starts at the first value of its
   counters, unless an array that is already placed says otherwise.  Every other reference is then
   measured against the arrays of its root: beside a store to u[j * n + i], a load of u[j * n + i +
   n] is 8n bytes on, which is the offset (0, 1).  One that fits none of them is an array of its own
   if it moves along every dimension, and else a plain load of a weight or a table. */
#include "gpu/stencil/search.h"

#include <math.h>
#include <string.h>

/* A load or store, or one side of a bulk copy. */
typedef struct place {
  pm_ref node, root;
  pm_type type;
  const pm_poly *offset; /* in bytes from the root */
  const char *name;
} place;

static const pm_poly *zero(pm_search *search) {
  return pm_poly_constant(search->algebra, 0);
}

static const char *root_name(pm_search *search, pm_ref root) {
  uint32_t base = pm_poly_base(search->algebra, pm_value_of(search->values, root));
  const char *name = search->algebra->atoms.at[base].name;
  return name ? name : "array";
}

/* Takes all arrays that are tables of rows to have their rows equally far apart. */
static const pm_poly *shared_pitch(pm_algebra *algebra, pm_atom atom, const void *context) {
  (void)context;
  const char *kind = atom.row_pitch && atom.name ? strrchr(atom.name, '.') : NULL;
  for (uint32_t first = 1; kind && first < algebra->atoms.count; first++) {
    const pm_atom *other = &algebra->atoms.at[first];
    if (other->row_pitch && other->name && pm_equal(strrchr(other->name, '.'), kind))
      return pm_poly_of_atom(algebra, first);
  }
  return NULL;
}

static place place_at(pm_search *search, pm_ref node, pm_ref root, const pm_poly *address) {
  pm_algebra *algebra = search->algebra;
  uint32_t base = pm_poly_base(algebra, address);
  bool rows = algebra->atoms.at[base].rows;
  const pm_poly *start = rows ? pm_poly_of_atom(algebra, base) : pm_value_of(search->values, root);
  address = rows ? pm_poly_replace(algebra, address, shared_pitch, NULL) : address;
  return (place){node, root, pm_search_node(search, node)->type,
                 pm_poly_add(algebra, address, -1, start), root_name(search, root)};
}

static place place_of(pm_search *search, pm_ref access) {
  return place_at(search, access, pm_access_root(search->analysis, access),
                  pm_address_of(search->values, access));
}

static uint32_t line_of(const pm_search *search, const place *at) {
  uint32_t line = pm_search_node(search, at->node)->line;
  return line ? line : pm_search_line(search, search->stencil->loop);
}

/* Returns the bytes of AT per iteration of LEVEL, or NULL if they change within the stencil. */
static const pm_poly *stride_along(pm_search *search, const place *at, pm_levels grid, int level) {
  const pm_poly *interior = pm_poly_interior(search->algebra, at->offset, grid);
  const pm_poly *slope = pm_poly_slope(search->algebra, interior, (uint32_t)level, NULL);
  if (!slope || !slope->count)
    return NULL;
  pm_levels outside = (1U << __builtin_ctz(grid | search->time)) - 1;
  return slope->varies & ~outside || slope->approximate ? NULL : slope;
}

/* Returns the bytes by which AT is beyond the cell of SWEEP in ARRAY. */
static const pm_poly *beyond_cell(pm_search *search, const pm_sweep *sweep,
                                  const pm_stencil_array *array, const place *at) {
  pm_algebra *algebra = search->algebra;
  const pm_poly *bytes = pm_poly_open_choices(algebra, at->offset, sweep->grid);
  bytes = pm_poly_add(algebra, bytes, -1, array->origin);
  for (int d = 0; d < PM_STENCIL_DIMENSIONS; d++) {
    const pm_poly *cell = sweep->start[d];
    if (sweep->levels[d] >= 0)
      cell = pm_poly_add(algebra, cell, 1, pm_poly_counter(algebra, (uint32_t)sweep->levels[d]));
    bytes = pm_poly_add(algebra, bytes, -1, pm_poly_multiply(algebra, cell, array->strides[d]));
  }
  return bytes;
}

/* Sets the shift of REFERENCE to how far AT is from the cell; false unless it is in ARRAY. */
static bool shift_in(pm_search *search, const pm_sweep *sweep, const pm_stencil_array *array,
                     const place *at, pm_stencil_reference *reference) {
  if (array->root != at->root || array->type != at->type)
    return false;
  pm_algebra *algebra = search->algebra;
  const pm_poly *bytes = beyond_cell(search, sweep, array, at);
  /* What a clamp adds belongs to the dimension that it tests, even if it is as long as a row. */
  const pm_poly *clamps[PM_STENCIL_DIMENSIONS];
  for (int d = 0; d < PM_STENCIL_DIMENSIONS; d++) {
    int level = sweep->levels[d];
    const pm_poly *fixed = pm_fixed_part(algebra, bytes, level < 0 ? 0 : 1U << level);
    const pm_poly *part = pm_poly_add(algebra, bytes, -1, fixed);
    clamps[d] = pm_poly_divide(algebra, &part, array->strides[d]);
    bytes = pm_poly_add(algebra, fixed, 1, part);
  }
  bytes =
      pm_find_subscripts(algebra, bytes, PM_STENCIL_DIMENSIONS, array->strides, reference->shift);
  for (int d = 0; d < PM_STENCIL_DIMENSIONS; d++)
    reference->shift[d] = pm_poly_add(algebra, reference->shift[d], 1, clamps[d]);
  return !bytes->count;
}

static bool add_array(pm_search *search, const pm_stencil_array *array, pm_ref example) {
  pm_stencil *stencil = search->stencil;
  uint32_t first = stencil->arrays.count;
  pm_ref root = array->root;
  bool exchanged = pm_search_node(search, root)->op == PM_OP_PHI &&
                   pm_loop_of(search->analysis, root) == search->time_loop &&
                   pm_swapped_phi_p(search->analysis, root);
  do {
    uint32_t index = stencil->arrays.count;
    if (index == PM_MAX_STENCIL_ARRAYS)
      return PM_DISQUALIFY(search, "it has more than %d arrays", PM_MAX_STENCIL_ARRAYS);
    pm_stencil_array *added = PM_PUSH(search->arena, stencil->arrays);
    *added = *array;
    added->root = root;
    added->name = root_name(search, root);
    added->next = index - (index > first);
    added->example = example;
    if (exchanged) /* the last variable takes its next value from this one */
      root = pm_next_of(search->analysis, root);
  } while (root != array->root);
  stencil->arrays.at[first].next = stencil->arrays.count - 1;
  return true;
}

/* Whether ROOT is the same throughout the stencil, or is exchanged by the time loop. */
static bool plain_root_p(const pm_search *search, pm_ref root) {
  int home = pm_loop_of(search->analysis, root);
  return home < (int)search->stencil->loop ||
         (home == search->time_loop && pm_search_node(search, root)->op == PM_OP_PHI);
}

/* Describes the array in which AT is the cell of SWEEP.  False unless it moves along each side. */
static bool array_around(pm_search *search, const pm_sweep *sweep, const place *at,
                         pm_stencil_array *array) {
  *array = (pm_stencil_array){.type = at->type, .root = at->root, .origin = zero(search)};
  for (uint32_t d = 0; d < PM_STENCIL_DIMENSIONS; d++) {
    array->strides[d] = d >= search->stencil->dimensions ? zero(search)
                        : sweep->levels[d] < 0
                            ? NULL
                            : stride_along(search, at, sweep->grid, sweep->levels[d]);
    if (!array->strides[d])
      return false;
  }
  place inside = *at;
  inside.offset = pm_poly_interior(search->algebra, at->offset, sweep->grid);
  const pm_poly *origin = beyond_cell(search, sweep, array, &inside);
  for (uint32_t level = search->analysis->loops[sweep->body].level + 1; level < PM_MAX_LEVELS;
       level++) {
    const pm_poly *slope;
    if (origin->varies >> level & 1 &&
        !pm_poly_split(search->algebra, origin, level, &origin, &slope))
      return false;
  }
  array->origin = origin;
  array->per_step = origin->varies & search->time;
  return plain_root_p(search, at->root) && !(origin->varies & sweep->grid) &&
         !(origin->irregular & search->time);
}

static bool fits(pm_search *search, const pm_sweep *sweep, const pm_stencil_array *array,
                 const place *at, pm_stencil_reference *reference) {
  *reference = (pm_stencil_reference){.node = at->node};
  return shift_in(search, sweep, array, at, reference) && pm_list_offsets(search, sweep, reference);
}

/* Finds the array that AT is near the cell in, or makes one.  Sets *FOUND to whether it did. */
static bool refer(pm_search *search, pm_sweep *sweep, const place *at, bool write, bool *found) {
  pm_stencil *stencil = search->stencil;
  pm_stencil_reference reference;
  uint32_t index = 0;
  while (index < stencil->arrays.count &&
         !fits(search, sweep, &stencil->arrays.at[index], at, &reference))
    index++;
  pm_stencil_array array;
  *found = index < stencil->arrays.count ||
           (array_around(search, sweep, at, &array) && fits(search, sweep, &array, at, &reference));
  if (!*found)
    return true;
  if (index == stencil->arrays.count && !add_array(search, &array, at->node))
    return false;
  reference.array = index;
  reference.write = write;
  *PM_PUSH(search->arena, sweep->references) = reference;
  return true;
}

/* Returns the first value of the integer that counts LEVEL of LOOP, or 0. */
static const pm_poly *first_index(pm_search *search, uint32_t loop, uint32_t level,
                                  pm_levels grid) {
  const pm_loop *range = &search->analysis->nest->loops.at[loop];
  for (pm_ref ref = range->first; ref < range->end && pm_search_node(search, ref)->op == PM_OP_PHI;
       ref++) {
    pm_kind kind = PM_TYPE_KIND(pm_search_node(search, ref)->type);
    if (kind != PM_INT && kind != PM_UINT)
      continue;
    const pm_poly *first = pm_poly_add(search->algebra, pm_value_in(search->values, ref, (int)loop),
                                       -1, pm_poly_counter(search->algebra, level));
    if (!(first->varies >> __builtin_ctz(grid | search->time)))
      return first;
  }
  return zero(search);
}

static void set_dimension(pm_search *search, pm_sweep *sweep, uint32_t d, uint32_t level) {
  sweep->levels[d] = (int)level;
  sweep->cells[d] = pm_trips_at(search->algebra, search->analysis, sweep->loops[level], level);
  sweep->start[d] = first_index(search, sweep->loops[level], level, sweep->grid);
}

/* Gives each level of a whole sweep a dimension, by the size of its stride in STORE. */
static bool order_levels(pm_search *search, pm_sweep *sweep, const place *store) {
  pm_levels left = sweep->grid;
  for (uint32_t d = 0; left; d++) {
    double least = INFINITY;
    uint32_t chosen = 0;
    for (uint32_t level = 0; level < PM_MAX_LEVELS; level++) {
      if (!(left >> level & 1))
        continue;
      const pm_poly *stride = stride_along(search, store, sweep->grid, (int)level);
      if (!stride)
        return PM_DISQUALIFY(search, "line %u does not step evenly through '%s'",
                             line_of(search, store), store->name);
      double bytes = pm_sample(search, stride, NULL);
      if (!(bytes >= 0))
        return PM_DISQUALIFY(search, "the loop at line %u runs backwards",
                             pm_search_line(search, sweep->loops[level]));
      chosen = bytes <= least ? level : chosen;
      least = fmin(least, bytes);
    }
    set_dimension(search, sweep, d, chosen);
    left &= ~(1U << chosen);
  }
  return true;
}

/* Gives each level of a boundary the dimension of ARRAY that has its stride in STORE. */
static void match_levels(pm_search *search, pm_sweep *sweep, const pm_stencil_array *array,
                         const place *store) {
  pm_levels levels = sweep->grid;
  for (uint32_t level = 0; level < PM_MAX_LEVELS; level++) {
    const pm_poly *stride =
        levels >> level & 1 ? stride_along(search, store, levels, (int)level) : NULL;
    for (uint32_t d = 0; stride && d < search->stencil->dimensions; d++)
      if (pm_poly_equal_p(stride, array->strides[d]))
        set_dimension(search, sweep, d, level);
  }
}

/* In a flat array, the last cell of a row is also cell -1 of the next.  A boundary is the first. */
static void unwrap_boundary(pm_search *search, pm_sweep *sweep, const pm_stencil_array *array) {
  for (uint32_t d = 0; d + 1 < search->stencil->dimensions; d++) {
    double start = pm_number_of(sweep->start[d]);
    const pm_poly *rest = array->strides[d + 1];
    const pm_poly *pitch = pm_poly_divide(search->algebra, &rest, array->strides[d]);
    if (sweep->levels[d] >= 0 || rest->count || isnan(start))
      continue;
    double inner_start = 0;
    PM_EACH(other, search->stencil->sweeps)
      if (!other->boundary && !other->call && pm_number_p(other->start[d])) {
        inner_start = pm_number_of(other->start[d]);
        break;
      }
    if (start >= 0 || (inner_start <= 0 && start >= inner_start - 1))
      continue;
    sweep->start[d] = pm_poly_add(search->algebra, sweep->start[d], 1, pitch);
    sweep->start[d + 1] = pm_poly_offset(search->algebra, sweep->start[d + 1], -1);
  }
}

/* Moves the sweep so that AT is its own cell in an array that is already placed, and returns that
   array.  If ONLY_FAR, a constant distance is left as an offset. */
static const pm_stencil_array *align(pm_search *search, pm_sweep *sweep, const place *at,
                                     bool only_far) {
  PM_EACH(array, search->stencil->arrays) {
    pm_stencil_reference reference;
    if (array->root != at->root ||
        pm_separate_members_p(search->analysis, at->node, array->example))
      continue;
    if (sweep->boundary)
      match_levels(search, sweep, array, at);
    bool steady = shift_in(search, sweep, array, at, &reference);
    bool constant = true;
    for (int d = 0; steady && d < PM_STENCIL_DIMENSIONS; d++) {
      steady = !(reference.shift[d]->varies >> __builtin_ctz(search->time));
      constant &= pm_number_p(reference.shift[d]);
    }
    if (!steady)
      continue;
    for (int d = 0; d < PM_STENCIL_DIMENSIONS && !(only_far && constant); d++)
      sweep->start[d] = pm_poly_add(search->algebra, sweep->start[d], 1, reference.shift[d]);
    if (sweep->boundary)
      unwrap_boundary(search, sweep, array);
    return array;
  }
  return NULL;
}

static bool copies_p(const pm_search *search, const pm_sweep *sweep) {
  PM_EACH_NODE(ref, *sweep)
    if (pm_search_data_p(search, ref, PM_OP_STORE) &&
        !pm_search_data_p(search, pm_search_node(search, ref)->b, PM_OP_LOAD))
      return false;
  return true;
}

static bool place_stores(pm_search *search, pm_sweep *sweep) {
  place store = place_of(search, sweep->store);
  sweep->copy = copies_p(search, sweep);
  if (!sweep->boundary && !order_levels(search, sweep, &store))
    return false;
  bool aligned = !search->time || align(search, sweep, &store, false);
  for (pm_ref ref = sweep->first; !aligned && !sweep->boundary && ref < sweep->end; ref++)
    if (pm_search_data_p(search, ref, PM_OP_LOAD)) {
      place load = place_of(search, ref);
      aligned = align(search, sweep, &load, !sweep->copy);
    }
  PM_EACH_NODE(ref, *sweep) {
    if (!pm_search_data_p(search, ref, PM_OP_STORE))
      continue;
    bool found;
    store = place_of(search, ref);
    if (!refer(search, sweep, &store, true, &found))
      return false;
    if (!found || !pm_own_cell_p(&sweep->references.at[sweep->references.count - 1]))
      return PM_DISQUALIFY(search, "line %u stores to '%s' elsewhere than at the cell of a sweep",
                           line_of(search, &store), store.name);
  }
  return true;
}

static bool place_loads(pm_search *search, pm_sweep *sweep) {
  PM_EACH_NODE(ref, *sweep) {
    if (!pm_search_data_p(search, ref, PM_OP_LOAD))
      continue;
    bool found = false;
    place load = place_of(search, ref);
    if (!plain_root_p(search, load.root))
      return PM_DISQUALIFY(search, "line %u chooses the array that it reads",
                           line_of(search, &load));
    if (PM_TYPE_KIND(load.type) != PM_POINTER && !refer(search, sweep, &load, false, &found))
      return false;
    if (!found && PM_TYPE_KIND(load.type) != PM_POINTER)
      *PM_PUSH(search->arena, search->other_loads) = ref;
  }
  return true;
}

/* Finds the target, the source and the size of the bulk copy COPY. */
static const pm_poly *read_bulk_copy(pm_search *search, pm_ref copy, place sides[2]) {
  const pm_node *node = pm_search_node(search, copy);
  pm_values *values = search->values;
  for (int side = 0; side < 2; side++) {
    pm_ref pointer = side ? node->b : node->a;
    sides[side] = node->op == PM_OP_STORE
                      ? place_of(search, side ? node->b : copy)
                      : place_at(search, copy, pm_pointer_root(search->analysis, pointer),
                                 pm_value_in(values, pointer, search->time_loop));
  }
  return node->op == PM_OP_STORE ? pm_poly_constant(search->algebra, PM_TYPE_BYTES(node->type))
                                 : pm_value_in(values, node->c, search->time_loop);
}

/* Gives the sweep the whole rows and planes of ARRAY that make up BYTES. */
static bool cover_bytes(pm_search *search, pm_sweep *sweep, const pm_stencil_array *array,
                        const pm_poly *bytes) {
  bool whole = pm_number_of(array->strides[0]) == PM_TYPE_BYTES(array->type) &&
               !(bytes->varies & search->time);
  for (uint32_t d = 0; d < search->stencil->dimensions; d++) {
    const pm_poly *rest = d + 1 < search->stencil->dimensions ? array->strides[d + 1] : bytes;
    sweep->cells[d] = pm_poly_divide(search->algebra, &rest, array->strides[d]);
    whole &= !rest->count;
  }
  return whole;
}

/* Refers to AT as the sweep's own cell in an array that is laid out LIKE another; *FOUND is whether
   it is that. */
static bool refer_alike(pm_search *search, pm_sweep *sweep, const pm_stencil_array *like,
                        const place *at, bool write, bool *found) {
  pm_stencil_array made = *like;
  made.root = at->root;
  bool known = false;
  PM_EACH(array, search->stencil->arrays)
    known |= array->root == at->root;
  if ((!known && !add_array(search, &made, at->node)) || !refer(search, sweep, at, write, found))
    return false;
  const pm_stencil_reference *added =
      *found ? &sweep->references.at[sweep->references.count - 1] : NULL;
  *found = added && pm_own_cell_p(added);
  for (int d = 0; *found && d < PM_STENCIL_DIMENSIONS; d++)
    *found = pm_poly_equal_p(search->stencil->arrays.at[added->array].strides[d], like->strides[d]);
  return true;
}

static bool place_bulk_copy(pm_search *search, pm_sweep *sweep) {
  place sides[2];
  const pm_poly *bytes = read_bulk_copy(search, sweep->call, sides);
  PM_EACH(array, search->stencil->arrays)
    if (array->root == sides[1].root)
      sides[0].type = sides[1].type = array->type;
  sweep->copy = true;
  const pm_stencil_array *source = align(search, sweep, &sides[1], false);
  bool whole = source && cover_bytes(search, sweep, source, bytes);
  pm_stencil_array like = source ? *source : (pm_stencil_array){0};
  for (int side = 0; whole && side < 2; side++)
    if (!refer_alike(search, sweep, &like, &sides[side], side == 0, &whole))
      return false;
  return whole || PM_DISQUALIFY(search, "line %u copies other than whole rows of one grid",
                                line_of(search, &sides[0]));
}

/* Returns ACCESS in the first iteration of LEVEL; *STEP is how it moves, or NULL if unevenly. */
static place first_place(pm_search *search, pm_ref access, uint32_t level, const pm_poly **step) {
  place at = place_of(search, access);
  if (!pm_poly_split(search->algebra, at.offset, level, &at.offset, step))
    *step = NULL;
  return at;
}

/* Whether the sweep is one loop through whole rows, as `for k < m * n` is.  Sets *LIKE if so. */
static bool lay_out_flat(pm_search *search, pm_sweep *sweep, pm_stencil_array *like) {
  uint32_t level = (uint32_t)__builtin_ctz(sweep->grid | 1U << PM_MAX_LEVELS);
  if (!sweep->boundary || sweep->grid != 1U << level)
    return false;
  pm_sweep before = *sweep;
  const pm_stencil_array *array = NULL;
  const pm_poly *step = NULL;
  sweep->boundary = false;
  for (pm_ref ref = sweep->end; !array && ref-- > sweep->first;)
    if (pm_search_data_p(search, ref, PM_OP_LOAD) || pm_search_data_p(search, ref, PM_OP_STORE)) {
      place at = first_place(search, ref, level, &step);
      array = step && step->count ? align(search, sweep, &at, false) : NULL;
    }
  const pm_poly *trips = pm_trips_at(search->algebra, search->analysis, sweep->loops[level], level);
  if (array && pm_poly_equal_p(step, array->strides[0]) &&
      cover_bytes(search, sweep, array, pm_poly_multiply(search->algebra, trips, step)) &&
      !pm_poly_equal_p(sweep->cells[0], trips)) {
    sweep->flat = (int)level;
    *like = *array;
    return true;
  }
  *sweep = before;
  return false;
}

static bool place_flat(pm_search *search, pm_sweep *sweep, const pm_stencil_array *like) {
  sweep->copy = copies_p(search, sweep);
  PM_EACH_NODE(ref, *sweep) {
    bool writes = pm_search_data_p(search, ref, PM_OP_STORE);
    if (!writes && !pm_search_data_p(search, ref, PM_OP_LOAD))
      continue;
    const pm_poly *step;
    place at = first_place(search, ref, (uint32_t)sweep->flat, &step);
    bool own = step && pm_poly_equal_p(step, like->strides[0]) && at.type == like->type &&
               plain_root_p(search, at.root);
    if (own && !refer_alike(search, sweep, like, &at, writes, &own))
      return false;
    if (!own && (writes || !step || step->count))
      return PM_DISQUALIFY(search, "line %u runs through all rows at once, but not cell by cell",
                           line_of(search, &at));
    if (!own)
      *PM_PUSH(search->arena, search->other_loads) = ref;
  }
  return true;
}

bool pm_lay_out_grid(pm_search *search) {
  pm_stencil *stencil = search->stencil;
  PM_EACH(sweep, stencil->sweeps)
    for (int d = 0; d < PM_STENCIL_DIMENSIONS; d++) {
      sweep->start[d] = zero(search);
      sweep->cells[d] = pm_poly_constant(search->algebra, 1);
    }
  /* Whole sweeps place the arrays; bulk copies, flat sweeps and boundaries rely on that. */
  bool placed = true;
  pm_stencil_array like;
  PM_EACH(sweep, stencil->sweeps)
    placed = placed && (sweep->boundary || sweep->call || place_stores(search, sweep));
  PM_EACH(sweep, stencil->sweeps)
    placed = placed && (!sweep->call || place_bulk_copy(search, sweep));
  PM_EACH(sweep, stencil->sweeps)
    placed = placed && (!lay_out_flat(search, sweep, &like) || place_flat(search, sweep, &like));
  PM_EACH(sweep, stencil->sweeps)
    placed = placed &&
             (sweep->boundary || sweep->call || sweep->flat >= 0 || place_loads(search, sweep));
  PM_EACH(sweep, stencil->sweeps)
    placed =
        placed && (!sweep->boundary || (place_stores(search, sweep) && place_loads(search, sweep)));
  return placed;
}
