"""Runs the programs, and keeps what was measured in their folders."""

import json
import os
import shutil
import subprocess
import time
from typing import Optional, Sequence

import product
from programs import manifest

SAMPLES_PER_SECOND = 1000
STACK_BYTES = 2048  # enough to get from a library routine back to its caller


def run(program: manifest.Program, command: Sequence[product.Word], cores: int,
        **environment: str) -> float:
    """Returns the seconds on the wall clock.  GLIBC_TUNABLES could ask for huge pages."""
    program.folder.mkdir(parents=True, exist_ok=True)
    for file in program.inputs:
        shutil.copy(file, program.folder)
    environment = {**os.environ, "GLIBC_TUNABLES": "", "OMP_NUM_THREADS": str(cores), **environment,
                   **dict(setting.split("=", 1) for setting in program.environment)}
    with (program.folder / "output").open("w") as output:
        begun = time.perf_counter()
        status = subprocess.run([*command, *manifest.words(program.arguments, cores)],
                                cwd=program.folder, env=environment, stdin=subprocess.DEVNULL,
                                stdout=output, stderr=output, check=False).returncode
        seconds = time.perf_counter() - begun
    if status != program.status:
        raise RuntimeError(f"{program.name} ended with {status}; see {output.name}")
    return seconds


def count(program: manifest.Program) -> None:
    """One thread runs it, since gcov's counters are not atomic."""
    if program.counting:
        shutil.rmtree(program.folder / "counters", ignore_errors=True)
        run(program, [program.counting], 1, GCOV_PREFIX=str(program.folder / "counters"),
            GCOV_PREFIX_STRIP="0")


def profile(program: manifest.Program) -> None:
    run(program, ["perf", "record", "-qN", "-e", "cpu-clock", "-F", str(SAMPLES_PER_SECOND),
                  "--call-graph", f"dwarf,{STACK_BYTES}", "--", program.binary], program.cores)


def time_in_turn(programs: list[manifest.Program], rounds: int) -> None:
    """Other work on the host lasts for seconds, so it would spoil all runs of one program."""
    seconds = [[run(program, [program.binary], program.cores) for program in programs]
               for _ in range(rounds)]
    for program, its_own in zip(programs, zip(*seconds)):
        (program.folder / "seconds.json").write_text(json.dumps(its_own))


def least_seconds(program: manifest.Program) -> Optional[float]:
    path = program.folder / "seconds.json"
    return float(min(json.loads(path.read_text()))) if path.exists() else None
