"""Dresses one body in every GarmentCode pattern of a folder, on all cores.

Usage: python dress_folder.py PATTERNS OUT [BODY]

Each pattern becomes a GLB and a JSON report in OUT. What is already there is skipped, so a run that
was stopped can be started again. A bad pattern is reported, and does not stop the rest.
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import drapery


def dress(pattern: Path, model: Path, body: str | None) -> str:
    record = model.with_suffix(".json")
    if record.exists() and model.exists():
        return "skipped"
    try:
        report = drapery.sew(pattern, body=body, output=model, threads=1)
    except drapery.Error as error:
        return f"failed: {error}"
    # The record is written last, and in one step, so that it vouches for the model.
    draft = record.with_suffix(".part")
    draft.write_text(json.dumps(dict(report), indent=2))
    draft.replace(record)
    return f"sewn, with {report.crossings} crossings"


def main(patterns: str, out: str, body: str | None = None) -> int:
    source, folder = Path(patterns).resolve(), Path(out).resolve()
    if folder == source:
        sys.exit("OUT must be a folder of its own, or the reports would replace the patterns")
    files = sorted(it for it in source.rglob("*.json") if folder not in it.parents)
    if not files:
        sys.exit(f"{patterns} has no .json files")

    def work(pattern: Path) -> bool:
        name = pattern.relative_to(source)
        model = (folder / name).with_suffix(".glb")
        model.parent.mkdir(parents=True, exist_ok=True)
        outcome = dress(pattern, model, body)
        print(f"{name}: {outcome}\n", end="", flush=True)
        return outcome.startswith("failed")

    # Each job has a process of its own, so threads are enough to use every core.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return int(any(list(pool.map(work, files))))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else __doc__)
