"""Builds a C example against the unpacked SDK."""

import platform
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from dist_tools import CHECKOUT, on_old_glibc, run

WARNINGS = "-Wall", "-Wextra", "-Werror"


@pytest.fixture
def source(tmp_path):
    shutil.copy(CHECKOUT / "examples/check.h", tmp_path)
    return shutil.copy(CHECKOUT / "examples/jelly.c", tmp_path)


def jelly_sags(*command, **variables):
    return int(run(*command, **variables).split()[-1]) > 0


def pkg_config(sdk, *options):
    return shlex.split(run("pkg-config", *options, "sinew", PKG_CONFIG_PATH=sdk / "lib/pkgconfig"))


def configure(project, folder, *definitions, fails=False):
    return run("cmake", "-S", Path(__file__).with_name(project), "-B", folder, *definitions, fails=fails)


def test_cmake(sdk, source, tmp_path):
    (version,) = pkg_config(sdk, "--modversion")
    configure("consumer", tmp_path, f"-DCMAKE_PREFIX_PATH={sdk}", f"-DSOURCE={source}", f"-DWANTED={version}")
    run("cmake", "--build", tmp_path)
    assert jelly_sags(tmp_path / "shared")
    assert jelly_sags(tmp_path / "static")
    assert "libsinew" in run("readelf", "--dynamic", tmp_path / "shared")
    assert "libsinew" not in run("readelf", "--dynamic", tmp_path / "static")


def test_cmake_refuses_another_minor_version(sdk, tmp_path):
    printed = configure("consumer", tmp_path, f"-DCMAKE_PREFIX_PATH={sdk}", "-DWANTED=0.0", fails=True)
    assert 'requested version "0.0"' in " ".join(printed.split())


def test_a_plugin_takes_the_library_along(sdk, source, tmp_path):
    configure("plugin", tmp_path, f"-DSinew_ROOT={sdk}", f"-DSOURCE={source}")
    run("cmake", "--build", tmp_path)
    run("cmake", "--install", tmp_path, "--prefix", tmp_path / "installed")
    assert str(tmp_path / "installed/sinew") in run("ldd", tmp_path / "installed/plugin")
    assert jelly_sags(tmp_path / "installed/plugin")


def test_pkg_config(sdk, source, tmp_path):
    run("cc", *WARNINGS, source, *pkg_config(sdk, "--cflags", "--libs"), "-o", tmp_path / "jelly")
    assert jelly_sags(tmp_path / "jelly", LD_LIBRARY_PATH=sdk / "lib")


def test_pkg_config_links_statically(sdk, source, tmp_path):
    run(
        "cc", *WARNINGS, "-static", source, *pkg_config(sdk, "--cflags", "--libs", "--static"), "-o", tmp_path / "jelly"
    )
    assert jelly_sags(tmp_path / "jelly")


def test_the_static_library_links_beside_another_rust_library(sdk, source, tmp_path):
    (tmp_path / "other.rs").write_text('#[no_mangle] pub extern "C" fn other() { println!("other"); }')
    run("rustc", "--crate-type=staticlib", "-Clto", "-O", "other.rs", cwd=tmp_path)
    libraries = "-Wl,--undefined=other", "libother.a", sdk / "lib/libsinew.a", "-lm", "-lpthread", "-ldl"
    run("cc", *WARNINGS, source, *pkg_config(sdk, "--cflags"), *libraries, "-o", "jelly", cwd=tmp_path)
    assert jelly_sags(tmp_path / "jelly")


@pytest.mark.parametrize("library", ["libsinew.so", "libsinew.a"])
def test_it_runs_on_glibc_2_28(sdk, source, tmp_path, library):
    compiler = sys.executable, "-m", "ziglang", "cc", f"--target={platform.machine()}-linux-gnu.2.28", "-O2"
    libraries = sdk / "lib" / library, "-lunwind"
    run(*compiler, *WARNINGS, source, *pkg_config(sdk, "--cflags"), *libraries, "-o", tmp_path / "jelly")
    assert jelly_sags(*on_old_glibc(sdk / "lib"), tmp_path / "jelly")
