#!/usr/bin/env bats
# Notes through linkers, archives and link-time optimisation.

load ../../../common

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
  [[ $(listed collected) == *'?@one.cc ?@shared.h ?@two.cc' ]]

  "ld.$1" -r one.o two.o -o both.o
  ar rc libboth.a both.o
  "$GCC" -fuse-ld="$1" -Wl,--gc-sections main.o libboth.a -o merged
  [ "$(listed merged)" = "$ALIVE" ]
  strip merged
  [[ $(listed merged) == *'?@one.cc ?@shared.h ?@two.cc' ]]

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

# Whatever becomes of the symbols, the live loops are listed and the dead ones are not.
lose_symbols_with() {
  needs "ld.$1"
  write_program
  for option in -x -X --retain-symbols-file=/dev/null; do
    "$GCC" -fuse-ld="$1" -Wl,--gc-sections,$option one.o two.o main.o -o discarded
    [ "$(listed discarded)" = "$ALIVE" ]
  done
  "$GCC" -fuse-ld="$1" -Wl,--gc-sections one.o two.o main.o -o whole
  for option in --strip-symbol=_ZL6helperiPd --prefix-symbols=new_ --redefine-sym=_Z5totalIdET_iPKS0_=sum; do
    objcopy $option whole renamed
    [ "$(listed renamed)" = "$ALIVE" ]
  done
  strip --strip-unneeded two.o
  "$GCC" -fuse-ld="$1" -Wl,--gc-sections one.o two.o main.o -o mixed
  [ "$(listed mixed)" = '?@two.cc helper@one.cc total<double>@shared.h' ]

  cat >axpy.c <<'END'
void axpy(int n, double *a, double *b) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i] += 2 * b[i];
}
void other(int n, double *a) { for (int i = 0; i < n; i++) a[i] *= 2; }
END
  for kept in '' "$P-keep-facts"; do
    compile -fopenmp -fPIC -c axpy.c ${kept:+"$kept"}
    "$GCC" -fuse-ld="$1" -fopenmp -shared -Wl,-x axpy.o -o axpy.so
    [ "$(listed axpy.so)" = 'axpy@axpy.c other@axpy.c' ]
    strip --strip-unneeded axpy.o
    "$GCC" -fuse-ld="$1" -fopenmp -shared axpy.o -o axpy.so
    [ "$(listed axpy.so)" = 'axpy@axpy.c other@axpy.c' ]
  done

  # A whole object is dead.  It comes first, has the machine, and is longer than the start-up code.
  printf 'format: 1\ninherits: haswell\n' >mine.yaml
  for i in $(seq 100); do
    echo "void unused$i(int n, double *a) { for (int i = 0; i < n; i++) a[i] *= $i.5; }"
  done >unused.c
  compile -c unused.c "$P-machine=mine.yaml"
  write_program "$P-machine=mine.yaml"
  "$GCC" -fuse-ld="$1" -Wl,--gc-sections,-x unused.o one.o two.o main.o -o less
  [ "$(listed less)" = "$ALIVE" ]
  [ "$(loops 'map(.trip_count)' less -D n=5)" = '[5,5,5]' ]
}

@test "loops outlast their symbols with bfd" { lose_symbols_with bfd; }
@test "loops outlast their symbols with gold" { lose_symbols_with gold; }
@test "loops outlast their symbols with lld" { lose_symbols_with lld; }
@test "loops outlast their symbols with mold" { lose_symbols_with mold; }

@test "a private function of 0.1.0 outlasts its symbol" {
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || skip 'the object is for x86-64'
  cp "$ROOT/testsuite/fixtures/format-1/loops.elf" old.o
  echo 'int main(void) { return 0; }' >main.c
  "$GCC" -fopenmp -no-pie -Wl,-x main.c old.o -lm -o discarded
  [ "$(listed discarded)" = "$(listed old.o)" ]
  strip --strip-unneeded old.o
  "$GCC" -fopenmp -no-pie main.c old.o -lm -o program
  [[ $(listed program) == "$(listed old.o)" && $(listed program) == *scale@* ]]
}

@test "functions that the linker folds together are both listed" {
  needs ld.lld
  for name in one two; do
    echo "void $name(int n, double *a) { for (int i = 0; i < n; i++) a[i] *= 3; }" >$name.c
  done
  compile -fPIC -ffunction-sections -shared -fuse-ld=lld -Wl,--icf=all,-Bsymbolic one.c two.c -o folded.so
  [ "$(nm folded.so | awk '$3 == "one" || $3 == "two" { print $1 }' | uniq | wc -l)" = 1 ]
  [ "$(listed folded.so)" = 'one@one.c two@two.c' ]
}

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
  "$GCC" -O2 -flto -fopenmp -foffload=disable -fPIC -c \
    "$ROOT"/testsuite/plugin/gcc/gimple/{openmp.c,fortran.f90}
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
