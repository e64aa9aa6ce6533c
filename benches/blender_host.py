"""Starts Blender with a profile of its own, and installs the extension that `make blender` built."""

import atexit
import os
import tempfile
from pathlib import Path

MODULE = "bl_ext.user_default.sinew"
_profile = tempfile.TemporaryDirectory()
atexit.register(_profile.cleanup)
os.environ["BLENDER_USER_RESOURCES"] = _profile.name

import bpy  # noqa: E402
import numpy as np  # noqa: E402

(_archive,) = (Path(__file__).parents[1] / "build" / "extension").glob("*.zip")
bpy.ops.extensions.package_install_files(filepath=str(_archive), repo="user_default", enable_on_install=True)

import sinew  # noqa: E402 (from the extension's wheel)


def new_scene() -> bpy.types.Scene:
    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy.context.scene


def add(name: str, geometry: sinew.Geometry) -> bpy.types.Object:
    """As a mesh or as hair curves."""
    if geometry.kind == "curves":
        data = bpy.data.hair_curves.new(name)
        data.add_curves(geometry.counts.tolist())
        data.attributes["position"].data.foreach_set("vector", geometry.points.astype(np.float32).ravel())
    else:
        data = bpy.data.meshes.new(name)
        faces = np.split(geometry.indices, np.cumsum(geometry.counts)[:-1])
        data.from_pydata(geometry.points.tolist(), [], [face.tolist() for face in faces])
    each = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(each)
    return each
