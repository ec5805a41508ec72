"""Asks llvm-mca about the machine loop in which each kernel spends its time.

GCC emits several versions of a loop, so the kernel is sampled as it runs.  llvm-mca gets the
innermost loop with the most samples, without the side paths that never ran.
"""

import bisect
import collections
import dataclasses
import os
import re
import shutil
import subprocess
from typing import Optional, Sequence

import timed.build
import timed.runs
from timed.cases import Case
from timed.runs import Peer

PASSES = 500  # enough to hide the filling of the pipeline
BRANCH = re.compile(r"\t(j\w+|b|b\.?(?:eq|ne|[gl][te]|hi|ls|cs|cc|hs|lo|mi|pl|v[sc])|b\.\w+"
                    r"|[ct]bn?z|ret)\b")
VECTOR_ACCESS = re.compile(r"(p[sd]|dq[au]\d*)\t.*\(|%[yz]mm|\t(ld|st)\w+\t(q\d|\{[vz])")
NO_FALL_THROUGH = ("jmp", "b", "ret")


@dataclasses.dataclass(eq=False)
class Block:
    lines: list[str] = dataclasses.field(default_factory=list)
    samples: int = 0
    successors: list["Block"] = dataclasses.field(default_factory=list)


def find_program() -> Optional[str]:
    names = [os.environ.get("LLVM_MCA", "llvm-mca-22"),
             *(f"llvm-mca-{version}" for version in range(30, 10, -1)), "llvm-mca"]
    return next(filter(None, map(shutil.which, names)), None)


def instruction_addresses(flags: str) -> list[tuple[int, str]]:
    listing = subprocess.run(["nm", "-n", "--defined-only", timed.build.library_of(flags)],
                             capture_output=True, text=True, check=True).stdout
    rows = [line.split() for line in listing.splitlines()]
    return sorted(((int(address, 16), name) for address, _, name in rows),
                  key=lambda row: (row[0], row[1].startswith("at.")))


def blocks_of(case: Case, samples: collections.Counter[str]) -> list[Block]:
    """Returns the basic blocks of the kernel, the entry first."""
    lines = timed.build.assembly_of(case.kernel.source, case.flags)
    blocks, labels = [Block()], {}
    for number in range(lines.index(f"{case.kernel.name}:"), len(lines)):
        line = lines[number]
        if line.startswith("\t.size"):
            break
        if re.fullmatch(r"\.L\d+:", line):
            blocks += [Block()] if blocks[-1].lines else []
            labels[line[:-1]] = blocks[-1]
        elif timed.build.INSTRUCTION.match(line):
            blocks[-1].lines.append(line)
            blocks[-1].samples += samples[timed.build.label_of(case.kernel.source, number)]
            blocks += [Block()] if BRANCH.match(line) else []
    for block, following in zip(blocks, blocks[1:] + [Block()]):
        words = block.lines[-1].split() if block.lines else ["ret"]
        block.successors += [labels[words[-1]]] if words[-1] in labels else []
        block.successors += [] if words[0] in NO_FALL_THROUGH else [following]
    return blocks


def reached(starts: Sequence[Block], within: set[Block]) -> set[Block]:
    found: set[Block] = set()
    waiting = list(starts)
    while waiting:
        block = waiting.pop()
        if block in within and block not in found:
            found.add(block)
            waiting += block.successors
    return found


def innermost_loops(blocks: list[Block]) -> list[list[Block]]:
    """Returns the natural loops that hold no other, in the order of the assembly."""
    everything = set(blocks)
    loops = {}
    for header in blocks:
        dominated = everything - reached(blocks[:1], everything - {header})
        body = [block for block in blocks
                if block in dominated and header in reached(block.successors, dominated)]
        if header in body:
            loops[header] = body
    return [body for body in loops.values() if sum(block in loops for block in body) == 1]


def without_idle_paths(loop: list[Block]) -> list[Block]:
    """Drops the blocks without samples that the loop can go round."""
    busiest = max(loop, key=lambda block: block.samples)
    kept = set(loop)
    for block in sorted(loop, key=lambda block: -len(block.lines)):
        if not block.samples and busiest in reached(busiest.successors, kept - {block}):
            kept.remove(block)
    cycle = reached(busiest.successors, kept)
    return [block for block in loop
            if block in cycle and busiest in reached(block.successors, cycle)]


def analyse(program: str, loop: list[Block]) -> Optional[Peer]:
    path = without_idle_paths(loop)
    text = "".join(f"{line}\n" for block in path for line in block.lines)
    result = subprocess.run([program, "-mcpu=native", f"-iterations={PASSES}", "-all-views=false",
                             "-summary-view"], input=text, capture_output=True, text=True,
                            check=False)
    total = re.search(r"Total Cycles:\s+(\d+)", result.stdout)
    if not total:
        return None
    return Peer(int(total[1]) / PASSES, sum(len(block.lines) for block in loop),
                any(sum(each in path for each in block.successors) > 1 for block in path),
                bool(VECTOR_ACCESS.search(text)))


def ask(cases: Sequence[Case]) -> dict[str, Optional[Peer]]:
    """Returns the answer for each case; none at all without llvm-mca."""
    program = find_program()
    if not program or not cases:
        return {}
    symbols = {flags: instruction_addresses(flags) for flags in {case.flags for case in cases}}
    answers = {}
    for case, places in zip(cases, timed.runs.run_program(cases, "profile")):
        table = symbols[case.flags]
        samples = collections.Counter(
            table[bisect.bisect(table, place, key=lambda row: row[0]) - 1][1] for place in places)
        loop = max(innermost_loops(blocks_of(case, samples)), default=None,
                   key=lambda body: sum(block.samples for block in body))
        answers[case.key] = analyse(program, loop) if loop else None
    return answers
