"""A shot file, checked and sorted into stages. Nothing here opens the files that it names."""

from __future__ import annotations

import graphlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from .._library import Error
from ..params import make_params
from .keys import Values
from .nodes import AXES, KINDS, LAYERS, SYSTEMS, Node
from .table import Table, load, nearest, within

_VERSION = 1
_SETTINGS = "version", "frames", "fps", "meters_per_unit", "up", "gravity", "output", "view"
_MOST_FRAMES = 1_000_000


@dataclass(frozen=True)
class Stage:
    """Systems that run together, through all frames, before the next stage does."""

    nodes: tuple[Node, ...]

    @property
    def name(self) -> str:
        return "+".join(node.name for node in self.nodes)

    @property
    def is_ordered(self) -> bool:
        return self.nodes[0].kind in LAYERS or self.nodes[0].is_temporal


class Shot:
    def __init__(self, file: Path, table: Table | None = None, output: Path | None = None) -> None:
        """`table` stands in for the file's content."""
        self.file = file
        with within(file):
            table = table or load(file)
            if (table.get("version", int) or _VERSION) > _VERSION:
                raise Error(f"its 'version' is above {_VERSION}; it needs a newer Sinew")
            table.allow([*_SETTINGS, *KINDS])
            self.frames = _frames(table)
            self.fps, self.up = table.positive("fps"), table.choice("up", AXES) or "y"
            self.meters_per_unit = table.positive("meters_per_unit") or 1.0
            make_params("context", {"meters_per_unit": self.meters_per_unit})
            self.simulation = {"gravity": (0, 0, -9.81)} if self.up == "z" else {}
            self.simulation |= Values("simulation", table).at(0)  # type: ignore[arg-type]
            self.output = output or table.path("output", file.parent) or file.parent / "out"
            self.view = table.list("view", float, 3)
            self.nodes = _nodes(table, file.parent)
            self.stages = _stages(self.nodes)

    def node(self, name: str) -> Node:
        if name not in self.nodes:
            raise Error(f"{self.file} has no table named '{name}'; {nearest(name, self.nodes)}")
        return self.nodes[name]

    def is_cached(self, node: Node) -> bool:
        """Hair on its way to a dodge is not, unless that is asked for."""
        if node.kind != "guide_deform":
            return node.kind in SYSTEMS
        is_dodged = any(
            each.kind == "dodge" and each.links.get("geometry") == node.name for each in self.nodes.values()
        )
        return not is_dodged if node.cache is None else node.cache

    def below(self, stage: Stage) -> list[Stage]:
        """The stages that it reads, directly or not."""
        names, waiting = set[str](), list(stage.nodes)
        while waiting:
            found = {name for name, _ in waiting.pop().references} - names
            names |= found
            waiting += [self.nodes[name] for name in found] + [
                node for other in self.stages if found & {node.name for node in other.nodes} for node in other.nodes
            ]
        return [other for other in self.stages if other != stage and any(node.name in names for node in other.nodes)]


def _frames(table: Table) -> range | None:
    if not (ends := table.list("frames", int, 2)):
        return None
    if not 0 <= ends[1] - ends[0] < _MOST_FRAMES or max(map(abs, ends)) > 1e9:
        raise Error(f"'frames' is {list(ends)}; it must be [first, last], with up to {_MOST_FRAMES} frames")
    return range(ends[0], ends[1] + 1)


def _nodes(table: Table, folder: Path) -> dict[str, Node]:
    """Each after those that it names."""
    nodes: dict[str, Node] = {}
    for kind in KINDS:
        for name, items in table.table(kind).items.items():
            if not isinstance(items, dict):
                raise Error(f"[{kind}] needs a name, as in [{kind}.name], before '{name}'")
            with within(f"[{kind}.{name}]"):
                # Some file systems do not tell capitals apart.
                for other in (other for other in nodes.values() if other.name.casefold() == name.casefold()):
                    raise Error(f"{other} has that name too")
                nodes[name] = Node(kind, name, Table(items), folder)
    for node in nodes.values():
        for name, key in node.references:
            if name not in nodes:
                hint = nearest(name, nodes.keys() - {node.name})
                raise Error(f"{node}: '{key}' is '{name}', and no table has that name; {hint}")
        is_transforming = any(key.startswith("transform_") for key in node.table.items)
        users = [each for each in nodes.values() if each.links.get("geometry") == node.name]
        if is_transforming and not node.writes_capture and not any("direction" in each.table.items for each in users):
            raise Error(f"{node}: only a 'capture' or a dodge's tangents use transformed attributes")
    order = _sorted({name: [other for other, _ in node.references] for name, node in nodes.items()})
    return {name: nodes[name] for name in order}


def _sorted(needs: Mapping[str, Iterable[str]]) -> list[str]:
    try:
        return list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as error:
        raise Error(f"these need each other: {', '.join(error.args[1][1:])}") from None


def _stages(nodes: dict[str, Node]) -> list[Stage]:
    """Layers of one kind with as many layers below them share a pass, so that they collide with each other."""
    depths: dict[str, int] = {}
    labels: dict[str, str] = {}
    for name, node in nodes.items():
        depths[name] = max((depths[other] for other, _ in node.references), default=0) + (node.kind in LAYERS)
        labels[name] = str(node)
        if node.kind in LAYERS:
            alike = "cloth" if node.kind == "soft_body" else node.kind
            labels[name] = f"the pass '{node.pass_name or f'{alike} {depths[name]}'}'"
    needs: dict[str, dict[str, None]] = {label: {} for label in labels.values()}
    for name, node in nodes.items():
        needs[labels[name]] |= {labels[other]: None for other, _ in node.references if labels[other] != labels[name]}
    groups = ([node for name, node in nodes.items() if labels[name] == label] for label in _sorted(needs))
    return [Stage(tuple(group)) for group in groups if group[0].kind in SYSTEMS]
