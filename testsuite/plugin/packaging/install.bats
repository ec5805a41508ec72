#!/usr/bin/env bats
# The plugin as a file: copied, installed, and loaded by each compiler proper.

load ../../common

@test "the plugin needs only the C library, and exports only its entry" {
  [ "$(objdump -p "$BUILD/perfmodel.so" | awk '/NEEDED/ { print $2 }' | grep -cvE '^(lib[cm]\.|ld-)')" = 0 ]
  [ "$(nm -D --defined-only -j "$BUILD/perfmodel.so" | xargs)" = "plugin_init plugin_is_GPL_compatible" ]
}

# Its references are weak, so the dynamic linker would not complain of a missing one.
@test "every compiler proper has what the plugin refers to" {
  nm -D --undefined-only -j "$BUILD/perfmodel.so" | grep -vE '@|^_ITM_|^__gmon' | sort >wanted
  # The plugin asks whether it is in Fortran before it calls these.
  sed -i '/gfc_cpp/d' wanted
  for program in cc1 cc1plus f951 lto1; do
    path=$("$GCC" -print-prog-name=$program)
    # Only C and C++ raise the event of pragmas, on which the plugin uses their preprocessor.
    [[ $program == cc1* ]] || sed -i -E '/pragma|cpp_|parse_in|deps_add_dep/d' wanted
    [ ! -f "$path" ] || diff /dev/null <(nm -D --defined-only -j "$path" | sort | comm -23 wanted -)
  done
}

@test "an installation under a prefix works by both bare names, and uninstalls" {
  make_here install PREFIX="$PWD/my prefix" PLUGINDIR="$PWD/plugins"
  LD_LIBRARY_PATH="$PWD/my prefix/lib" "$GCC" -O2 -w -fplugin=perfmodel.so -c "$KERNELS" -o one.o
  "$GCC" -O2 -w -iplugindir="$PWD/plugins" -fplugin=perfmodel -c "$KERNELS" -o two.o
  cmp one.o two.o
  'my prefix/bin/perfmodel' show one.o
  make_here uninstall PREFIX="$PWD/my prefix"
  [ -z "$(find 'my prefix' plugins ! -type d -o -name '*perfmodel*')" ]
}

@test "a system installation puts the files where GCC looks by itself, whatever the umask" {
  (umask 077 && make_here install DESTDIR="$PWD/stage")
  for name in stage/usr/lib "stage$("$GCC" -print-file-name=plugin)"; do
    "$GCC" -O2 -w -fplugin="$name/perfmodel.so" -c "$KERNELS" -o kernels.o
    stage/usr/local/bin/perfmodel show kernels.o
  done
  [ -z "$(find stage ! -perm -044)" ]
  run -1 grep -rlF "$PWD/stage" stage
  make_here uninstall DESTDIR="$PWD/stage"
  [ -z "$(find stage ! -type d)" ]
}

@test "the loader says which build is missing, and stays while another compiler's is left" {
  HOME=$PWD make_here install PREFIX=\~/prefix
  cp -r prefix/lib/perfmodel/*-* prefix/lib/perfmodel/x86-64-99.1.0
  run -0 make_here uninstall PREFIX="$PWD/prefix"
  [[ $output == *"remain: x86-64-99.1.0"* ]]
  run -1 "$GCC" -fplugin="$PWD/prefix/lib/perfmodel.so" -c "$KERNELS"
  [[ $output == *"no build for GCC $("$GCC" -dumpfullversion)"*"is missing"*"make install"* ]]
  make_here uninstall-all PREFIX="$PWD/prefix"
  [ -z "$(find prefix ! -type d)" ]
}

@test "make help lists every target" {
  make_here help | cut -d' ' -f1 | sort >listed
  make_here -pn help | sed -n 's/^\.PHONY: //p' | tr ' ' '\n' | grep -vx FORCE | sort -u >targets
  diff listed targets
}

# The plugin calls log2 when it chooses a size, and the compiler never does.
@test "a fault in the plugin costs the predictions, not the compilation" {
  echo 'double log2(double x) { return *(volatile double *)0 + x; }' >fault.c
  cc -shared -fPIC -fno-builtin fault.c -o fault.so
  LD_PRELOAD=$PWD/fault.so run -0 compile -c "$ROOT/examples/jacobi.c" -o with.o
  [[ $output == *"internal failure"* ]]
  "$GCC" -O2 -c "$ROOT/examples/jacobi.c" -o without.o
  run -1 perfmodel show with.o
  strip -g with.o without.o
  cmp with.o without.o
}
