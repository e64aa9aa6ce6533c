"""Bad input gives a message with the procedural's path, and no hair."""

import os
import subprocess
import sys
from pathlib import Path

import hydra_probe
import pytest

from hydra_shot import SKIN, TYPES, Shot, assert_same, direct
from hydra_stage import vectors


def assert_fails(shot, capfd, message):
    assert not shot.shows()
    warnings = [line for line in capfd.readouterr().err.splitlines() if "[sinew] /groom: " in line]
    assert message in warnings[-1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hair": ()}, "'hair' lacks a target"),
        ({"hair": ("/hero/skin",)}, "'hair' needs a basisCurves"),
        ({"hair": ("/hero/hair.points",)}, "not in the scene"),
        ({"skin": ("/hero/skin", "/hero/ball")}, "'skin' takes one target"),
        ({"rest_skin": "/hero/skin"}, "needs to be a relationship"),
        ({"rest_skin": ("/hero/ball",)}, "differ in faces"),
        ({"skin": (), "guides": (), "colliders": ()}, "nothing to do"),
        ({"threshold": 1.0}, "'sinew:threshold' is unknown"),
        ({"dodge:treshold": 1.0}, "treshold"),
        ({"dodge:projection": 2.0}, "projection"),
        ({"guide_deform:mode": "melt"}, "melt"),
        ({"dodge:group": "unpainted"}, "unpainted"),
        ({"dodge:temporal": True}, "needs a 'history_file'"),
        ({"capture_file": "no such capture"}, "cannot read 'no such capture'"),
    ],
)
def test_bad_settings(settings, message, capfd):
    assert_fails(Shot(settings), capfd, message)


@pytest.mark.parametrize(
    ("attribute", "value", "message"),
    [
        ("/hero/hair.curveVertexCounts", [5, -5], "do not fit its points"),
        ("/hero/hair.points", [], "has no points"),
        ("/hero/ball.faceVertexCounts", [3], "do not fit its points"),
        ("/hero/skin.faceVertexIndices", [0, 1, 2, 0, 2, 99], "do not fit its points"),
    ],
)
def test_bad_shapes(attribute, value, message, capfd):
    shot = Shot()
    shot.stage.GetAttributeAtPath(attribute).Set(value)
    assert_fails(shot, capfd, message)


def test_a_primvar_of_the_wrong_size(capfd):
    shot = Shot({"dodge:group": "soft"})
    shot.paint(shot.hair, "soft", TYPES.IntArray, "uniform", [1])
    assert_fails(shot, capfd, "'soft' of '/hero/hair' needs 301 values")


def test_a_bad_frame_spoils_no_other(capfd):
    shot = Shot()
    shot.skin.GetPointsAttr().Set(vectors(SKIN.points[:3]), 1)
    assert_fails(shot, capfd, "skin")
    assert_same(shot.points(3), direct(3))
    assert shot.shows()


def test_another_release_of_the_library_is_refused():
    other = Path(hydra_probe.__file__).with_name("libother_version.so")
    command = [sys.executable, "-c", "from hydra_shot import Shot; assert not Shot().shows()"]
    run = subprocess.run(command, env={**os.environ, "LD_PRELOAD": str(other)}, capture_output=True, text=True)
    assert run.returncode == 0 and "0.0.0-other is loaded" in run.stderr
