"""Storm renders the procedural through `usdrecord`."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from hydra_probe import Probe
from pxr import Usd, UsdGeom
from PySide6.QtGui import QImage

import sinew
from hydra_shot import BALL, HAIR, SKIN, Shot, direct, posed
from hydra_stage import CHILD, POINTS, record, vectors


def pixels(path):
    image = QImage(str(path)).convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits(), int).reshape(image.height(), image.width(), 4)


def render(stage, file, frames):
    stage.Export(str(file))
    return [pixels(path) for path in record(file, frames, "--camera", "camera", "--imageWidth", "300")]


def add_camera(stage, place, tilt):
    camera = UsdGeom.Camera.Define(stage, "/camera")
    camera.CreateClippingRangeAttr((0.1, 100))
    camera.AddTranslateOp().Set(place)
    camera.AddRotateXOp().Set(tilt)


def test_the_picture_is_that_of_the_direct_api(tmp_path):
    # A history shows that usdrecord's frame numbers arrive too.
    shot = Shot({"dodge:temporal": True, "history_file": str(tmp_path / "history.#"), "write_history": True})
    shot.hair.CreateWidthsAttr([0.01]), shot.hair.SetWidthsInterpolation("constant")
    add_camera(shot.stage, (0.5, -1.5, 1), 64)
    found = render(shot.stage, tmp_path / "procedural.usda", "1:2")
    assert sorted(path.suffix for path in tmp_path.glob("history.*")) == [".1", ".2"]

    shot.stage.RemovePrim("/groom")
    shot.hair.MakeVisible()
    dodge = sinew.Dodge(HAIR, replace(BALL, points=posed(BALL, 1)), SKIN, temporal=True)
    for frame in (1, 2):
        points = dodge.apply(direct(frame, collider=None), frame, collider=posed(BALL, frame), skin=posed(SKIN, frame))
        shot.hair.GetPointsAttr().Set(vectors(points), frame)
    expected = render(shot.stage, tmp_path / "direct.usda", "1:2")
    assert (expected[0] != expected[1]).any(2).sum() > 1000
    np.testing.assert_array_equal(found, expected)


def test_the_first_scene_of_the_manual(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "hydra.md").read_text()
    stage = Usd.Stage.CreateInMemory()
    stage.GetRootLayer().ImportFromString(re.search(r"```usda\n(.*?)```", manual, re.DOTALL)[1])
    probe = Probe(stage)
    probe.set_time(10)
    roots, _, tips = np.reshape(probe.value(CHILD, POINTS, 0), (2, 3, 3)).swapaxes(0, 1)
    assert (tips[:, 0] > roots[:, 0] + 0.3).all() and (tips[:, 1] < 0.751).all()
    add_camera(stage, (0, 0.4, 4), 0)
    (picture,) = render(stage, tmp_path / "first.usda", "10")
    # Half way between the floor and the roof, there is only hair.
    assert 0 < np.count_nonzero(picture[len(picture) // 2, :, 3]) < 30
