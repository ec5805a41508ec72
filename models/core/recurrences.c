/* Dependencies through memory that the instructions do not show, since their distance is a size, as
   in y[i] = x[i] + c * y[i - lag].  At given sizes the distance is a number d.  If d is less than
   a vector, GCC's check at run time fails and the scalar version runs.  And an iteration takes at
   least 1/d of the way from a load to a store and back.  If that way is 12 cycles and
   lag is 3, an iteration takes 4.

   An update through an index, as of a histogram, waits whenever the index repeats, which recorded
   runs tell.  Its way is taken to be one addition: what is added does not wait.

   Limit: both accesses must have the same stride, in an innermost loop. */
#include "core/runs.h"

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

/* Returns the iterations after which READ comes to what WRITE stored, or infinity. */
static double distance_of(const pm_access_shape *write, const pm_access_shape *read,
                          const pm_shape *shape) {
  double stride = write->strides[shape->levels - 1];
  if (read->access->write || read->array != write->array || stride == 0 ||
      stride != read->strides[shape->levels - 1] || read->access->address->irregular ||
      write->access->address->irregular)
    return INFINITY;
  double distance = (write->centre - read->centre) / stride;
  return distance >= 1 && distance < shape->own_trips && distance == floor(distance) ? distance
                                                                                     : INFINITY;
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
      const pm_locality *seen = pm_locality_of(&shapes->binding, loop, read->access);
      int budget = MAX_SEARCHED;
      if (seen && seen->repeats > run->repeats && read->access->address == write->access->address &&
          flows_from_p(nest, nest->nodes.at[write->access->node].b, read->access->node, &budget)) {
        run->repeats = seen->repeats;
        run->repeats_integer = PM_TYPE_KIND(nest->nodes.at[read->access->node].type) != PM_FLOAT;
      }
      double distance = distance_of(write, read, shape);
      double constant;
      if (distance >= carried ||
          pm_poly_apart_p(write->access->address, read->access->address, &constant))
        continue;
      budget = MAX_SEARCHED;
      run->read_back_after = nearest = fmin(nearest, distance);
      if (flows_from_p(nest, nest->nodes.at[write->access->node].b, read->access->node, &budget))
        run->carried_over = carried = distance;
    }
}
