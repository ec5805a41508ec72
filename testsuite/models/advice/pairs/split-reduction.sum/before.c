/* A sum in L1.

   Flags: -O2 */
#pragma perfmodel size(n = 3200)

double total(int n, const double x[n]) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i];
  return sum;
}
