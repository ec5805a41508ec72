#!/usr/bin/env python3
"""Checks the counts of random programs against gcov's.  Each is equal, or said to be assumed."""

import argparse
import concurrent.futures
import functools
import os
import pathlib
import random
import subprocess
import sys
import tempfile

import product
from programs import counts, drawn, gcov, manifest, predictions, runs


def compare(seed: int, largest: int) -> list[counts.Count]:
    chance = random.Random(seed)
    n, m = chance.randint(1, largest), chance.randint(1, largest)
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        (folder / "drawn.c").write_text(drawn.program(seed))
        for flags in (["-O0", "--coverage", "-o", "counting"],
                      [chance.choice(["-O0", "-O2", "-O3"]), product.PLUGIN, "-o", "modelled"]):
            subprocess.run([product.GCC, "-w", *flags, "drawn.c"], cwd=folder, check=True)
        program = manifest.Program(f"seed {seed}", folder, folder / "modelled", folder / "counting",
                                   f"{n} {m}", f"n={n} m={m}")
        runs.count(program)
        functions = gcov.read(folder / "counters")
        prediction = predictions.predict(program, 1)
        compared = [*counts.compare_calls(functions, prediction),
                    *counts.compare_iterations(functions, prediction)]
    # What is not listed has no mark of its own.
    for count in compared:
        count.assumed |= not count.listed and bool(prediction["unknown"])
        if not count.equal and not count.assumed:
            print(f"seed {seed}, n={n} m={m}: {count.name} is {count.predicted:.12g}, "
                  f"and for gcov {count.counted}", flush=True)
    return compared


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="that of the first")
    parser.add_argument("--largest", type=int, default=60, help="of the arguments")
    parser.add_argument("--print", action="store_true", help="only print the first program")
    options = parser.parse_args()
    if options.print:
        print(drawn.program(options.seed), end="")
        return 0
    with concurrent.futures.ProcessPoolExecutor(os.cpu_count()) as pool:
        every = [count for compared in pool.map(
            functools.partial(compare, largest=options.largest),
            range(options.seed, options.seed + options.programs)) for count in compared]
    equal = sum(count.equal for count in every)
    assumed = sum(count.assumed and not count.equal for count in every)
    figure = f"{equal} of {len(every)} equal, and {assumed} more assumed"
    return not product.verdict("counts", figure, equal + assumed == len(every) > 0)


if __name__ == "__main__":
    sys.exit(main())
