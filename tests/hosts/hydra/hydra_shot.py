"""A groom that both Hydra and the direct API can evaluate."""

from dataclasses import replace

import numpy as np
from hydra_probe import Probe
from pxr import Sdf, Usd, UsdGeom

import hair_scene
import sinew
from hydra_stage import CHILD, POINTS, add_shape, set_groom

HAIR, GUIDES, BALL = hair_scene.hair(301), hair_scene.hair(30, seed=1), hair_scene.ellipsoid(6, height=0.25)
SKIN = sinew.Geometry.mesh(np.float32([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]), [3, 3], [0, 1, 2, 0, 2, 3])
TYPES = Sdf.ValueTypeNames


def posed(shape, frame):
    """Everything slides, and what stands up leans. It is linear in time, as USD is between samples."""
    x, y, z = shape.points.T
    lean = 0 if shape is BALL else 0.1 * z
    return np.stack([x + frame * (0.01 + lean), y, z], 1, dtype=np.float32)


def direct(frame, hair=HAIR, guides=GUIDES, collider=BALL, deform=None, dodge=None, fatness=None):
    skin = posed(SKIN, frame)
    points = sinew.GuideDeform(hair, SKIN, guides, **deform or {}).apply(skin, guides and posed(guides, frame))
    if collider is None:
        return points
    surface = sinew.Collider(replace(collider, points=posed(BALL, frame)), **fatness or {})
    return sinew.Dodge(hair, surface, SKIN, **dodge or {}).apply(points, skin=skin)


def assert_same(found, expected):
    np.testing.assert_allclose(found, expected, atol=2e-5)


def assert_differs(found, other):
    assert np.abs(np.asarray(found) - other).max() > 1e-3


class Shot:
    def __init__(self, settings=None):
        self.stage = Usd.Stage.CreateInMemory()
        UsdGeom.Xform.Define(self.stage, "/hero")
        self.hair = add_shape(self.stage, "/hero/hair", HAIR)
        self.skin, self.guides, self.ball = map(self.add_moving, ("skin", "guides", "ball"), (SKIN, GUIDES, BALL))
        inputs = {name: (f"/hero/{name}",) for name in ("hair", "skin", "guides")}
        set_groom(self.stage, {**inputs, "colliders": ("/hero/ball",), **(settings or {})})
        self.probe = Probe(self.stage)

    def add_moving(self, name, shape):
        return add_shape(self.stage, f"/hero/{name}", shape, {frame: posed(shape, frame) for frame in range(6)})

    def set(self, settings):
        set_groom(self.stage, settings)

    def paint(self, prim, name, kind, interpolation, values, size=-1):
        primvar = UsdGeom.PrimvarsAPI(prim).CreatePrimvar(name, kind, interpolation, size)
        primvar.Set(values)
        return primvar

    def value(self, locator, offset=0):
        self.probe.apply_edits()
        return self.probe.value(CHILD, locator, offset)

    def points(self, frame=None, offset=0):
        if frame is not None:
            self.probe.set_time(frame)
        return np.array(self.value(POINTS, offset))

    def shows(self):
        return bool(self.value("visibility/visibility"))

    def was_dirtied(self, locator=POINTS):
        """Since this was last asked."""
        self.probe.apply_edits()
        found = self.probe.is_dirty(CHILD, locator)
        self.probe.forget_notices()
        return found
