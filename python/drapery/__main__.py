"""The `drapery` command."""

import os
import signal
import sys

from ._native import run_program


def main() -> int:
    # Python's own handler would wait for the program to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Mesa prints an error if this is unset, as it is over ssh and in containers.
    os.environ.setdefault("XDG_RUNTIME_DIR", "/nonexistent")
    return 0 if run_program(["drapery", *sys.argv[1:]]) else 1


if __name__ == "__main__":
    sys.exit(main())
