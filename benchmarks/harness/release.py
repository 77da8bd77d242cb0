"""Whole drapes beside those of the last release."""

import json
import statistics
import sys
from pathlib import Path

from .options import Options
from .tools import BENCHMARKS, TARGET, Finished, call, program, timed

COMMIT = "e6e81d8"
TABLE = ["drape", "--size", "2", "--drop-height", "0.1", "--resolution"]
JOBS: dict[str, list[str | Path]] = {
    "falling": ["drape", "--resolution", "83", "--seconds", "2"],
    "cape": ["simulate", BENCHMARKS / "cloth/cape.toml", "--seconds", "4"],
    "table": [*TABLE, "100"],
    "fine": [*TABLE, "200"],
}


def released() -> Path:
    """The program as it was released, built from this repository's history."""
    source, archive = TARGET / COMMIT, TARGET / f"{COMMIT}.tar"
    binary = source / "target/release/drapery"
    if not binary.exists():
        source.mkdir(parents=True, exist_ok=True)
        call(["git", "archive", "-o", archive, COMMIT], BENCHMARKS.parent)
        call(["tar", "-xf", archive], source)
        call(["cargo", "build", "-q", "--release", "--locked"], source)
    return binary


def run(binary: Path, job: list[str | Path]) -> Finished:
    flags = ["--solver", "cpu", "--threads", "1", "--json"]
    return timed([binary, *job, *flags, "-o", TARGET / "out/release.glb"])


def release(options: Options) -> None:
    binaries = released(), program()
    for name, job in JOBS.items():
        count = 1 if name == "fine" else options.rounds
        rounds = [[run(binary, job) for binary in binaries] for _ in range(count)]
        ratio = statistics.median(old.cpu / new.cpu for old, new in rounds)
        old, new = (json.loads(finished.output) for finished in rounds[0])
        strains = f"mean strain {new['strain']['mean']:.2%}, was {old['strain']['mean']:.2%}"
        seconds = statistics.median(new.cpu for _, new in rounds)
        print(f"  {name:<12} {seconds:7.2f} s {ratio:6.1f}x  {strains}")
        if new["crossings"] > old["crossings"]:
            sys.exit(f"{name} has more crossings than in the release")
