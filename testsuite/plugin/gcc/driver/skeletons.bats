#!/usr/bin/env bats
# The skeletons of functions, and the variables of a unit.

load ../../../common

source_with() {
  cat <<END
$1
struct grid { int n; double *a; };
void other(void);
static inline void clear(struct grid *g) {
  $2
  for (int i = 0; i < g->n; i++)
    if (g->a[i] > 0) other();
  for (int i = 1; i < g->n; i *= 2) other();
}
void twice(struct grid *g, struct grid *h) { clear(g); clear(h); }
END
}

# Prints the ids of the loops and branches of `twice`.
ids() {
  perfmodel facts --skeleton "$1" | awk '/^function/ { on = $2 == "\"twice\"" }
    on && / id [0-9]+$/ { print $1, $NF }' | xargs
}

@test "loops and branches keep their ids when lines move and other functions come" {
  source_with '' '' >a.c
  source_with 'int more(int n) { int s = 0; while (n--) s += n & s; return s; }' $'\n\n/* moved */' >b.c
  compile -c a.c
  compile -g -c b.c
  [ "$(ids a.o)" = "$(ids b.o)" ]
  read -r _ first _ second _ third _ fourth _ <<<"$(ids a.o)"
  [[ $first != "$second" && $first == "$third" && $second == "$fourth" ]]
}

@test "a function without loops has its calls, members and constants" {
  cat >a.c <<'END'
#include <stdlib.h>
struct grid { int nx, ny; double *a; };
int depth = 7, given = 0, unset;
void make(struct grid *g, int n) { g->ny = n; g->a = malloc(24L * n); }
END
  compile -c a.c
  run -0 perfmodel facts --skeleton a.o
  grep -E 'store .*\+4 "ny"' <<<"$output"
  grep -E 'mul .* 24' <<<"$output"
  grep -E 'call p8 code:"malloc"' <<<"$output"
  grep -A1 '"depth"' <<<"$output" | grep -w 7
}

@test "note=summary has no skeleton, and strip removes it" {
  echo 'int secret_size = 5; int get(void) { return secret_size; }' >a.c
  compile -c a.c "$P-note=summary" -o summary.o
  run -1 perfmodel facts --skeleton summary.o
  compile -c a.c
  perfmodel facts --skeleton a.o | grep secret_size
  strip -g a.o
  run perfmodel facts --skeleton a.o
  [[ $output != *secret_size* ]]
}

@test "static functions and variables of one name stay apart, also with -flto" {
  for unit in 3 50; do
    echo "static int n = $unit; void work(void);
      __attribute__((noipa)) static void part(void) { for (int i = 0; i < n; i++) work(); }
      void run$unit(void) { part(); n++; }" >"u$unit.c"
  done
  echo 'volatile int x; __attribute__((noipa)) void work(void) { x++; } void run3(void), run50(void);
    int main(void) { run3(); run50(); run3(); }' >main.c
  for flag in -fno-lto -flto; do
    compile $flag u3.c u50.c main.c -o app
    [ "$(perfmodel program app --format json | jq '.functions[] | select(.name == "work").calls')" = 57 ]
  done
}
