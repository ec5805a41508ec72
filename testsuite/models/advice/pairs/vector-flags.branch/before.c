/* A division on either side of a branch.

   Flags: -O3 */
#pragma perfmodel size(n = 1000)

void ratio(int n, float r[restrict n], const float x[n], const float y[n]) {
  for (int i = 0; i < n; i++) {
    float a = x[i], b = y[i];
    r[i] = a > b ? b / (a + 1) : a / (b + 2);
  }
}
