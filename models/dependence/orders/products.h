/* Is a nest a matrix product, as the BLAS computes it? */
#ifndef PM_DEPENDENCE_ORDERS_PRODUCTS_H
#define PM_DEPENDENCE_ORDERS_PRODUCTS_H

#include "dependence/dependence.h"

typedef enum pm_coefficient { PM_ZERO, PM_ONE, PM_MINUS_ONE, PM_OTHER_NUMBER } pm_coefficient;

typedef struct pm_matrix {
  const pm_reference *reference;
  uint32_t rows, columns; /* the loops, in its place in the product */
  bool transposed;        /* its elements follow each other along the columns' loop */
} pm_matrix;

/* C = alpha A B + beta C, with the matrices stored by columns. */
typedef struct pm_product {
  pm_legality legality;
  uint32_t top; /* the outermost of its loops */
  pm_matrix a, b, c;
  pm_coefficient alpha, beta;
  bool before, after; /* other statements have to become loops of their own on that side */
} pm_product;

/* Answers for the innermost loop INNER and the two around it. */
pm_product pm_product_at(pm_dependences *nest, uint32_t inner);

#endif
