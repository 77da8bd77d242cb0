"""Whole jobs. Each runs the `drapery` program in a process of its own.

So jobs in threads run side by side, Ctrl-C stops one at once, and no file can bring Python down.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ._calls import FilePath, Progress, warn
from ._native import Error

# These take their two numbers as 2x3. The other flags take commas.
SIDES = {"size", "tiling", "fold", "repeat"}
# These are given once for each item of a list.
REPEATED = {"on", "ignore", "wear", "trim", "over", "clips", "limit"}


class UsageError(Error, ValueError):
    """A keyword that the job does not have, or a value that it cannot take."""


class Report(Mapping[str, Any]):
    """What a job did: the fields of the command line's JSON, as keys and as attributes.

    In a notebook it shows as a picture of the result. If the job was given no `output`, that is a
    temporary file, which lasts as long as the report.
    """

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def __getitem__(self, key: str) -> Any:
        return self._fields[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"the report has no field {name!r}")
        return self._fields[name]

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return f"Report({self._fields!r})"

    def png(self) -> bytes:
        """A picture of the result. Unless the job drew one, this needs a graphics driver."""
        shown = Path(self.get("preview") or self.get("output") or self["input"])
        if shown.suffix.lower() == ".png":
            return shown.read_bytes()
        return run("render", shown, {"size": 512}, suffix=".png").png()

    def _repr_png_(self) -> bytes | None:
        try:
            return self.png()
        except (Error, OSError):
            # The notebook then shows the fields.
            return None


def drape(
    model: FilePath | None = None,
    *,
    output: FilePath | None = None,
    progress: Progress | None = None,
    **flags: Any,
) -> Report:
    """Drops a sheet on a model, or on the built-in table, and writes both.

    `output` ends in .glb, .gltf, .obj or .usdz. `progress` is called with shares from 0 to 1. Other
    keywords are the flags of `drapery drape --help`, such as `fabric="silk"`, `size=(2, 1.5)`,
    `animate=True` or `wear=["Cape", "Skirt"]`.
    """
    return told(run("drape", model, flags | {"output": output}, progress, ".glb"))


def sew(
    pattern: FilePath,
    *,
    body: FilePath | None = None,
    output: FilePath | None = None,
    progress: Progress | None = None,
    **flags: Any,
) -> Report:
    """Sews a garment round a body, or round the built-in mannequin, and writes both.

    `pattern` is "tshirt", "skirt", "dress", "trousers", a GarmentCode file or a scene file. The
    keywords are as for `drape`, from `drapery sew --help`.
    """
    return told(run("sew", pattern, flags | {"body": body, "output": output}, progress, ".glb"))


def simulate(
    scene: FilePath,
    *,
    output: FilePath | None = None,
    progress: Progress | None = None,
    **flags: Any,
) -> Report:
    """Runs a scene file. The keywords are as for `drape`, from `drapery simulate --help`."""
    return told(run("simulate", scene, flags | {"output": output}, progress, ".glb"))


def render(
    file: FilePath | Report,
    *,
    output: FilePath | None = None,
    progress: Progress | None = None,
    **flags: Any,
) -> Report:
    """Draws a model, a scene file or another job's result, as a .png, .gif, .mp4 or .webm.

    The keywords are as for `drape`, from `drapery render --help`.
    """
    return told(run("render", written(file), flags | {"output": output}, progress, ".png"))


def inspect(file: FilePath | Report, **flags: Any) -> Report:
    """Reports a model's hierarchy, counts, bounds and likely unit."""
    return told(run("inspect", written(file), flags))


def written(file: FilePath | Report) -> FilePath:
    return str(file["output"]) if isinstance(file, Report) else file


def told(report: Report) -> Report:
    warn((f"{report.input}: {message}" for message in report.warnings), stacklevel=4)
    return report


def arguments(flags: Mapping[str, Any]) -> Iterator[str]:
    for name, value in flags.items():
        flag = "--" + name.replace("_", "-")
        if hasattr(value, "tolist"):
            value = value.tolist()
        if value is None or isinstance(value, bool):
            yield from [flag] if value else []
        elif isinstance(value, Mapping):
            yield from (f"{flag}={key.replace('_', '-')}={it}" for key, it in value.items())
        elif not isinstance(value, list | tuple):
            yield f"{flag}={value}"
        elif name in REPEATED:
            yield from (f"{flag}={it}" for it in value)
        else:
            yield f"{flag}={('x' if name in SIDES else ',').join(map(str, value))}"


def run(
    job: str,
    file: FilePath | None,
    flags: dict[str, Any],
    progress: Progress | None = None,
    suffix: str | None = None,
) -> Report:
    """`suffix` is that of the output, for a job that has one and may not have been given a path."""
    if flags.get("output") == "-":
        raise UsageError("the output must be a file")
    if suffix is None or flags.get("output") is not None:
        return Report(call(job, file, flags, progress))
    folder = tempfile.mkdtemp(prefix="drapery-")
    report = Report({})
    weakref.finalize(report, shutil.rmtree, folder, ignore_errors=True)
    report._fields = call(job, file, flags | {"output": Path(folder, job + suffix)}, progress)
    return report


def call(
    job: str, file: FilePath | None, flags: dict[str, Any], progress: Progress | None
) -> dict[str, Any]:
    inputs = [] if file is None else [os.fspath(file)]
    # By its path, so that it is this copy of the package whatever the working folder holds.
    start = (
        "import sys; sys.path[0] = sys.argv.pop(1);"
        "from drapery.__main__ import main; sys.exit(main())"
    )
    program = [sys.executable, "-c", start, str(Path(__file__).parents[1])]
    command = [*program, job, "--json", *arguments(flags), "--", *inputs]
    messages = []
    with tempfile.TemporaryFile() as results:
        environment = os.environ | {"DRAPERY_PROGRESS": "1"}
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=results,
            stderr=subprocess.PIPE,
            env=environment,
            encoding="utf-8",
            errors="replace",
        ) as process:
            try:
                for line in process.stderr or []:
                    percent = re.fullmatch(r"progress: (\d+)\n", line)
                    if not percent:
                        messages.append(line)
                    elif progress and int(percent[1]) < 100:
                        progress(int(percent[1]) / 100)
            except BaseException:
                process.terminate()
                raise
        results.seek(0)
        printed = results.read()
    fields = outcome(process.returncode, printed, "".join(messages))
    if progress:
        progress(1.0)
    return fields


def outcome(code: int, printed: bytes, messages: str) -> dict[str, Any]:
    if code == 2:
        raise UsageError(
            messages.split("\n\nUsage:")[0].split("\n\nFor more")[0].removeprefix("error: ").strip()
        )
    if not printed.startswith(b"{"):
        raise Error(f"drapery ended with code {code} and no result: {messages.strip()}")
    fields: dict[str, Any] = json.loads(printed)
    # With `strict`, a warning fails the job.
    if code != 0:
        raise Error(fields.get("error") or f"{fields['input']}: {'; '.join(fields['warnings'])}")
    return fields
