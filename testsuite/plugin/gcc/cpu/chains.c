// Chains through memory and calls, and a sibling thread.  On a Zen 5 an addition of reals takes 2
// cycles, a multiplication 3, forwarding 9, and exp 34 from argument to result.
// { dg-options near "-O2 -Pmachine=znver5 -Pwarn=none -Psize=n=1000 -Psize=lag=1 -Psize=m=1024
//   -mstringop-strategy=rep_8byte" }
// { dg-options far "-O2 -Pmachine=znver5 -Pwarn=none -Psize=n=1000 -Psize=lag=50 -Psize=m=1024" }
// { dg-options busy "-O2 -Pmachine=znver5 -Pwarn=none -Psize=n=1000 -Psmt=busy" }
// { dg-require * "x86-64" }
#include <math.h>

void lagged(long n, long lag, double *a) {
  // { dg-loop near "11 <= cycles_per_iteration <= 13" }
  // { dg-loop far "cycles_per_iteration < 2" }
  for (long i = 0; i < n; i++)
    a[i + lag] = a[i] * 3;
}

double through_a_call(int n, double x) {
  // { dg-loop near "34 <= cycles_per_iteration <= 42" }
  for (int i = 0; i < n; i++)
    x = exp(x);
  return x;
}

double beside_a_call(int n, const double *a) {
  double s = 0;
  // The sum is spilled around the call, but does not wait for it.
  // { dg-loop near "11 <= cycles_per_iteration <= 15" }
  for (int i = 0; i < n; i++)
    s += exp(a[i]);
  return s;
}

double product(int n, double x) {
  // Each thread has a chain of its own.
  // { dg-loop near,busy "round(cycles_per_iteration) == 3" }
  for (int i = 0; i < n; i++)
    x *= 1.5;
  return x;
}

void quotients(int n, double *a) {
  // The threads share the divider, which takes a quotient every 4 cycles.
  // { dg-loop near "round(cycles_per_iteration * iterations_per_pass) == 4" }
  // { dg-loop busy "round(cycles_per_iteration * iterations_per_pass) == 8" }
  for (int i = 0; i < n; i++)
    a[i] = 3 / a[i];
}

void halves(long n, long m, double *restrict out, const double *x) {
  for (long i = 0; i < n; i++) {
    double s = 0;
    // { dg-loop near "trip_count == 11 and 'loop-exit' not in penalty" }
    for (long step = m; step > 0; step >>= 1)
      s += x[i + step];
    out[i] = s;
  }
}

long double horner(int n, const double *c, long double x) {
  long double s = 0;
  // The x87 unit takes 6 cycles for each of the two.
  // { dg-loop near "12 <= cycles_per_iteration <= 13" }
  for (int i = 0; i < n; i++)
    s = s * x + c[i];
  return s;
}

void records(long n, double a[][40], const double *first) {
  // A string instruction takes 13.5 cycles to start.
  // { dg-loop near "status == 'modelled' and ecm.t_ol >= 13.5" }
  for (long i = 0; i < n; i++) {
    __builtin_memset(a[i], 0, sizeof a[i]);
    a[i][0] = first[i];
  }
}
