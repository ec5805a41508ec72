// In-core times on a Neoverse V1, where an addition takes 2 cycles.
// { dg-options scalar "-O2 -fno-tree-vectorize -Psize=n=512" }
// { dg-options neon "-O3 -ffast-math -Psize=n=512" }
// { dg-options sve "-O3 -ffast-math -march=armv8.2-a+sve -msve-vector-bits=256 -Psize=n=512" }
// { dg-require * "aarch64" }
// { dg-loops * "all(loop.machine == 'generic-aarch64' for loop in loops)" }
// { dg-loops * "not any('table' in text for loop in loops for text in loop.assumptions)" }

double sum(long n, const double *a) {
  double s = 0;
  // { dg-loop scalar "bound == 'latency' and cycles_per_iteration == 2" }
  // { dg-loop neon "cycles_per_iteration == 1 and iterations_per_pass == 2" }
  // { dg-loop sve "iterations_per_pass == 4 and executed_flops_per_iteration == 1" }
  for (long i = 0; i < n; i++)
    s += a[i];
  return s;
}

void walk(long n, float *restrict a, const float *b) {
  // The post-indexed loads do not wait for each other's data.
  // { dg-loop scalar "cycles_per_iteration < 2 and executed_flops_per_iteration == 2" }
  for (const float *end = b + n; b != end; a += 2)
    *a = *a + 3 * *b++;
}
