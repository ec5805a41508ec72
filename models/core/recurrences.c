/* Dependencies through memory that the instructions do not show, since their distance is a size, as
   in y[i] = x[i] + c * y[i - lag].  At given sizes the distance is a number d.  If d is less than
   a vector, GCC's check at run time fails and the scalar version runs.  And an iteration takes at
   least 1/d of the way from a load to a store and back.  If that way is 12 cycles and
   lag is 3, an iteration takes 4.  A read that straddles two stores takes the longer way of a
   failed forwarding.

   An update through an index, as of a histogram, waits whenever the index repeats, which recorded
   runs tell.  Its way is taken to be one addition: what is added does not wait.

   Limit: both accesses must have the same stride, in an innermost loop. */
#include "core/runs.h"

#include "base/number.h"

#include <math.h>

enum { MAX_PAIRS = 4096, MAX_SEARCHED = 256 };

/* Whether the value REF is computed from the node SOURCE. */
static bool flows_from_p(const pm_nest *nest, pm_ref ref, pm_ref source, int *budget) {
  const pm_node *node = &nest->nodes.at[ref];
  if (ref <= source || node->op == PM_OP_LOAD || node->op == PM_OP_PHI || --*budget < 0)
    return ref == source;
  return flows_from_p(nest, node->a, source, budget) ||
         flows_from_p(nest, node->b, source, budget) || flows_from_p(nest, node->c, source, budget);
}

/* Returns the iterations after which READ comes to what WRITE stored, or infinity.  *WHOLE says
   whether one store has all that it reads. */
static double distance_of(const pm_access_shape *write, const pm_access_shape *read,
                          const pm_shape *shape, bool *whole) {
  double stride = write->strides[shape->levels - 1];
  if (stride == 0 || stride != read->strides[shape->levels - 1] ||
      read->access->address->irregular || write->access->address->irregular)
    return INFINITY;
  double apart = write->centre - read->centre;
  double nearest = pm_max(1, floor(apart / stride));
  for (int further = 0; further < 2 && nearest + further <= ceil(apart / stride); further++) {
    double distance = nearest + further;
    double into = distance * stride - apart; /* where the read starts in the store */
    *whole = into >= 0 && into + read->access->bytes <= write->access->bytes;
    if (distance >= shape->own_trips)
      break;
    if (into < write->access->bytes && -into < read->access->bytes)
      return distance;
  }
  return INFINITY;
}

static bool feeds_p(const pm_nest *nest, const pm_access *read, const pm_access *write) {
  return flows_from_p(nest, nest->nodes.at[write->node].b, read->node, &(int){MAX_SEARCHED});
}

/* READ and a write to its address update an element. */
static void add_update(const pm_shapes *shapes, uint32_t loop, const pm_access_shape *read,
                       pm_run *run) {
  const pm_loop_info *info = &shapes->binding.analysis->loops[loop];
  const pm_locality *seen = pm_locality_of(&shapes->binding, loop, read->access);
  bool indexed = read->access->address->irregular >> info->level & 1;
  run->scatters |= indexed && !seen && !(pm_given_locality(&shapes->binding, read) > 0);
  if (indexed && (!seen || seen->repeats > run->repeats)) {
    run->repeats = seen ? seen->repeats : run->repeats;
    run->repeats_integer =
        PM_TYPE_KIND(shapes->binding.nest->nodes.at[read->access->node].type) != PM_FLOAT;
  }
  run->rewrites |= !indexed && info->parent >= 0 && read->strides[info->level] != 0 &&
                   read->strides[shapes->binding.analysis->loops[info->parent].level] == 0;
}

void pm_find_recurrence(const pm_shapes *shapes, uint32_t loop, pm_run *run) {
  const pm_nest *nest = shapes->binding.nest;
  const pm_shape *shape = pm_shape_of(shapes, loop);
  double nearest = INFINITY, carried = INFINITY;
  int pairs = 0;
  PM_EACH(write, shape->accesses)
    PM_EACH(read, shape->accesses) {
      if (!write->access->write || ++pairs > MAX_PAIRS)
        break;
      if (read->access->write || read->array != write->array)
        continue;
      double constant;
      bool fixed = pm_poly_apart_p(write->access->address, read->access->address, &constant);
      if (fixed && constant == 0 && feeds_p(nest, read->access, write->access))
        add_update(shapes, loop, read, run);
      bool whole = true;
      double distance = fixed ? INFINITY : distance_of(write, read, shape, &whole);
      if (distance >= carried)
        continue;
      run->read_back_after = nearest = fmin(nearest, distance);
      if (feeds_p(nest, read->access, write->access)) {
        run->carried_over = carried = distance;
        run->straddles = !whole;
      }
    }
}
