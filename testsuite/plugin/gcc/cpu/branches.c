// A branch is missed as often as it goes its rarer way at random.  A miss takes 26.5 cycles here,
// and the time until the test is known.
// { dg-options unknown "-O2 -Pmachine=znver5 -Pwarn=none -Psize=n=1000" }
// { dg-options half "-O2 -Pmachine=znver5 -Pwarn=none -Psize=n=1000 -Psize=branch@branches.c:23=0.5" }
// { dg-options random "-O2 -Pmachine=znver5 -Pwarn=none -Psize=n=1000
//   -Psize=branch@branches.c:23=0.5 -Psize=pattern@branches.c:23=random" }
// { dg-options seldom "-O2 -Pmachine=znver5 -Pwarn=none -Psize=n=1000
//   -Psize=branch@branches.c:23=0.1 -Psize=pattern@branches.c:23=random" }
// { dg-options regular "-O2 -Pmachine=znver5 -Pwarn=none -Psize=n=1000 -Pstart=warm
//   -Psize=branch@branches.c:23=0.5 -Psize=pattern@branches.c:23=regular" }
// { dg-require * "x86-64" }

long filter(long n, const double *a, double *out) {
  long kept = 0;
  // Reals are taken to be smooth, and their share alone does not tell.
  // { dg-loop unknown,half "'mispredicted-branches' not in penalty and range[1] > 26.5 / 2" }
  // { dg-loop random "26.5 / 2 <= penalty['mispredicted-branches'] < 26.5" }
  // { dg-loop seldom "26.5 / 10 <= penalty['mispredicted-branches'] < 26.5 / 5" }
  // { dg-loop regular "'mispredicted-branches' not in penalty and range[1] < 26.5 / 5" }
  for (long i = 0; i < n; i++)
    if (a[i] > 1)
      // This is line 23.
      out[kept++] = a[i];
  return kept;
}

void complain(double);

void checked(long n, double *a) {
  // A lower bound leaves out what may never run: a division takes 4 cycles.
  // { dg-loop unknown "status == 'partial' and cycles_per_iteration < 4" }
  for (long i = 0; i < n; i++)
    if (a[i] > 1)
      complain(1 / a[i] + 2 / (a[i] + 1) + 3 / (a[i] + 2) + 4 / (a[i] + 3));
}
