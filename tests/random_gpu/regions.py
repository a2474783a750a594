"""Makes random target regions whose result does not depend on their directives.

So each function is written twice, with its directives and without, and the two must agree. All
values are small whole numbers, which reals also add exactly and in any order.
"""

import random
import re
from dataclasses import dataclass, field, replace

from language import INT, KINDS, LONG, C, Kind, Lines, Variable

MODULUS = 1000003
# The loop constructs that may stand on the host, in a team's sequential code, and in a thread's. A
# bar is where the construct may be split into two directives.
HOST, TEAM, THREAD = range(3)
CONSTRUCTS = {
    HOST: [
        "target|teams|distribute parallel for",
        "target|teams|distribute parallel for",
        "target|teams|distribute parallel for simd",
        "target|teams|distribute",
        "target|teams|distribute",
        "target|teams|distribute simd",
        "target|teams loop",
        "target|parallel|for",
        "target|parallel|for simd",
        "target|simd",
    ],
    TEAM: [
        "parallel|for",
        "parallel|for",
        "parallel|for simd",
        "parallel loop",
        "simd",
        "taskloop",
    ],
    THREAD: ["parallel|for", "simd", "taskloop"],
}
SCHEDULES = [
    "static",
    "static, 1",
    "static, 7",
    "dynamic",
    "dynamic, 3",
    "guided",
    "runtime",
    "auto",
]


@dataclass(frozen=True)
class Place:
    """What the code at one place can use."""

    level: int
    total: Variable  # Takes the results. Only one thread runs the code.
    budget: int  # Of iterations, with those of inner loops.
    readable: tuple[Variable, ...] = ()
    sums: tuple[Variable, ...] = ()  # Of enclosing reductions.


@dataclass
class Directive:
    words: list[str]
    clauses: list[str] = field(default_factory=list)

    def has(self, *words: str) -> bool:
        return any(word in self.words for word in words)


@dataclass
class Loop:
    """One loop construct while its variables are being chosen."""

    directives: list[Directive]
    index: str  # An expression that counts from zero.
    count: int
    variables: list[Variable] = field(default_factory=list)
    before: Lines = field(default_factory=list)
    body: Lines = field(default_factory=list)
    results: list[Variable] = field(default_factory=list)

    def has(self, *words: str) -> bool:
        return any(directive.has(*words) for directive in self.directives)

    def add(self, words: str, clause: str) -> None:
        for directive in self.directives:
            if directive.has(*words.split()):
                directive.clauses.append(clause)

    def brings_back(self, variable: Variable, is_implied: bool) -> None:
        self.results.append(variable)
        if not (is_implied and len(self.directives) == 1):
            self.add("target", f"map(tofrom: {variable.name})")


class Generator:
    def __init__(self, language: C, seed: int) -> None:
        self.language = language
        self.random = random.Random(seed)
        self.names = 0

    def chance(self, probability: float, feature: str = "") -> bool:
        return self.random.random() < probability and feature not in self.language.lacks

    def variable(self, kind: Kind, length: int = 0) -> Variable:
        self.names += 1
        return Variable(f"v{self.names}", kind, length)

    def any_variable(self, kinds: list[Kind] = KINDS) -> Variable:
        return self.variable(self.random.choice(kinds), self.random.choice([0, 0, 0, 1, 3, 7, 9]))

    def cells(self, variable: Variable, index: str) -> list[str]:
        name = variable.name
        if variable.length:
            name = self.language.element(variable, self.language.remainder(index, variable.length))
        return [name + self.language.member + part for part in variable.kind.fields] or [name]

    def value(self, index: str, readable: tuple[Variable, ...]) -> str:
        """An expression from 0 to 6."""
        terms = [f"{self.language.whole(f'({index})')} * {self.random.randint(1, 9)}"]
        for variable in self.random.sample(readable, min(len(readable), 2)):
            terms.append(self.language.whole(self.random.choice(self.cells(variable, index))))
        return self.language.remainder(" + ".join(terms), 7)

    def for_all(self, variable: Variable, statement: str, value: str) -> Lines:
        """Runs `cell = value` or `total = value` for each cell. CELL in the value stands for it."""
        index = self.variable(INT)
        body = [
            line
            for cell in self.cells(variable, index.name)
            for line in self.language.assign(
                statement or cell, value.replace("CELL", cell).replace("INDEX", index.name)
            )
        ]
        last = max(variable.length - 1, 0)
        return self.language.scope([index], self.language.loop(index.name, 0, last, 1, body))

    def set_all(self, variable: Variable, index: str, readable: tuple[Variable, ...]) -> Lines:
        return self.for_all(variable, "", self.value(f"{index} + INDEX", readable))

    def record(self, variable: Variable, total: Variable) -> Lines:
        value = f"{total.name} * 31 + {self.language.whole('CELL')}"
        return self.for_all(variable, total.name, self.language.remainder(value, MODULUS))

    def add_reduction(
        self, loop: Loop, place: Place, readable: tuple[Variable, ...]
    ) -> Variable | None:
        operator = self.random.choice(["+", "+", "+", "max", "min", "or", "xor"])
        kinds = [
            kind
            for kind in KINDS
            if (operator == "+" and kind.bytes > 1) or kind.is_integer and operator != "+"
            if not (kind.fields and "declare reduction" in self.language.lacks)
        ]
        variable = self.any_variable(kinds)
        if variable.kind.fields or "array reduction" in self.language.lacks:
            variable = replace(variable, length=0)
        loop.variables.append(variable)
        loop.before += self.set_all(variable, "3", place.readable)
        self.reduce(loop, variable, operator, readable)
        loop.brings_back(variable, is_implied=True)
        return variable if operator == "+" else None

    def reduce(
        self, loop: Loop, variable: Variable, operator: str, readable: tuple[Variable, ...]
    ) -> None:
        clause = f"reduction({self.language.operators[operator]}: {variable.name})"
        loop.add("teams parallel simd taskloop", clause)
        if loop.directives[-1].words[0] == "for" and not loop.has("simd") and self.chance(0.5):
            loop.directives[-2].clauses.remove(clause)
            loop.directives[-1].clauses.append(clause)
        if loop.directives[-1].words == ["for", "simd"]:
            loop.directives[-2].clauses.remove(clause)
        for cell in self.cells(variable, loop.index):
            value = self.value(loop.index, readable)
            loop.body += self.language.assign(cell, self.language.combine(operator, cell, value))

    def add_input(self, loop: Loop, place: Place) -> Variable:
        variable = self.any_variable()
        loop.variables.append(variable)
        loop.before += self.set_all(variable, "1", place.readable)
        directive = self.random.choice(loop.directives)
        if directive.has("target") and "target firstprivate" in self.language.lacks:
            return variable
        if (
            directive.words != ["simd"]
            and not directive.has("loop")
            and self.chance(0.7, "firstprivate")
        ):
            directive.clauses.append(f"firstprivate({variable.name})")
        return variable

    def add_private(self, loop: Loop, clause: str, readable: tuple[Variable, ...]) -> Variable:
        variable = self.any_variable()
        loop.variables.append(variable)
        loop.before += self.set_all(variable, "0", ())
        loop.directives[-1].clauses.append(f"{clause}({variable.name})")
        loop.body += self.set_all(variable, loop.index, readable)
        return variable

    def add_counter(self, loop: Loop, readable: tuple[Variable, ...]) -> None:
        variable = self.variable(self.random.choice(KINDS[2:6]))
        loop.variables.append(variable)
        loop.before += self.language.assign(variable.name, "0")
        step = self.variable(variable.kind)
        order = self.random.choice([[], [], ["seq_cst"], ["release"]])
        name, clauses = ("critical", []) if self.chance(0.3) else ("atomic update", order)
        update = self.language.assign(variable.name, f"{variable.name} + {step.name}")
        loop.body += self.language.scope(
            [step],
            self.language.assign(step.name, self.value(loop.index, readable))
            + self.language.construct(name, clauses, update, False),
        )
        loop.add("taskloop", f"shared({variable.name})")
        loop.brings_back(variable, is_implied=False)

    def add_sizes(self, loop: Loop) -> None:
        choose = self.random.choice
        if loop.has("teams") and self.chance(0.7):
            loop.add("teams", f"num_teams({choose([1, 2, 3, 5, 18])})")
        if loop.has("teams") and self.chance(0.8):
            loop.add("teams", f"thread_limit({choose([1, 5, 32, 33, 64, 100])})")
        if self.chance(0.4):
            loop.add("parallel", f"num_threads({choose([1, 3, 32, 40, 64])})")
        if self.chance(0.1):
            loop.add(
                "parallel", f"if(parallel: {self.language.remainder('3', choose([2, 3]))} > 0)"
            )
        if self.chance(0.4, "schedule"):
            loop.add("for", f"schedule({choose(SCHEDULES)})")
        if self.chance(0.25, "dist_schedule"):
            loop.add("distribute", f"dist_schedule({choose(['static', 'static, 1', 'static, 9'])})")
        if self.chance(0.5):
            loop.add("taskloop", choose(["grainsize(4)", "num_tasks(3)", "untied"]))

    def directives(self, level: int) -> list[Directive]:
        choices = [
            c for c in CONSTRUCTS[level] if not {c, *re.split("[ |]", c)} & self.language.lacks
        ]
        text = re.sub(r"\|", lambda _: self.random.choice("  |"), self.random.choice(choices))
        return [Directive(part.split()) for part in text.split("|")]

    def counter(self, count: int) -> tuple[Variable, str, tuple[int, int, int]]:
        """A loop's variable, an expression of it that counts from zero, and its bounds."""
        variable = self.variable(self.random.choice([INT, INT, LONG]))
        first, step = self.random.choice([0, 0, 1, 900]), self.random.choice([1, 1, 1, 3, -1, -2])
        bounds = (first, first + (count - 1) * step, step)
        return variable, f"(({variable.name} - {first}) / ({step}))", bounds

    def loop(self, place: Place) -> Lines:
        language = self.language
        counts = [min(self.random.choice([0, 1, 2, 5, 7, 31, 33, 64, 130, 300]), place.budget)]
        if self.chance(0.2) and counts[0] > 5:
            counts = [counts[0] // 3, 3]
        counters = [self.counter(count) for count in counts]
        index = counters[0][1] if len(counts) == 1 else f"({counters[0][1]} * 3 + {counters[1][1]})"
        loop = Loop(self.directives(place.level), index, counts[0] * (3 if counts[1:] else 1))
        self.add_sizes(loop)
        if counts[1:]:
            loop.directives[-1].clauses.append("collapse(2)")
        inner = self.add_variables(loop, place)

        output = self.variable(LONG, loop.count + 1)
        loop.variables += [output, *(counter[0] for counter in counters)]
        loop.before += self.set_all(output, "0", ())
        loop.brings_back(output, is_implied=True)
        loop.add("taskloop", f"shared({output.name})")
        work = language.assign(inner.total.name, self.value(index, inner.readable))
        if not loop.has("simd") and not loop.has("loop") and inner.budget > 0 and self.chance(0.7):
            work += self.block(inner)
        work += language.assign(language.element(output, index), inner.total.name)
        lines = loop.body + language.scope([inner.total], work)

        for variable, _, bounds in reversed(counters):
            lines = language.loop(variable.name, *bounds, lines)
        for directive in reversed(loop.directives):
            is_loop = directive is loop.directives[-1]
            lines = language.construct(" ".join(directive.words), directive.clauses, lines, is_loop)
        after = [line for result in loop.results for line in self.record(result, place.total)]
        return language.scope(loop.variables, loop.before + lines + after)

    def add_variables(self, loop: Loop, place: Place) -> Place:
        readable, sums = place.readable, []
        is_plain = not loop.has("loop")
        may_reduce = not (loop.has("taskloop") and "task reduction" in self.language.lacks)
        for _ in range(self.random.randint(0, 2)):
            readable += (self.add_input(loop, place),)
        if self.chance(0.3):
            readable += (self.add_private(loop, "private", readable),)
        if is_plain and loop.count > 0 and self.chance(0.4, "lastprivate"):
            loop.brings_back(self.add_private(loop, "lastprivate", readable), is_implied=True)
        for _ in range(self.random.choice([0, 1, 1, 2, 3]) * may_reduce):
            if variable := self.add_reduction(loop, place, readable):
                sums.append(variable)
        if place.sums and may_reduce and self.chance(0.6):
            self.reduce(loop, self.random.choice(place.sums), "+", readable)
        if is_plain and not loop.has("simd") and self.chance(0.25):
            self.add_counter(loop, readable)
        level = THREAD if place.level == THREAD or loop.has("parallel", "taskloop") else TEAM
        budget = place.budget // max(loop.count, 3) // (1 if level == TEAM else 4)
        return Place(level, self.variable(LONG), budget, readable, tuple(sums))

    def exchange(self, place: Place) -> Lines:
        """Threads fill an array, and other threads read it."""
        language = self.language
        large = [700, 3000, 6000] if place.budget >= 200 and self.chance(0.3) else []
        scratch = self.variable(self.random.choice(KINDS), self.random.choice(large or [1, 5, 40]))
        if self.chance(0.2, "alignment"):
            scratch = replace(scratch, alignment=self.random.choice([32, 256]))
        count = min(scratch.length, 40)
        output, index = self.variable(LONG, count), self.variable(INT)
        spread = f"{index.name} * {scratch.length // count}"
        value = self.value(index.name, place.readable)
        write = [
            line for cell in self.cells(scratch, spread) for line in language.assign(cell, value)
        ]
        cell = self.cells(scratch, f"({count - 1} - {index.name}) * {scratch.length // count}")[-1]
        read = language.assign(language.element(output, index.name), language.whole(cell))
        loops = [language.loop(index.name, 0, count - 1, 1, body) for body in (write, read)]
        if self.chance(0.5):
            inner = [line for one in loops for line in language.construct("for", [], one, True)]
            lines = language.construct("parallel", [], language.scope([], inner), False)
        else:
            lines = [
                line for one in loops for line in language.construct("parallel for", [], one, True)
            ]
            if scratch.kind == INT and self.chance(0.7):
                lines[:0] = language.call("fill", scratch.name, str(scratch.length), "2")
            lines = language.scope([], lines)
        if place.level == HOST:
            clause = self.random.choice(["private", "firstprivate"])
            name = "target teams" if self.chance(0.4) else "target"
            clauses = [f"{clause}({scratch.name})", *(["num_teams(1)"] * (name != "target"))]
            if "target firstprivate" in language.lacks:
                clauses = clauses[1:]
            lines = self.set_all(scratch, "0", ()) + language.construct(name, clauses, lines, False)
        return language.scope([scratch, output, index], lines + self.record(output, place.total))

    def sequence(self, place: Place) -> Lines:
        """A target region with sequential code, which changes a firstprivate variable."""
        given = self.any_variable()
        inner = replace(place, level=TEAM, readable=(given,))
        body = self.for_all(given, "", "CELL + 1") + self.block(inner)
        clauses = [f"firstprivate({given.name})", f"map(tofrom: {place.total.name})"]
        region = self.language.construct("target", clauses, self.language.scope([], body), False)
        return self.language.scope([given], self.set_all(given, "2", ()) + region)

    def block(self, place: Place) -> Lines:
        lines: Lines = []
        for _ in range(1 if place.level != TEAM else self.random.randint(1, 2)):
            if place.level == HOST and self.chance(0.15, "target firstprivate"):
                lines += self.sequence(place)
            else:
                lines += self.exchange(place) if self.chance(0.2) else self.loop(place)
        return lines

    def program(self, cases: list[int]) -> str:
        """A case depends only on the seed and its number, so one can be written by itself."""
        functions: Lines = []
        seed = self.random.getrandbits(64)
        for number in cases:
            self.random, self.names = random.Random(seed + number), 0
            total = self.variable(LONG)
            body = self.block(Place(HOST, total, 1200))
            plain = [
                line.replace("fill(", "fill_plain(")
                for line in body
                if not line.startswith(self.language.sentinel)
            ]
            functions += self.language.case(f"case{number}", total, body)
            functions += self.language.case(f"case{number}_plain", total, plain)
        return "\n".join(self.language.program(functions, [f"case{n}" for n in cases])) + "\n"
