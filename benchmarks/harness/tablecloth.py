"""The default scene's frames: on one thread, on two, and in WebAssembly."""

import statistics

from .engines import CLOTH, drapery_binary, drapery_wasm
from .options import Options
from .tools import Command, timed

FALLING = 120
"""The frames before the cloth is dragged."""


def figures(command: Command) -> tuple[float, float, float]:
    """Milliseconds: the mean while falling, and the mean and 99th percentile while dragged."""
    times = [float(line) for line in timed(command).output.split()]
    falling, dragged = times[:FALLING], times[FALLING:]
    worst = statistics.quantiles(dragged, n=100)[-1]
    return statistics.mean(falling), statistics.mean(dragged), worst


def tablecloth(options: Options) -> None:
    native = drapery_binary("tablecloth")
    commands: dict[str, Command] = {
        "One thread": [native, "1"],
        "Two threads": [native, "2"],
        "WebAssembly": ["node", CLOTH / "web/tablecloth.js", drapery_wasm()[-1]],
    }
    rounds = [[figures(command) for command in commands.values()] for _ in range(options.rounds)]
    for k, name in enumerate(commands):
        falling, dragged, worst = (statistics.median(r[k][i] for r in rounds) for i in range(3))
        ratio = statistics.median(r[0][0] / r[k][0] for r in rounds)
        print(f"  {name:<12} falling {falling:5.1f} ms {ratio:5.2f}x", end="")
        print(f"  dragged {dragged:5.1f} ms, {worst:5.1f} at the 99th percentile")
