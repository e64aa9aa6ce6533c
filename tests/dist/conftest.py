import os
from pathlib import Path

import pytest

from dist_tools import run


@pytest.fixture(scope="session")
def wheel():
    return Path(os.environ["SINEW_WHEEL"]).resolve()


@pytest.fixture(scope="session")
def sdk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked") / "the sdk"
    folder.mkdir()
    run("tar", "--extract", "--strip-components=1", "--file", os.environ["SINEW_SDK"], "--directory", folder)
    return folder
