#!/usr/bin/env bats
# Binaries that are damaged, foreign or too new.
# shellcheck disable=SC2154 # bats sets stderr

load ../../common

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  for name in one two three; do
    echo "void $name(int n, double *a) { for (int i = 0; i < n; i++) a[i] *= 3; }" | tee $name.c
  done >k.c
  printf 'format: 1\ninherits: %s\n' "$(perfmodel machine show native | sed -n 's/^name: //p')" >mine.yaml
  compile -fno-ipa-icf -c k.c "$P-machine=mine.yaml"
  compile -c one.c two.c
}

setup() {
  cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/*.o .
}

# damage TYPE OFFSET BYTES: copies k.o to bad.o, with BYTES at OFFSET of the first note of TYPE.
damage() {
  local owner
  owner=$(LC_ALL=C grep -obUaP "\\x0$1\\x00mpperfmodel" k.o | head -n 1 | cut -d : -f 1)
  patch_at $((owner - 8 + $2)) "$3"
}

patch_at() {
  cp k.o bad.o
  printf '%b' "$2" | dd of=bad.o bs=1 seek="$1" conv=notrunc status=none
}

# shows FUNCTIONS MESSAGE ARGUMENT...
shows() {
  run -2 --separate-stderr perfmodel show --format json --sort source "${@:3}"
  echo "$stderr"
  [ "$(jq -r '[.loops[].function] | join(" ")' <<<"$output")" = "$1" ]
  [[ $stderr == *"$2"* ]]
}

@test "each kind of unreadable file is named for what it is, beside a good one" {
  : >empty
  mkfifo pipe
  shows one 'empty: the file is empty' empty one.o
  shows one 'pipe: not a regular file' pipe one.o
  shows one 'common.bash: not an ELF object' "$ROOT/testsuite/common.bash" one.o
  for size in 4 20 64 1000 -1; do
    head -c $size k.o >short.o
    shows one 'short.o: the file is cut short' short.o one.o
  done
  patch_at 62 '\xfe\x00' # the table of names
  shows one 'bad.o: the file is cut short or corrupt' bad.o one.o
  # Headers without sections, as the ELF specification lays them out.
  python3 -c 'import struct
open("i386.o", "wb").write(b"\x7fELF\1\1\1" + struct.pack("<9xHHI16xH10x", 2, 3, 1, 52))
open("s390x.o", "wb").write(b"\x7fELF\2\2\1" + struct.pack(">9xHHI28xH10x", 2, 22, 1, 64))'
  shows one 'i386.o: a 32-bit ELF file' i386.o one.o
  shows one 's390x.o: a big-endian ELF file' s390x.o one.o
  "$GCC" -c "$BATS_FILE_TMPDIR/one.c" -o plain.o
  run -1 perfmodel show plain.o
  [[ $output == *'no predictions found'*-fplugin* ]]
}

@test "a thin archive is followed, and one that is cut short keeps its whole members" {
  mkdir lib
  ar rcsT lib/thin.a one.o two.o
  [ "$(loops '[.[].function]' lib/thin.a)" = '["one","two"]' ]
  ar rcs whole.a one.o two.o
  size=$(stat -c %s two.o)
  for lost in 100 $((size + 30)) $((size + 60)); do
    head -c -$lost whole.a >short.a
    shows one ': the file is cut short' short.a
  done
}

@test "a bad note hides no other" {
  damage 3 200 '\x55\xaa'
  shows 'two three' 'the note at offset' bad.o
  run -0 perfmodel explain bad.o two
  for length in '\xff\xff\xff\xff' '\x08\x00' '\x00\x06'; do
    damage 3 4 "$length"
    shows 'two three' 'is skipped: it is cut short or corrupt' bad.o
  done
  for offset in 0 11 14; do # the length of the owner, the type, the owner
    damage 3 $offset '\x99'
    shows 'two three' 'its header is cut short or corrupt' bad.o
  done
  damage 3 28 X # a letter of a string
  shows 'two three' checksum bad.o
}

@test "without its unit or machine, a function keeps its stored predictions" {
  for type in 1 2; do
    damage $type 30 '\x01\x02'
    shows 'one two three' 'is skipped' bad.o
    shows two 'is skipped' bad.o two.o -D n=100
  done
}

@test "a note that is too new is named by its version, and an unknown type is skipped" {
  damage 3 24 '\x07'
  shows 'two three' 'it has format 7, and perfmodel' bad.o
  damage 3 8 '\x63'
  [ "$(loops '[.[].function]' bad.o 2>&1)" = '["two","three"]' ]
}

@test "a note past a limit is refused within 256 MB" {
  cat >big.s <<'END'
.section .note.perfmodel,"",%note
.4byte 10, 20000000, 0x706d0003
.ascii "perfmodel\0\0\0"
.zero 20000000
/* No strings, and a record of 2^22 + 5 bytes that claims 2^22 predictions. */
.4byte 10, 4194315, 0x706d0003
.ascii "perfmodel\0\0\0"
.byte 1, 0, 0x85, 0x80, 0x80, 2, 8, 0x80, 0x80, 0x80, 2
.zero 4194305
END
  "$GCC" -c big.s
  run -2 bash -c 'ulimit -v 262144 -t 10 && exec perfmodel show big.o one.o'
  [[ $output == *'larger than the limit of 16 MiB'*'cut short or corrupt'*one.c:1* ]]
}
