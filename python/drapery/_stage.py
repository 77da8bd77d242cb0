"""A scene that is stepped frame by frame."""

import math
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _jobs, _native
from ._calls import FilePath, Floats, Progress, frozen, indices, interruptibly, shaped, vector, warn
from ._cloth import Cloth
from ._entity import Entity, wrap

FRAMES_PER_SECOND = 60


class Health(NamedTuple):
    """How sound the cloth is. Strains are fractions, and crossings are pairs of triangles."""

    mean_strain: float
    p99_strain: float
    max_strain: float
    solid_crossings: int
    self_crossings: int


class Stage:
    """Models, meshes and cloth, with Y up.

    It starts empty, or as a `scene_file` describes. `unit` is "m", "cm", "mm", "in" or "ft", and is
    otherwise guessed from the size of what is on the stage. `solver` is "cpu" or "gpu". With
    `confine`, a model reads nothing outside its own folder.

    Other Python threads run during every call. In a notebook it shows as a picture.
    """

    __slots__ = ("_confine", "_native", "_owed")

    def __init__(
        self,
        scene_file: FilePath | None = None,
        *,
        unit: str | None = None,
        solver: str = "cpu",
        confine: bool = False,
    ) -> None:
        self._native = interruptibly(lambda: _native.Stage(scene_file, unit, solver, confine))
        self._confine = confine
        self._owed = 0.0

    def add_model(self, file: FilePath, *, up: str = "y") -> Entity:
        """Adds a glTF, OBJ, FBX, STL or PLY file, and returns its root.

        "table", "armchair", "bed", "figure" and "mannequin" are built in. `up="z"` stands a CAD
        model upright.
        """
        root, doubts = interruptibly(lambda: self._native.add_model(file, up, self._confine))
        warn(f"{file}: {doubt}" for doubt in doubts)
        return Entity(root)

    def add_entity(self, name: str = "") -> Entity:
        """Adds an entity with no mesh, as a parent or to carry pins."""
        entity = Entity(self._native.add_entity())
        entity.name = name
        return entity

    def add_mesh(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        uvs: ArrayLike | None = None,
        name: str = "mesh",
        color: str = "#c8c3ba",
    ) -> Entity:
        """Adds a solid of n by 3 `vertices` and m by 3 `faces`. `make_cloth` turns it into cloth.

        `uvs` are n by 2, with v running down as in glTF.
        """
        points, triangles = shaped(vertices, (-1, 3), "vertices"), indices(faces, "faces")
        shaped(triangles, (-1, 3), "faces")
        mapping = b"" if uvs is None else shaped(uvs, (len(points), 2), "uvs").tobytes()
        entity = self.add_entity(name)
        try:
            entity._native.set_mesh(points.tobytes(), triangles.tobytes(), mapping, color)
        except Exception:
            entity.remove()
            raise
        return entity

    def add_sheet(
        self,
        size: ArrayLike | None = None,
        *,
        fabric: str = "cotton",
        color: str | None = None,
        shape: str = "rectangle",
        resolution: int | None = None,
        position: ArrayLike | None = None,
        rotation: ArrayLike = (0, 0, 0, 1),
    ) -> Cloth:
        """Adds a level sheet. What is left out is fitted to what is already on the stage.

        `size` is one side, or the width along X and the depth along Z. `shape` is "rectangle",
        "disc", "cushion", "pillow" or "duvet". `resolution` is the cells along the longer side.
        `rotation` is a quaternion, as x, y, z, w.
        """
        sides = (
            None
            if size is None
            else vector(np.full(2, size) if np.ndim(size) == 0 else size, "size", 2)
        )
        cells = None if resolution is None else int(indices(resolution, "resolution").item())
        center = None if position is None else vector(position, "position")
        place = center, vector(rotation, "rotation", 4)
        return Cloth(self._native.add_sheet((shape, sides, cells), place, fabric, color))

    def add_sphere(self, center: ArrayLike, radius: float) -> None:
        """Adds a collider that is exactly round, stands still, and is neither drawn nor saved."""
        self.add_capsule(center, center, radius)

    def add_capsule(self, start: ArrayLike, end: ArrayLike, radius: float) -> None:
        """Adds such a collider round a line."""
        self._native.add_capsule(vector(start, "start"), vector(end, "end"), radius)

    def add_box(self, center: ArrayLike, size: ArrayLike) -> None:
        """Adds such a collider along the axes."""
        self._native.add_box(vector(center, "center"), vector(size, "size"))

    def add_plane(self, point: ArrayLike, normal: ArrayLike) -> None:
        """Adds such a collider, which keeps cloth on the side that `normal` points to."""
        self._native.add_plane(vector(point, "point"), vector(normal, "normal"))

    @property
    def entities(self) -> list[Entity]:
        """Everything on the stage."""
        return [wrap(entity) for entity in self._native.entities()]

    @property
    def cloths(self) -> list[Cloth]:
        """Those entities that are cloth."""
        return [entity for entity in self.entities if isinstance(entity, Cloth)]

    def find(self, name: str) -> Entity:
        """The first entity of that name."""
        entity = self._native.find(name)
        if entity is None:
            raise _native.Error(f"no entity is named {name!r}")
        return wrap(entity)

    @property
    def wind(self) -> Floats:
        """The air's velocity, in metres a second."""
        return frozen(self._native.wind())

    @wind.setter
    def wind(self, wind: ArrayLike) -> None:
        self._native.set_wind(vector(wind, "wind"))

    @property
    def floor(self) -> float | None:
        """The floor's height, or None for no floor. It starts under the lowest solid."""
        return self._native.floor()

    @floor.setter
    def floor(self, height: float | None) -> None:
        self._native.set_floor(height)

    @property
    def metres_per_unit(self) -> float:
        """How long the stage's unit is, as given or guessed."""
        return self._native.metres_per_unit()

    def step(
        self, seconds: float = 1 / FRAMES_PER_SECOND, *, progress: Progress | None = None
    ) -> None:
        """Moves time on, in frames of 1/60 s. Any remainder is kept for the next step.

        `progress` is called with shares from 0 to 1.
        """
        self._owed += frames_in(seconds)
        frames = math.floor(self._owed + 1e-3)
        self._owed -= frames
        for frame in range(frames):
            self._native.step_frame()
            if progress:
                progress((frame + 1) / frames)

    def settle(self, timeout: float = 20, *, progress: Progress | None = None) -> bool:
        """Steps until all is at rest, or for `timeout` simulated seconds. Says which it was."""
        frames = math.ceil(frames_in(timeout))
        for frame in range(frames):
            is_at_rest = self._native.step_frame()
            if progress:
                progress(1.0 if is_at_rest else (frame + 1) / frames)
            if is_at_rest:
                return True
        return False

    def reset(self) -> None:
        """Puts all cloth back where it started."""
        self._native.reset()

    def health(self) -> Health:
        """Measures the cloth's strain, and counts its crossings.

        Unlike a job's report, it counts those where a worn garment was modelled inside its wearer.
        """
        return Health(*self._native.report())

    def save(self, file: FilePath) -> None:
        """Writes it as it stands, as .glb, .gltf, .obj or .usdz, or as a scene file (.toml)."""
        warn(f"{file}: {doubt}" for doubt in interruptibly(lambda: self._native.save(file)))

    def render(self, output: FilePath | None = None, **flags: Any) -> _jobs.Report:
        """Draws it as it stands, with the keywords of `drapery.render`."""
        if output is not None:
            self._native.check_output(output)
        with tempfile.TemporaryDirectory(prefix="drapery-") as folder:
            self.save(Path(folder, "stage.glb"))
            return _jobs.render(Path(folder, "stage.glb"), output=output, **flags)

    def _repr_png_(self) -> bytes | None:
        try:
            return self.render(size=512).png()
        except _native.Error:
            return None


def frames_in(seconds: float) -> float:
    if not 0 <= seconds < math.inf:
        raise _native.Error(f"time cannot move on by {seconds} s")
    return seconds * FRAMES_PER_SECOND
