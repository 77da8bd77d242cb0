"""Has Blender read or write a file, and prints its triangles at one moment as a last line of JSON.

Usage: formats_in_blender.py read FILE SECONDS
       formats_in_blender.py write GLTF|monkey FILE SECONDS
"""

import json
import sys
from pathlib import Path

import bpy

FPS = 30


def read(path: str) -> None:
    if path == "monkey":
        bpy.ops.mesh.primitive_monkey_add(location=(1, 2, 3), rotation=(0.3, 0.2, 0.1))
        bpy.ops.mesh.primitive_cylinder_add(vertices=9, scale=(1, 2, 0.5))
    elif path.endswith(".obj"):
        bpy.ops.wm.obj_import(filepath=path)
    elif path.endswith(".usdz"):
        bpy.ops.wm.usd_import(filepath=path)
    else:
        bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True, import_pack_images=False)


def write(path: str) -> None:
    upright = {"filepath": path, "forward_axis": "NEGATIVE_Z", "up_axis": "Y"}
    match Path(path).suffix:
        case ".obj":
            bpy.ops.wm.obj_export(**upright, path_mode="COPY")
        case ".stl":
            bpy.ops.wm.stl_export(**upright)
        case ".ply":
            bpy.ops.wm.ply_export(**upright)
        case _:
            bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 2 * FPS
            one_take = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
            whole = {"path_mode": "COPY", "embed_textures": True, "bake_anim_simplify_factor": 0}
            bpy.ops.export_scene.fbx(filepath=path, **one_take, **whole)


def triangles(seconds: float) -> list[list[list[float]]]:
    bpy.context.scene.frame_set(round(seconds * FPS))
    found = []
    for mesh in (it for it in bpy.context.scene.objects if it.type == "MESH"):
        posed = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
        points = [posed.matrix_world @ vertex.co for vertex in posed.data.vertices]
        upright = [[x, z, -y] for x, y, z in points]
        found += [[upright[vertex] for vertex in it.vertices] for it in posed.data.loop_triangles]
    return found


if __name__ == "__main__":
    _, source, *target, seconds = sys.argv[1:]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = FPS
    read(source)
    for path in target:
        write(path)
    images = sum(image.size[0] > 0 for image in bpy.data.images)
    print(json.dumps({"triangles": triangles(float(seconds)), "images": images}))
