#!/usr/bin/env bats
# C++ functions have the names that the source gives them, not GCC's own.

load ../../common

# named ARGUMENT...: the function of each loop and those that it is inlined into, by line.
named() {
  loops 'sort_by(.line) | .[] | [.function, .inlined_into[]] | join(" < ")' "$@" | jq -r . | uniq
}

@test "constructors and destructors are named, inlined or not, and at link time" {
  for flags in -O2 '-O2 -g' '-O2 -flto' '-O3 -flto -g'; do
    # shellcheck disable=SC2086 # the flags are to be split
    compile $flags -fPIC -shared "$ROOT/testsuite/fixtures/constructors.cc" -o c.so
    diff - <(named c.so) <<'END'
Grid::Grid
Grid::~Grid
(anonymous namespace)::Fill::Fill < use
unlock
END
    [ "$(loops 'map(.line)' c.so --function Fill::Fill)" = '[22]' ]
    perfmodel explain c.so 'Grid::~Grid' | grep -q 'constructors.cc:15 in Grid::~Grid'
  done
}

@test "so are their clones, templates and outlined regions" {
  cat >c.cc <<'END'
#define SCALE for (int i = 0; i < n; i++) x[i] *= __LINE__;
namespace {
template <class T> struct Box { int n; T *x; ~Box() { SCALE } };
struct Clone { __attribute__((noinline)) Clone(int n, double *x, int k) { SCALE x[0] = k; } };
struct Team { Team(int n, double *x) { _Pragma("omp parallel for") SCALE } };
}
void use(int n, double *x, float *y) { Box<float> b{n, y}; Clone c(n, x, 3); Team t(n, x); }
END
  compile -fopenmp -fno-exceptions -c c.cc
  diff - <(named c.o | sed 's/(anonymous namespace):://') <<'END'
Box<float>::~Box < use
Clone::Clone
Team::Team
END
}

@test "a callee of unknown cost is named as in the source" {
  cat >c.cc <<'END'
struct Cell { Cell(int); operator double(); };
struct Lock { ~Lock(); };
void make(int n) { for (int i = 0; i < n; i++) Cell c(i); }
void end(int n) { for (int i = 0; i < n; i++) Lock l; }
void convert(int n, double *x, Cell &c) { for (int i = 0; i < n; i++) x[i] = c; }
void apply(int n) {
  auto f = [](int i) __attribute__((noinline)) { make(i), end(i); };
  for (int i = 0; i < n; i++) f(i);
}
END
  compile -fPIC -c c.cc
  diff - <(loops 'sort_by(.line)[].reason' c.o | sed 's/"it calls \(.*\), whose.*/\1/') <<'END'
Cell::Cell
Lock::~Lock
Cell::operator double
{unnamed}::operator()
END
}

@test "the first release's notes get the names that their symbols tell" {
  old=$ROOT/testsuite/fixtures/format-1/constructors.elf
  for words in '' '-D n=100'; do
    # shellcheck disable=SC2086 # the words are to be split
    diff - <(named "$old" $words) <<'END'
Grid::Grid
Grid::~Grid
(constructor) < use
unlock
END
  done
  [[ $(perfmodel show "$old") == *"it calls Lock::~Lock, whose"* ]]
  perfmodel explain "$old" Grid::Grid | grep -q 'constructors.cc:10 in Grid::Grid'
}
