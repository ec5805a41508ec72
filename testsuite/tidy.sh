#!/bin/bash
# Runs clang-tidy on a file, unless it has passed with the same headers, flags and settings.
#
# usage: tidy.sh FOLDER FILE FLAG...
# ANALYZER_STEPS bounds the paths that the analyzer follows from each function.
set -euo pipefail
key=$({
  echo "${@:2}" "${ANALYZER_STEPS-}"
  clang-tidy --version
  clang-tidy --dump-config "$2" --
  # A missing header is for clang-tidy to report.
  cc -M -MG -MT '' "${@:2}" | tr -d ":\\\\" | xargs cat 2>&1 || true
} | sha256sum)
passed=$1/${key%% *}
[ ! -f "$passed" ] || exit 0
clang-tidy --quiet "$2" -- "${@:3}" ${ANALYZER_STEPS:+-Xclang -analyzer-config -Xclang "max-nodes=$ANALYZER_STEPS"} \
  2>&1 | sed '/ generated\.$/d'
touch "$passed"
