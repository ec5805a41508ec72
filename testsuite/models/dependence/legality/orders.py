"""Runs the loops of a program in the other orders that a verdict allows.

Interchange, blocking and fusion are done to the letter, as a user would: nothing is rewritten but
the loops' bounds, and the variables that moving statements to loops of their own must keep.
"""

import collections
import dataclasses
import itertools
import random
from typing import Callable, Iterable, Iterator, Optional, Sequence

import conditions
from distribution import Distribution, Spine
from inputs import Case
from interpreter import PLACE_BITS, Code, Interpreter, Invalid, State, Variables
from program import Assign, If, Jump, Loop, Program, Statement, assigned, flow, loops_in, walk


@dataclasses.dataclass
class Verdict:
    kind: str  # see verdicts.c
    first: Loop
    second: Loop
    conditions: list[str]
    derived: list[str]  # variables that are to be computed from the counters
    details: list[list[str]]
    depth: int  # of the first loop's nest

    @property
    def text(self) -> str:
        loops = " and ".join(dict.fromkeys((self.first.counter.c, self.second.counter.c)))
        derived = "".join(f", computing {name}" for name in self.derived)
        return f"over {loops}{derived}" + "".join(f", if {one}" for one in self.conditions)


class NotMet(Exception):
    """A condition of the verdict fails on this input."""


def _exits_are_bounds(program: Program, loop: Loop) -> bool:
    """Whether each `break` in LOOP tests only what a loop's header could."""
    arrays = {array.name for array in program.arrays}
    return not any(isinstance(one, If) and one.test.reads & arrays
                   and any(isinstance(inner, Jump) and inner.leaves for inner in walk([one]))
                   for one in walk(loop.body))


class Values:
    """What some variables hold now; they may be scalars in memory."""

    def __init__(self, interpreter: Interpreter, names: Iterable[str]) -> None:
        self.interpreter = interpreter
        variables, cells = interpreter.variables, interpreter.program.cells
        self.variables = {name: variables.get(name) for name in names if name not in cells}
        self.cells = {variables[name]: interpreter.state.element(name, 0)
                      for name in names if name in cells}

    def put_back(self) -> None:
        self.interpreter.variables.update(self.variables)
        for address, value in self.cells.items():
            self.interpreter.store(value, address, 0)


class Parallel:
    """Runs each iteration with what a thread would be given, in the order that ARRANGE makes.

    A variable that is no reduction or last value gets the value that it has there in the source's
    order, as a running index would from its formula.  Only reductions and shared arrays are left to
    the new order; it is the CUDA that shows whether the others can be worked out.
    """

    def __init__(self, interpreter: Interpreter, verdict: Verdict,
                 arrange: Callable[[list[Values]], list[Values]]) -> None:
        self.interpreter, self.loop, self.arrange = interpreter, verdict.first, arrange
        reductions, last_values, self.privates = verdict.details
        self.last_values = set(last_values) - {self.loop.counter.c}
        self.followed = (assigned([self.loop]) - {*reductions, *last_values}
                         | {self.loop.counter.c, *verdict.derived})

    def _in_order(self) -> tuple[list[Values], list[int]]:
        """Returns the start of each iteration, and the private addresses that several write."""
        own = self.interpreter
        names = {name.partition("[")[0] for name in self.privates}
        names |= {name.partition(".")[0] for name in self.last_values if "." in name}  # an element
        private = {(own.variables.get(array.name, 0) >> PLACE_BITS) - array.rows
                   for array in own.program.arrays if array.name in names}
        writers: collections.Counter[int] = collections.Counter()
        starts = []
        for _ in own.iterations(self.loop):
            starts.append(Values(own, self.followed))
            jump, accesses = own.run_logged(self.loop.body)
            writers.update({address for address, writes, _ in accesses if writes})
            if jump and jump.leaves:
                if not _exits_are_bounds(own.program, self.loop):
                    raise Invalid  # other threads would go on
                break
        return starts, [address for address, count in writers.items()
                        if count > 1 and address >> PLACE_BITS in private]

    def __call__(self) -> None:
        own = self.interpreter
        entry, fuel = own.state.copy(), own.fuel
        starts, private = self._in_order()
        end = Values(own, self.followed | self.last_values)
        end.cells.update({address: own.load(address, 0) for address in private})
        own.restore(entry)
        own.fuel = fuel
        fresh = Values(own, self.last_values)
        fresh.cells.update({address: own.load(address, 0) for address in private})
        for start in self.arrange(starts):
            fresh.put_back()
            start.put_back()
            own.run(self.loop.body)
        end.put_back()


@dataclasses.dataclass
class Iteration:
    key: tuple[int, ...]  # rises along each loop of the band so far
    numbers: tuple[int, ...]  # counts from 0 along each
    # For it and each iteration around it: the counter, and the variables that it keeps for itself.
    scopes: list[Variables]


class Band:
    """Runs the loops from the verdict's first to its second in the order of SORT_KEY.

    What stands beside an inner loop gets loops of its own, before or after.  A variable that such
    statements set anew in each iteration becomes an array.  One that is to be computed from the
    counters gets the value that it has there in the source's order.
    """

    def __init__(self, interpreter: Interpreter, verdict: Verdict,
                 sort_key: Callable[[tuple[int, ...]], tuple[int, ...]]) -> None:
        self.interpreter, self.sort_key = interpreter, sort_key
        self.loops = [loop for loop in loops_in([verdict.first])
                      if verdict.second in loops_in([loop])]
        self.derived = verdict.derived
        self.computed: dict[tuple[Statement, tuple[int, ...]], Values] = {}
        self.reached: set[tuple[int, ...]] = set()
        self.kept: list[set[str]] = [set() for _ in self.loops]
        counters = {loop.counter.c for loop in self.loops}
        for level, (loop, inner) in enumerate(zip(self.loops, self.loops[1:])):
            beside = [one for one in loop.body if inner not in walk([one])]
            own = assigned(beside) - flow(loop.body)[0] - counters
            self.kept = [names - own for names in self.kept]
            self.kept[level] = own

    def _follow(self, statements: Sequence[Statement], numbers: tuple[int, ...]) -> Optional[Jump]:
        """Runs STATEMENTS in the source's order, and notes the iterations and derived values."""
        own = self.interpreter
        for statement in statements:
            jump = None
            if self.derived:
                self.computed[statement, numbers] = Values(own, self.derived)
            if isinstance(statement, Loop) and statement in self.loops:
                for number, _ in enumerate(own.iterations(statement)):
                    self.reached.add((*numbers, number))
                    inner = self._follow(statement.body, (*numbers, number))
                    if inner and inner.leaves:
                        break
            elif isinstance(statement, If) and self.loops[-1] in walk([statement]):
                holds = own.function(statement.test)()
                jump = self._follow(statement.then if holds else statement.otherwise, numbers)
            else:
                jump = own.run([statement])
            if jump:
                return jump
        return None

    def _each(self, iterations: list[Iteration], first: Statement) -> Iterator[Iteration]:
        """Prepares each of ITERATIONS to run from the statement FIRST on."""
        variables = self.interpreter.variables
        for iteration in iterations:
            for scope in iteration.scopes:
                variables.update(scope)
            if computed := self.computed.get((first, iteration.numbers)):
                computed.put_back()
            yield iteration
            for scope, kept in zip(iteration.scopes, self.kept):
                scope.update({name: variables.get(name) for name in kept})

    def _steering(self, loop: Loop) -> set[str]:
        """Returns the counter of LOOP, and a moving bound if one is to follow from the other."""
        names = {loop.counter.c} | loop.bound.reads & assigned(loop.body)
        return names if names & set(self.derived) else {loop.counter.c}

    def _spread(self, level: int, outer: list[Iteration]) -> list[Iteration]:
        own, loop = self.interpreter, self.loops[level]
        step = own.function(loop.step)
        slants = loop.start.reads & {one.counter.c for one in self.loops[:level]}
        further_steps = [one for one in loop.body if self._steering(loop) & assigned([one])]
        bounded = _exits_are_bounds(own.program, loop)
        spread = []
        for around in self._each(outer, loop):
            for number, value in enumerate(own.iterations(loop)):
                if bounded and (*around.numbers, number) not in self.reached and any(
                        isinstance(one, Jump) and one.leaves for one in walk(loop.body)):
                    break
                place = (value if step() > 0 else -value) if slants else number
                spread.append(Iteration((*around.key, place), (*around.numbers, number),
                                        [*around.scopes, {loop.counter.c: value}]))
                own.run(further_steps)
        return spread

    def _run(self, level: int, statements: Sequence[Statement],
             iterations: list[Iteration]) -> None:
        """Runs STATEMENTS, which are within LEVEL loops of the band."""
        own = self.interpreter
        for within, group in itertools.groupby(
                statements, lambda one: self.loops[level] in walk([one])):
            statement, *more = group
            if not within:
                iterations = [one for one in self._each(iterations, statement)
                              if not own.run([statement, *more])]
            elif statement is self.loops[-1]:
                inner = self._spread(level, iterations)
                inner.sort(key=lambda one: self.sort_key(one.key))
                for _ in self._each(inner, self.loops[-1].body[0]):
                    own.run(self.loops[-1].body)
            elif statement is self.loops[level]:
                self._run(level + 1, self.loops[level].body, self._spread(level, iterations))
            elif isinstance(statement, If):
                test = own.function(statement.test)
                taken = [(one, test()) for one in self._each(iterations, statement)]
                self._run(level, statement.then, [one for one, holds in taken if holds])
                self._run(level, statement.otherwise, [one for one, holds in taken if not holds])

    def __call__(self) -> None:
        own = self.interpreter
        entry, fuel = own.state.copy(), own.fuel
        self.computed, self.reached = {}, set()
        self._follow(self.loops[:1], ())
        end = Values(own, set(self.derived).union(*map(self._steering, self.loops)))
        own.restore(entry)
        own.fuel = fuel
        self._run(0, self.loops[:1], [Iteration((), (), [])])
        end.put_back()


class Fusion:
    """Runs the body of the second nest in the iterations of the first.

    What stands between the nests is done before them, and the second keeps its own counters, and
    its own copy of a variable that is assigned there.
    """

    def __init__(self, interpreter: Interpreter, verdict: Verdict) -> None:
        self.interpreter, self.verdict = interpreter, verdict
        self.depth = verdict.depth
        every = list(walk(interpreter.program.body))
        after_first = every.index(verdict.first) + len(list(walk([verdict.first])))
        between = every[after_first:every.index(verdict.second)]
        self.between = [one for one in between if isinstance(one, Assign)]
        self.own = assigned(self.between) | {loop.counter.c for loop in loops_in([verdict.second])}
        self.left: Variables = {}

    def _steps(self, loop: Loop, depth: int) -> Iterator[None]:
        own = self.interpreter
        for _ in own.iterations(loop):
            if depth == 1:
                own.run(loop.body)
                yield
            else:
                yield from self._within(loop.body, depth - 1)

    def _within(self, statements: Sequence[Statement], depth: int) -> Iterator[None]:
        own = self.interpreter
        for statement in statements:
            if isinstance(statement, Loop):
                yield from self._steps(statement, depth)
            elif isinstance(statement, If) and loops_in([statement]):
                holds = own.function(statement.test)()
                yield from self._within(statement.then if holds else statement.otherwise, depth)
            else:
                own.run([statement])

    def _exchange(self) -> None:
        variables = self.interpreter.variables
        held = {name: variables.get(name) for name in self.own}
        variables.update(self.left)
        self.left = held

    def run_both(self) -> None:
        self.left = {name: self.interpreter.variables.get(name) for name in self.own}
        self.interpreter.run(self.between)
        self._exchange()
        second = self._steps(self.verdict.second, self.depth)
        for _ in self._steps(self.verdict.first, self.depth):
            self._exchange()
            next(second, None)
            self._exchange()
        self._exchange()
        for _ in second:
            raise Invalid  # the fused loop leaves out an iteration
        self.left = {name: self.interpreter.variables.get(name) for name in self.own}

    def take_results(self) -> None:
        self.interpreter.variables.update(self.left)


def variants(interpreter: Interpreter, verdict: Verdict) -> dict[str, dict[Loop, Code]]:
    """Returns the orders that VERDICT allows, each by its name as the loops that it replaces."""
    def blocked(*sizes: int) -> dict[Loop, Code]:
        return {verdict.first: Band(interpreter, verdict, lambda key: (
            *(key[-1 - level] // size for level, size in reversed(list(enumerate(sizes)))), *key))}

    if verdict.kind == "parallel":
        rng = random.Random(interpreter.program.seed)
        return {"backwards": {verdict.first: Parallel(interpreter, verdict, lambda own: own[::-1])},
                "shuffled": {verdict.first: Parallel(
                    interpreter, verdict, lambda own: rng.sample(own, len(own)))}}
    if verdict.kind == "interchange":
        return {"interchanged": {verdict.first: Band(
            interpreter, verdict, lambda key: (key[-1], *key[1:-1], key[0]))}}
    if verdict.kind == "block":
        return {"in strips of 2": blocked(2), "in tiles of 2 by 3": blocked(3, 2)}
    if verdict.kind == "distribute":
        manner = verdict.details[0] if verdict.details else []
        return {name: {verdict.first: Distribution(interpreter, verdict.first, verdict.derived,
                                                   Spine(verdict.second, manner), group)}
                for name, group in (("split", None), ("jammed by 2", 2))
                if not (manner and group)}
    fusion = Fusion(interpreter, verdict)
    return {"fused": {verdict.first: fusion.run_both, verdict.second: fusion.take_results}}


def run(interpreter: Interpreter, verdict: Verdict, variant: dict[Loop, Code], case: Case,
        unreadable: set[str]) -> State:
    """Raises NotMet, or Invalid.  A condition that is added to UNREADABLE excuses nothing."""
    arrays = {array.name for array in interpreter.program.arrays}

    def guarded() -> None:
        for condition in verdict.conditions:
            try:
                if not conditions.holds(condition, interpreter.state, arrays):
                    raise NotMet
            except conditions.Unreadable:
                unreadable.add(condition)
        variant[verdict.first]()

    interpreter.restore(case.start)
    interpreter.overrides = {**variant, verdict.first: guarded}
    try:
        interpreter.run(interpreter.program.body)
    finally:
        interpreter.overrides = {}
    return interpreter.state
