"""What an episode reports. It needs no Django, so that any process can read it."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Fault:
    seed: int
    run: int
    kind: str  # as in a finding, or `error` if the episode could not go on
    explanation: str
    active: tuple  # the run's disturbances
    earlier: tuple  # the others since the last run with none

    @property
    def causes(self):
        return {name.partition("(")[0] for name in self.active + self.earlier} or {"none"}

    def __str__(self):
        earlier = f" after [{', '.join(self.earlier)}]" if self.earlier else ""
        return f"seed {self.seed} run {self.run} [{', '.join(self.active)}]{earlier} {self.kind}: {self.explanation}"


@dataclass
class Result:
    events: int = 0
    alerts: int = 0
    faults: list = field(default_factory=list)
    runs: Counter = field(default_factory=Counter)  # by disturbance
    acts: Counter = field(default_factory=Counter)
    notices: Counter = field(default_factory=Counter)
