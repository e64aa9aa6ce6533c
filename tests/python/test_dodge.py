import numpy as np
import pytest

import sinew
from shapes import along_segments, ball, box, moved, segment_lengths, sheet, signed_distances

PER_HAIR = 9


def lawn(across=40, lean=0.2):
    """Hairs of 4 cm on a patch of the plane y = 0."""
    x, z = np.meshgrid(*[np.linspace(-0.05, 0.05, across)] * 2)
    roots = np.column_stack([x.ravel(), np.zeros(x.size), z.ravel()])
    direction = np.array([lean, 1, 0]) / np.hypot(lean, 1)
    points = roots[:, None] + np.linspace(0, 0.04, PER_HAIR)[:, None] * direction
    return sinew.Geometry.curves(points.reshape(-1, 3), np.full(len(roots), PER_HAIR))


HAIR = lawn()
BALL = ball(0.02, (0, 0.028, 0))
#: Thinner than a segment, and between two rows of points.
STRAP = box((-0.01, 0.0168, -1), (0.01, 0.0172, 1))


def dodged(mesh, hair=HAIR, **params):
    return sinew.Dodge(hair, sinew.Collider(mesh), **params).apply(hair.points)


@pytest.mark.parametrize("hair", [HAIR, lawn(41, lean=0)], ids=["leaning", "head on"])
@pytest.mark.parametrize("mesh", [BALL, STRAP, sheet(0.02)], ids=["ball", "strap", "open sheet"])
@pytest.mark.parametrize("threshold", [0.0005, 0.002])
def test_whole_segments_clear_the_collider_and_keep_their_lengths(hair, mesh, threshold):
    dodge = sinew.Dodge(hair, sinew.Collider(mesh), threshold=threshold)
    points = dodge.apply(hair.points)
    before, after = (
        np.abs(signed_distances(along_segments(curves, PER_HAIR, 16).reshape(-1, 3), mesh))
        .reshape(len(hair.counts), -1)
        .min(1)
        for curves in (hair.points, points)
    )
    assert np.sum(before < threshold) > 100 and dodge.uncleared == 0
    assert 0.98 * threshold < after.min() < 1.02 * threshold
    assert segment_lengths(points, PER_HAIR) == pytest.approx(0.005)
    is_same = (points == hair.points).all(1).reshape(-1, PER_HAIR)
    assert is_same[:, 0].all() and is_same[before > 1.1 * threshold].all()


def test_fatness_adds_to_the_threshold():
    fat = sinew.Dodge(HAIR, sinew.Collider(BALL, outer_fatness=0.003), threshold=0.001).apply(HAIR.points)
    assert np.abs(fat - dodged(BALL, threshold=0.004)).max() < 1e-9


def test_the_default_threshold_follows_the_unit():
    with sinew.Context(meters_per_unit=0.01):
        scaled = dodged(moved(STRAP, STRAP.points * 100), moved(HAIR, HAIR.points * 100))
    assert np.abs(scaled / 100 - dodged(STRAP)).max() < 1e-4


def test_the_dead_zone_stays_and_what_cannot_be_cleared_is_counted():
    dodge = sinew.Dodge(HAIR, sheet(0.012), dead_zone=4)
    points = dodge.apply(HAIR.points).reshape(-1, PER_HAIR, 3)
    assert np.array_equal(points[:, :4], HAIR.points.reshape(-1, PER_HAIR, 3)[:, :4])
    assert dodge.uncleared == len(HAIR.counts)


def test_hair_rooted_in_the_collider_is_left_to_come_out():
    dodge = sinew.Dodge(HAIR, box((-1, -0.003, -1), (1, 0.002, 1)))
    assert np.abs(dodge.apply(HAIR.points) - HAIR.points).max() < 1e-3
    assert dodge.uncleared == len(HAIR.counts)


def test_projection_chooses_between_carrying_on_and_heading_back():
    back, on = (
        np.linalg.norm(dodged(STRAP, projection=share) - HAIR.points, axis=1)[PER_HAIR - 1 :: PER_HAIR].sum()
        for share in (0, 1)
    )
    assert back < 0.7 * on


def test_a_finer_step_angle_finds_a_narrower_gap():
    hair = sinew.Geometry.curves([[0, 0, 0], [0, 0.1, 0]], [2])
    # Two plates over the hair leave a slot from about 17 to 23 degrees off it.
    plates = [
        [x, 0.05, z]
        for left, right in [(-1, 0.0155), (0.021, 1)]
        for x, z in [(left, -1), (left, 1), (right, 1), (right, -1)]
    ]
    roof = sinew.Geometry.mesh(plates, [4, 4], range(8))
    hair.points[1, 0] = 0.001
    roof.points[:, 1] += 0.02 * roof.points[:, 0]
    fine, coarse = (dodged(roof, hair, threshold=0.0005, step_angle=angle)[1, 1] for angle in (2, 30))
    assert fine > 0.09 and coarse < 0.07


#: A roof that comes down steeply in the direction that the hair leans, and ends just over the floor.
WEDGE = sinew.Geometry.mesh([[0.045, 0.03, -1], [0.052, 0.004, -1], [0.052, 0.004, 1], [0.045, 0.03, 1]], [4], range(4))
FLAT_HAIR = lawn(lean=5)


def test_bent_hair_stays_out_of_the_skin():
    assert dodged(WEDGE, FLAT_HAIR, projection=1)[:, 1].min() < -0.0002
    assert dodged(WEDGE, FLAT_HAIR, projection=1, skin=sheet())[:, 1].min() >= 0


def test_surfaces_move_for_good_or_for_one_call():
    collider = sinew.Collider(WEDGE)
    dodge, away = sinew.Dodge(FLAT_HAIR, collider, skin=sheet(-1), projection=1), WEDGE.points + 5
    bent = dodge.apply(FLAT_HAIR.points)
    assert np.array_equal(dodge.apply(FLAT_HAIR.points, collider=away), FLAT_HAIR.points)
    assert dodge.apply(FLAT_HAIR.points, skin=sheet().points)[:, 1].min() >= 0 > bent[:, 1].min()
    assert np.array_equal(dodge.apply(FLAT_HAIR.points), bent)
    collider.move(away)
    assert np.array_equal(dodge.apply(FLAT_HAIR.points), FLAT_HAIR.points)


def test_temporal_mode_releases_a_bend_over_consecutive_frames():
    def offsets(frames, **params):
        dodge = sinew.Dodge(HAIR, STRAP, **params)
        dodge.apply(HAIR.points, frame=1)
        return np.array(
            [np.abs(dodge.apply(HAIR.points, frame, collider=STRAP.points + 1) - HAIR.points).max() for frame in frames]
        )

    slow = offsets([2, 2, *range(3, 30)], temporal=True, response=0.5)
    assert slow[0] == slow[1] > 0.002
    assert slow[3] / slow[2] == pytest.approx(0.5, abs=0.05) and slow[-1] == 0
    assert offsets([3], temporal=True) == offsets([2], temporal=True, response=1) == offsets([2]) == 0
    with pytest.raises(sinew.Error, match="'frame' is missing"):
        sinew.Dodge(HAIR, STRAP, temporal=True).apply(HAIR.points)


def test_a_ball_in_a_real_groom(data):
    hair, head = sinew.read(data / "hair/sintel/strands.usdc"), sinew.read(data / "hair/sintel/head.obj")
    tips = hair.points[15::16]
    mesh = ball(0.025, tips[np.argmin(tips[:, 2])])
    points = sinew.Dodge(hair, mesh, skin=head).apply(hair.points)
    clear_roots = signed_distances(hair.points[::16], mesh) > 0.002
    heights = signed_distances(along_segments(points, 16, 4)[clear_roots].reshape(-1, 3), mesh).reshape(
        clear_roots.sum(), -1
    )
    assert np.any(points != hair.points, axis=1).sum() > 500
    assert np.mean(heights.min(1) > 0.95 * 0.002) > 0.999
