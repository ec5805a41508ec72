#!/usr/bin/env bats
# A counting build does what the program does, and leaves exact counts, however it is built and run.

load ../../../common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  # A call of work(n) makes n iterations of the loop in line 3.
  cat >work.c <<'END'
static _Thread_local volatile int sink;
__attribute__((noipa)) void work(int n) {
  for (int i = 0; i < n; i++) sink = i;
}
END
  cat >main.c <<'END'
void work(int);
int main(void) { for (int n = 0; n < 10; n++) work(n); }
END
}

needs_native() {
  [[ $("$GCC" -dumpmachine) == "$(uname -m)"* ]] || skip 'needs a compiler for this host'
}

counting() {
  compile -fchecking "$P-record" "$@"
}

record() {
  rm -f run.yaml
  perfmodel record -o run.yaml -- "$@"
}

# recorded FUNCTION SITE NAME: prints the number NAME of the first such site in run.yaml.
recorded() {
  sed -n "/^  [^ ]* $1 [0-9a-f]*:/,/^  [^ ]/p" run.yaml | grep -m1 "^    $2" |
    sed -E "s/^ *calls: ([0-9])/all: \1/; s/.*\<$3: ([0-9]+).*/\1/"
}

# worked CALLS ITERATIONS
worked() {
  cat run.yaml
  [ "$(recorded work calls all)" = "$1" ]
  [ "$(recorded work 'loop 3' entries)" = "$1" ]
  [ "$(recorded work 'loop 3' iterations)" = "$2" ]
}

@test "the runtime assembles with any flags, once for each program" {
  dialect=-masm=intel
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || dialect=-mbranch-protection=standard
  counting -c "$dialect" -g -fcompare-debug work.c
  counting -c -O0 -fPIC -ffunction-sections main.c
  "$GCC" work.o main.o -o program
  [ "$(readelf -sW program | grep -c ' pm_runtime_enter$')" = 1 ]
}

@test "counts are the same at all levels of optimisation" {
  needs_native
  for flags in -O0 -Og -Os '-O3 -march=native' -flto '-flto -flto-partition=max' \
    '-fexceptions -fnon-call-exceptions' -fprofile-generate; do
    # shellcheck disable=SC2086
    counting $flags work.c main.c -o program
    record ./program
    worked 10 45
  done
}

@test "counts are the same with all linkers and kinds of executable" {
  needs_native
  counting -c -ffunction-sections work.c main.c
  "$GCC" -c main.c -o plain.o
  for flags in -static -no-pie -s -Wl,--gc-sections -fuse-ld={gold,lld,mold}; do
    # Not every GCC knows every linker.
    "$GCC" "$flags" -shared -xc /dev/null -o empty.so || [[ $flags != -fuse* ]] || continue
    "$GCC" -Wl,--gc-sections "$flags" work.o main.o -o program
    record ./program
    worked 10 45
  done
  "$GCC" work.o plain.o -o program
  record ./program
  worked 10 45
}

@test "outside perfmodel record, a counting program writes nothing" {
  needs_native
  mkdir empty
  counting work.c main.c -o program
  (cd empty && TMPDIR=. HOME=. ../program)
  [ -z "$(ls -A empty)" ]
}

@test "a shared library counts, also with -flto or a version script" {
  needs_native
  echo '{ global: work; local: *; };' >exports
  for flag in -g -flto -Wl,--version-script=exports; do
    counting "$flag" -fPIC -shared work.c -o libwork.so
    counting main.c ./libwork.so -o program
    record ./program
    worked 10 45
  done
}

@test "a library counts each time that it is loaded" {
  needs_native
  cat >load.c <<'END'
#include <dlfcn.h>
int main(void) {
  for (int n = 1; n <= 5; n++) {
    void *library = dlopen("./libwork.so", RTLD_NOW);
    void (*work)(int) = dlsym(library, "work");
    for (int i = 0; i < 100; i++) work(n);
    dlclose(library);
  }
}
END
  counting -fPIC -shared work.c -o libwork.so
  for flag in -g -rdynamic; do
    counting "$flag" load.c -ldl -o program
    record ./program
    worked 500 1500
  done
}

@test "threads that come and go lose no count, and take no more memory" {
  needs_native
  cat >threads.c <<'END'
#include <pthread.h>
#include <stdio.h>
void work(int);
static void *run(void *none) { for (int i = 0; i < 100; i++) work(3); return none; }
static long pages(void) { long n = 0; fscanf(fopen("/proc/self/statm", "r"), "%*d %ld", &n); return n; }
int main(void) {
  long early = 0;
  for (int round = 0; round < 500; round++) {
    pthread_t team[4];
    for (int i = 0; i < 4; i++) pthread_create(&team[i], 0, run, 0);
    for (int i = 0; i < 4; i++) pthread_join(team[i], 0);
    if (round == 10) early = pages();
  }
  return pages() - early > 500; /* a page for each thread would be 2000 */
}
END
  counting -fPIC -shared work.c -o libwork.so
  for others in work.c ./libwork.so '-static work.c'; do
    # shellcheck disable=SC2086
    counting -pthread threads.c $others -o program
    record ./program
    worked 200000 600000
  done
}

@test "OpenMP's loops and tasks are counted for the whole team" {
  needs_native
  cat >team.c <<'END'
void work(int);
int main(void) {
#pragma omp parallel for num_threads(3) schedule(static)
  for (int i = 0; i < 100; i++) work(1);
#pragma omp parallel for num_threads(3) schedule(dynamic, 7)
  for (int i = 0; i < 200; i++) work(2);
#pragma omp parallel num_threads(3)
#pragma omp single
  for (int i = 0; i < 50; i++)
#pragma omp task
    work(3);
}
END
  counting -fopenmp team.c work.c -o program
  OMP_WAIT_POLICY=passive record ./program
  worked 350 650
  [ "$(recorded main._omp_fn.0 loop iterations)" = 100 ]
  [ "$(recorded main._omp_fn.1 loop iterations)" = 200 ]
}

@test "a forked child adds its own counts, however it ends" {
  needs_native
  cat >forks.c <<'END'
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
void work(int);
int main(void) {
  work(1000);
  for (int way = 0; way < 3; way++)
    if (fork() == 0) {
      work(10);
      if (way == 0) exit(0);
      if (way == 1) _exit(0);
      execl("/nowhere", "nowhere", NULL);
      work(100);
      execlp("true", "true", NULL);
    }
  if (vfork() == 0) _exit(0);
  while (wait(0) > 0) continue;
  work(1);
  return system("true");
}
END
  counting forks.c work.c -o program
  record ./program
  worked 6 1131
  [ "$(recorded main calls all)" = 1 ]
}

@test "the ranks of mpirun are merged" {
  needs_native
  needs mpirun
  counting work.c main.c -o program
  # MPICH's launcher dies if the ranks end before it has passed its input to the first.
  # shellcheck disable=SC2016 # for the inner shell
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 record mpirun -np 2 \
    sh -c '[ "$PMI_RANK" != 0 ] || cat; ./program' </dev/null
  grep 'ranks: 2' run.yaml
  worked 20 90
}

@test "an exit deep in loops keeps their counts, and those of handlers and destructors" {
  needs_native
  cat >ends.c <<'END'
#include <stdlib.h>
void work(int);
__attribute__((noipa)) void check(int i, int j) { if (i == 3 && j == 4) exit(0); }
__attribute__((constructor)) static void first(void) { work(1); }
__attribute__((destructor)) static void last(void) { work(20); }
static void handler(void) { work(300); }
int main(void) {
  atexit(handler);
  for (int i = 0; i < 10; i++)
    for (int j = 0; j < 10; j++) check(i, j);
}
END
  counting ends.c work.c -o program
  record ./program
  worked 3 321
  [ "$(recorded check calls all)" = 35 ]
  [ "$(recorded main 'loop 10' entries) $(recorded main 'loop 10' iterations)" = '4 35' ]
}

@test "a process that is killed behind a shell is noticed" {
  needs_native
  cat >dies.c <<'END'
#include <signal.h>
#include <unistd.h>
void work(int);
int main(int argc, char **argv) {
  if (argc == 1 || fork() == 0) work(3), raise(SIGKILL);
  wait(0);
}
END
  counting -std=gnu89 dies.c -c
  counting dies.o work.c -o program
  for arguments in '' child; do
    run -1 record sh -c "./program $arguments; true"
    [[ $output == *'has crashed, was killed'* && ! -e run.yaml ]]
  done
}

@test "jumps of all kinds keep the counts" {
  needs_native
  cat >jumps.c <<'END'
#include <setjmp.h>
void work(int);
static jmp_buf back;
__attribute__((noipa)) void leap(int i) { if (i == 5) longjmp(back, 1); }
__attribute__((noipa)) void again(void) {
  if (!setjmp(back))
    for (int i = 0; i < 10; i++) work(1), leap(i);
}
__attribute__((noipa)) void interpret(const char *code) {
  static void *labels[] = {&&end, &&ten, &&hundred};
  goto *labels[*code];
ten: work(10); goto *labels[*++code];
hundred: work(100); goto *labels[*++code];
end:;
}
int main(void) {
  __label__ out;
  __attribute__((noipa)) void nested(int i) { work(1000); if (i) goto out; }
  again();
  interpret("\1\2\1");
  for (int i = 0; i < 10; i++) nested(i);
out: return 0;
}
END
  for level in -O0 -O2; do
    counting "$level" -g -fcompare-debug jumps.c work.c -o program
    record ./program
    worked 11 2126
    [ "$(recorded again loop iterations)" = 6 ]
    [ "$(recorded interpret loop iterations)" = 3 ]
  done
}

@test "exceptions and coroutines keep the counts" {
  needs_native
  cat >throws.cc <<'END'
#include <coroutine>
extern "C" void work(int);
struct guard { ~guard() { work(1); } };
__attribute__((noipa)) void fail(int i) { guard own; if (i % 3 == 2) throw i; }
struct task {
  struct promise_type {
    task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};
task steps(int n) { for (int i = 0; i < n; i++) { work(100); co_await std::suspend_always(); } }
int main() {
  for (int round = 0; round < 4; round++)
    try {
      for (int i = 0; i < 10; i++) fail(i);
    } catch (int) { work(10); }
  for (task own = steps(5); !own.handle.done();) own.handle.resume();
}
END
  counting -c work.c
  for level in -O0 -O2; do
    counting "$level" -std=c++20 throws.cc work.o -lstdc++ -o program
    record ./program
    worked 21 552
    [ "$(recorded main 'loop 19' entries) $(recorded main 'loop 19' iterations)" = '4 12' ]
  done
}

@test "tail calls stay so, and need no stack" {
  needs_native
  cat >tails.c <<'END'
int odd(long n);
__attribute__((noipa)) int even(long n) { return n ? odd(n - 1) : 1; }
__attribute__((noipa)) int odd(long n) { return n ? even(n - 1) : 0; }
int main(void) { return !even(10000000); }
END
  counting tails.c -o program
  record ./program
  [ "$(recorded even calls all) $(recorded odd calls all)" = '5000001 5000000' ]
}

@test "the resolver of an indirect function runs, with what it calls" {
  needs_native
  cat >resolves.c <<'END'
void work(int);
static void chosen(int n) { work(n); }
__attribute__((noipa)) static int choose(void) { return 1; }
static void (*resolve(void))(int) { return choose() ? chosen : 0; }
void indirect(int) __attribute__((ifunc("resolve")));
#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
void cloned(int n) { work(n); }
int main(void) { indirect(3); cloned(4); }
END
  for flag in -O0 -static -flto; do
    counting "$flag" resolves.c work.c -o program
    record ./program
    worked 2 7
  done
}

@test "a signal's handler that counts disturbs no other count" {
  needs_native
  cat >signals.c <<'END'
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
void work(int);
static volatile int ticks;
static void tick(int number) { ticks++; }
int main(void) {
  long calls = 0;
  signal(SIGALRM, tick);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, 0);
  for (; ticks < 2000; calls++) work(2);
  printf("%ld\n", calls);
}
END
  counting signals.c work.c -o program
  calls=$(record ./program)
  worked "$calls" $((2 * calls))
}

@test "a loop whose overlap test fails is counted in its scalar version, and predicted so" {
  needs_native
  cat >overlaps.c <<'END'
#define ADD(name) __attribute__((noipa)) void name(int n, double *x, double *y) { \
  for (int i = 0; i < n; i++) y[i] += 2 * x[i]; }
ADD(shifted)
ADD(apart)
__attribute__((noipa)) void rows(int n, double *x, double *y, double *z, long step) {
  for (int i = 0; i < n; i++) y[2 * i] = x[3 * i] * x[3 * i + 1] + x[3 * i + 2], y[2 * i + 1] = z[i];
}
double a[9000];
int main(void) {
  for (int k = 0; k < 100; k++) shifted(1000, a, a + 1), apart(1000, a, a + 2000), rows(1000, a, a + 8, a + 5000, 2);
}
END
  counting -O3 overlaps.c -o program
  record ./program
  cat run.yaml
  [ "$(recorded shifted loop fallback) $(recorded apart loop fallback)" = '100000 0' ]
  [ "$(recorded rows loop fallback)" = 100000 ]
  compile -O3 overlaps.c -o ordinary
  [ "$(loops 'map(select(.line < 10) | .iterations_per_pass > 1)' ordinary --sizes run.yaml)" = \
    '[false,true,false]' ]
}

# stamp FLAG...: prints that of the function `kernel` in kernel.c.
stamp() {
  counting "$@" kernel.c -o program
  record ./program >/dev/null
  sed -n 's/^  kernel.c:[0-9]* kernel \([0-9a-f]*\):$/\1/p' run.yaml
}

@test "a stamp stays with other flags and lines, and changes with the source" {
  needs_native
  cat >original.c <<'END'
#include <assert.h>
#include <stdio.h>
double a[100];
__attribute__((noipa)) int kernel(int n, int m) {
  assert(n < 100);
  for (int i = 0; i < n; i++)
    if (i % 7 > m) a[i] = a[i] / 3.0 + 1.5;
  if (m < 0) printf("%s:%d\n", __FILE__, __LINE__);
  return n > m;
}
int main(void) { return !kernel(50, 2); }
END
  cp original.c kernel.c
  first=$(stamp)
  [ -n "$first" ]
  for flag in -O0 -O1 -O3 -march=native -ffast-math -flto; do
    [ "$(stamp "$flag")" = "$first" ]
  done
  sed '3s/$/\n/' original.c >kernel.c
  [ "$(stamp)" = "$first" ]
  for change in 's/% 7/% 6/' 's/1\.5/2.5/' 's/i < n/i <= n/' 's/n > m/n >= m/' 's/i++/i += 2/' \
    's/i < n/i < m/' 's/  for/for (int k = 0; k < m; k++) for/'; do
    sed "$change" original.c >kernel.c
    [ "$(stamp)" != "$first" ]
  done
}
