"""Blender's own USD importer, on caches written by the package."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from blender_scenes import bpy

PYTHON = Path(__file__).parents[3] / ".venv/bin/python"
OBJ = """v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 2\nv 1 0 2\nv 0 1 2\nvt 0 0\nvt 0.5 0\nvt 0 0.25
o bíceps\nf 1/1 2/2 3/3\no triceps\nf 4/3 5/2 6/1
"""
WRITE = """
import sinew.files.cache
source = sinew.files.open_source("arm.obj")
hair = sinew.Geometry.curves(source.points(1), [3, 3])
for name, geometry, look in ("arm", source.geometry(), source.look), ("hair", hair, None):
    with sinew.files.cache.Cache(f"{name} é.usdc", geometry, look, name=name, width=0.02, origin=(100, 0, 0)) as cache:
        for frame in range(1, 6):
            cache.write(frame, geometry.points + (100, frame**2, 0))
"""


@pytest.fixture(scope="module")
def caches(tmp_path_factory):
    folder = tmp_path_factory.mktemp("caches")
    (folder / "arm.obj").write_text(OBJ, encoding="utf-8")
    subprocess.run([PYTHON, "-E", "-c", WRITE], cwd=folder, check=True)
    return folder


@pytest.fixture
def imported(caches):
    scene = bpy.context.scene
    before, frames = set(bpy.data.objects), (scene.frame_start, scene.frame_end, scene.frame_current)
    for name in "arm", "hair":
        bpy.ops.wm.usd_import(filepath=str(caches / f"{name} é.usdc"))
    added = set(bpy.data.objects) - before
    yield {item.name: item for item in added}
    bpy.data.batch_remove(added)
    scene.frame_start, scene.frame_end, scene.frame_current = frames


def at(frame, item):
    bpy.context.scene.frame_set(frame)
    return item.evaluated_get(bpy.context.evaluated_depsgraph_get())


def vectors(item, name):
    return np.array([value.vector for value in item.data.attributes[name].data])


@pytest.mark.parametrize(("name", "depths"), [("bíceps", [0]), ("triceps", [2]), ("hair", [0, 2])])
def test_points_and_velocities_follow_the_frames(imported, name, depths):
    for frame in 4, 2, 3:
        item = at(frame, imported[name])
        matrix = np.array(item.matrix_world)
        expected = [(100 + x, -depth, y + frame**2) for depth in depths for x, y in ((0, 0), (1, 0), (0, 1))]
        assert vectors(item, "position") @ matrix[:3, :3].T + matrix[:3, 3] == pytest.approx(
            np.array(expected), abs=1e-4
        )
        velocities = vectors(item, "velocity") @ matrix[:3, :3].T
        assert velocities == pytest.approx(np.tile([0, 0, 2 * frame * 24], (len(expected), 1)), abs=1e-3)


def test_uvs_and_radii_arrive(imported):
    assert vectors(at(3, imported["triceps"]), "st").tolist() == [[0, 0.25], [0.5, 0], [0, 0]]
    hair = at(3, imported["hair"]).data
    assert [curve.points_length for curve in hair.curves] == [3, 3]
    assert [point.radius for point in hair.points] == pytest.approx([0.01] * 6)
