"""Writing shot files, and running the command on them."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np

from sinew.cli import main
from sinew.files import open_source

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMAND = Path(sys.executable).with_name("sinew")
ENVIRONMENT = {**os.environ, "PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}

#: Every kind of stage: a pass, a guide deform, a dodge and a temporal dodge.
CHAIN = """
frames = [1, 12]
[input.ball]
file = "geometry/props.usdc"
prims = "/ball"
[cloth.flag]
file = "geometry/props.usdc"
prims = "/flag"
wind = [[1, [0, 0, 0]], [5, [4, 0, 8]]]
drag = 1
[fur.groom]
skin = "flag"
count = 500
[guide_deform.fur]
geometry = "groom"
skin = "flag"
cache = true
capture = true
[dodge.bent]
geometry = "fur"
colliders = "ball"
threshold = [[1, 0.05], [12, 0.1]]
[dodge.wake]
geometry = "fur"
colliders = "ball"
threshold = 0.1
temporal = true
history = true
"""


def shot(folder, text, name="plan été.toml"):
    """A shot file with the examples' geometry beside it."""
    if not (folder / "geometry").exists():
        shutil.copytree(EXAMPLES / "geometry", folder / "geometry")
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def sinew_command(*words):
    return main([str(word) for word in words])


def run(*words):
    assert sinew_command("run", *words) == 0


def cached(file, up="y"):
    source = open_source(file, up=up)
    return {frame: np.array(source.points(frame)) for frame in source.frames}


def results(output):
    """The bytes of all that a shot has made."""
    caches = {
        file.name: {at: points.tobytes() for at, points in cached(file).items()} for file in output.glob("*.usdc")
    }
    return caches | {file.name: file.read_bytes() for file in [*output.glob("*.capture"), *output.glob("*/*.history")]}
