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
        """From authored points to the bind pose in `space`.

        The bind pose goes where the root joint rests, since exporters put their unit and up axis above the skeleton
        without changing the bind transforms.
        """
        if not self.has_joints:
            return np.eye(4)
        bound = self._skeleton.GetJointWorldBindTransforms()
        resting = self._skeleton.ComputeJointSkelTransforms(time, atRest=True)
        if not bound or not resting:
            raise Error(f"{self.space.GetPath()} lacks bindTransforms or restTransforms; export it again")
        return np.array(self._binding.GetGeomBindTransform(time) * bound[0].GetInverse() * resting[0])


def skinning_of(prim: Usd.Prim, skeletons: UsdSkel.Cache) -> Skinning | None:
    binding = skeletons.GetSkinningQuery(prim)
    if not binding or not (skeleton := UsdSkel.BindingAPI(prim).GetInheritedSkeleton()):
        return None
    if not (query := skeletons.GetSkelQuery(skeleton)):
        raise Error(f"the joints of {skeleton.GetPath()} do not form a skeleton; export it again")
    return Skinning(prim, binding, query)
