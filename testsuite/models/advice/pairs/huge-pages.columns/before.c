/* Each element of a column is in a page of its own.

   Flags: -O2 */
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 12000, COLUMNS = 520 };

int main(void) {
  double(*a)[COLUMNS] = malloc(ROWS * sizeof *a);
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++)
      a[i][j] = (i + j) & 7;
  double sum = 0;
  for (int step = 0; step < 20; step++)
    for (int j = 0; j < COLUMNS; j++)
      for (int i = 0; i < ROWS; i++)
        sum += a[i][j];
  printf("%.1f\n", sum);
  free(a);
}
