"""Finds, and remembers, the cheapest settings at which an engine meets the sheet's conditions."""

import itertools
import json
import math
import sys
from dataclasses import asdict, replace
from functools import cache

from .engines import CLOTH, DRAPERY, Engine
from .sheet import MOST_DRIFT, MOST_STRAIN, SWINGING_FRAMES, Floats, Run, Settings, Sheet

SAVED = CLOTH / "settings.json"
CONVERGED = Settings(effort=800, tethers=False)
PRECISION = 1.04
"""A search ends when a failing effort is within this factor of a passing one."""


@cache
def converged_path(sheet: Sheet) -> Floats:
    return sheet.path(sheet.simulate(DRAPERY, CONVERGED, SWINGING_FRAMES)[1])


def error(sheet: Sheet, engine: Engine, run: Run) -> float:
    """At most 1 if the run passes."""
    drift = run.drift(converged_path(sheet)) if engine.follows_path else 0
    return max(run.strain / MOST_STRAIN, drift / MOST_DRIFT)


def describe(sheet: Sheet, engine: Engine, settings: Settings, run: Run) -> str:
    effort = f"quality {settings.effort / 100}" if engine.ours else f"{settings.effort} substeps"
    sweeps = f" of {settings.sweeps} sweeps" if settings.sweeps > 1 else ""
    tethers = ", tethers" if settings.tethers else ""
    shuffled = ", shuffled" if settings.shuffled else ""
    drift = 100 * run.drift(converged_path(sheet))
    return f"strain {run.strain:.2%}, drift {drift:.1f} cm ({effort}{sweeps}{tethers}{shuffled})"


def saved(sheet: Sheet, engine: Engine) -> Settings:
    return Settings(**json.loads(SAVED.read_text())[sheet.name][engine.name])


def search(sheet: Sheet, engine: Engine) -> None:
    """Tries every kind of settings, beginning with the saved one, and saves the cheapest."""
    start = saved(sheet, engine)
    kinds = itertools.product((True, False), engine.sweeps, engine.shuffles)
    others = [
        Settings(
            math.ceil(start.effort * math.sqrt(start.sweeps / sweeps)),
            tethers,
            sweeps,
            shuffled=shuffled,
        )
        for tethers, sweeps, shuffled in kinds
    ]
    best, least_time = None, math.inf
    for kind in dict.fromkeys([start, *others]):
        if found := least_effort(sheet, engine, kind, least_time):
            best, least_time = found
    if best is None:
        sys.exit(f"{engine.name} meets the conditions at no setting")

    table = json.loads(SAVED.read_text())
    table[sheet.name][engine.name] = asdict(best)
    SAVED.write_text(json.dumps(table, indent=2) + "\n")


def least_effort(
    sheet: Sheet, engine: Engine, settings: Settings, time_to_beat: float
) -> tuple[Settings, float] | None:
    """Narrows the efforts down, guessing that error falls with their square."""
    low, high = engine.efforts[0], engine.efforts[-1]
    found = None
    while low <= high:
        run = sheet.run(engine, settings)
        excess = error(sheet, engine, run)
        print(
            f"    tried {engine.name}: {run.cpu:.2f} ms, {describe(sheet, engine, settings, run)}"
        )
        if excess <= 1:
            high = min(settings.effort - 1, math.floor(settings.effort / PRECISION))
            if run.cpu < time_to_beat:
                found, time_to_beat = (settings, run.cpu), run.cpu
        elif run.cpu >= time_to_beat:
            break
        else:
            low = max(settings.effort + 1, math.ceil(settings.effort * PRECISION))
        guess = math.ceil(settings.effort * math.sqrt(min(excess, 4)))
        settings = replace(settings, effort=min(max(guess, low), high))
    return found
