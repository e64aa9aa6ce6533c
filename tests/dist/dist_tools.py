"""Runs programs and fresh Python environments as a user would, away from the checkout."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
OLD_PREFIX = CHECKOUT / "build/glibc"
OLD_PYTHON = OLD_PREFIX / "bin/python"
_OLD_GLIBC = OLD_PREFIX / f"{platform.machine()}-conda-linux-gnu/sysroot/lib64"


def run(*command, cwd=None, fails=False, **variables):
    """What the command printed."""
    inherited = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "LD_LIBRARY_PATH")}
    done = subprocess.run(
        command, cwd=cwd, env=inherited | variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )
    assert (done.returncode != 0) == fails, done.stdout
    return done.stdout


def on_old_glibc(libraries):
    """The start of a command that runs under glibc 2.28, with a further folder of libraries."""
    return _OLD_GLIBC / "ld-2.28.so", "--inhibit-cache", "--library-path", f"{_OLD_GLIBC}:{libraries}"


def install(folder, *requirements, python=sys.executable):
    """Makes an environment of only these, and returns its folder of programs."""
    run(python, "-m", "venv", "--without-pip", folder)
    pip = sys.executable, "-m", "pip", "--python", folder / "bin/python"
    run(*pip, "install", "--no-compile", *requirements, cwd=folder)
    return folder / "bin"


def simulated_frames(programs, folder):
    """Runs the cloth example from a copy, and counts the different frames in its cache."""
    shot = shutil.copytree(CHECKOUT / "examples", folder / "prise répétée", ignore=shutil.ignore_patterns("out"))
    run(programs / "sinew", "run", "cloth.toml", cwd=shot)
    count = "import sinew; print(len({sinew.read('out/flag.usdc', frame=f).points.tobytes() for f in (2, 4, 6)}))"
    return int(run(programs / "python", "-c", count, cwd=shot))
