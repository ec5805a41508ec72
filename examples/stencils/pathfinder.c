/* The cheapest way down a grid of costs, one row a step: a 1-D stencil of integers.  The pointers
   are exchanged, the neighbours are clamped at the edges, and each step reads a new row of costs.
 */

static int least(int a, int b) {
  return a < b ? a : b;
}

/* BEST holds the costs of the first row.  Returns whichever of BEST and NEXT has the result. */
int *pathfinder(int rows, int columns, const int *wall, int *best, int *next) {
  for (int row = 1; row < rows; row++) {
    for (int x = 0; x < columns; x++) {
      int left = best[x > 0 ? x - 1 : x];
      int right = best[x < columns - 1 ? x + 1 : x];
      next[x] = wall[(long)row * columns + x] + least(best[x], least(left, right));
    }
    int *done = next;
    next = best;
    best = done;
  }
  return best;
}
