"""Write the geometry that the example shots read, into the folder that is given."""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, Vt

import sinew

from . import fur, limb, swing
from .anatomy import FPS, FRAMES
from .garments import square


def new_stage(file: Path) -> Usd.Stage:
    stage = Usd.Stage.CreateNew(str(file))
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.y)
    stage.SetTimeCodesPerSecond(FPS)
    stage.SetStartTimeCode(FRAMES[0])
    stage.SetEndTimeCode(FRAMES[-1])
    return stage


def add(stage: Usd.Stage, path: str, geometry: sinew.Geometry) -> UsdGeom.PointBased:
    if geometry.kind == "mesh":
        shape = UsdGeom.Mesh.Define(stage, path)
        shape.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(geometry.counts))
        shape.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(geometry.indices))
    else:
        shape = UsdGeom.BasisCurves.Define(stage, path)
        shape.CreateTypeAttr(UsdGeom.Tokens.linear)
        shape.CreateCurveVertexCountsAttr(Vt.IntArray.FromNumpy(geometry.counts))
    shape.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(geometry.points.astype(np.float32)))
    for name, values in geometry.point_attrs.items():
        primvar = UsdGeom.PrimvarsAPI(shape).CreatePrimvar(name, Sdf.ValueTypeNames.FloatArray, UsdGeom.Tokens.vertex)
        primvar.Set(Vt.FloatArray.FromNumpy(np.asarray(values, np.float32)))
    return shape


def write_limb(file: Path) -> None:
    stage, anatomy = new_stage(file), limb.generate()
    for name, sections in limb.MUSCLES.items():
        add(stage, f"/muscles/{name}", limb.loft(sections))
    for name, sections in limb.BONES.items():
        bone = add(stage, f"/bones/{name}", limb.loft(sections))
        if name != "humerus":
            turn = bone.AddRotateXOp()
            for frame in FRAMES:
                turn.Set(-limb.elbow_angle(frame), frame)
    add(stage, "/body", anatomy.body)
    add(stage, "/strap", fur.strap(anatomy.body))
    stage.Save()


def write_props(file: Path) -> None:
    stage, level, floor = new_stage(file), square(48, 0), square(2, 0)
    x, _, z = level.points.T
    level.points, level.point_attrs = np.c_[x, 0.5 + 0.7 * z, 0.01 * np.sin(20 * x)], {"pin": x == x.min()}
    add(stage, "/flag", level)
    floor.points *= 6
    add(stage, "/floor", floor)
    add(stage, "/jelly", limb.tube(limb.ball_rings(24) * [0.2, 0.12, 0.12] + [0, 0.6, 0]))
    head = add(stage, "/head", swing.generated_head()).AddRotateYOp()
    guides = swing.generated(120, 1)
    guides.point_attrs["pin"] = np.arange(len(guides.points)) % guides.counts[0] < 4
    add(stage, "/guides", guides)
    add(stage, "/hair", swing.generated(1500, 0))
    ball = add(stage, "/ball", limb.tube(0.05 * limb.ball_rings(16))).AddTranslateOp()
    for frame in FRAMES:
        share = (frame - FRAMES[0]) / (FRAMES[-1] - FRAMES[0])
        head.Set(50 * np.sin(np.pi * share) * np.sin(4 * np.pi * share), frame)
        ball.Set(Gf.Vec3d(0.8 * share - 0.4, 0.06, 0), frame)
    add(stage, "/lawn", sinew.Geometry.mesh(square(8, 0).points * [0.5, 1, 0.25], [4] * 49, square(8, 0).indices))
    stage.Save()


if __name__ == "__main__":
    for name, write in ("limb.usdc", write_limb), ("props.usdc", write_props):
        (target := Path(sys.argv[1]) / name).unlink(missing_ok=True)
        write(target)
