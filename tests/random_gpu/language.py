"""What a random program is made of, and how C and Fortran spell it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """A type. One with fields is a structure, whose fields all hold small whole numbers."""

    c: str
    fortran: str
    bytes: int
    fields: tuple[str, ...] = ()
    is_integer: bool = False


INT = Kind("int", "integer", 4, is_integer=True)
LONG = Kind("long long", "integer(8)", 8, is_integer=True)
KINDS = [
    Kind("signed char", "integer(1)", 1, is_integer=True),
    Kind("short", "integer(2)", 2, is_integer=True),
    INT,
    LONG,
    Kind("float", "real", 4),
    Kind("double", "real(8)", 8),
    Kind("struct three", "type(three)", 12, ("x", "y", "z")),
    Kind("struct mixed", "type(mixed)", 24, ("x", "y", "z")),
]


@dataclass(frozen=True)
class Variable:
    name: str
    kind: Kind
    length: int = 0  # Zero for a scalar.
    alignment: int = 0


Lines = list[str]


class C:
    suffix, command = ".c", "cc"
    sentinel = "#pragma omp "
    member = "."
    operators = {"+": "+", "max": "max", "min": "min", "or": "|", "xor": "^"}
    lacks: frozenset[str] = frozenset()

    def element(self, variable: Variable, index: str) -> str:
        return f"{variable.name}[{index}]"

    def remainder(self, value: str, divisor: int) -> str:
        return f"({value}) % {divisor}"

    def whole(self, value: str) -> str:
        return f"(long long){value}"

    def combine(self, operator: str, target: str, value: str) -> str:
        if operator in ("max", "min"):
            return f"{value} {'>' if operator == 'max' else '<'} {target} ? {value} : {target}"
        return f"{target} {self.operators[operator]} ({value})"

    def assign(self, target: str, value: str) -> Lines:
        return [f"{target} = {value};"]

    def call(self, name: str, *arguments: str) -> Lines:
        return [f"{name}({', '.join(arguments)});"]

    def scope(self, variables: list[Variable], body: Lines) -> Lines:
        declarations = [
            (f"_Alignas({v.alignment}) " if v.alignment else "")
            + f"{v.kind.c} {v.name}{f'[{v.length}]' if v.length else ''};"
            for v in variables
        ]
        return ["{", *declarations, *body, "}"]

    def loop(self, index: str, first: int, last: int, step: int, body: Lines) -> Lines:
        test = f"{index} {'<=' if step > 0 else '>='} {last}"
        return [f"for ({index} = {first}; {test}; {index} += {step}) {{", *body, "}"]

    def construct(self, name: str, clauses: list[str], body: Lines, is_loop: bool) -> Lines:
        """The body is one statement."""
        return [" ".join([self.sentinel + name, *clauses]), *body]

    def case(self, name: str, total: Variable, body: Lines) -> Lines:
        return [
            f"static long long {name}(void) {{",
            f"long long {total.name} = 0;",
            *body,
            f"return {total.name};",
            "}",
        ]

    def program(self, functions: Lines, names: list[str]) -> Lines:
        checks = [
            f'if ({name}() != {name}_plain()) wrong = puts("{name} is wrong");' for name in names
        ]
        return [
            C_START,
            *functions,
            "int main(void) {",
            "int wrong = 0;",
            *checks,
            "return wrong != 0;",
            "}",
        ]


C_START = """\
#include <stdio.h>
struct three { float x, y, z; };
struct mixed { short x; double y; int z; };
#define ADD omp_out.x += omp_in.x, omp_out.y += omp_in.y, omp_out.z += omp_in.z
#pragma omp declare reduction(+ : struct three, struct mixed : ADD)
static void fill(int *cells, int count, int start) {
#pragma omp parallel for
    for (int i = 0; i < count; i++) cells[i] = (start + i) % 7;
}
static void fill_plain(int *cells, int count, int start) {
    for (int i = 0; i < count; i++) cells[i] = (start + i) % 7;
}
"""


class Fortran(C):
    suffix, command = ".f90", "fc"
    sentinel = "!$omp "
    member = "%"
    operators = {"+": "+", "max": "max", "min": "min", "or": "ior", "xor": "ieor"}
    # flang refuses these.
    lacks = frozenset(
        {"alignment", "taskloop", "target firstprivate", "parallel loop", "declare reduction"}
    )

    def element(self, variable: Variable, index: str) -> str:
        return f"{variable.name}({index})"

    def remainder(self, value: str, divisor: int) -> str:
        return f"mod({self.whole(value)}, {divisor}_8)"

    def whole(self, value: str) -> str:
        return f"int({value}, 8)"

    def combine(self, operator: str, target: str, value: str) -> str:
        if operator == "+":
            return f"{target} + {value}"
        return f"{self.operators[operator]}({target}, int({value}, kind({target})))"

    def assign(self, target: str, value: str) -> Lines:
        return [f"{target} = {value}"]

    def call(self, name: str, *arguments: str) -> Lines:
        return [f"call {name}({', '.join(arguments)})"]

    def scope(self, variables: list[Variable], body: Lines) -> Lines:
        declarations = [
            f"{v.kind.fortran} :: {v.name}{f'(0:{v.length - 1})' if v.length else ''}"
            for v in variables
        ]
        return ["block", *declarations, *body, "end block"]

    def loop(self, index: str, first: int, last: int, step: int, body: Lines) -> Lines:
        return [f"do {index} = {first}, {last}, {step}", *body, "end do"]

    def construct(self, name: str, clauses: list[str], body: Lines, is_loop: bool) -> Lines:
        name = name.replace("for", "do")
        end = [] if is_loop or "atomic" in name else [f"{self.sentinel}end {name}"]
        return [" ".join([self.sentinel + name, *clauses]), *body, *end]

    def case(self, name: str, total: Variable, body: Lines) -> Lines:
        start = [
            f"integer(8) function {name}()",
            f"integer(8) :: {total.name}",
            f"{total.name} = 0",
        ]
        return [*start, *body, f"{name} = {total.name}", "end function"]

    def program(self, functions: Lines, names: list[str]) -> Lines:
        checks = [f'if ({name}() /= {name}_plain()) error stop "{name} is wrong"' for name in names]
        return [FORTRAN_START, *functions, "end module", "use cases", *checks, "end"]


FORTRAN_START = """\
module cases
implicit none
type three
    real :: x, y, z
end type
type mixed
    integer(2) :: x
    real(8) :: y
    integer :: z
end type
contains
subroutine fill(cells, count, start)
    !$omp declare target
    integer :: count, start, cells(count), i
    !$omp parallel do
    do i = 1, count
        cells(i) = mod(start + i, 7)
    end do
end subroutine
subroutine fill_plain(cells, count, start)
    integer :: count, start, cells(count), i
    cells = [(mod(start + i, 7), i = 1, count)]
end subroutine
"""
