/* How the sweeps of a stencil depend on each other.

   The halo of a step follows from walking its sweeps backwards.  At the end, each field is needed
   at the cell itself.  A sweep is needed wherever the fields that it writes are, and then needs
   what it loads that much further out.  For Yee's scheme in one dimension,

       e[i] += h[i] - h[i - 1];   h[i] += e[i + 1] - e[i];

   the second sweep needs e one cell above, so the first needs h one below and one above. */
#include "gpu/stencil/search.h"

#include <math.h>

static int greater(int a, int b) {
  return a > b ? a : b;
}

/* Makes HALO reach OFFSET beyond FROM. */
static void extend(pm_halo *halo, const pm_halo *from, pm_offset offset) {
  for (int d = 0; d < PM_STENCIL_DIMENSIONS; d++) {
    halo->below[d] = greater(halo->below[d], from->below[d] - offset.at[d]);
    halo->above[d] = greater(halo->above[d], from->above[d] + offset.at[d]);
  }
}

static void mark_arrays(pm_stencil *stencil) {
  PM_EACH(sweep, stencil->sweeps)
    PM_EACH(reference, sweep->references) {
      pm_stencil_array *array = &stencil->arrays.at[reference->array];
      array->written |= reference->write;
      for (; reference->write && !array->field; array = &stencil->arrays.at[array->next])
        array->field = true;
    }
}

static void move_origin(pm_search *search, uint32_t index, int d, int cells) {
  pm_stencil *stencil = search->stencil;
  pm_stencil_array *array = &stencil->arrays.at[index];
  array->origin = pm_poly_add(search->algebra, array->origin, cells, array->strides[d]);
  PM_EACH(sweep, stencil->sweeps)
    PM_EACH(reference, sweep->references) {
      if (reference->array != index)
        continue;
      reference->shift[d] = pm_poly_offset(search->algebra, reference->shift[d], -cells);
      PM_EACH(offset, reference->offsets)
        offset->at[d] -= cells;
    }
}

/* A coefficient was placed by whichever load came first.  Its middle is the cell. */
static void centre(pm_search *search, uint32_t index) {
  for (int d = 0; d < PM_STENCIL_DIMENSIONS; d++) {
    int least = 0;
    int most = 0;
    PM_EACH(sweep, search->stencil->sweeps)
      PM_EACH(reference, sweep->references)
        for (uint32_t i = 0; reference->array == index && i < reference->offsets.count; i++) {
          least = -greater(-least, -reference->offsets.at[i].at[d]);
          most = greater(most, reference->offsets.at[i].at[d]);
        }
    if ((least + most) / 2)
      move_origin(search, index, d, (least + most) / 2);
  }
}

static void gather_offsets(pm_search *search) {
  pm_stencil *stencil = search->stencil;
  pm_map seen = {0};
  for (uint32_t index = 0; index < stencil->arrays.count; index++)
    if (!stencil->arrays.at[index].field && stencil->arrays.at[index].next == index)
      centre(search, index);
  PM_EACH(sweep, stencil->sweeps)
    PM_EACH(reference, sweep->references)
      for (uint32_t i = 0; !reference->write && i < reference->offsets.count; i++) {
        pm_stencil_array *array = &stencil->arrays.at[reference->array];
        pm_offset offset = reference->offsets.at[i];
        uint64_t key =
            pm_hash_mix(pm_hash_bytes(PM_HASH_SEED, &offset, sizeof offset), reference->array);
        if (pm_map_add(search->arena, &seen, key))
          *PM_PUSH(search->arena, array->offsets) = offset;
        extend(&array->halo, &(pm_halo){0}, offset);
      }
}

static bool writes_p(const pm_sweep *sweep, uint32_t array) {
  PM_EACH(reference, sweep->references)
    if (reference->write && reference->array == array)
      return true;
  return false;
}

/* Whether the load REFERENCE may be of a cell that another iteration of SWEEP stores. */
static bool reads_neighbour_p(const pm_sweep *sweep, const pm_stencil_reference *reference) {
  PM_EACH(offset, reference->offsets) {
    bool along = false;
    bool across = false;
    for (int d = 0; d < PM_STENCIL_DIMENSIONS; d++)
      *(sweep->levels[d] < 0 ? &across : &along) |= offset->at[d] != 0;
    if (along && !across)
      return true;
  }
  return false;
}

/* Whether another part of the loop of SWEEP stores the array of REFERENCE. */
static bool partner_writes_p(const pm_stencil *stencil, const pm_sweep *sweep,
                             const pm_stencil_reference *reference) {
  PM_EACH(other, stencil->sweeps)
    if (other != sweep && other->loop == sweep->loop && sweep->loop >= 0 &&
        writes_p(other, reference->array))
      return true;
  return false;
}

static bool along_p(const pm_sweep *sweep, const pm_stencil_reference *reference) {
  for (int d = 0; d < PM_STENCIL_DIMENSIONS; d++)
    if (sweep->levels[d] >= 0 && reference->shift[d]->count)
      return true;
  return false;
}

static bool check_order(pm_search *search) {
  const pm_stencil *stencil = search->stencil;
  PM_EACH(sweep, stencil->sweeps)
    PM_EACH(reference, sweep->references) {
      const pm_stencil_array *array = &stencil->arrays.at[reference->array];
      uint32_t line = pm_search_node(search, reference->node)->line;
      if (array->field && array->per_step)
        return PM_DISQUALIFY(search, "each step uses another part of '%s' at line %u", array->name,
                             line);
      if (array->written &&
          ((reads_neighbour_p(sweep, reference) && writes_p(sweep, reference->array)) ||
           (along_p(sweep, reference) && partner_writes_p(stencil, sweep, reference))))
        return PM_DISQUALIFY(search, "line %u reads cells of '%s' that the same sweep writes", line,
                             array->name);
    }
  return true;
}

/* Whether two arrays of one root are different members of its elements, or of itself. */
static bool separate_p(pm_search *search, const pm_stencil_array *a, const pm_stencil_array *b) {
  if (pm_separate_members_p(search->analysis, a->example, b->example))
    return true;
  double element = pm_number_of(a->strides[0]);
  bool even = element > 0;
  const pm_poly *shift[PM_STENCIL_DIMENSIONS];
  for (int d = 0; even && d < PM_STENCIL_DIMENSIONS; d++) {
    even = pm_poly_equal_p(a->strides[d], b->strides[d]);
    for (uint32_t t = 0; t < a->strides[d]->count; t++)
      even &= fmod(a->strides[d]->terms[t].coefficient, element) == 0;
  }
  const pm_poly *bytes = pm_poly_add(search->algebra, b->origin, -1, a->origin);
  double gap = pm_number_of(
      pm_find_subscripts(search->algebra, bytes, PM_STENCIL_DIMENSIONS, a->strides, shift));
  gap -= floor(gap / element) * element;
  return even && gap >= PM_TYPE_BYTES(a->type) && gap + PM_TYPE_BYTES(b->type) <= element;
}

static bool check_overlaps(pm_search *search) {
  const pm_stencil *stencil = search->stencil;
  PM_EACH(field, stencil->arrays) {
    pm_ref stray = 0;
    PM_EACH(other, stencil->arrays)
      if (field->field && other != field && other->root == field->root &&
          !separate_p(search, field, other))
        stray = (other > field ? other : field)->example;
    PM_EACH(load, search->other_loads)
      if (field->field && pm_access_root(search->analysis, *load) == field->root &&
          !pm_separate_members_p(search->analysis, *load, field->example))
        stray = *load;
    if (!stray)
      continue;
    const char *name = field->name;
    PM_EACH(mate, stencil->arrays)
      name = mate->root == pm_access_root(search->analysis, stray) ? mate->name : name;
    return PM_DISQUALIFY(search, "line %u uses '%s' at no small constant offset from the cell",
                         pm_search_node(search, stray)->line, name);
  }
  return true;
}

static void find_halo(pm_search *search) {
  pm_stencil *stencil = search->stencil;
  pm_halo *needed = PM_NEW(search->arena, pm_halo, stencil->arrays.count);
  for (uint32_t i = stencil->sweeps.count; i-- > 0;) {
    pm_sweep *sweep = &stencil->sweeps.at[i];
    PM_EACH(reference, sweep->references)
      if (reference->write)
        extend(&sweep->margin, &needed[reference->array], (pm_offset){{0}});
    extend(&stencil->margin, &sweep->margin, (pm_offset){{0}});
    PM_EACH(reference, sweep->references)
      if (stencil->arrays.at[reference->array].field || search->time_loop < 0)
        PM_EACH(offset, reference->offsets)
          extend(&needed[reference->array], &sweep->margin, *offset);
  }
  for (uint32_t index = 0; index < stencil->arrays.count; index++)
    extend(&stencil->halo, &needed[index], (pm_offset){{0}});
}

static bool always_runs_p(const pm_search *search, pm_ref ref) {
  const pm_analysis *analysis = search->analysis;
  bool always = !pm_search_node(search, ref)->guard;
  for (int loop = pm_loop_of(analysis, ref); loop > (int)search->stencil->loop;
       loop = analysis->loops[loop].parent)
    always &= !analysis->nest->loops.at[loop].guard;
  return always;
}

/* A field is scratch if each step starts by storing it in every cell that anything stores. */
static bool scratch_p(const pm_search *search, uint32_t index) {
  const pm_stencil *stencil = search->stencil;
  const pm_stencil_reference *first = NULL;
  uint32_t owner = 0;
  for (uint32_t i = 0; !first && i < stencil->sweeps.count; i++)
    PM_EACH(reference, stencil->sweeps.at[i].references)
      if (reference->array == index && (!first || reference->node <= first->node)) {
        first = reference;
        owner = i;
      }
  if (!first || !first->write || !always_runs_p(search, first->node) ||
      pm_loop_of(search->analysis, first->node) != stencil->sweeps.at[owner].body)
    return false;
  uint32_t mate = index;
  do {
    for (uint32_t i = 0; i < stencil->sweeps.count; i++)
      if (i != owner && writes_p(&stencil->sweeps.at[i], mate))
        return false;
    mate = stencil->arrays.at[mate].next;
  } while (mate != index);
  return true;
}

bool pm_link_steps(pm_search *search) {
  pm_stencil *stencil = search->stencil;
  mark_arrays(stencil);
  if (!check_overlaps(search) || !check_order(search))
    return false;
  gather_offsets(search);
  find_halo(search);
  for (uint32_t index = 0; index < stencil->arrays.count; index++)
    stencil->arrays.at[index].live = stencil->arrays.at[index].field && !scratch_p(search, index);
  return true;
}
