from pathlib import Path

import pytest

from dist_tools import OLD_PREFIX, OLD_PYTHON, install, on_old_glibc, run, simulated_frames

NUMPY_ONLY = Path(__file__).with_name("numpy_only.py")


@pytest.fixture(scope="module")
def bare(wheel, tmp_path_factory):
    return install(tmp_path_factory.mktemp("bare"), wheel)


def test_the_wheel_brings_only_numpy(bare):
    listing = "from importlib.metadata import distributions; print(*sorted(each.name for each in distributions()))"
    assert run(bare / "python", "-I", "-c", listing).split() == ["numpy", "sinew-cfx"]


def test_it_runs_with_numpy_2(bare):
    assert "numpy 2." in run(bare / "python", "-I", NUMPY_ONLY)


def test_it_runs_with_the_oldest_numpy_python_and_glibc(wheel, tmp_path):
    programs = install(tmp_path, wheel, "numpy==1.24.0", python=OLD_PYTHON)
    printed = run(*on_old_glibc(OLD_PREFIX / "lib"), programs / "python", "-I", NUMPY_ONLY)
    assert printed == "glibc 2.28 numpy 1.24.0\n"


def test_the_command_asks_for_its_extra(bare, tmp_path):
    printed = run(bare / "sinew", "run", "cloth.toml", cwd=tmp_path, fails=True)
    assert "sinew-cfx[cli]" in printed
    assert "Traceback" not in printed


def test_the_extra_runs_a_shot(wheel, tmp_path):
    assert simulated_frames(install(tmp_path / "venv", f"{wheel}[cli]"), tmp_path) == 3
