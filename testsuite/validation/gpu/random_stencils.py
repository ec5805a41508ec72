"""Makes iterative stencils in C at random, each with its data and a plan; see emitted.py."""

import dataclasses
import random

STRATEGIES = ["global", "readonly", "registers", "shared", "shared-registers"]
FORMS = ["swap", "copy", "memcpy", "alternate", "rotate", "coupled", "two-swaps"]
BLOCKS: dict[int, list[tuple[int, ...]]] = {
    1: [(32,), (48,), (64,)], 2: [(8, 4), (16, 2), (12, 3), (32, 1)],
    3: [(8, 4, 1), (4, 4, 2), (6, 3, 1), (4, 3, 3)]}
INDICES = "ijk"
SIZES = ["nx", "ny", "nz"]

Offset = tuple[int, ...]


@dataclasses.dataclass
class Case:
    name: str
    source: str
    check: str
    options: list[str]
    traits: set[str]


class Stencil:
    def __init__(self, seed: int) -> None:
        self.random = pick = random.Random(seed)
        self.name = f"stencil{seed}"
        self.dimensions = pick.choice([1, 2, 2, 2, 3, 3])
        self.depth = pick.choice([1, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 7, 8])
        self.form = pick.choice(FORMS)
        self.kind = pick.choice(["float", "double", "int"])
        self.flat = pick.random() < 0.5
        self.clamped = pick.random() < 0.2
        self.radii = [pick.choice([1, 1, 2] if self.depth < 4 and self.dimensions < 3 else [1])
                      for _ in range(self.dimensions)]
        if self.dimensions == 3 and self.depth > 3:  # or no tile would fit in shared memory
            self.radii[pick.randrange(3)] = 0
        self.coefficients = ["p", "q"][:pick.randrange(3)]
        self.fields = {"rotate": ["a", "b", "c"], "two-swaps": ["a", "b", "c", "d"]}.get(
            self.form, ["a", "b"])

    def cell(self, array: str, subscripts: list[str]) -> str:
        if not self.flat:
            return array + "".join(f"[{subscript}]" for subscript in reversed(subscripts))
        place = f"({subscripts[-1]})"
        for axis in reversed(range(self.dimensions - 1)):
            place = f"({place} * {SIZES[axis]} + ({subscripts[axis]}))"
        return f"{array}[{place}]"

    def at(self, array: str, offset: Offset = (0, 0, 0)) -> str:
        subscripts = []
        for index, size, step in zip(INDICES[:self.dimensions], SIZES, offset):
            moved = f"{index} + {step}" if step else index
            if self.clamped and step:
                moved = (f"{moved} < 0 ? 0 : {moved}" if step < 0
                         else f"{moved} < {size} ? {moved} : {size} - 1")
            subscripts.append(moved)
        return self.cell(array, subscripts)

    def offset(self) -> Offset:
        alone = self.random.choice([None, *range(self.dimensions)])
        return tuple(self.random.randint(-radius, radius) if alone in (None, axis) else 0
                     for axis, radius in enumerate(self.radii))

    def expression(self, neighbours: list[str], own: list[str]) -> str:
        pick = self.random
        axis = pick.choice([axis for axis, radius in enumerate(self.radii) if radius])
        sure = tuple(pick.choice([-1, 1]) * (other == axis) for other in range(self.dimensions))
        terms = [self.at(neighbours[0], sure), *(self.at(array) for array in own)]
        terms += [self.at(pick.choice(neighbours), self.offset())
                  for _ in range(pick.randint(1, 5))]
        terms += [f"{self.at(array, self.offset())} * {self.at(array)}"
                  for array in self.coefficients]
        if pick.random() < 0.3:
            terms.append(f"({terms[0]} > {terms[-1]} ? {terms[1]} : w)")
        if pick.random() < 0.3:
            terms.append(pick.choice(["t % 3", "wave[t]", "i % 2"]))
        total = " ".join(f"{pick.choice('++-')} {term}" for term in terms)
        scale = pick.choice(["0.25F", "0.3"])
        return f"(w {total}) % 101" if self.kind == "int" else f"{scale} * (w {total})"

    def loops(self, axes: range, statement: str) -> str:
        for axis in axes:
            rim = 0 if self.clamped else self.radii[axis]
            index = INDICES[axis]
            statement = (f"for (int {index} = {rim}; {index} < {SIZES[axis]} - {rim}; {index}++)\n"
                         f"{statement}")
        return statement + "\n"

    def sweep(self, *assignments: tuple[str, str]) -> str:
        body = "".join(f"{self.at(array)} = {value};\n" for array, value in assignments)
        return self.loops(range(self.dimensions), f"{{\n{body}}}")

    def boundary(self, array: str) -> str:
        """Returns statements that copy the cells next to some faces of the grid on to them."""
        text = ""
        slowest = self.dimensions - 1
        last = SIZES[slowest]
        for face, inside in ((f"{last} - 1", f"{last} - 2"), ("0", "1")):
            if self.random.random() < 0.15 and self.radii[slowest]:
                rest = list(INDICES[:slowest])
                text += self.loops(range(slowest), f"{self.cell(array, [*rest, face])} = "
                                                   f"{self.cell(array, [*rest, inside])};")
        return text

    def step(self) -> str:
        def swap(first: str, second: str) -> str:
            return f"{{ void *held = {first}; {first} = {second}; {second} = held; }}\n"

        if self.form == "rotate":
            return (self.sweep(("c", self.expression(["b"], ["a"]))) + swap("a", "b") +
                    swap("b", "c"))
        if self.form == "coupled":
            return (self.sweep(("a", self.expression(["b"], ["a"]))) +
                    self.sweep(("b", self.expression(["a"], ["b"]))))
        if self.form == "two-swaps":
            return (self.sweep(("b", self.expression(["a", "c"], [])),
                               ("d", self.expression(["c"], ["a"]))) +
                    swap("a", "b") + swap("c", "d"))
        cells = " * ".join(SIZES[:self.dimensions])
        return self.sweep(("b", self.expression(["a"], []))) + self.boundary("b") + {
            "swap": swap("a", "b"),
            "copy": self.sweep(("a", self.at("b"))),
            "memcpy": f"__builtin_memcpy(a, b, sizeof({self.kind}) * {cells});\n",
            "alternate": self.sweep(("a", self.expression(["b"], [])))}[self.form]

    def plan(self, ghost: str) -> tuple[tuple[int, ...], list[int]]:
        block = self.random.choice(BLOCKS[self.dimensions])
        cells = [self.random.choice([1, 1, 2, 3]) for _ in block]
        if self.dimensions == 3 and self.depth == 1:
            cells[2] = self.random.choice([1, 4, 7, 20])
        sweeps = 2 if self.form in ("alternate", "coupled") else 1
        for axis, radius in enumerate(self.radii):
            while (ghost == "fixed" and self.depth > 1 and
                   block[axis] * cells[axis] < 2 * radius * (sweeps * self.depth - 1) + 4):
                cells[axis] += 1
        return block, cells

    def case(self) -> Case:
        pick = self.random
        rows = "" if self.flat else "".join(
            f"[{size}]" for size in reversed(SIZES[:self.dimensions - 1]))
        arrays = [*self.fields, *self.coefficients]
        declared = ", ".join(f"{self.kind} (*{array}){rows}" for array in arrays)
        source = (f"void {self.name}(int nx, int ny, int nz, int steps, {self.kind} w, "
                  f"const {self.kind} *wave, {declared}) {{\n"
                  f"for (int t = 0; t < steps; t++) {{\n{self.step()}}}\n}}\n")
        ghost = pick.choice(["shrinking", "fixed"])
        block, cells = self.plan(ghost)
        storage = {array: pick.choice(STRATEGIES) for array in arrays}
        options = ["--block", "x".join(map(str, block)), "--cells", "x".join(map(str, cells)),
                   "--depth", str(self.depth), *(["--ghost", ghost] if self.depth > 1 else [])]
        for array, strategy in storage.items():
            options += ["--storage", f"{array}={strategy}"]
        most = {1: 300, 2: 45, 3: 17}[self.dimensions]
        sizes = [pick.randint(most // 3, most) if axis < self.dimensions else 1
                 for axis in range(3)]
        steps = pick.randint(1, 2 * self.depth + 2)
        data = "".join(f"  void *{array} = {self.kind}s(nx * ny * nz), *final_{array};\n"
                       for array in arrays)
        check = (f"CHECK({self.name}) {{\n  int nx = {sizes[0]}, ny = {sizes[1]}, nz = {sizes[2]}, "
                 f"steps = {steps}, w = 1;\n  void *wave = {self.kind}s(steps);\n{data}"
                 f"  RUN({self.name}, {self.name}(nx, ny, nz, steps, w, wave, "
                 f"{', '.join(arrays)}));\n}}\n")
        traits = {f"{self.dimensions}-D", f"depth {self.depth}", self.form}
        traits |= {ghost} if self.depth > 1 else set(storage.values())
        if steps % self.depth:
            traits.add("odd steps")
        if any(size % (width * count) for size, width, count in zip(sizes, block, cells)):
            traits.add("odd sizes")
        return Case(self.name, source, check, options, traits)


def source_of(cases: list[Case]) -> str:
    return ("".join(f"// plans {case.name}: {' '.join(case.options)}\n{case.source}\n"
                    for case in cases) +
            "#ifdef CHECKING\n" + "".join(case.check for case in cases) + "#endif\n")
