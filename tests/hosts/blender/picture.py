"""Renders the manual's picture: the tests' limb as muscles, as skin, and with its fur."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from blender_scenes import Limb, bpy, light_and_frame, render, thicken
from demo.anatomy import COLOURS

limb = Limb(hairs=100_000, sizes=(0, 0, 0))
scene, objects = limb.scene, bpy.data.objects
groups = {name: [objects[own] for own in limb.names.get(name, [name])] for name in limb.rest}
for name, members in groups.items():
    material = bpy.data.materials.new(name)
    colour = (*COLOURS["skin" if name == "body" else name], 1)
    material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = colour
    for each in members:
        each.data.materials.append(material)
        if each.type == "MESH":
            each.data.shade_smooth()
thicken(objects["fur"], 0.0001)
light_and_frame(scene, (0, -0.15, 0.15), (-2, -0.6, 0.45), 0.46, (420, 400), 48)
scene.world = bpy.data.worlds.new("sky")
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = 0.26, 0.28, 0.32, 1
scene.view_settings.view_transform = "Standard"
scene.frame_set(16)

columns = []
with tempfile.TemporaryDirectory() as folder:
    for names in ("bones", "muscles"), ("body",), ("body", "fur", "strap"):
        for name, members in groups.items():
            for each in members:
                each.hide_render = name not in names
        columns.append(render(Path(folder) / "column.png"))
sheet = np.hstack(columns)
image = bpy.data.images.new("sheet", sheet.shape[1], sheet.shape[0])
image.pixels = sheet.ravel().tolist()
image.file_format = "PNG" if sys.argv[1].endswith(".png") else "JPEG"
image.save(filepath=sys.argv[1], quality=82)
