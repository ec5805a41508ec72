#!/usr/bin/env bats
# Notes through linkers, archives and link-time optimisation.

load common

# Two units with a static function of one name, a shared template, and a function nobody calls.
write_program() {
  cat >shared.h <<'END'
template <typename T> __attribute__((noinline)) T total(int n, const T *a) {
  T sum = 0;
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}
END
  for unit in one two; do
    cat >$unit.cc <<END
#include "shared.h"
__attribute__((noipa)) static void helper(int n, double *a) {
  for (int i = 0; i < n; i++) a[i] += ${#unit};
}
double $unit(int n, double *a) { helper(n, a); return total(n, a); }
END
  done
  cat >main.cc <<'END'
double one(int, double *), two(int, double *), a[9];
void dead(int n, double *p) { for (int i = 0; i < n; i++) p[i] *= 3; }
int main(int n, char **) { return one(n, a) + (USE_TWO ? two(n, a) : 0) < 0; }
END
  compile -ffunction-sections -DUSE_TWO=1 -c one.cc two.cc main.cc "$@"
}

listed() {
  loops 'map(.function + "@" + (.file | sub(".*/"; ""))) | sort | join(" ")' "$1" | tr -d '"'
}

ALIVE='helper@one.cc helper@two.cc total<double>@shared.h'

link_with() {
  needs "ld.$1"
  write_program
  "$GCC" -fuse-ld="$1" one.o two.o main.o -o whole
  [ "$(listed whole)" = "dead@main.cc $ALIVE" ]
  "$GCC" -fuse-ld="$1" -Wl,--gc-sections one.o two.o main.o -o collected
  [ "$(listed collected)" = "$ALIVE" ]
  ./collected
  strip collected
  [[ $(listed collected) == *"$ALIVE" ]]

  "ld.$1" -r one.o two.o -o both.o
  ar rc libboth.a both.o
  "$GCC" -fuse-ld="$1" -Wl,--gc-sections main.o libboth.a -o merged
  [ "$(listed merged)" = "$ALIVE" ]

  # Of the two static functions, one is dead now.
  compile -ffunction-sections -DUSE_TWO=0 -c main.cc
  "$GCC" -fuse-ld="$1" -Wl,--gc-sections two.o one.o main.o -o half
  [ "$(listed half)" = 'helper@one.cc total<double>@shared.h' ]

  printf 'format: 1\ninherits: haswell\n' >mine.yaml
  write_program "$P-machine=mine.yaml"
  "$GCC" -fuse-ld="$1" -Wl,--gc-sections one.o two.o main.o -o own
  [ "$(grep -ac '^name: "mine"' own)" = 1 ]
  rm mine.yaml
  [ "$(loops 'map(.trip_count)' own -D n=5)" = '[5,5,5]' ]
}

@test "notes survive bfd" { link_with bfd; }
@test "notes survive gold" { link_with gold; }
@test "notes survive lld" { link_with lld; }
@test "notes survive mold" { link_with mold; }

@test "nothing of the note is loaded at run time" {
  compile "$ROOT/examples/streams.c" -o program
  [ "$(readelf -lW program | grep -c perfmodel)" = 0 ]
  readelf -SW program | grep -qE '\.note\.perfmodel +NOTE +0{16} '
}

@test "-flto says once that the plugin belongs on the link line, and works there" {
  run -0 "$GCC" -fplugin="$BUILD/perfmodel.so" -O2 -flto -c "$ROOT/examples/jacobi.c"
  [ "$(grep -c 'link line' <<<"$output")" = 1 ]
  run -1 perfmodel show jacobi.o
  run -0 "$GCC" -fplugin="$BUILD/perfmodel.so" -O2 -flto jacobi.o -o program
  [[ $output != *"link line"* ]]
  [ "$(grep -c 'jacobi.c:7:.*warning: loop is memory-bound' <<<"$output")" = 1 ]
  [ "$(loops 'map([.function, .line, .status])' program)" = '[["sweep",6,"modelled"],["sweep",7,"modelled"]]' ]
}

@test "-flto takes arguments, OpenMP and Fortran" {
  "$GCC" -O2 -flto -fopenmp -foffload=disable -fPIC -c "$ROOT"/testsuite/compiler/{openmp.c,fortran.f90}
  compile -flto -fopenmp -foffload=disable -shared openmp.o fortran.o -o lib.so "$P-size=n=1000" "$P-size=m=50"
  [ "$(loops 'map(select(.function == "plain") | [.trip_count, .cores > 1])' lib.so)" = '[[1000,true]]' ]
  [ "$(loops 'map(select(.function == "explicit") | .trip_count)' lib.so)" = '[48,1000]' ]
}

@test "two runs give identical objects, and -fcompare-debug agrees" {
  compile -O3 -g -c "$KERNELS" -o one.o
  compile -O3 -g -c "$KERNELS" -o two.o
  cmp one.o two.o
  compile -O3 -fcompare-debug -c "$KERNELS"
}

@test "a build for another compiler names both versions and the way to rebuild" {
  other=gcc-11
  [ "$("$GCC" -dumpversion)" != 11 ] || other=gcc-12
  needs $other
  run -1 $other -fplugin="$BUILD/perfmodel.so" -c "$KERNELS"
  [[ $output == *"built for GCC $("$GCC" -dumpfullversion)"*"is GCC $($other -dumpfullversion)"*"make GCC="* ]]
}
