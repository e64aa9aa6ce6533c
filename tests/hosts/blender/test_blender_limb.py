"""The whole chain, on a limb with an armature."""

from pathlib import Path

import numpy as np
import pytest

from blender_scenes import (
    Limb,
    add,
    bpy,
    colour_by_position,
    dataclasses,
    errors,
    light_and_frame,
    render,
    sinew,
    thicken,
)


def assert_matches(shown, direct):
    for name, points in direct.items():
        assert np.array_equal(shown[name], points.astype(np.float32)), name


@pytest.fixture(scope="module")
def shot(tmp_path_factory):
    """The limb, saved at frame 9, and the direct API's points for each frame."""
    limb, played, tensions = Limb(), {}, []
    for frame in range(1, 13):
        limb.scene.frame_set(frame)
        played[frame] = limb.shown()
        tensions.append(float(str(np.float32(bpy.data.objects["biceps"].sinew.muscle.parts[0].value))))
    assert not errors()
    direct = dict(zip(played, limb.direct([each["bones"] for each in played.values()], tensions), strict=True))
    thicken(bpy.data.objects["fur"], 0.001)
    light_and_frame(limb.scene, (0, -0.1, 0), (-2, -0.1, 0), 0.75)
    limb.scene.frame_set(9)
    file = tmp_path_factory.mktemp("shot") / "bras plié.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(file))
    return limb, played, direct, str(file)


def reopened(shot):
    bpy.ops.wm.open_mainfile(filepath=shot[3])
    return shot[0], shot[2], bpy.context.scene


def test_the_package_comes_from_the_extension():
    assert "extensions" in Path(sinew.__file__).parts


def test_playing_gives_the_points_of_the_direct_api(shot):
    _, played, direct, _ = shot
    for frame in direct:
        assert_matches(played[frame], direct[frame])
    assert np.abs(played[12]["body"] - played[1]["body"]).max() > 0.2


def test_a_reopened_file_shows_its_frame_and_scrubs_in_any_order(shot):
    limb, direct, scene = reopened(shot)
    assert_matches(limb.shown(), direct[9])
    for frame in 10, 4, 1, 12, 5, 6:
        scene.frame_set(frame)
        assert_matches(limb.shown(), direct[frame])
    scene.frame_set(-3)
    assert_matches(limb.shown(), direct[1])


def test_cycles_renders_the_points_of_the_direct_api_without_a_bake(shot, tmp_path):
    limb, direct, scene = reopened(shot)
    scene.frame_current = 7
    colour_by_position(scene)
    picture = render(tmp_path / "sinew.png")
    for name in "body", "fur", "strap":
        bpy.data.objects[name].hide_render = True
        each = add("plain", dataclasses.replace(limb.rest[name], points=direct[7][name]))
        if name == "fur":
            thicken(each, 0.001)
    expected = render(tmp_path / "direct.png")
    assert expected[..., :3].max() > 0.3 and np.abs(picture - expected).max() < 0.01


def test_a_bake_plays_in_a_reopened_file_without_simulating(shot, monkeypatch):
    limb, direct, scene = reopened(shot)
    assert bpy.ops.sinew.bake() == {"FINISHED"} and scene.frame_current == 9
    baked = Path(shot[3]).with_name("baked.blend")
    bpy.ops.wm.save_as_mainfile(filepath=str(baked), copy=True)
    bpy.ops.wm.open_mainfile(filepath=str(baked))
    monkeypatch.delattr(sinew, "Layer")
    for frame in 11, 3:
        bpy.context.scene.frame_set(frame)
        shown = limb.shown()
        assert_matches(shown, {name: direct[frame][name] for name in ("muscles", "body")})
        # The fur is not baked. It follows a skin that now has single precision.
        assert np.percentile(np.abs(shown["fur"] - direct[frame]["fur"]), 99.9) < 1e-5
    assert not errors()
