"""Guide deform and dodge. Each works in its object's own space, less the scale, where the many points already are."""

import math
from collections.abc import Callable
from typing import NamedTuple

import bpy
import numpy as np

import sinew
from sinew.geometry import join
from sinew.params import Value

from . import table
from .plan import System
from .reading import Reader
from .spaces import Placed, rigid_part


class Recipe(NamedTuple):
    system: System
    hair: sinew.Geometry
    inputs: dict[str, sinew.Geometry]
    values: dict[str, Value]
    collider_values: dict[str, Value]
    conditions: object


def read_recipe(system: System, reader: Reader, rest: dict[str, Placed], conditions: object) -> Recipe:
    settings = getattr(bpy.data.objects[system.owner].sinew, system.kind)
    space = rigid_part(rest[system.owner].matrix)
    texts = (row.name for row in table.parameters(system.kind) if row.type == "text" and "match" not in row.name)
    named = [getattr(settings.params, name) for name in texts]
    inputs = {role: reader.joined([name], rest, space, named) for role, name in system.linked.items()}
    collider_values = {}
    if system.kind == "dodge":
        if not system.on:
            raise sinew.Error("it has no collider; add one")
        inputs["collider"] = join([reader.joined([name], rest, space) for name in system.on], system.on)
        collider_values = table.values(settings.collider, "collider")
    elif "skin" not in inputs:
        raise sinew.Error("it has no skin; pick one")
    hair = reader.joined(system.objects, rest, space, [*named, "skin_weight"])
    return Recipe(
        system, hair, inputs, table.values(settings.params, system.kind, animatable=False), collider_values, conditions
    )


class Groom:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.warnings = recipe, list[str]()
        self.is_temporal = bool(recipe.values.get("temporal"))
        self._buffer = np.empty((len(recipe.hair.points), 3), np.float32)
        self._tool: sinew.GuideDeform | sinew.Dodge
        if recipe.system.kind == "guide_deform":
            self._tool = sinew.GuideDeform(
                recipe.hair, recipe.inputs["skin"], recipe.inputs.get("guides"), **recipe.values
            )
            self.warnings = self._tool.report
        else:
            collider = sinew.Collider(recipe.inputs["collider"], **recipe.collider_values)
            self._tool = sinew.Dodge(recipe.hair, collider, recipe.inputs.get("skin"), **recipe.values)

    def forget(self) -> None:
        if isinstance(self._tool, sinew.Dodge):
            self._tool.forget()

    def apply(
        self, frame: float, reader: Reader, points_of: Callable[[str], Placed], own: Callable[[], Placed]
    ) -> Placed:
        """`own` gives the object's points so far, which only a dodge reads."""
        system = self.recipe.system
        space = rigid_part(reader.matrix(system.owner))
        linked = {role: points_of(name).seen_from(space) for role, name in system.linked.items()}
        if isinstance(self._tool, sinew.GuideDeform):
            return Placed(self._tool.apply(linked["skin"], linked.get("guides"), out=self._buffer), space)
        collider = np.concatenate([points_of(name).seen_from(space) for name in system.on])
        self._tool.set(**table.values(reader.evaluated(system.owner).sinew.dodge.params, "dodge", animatable=True))
        self._tool.apply(own().seen_from(space), frame, self._buffer, collider, linked.get("skin"))
        count = len(self._tool.uncleared)
        self.warnings = [f"{count} curves found no way out"] if count else []
        return Placed(self._buffer, space)


def whole_frame(frame: float) -> int:
    """The frame that a temporal dodge counts a time to."""
    return math.ceil(frame - 0.5)
