/* With restrict.

   Flags: -O3 -march=native */
#pragma perfmodel size(n = 800)

void products(int n, float p[restrict n], float q[restrict n], float r[restrict n],
              const float a[restrict n], const float b[restrict n], const float c[restrict n]) {
  for (int i = 0; i < n; i++) {
    p[i] = a[i] * b[i];
    q[i] = b[i] * c[i];
    r[i] = c[i] * a[i];
  }
}
