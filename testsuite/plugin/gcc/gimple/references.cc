// std::min, max and clamp choose between references; the facts have the values.
// { dg-options O2 "-O2 -std=c++17 -Pwarn=none -Pmachine=sandybridge -Psize=n=4e7" }
// { dg-options O3 "-O3 -std=c++17 -Pwarn=none -Pmachine=sandybridge -Psize=n=4e7" }
// { dg-loops * "not any('indirect access' in loop.confidence_reasons for loop in loops)" }
#include <algorithm>

void clamped(int n, const double *a, double *b) {
  // { dg-loop * "near(volumes[2], 24) and {a.array for a in accesses} == {'a', 'b'}" }
  for (int i = 0; i < n; i++)
    b[i] = std::max(a[std::max(i - 1, 0)], 0.0);
}

void larger(int n, const double *a, const double *b, double *c) {
  // { dg-loop * "near(volumes[2], 32) and all(a.stride_bytes == 8 for a in accesses)" }
  for (int i = 0; i < n; i++)
    c[i] = std::max(a[i], b[i]);
}

void limited(int n, double *a) {
  // { dg-loop * "near(volumes[2], 16) and len(accesses) == 2" }
  for (int i = 0; i < n; i++)
    a[i] = std::clamp(2 * a[i], -1.0, 1.0);
}

void tiled(int n, double *a) {
  for (int tile = 0; tile < n; tile += 64)
    // { dg-loop * "near(trip_count, 64)" }
    for (int i = tile; i < std::min(tile + 64, n); i++)
      a[i] *= 2;
}

void bounded(int n, double *a) {
  // { dg-loop * "trip_count == 500" }
  for (int i = 0, end = std::min(n, 500); i < end; i++)
    a[i] *= 2;
}

struct tally {
  int count;
  double *values;
  void add(int n);
};

void tally::add(int n) {
  // { dg-loop * "'' not in {a.array for a in accesses} | {s.name for s in sizes}" }
  for (int i = 0; i < n; i++)
    count += values[i] > 0;
}
