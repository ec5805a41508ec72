#!/usr/bin/env bats
# perfmodel show and perfmodel facts.
# shellcheck disable=SC2154 # bats sets stderr

load ../../common

@test "reads objects, archives, libraries and executables, stripped or not" {
  compile -fPIC -c "$KERNELS" -o k.o "$P-keep-facts"
  echo 'int main(void) { return 0; }' >main.c
  ar rc libk.a k.o
  "$GCC" -shared k.o -o libk.so
  "$GCC" main.c k.o -o program
  strip program -o stripped
  [ "$(loops length k.o)" = 23 ]
  for file in libk.a libk.so program stripped; do
    diff <(loops . k.o) <(loops . $file)
  done
  [ "$(loops length .)" = $((5 * 23)) ]
}

@test "recomputing gives the JSON of compiling with the same inputs" {
  compile -O3 -c "$KERNELS" "$ROOT/testsuite/kernels/nests.c"
  mkdir given && cd given
  compile -O3 -c "$KERNELS" "$ROOT/testsuite/kernels/nests.c" "$P-machine=haswell" "$P-size=N=300" \
    "$P-size=triad:N=1000" "$P-cores=4" "$P-traffic=lc" "$P-start=cold"
  diff <(loops . ./*.o) \
    <(loops . ../*.o --machine haswell -D N=300 -Dtriad:N=1000 --cores 4 --traffic lc --start cold)
  diff <(loops . ../*.o) <(loops . ../*.o --traffic refined)
  [ "$(loops . ./*.o)" != "$(loops . ../*.o)" ]
}

@test "facts do not depend on the machine or the sizes" {
  compile -c "$KERNELS" -o plain.o
  compile -c "$KERNELS" -o given.o "$P-machine=znver3" "$P-size=N=7" "$P-cores=2"
  diff <(perfmodel facts plain.o | jq 'del(.functions[].unit)') \
    <(perfmodel facts given.o | jq 'del(.functions[].unit)')
}

@test "facts name strides, reductions and swaps" {
  compile -c "$ROOT/testsuite/kernels/nests.c"
  facts() { perfmodel facts nests.o | jq -c ".functions[] | select(.symbol == \"$1\").nests[0] | $2"; }
  [ "$(facts variable_length '.loops[1].accesses | map(.strides)')" = '[["8","8*m"],["8*n","8"]]' ]
  [ "$(facts triangular '.loops[1].trips')" = '"I0 + 1"' ]
  [ "$(facts imperfect '.loops[1].carried | map(.op // .kind) | sort')" = '["add","induction"]' ]
  [ "$(facts swapping '.loops[0].carried | map(.kind) | sort')" = '["induction","swap","swap"]' ]
  [ "$(facts recurrence '.loops[0].carried | map(.kind) | unique')" = '["induction","recurrence"]' ]
}

@test "a machine that is not shipped travels in the binary" {
  printf 'format: 1\ninherits: haswell\nname: mine\nmemory: {saturated: 5 GB/s}\n' >mine.yaml
  compile -c "$KERNELS" -o k.o "$P-machine=mine.yaml"
  compile -c "$KERNELS" -o sized.o "$P-machine=mine.yaml" "$P-size=N=5e7"
  rm mine.yaml
  diff <(loops . sized.o) <(loops . k.o -D N=5e7)
  [ "$(loops 'map(.machine) | unique' k.o)" = '["mine"]' ]
}

@test "a profile gives the trip counts and the branches" {
  cat >p.c <<'END'
#include <stdlib.h>
__attribute__((noipa)) void scale(int n, double *a) {
  for (int i = 1; i < n - 1; i++)
    if (a[i] > 0)
      a[i] = a[i] * 3;
}
int main(void) {
  double *a = calloc(1002, sizeof *a);
  for (int i = 1; i < 1001; i += 4)
    a[i] = 1;
  scale(1002, a);
}
END
  "$GCC" -O2 -fprofile-generate p.c -o p && ./p
  compile -fprofile-use p.c -o p
  figures='map(select(.function == "scale") | [.trip_count, .flops_per_iteration, .sizes[0].value, .sizes[0].origin])'
  [ "$(loops "$figures" p --loops-alone)" = '[[1000,0.25,1002,"profile"]]' ]
  [ "$(loops "$figures" p)" = '[[1000,0.25,1002,"derived"]]' ]
  [ "$(loops "$figures" p -D n=12)" = '[[10,0.25,12,"argument"]]' ]
}

@test "remarks reach the optimisation record" {
  compile -c "$ROOT/examples/streams.c" -fsave-optimization-record
  [ "$(gzip -dc ./*.opt-record.json.gz | grep -o 'perfmodel: loop is' | wc -l)" = 3 ]
}

@test "the table and the CSV have a line for each loop" {
  compile -c "$KERNELS" -o k.o
  run -0 perfmodel show k.o -D N=1000 -D M=1000
  [ "${#lines[@]}" = $((2 + 23 + 1)) ]
  [[ ${lines[-1]} == "The figures of generic-"*" are estimated; "* ]]
  [[ ${lines[1]} == LOOP*FUNCTION*BOUND* ]]
  perfmodel show k.o --format csv >k.csv
  python3 -c 'import csv; rows = list(csv.DictReader(open("k.csv")))
assert len(rows) == 23 and rows[4]["function"] == "triad" and rows[4]["flops_per_iteration"] == "2"'
}

@test "note=summary has the predictions and no facts" {
  compile -c "$KERNELS" -o full.o
  compile -c "$KERNELS" -o summary.o "$P-note=summary"
  diff <(loops 'map(.advice = null | .scalar = null | .limit = null | .advice_untried = null)' full.o) <(loops . summary.o)
  run -2 perfmodel show summary.o --cores 2
  [[ $output == *note=summary* ]]
}

@test "a unit without loops has only skeletons, which strip removes" {
  echo 'int f(int x) { return x + 1; }' >f.c
  compile -c f.c
  compile -c f.c -o summary.o "$P-note=summary"
  "$GCC" -O2 -c f.c -o plain.o
  cmp summary.o plain.o
  strip -g f.o -o stripped.o
  strip -g plain.o
  cmp stripped.o plain.o
  run -1 perfmodel show f.o
  [[ $output == *"no predictions found"* ]]
}

@test "bad input and bad usage exit with 2" {
  compile -c "$KERNELS" -o k.o
  head -c 2000 k.o >short.o
  for words in "show absent" "show $KERNELS" "show short.o" show "" "frob k.o" "show k.o --frob" \
    "show k.o --format xml" "show k.o -D n" "show k.o --machine nope"; do
    # shellcheck disable=SC2086 # the words are to be split
    run -2 --separate-stderr perfmodel $words
    [ -n "$stderr" ]
  done
}

@test "a size that no loop has is reported" {
  compile -c "$KERNELS" -o k.o
  run -0 --separate-stderr perfmodel show k.o -D N=10 -D rows=10
  [ "$stderr" = "perfmodel: warning: no loop has a size called 'rows'" ]
}

@test "odd bytes in a path survive the assembler and JSON" {
  cp "$ROOT/examples/streams.c" $'a"b\\c\xff.c'
  compile -c ./a*.c -o k.o
  [ "$(loops '.[0].file' k.o)" = '"./a\"b\\c?.c"' ]
}

@test "names that the analysis makes up outlive it" {
  echo 'int f(int *b, int *c, int *d) { int *a[3] = {b, c, d}; int s = 0;
    for (int i = 0; i < 3 && a[i]; i++) for (int j = 0; j < 70; j++) s += a[i][j];
    return s; }' >rows.c
  compile -c rows.c
  [ "$(loops '[.[].thresholds[].symbol] | unique' rows.o --cores 1)" = '["a.pitch"]' ]
  diff <(loops . rows.o) <(loops . rows.o --cores 1)
}
