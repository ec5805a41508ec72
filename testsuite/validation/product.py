"""Runs the compiler with the plugin, and the tool, for the validation scripts."""

import functools
import json
import os
import pathlib
import struct
import subprocess
from typing import Any, Sequence, Union

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("BUILD", ROOT / "build")).resolve()
GCC = os.environ.get("GCC", "gcc")
PLUGIN = f"-fplugin={BUILD / 'perfmodel.so'}"

SHT_RELA, SHT_NOBITS = 4, 8
BOOKKEEPING = {0, 2, 3, 17, 18}  # the null section, symbol and string tables, and groups

OWN_SECTIONS = (b".note.perfmodel", b"lto_.opts")  # the second repeats the command line

Word = Union[str, pathlib.Path]
Loop = dict[str, Any]


def argument(key: str, value: object) -> str:
    return f"-fplugin-arg-perfmodel-{key}={value}"


def compile_object(source: Word, output: Word, flags: Sequence[Word]) -> None:
    subprocess.run([GCC, PLUGIN, "-w", *flags, "-c", source, "-o", output], check=True)


@functools.cache
def ask_compiler(option: str) -> str:
    return subprocess.run([GCC, option], capture_output=True, text=True, check=True).stdout.strip()


def code_of(path: pathlib.Path) -> list[object]:
    """Returns the sections and relocations of an ELF64 object, all but the plugin's notes.

    Sections and symbols are given by name, since adding a section renumbers both.
    """
    image = path.read_bytes()
    start, = struct.unpack_from("<Q", image, 0x28)
    count, names = struct.unpack_from("<HH", image, 0x3c)
    first = struct.unpack_from("<IIQQQQIIQQ", image, start)
    headers = [struct.unpack_from("<IIQQQQIIQQ", image, start + 64 * i)
               for i in range(count or first[5])]
    strings = headers[first[6] if names == 0xffff else names]

    def text(table: tuple[int, ...], offset: int) -> bytes:
        return image[table[4] + offset:image.index(0, table[4] + offset)]

    def symbol(table: tuple[int, ...], number: int) -> object:
        name, info, _, section, value, size = struct.unpack_from("<IBBHQQ", image,
                                                                 table[4] + 24 * number)
        home = text(strings, headers[section][0]) if 0 < section < len(headers) else section
        return text(headers[table[6]], name), info, home, value, size

    code: list[object] = []
    for name, kind, flags, _, offset, size, link, _, alignment, _ in headers:
        contents: object = size if kind == SHT_NOBITS else image[offset:offset + size]
        if kind == SHT_RELA:
            contents = [(where, info & 0xffffffff, symbol(headers[link], info >> 32), addend)
                        for where, info, addend
                        in struct.iter_unpack("<QQq", image[offset:offset + size])]
        if kind not in BOOKKEEPING and not text(strings, name).endswith(OWN_SECTIONS):
            code.append((text(strings, name), flags, alignment, contents))
    return code


def show(*words: Word) -> list[Loop]:
    """Returns the loops that `perfmodel show` lists; none for a binary without notes."""
    result = subprocess.run([BUILD / "perfmodel", "show", "--format", "json", *words],
                            capture_output=True, text=True, check=False)
    if result.returncode > 1:
        raise RuntimeError(result.stderr)
    loops: list[Loop] = json.loads(result.stdout)["loops"]
    return loops


def verdict(name: str, figure: str, met: bool) -> bool:
    print(f"{'ok    ' if met else 'MISSED'} {name}: {figure}", flush=True)
    return met
