#!/usr/bin/env bats
# The manual pages and the completion, which both follow the programs' help.

load ../../common

# page NAME: checks it, and writes it as text.
page() {
  env -C "$ROOT" VERSION=1 GCC="$GCC" BUILD="$BUILD" plugin/packaging/man/write.sh "$1" >page
  mandoc -T lint -W warning page
  mandoc -T ascii -O width=300 page | sed 's/.\x08//g' | tr -s ' \n' ' ' >text
}

# Checks that each line of the input is in the text.
all_in_text() {
  tr -s ' ' | sed 's/^usage://; s/^ //' | grep -v '^Options:$' >lines
  [ "$(wc -l <lines)" -gt 20 ]
  while read -r line; do
    grep -qiF -e "$line" text || { echo "missing: $line" && return 1; }
  done <lines
}

commands() {
  perfmodel --help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p'
}

@test "perfmodel(1) has every command and option" {
  needs mandoc
  page perfmodel.1
  for command in $(commands); do perfmodel "$command" --help; done | sort -u | all_in_text
}

@test "perfmodel-plugin(7) has every argument and machine" {
  needs mandoc
  page perfmodel-plugin.7
  compile "$P-help" -fsyntax-only -x c /dev/null 2>&1 | all_in_text
}

# Prints what is offered after the text.
offered() {
  COMP_LINE="perfmodel $1" bash --norc -c '
    source "$0"; COMP_POINT=${#COMP_LINE} COMP_WORDBREAKS=" =:"; _perfmodel perfmodel; echo "${COMPREPLY[*]}"' \
    "$ROOT/plugin/packaging/completion.bash"
}

@test "completion offers every command and option" {
  [ "$(offered '')" = "$(commands | xargs)" ]
  [ "$(offered exp)" = explain ]
  for command in $(commands); do
    diff <(offered "$command --" | tr ' ' '\n' | sort) \
      <(perfmodel "$command" --help | grep '^  --' | cut -c-34 | grep -oE -e '--[a-z-]+' | sort -u)
  done
}

@test "completion offers values, files and loops" {
  compile -c "$ROOT/examples/jacobi.c"
  mkdir 'the sources'
  [ "$(offered 'show --format ')" = 'text json csv sarif' ]
  [ "$(offered 'show --format=s')" = sarif ]
  [ "$(offered 'show --machine has')" = haswell ]
  [ "$(offered 'show --machine v10')" = '' ]
  [ "$(offered 'gpu jacobi.o sweep --gpu v10')" = v100 ]
  [ "$(offered 'calibrate --gpu --q')" = --quick ]
  [ "$(offered 'show --cores ')" = '' ]
  [ "$(offered 'report --source-dir ')" = 'the sources' ]
  [ "$(offered 'report -o the\ s')" = 'the sources' ]
  [ "$(offered 'show --thorough j')" = jacobi.o ]
  [ "$(offered 'explain --cores 2 jacobi.o s')" = sweep ]
  [ "$(offered 'explain jacobi.o jacobi.c:')" = '6 7' ]
  [ "$(offered 'machine i')" = import ]
  [ "$(offered 'machine show sandy')" = sandybridge ]
}

@test "completion offers the parameters of a program" {
  cat >p.c <<'END'
#include <stdlib.h>
volatile int x;
int main(int argc, char **argv) {
  int count = atoi(argv[1]);
  for (int i = 0; i < count; i++)
    x++;
}
END
  compile -c p.c
  [ "$(offered 'program p.o -D ')" = count= ]
  [ "$(offered 'program p.o --sweep co')" = 'count= cores=' ]
}
