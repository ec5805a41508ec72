"""Writes out small nests as distribute-loops says, compiles them, and compares their results.

The nests are dense with dependences, and often triangular, which those of grammar.py seldom are.
Their numbers are unsigned, so that a sum is exact in any order.  A nest that is refused is split
all the same, to show that the comparison tells.
"""

import argparse
import collections
import dataclasses
import pathlib
import random
import subprocess
import sys
import tempfile

from product import BUILD, GCC, compile_object

PARAMETERS = "(int n, T a[restrict N][N], T *restrict x, T *restrict y)"
HEAD = "typedef unsigned long T;\n#define N 16\n"
MAIN = """#include <stdio.h>
#include <string.h>
static void compare(int seed, void old PARAMETERS, void new PARAMETERS) {
  static struct { T a[N][N], x[N], y[N]; } data[2];
  int differs = 0;
  for (int n = 0; n < N - 3; n++) {
    T state = seed, *words = (T *)data;
    for (size_t at = 0; at < sizeof *data / sizeof(T); at++)
      words[at] = (state = state * 6364136223846793005 + 1442695040888963407) >> 20 | 1;
    data[1] = data[0];
    old(n, data[0].a, data[0].x, data[0].y);
    new(n, data[1].a, data[1].x, data[1].y);
    differs |= memcmp(data, data + 1, sizeof *data) != 0;
  }
  printf("%d %d\\n", seed, differs);
}
""".replace("PARAMETERS", PARAMETERS)


@dataclasses.dataclass
class Loop:
    low: str
    high: str  # which it includes
    ascends: bool
    body: str

    def header(self, counter: str) -> str:
        return (f"for (int {counter} = {self.low}; {counter} <= {self.high}; {counter}++)"
                if self.ascends else
                f"for (int {counter} = {self.high}; {counter} >= {self.low}; {counter}--)")


@dataclasses.dataclass
class Nest:
    outer: Loop
    statements: list[str]  # before each inner loop, and after the last
    loops: list[Loop]

    def body(self, first: int, last: int) -> str:
        """Returns the statements from FIRST to LAST, and the loops between them."""
        return self.statements[first] + "".join(
            f"\n{self.loops[at].header('k')} {{ {self.loops[at].body} }}\n{self.statements[at + 1]}"
            for at in range(first, last))

    def original(self) -> str:
        body = self.body(0, len(self.loops)).replace("s[j]", "s")
        return f"{self.outer.header('j')} {{ T s;\n{body} }}"

    def _all(self, test: str, body: str) -> str:
        return f"{self.outer.header('j')} if ({test}) {{ {body} }}\n"

    def _turned(self, loop: Loop, ascends: bool, edge: str = "") -> str:
        sweep = Loop("-1", "N", ascends, "").header("m")
        inside = self._all(f"{loop.low} <= k && k <= {loop.high}", loop.body)
        return f"{sweep} {{ {edge} int k = m; {inside} }}\n"

    def _parts(self, first: int, last: int) -> str:
        return self._all("1", self.statements[first]) + "".join(
            self._turned(self.loops[at], self.loops[at].ascends)
            + self._all("1", self.statements[at + 1]) for at in range(first, last))

    def split(self, spine: int, manner: list[str]) -> str:
        loop, end = self.loops[spine], len(self.loops)
        ascends = loop.ascends != ("backwards" in manner)
        if "before" in manner:
            edge = self._all(f"m == {loop.low if ascends else loop.high}", self.body(0, spine))
            return self._turned(loop, ascends, edge) + self._parts(spine + 1, end)
        if "after" in manner:
            edge = self._all(f"m == {loop.high} + 1" if ascends else f"m == {loop.low} - 1",
                             self.body(spine + 1, end))
            return self._parts(0, spine) + self._turned(loop, ascends, edge)
        return self._parts(0, end)


def generate(seed: int) -> Nest:
    rng = random.Random(seed)

    def element(counters: str) -> str:
        def subscript() -> str:
            return rng.choice(counters) + rng.choice(("",) * 8 + (" - 1", " + 1"))
        return rng.choice((f"a[{subscript()}][{subscript()}]", f"x[{subscript()}]",
                           f"x[{subscript()}]", f"y[{subscript()}]"))

    def inner() -> Loop:
        low, high = rng.choice((("1", "n"), ("1", "j - 1"), ("1", "j - 1"), ("j + 1", "n"),
                                ("j + 1", "n"), ("j", "n"), ("1", "j"), ("j", "j + 2")))
        one, two, three = (element("jk") for _ in range(3))
        return Loop(low, high, rng.random() < 0.8, rng.choice((
            f"s[j] -= a[k][j] * {two};", f"s[j] += {one} * {two};", f"{three} -= a[k][j] * {two};",
            f"{three} = s[j] = 3 * s[j] + {one};", f"{three} = 5 * {one} + s[j];")))

    start = rng.choice(("1", "y[1]", element("j"), element("j")))

    def statement() -> str:
        return rng.choice(("", "" if start == "1" else f"{start} = s[j];",
                           f"{element('j')} = 7 * s[j];", f"{element('j')} *= 3;",
                           f"{element('j')} = s[j] * {element('j')};"))

    loops = [inner() for _ in range(rng.choice((1, 1, 2)))]
    first = f"s[j] = {start}; {rng.choice(('', statement()))}"
    return Nest(Loop("1", "n", rng.random() < 0.6, ""), [first, *(statement() for _ in loops)],
                loops)


def verdicts(nests: dict[int, Nest], level: str,
             folder: pathlib.Path) -> dict[int, tuple[int, list[str]]]:
    """Returns the spine and the manner of each nest that may be split."""
    text, starts = HEAD, {}
    for seed, nest in nests.items():
        starts[seed] = text.count("\n") + 1
        text += f"void old{seed}{PARAMETERS} {{ {nest.original()} }}\n"
    (folder / "old.c").write_text(text)
    compile_object(folder / "old.c", folder / "old.o", [level, "-fno-ipa-icf"])
    done = subprocess.run([BUILD / "tests/verdicts", folder / "old.o"], capture_output=True,
                          text=True, check=True)
    found = {}
    for symbol, kind, _, spine, conditions, *rest in (
            line.split("\t") for line in done.stdout.splitlines()):
        seed = int(symbol.removeprefix("old").partition(".")[0])
        if kind == "distribute" and not conditions:
            found[seed] = ((int(spine.partition(";")[0]) - starts[seed] - 2) // 2,
                           rest[-1].split(";")[:-1])
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=5000, help="of nests")
    parser.add_argument("--level", default="1", help="of optimisation")
    options = parser.parse_args()
    nests = {seed: generate(seed) for seed in range(options.first, options.first + options.count)}
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        legal = verdicts(nests, f"-O{options.level}", folder)
        text = HEAD + MAIN + "".join(
            f"void old{seed}{PARAMETERS};\nstatic void new{seed}{PARAMETERS} {{ T s[N];\n"
            f"{nest.split(*legal.get(seed, (0, [])))}}}\n" for seed, nest in nests.items())
        calls = "".join(f"compare({seed}, old{seed}, new{seed});\n" for seed in nests)
        (folder / "new.c").write_text(f"{text}int main(void) {{\n{calls}}}\n")
        subprocess.run([GCC, "new.c", "old.o", "-o", "both"], cwd=folder, check=True)
        done = subprocess.run([folder / "both"], capture_output=True, text=True, check=True)
    counts: collections.Counter[str] = collections.Counter()
    for seed, differs in (map(int, line.split()) for line in done.stdout.splitlines()):
        verdict = " ".join(["allowed", *legal[seed][1]]) if seed in legal else "refused"
        counts[f"{verdict}, {'other' if differs else 'same'} result"] += 1
        if differs and seed in legal:
            print(f"seed {seed} is wrongly {verdict}:\n{nests[seed].original()}")
    for what, count in sorted(counts.items()):
        print(f"{count:8} {what}")
    return any(what.startswith("allowed") and "other" in what for what in counts)


if __name__ == "__main__":
    sys.exit(main())
