import itertools

import igl
import numpy as np
import pytest

import sinew
from shapes import ball, box, joined, moved, piece_count, rod, rotation, run, signed_distances, spindle, tet_volumes
from sinew.geometry import fan_triangles


def triangle_mesh(points, triangles):
    return sinew.Geometry.mesh(points, np.full(len(triangles), 3), triangles)


def test_a_lattice_covers_the_surface_with_even_tetrahedra():
    mesh = spindle()
    layer = sinew.soft_body(mesh, element_size=0.005)
    solid = layer.solid
    assert layer.element_size == pytest.approx(0.005, rel=1e-3)
    assert np.array_equal(layer.points, mesh.points)
    assert np.all(tet_volumes(solid) > 0.99 * 0.005**3 / 6)
    corners = solid.points[solid.indices.reshape(-1, 4)]
    normals = [
        np.cross(corners[:, b] - corners[:, a], corners[:, c] - corners[:, a])
        for a, b, c in [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
    ]
    normals = [normal / np.linalg.norm(normal, axis=1, keepdims=True) for normal in normals]
    assert min(np.degrees(np.arccos(-np.sum(a * b, 1))).min() for a, b in itertools.combinations(normals, 2)) > 54
    assert signed_distances(solid.points, mesh).max() < 0.005 * 3**0.5
    # A conforming mesh has as boundary only the faces outside the surface.
    boundary = igl.boundary_facets(solid.indices.reshape(-1, 4).astype(np.int64))[0]
    assert signed_distances(solid.points[boundary].mean(1), mesh).min() > -1e-6


def damaged(kind):
    mesh, random = ball(0.05), np.random.default_rng(0)
    points, triangles = mesh.points, fan_triangles(mesh)
    chosen = random.random(len(triangles)) < 0.1
    match kind:
        case "holes":
            triangles = triangles[random.random(len(triangles)) > 0.02]
        case "open top":
            triangles = triangles[points[triangles].mean(1)[:, 1] < 0.045]
        case "flipped faces":
            triangles[chosen] = triangles[chosen, ::-1]
        case "inside out":
            triangles = triangles[:, ::-1]
        case "duplicate faces":
            triangles = np.vstack([triangles, triangles[chosen]])
        case "unwelded":
            points, triangles = points[triangles.ravel()], np.arange(triangles.size).reshape(-1, 3)
        case "crossing faces":
            points, triangles = (
                np.vstack([points, 0.5 * points + 0.0145]),
                np.vstack([triangles, triangles + len(points)]),
            )
        case "degenerate faces and a stray point":
            points, triangles = np.vstack([points, [0, 0.07, 0]]), np.vstack([triangles, [[0, 0, 1], [5, 5, 5]]])
    return triangle_mesh(points, triangles)


@pytest.mark.parametrize(
    "kind",
    [
        "holes",
        "open top",
        "flipped faces",
        "inside out",
        "duplicate faces",
        "unwelded",
        "crossing faces",
        "degenerate faces and a stray point",
    ],
)
def test_a_damaged_surface_fills_like_a_clean_one(kind):
    clean, mesh = sinew.soft_body(ball(0.05), element_size=0.005), damaged(kind)
    body = sinew.soft_body(mesh, element_size=0.005)
    assert tet_volumes(body.solid).sum() == pytest.approx(tet_volumes(clean.solid).sum(), rel=0.08)
    assert piece_count(body.solid) == 1
    run(sinew.Simulation([body]), 2)
    assert np.ptp(body.points - mesh.points, axis=0).max() < 1e-5


def test_a_cavity_stays_empty():
    outer, inner = ball(0.05), ball(0.035)
    hollow = joined(outer=outer, inner=triangle_mesh(inner.points, fan_triangles(inner)[:, ::-1]))
    assert np.linalg.norm(sinew.soft_body(hollow, element_size=0.005).solid.points, axis=1).min() > 0.025


def test_a_concave_polygon_is_not_bridged():
    outline = np.array([[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]]) * 0.03
    points = np.vstack([np.c_[outline, np.zeros(8)], np.c_[outline, np.full(8, 0.03)]])
    sides = [[corner, (corner + 1) % 8, (corner + 1) % 8 + 8, corner + 8] for corner in range(8)]
    fork = sinew.Geometry.mesh(points, [8, 8, *[4] * 8], [*range(7, -1, -1), *range(8, 16), *np.ravel(sides)])
    x, y, _ = sinew.soft_body(fork, element_size=0.005).solid.points.T
    assert not np.any((np.abs(x - 0.045) < 0.009) & (y > 0.036))


@pytest.mark.parametrize("degrees", [0, 17])
def test_fingers_in_one_cell_move_apart(degrees):
    # The gap is a twentieth of a cell, and narrower than the mesher's samples.
    fingers = joined(held=box((0, 0, 0), (0.0155, 0.08, 0.015)), free=box((0.016, 0, 0), (0.03, 0.08, 0.015)))
    fingers = moved(fingers, fingers.points @ rotation((1, 1, 1), degrees))
    body = sinew.soft_body(fingers, element_size=0.01, pin={"held": 1}, self_collision=False)
    run(sinew.Simulation([body]), 6)
    drops = (fingers.points - body.points)[:, 1]
    assert drops[:8] == pytest.approx(0, abs=1e-9)
    assert drops[8:] == pytest.approx(9.81 / 2 / 16, rel=0.01)


def test_a_thread_thinner_than_the_samples_stays_whole():
    thread = rod(0.2, 0.0003)
    solid = sinew.soft_body(moved(thread, thread.points @ rotation((3, 0, 2), 50)), element_size=0.01).solid
    assert piece_count(solid) == 1


@pytest.mark.parametrize(
    "mesh", [ball(0.05, rings=6), ball(0.05, rings=90), damaged("unwelded"), damaged("inside out")]
)
def test_skin_is_even_whatever_the_input(mesh):
    skin = sinew.skin_solidify(mesh, on=[sinew.Collider(mesh)], element_size=0.006, thickness=0.001)
    solid = skin.solid
    outer, inner = solid.points.reshape(2, -1, 3)
    assert np.all(tet_volumes(solid) > 0)
    assert np.median(np.linalg.norm(outer - inner, axis=1)) == pytest.approx(0.001)
    assert np.all(np.linalg.norm(inner, axis=1) < np.linalg.norm(outer, axis=1))
    area = igl.doublearea(mesh.points, fan_triangles(mesh).astype(np.int64)).sum() / 2
    assert tet_volumes(solid).sum() == pytest.approx(area * 0.001, rel=0.08)
    gaps = np.sort(np.linalg.norm(outer[:, None] - outer, axis=2), axis=1)[:, 1]
    assert gaps.min() > 0.003 and gaps.max() < 0.008


def test_raw_scans_in_millimetres_mesh_as_one_muscle(data):
    for file in sorted((data / "anatomy/raw").glob("*.obj")):
        with sinew.Context(meters_per_unit=0.001):
            mesh = sinew.read(file)
            muscle = sinew.muscle_solidify(mesh)
            run(sinew.Simulation([muscle], gravity=(0, 0, 0)), 2)
        solid = muscle.solid
        assert len(set(solid.prim_attrs["muscle_id"])) == 1 and piece_count(solid) == 1
        assert np.abs(muscle.points - mesh.points).max() < 0.01
