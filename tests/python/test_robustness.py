"""Cancelling, limits and kept states. `tests/c`, `tests/guest` and `tests/properties.rs` hold the other promises."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sinew
from lawns import BALL, HAIR
from shapes import ball, box, fabric, joined, moved, run, spindle

CANCELLED, DIVERGED = 4, 5


class Shot:
    """A small one with every kind of layer."""

    def __init__(self):
        self.rest = joined(upper=ball(0.01, (0, 0.088, 0)), lower=ball(0.01, (0, -0.088, 0)))
        self.bones, body, size = (
            sinew.Collider(self.rest),
            box((-0.04, -0.11, -0.04), (0.04, 0.11, 0.04)),
            {"element_size": 0.03},
        )
        muscle = sinew.muscle_solidify(spindle(), self.bones, muscletension=0.3, **size)
        tissue = sinew.tissue_solidify(body, [muscle, self.bones], **size)
        skin, sheet, jelly = sinew.skin_solidify(body, tissue, **size), fabric(7), ball(0.03, (0.3, 0.16, 0))
        cloth = sinew.cloth(moved(sheet, 0.2 * sheet.points + [0, 0.115, 0]), skin)
        self.layers = [muscle, tissue, skin, cloth, sinew.soft_body(jelly, **size)]
        self.simulation = sinew.Simulation(self.layers)

    def play(self, frames):
        for frame in frames:
            self.bones.move(self.rest.points + np.array([0.002 * frame, 0, 0]))
            run(self.simulation, 1)
        return np.vstack([layer.points for layer in self.layers])


class Impatient:
    """Cancels at one of its questions."""

    def __init__(self):
        self.left = None

    def __call__(self):
        if self.left is None:
            return False
        self.left -= 1
        return self.left < 0

    def until_done(self, call):
        """Cancels later and later, and yields after each failure."""
        for patience in itertools.count():
            self.left = int(1.3**patience) - 1
            try:
                self.result = call()
            except sinew.Error as error:
                assert error.status == CANCELLED
                self.left = None
                yield
            else:
                self.left = None
                return


@pytest.mark.parametrize("threads", [1, 3])
def test_a_step_that_is_cancelled_anywhere_changes_nothing(threads):
    from test_simulation import ANATOMY, Rig

    def make():
        rig, sheet = Rig(), fabric(40)
        cloth = sinew.cloth(moved(sheet, 0.3 * sheet.points + [0, 0.37, 0]), rig.skin)
        return rig, sinew.Simulation([rig.muscles, rig.tissue, rig.skin, cloth])

    host = Impatient()
    with sinew.Context(threads=threads, cancel=host):
        (rig, simulation), (twin, undisturbed), failures = make(), make(), 0
        for frame in 4, 8:
            for each in rig, twin:
                each.bones.move(ANATOMY.pose(frame))
            before = simulation.save()
            for _ in host.until_done(lambda: simulation.step(1 / 6)):
                failures += 1
                assert simulation.save() == before
            undisturbed.step(1 / 6)
    assert failures > 20 and simulation.save() == undisturbed.save()


def test_one_long_run_of_substeps_can_be_cancelled():
    """Without damping or supports, a step is one interval."""
    host = Impatient()
    with sinew.Context(cancel=host):
        body = sinew.soft_body(
            box((0, 0, 0), (1, 1, 1)), element_size=0.03, young_modulus=1e7, damping_ratio=0, self_collision=0
        )
        simulation, host.left = sinew.Simulation(body), 3
        with pytest.raises(sinew.Error, match="cancelled"):
            simulation.step(1)


def test_a_cancelled_dodge_leaves_its_output_and_its_history():
    host, out = Impatient(), np.zeros_like(HAIR.points)
    with sinew.Context(threads=2, cancel=host):
        dodge = sinew.Dodge(HAIR, BALL, temporal=True)
        empty, failures = dodge.save(), 0
        for _ in host.until_done(lambda: dodge.apply(HAIR.points, 1, out)):
            failures += 1
            assert not out.any() and dodge.save() == empty
    assert failures and np.array_equal(out, sinew.Dodge(HAIR, BALL).apply(HAIR.points))


def test_a_step_that_runs_away_is_undone_and_reported():
    with sinew.Context(meters_per_unit=1e-6):
        far = fabric(3)
        cloth = sinew.cloth(moved(far, 1e6 * far.points + [0, 9.9e8, 0]), self_collision=0)
        simulation = sinew.Simulation(cloth, gravity=(0, 1e4, 0))
    before = simulation.save()
    with pytest.raises(sinew.Error, match="ran away and was undone") as caught:
        simulation.step(0.1)
    assert caught.value.status == DIVERGED and simulation.save() == before


STRAY = "moved(m := ball(0.1), np.where(np.arange(len(m.points))[:, None] == 0, m.points + [900, 0, 0], m.points))"
REFUSED = [
    (
        "sinew.soft_body(ball(0.1), element_size=1e-9)",
        r"about 2.\de25 tetrahedra, and the limit is 2e7; raise element_size",
    ),
    ("sinew.muscle_solidify(ball(0.1), element_size=1e-9)", "tetrahedra, and the limit"),
    ("sinew.tissue_solidify(ball(0.1), sinew.Collider(ball(0.05)), element_size=1e-9)", "tetrahedra, and the limit"),
    ("sinew.skin_solidify(ball(0.1), sinew.Collider(ball(0.09)), element_size=1e-9)", "tetrahedra, and the limit"),
    (f"sinew.skin_solidify({STRAY}, sinew.Collider(ball(0.09)), element_size=0.01)", "remove stray points"),
    ("sinew.soft_body(ball(0.1), young_modulus=1e30)", "'young_modulus' is 1e30; it must be from 1.0 to 1"),
    ("sinew.cloth(fabric(4), segment_stiffness=1e30)", "'segment_stiffness' is 1e30; it must be from"),
    (
        "sinew.soft_body(ball(0.01), young_modulus=1e10, density=0.1)",
        r"need \S+ substeps a frame, .* lower the stiffness",
    ),
    ("sinew.Simulation(sinew.cloth(fabric(4))).step(1e6)", r"needs \S+ substeps, and the limit is 50000; shorten"),
    ("sinew.Dodge(HAIR, ball(0.1), collision_match='a' * 10**6)", "1000000 bytes, and the limit is 4096"),
    ("sinew.Dodge(HAIR, ball(0.1), collision_match='(a{999}){999}{999}')", "is not a regular expression"),
    ("sinew.muscle_solidify(ball(0.1), glue_include=['*'] * 20000)", "20000 names, and the limit is 10000"),
    ("sinew.Simulation(sinew.cloth(fabric(3)), [sinew.Collider(fabric(3))] * 2000)", "the limit is 1000; join"),
]


def test_what_is_past_a_limit_is_refused_under_a_cap_on_memory_and_time():
    script = """
import resource, time
from test_robustness import *
size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 300_000_000
resource.setrlimit(resource.RLIMIT_AS, (size, size))
resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 10,) * 2)
for call, message in REFUSED:
    with sinew.Context(threads=1), pytest.raises(sinew.Error, match=message):
        eval(call)
"""
    subprocess.run([sys.executable, "-c", f"import sys; sys.path = {sys.path!r}\n{script}"], check=True)


def test_a_state_saved_in_the_first_format_still_opens():
    shot = Shot()
    shot.simulation.restore((Path(__file__).parent / "state_v1.bin").read_bytes())
    assert np.abs(shot.play(range(4, 6)) - Shot().play(range(1, 6))).max() < 1e-3


def saved_things():
    dodge, deform = sinew.Dodge(HAIR, BALL, temporal=True), sinew.GuideDeform(HAIR, BALL)
    simulation = sinew.Simulation(sinew.cloth(fabric(3)))
    return {
        "simulation state": (simulation.save(), simulation.restore),
        "capture": (deform.save(), sinew.GuideDeform.load),
        "dodge history": (dodge.save(), dodge.restore),
    }


@pytest.mark.parametrize("name", ["simulation state", "capture", "dodge history"])
def test_bad_blobs_are_refused_by_name(name):
    things = saved_things()
    blob, load = things.pop(name)
    cases = [(other, f"not a Sinew {name}") for other, _ in things.values()] + [(b"", f"not a Sinew {name}")]
    cases += [(blob[:-1], "truncated or corrupt"), (blob[:-1] + bytes([blob[-1] ^ 1]), "truncated or corrupt")]
    for spoilt, message in [*cases, (blob[:8] + b"\x02" + blob[9:], "format version 2.*newer Sinew")]:
        with pytest.raises(sinew.Error, match=message):
            load(spoilt)


@pytest.mark.parametrize("threads", [1, 4])
def test_a_second_character_leaves_the_flesh_of_the_first_unchanged(threads):
    alone = Shot().play(range(1, 5))
    with sinew.Context(threads=threads):
        shot, far = Shot(), ball(0.1, (100, 0, 0))
        bone = sinew.Collider(moved(far, 0.5 * far.points + [50, 0, 0]))
        other = sinew.tissue_solidify(far, bone, element_size=0.02, shape_stiffness=1e5)
        shot.simulation = sinew.Simulation([other, *shot.layers])
    assert np.array_equal(shot.play(range(1, 5)), alone)


@pytest.mark.parametrize(("scale", "shift"), [(100, 0), (1000, 0), (1, 1e3), (1, 1e4)])
def test_neither_the_unit_nor_the_place_changes_a_dodge(scale, shift):
    with sinew.Context(meters_per_unit=1 / scale):
        hair, obstacle = (moved(each, each.points * scale + shift) for each in (HAIR, BALL))
        points = (sinew.Dodge(hair, obstacle).apply(hair.points) - shift) / scale
    assert np.abs(points - sinew.Dodge(HAIR, BALL).apply(HAIR.points)).max() < 1e-4
