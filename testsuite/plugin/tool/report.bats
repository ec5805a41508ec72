#!/usr/bin/env bats
# perfmodel report.

load ../../common

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  name='<img src=x onerror=window.failure=1>.c'
  cat >"$name" <<'END'
/* far from any loop */



void odd(int n, int *a) {
  for (int i = 0; i < n; i++) /* </script><b id="made">&amp;<!-- */
    a[i] += i;
}
END
  printf '/* \xff */\n' >>"$name"
  compile -c "$name" -o odd.o
  compile -c "$KERNELS" -o k.o
  compile -c "$ROOT/examples/jacobi.c" "$P-gpu=v100"
  compile -O3 -c "$ROOT/testsuite/kernels/nests.c" "$P-note=summary"
  perfmodel report odd.o k.o nests.o jacobi.o k.o k.o k.o k.o k.o k.o k.o k.o k.o -o report.html
}

@test "the page needs no other file, and holds only the source near loops" {
  page=$BATS_FILE_TMPDIR/report.html
  run -1 grep -E '<(link|img|iframe)|<script[^>]* src|url\(|@import|far from any loop' "$page"
  [ "$(grep -o '</script' "$page" | wc -l)" = 2 ]
  sed -n 's|<script id="data"[^>]*>\(.*\)</script>|\1|p' "$page" | jq -e '.files | length == 4'
}

@test "the page works in a browser" {
  needs chromium
  run -0 "$BATS_TEST_DIRNAME/browse.sh" "$BATS_FILE_TMPDIR/report.html" \
    "$BATS_TEST_DIRNAME/report.js" --virtual-time-budget=60000
  echo "$output"
  [ "$output" = passed ]
}

@test "no page is written without a place for it or a loop" {
  run -2 perfmodel report "$BATS_FILE_TMPDIR/k.o"
  run -2 perfmodel report "$BATS_FILE_TMPDIR/k.o" -o absent/report.html
  run -1 perfmodel report "$BATS_FILE_TMPDIR/k.o" --function absent -o report.html
  [ ! -e report.html ]
}

# time_loop COUNT WIDTH HEIGHT: so many stencils in one time loop; K in a bound is the number of each.
time_loop() {
  seq -f 'double *a%g;' 0 "$1"
  echo "void f(int t, int n, int m$(seq -f ', int n%g' "$1" | tr -d '\n')) { for (int s = 0; s < t; s++) {"
  for k in $(seq "$1"); do
    echo "for (int j = 1; j < ${3/K/$k}; j++) for (int i = 1; i < N; i++) a$((k - 1))[j * N + i] =" \
      "a${k}[j * N + i - N] + a${k}[j * N + i + N] * .5;" | sed "s/N/${2/K/$k}/g"
  done
  echo '}}'
}

# derived FILTER ARGUMENT...: applies a jq filter to the page's loops, as objects.
derived() {
  perfmodel report -o - "${@:2}" | grep -o '{"version".*}' |
    jq -c '(.columns | split(" ")) as $keys | .loops | map([$keys, .] | transpose | map({(.[0]): .[1]}) | add) | '"$1"
}

@test "each of 40 nests in a time loop has its own curves, through its prediction" {
  time_loop 40 n m | sed '$i for (int i = 0; i < n * m; i++) a0[i] /= 3;' >f.c
  compile -c f.c
  # shellcheck disable=SC2016 # the variable is jq's
  [ "$(derived 'map(.cycles as $own | .derivation | (.scaling.points[0][1] == $own), any(.sweep.points[]; .[1] == $own))
    | [length, all]' f.o)" = '[164,true]' ]
  # A point in the middle of the curve of the 20th nest is what show predicts.
  read -r n cycles < <(derived '.[40].derivation.sweep.points[9] | .[0], .[1]' f.o -D m=300 -D t=5 | xargs)
  [ "$(loops '.[40].cycles_per_iteration' f.o -D m=300 -D t=5 -D "n=$n")" = "$cycles" ]
  diff <(perfmodel explain f.o f --format json | jq '.loops[] | select(.line == 83)') \
    <(perfmodel explain f.o f.c:83 --format json | jq '.loops[]')
}

@test "a nest with many sizes has charts for the first, and says so" {
  time_loop 20 nK nK >f.c
  compile -c f.c
  charted='map(select(.outer | not) | .derivation.sweep.name // empty)'
  # It has 41 loops, and so 400 / 41 sizes; the other 11 nests have two loops each.
  [ "$(derived "$charted | length" f.o 2>errors)" = 9 ]
  grep -q '22 loops, in nests with many sizes, have no chart' errors
  [ "$(derived "$charted | unique | length" f.o --thorough)" = 20 ]
}
