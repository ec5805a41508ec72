/* Too many pairs to test at run time.

   Flags: -O3 -march=native */
#pragma perfmodel size(n = 800)

void products(int n, float p[n], float q[n], float r[n], const float a[n], const float b[n],
              const float c[n]) {
  for (int i = 0; i < n; i++) {
    p[i] = a[i] * b[i];
    q[i] = b[i] * c[i];
    r[i] = c[i] * a[i];
  }
}
