"""The cloth engines: how each is installed and built, and which settings it has."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .tools import BENCHMARKS, TARGET, Command, call, timed

CLOTH = BENCHMARKS / "cloth"
WASM = "wasm32-unknown-unknown"


@dataclass(frozen=True)
class Engine:
    name: str
    command: Callable[[], Command]
    efforts: range
    """Substeps for a peer; quality in per cent for Drapery."""
    sweeps: tuple[int, ...] = (1,)
    """The numbers of sweeps per substep that are worth trying."""
    shuffles: tuple[bool, ...] = (False,)
    ours: bool = False
    follows_path: bool = False
    """Whether it is held to the converged path too. That path is Drapery's, so no peer is."""


def cargo(feature: str, *arguments: str, rustflags: str = "") -> Path:
    folder = TARGET / feature
    build = ["cargo", "build", "-q", "--release", "--features", feature, *arguments]
    call([*build, "--target-dir", folder], CLOTH, RUSTFLAGS=rustflags)
    return folder


@cache
def drapery_binary(name: str) -> Path:
    return cargo("drapery", "--bin", name) / "release" / name


@cache
def rapier() -> Command:
    # Rapier has no run-time dispatch, so it is built for this very processor.
    folder = cargo("rapier", "--bin", "rapier", rustflags="-Ctarget-cpu=native")
    return [folder / "release/rapier"]


@cache
def jolt() -> Command:
    prefix, build = TARGET / "jolt", TARGET / "jolt-build"
    if not (prefix / "bin/cmake").exists():
        packages = ["jolt-physics=5.5", "cmake"]
        call(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", *packages])
    cmake = prefix / "bin/cmake"
    timed([cmake, "-S", CLOTH / "jolt", "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}"])
    timed([cmake, "--build", build])
    return [build / "sheet"]


@cache
def drapery_wasm() -> Command:
    folder = cargo("drapery", "--lib", "--target", WASM, rustflags="-Ctarget-feature=+simd128")
    return ["node", CLOTH / "web/drapery.js", folder / WASM / "release/cloth_benchmark.wasm"]


@cache
def jolt_wasm() -> Command:
    if not (CLOTH / "web/node_modules").exists():
        call(["npm", "ci", "--silent"], CLOTH / "web")
    return ["node", CLOTH / "web/jolt.js"]


QUALITIES = range(25, 1601)
SUBSTEPS = range(1, 401)

DRAPERY = Engine(
    "Drapery", lambda: [drapery_binary("drapery")], QUALITIES, ours=True, follows_path=True
)
DRAPERY_WASM = Engine("Drapery wasm", drapery_wasm, QUALITIES, ours=True, follows_path=True)
JOLT = Engine("Jolt", jolt, SUBSTEPS, shuffles=(True, False))
JOLT_WASM = Engine("Jolt wasm", jolt_wasm, SUBSTEPS, shuffles=(True, False))
RAPIER = Engine("Rapier", rapier, SUBSTEPS, sweeps=(1, 3, 5))
