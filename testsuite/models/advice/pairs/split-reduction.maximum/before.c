/* The largest element.

   Flags: -O2 */
#pragma perfmodel size(n = 3000)

double largest(int n, const double x[n]) {
  double most = 0;
  for (int i = 0; i < n; i++)
    most = x[i] > most ? x[i] : most;
  return most;
}
