"""Drapes Blender's cloth over the model in a file that Drapery draped, and judges both cloths.

Usage: blender.py DRAPED.glb SIZE CELLS DROP SECONDS. The last line printed is JSON.
"""

import json
import sys
import time

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree


def surface(thing: bpy.types.Object) -> tuple[np.ndarray, list[tuple[int, ...]]]:
    """World positions and triangles, as simulated."""
    mesh = thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    positions = np.array([thing.matrix_world @ vertex.co for vertex in mesh.vertices])
    return positions, [tuple(triangle.vertices) for triangle in mesh.loop_triangles]


def tree(thing: bpy.types.Object) -> BVHTree:
    positions, triangles = surface(thing)
    return BVHTree.FromPolygons(positions.tolist(), triangles)


def judge(cloth: bpy.types.Object, solids: list[bpy.types.Object], size: float) -> dict[str, float]:
    """Strain along the yarns, whose rest lengths the UVs give, and triangles that cross a solid."""
    positions, _ = surface(cloth)
    flat = np.zeros((len(positions), 2))
    for loop, uv in zip(cloth.data.loops, cloth.data.uv_layers[0].data, strict=True):
        flat[loop.vertex_index] = size * uv.uv
    a, b = np.array([edge.vertices for edge in cloth.data.edges]).T
    rest = abs(flat[a] - flat[b])
    stretch = np.linalg.norm(positions[a] - positions[b], axis=1) / rest.max(axis=1)
    strain = abs(stretch - 1)[rest.min(axis=1) < 1e-5 * size]
    crossings = sum(len(tree(cloth).overlap(tree(solid))) for solid in solids)
    return {"mean": strain.mean(), "max": strain.max(), "crossings": crossings}


def add_sheet(
    solids: list[bpy.types.Object], size: float, cells: int, drop: float
) -> bpy.types.Object:
    """The settings are the cheapest known to keep this cloth out of a table and out of a wad."""
    points = np.concatenate([surface(solid)[0] for solid in solids])
    x, y, _ = (points.min(axis=0) + points.max(axis=0)) / 2
    bpy.ops.mesh.primitive_plane_add(size=4 * size, location=(x, y, points[:, 2].min()))
    for solid in [*solids, bpy.context.object]:
        solid.modifiers.new("Collision", "COLLISION")
        solid.collision.thickness_outer = 0.005
        solid.collision.cloth_friction = 20
    place = (x, y, points[:, 2].max() + drop)
    bpy.ops.mesh.primitive_grid_add(
        x_subdivisions=cells, y_subdivisions=cells, size=size, location=place
    )
    sheet = bpy.context.object
    cloth = sheet.modifiers.new("Cloth", "CLOTH")
    cloth.settings.quality = 8
    contact = cloth.collision_settings
    contact.collision_quality = 4
    contact.distance_min = 0.01
    contact.use_self_collision = True
    contact.self_distance_min = 0.004
    return sheet


def main() -> None:
    size, cells, drop, seconds = map(float, sys.argv[2:])
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=sys.argv[1], merge_vertices=True)
    scene = bpy.context.scene
    ours = scene.objects["cloth"]
    solids = [thing for thing in scene.objects if thing.type == "MESH" and thing != ours]

    theirs = add_sheet(solids, size, int(cells), drop)
    for frame in range(1, round(seconds * scene.render.fps) + 1):
        scene.frame_set(frame)
    cpu = time.process_time()
    verdicts = {"Drapery": judge(ours, solids, size), "Blender": judge(theirs, solids, size)}
    print(json.dumps({"cpu": cpu, "verdicts": verdicts}))


main()
