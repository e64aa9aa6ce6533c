"""What the built files hold."""

import re
import zipfile

import pytest

from dist_tools import run


def symbols(*arguments):
    return set(run("nm", "--defined-only", "--extern-only", "--format=just-symbols", *arguments).split())


@pytest.fixture
def declared(sdk):
    code = re.sub(r"//.*", "", (sdk / "include/sinew.h").read_text())
    return set(re.findall(r"\b(sinew_\w+)\(", code))


def test_the_shared_library_exports_just_the_header(sdk, declared):
    assert symbols("--dynamic", sdk / "lib/libsinew.so") == declared


def test_the_static_library_defines_just_the_header(sdk, declared):
    assert symbols(sdk / "lib/libsinew.a") == declared


def test_it_needs_nothing_but_glibc_2_28(sdk):
    headers = run("objdump", "--private-headers", sdk / "lib/libsinew.so")
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", headers)) <= 28
    needed = set(re.findall(r"NEEDED +(lib\w+)", headers))
    assert {"libc"} <= needed <= {"libc", "libm", "libdl", "libpthread"}


def test_it_is_named_and_pinned(sdk):
    dynamic = run("readelf", "--dynamic", sdk / "lib/libsinew.so")
    assert f"soname: [{(sdk / 'lib/libsinew.so').readlink()}]" in dynamic
    assert "NODELETE" in dynamic


def test_the_wheel_has_the_same_library_and_notices(sdk, wheel):
    notices = (sdk / "share/doc/sinew/NOTICES.txt").read_bytes()
    assert b"glam v" in notices
    assert b"Apache License" in notices
    with zipfile.ZipFile(wheel) as archive:
        assert archive.read("sinew/NOTICES.txt") == notices
        assert archive.read("sinew/_native/lib_native.so") == (sdk / "lib/libsinew.so").read_bytes()
