"""Interleave the contenders of one job and keep the best time of each."""

from dataclasses import dataclass, field

import numpy as np

from benchmarks.speed.job import Job
from benchmarks.speed.runners import Runners

LONGEST_CAP = 60.0
SHORTEST_CAP = 1.0
FAR_SLOWER = 2.0
# On a busy machine a run takes several times its CPU time, and caps are in wall time.
BUSY_ALLOWANCE = 5.0


@dataclass
class Race:
    """Best `seconds` of those who finished, the cap of those `stopped`, and any `faults`."""

    job: Job
    rows: int
    runners: Runners
    cpu: bool
    seconds: dict[str, float] = field(default_factory=dict)
    stopped: dict[str, float] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    answers: dict[str, np.ndarray] = field(default_factory=dict)

    def run(self, contenders: list[str], repeats: int) -> "Race":
        for turn in range(repeats):
            for name in contenders:
                self._run_once(name)
            # A first run may be slow for warming up, so nobody is dropped for that one alone.
            contenders = [name for name in self.seconds if not (turn and self._is_far_behind(name))]
        return self

    @property
    def best_peer(self) -> float:
        return min((self.seconds.get(name, np.inf) for name in self.job.peers), default=np.inf)

    def disagreements(self) -> dict[str, float]:
        """Contenders whose answers differ from our first by more than the job's tolerance."""
        ours = next(iter(self.answers.values()), None)
        gaps = {
            name: np.abs(answer - ours).max() / np.abs(ours).max()
            if answer.shape == ours.shape
            else np.inf
            for name, answer in self.answers.items()
        }
        return {name: gap for name, gap in gaps.items() if not gap <= self.job.tolerance}

    def _is_far_behind(self, name: str) -> bool:
        return name in self.job.peers and self.seconds[name] > FAR_SLOWER * self.best_peer

    def _run_once(self, name: str) -> None:
        cap = LONGEST_CAP
        if name in self.job.peers and name not in self.seconds:
            cap = min(cap, max(SHORTEST_CAP, FAR_SLOWER * self.best_peer))
        try:
            run = self.runners.time(
                self.job, self.rows, name, cap * (BUSY_ALLOWANCE if self.cpu else 1)
            )
        except TimeoutError:
            self.stopped[name] = cap
        except RuntimeError as error:
            self.faults[name] = str(error)
        else:
            seconds = run.cpu if self.cpu else run.wall
            self.seconds[name] = min(seconds, self.seconds.get(name, np.inf))
            self.answers[name] = run.answer
