"""Muscle, tissue and skin on small shapes, where each control's effect can be told apart."""

import numpy as np
import pytest

import sinew
from shapes import ball, joined, moved, part_volumes, revolved, rms, rod, rotation, run, signed_distances, spindle

COARSE = {"element_size": 0.006}


def flexed(mesh, frames=24, **params):
    muscle = sinew.muscle_solidify(mesh, **COARSE, **params)
    run(sinew.Simulation([muscle], gravity=(0, 0, 0)), frames)
    return muscle.points


@pytest.mark.parametrize(("tension", "fibres"), [(1, 2.4e4), (0.3, 2.4e4), (1, 8e3)])
def test_a_free_muscle_shortens_as_theory_says_and_keeps_its_volume(tension, fibres):
    mesh = rod(0.2, 0.015)
    points = flexed(mesh, muscletension=tension, fiberstiffness=fibres, damping_ratio=0.1, frames=48)
    rings = points.reshape(21, -1, 3).mean(1)
    assert np.linalg.norm(rings[6] - rings[14]) / 0.08 == pytest.approx(
        (1 + tension * fibres / 8e3) ** (-1 / 3), rel=0.04
    )
    assert part_volumes(mesh, points) == pytest.approx(part_volumes(mesh, mesh.points), rel=0.01)


def test_fibres_follow_a_curved_muscle():
    straight = rod(0.2, 0.012)
    x, y, z = straight.points.T
    arc = moved(straight, np.column_stack([(0.07 + x) * np.cos(y / 0.07), (0.07 + x) * np.sin(y / 0.07), z]))
    before, after = (
        np.linalg.norm(np.diff(points.reshape(21, -1, 3).mean(1), axis=0), axis=1)
        for points in (arc.points, flexed(arc, muscletension=1))
    )
    assert (after / before)[3:-3] == pytest.approx(0.63, abs=0.08)


def test_tension_applies_per_part_and_can_be_keyed():
    mesh = joined(left=spindle(centre=(-0.1, 0, 0)), right=spindle(centre=(0.1, 0, 0)))
    muscles = sinew.muscle_solidify(mesh, **COARSE, muscletension={"left": 1})
    simulation = sinew.Simulation([muscles], gravity=(0, 0, 0))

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
def test_a_part_is_its_muscle_id_or_name_or_piece(attributes, names):
    mesh, messages = joined(a=spindle(), b=spindle(centre=(0.01, 0, 0))), []
    mesh.prim_attrs = {name: np.repeat(values, len(mesh.counts) // 2) for name, values in attributes.items()}
    with sinew.Context(log=messages.append):
        sinew.muscle_solidify(mesh, **COARSE)
    assert messages == [f"muscle '{name}' runs from nothing to nothing" for name in names]


def slung(closing=0.0, gravity=(0, 0, 0), **params):
    """A spindle between two bones, the upper of which comes down by `closing`. Returns it at rest and now."""
    mesh, bones = spindle(), joined(upper=ball(0.01, (0, 0.088, 0)), lower=ball(0.01, (0, -0.088, 0)))
    collider = sinew.Collider(bones)
    muscle = sinew.muscle_solidify(mesh, on=[collider], **{**COARSE, **params})
    simulation = sinew.Simulation([muscle], gravity=gravity)
    for share in np.minimum(np.arange(1, 25) / 8, 1):
        collider.move(bones.points - np.outer(bones.points[:, 1] > 0, [0, closing * share, 0]))
        run(simulation, 1)
    return mesh.points.reshape(33, -1, 3), muscle.points.reshape(33, -1, 3)


def test_ends_hold_their_bones_and_a_slack_muscle_bulges_instead_of_buckling():
    rest, now = slung(0.03, gravity=(1, 0, 0))
    assert np.abs(now[0] - rest[0] + [0, 0.03, 0]).max() < 1e-5
    assert np.abs(now[-1] - rest[-1]).max() < 1e-5
    assert np.ptp(now[16, :, 2]) > 1.08 * np.ptp(rest[16, :, 2])
    _, limp = slung(0.03, gravity=(1, 0, 0), auto_flex=0)
    assert limp[16, :, 0].mean() > 3 * now[16, :, 0].mean()


def muscle_sag(**params):
    return slung(gravity=(9.81, 0, 0), **params)[1][16, :, 0].mean()


class Limb:
    """A bone in a cylinder of flesh, lying across gravity."""

    def __init__(self, tissue=None, skin=None, gravity=(9.81, 0, 0)):
        self.bone, self.body = rod(0.2, 0.01), revolved(np.linspace(0.11, -0.11, 45), 0.04, around=48)
        self.collider = sinew.Collider(self.bone)
        self.tissue = sinew.tissue_solidify(self.body, on=[self.collider], **{"element_size": 0.01, **(tissue or {})})
        self.skin = sinew.skin_solidify(self.body, on=[self.tissue], **{"element_size": 0.008, **(skin or {})})
        self.simulation = sinew.Simulation([self.tissue, self.skin], gravity=gravity)


def tissue_sag(**params):
    limb = Limb(tissue=params)
    run(limb.simulation, 16)
    return rms(limb.tissue.points, limb.body.points)


def skin_sag(**params):
    limb = Limb(skin={"slide_stiffness": 1e4, "stretch_stiffness": 2e3, **params})
    run(limb.simulation, 24)
    return rms(limb.skin.points, limb.tissue.points)


@pytest.mark.parametrize(
    ("sag", "name", "firmer"),
    [
        (muscle_sag, "shape_stiffness", 4e4),
        (muscle_sag, "volume_stiffness", 1e6),
        (muscle_sag, "density", 300),
        (muscle_sag, "muscletension", 1),
        (tissue_sag, "shape_stiffness", 2e4),
        (tissue_sag, "volume_stiffness", 3e5),
        (tissue_sag, "density", 300),
        (skin_sag, "stretch_stiffness", 1e5),
        (skin_sag, "slide_stiffness", 1e5),
        (skin_sag, "density", 300),
        (skin_sag, "thickness", 0.0005),
    ],
)
def test_firmer_or_lighter_flesh_sags_less(sag, name, firmer):
    assert 0 < sag(**{name: firmer}) < 0.95 * sag()


@pytest.mark.parametrize("kind", ["muscle", "tissue", "skin"])
def test_damping_quality_and_element_size_take_effect(kind):
    def ringing(**params):
        bone = sinew.Collider(rod(0.2, 0.01) if kind != "skin" else rod(0.2, 0.03))
        mesh = spindle(centre=(0.026, 0, 0)) if kind == "muscle" else rod(0.2, 0.03)
        slack = {"slide_stiffness": 1e4} if kind == "skin" else {}
        layer = getattr(sinew, f"{kind}_solidify")(mesh, on=[bone], **{"element_size": 0.008, **slack, **params})
        simulation, heights = sinew.Simulation([layer]), []
        for _ in range(24):
            simulation.step(1 / 96)
            heights.append(layer.points[:, 1].mean())
        return np.ptp(heights[8:]), layer

    free, layer = ringing(damping_ratio=0)
    assert ringing(damping_ratio=0.5)[0] < 0.3 * free
    assert ringing(quality=3)[1].substeps > 2 * layer.substeps
    assert ringing(element_size=0.005)[1].tet_count > 2 * layer.tet_count


def test_the_solid_under_the_skin_shears_and_thins_as_its_moduli_say():
    sphere = ball(0.05, rings=40)

    def depths(growth=1.0, gravity=(0, 0, 0), **params):
        support = sinew.Collider(sphere)
        skin = sinew.skin_solidify(sphere, on=[support], element_size=0.005, damping_ratio=1, quality=4, **params)
        rest = np.subtract(*skin.solid.points.reshape(2, -1, 3))
        support.move(sphere.points * growth)
        run(sinew.Simulation([skin], gravity=gravity), 24)
        return rest, np.subtract(*skin.solid.points.reshape(2, -1, 3))

    rest, now = depths(gravity=(0, -9.81, 0), shape_stiffness=200)
    upright = np.abs(rest[:, 1]) < 0.0004
    # A layer that hangs from one face shears by density x g x thickness^2 / (2 mu).
    assert (now - rest)[upright, 1].mean() == pytest.approx(1100 * 9.81 * 0.002**2 / 400, rel=0.25)
    spongy, firm = (np.linalg.norm(depths(1.1, volume_stiffness=bulk)[1], axis=1).mean() / 0.002 for bulk in (1e3, 1e5))
    assert spongy > 0.93 and firm == pytest.approx(1 / 1.1**2, abs=0.04)


def test_skin_slides_over_its_support_without_leaving_it():
    sphere = ball(0.05, rings=40)
    support = sinew.Collider(sphere)
    skin = sinew.skin_solidify(sphere, on=[support], slide_stiffness=500, damping_ratio=1, element_size=0.005)
    simulation = sinew.Simulation([skin], gravity=(0, 0, 0))
    turned = sphere.points @ rotation((1, 0, 0), 20)
    support.move(turned)
    run(simulation, 1)
    assert rms(skin.points, turned) > 0.005
    assert np.abs(signed_distances(skin.points, sphere, turned)).max() < 0.0015
    run(simulation, 48)
    assert rms(skin.points, turned) < 1e-4


def test_flesh_that_glides_looks_as_if_it_stood_still():
    still, gliding = Limb(), Limb()
    run(still.simulation, 24)
    for distance in np.cumsum(np.minimum(np.arange(1, 37) * 2.5, 30) / 24):
        gliding.collider.move(gliding.bone.points + np.array([0, 0, distance]))
        run(gliding.simulation, 1)
    assert np.abs(gliding.skin.points - [0, 0, distance] - still.skin.points).max() < 1e-4
    assert gliding.tissue.substeps == still.tissue.substeps


def test_a_bone_swings_about_its_hinge_within_a_step():
    whole, divided = Limb(gravity=(0, 0, 0)), Limb(gravity=(0, 0, 0))
    for limb, steps in (whole, 1), (divided, 24):
        for step in range(1, steps + 1):
            limb.collider.move(
                (limb.bone.points + np.array([0, 0.3, 0])) @ rotation((0, 0, 1), 90 * step / steps) - [0, 0.3, 0]
            )
            limb.simulation.step(1 / steps)
    assert rms(whole.tissue.points, divided.tissue.points) < 1e-4
