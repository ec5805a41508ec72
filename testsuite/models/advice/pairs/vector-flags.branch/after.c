/* The same source, with other flags.

   Flags: -O3 -fno-trapping-math */
#pragma perfmodel size(n = 1000)

void ratio(int n, float r[restrict n], const float x[n], const float y[n]) {
  for (int i = 0; i < n; i++) {
    float a = x[i], b = y[i];
    r[i] = a > b ? b / (a + 1) : a / (b + 2);
  }
}
