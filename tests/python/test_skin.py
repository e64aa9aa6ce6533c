"""Skin: its solid, its two attachments, sliding and wrinkles."""

import numpy as np
import pytest

import sinew
from rigs import SIDEWAYS, WEIGHTLESS, Limb, ringing, settled
from shapes import ball, joined, revolved, rms, rod, rotation, run, signed_distances

SPHERE = ball(0.05, rings=40)


class Globe:
    """Skin on a sphere."""

    def __init__(self, gravity=WEIGHTLESS, **params):
        self.support = sinew.Collider(SPHERE)
        self.skin = sinew.skin_solidify(SPHERE, on=[self.support], **{"element_size": 0.005, **params})
        self.simulation = sinew.Simulation([self.skin], gravity=gravity)

    def depths(self):
        """From each inner node to the one over it."""
        return np.subtract(*self.skin.solid.points.reshape(2, -1, 3))

    def radii(self):
        """Of the surface and of the underside, at rest."""
        self.simulation.settle()
        return np.linalg.norm(self.skin.solid.points, axis=1).reshape(2, -1).mean(1)


@pytest.mark.parametrize(
    ("name", "firmer"), [("stretch_stiffness", 1e5), ("slide_stiffness", 1e5), ("density", 300), ("thickness", 0.0005)]
)
def test_firmer_or_lighter_skin_sags_less(name, firmer):
    def sag(**params):
        limb = Limb(skin={"slide_stiffness": 1e4, "stretch_stiffness": 2e3, **params}).settled()
        return rms(limb.skin.points, limb.tissue.points)

    assert 0 < sag(**{name: firmer}) < 0.95 * sag()


def test_the_solid_shears_and_thins_as_its_moduli_say():
    globe = Globe((0, -9.81, 0), shape_stiffness=200, slide_stiffness=0, slide_rate=0, surface_stiffness=1e4, quality=4)
    rest = globe.depths()
    globe.simulation.settle()
    upright = np.abs(rest[:, 1]) < 0.0004
    # A layer that hangs from one face shears by density x g x thickness^2 / (2 mu).
    assert (globe.depths() - rest)[upright, 1].mean() == pytest.approx(1100 * 9.81 * 0.002**2 / 400, rel=0.25)

    def thickness(bulk):
        globe = Globe(volume_stiffness=bulk, solid_stiffness=0, surface_stiffness=0, quality=4)
        globe.support.move(SPHERE.points * 1.1)
        return -np.diff(globe.radii())[0] / 0.002

    assert thickness(1e3) > 0.93 and thickness(1e5) == pytest.approx(1 / 1.1**2, abs=0.04)


@pytest.mark.parametrize(("name", "held"), [("surface", 0), ("solid", 1)])
def test_each_attachment_holds_its_own_side(name, held):
    rest = Globe().radii()
    params = {"solid_stiffness": 0, "surface_stiffness": 0, f"{name}_stiffness": 1e5, "quality": 3}
    shifts = Globe(volume_scale=0.7, volume_stiffness=3e3, **params).radii() - rest
    assert abs(shifts[held]) < 0.3 * abs(shifts[1 - held])


@pytest.mark.parametrize("name", ["surface", "solid"])
def test_each_attachment_has_its_own_damping(name):
    def swing(ratio):
        params = {
            "solid_stiffness": 20,
            "surface_stiffness": 20,
            "slide_stiffness": 1e4,
            "volume_stiffness": 100,
            "shape_stiffness": 100,
        }
        globe = Globe(SIDEWAYS, damping_ratio=0, **params, **{f"{name}_damping_ratio": ratio})
        return ringing(globe.simulation, lambda: globe.skin.points[:, 0].mean(), 24, 8)

    assert swing(1) < 0.5 * swing(0)


@pytest.mark.parametrize(("name", "value", "expected"), [("volume_scale", 1.3, 1.3), ("rest_scale", 1.1, 1.1**3)])
def test_a_rest_scale_thickens_the_solid(name, value, expected):
    globe = Globe(
        solid_stiffness=1e3,
        surface_stiffness=0,
        volume_stiffness=1e5,
        stretch_stiffness=1e6,
        quality=2,
        **{name: value},
    )
    assert -np.diff(globe.radii())[0] / 0.002 == pytest.approx(expected, rel=0.06)


def test_a_tight_surface_presses_in():
    # A membrane's tension over its curvature, on both attachments. Triangles of springs have a Poisson's ratio of 1/3.
    pressure = 2 * (1.5 * 2e4 * 0.002 * 0.2) / 0.05
    pressed = Globe(quality=3).radii()[0] - Globe(surface_rest_scale=0.8, volume_stiffness=1e4, quality=3).radii()[0]
    assert pressed == pytest.approx(pressure / (2500 / 0.002), rel=0.25)


def test_skin_slides_over_its_support_without_leaving_it():
    globe = Globe(slide_stiffness=500, damping_ratio=1)
    turned = SPHERE.points @ rotation((1, 0, 0), 20)
    globe.support.move(turned)
    run(globe.simulation, 1)
    assert rms(globe.skin.points, turned) > 0.005
    assert np.abs(signed_distances(globe.skin.points, SPHERE, turned)).max() < 0.0015
    run(globe.simulation, 48)
    assert rms(globe.skin.points, turned) < 1e-4


def sleeve(**params):
    """An open tube of skin on a long rod. Gravity pulls it along."""
    tube = rod(0.05, 0.02)
    tube = sinew.Geometry.mesh(tube.points, tube.counts[:-2], tube.indices[: 4 * (len(tube.counts) - 2)])
    params = {"element_size": 0.005, "slide_stiffness": 0, "damping_ratio": 0, **params}
    skin = sinew.skin_solidify(tube, on=[sinew.Collider(rod(0.6, 0.02))], **params)
    return sinew.Simulation([skin]), lambda: -skin.points[:, 1].mean()


@pytest.mark.parametrize(("fps", "quality"), [(24, 1), (60, 1), (24, 4), (7, 1)])
@pytest.mark.parametrize("rate", [0.1, 0.6])
def test_slide_rate_is_a_share_per_twenty_fourth_of_a_second(rate, fps, quality):
    simulation, drop = sleeve(slide_rate=rate, slide_distance=1, surface_stiffness=50, quality=quality)
    run(simulation, fps, fps)
    start = drop()
    run(simulation, fps, fps)
    # The weight stretches the springs by this much, and their ends close that share of it in each 1/24 s.
    stretch = 1100 * 0.002 * 9.81 / (50 / 0.002)
    assert drop() - start == pytest.approx(-24 * np.log(1 - rate) * stretch, rel=0.035)


@pytest.mark.parametrize("distance", [0, 0.004, 0.03])
def test_skin_slides_no_further_than_its_slide_distance(distance):
    simulation, drop = sleeve(slide_distance=distance, damping_ratio=1)
    simulation.settle()
    assert drop() == pytest.approx(distance, abs=0.0002)


@pytest.mark.parametrize("around", [24, 7])
def test_no_anchor_moves_to_a_finger_two_millimetres_away(around):
    # The skin's points lie on the support's own edges and corners.
    fingers = joined(
        **{
            name: revolved(np.linspace(0.04, -0.04, 17), 0.008, (x, 0, 0), around)
            for name, x in [("left", -0.009), ("right", 0.009)]
        }
    )
    support = sinew.Collider(fingers)
    skin = sinew.skin_solidify(fingers, on=[support], element_size=0.003, slide_stiffness=0, slide_distance=0.02)
    simulation, before = sinew.Simulation([skin], gravity=WEIGHTLESS), skin.geometry("attachments")
    assert np.array_equal(before.prim_attrs["holder"] == "left", before.points[::2, 0] < 0)
    slid = 0
    for frame in range(24):
        support.move(fingers.points + np.outer(np.sign(fingers.points[:, 0]), [0, 0.02 * np.sin(frame), 0]))
        run(simulation, 1)
        now = skin.geometry("attachments")
        assert np.array_equal(now.points[1::2, 0] < 0, before.points[::2, 0] < 0)
        assert np.array_equal(skin.points[:, 0] < 0, fingers.points[:, 0] < 0)
        slid = max(slid, np.ptp(np.abs(now.points - before.points)[::2, 1]))
    assert slid > 0.001


def test_slack_skin_wrinkles_once_it_is_loosened():
    def heights(**params):
        body = revolved(np.linspace(0.06, -0.06, 121), 0.03, around=96)
        skin = sinew.skin_solidify(
            body,
            [sinew.Collider(body)],
            element_size=0.0025,
            surface_rest_scale=1.15,
            rest_scale=1.15,
            shape_stiffness=2e4,
            **params,
        )
        return np.hypot(*settled(skin).points.reshape(121, 96, 3)[20:-20, :, ::2].T)

    tight, loose = (
        heights(solid_stiffness=1e5, surface_stiffness=1e5),
        heights(solid_stiffness=150, surface_stiffness=0),
    )
    assert loose.std() > 0.0005 > 3 * tight.std()
    # Folds span several elements: they are not noise at the scale of the mesh.
    power = np.abs(np.fft.rfft(loose - loose.mean(1, keepdims=True), axis=1)).mean(0)
    assert 0.01 < 0.081 / power.argmax() < 0.04
