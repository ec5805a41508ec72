#!/usr/bin/env bats
# A loop has one figure, whichever command or format asks, and whether or not a default is spelled out.

load ../../common

# figures BINARY FUNCTION OPTION...: the cycles of its one loop, to three digits, from each output.
figures() {
  local chosen=("$1" --function "$2" "${@:3}")
  {
    perfmodel show "${chosen[@]}" | awk '/^LOOP/ { at = index($0, "CY/IT") + 4 }
      /\.c:/ { $0 = substr($0, 1, at); print $NF }'
    perfmodel show "${chosen[@]}" --format csv | cut -d, -f12 | tail -n 1
    loops '.[0].cycles_per_iteration' "${chosen[@]}"
    perfmodel explain "$@" --format json | jq '.loops[0] | .prediction, .scaling.points[0][1]'
    perfmodel report "${chosen[@]}" -o - | grep -o '{"version".*}' |
      jq '.loops[0][.columns | split(" ") | index("cycles")]'
  } | awk '{ print /^>/ ? $0 : sprintf("%.3g", $0) }'
}

# agreed BINARY FUNCTION: prints the figure, and fails unless there is just one.
agreed() {
  for words in '' '--start warm' '--traffic refined --placement heap' '--cores 1 --ranks 1'; do
    # shellcheck disable=SC2086 # the words are to be split
    figures "$@" $words
  done | tee /dev/stderr | uniq -c | awk '$1 == 24 { print $2; found = 1 } END { exit !found }'
}

@test "a loop whose callee has only an unrolled loop has one figure" {
  cat >a.c <<'END'
extern double c[3][4];
__attribute__((noinline)) void shape(double x, double *out) {
  for (int m = 0; m < 4; m++)
    out[m] = c[0][m] + x / (c[1][m] + x * c[2][m]);
}
void apply(int n, double *x, double (*y)[4]) {
  for (int i = 0; i < n; i++)
    shape(x[i], y[i]);
}
END
  compile -O3 -c a.c
  agreed a.o apply
  [ "$(loops '.[0].status' a.o --function apply)" = '"modelled"' ]
}

@test "so has a linked loop on a machine that cares for its address" {
  [ "$(uname -m)" = x86_64 ] || skip "needs x86-64"
  echo 'void f(double *a, double s) { for (int i = 0; i < 1000; i++) a[i] = s; }' >f.c
  echo '{format: 1, inherits: znver3, core: {fetch_block: 64 B}}' >m.yaml
  compile -fno-tree-vectorize -fno-align-functions -fno-align-loops -c f.c "$P-machine=m.yaml"
  for padding in 0 48; do
    echo ".text; .p2align 6; .skip 64 + $padding" | as --noexecstack -o pad.o
    "$GCC" -shared -nostdlib pad.o f.o -o f.so
    agreed f.so f >>seen
  done
  [ "$(uniq seen | wc -l)" = 2 ]
}

@test "options that repeat those of the compilation need no facts" {
  compile -c "$KERNELS" -o summary.o "$P-note=summary" "$P-machine=haswell" "$P-start=cold"
  diff <(loops . summary.o) <(loops . summary.o --start cold --traffic refined --ranks 1 --machine haswell)
  run -2 perfmodel show summary.o --start warm
}

@test "the compiler and the tool both doubt a machine of another architecture" {
  local other=neoverse-v1
  [[ $("$GCC" -dumpmachine) == x86* ]] || other=haswell
  echo 'void f(int n, double *a) { for (int i = 0; i < n; i++) a[i] *= 2; }' >a.c
  compile "$P-machine=$other" -c a.c
  [[ $(loops '.[0].confidence_reasons' a.o) == *'the machine lacks these instructions'* ]]
  [ "$(loops . a.o)" = "$(loops . a.o --machine $other)" ]
}
