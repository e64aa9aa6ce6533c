"""One cook of a node: its inputs, its parameters, and what it remembers."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, cast

import hou

import sinew
from sinew.params import Value

from . import progress
from .reading import Shape, point_count, read_shape

T = TypeVar("T")


def found(value: T | None, what: str) -> T:
    if value is None:
        raise sinew.Error(f"cannot find {what}")
    return value


class Cook:
    def __init__(self, node: hou.SopNode, labels: Sequence[str]) -> None:
        self.node, self._labels = node, labels
        self._asset = cast(hou.OpNode, node.parent())
        self.warnings: list[str] = []
        if node.cachedUserData("sinew") is None:
            node.setCachedUserData("sinew", {})
        #: Kept between cooks, and freed with the node. All of it can be made again.
        self.memory: dict[object, Any] = node.cachedUserData("sinew")

    @property
    def output(self) -> hou.Geometry:
        """It starts as a copy of the first input."""
        return found(self.node.geometry(), "the node's geometry")

    @property
    def last_input(self) -> int:
        return len(self._labels) - 1

    def label(self, index: int) -> str:
        return f"input {index + 1} ({self._labels[index]})"

    def report(self, lines: list[str], warnings: list[str]) -> None:
        self.warnings += warnings
        for line in lines:
            if line not in warnings:
                self.node.addMessage(line)

    def remember(self, name: object, key: object, make: Callable[[], T]) -> T:
        """What `make` returned when `key` and the context were last as they are now."""
        key = key, progress.context()
        if name not in self.memory or self.memory[name][0] != key:
            self.memory.pop(name, None)
            self.memory[name] = key, make()
        return cast(T, self.memory[name][1])

    def is_repeat(self, frame: float) -> bool:
        """Whether the last cook was at this frame too. Houdini does that only after an edit."""
        last, self.memory["frame"] = self.memory.get("frame"), frame
        return bool(last == frame)

    def has_input(self, index: int) -> bool:
        return self.node.input(index) is not None and point_count(self.input(index)) > 0

    def input(self, index: int, frame: float | None = None) -> hou.Geometry:
        """At the frame that is being cooked, unless another is given."""
        if frame is None or not self._is_animated(index) or frame == hou.frame():
            geometry = self.node.inputGeometry(index)
        else:
            geometry = self.node.inputGeometryAtFrame(frame, index)
        return found(geometry, f"the geometry of {self.label(index)}")

    def shape(self, index: int, wanted: Sequence[str], frame: float | None = None) -> Shape:
        """An input, converted. One that is not animated is converted again only after it has changed."""
        source = self.input(index, frame)
        if self._is_animated(index):
            return read_shape(source, wanted, self.label(index))
        key = source.vexAttribDataId(), tuple(wanted)
        return self.remember(("input", index), key, lambda: read_shape(source, wanted, self.label(index)))

    def _is_animated(self, index: int) -> bool:
        # What a node says of its time dependence need not hold for its further outputs.
        wires = self._asset.inputConnections()
        is_further_output = any(wire.inputIndex() == index and wire.outputIndex() > 0 for wire in wires)
        return is_further_output or found(self.node.input(index), self.label(index)).isTimeDependent()

    def linked_shape(self, path: str, frame: float) -> Shape:
        """The geometry of the SOP at an absolute path, with all of its attributes."""
        source = hou.node(path)
        if not isinstance(source, hou.SopNode):
            raise sinew.Error(f"there is no SOP at '{path}'")
        # Asking for the present geometry is what makes this node depend on that one.
        geometry = source.geometry()
        geometry = source.geometryAtFrame(frame) if source.isTimeDependent() else geometry
        return read_shape(found(geometry, f"the geometry of '{path}'"), ["*"], f"'{path}'")

    def parm(self, name: str) -> hou.Parm:
        return self._parms(name)[0]

    def _parms(self, name: str) -> hou.ParmTuple:
        return found(self._asset.parmTuple(name), f"the parameter '{name}'; build the assets again")

    def values(
        self, parameters: Iterable[sinew.Parameter], frame: float | None = None, prefix: str = ""
    ) -> dict[str, Value]:
        """The asset's parameters as the package takes them, but with a path in place of each geometry."""
        return {entry.name: self._value(entry, self._parms(prefix + entry.name), frame) for entry in parameters}

    def _value(self, entry: sinew.Parameter, parms: hou.ParmTuple, frame: float | None) -> Value:
        # Evaluating at the present frame is what makes this node depend on the parameter.
        values = cast(tuple[Any, ...], parms.eval())
        if frame is not None:
            values = cast(tuple[Any, ...], parms.evalAtFrame(frame))
        match entry.type:
            case "vector":
                return values
            case "choice":
                return entry.choices[int(values[0])]
            case "names":
                return str(values[0]).split()
            case "geometry" if values[0]:
                return found(parms[0].evalAsNode(), f"the SOP '{values[0]}' that '{entry.name}' names").path()
        return cast(float | str, values[0])
