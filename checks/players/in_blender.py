"""Prints, as a last line of JSON, where Blender has a node's vertices at some moments.

Usage: in_blender.py MODEL NODE '[["CLIP", SECONDS], ...]'
"""

import json
import struct
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy

FPS = 60
MESH = "measured"


def only(model: str, node: str, clip: str, folder: str) -> str:
    """A copy with one clip, since Blender leaves behind what another has moved. The node's mesh
    is named, as Blender may give it an object apart from the node's."""
    glb = Path(model).read_bytes()
    end = 20 + int.from_bytes(glb[12:16], "little")
    document = json.loads(glb[20:end])
    document["animations"] = [it for it in document["animations"] if it["name"] == clip]
    mesh = next(it["mesh"] for it in document["nodes"] if it.get("name") == node)
    document["meshes"][mesh]["name"] = MESH
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + glb[end:]
    Path(folder, "clip.glb").write_bytes(glb[:8] + struct.pack("<I", 12 + len(chunks)) + chunks)
    return f"{folder}/clip.glb"


def positions(model: str, node: str, clip: str, seconds: float) -> list[list[float]]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = FPS
    with TemporaryDirectory() as folder:
        bpy.ops.import_scene.gltf(filepath=only(model, node, clip, folder))
    scene.frame_set(round(seconds * FPS))
    mesh = next(it for it in scene.objects if it.type == "MESH" and it.data.name == MESH)
    posed = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = (posed.matrix_world @ vertex.co for vertex in posed.data.vertices)
    return [[x, z, -y] for x, y, z in points]


if __name__ == "__main__":
    model, node, moments = sys.argv[1:]
    print(json.dumps([positions(model, node, *moment) for moment in json.loads(moments)]))
