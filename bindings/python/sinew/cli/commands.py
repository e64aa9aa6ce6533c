"""Each command, by its name. They return the exit status."""

from __future__ import annotations

import contextlib
import json
import re
import signal
import sys
import textwrap
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from tqdm import tqdm

from .._library import Error
from ..context import Context
from ..params import kinds, parameters
from ..shot import check as checking
from ..shot.document import Shot
from ..shot.farm import template
from ..shot.outputs import check_outputs, refuse_inputs
from ..shot.run import Runner
from ..shot.scene import Scene
from ..shot.store import replacing
from ..shot.table import Table


def _say(line: str) -> None:
    tqdm.write(line)
    sys.stdout.flush()


@contextlib.contextmanager
def _stoppable() -> Iterator[Callable[[], None]]:
    """Gives a function that raises once a signal has come. An exception from the signal itself would be lost in C."""
    received: list[int] = []

    def check_stop() -> None:
        if received:
            raise KeyboardInterrupt

    numbers = signal.SIGINT, signal.SIGTERM
    before = [signal.signal(number, lambda number, _: received.append(number)) for number in numbers]
    try:
        yield check_stop
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def run(arguments: Namespace) -> int:
    shot = Shot(arguments.shot, output=arguments.output)
    with (
        _stoppable() as check_stop,
        Context(meters_per_unit=shot.meters_per_unit, threads=arguments.threads, cancel=check_stop),
    ):
        scene = Scene(shot)
        first, last = arguments.frames
        frames = range(scene.frames[0] if first is None else first, scene.frames.stop if last is None else last + 1)
        if not frames:
            raise Error(f"--frames gives none of the shot's frames, which are {scene.frames[0]} to {scene.frames[-1]}")
        for line in checking.doubts(scene):
            _say(f"warning: {line}")
        check_outputs(scene)
        Runner(scene, check_stop, _say).run(frames[: arguments.chunk], arguments.only, not arguments.chunk)
    return 0


def check(arguments: Namespace) -> int:
    shot = Shot(arguments.shot, output=arguments.output)
    with Context(meters_per_unit=shot.meters_per_unit):
        errors = checking.check(Scene(shot), _say)
    _say(f"{shot.file} has errors: {errors}" if errors else f"{shot.file} is ready to run")
    return min(errors, 1)


def params(arguments: Namespace) -> int:
    if arguments.kind is None:
        print("\n".join(kinds()))
    section = None
    for row in parameters(arguments.kind) if arguments.kind else ():
        if section != (section := row.section):
            print(f"# {section}")
        is_number = row.type in ("number", "integer", "vector")
        limits = f"{row.min:g} to {row.max:g}" if is_number else ", ".join(row.choices) or row.type
        facts = row.unit, limits, "paintable" * row.paintable, "animatable" * row.animatable
        default = {"toggle": bool(row.default), "names": [], "geometry": ""}.get(row.type, row.default)
        print(f"{row.name} = {json.dumps(default)}  ({'; '.join(filter(None, facts))})")
        print(textwrap.indent(textwrap.fill(row.help, 96), "    "))
    return 0


def preview(arguments: Namespace) -> int:
    from ..shot import pictures

    first, *others = files = arguments.files
    if first.suffix.lower() == ".toml":
        if others:
            raise Error("give either one shot, or geometry files")
        shot = Shot(first, output=arguments.output)
        picture = arguments.picture or shot.output / f"{first.stem}.png"
    else:
        if arguments.output:
            raise Error("--output is the folder of a shot's caches; name the picture with --picture")
        shot, picture = _shot_of(files), arguments.picture or Path(f"{first.stem}.png")
    with Context(meters_per_unit=shot.meters_per_unit):
        scene = Scene(shot, may_be_still=True)
        columns = [names.split(",") for names in arguments.show] if arguments.show else [pictures.outermost(scene)]
        pictures.draw(scene, picture, columns, arguments.frames, arguments.pixels)
    _say(f"wrote {picture}")
    return 0


def _shot_of(files: list[Path]) -> Shot:
    names = [re.sub(r"\W", "_", file.stem)[:40] for file in files]
    names = [name if names.count(name) == 1 else f"{name}_{index + 1}" for index, name in enumerate(names)]
    inputs = {name: {"file": str(file.absolute())} for name, file in zip(names, files, strict=True)}
    return Shot(files[0], Table({"input": inputs}))


def farm(arguments: Namespace) -> int:
    shot = Shot(arguments.shot)
    file = arguments.template or shot.file.with_suffix(".job.json")
    with Context(meters_per_unit=shot.meters_per_unit, threads=1):
        scene = Scene(shot)
        refuse_inputs([file], scene.files)
        is_beside = file.resolve().parent == shot.file.absolute().parent.resolve()
        job = template(scene, arguments.chunk, is_beside)
    if not job["steps"]:
        raise Error(f"{shot.file} has no system to run")
    with replacing(file, file.parent) as stream:
        stream.write(json.dumps(job, indent=2).encode() + b"\n")
    _say(f"wrote {file}" + f"; give its parameter Shot the value {shot.file.absolute()}" * (not is_beside))
    return 0
