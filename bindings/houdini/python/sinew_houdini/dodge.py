"""The Dodge node."""

import math

import hou
import numpy as np

import sinew
from sinew.params import Value

from . import progress
from .cook import Cook
from .reading import Array, Shape, attribute_values
from .writing import PRIMITIVE, write_attribute, write_geometry, write_point_values

_HAIR, _COLLIDER, _SKIN = range(3)


class Player:
    """A dodge, and how far its history has been played."""

    def __init__(self, shapes: dict[int, Shape], values: dict[str, Value], fatness: dict[str, Value]) -> None:
        self._shapes = shapes
        self._tangents = str(values["tangent_attribute"]) if values["direction"] == "tangent_attribute" else ""
        collider = sinew.Collider(shapes[_COLLIDER].geometry, **fatness)
        skin = shapes[_SKIN].geometry if _SKIN in shapes else None
        self.dodge = sinew.Dodge(shapes[_HAIR].geometry, collider, skin, **values)
        #: The last whole frame that was played exactly, and the one that the last call belonged to.
        self._played, self._latest = 0, -math.inf

    def bend(self, cook: Cook, frame: float | None) -> Array:
        points = {
            index: shape.points_of(cook.input(index, frame), cook.label(index)) for index, shape in self._shapes.items()
        }
        self.dodge.set(**cook.values((entry for entry in sinew.parameters("dodge") if entry.animatable), frame))
        tangents = None
        if self._tangents:
            hair = cook.input(_HAIR, frame)
            if (attribute := hair.findPrimAttrib(self._tangents)) is not None:
                tangents = attribute_values(hair, attribute)
        return self.dodge.apply(
            points[_HAIR], frame, collider=points[_COLLIDER], skin=points.get(_SKIN), tangents=tangents
        )

    def play_to(self, cook: Cook, start: int, frame: float) -> Array:
        """Plays the whole frames before this one first, so that the result does not depend on the order of cooks."""
        whole = math.ceil(frame - 0.5)
        if cook.is_repeat(frame) or not start <= self._latest <= whole:
            self.dodge.forget()
            self._played = start - 1
        self._latest = whole
        for earlier in range(self._played + 1, whole):
            progress.update((earlier - start) / (whole - start))
            self.bend(cook, earlier)
            self._played = earlier
        bent = self.bend(cook, frame)
        if frame == whole >= start:
            self._played = whole
        return bent


def cook_dodge(cook: Cook) -> None:
    parameters, start = sinew.parameters("dodge"), cook.parm("start_frame").evalAsInt()
    is_temporal = bool(cook.parm("temporal").eval())
    values_frame = start if is_temporal else None
    values = cook.values((entry for entry in parameters if not entry.animatable), values_frame)
    fatness = cook.values(sinew.parameters("collider"), values_frame, "collider_")
    per_curve = [str(values[name]) for name in ("group", "tangent_attribute", "dead_zone_attribute", "id_attribute")]
    wanted = {_HAIR: per_curve, _COLLIDER: [str(values["collider_attribute"])]}
    if cook.has_input(_SKIN):
        wanted[_SKIN] = []
    shapes = {index: cook.shape(index, names, start) for index, names in wanted.items()}
    key = start, values, fatness, [shape.digest for shape in shapes.values()]
    player = cook.remember("dodge", key, lambda: Player(shapes, values, fatness))
    bent = player.play_to(cook, start, hou.frame()) if is_temporal else player.bend(cook, None)
    if count := len(uncleared := player.dodge.uncleared):
        cook.warnings.append(f"{count} curves found no way out; the attribute 'uncleared' marks them")
    if values["debug_output"] and (shown := cook.parm("show").evalAsString()) != "input":
        write_geometry(cook.output, player.dodge.geometry(shown))
        return
    write_point_values(cook.output, shapes[_HAIR], "P", bent)
    curves = np.arange(len(shapes[_HAIR].geometry.counts))
    write_attribute(cook.output, PRIMITIVE, "uncleared", np.isin(curves, uncleared))
