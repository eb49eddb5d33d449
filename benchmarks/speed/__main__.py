"""Time teachreg beside its peers, and print a Markdown table."""

import argparse
import math
import os
import statistics
from collections import defaultdict
from contextlib import closing

from benchmarks.discover import collect
from benchmarks.markdown import print_header, print_row
from benchmarks.speed.job import Job
from benchmarks.speed.race import Race
from benchmarks.speed.runners import JOBS_PACKAGE, Runners


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="the start of a job's name")
    parser.add_argument("--cpu", action="store_true", help="CPU time on one thread")
    parser.add_argument("--grow", action="store_true", help="ten times the rows, teachreg alone")
    parser.add_argument("--repeats", type=int, default=5, help="the best of this many counts")
    options = parser.parse_args()
    if options.cpu:
        os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    jobs = collect(JOBS_PACKAGE, "JOBS", options.jobs)
    with closing(Runners()) as runners:
        table = growth_table if options.grow else peer_table
        races = table(jobs, runners, options.cpu, options.repeats)
    problems = [problem for race in races for problem in problems_of(race)]
    print("", *(problems or ["All answers agree."]), sep="\n")
    return int(bool(problems))


def peer_table(jobs: list[Job], runners: Runners, cpu: bool, repeats: int) -> list[Race]:
    print_header("Job", "teachreg", "Peers", "Times as fast as the best peer", "Memory / data")
    races, ratios = [], defaultdict(list)
    for job in jobs:
        race = Race(job, job.rows, runners, cpu).run([*job.ours, *job.peers], repeats)
        ours = [name for name in job.ours if name in race.seconds]
        speedups = {name: race.best_peer / race.seconds[name] for name in ours}
        print_row(
            job.name,
            times(race, list(job.ours)),
            times(race, list(job.peers)),
            ", ".join(f"{ratio:.1f}" for ratio in speedups.values()),
            "" if job.small else memory(race),
        )
        races.append(race)
        for name, ratio in speedups.items():
            if not job.small and math.isfinite(ratio):
                ratios[name].append(ratio)
    print()
    for name, values in ratios.items():
        mean = statistics.geometric_mean(values)
        print(f"- {name}: geometric mean {mean:.1f}, least {min(values):.1f}, {len(values)} jobs")
    return races


def growth_table(jobs: list[Job], runners: Runners, cpu: bool, repeats: int) -> list[Race]:
    print_header("Job", "teachreg", "At ten times the rows", "Growth of time", "Memory / data")
    races = []
    for job in (job for job in jobs if not job.small):
        base = Race(job, job.rows, runners, cpu).run(list(job.ours), repeats)
        grown = Race(job, 10 * job.rows, runners, cpu).run(list(base.seconds), min(repeats, 2))
        growth = ", ".join(f"{t / base.seconds[name]:.1f}" for name, t in grown.seconds.items())
        ours = list(job.ours)
        print_row(job.name, times(base, ours), times(grown, ours), growth, memory(grown))
        races += [base, grown]
    return races


def times(race: Race, contenders: list[str]) -> str:
    def shown(name: str) -> str:
        if name in race.seconds:
            return f"{race.seconds[name]:.3g} s"
        return f"over {race.stopped[name]:.2g} s" if name in race.stopped else "failed"

    return ", ".join(f"{name} {shown(name)}" for name in contenders)


def memory(race: Race) -> str:
    ours = [name for name in race.job.ours if name in race.seconds]
    return ", ".join(f"{race.runners.memory(race.job, race.rows, name):.1f}" for name in ours)


def problems_of(race: Race) -> list[str]:
    found = [f"{name} failed with {fault}" for name, fault in race.faults.items()]
    found += [f"{name} ran out of time" for name in race.stopped if name in race.job.ours]
    found += [f"{name} differs by {gap:.1e}" for name, gap in race.disagreements().items()]
    return [f"- {race.job.name}: {problem}" for problem in found]


if __name__ == "__main__":
    raise SystemExit(main())
