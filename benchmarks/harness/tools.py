"""Folders, and the programs that the benchmarks build and run."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parent.parent
TARGET = BENCHMARKS / "target"

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Finished:
    """A whole process: what it printed, and the seconds that it took."""

    output: str
    cpu: float
    wall: float


def call(command: Command, folder: Path = BENCHMARKS, **environment: str) -> None:
    subprocess.run(command, cwd=folder, env=os.environ | environment, check=True)


def timed(command: Command) -> Finished:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    cpu_before, wall_before = cpu(), time.perf_counter()
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    if process.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{process.stderr}")
    return Finished(process.stdout, cpu() - cpu_before, time.perf_counter() - wall_before)


def pip_install(requirement: str) -> None:
    call([sys.executable, "-m", "pip", "-q", "--disable-pip-version-check", "install", requirement])


@cache
def program() -> Path:
    """The `drapery` program, as users build it."""
    call(["cargo", "build", "-q", "--release"], BENCHMARKS.parent)
    return BENCHMARKS.parent / "target/release/drapery"
