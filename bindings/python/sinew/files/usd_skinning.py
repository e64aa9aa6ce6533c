"""UsdSkel: blend shapes, then joints."""

from __future__ import annotations

import numpy as np
from pxr import Usd, UsdSkel, Vt

from .._arrays import Points
from .._library import Error
from .source import Matrix


class Skinning:
    def __init__(self, prim: Usd.Prim, binding: UsdSkel.SkinningQuery, skeleton: UsdSkel.SkeletonQuery) -> None:
        self._prim, self._binding, self._skeleton = prim, binding, skeleton
        self._animation = skeleton.GetAnimQuery()
        self.has_joints = bool(binding.HasJointInfluences())
        #: The prim in whose space the deformed points are.
        self.space = skeleton.GetPrim() if self.has_joints else prim
        self._blends = UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(prim))
        self._targets = self._blends.ComputeBlendShapePointIndices(), self._blends.ComputeSubShapePointOffsets()

    def animation_attributes(self) -> list[Usd.Attribute]:
        return list(self._animation.GetPrim().GetAuthoredAttributes()) if self._animation else []

    def deformed(self, time: Usd.TimeCode) -> Points:
        points = self._prim.GetAttribute("points").Get(time)
        if self._animation and self._binding.HasBlendShapes():
            animated = self._animation.ComputeBlendShapeWeights(time) or []
            by_name = dict(zip(self._animation.GetBlendShapeOrder(), animated, strict=False))
            weights = Vt.FloatArray([by_name.get(name, 0.0) for name in self._binding.GetBlendShapeOrder()])
            if not self._blends.ComputeDeformedPoints(
                *self._blends.ComputeSubShapeWeights(weights), *self._targets, points
            ):
                raise Error(f"the blend shapes of {self._prim.GetPath()} do not fit its points; export it again")
        if self.has_joints:
            joints = self._skeleton.ComputeSkinningTransforms(time)
            if not joints or not self._binding.ComputeSkinnedPoints(joints, points, time):
                raise Error(f"the skin of {self._prim.GetPath()} does not fit its skeleton; export it again")
        return np.asarray(points)

    def bind_matrix(self, time: Usd.TimeCode) -> Matrix:
        """From authored points to the world as it was when the skin was bound."""
        return np.array(self._binding.GetGeomBindTransform(time))


def skinning_of(prim: Usd.Prim, skeletons: UsdSkel.Cache) -> Skinning | None:
    binding = skeletons.GetSkinningQuery(prim)
    if not binding or not (skeleton := UsdSkel.BindingAPI(prim).GetInheritedSkeleton()):
        return None
    if not (query := skeletons.GetSkelQuery(skeleton)):
        raise Error(f"the joints of {skeleton.GetPath()} do not form a skeleton; export it again")
    return Skinning(prim, binding, query)
