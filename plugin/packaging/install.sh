#!/bin/bash
# Installs and uninstalls.  install.mk runs it, with its variables in the environment.
#
# usage: install.sh install | uninstall | uninstall-all
set -euo pipefail
shopt -s nullglob
umask 022
here=plugin/packaging
: "${BUILD:?}" "${GCC:?}" "${VERSION:?}"

# A shell other than bash leaves the tilde of PREFIX=~/.local as it is.
for name in PREFIX BINDIR PKGCONFIGDIR PLUGINDIR LOADERDIR; do
  folder=${!name/#\~\//$HOME/}
  [ -z "$folder" ] || printf -v "$name" %s "$(realpath -ms -- "$folder")"
done
root=$DESTDIR$PREFIX
builds=$root/lib/perfmodel
loader=$builds/perfmodel.so
bare_name=$DESTDIR$LOADERDIR/perfmodel.so

# put MODE FILE: writes the input to FILE.  A running compiler keeps the file that it has open.
put() {
  mkdir -p "$(dirname "$2")"
  cat >"$2.new"
  chmod "$1" "$2.new"
  mv -fT "$2.new" "$2"
}

link_to_loader() {
  mkdir -p "$(dirname "$1")"
  ln -sfrT "$loader" "$1"
}

# Leaves alone a link that another installation has taken over.
unlink_from_loader() {
  [ "$(realpath -m "$1")" != "$(realpath -m "$loader")" ] || [ ! -L "$1" ] || rm "$1"
}

# The files that are the same for all compilers.  Calls a function with each one's mode, its
# place, and the command that prints it.
each_common_file() {
  "$1" 755 "$DESTDIR$BINDIR/perfmodel" cat "$BUILD/perfmodel"
  "$1" 644 "$loader" cat "$COMMON_BUILD/loader.so"
  "$1" 644 "$DESTDIR$PKGCONFIGDIR/perfmodel.pc" fill_in $here/glue/perfmodel.pc.in
  "$1" 644 "$root/lib/cmake/perfmodel/perfmodel-config.cmake" fill_in $here/glue/perfmodel-config.cmake.in
  "$1" 644 "$root/lib/cmake/perfmodel/perfmodel-config-version.cmake" \
    fill_in $here/glue/perfmodel-config-version.cmake.in
  "$1" 644 "$root/include/perfmodel.mk" cat $here/glue/perfmodel.mk
  "$1" 644 "$root/share/bash-completion/completions/perfmodel" cat $here/completion.bash
  "$1" 644 "$root/share/man/man1/perfmodel.1" $here/man/write.sh perfmodel.1
  "$1" 644 "$root/share/man/man7/perfmodel-plugin.7" $here/man/write.sh perfmodel-plugin.7
}

fill_in() {
  local text tool
  text=$(<"$1")
  tool=$(realpath -ms --relative-to="$PREFIX" "$BINDIR/perfmodel")
  text=${text//@VERSION@/"$VERSION"}
  text=${text//@TOOL@/"$tool"}
  printf '%s\n' "${text//@PREFIX@/"${PREFIX// /\\ }"}"
}

write_file() {
  "${@:3}" | put "$1" "$2"
}

remove_file() {
  rm -f "$2"
}

# Each build keeps the name of its link, since its compiler may be gone when it is uninstalled.
remove_build() {
  [ ! -f "$1/link" ] || unlink_from_loader "$DESTDIR$(<"$1/link")"
  rm -f "$1/link" "$1/perfmodel.so"
  [ ! -d "$1" ] || rmdir "$1"
}

install_all() {
  local build=$builds/$BUILD_NAME
  put 644 "$build/perfmodel.so" <"$BUILD/perfmodel.so"
  each_common_file write_file
  link_to_loader "$bare_name"
  if [ -n "$PLUGINDIR" ]; then
    link_to_loader "$DESTDIR$PLUGINDIR/perfmodel.so"
    put 644 "$build/link" <<<"$PLUGINDIR/perfmodel.so"
  fi
  rm -rf "$root/share/doc/perfmodel"
  mkdir -p "$root/share/doc/perfmodel"
  cp -r --no-preserve=mode README.md doc examples "$root/share/doc/perfmodel"
  echo "Installed perfmodel $VERSION for $GCC ($BUILD_NAME) under $root."
  [ "$LOADERDIR" = /usr/lib ] ||
    echo "Use -fplugin=$LOADERDIR/perfmodel.so, or add $LOADERDIR to LD_LIBRARY_PATH."
}

uninstall_builds() {
  local build left
  for build; do
    remove_build "$build"
  done
  left=("$builds"/*/)
  if ((${#left[@]})); then
    echo "Builds for other compilers remain: $(basename -a "${left[@]}" | xargs)."
    echo "'make uninstall-all' removes them too."
    return
  fi
  unlink_from_loader "$bare_name"
  each_common_file remove_file
  rm -rf "$root/share/doc/perfmodel"
  rmdir "$builds" "$root/lib/cmake/perfmodel" 2>/dev/null || true
}

case $1 in
install) install_all ;;
uninstall) uninstall_builds "$builds/$BUILD_NAME" ;;
uninstall-all) uninstall_builds "$builds"/*/ ;;
esac
