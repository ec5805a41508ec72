// Ranges go by the kind of loop and by what is unknown.  High confidence means a narrow one.
// { dg-options warm "-O2 -Pmachine=haswell -Pwarn=none -Psize=n=1000 -Pstart=warm
//   -ffp-int-builtin-inexact" }
// { dg-options unsaid "-O2 -Pmachine=haswell -Pwarn=none -Psize=n=1000" }
// { dg-options generic "-O2 -Pwarn=none -Psize=n=1000 -Pstart=warm" }
// { dg-require * "x86-64" }
// { dg-loops * "all(0.75 <= end / loop.cycles_per_iteration <= 1.25 for loop in loops
//   for end in loop.range if loop.confidence == 'high')" }
// { dg-loops generic "all(loop.estimated_machine and loop.confidence != 'high' for loop in loops)" }
#include <math.h>

double chain(int n, double x) {
  // { dg-loop warm,unsaid "kind == 'chain' and not estimated_machine" }
  for (int i = 0; i < n; i++)
    x = x * x + 3;
  return x;
}

void stream(int n, double *a) {
  // From memory, 8 bytes take over a cycle.
  // { dg-loop unsaid "'unknown cache contents' in confidence_reasons" }
  // { dg-loop warm "'unknown cache contents' not in confidence_reasons" }
  for (int i = 0; i < n; i++)
    a[i] *= 3;
}

void columns(int n, double a[][1001]) {
  for (int j = 0; j < n; j++)
    // { dg-loop warm "kind == 'scattered misses' and range[1] > 1.5 * cycles_per_iteration" }
    for (int i = 0; i < n; i++)
      a[i][j] *= 3;
}

void sines(int n, double *a) {
  // A large argument takes over 100 cycles to reduce.
  // { dg-loop warm "cycles_per_iteration < 50 and range[1] > 100" }
  for (int i = 0; i < n; i++)
    a[i] = sin(a[i]);
}

void floors(int n, double *a) {
  // Without SSE4.1, floor is a dozen instructions that a large argument skips.
  // { dg-loop warm "'guessed branch' in confidence_reasons and confidence != 'high'" }
  for (int i = 0; i < n; i++)
    a[i] = floor(a[i]);
}

void swap_triangles(int n, int a[][1040]) {
  for (int i = 0; i < n; i++)
    // A column has 500 pages, and the first TLB 64.
    // { dg-loop warm "kind == 'scattered misses'" }
    for (int j = 0; j < i; j++) {
      int kept = a[i][j];
      a[i][j] = a[j][i];
      a[j][i] = kept;
    }
}

void few_each(int n, double *a, const double *b) {
  // { dg-loop warm "kind == 'short rows' and confidence != 'high'" }
  for (int i = 0; i < n; i++)
    // { dg-loop warm "kind == 'tiny inner loop'" }
    for (int j = 0; j < n / 125; j++)
      a[j] += b[i];
}
