"""The `drapery` command."""

import os
import signal
import sys

from ._native import run_program


def main() -> int:
    # Python's own handler would wait for the program to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The program would start itself again to set this for Mesa, which would lose a virtual
    # environment.
    os.environ["XDG_RUNTIME_DIR"] = os.environ.get("XDG_RUNTIME_DIR") or "/nonexistent"
    return 0 if run_program(["drapery", *sys.argv[1:]]) else 1


if __name__ == "__main__":
    sys.exit(main())
