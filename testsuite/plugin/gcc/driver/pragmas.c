// Sizes and silence from pragmas.  The runner checks that they leave the code as it was.
// { dg-options plain "-O2 -Pmachine=sandybridge" }
// { dg-options cxx "-O2 -x c++ -Pmachine=sandybridge" }
// { dg-options given "-O2 -Pmachine=sandybridge -Psize=n=7" }
// { dg-options bad "-O2 -DBAD" }
// { dg-require plain,given,bad "gcc>=12" }
#define CELLS 300
#pragma perfmodel size(everywhere = 50)

void two_sizes(int n, int m, int everywhere, double *a) {
#pragma perfmodel size(n = CELLS, m = 2 * n + 1)
  // { dg-loop plain,cxx "trip_count == 300" }
  // { dg-loop given "trip_count == 7" }
  for (int i = 0; i < n; i++)
    a[i] += 1;
  // { dg-loop plain,cxx "trip_count == 601" }
  // { dg-loop given "trip_count == 15" }
  for (int i = 0; i < m; i++)
    a[i] *= 3;
#pragma perfmodel size(n = 1e3)
  // { dg-loop plain,cxx "trip_count == 1000" }
  for (int i = 0; i < n; i++)
    a[i] -= 2;
  // { dg-loop plain,cxx,given "trip_count == 50" }
  for (int i = 0; i < everywhere; i++)
    a[i] /= 7;
}

void quiet(int m, double *a, int wanted) {
  if (wanted)
#pragma perfmodel ignore
    for (int j = 0; j < m; j++)
      // { dg-loop plain,cxx,given "bound == 'memory' and origin['m'] == 'assumed'" }
      for (int i = 0; i < m; i++)
        a[j * m + i] += 1;
  // { dg-warning plain,cxx,given "memory-bound" }
  for (long i = 0; i < 100000000; i++)
    a[i] *= 3;
}

#ifdef BAD
// { dg-error bad "perfmodel size.: expected .* for n, .* found .k.1.; k is not given" }
#pragma perfmodel size(n = k + 1)
#endif
