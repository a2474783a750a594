"""Adds `info omp` to gdb. It only reads memory, so it works on a core file too."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import gdb  # type: ignore

LIBRARY = "libomp-heddle.so"
TASK_UNDEFERRED = 1  # Of enum task_flag.
VDSO_SIZE = 8192
HEADINGS = ("", "Id", "Team", "Level", "Number", "Place", "State", "Task")

# What a thread is doing: the first of these that matches a function of the runtime on its stack,
# from the innermost call up to the program's own code.
STATES = (
    ("await_launch", "idle"),
    ("(GOMP|__kmpc)_critical.*", "waits for a critical section"),
    ("nest_lock_acquire|mutex_acquire.*", "waits for a lock"),
    ("doacross_wait", "waits for an iteration"),
    ("await_turn", "waits for its turn in ordered"),
    ("taskwait_slowly", "in taskwait"),
    ("taskgroup_wait", "at the end of a taskgroup"),
    ("dependences_await", "waits for dependences"),
    ("backlog_check", "waits for its tasks"),
    ("reduction_begin", "in a reduction"),
    ("member_leave", "at the end of the region"),
    ("(team|unusual)_barrier", "in a barrier"),
)


def in_runtime(address: int) -> bool:
    return os.path.basename(gdb.solib_name(address) or "") == LIBRARY


def in_system(address: int) -> bool:
    """Whether it is in glibc, or in the kernel's code for reading the clock, which has no file."""
    if os.path.basename(gdb.solib_name(address) or "").startswith("libc.so"):
        return True
    start = re.search(r"AT_SYSINFO_EHDR.* (0x\w+)", gdb.execute("info auxv", to_string=True))
    return start is not None and 0 <= address - int(start[1], 16) < VDSO_SIZE


def stack() -> Iterator[Any]:
    frame = gdb.newest_frame()
    while frame:
        yield frame
        frame = frame.older()


def runtime_calls() -> tuple[list[Any], Any]:
    """The runtime's frames above the program's innermost one, and that one or None."""
    calls = []
    for frame in stack():
        if in_runtime(frame.pc()):
            calls.append(frame)
        elif calls or not in_system(frame.pc()):
            return calls, frame
    return calls, None


def place_in_source(line: Any) -> str:
    return f" at {os.path.basename(line.symtab.filename)}:{line.line}" if line.symtab else ""


def waits_for_critical(calls: list[Any]) -> bool:
    """Entry points that end in a jump leave no frame, but the lock's kind is an argument."""
    for frame in calls:
        if frame.name() == "mutex_acquire_slowly":
            return "CRITICAL" in str(frame.read_var("kind"))
    return False


def describe_state() -> str:
    calls, caller = runtime_calls()
    names = [(frame.name() or "").removeprefix("entry_").partition(".")[0] for frame in calls]
    where = place_in_source(caller.find_sal()) if caller else ""
    for pattern, state in STATES:
        if any(re.fullmatch(pattern, name) for name in names):
            if state == "idle":
                return state
            return ("waits for a critical section" if waits_for_critical(calls) else state) + where
    return ("in the runtime" if calls else "working") + where


def task_function(task: Any) -> int:
    """The address of an explicit task's outlined function, or 0."""
    if task["flags"] & TASK_UNDEFERRED and re.search("run_plain|run_in_parts", str(task["body"])):
        # clang's code calls such a task itself, and the payload's second word says where.
        return int(task["payload"].cast(gdb.lookup_type("void").pointer().pointer())[1])
    for frame, caller in pairwise(stack()):
        if in_runtime(caller.pc()) and not in_runtime(frame.pc()) and not in_system(frame.pc()):
            return int(frame.function().value().address) if frame.function() else 0
    return 0


def describe_task(thread: Any) -> str:
    task = thread["task"]
    if task == thread["member"]["implicit"].address:
        return "initial" if thread["member"]["team"]["is_initial"] else "implicit"
    return f"explicit {int(task):#x}{place_in_source(gdb.find_pc_line(task_function(task)))}"


def describe_thread(thread: Any, teams: dict[int, int]) -> list[str]:
    member = thread["member"]
    team = member["team"]
    place = str(thread["place"]) if thread["place"] >= 0 else "-"
    state = describe_state()
    name = str(teams.setdefault(int(team), len(teams) + 1))
    if state == "idle":
        return ["-", "-", "-", place, state, "-"]
    number = f"{int(member['seat']['number'])} of {int(member['seat']['size'])}"
    return [name, str(team["level"]), number, place, state, describe_task(thread)]


def runtime_variable(name: str) -> Any:
    libraries = [file for file in gdb.objfiles() if os.path.basename(file.filename) == LIBRARY]
    if not libraries:
        raise gdb.GdbError("This program is not running on Heddle.")
    # Link-time optimization leaves the symbol either global or static.
    for file in libraries + [file for file in gdb.objfiles() if file.owner in libraries]:
        if symbol := file.lookup_global_symbol(name) or file.lookup_static_symbol(name):
            return symbol.value(gdb.newest_frame())
    raise gdb.GdbError(f"{LIBRARY} has been stripped; 'info omp' needs its debugging information.")


def describe_selected(teams: dict[int, int]) -> list[str]:
    try:
        thread = runtime_variable("current_thread")
        if thread != runtime_variable("no_thread").address:
            return describe_thread(thread, teams)
    except gdb.error as error:
        # A thread that never touched a library that was loaded late has no data for it.
        if "not yet allocated" not in str(error):
            return ["?"] * 4 + [str(error).splitlines()[0], "?"]
    return ["-"] * 4 + ["not an OpenMP thread", "-"]


class InfoOmp(gdb.Command):  # type: ignore
    """Show each thread's OpenMP team, number, place, state and current task.
    Threads with the same Team are teammates. A thread in nested teams shows the innermost."""

    def invoke(self, _argument: str, _from_tty: bool) -> None:
        selected = gdb.selected_thread()
        if not selected:
            raise gdb.GdbError("The program has no threads.")
        frame = gdb.selected_frame()
        rows = [list(HEADINGS)]
        teams: dict[int, int] = {}
        try:
            for thread in sorted(gdb.selected_inferior().threads(), key=lambda each: each.num):
                thread.switch()
                mark = "*" if thread == selected else ""
                rows.append([mark, str(thread.num), *describe_selected(teams)])
        finally:
            selected.switch()
            frame.select()
        widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
        for row in rows:
            gdb.write("  ".join(map(str.ljust, row, widths)).rstrip() + "\n")


InfoOmp("info omp", gdb.COMMAND_STATUS)
