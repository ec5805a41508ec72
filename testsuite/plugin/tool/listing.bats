#!/usr/bin/env bats
# How perfmodel show ranks, filters and prints.

load ../../common

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  mkdir -p src/deep
  cat >src/deep/a.c <<'END'
double x[40000000], y[40000000];
void unknown(long n, double *a) { for (long i = 0; i < n; i++) a[i] += 1; }
double small(void) { double s = 0; for (int i = 0; i < 500; i++) s += x[i]; return s; }
void large(void) { for (int i = 0; i < 40000000; i++) y[i] += x[i]; }
END
  echo 'void medium(double *a) { for (int i = 0; i < 90000; i++) a[i] = a[i] / 3; }' >src/b.c
  compile -c src/deep/a.c src/b.c
}

setup() {
  cp "$BATS_FILE_TMPDIR"/*.o "$BATS_TEST_TMPDIR"
  cd "$BATS_TEST_TMPDIR" || return
}

listed() {
  perfmodel show --format json a.o b.o "$@" | jq -r '[.loops[].function] | join(" ")'
}

@test "known times come first, the longest at the top" {
  [ "$(listed)" = "large medium small unknown" ]
  [ "$(listed -D n=1e9)" = "unknown large medium small" ]
  [ "$(listed --sort source)" = "unknown small large medium" ]
  [ "$(listed --top 2)" = "large medium" ]
  [ "$(listed --top 3 --sort source)" = "small large medium" ]
  [ "$(perfmodel show a.o b.o | awk '/\.c:/ { print $2 }' | xargs)" = "$(listed)" ]
}

@test "outer loops can be left out" {
  compile -c "$ROOT/examples/jacobi.c"
  [ "$(loops 'map(.innermost)' jacobi.o)" = '[false,true]' ]
  [ "$(loops 'map(.innermost)' jacobi.o --innermost --top 1)" = '[true]' ]
}

@test "filters choose by bound, file and function" {
  [ "$(listed --bound latency)" = small ]
  [ "$(listed --bound Latency,memory --function 's*' --function large)" = "large small" ]
  [ "$(listed --file b.c)" = medium ]
  [ "$(listed --file deep/)" = "large small unknown" ]
  [ "$(listed --file 'src/?.c' --top 1)" = medium ]
  run -1 perfmodel show a.o --file ep
  [[ $output == *"no loop passes"* ]]
  for words in "--top 0" "--top x" "--bound disk" "--sort up" "-D n=1:9:3"; do
    # shellcheck disable=SC2086 # the words are to be split
    run -2 perfmodel show a.o $words
    [[ $output == *"expected"* || $output == *"one value"* ]]
  done
}

@test "colour is for a terminal without NO_COLOR" {
  escapes() {
    env TERM=xterm "$@" python3 -c 'import pty; pty.spawn(["perfmodel", "show", "a.o"])' </dev/null |
      grep -c $'\033' || true
  }
  [ "$(escapes NO_COLOR=)" -gt 0 ]
  [ "$(escapes NO_COLOR=1)" = 0 ]
  [ "$(escapes NO_COLOR= TERM=dumb)" = 0 ]
  [[ $(TERM=xterm perfmodel show a.o) != *$'\033'* ]]
}

@test "names cannot steer a terminal or a spreadsheet" {
  for name in '=1+1' '+1' '-1' '@SUM(1)' ' =1' '\t=1' 'a;=1' '\033[2J'; do
    count=$((count + 1))
    printf '#line 1 "%s"\nvoid f%d(int n, int *a) { for (int i = 0; i < n; i++) a[i] += %d; }\n' \
      "$name" $count $count
  done >odd.c
  compile -c odd.c
  perfmodel show odd.o --format csv | python3 -c 'import csv, sys
files = [row["file"] for row in csv.DictReader(sys.stdin)]
assert len(files) == 8 and not any(name.lstrip()[0] in "=+-@" for name in files), files'
  run perfmodel show odd.o
  [[ $output == *'?[2J'* && $output != *$'\033'* ]]
  run -0 perfmodel gpu odd.o f8 --gpu a100 --quick
  [[ $output == *'?[2J'* && $output != *$'\033'* ]]
  run -2 perfmodel explain odd.o 8
  [[ $output == *'?[2J'* && $output != *$'\033'* ]]
}

@test "SARIF has the compiler's warnings once, at encoded places" {
  cat >'a b#.c' <<'END'
static void add(long n, double *a, double *b) { for (long i = 0; i < n; i++) a[i] += b[i]; }
void f(double *a, double *b) { add(50000000, a, b); }
void g(double *a, double *b) { add(60000000, b, a); }
END
  compile -c 'a b#.c' -o twice.o
  perfmodel show twice.o --format sarif >out.sarif
  [ "$(jq -c '[.version, (.runs[0].results[] | select(.level == "warning") | .ruleId,
    (.locations[0].physicalLocation | .artifactLocation.uri, .region.startLine))]' out.sarif)" = \
    '["2.1.0","memory-bound","a%20b%23.c",1]' ]
  jq -e '.runs[0] | .tool.driver.rules as $rules | all(.results[]; $rules[.ruleIndex].id == .ruleId)' \
    out.sarif
}

@test "advice is in the JSON, the top of the table and SARIF, unless it is switched off" {
  ids='map(.advice[].id | select(. == "split-reduction"))'
  [ "$(loops "$ids" a.o --function small)" = '["split-reduction"]' ]
  [ "$(loops "$ids" a.o --function small --no-advice split-reduction)" = '[]' ]
  [[ $(perfmodel show a.o --top 1 --function small) == *"x split-reduction"* ]]
  perfmodel show a.o --format sarif | jq -e 'any(.runs[0].results[]; .ruleId == "split-reduction")'
}

@test "--gpu gives the verdicts of compiling with gpu=, which a recompute keeps" {
  compile -c "$ROOT/examples/jacobi.c" -o plain.o
  compile -c "$ROOT/examples/jacobi.c" -o given.o "$P-gpu=v100" "$P-size=n=3000"
  diff <(loops . given.o) <(loops . plain.o --gpu v100 -D n=3000)
  diff <(loops . given.o) <(loops . given.o -D n=3000)
  [ "$(loops 'map(.offload.gpu)' given.o)" = '["v100",null]' ]
  [[ $(perfmodel show given.o) == *"jacobi.c:6: "*v100* ]]
  run -2 perfmodel show plain.o --gpu absent
}

@test "an outer loop keeps its own instructions when its inner loop has no iterations" {
  echo 'void f(int n, int m, double *a) { for (int j = 0; j < m; j++) for (int i = 2; i < n; i++) a[j * n + i] += 1; }' >f.c
  compile -c f.c
  loops '.[0].cycles_per_iteration' f.o -D n=2 -D m=100 | jq -e '. >= 0.5'
}
