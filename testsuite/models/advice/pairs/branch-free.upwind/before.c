/* A flux that takes the upwind side, in a field of random signs.

   Flags: -O2 */
#pragma perfmodel size(n = 400000)
#pragma perfmodel size("branch@before.c:10" = 0.5, "pattern@before.c:10" = random)

void flux(int n, float f[restrict n], const float v[n], const float q[n]) {
  for (int i = 1; i < n - 1; i++) {
    if (v[i] > 1.5f)
      f[i] = v[i] * q[i - 1];
    else
      f[i] = v[i] * q[i + 1] + q[i];
  }
}
