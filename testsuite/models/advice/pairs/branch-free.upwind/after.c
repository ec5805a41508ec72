/* Both sides are computed.

   Flags: -O2 */
#pragma perfmodel size(n = 400000)

void flux(int n, float f[restrict n], const float v[n], const float q[n]) {
  for (int i = 1; i < n - 1; i++) {
    float sides[2] = {v[i] * q[i + 1] + q[i], v[i] * q[i - 1]};
    f[i] = sides[v[i] > 1.5f];
  }
}
