import numpy as np
import pytest
from pxr import Usd, UsdGeom

import sinew
from sinew.files import open_source
from sinew.files.cache import Cache

POINTS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


def written(file, text):
    file.write_text(text, encoding="utf-8")
    return file


def test_a_sequence_has_a_file_for_each_frame(tmp_path):
    files = [written(tmp_path / f"bödy.{n:02d}.obj", f"{POINTS}v {n} 0 0\nf 1 2 4\n") for n in (-1, 0, 2, 100)]
    written(tmp_path / "bödy.0001.obj", "")
    source = open_source(tmp_path / "bödy.##.obj")
    assert (source.frames, source.files, source.fps) == (range(-1, 101), files, None)
    assert (source.geometry().points[3, 0], source.points(100)[3, 0]) == (-1, 100)
    assert source.geometry().prim_attrs["name"].tolist() == ["bödy"]
    with pytest.raises(sinew.Error, match=r"bödy\.01\.obj: no such file"):
        source.points(1)
    written(files[2], POINTS)
    with pytest.raises(sinew.Error, match=r"bödy\.02\.obj: it has 3 points, but the first frame has 4"):
        source.points(2)


def test_a_file_with_a_hash_in_its_name_is_just_a_file(tmp_path):
    source = open_source(written(tmp_path / "take #.obj", POINTS + "f 1 2 3"), file_unit=0.01, file_up="z")
    assert (source.frames, source.points(9)[2].tolist()) == (None, [0, 0, -0.01])


def test_objects_are_selected_with_their_points(tmp_path):
    file = written(
        tmp_path / "a.obj", f"o ulna [L]\n{POINTS}f 1 2 3\no hair\n{POINTS}l 6 4\no radius\n{POINTS}f 9 8 7\n"
    )
    radius = open_source(file, ["r*"]).geometry()
    assert (len(radius.points), radius.indices.tolist()) == (3, [2, 1, 0])
    assert open_source(file, ["ulna [L]"]).geometry().indices.tolist() == [0, 1, 2]
    assert open_source(file, ["hair"]).points(1).tolist() == [[0, 1, 0], [0, 0, 0]]
    with pytest.raises(sinew.Error, match="the nearest are 'radius'"):
        open_source(file, ["radios"])


def test_edges_are_chained_and_groups_keep_their_polylines(tmp_path):
    hair = sinew.read(written(tmp_path / "a.obj", POINTS * 2 + "g a\nl 1 2\nl 2 3\nl 4 5\ng b\nl 5 6 1\n"))
    assert (hair.counts.tolist(), hair.prim_attrs["name"].tolist()) == ([3, 2, 3], ["a", "a", "b"])


@pytest.mark.parametrize("face", ["f 1 2", "f 1 2.5 3", "f 1,2,3"])
def test_a_broken_face_is_refused(tmp_path, face):
    with pytest.raises(sinew.Error, match=f"the face '{face}'"):
        sinew.read(written(tmp_path / "a.obj", f"{POINTS}f 1 2 3\n{face}"))


@pytest.mark.parametrize(("corners", "prim_count"), [("4/2 5/1 6/2", 2), ("1/2 5/1 6/2", 1)], ids=["apart", "shared"])
def test_a_cache_keeps_objects_uvs_and_point_order(tmp_path, corners, prim_count):
    text = f"{POINTS * 2}vt 0 0.5\nvt 1 0.25\no 1 bíceps/L\nf 1/1 2/1 3/2\no 1 bíceps:L\nf {corners}\n"
    source = open_source(written(tmp_path / "a.obj", text))
    mesh, points = source.geometry(), np.arange(18.0).reshape(6, 3)
    with Cache(tmp_path / "a.usdc", mesh, source.look) as cache:
        cache.write(1, points)
    back = sinew.read(tmp_path / "a.usdc")
    assert back.prim_attrs["name"].tolist() == ["1 bíceps/L", "1 bíceps:L"]
    assert (back.points.tolist(), back.indices.tolist()) == (points.tolist(), mesh.indices.tolist())
    stage = Usd.Stage.Open(str(tmp_path / "a.usdc"))
    uvs = [
        UsdGeom.PrimvarsAPI(prim).GetPrimvar("st").ComputeFlattened() for prim in stage.GetDefaultPrim().GetChildren()
    ]
    assert (len(uvs), np.concatenate(uvs)[:, 0].tolist()) == (prim_count, [0, 0, 1, 1, 0, 1])
