/* Nests of many shapes.  The interpreter test runs each as compiled and from its stored facts, on
   the same data, so all have the signature that nests.h gives. */
#include "nests.h"

double table[NEST_N][NEST_N];

NEST(triad) {
  for (int i = 0; i < n; i++)
    a[i] = b[i] + s * c[i];
}

NEST(reversed) {
  for (int i = n - 1; i >= 0; i--)
    a[i] = b[n - 1 - i] / (1 + c[i]);
}

NEST(strided) {
  for (int i = 1; i < n * m; i += 3)
    a[i] -= b[i - 1];
}

NEST(linearised) {
  for (int j = 1; j < m - 1; j++)
    for (int i = 1; i < n - 1; i++)
      a[j * n + i] =
          s * (b[j * n + i - 1] + b[j * n + i + 1] + b[(j - 1) * n + i] + b[(j + 1) * n + i]);
}

NEST(variable_length) {
  double(*out)[n] = (double(*)[n])a;
  double(*in)[m] = (double(*)[m])b;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[j][i] = in[i][j];
}

NEST(pointer_walk) {
  const double *from = b;
  for (int j = 0; j < m; j++)
    for (double *end = a + n; a != end;)
      *a++ = *from++ * s;
}

NEST(structs) {
  struct particle {
    double x, v;
    float mass;
    int kind;
  } *particles = (struct particle *)a;
  for (int i = 0; i < n; i++) {
    particles[i].x += s * particles[i].v;
    particles[i].mass = (float)b[i] * 0.3F;
    particles[i].kind = i % 3;
  }
}

NEST(rows_of_pointers) {
  for (int j = 1; j < m; j++)
    for (int i = 0; i < n; i++)
      rows[j][i] += rows[j - 1][i];
}

NEST(imperfect) {
  for (int j = 0; j < m; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++)
      sum += b[j * n + i] * c[i];
    a[j] = sum;
  }
}

NEST(triangular) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i <= j; i++)
      a[j] += b[j * n + i] * c[i];
}

NEST(packed) {
  int at = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i <= j; i++)
      a[at++] = c[i] * c[j];
}

NEST(product) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        a[i * m + j] += b[i * n + k] * c[k * m + j];
}

NEST(branches) {
  for (int i = 0; i < n * m; i++)
    if (b[i] > 1.5 && c[i] < 1.7)
      a[i] = b[i] * c[i];
    else if (b[i] < 1.2)
      a[i] = -b[i];
}

NEST(cases) {
  for (int i = 0; i < n * m; i++)
    switch (index[i] % 7) {
    case 0:
      a[i] = b[i] + 1;
      break;
    case 1:
    case 2:
      a[i] = c[i] * 2;
      break;
    case 5:
      continue;
    default:
      a[i] = s;
    }
}

NEST(gather) {
  for (int i = 0; i < n * m; i++)
    a[index[i]] += b[index[i] / 2];
}

NEST(recurrence) {
  double last = 1;
  double before = 0;
  for (int i = 0; i < n; i++) {
    double next = last * b[i] + before;
    before = last;
    a[i] = last = next;
  }
}

NEST(swapping) {
  for (int step = 0; step < m; step++) {
    for (int i = 1; i < n - 1; i++)
      a[i] = (b[i - 1] + b[i + 1]) / 2;
    double *other = a;
    a = b;
    b = other;
  }
}

NEST(early_exit) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      if (b[j * n + i] > 1.9)
        break;
      if (j > 2 && c[j * n + i] > 1.95)
        return;
      a[j * n + i] = i;
    }
}

NEST(tiled) {
  for (int start = 0; start < n * m; start += 16)
    for (int i = start; i < (start + 16 < n * m ? start + 16 : n * m); i++)
      a[i] = __builtin_sqrt(b[i]) + __builtin_fabs(c[i] - 1.5);
}

NEST(compress) {
  int kept = 0;
  int i = 0;
  do {
    if (b[i] > 1.5)
      a[kept++] = b[i];
  } while (++i < n * m);
}

NEST(integers) {
  unsigned hash = 1;
  for (unsigned i = 0; i < (unsigned)n; i++) {
    hash = (hash * 2654435761U) ^ (hash >> 7) ^ (unsigned char)(index[i] * 37);
    index[i] = (short)hash / 3;
  }
}

NEST(siblings) {
  for (int j = 0; j < m; j++) {
    double largest = 0;
    for (int i = 0; i < n; i++)
      largest = b[j * n + i] > largest ? b[j * n + i] : largest;
    if (largest > 1.93)
      for (int i = 0; i < n; i++)
        a[j * n + i] = b[j * n + i] / largest;
  }
}

NEST(global_array) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[j] += table[j][i] = b[i] * c[(i + j) % n];
}

NEST(small_inner) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++)
      a[3 * i + k] = b[i] * c[k];
}
