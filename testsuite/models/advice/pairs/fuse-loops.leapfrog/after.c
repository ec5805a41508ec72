/* Both at once.

   Flags: -O3 -march=native */
#pragma perfmodel size(n = 12000000)

void step(int n, double x[restrict n], double v[restrict n], const double f[n], double dt) {
  for (int i = 0; i < n; i++) {
    v[i] += dt * f[i];
    x[i] += dt * v[i];
  }
}
