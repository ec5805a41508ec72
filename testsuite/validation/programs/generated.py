"""Writes a C program of any number of functions, whose counts all follow from n and steps.

Function k calls 3k + 1 to 3k + 3, so all of them run, and one later function drawn at random, so
that callees are shared.  The last two thirds are kernels, which call at most a helper.  The sizes
reach them through two structs on the heap, and some callers pass on the coarser one.
"""

import random

FIELDS = 8
HEAD = f"""#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noipa)) /* as if it were in another file */
struct mesh {{ int nx, ny, periodic; double *field[{FIELDS}], sum; struct mesh *coarse; }};
APART int cells(const struct mesh *m) {{ return m->nx * m->ny; }}
APART double limit(double x) {{ return fmin(x, 1e3); }}
APART struct mesh *make_mesh(int n) {{
  struct mesh *m = calloc(1, sizeof *m);
  m->nx = n, m->ny = n / 2, m->periodic = 1, m->coarse = m;
  for (int f = 0; f < {FIELDS}; f++) m->field[f] = calloc(cells(m), sizeof(double));
  return m;
}}
"""
MAIN = """int main(int argc, char **argv) {
  if (argc != 3) return 2;
  int n = atoi(argv[1]), steps = atoi(argv[2]);
  struct mesh *m = make_mesh(n);
  m->coarse = make_mesh(n / 2);
  for (int step = 0; step < steps; step++) f0(m);
  printf("%g\\n", m->sum);
}
"""
# They read a and b, and write c.
KERNELS = (
    "for (int i = 0, end = cells(m); i < end; i++) c[i] = a[i] + WEIGHT * b[i];",
    "for (int j = 1; j < m->ny - 1; j++) for (int i = 1; i < m->nx - 1; i++) "
    "c[j * m->nx + i] = WEIGHT * (a[(j - 1) * m->nx + i] + a[(j + 1) * m->nx + i]);",
    "double s = 0; for (int i = 0; i < m->nx * m->ny; i++) s += a[i] * b[i]; m->sum = limit(s);",
    "for (int j = 0; j < m->ny; j++) c[j * m->nx] = limit(a[j * m->nx + 1]);",
    "if (m->periodic) memmove(c, a + (m->ny - 1) * m->nx, m->nx * sizeof *c);",
    "m->sum = sqrt(fabs(m->sum)) + WEIGHT * a[0];",
)
CALLS = ("f{}(m);", "f{}(m);", "f{}(m->coarse);", "if (m->periodic) f{}(m);",
         "for (int pass = 0; pass < 2; pass++) f{}(m);")


def function(k: int, count: int, draw: random.Random) -> str:
    callees = list(range(3 * k + 1, min(3 * k + 4, count)))
    if callees:
        callees.append(draw.randrange(callees[0], count))
        body = "\n".join(draw.choice(CALLS).format(callee) for callee in callees)
    else:
        body = ("double *a = m->field[{}], *b = m->field[{}], *c = m->field[{}];\n".format(
            *draw.sample(range(FIELDS), 3)) + draw.choice(KERNELS).replace("WEIGHT", f"0.{k}1"))
    return f"APART void f{k}(struct mesh *m) {{\n{body}\n}}\n"


def program(count: int) -> str:
    draw = random.Random(count)
    return HEAD + "".join(function(k, count, draw) for k in reversed(range(count))) + MAIN
