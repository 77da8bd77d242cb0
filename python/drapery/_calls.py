"""What crosses to the compiled module, and how it is waited for."""

import os
import threading
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import Error

FilePath = str | os.PathLike[str]
Floats = NDArray[np.float32]
Progress = Callable[[float], object]
T = TypeVar("T")


class DraperyWarning(UserWarning):
    """A guess, something left out, or a doubtful result."""


def warn(messages: Iterable[str], stacklevel: int = 3) -> None:
    for message in messages:
        warnings.warn(message, DraperyWarning, stacklevel=stacklevel)


def shaped(values: ArrayLike, shape: tuple[int, ...], name: str) -> Floats:
    """Finite numbers in that shape, where -1 is any length."""
    try:
        with np.errstate(over="ignore"):
            array = np.ascontiguousarray(values, np.float32)
    except (TypeError, ValueError) as error:
        raise Error(f"{name} must be numbers: {error}") from None
    sides = zip(array.shape, shape, strict=False)
    if array.ndim != len(shape) or any(wanted not in (-1, got) for got, wanted in sides):
        wanted = str(shape).replace("-1", "n")
        raise Error(f"{name} must have the shape {wanted}, not {array.shape}")
    if not np.isfinite(array).all():
        raise Error(f"{name}{np.argwhere(~np.isfinite(array))[0].tolist()} is not finite")
    return array


def vector(values: ArrayLike, name: str, length: int = 3) -> list[float]:
    return [float(number) for number in shaped(values, (length,), name)]


def indices(values: ArrayLike, name: str) -> NDArray[np.uint32]:
    array = np.asarray(values)
    if array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= 2**32):
        raise Error(f"{name} must be whole numbers, from zero up")
    return np.ascontiguousarray(array, np.uint32)


def frozen(values: ArrayLike) -> Floats:
    """Writing to a copy would change nothing on the stage, so it is an error."""
    array = np.array(values, np.float32)
    array.flags.writeable = False
    return array


def interruptibly(work: Callable[[], T]) -> T:
    """Waits for long work in a way that Ctrl-C can end. The work itself then carries on."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    # Windows notices Ctrl-C only between waits.
    while not wait([outcome], timeout=0.1).done:
        pass
    return outcome.result()
