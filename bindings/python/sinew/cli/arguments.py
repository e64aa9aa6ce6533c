"""What the command takes."""

from __future__ import annotations

import argparse
from pathlib import Path

from .._library import library

_MOST_PIXELS = 8192


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def pixels(text: str) -> int:
    if count(text) > _MOST_PIXELS:
        raise argparse.ArgumentTypeError(f"the limit is {_MOST_PIXELS}")
    return int(text)


def frame_range(text: str) -> tuple[int | None, int | None]:
    first, colon, last = text.partition(":")
    return int(first) if first or not colon else None, (int(last) if last else None) if colon else int(first)


def frame_list(text: str) -> list[int]:
    return [int(frame) for frame in text.split(",")]


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="sinew", description="Creature effects from bone to fur.")
    top.add_argument("--version", action="version", version=f"sinew {library.sinew_version().decode()}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str, has_output: bool = False) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")
        if has_output:
            added.add_argument("--output", type=Path, metavar="FOLDER", help="of the caches, in place of the shot's")
        return added

    run = command("run", "make the frames that a shot's caches lack", has_output=True)
    run.add_argument("shot", type=Path)
    run.add_argument("--frames", type=frame_range, default=(None, None), metavar="FIRST:LAST", help="or one frame")
    run.add_argument("--only", action="append", default=[], metavar="NAME", help="this system, on the caches below it")
    run.add_argument(
        "--chunk", type=count, metavar="N", help="only N of the frames, for a later run to put in the cache"
    )
    run.add_argument("--threads", type=count, default=0, metavar="N", help="default: all cores")

    check = command("check", "report what is wrong with a shot's inputs", has_output=True)
    check.add_argument("shot", type=Path)

    params = command("params", "list parameters")
    params.add_argument("kind", nargs="?", help="such as cloth; without it, the kinds are listed")

    preview = command("preview", "render a contact sheet or an animation", has_output=True)
    preview.add_argument(
        "files", type=Path, nargs="+", metavar="FILE", help="a shot that has run, or USD and OBJ files"
    )
    preview.add_argument("--picture", type=Path, help="a .png or .jpg sheet, or a .gif or .webp animation")
    preview.add_argument("--frames", type=frame_list, default=[], metavar="A,B,...", help="default: six, or all")
    preview.add_argument("--show", action="append", metavar="NAME,...", help="the tables in one column; repeat it")
    preview.add_argument("--pixels", type=pixels, default=500, help="the side of each picture (default: %(default)s)")

    farm = command("farm", "write an Open Job Description template")
    farm.add_argument("shot", type=Path)
    farm.add_argument("--template", type=Path, help="default: SHOT.job.json")
    farm.add_argument("--chunk", type=count, default=10, metavar="N", help="frames a task (default: %(default)s)")
    return top
