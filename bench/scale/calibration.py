"""Fits the model's costs to two real CPUs, and finds how far it is then off in each row."""

from collections import defaultdict
from dataclasses import dataclass, replace
from math import sqrt
from statistics import median, median_low

from driver.contenders import Contender
from driver.tables import number

from .machine import Costs, Machine
from .report import Table
from .rows import Row
from .runs import Runner

# Each has a benchmark probe_NAME, whose time grows with that cost and with earlier ones only.
PROBED = ("instruction", "atomic", "pause", "clock", "system_call", "wake_call", "wake_delay",
          "start_call", "start_delay")  # fmt: skip
ROUND_TRIP = Row("round_trip", "", options=("--count", "300", "--samples", "3"))
FITTING_STEPS = 4
CLOSE = 1.5

# A virtual machine's CPUs share a cache at one moment and not at the next. Round trips that differ
# by this factor show that they have moved.
MOVED = 1.6
RARE = 0.1  # A distance that has no larger share of the samples is left out.


@dataclass(frozen=True)
class Sample:
    row: Row
    contender: Contender
    ns: float
    round_trip: float  # At that moment.


@dataclass(frozen=True)
class Calibrator:
    runner: Runner
    contenders: list[Contender]
    rounds: int

    def real(self, row: Row) -> float:
        return self.runner.on_real_cpus(row, self.contenders[0]).ns

    def fit(self, costs: Costs, name: str, probe: Row, real: float) -> Costs:
        for _ in range(FITTING_STEPS):
            modelled = self.runner.on_model(probe, self.contenders[0], Machine(2, costs, 0)).ns
            costs = replace(costs, **{name: getattr(costs, name) * real / modelled})
        return costs

    def fit_probes(self) -> Costs:
        costs = Costs()
        for name in PROBED:
            probe = Row(f"probe_{name}", "")
            costs = self.fit(costs, name, probe, median(self.real(probe) for _ in range(5)))
        return costs

    def sample(self, rows: list[Row]) -> list[Sample]:
        """Leaves out the runs during which the CPUs moved."""
        samples, before = [], self.real(ROUND_TRIP)
        for row in rows * self.rounds:
            for contender in self.contenders:
                ns = self.runner.on_real_cpus(row, contender).ns
                after = self.real(ROUND_TRIP)
                if alike(before, after):
                    samples.append(Sample(row, contender, ns, sqrt(before * after)))
                before = after
        return samples

    def errors(self, samples: list[Sample], costs: Costs) -> dict[tuple[Row, Contender], float]:
        """The model's time over the real one."""
        times = defaultdict(list)
        for sample in samples:
            times[sample.row, sample.contender].append(sample.ns)
        return {
            (row, each): self.runner.on_model(row, each, Machine(2, costs, 0)).ns / median(real)
            for (row, each), real in times.items()
        }

    def calibrate(self, rows: list[Row]) -> tuple[Table, list[str]]:
        """Returns the errors, and sentences on the costs and on the errors."""
        samples = self.sample(rows)
        costs = self.fit_probes()
        fitted = (f"`{name}` {number(float(getattr(costs, name)))}" for name in PROBED)
        remarks, errors = [f"Fitted costs, in ns: {', '.join(fitted)}."], []
        for group in by_distance(samples):
            trip = median(sample.round_trip for sample in group)
            costs = self.fit(costs, "same_cache", ROUND_TRIP, trip)
            errors.append(self.errors(group, costs))
            remarks.append(
                f"With a round trip of {number(trip)} ns, a transfer costs "
                f"{number(costs.same_cache)} ns. {describe(errors[-1])}"
            )
        table = [["Model / real", *(each.name for each in self.contenders)]]
        for row in rows:
            cells = ([found.get((row, each)) for found in errors] for each in self.contenders)
            texts = (", ".join(f"{e:.2f}" if e else "-" for e in cell) for cell in cells)
            table.append([row.name, *texts])
        return table, remarks


def by_distance(samples: list[Sample]) -> list[list[Sample]]:
    """Groups of samples with like round trips, nearest first."""
    if not samples:
        raise SystemExit("bench: the machine is too unsteady to calibrate on")
    groups: dict[float, list[Sample]] = {}
    rest = samples
    while len(rest) > RARE * len(samples):
        usual = median_low(sample.round_trip for sample in rest)
        groups[usual] = [sample for sample in rest if alike(sample.round_trip, usual)]
        rest = [sample for sample in rest if not alike(sample.round_trip, usual)]
    return [groups[trip] for trip in sorted(groups)]


def alike(one_trip: float, another: float) -> bool:
    return max(one_trip, another) < MOVED * min(one_trip, another)


def describe(errors: dict[tuple[Row, Contender], float]) -> str:
    factors = {cell: max(error, 1 / error) for cell, error in errors.items()}
    row, contender = max(factors, key=lambda cell: factors[cell])
    close = sum(factor <= CLOSE for factor in factors.values())
    return (
        f"The median cell gives {median(errors.values()):.2f} of the real time, and {close} of "
        f"{len(errors)} are within a factor of {CLOSE}. The worst is `{row.name}` on "
        f"{contender.name}, by a factor of {number(factors[row, contender])}."
    )
