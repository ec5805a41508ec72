#!/usr/bin/env bats
# What the subcommands and the compiler make of recorded runs.
# shellcheck disable=SC2154 # bats sets stderr

load ../../common
load record

@test "with nothing typed, each subcommand takes the recorded problem without a warning" {
  perfmodel record -o plain.yaml ./counting 32
  compile "$P-machine=sandybridge" -c loops.c
  local command
  for command in 'program app' 'program app --cores 4 --machine znver3' 'show app' 'show loops.o' \
    'show app --loops-alone' 'explain app relax' 'explain loops.o relax' 'report app -o -'; do
    # shellcheck disable=SC2086 # several words
    run -0 --separate-stderr perfmodel $command --sizes plain.yaml
    [[ $output == *'Recorded in plain.yaml: 1 run'* && ! $stderr ]]
  done
  for command in 'show app --format csv' 'show loops.o --format json' \
    'gpu app relax --gpu a100' 'gpu loops.o relax --gpu a100' 'measure app relax --seconds 0.01'; do
    # shellcheck disable=SC2086
    run -0 --separate-stderr perfmodel $command --sizes plain.yaml
    [[ $output == *3200* && ! $stderr ]]
  done
  run -0 perfmodel explain loops.o relax --sizes plain.yaml
  [[ $output == *'n = 3200, from the recorded runs'* ]]
}

@test "a library need not have all that was recorded" {
  compile -shared -fPIC loops.c -o library.so
  run -0 --separate-stderr perfmodel program library.so --entry rows --sizes app.yaml --format json
  [ "$(jq '[.loops[].iterations] | max | round' <<<"$output") $stderr" = '25600 ' ]
}

@test "a parameter is not the variable of a loop that has its name" {
  [ "$(loops '[.[] | select(.line == 6).trip_count]' app --sizes app.yaml -D n=400)" = '[40000]' ]
  [ "$(loops '[.[] | select(.line == 6).trip_count]' app --sizes app.yaml -D n=400 --loops-alone)" = '[40000]' ]
  run -0 perfmodel show app --sizes app.yaml -D n=400
  [[ $output == *'Recorded in app.yaml: 3 runs at n=16 to 64; this is for n=400'* ]]
}

@test "a size for one function is not taken for the parameter" {
  run -0 perfmodel program app --sizes app.yaml -D main:n=400
  [[ $output == *warning*'decides nothing'* ]]
}

@test "a loop taken alone is less sure of a size that the runs leave in doubt" {
  local reasons='[.[] | select(.line == 6).confidence_reasons[] | select(contains("size"))]'
  [ "$(loops "$reasons" app --loops-alone --sizes app.yaml -D n=400)" = '[]' ]
  [ "$(loops "$reasons" app --loops-alone --sizes one.yaml -D n=400)" = '["unknown size"]' ]
}

@test "a range of a parameter gives each value its own sizes" {
  local alone
  # The array of 800 n bytes outgrows the 20 MiB of L3.
  for alone in '' --loops-alone; do
    run -0 perfmodel explain app relax $alone --sizes app.yaml -D n=10:100000:2 --format csv
    [ "$(cut -d, -f1,4 <<<"$output" | xargs)" = 'n,bound 10,core 100000,memory' ]
  done
  run -0 perfmodel measure app relax --seconds 0.01 --sizes app.yaml -D n=10:100:2
  [[ $output == *' 8 kB'*' 80 kB'* ]]
  run -0 perfmodel program app --sizes app.yaml --sweep n=1000,2000
  [[ $output =~ 2000\ [^$'\n']*\ (1\.9|2\.0) ]]
}

@test "sizes does not ask for what is recorded" {
  [ "$(perfmodel sizes app --sizes app.yaml -D n=4000 | grep '^  [^#]')" = '  n: 4000' ]
  [ "$(perfmodel sizes app --loops-alone --sizes one.yaml | grep -c '^  [^#]')" = 0 ]
}

@test "one run names the further run that another size needs" {
  [ "$(predicted .seconds --sizes one.yaml -D n=400)" = null ]
  predicted '.unknown[0].reason' --sizes one.yaml -D n=400 | grep 'record a run with --at n=64'
  run -0 perfmodel show app --loops-alone --sizes one.yaml -D n=400
  [[ $output == *'warning: one.yaml: each size is left as it was recorded'*'--at n=64'* ]]
  run -0 warnings -c loops.c "$P-sizes=one.yaml" "$P-size=n=400"
  [ "$(grep -c 'record a run with --at n=64' <<<"$output")" = 1 ]
  perfmodel record -o plain.yaml ./counting 32
  run -0 perfmodel program app --sizes plain.yaml -D n=400
  [[ $output == *"'n' decides nothing"*'--at n=VALUE'* ]]
}

# Prints the warnings about app, which is built again.
after_change() {
  compile "$P-machine=sandybridge" main.c loops.c -o app
  { perfmodel program app --sizes app.yaml >/dev/null; } 2>&1
}

@test "lines above a function change nothing" {
  sed -i "1s/^/$(printf '\\n%.0s' {1..20})/" main.c loops.c
  [ "$(after_change)" = '' ]
  near "$(iterations loops.c:23 --sizes app.yaml)" '64 * 6400 * 4'
}

@test "a changed, added or removed function is named once, and the rest is used" {
  sed -i 's/^  for (long i = 1; i <= n; i++) a\[i\] \*= 0.5;/\n&/' loops.c
  [[ $(after_change) == *'counts are not used: relax' ]]
  near "$(iterations loops.c:3 --sizes app.yaml)" '64 * 6400 * 4'
  [ "$(perfmodel diff app app --sizes app.yaml 2>&1 | grep -c relax)" = 1 ]
  sed -i 's/relax/damp/' main.c loops.c
  run -0 after_change
  [[ $output == *'are not in the program: relax'*'in no recorded run: damp'* ]]
}

@test "the runs of another program are said to be that" {
  echo 'volatile int x; int main(void) { for (int i = 0; i < 99; i++) x++; }' >main.c
  : >loops.c
  [ "$(after_change)" = 'perfmodel: warning: app.yaml: its runs are of another program' ]
  mv main.c other.c
  [[ $(warnings -c other.c "$P-sizes=app.yaml") == *'is that of another program?'* ]]
}

warnings() {
  "$GCC" -O2 -fplugin="$BUILD/perfmodel.so" "$P-machine=sandybridge" "$@" 2>&1
}

# Prints the lines that get a warning.
warned() {
  warnings "$@" | sed -n 's/^[a-z0-9.]*:\([0-9]*\):[0-9]*: [wW]arning.*/\1/p' | xargs
}

@test "the compiler warns only of loops that do some of the work" {
  local flag
  [ "$(warned -c loops.c "$P-size=n=40000000")" = '6 10' ]
  [ "$(warned -c loops.c "$P-sizes=app.yaml")" = '' ]
  for flag in "$P-note=full" "$P-note=summary" "$P-note=none" -flto; do
    [ "$(warned main.c loops.c "$P-sizes=app.yaml" "$P-size=n=400000" "$flag")" = 6 ]
  done
}

@test "the file changes no code, and is a dependency" {
  compile -S loops.c "$P-note=none" "$P-sizes=app.yaml" "$P-size=n=400" -MD
  "$GCC" -O2 -S loops.c -o plain.s
  cmp loops.s plain.s
  grep -w app.yaml loops.d
}

@test "the tool says that a binary does not hold the runs that it was compiled with" {
  compile main.c loops.c "$P-sizes=app.yaml" -o app
  run -0 perfmodel program app
  [[ $output == *'warning: app was compiled with recorded runs'* ]]
  [ "$(after_change)" = '' ]
}

@test "a count that the compiler works out is not taken for a recorded one" {
  echo 'int a[99]; int main(void) { for (int n = 3; n < 9000; n *= 2) a[n % 99]++; }' >doubling.c
  compile doubling.c -o doubling
  run -0 perfmodel program doubling
  [[ $output != *warning* ]]
}

@test "the compiler takes the runs of C++, and names what has changed" {
  needs "${GCC/gcc/g++}"
  cat >p.cc <<'END'
#include <cstdlib>
template <class T> struct row {
  T *at; long n;
  __attribute__((noipa)) void operator*=(T s) { for (long i = 0; i < n; i++) at[i] *= s; }
  __attribute__((noipa)) void operator+=(T s) { for (long i = 0; i < n; i++) at[i] += s; }
};
int main(int, char **argv) {
  row<double> r = {(double *)calloc(atol(argv[1]), 8), atol(argv[1])};
  r += 1;
  for (int t = 0; t < 1000; t++) r *= 2;
}
END
  GCC=${GCC/gcc/g++} builds p.cc
  records p.yaml 100 200
  [ "$(warned -c p.cc "$P-sizes=p.yaml" "$P-size=n=1e8")" = 4 ]
  sed -i 's/s) { for/s) {\nfor/' p.cc
  run -0 warnings -c p.cc "$P-sizes=p.yaml"
  [[ $output == *'operator*='*'this function has other source or flags than in p.yaml'* && $output != *_ZN* ]]
}

@test "the compiler takes the runs of Fortran" {
  needs "${GCC/gcc/gfortran}"
  cat >work.f90 <<'END'
subroutine hot(n, a)
  real(8) :: a(n)
  do i = 1, n; a(i) = a(i) * 2; end do
end
subroutine cold(n, a)
  real(8) :: a(n)
  do i = 1, n; a(i) = a(i) + 2; end do
end
END
  cat >p.f90 <<'END'
character(20) :: word
real(8), allocatable :: a(:)
call get_command_argument(1, word)
read (word, *) n
allocate (a(n), source=0d0)
call cold(n, a)
do k = 1, 1000; call hot(n, a); end do
end
END
  GCC=${GCC/gcc/gfortran} builds p.f90 work.f90
  records p.yaml 100 200
  [ "$(warnings -c work.f90 "$P-sizes=p.yaml" "$P-size=n=1e8" -fdiagnostics-plain-output |
    sed -n 's/^work.f90:\([0-9]*\):.*arning.*/\1/p')" = 3 ]
}
