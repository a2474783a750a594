"""What a user of each Python library might run. It uses the libraries as their manuals do.

usage: jobs.py JOB
Prints one line when it is warm. Then, for each line of input, it runs the job and prints the
seconds that it took and its result.
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

# A job takes a number of rounds, and returns a figure that depends on all its work.
Job = Callable[[int], float]


def table(rows: int) -> tuple[Any, Any]:
    import numpy

    features = numpy.random.default_rng(1).normal(size=(rows, 24))
    return features, numpy.sin(features[:, :6]).sum(axis=1) + features[:, 6] * features[:, 7]


def boosting(rows: int) -> Job:
    from sklearn.ensemble import HistGradientBoostingRegressor

    features, target = table(rows)

    def job(rounds: int) -> float:
        model = HistGradientBoostingRegressor(max_iter=rounds, early_stopping=False, random_state=0)
        return float(model.fit(features, target).score(features[:500], target[:500]))

    return job


def light_gbm() -> Job:
    import lightgbm

    features, target = table(5_000)
    settings = {"verbose": -1, "deterministic": True, "force_col_wise": True}

    def job(rounds: int) -> float:
        model = lightgbm.train(settings, lightgbm.Dataset(features, target), rounds)
        return float(abs(model.predict(features[:500])).sum())

    return job


def numpy_beside_openmp() -> Job:
    """OpenBLAS's threads project the points, and then OpenMP's look for their neighbours."""
    import numpy
    from sklearn.metrics import pairwise_distances_argmin_min

    random = numpy.random.default_rng(1)
    points, projection = random.normal(size=(3_000, 128)), random.normal(size=(128, 32))
    centres = random.normal(size=(40, 32))

    def job(rounds: int) -> float:
        return float(
            sum(
                pairwise_distances_argmin_min(points @ (projection + step), centres)[1].mean()
                for step in range(rounds)
            )
        )

    return job


def pytorch() -> Job:
    import torch
    from torch import nn

    if "OMP_NUM_THREADS" in os.environ:  # By itself PyTorch takes at most one for each core.
        torch.set_num_threads(int(os.environ["OMP_NUM_THREADS"]))

    def job(rounds: int) -> float:
        torch.manual_seed(0)
        images, labels = torch.randn(32, 3, 32, 32), torch.randint(10, (32,))
        layers = [nn.Conv2d(3, 16, 3), nn.Tanh(), nn.AvgPool2d(2), nn.Conv2d(16, 32, 3), nn.Tanh()]
        model = nn.Sequential(*layers, nn.Flatten(), nn.Linear(32 * 13 * 13, 10))
        optimizer = torch.optim.SGD(model.parameters(), lr=0.001)
        for _ in range(rounds):
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(model(images), labels)
            loss.backward()
            optimizer.step()
        return float(loss.item())

    return job


JOBS: dict[str, tuple[Callable[[], Job], int]] = {
    "sklearn-small": (lambda: boosting(3_000), 40),
    "sklearn-large": (lambda: boosting(150_000), 6),
    "lightgbm": (light_gbm, 60),
    "numpy": (numpy_beside_openmp, 80),
    "pytorch": (pytorch, 12),
}

if __name__ == "__main__":
    prepare, rounds = JOBS[sys.argv[1]]
    job = prepare()
    job(1)
    print("ready", flush=True)
    for _ in sys.stdin:
        start = time.perf_counter()
        result = job(rounds)
        print(time.perf_counter() - start, result, flush=True)
