from importlib.util import find_spec

# These tests need OpenUSD's own Python, which `make test-hydra` runs them with.
collect_ignore_glob = [] if find_spec("hydra_probe") else ["test_*.py"]
