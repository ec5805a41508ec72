/* Dependencies through memory that the instructions do not show, since their distance is a size, as
   in y[i] = x[i] + c * y[i - lag].  At given sizes the distance is a number d.  If d is less than
   a vector, GCC's check at run time fails and the scalar version runs.  And an iteration takes at
   least 1/d of the way from a load to a store and back. */
#include "cpu/nest.h"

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

pm_recurrence pm_recurrence_of(pm_model *model, uint32_t loop) {
  const pm_shape *shape = pm_shape_of(&model->shapes, loop);
  pm_recurrence found = {INFINITY, INFINITY};
  int pairs = 0;
  PM_EACH(write, shape->accesses)
    PM_EACH(read, shape->accesses) {
      if (!write->access->write || ++pairs > MAX_PAIRS)
        break;
      double distance = distance_of(write, read, shape);
      double constant;
      if (distance >= found.carried ||
          pm_poly_constant_p(pm_poly_add(&model->analysis->algebra, write->access->address, -1,
                                         read->access->address),
                             &constant))
        continue;
      int budget = MAX_SEARCHED;
      found.nearest = fmin(found.nearest, distance);
      if (flows_from_p(model->nest, model->nest->nodes.at[write->access->node].b,
                       read->access->node, &budget))
        found.carried = distance;
    }
  return found;
}
