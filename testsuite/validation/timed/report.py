"""Prints the tables and verdicts of the timing benchmark."""

import collections
import math
import statistics
from typing import Callable, Iterable, Optional, Sequence

import product
import promises
from timed.cases import FLAG_SETS
from timed.scores import Score, error_of

MEDIAN_ERROR, TAIL_ERROR = 0.05, 0.18
SHARE_OF_PEER_ERROR = 0.5
MEMORY_SLOWDOWN, PRECISION_AND_RECALL = 1.5, 0.9
LONG_TRIP_COUNT = 200

Scores = Sequence[Score]


def quantile(values: Iterable[float], share: float) -> float:
    """Returns the least of VALUES that SHARE of them do not exceed."""
    ordered = sorted(values)
    return ordered[math.ceil(share * len(ordered)) - 1] if ordered else math.nan


def percent(share: float) -> str:
    return f"{share:.1%}" if math.isfinite(share) else "-" if math.isnan(share) else "missing"


def both_errors(errors: Sequence[float]) -> str:
    return f"{percent(quantile(errors, 0.5))} / {percent(quantile(errors, 0.9))}"


def number(value: Optional[float]) -> str:
    return "-" if value is None else f"{value:.3g}"


def table(rows: Sequence[Sequence[str]], numeric: range) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join(cell.rjust(width) if i in numeric else cell.ljust(width)
                               for i, (cell, width) in enumerate(zip(row, widths))).rstrip()
                     for row in rows)


def case_row(score: Score) -> list[str]:
    case, ours = score.case, score.calibrated
    notes = [f"{name} {number(cycles)}" for name, cycles in ours.penalties.items()]
    return [case.kernel.name, case.flags, case.level,
            number(score.measured), number(ours.cycles),
            "-" if ours.cycles is None else f"{ours.cycles / score.measured - 1:+.0%}",
            "-".join(map(number, ours.range or [None])) + " *"[not score.outcome.inside],
            number(score.shipped.cycles), number(ours.roofline), number(score.peer_cycles),
            f"{score.measurement.spread:.0%}", ours.confidence, ours.bound or "-",
            " ".join(f"{name}={value}" for name, value in case.shape.sizes.items()),
            ", ".join(filter(None, [*notes, ours.remark]))]


def case_table(scores: Scores) -> str:
    """Cycles per iteration, case by case.  A star marks a range that misses."""
    head = ["LOOP", "FLAGS", "LEVEL", "MEASURED", "PREDICTED", "ERROR", "RANGE ", "SHIPPED",
            "ROOFLINE", "MCA", "SPREAD", "CONFIDENCE", "BOUND", "SIZES", "PENALTIES"]
    return table([head, *map(case_row, scores)], range(3, 11))


def group_row(name: str, scores: Scores) -> list[str]:
    def errors(figure: Callable[[Score], Optional[float]]) -> str:
        return both_errors([error_of(figure(each), each.measured) for each in scores])

    return [name, str(len(scores)), errors(lambda each: each.calibrated.cycles),
            errors(lambda each: each.shipped.cycles), errors(lambda each: each.calibrated.roofline),
            both_errors([error_of(each.calibrated.nest_seconds, each.measurement.call_seconds)
                         for each in scores]),
            percent(statistics.mean(each.outcome.inside for each in scores))]


def group_table(title: str, scores: Scores) -> str:
    """Median and 90th percentile errors, by level and by family."""
    groups = {"all": list(scores)}
    for each in sorted(scores, key=lambda each: each.case.level):
        groups.setdefault(each.case.level, []).append(each)
    for each in scores:
        groups.setdefault(each.case.kernel.family, []).append(each)
    head = [title, "CASES", "CALIBRATED", "SHIPPED", "ROOFLINE", "WHOLE CALL", "IN RANGE"]
    return table([head, *(group_row(name, group) for name, group in groups.items() if group)],
                 range(1, len(head)))


def kind_table(title: str, scores: Scores) -> str:
    """What the widths of the ranges are taken from: measured over predicted, where the facts leave
    nothing open."""
    ratios = collections.defaultdict(list)
    for each in scores:
        if each.calibrated.cycles and not each.calibrated.guessed:
            ratios[each.calibrated.kind].append(each.measured / each.calibrated.cycles)
    return table([[title, "CASES", "5%", "MEDIAN", "95%"],
                  *([kind, str(len(own)),
                     *(f"{quantile(own, share):.2f}" for share in (0.05, 0.5, 0.95))]
                    for kind, own in sorted(ratios.items()))], range(1, 5))


def judge_errors(title: str, scores: Scores) -> bool:
    errors = [each.error for each in scores]
    met = product.verdict(
        f"{title}, calibrated", f"median / 90th percentile error {both_errors(errors)} over "
        f"{len(errors)} cases, {errors.count(math.inf)} not predicted",
        quantile(errors, 0.5) <= MEDIAN_ERROR and quantile(errors, 0.9) <= TAIL_ERROR)
    unlinked = [error_of(each.unlinked.cycles, each.measured) for each in scores]
    product.verdict(f"{title}, calibrated, from the objects before linking",
                    f"{both_errors(unlinked)} (no target)", True)
    shipped = [error_of(each.shipped.cycles, each.measured) for each in scores]
    product.verdict(f"{title}, nearest shipped machine",
                    f"{both_errors(shipped)} (no target)", True)
    return met


def judge_against_peer(title: str, scores: Scores) -> bool:
    """Compares on the loops that llvm-mca can read, so that it loses nothing on the others."""
    resident = [each for each in scores if each.case.level == "L1"]
    compared = [each for each in resident if each.peer_cycles is not None]
    if not compared:
        print(f"skip   {title}, against llvm-mca: it was absent, or read none of the loops")
        return True

    def medians(group: Scores) -> tuple[float, float]:
        return (quantile((each.error for each in group), 0.5),
                quantile((error_of(each.peer_cycles, each.measured) for each in group), 0.5))

    def figure(group: Scores) -> str:
        return " against ".join(map(percent, medians(group))) + f" on {len(group)}"

    long = [each for each in compared if (each.calibrated.trip_count or 0) >= LONG_TRIP_COUNT]
    straight = [each for each in long if each.measurement.peer
                and not each.measurement.peer.branches]
    ours, theirs = medians(compared)
    return product.verdict(
        f"{title}, median error in L1 against llvm-mca",
        f"{figure(compared)} of {len(resident)} cases; {figure(long)} with {LONG_TRIP_COUNT} trips "
        f"or more; {figure(straight)} of those without branches",
        ours <= SHARE_OF_PEER_ERROR * theirs)


def judge_ranges(title: str, scores: Scores) -> bool:
    return promises.judge(f"{title}, ranges", [each.outcome for each in scores])


def judge_memory_bound(title: str, scores: Scores) -> bool:
    from_l2 = {(each.case.kernel, each.case.flags): each.measured
               for each in scores if each.case.level == "L2"}
    pairs = [(each.calibrated.bound == "memory",
              each.measured >= MEMORY_SLOWDOWN * from_l2[each.case.kernel, each.case.flags])
             for each in scores if each.case.level == "memory"]
    agreed = pairs.count((True, True))
    said, true = sum(said for said, _ in pairs), sum(true for _, true in pairs)
    precision, recall = agreed / said if said else 1, agreed / true if true else 1
    return product.verdict(f"{title}, memory-bound verdicts",
                           f"precision {precision:.2f} ({agreed} of {said}), recall {recall:.2f} "
                           f"({agreed} of {true}), over {len(pairs)} cases",
                           min(precision, recall) >= PRECISION_AND_RECALL)


def by_flags(scores: Scores) -> dict[str, Scores]:
    groups = {" ".join(options): [each for each in scores if each.case.flags == flags]
              for flags, options in FLAG_SETS.items()}
    return {options: group for options, group in groups.items() if group}


def judge(title: str, scores: Scores) -> bool:
    met = [judge_errors(f"{title}, {options}", group)
           for options, group in by_flags(scores).items()]
    met += [check(title, scores)
            for check in (judge_against_peer, judge_ranges, judge_memory_bound)]
    return all(met)


def report_huge(scores: Scores) -> None:
    for title, set_aside in (("tuning", False), ("set aside", True)):
        part = [each for each in scores if each.case.kernel.set_aside == set_aside]
        for options, group in by_flags(part).items():
            product.verdict(f"{title}, {options}, on huge pages, in L3 and memory",
                            f"{both_errors([each.error for each in group])} (no target)", True)


def report(scores: Scores, worst: Optional[int]) -> bool:
    """Prints every case, or the WORST of each part; returns whether all targets are met."""
    parts = {title: [each for each in scores if each.case.kernel.set_aside == set_aside]
             for title, set_aside in (("tuning", False), ("set aside", True))}
    parts = {title: part for title, part in parts.items() if part}
    for title, part in parts.items():
        shown = part if worst is None else sorted(part, key=lambda each: -each.error)[:worst]
        if shown:
            print(f"\nCycles per iteration, {title} (* outside the range):\n{case_table(shown)}")
    print("\nMedian / 90th percentile error; WHOLE CALL is that of the outermost loop's seconds.")
    for title, part in parts.items():
        for options, group in by_flags(part).items():
            print(group_table(f"{title}, {options}", group), end="\n\n")
        print(kind_table(f"{title}, measured / predicted", part), end="\n\n")
    return all([judge(title, part) for title, part in parts.items()])
