"""The programs to check: those that a manifest lists, or those of examples/programs."""

import configparser
import dataclasses
import os
import pathlib
import re
import shlex
import subprocess
from typing import Optional

import product

EXAMPLES = product.ROOT / "examples/programs"
KEYS = {"binary", "counting", "arguments", "values", "cores", "inputs", "environment", "status"}


@dataclasses.dataclass(frozen=True)
class Program:
    """doc/accuracy.md describes the fields, which are the keys of a manifest."""
    name: str
    folder: pathlib.Path  # where it runs, and its measurements are kept
    binary: pathlib.Path
    counting: Optional[pathlib.Path]
    arguments: str
    values: str
    cores: int = 1
    inputs: tuple[pathlib.Path, ...] = ()
    environment: tuple[str, ...] = ()
    status: int = 0
    command: tuple[str, ...] = ("{binary}",)  # before the arguments; not a key


def words(text: str, cores: int) -> list[str]:
    return shlex.split(text.replace("{cores}", str(cores)))


def sections(path: pathlib.Path, known: set[str]) -> list[configparser.SectionProxy]:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes="#")
    parser.read_string(path.read_text(), str(path))
    for name in parser.sections():
        if not re.fullmatch(r"\w[\w.+-]*", name):
            raise ValueError(f"{path}: [{name}] cannot be the name of a folder")
        if odd := sorted(parser[name].keys() - known):
            raise ValueError(f"{path}: [{name}] has the unknown key {odd[0]}")
        if "binary" not in parser[name]:
            raise ValueError(f"{path}: [{name}] has no binary")
    return [parser[name] for name in parser.sections()]


def from_section(keys: configparser.SectionProxy, here: pathlib.Path,
                 folder: pathlib.Path) -> Program:
    return Program(
        keys.name, folder / keys.name, here / keys["binary"],
        here / keys["counting"] if "counting" in keys else None,
        keys.get("arguments", ""), keys.get("values", ""), keys.getint("cores", 1),
        tuple(here / each for each in shlex.split(keys.get("inputs", ""))),
        tuple(shlex.split(keys.get("environment", ""))), keys.getint("status", 0))


def read(path: pathlib.Path, folder: pathlib.Path) -> list[Program]:
    return [from_section(keys, path.resolve().parent, folder) for keys in sections(path, KEYS)]


def build_examples(folder: pathlib.Path, *flags: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["make", "-s", "-C", folder, "-f", EXAMPLES / "Makefile",
                    f"GCC={product.GCC}", f"FLAGS={shlex.join(flags)}"],
                   env=os.environ | {"MAKEFLAGS": ""}, check=True)


def examples(folder: pathlib.Path) -> list[Program]:
    """Builds those that are older than their sources or the plugin."""
    modelled, counting = folder / ".modelled", folder / ".counting"
    for binary in modelled.glob("*.out"):
        if binary.stat().st_mtime < (product.BUILD / "perfmodel.so").stat().st_mtime:
            binary.unlink()
    build_examples(modelled, "-O2", "-g", "-w", product.PLUGIN)
    build_examples(counting, "-O0", "--coverage")
    programs = []
    for sizes in sorted(EXAMPLES.glob("*/sizes.yaml")):
        name = sizes.parent.name
        values = dict(re.findall(r"^ +(\w+): (\d+)", sizes.read_text(), re.M))
        threaded = any("pragma omp" in file.read_text() for file in sizes.parent.iterdir())
        programs.append(Program(
            name, folder / name, modelled / f"{name}.out", counting / f"{name}.out",
            " ".join(values.values()), " ".join(map("=".join, values.items())), 1 + threaded))
    return programs
