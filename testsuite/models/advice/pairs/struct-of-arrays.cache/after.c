/* One array a member.

   Flags: -O3 -march=native */
#pragma perfmodel size(n = 4000)

void norms(int n, float r[restrict n], const float x[n], const float y[n], const float z[n]) {
  for (int i = 0; i < n; i++)
    r[i] = x[i] * x[i] + y[i] * y[i] + z[i] * z[i];
}
