#!/bin/bash
# Prints a manual page: its template, with the lists filled in from the programs' own help.  GCC,
# BUILD and VERSION are in the environment.
#
# usage: write.sh perfmodel.1 | perfmodel-plugin.7
set -euo pipefail
here=$(dirname "$0")

roff() {
  awk -f "$here/help.awk"
}

commands() {
  local command
  for command in $("$BUILD/perfmodel" --help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p'); do
    "$BUILD/perfmodel" "$command" --help | sed '/^A BINARY/,$d' | roff
  done
}

plugin_help() {
  "$GCC" -fplugin="$(realpath "$BUILD/perfmodel.so")" -fplugin-arg-perfmodel-help -fsyntax-only \
    -x c /dev/null 2>&1
}

date=$(date -u +%F -d "@${SOURCE_DATE_EPOCH:-$(stat -c %Y Makefile)}")
while IFS= read -r line; do
  case $line in
  @COMMANDS@) commands ;;
  @OPTIONS@) "$BUILD/perfmodel" --help | sed -n '/^A BINARY/,$p' | roff ;;
  @ARGUMENTS@) plugin_help | roff ;;
  *) line=${line//@VERSION@/$VERSION} && printf '%s\n' "${line//@DATE@/$date}" ;;
  esac
done <"$here/$1.in"
