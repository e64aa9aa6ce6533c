"""Builds the extension with Blender's own builder: `build.py WHEEL FOLDER`, in a Python that has `bpy`."""

import shutil
import sys
import tempfile
from pathlib import Path

import bpy  # noqa: F401 (it puts bl_pkg on the path)
from bl_pkg.bl_extension_cli import cli_extension_handler
from bl_pkg.cli.blender_ext import platform_from_this_system


def build(wheel: Path, folder: Path) -> int:
    with tempfile.TemporaryDirectory() as temporary:
        source = Path(temporary) / "sinew"
        shutil.copytree(Path(__file__).parent / "sinew_blender", source)
        shutil.copy(wheel, source)
        version = wheel.name.split("-")[1]
        added = f'version = "{version}"\nplatforms = ["{platform_from_this_system()}"]\nwheels = ["./{wheel.name}"]\n'
        manifest = source / "blender_manifest.toml"
        manifest.write_text(added + manifest.read_text())
        folder.mkdir(parents=True, exist_ok=True)
        return int(cli_extension_handler(["build", "--source-dir", str(source), "--output-dir", str(folder)]))


if __name__ == "__main__":
    sys.exit(build(*map(Path, sys.argv[-2:])))
