#!/usr/bin/env bats
# What a run is found to do, for programs whose counts can be worked out on paper.

load ../../common

# build FILE FLAG...: compiles the standard input, after a function that is never inlined.
build() {
  if [[ $1 == *.f90 ]]; then cat; else
    printf '%s\n' '#include <stdio.h>' '#include <stdlib.h>' '#include <string.h>' \
      '#define APART __attribute__((noipa))' 'double x[4096];' \
      'APART void work(long i) { x[i & 4095] += 1; }' 'APART void other(void) { x[0] *= 2; }' '#line 1'
    cat
  fi >"$1"
  compile "$@" -o app -lstdc++ -lgfortran -lm
}

program() {
  perfmodel program app --format json "${@:2}" | jq -c "
    def calls(name): [.functions[] | select(.name == name).calls] | add // 0;
    def trips(line): [.loops[] | select(.line == line).iterations] | add // 0;
    def needs: [.unknown[] | select(.decisive).name] | sort;
    def parameters: [.parameters[] | {(.name): .value}] | add; $1"
}

# is EXPECTED FILTER OPTION...
is() {
  local found
  found=$(program "${@:2}")
  echo "$found"
  [ "$found" = "$1" ]
}

@test "a triangle, a tetrahedron and a period are summed without stepping through them" {
  build a.c <<'END'
int main(int argc, char **argv) {
  long n = atol(argv[1]);
  for (long i = 0; i < n; i++)
    for (long j = 0; j < i; j++) {
      work(j);
      for (long k = 0; k < j; k++)
        x[k & 4095] *= 3;
    }
  for (long step = 1; step <= n * n; step++)
    if (step % 250 == 0)
      other();
}
END
  is '[4999950000,166661666700000,40000000,[]]' '[calls("work"), trips(6), calls("other"), .unknown]' -D n=100000
}

@test "a real time step rounds as the program's own does" {
  build a.c <<'END'
int main(void) {
  long steps = 0;
  for (double t = 0; t < 1000; t += 0.1, steps++)
    work(steps);
  printf("%ld", steps);
}
END
  is "$(./app)" 'calls("work")'
}

@test "sizes pass through structs, tables of levels and a recursion that calls itself twice" {
  build a.c <<'END'
struct level { long n; struct level *coarse; };
APART void cycle(struct level *l) {
  for (long i = 0; i < l->n; i++) work(i);
  if (l->coarse) { cycle(l->coarse); cycle(l->coarse); }
  other();
}
int main(int argc, char **argv) {
  int depth = atoi(argv[1]);
  struct level *levels = calloc(depth, sizeof *levels);
  for (int k = 0; k < depth; k++)
    levels[k] = (struct level){1L << 2 * k, k ? &levels[k - 1] : 0};
  cycle(&levels[depth - 1]);
}
END
  is "[$((2 ** 20 - 1)),$((2 ** 39 - 2 ** 19))]" '[calls("cycle"), calls("work")]' -D depth=20
}

@test "a recursion in the last call counts its calls" {
  build a.c <<'END'
APART void descend(long n) {
  work(n);
  if (n > 1)
    descend(n / 2);
}
int main(void) { descend(1024); }
END
  is '[11,11,[]]' '[calls("descend"), calls("work"), .loops]'
}

@test "a vector's size, a virtual call, a lambda and a std::function are followed" {
  build a.cc <<'END'
#include <functional>
#include <memory>
#include <vector>
struct Step { virtual ~Step() = default; virtual void run(const std::vector<double> &) = 0; };
struct Fine : Step { APART void run(const std::vector<double> &v) override { for (size_t i = 0; i < v.size(); i++) work(i); } };
struct Idle : Step { APART void run(const std::vector<double> &) override { other(); } };
APART void thrice(const std::function<void()> &f) { f(), f(), f(); }
int main(int argc, char **argv) {
  int n = std::atoi(argv[1]);
  std::vector<double> v(n), grown;
  for (int i = 0; i < n / 2; i++) grown.push_back(i);
  std::vector<std::unique_ptr<Step>> steps;
  steps.emplace_back(new Fine), steps.emplace_back(new Idle), steps.emplace_back(new Fine);
  thrice([&] { for (auto &step : steps) step->run(v); });
  steps[0]->run(grown);
}
END
  is '[650000,3,true]' '[calls("work"), calls("other"), .seconds > 0]' -D n=100000
}

@test "Fortran's sizes pass through descriptors, modules and leading dimensions" {
  build a.f90 -fno-inline <<'END'
module grids
  type grid
    integer :: n
    real(8), allocatable :: u(:, :)
  end type
  type(grid) :: level(3)
contains
  subroutine clear(u)
    real(8) :: u(:, :)
    do j = 1, size(u, 2)
      u(1, j) = j
    end do
  end
end
subroutine scale(a, lda, n)
  real(8) :: a(lda, *)
  do j = 1, n
    do i = 1, lda - 1
      a(i, j) = 2 * a(i, j)
    end do
  end do
end
use grids
read *, n
do k = 1, 3
  level(k)%n = n / k
  allocate(level(k)%u(level(k)%n + 1, 2 * level(k)%n))
  call clear(level(k)%u)
end do
call scale(level(2)%u, level(2)%n + 1, 7)
end
END
  is '[2200,2100,{"n":600}]' '[trips(10), trips(18), parameters]' -D n=600
}

@test "a namelist's zero is a default only where the source says so" {
  build a.f90 <<'END'
module deck
  integer :: extra = 0, n
  real :: a(100000)
end
use deck
namelist /input/ extra, n
read (*, input)
do i = 1, 3 * n + extra
  a(i) = a(i) + i
end do
print *, a(5)
end
END
  is '["n"]' needs
  is '[300,{"extra":0,"n":100}]' '[trips(8), parameters]' -D n=100
  is 307 'trips(8)' -D n=100 -D extra=7
}

@test "worksharing loops, collapsed and dynamic ones too, have the source's iterations" {
  build a.c -fopenmp <<'END'
int main(int argc, char **argv) {
  int n = atoi(argv[1]);
#pragma omp parallel for collapse(2)
  for (int j = 0; j < n; j++) for (int i = 0; i < n / 4; i++) work(i);
#pragma omp parallel for schedule(dynamic, 7)
  for (int j = 0; j < n; j += 2) other();
}
END
  is '[250000,500]' '[calls("work"), calls("other")]' -D n=1000 --cores 4 --machine znver3
}

@test "options keep their defaults, a zero too, and an error path costs nothing" {
  build a.c <<'END'
int main(int argc, char **argv) {
  int n = 500, passes = 2, mode = 0;
  for (int i = 1; i < argc; i++)
    if (!strcmp(argv[i], "-n")) n = atoi(argv[++i]);
    else if (!strcmp(argv[i], "-p")) passes = atoi(argv[++i]);
    else if (!strcmp(argv[i], "-m")) mode = atoi(argv[++i]);
    else if (!strcmp(argv[i], "-slow")) mode = 1;
    else { for (int k = 0; k < 1000000; k++) other(); exit(1); }
  for (int k = 0; k < n * passes; k++)
    if (mode == 1) other(); else work(k);
}
END
  is '[1000,0]' '[calls("work"), calls("other")]'
  is '[0,60]' '[calls("work"), calls("other")]' -D n=30 -D mode=1
}

@test "a setting that a deck must give has no default, and neither has one for no limit" {
  build a.c <<'END'
struct deck { int language, steps; };
APART int starts(const char *line, const char *word) {
  for (; *word; word++) if (*word != *line++) return 0;
  return 1;
}
APART void parse(struct deck *d) {
  char line[80];
  while (fgets(line, sizeof line, stdin))
    if (starts(line, "fortran")) d->language = 1;
    else if (starts(line, "c")) d->language = 0;
    else if (starts(line, "steps")) d->steps = atoi(line + 5);
}
int main(void) {
  struct deck d;
  d.steps = 2147483647;
  parse(&d);
  for (int step = 0; step < d.steps; step++)
    if (d.language == 0)
      for (int i = 0; i < 100000; i++) work(i);
}
END
  is '["language","steps"]' needs
  is '[500000,[]]' '[calls("work"), needs]' -D steps=5 -D language=0
}

@test "parameters that pass through a map or a list get the names of their variables" {
  build a.cc <<'END'
#include <iostream>
#include <map>
#include <sstream>
#include <vector>
std::map<std::string, std::string> deck;
APART int get(const std::string &key, int otherwise) {
  auto found = deck.find(key);
  if (found == deck.end()) return otherwise;
  int value;
  std::istringstream(found->second) >> value;
  return value;
}
struct { int steps, passes, cells; } run;
int main() {
  for (std::string key, text; std::cin >> key >> text;) deck[key] = text;
  run.steps = get("steps", 10);
  run.passes = get("passes", 3);
  std::vector<double> list;
  for (double item; std::cin >> item;) list.push_back(item);
  run.cells = list[0];
  other();
  for (long i = 0; i < (long)run.steps * run.passes * run.cells; i++) work(i);
  std::cout << "done" << std::endl;
}
END
  is '[150000000,[]]' '[calls("work"), needs]' -D steps=50 -D cells=1000000
}

@test "a short table is sorted as glibc sorts it" {
  build a.c <<'END'
struct block { int key, cells; } blocks[9];
long compared;
APART int by_key(const void *a, const void *b) { return compared++, ((struct block *)a)->key - ((struct block *)b)->key; }
int main(void) {
  for (int i = 0; i < 9; i++) blocks[i] = (struct block){i * 4 % 9, 100 * i};
  qsort(blocks, 9, sizeof *blocks, by_key);
  for (int i = 0; i < blocks[1].cells; i++) work(i);
  printf("%ld", compared);
}
END
  is '[700,[]]' '[calls("work"), .unknown]'
  is "$(./app)" 'calls("by_key")'
}

@test "the arms of a branch on data share its runs, and one on input takes them all" {
  build a.c <<'END'
int main(int argc, char **argv) {
  if (fread(x, sizeof x, 1, stdin) != 1) return 1;
  for (int i = 0; i < 4000; i++)
    if (x[i] > 0)
      work(i);
    else
      other();
}
END
  is 4000 'calls("work") + calls("other") | round'
  is '[1000,3000]' '[calls("work"), calls("other")]' -D branch@a.c:5=0.25
}

@test "a size that follows from a guessed choice says so" {
  build a.c <<'END'
APART long fine(double **p) { for (int i = 0; i < 9; i++) work(i); *p = malloc(8); return 1; }
struct { double *begin, *end; } v;
APART void make(long n) { v.begin = calloc(n, 8), v.end = v.begin + n; }
int main(int argc, char **argv) {
  if (!strcmp(argv[1], "fine")) {
    make(4000000);
    for (int i = 0; i < 9; i++) other();
  } else
    make(1000);
  for (double *p = v.begin; p != v.end; p++) work(*p);
}
END
  is '[null,["branch@a.c:6"]]' '[.seconds, needs]'
}

@test "a recursion that data ends has no total, unless it only frees" {
  build a.c <<'END'
struct node { struct node *left, *right; } *root;
APART void visit(struct node *t) {
  if (!t) return;
  visit(t->left), visit(t->right);
#ifdef FREE
  free(t);
#else
  other();
#endif
}
int main(void) {
  for (long i = 0; i < 100000000; i++) work(i);
  visit((struct node *)(long)x[7]);
}
END
  is '[null,true]' '[.seconds, calls("visit") < 1000]'
  compile -DFREE a.c -o app
  is '[true,true]' '[.seconds > 0, any(.unknown[]; .kind == "typical")]'
}

@test "assumed trips do not multiply without bound" {
  {
    echo 'int main(void) { fread(x, sizeof x, 1, stdin);'
    for i in $(seq 12); do echo "for (int i$i = 0; x[i$i + $i] > $i; i$i++)"; done
    echo 'work(i1); }'
  } | build a.c
  is '[null,true]' '[.seconds, (calls("work") | . > 100 and . < 1e8)]'
}

@test "calls that are dear and all alike are sampled, and the total stays" {
  build a.c <<'END'
APART void sweep(int octant) {
  for (int k = 0; k < 12; k++)
    for (int j = 0; j < 12; j++)
      for (int i = 0; i < 12; i++)
        if (((i * j) ^ k ^ octant) & 1) work(i); else work(j);
}
int main(void) {
  static int order[400];
  for (int i = 0; i < 400; i++) order[i] = i * i;
#define TEN(at) sweep(at), sweep(at + 1), sweep(at + 2), sweep(at + 3), sweep(at + 4), sweep(at + 5), sweep(at + 6), sweep(at + 7), sweep(at + 8), sweep(at + 9)
  for (int a = 0; a < 10; a++)
    for (int b = 0; b < 10; b++)
      TEN(order[a] + 1000 * order[b]);
}
END
  is '[1000,1728000,true]' '[calls("sweep"), (calls("work") | round), .seconds > 0]'
}

@test "a default that equals the assumed value is still one" {
  build a.c <<'END'
int main(int argc, char **argv) {
  long side = argc > 1 ? atol(argv[1]) : 1000;
  for (long i = 0; i < side; i++) work(i);
}
END
  is '["default"]' '[.parameters[].origin]'
}

@test "the counts of random programs are gcov's" {
  python3 -B "$ROOT/testsuite/validation/drawn_programs.py" --programs 60
}

@test "a program that a table of commands drives is given up on, and its loops are shown alone" {
  {
    for i in $(seq 40); do
      echo "APART void c$i(int n) { for (int k = 0; k < n; k++) if ((k * k + $i) % 101 < 9) other(); }"
    done
    echo "void (*const commands[])(int) = {$(seq -s, -f 'c%g' 40)};"
    echo 'int main(void) { commands[getchar()](8000); }'
  } | build a.c
  is '[null,true]' '[.seconds, any(.unknown[]; .reason | test("too intricate"))]'
  run -0 perfmodel show app
  [[ $output == *"too intricate to follow"* && $output != *SHARE* ]]
}
