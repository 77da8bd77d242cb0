"""What the command line chose."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    rounds: int
    search: list[str]
    model: Path | None
