"""The ways in which cloth tools fail their users, on default settings."""

import itertools

import numpy as np
import pytest

import sinew
from checkers import crossings, depths, stretches, triangles
from demo.swing import generated, generated_head
from shapes import ball, box, fabric, moved, rms, rotation, run


def sag(count=30, fps=24, quality=1, seconds=4):
    """Of a sheet that is held by its corners."""
    cloth = sinew.cloth(
        fabric(count, pin=lambda x, z: np.isclose(np.minimum(np.abs(x), np.abs(z)), x.max())), quality=quality
    )
    run(sinew.Simulation([cloth]), round(seconds * fps), fps)
    return -cloth.points[:, 1].min()


def test_frame_rate_and_quality_do_not_change_the_sag():
    assert [sag(fps=60), sag(quality=2), sag(quality=4)] == pytest.approx([sag()] * 3, rel=0.05)


def test_a_hanging_sheet_sags_alike_at_any_density():
    def drop(count):
        cloth = sinew.cloth(fabric(count, pin=lambda x, z: (x == x.min()) & np.isclose(np.abs(z), z.max())))
        simulation, drops = sinew.Simulation([cloth]), []
        for _ in range(14):
            simulation.step(1 / 24)
            drops.append(-cloth.points[:, 1].min())
        return max(drops)

    assert [drop(count) for count in (10, 50, 200)] == pytest.approx([1.0] * 3, rel=0.05)


def sleeve(radius=0.056, length=0.3, around=24, rings=21):
    """An open tube along X."""
    along, angle = np.indices((rings, around)).reshape(2, -1) * [[length / (rings - 1)], [2 * np.pi / around]]
    ring, place = np.indices((rings - 1, around)).reshape(2, -1)
    quads = ring[:, None] * around + np.c_[place, (place + 1) % around, (place + 1) % around + around, place + around]
    points = np.c_[along - length / 2, radius * np.cos(angle + 0.1), radius * np.sin(angle + 0.1)]
    return sinew.Geometry.mesh(points, [4] * len(quads), quads.ravel())


def arm(radius=0.05):
    round_ = ball(radius)
    return moved(round_, round_.points @ rotation((0, 0, 1), 90) * [8, 1, 1])


def swing(scale=1.0, offset=0.0, threads=0, neighbour=False):
    """A sleeve on an arm that is lifted. Returns every frame, in metres at the origin."""
    with sinew.Context(meters_per_unit=1 / scale, threads=threads):
        shifts = [offset] + [offset + 100] * neighbour
        arms = [sinew.Collider(moved(arm(), (arm().points + shift) * scale)) for shift in shifts]
        cloths = [sinew.cloth(moved(sleeve(), (sleeve().points + shift) * scale)) for shift in shifts]
        simulation, frames = sinew.Simulation(cloths, arms), []
        for frame in range(24):
            lifted = arm().points @ rotation((0, 0, 1), 10 * np.sin(min(frame, 12) * np.pi / 24) ** 2)
            for collider, shift in zip(arms, shifts, strict=True):
                collider.move((lifted + shift) * scale)
            simulation.step(1 / 24)
            frames.append(cloths[0].points / scale - offset)
    return np.array(frames)


@pytest.fixture(scope="module")
def swung():
    return swing()


@pytest.mark.parametrize("params", [{"scale": 100}, {"scale": 1000}, {"offset": 1e3}, {"offset": 1e4}], ids=str)
def test_neither_the_unit_nor_the_place_changes_a_garment(swung, params):
    assert np.abs(swing(**params) - swung).max() < 1e-4


@pytest.mark.parametrize("params", [{"threads": 1}, {"threads": 5}, {"neighbour": True}], ids=str)
def test_threads_and_a_second_character_change_no_bit(swung, params):
    assert np.array_equal(swing(**params), swung)


def test_threads_and_vector_widths_change_no_bit_of_a_large_drape():
    def drape(**params):
        with sinew.Context(**params):
            cloth = sinew.cloth(fabric(90, 0.7, (0, 0.11, 0)))
            run(sinew.Simulation([cloth], [sinew.Collider(ball(0.1))]), 9)
            return cloth.points

    assert np.array_equal(drape(threads=1, max_vector_bits=256), drape(threads=3))


@pytest.mark.parametrize("ratio", [0, 1, 10])
def test_damping_slows_neither_the_fall_nor_the_spin(ratio):
    mesh = fabric(12, 0.3)
    # Wind on one half sets it spinning.
    mesh.point_attrs["wind_scale"] = mesh.points[:, 0] > 0
    cloth = sinew.cloth(mesh, bend_stiffness=0.05, damping_ratio=ratio, segment_viscosity=ratio, bend_viscosity=ratio)
    simulation = sinew.Simulation([cloth])
    cloth.set(wind=(0, 2, 0))
    run(simulation, 1)
    cloth.set(wind=(0, 0, 0))
    run(simulation, 2)
    angles, heights = [], []
    for _ in range(24):
        run(simulation, 1)
        across = cloth.points[-12:].mean(0) - cloth.points[:12].mean(0)
        angles.append(np.arctan2(across[1], across[0]))
        heights.append(cloth.points[:, 1].mean())
    assert np.diff(heights, 2).mean() * 24**2 == pytest.approx(-9.81, rel=0.002)
    turns = np.diff(np.unwrap(angles))
    assert turns[0] > 0.05
    assert turns[-6:].mean() == pytest.approx(turns[:6].mean(), rel=0.01)


def test_a_sheet_falls_from_its_pins_at_true_speed():
    cloth = sinew.cloth(fabric(40, pin=lambda x, z: x == x.min()))
    run(sinew.Simulation([cloth]), 6)
    assert cloth.points[-40:, 1] == pytest.approx(-0.5 * 9.81 / 16, rel=0.02)


@pytest.mark.parametrize(
    ("mesh", "collider"),
    [
        (fabric(40, pin=lambda x, z: (x == x.min()) & np.isclose(np.abs(z), z.max())), None),
        (fabric(40, 0.8, (0, 0.21, 0)), ball(0.2)),
        (sleeve(0.07), arm()),
        (
            moved(fabric(30, 0.6), fabric(30, 0.6).points @ rotation((1, 0, 0.3), 80) + [0, 0.5, 0]),
            box((-2, -1, -2), (2, 0, 2)),
        ),
    ],
    ids=["hung", "draped", "worn", "heaped"],
)
def test_cloth_that_is_left_for_two_hundred_frames_is_at_rest(mesh, collider):
    cloth = sinew.cloth(mesh)
    simulation = sinew.Simulation([cloth], [sinew.Collider(collider)] if collider else [])
    run(simulation, 200)
    for _ in range(8):
        before = cloth.points
        run(simulation, 1)
        assert np.linalg.norm(cloth.points - before, axis=1).max() < 1e-5


def test_a_sleeve_that_starts_inside_the_arm_is_reported_and_not_launched():
    mesh, body = moved(sleeve(), sleeve().points + np.array([0, 0.014, 0])), arm()
    cloth = sinew.cloth(mesh)
    simulation = sinew.Simulation([cloth], [sinew.Collider(body)], gravity=(0, 0, 0))
    assert depths(mesh.points, body.points, triangles(body)).max() == pytest.approx(0.008, abs=5e-4)
    assert "points start inside a collider or layer, by up to 7." in cloth.report[-1]
    for _ in range(12):
        before = cloth.points
        run(simulation, 1)
        assert np.linalg.norm(cloth.points - before, axis=1).max() < 0.01
    assert depths(cloth.points, body.points, triangles(body)).max() < -0.0015


@pytest.mark.parametrize("layers", [1, 2])
def test_cloth_that_is_pinched_between_two_colliders_recovers(layers):
    upright = [fabric(25, 0.3, (0, 0.01 * layer, 0), pin=lambda x, z: x == x.min()) for layer in range(layers)]
    meshes = [moved(mesh, mesh.points @ rotation((0, 0, 1), -90)) for mesh in upright]
    cloths, globe = [sinew.cloth(mesh) for mesh in meshes], ball(0.06)
    jaws = [sinew.Collider(moved(globe, globe.points + np.array([0.1 * side, 0, 0]))) for side in (-1, 1)]
    simulation = sinew.Simulation(cloths, jaws)
    # They overlap by 12 mm, rub along each other, and part.
    for distance, rub in zip(
        np.interp(range(60), [0, 12, 24, 36], [0.1, 0.054, 0.054, 0.1]),
        np.interp(range(60), [12, 24], [0, 0.02]),
        strict=True,
    ):
        for jaw, side in zip(jaws, (-1, 1), strict=True):
            jaw.move(globe.points + side * np.array([distance, 0, rub]))
        simulation.step(1 / 24)
        assert (
            max(
                stretches(cloth.points, mesh.points, triangles(mesh)).max()
                for cloth, mesh in zip(cloths, meshes, strict=True)
            )
            < 1.1
        )
    assert crossings(*[(cloth.points, triangles(mesh)) for cloth, mesh in zip(cloths, meshes, strict=True)]) == 0
    assert max(rms(cloth.points, mesh.points) for cloth, mesh in zip(cloths, meshes, strict=True)) < 0.005


def test_a_jacket_over_a_shirt_makes_no_crossing():
    meshes = [sleeve(0.058), sleeve(0.07, 0.26, 19, 14)]
    cloths, body = [sinew.cloth(meshes[0]), sinew.cloth(meshes[1], density=0.6)], sinew.Collider(arm())
    simulation = sinew.Simulation(cloths, [body])
    for time in np.arange(48) / 24:
        body.move(
            arm().points @ rotation((1, 0, 0), 90 * np.sin(3 * time) ** 2) + 0.3 * np.sin([0, 7 * time, 5 * time]) ** 2
        )
        simulation.step(1 / 24)
        assert crossings(*[(cloth.points, triangles(mesh)) for cloth, mesh in zip(cloths, meshes, strict=True)]) == 0


def test_a_saved_state_resumes_bit_for_bit_and_a_teleport_changes_nothing():
    def make():
        cloth, body = sinew.cloth(sleeve(0.07)), sinew.Collider(arm())
        return cloth, body, sinew.Simulation([cloth], [body])

    cloth, body, simulation = make()
    run(simulation, 5)
    state = simulation.save()
    body.move(arm().points + 100)
    with pytest.raises(sinew.Error, match="a collider or support jumps"):
        run(simulation, 1)
    body.move(arm().points)
    run(simulation, 5)
    again, _, resumed = make()
    resumed.restore(state)
    run(resumed, 5)
    assert np.array_equal(again.points, cloth.points)


def test_uneven_steps_agree_with_even_ones():
    def fall(steps):
        cloth = sinew.cloth(fabric(30, pin=lambda x, z: x == x.min()))
        simulation = sinew.Simulation([cloth])
        for seconds in steps:
            simulation.step(seconds)
        return cloth.points

    assert rms(fall([1 / 24] * 9), fall(itertools.islice(itertools.cycle([1e-4, 0.1, 0.0249]), 9))) < 0.005


@pytest.mark.parametrize("outfit", [("tshirt", "jeans"), ("blouse", "skirt")], ids="+".join)
def test_an_outfit_stays_on_through_the_dance(data, outfit):
    folder = data / "garments/makehuman"
    body, meshes = sinew.read(folder / "body.obj"), [sinew.read(folder / f"{name}.obj") for name in outfit]
    cloths, collider, faces = (
        [sinew.cloth(mesh) for mesh in meshes],
        sinew.Collider(body),
        [triangles(mesh) for mesh in meshes],
    )
    simulation, start = (
        sinew.Simulation(cloths, [collider]),
        crossings(*zip([mesh.points for mesh in meshes], faces, strict=True)),
    )
    assert all("start inside" in cloth.report[-1] for cloth in cloths)
    for frame in range(2, 61):
        collider.move(points := sinew.read(folder / "body_dance.usdc", frame=frame).points)
        simulation.step(1 / 24)
    assert crossings(*zip([cloth.points for cloth in cloths], faces, strict=True)) < start / 3
    for cloth, mesh in zip(cloths, meshes, strict=True):
        depth = depths(cloth.points, points, triangles(body))
        assert depth.max() < 0
        assert np.median(depth) > -0.02
        assert cloth.points[:, 1].max() == pytest.approx(mesh.points[:, 1].max(), abs=0.06)


def test_threads_that_start_closer_than_they_are_thick_are_not_launched_and_come_to_rest():
    guides = generated(120, 1)
    guides.point_attrs["pin"] = np.arange(len(guides.points)) % guides.counts[0] < 4
    threads = sinew.cloth(guides, on=sinew.Collider(generated_head()))
    simulation = sinew.Simulation(threads)
    for _ in range(72):
        before = threads.points
        simulation.step(1 / 24)
        assert (threads.points - guides.points)[:, 1].max() < 0.01
    assert np.abs(threads.points - before).max() < 5e-4
