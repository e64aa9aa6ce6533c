import subprocess
import sys

import numpy as np
import pytest
from pxr import Usd

import sinew
from shapes import box
from sinew.files import open_source
from sinew.files.cache import Cache

CUBE = box((0, 0, 0), (1, 1, 1))


@pytest.mark.parametrize("suffix", ["usdc", "usda", "usd"])
def test_points_far_from_the_origin_come_back_exactly(tmp_path, suffix):
    file, scratch, origin = tmp_path / f"çà et là.{suffix}", tmp_path / "scratch", np.array([1e6 + 0.1, -7, 0])
    scratch.mkdir()
    frames = np.random.default_rng(1).random((3, 8, 3)) + origin
    with sinew.Context(meters_per_unit=0.3048):
        with Cache(file, CUBE, fps=30, up="z", origin=origin, metadata={"a:b": 'é"\n'}, scratch=scratch) as cache:
            for frame, points in enumerate(frames, 1001):
                cache.write(frame, points)
            assert list(tmp_path.iterdir()) == [scratch]
        source = open_source(file, up="z")
    assert (source.frames, source.fps, source.metadata) == (range(1001, 1004), 30, {"a:b": 'é"\n'})
    assert np.array_equal([source.points(frame) for frame in source.frames], np.float32(frames - origin) + origin)
    assert not list(scratch.iterdir())


def test_velocities_use_the_neighbouring_frames_that_were_written(tmp_path):
    frames, points = [1, 2, 3, 7, 9, 10], np.empty((8, 3), np.float32)
    with Cache(tmp_path / "a.usdc", CUBE, fps=10) as cache:
        for frame in frames:
            points[:] = CUBE.points + frame**2
            cache.write(frame, points)
    stage = Usd.Stage.Open(str(tmp_path / "a.usdc"))
    velocities = stage.GetAttributeAtPath("/sinew.velocities")
    assert [velocities.Get(frame)[5][1] for frame in frames] == [30, 40, 50, 0, 190, 190]
    assert np.array(stage.GetAttributeAtPath("/sinew.extent").Get(3)).tolist() == [[9] * 3, [10] * 3]


@pytest.mark.parametrize(
    ("name", "options", "frames", "cause"),
    [
        ("a.abc", {}, [], "cannot write '.abc'"),
        ("gone/a.usdc", {}, [], "folder does not exist"),
        ("a.usdc", {"fps": 0}, [], "'fps' must be above 0"),
        ("a.usdc", {"up": "x"}, [], "'y' or 'z'"),
        ("a.usdc", {}, [], "no frame was written"),
        ("a.usdc", {}, [(2, 0), (2, 0)], "in order"),
        ("a.usdc", {}, [(1, 0), (2, np.nan)], "frame 2 has points that are not finite"),
    ],
)
def test_a_refused_cache_leaves_nothing(tmp_path, name, options, frames, cause):
    with pytest.raises(sinew.Error, match=cause), Cache(tmp_path / name, CUBE, **options) as cache:
        for frame, shift in frames:
            cache.write(frame, CUBE.points + shift)
    assert not list(tmp_path.iterdir())


WRITE_THEN_READ = """
import pathlib, sys, numpy as np, sinew.files.cache
points = np.random.default_rng(0).random((100_000, 3), np.float32)
with sinew.files.cache.Cache(sys.argv[1], sinew.Geometry.curves(points, [10] * 10_000)) as cache:
    for frame in range(int(sys.argv[2])):
        cache.write(frame, points * frame**2)
source = sinew.files.open_source(sys.argv[1])
assert all(np.array_equal(source.points(frame), points * frame**2) for frame in source.frames)
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_memory_does_not_grow_with_the_frames(tmp_path):
    command = [sys.executable, "-c", WRITE_THEN_READ, tmp_path / "a.usdc"]
    few, many = (int(subprocess.check_output([*command, frames])) for frames in ("40", "160"))
    (tmp_path / "a.usdc").unlink()
    assert many - few < 30_000  # kB, where the added frames hold 288,000
