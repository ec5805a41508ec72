#!/usr/bin/env bats
# perfmodel gpu --emit.  make validate-gpu checks many more stencils, and asks nvcc.

load ../../common

compares() {
  echo 'int main() {}' >probe.cc
  if ! { "$GCC" -fsanitize=address probe.cc -lstdc++ -o probe && ASAN_OPTIONS=detect_leaks=0 ./probe; }; then
    skip "needs g++ and AddressSanitizer"
  fi
  GCC=$GCC BUILD=$BUILD python3 -B "$ROOT/testsuite/validation/gpu/gpu_emit.py" --no-nvcc "$@"
}

@test "the CUDA of plain nests, the examples and OpenMP loops equals the original" {
  compares --cases 0 --files "$ROOT"/testsuite/models/codegen/cuda/loops/{nests,examples,directives}.c
}

@test "the CUDA of stencils in many forms, and of random ones, equals the original" {
  compares --cases 10 --files "$ROOT"/testsuite/models/codegen/cuda/loops/forms.c
}

@test "the CUDA of C++ and Fortran equals the original" {
  compile -x f95 -fsyntax-only /dev/null || skip "needs gfortran"
  compares --cases 0 --files "$ROOT"/testsuite/models/codegen/cuda/loops/languages.cc
}

@test "the CUDA gives back what a loop leaves behind, and is right on edge inputs" {
  compile -x f95 -fsyntax-only /dev/null || skip "needs gfortran"
  compares --cases 0 --files "$ROOT"/testsuite/models/codegen/cuda/loops/{edges,pieces}.c
}

@test "what only looks like a reduction, or is only declared fit for vectors, gets no CUDA" {
  cat >f.c <<'C'
void edges(int n, const int *restrict p, const int *restrict q, double *restrict w) {
  for (int i = 0; i < n; i++) {
    double x = w[p[i]], y = w[q[i]];
    w[p[i]] = x + 1;
    w[q[i]] = y + 1;
  }
}
double restart(int n, const double *a) {
  double m = 0;
  for (int i = 0; i < n; i++) m = m > a[i] ? m : a[i];
  return m;
}
int mixed(int n, const unsigned *a) {
  int m = 0;
  for (int i = 0; i < n; i++) m = a[i] > (unsigned)m ? a[i] : m;
  return m;
}
void lanes(int n, int k, double *a) {
#pragma omp simd safelen(8)
  for (int i = k; i < n; i++) a[i] = a[i - k] + 1;
}
C
  compile -fopenmp -c f.c
  for name in edges restart mixed lanes; do
    run -1 --separate-stderr perfmodel gpu f.o $name --gpu a100 --quick --emit f.cu
    [[ ${stderr-} == *"cannot write CUDA"* ]]
  done
}

@test "a Fortran counter whose last step a directive hides gets no CUDA" {
  compile -x f95 -fsyntax-only /dev/null || skip "needs gfortran"
  cat >f.f90 <<'F'
subroutine f(n, a, last)
  real a(n)
  !$omp parallel do lastprivate(i)
  do i = 1, n, 3
    a(i) = 0
  end do
  last = i
end
F
  compile -fopenmp -c f.f90
  run -1 --separate-stderr perfmodel gpu f.o f --gpu a100 --quick --emit f.cu
  [[ ${stderr-} == *"last value of i"* ]]
}

@test "a lastprivate value that GCC has taken out of the loop is not silently lost" {
  cat >f.c <<'C'
int f(int n, int r, double *a) {
  int last = -1;
#pragma omp parallel for lastprivate(last)
  for (int i = 0; i < n; i++) a[i] = 0, last = r;
  return last;
}
C
  compile -fopenmp -c f.c
  run -1 --separate-stderr perfmodel gpu f.o f --gpu a100 --quick --emit f.cu
  [[ ${stderr-} == *"hides a last value"* ]]
}

@test "a loop's result does not take the name of another loop's variable" {
  cat >f.c <<'C'
void between(void);
double f(int n, const double *x, const double *y) {
  double u = 0, s = 0;
  for (int i = 0; i < n; i++)
    u += x[i];
  between();
  for (int i = 0; i < n; i++)
    s += y[i];
  double t = s;
  return u * t;
}
C
  compile -c f.c
  perfmodel gpu f.o f --gpu a100 --quick --emit f.cu
  grep -F 'f_line_4_gpu(int n, const double *x, double *final_u);' f.cu
  grep -F 'f_line_7_gpu(int n, const double *y, double *final_s);' f.cu
}

@test "no name can be more than a name in the CUDA" {
  compile -x c++ -fsyntax-only /dev/null || skip "needs g++"
  cat >odd.c <<'C'
#line 1 "a\"b\n#error \xff*/ $1 @2a %n \\"
void new(int class, float *threadIdx, float *é$1, float *memory, float tx) {
  for (int part = 0; part < class; part++)
    threadIdx[part] = é$1[part] * memory[part] + tx;
}
C
  compile -c odd.c
  perfmodel gpu odd.o new --gpu a100 --quick --emit odd.cu
  run ! env LC_ALL=C grep -q '[^ -~]' odd.cu
  "$GCC" -x c++ -fsyntax-only -Wall -Werror odd.cu
}

@test "a loop that cannot be written is told why, and leaves the file alone" {
  cat >f.c <<'C'
__attribute__((const)) double outside(double);
void calls(int n, double *x) {
  for (int i = 0; i < n; i++)
    x[i] = outside(x[i]);
}
void serial(int n, double *x) {
  for (int i = 1; i < n; i++)
    x[i] *= x[i - 1];
}
C
  compile -c f.c
  echo old >f.cu
  run -1 --separate-stderr perfmodel gpu f.o calls --gpu a100 --quick --emit f.cu
  [[ ${stderr-} == *"line 4 calls outside"* ]]
  run -1 --separate-stderr perfmodel gpu f.o serial --gpu a100 --quick --emit f.cu
  [[ ${stderr-} == *"cannot write CUDA"*"x[i"* ]]
  [ "$(cat f.cu)" = old ]
  compile -c "$ROOT/examples/stencils/poisson.c"
  run -2 perfmodel gpu poisson.o poisson --gpu a100 --quick --emit missing/f.cu
}
