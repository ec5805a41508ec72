#!/usr/bin/env bats
# keep-allocation and huge-pages: where they are given, what they say, and what they gain.

load ../../common

PAIRS=$ROOT/testsuite/models/advice/pairs

# A page takes 1 us to come and go.
setup() {
  cd "$BATS_TEST_TMPDIR" || return
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || skip "needs x86-64"
  printf '%s\n' 'format: 1' 'inherits: znver3' 'name: paged' \
    'system: {page_fault: 0.9 us, page_release: 0.1 us}' >paged.yaml
}

# advice ID FILTER [OPTION...]: applies a jq filter to the pieces of that kind for p.o.
advice() {
  perfmodel program --format json --machine paged.yaml "${@:3}" p.o |
    jq -r ".seconds as \$seconds | [.advice[] | select(.id == \"$1\")] | $2"
}

# steps BODY [DECLARATIONS]: compiles a program whose 20 steps do BODY with the 40 MB of u.
steps() {
  cat >p.c <<EOF
#include <stdlib.h>
#include <sys/mman.h>
enum { N = 5000000 };
__attribute__((noinline)) void f(double *a, const double *b, int n) { for (int i = 0; i < n; i++) a[i] = b[i] + 1; }
${2:-}
int main(void) {
  double *u = calloc(N, 8);
  for (int t = 0; t < 20; t++) {
    $1
  }
  return u[1] > 0;
}
EOF
  compile -c p.c
}

fortran() {
  "$GCC" -x f95 -c /dev/null -o /dev/null 2>/dev/null || skip "needs Fortran"
  compile -c "$1" -o p.o
}

@test "a kept block gains the faults of all steps but one" {
  steps 'double *w = malloc(8L * N); f(w, u, N); f(u, w, N); free(w);'
  [ "$(advice keep-allocation '.[] | "\(.line) \(.text)"')" = \
    "9 allocate w once, before the loop at line 8, at the largest size, and free it after it" ]
  # 19 times 9,766 pages.
  [ "$(advice keep-allocation "\$seconds * (1 - 1 / .[0].program_speedup) / 0.18555 | . > 0.98 and . < 1.02")" = true ]
  [ "$(advice keep-allocation length --no-advice keep-allocation)" -eq 0 ]
}

@test "the blocks of one function are one piece, whatever wraps the allocator" {
  steps 'step(u);' '__attribute__((noinline)) void *get(long n) { return malloc(n); }
void step(double *u) { double *v = malloc(8L * N), *w = get(8L * N); f(v, u, N); f(w, v, N); f(u, w, N); free(v); free(w); }'
  [[ $(advice keep-allocation '.[] | "\(.function) \(.text)"') == "step allocate v and the block of line 6 once"* ]]
  [ "$(advice keep-allocation length)" -eq 1 ]
}

@test "a block within a parallel region is kept for each thread" {
  steps '_Pragma("omp parallel") { double *w = malloc(8L * N); f(w, u, N); f(w, w, N); free(w); }'
  compile -fopenmp -c p.c
  [[ $(advice keep-allocation '.[].text' --cores 2) == "allocate w once for each thread,"* ]]
}

@test "the loop that repeats the most is named, not the first that calls" {
  steps 'if (!t) u[0] = 1; thrice(u);' '__attribute__((noinline)) void thrice(double *u) {
  for (int k = 0; k < 3; k++) { double *w = malloc(8L * N); f(w, u, N); f(u, w, N); free(w); } }'
  sed -i 's/calloc(N, 8);/& thrice(u);/' p.c
  compile -c p.c
  [[ $(advice keep-allocation '.[].text') == *"before the loop at line 9,"* ]]
}

@test "what calloc gave is cleared, and is not kept if little of it is used" {
  steps 'double *w = calloc(N, 8); f(w, u, N); f(u, w, N); free(w);'
  [[ $(advice keep-allocation '.[].text') == *"; clear w where calloc is now" ]]
  steps 'double *w = calloc(N, 8); f(w, u, 100); f(u, w, 100); f(u, u, N); free(w);'
  [ "$(advice keep-allocation length)" -eq 0 ]
}

@test "a way past the free is a condition, and one for a null pointer is none" {
  body='double *w = malloc(8L * N); if (!w) return; f(w, u, N); f(u, w, N); LEAVE free(w);'
  steps 'step(u, t);' "double *kept; __attribute__((noipa)) void step(double *u, int t) { ${body/LEAVE/} }"
  [[ $(advice keep-allocation '.[].text') == *"after it" ]]
  steps 'step(u, t);' "double *kept; __attribute__((noipa)) void step(double *u, int t) {
${body/LEAVE/"if (t > 50) { kept = w; return; }"} }"
  [[ $(advice keep-allocation '.[].text') == *", if no iteration leaves w to a later one" ]]
}

@test "nothing is kept that outlives its step, grows, is mapped, recurs or has no faults" {
  for body in 'double *w = malloc(8L * N); f(w, u, N); free(u); u = w;' \
    'double *w = realloc(malloc(8L * N), 9L * N); f(w, u, N); f(u, w, N); free(w);' \
    'double *w = mmap(0, 8L * N, 3, 34, -1, 0); f(w, u, N); f(u, w, N); munmap(w, 8L * N);' \
    'down(u, 2);' \
    'double *w = malloc(80000); f(w, u, 10000); f(u, w, 10000); f(u, u, N); free(w);'; do
    steps "$body" 'void down(double *u, int k) { double *w = malloc(8L * N); f(w, u, N); if (k) down(w, k - 1); f(u, w, N); free(w); }'
    echo "$body"
    [ "$(advice keep-allocation length)" -eq 0 ]
  done
}

@test "vectors are named, and filled again" {
  compile -c "$PAIRS/keep-allocation.vectors/before.cc" -o p.o
  [[ $(advice keep-allocation '.[].text') == "allocate flux, right and left once"*"as with assign"* ]]
  compile -c "$PAIRS/keep-allocation.vectors/after.cc" -o p.o
  [ "$(advice keep-allocation length)" -eq 0 ]
}

@test "Fortran's automatic arrays and temporaries each get their own rewrite" {
  fortran "$PAIRS/keep-allocation.automatic/before.f90"
  [[ $(advice keep-allocation '.[].text') == "allocate slope and flux once, before the loop at line 28,"* ]]
  fortran "$PAIRS/keep-allocation.section/before.f90"
  [[ $(advice keep-allocation '.[].text') == *"line 15, assign to a second array like a "* ]]
  sed 's/a(2:n - 1) = .*/a(2:n \/ 8 * 7) = a(1:n \/ 8 * 7 - 1) + a(3:n \/ 8 * 7 + 1)/' \
    "$PAIRS/keep-allocation.section/before.f90" >part.f90
  fortran part.f90
  [[ $(advice keep-allocation '.[].text') == "put what gfortran keeps in a temporary at line 15 "* ]]
  printf '%s\n' 'real(8), pointer :: a(:), b(:)' 'allocate (a(5000000), b(5000000))' 'b = 1' \
    'do i = 1, 20' 'a = b * i' 'b(1) = a(2)' 'end do' 'print *, a(1)' 'end' >pointers.f90
  fortran pointers.f90
  [[ $(advice keep-allocation '.[].text') == *"DO loop at line 5,"*"if the right side does not read a" ]]
}

@test "huge pages are for the heap, and not where programs have them already" {
  compile -c "$ROOT/examples/advice/huge-pages/before.c" -o p.o
  [[ $(advice huge-pages '.[].text') == *GLIBC_TUNABLES=glibc.malloc.hugetlb=1* ]]
  [ "$(advice huge-pages length --no-advice huge-pages)" -eq 0 ]
  echo 'double a[9000000]; int main(void) { for (int i = 0; i < 9000000; i++) a[i] = i; }' >fixed.c
  compile -c fixed.c -o p.o
  [ "$(advice huge-pages length)" -eq 0 ]
  compile -c "$ROOT/examples/advice/huge-pages/before.c" -o p.o
  sed -i 's/{/{huge_page: 2 MiB, /' paged.yaml
  [ "$(advice huge-pages length)" -eq 0 ]
}

@test "a walk over more pages than the TLB holds gets huge ones, and a stream does not" {
  echo 'tlb: {page: 4 KiB, entries: 64, second_entries: 2048, second_time: 7 cy, walk_time: 30 cy}' >>paged.yaml
  walk='double s = 0; for (int j = 0; j < 520; j++) for (int i = 0; i < 12000; i++) s += a'
  cat >p.c <<EOF
double columns(double (*a)[520]) { ${walk}[i][j]; return s; }
double rows(double (*a)[12000]) { ${walk}[j][i]; return s; }
double a[12000][520];
double fixed(void) { ${walk}[i][j]; return s; }
EOF
  compile -c p.c
  huge='[.[] | select(any(.advice[]?; .id == "huge-pages")) | .function + ": " + (.advice[] | select(.id == "huge-pages").text[:24])]'
  [ "$(loops "$huge" --machine paged.yaml p.o)" = \
    '["columns: put a on huge pages (run","fixed: allocate a on the heap, "]' ]
  sed -i 's/system: {/&huge_page: 2 MiB, /' paged.yaml
  [ "$(loops "$huge" --machine paged.yaml p.o)" = '[]' ]
}
