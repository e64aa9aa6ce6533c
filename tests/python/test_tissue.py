"""Tissue: its pieces, constraints and rest scales."""

import numpy as np
import pytest

import sinew
from demo import limb
from rigs import SIDEWAYS, WEIGHTLESS, Limb, painted, ringing
from shapes import ball, joined, part_volumes, revolved, rms, rod, rotation, run, signed_distances, tet_volumes


def radii(geometry):
    """From the axis, of the points around the middle of a limb."""
    x, y, z = geometry.points.T
    return np.hypot(x, z)[np.abs(y) < 0.05]


def test_its_four_pieces_fit_together():
    tissue = Limb(tissue={"thickness": 0.015}).tissue
    whole, outer, core = (tet_volumes(tissue.geometry(name)).sum() for name in ("solid", "tissue_solid", "core_solid"))
    assert outer + core == pytest.approx(whole) and 0.1 * whole < core < 0.5 * whole
    for name, volume in ("core_surface", core), ("enclosure", whole):
        surface = tissue.geometry(name)
        assert part_volumes(surface, surface.points) == pytest.approx(volume)
    assert np.array_equal(tissue.surface.points, tissue.points)
    assert set(tissue.geometry("attachments").prim_attrs["kind"]) == {"core", "surface"}


@pytest.mark.parametrize("thickness", [0.015, 0.025])
def test_thickness_is_the_depth_of_the_core(thickness):
    core = Limb(tissue={"thickness": thickness, "element_size": 0.005}).tissue.geometry("core_surface")
    assert 0.04 - thickness - 0.003 < radii(core).max() < 0.04 - thickness + 0.0005


def test_thickness_can_be_painted():
    body = painted(Limb().body, thickness=lambda x, y, z: np.where(y > 0, 0.026, 0.012))
    core = Limb(body=body, tissue={"element_size": 0.005}).tissue.geometry("core_surface").points
    assert np.abs(core[core[:, 1] > 0.02, 0]).max() < 0.015 < 0.024 < np.abs(core[core[:, 1] < -0.02, 0]).max()


def test_a_core_surface_sets_the_core():
    hull = ball(0.022, (0.005, 0.04, 0))
    core = Limb(tissue={"core_surface": hull, "element_size": 0.005}).tissue.geometry("core_solid")
    assert signed_distances(core.points, hull).max() < 0
    assert tet_volumes(core).sum() > 0.5 * part_volumes(hull, hull.points)[0]
    with pytest.raises(sinew.Error, match="'core_surface' holds no node"):
        Limb(tissue={"core_surface": ball(0.02, (1, 0, 0))})


def test_the_core_is_firm_along_its_falloff_curves_and_loose_away_from_them():
    def core_sags(**params):
        tissue = Limb(tissue={"thickness": 0.012, **params})
        rest = tissue.tissue.geometry("core_solid")
        sags = (tissue.settled().tissue.geometry("core_solid").points - rest.points)[
            np.abs(rest.points[:, 1]) < 0.05, 0
        ]
        return sags[radii(rest) < 0.006].max(), sags[radii(rest) > 0.02].mean()

    axis = sinew.Geometry.curves([[0, 0.1, 0], [0, 0, 0], [0, -0.1, 0]], [3])
    (_, firm), (middle, outer) = core_sags(), core_sags(core_falloff=axis)
    assert middle == pytest.approx(0, abs=1e-9) and outer > 3 * firm > 0


@pytest.mark.parametrize(
    ("name", "softer"),
    [
        ("shape_stiffness", 1e3),
        ("volume_stiffness", 1e3),
        ("density", 2e3),
        ("thickness", 0.03),
        ("core_stiffness", 1e3),
        ("solid_stiffness", 1e3),
    ],
)
def test_softer_or_heavier_tissue_sags_more(name, softer):
    assert Limb(tissue={name: softer}).sag() > 1.05 * Limb().sag() > 0


def thin_limb(gravity=SIDEWAYS, **params):
    """5 mm of soft tissue on a thick bone, without a core."""
    params = {"thickness": 0.05, "shape_stiffness": 100, "volume_stiffness": 1e3, "surface_stiffness": 500, **params}
    return Limb(params, bone=rod(0.21, 0.035), gravity=gravity)


def test_the_surface_is_held_to_the_anatomy_and_slides_on_it():
    def slid(**params):
        limb = thin_limb(**params)
        run(limb.simulation, 12)
        return np.abs(limb.middle()[[12, 36], 0]).mean()

    free = slid()
    assert slid(surface_stiffness=5e3) < 0.5 * free
    assert slid(slide_rate=0) < 0.6 * free
    assert 0.1 * free < slid(slide_distance=0.2 * free) < 0.22 * free


@pytest.mark.parametrize(
    ("name", "rig"),
    [
        ("core", lambda **params: Limb({"core_stiffness": 1e3, "shape_stiffness": 1e3, **params})),
        ("solid", lambda **params: Limb({"solid_stiffness": 1e3, **params})),
        ("surface", thin_limb),
    ],
)
def test_each_constraint_has_its_own_damping(name, rig):
    def swing(ratio):
        limb = rig(damping_ratio=0, **{f"{name}_damping_ratio": ratio})
        return ringing(limb.simulation, lambda: limb.middle()[:, 0].mean(), 24, 8)

    assert swing(1) < 0.6 * swing(0)


def radius(**params):
    return Limb(tissue={"thickness": 0.015, "element_size": 0.006, **params}, gravity=WEIGHTLESS).settled().radius()


@pytest.mark.parametrize(
    ("scale", "volume"),
    [("core_rest_scale", 0.9**3), ("core_volume_scale", 0.8), ("rest_scale", 0.9**3), ("volume_scale", 1.3)],
)
def test_a_rest_scale_changes_the_volume_of_its_own_piece(scale, volume):
    tissue = Limb(tissue={"thickness": 0.015, "element_size": 0.006}).tissue
    core = tissue.geometry("core_solid")
    core_area = tet_volumes(core).sum() / np.ptp(core.points[:, 1])
    area = core_area if "core" in scale else np.pi * 0.04**2 - core_area
    expected = np.sqrt(0.04**2 + area * (volume - 1) / np.pi) - 0.04
    value = volume ** (1 / 3) if "rest" in scale else volume
    assert radius(**{scale: value}) - 0.04 == pytest.approx(expected, rel=0.35)


def test_a_tight_surface_squeezes_and_a_slack_one_spreads():
    tight, plain, slack = (radius(surface_rest_scale=scale, volume_stiffness=1e4) for scale in (0.8, 1, 1.2))
    assert tight < plain - 0.0003 and slack > plain + 0.00005


def test_a_shrinking_core_draws_the_surface_in_between_the_muscles_and_not_through_them():
    rods = joined(left=rod(0.2, 0.017, (-0.019, 0, 0)), right=rod(0.2, 0.017, (0.019, 0, 0)))
    limb = Limb({"core_rest_scale": 0.8, "element_size": 0.006}, gravity=WEIGHTLESS, bone=rods).settled()
    over, between = (0.04 - np.linalg.norm(limb.middle()[points], axis=1).mean() for points in ([0, 24], [12, 36]))
    assert between > 0.003 and between > 3 * over
    assert signed_distances(rods.points[np.abs(rods.points[:, 1]) < 0.08], limb.body, limb.tissue.points).max() < -0.002


@pytest.mark.parametrize("collides", [True, False])
def test_tissue_collides_with_itself(collides):
    def lumps(radius):
        return joined(left=ball(radius, (-0.035, 0, 0)), right=ball(radius, (0.035, 0, 0)))

    bones, body = lumps(0.008), lumps(0.03)
    collider = sinew.Collider(bones)
    tissue = sinew.tissue_solidify(body, [collider], element_size=0.006, self_collision=collides)
    collider.move(bones.points - np.sign(bones.points) * [0.009, 0, 0])
    sinew.Simulation([tissue], gravity=WEIGHTLESS).settle()
    left, right = np.split(tissue.points, 2)
    overlap = left[:, 0].max() - right[:, 0].min()
    assert overlap < 0.004 if collides else overlap > 0.0075


def test_on_bones_alone_it_bends_and_keeps_them_inside():
    anatomy = limb.generate()
    bones = sinew.Collider(anatomy.bones)
    tissue = sinew.tissue_solidify(anatomy.body, on=[bones])
    simulation = sinew.Simulation([tissue])
    for frame in range(1, 25):
        bones.move(anatomy.pose(frame))
        run(simulation, 1)
    assert signed_distances(anatomy.pose(24), anatomy.body, tissue.points).max() < 0
    assert part_volumes(anatomy.body, tissue.points) == pytest.approx(
        part_volumes(anatomy.body, anatomy.body.points), rel=0.05
    )


def test_on_a_skinned_mesh_alone_it_follows_and_jiggles():
    body = revolved(np.linspace(0.2, -0.2, 41), 0.08, around=48)
    skinned = sinew.Collider(body)
    tissue = sinew.tissue_solidify(body, on=[skinned], element_size=0.015)
    simulation = sinew.Simulation([tissue], gravity=WEIGHTLESS)
    turned = body.points @ rotation((0, 0, 1), 40)
    skinned.move(turned)
    simulation.settle()
    assert rms(tissue.points, turned) < 1e-4
    skinned.move(turned + np.array([0, 0, 0.03]))
    run(simulation, 1)
    assert 0.005 < ringing(simulation, lambda: tissue.points[:, 2].mean(), 12, 0) < 0.04
    run(simulation, 24)
    assert rms(tissue.points, turned + np.array([0, 0, 0.03])) < 1e-4


@pytest.mark.parametrize(("character", "motion", "frames"), [("fox", "run", 35), ("cesium_man", "walk", 59)])
def test_a_character_without_anatomy_gets_jiggle(data, character, motion, frames):
    body, file = (
        sinew.read(data / "characters" / character / "rest.obj"),
        data / "characters" / character / f"{motion}.usdc",
    )
    start = sinew.read(file, frame=1)
    start.point_attrs["tpose"] = body.points
    skinned = sinew.Collider(start)
    tissue = sinew.tissue_solidify(body, on=[skinned])
    simulation, offsets = sinew.Simulation([tissue]), []
    for frame in range(2, frames + 1):
        pose = sinew.read(file, frame=frame).points
        skinned.move(pose)
        run(simulation, 1, fps=30)
        offsets.append(np.linalg.norm(tissue.points - pose, axis=1) / np.ptp(body.points, axis=0).max())
    print(f"from the skinned mesh: {np.mean(offsets):.2%} of its size on average, {np.max(offsets):.2%} at most")
    assert 0.001 < np.mean(offsets) < 0.01 and np.max(offsets) < 0.06
