"""Runs a loop as distribute-loops and unroll-and-jam tell a user to.

Each iteration of the outer loop has its own copy of the variables that it sets before it reads
them, and advances part by part.  Of the parts that are ready, the one that comes first in the new
order runs next.  Scalars in memory, and variables that the outer loop carries, stay shared.
"""

import dataclasses
import heapq
from typing import Iterator, Optional, Sequence

from interpreter import Interpreter, Invalid, Variables
from program import If, Loop, Statement, assigned, flow, loops_in

Position = tuple[float, ...]


@dataclasses.dataclass
class Spine:
    loop: Loop
    manner: list[str]  # "before" or "after" if that side stays with it, and perhaps "backwards"


class Distribution:
    def __init__(self, interpreter: Interpreter, loop: Loop, derived: list[str], spine: Spine,
                 group: Optional[int]) -> None:
        self.interpreter, self.loop, self.spine, self.group = interpreter, loop, spine, group
        self.derived = set(derived) - interpreter.program.cells
        self.derived_cells = set(derived) & interpreter.program.cells
        self.own = (assigned(loop.body) - flow(loop.body)[0] | self.derived
                    | {loop.counter.c}) - interpreter.program.cells

    def _key(self, loop: Loop, value: int) -> int:
        """Rises along LOOP, and is the same in all outer iterations for one VALUE."""
        return value if self.interpreter.function(loop.step)() > 0 else -value

    def _loop(self, loop: Loop, at: Position) -> Iterator[Position]:
        own = self.interpreter
        backwards = loop is self.spine.loop and "backwards" in self.spine.manner
        slants = loop.start.reads & {one.counter.c for one in loops_in([self.loop])}
        values = reversed(list(own.iterations(loop))) if backwards else own.iterations(loop)
        for number, value in enumerate(values):
            own.variables[loop.counter.c] = value
            key = self._key(loop, value) if slants and not backwards else number
            yield from self._parts(loop.body, (*at, key))

    def _parts(self, statements: Sequence[Statement], at: Position) -> Iterator[Position]:
        """Yields the position of each part just before it runs."""
        part = 0
        yield (*at, part)
        for statement in statements:
            if isinstance(statement, Loop):
                yield from self._loop(statement, (*at, part + 1))
                part += 2
                yield (*at, part)
            elif isinstance(statement, If) and loops_in([statement]):
                holds = self.interpreter.function(statement.test)()
                yield from self._parts(statement.then if holds else statement.otherwise,
                                       (*at, part + 1, not holds))
                part += 2
                yield (*at, part)
            elif jump := self.interpreter.run([statement]):
                if jump.leaves:
                    raise Invalid
                return

    def _keeping(self) -> Iterator[Position]:
        """Likewise for the whole body, if one side stays with the spine."""
        own, spine = self.interpreter, self.spine.loop
        place = self.loop.body.index(spine)
        before, after = self.loop.body[:place], self.loop.body[place + 1:]
        if "before" in self.spine.manner:
            yield (1, self._key(spine, int(own.function(spine.start)())) - 0.5)
            own.run(before)
            yield from self._loop(spine, (1,))
            yield from self._parts(after, (2,))
            return
        yield from self._parts(before, (0,))
        last = -1.0
        for position in self._loop(spine, (1,)):
            last = position[1]
            yield position
        yield (1, last + 0.5)
        own.run(after)

    def _starts(self) -> list[Variables]:
        """Runs the loop in the source's order, and returns how each iteration starts."""
        own = self.interpreter
        starts = []
        for _ in own.iterations(self.loop):
            starts.append(self._values())
            jump = own.run(self.loop.body)
            if jump and jump.leaves:
                raise Invalid
        return starts

    def _values(self) -> Variables:
        own = self.interpreter
        return ({name: own.variables.get(name) for name in self.own}
                | {name: own.state.element(name, 0) for name in self.derived_cells})

    def _put_back(self, values: Variables) -> None:
        own = self.interpreter
        for name, value in values.items():
            if name in self.derived_cells:
                own.store(value, own.variables[name], 0)
            else:
                own.variables[name] = value

    def __call__(self) -> None:
        own = self.interpreter
        entry, fuel = own.state.copy(), own.fuel
        values = self._starts()
        end = self._values()
        own.restore(entry)
        own.fuel = fuel
        runs = [self._keeping() if self.spine.manner else self._parts(self.loop.body, ())
                for _ in values]
        ready: list[tuple[int, Position, int]] = [
            (number // self.group if self.group else 0, (), number) for number in range(len(runs))]
        while ready:
            group, _, number = heapq.heappop(ready)
            self._put_back(values[number])
            position = next(runs[number], None)
            values[number] = self._values()
            if position is not None:
                heapq.heappush(ready, (group, position, number))
        self._put_back(end)
