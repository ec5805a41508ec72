/* Each lane of a vector has a sum of its own.

   Flags: -O2 -fopenmp-simd */
#pragma perfmodel size(n = 2000)

double energy(int n, const float m[n], const float v[n]) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += m[i] * v[i] * v[i];
  return sum;
}
