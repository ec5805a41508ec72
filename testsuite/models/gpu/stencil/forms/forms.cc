// Ways to write a stencil in C++; see forms.c.
#include <algorithm>
#include <vector>

// is vectors: 1-D stencil with a pointer swap, halo 1; b:scratch:0 a:field:2
extern "C" void vectors(int steps, std::vector<float> &a, std::vector<float> &b) {
  for (int t = 0; t < steps; t++) {
    for (size_t i = 1; i + 1 < a.size(); i++)
      b[i] = a[i - 1] + a[i + 1];
    std::swap(a, b);
  }
}

struct plate {
  int nx, ny;
  double *u, *v;
  static int clamp(int i, int size) {
    return i < 0 ? 0 : i >= size ? size - 1
                                 : i;
  }
  double at(int x, int y) const {
    return u[clamp(y, ny) * nx + (x < 0 ? 0 : x)];
  }
};

// is methods: 2-D stencil with a copy back, halo -1..+0 x 1; p.v:scratch:1 p.u:field:4
extern "C" void methods(int steps, plate &p) {
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < p.ny; y++)
      for (int x = 0; x < p.nx; x++)
        p.v[y * p.nx + x] = p.at(x - 1, y) + p.at(x, y - 1) + p.at(x, y + 1);
    std::copy(p.v, p.v + p.nx * p.ny, p.u);
  }
}

// is assigned: 1-D stencil with a copy back, halo 1; b:scratch:1 a:field:2; b.size = a.size
extern "C" void assigned(int steps, std::vector<float> &a, std::vector<float> &b) {
  for (int t = 0; t < steps; t++) {
    for (size_t i = 1; i + 1 < a.size(); i++)
      b[i] = a[i - 1] + a[i + 1];
    a = b;
  }
}

struct field {
  int nx, ny;
  std::vector<float> cells;
  float &operator()(int x, int y) {
    return cells[y * nx + x];
  }
};

// is objects: 2-D stencil with a pointer swap, halo -0..+1 x -1..+0; b.cells:scratch:0 a.cells:field:3; b.nx = a.nx; b.ny = a.ny; b.cells.size = a.cells.size
extern "C" void objects(int steps, field &a, field &b) {
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < a.ny; y++)
      for (int x = 0; x < a.nx; x++)
        b(x, y) = a(std::min(x + 1, a.nx - 1), y) + a(x, std::max(y - 1, 0));
    std::swap(a, b);
  }
}
