import pytest


@pytest.fixture(autouse=True)
def no_handler_raises(capfd):
    """Blender prints what a handler raises, and goes on."""
    yield
    assert "Traceback" not in (printed := "".join(capfd.readouterr())), printed
