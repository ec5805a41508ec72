#!/bin/bash
# Runs the linters on the whole tree.  The arguments are the preprocessor flags for C and C++.
set -euo pipefail
files() {
  find models plugin machines testsuite examples .ci -type f "(" "$@" ")" | sort
}
echo "clang-format"
files -name '*.[ch]' -o -name '*.cc' | xargs clang-format --dry-run -Werror
echo "shellcheck"
files -name '*.sh' -o -name '*.bash' -o -name '*.bats' -o -path .ci/run | xargs shellcheck
echo "flake8"
files -name '*.py' | xargs flake8
echo "mypy"
mypy --strict machines/tools/*.py testsuite/validation/*.py
echo "clang-tidy"
tidy() {
  xargs -P "$(nproc)" -I{} clang-tidy --quiet {} -- "$@" 2> >(grep -v ' generated\.$' >&2)
}
files -name '*.c' | tidy -std=gnu11 "$@"
files -name '*.cc' | tidy -std=gnu++17 "$@"
