"""Runs in Windows' Python. Trains two models, and prints their results and who computed them."""

import ctypes
import hashlib
import json
import sys
from typing import Any

if sys.argv[1:] == ["import"]:
    import heddle

import lightgbm
import threadpoolctl
from sklearn import cluster, datasets, ensemble

kernel: Any = getattr(ctypes, "windll").kernel32  # noqa: B009
kernel.OpenThread.restype = ctypes.c_void_p
kernel.CreateToolhelp32Snapshot.restype = ctypes.c_void_p
QUERY_THREAD, SNAP_THREADS = 0x0800, 4


def thread_ids() -> list[int]:
    snapshot = ctypes.c_void_p(kernel.CreateToolhelp32Snapshot(SNAP_THREADS, 0))
    entry = (ctypes.c_uint32 * 7)(28)  # Its size, a count, the thread, its process, and more.
    found = []
    while kernel.Thread32Next(snapshot, entry):
        if entry[3] == kernel.GetCurrentProcessId():
            found.append(entry[2])
    kernel.CloseHandle(snapshot)
    return found


def workers() -> dict[int, int]:
    """The CPU time, in units of 100 ns, of each thread of this process that Heddle has named."""
    found = {}
    for number in thread_ids():
        if not (handle := ctypes.c_void_p(kernel.OpenThread(QUERY_THREAD, False, number))):
            continue
        name = ctypes.c_wchar_p()
        times = [ctypes.c_uint64() for _ in range(4)]
        kernel.GetThreadDescription(handle, ctypes.byref(name))
        kernel.GetThreadTimes(handle, *map(ctypes.byref, times))
        if (name.value or "").startswith("heddle"):
            found[number] = times[3].value
        kernel.CloseHandle(handle)
    return found


def main() -> None:
    data, labels = datasets.make_classification(n_samples=12000, n_features=20, random_state=1)
    boosted = ensemble.HistGradientBoostingClassifier(max_iter=15, random_state=1)
    light = {"objective": "binary", "deterministic": True, "force_row_wise": True, "verbose": -1}
    jobs = {
        "boosting": lambda: boosted.fit(data, labels).predict_proba(data),
        "k-means": lambda: cluster.KMeans(8, n_init=2, random_state=1).fit_predict(data),
        "lightgbm": lambda: lightgbm.train(light, lightgbm.Dataset(data, labels), 30).predict(data),
    }
    results, worker_time = {}, {}
    for name, job in jobs.items():
        before = sum(workers().values())
        results[name] = hashlib.sha256(job().tobytes()).hexdigest()  # type: ignore[no-untyped-call]
        worker_time[name] = sum(workers().values()) - before
    runtimes = [each for each in threadpoolctl.threadpool_info() if each["user_api"] == "openmp"]
    files = [each["filepath"] for each in runtimes]
    report: dict[str, object] = {"results": results, "worker_time": worker_time, "runtimes": files}
    if sys.argv[1:] == ["import"]:
        with threadpoolctl.threadpool_limits(1):
            before = sum(workers().values())
            jobs["boosting"]()
            report["limited_worker_time"] = sum(workers().values()) - before
        report["libraries"] = heddle.info().libraries
    json.dump(report, sys.stdout)


main()
