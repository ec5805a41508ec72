/* With partial maxima.

   Flags: -O2 */
#pragma perfmodel size(n = 3000)

#ifndef PARTS
#define PARTS 4
#endif

double largest(int n, const double x[n]) {
  double part[PARTS] = {0};
  double most = 0;
  long i = 0;
  for (; i + PARTS <= n; i += PARTS)
#pragma GCC unroll 16
    for (int k = 0; k < PARTS; k++)
      part[k] = x[i + k] > part[k] ? x[i + k] : part[k];
  for (; i < n; i++)
    most = x[i] > most ? x[i] : most;
#pragma GCC unroll 16
  for (int k = 0; k < PARTS; k++)
    most = part[k] > most ? part[k] : most;
  return most;
}
