from dist_tools import CHECKOUT, install, simulated_frames


def test_an_install_from_git_runs_a_shot(tmp_path):
    # The last commit is what gets installed. The folder keeps its compiled dependencies from run to run.
    # pip 23 refuses a URL without a host.
    requirement = f"sinew-cfx[cli] @ git+{CHECKOUT.as_uri().replace('///', '//localhost/')}"
    compiled = f"build-args=--target-dir '{CHECKOUT}/target/git'"
    assert simulated_frames(install(tmp_path / "venv", requirement, "--config-settings", compiled), tmp_path) == 3
