#!/usr/bin/env bats
# doc/json.md against what the tool prints.

load ../../common

# documented SECTION...: lists "KEY TYPE" for each key and type in these sections of the page.
documented() {
  awk -F' *[|] *' -v wanted=" $* " '
    /^## / { inside = index(wanted, " " substr($0, 4) " ") }
    inside && $2 ~ /^`/ {
      gsub(/`/, "", $2)
      keys = split($2, key, /, /)
      types = split($3, type, /, /)
      for (k = 1; k <= keys; k++)
        for (t = 1; t <= types; t++)
          print key[k], type[t]
    }' "$ROOT/doc/json.md" | sort -u
}

# printed: lists the same for the documents on its input.  The objects of an array have no row.
printed() {
  jq -r '(.loops // .changes + [{total: .total}])[] | paths as $path | (getpath($path) | type) as $type
    | select($path != ["total"] and ($type != "object" or ($path[-1] | type) == "string"))
    | ($path | map(if type == "number" then "[]" else "." + . end) | add)[1:] + " " + $type' |
    sed -E 's/\.(L[123]|memory) /.LEVEL /; s/storage\.[^ ]+/storage.ARRAY/' | sort -u
}

# agree PRINTED DOCUMENTED: each printed key and type has a row, and each row's key is printed.
agree() {
  diff /dev/null <(comm -23 "$1" "$2")
  diff <(cut -d' ' -f1 "$1" | sort -u) <(cut -d' ' -f1 "$2" | sort -u)
}

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  cat >kinds.c <<'END'
void opaque(void);
static inline void column(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i * n] *= 3;
}
void kinds(int n, int *index, double *a, double *b) {
  column(n, a);
  for (int i = 1; i < n; i++)
    a[index[i]] += a[i - 1];
  while (*index)
    opaque();
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    a[i] = 2 * b[i];
}
void steps(int n, int count, float (*restrict a)[n], float (*restrict b)[n]) {
  for (int t = 0; t < count; t++) {
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        b[j][i] = a[j - 1][i] + a[j + 1][i] + a[j][i - 1] + a[j][i + 1];
    float(*kept)[n] = a;
    a = b;
    b = kept;
  }
}
END
  compile -O3 -fopenmp -fPIC -c kinds.c "$P-gpu=v100" -o kinds.o
  compile -O3 -c "$ROOT/testsuite/kernels/nests.c" -o nests.o
  compile -c "$ROOT/testsuite/kernels/nests.c" "$P-note=summary" -o summary.o
}

@test "the keys of show and explain are those of the manual" {
  cd "$BATS_FILE_TMPDIR"
  "$GCC" -shared -fopenmp kinds.o -o kinds.so
  address=$(nm kinds.so | awk '$3 == "steps" { print $1 }')
  printf '%s\n' "1 PERF_RECORD_MMAP2 1/1: [0(0x100000) @ 0 00:00 0 0]: r-xp $PWD/kinds.so" \
    "1 1000 cpu-clock: $address ($PWD/kinds.so)" >profile.txt
  {
    perfmodel show kinds.o nests.o summary.o --format json
    perfmodel show kinds.o --entry steps -D n=100 --format json
    perfmodel show kinds.o --entry steps -D n=100 -D count=3 --format json
    perfmodel show kinds.so --perf profile.txt --format json
  } | printed >show.keys
  documented show >manual.keys
  agree show.keys manual.keys
  {
    perfmodel explain kinds.o kinds --format json --unit flop/s
    perfmodel explain kinds.o steps --format json -D n=10:1000:3log
  } | printed | sort -u - show.keys >explain.keys
  documented show explain >manual.keys
  agree explain.keys manual.keys
}

@test "the keys of diff are those of the manual" {
  compile -fno-tree-vectorize -c "$BATS_FILE_TMPDIR/kinds.c" -o scalar.o
  for old in kinds.o nests.o; do
    perfmodel diff "$BATS_FILE_TMPDIR/$old" scalar.o --format json
  done >changes.json
  compile -O1 -c "$BATS_FILE_TMPDIR/kinds.c" -o plain.o
  perfmodel diff "$BATS_FILE_TMPDIR/kinds.o" plain.o --entry steps -D n=100 -D count=300 --format json |
    cat - changes.json | printed >diff.keys
  documented diff >manual.keys
  agree diff.keys manual.keys
}
