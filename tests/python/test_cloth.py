"""Segments, creases, pins, stitches and air, against analytic answers."""

import dataclasses

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import sinew
from checkers import stretches, triangles
from shapes import ball, fabric, joined, rms, rotation, run

RATIOS = [0, 0.2, 1, 4, 10]
NO_LIMITS = {"compression": 0, "extension": 0}


def edge_pin(x, z):
    return x == x.min()


def corner_pins(x, z):
    return (x == x.min()) & np.isclose(np.abs(z), z.max())


def step_response(frequency, ratio, times):
    """Of a damped oscillator that starts at 0 and rests at 1."""

    def slope(_, state):
        return state[1], frequency**2 * (1 - state[0]) - 2 * ratio * frequency * state[1]

    return solve_ivp(slope, (0, times[-1]), (0, 0), "LSODA", times, rtol=1e-9, atol=1e-10).y[0]


def record(layer, measure, seconds, steps, **params):
    simulation, values = sinew.Simulation([layer], **params), []
    for _ in range(steps):
        simulation.step(seconds)
        values.append(measure(layer.points))
    return np.array(values), seconds * np.arange(1, steps + 1)


def segment(length=0.5, **params):
    thread = sinew.Geometry.curves([[0, 0, 0], [0, -length, 0]], [2])
    thread.point_attrs["pin"] = [1.0, 0.0]
    return sinew.cloth(thread, **params)


@pytest.mark.parametrize("ratio", RATIOS)
@pytest.mark.parametrize(("stiffness", "steps_a_period"), [(1000, 40), (2, 13)])
def test_a_segment_is_a_damped_oscillator(ratio, stiffness, steps_a_period):
    # A ribbon of stiffness k w / L, with half of the mass density w L at its end.
    frequency = np.sqrt(2 * stiffness / 0.2) / 0.5
    thread = segment(segment_stiffness=stiffness, segment_viscosity=ratio, **NO_LIMITS)
    seconds = 2 * np.pi / frequency / steps_a_period
    drops, times = record(thread, lambda points: -0.5 - points[1, 1], seconds, 20 * steps_a_period)
    drops /= 9.81 / frequency**2
    assert np.abs(drops - step_response(frequency, ratio, times)).max() < 0.02
    assert drops[-steps_a_period:].mean() == pytest.approx(1, abs=0.005)
    if ratio == 0:
        assert np.ptp(drops[-steps_a_period:]) > 0.99 * np.ptp(drops[:steps_a_period])


def hinge(start=0.0, reference=0.0, **params):
    """Two triangles 0.1 high on an edge of 0.2. Only the last point is free, and it is turned up by degrees."""

    def pose(degrees):
        return np.array([[0, 0, -0.1], [0, 0, 0.1], [-0.1, 0, 0], np.array([0.1, 0, 0]) @ rotation((0, 0, 1), degrees)])

    mesh = sinew.Geometry.mesh(pose(start), [3, 3], [0, 2, 1, 0, 1, 3])
    mesh.point_attrs.update(pin=np.array([1.0, 1, 1, 0]), reference=pose(reference))
    return sinew.cloth(mesh, **params)


def turn(points):
    return np.degrees(np.arctan2(points[3, 1], points[3, 0]))


@pytest.mark.parametrize("ratio", RATIOS)
def test_a_crease_is_a_damped_oscillator(ratio):
    # Its stiffness is the rigidity times the edge over the height, and its tip has a third of a triangle's mass.
    frequency = np.sqrt(1e-3 * 2 / (0.2 * 0.01 / 3 * 0.1**2))
    crease = hinge(start=20, bend_stiffness=1e-3, bend_viscosity=ratio)
    angles, times = record(crease, turn, 2 * np.pi / frequency / 30, 600, gravity=(0, 0, 0))
    assert np.abs(1 - angles / 20 - step_response(frequency, ratio, times)).max() < 0.02
    if ratio == 0:
        assert np.ptp(angles[-30:]) > 0.99 * 40


@pytest.mark.parametrize("ratio", RATIOS[1:])
def test_viscosity_does_not_weaken_a_crease(ratio):
    angles, _ = record(hinge(bend_stiffness=3e-3, bend_viscosity=ratio), turn, 0.25, 24)
    angle = np.radians(-angles[-1])
    assert 2 * 3e-3 * angle == pytest.approx(0.2 * 0.01 / 3 * 9.81 * 0.1 * np.cos(angle), rel=0.005)


@pytest.mark.parametrize(("flatness", "rest"), [(0, 50), (0.5, 25), (1, 0)])
def test_a_crease_rests_at_its_reference_angle_or_flat(flatness, rest):
    crease = hinge(start=-20, reference=50, bend_stiffness=1e-3, bend_viscosity=1, flat_angle=flatness)
    assert record(crease, turn, 0.25, 8, gravity=(0, 0, 0))[0][-1] == pytest.approx(rest, abs=0.1)


@pytest.mark.parametrize("limit", [0, 15, 40])
def test_a_crease_stops_at_its_cone(limit):
    angles, _ = record(hinge(start=30, reference=30, bend_stiffness=0, bend_limit=limit), turn, 1 / 24, 24)
    assert angles.min() == pytest.approx(30 - limit, abs=0.1)


def crease_angles(points, faces):
    """In degrees, without their signs."""
    normals = np.cross(points[faces[:, 1]] - points[faces[:, 0]], points[faces[:, 2]] - points[faces[:, 0]])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    sides = np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1) @ [len(points), 1]
    order = np.argsort(sides)
    shared = np.flatnonzero(np.diff(sides[order]) == 0)
    return np.degrees(
        np.arccos(np.clip(np.sum(normals[order[shared] // 3] * normals[order[shared + 1] // 3], 1), -1, 1))
    )


@pytest.mark.parametrize(("count", "limit", "pin"), [(21, 0, edge_pin), (21, 10, corner_pins), (64, 5, corner_pins)])
def test_bend_limits_hold_to_a_degree_in_every_frame(count, limit, pin):
    mesh = fabric(count, pin=pin)
    angles, _ = record(
        sinew.cloth(mesh, bend_limit=limit), lambda at: crease_angles(at, triangles(mesh)).max(), 1 / 24, 24
    )
    assert limit - 1 < angles.max() < limit + 1


@pytest.mark.parametrize(("count", "stiffness", "frames"), [(128, 1000, 48), (128, 10, 14), (40, 0, 48)])
def test_length_limits_hold_to_half_a_percent_in_every_frame(count, stiffness, frames):
    mesh = fabric(count, pin=corner_pins)
    sheet = sinew.cloth(mesh, segment_stiffness=stiffness, extension=1.05, compression=0.8, self_collision=False)
    ratios, _ = record(
        sheet, lambda at: np.percentile(stretches(at, mesh.points, triangles(mesh)), [0, 100]), 1 / 24, frames
    )
    assert 1.049 < ratios.max() < 1.055
    assert ratios.min() > 0.795


@pytest.mark.parametrize(
    ("gravity", "limits", "length"),
    [(-9.81, {}, 1.05), (-9.81, {"extension": 0}, 1.49), (9.81, {}, 0.8), (9.81, {"compression": 0}, 0.51)],
)
def test_each_limit_can_be_switched_off(gravity, limits, length):
    thread = segment(segment_stiffness=1, segment_viscosity=1, **limits)
    lengths, _ = record(thread, lambda points: -points[1, 1] / 0.5, 0.25, 12, gravity=(0, gravity, 0))
    assert lengths[-1] == pytest.approx(length, abs=0.002)


def test_a_limit_can_be_keyed_on_without_a_pop():
    thread = segment(segment_stiffness=1, segment_viscosity=1, extension=0)
    simulation = sinew.Simulation([thread])
    run(simulation, 48)
    thread.set(extension=1.4)
    run(simulation, 48)
    assert -thread.points[1, 1] / 0.5 == pytest.approx(1.4, abs=0.002)


@pytest.mark.parametrize(("params", "scale"), [({"equilibrium": 0.9}, 0.9), ({"equilibrium": 0.5}, 0.8)])
def test_cloth_shrinks_to_its_equilibrium_within_its_limits_and_does_not_pop(params, scale):
    mesh = fabric(11)
    sheet = sinew.cloth(mesh, **params)
    widths, _ = record(sheet, lambda points: np.ptp(points[:, 0]), 1 / 24, 24, gravity=(0, 0, 0))
    assert stretches(sheet.points, mesh.points, triangles(mesh)) == pytest.approx(scale, abs=0.005)
    assert np.abs(np.diff(np.r_[1, widths])).max() < 0.07


def test_cloth_goes_from_its_start_pose_to_its_reference():
    mesh = fabric(11, reference=lambda x, z: np.c_[5 + 1.03 * z, 1.03 * x, 0 * x])
    sheet = sinew.cloth(mesh)
    assert np.array_equal(sheet.points, mesh.points)
    run(sinew.Simulation([sheet], gravity=(0, 0, 0)), 24)
    assert stretches(sheet.points, mesh.points, triangles(mesh)) == pytest.approx(1.03, abs=1e-3)
    assert sheet.geometry("strain").prim_attrs["stretch"] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("count", [3, 11, 41])
def test_a_thread_stretches_by_its_weight_at_any_number_of_points(count):
    thread = sinew.Geometry.curves(np.linspace([0, 0, 0], [0, -1, 0], count), [count])
    thread.point_attrs["pin"] = np.arange(count) == 0
    drops, _ = record(sinew.cloth(thread, segment_stiffness=100), lambda points: -1 - points[-1, 1], 0.25, 16)
    assert drops[-1] == pytest.approx(0.2 * 9.81 / (2 * 100), rel=0.01)


@pytest.mark.parametrize("count", [11, 31])
def test_a_strip_bends_like_a_plate_of_its_rigidity(count):
    """Diagonals that all run one way let it twist a little, which softens it."""
    step = 0.1 / (count - 1)
    mesh = fabric(count, 0.1, pin=lambda x, z: x < x.min() + 1.5 * step)
    drops, _ = record(sinew.cloth(mesh, bend_stiffness=4e-3), lambda points: -points[-count:, 1].mean(), 0.1, 12)
    assert drops[-1] == pytest.approx(0.2 * 9.81 * (0.1 - step / 2) ** 4 / (8 * 4e-3), rel=0.2)


def test_half_a_pin_is_a_five_hertz_spring():
    drops, _ = record(
        sinew.cloth(fabric(5), pin=0.5, damping_ratio=0), lambda points: -points[:, 1].mean(), 1 / 120, 24
    )
    assert drops.max() == pytest.approx(2 * 9.81 / (10 * np.pi) ** 2, rel=0.03)
    assert np.argmax(drops) + 1 == 12


def test_pins_follow_an_animated_copy_of_the_mesh_as_hard_as_they_are_painted():
    mesh = fabric(11, pin=lambda x, z: np.select([x < -0.45, x < 0], [1, 0.9]))
    goal = sinew.Collider(mesh)
    sheet = sinew.cloth(mesh, on=[goal])
    simulation = sinew.Simulation([sheet])
    for frame in range(1, 49):
        goal.move(wanted := mesh.points @ rotation((1, 0, 0), min(frame, 20)) + [0, 0.01 * min(frame, 20), 0])
        simulation.step(1 / 24)
    errors, pins = np.linalg.norm(sheet.points - wanted, axis=1), mesh.point_attrs["pin"]
    assert errors[pins == 1].max() < 1e-6
    assert 1e-4 < errors[pins == 0.9].max() < 0.02
    assert errors[pins == 0].max() > 0.3


def test_stitches_sew_two_panels_together_without_a_pop():
    def seam(side):
        return lambda x, z: (x == side * x.max()) * (1 + np.round(20 * (z + 0.25)))

    panels = [fabric(11, 0.5, (-side * 0.3, 0, 0), stitch=seam(side)) for side in (1, -1)]
    mesh = joined(left=panels[0], right=panels[1])
    mesh.point_attrs["stitch"] = np.concatenate([panel.point_attrs["stitch"] for panel in panels])
    mesh.point_attrs["pin"] = mesh.points[:, 0] == mesh.points[:, 0].min()
    cloth = sinew.cloth(mesh)
    gaps, _ = record(cloth, lambda points: np.linalg.norm(points[110:121] - points[121:132], axis=1).max(), 1 / 24, 96)
    assert np.abs(np.diff(np.r_[0.1, gaps])).max() < 0.02
    assert gaps[13:].max() < 1e-3
    assert cloth.points[:, 1].min() == pytest.approx(-1, abs=0.02)
    assert list(cloth.geometry("attachments").prim_attrs["kind"]).count("stitch") == 11


def test_a_falling_sheet_reaches_the_speed_at_which_drag_bears_its_weight():
    heights, _ = record(sinew.cloth(fabric(5), drag=1.3), lambda points: points[:, 1].mean(), 0.1, 15)
    assert (heights[-2] - heights[-1]) / 0.1 == pytest.approx(np.sqrt(2 * 0.2 * 9.81 / (1.2 * 1.3)), rel=0.04)


@pytest.mark.parametrize(("params", "coefficient"), [({}, 1), ({"drag": 2}, 2), ({"wind_scale": 0.5}, 0.25)])
def test_wind_presses_on_a_sheet_and_passes_along_it(params, coefficient):
    def lift(wind):
        sheet = sinew.cloth(fabric(5), pin=0.5, wind=wind, **params)
        return record(sheet, lambda points: points[:, 1].mean(), 0.25, 16, gravity=(0, 0, 0))[0][-1]

    assert lift((0, 2, 0)) == pytest.approx(coefficient * 0.5 * 1.2 * 4 / (0.2 * (10 * np.pi) ** 2), rel=0.15)
    assert abs(lift((2, 0, 0))) < 1e-9


def test_polygons_of_any_size_and_unwelded_faces_are_one_cloth():
    points = [
        [0, 0, 0],
        [0, 0, 1],
        [1, 0, 1],
        [0.6, 0, 0.5],
        [1, 0, 0],
        [2, 0, 0.5],
        [1, 0, 1],
        [0.6, 0, 0.5],
        [9, 9, 9],
    ]
    mesh = sinew.Geometry.mesh(points, [5, 4], [0, 1, 2, 3, 4, 4, 7, 6, 5])
    mesh.point_attrs["pin"] = np.arange(9) < 2
    cloth = sinew.cloth(mesh)
    run(sinew.Simulation([cloth]), 240)
    assert np.array_equal(cloth.points[[2, 3]], cloth.points[[6, 7]])
    assert cloth.points[5] == pytest.approx([0, -2, 0.5], abs=0.03)


def test_a_value_means_the_same_as_a_keyword_per_part_painted_or_keyed():
    """And each changes the result."""
    mesh = joined(part=joined(lower=fabric(7, 0.12), upper=fabric(7, 0.12, (0, 0.015, 0.004))))
    mesh.points[:, 1] += 0.02 * np.sin(60 * mesh.points[:, 0])
    below = ball(0.03, (0.01, -0.055, 0), 6)

    def result(mesh=mesh, keyed=None, **params):
        cloth = sinew.cloth(mesh, **{"wind": (0, -3, 0), **params})
        cloth.set(**keyed or {})
        run(sinew.Simulation([cloth], [sinew.Collider(below)]), 6)
        return cloth.points

    values = {"extension": 1.0, "compression": 1.0, "equilibrium": 0.95, "bend_limit": 5, "stitch": 1, "flat_angle": 1}
    values |= {"self_thickness": 0.012, "self_fatness": 0.006}
    for parameter in (at for at in sinew.parameters("cloth") if at.type == "number" and at.name != "quality"):
        name = parameter.name
        value = values.get(name, {-1: 0.01, 0: 0.3}.get(parameter.default, 0.5 * parameter.default))
        variants = [
            result(**{name: {"part": value}}),
            result(dataclasses.replace(mesh, point_attrs={name: value})),
            result(dataclasses.replace(mesh, prim_attrs={name: value})),
        ]
        if parameter.animatable:
            variants.append(result(keyed={name: value}))
        expected = result(**{name: value})
        assert all(np.array_equal(variant, expected) for variant in variants), name
        assert rms(expected, result()) > 1e-6, name


def test_paint_acts_where_it_is_painted():
    halves = [fabric(11, 0.2, (0, 0, z), pin=lambda x, z: x < -0.07) for z in (0, 1)]
    mesh = joined(both=halves[0], also=halves[1])
    mesh.point_attrs["pin"] = np.tile(halves[0].point_attrs["pin"], 2)
    mesh.point_attrs["bend_stiffness"] = np.where(mesh.points[:, 2] > 0.5, 0.05, 1e-6)
    cloth = sinew.cloth(mesh)
    run(sinew.Simulation([cloth]), 48)
    assert cloth.points[:121, 1].min() < -0.17
    assert cloth.points[121:, 1].min() > -0.01


def test_a_rider_turns_with_the_cloth():
    mesh = fabric(11, pin=edge_pin)
    cloth = sinew.cloth(mesh)
    rider = sinew.Rider(ball(0.01, (0.2, 0.03, 0), 4), cloth)
    run(sinew.Simulation([cloth]), 240)
    assert rider.points.mean(0) == pytest.approx([-0.47, -0.7, 0], abs=0.005)


@pytest.mark.parametrize(("extension", "scale", "unevenness"), [(0, 2.5, 0.01), (1.05, 1.2, 0.3)])
def test_cloth_that_its_pins_stretch_far_is_stable(extension, scale, unevenness):
    """Equilateral triangles are the nearest to instability."""
    mesh = fabric(60, 0.5, pin=lambda x, z: np.isclose(np.maximum(np.abs(x), np.abs(z)), x.max()))
    mesh.points[:] = mesh.points @ [[1, 0, 0], [0, 1, 0], [-0.5, 0, np.sqrt(0.75)]]
    goal = sinew.Collider(mesh)
    cloth = sinew.cloth(mesh, on=[goal], extension=extension, self_collision=False)
    simulation = sinew.Simulation([cloth])
    for frame in range(16):
        goal.move(mesh.points * np.interp(frame, [0, 8], [1, scale]))
        simulation.step(1 / 24)
    assert stretches(cloth.points, mesh.points, triangles(mesh)) == pytest.approx(scale, rel=unevenness)
