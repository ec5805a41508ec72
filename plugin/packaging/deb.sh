#!/bin/bash
# Builds the Debian package from a tarball of the sources, and leaves it beside the tarball.
#
# usage: deb.sh VERSION FILE.tar.gz
set -euo pipefail
umask 022
if ! command -v dh >/dev/null; then
  echo "The package needs debhelper; run 'make setup SETUP=packaging'." >&2
  exit 1
fi
output=$(realpath "$(dirname "$2")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -xf "$2" -C "$work"
cd "$work/perfmodel-$1"
cp -r plugin/packaging/debian .
cat >debian/changelog <<EOF
perfmodel ($1) unstable; urgency=medium

  * Release $1.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -uR -r Makefile)
EOF
# The variables of the make that runs this are not those of the package.
unset MAKEFLAGS MFLAGS MAKELEVEL GCC BUILD COMMON_BUILD DESTDIR PREFIX BINDIR PKGCONFIGDIR PLUGINDIR LOADERDIR
dpkg-buildpackage --build=binary --no-sign --no-pre-clean
for package in "$work"/*.deb; do
  mv "$package" "$output"
  echo "Wrote $output/${package##*/}"
done
