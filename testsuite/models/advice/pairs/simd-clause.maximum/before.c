/* A maximum, which GCC keeps in order for the sake of NaNs.

   Flags: -O2 */
#pragma perfmodel size(n = 2000)

double peak(int n, const float x[n]) {
  float most = 0;
  for (int i = 0; i < n; i++)
    most = x[i] > most ? x[i] : most;
  return most;
}
