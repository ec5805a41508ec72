#!/usr/bin/env python3
"""Measures the CPU time of offload verdicts: in the compiler, and in the tool's full search.

Each function of the kernels counts as a case, and its time is shared among its nests.  The compiler
is asked about one function at a time, with and without gpu=.  Its figure is the median difference.
"""

import argparse
import collections
import os
import pathlib
import re
import statistics
import sys
import tempfile

import bench
import product

SOURCES = [*sorted(product.ROOT.glob("examples/stencils/*.c")),
           product.ROOT / "testsuite/kernels/offload.c",
           product.ROOT / "testsuite/validation/gpu/rajaperf.c",
           product.ROOT / "testsuite/models/gpu/stencil/forms/forms.c"]
COMPILER_MILLISECONDS = 10
TOOL_MILLISECONDS = 2000
SUSPECT_MILLISECONDS = 3


def stencil(name: str, arrays: int, radius: int) -> pathlib.Path:
    """Writes a 3-D star stencil over many arrays, of which the first is stepped."""
    names = [f"a{index}" for index in range(arrays)]
    points = " + ".join(f"{array}[c {sign} {reach} * {stride}]" for array in names for sign in "+-"
                        for reach in range(1, radius + 1) for stride in ("1", "n", "n * n")
                        if array == "a0" or sign == "+")
    loops = "".join(f"for (long {i} = {radius}; {i} < n - {radius}; {i}++) " for i in "kji")
    pointers = ", ".join(f"float *restrict {array}" for array in ["next", *names])
    return bench.written(f"{name}.c", f"""void {name}(long n, int steps, {pointers}) {{
  for (int t = 0; t < steps; t++) {{
    {loops}{{ long c = (k * n + j) * n + i; next[c] = {points}; }}
    float *old = a0; a0 = next; next = old;
  }}
}}""")


def milliseconds(words: list[product.Word]) -> float:
    """Returns the CPU time of a command, whose output is dropped."""
    return bench.finish(bench.start(["sh", "-c", 'exec "$@" >/dev/null', "sh",
                                     *map(str, words)])).milliseconds


def added_by_compiler(source: pathlib.Path, function: str, gpu: str, rounds: int) -> float:
    """Compiles FUNCTION alone: GCC drops the others once they are static."""
    others = set(re.findall(r"^\w+ \**(\w+)\(", source.read_text(), re.M)) - {function}
    text = re.sub(rf"^(?!static)(?=\w+ \**(?:{'|'.join(others) or '$^'})\()", "static ",
                  source.read_text(), flags=re.M)
    words: list[product.Word] = [product.GCC, product.PLUGIN, "-O2", "-w", "-S", "-o", "alone.s",
                                 f"-I{source.parent}", bench.written("alone.c", text)]
    added: list[float] = []
    # A disturbance is larger than the figure, so a large one is measured for longer.
    while len(added) < (5 if added and statistics.median(added) > SUSPECT_MILLISECONDS
                        else 1) * rounds:
        added.append(milliseconds([*words, product.argument("gpu", gpu)]) - milliseconds(words))
    return statistics.median(added)


def judge(name: str, times: dict[str, float], limit: float) -> bool:
    worst = max(times, key=lambda case: times[case])
    return product.verdict(name, f"median {statistics.median(times.values()):.1f} ms a nest, at "
                           f"most {times[worst]:.1f} ms ({worst}), of {len(times)} functions",
                           times[worst] <= limit)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", default="a100")
    parser.add_argument("--rounds", type=int, default=3, help="of each compilation")
    options = parser.parse_args()
    compiler, tool = {}, {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for source in [*SOURCES, stencil("star25", 1, 4), stencil("arrays40", 39, 1)]:
            product.compile_object(source, "all.o", ["-O2", product.argument("gpu", options.gpu)])
            nests = collections.Counter(loop["function"] for loop in product.show("all.o")
                                        if loop["offload"] and not loop["inlined_into"])
            for function, count in nests.items():
                case = f"{function} in {source.name}"
                compiler[case] = added_by_compiler(source, function, options.gpu,
                                                   options.rounds) / count
                tool[case] = milliseconds([product.BUILD / "perfmodel", "gpu", "all.o",
                                           function]) / count
    met = [judge("gpu=", compiler, COMPILER_MILLISECONDS),
           judge("perfmodel gpu", tool, TOOL_MILLISECONDS)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
