"""The package against the C ABI, and what it says to bad arguments."""

import dataclasses
import gc
import itertools
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sinew
from conftest import ROOT
from shapes import ball, box, joined, sheet
from sinew._library import SIGNATURES

HEADER = re.sub(r"//.*", "", (ROOT / "include/sinew.h").read_text())
MESH = ball(0.05, rings=8)
HAIR = sinew.Geometry.curves(np.eye(3), [3])


def test_signatures_match_the_header():
    def letter(argument):
        return "p" if "*" in argument else {"size_t": "s", "uint32_t": "u", "double": "d"}[argument.split()[0]]

    declared = re.findall(r"sinew_status\s+sinew_(\w+)\(([^)]*)\)", HEADER)
    assert {name: "".join(map(letter, arguments.split(","))) for name, arguments in declared} == SIGNATURES


def test_the_c_harness_calls_every_function():
    harness = "".join(file.read_text() for file in (ROOT / "tests/c").glob("*.c"))
    assert [name for name in re.findall(r"(sinew_\w+\()", HEADER) if name not in harness] == []


def test_the_table_can_be_read():
    assert {"muscle", "tissue", "skin", "soft_body", "dodge"} <= set(sinew.kinds())
    threshold = next(param for param in sinew.parameters("dodge", meters_per_unit=0.01) if param.name == "threshold")
    assert (threshold.default, threshold.unit, threshold.paintable) == (0.2, "scene units", False)
    assert sinew.parameters("simulation")[0].default == (0, -9.81, 0)


def test_the_core_needs_only_numpy():
    script = "import sys, sinew; assert not {'pxr', 'cffi', 'mitsuba', 'tinyobjloader'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="counts threads through /proc")
def test_a_context_joins_its_threads_when_its_last_object_goes():
    def thread_count():
        gc.collect()
        return len(list(Path("/proc/self/task").iterdir()))

    before = thread_count()
    with sinew.Context(threads=4):
        collider = sinew.Collider(MESH)
    assert thread_count() == before + 3
    del collider
    assert thread_count() == before


def painted(**attributes):
    return sinew.Geometry("mesh", MESH.points, MESH.counts, MESH.indices, attributes)


def in_centimetres():
    with sinew.Context(meters_per_unit=0.01):
        return sinew.Collider(MESH)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sinew.Geometry.mesh(np.zeros((3, 2)), [3], [0, 1, 2]), r"'points' has shape \(3, 2\)"),
        (lambda: sinew.Geometry.mesh(None, [3], [0, 1, 2]), "'points' must be"),
        (lambda: sinew.Geometry.mesh(np.eye(3), [3], [0, 1, 2.5]), "'indices' holds float64"),
        (lambda: sinew.Geometry.mesh(np.eye(3), [3], [0, 1, 2**32 + 2]), r"indices\[2\] is 4294967298"),
        (lambda: sinew.Geometry.mesh(np.eye(3), [3], [0, 1, 3]), r"indices\[2\] is 3"),
        (lambda: sinew.Geometry.curves(np.full((2, 3), np.nan), [2]), r"points\[0\] is \[NaN"),
        (lambda: sinew.Context(thread=2), "did you mean 'threads'"),
        (lambda: sinew.Context(threads=1.5), "'threads' is 1.5"),
        (lambda: sinew.soft_body(MESH, youngs="soft"), "did you mean 'young_modulus'"),
        (lambda: sinew.soft_body(MESH, density="heavy"), "'density' takes one number"),
        (lambda: sinew.soft_body(MESH, poisson_ratio=0.5), "'poisson_ratio' is 0.5"),
        (lambda: sinew.soft_body(MESH, young_modulus=1e10, density=1), "substeps a frame"),
        (lambda: sinew.soft_body(MESH, on=[sinew.Collider(MESH)]), "none is pinned"),
        (lambda: sinew.soft_body(None), "'geometry' must be a Geometry"),
        (lambda: sinew.soft_body(HAIR), "must be a polygon mesh, not curves"),
        (lambda: sinew.soft_body(sheet()), "encloses no volume"),
        (lambda: sinew.soft_body(sinew.Geometry.tets(sheet().points, range(4))), "tetrahedron 0 .* is flat"),
        (lambda: sinew.soft_body(painted(pin=[1, 0])), "'pin' has 2 values"),
        (lambda: sinew.soft_body(painted(density=-1)), "element 0: 'density' is -1"),
        (lambda: sinew.soft_body(painted(density="heavy")), "'density' must hold one number"),
        (lambda: sinew.muscle_solidify(joined(biceps=MESH), density={"bicep": 900}), "did you mean 'biceps'"),
        (lambda: sinew.muscle_solidify(MESH, on=[MESH]), r"'on\[0\]' must be a Collider or a layer"),
        (lambda: sinew.muscle_solidify(MESH, on=[in_centimetres()]), r"on\[0\] has meters_per_unit 0.01"),
        (lambda: sinew.tissue_solidify(MESH, on=[sinew.Collider(box((5, 5, 5), (6, 6, 6)))]), "nothing in 'on'"),
        (lambda: sinew.skin_solidify(MESH, on=[sinew.Collider(box((5, 5, 5), (6, 6, 6)))]), "nothing in 'on'"),
        (lambda: sinew.skin_solidify(MESH, on=[sinew.Collider(MESH)], element_size=1e-9), "raise element_size"),
        (lambda: sinew.cloth(sinew.soft_body(MESH).solid), "must be polygons or curves"),
        (lambda: sinew.cloth(MESH, extension=0.5), "'extension' is 0.5; it must be at least 1"),
        (lambda: sinew.cloth(sinew.Geometry.curves([[0, 0, 0]], [1])), "no curve of two points"),
        (lambda: sinew.cloth(sinew.Geometry.curves([[0, 0, 0]] * 2, [2])), "no segment with a length"),
        (lambda: sinew.cloth(MESH).solid, "this is a cloth"),
        (lambda: sinew.Simulation([sinew.Collider(MESH)]), r"'layers\[0\]' must be a layer"),
        (lambda: sinew.Simulation([sinew.soft_body(MESH)], gravity=-9.81), "'gravity' takes three numbers"),
        (lambda: sinew.Collider(MESH).move(MESH.points[1:]), "'points' has 127 points, but 128"),
        (lambda: sinew.Collider(MESH).move(None), "'points' is null"),
        (lambda: sinew.GuideDeform(HAIR, MESH).apply(MESH.points, out=np.empty((4, 3))), "'out' has 4 points"),
        (lambda: sinew.GuideDeform(HAIR, MESH).apply(MESH.points, out=np.empty((3, 3), int)), "'out' must be"),
        (lambda: sinew.Dodge(HAIR, MESH).apply(HAIR.points, out=np.empty((3, 3))[::-1]), "'out' must be writable"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(sinew.Error, match=message):
        call()


def test_sections_keep_their_parameters_together():
    for kind in sinew.kinds():
        sections = [name for name, _ in itertools.groupby(entry.section for entry in sinew.parameters(kind))]
        assert all(sections) and len(set(sections)) == len(sections)


def test_a_limit_is_taken_as_single_precision_rounds_it():
    assert float(np.float32(0.499)) > 0.499
    sinew.params.make_params("soft_body", {"poisson_ratio": np.float32(0.499)})
    with pytest.raises(sinew.Error, match="poisson_ratio"):
        sinew.params.make_params("soft_body", {"poisson_ratio": 0.4990001})


def test_a_star_gives_the_other_parts_their_value():
    square = sinew.Geometry.mesh([[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]], [4], [0, 1, 2, 3])
    pair = sinew.geometry.join([square, dataclasses.replace(square.flipped(), points=square.points + 2)], ["a", "b"])
    cloth = sinew.cloth(pair, pin={"b": 0, "*": 1})
    sinew.Simulation(cloth).step(0.1)
    assert np.array_equal(cloth.points[:4], square.points) and (cloth.points[4:, 1] < 1.96).all()
