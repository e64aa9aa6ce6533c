"""Finding the meshes and curves of a stage, and where they are."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pxr import Usd, UsdGeom, UsdSkel

from .._arrays import Indices, Points
from .._library import Error
from .phantoms import drawn_points
from .source import Matrix, matches, no_match
from .usd_skinning import Skinning, skinning_of

# Prototypes are often kept under an `over` or a class, so that they are not drawn themselves.
_IN_PROTOTYPE = Usd.TraverseInstanceProxies(Usd.PrimIsActive)


@dataclass(frozen=True)
class Instance:
    instancer: Usd.Prim
    index: int
    prototype: Usd.Prim


@dataclass
class Shape:
    """A Mesh or BasisCurves prim in one place. `instances` are those of PointInstancers, innermost first."""

    prim: Usd.Prim
    path: str
    instances: tuple[Instance, ...]
    is_shown: bool
    first_time: Usd.TimeCode
    skeletons: UsdSkel.Cache

    @property
    def is_mesh(self) -> bool:
        return bool(self.prim.IsA(UsdGeom.Mesh))

    @cached_property
    def skinning(self) -> Skinning | None:
        return skinning_of(self.prim, self.skeletons)

    def integers(self, name: str, time: Usd.TimeCode) -> Indices:
        return np.asarray(self.prim.GetAttribute(name).Get(time) or [], np.int32)

    def counts(self, time: Usd.TimeCode) -> Indices:
        return self.integers("faceVertexCounts" if self.is_mesh else "curveVertexCounts", time)

    def authored_points(self, time: Usd.TimeCode) -> Points:
        return np.asarray(self.prim.GetAttribute("points").Get(time) or [], np.float32).reshape(-1, 3)

    @cached_property
    def point_count(self) -> int:
        return len(self.authored_points(self.first_time))

    @cached_property
    def drawn(self) -> Indices | None:
        """The points that are not phantoms, or None if there are no phantoms."""
        if self.is_mesh:
            return None
        style = [self.prim.GetAttribute(name).Get() for name in ("type", "basis", "wrap")]
        if style not in (["cubic", "bspline", "nonperiodic"], ["cubic", "catmullRom", "nonperiodic"]):
            return None
        counts = self.counts(self.first_time)
        is_valid = counts.sum() == self.point_count and (counts >= 4).all()
        return np.flatnonzero(drawn_points(counts)).astype(np.int32) if is_valid else None

    def without_phantoms(self, rows: Points) -> Points:
        return rows if self.drawn is None else rows.take(self.drawn, axis=0)

    def moving_attributes(self) -> Iterator[Usd.Attribute]:
        """All that the points depend on."""
        yield self.prim.GetAttribute("points")
        placed = [self.prim, *(instance.instancer for instance in self.instances)]
        for instancer in placed[1:]:
            yield from map(instancer.GetAttribute, ("positions", "orientations", "orientationsf", "scales"))
        if self.skinning:
            placed.append(self.skinning.space)
            yield from self.skinning.animation_attributes()
        for prim in placed:
            yield from transform_attributes(prim)


def transform_attributes(prim: Usd.Prim) -> Iterator[Usd.Attribute]:
    """Of the prim and all above it."""
    while prim:
        if prim.IsA(UsdGeom.Xformable):
            yield from (op.GetAttr() for op in UsdGeom.Xformable(prim).GetOrderedXformOps())
        prim = prim.GetParent()


class Pose:
    """The transforms of a stage at one time, followed by a change of unit and up axis."""

    def __init__(self, time: Usd.TimeCode, conversion: Matrix) -> None:
        self.time, self._conversion = time, conversion
        self._transforms = UsdGeom.XformCache(time)
        self._instancers: dict[Usd.Prim, Matrix] = {}

    def matrix(self, prim: Usd.Prim, instances: tuple[Instance, ...]) -> Matrix:
        matrix = np.eye(4)
        for instance in instances:
            in_prototype, _ = self._transforms.ComputeRelativeTransform(prim, instance.prototype.GetParent())
            matrix, prim = matrix @ np.array(in_prototype) @ self._instance_matrix(instance), instance.instancer
        return np.asarray(matrix @ np.array(self._transforms.GetLocalToWorldTransform(prim)) @ self._conversion)

    def posed(self, shape: Shape) -> tuple[Points, Matrix]:
        """The deformed points with their phantoms, and the matrix that takes them to world space."""
        points = shape.authored_points(self.time)
        if len(points) != shape.point_count:
            raise Error(
                f"{shape.path} has {len(points)} points at frame {self.time}, but {shape.point_count} at first; "
                "export it with the same topology on every frame"
            )
        if shape.skinning:
            return shape.skinning.deformed(self.time), self.matrix(shape.skinning.space, shape.instances)
        return points, self.matrix(shape.prim, shape.instances)

    def _instance_matrix(self, instance: Instance) -> Matrix:
        if instance.instancer not in self._instancers:
            instancer = UsdGeom.PointInstancer(instance.instancer)
            matrices = instancer.ComputeInstanceTransformsAtTime(
                self.time, self.time, instancer.ExcludeProtoXform, instancer.IgnoreMask
            )
            self._instancers[instance.instancer] = np.array(matrices)
        if instance.index >= len(self._instancers[instance.instancer]):
            raise Error(f"{instance.instancer.GetPath()} has no instance {instance.index} at frame {self.time}")
        return np.asarray(self._instancers[instance.instancer][instance.index])


def find_shapes(stage: Usd.Stage, patterns: list[str], time: Usd.TimeCode) -> list[Shape]:
    """In traversal order, and all of one kind."""
    shapes = [shape for shape in _traverse(stage, time) if shape.point_count]
    if not shapes:
        raise Error("it has no Mesh and no BasisCurves with points")
    paths = {shape.path for pattern in patterns or ["/"] for shape in _matching(shapes, pattern)}
    chosen = [shape for shape in shapes if shape.path in paths]
    if len({shape.is_mesh for shape in chosen}) > 1:
        raise Error(f"{', '.join(patterns)} are both meshes and curves; choose prims of one kind")
    return chosen


def _matching(shapes: list[Shape], pattern: str) -> list[Shape]:
    # A pattern that does not start at the root may start at any level.
    full = (pattern if pattern.startswith("/") else f"*/{pattern}").rstrip("/")
    below = [shape for shape in shapes if matches(shape.path, full) or matches(shape.path, f"{full}/*")]
    if not below:
        raise no_match(pattern, (shape.path for shape in shapes))
    wanted = [shape for shape in below if shape.is_shown or matches(shape.path, full)] or below
    return [shape for shape in wanted if shape.is_mesh] or wanted


def _traverse(stage: Usd.Stage, time: Usd.TimeCode) -> Iterator[Shape]:
    skeletons = UsdSkel.Cache()

    def visit(prim: Usd.Prim, path: str, instances: tuple[Instance, ...], is_shown: bool) -> Iterator[Shape]:
        if imageable := UsdGeom.Imageable(prim):
            is_visible = imageable.GetVisibilityAttr().Get(time) != "invisible"
            is_shown = is_shown and is_visible and imageable.GetPurposeAttr().Get() not in ("guide", "proxy")
        if prim.IsA(UsdSkel.Root):
            skeletons.Populate(UsdSkel.Root(prim), Usd.TraverseInstanceProxies())
        if prim.IsA(UsdGeom.Mesh) or prim.IsA(UsdGeom.BasisCurves):
            yield Shape(prim, path, instances, is_shown, time, skeletons)
        if prim.IsA(UsdGeom.PointInstancer):
            if any(prim == outer.instancer for outer in instances):
                raise Error(f"{prim.GetPath()} is among its own prototypes")
            for instance in _instances(prim, time):
                name = f"{instance.prototype.GetName()}_{instance.index}"
                yield from visit(instance.prototype, f"{path}/{name}", (instance, *instances), is_shown)
        else:
            for child in prim.GetFilteredChildren(_IN_PROTOTYPE if instances else Usd.TraverseInstanceProxies()):
                yield from visit(child, f"{path}/{child.GetName()}", instances, is_shown)

    return visit(stage.GetPseudoRoot(), "", (), True)


def _instances(prim: Usd.Prim, time: Usd.TimeCode) -> Iterator[Instance]:
    instancer = UsdGeom.PointInstancer(prim)
    prototypes = [prim.GetStage().GetPrimAtPath(path) for path in instancer.GetPrototypesRel().GetTargets()]
    mask = instancer.ComputeMaskAtTime(time)
    for index, choice in enumerate(instancer.GetProtoIndicesAttr().Get(time) or []):
        if not 0 <= choice < len(prototypes) or not prototypes[choice]:
            raise Error(f"instance {index} of {prim.GetPath()} uses prototype {choice}, which does not exist")
        if not mask or mask[index]:
            yield Instance(prim, index, prototypes[choice])
