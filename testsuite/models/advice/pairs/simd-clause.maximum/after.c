/* Each lane has its own.

   Flags: -O2 -fopenmp-simd */
#pragma perfmodel size(n = 2000)

double peak(int n, const float x[n]) {
  float most = 0;
#pragma omp simd reduction(max : most)
  for (int i = 0; i < n; i++)
    most = x[i] > most ? x[i] : most;
  return most;
}
