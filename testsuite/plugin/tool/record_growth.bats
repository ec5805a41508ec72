#!/usr/bin/env bats
# From small recorded runs to a large problem, for programs whose counts are known.

load ../../common
load record

@test "rows whose lengths are data, in a solver whose steps grow as n" {
  near "$(iterations main.c:12 --sizes app.yaml -D n=4000)" 4000
  near "$(iterations loops.c:3 --sizes app.yaml -D n=4000)" '4000 * 400000 * 4'
}

# program: builds the standard input, after what all these programs share.
program() {
  cat - /dev/fd/3 3<&0 >p.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noipa))
static unsigned long state = 1;
APART unsigned draw(void) { return (state = state * 6364136223846793005 + 1442695040888963407) >> 33; }
volatile double sink;
APART void work(void) { sink += 1; }
END
  builds p.c
}

@test "sizes that are read from a deck" {
  program <<'END'
int main(int argc, char **argv) {
  char line[80];
  int deck[2], count = 0;
  while (count < 2 && fgets(line, sizeof line, stdin)) deck[count++] = atoi(line);
  int nx = deck[0], ny = deck[1];
  for (int j = 0; j < ny; j++)
    for (int i = 0; i < nx; i++) work();
}
END
  local n
  for n in 10 20 40; do
    printf '%s\n' $((2 * n)) $((n + 2)) | perfmodel record -o p.yaml --at n=$n ./counting
  done
  near "$(calls work --sizes p.yaml)" '80 * 42'
  near "$(calls work --sizes p.yaml -D n=1000)" '2000 * 1002' 0.05
}

@test "functions that data chooses" {
  program <<'END'
APART void rare(void) { sink += 2; }
void (*table[4])(void) = {work, work, rare, work};
int main(int argc, char **argv) {
  long n = atol(argv[1]);
  for (long i = 0; i < n; i++) table[draw() % 4]();
}
END
  records p.yaml 20000 40000
  near "$(calls work --sizes p.yaml -D n=1e7)" 7.5e6 0.03
  near "$(calls rare --sizes p.yaml -D n=1e7)" 2.5e6 0.03
}

@test "quicksort makes 2 n ln n - 2.85 n comparisons" {
  program <<'END'
APART int less(unsigned a, unsigned b) { return a < b; }
APART void sort(unsigned *a, long count) {
  if (count < 2) return;
  long low = 0;
  for (long i = 0; i < count; i++)
    if (i == count - 1 || less(a[i], a[count - 1])) {
      unsigned old = a[low];
      a[low++] = a[i], a[i] = old;
    }
  sort(a, low - 1);
  sort(a + low, count - low);
  sink += 1;
}
int main(int argc, char **argv) {
  long n = atol(argv[1]);
  unsigned *a = malloc(n * sizeof *a);
  for (long i = 0; i < n; i++) a[i] = draw();
  sort(a, n);
}
END
  records p.yaml 10000 30000 100000
  near "$(calls less --sizes p.yaml -D n=2e6)" '2e6 * (2 * (2e6 | log) - 2.85)' 0.15
}

@test "two parameters" {
  program <<'END'
int main(int argc, char **argv) {
  sink = -atof(argv[1]) * atof(argv[1]) * atof(argv[2]);
  while (sink < 0) work();
}
END
  local at
  for at in 10,3 20,3 40,3 10,6 20,12; do
    perfmodel record -o p.yaml --at "n=${at%,*}" --at "steps=${at#*,}" ./counting "${at%,*}" "${at#*,}"
  done
  near "$(calls work --sizes p.yaml -D n=500 -D steps=100)" 2.5e7 0.01
}

@test "the range widens with the distance, and narrows with a third run" {
  program <<'END'
int main(int argc, char **argv) {
  for (long i = 100 * atol(argv[1]); i > 0; i--) sink -= draw() % 200;
  while (sink < 0) work();
}
END
  width() { predicted '.range[1] / .range[0]' --sizes p.yaml -D "n=$1"; }
  records p.yaml 100 200
  local close far
  close=$(width 400) far=$(width 40000)
  records p.yaml 800
  jq -en "$close < $far and $(width 40000) < $far"
}

# loop_of FUNCTION FILTER ARGUMENT...: applies a jq filter to its loop.
loop_of() {
  loops "[.[] | select(.function == \"$1\")][0] | $2" app --sizes p.yaml "${@:3}"
}

@test "the recorded locality of an index grows with its array" {
  program <<'END'
#define GATHER(name) APART void name(long n, const int *at, const double *a) { \
  double sum = 0; for (long i = 0; i < n; i++) sum += a[at[i]]; sink = sum; }
GATHER(anywhere)
GATHER(in_order)
int main(int argc, char **argv) {
  long n = atol(argv[1]);
  int *far = malloc(4 * n), *near = malloc(4 * n);
  double *a = calloc(n, 8);
  for (long i = 0; i < n; i++) far[i] = draw() % n, near[i] = i;
  for (int t = 0; t < 20; t++) anywhere(n, far, a), in_order(n, near, a);
}
END
  records p.yaml 20000 40000 80000
  # Of 800 MB, the 20 MiB of L3 hold 3%.  The index adds 4 bytes, and there is one flop.
  near "$(loop_of anywhere '1 / .roofline.flops_per_byte' -D n=1e8)" '0.97 * 64 + 4' 0.15
  near "$(loop_of in_order '1 / .roofline.flops_per_byte' -D n=1e8)" '8 + 4' 0.1
}

@test "of two branches that are taken as often, only the random one is mispredicted" {
  program <<'END'
#define PICK(name) APART void name(long n, const char *chosen) { \
  for (long i = 0; i < n; i++) if (chosen[i]) sink = 1; }
PICK(by_chance)
PICK(in_turn)
int main(int argc, char **argv) {
  long n = atol(argv[1]);
  char *coins = malloc(n), *turns = malloc(n);
  for (long i = 0; i < n; i++) coins[i] = draw() % 2, turns[i] = i % 2;
  for (int t = 0; t < 20; t++) by_chance(n, coins), in_turn(n, turns);
}
END
  records p.yaml 20000
  # Half of the tests are missed, and each miss takes at least 14 cycles on this core.
  [ "$(loop_of by_chance '.cycles_per_iteration > 7')" = true ]
  [ "$(loop_of in_turn '.cycles_per_iteration < 4')" = true ]
}

@test "an update through an index that repeats waits for one addition" {
  program <<'END'
#define SCATTER(name) APART void name(long n, const int *at, const double *a, double *sums) { \
  for (long i = 0; i < n; i++) sums[at[i]] += a[i] * a[i] * a[i] * a[i] * a[i]; }
SCATTER(together)
SCATTER(apart)
int main(int argc, char **argv) {
  long n = atol(argv[1]);
  int *one = calloc(n, 4), *each = malloc(4 * n);
  double *a = calloc(n, 8), *sums = calloc(n, 8);
  for (long i = 0; i < n; i++) each[i] = i;
  for (int t = 0; t < 200; t++) together(n, one, a, sums), apart(n, each, a, sums);
}
END
  records p.yaml 1000
  # Forwarding takes 5 or 6 cycles on this core, an addition 3, and the products 20.
  [ "$(loop_of together '.cycles_per_iteration | 6 <= . and . < 12')" = true ]
  [ "$(loop_of apart '.cycles_per_iteration < 6')" = true ]
}

@test "a loop whose test is an inlined function is no recursion" {
  needs "${GCC/gcc/g++}"
  cat >p.cc <<'END'
#include <algorithm>
#include <vector>
__attribute__((noipa)) int least(int n) {
  std::vector<std::pair<int, int>> all(n);
  for (int i = 0; i < n; i++) all[i] = {rand() % 50, i};
  std::sort(all.begin(), all.end());
  return all[0].first;
}
int main(int, char **argv) { return least(atoi(argv[1])) > 50; }
END
  GCC=${GCC/gcc/g++} builds p.cc
  records p.yaml 1000
  [ "$(calls least --sizes p.yaml)" = 1 ]
}

@test "a total that is smooth is used where its factors are ragged" {
  program <<'END'
APART void pieces(const int *lengths, int count) {
  for (int k = 0; k < count; k++)
    for (int i = 0; i < lengths[k]; i++) work();
}
int main(int argc, char **argv) {
  static int lengths[1000];
  int n = atoi(argv[1]), count = 1 + draw() % n * n % 97;
  for (int i = 0; i < 100 * n; i++) lengths[draw() % count]++;
  pieces(lengths, count);
}
END
  records p.yaml 20 50 90
  near "$(calls work --sizes p.yaml -D n=5000)" 500000 0.01
}
