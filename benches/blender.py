"""Blender's share of a frame of 100,000 curves, against reading and writing their points once.

Run it on one core, or the CPU time includes threads that spin.
"""

import importlib
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import hair_scene
from blender_host import add, new_scene

CURVES, FRAMES = 100_000, range(2, 42)
library = importlib.import_module("sinew._library").library
in_library = 0.0


def counted(function: Callable[..., int]) -> Callable[..., int]:
    def call(*arguments: object) -> int:
        global in_library
        start = time.process_time()
        status = function(*arguments)
        in_library += time.process_time() - start
        return status

    return call


def outside_library(work: Callable[[int], object]) -> float:
    """The median CPU time, in milliseconds."""
    times = []
    for frame in FRAMES:
        start = time.process_time() - in_library
        work(frame)
        times.append(time.process_time() - in_library - start)
    return 1000 * statistics.median(times)


def measure(kinds: tuple[str, ...], curve_type: str) -> None:
    scene, rest = new_scene(), hair_scene.skin()
    skin, hair = add("skin", rest), add("hair", hair_scene.hair(CURVES))
    collider = add("collider", hair_scene.ellipsoid(40, height=0.27))
    hair.data.set_types(type=curve_type)
    skin.shape_key_add()
    pose = skin.shape_key_add()
    pose.data.foreach_set("co", hair_scene.posed(rest).ravel())
    hair.parent = collider.parent = skin
    for frame, share in (1, 0.0), (FRAMES[-1], 0.2):
        pose.value, skin.rotation_euler.x = share, share
        pose.keyframe_insert("value", frame=frame)
        skin.keyframe_insert("rotation_euler", frame=frame)
    buffer = np.empty(3 * len(hair.data.points), np.float32)

    def move_points(frame: int, tells_blender: bool) -> None:
        hair.data.attributes["position"].data.foreach_get("vector", buffer)
        hair.data.attributes["position"].data.foreach_set("vector", buffer)
        if tells_blender:
            # Nothing lighter makes it drop the bounds and the evaluated points of the old positions.
            hair.data.set_types(type=curve_type)
        hair.data.update_tag()
        scene.frame_set(frame)

    bare = outside_library(scene.frame_set)
    copying, moving = (outside_library(partial(move_points, tells_blender=tells)) - bare for tells in (False, True))
    for kind in kinds:
        getattr(hair.sinew, kind).enabled, getattr(hair.sinew, kind).skin = True, skin
    hair.sinew.dodge.on.add().object = collider
    scene.frame_set(1)
    share = outside_library(scene.frame_set) - bare
    print(
        f"{curve_type}, {' and '.join(kinds)}: Blender's share is {share:.1f} ms: {share / moving:.2f} times moving "
        f"the points ({moving:.1f} ms), {share / copying:.2f} times copying them unnoticed ({copying:.1f} ms)"
    )


if __name__ == "__main__":
    library.sinew_guide_deform_apply = counted(library.sinew_guide_deform_apply)
    library.sinew_dodge_apply = counted(library.sinew_dodge_apply)
    for curve_type in "POLY", "CATMULL_ROM":
        for kinds in ("guide_deform",), ("dodge",), ("guide_deform", "dodge"):
            measure(kinds, curve_type)
