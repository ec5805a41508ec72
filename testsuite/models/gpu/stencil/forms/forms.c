/* Ways to write a stencil, and near misses.  Each `is` comment says what the function is, worked
   out by hand; see describe.c for the notation.  N stands for any line number. */
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define STEPS for (int t = 0; t < steps; t++)
#define INSIDE                    \
  for (int j = 1; j < m - 1; j++) \
    for (int i = 1; i < n - 1; i++)
#define SWAP(a, b)            \
  {                           \
    __typeof__(a) held = (a); \
    (a) = (b);                \
    (b) = held;               \
  }
#define STAR(a) ((a)[j * n + i - 1] + (a)[j * n + i + 1] + (a)[(j - 1) * n + i] + (a)[(j + 1) * n + i])

// is lopsided: 2-D stencil with a pointer swap, halo -1..+0 x -0..+1; b:scratch:0 a:field:2 p:coefficient:1
void lopsided(int n, int m, int steps, float *a, float *b, const float *p) {
  STEPS {
    INSIDE b[j * n + i] = a[j * n + i - 1] + a[(j + 1) * n + i] + p[j * n + i];
    SWAP(a, b)
  }
}

// is there_and_back: 2-D stencil of alternating sweeps, halo 2 x 2; b:scratch:4 a:field:4
void there_and_back(int n, int m, int steps, double *a, double *b) {
  STEPS {
    INSIDE b[j * n + i] = 0.25 * STAR(a);
    INSIDE a[j * n + i] = 0.25 * STAR(b);
  }
}

// is clamped: 2-D stencil with a copy back, halo 1 x -0..+1; b:scratch:1 a:field:4
void clamped(int n, int m, int steps, float *a, float *b) {
  STEPS {
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++) {
        int here = j * n + i;
        float east = i < n - 1 ? a[here + 1] : 0;
        b[here] = a[j * n + (i > 0 ? i - 1 : 0)] + a[j == m - 1 ? here : here + n] + sqrtf(fabsf(east));
      }
    memcpy(a, b, sizeof(float) * n * m);
  }
}

double grid[20][30], spare[20][30];

// is fixed_size: 2-D stencil with a copy back, halo 0 x 2; spare:scratch:1 grid:field:5
void fixed_size(int steps, const double *w) {
  STEPS {
    for (int j = 2; j < 18; j++)
      for (int i = 0; i < 30; i++) {
        double sum = 0;
        for (int d = -2; d <= 2; d++)
          sum += w[d + 2] * grid[j + d][i];
        spare[j][i] = sum;
      }
    memcpy(grid, spare, sizeof grid);
  }
}

int length;
double *now, *then;

// is globals: 1-D stencil with a pointer swap, halo 1; then:scratch:0 now:field:2
void globals(int steps) {
  STEPS {
    for (int i = 1; i < length - 1; i++)
      then[i] = now[i - 1] + now[i + 1];
    SWAP(now, then)
  }
}

// is leapfrog: 1-D stencil with a pointer swap, halo 2; next:scratch:0 old:field:1 u:field:3
void leapfrog(size_t n, int steps, double *old, double *u, double *next) {
  STEPS {
    for (size_t i = 2; i < n - 2; i++)
      next[i] = 2 * u[i] - old[i] + 0.1 * (u[i - 2] + u[i + 2]);
    double *spent = old;
    old = u;
    u = next;
    next = spent;
  }
}

// is yee: 2-D stencil of alternating sweeps, halo 1 x 1; ey:field:2 ex:field:2 hz:field:3
void yee(int n, int m, int steps, double ex[m][n], double ey[m][n], double hz[m][n], const double *wave) {
  STEPS {
    for (int i = 0; i < n; i++)
      ey[0][i] = wave[t];
    for (int j = 1; j < m; j++)
      for (int i = 0; i < n; i++)
        ey[j][i] -= 0.5 * (hz[j][i] - hz[j - 1][i]);
    for (int j = 0; j < m; j++)
      for (int i = 1; i < n; i++)
        ex[j][i] -= 0.5 * (hz[j][i] - hz[j][i - 1]);
    for (int j = 0; j < m - 1; j++)
      for (int i = 0; i < n - 1; i++)
        hz[j][i] -= 0.7 * (ex[j][i + 1] - ex[j][i] + ey[j + 1][i] - ey[j][i]);
  }
}

// is insulated: 2-D stencil with a pointer swap, halo -2..+1 x 1; b:field:1 a:field:4
void insulated(int n, int m, int steps, float *a, float *b) {
  STEPS {
    INSIDE b[j * n + i] = 0.25F * STAR(a);
    for (int j = 0; j < m; j++)
      b[j * n + n - 1] = b[j * n + n - 2];
    SWAP(a, b)
  }
}

// is heated_end: 1-D stencil with a pointer swap, halo 1; b:field:0 a:field:2
void heated_end(int n, int steps, int *a, int *b) {
  STEPS {
    a[0] = t;
    for (int i = 1; i < n - 1; i++)
      b[i] = (a[i - 1] + a[i + 1]) / 2;
    SWAP(a, b)
  }
}

struct pair {
  float u, v;
};

// is members: 1-D stencil of alternating sweeps, halo 1; c:field:2 c:field:2
void members(int n, int steps, struct pair *c) {
  STEPS {
    for (int i = 1; i < n; i++)
      c[i].u += c[i].v - c[i - 1].v;
    for (int i = 0; i < n - 1; i++)
      c[i].v += 0.5F * (c[i + 1].u - c[i].u);
  }
}

// is rows: 2-D stencil with a pointer swap, halo 1 x 1; b:scratch:0 a:field:4
void rows(int n, int m, int steps, double **a, double **b) {
  STEPS {
    INSIDE b[j][i] = a[j][i - 1] + a[j][i + 1] + a[j - 1][i] + a[j + 1][i];
    SWAP(a, b)
  }
}

// is walking: 1-D stencil with a pointer swap, halo 1; b:scratch:0 a:field:2
void walking(long n, int steps, float *a, float *b) {
  STEPS {
    const float *from = a + 1;
    for (float *to = b + 1; to < b + n - 1; to++, from++)
      *to = from[-1] + from[1];
    SWAP(a, b)
  }
}

// is converging: 2-D stencil with a pointer swap, halo 1 x 1; b:scratch:0 a:field:5; depth 1: the loop at line N may stop after any step
void converging(int n, int m, int steps, double *a, double *b, double tolerance) {
  STEPS {
    double change = 0;
    INSIDE {
      double old = a[j * n + i];
      double mean = 0.25 * STAR(a);
      b[j * n + i] = mean;
      change += (mean - old) * (mean - old);
    }
    SWAP(a, b)
    if (change < tolerance)
      break;
  }
}

// is convolution: 2-D sweep, halo 2 x 2; out:scratch:0 in:coefficient:25
void convolution(int n, int m, float *out, const float *in, const float *filter) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      float sum = 0;
      for (int y = 0; y < 5; y++)
        for (int x = 0; x < 5; x++)
          sum += in[(j + y) * (n + 4) + i + x] * filter[y * 5 + x];
      out[j * n + i] = sum;
    }
}

// is seidel: no: line N reads cells of 'a' that the same sweep writes
void seidel(int n, int m, int steps, double *a) {
  STEPS INSIDE a[j * n + i] = 0.25 * STAR(a);
}

// is periodic: no: line N uses 'a' at no small constant offset from the cell
void periodic(int n, int steps, double *a, double *b) {
  STEPS {
    for (int i = 0; i < n; i++)
      b[i] = a[i] + a[i == n - 1 ? 0 : i + 1];
    SWAP(a, b)
  }
}

// is any_radius: no: line N uses 'a' at no small constant offset from the cell
void any_radius(int n, int r, int steps, double *a, double *b) {
  STEPS {
    for (int i = r; i < n - r; i++)
      b[i] = a[i - r] + a[i + r];
    SWAP(a, b)
  }
}

// is signs: no: line N calls lgamma
void signs(int n, int m, int steps, double *a, double *b) {
  STEPS {
    INSIDE b[j * n + i] = lgamma(STAR(a));
    SWAP(a, b)
  }
}

// is printing: no: line N calls puts
void printing(int n, int m, int steps, double *a, double *b) {
  STEPS {
    INSIDE b[j * n + i] = STAR(a);
    puts("step");
    SWAP(a, b)
  }
}

// is narrowing: no: the length of the loop at line N changes
void narrowing(int n, int steps, double *a, double *b) {
  STEPS {
    for (int i = 1; i < n - t; i++)
      b[i] = a[i - 1] + a[i];
    SWAP(a, b)
  }
}

// is running_sum: no: the loop at line N carries a value from cell to cell
void running_sum(int n, int steps, double *a, double *b) {
  STEPS {
    double sum = 0;
    for (int i = 1; i < n; i++)
      b[i] = sum += a[i - 1];
    SWAP(a, b)
  }
}

// is repeated: no: no sweep reads the neighbours of a cell in an array that changes
void repeated(int n, int m, int steps, const double *a, double *b) {
  STEPS INSIDE b[j * n + i] = STAR(a);
}

// is scaling: no: it reads no neighbours of a cell
void scaling(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}

// is flat_copy: 2-D stencil with a copy back, halo 1 x 1; b:scratch:1 a:field:4
void flat_copy(int n, int m, int steps, float *a, float *b) {
  STEPS {
    INSIDE b[j * n + i] = 0.25F * STAR(a);
    for (int k = 0; k < n * m; k++)
      a[k] = b[k];
  }
}

// is flat_update: 2-D stencil of alternating sweeps, halo 1 x 1; b:scratch:1 a:field:5
void flat_update(int n, int m, int steps, float *a, float *b) {
  STEPS {
    INSIDE b[j * n + i] = STAR(a);
    for (int k = 0; k < n * m; k++)
      a[k] += 0.1F * b[k] + (float)(k % 3);
  }
}

// is both_faces: 2-D stencil with a pointer swap, halo 2 x 1; b:field:2 a:field:4
void both_faces(int n, int m, int steps, float *a, float *b) {
  STEPS {
    INSIDE b[j * n + i] = 0.25F * STAR(a);
    for (int j = 0; j < m; j++) {
      b[j * n] = b[j * n + 1];
      b[j * n + n - 1] = b[j * n + n - 2];
    }
    SWAP(a, b)
  }
}

// is cubes: 3-D stencil with a pointer swap, halo -1..+0 x -0..+1 x -1..+0; b:scratch:0 a:field:3
void cubes(int n, int steps, double ***a, double ***b) {
  STEPS {
    for (int k = 1; k < n; k++)
      for (int j = 0; j < n - 1; j++)
        for (int i = 1; i < n; i++)
          b[k][j][i] = a[k - 1][j][i] + a[k][j + 1][i] + a[k][j][i - 1];
    SWAP(a, b)
  }
}

// is parity: no: line N picks its array by the step, rather than exchange two pointers
void parity(int n, int steps, double *a, double *b) {
  STEPS {
    const double *from = t % 2 ? b : a;
    double *to = t % 2 ? a : b;
    for (int i = 1; i < n - 1; i++)
      to[i] = from[i - 1] + from[i + 1];
  }
}

// is prefetching: 2-D stencil with a pointer swap, halo 1 x 1; b:scratch:0 a:field:4
void prefetching(int n, int m, int steps, float *a, float *b) {
  STEPS {
    INSIDE {
      __builtin_prefetch(&a[(j + 2) * n + i]);
      b[j * n + i] = STAR(a);
    }
    SWAP(a, b)
  }
}
