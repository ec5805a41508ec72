/* Where the private data of the axes is kept.  A variable, or a declared array of up to 4 KiB,
   stays with its thread.  Any other work array gets a copy in device memory for each iteration, and
   so does one that several threads or kernels share.  For

       for j < 500:  { for i < 1000: w[i] = ...;  for i < 999: u[j][i] += w[i + 1] - w[i]; }

   that is 500 copies of 1000 doubles, or 4 MB.  If x goes along i, as here, each copy is in one
   piece.  If x goes along j in all its kernels, as in a tridiagonal solver, the copies are
   interleaved.  Either way a warp touches neighbouring elements.

   The last iteration works on the array itself, which so ends as it does in the source.

   Limits: the loops that have copies must be rectangular, and the stores must have bounds. */
#include "gpu/offload/mapper.h"

#include "analysis/terms.h"

static const pm_atom *array_of(const pm_mapper *m, const pm_owned *owned) {
  return &m->exact->algebra.atoms.at[owned->own.store->base];
}

bool pm_rectangular_p(const pm_mapper *m, const pm_draft *d, uint32_t loop, pm_levels levels) {
  pm_algebra *algebra = pm_exact_values(m->nest)->algebra;
  uint32_t first = pm_levels_outside(m->analysis, d->kernel.loop);
  for (uint32_t level = m->analysis->loops[loop].level + 1; level-- > first;) {
    loop = pm_loop_at_level(m->analysis, loop, level);
    const pm_poly *trips = pm_trips_at(algebra, m->exact, loop, level);
    if (levels >> level & 1 &&
        (!trips || trips->irregular || trips->varies >> first || m->exact->loops[loop].early_exit))
      return false;
  }
  return true;
}

/* Looks at all references to the array of OWNED.  Returns false if some cannot go to a copy, or if
   the loop only writes it, so that it is a result and no work array.  Sets *CONFINED to whether
   all are within the loops that own it. */
static bool survey_references(const pm_mapper *m, const pm_owned *owned, bool *confined,
                              uint32_t *unit_bytes) {
  pm_algebra *algebra = pm_exact_values(m->nest)->algebra;
  const pm_reference *store = owned->own.store;
  bool read = false;
  *confined = true;
  *unit_bytes = store->bytes;
  PM_EACH(costed, m->out->references) {
    const pm_reference *other = pm_reference_at(m->nest, costed->node);
    if (other->base != store->base)
      continue;
    if (other->swapped || other->kind == PM_AGGREGATE || other->kind == PM_POINTER)
      return false;
    const pm_poly *offset =
        pm_poly_add(algebra, other->address, -1, pm_poly_of_atom(algebra, other->base));
    *confined &= pm_inside_p(m->analysis, other->loop, owned->outermost);
    if (other->bytes != store->bytes || !pm_whole_p(offset, 1.0 / store->bytes))
      *unit_bytes = 0;
    read |= !other->write && pm_inside_p(m->analysis, other->loop, owned->loop);
  }
  return read || !owned->large;
}

/* Describes the copies of OWNED in device memory.  Returns false if there can be none. */
static bool spill(const pm_mapper *m, const pm_draft *d, const pm_owned *owned,
                  pm_offload_copies *out) {
  const pm_atom *array = array_of(m, owned);
  const pm_reference *store = owned->own.store;
  bool confined;
  *out = (pm_offload_copies){.store = store, .loop = owned->loop, .levels = owned->levels};
  if (!owned->own.whole || array->kind != PM_ATOM_SYMBOL || array->rows ||
      !pm_rectangular_p(m, d, owned->loop, owned->levels) ||
      !survey_references(m, owned, &confined, &out->unit_bytes))
    return false;
  /* What is known of a large array is that it starts undefined; a small one may have values. */
  bool known = array->flags & PM_NODE_KNOWN && confined && !owned->own.outlives;
  if (known && owned->own.inherits && !owned->large)
    return false;
  out->inherits = owned->own.inherits && !known;
  out->has_original = out->inherits || owned->own.outlives || !confined;
  if (!pm_find_stretches(m->nest, store->base, owned->loop, d->kernel.loop, &out->stretches)) {
    out->stretches.count = 0;
    return !out->has_original && array->object_bytes > 0;
  }
  PM_EACH(stretch, out->stretches)
    if (out->inherits && !stretch->exact)
      return false;
  return out->stretches.count;
}

bool pm_may_spill_p(const pm_mapper *m, const pm_draft *d, const pm_owned *owned) {
  return spill(m, d, owned, &(pm_offload_copies){0});
}

/* Whether a thread has room for what the store of OWN, in LOOP, writes. */
static bool fits_thread_p(const pm_mapper *m, uint32_t loop, const pm_private *own) {
  double bytes = m->exact->algebra.atoms.at[own->store->base].object_bytes;
  bool scalar =
      !(own->store->address->varies >> pm_levels_outside(m->analysis, loop)) && !own->inherits;
  const pm_node *array = &m->out->nest->nodes.at[m->exact->algebra.atoms.at[own->store->base].node];
  return (scalar && !pm_temporary_p(array)) ||
         (bytes > 0 && bytes <= PM_MAX_PRIVATE_BYTES && own->whole);
}

static pm_owned *owned_in(const pm_draft *d, uint32_t base) {
  PM_EACH(owned, d->owned)
    if (owned->own.store->base == base)
      return owned;
  return NULL;
}

const char *pm_own_privates(const pm_mapper *m, pm_draft *d, uint32_t loop,
                            const pm_parallelism *found) {
  PM_OWN_LIST(m->arena, d->owned);
  const pm_reference *refused = NULL;
  PM_EACH(own, found->privates) {
    pm_owned *owned = owned_in(d, own->store->base);
    if (!owned)
      *(owned = PM_PUSH(m->arena, d->owned)) = (pm_owned){.own = *own, .outermost = loop};
    owned->own.inherits = own->inherits;
    owned->own.whole &= own->whole;
    owned->loop = loop;
    owned->levels |= pm_own_levels(&m->analysis->loops[loop]);
    owned->large |= !fits_thread_p(m, loop, own);
    /* It would inherit from a copy of another thread's. */
    if (owned->shared || (own->inherits && d->serial >= 0))
      refused = own->store;
  }
  PM_EACH(owned, d->owned)
    if (!refused && owned->loop == loop && owned->large && !pm_may_spill_p(m, d, owned))
      refused = owned->own.store;
  PM_EACH(own, found->privates)
    if (refused && own->store->base == refused->base && !fits_thread_p(m, loop, own))
      refused = own->store;
  return refused ? pm_format(m->arena, "every iteration overwrites %s",
                             pm_reference_text(m->nest, refused))
                 : NULL;
}

/* Whether the kernel of D touches the array BASE.  Adds the levels that it does so along to MOVING.
 */
static bool touches_p(const pm_mapper *m, const pm_draft *d, uint32_t base, pm_levels *moving) {
  bool touches = false;
  PM_EACH_NODE(ref, d->kernel) {
    const pm_reference *reference = pm_reference_at(m->nest, ref);
    if (reference && reference->base == base && (!d->divided || d->kernel.nodes[ref])) {
      touches = true;
      *moving |= reference->write ? reference->address->varies : 0;
    }
  }
  return touches;
}

static void add_copies(const pm_mapper *m, pm_offload_kernel *kernel, pm_offload_copies copies) {
  uint32_t index = 0;
  for (; index < m->out->copies.count; index++) {
    const pm_offload_copies *known = &m->out->copies.at[index];
    if (known->loop == copies.loop && known->value == copies.value &&
        (copies.value || known->store->base == copies.store->base))
      break;
  }
  if (index == m->out->copies.count)
    *PM_PUSH(m->arena, m->out->copies) = copies;
  *PM_PUSH(m->arena, kernel->copies) = index;
}

void pm_place_privates(const pm_mapper *m, pm_draft *d) {
  pm_offload_kernel *kernel = &d->kernel;
  __typeof__(kernel->privates) all = kernel->privates;
  pm_map kept = {0};
  PM_EACH(owned, d->owned) {
    pm_levels moving = 0;
    pm_offload_copies copies;
    bool touches = touches_p(m, d, owned->own.store->base, &moving);
    /* What the threads of a further axis write must come together again. */
    bool gathered = owned->own.outlives && moving & kernel->threads;
    if (touches && (owned->large || owned->shared || gathered) && spill(m, d, owned, &copies))
      add_copies(m, kernel, copies);
    else if (touches || !d->divided)
      pm_map_add(m->arena, &kept, 1 + owned->own.store->base);
  }
  kernel->privates = (__typeof__(all)){0};
  PM_EACH(own, all)
    if (!owned_in(d, own->store->base) || pm_map_get(&kept, 1 + own->store->base))
      *PM_PUSH(m->arena, kernel->privates) = *own;
  PM_EACH(handed, d->handed)
    if (kernel->nodes[handed->value])
      add_copies(m, kernel, *handed);
}

void pm_lay_out_copies(pm_offload_nest *nest) {
  PM_EACH(copies, nest->copies) {
    copies->fastest = nest->analysis->loops[copies->loop].level;
    copies->interleaved = copies->value || copies->unit_bytes;
  }
  PM_EACH(kernel, nest->kernels)
    PM_EACH(index, kernel->copies) {
      pm_offload_copies *copies = &nest->copies.at[*index];
      bool across = kernel->axis_count && copies->levels >> kernel->axes[0].level & 1;
      copies->fastest = across ? kernel->axes[0].level : copies->fastest;
      copies->interleaved &= across || copies->value;
    }
}

const pm_offload_copies *pm_copies_at(const pm_offload_nest *nest, const pm_offload_kernel *kernel,
                                      pm_ref node) {
  const pm_reference *reference = pm_reference_at(nest->dependences, node);
  PM_EACH(index, kernel->copies) {
    const pm_offload_copies *copies = &nest->copies.at[*index];
    if (reference && copies->store && copies->store->base == reference->base &&
        pm_inside_p(nest->analysis, reference->loop, copies->loop))
      return copies;
  }
  return NULL;
}

bool pm_has_temporaries_p(const pm_offload_nest *nest) {
  const pm_algebra *algebra = pm_exact_values(nest->dependences)->algebra;
  PM_EACH(costed, nest->references) {
    uint32_t base = pm_reference_at(nest->dependences, costed->node)->base;
    bool kept = !pm_temporary_p(&nest->nest->nodes.at[algebra->atoms.at[base].node]) ||
                !pm_inside_p(nest->analysis, costed->loop, nest->loop);
    PM_EACH(copies, nest->copies)
      kept |= copies->store && copies->store->base == base && !copies->has_original;
    if (!kept)
      return false;
  }
  return true;
}

uint32_t pm_order_copies(const pm_analysis *analysis, const pm_offload_copies *copies,
                         pm_offload_axis *order) {
  uint32_t count = 1;
  uint32_t loop = copies->loop;
  for (uint32_t level = analysis->loops[loop].level + 1; level-- > 0;) {
    loop = pm_loop_at_level(analysis, loop, level);
    if (copies->levels >> level & 1)
      order[level == copies->fastest ? 0 : count++] = (pm_offload_axis){loop, level};
  }
  return count;
}
