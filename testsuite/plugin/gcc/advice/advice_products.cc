// A matrix product on vectors, in tiles whose ends std::min chooses.
// { dg-options o2 "-O2 -Pmachine=znver3 -Pwarn=none -Psize=n=700 -Psize=tile=64" }
// { dg-require * "x86-64" }
#include <algorithm>
#include <vector>

void tiled(int n, int tile, const std::vector<double> &a, const std::vector<double> &b,
           std::vector<double> &c) {
  for (int first = 0; first < n; first += tile) {
    int end = std::min(n, first + tile);
    for (int i = 0; i < n; i++)
      for (int k = 0; k < n; k++)
        // { dg-loop * "'of a and b into c' in said['call-blas'] and 'overlap' in said['call-blas']" }
        for (int j = first; j < end; j++)
          c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
}
