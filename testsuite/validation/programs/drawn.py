"""Draws C programs whose control follows from two arguments: nests with affine, triangular and
table bounds, periodic and early branches, counters in memory, and calls that may recur."""

import random

HEAD = """#include <stdlib.h>
struct box { int n, count; int *rows; };
int total, table[16], enabled = 1;
double x[256];
"""
MAX_DEPTH = 3


class Writer:
    """Each loop and branch has a line of its own, and a store that keeps it alive."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.names = 0
        self.functions = 0

    def name(self) -> str:
        self.names += 1
        return f"i{self.names}"

    def small(self, least: int = 1, most: int = 5) -> int:
        return self.random.randint(least, most)

    def size(self, known: list[str]) -> str:
        """Its value is from 0 to a few times the arguments."""
        a, b = self.random.choice(known), self.random.choice(known)
        return self.random.choice([
            a, a, a, "b->n", str(self.small(0, 20)), f"{a} + {self.small()}",
            f"{a} / {self.small(2)}", f"{a} % {self.small(2, 9)}", f"({a} < {b} ? {a} : {b})",
            f"({a} + {b}) / 2", f"table[{a} & 15]", f"b->rows[{a} % b->n]", "b->count % 7"])

    def test(self, known: list[str]) -> str:
        a, b = known[-1], self.size(known)
        return self.random.choice([
            f"{a} < {b}", f"{a} >= {b}", f"{a} == {b}", f"{a} % {self.small(2)} == 0",
            f"({a} + {b}) & 1", f"total % {self.small(2)}", f"{a} > 0 && {a} < {b}"])

    def work(self, known: list[str]) -> None:
        self.lines.append(f"x[({known[-1]} + {self.small(0, 99)}) & 255] *= 1.5;")

    def loop(self, known: list[str], depth: int) -> None:
        i, first, last = self.name(), self.size(known), self.size(known)
        self.lines.append(self.random.choice([
            f"for (int {i} = 0, e = {last}; {i} < e; {i}++) {{",
            f"for (int {i} = 0, e = {last}; {i} < e; {i}++) {{",
            f"for (int {i} = {first}, e = {last}; {i} <= e; {i} += {self.small()}) {{",
            f"for (int {i} = {last}; {i} > 0; {i}--) {{",
            f"for (int {i} = {last}; {i} > 1; {i} /= 2) {{",
            f"for (int {i} = 1, e = {last}; {i} < e; {i} *= 2) {{"]))
        self.work([*known, i])
        self.block([*known, i], depth + 1, True)
        self.lines.append("}")

    def statement(self, known: list[str], depth: int, in_loop: bool) -> None:
        kind = self.random.random()
        a, value = known[-1], self.size(known)
        if kind < 0.35 and depth < MAX_DEPTH:
            self.loop(known, depth)
        elif kind < 0.55:
            self.lines.append(f"if ({self.test(known)}) {{")
            self.statement(known, depth, in_loop)
            self.work(known)
            if in_loop and self.random.random() < 0.25:
                # A loop that GCC knows to end in its first iteration is none any more.
                self.lines.append(f"if (enabled) {self.random.choice(['break', 'continue'])};")
            self.lines.append("}")
        elif kind < 0.7 and self.functions and depth < 2:
            self.lines.append(f"f{self.random.randrange(self.functions)}(b, {value}, {a});")
        else:
            self.lines.append(self.random.choice([
                f"total += {self.small()};", "b->count++;", f"table[{a} & 15] = {value};",
                f"b->rows[{a} % b->n] = {value};", f"total = {value};"]))

    def block(self, known: list[str], depth: int, in_loop: bool) -> None:
        for _ in range(self.small(1, 3 if depth else 4)):
            self.statement(known, depth, in_loop)

    def function(self) -> None:
        own = f"f{self.functions}"
        self.lines.append(f"__attribute__((noinline)) void {own}(struct box *b, int p, int q) {{")
        if self.random.random() < 0.3:
            self.lines += ["if (p > 1)", f"{own}(b, p / {self.small(2, 3)}, q);"]
        self.work(["p"])
        self.block(["q", "p"], 1, False)
        self.lines.append("}")
        self.functions += 1


def program(seed: int) -> str:
    """Its arguments are n and m, from 1 up."""
    writer = Writer(seed)
    for _ in range(writer.small(1, 3)):
        writer.function()
    writer.lines += ["int main(int argc, char **argv) {", "int n = atoi(argv[1]);",
                     "int m = atoi(argv[2]);", "struct box *b = calloc(1, sizeof *b);",
                     "b->n = n;", "b->rows = calloc(n, sizeof *b->rows);"]
    writer.loop(["m", "n"], 0)
    writer.block(["n", "m"], 0, False)
    return HEAD + "\n".join([*writer.lines, "return x[0] > 0;", "}", ""])
