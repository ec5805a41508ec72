#!/usr/bin/env bats
# The advice for a whole program.  The expected gains follow from Amdahl's law, with the shares that
# the program has and the speedups that `show` gives for single loops.

load ../../common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || skip "needs x86-64"
}

# only ID...: the option that leaves all other advice out.
only() {
  local ids
  ids=$(perfmodel show --no-advice '?' app 2>&1 | sed -n 's/.*expected all, //p' | tr -d ' ' | tr , '\n')
  printf -- '--no-advice=%s' "$(grep -vxF -f <(printf '%s\n' "$@") <<<"$ids" | paste -sd,)"
}

# holds FILTER ARGUMENT...: the jq filter is true of the program.  `gain(LINE; ID)` is the speedup of
# that loop alone, and `share(LINE)` its part of the time.
holds() {
  perfmodel program app --machine znver3 --format json "${@:2}" >program.json
  perfmodel show app --machine znver3 --format json "${@:2}" >loops.json
  jq -c '.advice[], .followups[]' program.json
  # shellcheck disable=SC2016
  jq -e --slurpfile shown loops.json '
    def near($a; $b): ($a / $b - 1 | fabs) < 0.03;
    def gain($line; $id): first($shown[0].loops[] | select(.line == $line) | .advice[] | select(.id == $id).speedup);
    def share($line): first(.loops[] | select(.line == $line).own_seconds) / .seconds;
    def saved($line; $id): share($line) * (1 - 1 / gain($line; $id));
    '"$1" program.json
}

two_faults() {
  cat >main.c <<'END'
#include <stdlib.h>
double a[2000][2000], x[2000];
__attribute__((noipa)) void columns(void) {
  for (int j = 0; j < 2000; j++)
    for (int i = 0; i < 2000; i++)
      a[i][j] = 2 * a[i][j] + 1;
}
__attribute__((noipa)) double sum(void) {
  double s = 0;
  for (int i = 0; i < 2000; i++)
    s += x[i];
  return s;
}
int main(int argc, char **argv) {
  int walks = atoi(argv[1]), sums = atoi(argv[2]);
  double total = 0;
  for (int t = 0; t < walks; t++)
    columns();
  for (int t = 0; t < sums; t++)
    total += sum();
  return total > 1;
}
END
  compile main.c -o app
}

@test "a change gains what its loop's share allows, and the order follows the shares" {
  two_faults
  these=$(only interchange-loops split-reduction)
  holds '[.advice[].line] == [5, 10]
    and near(.advice[0].program_speedup; 1 / (1 - saved(5; "interchange-loops")))
    and near(.advice[1].program_speedup; 1 / (1 - saved(10; "split-reduction")))' \
    -D walks=300 -D sums=100000 "$these"
  holds '[.advice[].line] == [10, 5]' -D walks=30 -D sums=1000000 "$these"
}

@test "changes to different loops save together what each saves" {
  two_faults
  holds '.advice[0].together == .advice[0].program_speedup
    and near(.advice[1].together; 1 / (1 - saved(5; "interchange-loops") - saved(10; "split-reduction")))' \
    -D walks=100 -D sums=500000 "$(only interchange-loops split-reduction)"
}

@test "a large gain in a loop that hardly runs is left out" {
  two_faults
  holds 'gain(5; "interchange-loops") > 2 and all(.advice[]; .line != 5)' -D walks=1 -D sums=100000000
}

@test "two cures for one fault gain once" {
  two_faults
  holds '.advice | length == 2 and .[1].instead_of == 0 and .[1].together == null' \
    -D "walks=(0)" -D sums=100000 "$(only split-reduction simd-clause)"
}

@test "the list is sorted, and no range starts with a loss" {
  two_faults
  holds '([.advice[].program_speedup] | length > 2 and . == (sort | reverse))
    and all(.advice[], .followups[]; 1 <= .range[0] and .range[0] < .program_speedup and .program_speedup < .range[1])' \
    -D walks=100 -D sums=500000
}

@test "the text ends with the changes, unless all advice is off" {
  two_faults
  run -0 perfmodel program app --machine znver3 -D walks=100 -D sums=500000
  [[ $output == *"speedup of the whole run"*"main.c:5: interchange"* && ${lines[-1]} == "All "*" together: "* ]]
  [ "$(wc -L <<<"$output")" -le 100 ]
  run -0 perfmodel program app --machine znver3 -D walks=100 -D sums=500000 --no-advice all
  [[ $output != *[Cc]hange* ]]
}

@test "a layout is priced on the loops that it slows too" {
  cat >main.c <<'END'
#include <stdlib.h>
struct particle { double x, y, z, vx, vy, vz, mass, charge; };
__attribute__((noipa)) void move(int n, struct particle *p) {
  for (int i = 0; i < n; i++)
    p[i].x += p[i].vx;
}
__attribute__((noipa)) void probe(int n, const struct particle *p, const int *which, double *restrict out) {
  for (int i = 0; i < n; i++) {
    const struct particle *q = &p[which[i]];
    out[i] = q->x * q->vx + q->y * q->vy + q->z * q->vz + q->mass * q->charge;
  }
}
int main(int argc, char **argv) {
  int n = 4000000, moves = atoi(argv[1]), probes = atoi(argv[2]);
  struct particle *p = calloc(n, sizeof *p);
  int *which = calloc(n, sizeof *which);
  double *out = calloc(n, sizeof *out);
  for (int t = 0; t < moves; t++)
    move(n, p);
  for (int t = 0; t < probes; t++)
    probe(n, p, which, out);
  return out[0] > 0;
}
END
  compile main.c -o app
  given=(-D locality@which=random "$(only struct-of-arrays)")
  holds '.advice[0] | .faster_loops == 1 and .slower_loops == 1' -D moves=1000 -D probes=5 "${given[@]}"
  holds '.advice[0].program_speedup < 0.97 / (1 - saved(4; "struct-of-arrays"))' -D moves=1000 -D probes=5 "${given[@]}"
  holds 'gain(4; "struct-of-arrays") > 2 and share(4) > 0.3 and .advice == []' -D moves=1000 -D probes=300 "${given[@]}"
}

@test "padding is priced on each loop over the array, under any name, and on no other array" {
  cat >main.c <<'END'
#include <stdlib.h>
#define WALK(name, m) __attribute__((noipa)) void name(double (*m)[512], double *restrict y) { \
  for (int j = 0; j < 512; j++) for (int i = 1; i < 512; i++) y[i] = m[i][j]; }
WALK(first, a)
WALK(second, b)
WALK(third, a)
int main(void) {
  double (*p)[512] = calloc(512, sizeof *p), (*q)[512] = calloc(512, sizeof *q), *y = calloc(512, 8);
  for (int t = 0; t < 1000; t++) {
    first(p, y), first(p, y), first(p, y);
    second(p, y), second(p, y);
    third(q, y);
  }
  return y[1] > 0;
}
END
  compile main.c -o app
  holds '.advice[0] | .line == 4 and .faster_loops == 2' "$(only pad-leading-dimension)"
}

@test "a flag is one change for all the loops that lack it" {
  for name in one two three; do
    echo "void $name(float *restrict y, float *x) { for (int i = 0; i < 1024; i++) y[i] = ((x[i] * 3 + 2) * x[i] + 5) * x[i] + 7; }" >$name.c
  done
  echo 'void one(float *, float *), two(float *, float *), three(float *, float *); float x[1024], y[1024];
    int main(void) { for (int t = 0; t < 1000000; t++) one(y, x), two(y, x), three(y, x); }' >main.c
  compile -O3 -march=znver3 -c three.c
  compile -O3 main.c one.c two.c three.o -o app
  holds '(.advice | length == 1) and .advice[0].faster_loops == 2
    and near(.advice[0].program_speedup; 1 / (1 - (1 - 1 / gain(1; "use-march"))
      * ([.loops[] | select(.file == "one.c" or .file == "two.c").own_seconds] | add) / .seconds))' "$(only use-march)"
}

@test "a loop is priced at each of the sizes that it runs at" {
  cat >main.c <<'END'
#include <stdlib.h>
__attribute__((noipa)) void scale(long n, double *restrict y, const double *x) {
  for (long i = 0; i < n; i++)
    y[i] = 3 * x[i];
}
int main(int argc, char **argv) {
  long n = 50000000, small = atol(argv[1]);
  double *x = calloc(n, 8), *y = calloc(n, 8);
  for (int t = 0; t < 100; t++)
    scale(n, y, x);
  for (long t = 0; t < small; t++)
    scale(1000, y, x);
  return y[0] > 0;
}
END
  compile -O3 main.c -o app
  these=$(only non-temporal-stores)
  holds '.advice | length == 1' -D small=1 "$these"
  holds 'gain(3; "non-temporal-stores") > 1.1 and .advice == []' -D small=5000000 "$these"
}

@test "wider vectors are priced on a loop once another change has vectorised it" {
  [ "$("$GCC" -dumpversion | cut -d. -f1)" -ge 12 ] || skip "needs GCC 12, which vectorises at -O2"
  echo '__attribute__((noipa)) void add(float *c, float *a, float *b) { for (int i = 0; i < 1024; i++) c[i] = a[i] + b[i]; }
    float a[1024], b[1024], c[1024];
    int main(void) { for (int t = 0; t < 1000000; t++) add(c, a, b); }' >main.c
  compile main.c -o app
  holds '[.advice[].id] == ["add-restrict"] and [.followups[].id] == ["use-march"]
    and near(.followups[0].together; .advice[0].together * .followups[0].program_speedup)' \
    "$(only add-restrict use-march)"
}

@test "a hot loop without advice says what bounds it, and a scalar one why" {
  echo '__attribute__((noipa)) void smooth(double *a) { for (int i = 1; i < 2000; i++) a[i] = 1 / (a[i - 1] + 2); }
    double a[2000];
    int main(void) { for (int t = 0; t < 100000; t++) smooth(a); }' >main.c
  compile -O3 main.c -o app
  holds '.advice == [] and (.loops[0] | (.limit.text | test("chain")) and (.scalar.text | test("a\\[i - 1\\]")))'
  run -0 perfmodel program app --machine znver3
  [[ $output == *"main.c:1: no change pays; "* && ${lines[-1]} == "No change "* ]]
}
