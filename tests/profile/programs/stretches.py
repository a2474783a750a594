"""usage: stretches.py HEDDLE RUNTIME LIBRARY MODE

Profiles stretches of its own life, in which it calls the library's run_constructs.
"""

import ctypes
import subprocess
import sys
import threading

heddle, runtime_path, library_path, mode = sys.argv[1:]
runtime, library = ctypes.CDLL(runtime_path), ctypes.CDLL(library_path)


def profile_runs(runs: int) -> None:
    command = [heddle, "profile", "--parent", "-o", "trace.json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as helper:
        assert helper.stdout
        path = helper.stdout.readline().strip()
        print(runtime.heddle_profile_start(path), runtime.heddle_profile_start(path))
        for _ in range(runs):
            library.run_constructs(10)
        runtime.heddle_profile_stop()
        library.run_constructs(10)
        helper.communicate(b"\n")
    assert helper.returncode == 0


def run_until(done: threading.Event, results: list[int]) -> None:
    while not done.is_set():
        results.append(library.run_constructs(10))


# The library returns a count of all its work so far.
work_of_one_run = library.run_constructs(10)
if mode == "alone":
    profile_runs(1)
    profile_runs(2)
else:
    finished = threading.Event()
    other_runs: list[int] = []
    other = threading.Thread(target=run_until, args=(finished, other_runs))
    other.start()
    for _ in range(10):
        profile_runs(1)
    finished.set()
    other.join()
    assert library.run_constructs(10) == (len(other_runs) + 22) * work_of_one_run
