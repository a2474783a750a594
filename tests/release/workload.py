"""Trains with three wheels that each bundle libgomp, and prints the results and what ran them.

Given an argument, it imports Heddle first.
"""

import sys

if sys.argv[1:]:
    import heddle

import json
from pathlib import Path

import joblib
import numpy
import threadpoolctl
import torch
import xgboost
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.utils._openmp_helpers import _openmp_effective_n_threads


def runtimes() -> list[str]:
    import sklearn.ensemble  # noqa: F401

    pools = threadpoolctl.threadpool_info()
    return [Path(pool["filepath"]).name for pool in pools if pool["user_api"] == "openmp"]


random = numpy.random.default_rng(1)
rows = random.normal(size=(20000, 20))
goal = rows[:, 0] * rows[:, 1] + rows[:, 2]
boosted = HistGradientBoostingRegressor(max_iter=30, random_state=1).fit(rows, goal)
trees = xgboost.XGBRegressor(n_estimators=30).fit(rows, goal)
torch.manual_seed(1)
with torch.no_grad():
    image = torch.nn.Conv2d(3, 16, 3)(torch.randn(16, 3, 128, 128)).tanh()
results = [boosted.predict(rows).sum(), trees.predict(rows).sum(), image.double().abs().sum()]
with threadpoolctl.threadpool_limits(1):
    limited = _openmp_effective_n_threads()

report = {
    "results": [f"{float(result):.6g}" for result in results],
    "runtimes": runtimes(),
    "limits": [limited, _openmp_effective_n_threads()],
    "children": joblib.Parallel(2)(joblib.delayed(runtimes)() for _ in range(2)),
    "served": sorted(set(heddle.info().libraries.values())) if sys.argv[1:] else [],
}
print(json.dumps(report))
