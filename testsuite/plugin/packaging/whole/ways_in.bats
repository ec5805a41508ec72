#!/usr/bin/env bats
# The ways in: a clone of the last commit, its tarball, and the package made from that.  Each test
# leaves what the next one starts from, and uses its installation with the sources gone.

load ../../../common

setup_file() {
  [ -e "$ROOT/.git" ] || skip "needs a git checkout"
  WORK=$(mktemp -d)
  chmod 755 "$WORK"
  export WORK
}

teardown_file() {
  rm -rf "${WORK-}"
}

setup() {
  cd "$WORK" || return
  PATH=${PATH//$BUILD:/}
}

# Makes nothing of the variables of the make that runs the tests.
fresh_make() {
  env -u MAKEFLAGS -u BUILD -u COMMON_BUILD make -s "$@"
}

without_root() {
  if ((EUID == 0)); then setpriv --reuid nobody --regid nogroup --clear-groups "$@"; else "$@"; fi
}

# install_and_use FOLDER: installs from the built sources there, and removes them.
install_and_use() {
  local prefix=$WORK/home/$1
  mkdir -p home
  chmod -R a+rX "$1"
  chmod 777 home
  without_root env -u MAKEFLAGS -u BUILD -u COMMON_BUILD make -s -C "$1" install PREFIX="$prefix"
  rm -rf "$1"
  without_root env LD_LIBRARY_PATH="$prefix/lib" PATH="$prefix/bin:$PATH" \
    MANPATH="$prefix/share/man" CMAKE_PREFIX_PATH="$prefix" PKG_CONFIG_PATH="$prefix/lib/pkgconfig" \
    bash -s "$prefix" <"$BATS_TEST_DIRNAME/use.sh"
}

@test "a clone builds, and installs without root" {
  git clone -q "file://$ROOT" clone
  fresh_make -C clone -j"$(nproc)" all dist
  cp clone/build/perfmodel-*.tar.gz sources.tar.gz
  install_and_use clone
}

@test "the tarball gives the same bytes, in another folder and with many jobs" {
  mkdir -p 'far/away' tarball
  tar -xf sources.tar.gz -C far/away --strip-components 1
  (
    unset CC CXX # ccache would hand back the clone's objects
    umask 077
    TZ=Asia/Tokyo LC_ALL=C.UTF-8 fresh_make -C far/away -j16 all dist
  )
  cmp sources.tar.gz far/away/build/perfmodel-*.tar.gz
  mv -T far/away tarball
  install_and_use tarball
  diff -r -x perfmodel.pc -x man home/clone home/tarball
}

@test "the package is made from the tarball, and lintian accepts it" {
  needs dh
  needs lintian
  mkdir package
  tar -xf sources.tar.gz -C package --strip-components 1
  mkdir wrapper
  printf '#!/bin/sh\nexec /usr/bin/gcc "$@"\n' >wrapper/gcc
  chmod +x wrapper/gcc
  (unset CC CXX && PATH=$PWD/wrapper:$PATH fresh_make -C package deb)
  mv package/build/perfmodel_*.deb perfmodel.deb
  rm -rf package
  lintian --fail-on error,warning perfmodel.deb
  dpkg-deb --field perfmodel.deb Depends | grep -F "gcc-$(/usr/bin/gcc -dumpversion) (>= "
}

# The system that it is installed on is an overlay, which no other process sees.
@test "the package installs, works by both bare names, and leaves nothing behind" {
  [ -f perfmodel.deb ] || skip "needs the package"
  unshare --mount true 2>/dev/null || skip "needs root, for a mount namespace"
  unshare --mount bash -es "$BATS_TEST_DIRNAME/use.sh" <<'EOF'
mkdir layers
mount -t tmpfs none layers
for folder in usr etc var; do
  mkdir layers/$folder layers/$folder.work
  mount -t overlay none -o lowerdir=/$folder,upperdir=layers/$folder,workdir=layers/$folder.work /$folder
done
dpkg --no-triggers --path-include '/usr/share/*' -i perfmodel.deb
"$1" /usr
"$GCC" -fplugin=perfmodel -fsyntax-only -x c /dev/null
dpkg --no-triggers --purge perfmodel
[ -z "$(find layers/usr -name '*perfmodel*' ! -type c)" ]
EOF
}
