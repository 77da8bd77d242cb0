"""One thing on a stage."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._calls import FilePath, Floats, frozen, interruptibly, shaped, vector, warn

if TYPE_CHECKING:
    from ._cloth import Cloth


class Entity:
    """A node of the scene, with or without a mesh. Every mesh that is not cloth is solid.

    Its arrays are read-only copies: assign a whole one to change it.
    """

    # So that a misspelt property is an error.
    __slots__ = ("_native",)

    def __init__(self, native: _native.Entity) -> None:
        self._native = native

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entity) and self._native == other._native

    def __hash__(self) -> int:
        return hash(self._native)

    def __repr__(self) -> str:
        try:
            return f"<{type(self).__name__} {self.name!r}>"
        except _native.Error:
            return f"<{type(self).__name__}, removed>"

    @property
    def name(self) -> str:
        """What `Stage.find` and saved files know it by."""
        return self._native.name()

    @name.setter
    def name(self, name: str) -> None:
        self._native.set_name(name)

    @property
    def parent(self) -> Entity | None:
        """What it moves with. Given another, it keeps its `position`, `rotation` and `scale`."""
        parent = self._native.parent()
        return wrap(parent) if parent else None

    @parent.setter
    def parent(self, parent: Entity | None) -> None:
        self._native.set_parent(parent._native if parent else None)

    @property
    def children(self) -> list[Entity]:
        """Those that have it as their parent."""
        return [wrap(child) for child in self._native.children()]

    @property
    def position(self) -> Floats:
        """Where it is in its parent."""
        return frozen(self._native.transform()[0])

    @position.setter
    def position(self, position: ArrayLike) -> None:
        self._native.set_position(vector(position, "position"))

    @property
    def rotation(self) -> Floats:
        """Its turn in its parent: a quaternion, as x, y, z, w."""
        return frozen(self._native.transform()[1])

    @rotation.setter
    def rotation(self, rotation: ArrayLike) -> None:
        self._native.set_rotation(vector(rotation, "rotation", 4))

    @property
    def scale(self) -> Floats:
        """Its size along each of its axes. One number sets all three."""
        return frozen(self._native.transform()[2])

    @scale.setter
    def scale(self, scale: ArrayLike) -> None:
        self._native.set_scale(vector(np.full(3, scale) if np.ndim(scale) == 0 else scale, "scale"))

    @property
    def world_matrix(self) -> Floats:
        """From its own space to the world's: 4 by 4, with the position in the last column."""
        return frozen(self._native.world_matrix()).reshape(4, 4)

    @world_matrix.setter
    def world_matrix(self, matrix: ArrayLike) -> None:
        self._native.set_world_matrix(shaped(matrix, (4, 4), "world_matrix").ravel().tolist())

    @property
    def bounds(self) -> Floats | None:
        """The least and the greatest corner of it and all below it, or None with no mesh there."""
        bounds = self._native.bounds()
        return frozen(bounds) if bounds else None

    @property
    def vertices(self) -> Floats:
        """Where its mesh's vertices now are in the world: n by 3.

        An entity with no mesh, such as a model's root, gives those of the solids below it. Assign
        to this before each step to move a body, and cloth feels its speed. A vertex on a
        seam is there once for each side.
        """
        return np.frombuffer(self._native.mesh()[0], np.float32).reshape(-1, 3)

    @vertices.setter
    def vertices(self, vertices: ArrayLike) -> None:
        warn(self._native.set_vertices(shaped(vertices, (-1, 3), "vertices").tobytes()))

    @property
    def faces(self) -> NDArray[np.uint32]:
        """Triangles of `vertices`: m by 3, counter-clockwise from the front."""
        return np.frombuffer(self._native.mesh()[1], np.uint32).reshape(-1, 3)

    @property
    def visible(self) -> bool:
        """Whether it and all below it are drawn and collided with."""
        return self._native.is_visible()

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._native.set_visible(visible)

    @property
    def solid(self) -> bool:
        """Whether cloth collides with it."""
        return self._native.is_solid()

    @solid.setter
    def solid(self, solid: bool) -> None:
        self._native.set_solid(solid)

    @property
    def friction(self) -> float | None:
        """Its coefficient of friction against cloth, or None for the fabric's own."""
        return self._native.friction()

    @friction.setter
    def friction(self, friction: float | None) -> None:
        self._native.set_friction(friction)

    @property
    def animations(self) -> dict[str, float]:
        """The names of its model's animations, and their lengths in seconds."""
        return dict(self._native.animations())

    def play(self, animation: str | int = 0, *, loop: bool = True) -> None:
        """Starts one of its model's animations, which moves on as the stage steps."""
        names = [name for name, _ in self._native.animations()]
        if animation not in names and animation not in range(len(names)):
            raise _native.Error(f"there is no animation {animation!r} among {names}")
        self._native.play(names.index(animation) if isinstance(animation, str) else animation, loop)

    def pause(self) -> None:
        """Holds its model's animation where it is."""
        self._native.pause()

    def make_cloth(self, fabric: str = "cotton", *, worn: bool = False) -> Cloth:
        """Turns its own mesh into cloth.

        A character's garment should be `worn`: it then follows the body wherever it hugs it.
        """
        from ._cloth import Cloth

        interruptibly(lambda: self._native.make_cloth(fabric, worn))
        return Cloth(self._native)

    def sew(
        self,
        pattern: FilePath,
        fabric: str = "cotton",
        *,
        color: str | None = None,
        spacing: float = 0.01,
    ) -> Cloth:
        """Sews a garment round it. It must be a humanoid in an A- or T-pose.

        `pattern` is "tshirt", "skirt", "dress", "trousers" or a GarmentCode file. `spacing` is the
        distance between the garment's vertices, in metres. The garment has yet to settle.
        """
        from ._cloth import Cloth

        garment, doubts = interruptibly(lambda: self._native.sew(pattern, fabric, color, spacing))
        warn(doubts)
        return Cloth(garment)

    def remove(self) -> None:
        """Takes it, and all below it, off the stage."""
        self._native.remove()


def wrap(native: _native.Entity) -> Entity:
    from ._cloth import Cloth

    return Cloth(native) if native.cloth() else Entity(native)
