#!/usr/bin/env python3
"""Compares traffic=lc with Kerncraft's layer-condition model.

usage: traffic.py DATA-FOLDER
"""

import csv
import math
import pathlib
import sys
import tempfile

import product

LINKS = {"L1": "L1L2", "L2": "L2L3", "L3": "L3Mem"}
LINES_PER_BYTE = 8 / 64  # the reference counts 64-byte lines in eight iterations

Row = dict[str, str]


def function_of(kernel: str) -> str:
    name = kernel.lower().replace("-stencil", "").replace("-", "_")
    return f"stencil_{name}" if name[0].isdigit() or name == "uxx" else name


def predict(binary: pathlib.Path, row: Row) -> product.Loop:
    sizes = [f"-D{name}={row[name]}" for name in "NM" if row[name]]
    loops = product.show(binary, "--machine", row["machine"], "--traffic", "lc", *sizes)
    return next(loop for loop in loops
                if loop["function"] == function_of(row["kernel"]) and loop["innermost"])


def lines_agree(loop: product.Loop, row: Row) -> bool:
    return all(math.isclose(link[f"{ours}_bytes"] * LINES_PER_BYTE, float(row[f"{name}_{theirs}"]),
                            abs_tol=0.005)
               for link, name in zip(loop["ecm"]["links"], LINKS.values())
               for ours, theirs in (("load", "ld"), ("store", "ev")))


def threshold_error(loop: product.Loop, row: Row) -> float:
    """Returns how far the nearest threshold of the row's level is from the row's N."""
    level = row["role"].rpartition("-")[2]
    return min((abs(found["holds_up_to"] / int(row["N"]) - 1) for found in loop["thresholds"]
                if found["level"] == level and found["symbol"] == "N"), default=math.inf)


def main(data: str) -> int:
    table = pathlib.Path(data, "cpu/kerncraft-traffic/traffic.csv")
    if not table.exists():
        print(f"{table} is absent; give its folder as DATA=...")
        return 2
    rows = [row for row in csv.DictReader(table.read_text().splitlines())
            if row["predictor"] == "LC"]
    with tempfile.TemporaryDirectory() as folder:
        binary = pathlib.Path(folder, "kerncraft.o")
        product.compile_object(product.ROOT / "testsuite/kernels/kerncraft.c", binary, ["-O2"])
        results = [(row, predict(binary, row)) for row in rows]
    middle = [(row, lines_agree(loop, row)) for row, loop in results if row["role"] == "mid"]
    edges = [(row, threshold_error(loop, row)) for row, loop in results
             if row["role"].startswith("last-")]
    for row in [row for row, equal in middle if not equal] + [r for r, e in edges if e > 0.02]:
        print("differs:", row["machine"], row["kernel"], row["N"], row["M"], row["role"])
    equal = sum(equal for _, equal in middle)
    worst = max(error for _, error in edges)
    met = [product.verdict("line counts", f"equal on {equal} of {len(middle)} rows",
                           equal >= 0.95 * len(middle)),
           product.verdict("thresholds", f"worst of {len(edges)} is off by {worst:.2%}",
                           worst <= 0.02)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 2 else __doc__)
