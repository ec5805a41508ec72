#!/usr/bin/env bats
# The examples of examples/build-systems, against an installation.

load ../../common

setup_file() {
  export PREFIX=$BATS_FILE_TMPDIR/prefix
  make_here install PREFIX="$PREFIX"
  unset MAKEFLAGS CFLAGS CXXFLAGS LDFLAGS
  export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig CMAKE_PREFIX_PATH=$PREFIX CC=$GCC
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp -r "$PREFIX/share/doc/perfmodel/examples/build-systems/." .
}

# Edits a file so that it is newer than all that was built.
edit() {
  until [ "$2" -nt "$3" ]; do sed -i "$1" "$2"; done
}

seconds() {
  loops 'map(select(.function == "smooth" and .innermost))[0].nest_seconds' "$1"
}

# follows_files PROGRAM COMMAND...: the command builds it with predictions, again only after a change.
follows_files() {
  "${@:2}"
  [ "$("$1")" = 0.25 ]
  [ "$(loops 'map(.machine) | unique' "$1")" = '["machine"]' ]
  touch -r "$1" built
  "${@:2}"
  [ ! "$1" -nt built ]

  # A small grid stays in L1, where half the clock takes twice the time.
  local large small
  large=$(seconds "$1")
  edit s/4000/20/ sizes.yaml "$1"
  "${@:2}"
  small=$(seconds "$1")
  edit s/2.6/1.3/ machine.yaml "$1"
  "${@:2}"
  jq -en "$small < $large / 1000 and ($(seconds "$1") / $small - 2 | fabs) < 0.01"
}

@test "Make" {
  follows_files make/smooth make -C make CC="$GCC"
  make -C make CC="$GCC" -B CFLAGS='-O2 -flto'
  perfmodel show make/smooth --function smooth
}

@test "pkg-config, with LTO" {
  needs pkg-config
  [ "perfmodel $(pkg-config --modversion perfmodel)" = "$(perfmodel --version)" ]
  [ -f "$(pkg-config --variable=makefile perfmodel)" ]
  follows_files pkg-config/smooth make -C pkg-config CC="$GCC" CFLAGS='-O2 -flto'
}

@test "CMake keeps the flags to the target" {
  needs cmake
  cmake -S cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  follows_files build/smooth cmake --build build
  [ "$(jq -r '.[] | select(.command | test("-fplugin")).file' build/compile_commands.json)" = "$PWD/smooth.c" ]
  run -1 grep plugin build/CMakeFiles/smooth.dir/link.txt
  cmake --build build --target predictions | grep 'smooth\.c:6'
}

@test "CMake puts a library's flags on the link line for LTO" {
  needs cmake
  needs ninja
  cmake -G Ninja -S cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON
  follows_files build/smooth cmake --build build
  grep -q -e -flto build/build.ninja
  run -0 cmake --build build --clean-first
  [[ $output != *"link line"* ]]
}

@test "CMake follows an inherited file in Fortran, in a folder with a space" {
  needs cmake
  fortran=$(sed -E 's,gcc([^/]*)$,gfortran\1,' <<<"$GCC")
  needs "$fortran"
  mkdir 'my code'
  printf 'subroutine s(n, a)\n real a(n)\n a = a * 3\nend\n' >'my code/s.f90'
  printf 'format: 1\ninherits: ../machine.yaml\n' >'my code/heir.yaml'
  cat >'my code/CMakeLists.txt' <<'EOF'
cmake_minimum_required(VERSION 3.20)
project(s Fortran)
find_package(perfmodel REQUIRED)
add_library(s STATIC s.f90)
perfmodel_enable(s ARGUMENTS size=n=100 no-advice=use-march,offload)
EOF
  FC=$fortran cmake -S 'my code' -B build -DCMAKE_BUILD_TYPE=Release -DPERFMODEL_MACHINE=heir.yaml
  cmake --build build
  fast=$(loops '.[0].nest_seconds' build/libs.a)
  edit s/2.6/1.3/ machine.yaml build/libs.a
  cmake --build build
  [ "$(loops ".[0] | [.trip_count, (.nest_seconds / $fast | round)]" build/libs.a)" = '[100,2]' ]
}

@test "Meson, with LTO" {
  needs meson
  meson setup build meson -Db_lto=true
  follows_files build/smooth ninja -C build
  ninja -C build predictions | grep 'smooth\.c:6'
}
