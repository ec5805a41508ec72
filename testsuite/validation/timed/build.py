"""Compiles the kernels: to objects with notes, and to a library for the measuring program."""

import pathlib
import re
import subprocess

import product
import timed.kernels
from timed.cases import FLAG_SETS
from timed.kernels import Kernel

FOLDER = product.BUILD / "timed"
INSTRUCTION = re.compile(r"\t[a-z]")


def object_of(source: pathlib.Path, flags: str) -> pathlib.Path:
    return FOLDER / flags / f"{source.stem}.o"


def assembly_of(source: pathlib.Path, flags: str) -> list[str]:
    return object_of(source, flags).with_suffix(".s").read_text().splitlines()


def library_of(flags: str) -> pathlib.Path:
    return FOLDER / flags / "kernels.so"


def label_of(source: pathlib.Path, line: int) -> str:
    """Returns the library's symbol for the instruction on a LINE of the assembly of SOURCE."""
    return f"at.{source.stem}.{line}"


def compile_kernels(everything: bool) -> None:
    """Compiles EVERYTHING, or else what is older than its source or the plugin."""
    shared = [product.BUILD / "perfmodel.so", timed.kernels.FOLDER / "kernel.h"]
    for flags, options in FLAG_SETS.items():
        (FOLDER / flags).mkdir(parents=True, exist_ok=True)
        for source in timed.kernels.sources():
            output = object_of(source, flags)
            newest = max(path.stat().st_mtime for path in [source, *shared])
            if everything or not output.exists() or output.stat().st_mtime < newest:
                product.compile_object(source, output, [*options, "-fPIC", "-save-temps=obj"])


def caller_of(kernel: Kernel) -> str:
    locals_ = [f"  {each.type} {each.name} = arguments[{i}].value;" if each.extents is None
               else f"  void *{each.name} = arguments[{i}].array;"
               for i, each in enumerate(kernel.parameters)]
    return "\n".join([
        f"{kernel.prototype};",
        f"void call_{kernel.name}(const timed_argument *arguments, uint64_t calls) {{", *locals_,
        "  while (calls--)",
        f"    {kernel.name}({', '.join(each.name for each in kernel.parameters)});", "}"])


def write_callers() -> pathlib.Path:
    parts = ['#include "call.h"']
    for source in timed.kernels.sources():
        text = source.read_text()
        parts += [match[0] for match in timed.kernels.STRUCT.finditer(text)]
        parts += [f'_Static_assert(sizeof({name}) == {size}, "padding");'
                  for name, (size, _) in timed.kernels.struct_types(text).items()]
        parts += map(caller_of, timed.kernels.read_file(source))
    path = FOLDER / "callers.c"
    path.write_text("\n".join(parts) + "\n")
    return path


def write_labelled(source: pathlib.Path, flags: str) -> pathlib.Path:
    """Copies the assembly with a symbol on each instruction, to trace addresses back to it."""
    path = object_of(source, flags).with_suffix(".labelled.s")
    path.write_text("".join(
        f"{label_of(source, number)}:{line}\n" if INSTRUCTION.match(line) else f"{line}\n"
        for number, line in enumerate(assembly_of(source, flags))))
    return path


def link_libraries() -> None:
    callers = FOLDER / "callers.o"
    subprocess.run([product.GCC, "-O2", "-fPIC", "-I", timed.kernels.FOLDER.parent, "-c",
                    write_callers(), "-o", callers], check=True)
    for flags in FLAG_SETS:
        kernels = [write_labelled(source, flags) for source in timed.kernels.sources()]
        subprocess.run([product.GCC, "-shared", "-Wl,-Bsymbolic", *kernels, callers, "-lm", "-o",
                        library_of(flags)], check=True)
