"""The ways in which flesh simulations fail their users, on default settings."""

import numpy as np
import pytest

import sinew
from demo import limb
from rigs import SIDEWAYS, WEIGHTLESS, Limb, Sling
from shapes import ball, joined, moved, part_volumes, rms, rod, rotation, run, self_overlap, spindle, tet_volumes

ANATOMY = limb.generate()
IS_FOREARM = np.any(ANATOMY.pose(20) != ANATOMY.bones.points, axis=1)
#: Skin buckles in the crease of the elbow, where the last bit of rounding decides its folds.
IS_CREASE = (np.abs(ANATOMY.body.points[:, 1]) < 0.05) & (ANATOMY.body.points[:, 2] > 0)


def bent(degrees):
    return np.where(IS_FOREARM[:, None], ANATOMY.bones.points @ rotation((-1, 0, 0), degrees), ANATOMY.bones.points)


def eased(count):
    shares = np.arange(1, count + 1) / count
    return shares * shares * (3 - 2 * shares)


class Arm:
    def __init__(self, muscle=None, tissue=None, skin=None, scale=1, offset=0, gravity=(0, -9.81, 0), **params):
        self.scale, self.offset = scale, offset
        bones, muscles, body = (
            moved(mesh, mesh.points * scale + offset) for mesh in (ANATOMY.bones, ANATOMY.muscles, ANATOMY.body)
        )
        self.bones = sinew.Collider(bones)
        self.muscles = sinew.muscle_solidify(muscles, [self.bones], **params, **(muscle or {}))
        self.tissue = sinew.tissue_solidify(body, [self.muscles, self.bones], **params, **(tissue or {}))
        self.skin = sinew.skin_solidify(body, [self.tissue], **params, **(skin or {}))
        self.layers = [self.muscles, self.tissue, self.skin]
        self.simulation = sinew.Simulation(self.layers, gravity=gravity)

    def play(self, poses, fps=24):
        """Returns the skin, in metres and where it was modelled."""
        for pose in poses:
            self.bones.move(pose * self.scale + self.offset)
            run(self.simulation, 1, fps)
        return (self.skin.points - self.offset) / self.scale


def muscle_sag(fps, quality):
    sling = Sling(gravity=SIDEWAYS, element_size=0, quality=quality)
    run(sling.simulation, 2 * fps, fps)
    return sling.belly()[0]


def tissue_sag(fps, quality):
    limb = Limb({"element_size": 0, "quality": quality})
    run(limb.simulation, fps // 2, fps)
    return limb.middle()[:, 0].mean()


def skin_sag(fps, quality):
    globe = ball(0.05, rings=40)
    skin = sinew.skin_solidify(globe, [sinew.Collider(globe)], quality=quality)
    run(sinew.Simulation([skin]), fps // 2, fps)
    return rms(skin.points, globe.points)


def arm_sag(fps, quality):
    return rms(Arm(gravity=SIDEWAYS, quality=quality).play([bent(0)] * (fps // 2), fps), ANATOMY.body.points)


@pytest.mark.parametrize("sag", [muscle_sag, tissue_sag, skin_sag, arm_sag])
def test_frame_rate_and_quality_do_not_change_the_sag(sag):
    sags = np.array([sag(*settings) for settings in [(24, 1), (60, 1), (24, 2), (24, 4)]])
    assert sags / sags[0] == pytest.approx(1, abs=0.05)


CURL = [bent(degrees) for degrees in [*(105 * eased(14)), *[105] * 4]]


@pytest.fixture(scope="module")
def curled():
    arm = Arm()
    return arm.play(CURL), [layer.tet_count for layer in arm.layers]


@pytest.mark.parametrize("scale", [100, 1000])
def test_the_unit_changes_neither_the_meshes_nor_the_motion(curled, scale):
    with sinew.Context(meters_per_unit=1 / scale):
        arm = Arm(scale=scale)
    assert [layer.tet_count for layer in arm.layers] == curled[1]
    differences = np.linalg.norm(arm.play(CURL) - curled[0], axis=1)
    assert np.percentile(differences, 90) < 1e-5 and np.percentile(differences, 99) < 5e-4


@pytest.mark.parametrize("distance", [1e3, 1e4])
def test_a_shot_far_from_the_origin_matches_and_does_not_flicker(curled, distance):
    arm = Arm(offset=distance * np.array([0.6, 0.64, -0.48]))
    differences = np.abs(arm.play(CURL) - curled[0])
    assert differences[~IS_CREASE].max() < 1e-4 and differences.max() < 0.005
    held = arm.play(CURL[-1:] * 24)
    assert np.abs(arm.play(CURL[-1:]) - held).max() < 1e-5


def test_damping_slows_neither_the_fall_nor_the_spin():
    def fallen(ratio):
        muscles = sinew.muscle_solidify(
            joined(a=spindle(), b=spindle(centre=(0.036, 0, 0))), damping_ratio=ratio, muscle_damping_ratio=ratio
        )
        run(sinew.Simulation([muscles]), 12)
        return muscles.points

    def spun(ratio):
        flesh = Limb({"damping_ratio": ratio, "core_damping_ratio": ratio}, {"damping_ratio": ratio}, WEIGHTLESS)
        for angle in np.cumsum(np.r_[10 * eased(12), [10] * 36]):
            flesh.collider.move(flesh.bone.points @ rotation((1, 0, 0), angle))
            run(flesh.simulation, 1)
        return flesh.skin.points

    for motion in fallen, spun:
        plain = motion(0 if motion is fallen else 1)
        assert all(np.abs(motion(ratio) - plain).max() < 2e-4 for ratio in (0, 1, 10))


def test_a_punch_at_ten_metres_a_second_leaves_the_ends_on_their_bones():
    arm, start = Arm(), bent(0)
    rest = arm.muscles.geometry("ends").points
    for distance in np.cumsum([5, 10, 10, 0, 0, 0]) / 24:
        skin = arm.play([start + np.array([0, 0, distance])])
        assert np.abs(arm.muscles.geometry("ends").points - rest - [0, 0, distance]).max() < 0.001
        assert np.abs(skin - ANATOMY.body.points - [0, 0, distance]).max() < 0.1
    assert rms(arm.play([start + np.array([0, 0, distance])] * 24) - [0, 0, distance], Arm().play([start] * 24)) < 1e-4


def test_a_limb_that_glides_at_thirty_metres_a_second_moves_as_if_it_stood_still():
    still, gliding = Arm(), Arm()
    poses = [bent(0)] * 40 + [bent(degrees) for degrees in 70 * eased(12)]
    offsets = np.cumsum(np.minimum(np.arange(1, len(poses) + 1) * 1.5, 30) / 24)[:, None] * [0, 0, 1]
    moving = gliding.play([pose + offset for pose, offset in zip(poses, offsets, strict=True)]) - offsets[-1]
    differences = np.abs(moving - still.play(poses))
    assert differences[~IS_CREASE].max() < 0.0005 and differences.max() < 0.005
    assert [layer.substeps for layer in gliding.layers] == [layer.substeps for layer in still.layers]


def test_a_bone_swings_about_its_hinge_within_a_step():
    whole, divided = Limb(gravity=WEIGHTLESS), Limb(gravity=WEIGHTLESS)
    for flesh, steps in (whole, 1), (divided, 24):
        for step in range(1, steps + 1):
            flesh.collider.move(
                (flesh.bone.points + np.array([0, 0.3, 0])) @ rotation((0, 0, 1), 90 * step / steps) - [0, 0.3, 0]
            )
            flesh.simulation.step(1 / steps)
    assert rms(whole.tissue.points, divided.tissue.points) < 1e-4


@pytest.mark.parametrize(("degrees", "tension"), [(120, 0), (60, 1)])
def test_a_pose_that_is_held_for_two_hundred_frames_is_at_rest(degrees, tension):
    arm = Arm({"muscletension": tension})
    arm.play([bent(angle) for angle in [*(degrees * eased(16)), *[degrees] * 190]])
    for _ in range(10):
        before = [layer.points for layer in arm.layers]
        run(arm.simulation, 1)
        assert all(np.abs(layer.points - points).max() < 1e-5 for layer, points in zip(arm.layers, before, strict=True))


SHRUNK = {"rest_scale": 0.8, "surface_rest_scale": 0.8}


def test_a_start_at_full_tension_and_shrunk_does_not_pop():
    arm = Arm({"muscletension": 1}, {"core_rest_scale": 0.8, **SHRUNK}, SHRUNK, gravity=WEIGHTLESS)
    frames = np.array([ANATOMY.body.points, *(arm.play([bent(0)]) for _ in range(30))])
    steps = np.sqrt(np.mean(np.sum(np.diff(frames, axis=0) ** 2, axis=2), axis=1))
    whole = rms(frames[-1], frames[0])
    assert whole > 0.003
    assert steps[0] < 0.1 * whole and steps.max() < 0.25 * whole and steps.sum() < 1.3 * whole


def test_uneven_steps_agree_with_even_ones_while_stiffness_and_tension_are_keyed():
    def played(times):
        arm = Arm(tissue={"rest_scale": 0.9})
        for start, end in zip(np.r_[0, times], times, strict=False):
            arm.muscles.set(muscletension={"biceps": end}, shape_stiffness=8e3 * (1 + 2 * end))
            arm.tissue.set(shape_stiffness=4e3 * (1 - 0.5 * end))
            arm.bones.move(bent(70 * end * end * (3 - 2 * end)))
            arm.simulation.step(end - start)
        return arm.skin.points

    uneven = np.cumsum(np.random.default_rng(0).uniform(0.1, 1.9, 24))
    difference = np.linalg.norm(played(np.arange(1, 25) / 24) - played(uneven / uneven[-1]), axis=1)
    assert difference.mean() < 0.0002 and difference.max() < 0.002


@pytest.mark.parametrize("frames", [16, 3])
def test_an_elbow_that_is_folded_to_150_degrees_recovers(frames):
    arm = Arm()
    rest = arm.play([bent(0)] * 16)
    fold = [*(150 * eased(frames)), *[150] * 8]
    assert np.abs(arm.play([bent(angle) for angle in [*fold, *fold[::-1], *[0] * 24]]) - rest).max() < 0.001
    assert all(tet_volumes(layer.solid).min() > 0 for layer in arm.layers)


def test_skin_stays_out_of_itself_in_the_crease_of_a_joint():
    def deep_points(collides):
        points = Arm(skin={"self_collision": collides}).play(CURL)
        return np.sum(self_overlap(ANATOMY.body, points, 0.003))

    assert deep_points(True) < 0.15 * deep_points(False)


@pytest.mark.parametrize("kind", ["muscle", "tissue", "skin"])
def test_two_hundred_thousand_faces_give_a_valid_solid(kind):
    mesh = ball(0.05, rings=317)
    layer = getattr(sinew, f"{kind}_solidify")(
        mesh, [sinew.Collider(ball(0.045) if kind != "muscle" else rod(0.2, 0.002))]
    )
    assert len(mesh.counts) > 2e5 and tet_volumes(layer.solid).min() > 0
    run(sinew.Simulation([layer]), 2)
    assert part_volumes(mesh, layer.points) == pytest.approx(part_volumes(mesh, mesh.points), rel=0.02)
