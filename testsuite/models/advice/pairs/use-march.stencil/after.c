/* The same source.

   Flags: -O3 -march=native */
#pragma perfmodel size(n = 2002)

void smooth(int n, float y[restrict n], const float x[n]) {
  for (int i = 1; i < n - 1; i++)
    y[i] = 0.3f * x[i] + 0.35f * (x[i - 1] + x[i + 1]);
}
