"""The command line."""

import argparse
from collections.abc import Callable
from pathlib import Path

from .engines import DRAPERY, DRAPERY_WASM, JOLT, JOLT_WASM, RAPIER, drapery_binary
from .options import Options
from .programs import picture, table
from .races import race, threads
from .release import release
from .sheet import Sheet
from .tablecloth import tablecloth
from .tools import BENCHMARKS, call

WORKS: dict[str, Callable[[Options], None]] = {
    "sheet-64": lambda options: race(options, Sheet(64), DRAPERY, JOLT, RAPIER),
    "sheet-128": lambda options: race(options, Sheet(128), DRAPERY, RAPIER),
    "scrambled-64": lambda options: race(options, Sheet(64, scrambled=True), DRAPERY, JOLT, RAPIER),
    "scrambled-128": lambda options: race(options, Sheet(128, scrambled=True), DRAPERY, RAPIER),
    "threads": lambda options: threads(options, Sheet(256)),
    "wasm": lambda options: race(options, Sheet(64), DRAPERY_WASM, JOLT_WASM),
    "release": release,
    "tablecloth": tablecloth,
    "table": table,
    "picture": picture,
    "growth": lambda _: call([drapery_binary("growth")]),
    "scene": lambda _: call([BENCHMARKS / "scene/run"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="benchmarks/run", description="Times Drapery beside its peers, at equal quality."
    )
    add = parser.add_argument
    add("works", nargs="*", metavar="WORK", help=f"any of {', '.join(WORKS)}; default: all")
    add("--rounds", type=int, default=3, help="runs behind each median; default: 3")
    add(
        "--search",
        action="append",
        default=[],
        choices=["drapery", "jolt", "rapier"],
        help="first find and save this engine's cheapest settings; may be repeated",
    )
    add("--model", type=Path, help="for table and picture; default: the built-in table")
    arguments = parser.parse_args()
    if unknown := [work for work in arguments.works if work not in WORKS]:
        parser.error(f"there is no work named {unknown[0]}; choose from {', '.join(WORKS)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    options = Options(arguments.rounds, arguments.search, arguments.model)
    for work in arguments.works or WORKS:
        print(work)
        WORKS[work](options)


main()
