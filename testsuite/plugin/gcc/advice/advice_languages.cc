// Advice on C++ containers.
// { dg-options o3 "-O3 -Pmachine=haswell -Pwarn=none -Psize=size=2e7" }
// { dg-options small "-O3 -Pmachine=haswell -Pwarn=none -Psize=size=1000" }
// { dg-require * "x86-64" }
#include <vector>

struct body {
  float position[3], velocity[3], mass, radius;
};

void shrink(std::vector<body> &bodies) {
  // { dg-loop o3 "'4 of every 32 bytes' in said['struct-of-arrays']" }
  for (body &each : bodies)
    each.radius *= 0.5f;
}

void twice(std::vector<double> &v) {
  // { dg-loop o3 "1.5 < gain['fuse-loops'] <= 2.1" }
  for (std::size_t i = 0; i < v.size(); i++)
    v[i] += 1;
  for (std::size_t i = 0; i < v.size(); i++)
    v[i] *= v[i];
}

static std::size_t length(const std::vector<double> &v) {
  if (v.end() - v.begin() < 0)
    __builtin_unreachable();
  return v.end() - v.begin();
}

void twice_with_a_promise(std::vector<double> &v) {
  // { dg-loop o3 "1.5 < gain['fuse-loops'] <= 2.1" }
  for (std::size_t i = 0; i < length(v); i++)
    v[i] += 1;
  for (std::size_t i = 0, n = length(v); i < n; i++)
    v[i] *= v[i];
}

double sum(const std::vector<double> &v) {
  double total = 0;
  // { dg-loop small "'split-reduction' in said" }
  for (double x : v)
    total += x;
  return total;
}

// A store of a byte could change the vector itself, so its size is loaded again each time.
void brighten(std::vector<unsigned char> &pixels) {
  // { dg-loop small "gain['add-restrict'] > 4" }
  for (std::size_t i = 0; i < pixels.size(); i++)
    pixels[i] += 3;
}
