"""Guide deform in the situations that shots bring."""

import igl
import numpy as np
import pytest

import sinew
from demo import fur, swing
from grooms import (
    GUIDES,
    HAIR,
    METHODS,
    SKIN,
    WAYS,
    bent,
    by_curve,
    capture,
    curves,
    lattice,
    mapped,
    named,
    scattered,
    upright,
)
from shapes import fabric, revolved, rotation, segment_lengths, sheet, signed_distances
from sinew.geometry import fan_triangles

CARRIERS = [{"mode": "skin"}, *({"method": method} for method in METHODS)]
GROOMS = {
    "round": (HAIR, SKIN, GUIDES),
    "lattice": (upright(scattered(2000, 0.1), 0.02), fabric(25, 0.2), upright(lattice(9, 0.08), 0.02)),
}


@pytest.mark.parametrize("way", [*CARRIERS, {"geometry_to_deform": "arbitrary_geometry"}], ids=named)
@pytest.mark.parametrize("groom", GROOMS)
@pytest.mark.parametrize(("scale", "shift"), [(100, 0), (1000, 0), (1, 1e3), (1, 1e4)])
def test_the_unit_and_the_place_do_not_matter(way, groom, scale, shift):
    def deformed(scale, shift):
        with sinew.Context(meters_per_unit=1 / scale):
            deform = capture(*mapped(lambda points: points * scale + shift, *GROOMS[groom]), **way)
        skin, guides = bent(GROOMS[groom][1].points), bent(bent(GROOMS[groom][2].points))
        return (deform.apply(skin * scale + shift, guides * scale + shift) - shift) / scale

    assert np.abs(deformed(scale, shift) - deformed(1, 0)).max() < (1e-4 if shift else 1e-5)


@pytest.mark.parametrize("way", CARRIERS, ids=named)
def test_tips_move_continuously_as_the_shorter_diagonal_swaps(way):
    skin, hair, guides = fabric(4), upright(scattered(300)), upright(lattice(4, 0.4))
    deform = capture(hair, skin, guides, **way)

    def sheared(points, amount):
        x, _, z = points.T
        return points + amount * np.c_[z, 2 * x * z, 0 * x]

    poses = [
        deform.apply(sheared(skin.points, amount), sheared(guides.points, amount))
        for amount in np.linspace(-0.3, 0.3, 61)
    ]
    assert np.abs(np.diff(poses, 2, axis=0)).max() < 0.02 * np.abs(np.diff(poses, axis=0)).max()


@pytest.mark.parametrize("way", CARRIERS, ids=named)
def test_tips_move_continuously_as_the_skin_twists_through_a_full_turn(way):
    skin = revolved(np.linspace(0.2, 0, 21), 0.03, around=8)
    hair, guides = fur.grow(skin, 1000), fur.grow(skin, 400)
    deform = capture(hair, skin, guides, **way)

    def twisted(points, turns):
        level = (points[:, 0] + 1j * points[:, 2]) * np.exp(2j * np.pi * turns * points[:, 1] / 0.2)
        return np.c_[level.real, points[:, 1], level.imag]

    poses = [
        deform.apply(twisted(skin.points, turns), twisted(guides.points, turns)) for turns in np.linspace(0, 1, 181)
    ]
    assert np.abs(np.diff(poses, 2, axis=0)).max() < 0.06 * np.abs(np.diff(poses, axis=0)).max()


def lips():
    """A sheet with a slit 0.2 mm wide along most of the X axis."""
    grid = fabric(21)
    lip = np.flatnonzero((np.abs(grid.points[:, 2]) < 1e-9) & (np.abs(grid.points[:, 0]) < 0.39))
    other, quads = np.arange(len(grid.points)), grid.indices.reshape(-1, 4)
    other[lip] = len(other) + np.arange(len(lip))
    quads = np.where(grid.points[quads, 2].mean(1, keepdims=True) < 0, other[quads], quads)
    return sinew.Geometry.mesh(np.vstack([grid.points, grid.points[lip] - [0, 0, 2e-4]]), grid.counts, quads)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("has_lower_guides", [True, False])
def test_fur_does_not_bridge_lips_that_open(method, has_lower_guides):
    skin, roots, guide_roots = lips(), scattered(3000, 0.15), scattered(400, seed=1)
    roots = roots[np.abs(roots[:, 1]) > 3e-4]
    hair, guides = upright(roots, 0.03), upright(guide_roots[has_lower_guides | (guide_roots[:, 1] > 0)], 0.03)

    def opened(points, lean):
        is_lower = points[:, 2] < -1e-4
        jaw = -np.clip(0.4 - np.abs(points[:, 0]), 0, 0.1) * is_lower
        return points + np.c_[lean * points[:, 1] * ~is_lower, 0 * jaw, jaw]

    deform = capture(hair, skin, guides, method=method)
    found = deform.apply(opened(skin.points, 0), opened(guides.points, 0.3))
    assert np.abs(found - opened(hair.points, 0.3)).max() < 1e-3
    assert np.array_equal(deform.uncaptured, [] if has_lower_guides else np.flatnonzero(roots[:, 1] < 0))


@pytest.mark.parametrize("method", METHODS)
def test_a_parting_that_is_pulled_apart_leaves_no_hair_between(method):
    floor = sheet()
    hair, guides = (
        upright(roots, lean=np.sign(roots[:, 0])) for roots in (scattered(3000, 0.15), scattered(150, 0.2, 1))
    )

    def pulled(points):
        return points + np.outer(np.sign(points[:, 0]) * points[:, 1], [1, 0, 0])

    def least_pull(**params):
        shifts = (
            capture(hair, floor, guides, method=method, **params).apply(floor.points, pulled(guides.points))
            - hair.points
        )
        return (shifts * np.sign(hair.points))[8::9, 0].min()

    assert least_pull() > 0.07
    # Point by point, guides that lean away are too far to count.
    assert least_pull(split_clumps=False) < 0.05 or method == "per_point"


@pytest.mark.parametrize("method", METHODS)
def test_hair_far_from_all_guides_goes_by_the_skin(method):
    skin, roots = fabric(30), scattered(2000)
    hair, guides = upright(roots, 0.03), upright(lattice(8, 0.1) - 0.3, 0.03)
    deform, pose = capture(hair, skin, guides, method=method), skin.points * [1.2, 1, 1]
    found = by_curve(deform.apply(pose, bent(guides.points) * [1.2, 1, 1]), hair)
    outside = np.linalg.norm(np.maximum(np.abs(roots + 0.3) - 0.1, 0), axis=1)
    assert np.isin(np.flatnonzero(outside > 0.17), deform.uncaptured).all() and outside[deform.uncaptured].min() > 0.05
    by_skin = by_curve(sinew.GuideDeform(hair, skin).apply(pose), hair)
    assert np.array_equal(found[deform.uncaptured], by_skin[deform.uncaptured])


def odd_curves(seed):
    """Of 1, 2 and 1,000 points, with repeated points, without a length, and every third reversed."""
    lines = []
    for at, root in enumerate(scattered(60, seed=seed)):
        heights = [[0], [0, 0.1], np.linspace(0, 0.1, 1000), [0, 0, 0.05, 0.05, 0.1, 0.1], [0, 0, 0]][at % 5]
        lines.append(
            np.c_[root[0] + np.square(heights), heights, np.full(len(heights), root[1])][:: 1 if at % 3 else -1]
        )
    turned = [at for at in range(60) if at % 3 == 0 and at % 5 in (1, 2, 3)]
    return sinew.Geometry.curves(np.vstack(lines), [len(line) for line in lines]), turned


@pytest.mark.parametrize("way", WAYS, ids=named)
def test_odd_curves_come_back_unchanged_and_the_reversed_are_reported(way):
    (hair, turned), (guides, _), floor = odd_curves(0), odd_curves(1), sheet()
    hair, guides, floor = mapped(lambda points: points.astype(np.float32), hair, guides, floor)
    deform, turn = capture(hair, floor, guides, **way), rotation((1, 2, 0), 100)
    assert np.abs(deform.apply(floor.points, guides.points) - hair.points).max() <= (
        1e-7 if "rigidly_transform_pieces" in way else 0
    )
    assert np.abs(deform.apply(floor.points @ turn, guides.points @ turn) - hair.points @ turn).max() < 1e-5
    if "geometry_to_deform" not in way:
        assert deform.reversed.tolist() == turned and any("12 curves are reversed" in line for line in deform.report)
    assert deform.reversed_guides.tolist() == ([] if way.get("mode") == "skin" else turned)


@pytest.mark.parametrize("method", METHODS)
def test_reversed_hair_and_guides_move_as_they_would_the_right_way_round(method):
    hair, guides, floor = upright(scattered(50), count=40), upright(scattered(50, seed=1)), sheet()
    expected = capture(hair, floor, guides, method=method).apply(floor.points, bent(guides.points))
    hair, guides = mapped(lambda points: points[::-1], hair, guides)
    found = capture(hair, floor, guides, method=method).apply(floor.points, bent(guides.points))
    assert np.abs(found[::-1] - expected).max() < 1e-6


@pytest.mark.parametrize("way", CARRIERS[:2], ids=named)
def test_fur_has_no_seams_on_a_running_fox(data, way):
    fox = sinew.read(data / "characters/fox/rest.obj")
    triangles = fan_triangles(fox).astype(np.int64)
    normals = igl.per_vertex_normals(fox.points, triangles)

    def grown(faces, weights):
        roots, up = (np.einsum("nc,nca->na", weights, values[triangles[faces]]) for values in (fox.points, normals))
        return curves(roots[:, None] + np.linspace(0, 0.03, 4)[:, None] * up[:, None])

    # Pairs of hairs a ten-thousandth of a triangle from the middle of each edge, one on each side.
    edges = np.sort(np.stack([triangles[:, [1, 2]], triangles[:, [2, 0]], triangles[:, [0, 1]]], 1).reshape(-1, 2))
    order = np.lexsort(edges.T)
    hair = grown(order // 3, 0.49995 - 0.49985 * np.eye(3)[order % 3])
    guides = grown(
        np.repeat(np.arange(len(triangles)), 2), np.random.default_rng(0).dirichlet([1, 1, 1], 2 * len(triangles))
    )
    deform, guide_deform = capture(hair, fox, guides, **way), sinew.GuideDeform(guides, fox)
    for frame in 1, 12, 24:
        skin = sinew.read(data / "characters/fox/run.usdc", frame=frame).points
        tips = by_curve(deform.apply(skin, guide_deform.apply(skin)), hair)[:, -1]
        assert np.linalg.norm(tips[::2] - tips[1::2], axis=1).max() < 0.01 * 0.03


def test_sintels_hair_follows_her_guides_through_a_swing(data):
    hair, head, guides = (
        sinew.read(data / "hair/sintel" / name) for name in ("strands.usdc", "head.obj", "guides.obj")
    )
    deform, by_skin = sinew.GuideDeform(hair, head, guides), sinew.GuideDeform(hair, head)
    assert (len(hair.counts), len(guides.counts), deform.report) == (11400, 228, [])
    assert len(deform.save()) < (12 + 16) * len(hair.points)
    for phase in swing.PHASES[1:]:
        skin, swung = swing.shaken(head, guides, phase)
        # The strands go through the same swing as the guides for the reference.
        found, expected = deform.apply(skin, swung), swing.shaken(head, hair, phase)[1]
        misses = [np.linalg.norm(points - expected, axis=1)[15::16].mean() for points in (found, by_skin.apply(skin))]
        assert misses[0] < 0.3 * misses[1]
        stretches = segment_lengths(found, 16).sum(1) / segment_lengths(hair.points, 16).sum(1)
        assert np.percentile(np.abs(stretches - 1), 95) < 0.1
        assert (
            np.mean(signed_distances(found, head, skin) < -1e-3)
            < np.mean(signed_distances(expected, head, skin) < -1e-3) + 0.02
        )


@pytest.mark.parametrize(
    ("hair", "head"), [("sintel/strands.usdc", "sintel/head.obj"), ("ponytail/strands.obj", "ponytail/head.obj")]
)
def test_real_grooms_are_told_from_their_reverse_though_roots_float_and_tips_touch(data, hair, head):
    hair, head = sinew.read(data / "hair" / hair), sinew.read(data / "hair" / head)
    assert len(sinew.GuideDeform(hair, head).reversed) == 0
    assert len(sinew.GuideDeform(*mapped(lambda points: points[::-1], hair), head).reversed) == len(hair.counts)
