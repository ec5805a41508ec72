/* A weighted sum in L1, whose additions GCC has to keep in order.

   Flags: -O2 */
#pragma perfmodel size(n = 2000)

double energy(int n, const float m[n], const float v[n]) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += m[i] * v[i] * v[i];
  return sum;
}
