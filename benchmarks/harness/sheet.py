"""The sheet scene, and the one judge of every engine's run of it.

An engine is a program. It reads a job of whitespace-separated numbers, laid out by `Sheet.job`.
For each frame it writes little-endian f32s: CPU seconds, wall seconds, and each vertex's x, y, z.
"""

import copy
import subprocess
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .engines import Engine

Floats = NDArray[np.floating]

FRAMES = 120
MASS = 0.15  # kg
JITTER = 0.2  # cells
DAMPING = 0.1  # 1/s
HINGE_STIFFNESS = 2.3e-6  # N·m per radian: cotton's rigidity, on square cells

STRAINED_FRAMES = slice(60, FRAMES)
MOST_STRAIN = 0.01
SWINGING_FRAMES = 45
MOST_DRIFT = 0.03  # m


@dataclass(frozen=True)
class Settings:
    effort: int
    tethers: bool
    sweeps: int = 1
    threads: int = 1
    shuffled: bool = False
    """Whether the engine gets the vertices in random order. Jolt converges faster if it does."""


@dataclass(frozen=True)
class Run:
    cpu: float
    """Milliseconds a frame."""
    wall: float
    strain: float
    """The mean of |length / rest length - 1| over all edges and the strained frames."""
    path: Floats
    """The centre of mass in each of the swinging frames."""

    def drift(self, converged: Floats) -> float:
        return float(np.linalg.norm(self.path - converged, axis=1).max())


class Sheet:
    """A flat square metre, pinned at two adjacent corners."""

    def __init__(self, side: int, *, scrambled: bool = False) -> None:
        self.name = f"{side}x{side}" + (" scrambled" if scrambled else "")
        row, column = np.divmod(np.arange(side * side), side)
        self.positions = np.c_[column, 0 * row, row] / (side - 1) - [0.5, 0, 0]
        self.pins = np.array([0, side - 1])

        a = np.flatnonzero((row < side - 1) & (column < side - 1))
        b, c, d = a + 1, a + side, a + side + 1
        even = ((row + column)[a] % 2 == 0)[:, None]
        cells = np.where(
            even, np.column_stack([a, d, b, a, c, d]), np.column_stack([a, c, b, b, c, d])
        )
        self.triangles = cells.reshape(-1, 3)
        if scrambled:
            inner = (row % (side - 1) != 0) & (column % (side - 1) != 0)
            jitter = np.random.RandomState(1).uniform(-JITTER, JITTER, self.positions.shape)
            self.positions += jitter * [1, 0, 1] * inner[:, None] / (side - 1)

        sides = self.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        self.edges = np.unique(np.sort(sides), axis=0)
        p, q, r = self.positions[self.triangles.T]
        areas = np.linalg.norm(np.cross(q - p, r - p), axis=1) / 2
        self.masses = MASS * np.bincount(self.triangles.ravel(), np.repeat(areas / 3, 3))
        if scrambled:
            self._shuffle()

    def _shuffle(self) -> NDArray[np.intp]:
        """Puts vertices and triangles in random order, and returns each vertex's new index."""
        random = np.random.RandomState(2)
        order = random.permutation(len(self.positions))
        renumbered = np.argsort(order)
        self.positions, self.masses = self.positions[order], self.masses[order]
        self.pins, self.edges = renumbered[self.pins], renumbered[self.edges]
        self.triangles = random.permutation(renumbered[self.triangles])
        return renumbered

    def job(self, settings: Settings, frames: int) -> str:
        numbers = [
            *(frames, settings.effort, int(settings.tethers), settings.threads, settings.sweeps),
            *(*self.pins, len(self.positions), len(self.triangles), DAMPING, HINGE_STIFFNESS),
            *(*self.positions.ravel(), *self.masses, *self.triangles.ravel()),
        ]
        return " ".join(map(str, numbers))

    def simulate(self, engine: Engine, settings: Settings, frames: int) -> tuple[Floats, Floats]:
        """Each frame's two times, and each frame's positions."""
        if settings.shuffled:
            twin = copy.copy(self)
            renumbered = twin._shuffle()
            times, positions = twin.simulate(engine, replace(settings, shuffled=False), frames)
            return times, positions[:, renumbered]
        job = self.job(settings, frames).encode()
        process = subprocess.run(engine.command(), input=job, stdout=subprocess.PIPE, check=True)
        records = np.frombuffer(process.stdout, "<f4").reshape(frames, -1)
        return records[:, :2], records[:, 2:].reshape(frames, len(self.positions), 3)

    def path(self, frames: Floats) -> Floats:
        return np.average(frames[:SWINGING_FRAMES], axis=1, weights=self.masses)

    def run(self, engine: Engine, settings: Settings) -> Run:
        times, frames = self.simulate(engine, settings, FRAMES)
        cpu, wall = 1e3 * times.mean(axis=0)
        rest = self._lengths(self.positions)
        strain = np.mean([abs(self._lengths(at) / rest - 1) for at in frames[STRAINED_FRAMES]])
        return Run(cpu, wall, float(np.nan_to_num(strain, nan=np.inf)), self.path(frames))

    def _lengths(self, positions: Floats) -> Floats:
        a, b = positions[self.edges.T]
        return np.asarray(np.linalg.norm(b - a, axis=1))
