#!/usr/bin/env bats
# perfmodel report.

load common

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
