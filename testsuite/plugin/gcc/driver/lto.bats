#!/usr/bin/env bats
# With -flto, a function keeps its pragmas, machine and options.

load ../../../common

SIZES='map([(.file | sub(".*/"; "")), .line, .trip_count]) | sort'

needs_x86() {
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || skip 'needs x86-64'
}

# Runs the compiler with the plugin and its warnings.  C has pragmas only from GCC 12.
warn() {
  "$GCC" -fplugin="$BUILD/perfmodel.so" -O2 -Wall "$@"
}

@test "pragmas give sizes and silence loops, however the program is partitioned" {
  cat >tri.cc <<'END'
__attribute__((noipa)) void tri(int n, double *__restrict a, double *__restrict b) {
#pragma perfmodel size(m = 50, n = 2 * m)
  for (int i = 0; i < n; i++) a[i] = b[i] * 3 + a[i];
}
__attribute__((noipa)) void ign(int n, double *__restrict a, double *__restrict b) {
#pragma perfmodel ignore
  for (int i = 0; i < n; i++) a[i] = b[i] * 5 + a[i];
}
double *a, *b;
int main(int c, char **) { tri(100 * c, a, b); ign(100 * c, a, b); return a[1] > 0; }
END
  warn tri.cc -o plain
  for how in -flto-partition={one,max,none} -ffat-lto-objects "-ffile-prefix-map=$PWD=."; do
    run -0 warn -flto=2 "$how" "$PWD/tri.cc" -o program
    [ -z "$output" ]
    [ "$(loops "$SIZES" program)" = "$(loops "$SIZES" plain)" ]
    [ "$(loops 'map(select(.line == 3) | .trip_count)' program --cores 2)" = '[100]' ]
  done
  warn -flto -c tri.cc
  warn -flto -r -flinker-output=rel tri.o -o again.o
  run -0 warn -flto again.o -o program "$P-size=tri:n=7"
  [[ -z $output && $(loops 'map(select(.line == 3) | .trip_count)' program) == '[7]' ]]

  # They leave the code as it is, and a link without the plugin is not disturbed.
  "$GCC" -O2 -flto tri.o -o without
  "$GCC" -O2 -w -flto tri.cc -o never
  cmp <(readelf -x .text without) <(readelf -x .text never)
  cmp <(readelf -x .text program) <(readelf -x .text never)
}

@test "a pragma stays with its own file, when files of one name are compiled in other folders" {
  mkdir one two three
  cat >shared.h <<'END'
static inline void shared(int k, double *a) {
#pragma perfmodel size(k = 9)
  for (int i = 0; i < k; i++) a[i] /= 3;
}
END
  write() {
    cat >"$1/unit.cc" <<END
#include "../shared.h"
$2
extern int n, k;
__attribute__((noipa)) static void work(double *a) { for (int i = 0; i < n; i++) a[i] *= $3; }
void $1(double *a) { work(a); shared(k, a); }
END
    (cd "$1" && compile -flto -fPIC -c unit.cc)
  }
  write one '#pragma perfmodel size(n = 100)' 3
  write two '#pragma perfmodel size(n = 200)' 5
  write three '' 7
  ar rc libtwo.a two/unit.o
  run -0 warn -flto -shared one/unit.o -Wl,--whole-archive libtwo.a -Wl,--no-whole-archive three/unit.o -o all.so
  [[ $(grep -c warning: <<<"$output") == 1 && $output == *three/unit.cc:4:*warning:* ]]
  [ "$(loops 'map(select(.line == 4 and .sizes[0].origin != "assumed") | [.file, .trip_count]) | sort' all.so)" = \
    '[["one/unit.cc",100],["two/unit.cc",200]]' ]
  [ "$(loops 'map(select(.line == 3) | .trip_count)' all.so)" = '[9,9,9]' ]
}

write_pair() {
  echo 'void fa(double *restrict a, double *restrict b) { for (int i = 0; i < 1024; i++) a[i] = b[i] / a[i]; }' >a.c
  echo 'void fb(double *restrict a, double *restrict b) { for (int i = 0; i < 1024; i++) a[i] = b[i] / a[i] + 1; }' >b.c
}

@test "each function has the machine that it was compiled for, in any order of linking" {
  local first=-march=znver3 second=-march=sandybridge
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || first=-mcpu=neoverse-n1 second=-mcpu=a64fx
  write_pair
  compile -O3 -fPIC $first -c a.c
  compile -O3 -fPIC $second -c b.c
  figures='map([.function, .machine, .cycles_per_iteration]) | sort'
  expected=$(loops "$figures" a.o b.o)
  "$GCC" -O3 -fPIC -flto $first -c a.c
  "$GCC" -O3 -fPIC -flto $second -c b.c
  for order in 'a.o b.o' 'b.o a.o'; do
    # shellcheck disable=SC2086 # the words are to be split
    compile -shared -flto $order -o both.so
    [ "$(loops "$figures" both.so)" = "$expected" ]
    [ "$(loops "$figures" both.so -D other=1 2>/dev/null)" = "$expected" ]
  done
}

@test "a target attribute chooses the machine of its own function only" {
  needs_x86
  write_pair
  sed 's/^void/__attribute__((target("arch=znver3"))) void/' a.c | cat - b.c >both.c
  compile -c both.c
  [ "$(loops 'map([.function, .machine]) | sort' both.o)" = '[["fa","znver3"],["fb","generic-x86-64"]]' ]
}

@test "the stored options give the code that the function's own gave" {
  needs_x86
  cat >sum.c <<'END'
double sum(int n, double *restrict a, const double *restrict b) {
  double s = 0;
  for (int i = 0; i < n; i++) s += a[i] = __builtin_sqrt(b[i]) * a[i] + b[i] / 3;
  return s;
}
END
  while read -ra flags; do
    "$GCC" -fPIC -flto "${flags[@]}" -c sum.c
    compile -shared -flto -O1 -march=haswell -funroll-loops -fno-math-errno sum.o -o sum.so -lm
    read -ra stored < <(perfmodel facts sum.so | jq -r '.functions[0].unit.flags')
    diff <("$GCC" -fPIC "${flags[@]}" -S sum.c -o -) <("$GCC" "${stored[@]}" -S sum.c -o -)
  done <<'END'
-O2
-Os -mtune=znver3
-Ofast -march=icelake-server -mprefer-vector-width=512
-O2 -ftree-vectorize -mavx2 -mfma -std=c11 -fno-math-errno
-O3 -fno-tree-vectorize -march=x86-64-v3 -funroll-loops --param max-unroll-times=2
-O3 -funsafe-math-optimizations -march=znver3 -mno-fma
END
}

@test "measure builds a loop with its own options, not those of the link line" {
  needs_x86
  write_pair
  "$GCC" -O3 -fPIC -flto -msse4.2 -mtune=znver3 -c a.c
  compile -shared -flto a.o -o a.so
  run -0 perfmodel measure a.so fa
  [[ $output == *'built with'*' -O3 '*-mtune=znver3*-msse4.2* && $output != *'compiled without'* ]]
}
