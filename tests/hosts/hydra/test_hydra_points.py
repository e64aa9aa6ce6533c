"""The child's points and primvars are those of the direct API."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from pxr import Gf, UsdGeom, UsdShade, UsdSkel

import sinew
from hydra_shot import BALL, GUIDES, HAIR, SKIN, TYPES, Shot, assert_differs, assert_same, direct, posed
from hydra_stage import CHILD, POINTS, add_shape, vectors


def test_frames_are_deformed_and_dodged():
    shot = Shot()
    for frame in (1, 3, 2.5):
        assert_same(shot.points(frame), direct(frame))
        assert_differs(direct(frame), direct(frame, collider=None))


def test_without_guides_hair_follows_the_skin():
    assert_same(Shot({"guides": (), "colliders": ()}).points(2), direct(2, guides=None, collider=None))


def test_without_a_skin_hair_keeps_its_motion_and_dodges():
    shot = Shot({"guides": (), "skin": (), "hair": ("/hero/guides",)})
    for frame in (1, 3):
        expected = sinew.Dodge(GUIDES, BALL).apply(posed(GUIDES, frame), collider=posed(BALL, frame))
        assert_same(shot.points(frame), expected)


def test_motion_samples_span_the_shutter():
    shot = Shot()
    shot.probe.set_time(2)
    assert shot.probe.sample_times(CHILD, POINTS, -0.25, 0.25) == [-0.25, 0, 0.25]
    for offset in (0.25, -0.25, 0):
        assert_same(shot.points(offset=offset), direct(2 + offset))


def test_a_still_groom_has_no_motion_samples():
    shot = Shot({"guides": (), "skin": ()})
    shot.ball.GetPointsAttr().Clear()
    shot.ball.GetPointsAttr().Set(vectors(BALL.points))
    assert shot.shows()
    assert shot.probe.sample_times(CHILD, POINTS, -0.25, 0.25) == []


def test_threads_may_read_at_once():
    shot, offsets = Shot(), [-0.25, 0, 0.25] * 4
    for frame in (2, 3):
        shot.probe.set_time(frame)
        for offset, points in zip(offsets, shot.probe.values_at_once(CHILD, POINTS, offsets), strict=True):
            assert_same(points, direct(frame + offset))


def test_points_that_a_renderer_holds_are_not_written_over():
    shot = Shot()
    held = shot.value(POINTS)
    shot.points(2), shot.points(3)
    assert_same(held, direct(1))


def test_rest_prims_come_before_rest_primvars():
    shot = Shot({"rest_skin": ("/hero/rest_skin",), "rest_guides": ("/hero/rest_guides",)})
    for name, shape, moving in (("rest_skin", SKIN, shot.skin), ("rest_guides", GUIDES, shot.guides)):
        add_shape(shot.stage, f"/hero/{name}", replace(shape, points=shape.points - 1)).AddTranslateOp().Set((1, 1, 1))
        moving.GetPrim().GetAttribute("primvars:rest").Set(vectors(2 * shape.points))
    assert_same(shot.points(2), direct(2))


def test_animated_transforms_move_the_hair():
    shot = Shot()
    turn = UsdGeom.Xform.Get(shot.stage, "/hero").AddRotateXOp()
    turn.Set(10, 0), turn.Set(60, 5)
    for prim, shape in ((shot.skin, SKIN), (shot.ball, BALL)):
        prim.GetPointsAttr().Clear()
        prim.GetPointsAttr().Set(vectors(shape.points))
        slide = prim.AddTranslateOp()
        slide.Set((0, 0, 0), 0), slide.Set((0.05, 0, 0), 5)
    for frame in (1, 3):
        assert_same(shot.points(frame, 0.25), direct(frame + 0.25))
        assert_same(shot.value("xform/matrix"), shot.hair.ComputeLocalToWorldTransform(frame))


@pytest.mark.parametrize("how", ["left-handed", "mirrored"])
def test_a_collider_keeps_its_outside(how):
    # With an inner fatness, an open collider has an inside.
    roof = replace(SKIN, points=SKIN.points + np.float32([0, 0, 0.05]), indices=SKIN.indices[::-1].copy())
    turned = replace(
        roof, indices=SKIN.indices, points=roof.points * np.float32([-1 if how == "mirrored" else 1, 1, 1])
    )
    shot = Shot({"colliders": ("/roof",), "collider:inner_fatness": 0.1})
    if how == "mirrored":
        # Its faces point down, and a mirror leaves them so.
        add_shape(shot.stage, "/roof", turned).AddScaleOp().Set((-1, 1, 1))
    else:
        add_shape(shot.stage, "/roof", turned).CreateOrientationAttr("leftHanded")

    def under(mesh):
        dodge = sinew.Dodge(HAIR, sinew.Collider(mesh, inner_fatness=0.1), SKIN)
        return dodge.apply(direct(1, collider=None), skin=posed(SKIN, 1))

    assert_same(shot.points(), under(roof))
    assert_differs(under(roof), under(replace(roof, indices=SKIN.indices)))


def test_colliders_are_joined_and_matched_by_name():
    shot = Shot({"colliders": ("/far", "/hero/ball")})
    add_shape(shot.stage, "/far", replace(SKIN, points=SKIN.points + 5))
    assert_same(shot.points(), direct(1))
    shot.set({"dodge:collision_match": "far"})
    assert_same(shot.points(), direct(1, collider=None))
    shot.paint(shot.ball, "name", TYPES.String, "constant", "far")
    assert_same(shot.points(), direct(1))


def test_usdskel_deforms_the_skin():
    shot = Shot()
    shot.stage.GetPrimAtPath("/hero").SetTypeName("SkelRoot")
    skeleton = UsdSkel.Skeleton.Define(shot.stage, "/hero/skeleton")
    animation = UsdSkel.Animation.Define(shot.stage, "/hero/animation")
    skeleton.CreateJointsAttr(["root"]), animation.CreateJointsAttr(["root"])
    skeleton.CreateBindTransformsAttr([Gf.Matrix4d(1)]), skeleton.CreateRestTransformsAttr([Gf.Matrix4d(1)])
    animation.CreateRotationsAttr([Gf.Quatf(1)]), animation.CreateScalesAttr([(1, 1, 1)])
    for frame in (0, 5):
        animation.CreateTranslationsAttr().Set([(0.01 * frame, 0, 0)], frame)
    UsdSkel.BindingAPI.Apply(skeleton.GetPrim()).CreateAnimationSourceRel().SetTargets([animation.GetPath()])
    binding = UsdSkel.BindingAPI.Apply(shot.skin.GetPrim())
    binding.CreateSkeletonRel().SetTargets([skeleton.GetPath()])
    binding.CreateJointIndicesPrimvar(False, 1).Set([0] * 4)
    binding.CreateJointWeightsPrimvar(False, 1).Set([1] * 4)
    shot.skin.GetPointsAttr().Clear()
    shot.skin.GetPointsAttr().Set(vectors(SKIN.points))
    shot.set({"guides": (), "colliders": ()})
    shot.probe = type(shot.probe)(shot.stage)
    for frame in (1, 3):
        assert_same(shot.points(frame), direct(frame, guides=None, collider=None))
        assert shot.was_dirtied()
    assert shot.probe.sample_times(CHILD, POINTS, 0, 0.5) == [0, 0.5]
    assert_same(shot.points(offset=0.5), direct(3.5, guides=None, collider=None))


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [
        ({"guide_deform:mode": "skin"}, {"deform": {"mode": "skin"}}),
        ({"dodge:threshold": 0.01, "dodge:dead_zone": 3}, {"dodge": {"threshold": 0.01, "dead_zone": 3}}),
        ({"collider:outer_fatness": 0.01}, {"fatness": {"outer_fatness": 0.01}}),
        ({"context:meters_per_unit": 0.2}, {"dodge": {"threshold": 0.01, "falloff": 0.05}}),
    ],
)
def test_parameters_reach_the_library(settings, arguments):
    assert_same(Shot(settings).points(), direct(1, **arguments))
    assert_differs(direct(1, **arguments), direct(1))


def test_every_row_of_the_tables_can_be_set():
    rows = [(kind, row) for kind in ("context", "guide_deform", "collider", "dodge") for row in sinew.parameters(kind)]
    shot = Shot({f"{kind}:{row.name}": [] if row.type == "names" else row.default for kind, row in rows})
    assert_same(shot.points(), direct(1))


@pytest.mark.parametrize(("limit", "wanted", "helpers"), [(1, 0, 0), (2, 0, 1), (2, 8, 1), (2, 1, 0)])
def test_threads_keep_to_the_hosts_limit(limit, wanted, helpers):
    script = f"""
from pathlib import Path
from hydra_shot import Shot
shot = Shot({{"context:threads": {wanted}}})
assert shot.shows()
print(sum(name.read_text() == "sinew\\n" for name in Path("/proc/self/task").glob("*/comm")))
"""
    environment = {**os.environ, "PXR_WORK_THREAD_LIMIT": str(limit)}
    assert int(subprocess.check_output([sys.executable, "-c", script], env=environment)) <= helpers


def test_painted_primvars_reach_the_library():
    shot, count = Shot({"dodge:group": "soft", "guide_deform:method": "existing_weights"}), len(HAIR.counts)
    painted = {"soft": np.arange(count) % 2, "guides": np.tile([3, 7], (count, 1)), "weights": np.ones((count, 2))}
    shot.paint(shot.hair, "soft", TYPES.IntArray, "uniform", [0, 1]).SetIndices(painted["soft"].tolist())
    shot.paint(shot.hair, "guides", TYPES.IntArray, "uniform", [3, 7] * count, 2)
    shot.paint(shot.hair, "weights", TYPES.FloatArray, "uniform", [1] * 2 * count, 2)
    hair = replace(HAIR, prim_attrs=painted)
    assert_same(shot.points(), direct(1, hair, deform={"method": "existing_weights"}, dodge={"group": "soft"}))


def test_normals_and_listed_primvars_turn():
    shot, across = Shot({"guide_deform:transform_vectors": ["comb*"]}), np.tile([1.0, 0, 0], (len(HAIR.points), 1))
    # A B-spline has a varying value for all but its end points.
    inner = np.arange(len(across)).reshape(len(HAIR.counts), -1)[:, 1:-1].ravel()
    shot.hair.CreateTypeAttr("cubic"), shot.hair.CreateBasisAttr("bspline")
    shot.hair.CreateNormalsAttr(vectors(across[inner])), shot.hair.SetNormalsInterpolation("varying")
    shot.paint(shot.hair, "combing", TYPES.Vector3fArray, "vertex", vectors(across))
    hair = replace(HAIR, point_attrs={"N": across, "combing": across})
    deform = sinew.GuideDeform(hair, SKIN, GUIDES, transform_normals=["N"], transform_vectors=["combing"])
    pose = deform.pose(posed(SKIN, 1), posed(GUIDES, 1))
    assert_same(shot.value("primvars/normals/primvarValue"), pose.attribute("N")[inner])
    assert_same(shot.value("primvars/combing/primvarValue"), pose.attribute("combing"))
    assert_differs(pose.attribute("N"), across)


def test_the_child_looks_like_the_hair_and_has_its_own_extent():
    shot = Shot()
    shot.hair.CreateTypeAttr("cubic"), shot.hair.CreateBasisAttr("catmullRom"), shot.hair.CreateWrapAttr("pinned")
    shot.hair.CreateWidthsAttr([0.5]), shot.hair.SetWidthsInterpolation("constant")
    shot.hair.CreateVelocitiesAttr(vectors(HAIR.points))
    shot.hair.CreatePurposeAttr("guide")
    shot.paint(shot.hair, "age", TYPES.Int, "constant", 7)
    UsdShade.MaterialBindingAPI.Apply(shot.hair.GetPrim()).Bind(UsdShade.Material.Define(shot.stage, "/brown"))
    topology = [shot.value(f"basisCurves/topology/{name}") for name in ("type", "basis", "wrap", "curveVertexCounts")]
    assert topology == ["cubic", "catmullRom", "pinned", HAIR.counts.tolist()]
    assert list(shot.value("primvars/widths/primvarValue")) == [0.5]
    assert shot.value("primvars/age/primvarValue") == 7
    assert shot.value("materialBindings//path") == "/brown"
    assert shot.value("primvars/velocities/primvarValue") is None
    assert shot.value("purpose/purpose") != "guide"
    assert_same(shot.value("extent/min"), direct(1).min(0) - 0.25)
    assert_same(shot.value("extent/max", 0.5), direct(1.5).max(0) + 0.25)
