"""What the checks of the built program share."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
DRAPERY = os.environ.get("DRAPERY", ROOT / "target/release/drapery")

# Each takes the file to write, and returns what it measured or raises a RuntimeError.
Checks = Mapping[str, Callable[[Path], str]]


def run(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    require(done.returncode == 0, f"{command[0]} failed: {done.stdout}{done.stderr}")
    return done.stdout.strip()


def require(holds: object, message: object) -> None:
    if not holds:
        raise RuntimeError(message)


def drapery(out: Path, *arguments: object) -> Any:
    return json.loads(run(DRAPERY, *arguments, "--json", "-o", out))


def validate(path: Path) -> None:
    """The Khronos validator, and three.js at several times."""
    run("node", ROOT / "checks/players/output.js", DRAPERY, path)


def main(quick: Checks, full: Checks, folder: Path, usage: str | None) -> int:
    """Runs the checks that the command line names, and returns the exit code."""

    def passes(name: str) -> bool:
        started = time.monotonic()
        try:
            passed, outcome = True, "ok     " + checks[name](folder / f"{name}.glb")
        except RuntimeError as error:
            passed, outcome = False, f"FAILED {error}"
        print(f"{name:16}{time.monotonic() - started:5.1f} s  {outcome}", flush=True)
        return passed

    words = [word for word in sys.argv[1:] if word != "--full"]
    checks = {**quick, **full} if "--full" in sys.argv else quick
    names = [name for name in checks if not words or any(word in name for word in words)]
    if not names:
        sys.exit(usage)
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return int(not all(list(pool.map(passes, names))))
