import mitsuba
import numpy as np
import pytest
from pxr import Usd, UsdGeom

import sinew
from shapes import box, part_volumes
from sinew import preview
from sinew.files.cache import Cache

OBJ = """v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
v 1 1 0
v 10000.00001 2 -3e-1
vt 0 0
f 1/1 2/1 3/1 4/1
o bíceps 2
f -1 -2 -3
"""


@pytest.mark.parametrize(
    "content",
    [
        OBJ.encode(),
        OBJ.replace("\n", "\r\n").encode("utf-8-sig"),
        OBJ.replace("\n", "\r").encode(),
        OBJ.replace("v ", "v\t  ").rstrip().encode(),
        OBJ.replace("2/1 ", "2/1 \\\n").encode(),
        ("# é\nmtllib gone.mtl\n" + OBJ.replace("v 1 0 0", "v 1 0 0 0.5 0.5 0.5")).encode(),
    ],
    ids=["plain", "windows", "old mac", "tabs", "continued", "colours and materials"],
)
def test_obj_keeps_order_polygons_and_names(tmp_path, content):
    file = tmp_path / "my ärm.OBJ"
    file.write_bytes(content)
    with sinew.Context(meters_per_unit=0.01):
        mesh = sinew.read(file)
    assert mesh.points[[2, 4, 5]] == pytest.approx(np.array([[1, 1, 0], [1, 1, 0], [10000.00001, 2, -0.3]]), rel=1e-12)
    assert (mesh.counts.tolist(), mesh.indices.tolist()) == ([4, 3], [0, 1, 2, 3, 5, 4, 3])
    assert list(mesh.prim_attrs["name"]) == ["my ärm", "bíceps 2"]


def test_obj_polylines_are_curves(tmp_path):
    (tmp_path / "hair.obj").write_text("v 0 0 0\nv 0 1 0\nv 0 2 0\nv 5 0 0\nv 5 1 0\nl 1 2 3\nl 5 4\n")
    hair = sinew.read(tmp_path / "hair.obj")
    assert (hair.kind, hair.counts.tolist(), hair.points[:, 1].tolist()) == ("curves", [3, 2], [0, 1, 2, 1, 0])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", r"indices\[2\] is 8"),
        ("a.obj", "v 0 0 0\nv 1 nan 0\nv 0 1 0\nf 1 2 3\n", "'v 1 nan 0'"),
        ("a.obj", "v 0 0 0\nv 1,5 0 0\nv 0 1 0\nf 1 2 3\n", "'v 1,5 0 0'"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 0 1 2\n", "Line 4"),
        ("a.obj", "v 0 0 0\nl 1 2\n", "a polyline uses a point"),
        ("a.obj", "", "no faces"),
        ("a.usda", "#usda 1.0\n", "no Mesh"),
        ("a.usdc", "rubbish", "not a readable USD file"),
        ("a.fbx", "", "cannot read '.fbx'"),
        ("a.obj", None, "no such file"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_text(content)
    with pytest.raises(sinew.Error, match=f"{name}: .*{cause}"):
        sinew.read(tmp_path / name)


def test_usd_is_joined_in_world_space_and_the_unit_of_the_context(tmp_path):
    cube, stage = box((0, 0, 0), (1, 1, 1)), Usd.Stage.CreateNew(str(tmp_path / "rig.usda"))
    UsdGeom.SetStageMetersPerUnit(stage, 0.01)
    meshes = [UsdGeom.Mesh.Define(stage, path) for path in ("/right/bone", "/left/bone", "/skull")]
    for mesh in meshes:
        mesh.CreatePointsAttr(cube.points.tolist())
        mesh.CreateFaceVertexCountsAttr(cube.counts.tolist())
        mesh.CreateFaceVertexIndicesAttr(cube.indices.tolist())
    slide = UsdGeom.Xform.Define(stage, "/right").AddTranslateOp()
    slide.Set((0, 0, 0), 1)
    slide.Set((10, 0, 0), 3)
    meshes[1].AddScaleOp().Set((-1, 1, 1))
    meshes[2].CreateOrientationAttr("leftHanded")
    meshes[2].GetFaceVertexIndicesAttr().Set(cube.indices.reshape(-1, 4)[:, ::-1].ravel().tolist())
    stage.Save()
    with sinew.Context(meters_per_unit=0.001):
        rig = sinew.read(tmp_path / "rig.usda", frame=2)
    assert rig.prim_attrs["name"][::6].tolist() == ["/right/bone", "/left/bone", "skull"]
    assert rig.points[1::8, 0] == pytest.approx([60, -10, 10])
    assert part_volumes(rig, rig.points) == pytest.approx(1000)


def test_a_cache_that_fails_leaves_the_older_file(tmp_path):
    cube, file = box((0, 0, 0), (1, 1, 1)), tmp_path / "cube.usdc"
    with Cache(file, cube) as cache:
        cache.write(5, cube.points + 5)
    with pytest.raises(sinew.Error, match="has 3 points, but the geometry has 8"), Cache(file, cube) as cache:
        cache.write(5, cube.points[:3])
    assert np.array_equal(sinew.read(file).points, cube.points + 5)
    assert list(tmp_path.iterdir()) == [file]


def test_real_files_read_with_their_known_counts(data):
    faces = {"cornell_box": 18, "cube_crlf": 12, "fedora": 622, "line-prim": 2, "spot_control_mesh": 180}
    assert {name: len(sinew.read(data / f"obj_quirks/{name}.obj").counts) for name in faces} == faces
    still, animated = (sinew.read(data / "anatomy/arm" / name) for name in ("bones.obj", "bones_curl.usdc"))
    assert np.abs(still.points - animated.points).max() < 1e-6
    assert np.array_equal(still.prim_attrs["name"], animated.prim_attrs["name"])


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_a_picture_is_written_in_either_format(tmp_path, suffix):
    mitsuba.set_variant("scalar_rgb")
    preview.save(tmp_path / f"white.{suffix}", [[np.ones((4, 6, 3), np.float32)]])
    assert np.array_equal(mitsuba.Bitmap(str(tmp_path / f"white.{suffix}")), np.full((4, 6, 3), 255))
