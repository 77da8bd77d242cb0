"""Real cloth on any 3D model.

One call does a whole job, with the command line's flags as keywords::

    report = drapery.drape("chair.glb", output="draped.glb", fabric="silk")

A `Stage` is stepped frame by frame, with meshes as numpy arrays::

    stage = drapery.Stage()
    stage.add_model("chair.glb")
    sheet = stage.add_sheet(fabric="silk")
    stage.settle()
    print(sheet.vertices)
"""

from ._calls import DraperyWarning
from ._cloth import Cloth, Grab
from ._entity import Entity
from ._jobs import Report, UsageError, drape, inspect, render, sew, simulate
from ._native import VERSION, Error
from ._stage import Health, Stage

__version__ = VERSION
__all__ = [
    "Cloth",
    "DraperyWarning",
    "Entity",
    "Error",
    "Grab",
    "Health",
    "Report",
    "Stage",
    "UsageError",
    "drape",
    "inspect",
    "render",
    "sew",
    "simulate",
]
