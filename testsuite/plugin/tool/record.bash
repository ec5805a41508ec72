# shellcheck shell=bash
# What the tests of perfmodel record share.

# builds SOURCE...: the ordinary program app, and the one that counts.
builds() {
  compile "$P-machine=sandybridge" "$@" -o app
  compile "$P-record" "$@" -o counting
}

# records FILE N...: a run at each n.
records() {
  local n
  for n in "${@:2}"; do
    perfmodel record -o "$1" --at "n=$n" -- ./counting "$n" >/dev/null 2>&1
  done
}

# A run at n has m = 100 n rows of 1, 3, 5 and 7 elements in turn, and takes n steps.  The `n` of
# the loops is m.
solver() {
  cat >main.c <<'END'
#include <stdlib.h>
void rows(long m, const int *start, const double *v, double *y), cold(long n, double *a, double *b);
double relax(long n, double *a);
int main(int argc, char **argv) {
  long size = atol(argv[1]), m = 100 * size;
  int *start = calloc(m + 1, sizeof *start);
  double *v = calloc(4 * m, 8), *y = calloc(m + 1, 8);
  for (long i = 0; i < m; i++) start[i + 1] = start[i] + 1 + i % 4 * 2;
  cold(m, v, y);
  y[0] = size;
  do rows(m, start, v, y + 1);
  while (relax(m, y) > 0.5);
  return 0;
}
END
  cat >loops.c <<'END'
void rows(long m, const int *start, const double *v, double *y) {
  for (long i = 0; i < m; i++)
    for (int k = start[i]; k < start[i + 1]; k++) y[i] += v[k];
}
double relax(long n, double *a) {
  for (long i = 1; i <= n; i++) a[i] *= 0.5;
  return a[0] -= 1;
}
void cold(long n, double *a, double *b) {
  for (long i = 0; i < n; i++) a[i] += b[i];
}
END
  builds main.c loops.c
}

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  solver
  records one.yaml 32
  records app.yaml 16 32 64
}

setup() {
  cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/* .
}

# predicted FILTER ARGUMENT...: applies a jq filter to the prediction of app.
predicted() {
  perfmodel program app --format json "${@:2}" | jq -c "$1"
}

# iterations FILE:LINE ARGUMENT...
iterations() {
  predicted "[.loops[] | select(\"\(.file):\(.line)\" == \"$1\").iterations] | add" "${@:2}"
}

# calls FUNCTION ARGUMENT...
calls() {
  predicted "[.functions[] | select(.name == \"$1\").calls] | add // 0" "${@:2}"
}

# near FOUND EXPECTED [TOLERANCE]
near() {
  echo "found $1, expected $2"
  jq -en "($1) / ($2) - 1 | fabs <= ${3:-0.001}" >/dev/null
}
