"""Runs the programs, and keeps what was measured in their folders."""

import json
import os
import pathlib
import shutil
import subprocess
import time
from typing import Optional

import product
from programs import manifest

SAMPLES_PER_SECOND = 3001  # a prime, which few time steps keep pace with
STACK_BYTES = 2048  # enough to get from a library routine back to its caller


def run(program: manifest.Program, binary: pathlib.Path, cores: int, *wrapper: product.Word,
        **environment: str) -> float:
    """Returns the seconds on the wall clock.  GLIBC_TUNABLES could ask for huge pages."""
    program.folder.mkdir(parents=True, exist_ok=True)
    for file in program.inputs:
        shutil.copy(file, program.folder)
    environment = {**os.environ, "GLIBC_TUNABLES": "", "OMP_NUM_THREADS": str(cores), **environment,
                   **dict(setting.split("=", 1) for setting in program.environment)}
    command = [*wrapper, *(word.replace("{binary}", str(binary)) for word in program.command),
               *manifest.words(program.arguments, cores)]
    with (program.folder / "output").open("w") as output:
        begun = time.perf_counter()
        status = subprocess.run(command, cwd=program.folder, env=environment,
                                stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                check=False).returncode
        seconds = time.perf_counter() - begun
    if status != program.status:
        raise RuntimeError(f"{program.name} ended with {status}; see {output.name}")
    return seconds


def count(program: manifest.Program, cores: int = 1) -> None:
    """More than one thread needs a build whose counters are atomic."""
    if program.counting:
        shutil.rmtree(program.folder / "counters", ignore_errors=True)
        run(program, program.counting, cores, GCOV_PREFIX=str(program.folder / "counters"),
            GCOV_PREFIX_STRIP="0")


def profile(program: manifest.Program, call_chains: bool = True) -> None:
    """Waiting for BPF events would add a second to each run."""
    chains = ["--call-graph", f"dwarf,{STACK_BYTES}"] if call_chains else []
    run(program, program.binary, program.cores, "perf", "record", "-qN", "--no-bpf-event", "-e",
        "cpu-clock", "-F", str(SAMPLES_PER_SECOND), *chains, "--")


def time_in_turn(programs: list[manifest.Program], rounds: int) -> None:
    """Other work on the host lasts for seconds, so it would spoil all runs of one program."""
    seconds = [[run(program, program.binary, program.cores) for program in programs]
               for _ in range(rounds)]
    for program, its_own in zip(programs, zip(*seconds)):
        (program.folder / "seconds.json").write_text(json.dumps(its_own))


def calibrate(host: pathlib.Path, tool: product.Word = product.TOOL) -> None:
    host.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([tool, "calibrate", "-o", host], check=True)


def least_seconds(program: manifest.Program) -> Optional[float]:
    path = program.folder / "seconds.json"
    return float(min(json.loads(path.read_text()))) if path.exists() else None
