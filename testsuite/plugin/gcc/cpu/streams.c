// A stream is what the hardware sees.  Memory takes 125 ns, or 325 cycles, on this machine.
// { dg-options plain "-O2 -Pmachine=znver5 -Pwarn=none -Psize=n=2e7 -Psize=few=4
//   -Psize=trips@streams.c:39=2e7" }
// { dg-options local "-O2 -Pmachine=znver5 -Pwarn=none -Psize=n=2e7 -Psize=few=4
//   -Psize=trips@streams.c:39=2e7 -Psize=locality@at=local" }
// { dg-require * "x86-64" }

void few_rows(long n, long few, double *restrict sum, const double *a) {
  for (long i = 0; i < n; i++) {
    double s = 0;
    // { dg-loop plain "'no-prefetch' not in penalty and round(volumes[-1]) == 8" }
    for (long r = 0; r < few; r++)
      s += a[r * n + i];
    sum[i] = s;
  }
}

unsigned checksum(long n, const unsigned char *text, const unsigned *table) {
  unsigned sum = 0;
  // { dg-loop plain "cycles_per_iteration < 10 and round(volumes[0]) == 1" }
  for (long i = 0; i < n; i++)
    sum = table[(sum ^ text[i]) & 255] ^ sum >> 8;
  return sum;
}

void by_bytes(long n, int *restrict out, const unsigned char *codes, const int *table) {
  // { dg-loop plain "'indirect access' not in confidence_reasons and round(volumes[0]) == 9" }
  for (long i = 0; i < n; i++)
    out[i] = table[codes[i]];
}

struct node {
  struct node *next;
  double value;
};
double list(const struct node *at) {
  double s = 0;
  // { dg-loop plain "cycles_per_iteration > 300" }  { dg-loop local "cycles_per_iteration < 10" }
  for (; at; at = at->next)
    s += at->value;
  return s;
}

void short_runs(long n, double *restrict to, const double *from) {
  for (long j = 0; j < n / 100; j++)
    // { dg-loop plain "penalty['short-runs'] > 0" }
    for (long i = 0; i < 100; i++)
      to[j * 1000 + i] = from[j * 1000 + i] * 3;
}

void mixed(long n, double *restrict to, const double *from) {
  for (long j = 1; j < n / 4000; j++)
    // Two of the three rows come from L2.
    // { dg-loop plain "penalty['mixed-streams'] > 0" }
    for (long i = 0; i < 4000; i++)
      to[j * 4000 + i] = from[j * 4000 + i - 4000] + from[j * 4000 + i] + from[j * 4000 + i + 4000];
}
