"""The four attachments of muscles, and their collisions."""

import numpy as np
import pytest

import sinew
from rigs import COARSE, SIDEWAYS, WEIGHTLESS, Sling, holders, painted, ringing
from shapes import ball, box, joined, moved, rod, run, signed_distances, spindle

UP = (0, 9.81, 0)


def drop(**params):
    sling = Sling(gravity=UP, bone_mask=0, bone_collision=False, shape_stiffness=1e5, **params).settled()
    rest, now = sling.rings()
    return np.mean((now - rest)[[0, -1], :, 1])


def test_ends_are_firm_and_can_be_springs():
    assert drop() == pytest.approx(0, abs=1e-9)
    assert drop(end_stiffness=1e3) == pytest.approx(2 * drop(end_stiffness=2e3), rel=0.15)
    assert drop(end_stiffness=1e3) > 0.001


def test_a_painted_end_mask_says_where_a_muscle_is_held():
    mesh = painted(joined(muscle=spindle()), end_mask=lambda x, y, z: (y > 0.06) | (np.abs(y) < 0.01) & (x > 0.012))
    sling = Sling(mesh, bones={"side": ball(0.01, (0.028, 0, 0))}, gravity=(0, 0, 9.81)).settled()
    assert holders(sling.muscles, "end") == {("muscle", "upper"), ("muscle", "side")}
    rest, now = sling.rings()
    assert np.abs(now - rest)[16, 0].max() < 1e-6 and (now - rest)[-1, :, 2].min() > 0.0005


@pytest.mark.parametrize(
    ("params", "ends"),
    [
        ({}, ["lower", "upper"]),
        ({"end_exclude": "upper"}, ["beside", "lower"]),
        ({"end_include": ["b*", "l?wer"]}, ["beside", "lower"]),
        ({"end_include": {"muscle": ["upper"]}}, ["", "upper"]),
        ({"end_exclude": "upper", "end_reach": 0.001}, ["", "lower"]),
        ({"end_exclude": "muscle"}, ["", ""]),
        ({"end_mask": 0}, ["", ""]),
    ],
)
def test_each_end_takes_a_bone_that_it_may_and_is_reported(params, ends):
    muscles = Sling(bones={"beside": ball(0.006, (0.022, 0.08, 0))}, **params).muscles
    assert sorted(muscles.geometry("ends").prim_attrs["holder"]) == ends
    assert all(name in muscles.report[0] for name in ends)
    assert ("unattached" in muscles.report[0]) == (ends == ["", ""])


def beside_bone(gravity=SIDEWAYS, mesh=None, **params):
    """A spindle 3 mm from a plate on the side that gravity pulls it away from."""
    return Sling(mesh, gravity, {"plate": box((-0.03, -0.05, -0.06), (-0.021, 0.05, 0.06))}, **params)


@pytest.mark.parametrize(
    "params",
    [
        {"bone_stiffness": 0},
        {"bone_mask": 0},
        {"bone_reach": 0.001},
        {"bone_exclude": "plate"},
        {"bone_include": ["upper"]},
        {"bone_exclude": "muscle"},
    ],
)
def test_a_muscle_is_held_to_a_bone_unless_told_not_to(params):
    assert beside_bone(**params).settled().belly()[0] > 2 * beside_bone().settled().belly()[0] > 0


def test_the_hold_on_a_bone_is_a_spring_that_a_mask_scales():
    lift, stiff, masked = (
        beside_bone(**params).settled().belly()[0]
        for params in ({}, {"bone_stiffness": 8e3}, {"bone_stiffness": 8e3, "bone_mask": 0.5})
    )
    assert stiff < 0.7 * lift and masked == pytest.approx(lift, rel=1e-3)


def test_a_muscle_slides_on_a_bone_as_far_and_as_fast_as_it_may():
    def slid(**params):
        sling = beside_bone((0, 0, 9.81), **params)
        run(sling.simulation, 24)
        rest, now = sling.rings()
        return (now - rest)[16, 12, 2]

    free = slid()
    assert slid(slide_rate=0) < 0.5 * free
    assert slid(slide_distance=0.0003) < min(0.0006, 0.5 * free)


def pair(gap=0.001):
    """A slung spindle, and a loose one beside it."""
    return joined(held=spindle(), loose=spindle(0.08, 0.012, (0.03 + gap, 0, 0)))


def paired(mesh=None, gravity=SIDEWAYS, **params):
    return Sling(mesh or pair(), gravity, **{"end_exclude": "loose", "glue_mask": 0, "shape_stiffness": 1e5, **params})


def parting(frames=12, **params):
    sling = paired(**params)
    run(sling.simulation, frames)
    return np.linalg.norm(np.subtract(*sling.rings(1))[16, 12] - np.subtract(*sling.rings(0))[16, 0])


def test_muscles_are_tied_by_springs_that_a_mask_scales():
    assert holders(paired().muscles, "muscle") == {("held", "loose")}
    assert 0.0003 < parting() < 0.01
    assert parting(muscle_stiffness=4e3) == pytest.approx(parting() / 2, rel=0.15)
    assert parting(muscle_stiffness=4e3, muscle_mask={"held": 0.5}) == pytest.approx(parting(), rel=1e-3)


@pytest.mark.parametrize(
    "params",
    [
        {"muscle_reach": 0.0002},
        {"muscle_mask": {"held": 0}},
        {"muscle_exclude": "loose"},
        {"muscle_include": {"loose": "loose"}},
    ],
)
def test_a_muscle_that_is_not_tied_falls(params):
    assert parting(**params) > 1


@pytest.mark.parametrize(("gap", "reach"), [(0.001, -1), (0.015, 0.02)])
@pytest.mark.parametrize("gravity", [SIDEWAYS, UP])
def test_glue_is_firm_and_does_not_slide(gravity, gap, reach):
    glued = {"mesh": pair(gap), "gravity": gravity, "muscle_mask": 0, "glue_mask": {"loose": 1}, "glue_reach": reach}
    assert parting(**glued) < (0.0001 if reach < 0 else 0.001)
    assert holders(paired(**glued).muscles, "glue") <= {("held", "loose"), ("loose", "held")}
    assert parting(**glued, glue_stiffness=500) > 0.001
    assert parting(**glued, glue_exclude="held") > 1
    assert parting(**glued, glue_include={"loose": "loose"}) > 1
    assert parting(**glued | {"glue_reach": 0.2 * gap}) > 1


def test_a_head_that_stops_short_of_a_bone_is_glued_to_its_muscle():
    head = spindle(0.1, 0.01, (0, 0.03, 0))
    head = moved(head, head.points + np.outer(0.08 - head.points[:, 1], [0.17, 0, 0]))
    sling = Sling(joined(main=spindle(), head=head))
    assert any(line.startswith("muscle 'head'") and "main" in line and "upper" in line for line in sling.muscles.report)
    assert not holders(Sling(sling.mesh, glue_mask=0).muscles, "glue")


@pytest.mark.parametrize(
    ("name", "rig"),
    [
        ("end", lambda **params: Sling(gravity=UP, end_stiffness=1e3, shape_stiffness=1e5, **params)),
        ("bone", beside_bone),
        ("muscle", paired),
        ("glue", lambda **params: paired(muscle_mask=0, glue_mask=1, glue_stiffness=1e3, **params)),
    ],
)
def test_each_attachment_has_its_own_damping(name, rig):
    def swing(ratio):
        sling = rig(damping_ratio=0, **{f"{name}_damping_ratio": ratio})
        last = len(sling.mesh.points) // 33 // 24 - 1
        return ringing(sling.simulation, lambda: (sling.belly(last) - last * sling.belly()).sum())

    assert swing(1) < 0.5 * swing(0)


@pytest.mark.parametrize("collides", [True, False])
def test_a_bone_pushes_a_muscle_that_is_not_attached_to_it(collides):
    pusher = ball(0.02, (0.07, 0, 0))
    sling = Sling(bones={"pusher": pusher}, bone_collision=collides).shift("pusher", (-0.055, 0, 0))
    depth = -signed_distances(sling.muscles.points, pusher, pusher.points - [0.055, 0, 0]).min()
    assert depth < 0.003 if collides else depth > 0.015


@pytest.mark.parametrize("collides", [True, False])
def test_muscles_that_are_pressed_together_push_each_other_aside(collides):
    right = spindle(centre=(0.06, 0, 0))
    carrier = joined(a=ball(0.01, (0.06, 0.088, 0)), b=ball(0.01, (0.06, -0.088, 0)))
    sling = Sling(joined(left=spindle(), right=right), bones={"carrier": carrier}, self_collision=collides)
    left_points, right_points = np.split(sling.shift("carrier", (-0.037, 0, 0)).muscles.points, 2)
    depth = -signed_distances(left_points, right, right_points).min()
    assert depth < 0.002 if collides else depth > 0.012
    assert sling.belly()[0] == pytest.approx(-0.006 if collides else 0, abs=0.001)


def test_a_muscle_that_falls_on_another_stays_on_top():
    cushion = joined(cushion=box((-0.05, -0.02, -0.05), (0.05, 0, 0.05)), dropped=ball(0.015, (0, 0.03, 0)))
    floor = sinew.Collider(box((-0.1, -0.04, -0.1), (0.1, -0.02, 0.1)))
    muscles = sinew.muscle_solidify(cushion, [floor], **COARSE, end_mask=0)
    run(sinew.Simulation([muscles]), 12)
    assert muscles.points[8:, 1].min() == pytest.approx(-0.002, abs=0.002)


@pytest.mark.parametrize("overlap", [0.002, 0.008, 0.02, 0.036])
def test_muscles_that_overlap_at_rest_are_reported_and_not_thrown_apart(overlap):
    mesh = joined(left=spindle(), right=spindle(centre=(0.036 - overlap, 0, 0.0004)))
    bone = sinew.Collider(joined(shaft=rod(0.2, 0.008, (0, 0, 0.02))))
    muscles = sinew.muscle_solidify(mesh, [bone], muscle_mask=0, bone_mask=0, end_mask=0)
    run(sinew.Simulation([muscles], gravity=WEIGHTLESS), 12)
    assert np.abs(muscles.points - mesh.points).max() < 1e-5
    assert any(line.startswith("muscle 'left' overlaps") for line in muscles.report)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"end_include": "uper"}, "'end_include' names 'uper', which matches nothing; did you mean 'upper'"),
        ({"glue_exclude": "upper"}, "'glue_exclude' names 'upper', which matches nothing"),
        ({"bone_exclude": {"musle": "upper"}}, "'bone_exclude' is set for 'musle'.*did you mean 'muscle'"),
        ({"end_include": 1}, "'end_include' takes a list of names, not one number"),
        ({"flex_lines": spindle()}, "'flex_lines' must be curves"),
        ({"flex_lines": sinew.Geometry.curves([[0, 0, 0]], [1])}, "curve 0 of 'flex_lines' has no length"),
    ],
)
def test_bad_rigging_is_named(params, message):
    with pytest.raises(sinew.Error, match=message):
        Sling(**params)


@pytest.mark.parametrize("speed", [1.5, 3])
def test_a_fast_bone_does_not_pass_through_a_muscle(speed):
    pusher = ball(0.02, (0.2, 0, 0))
    sling = Sling(bones={"pusher": pusher}, element_size=0.007).shift("pusher", (-0.19, 0, 0), round(0.19 * 24 / speed))
    assert signed_distances(sling.muscles.points, pusher, pusher.points - [0.19, 0, 0]).min() > -0.005
