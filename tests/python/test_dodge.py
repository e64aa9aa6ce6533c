"""What a dodge does on its defaults, and with each parameter."""

import numpy as np
import pytest

import sinew
from lawns import (
    BALL,
    FLAT_HAIR,
    HAIR,
    PER_HAIR,
    STRAP,
    WEDGE,
    clearances,
    distances,
    dodged,
    joint_angles,
    labelled,
    lawn,
    shifts,
)
from shapes import ball, box, joined, moved, segment_lengths, sheet, signed_distances


@pytest.mark.parametrize("hair", [HAIR, lawn(41, lean=0)], ids=["leaning", "head on"])
@pytest.mark.parametrize("mesh", [BALL, STRAP, sheet(0.02)], ids=["ball", "strap", "open sheet"])
@pytest.mark.parametrize("threshold", [0.0005, 0.002])
def test_whole_segments_clear_the_collider_and_keep_their_lengths(hair, mesh, threshold):
    dodge = sinew.Dodge(hair, sinew.Collider(mesh), threshold=threshold)
    points = dodge.apply(hair.points)
    before, after = clearances(hair.points, mesh), clearances(points, mesh)
    assert np.sum(before < threshold) > 100 and len(dodge.uncleared) == 0
    assert 0.98 * threshold < after.min() < 1.02 * threshold
    assert segment_lengths(points, PER_HAIR) == pytest.approx(0.005, rel=1e-4)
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
    assert len(dodge.uncleared) == len(HAIR.counts)


def test_hair_rooted_in_the_collider_is_left_to_come_out():
    dodge = sinew.Dodge(HAIR, box((-1, -0.003, -1), (1, 0.002, 1)))
    assert np.abs(dodge.apply(HAIR.points) - HAIR.points).max() < 1e-3
    assert len(dodge.uncleared) == len(HAIR.counts)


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


def test_curves_inside_a_closed_collider_are_listed_and_come_out_if_they_can():
    for radius, can_leave in (0.03, True), (0.3, False):
        mesh = ball(radius)
        dodge, heights = sinew.Dodge(HAIR, mesh), signed_distances(HAIR.points[::PER_HAIR], mesh)
        points = dodge.apply(HAIR.points)
        assert (
            np.isin(np.flatnonzero(heights < 0.0019), dodge.uncleared).all() and heights[dodge.uncleared].max() < 0.002
        )
        if can_leave:
            assert signed_distances(points[PER_HAIR - 1 :: PER_HAIR], mesh).min() > 0.0019
        else:
            assert np.array_equal(points, HAIR.points)


def test_an_open_collider_has_an_inside_only_if_it_is_given_one():
    assert len(dodge_of(sheet(0.005)).uncleared) == 0 and dodged(sheet(0.005))[:, 1].max() < 0.00301
    dodge = sinew.Dodge(HAIR, sinew.Collider(sheet(0.005), inner_fatness=0.01))
    assert np.array_equal(dodge.apply(HAIR.points), HAIR.points) and len(dodge.uncleared) == len(HAIR.counts)


def dodge_of(mesh, hair=HAIR, **params):
    dodge = sinew.Dodge(hair, mesh, **params)
    dodge.apply(hair.points)
    return dodge


def test_odd_curves_are_cleared_and_reversed_ones_keep_their_roots():
    heights = [[0], [0, 0.04], np.linspace(0, 0.04, 1000), [0, 0, 0.01, 0.01, 0.03, 0.03], np.linspace(0.04, 0, 9)]
    lines = [np.outer(along, [0.1, 1, 0]) for along in heights]
    hair = sinew.Geometry.curves(np.vstack(lines), [len(line) for line in lines])
    found = np.split(dodged(sheet(0.02), hair, skin=sheet()), np.cumsum(hair.counts)[:-1])
    for before, after in zip(lines, found, strict=True):
        assert after[:, 1].max() < 0.01802 and not after[before[:, 1].argmin()].any()
        assert segment_lengths(after, len(after)) == pytest.approx(segment_lengths(before, len(before)), rel=1e-3)


def test_any_precision_stride_place_and_range_give_the_same():
    expected, dodge = dodged(BALL), sinew.Dodge(HAIR, BALL)
    assert np.abs(dodge.apply(HAIR.points + 1e4, collider=BALL.points + 1e4) - 1e4 - expected).max() < 1e-4
    wide = np.full((len(expected), 4), 7, np.float32)
    dodge.apply(np.c_[HAIR.points, HAIR.points][:, :3], out=wide[:, :3])
    assert np.abs(wide[:, :3] - expected).max() < 1e-8 and np.all(wide[:, 3] == 7)
    part = slice(701 * PER_HAIR, 900 * PER_HAIR)
    assert np.array_equal(dodge.apply(HAIR.points[part], curves=range(701, 900)), expected[part])


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e20])
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_a_bad_point_is_named_and_nothing_is_written(bad, precision):
    for at in 0, 5000, len(HAIR.points) - 1:
        points, out = HAIR.points.astype(precision), np.zeros_like(HAIR.points)
        points[at, 1] = bad
        with pytest.raises(sinew.Error, match=rf"points\[{at}\]"):
            sinew.Dodge(HAIR, BALL).apply(points, out=out)
        assert not out.any()


def test_a_group_limits_the_curves_that_move():
    chosen = np.arange(len(HAIR.counts)) % 2
    assert np.array_equal(
        shifts(dodged(BALL, labelled(odd=chosen), group="odd")), shifts(dodged(BALL)) * chosen[:, None]
    )


def test_a_dead_zone_attribute_counts_where_it_is_above_zero():
    zones = np.resize([0, 3, 1], len(HAIR.counts))
    still = np.sum(
        shifts(dodged(sheet(0.02), labelled(zone=zones), dead_zone=2, dead_zone_attribute="zone")) == 0, axis=1
    )
    assert np.array_equal(still, np.where(zones > 0, zones, 2))


LEFT, RIGHT = ball(0.012, (-0.03, 0.028, 0)), ball(0.012, (0.035, 0.028, 0))
PAIR = joined(hand_left=LEFT, hand_right=RIGHT)
PAIR.prim_attrs["material"] = np.repeat(["felt", "steel"], len(LEFT.counts))


def test_patterns_choose_the_sections_that_collide_and_those_that_repel():
    assert np.abs(dodged(PAIR, collision_match="hand_l.*") - dodged(LEFT)).max() < 1e-5
    assert (
        np.abs(dodged(PAIR, collider_attribute="material", collision_match="iron|steel") - dodged(RIGHT)).max() < 1e-5
    )
    soft = {"repulsion": 0.8, "falloff": 0.005}
    found = dodged(PAIR, collision_match=".*left", repulsion_match=".*right", **soft)
    expected = dodged(LEFT) + dodged(RIGHT, collision_match="", **soft) - HAIR.points
    assert np.abs(found - expected).max() < 1e-5 < 1e-3 < shifts(found - dodged(LEFT) + HAIR.points).max()


def test_refinement_rounds_a_coarse_ball_and_leaves_flat_faces_and_corners():
    coarse, centre = ball(0.02, (0, 0.028, 0), rings=5), np.array([0, 0.028, 0])

    def refined(mesh, levels, scale=1):
        dodge = sinew.Dodge(HAIR, mesh, refinement=levels, debug_output=True)
        points = dodge.apply(HAIR.points, collider=(mesh.points - centre) * scale + centre)
        return points, dodge.geometry("collision")

    for scale in 1, 0.8:
        dents = []
        for levels in 0, 1, 3:
            points, surface = refined(coarse, levels, scale)
            middles = surface.points[surface.indices.reshape(-1, 3)].mean(1) - centre
            dents.append(np.median(0.02 * scale - np.linalg.norm(middles, axis=1)))
            assert 0.00199 < clearances(points, surface).min() < 0.00202
        assert dents[0] > 2.5 * dents[1] > 5 * abs(dents[2])
    assert len(refined(STRAP, 6)[1].counts) == 12 and len(refined(coarse, 6)[1].counts) < 4**4 * len(coarse.counts)


def test_tangents_say_which_way_hair_is_pressed():
    upright = lawn(10, lean=0)
    combed, params = (
        labelled(upright, comb=np.tile([0, 0, -1.0], (100, 1))),
        {"direction": "tangent_attribute", "tangent_attribute": "comb"},
    )
    dodge = sinew.Dodge(combed, sheet(0.02), **params)
    for tangents, side in (None, [0, -1]), (np.tile([3.0, 1, 4], (100, 1)), [0.6, 0.8]):
        points = dodge.apply(upright.points, tangents=tangents)
        level = (points - upright.points)[PER_HAIR - 1 :: PER_HAIR, ::2]
        assert (
            np.abs(level / np.linalg.norm(level, axis=1, keepdims=True) - side).max() < 1e-3
            and points[:, 1].max() < 0.01801
        )


def test_repulsion_turns_hair_before_it_touches_and_only_within_the_falloff():
    roof = sheet(0.043)
    assert np.array_equal(dodged(roof, falloff=0.03), HAIR.points)
    assert np.array_equal(dodged(roof, repulsion=1, falloff=0.001), HAIR.points)
    gaps = [
        clearances(dodged(roof, repulsion=strength, falloff=falloff), roof).min()
        for strength, falloff in ((0.4, 0.02), (1, 0.02), (1, 0.04))
    ]
    assert clearances(HAIR.points, roof).min() < gaps[0] < gaps[1] < gaps[2]


def test_proximity_turns_whole_curves_by_the_distance_of_their_roots():
    def heights(outer, inner):
        return dodged(sheet(0.05), proximity_outer=outer, proximity_inner=inner)[:, 1].max()

    assert (
        HAIR.points[:, 1].max() == heights(0.049, 0) > heights(0.08, 0) > heights(0.08, 0.02) > heights(0.08, 0.06) == 0
    )


def test_lead_in_spreads_a_bend_towards_the_root():
    results = [dodged(sheet(0.02), lead_in=share) for share in (0, 0.2, 0.5)]
    sharpest = [joint_angles(points).max() for points in results]
    assert sharpest[0] > 40 > sharpest[1] > sharpest[2] and sharpest[2] < 20
    assert not shifts(results[0])[:, :3].any() and shifts(results[2])[:, 1].all()


def test_substeps_make_hair_just_touch_and_the_iteration_limit_stops_it_short():
    whole, fine = (
        dodged(
            BALL,
            substeps=count,
            step_angle=25,
            lead_in=0,
            direction="tangent_attribute",
            hair=labelled(tangent=np.tile([1.0, 0, 0], (1600, 1))),
        )
        for count in (0, 10)
    )
    touched = shifts(fine).any(1)
    assert np.median(clearances(fine, BALL)[touched]) < 0.00202 < 0.0022 < np.median(clearances(whole, BALL)[touched])
    assert len(dodge_of(sheet(0.02), step_angle=0.5, iteration_limit=10).uncleared) == len(HAIR.counts)
    assert len(dodge_of(sheet(0.02), step_angle=0.5, iteration_limit=200).uncleared) == 0


@pytest.mark.parametrize(
    ("step", "restoring", "side"),
    [({"step_shrink": 0.1}, "decompression", -1), ({"step_distance": 0.001}, "retraction", 1)],
)
def test_steps_that_shrink_or_shift_change_lengths_unless_those_are_restored(step, restoring, side):
    changes = []
    for share in 0, 0.5, 1:
        points = dodged(BALL, lead_in=0, **step, **{restoring: share})
        assert clearances(points, BALL).min() > 0.00198
        changes.append((side * (segment_lengths(points, PER_HAIR) / 0.005 - 1)).max())
    assert changes[0] > changes[1] > 0.02 and changes[2] < 1e-4
    assert np.abs(points - dodged(BALL, lead_in=0)).max() > 1e-4


def test_skin_avoidance_sets_how_far_hair_may_sink():
    pressed = [dodged(RAMP, FLAT_HAIR, skin=sheet(), skin_avoidance=share)[:, 1].min() for share in (0, 0.7, 1)]
    assert pressed[0] < -0.003 < pressed[1] < -0.001 and pressed[2] == 0


#: A roof that goes on down through the floor.
RAMP = sinew.Geometry.mesh([[0.04, 0.02, -1], [0.08, -0.02, -1], [0.09, -0.02, 1], [0.05, 0.02, 1]], [4], range(4))


def test_skin_affinity_sends_hair_under_a_ball_and_not_over_it():
    hair, obstacle = lawn(60, lean=1), ball(0.006, (0.02, 0.018, 0))
    rises = [(dodged(obstacle, hair, skin=sheet(), skin_affinity=share) - hair.points)[:, 1] for share in (0, 1)]
    over = [np.sum(rise.reshape(-1, PER_HAIR).sum(1) > 0.002) for rise in rises]
    assert over[0] > 10 and over[1] < 0.2 * over[0]


VARIED = {
    "threshold": (0.001, {}),
    "projection": (0.4, {}),
    "repulsion": (0.3, {"repulsion": 0.5}),
    "falloff": (0.005, {"repulsion": 0.5}),
    "lead_in": (0.3, {}),
    "step_angle": (5, {"substeps": 0, "step_shrink": 0.1}),
    "step_distance": (0.0005, {"step_distance": 0.001}),
    "step_shrink": (0.05, {"step_shrink": 0.1, "decompression": 0}),
    "decompression": (0.4, {"step_shrink": 0.1, "decompression": 0.5}),
    "retraction": (0.4, {"step_distance": 0.001, "retraction": 0.5}),
    "proximity_outer": (0.01, {"proximity_outer": 0.03}),
    "proximity_inner": (0.004, {"proximity_outer": 0.03, "proximity_inner": 0.005}),
    "skin_avoidance": (0.2, {"skin_avoidance": 0.7, "proximity_outer": 0.03, "proximity_inner": 0.03}),
    "skin_affinity": (0.4, {"skin_affinity": 0.5}),
    "response": (0.3, {"temporal": True}),
    "compensation": (0.4, {"temporal": True, "compensation": 0.5}),
    "dead_zone": (1, {"dead_zone": 2}),
}


def test_every_variation_has_a_case():
    assert {param.name for param in sinew.parameters("dodge") if param.name.endswith("_variation")} == {
        f"{name}_variation" for name in VARIED
    }


@pytest.mark.parametrize("name", VARIED)
def test_a_variation_makes_equal_curves_differ(name):
    twins = sinew.Geometry.curves(
        np.tile(np.outer(np.linspace(0, 0.04, PER_HAIR), [0.2, 1, 0.1]), (20, 1)), [PER_HAIR] * 20
    )

    def spread(**params):
        dodge = sinew.Dodge(twins, BALL, skin=sheet(), **VARIED[name][1], **params)
        dodge.apply(twins.points + np.array([0.002, 0, 0]), 1)
        return np.ptp(
            dodge.apply(twins.points, 2, collider=BALL.points + np.array([0, 0.003, 0.005])).reshape(20, -1), axis=0
        ).max()

    assert spread() == 0 and spread(**{f"{name}_variation": VARIED[name][0]}) > 1e-5


def test_variations_go_by_the_seed_and_a_curves_identity():
    roof, varied = sheet(0.02), {"threshold_variation": 0.001, "lead_in": 0}
    expected = dodged(roof, **varied)
    gaps = clearances(expected, roof)
    assert np.abs(np.sort(gaps) - np.linspace(0.001, 0.003, len(gaps))).max() < 1e-4
    assert abs(np.corrcoef(gaps, clearances(dodged(roof, seed=1, **varied), roof))[0, 1]) < 0.1
    order = np.random.default_rng(0).permutation(len(gaps))
    shuffled = moved(HAIR, HAIR.points.reshape(-1, PER_HAIR, 3)[order].reshape(-1, 3))
    for name, params in ("id", {}), ("strand", {"id_attribute": "strand"}):
        found = dodged(roof, labelled(shuffled, **{name: order}), **varied, **params)
        assert np.array_equal(found.reshape(-1, PER_HAIR, 3), expected.reshape(-1, PER_HAIR, 3)[order])
    with sinew.Context(threads=3, max_vector_bits=256):
        dodge = sinew.Dodge(HAIR, roof, **varied)
    assert np.array_equal(dodge.apply(HAIR.points[900:], frame=7, curves=range(100, len(gaps))), expected[900:])


def test_debug_output_shows_what_moved_and_the_surfaces():
    dodge = sinew.Dodge(HAIR, PAIR, collision_match=".*left", repulsion=0.5, debug_output=True)
    points, lines = dodge.apply(HAIR.points), dodge.geometry("deflections")
    changed = np.flatnonzero(shifts(points))
    assert np.array_equal(lines.points, np.stack([HAIR.points[changed], points[changed]], 1).reshape(-1, 3))
    assert np.array_equal(lines.prim_attrs["curve"], changed // PER_HAIR) and not lines.prim_attrs["uncleared"].any()
    assert distances(RIGHT.points, dodge.geometry("collision")).min() > 0.03
    assert distances(RIGHT.points, dodge.geometry("repulsion")).max() < 1e-9
    with pytest.raises(sinew.Error, match="'debug_output' is off"):
        dodge_of(BALL).geometry("deflections")


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"collision_match": "hand_("}, r"'collision_match' is 'hand_\(', which is not a regular expression"),
        ({"repulsion_match": "a)(b"}, "'repulsion_match' is .* not a regular expression"),
        ({"collision_match": "hand"}, "matches no whole 'name' of the collider, such as 'hand_left'"),
        ({"collider_attribute": "materal"}, "no text attribute 'materal'.*material"),
        ({"group": "fringe"}, "group.*no attribute 'fringe'"),
        ({"dead_zone_attribute": "zone"}, "no attribute 'zone'"),
        ({"id_attribute": "strand"}, "no attribute 'strand'"),
        ({"direction": "tangent_attribute"}, "no attribute 'tangent'"),
        ({"proximity_inner": 0.01}, "must not be above 'proximity_outer'"),
    ],
)
def test_bad_input_names_its_cause(params, message):
    with pytest.raises(sinew.Error, match=message):
        sinew.Dodge(HAIR, PAIR, **params)


@pytest.mark.parametrize("seed", range(24))
def test_what_is_not_listed_as_uncleared_is_clear_in_any_tangle(seed):
    random = np.random.default_rng(seed)
    soup = sinew.Geometry.mesh(random.uniform(0, 0.05, (60, 3)), [3] * 25, random.random((25, 60)).argsort()[:, :3])
    hair = moved(lawn(15), random.normal(0, 0.004, (225, PER_HAIR, 3)).cumsum(1).reshape(-1, 3) + 0.025)
    hair.points[:] += np.repeat(random.uniform(-0.02, 0.02, (225, 3)), PER_HAIR, axis=0)
    options = {
        "temporal": True,
        "projection": 0,
        "lead_in": 1,
        "repulsion": 1,
        "step_distance": 0.001,
        "step_shrink": 0.2,
    }
    options |= {"substeps": 0, "dead_zone": 3, "skin_affinity": 0.7, "proximity_outer": 0.01, "compensation": 0.3}
    dodge = sinew.Dodge(
        hair, soup, skin=sheet(-0.5), **{name: value for name, value in options.items() if random.random() < 0.3}
    )
    for frame in range(3):
        pose = soup.points + random.normal(0, 0.001, (60, 3))
        points = dodge.apply(hair.points, frame, collider=pose)
        gaps = np.delete(clearances(points, moved(soup, pose)), dodge.uncleared)
        assert len(gaps) > 30 and gaps.min() > 0.0019
        assert segment_lengths(points, PER_HAIR) == pytest.approx(segment_lengths(hair.points, PER_HAIR), rel=1e-3)


def test_an_empty_groom_and_a_collapsed_collider_give_finite_answers():
    assert dodged(BALL, sinew.Geometry.curves([], []), skin=sheet()).shape == (0, 3)
    points = sinew.Dodge(HAIR, BALL, refinement=1).apply(HAIR.points, collider=0 * BALL.points + [0, 0.02, 0])
    assert np.linalg.norm(points - [0, 0.02, 0], axis=1).min() > 0.0019


@pytest.mark.parametrize("fixed", [{}, {"refinement": 2}, {"repulsion_match": ""}])
def test_parameters_that_are_set_act_as_those_that_it_is_made_with(fixed):
    dodge = sinew.Dodge(HAIR, BALL, **fixed)
    for values in {"threshold": 0.0005, "repulsion": 0.5}, {"threshold": 0.004, "repulsion": 0}, {"repulsion": 1}:
        dodge.set(**values)
        expected = sinew.Dodge(HAIR, BALL, **fixed, **{"threshold": 0.004} | values).apply(HAIR.points)
        assert np.array_equal(dodge.apply(HAIR.points), expected)
    for refused in {"dead_zone": 2}, {"proximity_inner": 1}:
        with pytest.raises(sinew.Error, match=next(iter(refused))):
            dodge.set(threshold=0.01, **refused)
    assert np.array_equal(dodge.apply(HAIR.points), expected)
