#!/usr/bin/env bats
# perfmodel program on files that are not a whole program, or are an odd one.

load ../../common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cat >main.c <<'END'
void work(int n, double *a);
double a[1000];
int main(void) {
  for (int t = 0; t < 20; t++)
    work(1000, a);
}
END
  cat >work.c <<'END'
__attribute__((noipa)) void scale(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] /= 3;
}
void work(int n, double *a) {
  scale(n, a);
  scale(n / 2, a);
}
END
}

program() {
  perfmodel program --format json "${@:2}" | jq -c "$1" | tee /dev/stderr
}

# whole FILE...: all of the program is found in them.
whole() {
  [ "$(program '[.seconds > 0, .unknown, ([.loops[].iterations] | sort)]' "$@")" = '[true,[],[20,30000]]' ]
}

# lacks_work FILE...: there is no total, for want of that function.
lacks_work() {
  [ "$(program '[.seconds, (.unknown[0] | .name, .kind, .decisive), .loops[0].iterations]' "$@")" = \
    '[null,"work","code",true,20]' ]
  run -0 --separate-stderr perfmodel program "$@"
  [[ ${lines[0]} == *"is unknown" && ${lines[1]} == *"the cost of work"* ]]
}

@test "objects, archives, folders and libraries are linked" {
  compile -fPIC -c main.c work.c
  ar rc libwork.a work.o
  mkdir objects far
  cp main.o work.o objects
  "$GCC" -shared work.o -o far/libwork.so
  "$GCC" main.o -Lfar -lwork -o app
  whole main.o work.o
  whole libwork.a main.o
  whole objects
  whole app far/libwork.so
}

@test "a library that the loader would find is read unasked, and one that is absent is named" {
  mkdir lib
  compile -fPIC -shared work.c -o lib/libwork.so
  compile main.c -Llib -lwork -o app
  # shellcheck disable=SC2016 # the loader's variable
  compile main.c -Llib -lwork -Wl,-rpath,'$ORIGIN/lib' -o linked
  lacks_work app
  [[ $stderr == *"may be in libwork.so;"* ]]
  whole linked
  LD_LIBRARY_PATH=/nowhere:lib whole app
  run -0 --separate-stderr perfmodel program linked
  [[ $stderr == *"also read $PWD/lib/libwork.so"* ]]
  run -0 --separate-stderr perfmodel program linked lib/libwork.so
  [ -z "$stderr" ]
  "$GCC" -fPIC -shared work.c -o lib/libwork.so
  lacks_work linked
  [[ $stderr == *"may be in libwork.so;"* ]]
}

@test "code without facts leaves no total" {
  compile -c main.c
  "$GCC" -O2 -c work.c -o plain.o
  compile -c work.c "$P-note=summary" -o summary.o
  compile -fPIC -shared -s work.c -o stripped.so
  "$GCC" main.o plain.o -o app
  lacks_work main.o
  lacks_work app
  lacks_work main.o summary.o
  [[ $stderr == *"summary.o: compiled with note=summary"* ]]
  lacks_work main.o stripped.so
  [[ $stderr == *"stripped.so: its facts were stripped"* ]]
}

@test "a stripped program needs its debug file" {
  compile -g main.c work.c -o app
  objcopy --only-keep-debug app elsewhere.debug
  strip app
  run -1 perfmodel program app
  [[ $output == *"app: its facts were stripped"* ]]
  whole elsewhere.debug
  whole app elsewhere.debug
  objcopy --add-gnu-debuglink=elsewhere.debug app
  whole app
}

@test "notes of format 1 are named as what cannot be followed" {
  old=$ROOT/testsuite/fixtures/format-1/loops.elf
  run -1 perfmodel program "$old"
  [[ $output == *"loops.elf: its notes describe loops and not whole functions"* ]]
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || skip "the notes are for x86-64"
  echo 'void relax(int, int, float *, float *); float a[99], b[99]; int main(void) { relax(9, 9, a, b); }' >old.c
  compile -c old.c
  [ "$(program '[.seconds, .unknown[0].kind]' old.o "$old")" = '[null,"code"]' ]
  run -0 perfmodel program old.o "$old"
  [[ $output == *"compile it again"* ]]
}

@test "without a main, the functions that nothing calls are offered" {
  compile -c work.c
  run -1 --separate-stderr perfmodel program work.o
  [[ -z $output && $stderr == *"one may be the --entry: work" ]]
  [ "$(program '[.entry, .seconds > 0, .loops[0].iterations]' work.o --entry work -D n=100)" = '["work",true,150]' ]
  run -2 perfmodel program work.o --entry wrok
  [[ $output == *--entry:*wrok* ]]
}

@test "two mains, or two functions of the entry's name, are not chosen from" {
  echo 'int main(void) { return 0; }' >other.c
  compile -c main.c work.c other.c
  run -1 --separate-stderr perfmodel program main.o other.o work.o
  [[ -z $output && $stderr == *main.[co]*other.[co]* ]]
  for name in a b; do
    echo "static __attribute__((noipa)) int f(int x) { return x + 1; } int $name(void) { return f(1); }" >$name.c
  done
  compile -c a.c b.c
  run -2 --separate-stderr perfmodel program a.o b.o --entry f
  [[ -z $output && $stderr == *a.[co]*b.[co]* ]]
}

@test "files without notes, and damaged ones, are told apart" {
  "$GCC" main.c work.c -o plain
  run -1 perfmodel program plain
  [[ $output == *"compile with -fplugin"* ]]
  run -2 perfmodel program main.c
  compile -c main.c work.c
  run -2 --separate-stderr perfmodel program main.o work.o absent.o
  [[ $output == "main takes"* && $stderr == *absent.o* ]]
}

@test "mutual recursion is counted" {
  cat >p.c <<'END'
double a[1 << 12];
void up(int n);
__attribute__((noipa)) void down(int n) {
  for (int i = 0; i < n; i++)
    a[i] /= 3;
  if (n > 1)
    up(n / 2);
  a[0]++;
}
__attribute__((noipa)) void up(int n) {
  down(n);
  down(n);
  a[1]++;
}
int main(void) { down(1 << 12); }
END
  compile p.c -o p
  # Level k of 13 has 2^k calls of 2^(12 - k) iterations.
  [ "$(program '[.seconds > 0, (.functions | sort_by(.name) | map(.calls)), .loops[0].iterations]' p)" = \
    '[true,[8191,1,4095],53248]' ]
  [ "$(perfmodel program p | wc -l)" -lt 15 ]
}

@test "recursion without an end leaves no total" {
  cat >p.c <<'END'
volatile int x;
__attribute__((noipa)) void f(int n) { f(n + 1); x++; }
int main(void) { f(0); }
END
  compile p.c -o p
  [ "$(program '[.seconds, .unknown[0].decisive]' p)" = '[null,true]' ]
}

@test "10,000 functions are all counted, and fit a screen" {
  awk 'BEGIN {
    print "int x;"
    for (i = 10000; i >= 1; i--)
      print "void f" i "(void) { x++;", (2 * i <= 10000 ? "f" 2 * i "();" : ""), (2 * i < 10000 ? "f" 2 * i + 1 "();" : ""), "}"
    print "int main(void) { f1(); }" }' >p.c
  compile -O1 -fno-inline -fno-ipa-modref -fno-ipa-reference -fno-ipa-pure-const -c p.c
  [ "$(program '[.seconds > 0, (.functions | length, (map(.calls) | unique))]' p.o)" = '[true,10001,[1]]' ]
  [ "$(perfmodel program p.o | wc -l)" -le 40 ]
}
