"""The works that time whole processes."""

import json
import statistics
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from .options import Options
from .tools import BENCHMARKS, TARGET, Command, pip_install, program, timed

OUT = TARGET / "out"
SIZE, CELLS, DROP, SECONDS = "2", "100", "0.1", "5"


def drape(model: Path | None, output: Path, *flags: str) -> Command:
    return [program(), "drape", *filter(None, [model]), "-o", output, *flags]


def table(options: Options) -> None:
    pip_install("bpy==5.0.*")
    draped = OUT / "table.glb"
    sheet = ("--size", SIZE, "--resolution", CELLS, "--drop-height", DROP, "--seconds", SECONDS)
    command = drape(options.model, draped, *sheet, "--solver", "cpu", "--threads", "1")
    ours = statistics.median(timed(command).cpu for _ in range(options.rounds))

    # Blender takes minutes, so it runs once.
    script = BENCHMARKS / "peers/blender.py"
    printed = timed([sys.executable, script, draped, SIZE, CELLS, DROP, SECONDS]).output
    blender = json.loads(printed[printed.index('{"cpu"') :].splitlines()[0])
    verdicts = blender["verdicts"]
    for name, cpu, ratio in [
        ("Drapery", ours, ""),
        ("Blender", blender["cpu"], f"{blender['cpu'] / ours:.1f}x"),
    ]:
        quality = "yarn strain {mean:.2%}, at most {max:.0%}; {crossings} crossings"
        print(f"  {name:<12} {cpu:7.2f} s {ratio:>7}  {quality.format(**verdicts[name])}")
    if verdicts["Drapery"]["crossings"] or verdicts["Drapery"]["mean"] > 0.01:
        sys.exit("Drapery's cloth crosses the model, or is strained by more than 1%")


def picture(options: Options) -> None:
    pip_install("f3d==4.0.*")
    model = options.model or OUT / "model.glb"
    if not options.model:
        timed(drape(None, model, "--seconds", "2"))
    ours, theirs = OUT / "drapery.png", OUT / "f3d.png"
    commands: list[Command] = [
        [program(), "render", model, "--size", "800x600", "-o", ours],
        [sys.executable, BENCHMARKS / "peers/picture.py", model, theirs],
    ]
    # The first round fills the driver's shader cache.
    rounds = [[timed(command).cpu for command in commands] for _ in range(1 + options.rounds)]
    drapery, f3d = np.median(rounds[1:], axis=0)
    print(
        f"  {'Drapery':<12} {drapery:7.2f} s {'':>7}  {coverage(ours):.0%} of the picture drawn on"
    )
    print(f"  {'F3D':<12} {f3d:7.2f} s {f3d / drapery:6.2f}x  {coverage(theirs):.0%}")


def coverage(path: Path) -> float:
    """The share of pixels that stand out from the left end of their row. It must not be tiny."""
    pixels = np.asarray(Image.open(path).convert("RGBA"), dtype=int)
    share = float((abs(pixels - pixels[:, :1]).max(axis=2) > 24).mean())
    if pixels.shape[:2] != (600, 800) or share < 0.02:
        sys.exit(f"{path} is blank or of the wrong size")
    return share
