"""The generated limb as a whole: repeatability, saved states, callbacks and failures."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sinew
from demo import limb
from shapes import moved, rms, run, tet_volumes

ANATOMY = limb.generate()


class Rig:
    def __init__(self, place=lambda points: points, scale=1.0, **params):
        self.place = place
        bones, muscles, body = (
            moved(mesh, place(mesh.points)) for mesh in (ANATOMY.bones, ANATOMY.muscles, ANATOMY.body)
        )
        self.bones, size = sinew.Collider(bones), 0.009 * scale
        self.muscles = sinew.muscle_solidify(muscles, on=[self.bones], element_size=size, **params)
        self.tissue = sinew.tissue_solidify(body, on=[self.muscles, self.bones], element_size=size, **params)
        self.skin = sinew.skin_solidify(body, on=[self.tissue], element_size=size, **params)
        self.simulation = sinew.Simulation([self.skin, self.tissue, self.muscles])

    def play(self, frames):
        for frame in frames:
            self.bones.move(self.place(ANATOMY.pose(frame)))
            run(self.simulation, 1)
        return self.skin.points


@pytest.fixture(scope="module")
def expected():
    with sinew.Context(threads=1):
        return Rig().play(range(1, 11))


@pytest.mark.parametrize("context", [{"threads": 2}, {"threads": 7}, {"max_vector_bits": 256}])
def test_threads_and_vector_width_do_not_change_a_bit(expected, context):
    with sinew.Context(**context):
        assert np.array_equal(Rig().play(range(1, 11)), expected)


@pytest.mark.parametrize("scale", [100, 1000])
def test_the_unit_does_not_matter(expected, scale):
    with sinew.Context(meters_per_unit=1 / scale):
        points = Rig(lambda points: points * scale, scale).play(range(1, 11))
    assert rms(points / scale, expected) < 2e-5


def test_ten_kilometres_from_the_origin_do_not_matter(expected):
    assert np.abs(Rig(lambda points: points + 1e4).play(range(1, 11)) - 1e4 - expected).max() < 1e-4


def test_a_cache_can_stand_in_for_a_layer(expected):
    rig, cached = Rig(), sinew.Collider(ANATOMY.body)
    skin = sinew.skin_solidify(ANATOMY.body, on=[cached], element_size=0.009)
    alone = sinew.Simulation([skin])
    for frame in range(1, 11):
        rig.play([frame])
        cached.move(rig.tissue.points)
        run(alone, 1)
    assert np.abs(skin.points - expected).max() < 1e-6


def test_a_saved_state_resumes_bit_for_bit_in_a_new_process(expected, tmp_path):
    rig = Rig()
    rig.play(range(1, 7))
    rig.bones.move(ANATOMY.pose(7))
    (tmp_path / "state").write_bytes(rig.simulation.save())
    script = """
from test_simulation import *
rig = Rig()
rig.simulation.restore(Path("state").read_bytes())
run(rig.simulation, 1)
np.save("points", rig.play(range(8, 11)))
"""
    subprocess.run([sys.executable, "-c", f"import sys; sys.path = {sys.path!r}\n{script}"], cwd=tmp_path, check=True)
    assert np.array_equal(np.load(Path(tmp_path, "points.npy")), expected)


def test_a_saved_state_holds_parameters_and_is_checked():
    rig = Rig()
    rig.muscles.set(muscletension={"triceps": 1})
    state = rig.simulation.save()
    tense = rig.play([1, 2])
    rig.muscles.set(muscletension=0)
    for damaged, cause in [
        (state[:-9], "truncated or corrupt"),
        (state[:99] + bytes([state[99] ^ 1]) + state[100:], "truncated or corrupt"),
        (state[:8] + b"\x63" + state[9:], "version 99"),
        (Rig(lambda points: points + 1).simulation.save(), "other geometry"),
        (Rig(density=900).simulation.save(), "another 'density'"),
        (sinew.Simulation([rig.muscles]).save(), "it has 1 layers"),
    ]:
        with pytest.raises(sinew.Error, match=cause):
            rig.simulation.restore(damaged)
    assert np.array_equal(rig.skin.points, tense)
    rig.simulation.restore(state)
    assert np.array_equal(rig.skin.points, ANATOMY.body.points)
    assert np.array_equal(rig.play([1, 2]), tense)


def test_a_step_that_fails_changes_nothing(expected):
    stop_in = []

    def progress(stage, _):
        if stage in stop_in:
            raise KeyboardInterrupt

    with sinew.Context(progress=progress, cancel=lambda: "anywhere" in stop_in):
        rig = Rig()
    rig.play(range(1, 6))
    muscles = rig.muscles.points
    stop_in[:] = ["skin"]
    with pytest.raises(KeyboardInterrupt):
        rig.play([6])
    stop_in[:] = ["anywhere"]
    with pytest.raises(sinew.Error, match="cancelled"):
        rig.play([6])
    stop_in.clear()
    rig.bones.move(ANATOMY.bones.points + 100)
    with pytest.raises(sinew.Error, match="muscle: a support jumps"):
        run(rig.simulation, 1)
    with pytest.raises(sinew.Error, match="did you mean 'biceps'"):
        rig.muscles.set(muscletension={"bicep": 1})
    assert np.array_equal(rig.muscles.points, muscles)
    assert np.array_equal(rig.play(range(6, 11)), expected)


@pytest.mark.parametrize("quality", [1, 3])
def test_the_limb_recovers_from_snapping_shut_in_one_frame(quality):
    rig = Rig(quality=quality)
    settled = rig.play([1] * 12)
    rig.play([20, 1, 20, 1])
    assert rms(rig.play([1] * 24), settled) < 1e-4
    assert np.all(tet_volumes(rig.muscles.solid) > 0) and np.all(tet_volumes(rig.tissue.solid) > 0)


@pytest.mark.parametrize("frame", [14, 17, 20])
def test_a_bent_elbow_comes_to_rest_and_leaves_no_dent(frame):
    rig = Rig()
    settled = rig.play([1] * 18)
    held = rig.play([*range(1, frame), *[frame] * 48])
    assert np.abs(rig.play([frame]) - held).max() < 1e-5
    assert np.abs(rig.play([*range(frame, 0, -1), *[1] * 24]) - settled).max() < 1e-4
