// { dg-options O2 "-O2 -fopenacc -foffload=disable -Pwarn=none -Psize=n=1000 -Psize=m=50" }
// { dg-options cores "-O3 -fopenacc -foffload=disable -Pwarn=none -Psize=n=1000 -Psize=m=50 -Pcores=4" }
// { dg-loops * "len(loops) == 4 and {loop.function for loop in loops} == {'offload'}" }

void offload(int m, int n, double *x, const double *y) {
#pragma acc parallel loop copyin(y [0:n * m]) copyout(x [0:n * m])
  for (int j = 0; j < m; j++) // { dg-loop * "trip_count == 50 and directive == 'acc parallel loop'" }
#pragma acc loop vector
      // { dg-loop * "trip_count == 1000 and strides == [('x', 8), ('y', 8)]" }
    // { dg-loop cores "cores == 4" }
    for (int i = 0; i < n; i++)
      x[j * n + i] = 2 * y[j * n + i];

#pragma acc parallel loop collapse(2)
  for (int j = 0; j < m; j++) // { dg-loop * "trip_count == 50000 and ('x', 8) in strides" }
    for (int i = 0; i < n; i++)
      x[j * n + i] += 1;

#pragma acc kernels
  for (int i = 0; i < n; i++) // { dg-loop * "trip_count == 1000" }
    x[i] = 3 * y[i];
}
