/* Arrays of structs, used whole or in part. */
#include "kernel.h"

struct pair {
  double re, im;
};

struct point {
  float x, y, z;
};

struct particle {
  double x, y, z, vx, vy, vz, mass, charge;
};

struct pixel {
  uint8_t r, g, b, alpha;
};

struct record {
  double price, amount;
  long id, history[17];
};

struct cell {
  double density, momentum_x, momentum_y, momentum_z, energy;
};

KERNEL void complex_product(int n, struct pair *restrict r, const struct pair *a,
                            const struct pair *b) {
  for (int i = 0; i < n; i++) {
    r[i].re = a[i].re * b[i].re - a[i].im * b[i].im;
    r[i].im = a[i].re * b[i].im + a[i].im * b[i].re;
  }
}

/*@ dt = 0.01 */
KERNEL void move_particles(long n, double dt, struct particle *p) {
  for (long i = 0; i < n; i++) {
    p[i].x += dt * p[i].vx;
    p[i].y += dt * p[i].vy;
    p[i].z += dt * p[i].vz;
  }
}

KERNEL double kinetic_energy(int n, const struct particle *p) {
  double e = 0;
  for (int i = 0; i < n; i++)
    e += 0.5 * p[i].mass * (p[i].vx * p[i].vx + p[i].vy * p[i].vy + p[i].vz * p[i].vz);
  return e;
}

KERNEL void squared_lengths(int n, float *restrict r, const struct point *restrict p) {
  for (int i = 0; i < n; i++)
    r[i] = p[i].x * p[i].x + p[i].y * p[i].y + p[i].z * p[i].z;
}

/*@ touches 64 * n */
KERNEL double turnover(long n, const struct record *r) {
  double s = 0;
  for (long i = 0; i < n; i++)
    s += r[i].price * r[i].amount;
  return s;
}

KERNEL void cross_products(long n, struct point *r, const struct point *a, const struct point *b) {
  for (long i = 0; i < n; i++) {
    r[i].x = a[i].y * b[i].z - a[i].z * b[i].y;
    r[i].y = a[i].z * b[i].x - a[i].x * b[i].z;
    r[i].z = a[i].x * b[i].y - a[i].y * b[i].x;
  }
}

KERNEL void to_grey(int n, uint8_t *restrict grey, const struct pixel *restrict p) {
  for (int i = 0; i < n; i++)
    grey[i] = (77 * p[i].r + 150 * p[i].g + 29 * p[i].b) >> 8;
}

KERNEL void pressures(int n, double *p, const struct cell *c) {
  for (int i = 0; i < n; i++) {
    double squared = c[i].momentum_x * c[i].momentum_x + c[i].momentum_y * c[i].momentum_y +
                     c[i].momentum_z * c[i].momentum_z;
    p[i] = 0.4 * (c[i].energy - 0.5 * squared / c[i].density);
  }
}

KERNEL void split_points(long n, float *restrict x, float *restrict y, float *restrict z,
                         const struct point *p) {
  for (long i = 0; i < n; i++) {
    x[i] = p[i].x;
    y[i] = p[i].y;
    z[i] = p[i].z;
  }
}

KERNEL void set_charges(int n, struct particle *p, const double *q) {
  for (int i = 0; i < n; i++)
    p[i].charge = q[i];
}
