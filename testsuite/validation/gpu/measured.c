/* The stencils of the public timings that validation/gpu_stencils.py scores plans against, as plain
   loops.  Their sizes are those of the measurements. */
#include <math.h>

enum { STEPS = 64, N2 = 6002, N3 = 202 };

#define EACH(i, n) for (int i = 1; i < (n)-1; i++) /* NOLINT(bugprone-macro-parentheses) */
#define SWAP(a, b)                                                                                 \
  do {                                                                                             \
    __typeof__(a) old = (a);                                                                       \
    (a) = (b);                                                                                     \
    (b) = old;                                                                                     \
  } while (0)

static inline float squared(float x) {
  return x * x;
}

void jacobi2d(float (*a)[N2], float (*b)[N2]) {
  for (int t = 0; t < STEPS; t++) {
    EACH(y, N2)
    EACH(x, N2)
    b[y][x] = 0.2F * (a[y][x] + a[y][x - 1] + a[y][x + 1] + a[y - 1][x] + a[y + 1][x]);
    SWAP(a, b);
  }
}

void gradient2d(float (*a)[N2], float (*b)[N2]) {
  for (int t = 0; t < STEPS; t++) {
    EACH(y, N2)
    EACH(x, N2) {
      float c = a[y][x];
      b[y][x] = c + 1 / sqrtf(1e-4F + squared(c - a[y][x - 1]) + squared(c - a[y][x + 1]) +
                              squared(c - a[y - 1][x]) + squared(c - a[y + 1][x]));
    }
    SWAP(a, b);
  }
}

void fdtd2d(float (*ex)[N2], float (*ey)[N2], float (*hz)[N2]) {
  for (int t = 0; t < STEPS; t++) {
    EACH(y, N2)
    EACH(x, N2)
    ey[y][x] -= 0.5F * (hz[y][x] - hz[y - 1][x]);
    EACH(y, N2)
    EACH(x, N2)
    ex[y][x] -= 0.5F * (hz[y][x] - hz[y][x - 1]);
    EACH(y, N2)
    EACH(x, N2)
    hz[y][x] -= 0.7F * (ex[y][x + 1] - ex[y][x] + ey[y + 1][x] - ey[y][x]);
  }
}

void jacobi3d(float (*a)[N3][N3], float (*b)[N3][N3]) {
  for (int t = 0; t < STEPS; t++) {
    EACH(z, N3)
    EACH(y, N3)
    EACH(x, N3)
    b[z][y][x] = 0.143F * (a[z][y][x] + a[z][y][x - 1] + a[z][y][x + 1] + a[z][y - 1][x] +
                           a[z][y + 1][x] + a[z - 1][y][x] + a[z + 1][y][x]);
    SWAP(a, b);
  }
}

void gradient3d(float (*a)[N3][N3], float (*b)[N3][N3]) {
  for (int t = 0; t < STEPS; t++) {
    EACH(z, N3)
    EACH(y, N3)
    EACH(x, N3) {
      float c = a[z][y][x];
      b[z][y][x] = c + 1 / sqrtf(1e-4F + squared(c - a[z][y][x - 1]) + squared(c - a[z][y][x + 1]) +
                                 squared(c - a[z][y - 1][x]) + squared(c - a[z][y + 1][x]) +
                                 squared(c - a[z - 1][y][x]) + squared(c - a[z + 1][y][x]));
    }
    SWAP(a, b);
  }
}

#define SIDES(z, y) (a[z][y][x - 1] + a[z][y][x + 1])
#define ROW(z, y) (SIDES(z, y) + a[z][y][x])
#define PLANE(z) (ROW(z, y - 1) + ROW(z, y) + ROW(z, y + 1))

void poisson3d(float (*a)[N3][N3], float (*b)[N3][N3]) {
  for (int t = 0; t < STEPS; t++) {
    EACH(z, N3)
    EACH(y, N3)
    EACH(x, N3)
    b[z][y][x] = 26 * a[z][y][x] -
                 (PLANE(z - 1) + ROW(z, y - 1) + SIDES(z, y) + ROW(z, y + 1) + PLANE(z + 1));
    SWAP(a, b);
  }
}

enum { CHIP = 4096, CHIP_PITCH = 4116, CHIP_STEPS = 2520 /* a multiple of each depth to 10 */ };

/* As in the measured kernel, the factors of 2 are doubles. */
void hotspot(float (*t)[CHIP_PITCH], float (*next)[CHIP_PITCH], float (*power)[CHIP_PITCH], float c,
             float rx, float ry, float rz) {
  for (int step = 0; step < CHIP_STEPS; step++) {
    EACH(y, CHIP + 2)
    EACH(x, CHIP + 2)
    next[y][x] =
        (float)(t[y][x] +
                c * (power[y][x] + ry * (t[y + 1][x] + t[y - 1][x] - 2.0 * t[y][x]) +
                     rx * (t[y][x + 1] + t[y][x - 1] - 2.0 * t[y][x]) + rz * (80 - t[y][x])));
    SWAP(t, next);
  }
}

enum { IMAGE = 4096, FILTER = 15 };

void convolution(float (*restrict out)[IMAGE], const float (*restrict in)[IMAGE + FILTER - 1],
                 const float (*restrict filter)[FILTER]) {
  for (int y = 0; y < IMAGE; y++)
    for (int x = 0; x < IMAGE; x++) {
      float sum = 0;
      for (int i = 0; i < FILTER; i++)
        for (int j = 0; j < FILTER; j++)
          sum += in[y + i][x + j] * filter[i][j];
      out[y][x] = sum;
    }
}
