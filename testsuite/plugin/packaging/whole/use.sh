#!/bin/bash
# Uses an installation as the manual says, from the files that it holds alone.
#
# usage: use.sh PREFIX
set -euxo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$1/share/doc/perfmodel/examples/." .

"$GCC" -O2 -fplugin=perfmodel.so jacobi.c 2>messages
grep -q 'memory-bound' messages
perfmodel show a.out --machine haswell --function sweep
[ "$(command -v perfmodel)" = "$1/bin/perfmodel" ]
compgen -G "$1/share/man/man1/perfmodel.1*"
compgen -G "$1/share/man/man7/perfmodel-plugin.7*"
bash -c "source '$1/share/bash-completion/completions/perfmodel' && complete -p perfmodel"

cd build-systems
unset MAKEFLAGS
make -C make CC="$GCC" PREFIX="${1%/usr}"
make -C pkg-config CC="$GCC"
CC=$GCC cmake -S cmake -B build -DCMAKE_BUILD_TYPE=Release
cmake --build build --target predictions
for folder in make pkg-config build; do
  perfmodel show $folder/smooth --function smooth
done
