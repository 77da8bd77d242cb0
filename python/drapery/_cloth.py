"""Cloth, its pins, and hands on it."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._calls import Floats, frozen, indices, shaped, vector
from ._entity import Entity


class Cloth(Entity):
    """An entity whose mesh is simulated. Assigning its `vertices` lays it there, at rest."""

    __slots__ = ()

    @property
    def _cloth(self) -> _native.Cloth:
        cloth = self._native.cloth()
        if cloth is None:
            raise _native.Error("the entity is not cloth")
        return cloth

    @property
    def fabric(self) -> str | None:
        """Such as "cotton", "silk" or "denim". None if a scene file has changed its numbers."""
        return self._cloth.fabric()

    @fabric.setter
    def fabric(self, fabric: str) -> None:
        self._cloth.set_fabric(fabric)

    @property
    def color(self) -> str | None:
        """Any opaque CSS colour. None gives it the fabric's usual one."""
        return self._cloth.color()

    @color.setter
    def color(self, color: str | None) -> None:
        self._cloth.set_color(color)

    @property
    def strains(self) -> Floats:
        """How far the yarn at each vertex is stretched, as a fraction of its length."""
        return frozen(self._cloth.strains())

    @property
    def pinned(self) -> NDArray[np.intp]:
        """The vertices that pins hold."""
        return np.array(self._cloth.pinned(), np.intp)

    def pin(
        self, where: str | ArrayLike, *, to: Entity | None = None, max_distance: float | None = None
    ) -> None:
        """Holds some vertices where they are, or makes them move with the entity `to`.

        `where` is an edge ("top", "bottom", "left", "right"), a corner ("top left"), indices, or a
        boolean for each vertex. On a level sheet the top is toward -Z. With `max_distance` they may
        stray that far.
        """
        sides, vertices = [], []
        if isinstance(where, str):
            sides = where.replace("-", " ").split()
        else:
            chosen = np.asarray(where)
            if chosen.dtype == bool:
                chosen = np.flatnonzero(shaped(chosen, (len(self.vertices),), "the mask"))
            vertices = indices(chosen, "pinned vertices").ravel().tolist()
        self._cloth.pin(sides, vertices, to._native if to else None, max_distance)

    def clear_pins(self) -> None:
        """Takes out all its pins."""
        self._cloth.clear_pins()

    def grab(self, vertex: int) -> Grab:
        """Takes hold of a vertex. In a `with` block, the hand lets go at the end."""
        return Grab(self._cloth.grab(int(indices(vertex, "the vertex").item())))


class Grab:
    """A hand on a cloth. Unlike a pin, it gives way before the cloth overstretches."""

    def __init__(self, native: _native.Grab) -> None:
        self._native = native

    def __enter__(self) -> Grab:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def move_to(self, point: ArrayLike) -> None:
        """Pulls the vertex toward a point in the world, over the next steps."""
        self._native.move_to(vector(point, "point"))

    def release(self) -> None:
        """Lets go. The cloth leaves with the hand's speed."""
        self._native.release(False)

    def pin(self) -> None:
        """Pins the vertex where it is, and lets go."""
        self._native.release(True)
