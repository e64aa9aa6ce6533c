import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def data():
    folder = ROOT / os.environ.get("SINEW_TEST_DATA", "../shared/data")
    if not folder.is_dir():
        pytest.skip(f"no test data in {folder}; set SINEW_TEST_DATA")
    return folder
