/* A sum of squares in L2.

   Flags: -O3 -march=native */
#pragma perfmodel size(n = 32000)

double total(int n, const float x[n]) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * x[i];
  return sum;
}
