// A size decides the branches that test it, and nested branches keep apart.
// { dg-options guessed "-O2 -fno-thread-jumps -Pwarn=none -Pmachine=sandybridge -Psize=n=1000" }
// { dg-options off "-O2 -Pwarn=none -Pmachine=sandybridge -Psize=n=1000 -Psize=tally=0 -Psize=branch@flags.c:31=1 -Psize=k=10" }
// { dg-options on "-O2 -Pwarn=none -Pmachine=sandybridge -Psize=n=1000 -Psize=tally=1 -Psize=branch@flags.c:31=0 -Psize=k=90" }
// { dg-options off3 "-O3 -fno-tree-vectorize -Pwarn=none -Pmachine=sandybridge -Psize=n=1000 -Psize=tally=0" }
// { dg-options on3 "-O3 -fno-tree-vectorize -Pwarn=none -Pmachine=sandybridge -Psize=n=1000 -Psize=tally=1" }
// { dg-require * "x86-64" }
void record(double);

void reported(int n, int tally, double *a) {
  // With jump threading, GCC 16 makes a loop for each way, and the guess picks the one
  // without the call.
  // { dg-loop guessed,on,on3 "status == 'partial'" }
  // { dg-loop off,off3 "status == 'modelled' and 'guessed branch' not in confidence_reasons" }
  for (int i = 0; i < n; i++) {
    a[i] *= 2;
    if (tally)
      record(a[i]);
  }
}

// Sandy Bridge divides in 22 cycles at most. The compiler thinks both arms equally likely.
void either(int n, double *restrict a, double *restrict b, const double *c) {
  // { dg-loop off "cycles_per_iteration > 15" }
  // { dg-loop guessed "7 < cycles_per_iteration < 15" }
  // { dg-loop on "cycles_per_iteration < 5" }
  for (int i = 0; i < n; i++)
    if (c[i] < a[i])
      b[i] = c[i];
    else
      a[i] = 1 / c[i];
}

// One iteration in a thousand divides.
void edge(int n, double *restrict a, const double *c) {
  // { dg-loop guessed "cycles_per_iteration < 5 and 'guessed branch' not in confidence_reasons" }
  for (int i = 0; i < n; i++)
    if (i == 0 || i == n - 1)
      a[i] = 1 / c[i];
    else
      a[i] = c[i];
}

// Three quarters do.
void most(int n, double *restrict a, const double *c) {
  // { dg-loop guessed "13 < cycles_per_iteration < 18" }
  for (int i = 0; i < n; i++)
    if (i % 4)
      a[i] = 1 / c[i];
}

// Nearly all do.
void safe(int n, double *restrict a, const double *c) {
  // { dg-loop guessed "cycles_per_iteration > 17 and 'guessed branch' in confidence_reasons" }
  for (int i = 0; i < n; i++) {
    double x = c[i];
    if (x > 0)
      a[i] = 1 / x;
  }
}

// K in a hundred do, and k is in no trip count or address.
void some(int n, int k, double *restrict a, const double *c) {
  // { dg-loop guessed "'guessed branch' in confidence_reasons" }
  // { dg-loop off "cycles_per_iteration < 9 and 'guessed branch' not in confidence_reasons" }
  // { dg-loop on "cycles_per_iteration > 17 and 'guessed branch' not in confidence_reasons" }
  for (int i = 0; i < n; i++)
    if (i % 100 < k)
      a[i] = 1 / c[i];
}
