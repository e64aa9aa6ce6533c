"""Muscles' material, fibres and flex."""

import numpy as np
import pytest

import sinew
from demo.limb import tube
from rigs import COARSE, SIDEWAYS, WEIGHTLESS, Sling, flexed, painted
from shapes import ball, box, joined, moved, part_volumes, piece_count, rod, run, spindle, tet_volumes


def stretch(points):
    """Of the middle of a rod 0.2 long."""
    rings = points.reshape(21, -1, 3).mean(1)
    return np.linalg.norm(rings[6] - rings[14]) / 0.08


@pytest.mark.parametrize(
    ("tension", "fibres", "shear"), [(1, 2.4e4, 8e3), (0.3, 2.4e4, 8e3), (1, 8e3, 8e3), (1, 2.4e4, 4e3)]
)
def test_a_free_muscle_shortens_as_theory_says(tension, fibres, shear):
    points = flexed(rod(0.2, 0.015), muscletension=tension, fiberstiffness=fibres, shape_stiffness=shear).points
    assert stretch(points) == pytest.approx((1 + tension * fibres / shear) ** (-1 / 3), rel=0.04)


@pytest.mark.parametrize("flex_volume", [1, 0.8, 1.3])
@pytest.mark.parametrize("mesh", [spindle(), rod(0.2, 0.015)], ids=["spindle", "rod"])
def test_a_free_muscle_on_defaults_shortens_by_a_fifth_and_bulges_to_its_flex_volume(mesh, flex_volume):
    muscle = sinew.muscle_solidify(mesh, muscletension=1, flex_volume=flex_volume)
    run(sinew.Simulation([muscle], gravity=WEIGHTLESS), 24)
    width, length, _ = np.ptp(muscle.points, axis=0) / np.ptp(mesh.points, axis=0)
    assert length < 0.8 * flex_volume ** (1 / 3) and width > 1.15 * flex_volume ** (1 / 3)
    assert part_volumes(mesh, muscle.points) == pytest.approx(flex_volume * part_volumes(mesh, mesh.points), rel=0.01)


def test_flex_volume_follows_tension():
    mesh = spindle()
    volumes = [
        part_volumes(mesh, flexed(mesh, muscletension=tension, flex_volume=1.4).points)[0] for tension in (0, 0.5)
    ]
    assert volumes[1] / volumes[0] == pytest.approx(1.2, rel=0.01)


@pytest.mark.parametrize("tension", [0, 0.5, 1])
def test_fibervolumescale_multiplies_volume_stiffness_under_tension(tension):
    def sling(**params):
        return Sling(gravity=SIDEWAYS, muscletension=tension, auto_flex=0, **params).settled().muscles

    def unevenness(muscles):
        return np.std(muscles.geometry("strain").prim_attrs["volume_ratio"].reshape(-1, 5).mean(1))

    scaled, stiffer = sling(fibervolumescale=5), sling(volume_stiffness=8e4 + (8e4 + 8e3 / 3) * 4 * tension)
    assert unevenness(scaled) == pytest.approx(unevenness(stiffer), rel=0.05)
    assert tension == 0 or unevenness(scaled) < 0.7 * unevenness(sling())


def test_tendon_is_found_where_a_muscle_narrows_and_can_be_painted():
    solid = sinew.muscle_solidify(spindle(), **COARSE).solid
    heights = np.abs(solid.points[solid.indices[::4], 1])
    tendon = solid.prim_attrs["tendon"]
    assert tendon[heights < 0.03].max() == 0 and tendon[heights > 0.05].max() > 0.1

    mesh = painted(rod(0.2, 0.015), tendon=lambda x, y, z: y > 0)
    lengths = np.diff(flexed(mesh, muscletension=1).points.reshape(21, -1, 3).mean(1)[[3, 7, 13, 17], 1]) / -0.04
    assert lengths[[0, 2]] == pytest.approx([1, 0.63], abs=0.03)
    assert stretch(flexed(rod(0.2, 0.015), muscletension=1, tendon=0.5).points) == pytest.approx(
        1.75 ** (-1 / 3), rel=0.03
    )


def test_fibres_follow_a_curved_muscle():
    straight = rod(0.2, 0.012)
    x, y, z = straight.points.T
    arc = moved(straight, np.column_stack([(0.07 + x) * np.cos(y / 0.07), (0.07 + x) * np.sin(y / 0.07), z]))
    before, after = (
        np.linalg.norm(np.diff(points.reshape(21, -1, 3).mean(1), axis=0), axis=1)
        for points in (arc.points, flexed(arc, muscletension=1).points)
    )
    assert (after / before)[3:-3] == pytest.approx(0.63, abs=0.08)


@pytest.mark.parametrize("half_width", [0.04, 0.09])
def test_fibres_spread_over_a_fan_and_its_whole_edge_is_attached(half_width):
    heights, angles = np.linspace(0, -0.12, 31)[:, None], np.linspace(0, 2 * np.pi, 48, endpoint=False)
    widths = 0.006 - heights / 0.12 * half_width
    fan = tube(np.stack(np.broadcast_arrays(widths * np.cos(angles), heights, 0.008 * np.sin(angles)), axis=-1))
    bones = joined(point=ball(0.01, (0, 0.01, 0)), edge=box((-0.12, -0.13, -0.01), (0.12, -0.12, 0.01)))
    muscle = sinew.muscle_solidify(fan, on=[sinew.Collider(bones)], **COARSE)
    assert set(muscle.geometry("ends").prim_attrs["holder"]) == {"point", "edge"}

    lines = muscle.geometry("fibres").points.reshape(-1, 2, 3)
    lines = lines[np.abs(lines[:, :, 1].mean(1) + 0.05) < 0.02]
    along, rays = lines[:, 1] - lines[:, 0], lines.mean(1) - [0, 0.006 * 0.12 / half_width, 0]
    cosines = np.sum(along * rays, 1) / np.linalg.norm(along, axis=1) / np.linalg.norm(rays, axis=1)
    assert np.degrees(np.arccos(np.abs(cosines))).mean() < 8

    attachments = muscle.geometry("attachments")
    held = attachments.points[::2][attachments.prim_attrs["kind"] == "end"]
    across = np.unique(held[held[:, 1] < -0.1, 0])
    assert np.diff(across).max() < 0.013 and np.ptp(across) > 1.8 * half_width


def test_a_given_fibre_direction_wins():
    mesh = rod(0.2, 0.02)
    mesh.point_attrs["materialW"] = np.tile([2, 0, 0], (len(mesh.points), 1))
    x, y, z = np.ptp(flexed(mesh, muscletension=1, tendon=0).points, axis=0) / np.ptp(mesh.points, axis=0)
    assert [x, y, z] == pytest.approx([0.63, 1.26, 1.26], abs=0.04)


def test_tension_applies_per_part_and_can_be_keyed():
    mesh = joined(left=spindle(centre=(-0.1, 0, 0)), right=spindle(centre=(0.1, 0, 0)))
    muscles = sinew.muscle_solidify(mesh, **COARSE, muscletension={"left": 1})
    simulation = sinew.Simulation([muscles], gravity=WEIGHTLESS)

    def lengths():
        run(simulation, 24)
        return np.ptp(muscles.points.reshape(2, -1, 3)[:, :, 1], axis=1) / 0.16

    left, right = lengths()
    assert left < 0.85 and right == pytest.approx(1, abs=1e-3)
    muscles.set(muscletension={"right": 1})
    assert lengths() == pytest.approx([left, left], abs=0.02)
    muscles.set(muscletension=0)
    assert lengths() == pytest.approx([1, 1], abs=0.01)


@pytest.mark.parametrize(
    ("attributes", "names"),
    [({}, ["0", "1"]), ({"name": ["a", "b"]}, ["a", "b"]), ({"name": ["a", "b"], "muscle_id": [7, 7]}, ["7"])],
)
def test_overlapping_surfaces_are_one_muscle_if_they_share_an_id(attributes, names):
    mesh = joined(a=spindle(), b=spindle(centre=(0.01, 0, 0)))
    mesh.prim_attrs = {name: np.repeat(values, len(mesh.counts) // 2) for name, values in attributes.items()}
    muscles = sinew.muscle_solidify(mesh, **COARSE)
    solid = muscles.solid
    assert list(dict.fromkeys(solid.prim_attrs["muscle_id"])) == names
    assert piece_count(solid) == len(names)
    assert [line for line in muscles.report if "unattached" in line] == [
        f"muscle '{name}' is unattached: neither end is on a bone" for name in names
    ]
    filled, each = np.sum(tet_volumes(solid) * solid.prim_attrs["fill"]), part_volumes(spindle(), spindle().points)[0]
    assert filled / each == pytest.approx(2 if len(names) == 2 else 1.42, rel=0.04)


def test_ends_hold_their_bones_and_a_slack_muscle_bulges_instead_of_buckling():
    rest, now = Sling(gravity=(1, 0, 0)).shift("upper", (0, -0.03, 0)).rings()
    assert np.abs(now[0] - rest[0] + [0, 0.03, 0]).max() < 1e-5
    assert np.abs(now[-1] - rest[-1]).max() < 1e-5
    assert np.ptp(now[16, :, 2]) > 1.08 * np.ptp(rest[16, :, 2])
    assert Sling(gravity=(1, 0, 0), auto_flex=0).shift("upper", (0, -0.03, 0)).belly()[0] > 3 * now[16, :, 0].mean()


def tensions(sling):
    fibres = sling.muscles.geometry("fibres").prim_attrs
    return dict(zip(fibres["muscle_id"], fibres["tension"], strict=True))


@pytest.mark.parametrize(("params", "expected"), [({}, 0.5), ({"auto_flex": 0.5}, 0.25), ({"muscletension": 0.8}, 0.8)])
def test_a_flex_line_tenses_its_muscle_as_it_shortens(params, expected):
    sling = Sling(flex_shortening=0.2, **params)
    length = np.linalg.norm(np.subtract(*sling.muscles.geometry("flex_lines").points))
    assert tensions(sling.shift("upper", (0, -0.1 * length, 0))) == {"muscle": pytest.approx(expected, abs=0.005)}


@pytest.mark.parametrize(("name", "driven"), [("far", ["far"]), ("*", ["near", "far"]), (None, ["near"])])
def test_a_given_flex_line_drives_the_muscles_that_it_names_or_the_nearest(name, driven):
    line = sinew.Geometry.curves([[0.1, 0.088, 0], [0.01, -0.088, 0]], [2])
    line.prim_attrs = {"name": [name]} if name else {}
    mesh = joined(near=spindle(), far=spindle(centre=(-0.1, 0, 0)))
    sling = Sling(mesh, bones={"lever": ball(0.01, (0.1, 0.098, 0))}, flex_lines=line, flex_shortening=0.1)
    found = tensions(sling.shift("lever", (0, -0.05, 0)))
    assert found == {muscle: pytest.approx(float(muscle in driven), abs=1e-6) for muscle in ("near", "far")}
    assert np.ptp(sling.muscles.points[: len(mesh.points) // 2, 2]) > 0.036 * 1.03 or "near" not in driven


def test_tendon_is_stiffer_than_the_belly_by_its_stiffening():
    sags = [
        Sling(gravity=SIDEWAYS, **params).settled().belly()[0]
        for params in ({"tendon": 1, "tendon_stiffening": 5}, {"tendon": 0, "shape_stiffness": 4e4})
    ]
    assert sags[0] == pytest.approx(sags[1], rel=0.01)


@pytest.mark.parametrize(
    ("name", "firmer"),
    [("shape_stiffness", 4e4), ("volume_stiffness", 1e6), ("density", 300), ("muscletension", 1)],
)
def test_firmer_or_lighter_muscle_sags_less(name, firmer):
    sag, less = (Sling(gravity=SIDEWAYS, **params).settled().belly()[0] for params in ({}, {name: firmer}))
    assert 0 < less < 0.95 * sag
