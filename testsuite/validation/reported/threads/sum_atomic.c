/* OpenMP sum of long by atomic, 2 threads.
     flags: -O2 -fopenmp
     case: -D n=400000 --cores 2 */
#include "../case.h"

KERNEL long k(const long *x, long n) {
  long s = 0;
#pragma omp parallel for num_threads(2)
  for (long i = 0; i < n; i++) { // HOT
#pragma omp atomic
    s += x[i];
  }
  return s;
}

int main(void) {
  long n = 400000;
  long *x = malloc(n * 8);
  for (long i = 0; i < n; i++)
    x[i] = i & 7;
  TIME(n, k(x, n));
}
