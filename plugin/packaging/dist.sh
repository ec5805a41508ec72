#!/bin/bash
# Writes the sources as a tarball that depends on their contents and the last commit's date alone.
#
# usage: dist.sh FOLDER-NAME FILE.tar.gz
set -euo pipefail

# Outside git, as in an unpacked tarball, every file has the date of that commit.
if [ -e .git ]; then
  date=$(git log -1 --format=%ct)
  sources() { git ls-files -z; }
else
  date=$(stat -c %Y Makefile)
  sources() {
    find .ci .clang-* .eslintrc.json .flake8 .gitignore COPYING Makefile README.md doc examples \
      machines models plugin testsuite -name __pycache__ -prune -o ! -type d -print0
  }
fi
trap 'rm -f "$2.new"' EXIT
sources | LC_ALL=C sort -z |
  tar --create --null --files-from=- --format=gnu --transform="flags=r;s,^,$1/," --owner=0 --group=0 \
    --numeric-owner --mode=u+w,go-w,a+rX,a-st --mtime="@${SOURCE_DATE_EPOCH:-$date}" | gzip -9n >"$2.new"
mv "$2.new" "$2"
