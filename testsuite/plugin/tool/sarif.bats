#!/usr/bin/env bats
# The places in perfmodel show --format sarif.
# shellcheck disable=SC2016 # the variables in quotes are jq's

load ../../common

LOOP='for (int i = 0; i < n; i++) a[i] += 2 * b[i];'
HEAD='void f(int n, double *a, double *b) {'

# warned FILTER ARGUMENT...: applies a jq filter to the place of each warning; $run is the run.
warned() {
  perfmodel show --format sarif "${@:2}" | jq -r ".runs[0] as \$run | \$run.results[]
    | select(.level == \"warning\") | .locations[0].physicalLocation | $1"
}

# column_after TEXT: that of a loop which has TEXT before it, in the first line of its file.
column_after() {
  printf '%b%s%s }\n' "$1" "$HEAD" "$LOOP" >f.c
  compile -c f.c
  warned .region.startColumn f.o
}

@test "columns count characters, as the run says" {
  printf '/* a comment */\n#line 1\n%s\n  /* größe ÄÖÜ */ %s\n}\n' "$HEAD" "$LOOP" >f.c
  compile -c f.c
  [ "$(warned '[$run.columnKind, .region[]] | join(" ")' f.o)" = 'unicodeCodePoints 2 37' ]
  # The test of the loop is its 19th character, and the head has 37.
  [ "$(column_after '')" = 56 ]
  [ "$(column_after '\t')" = 57 ]
  [ "$(column_after '\xef\xbb\xbf')" = 56 ]
  [ "$(column_after '/*\xe4\xf6*/')" = 62 ]
  [ "$(column_after '/*\xe6\xb5\x81\xf0\x9f\x98\x80*/')" = 62 ]
}

@test "a column is left out if the source is gone or too short" {
  [ "$(column_after '')" = 56 ]
  mkdir moved
  mv f.c moved
  [ "$(warned '.region | keys[]' f.o)" = startLine ]
  [ "$(warned .region.startColumn f.o --source-dir moved)" = 56 ]
  echo 'int x;' >f.c
  [ "$(warned '.region | keys[]' f.o)" = startLine ]
}

@test "a relative path starts from the folder that it was compiled in" {
  for folder in one 'two words' gone; do
    mkdir "$folder"
    echo "$HEAD $LOOP }" >"$folder/f.c"
    (cd "$folder" && compile -c f.c)
  done
  rm gone/f.c
  compile -c "$PWD/one/f.c" -o absolute.o
  here=file://$(pwd -P)
  diff - <(warned '.artifactLocation | "\(.uriBaseId) \($run.originalUriBaseIds[.uriBaseId // ""].uri) \(.uri)"' \
    one two* gone absolute.o) <<END
SRCROOT $here/one/ f.c
SRCROOT2 $here/two%20words/ f.c
SRCROOT3 null f.c
null null file://$PWD/one/f.c
END
}
