/* In float.

   Flags: -O2 */
#pragma perfmodel size(n = 2000)

void ratio(int n, float y[restrict n], const float x[n]) {
  for (int i = 0; i < n; i++)
    y[i] = 0.7f * x[i] / (1.1f + x[i]);
}
