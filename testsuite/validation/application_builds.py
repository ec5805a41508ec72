"""Builds and runs three simulation codes from Debian's sources, each with its own flags."""

import concurrent.futures
import dataclasses
import gzip
import json
import os
import pathlib
import re
import shutil
import subprocess
from typing import Callable, Sequence

import product
import sources

INPUTS = pathlib.Path(__file__).resolve().parent / "applications"
SAMPLES_PER_SECOND = 4000
LOOP = re.compile(r"\b(for|while|do)\b", re.I)
ENDLESS = re.compile(r"\bwhile\s*\(\s*(1|true)\s*\)", re.I)
STACK_BYTES = 1024  # enough to get from a function of libm back to its caller


def plot_library() -> list[sources.Source]:
    folder = sources.debian_source("xfoil") / "plotlib"
    names = "plt_base plt_font plt_util plt_color plt_old plt_3D set_subs gw_subs ps_subs".split()
    return [*(sources.Source(folder / f"{name}.f", sources.XFOIL_FLAGS) for name in names),
            sources.Source(folder / "Xwin2.c", ("-DUNDERSCORE",))]


@dataclasses.dataclass(frozen=True)
class Application:
    name: str
    files: Callable[[], list[sources.Source]]
    optimise: str
    libraries: tuple[str, ...]
    command: str  # for the shell, in a folder that holds the inputs and the program
    helpers: Callable[[], list[sources.Source]] = list  # libraries that come with it

    @property
    def folder(self) -> pathlib.Path:
        return product.BUILD / "applications" / self.name

    @property
    def sizes(self) -> pathlib.Path:
        return INPUTS / f"{self.name}.yaml"


APPLICATIONS = (
    Application("nec2c", sources.nec2c, "-O2", ("-lm",), "./program -i nec2c.nec -o nec2c.out"),
    Application("lammps", sources.lammps, "-O3", ("-lstdc++", "-lm"),
                "./program -log none <in.lj"),
    Application("xfoil", sources.xfoil, "-O2", ("-lgfortran", "-lm", "-lX11"),
                "./program <xfoil.in", plot_library))


def compile_all(files: Sequence[sources.Source], folder: pathlib.Path, *flags: str) -> None:
    """Leaves an object and the compiler's messages in FOLDER for each file."""
    def compile_one(source: sources.Source) -> None:
        with (folder / f"{source.path.stem}.log").open("w") as log:
            subprocess.run([product.GCC, *flags, *source.flags, "-c", source.path, "-o",
                            folder / f"{source.path.stem}.o"], stderr=log, check=True)

    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_one, files))


def link(application: Application, folder: pathlib.Path, *flags: str) -> None:
    """Links the objects in FOLDER with the others of the application, and adds the inputs."""
    objects = {path.name: path for each in ("helpers", "modelled", folder.name)
               for path in sorted((application.folder / each).glob("*.o"))}
    subprocess.run([product.GCC, *flags, *objects.values(), *application.libraries,
                    "-o", folder / "program"], check=True)
    shutil.copytree(INPUTS, folder, dirs_exist_ok=True)
    shutil.copy(sources.debian_source("lammps") / "bench/in.lj", folder)


def build(application: Application, machine: product.Word) -> None:
    compile_all(application.helpers(), application.folder / "helpers", "-w")
    compile_all(application.files(), application.folder / "modelled", application.optimise,
                product.PLUGIN, product.argument("machine", machine))
    link(application, application.folder / "modelled")


def run(application: Application, folder: pathlib.Path, prefix: str = "") -> None:
    subprocess.run(f"{prefix} {application.command}", shell=True, cwd=folder, check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def profile(application: Application) -> None:
    run(application, application.folder / "modelled",
        f"perf record -e cpu-clock:u -F {SAMPLES_PER_SECOND} --call-graph dwarf,{STACK_BYTES}")


def count_iterations(application: Application, files: set[str]) -> dict[str, int]:
    """Returns, by FILE:LINE, the iterations that gcov counts for a loop there: those of the line's
    busiest branch.  A `while (1)` is reported at an exit, and counted at its first statement."""
    folder = application.folder / "counted"
    compile_all([source for source in application.files() if source.path.name in files], folder,
                "-w", "-O0", "--coverage")
    link(application, folder, "--coverage")
    run(application, folder)
    subprocess.run(["gcov", "-jb", *folder.glob("*.gcda")], cwd=folder, check=True,
                   stdout=subprocess.DEVNULL)
    counts: dict[str, int] = {}
    for report in folder.glob("*.gcov.json.gz"):
        for file in json.loads(gzip.decompress(report.read_bytes()))["files"]:
            name = pathlib.Path(file["file"]).name
            text = pathlib.Path(file["file"]).read_text(errors="replace").splitlines()
            endless = 0
            for line in sorted(file["lines"], key=lambda line: int(line["line_number"])):
                number = line["line_number"]
                if ENDLESS.search("\n".join(text[max(0, number - 3):number - 1])):
                    endless = line["count"]
                count = max((branch["count"] for branch in line["branches"]), default=0)
                key = f"{name}:{number}"
                counts[key] = counts.get(key, 0) + (count if LOOP.search(text[number - 1])
                                                    else endless)
    return counts
