import numpy as np
import pytest

import beam_scene
import sinew
from beam_scene import box_of_tets
from shapes import ball, box, moved, part_volumes, rod, rotation, run, sheet, tet_volumes


def test_the_beam_peaks_within_two_percent_of_converged_fem():
    beam = beam_scene.beam()
    assert beam_scene.peak_drop(beam, beam_scene.simulate(beam)) == pytest.approx(beam_scene.TRUE_PEAK, rel=0.02)


def test_a_coarse_beam_is_as_accurate():
    beam = beam_scene.beam(3)
    # By converged explicit FEM on this mesh, which locks.
    assert beam_scene.peak_drop(beam, beam_scene.simulate(beam)) == pytest.approx(0.3441, rel=0.02)


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_do_not_change_a_bit(threads):
    results = []
    for count in (1, threads):
        with sinew.Context(threads=count):
            results.append(beam_scene.simulate(beam_scene.beam(), frames=3)[-1])
    assert np.array_equal(*results)


def test_vector_widths_agree():
    results = {}
    for bits in (512, 256, 128):
        with sinew.Context(max_vector_bits=bits):
            results[bits] = beam_scene.simulate(beam_scene.beam(4), frames=6)[-1]
    assert np.array_equal(results[512], results[256])
    # SSE has no fused multiply-add, so it rounds differently.
    assert np.abs(results[512] - results[128]).max() < 1e-5


def hanging_bar(spacing=0.02, scale=1.0):
    """0.4 m long, down the Y axis, held at its top."""
    across = round(0.04 / spacing)
    bar = box_of_tets((across, 10 * across, across), spacing * scale)
    bar.point_attrs["pin"] = bar.points[:, 1] == bar.points[:, 1].max()
    return bar


def stretches(bar, frames=24, fps=24, **params):
    body = sinew.soft_body(bar, **{"young_modulus": 4e5, "poisson_ratio": 0, "damping_ratio": 1, **params})
    simulation, end, history = sinew.Simulation([body]), bar.points[:, 1] == bar.points[:, 1].min(), []
    for _ in range(frames):
        simulation.step(1 / fps)
        history.append((bar.points - body.points)[end, 1].mean())
    return np.array(history)


#: density x g x length^2 / (2 E)
BAR_STRETCH = 1000 * 9.81 * 0.4**2 / (2 * 4e5)


@pytest.mark.parametrize(
    ("spacing", "fps", "params", "factor"),
    [
        (0.02, 24, {}, 1),
        (0.01, 24, {}, 1),
        (0.02, 60, {}, 1),
        (0.02, 24, {"quality": 4}, 1),
        (0.02, 24, {"density": 2000}, 2),
        (0.02, 24, {"young_modulus": 1.6e6}, 0.25),
    ],
)
def test_a_hanging_bar_stretches_as_theory_says(spacing, fps, params, factor):
    assert stretches(hanging_bar(spacing), fps, fps, **params)[-1] == pytest.approx(factor * BAR_STRETCH, rel=0.03)


def test_more_quality_only_gets_closer():
    errors = [abs(stretches(hanging_bar(), quality=quality)[-1] / BAR_STRETCH - 1) for quality in (1, 4, 16)]
    assert errors == sorted(errors, reverse=True) and errors[-1] < 1e-3


def test_a_filled_surface_stretches_as_theory_says():
    bar = rod(0.4, 0.03)
    bar.point_attrs["pin"] = bar.points[:, 1] == bar.points[:, 1].max()
    assert stretches(bar, element_size=0.008)[-1] == pytest.approx(BAR_STRETCH, rel=0.08)


def test_the_unit_and_the_place_do_not_matter():
    expected = stretches(hanging_bar(), 4)
    with sinew.Context(meters_per_unit=0.001):
        assert stretches(hanging_bar(scale=1000), 4) / 1000 == pytest.approx(expected, rel=2e-3)
    far = hanging_bar()
    assert stretches(moved(far, far.points + 1e4), 4) == pytest.approx(expected, rel=2e-3)


def test_poisson_ratio_sets_the_thinning():
    bar = hanging_bar()
    body = sinew.soft_body(bar, young_modulus=4e5, poisson_ratio=0.3, damping_ratio=1)
    run(sinew.Simulation([body]), 24)
    grid = body.points.reshape(3, 21, 3, 3)
    lengthwise = (grid[:, 12, :, 1] - grid[:, 8, :, 1]).mean() / 0.08 - 1
    across = (grid[2, 10, :, 0] - grid[0, 10, :, 0]).mean() / 0.04 - 1
    assert -across / lengthwise == pytest.approx(0.3, abs=0.02)


def test_painted_stiffness_applies_where_it_is_painted():
    bar = hanging_bar(0.01)
    # The upper half does three quarters of the stretching.
    bar.point_attrs["young_modulus"] = np.where(bar.points[:, 1] > 0.195, 8e5, 4e5)
    assert stretches(bar)[-1] == pytest.approx((0.75 / 2 + 0.25) * BAR_STRETCH, rel=0.04)


@pytest.mark.parametrize("ratio", [0, 0.05, 0.2])
def test_damping_ratio_gives_its_logarithmic_decrement(ratio):
    beam = beam_scene.beam(4)
    body = sinew.soft_body(beam, young_modulus=4e6, poisson_ratio=0.3, damping_ratio=ratio)
    # The mesh is symmetric about this diagonal, so the beam swings in one plane.
    simulation, tip, drops = sinew.Simulation([body], gravity=(0, -1, -1)), beam.points[:, 0] > 0.999, []
    for _ in range(240):
        simulation.step(1 / 120)
        drops.append(body.points[tip, 2].mean())
    slopes = np.sign(np.diff(drops))
    swings = np.abs(np.diff(np.array(drops[1:-1])[slopes[1:] != slopes[:-1]]))
    assert np.log(swings[0] / swings[2]) / (2 * np.pi) == pytest.approx(ratio, abs=0.01, rel=0.15)


@pytest.mark.parametrize("ratio", [0, 1, 10])
def test_damping_slows_neither_falling_nor_spinning(ratio):
    cube = box_of_tets((4, 4, 4), 0.025)
    falling = sinew.soft_body(cube, damping_ratio=ratio)
    run(sinew.Simulation([falling]), 24)
    assert cube.points[:, 1] - falling.points[:, 1] == pytest.approx(9.81 / 2, rel=2e-3)

    # A paddle strikes one edge, and from then on the cube is free.
    paddle = box((-0.12, -0.1, 0.08), (-0.001, 0.2, 0.2))
    collider, body = sinew.Collider(paddle), sinew.soft_body(cube, young_modulus=1e6, damping_ratio=1)
    simulation = sinew.Simulation([body], [collider], gravity=(0, 0, 0))
    collider.move(paddle.points + np.array([0.01, 0, 0]))
    run(simulation, 1)
    collider.move(paddle.points - [0.1, 0, 0])
    run(simulation, 2)
    body.set(damping_ratio=ratio)
    angles = []
    for _ in range(12):
        run(simulation, 1)
        edge = body.points[-1] - body.points[24]
        angles.append(np.arctan2(edge[2], edge[0]))
    turns = np.diff(np.unwrap(angles))
    assert abs(turns[0]) > 0.02
    assert turns[-1] == pytest.approx(turns[0], rel=0.03)


def test_half_a_pin_is_a_five_hertz_spring():
    cube = box_of_tets((2, 2, 2), 0.05)
    body = sinew.soft_body(cube, pin=0.5, damping_ratio=0, quality=4)
    simulation, drops = sinew.Simulation([body]), []
    for _ in range(24):
        simulation.step(1 / 120)
        drops.append((cube.points - body.points)[:, 1].mean())
    assert max(drops) == pytest.approx(2 * 9.81 / (10 * np.pi) ** 2, rel=0.03)
    assert np.argmax(drops) + 1 == 12


def test_pins_ride_on_a_support_that_swings():
    bar, handle = hanging_bar(), ball(0.03, (0.02, 0.43, 0.02))
    support = sinew.Collider(handle)
    body = sinew.soft_body(bar, on=[support])
    turn = rotation((1, 2, 3), 20)
    support.move(handle.points @ turn)
    sinew.Simulation([body]).step(0.2)
    pinned = bar.point_attrs["pin"]
    assert np.abs(body.points - bar.points @ turn)[pinned].max() < 1e-6


def test_a_crushed_body_recovers():
    cube, press = box_of_tets((5, 5, 5), 0.02), sheet(0.11)
    lid = sinew.Collider(moved(press, press.points[::-1]))
    body = sinew.soft_body(cube, young_modulus=2e4, poisson_ratio=0.3, damping_ratio=0.5)
    simulation = sinew.Simulation([body], [sinew.Collider(sheet(0.0)), lid], gravity=(0, 0, 0))
    for height in np.r_[np.linspace(0.11, 0.025, 12), 0.025]:
        lid.move(sheet(height).points[::-1])
        run(simulation, 1)
    assert np.ptp(body.points[:, 1]) < 0.03
    lid.move(sheet(0.3).points[::-1])
    run(simulation, 36)
    assert tet_volumes(body.solid) == pytest.approx(tet_volumes(cube), rel=0.02)


@pytest.mark.parametrize(("floor", "quality"), [(sheet(), 1), (box((-1, -1, -1), (1, 0, 1)), 1), (sheet(), 6)])
def test_a_dropped_ball_comes_to_rest_on_a_collider(floor, quality):
    mesh = ball(0.05, (0, 0.3, 0))
    body = sinew.soft_body(mesh, young_modulus=5e4, damping_ratio=0.5, element_size=0.012, quality=quality)
    simulation, lowest = sinew.Simulation([body], [sinew.Collider(floor, outer_fatness=0.01)]), []
    for _ in range(60):
        run(simulation, 1)
        lowest.append(body.points[:, 1].min())
    assert min(lowest) > 0.007
    assert lowest[-6:] == pytest.approx([0.01] * 6, abs=0.001)
    assert part_volumes(mesh, body.points) == pytest.approx(part_volumes(mesh, mesh.points), rel=0.02)


@pytest.mark.parametrize("mesh", [box_of_tets((3, 3, 3), 0.02), ball(0.03)], ids=["tets", "filled"])
def test_an_open_collider_blocks_from_behind_too(mesh):
    floor, body = sheet(-0.2), sinew.soft_body(mesh, damping_ratio=0.5)
    simulation = sinew.Simulation([body], [sinew.Collider(moved(floor, floor.points[::-1]))])
    # Long enough for it to stop bouncing.
    run(simulation, 72)
    state = simulation.save()
    run(simulation, 12)
    rested = body.points
    assert rested[:, 1].min() == pytest.approx(-0.2, abs=0.001)
    simulation.restore(state)
    run(simulation, 12)
    assert np.array_equal(body.points, rested)


def test_a_body_that_starts_in_a_collider_is_eased_out():
    body = sinew.soft_body(box_of_tets((3, 3, 3), 0.02))
    simulation = sinew.Simulation([body], [sinew.Collider(box((-1, -1, -1), (1, 0.008, 1)))])
    for _ in range(12):
        run(simulation, 1)
        assert body.points[:, 1].min() < 0.011
    assert body.points[:, 1].min() == pytest.approx(0.008, abs=5e-4)
