"""The works that run the sheet."""

import statistics
import sys
from dataclasses import replace

from . import tuning
from .engines import DRAPERY, Engine
from .options import Options
from .sheet import Run, Settings, Sheet

SLOW = 100
"""A run of more milliseconds a frame than this is steady enough not to be repeated."""


def race(options: Options, sheet: Sheet, ours: Engine, *peers: Engine) -> None:
    """Each peer gets two ratios: to Drapery on both conditions, and on the peer's own one."""
    engines = [ours, replace(ours, name=f"{ours.name} on strain", follows_path=False), *peers]
    entrants = [(engine, settings(options, sheet, engine)) for engine in engines]
    runs = take_turns(options, sheet, entrants)
    times = [statistics.median(run.cpu for run in each) for each in runs]
    for (engine, chosen), time, (run, *_) in zip(entrants, times, runs, strict=True):
        ratios = "" if engine.ours else f"{time / times[0]:.1f}x, {time / times[1]:.1f}x"
        quality = tuning.describe(sheet, engine, chosen, run)
        print(f"  {engine.name:<22} {time:7.2f} ms {ratios:>13}  {quality}")


def threads(options: Options, sheet: Sheet) -> None:
    one = settings(options, sheet, DRAPERY)
    runs = take_turns(options, sheet, [(DRAPERY, one), (DRAPERY, replace(one, threads=2))])
    alone, paired = (statistics.median(run.wall for run in each) for each in runs)
    if runs[0][0].strain != runs[1][0].strain:
        sys.exit("The result depends on the number of threads")
    print(f"  Wall time: {alone:.2f} ms on one thread, {paired:.2f} on two: {alone / paired:.2f}x")
    print(f"  {tuning.describe(sheet, DRAPERY, one, runs[0][0])}")


def settings(options: Options, sheet: Sheet, engine: Engine) -> Settings:
    if engine.name.split()[0].lower() in options.search:
        tuning.search(sheet, engine)
    return tuning.saved(sheet, engine)


def take_turns(
    options: Options, sheet: Sheet, entrants: list[tuple[Engine, Settings]]
) -> list[list[Run]]:
    """Each entrant's runs, all of which met the conditions."""
    runs: list[list[Run]] = [[] for _ in entrants]
    for _ in range(options.rounds):
        for (engine, chosen), earlier in zip(entrants, runs, strict=True):
            if earlier and earlier[0].cpu > SLOW:
                continue
            run = sheet.run(engine, chosen)
            if tuning.error(sheet, engine, run) > 1:
                quality = tuning.describe(sheet, engine, chosen, run)
                sys.exit(f"{engine.name} misses the conditions: {quality}. Use --search.")
            earlier.append(run)
    return runs
