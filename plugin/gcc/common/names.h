/* The source's names for variables and for places within them. */
#ifndef PM_GCC_COMMON_NAMES_H
#define PM_GCC_COMMON_NAMES_H

#include "gcc/common/gcc.h"

/* Returns the name of a variable or SSA name, or NULL if the compiler made it. */
const char *pm_source_name(pm_arena *arena, tree variable);
/* The same for a variable that a loop carries. */
const char *pm_counter_source_name(pm_arena *arena, tree variable);

/* Whether gfortran keeps the stride of an array in VALUE. */
bool pm_stride_variable_p(tree value);

/* Returns the variable at OFFSET bytes in DECL, if that is a Fortran common block. */
tree pm_common_member(tree decl, int64_t offset);

/* A scalar within an object. */
struct pm_member_path {
  enum role_t {
    UNKNOWN,
    PLAIN,
    VECTOR_END,  /* of a std::vector, whose data pointer lies one pointer before it */
    UPPER_BOUND, /* of a Fortran array, whose lower bound lies one index before it */
    STRIDE,      /* likewise, of a dimension after the first */
    SPAN,        /* the bytes between its elements */
  } role;
  const char *name; /* of the value, or for VECTOR_END and UPPER_BOUND of the size it implies */
  int64_t element_bytes; /* for VECTOR_END and SPAN */
  tree field;            /* the outermost one on the way */
  bool multiplies;       /* it is any stride or span of a Fortran array */
};

/* Names the scalar at OFFSET bytes in an object of TYPE that is called OBJECT, which may be NULL.
   Base classes and the inner workings of containers are left out: "grid.nx", "v.size". */
pm_member_path pm_name_member(pm_arena *arena, const char *object, tree type, int64_t offset);

#endif
