#!/usr/bin/env bats
# The command perfmodel record: what passes through it, and what a failure leaves behind.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; the inner shells expand

load ../../common
load record

# fails STATUS MESSAGE COMMAND...: and leaves the file and both folders as they were.
fails() {
  mkdir -p spool
  local before
  before=$(ls -AR; cat app.yaml)
  run "-$1" env TMPDIR="$PWD/spool" "${@:3}"
  [[ $output == *"$2"* ]]
  [ "$(ls -AR; cat app.yaml)" = "$before" ]
}

ADD=(perfmodel record -o app.yaml --at n=8 --)

@test "the program keeps its input, its outputs and its options" {
  run -0 --separate-stderr perfmodel record -o new.yaml \
    sh -c 'read -r n; ./counting "$n"; echo "$n $1"; echo noise >&2' sh --help <<<8
  [ "$output" = '8 --help' ]
  [ "$stderr" = $'noise\nperfmodel: new.yaml: added run 1, with 4 functions' ]
}

@test "a run that goes wrong leaves the file as it was" {
  fails 1 'killed by signal 11' "${ADD[@]}" ./counting
  fails 1 'killed by signal 9' "${ADD[@]}" sh -c './counting 8; kill -9 $$'
  fails 1 'has crashed' "${ADD[@]}" sh -c './counting; true'
  fails 1 'give --status 3' "${ADD[@]}" sh -c './counting 8; exit 3'
  fails 1 'app has counted nothing' "${ADD[@]}" ./app 8
  fails 2 'cannot run ./absent' "${ADD[@]}" ./absent
  fails 2 'usage: perfmodel record' "${ADD[@]}"
  fails 2 'cannot make a folder in absent' TMPDIR=absent "${ADD[@]}" ./counting 8
  fails 2 'no longer has the notes' "${ADD[@]}" sh -c 'cp counting c; ./c 8; rm c'
}

@test "--status accepts the usual status of a program" {
  run -0 perfmodel record -o new.yaml --status 3 sh -c './counting 8; exit 3'
  [[ $output == *'added run 1'* ]]
}

@test "a signal reaches the program, and ends the command as it would any other" {
  fails 143 'app.yaml is as it was' "${ADD[@]}" sh -c './counting 8; kill $PPID; exec sleep 60'
  fails 129 'app.yaml is as it was' "${ADD[@]}" sh -c './counting 8; kill -HUP $PPID; exec sleep 60'
}

@test "a full disk leaves the file as it was" {
  fails 1 'app.yaml is as it was' "${ADD[@]}" sh -c 'ulimit -f 0; ./counting 8'
  fails 2 'cannot write app.yaml: File too large' \
    sh -c 'ulimit -S -f 1; exec "$@"' sh "${ADD[@]}" sh -c 'ulimit -S -f unlimited; ./counting 8'
}

@test "what cannot keep runs is refused before the program starts" {
  echo '{"format": 1}' >braces.yaml
  mkfifo pipe
  local case
  for case in 'main.c:no valid sizes file' 'app:a binary' '.:Is a directory' '/dev/full:regular file' \
    'pipe:regular file' '/dev/stdout:regular file' 'absent/x:No such file' '-:needs -o FILE' \
    'braces.yaml:start of a line'; do
    fails 2 "${case#*:}" perfmodel record -o "${case%%:*}" touch started
  done
  fails 2 'it is the input' perfmodel record -o counting ./counting 8
  fails 2 'regular file' sh -c '"$@" >>app.yaml' sh "${ADD[@]}" ./counting 8
}

@test "a link stays a link, and a file keeps its mode" {
  mkdir kept
  ln -s runs.yaml kept/link.yaml
  records kept/link.yaml 8
  chmod 640 kept/runs.yaml
  records kept/link.yaml 16
  [ -L kept/link.yaml ]
  [ "$(grep -c 'at:.*work' kept/runs.yaml) $(stat -c %a kept/runs.yaml)" = '2 640' ]
}

@test "bad parameters are refused before the program starts" {
  local at
  for at in n n= n=-1 n=1.5 n=1e40 n=m f:n=3 trips@a.c:1=3 ranks=2; do
    fails 2 'perfmodel: --at: ' perfmodel record -o new.yaml --at "$at" touch started
  done
  fails 2 'given twice' perfmodel record -o new.yaml --at n=1 --at n=2 touch started
  fails 2 'have the parameter n' perfmodel record -o app.yaml touch started
  fails 2 'given as --at' perfmodel record -o new.yaml -D n=8 touch started
}

@test "runs at the same time are all kept" {
  seq 6 | xargs -P 6 -I N perfmodel record -o new.yaml --at n=N ./counting N
  [ "$(sed -n 's/.*at: {n: \(.\)}.*/\1/p' new.yaml | sort | xargs)" = '1 2 3 4 5 6' ]
}
