from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sinew
from demo import fur
from shapes import ball, moved, revolved, rotation

SKIN = ball(0.1)
HAIR = fur.grow(SKIN, 2000)


def test_rest_and_rigid_motion_come_out_as_they_went_in():
    counts = [1, 2, 1000, 3]
    hair = sinew.Geometry.curves(np.repeat(np.random.default_rng(0).normal(0, 0.1, (503, 3)), 2, axis=0), counts)
    deform, turn = sinew.GuideDeform(hair, skin=SKIN), rotation((1, 2, 3), 179)
    assert np.abs(deform.apply(skin=SKIN.points) - hair.points).max() < 5e-7
    assert np.abs(deform.apply(skin=SKIN.points @ turn + 1e4) - hair.points @ turn - 1e4).max() < 1e-6


def test_hair_turns_smoothly_through_a_full_twist():
    skin = revolved(np.linspace(0.2, 0, 41), 0.03, around=8)
    heights = np.linspace(0.02, 0.18, 400)
    roots = np.column_stack([np.full(400, 0.03), heights, np.zeros(400)])
    hair = sinew.Geometry.curves(np.stack([roots, roots + np.array([0.05, 0, 0])], 1).reshape(-1, 3), np.full(400, 2))
    twisted = np.array([point @ rotation((0, 1, 0), 360 * point[1] / 0.2) for point in skin.points])
    points = sinew.GuideDeform(hair, skin).apply(twisted)
    expected = np.array([np.array([1, 0, 0]) @ rotation((0, 1, 0), 360 * height / 0.2) for height in heights])
    assert np.abs((points[1::2] - points[::2]) / 0.05 - expected).max() < 0.02


def test_a_seam_in_the_skin_does_not_show():
    split = sinew.Geometry.mesh(SKIN.points[SKIN.indices], SKIN.counts, np.arange(len(SKIN.indices)))

    def bend(points):
        return points + np.outer(points[:, 1] ** 2, [5, 0, 0])

    whole, pieces = (sinew.GuideDeform(HAIR, skin).apply(bend(skin.points)) for skin in (SKIN, split))
    assert np.abs(whole - pieces).max() < 1e-6


def test_buffers_of_either_precision_and_any_stride():
    deform, pose = sinew.GuideDeform(HAIR, SKIN), SKIN.points * [1, 2, 1]
    expected = deform.apply(pose)
    wide = np.full((len(expected), 5), 7, np.float32)
    assert deform.apply(np.asfortranarray(pose), out=wide[:, 1:4]).base is wide
    assert np.abs(wide[:, 1:4] - expected).max() < 1e-7 and np.all(wide[:, [0, 4]] == 7)
    assert deform.apply(pose.astype(np.float32)).dtype == np.float32


def test_one_capture_serves_many_threads():
    deform = sinew.GuideDeform(HAIR, SKIN)
    poses = [SKIN.points * [1, 1 + step / 10, 1] for step in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(deform.apply, poses)), [deform.apply(pose) for pose in poses])


def test_an_empty_groom_and_a_collapsed_skin_give_finite_answers():
    assert sinew.GuideDeform(sinew.Geometry.curves([], []), SKIN).apply(SKIN.points).shape == (0, 3)
    assert np.isfinite(sinew.GuideDeform(HAIR, SKIN).apply(SKIN.points * 0)).all()
    with pytest.raises(sinew.Error, match="'skin' has no face with an area"):
        sinew.GuideDeform(HAIR, moved(SKIN, SKIN.points * 0))
