#!/usr/bin/env python3
"""Derives the measured figures of machines/gpu/ from the results of RRZE-HPC's gpu-benches.

usage: gpu_figures.py FOLDER

FOLDER holds the results as CSV files, one for each benchmark, with a column `gpu`.
"""

import csv
import pathlib
import statistics
import sys
from typing import Iterator

Row = dict[str, str]
Figures = Iterator[tuple[str, str]]

# The names under which each GPU appears, and its multiprocessors.
GPUS = {"v100": (["v100"], 80), "a100": (["a100_80"], 108), "a40": (["a40"], 84),
        "l40": (["l40"], 142), "gh200": (["gh200", "h200"], 132), "mi210": (["mi210"], 104)}
EDGE = 0.1  # a latency this near to that of a level belongs to it


def column(rows: list[Row], name: str) -> list[float]:
    return [float(row[name]) for row in rows]


def l2_latency(rows: list[Row]) -> float:
    """Returns the median over buffers that exceed every L1 and fit every L2."""
    return statistics.median(float(row["cycles"]) for row in rows
                             if 1024 <= float(row["buffer_kib"]) <= 3072)


def l2_edges(rows: list[Row]) -> tuple[float, float]:
    """Returns the KiB up to which the latency is that of L2, and from which that of memory."""
    curve = list(zip(column(rows, "buffer_kib"), column(rows, "cycles")))
    l2, memory = l2_latency(rows), curve[-1][1]
    return (max(kib for kib, cycles in curve if cycles <= l2 * (1 + EDGE)),
            min(kib for kib, cycles in curve if cycles >= memory * (1 - EDGE)))


def latencies(rows: list[Row]) -> Figures:
    usable, exceeded = l2_edges(rows)
    yield "L1.latency", f"{float(rows[0]['cycles']):.0f} cy"
    yield "L2.latency", f"{l2_latency(rows):.0f} cy"
    yield "L2.usable", f"{usable:.0f} KiB"
    yield "L2.exceeded", f"{exceeded:.0f} KiB"
    yield "memory.latency", f"{float(rows[-1]['cycles']):.0f} cy"


def bandwidths(tables: dict[str, list[Row]], sms: int) -> Figures:
    l1, l2, stream = tables["l1_sweep"], tables["l2_sweep"], tables["stream"]
    clock_ghz = float(tables["latency"][0]["clock_mhz"]) / 1e3
    if l1:
        yield "L1.bandwidth", f"{max(column(l1, 'gbs')) / sms / clock_ghz:.0f} B/cy"
    usable = l2_edges(tables["latency"])[0]
    rate = statistics.median(float(row["gbs"]) for row in l2 or l1
                             if usable / 4 <= float(row["buffer_kib"]) <= usable)
    yield "L2.bandwidth", f"{rate:.0f} GB/s"
    # One load a thread cannot fill the fastest memories; the L2 sweep's largest buffer does.
    yield "memory.load", f"{max(column(stream, 'read') + column(l2, 'gbs')[-1:]):.0f} GB/s"
    for key, name in ("triad", "triad"), ("copy", "scale"), ("store", "init"):
        yield f"memory.{key}", f"{float(stream[-1][name]):.0f} GB/s"


def launches(tables: dict[str, list[Row]]) -> Figures:
    queued = [row for row in tables["small_kernels"] if row["launch"] == "stream"]
    if queued:
        times = [16 * float(row["n"]) / float(row["b256"]) for row in queued[:8]]
        yield "launch.kernel", f"{statistics.median(times):.0f} ns"
    rates = [float(row["b32"]) / (16 * 32) for row in queued]
    rates += [float(row["init"]) / (8 * float(row["block"])) for row in tables["stream"]]
    yield "launch.block", f"{1 / max(rates):.2f} ns" + ("" if queued else " at most")
    lone = next(row for row in tables["stream"] if row["block"] in ("32", "64"))
    nanoseconds = 8 * float(lone["resident_threads"]) / float(lone["init"])
    clock_ghz = float(tables["latency"][0]["clock_mhz"]) / 1e3
    yield "launch.turnover", f"{nanoseconds * clock_ghz:.0f} cy"


def main(folder: pathlib.Path) -> None:
    names = "latency", "l1_sweep", "l2_sweep", "stream", "small_kernels"
    rows = {name: list(csv.DictReader((folder / f"{name}.csv").read_text().splitlines()))
            for name in names}
    for gpu, (labels, sms) in GPUS.items():
        tables = {name: [row for row in rows[name] if row["gpu"] in labels] for name in names}
        print(f"{gpu}:")
        for key, value in (*latencies(tables["latency"]), *bandwidths(tables, sms),
                           *launches(tables)):
            print(f"  {key}: {value}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(pathlib.Path(sys.argv[1]))
