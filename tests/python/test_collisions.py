"""Fatness, sides, friction and tunnelling, for cloth and for solids."""

import dataclasses

import numpy as np
import pytest

import sinew
from beam_scene import box_of_tets
from checkers import crossings, depths, triangles
from shapes import ball, box, fabric, joined, moved, rod, rotation, run, sheet

FLOOR = box((-2, -1, -2), (2, 0, 2))


def turned(mesh, axis, degrees, shift=(0, 0, 0)):
    return moved(mesh, mesh.points @ rotation(axis, degrees) + shift)


def surface(layer, mesh):
    return layer.points, triangles(mesh)


def rest_height(layer, collider, frames=24):
    run(sinew.Simulation([layer], [collider]), frames)
    return layer.points[:, 1].min()


@pytest.mark.parametrize(
    ("own", "other", "height"),
    [
        ({}, {}, 0.002),
        ({"thickness": 0.01}, {"outer_fatness": 0.003}, 0.008),
        ({"thickness": 0.01, "outer_fatness": 0.001}, {"thickness": 0.008}, 0.005),
        ({"thickness": 0}, {"thickness": 0.008, "outer_fatness": 0}, 0),
    ],
)
@pytest.mark.parametrize("floor", [FLOOR, sheet()], ids=["closed", "open"])
def test_cloth_rests_at_the_sum_of_the_outer_fatnesses(own, other, height, floor):
    cloth = sinew.cloth(fabric(6, 0.2, (0, 0.05, 0)), **own)
    assert rest_height(cloth, sinew.Collider(floor, **other)) == pytest.approx(height, abs=2e-5)


@pytest.mark.parametrize("own", [{"thickness": 0.01}, {"outer_fatness": 0.005}])
def test_so_does_a_solid(own):
    body = sinew.soft_body(ball(0.03, (0, 0.05, 0), 8), damping_ratio=1, **own)
    assert rest_height(body, sinew.Collider(FLOOR, outer_fatness=0.002), 48) == pytest.approx(0.007, abs=3e-4)


@pytest.mark.parametrize(
    ("floor", "params", "is_recovered"),
    [
        (FLOOR, {}, True),
        (FLOOR, {"inner_fatness": 0.021}, True),
        (FLOOR, {"inner_fatness": 0.019}, False),
        (FLOOR, {"inner_fatness": 0}, False),
        (FLOOR, {"thickness": 0.03, "outer_fatness": 0}, False),
        (sheet(), {}, False),
        (sheet(), {"inner_fatness": 0.03}, True),
        (sheet(), {"thickness": 0.05, "outer_fatness": 0}, True),
    ],
)
def test_inner_fatness_bounds_the_depth_from_which_a_point_is_recovered(floor, params, is_recovered):
    cloth = sinew.cloth(fabric(6, 0.2, (0, -0.02, 0)))
    simulation = sinew.Simulation([cloth], [sinew.Collider(floor, **params)], gravity=(0, -1 if is_recovered else 0, 0))
    run(simulation, 24)
    assert cloth.points[:, 1] == pytest.approx(0.002 if is_recovered else -0.02, abs=1e-4)
    assert any("36 points start inside" in line for line in cloth.report) == is_recovered


def finger(height):
    return turned(rod(0.6, 0.006), (1, 0, 0), 90, (0.013, height, 0))


def test_a_large_inner_fatness_does_not_pull_cloth_through_a_finger():
    mesh, bar = fabric(41, 0.2, (0.013, 0.02, 0)), finger(0)
    cloth = sinew.cloth(mesh)
    simulation = sinew.Simulation([cloth], [sinew.Collider(bar, inner_fatness=1)])
    for _ in range(36):
        simulation.step(1 / 24)
        assert crossings(surface(cloth, mesh), (bar.points, triangles(bar))) == 0
    assert cloth.points[:, 1].max() == pytest.approx(0.008, abs=0.002)


@pytest.mark.parametrize("inner_fatness", [1e-6, 0])
def test_a_small_inner_fatness_loses_no_contact(inner_fatness):
    cloth = sinew.cloth(turned(fabric(21, 0.4), (1, 0, 1), 50, (0, 5, 0)))
    simulation = sinew.Simulation([cloth], [sinew.Collider(FLOOR, inner_fatness=inner_fatness)])
    for _ in range(36):
        simulation.step(1 / 24)
        assert cloth.points[:, 1].min() > 0


@pytest.mark.parametrize("count", [6, 41], ids=["between points", "under points"])
@pytest.mark.parametrize(("thicknesses", "inner_fatness"), [(10, -1), (10, 0), (100, -1)])
def test_a_finger_that_sweeps_into_cloth_keeps_it_on_its_side(thicknesses, count, inner_fatness):
    mesh, stride = fabric(count, 0.4), thicknesses * 0.004
    bar = finger(-1.4 * stride)
    cloth, collider = sinew.cloth(mesh), sinew.Collider(bar, inner_fatness=inner_fatness)
    simulation = sinew.Simulation([cloth], [collider], gravity=(0, 0, 0))
    for frame in range(1, 7):
        before, bar = cloth.points, finger((frame - 1.4) * stride)
        collider.move(bar.points)
        simulation.step(1 / 24)
        # At the greater speed, its two halves slap through each other behind the finger.
        own = crossings(surface(cloth, mesh)) if thicknesses > 10 else 0
        assert crossings(surface(cloth, mesh), (bar.points, triangles(bar))) == own
        assert cloth.points[:, 1].max() > bar.points[:, 1].max()
        assert (cloth.points - before)[:, 1].mean() < 2 * stride


def test_a_spike_holds_up_the_middle_of_a_face():
    mesh = sinew.Geometry.mesh([[0.2, 0.1, 0], [-0.1, 0.1, -0.17], [-0.1, 0.1, 0.17]], [3], [0, 1, 2])
    tips = [(0.03, 0), (-0.015, -0.026), (-0.015, 0.026)]
    spikes = joined(**{f"at{x}{z}": rod(0.1, 0.002, (x, 0, z)) for x, z in tips})
    cloth = sinew.cloth(mesh)
    run(sinew.Simulation([cloth], [sinew.Collider(spikes)]), 48)
    assert cloth.points[:, 1] == pytest.approx(spikes.points[:, 1].max() + 0.002, abs=0.001)


def test_threads_catch_each_other_edge_on_edge():
    points = [[-0.5, 0, 0], [0.5, 0, 0], [-0.5, 0, 0.2], [0.5, 0, 0.2], [0, 0.3, -0.4], [0, 0.3, 0.6]]
    threads = sinew.Geometry.curves(points, [2, 2, 2])
    threads.point_attrs["pin"] = np.arange(6) < 4
    cloth = sinew.cloth(threads)
    run(sinew.Simulation([cloth]), 36)
    assert cloth.points[4:, 1] == pytest.approx(0.004, abs=0.001)


def test_a_solid_lands_on_a_wire_between_its_points():
    wires = joined(**{f"at{x}": turned(rod(1, 0.001), (1, 0, 0), 90, (x, 0, 0)) for x in (-0.02, 0.02)})
    body = sinew.soft_body(box((-0.05, 0.02, -0.05), (0.05, 0.05, 0.05)), young_modulus=1e6, damping_ratio=1)
    assert rest_height(body, sinew.Collider(wires), 48) == pytest.approx(0.001, abs=0.002)


@pytest.mark.parametrize("friction", [0, 0.3, 0.55, 0.6])
@pytest.mark.parametrize(
    "make",
    [
        lambda **params: sinew.cloth(fabric(6, 0.1, (0, 0.002, 0)), **params),
        lambda **params: sinew.soft_body(box_of_tets((5, 1, 5), 0.02), young_modulus=1e6, **params),
    ],
    ids=["cloth", "solid"],
)
def test_friction_follows_coulomb_on_a_slope(friction, make):
    layer, slope = make(friction=friction), np.radians(30)
    floor = sinew.Collider(FLOOR)
    run(sinew.Simulation([layer], [floor], gravity=(0, -9.81 * np.cos(slope), 0)), 12)
    start = layer.points
    simulation = sinew.Simulation([layer], [floor], gravity=9.81 * np.array([np.sin(slope), -np.cos(slope), 0]))
    run(simulation, 12)
    acceleration = 9.81 * max(np.sin(slope) - friction * np.cos(slope), 0)
    assert (layer.points - start)[:, 0].mean() == pytest.approx(acceleration / 8, rel=0.03, abs=2e-3)


def test_a_moving_and_swelling_collider_carries_cloth():
    mesh, globe = fabric(31, 0.5, (0, 0.105, 0)), ball(0.1)
    cloth, collider = sinew.cloth(mesh), sinew.Collider(globe)
    simulation = sinew.Simulation([cloth], [collider])
    for time in np.linspace(0, 1, 36):
        collider.move(
            points := globe.points @ rotation((0, 1, 0), 60 * time**2) * (1 + time**2) + [0.3 * time**2, 0, 0]
        )
        simulation.step(1 / 24)
        assert depths(cloth.points, points, triangles(globe)).max() < -0.001
    assert cloth.points[480] == pytest.approx([0.3, 0.202, 0], abs=0.01)


def stacked():
    return joined(lower=fabric(9, 0.2, (0, 0.01, 0)), upper=turned(fabric(5, 0.1), (0, 1, 0), 20, (0, 0.03, 0)))


@pytest.mark.parametrize(
    ("params", "gap"),
    [
        ({}, 0.004),
        ({"thickness": 0.008}, 0.008),
        ({"outer_fatness": 0.003}, 0.006),
        ({"self_thickness": 0.01}, 0.01),
        ({"self_thickness": 0.01, "self_fatness": 0.001}, 0.002),
        ({"self_thickness": 0.05}, 0.025 / np.sqrt(2)),
        ({"self_collision": False}, 0),
    ],
)
def test_self_thickness_its_fallbacks_and_its_cap(params, gap):
    cloth = sinew.cloth(stacked(), **params)
    run(sinew.Simulation([cloth], [sinew.Collider(FLOOR)]), 24)
    assert cloth.points[81:, 1].mean() - cloth.points[:81, 1].mean() == pytest.approx(gap, abs=1e-4)
    assert any("capped" in line for line in cloth.report) == (params.get("self_thickness") == 0.05)


def test_one_sliver_thins_only_itself():
    mesh = stacked()
    mesh.points[1] = mesh.points[0] + [0, 0, 1e-4]
    cloth = sinew.cloth(mesh)
    run(sinew.Simulation([cloth], [sinew.Collider(FLOOR)]), 24)
    assert cloth.points[81:, 1] == pytest.approx(0.006, abs=1e-4)
    assert "capped by small triangles at 3 of 106 points" in cloth.report[0]


def test_open_edges_reach_half_a_thickness_further():
    sliding, fixed = (
        sinew.cloth(fabric(6, 0.1, (x, 0.005, 0)), thickness=0.01, friction=0, pin=pin)
        for x, pin in ((0, 0), (0.13, 1))
    )
    run(sinew.Simulation([sliding, fixed], [sinew.Collider(FLOOR)], gravity=(0.5, -9.81, 0)), 48)
    assert fixed.points[:, 0].min() - sliding.points[:, 0].max() == pytest.approx(0.01, abs=2e-4)


def test_a_sheet_that_falls_in_a_heap_never_crosses_itself():
    flat = fabric(48)
    mesh = turned(
        moved(flat, flat.points + np.c_[0, 0.03, 0] * np.sin(flat.points @ [9, 0, 5])[:, None]),
        (1, 0, 0.3),
        90,
        (0, 0.9, 0),
    )
    cloth = sinew.cloth(mesh)
    simulation = sinew.Simulation([cloth], [sinew.Collider(sheet(half=3))])
    for _ in range(36):
        simulation.step(1 / 24)
        assert crossings(surface(cloth, mesh)) == 0
        assert cloth.points[:, 1].min() > 0.001
    assert cloth.points[:, 1].max() < 0.3


def test_sheets_that_start_through_each_other_come_apart():
    lower, upper = fabric(21, 0.4, (0, 0.01, 0)), turned(fabric(16, 0.3), (0, 1, 0), 20, (0, 0.016, 0))
    upper.points[:, 1] -= 0.012 * np.exp(-np.sum(upper.points[:, ::2] ** 2, axis=1) / 0.05**2)
    layers = [sinew.cloth(mesh) for mesh in (lower, upper)]
    assert crossings(*map(surface, layers, (lower, upper))) > 10
    run(sinew.Simulation(layers, [sinew.Collider(FLOOR)]), 24)
    assert crossings(*map(surface, layers, (lower, upper))) == 0


def test_a_ball_and_a_sheet_push_each_other():
    mesh, globe = fabric(21, 0.4, pin=lambda x, z: np.maximum(np.abs(x), np.abs(z)) > 0.199), ball(0.04, (0, 0.1, 0), 8)
    cloth, body = sinew.cloth(mesh), sinew.soft_body(globe, damping_ratio=0.5)
    simulation = sinew.Simulation([cloth, body])
    for _ in range(36):
        simulation.step(1 / 24)
        assert crossings(surface(cloth, mesh), surface(body, globe)) == 0
    assert -0.07 < cloth.points[:, 1].min() < -0.012
    assert cloth.substeps == body.substeps


def test_solids_that_meet_keep_their_momentum_and_stay_out_of_each_other():
    meshes = [ball(0.04, (0, 0.04, 0), 8), ball(0.04, (0.2, 0.04, 0), 8)]
    bodies = [sinew.soft_body(mesh, friction=0) for mesh in meshes]
    run(sinew.Simulation(bodies[:1], gravity=(6, 0, 0)), 4)
    simulation = sinew.Simulation(bodies, gravity=(0, 0, 0))
    for _ in range(6):
        before = [body.points for body in bodies]
        simulation.step(1 / 24)
        assert depths(bodies[0].points, bodies[1].points, triangles(meshes[1])).max() < 0.001
    speeds = [24 * (body.points - start)[:, 0].mean() for body, start in zip(bodies, before, strict=True)]
    assert sum(speeds) == pytest.approx(1, rel=0.03)
    assert speeds[1] > 0.5


@pytest.mark.parametrize(
    ("params", "gap"), [({}, 0), ({"self_fatness": 0.004}, 0.008), ({"self_collision": False}, None)]
)
def test_a_solid_collides_with_itself(params, gap):
    mesh = joined(lower=ball(0.06, (0, 0.06, 0), 12), upper=ball(0.02, (0, 0.17, 0), 8))
    lower = len(ball(0.06, rings=12).points)
    mesh.point_attrs["pin"] = np.arange(len(mesh.points)) < lower
    body = sinew.soft_body(mesh, damping_ratio=1, friction=1, element_size=0.012, **params)
    run(sinew.Simulation([body]), 5)
    height = body.points[lower:, 1].min() - 0.12
    assert height < -0.1 if gap is None else height == pytest.approx(gap, abs=0.003)


@pytest.mark.parametrize("how", ["listed", "on", "collider"])
def test_cloth_lies_on_simulated_skin_and_leaves_it_unchanged(how):
    bone, body, mesh = rod(0.3, 0.02), rod(0.34, 0.05), fabric(25, 0.24, (0, 0.07, 0))
    bone, body = turned(bone, (1, 0, 0), 90), turned(body, (1, 0, 0), 90)

    def shot(has_cloth):
        support = sinew.Collider(bone)
        tissue = sinew.tissue_solidify(body, on=[support], element_size=0.02)
        skin = sinew.skin_solidify(body, on=[tissue], element_size=0.012)
        cloth = sinew.cloth(mesh, on=[skin] if how == "on" else [])
        simulation = sinew.Simulation([cloth] * has_cloth + [skin, tissue], [skin] if how == "collider" else [])
        for frame in range(24):
            support.move(bone.points + np.array([0, 0.1 * np.sin(frame / 15) ** 2, 0]))
            simulation.step(1 / 24)
            assert not has_cloth or depths(cloth.points, skin.points, triangles(body)).max() < -0.001
        return skin.points, cloth.points

    skin, cloth = shot(True)
    assert cloth[:, 1].max() == pytest.approx(skin[:, 1].max() + 0.002, abs=0.003)
    assert np.array_equal(skin, shot(False)[0])


def test_cloth_comes_from_its_tpose_with_what_it_lies_on():
    globe, mesh, shift = ball(0.1), fabric(21, 0.4, (0, 0.105, 0)), np.array([3.0, 1, 0])
    posed = [
        dataclasses.replace(at, points=at.points + shift, point_attrs={"tpose": at.points}) for at in (globe, mesh)
    ]
    cloth = sinew.cloth(posed[1], on=[sinew.Collider(posed[0])])
    sinew.Simulation([cloth])
    assert cloth.points[220] - shift == pytest.approx([0, 0.102, 0], abs=0.005)
    assert cloth.points[:, 1].min() < shift[1] - 0.03


def test_self_fatness_keeps_muscles_further_apart():
    def gap(**params):
        lower, upper = (turned(rod(0.1, 0.015), (0, 0, 1), 90, (0, height, 0)) for height in (0.015, 0.06))
        upper = turned(upper, (0, 1, 0), 90)
        muscles = sinew.muscle_solidify(joined(lower=lower, upper=upper), muscle_stiffness=0, **params)
        simulation, gaps = sinew.Simulation([muscles], [sinew.Collider(FLOOR)], gravity=(0, -1, 0)), []
        for _ in range(32):
            simulation.step(1 / 96)
            gaps.append(np.diff([points[:, 1].mean() for points in np.split(muscles.points, 2)])[0])
        return min(gaps)

    assert gap(self_fatness=0.003) - gap() == pytest.approx(0.006, abs=0.002)
