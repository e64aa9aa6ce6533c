"""Writes the licences of the crates that are linked into the library: `notices.py FILE`."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

PREAMBLE = """\
Sinew's library holds code from Rust's standard library (MIT OR Apache-2.0, copyright The Rust Project Developers)
and from these crates. The texts of their licences follow.
"""
NOTICE_NAMES = ("LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE")


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], encoding="utf-8")


def linked_crates() -> dict[str, dict[str, Any]]:
    """Each crate's metadata, by its name and version."""
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none").splitlines()
    linked = {" ".join(line.split()[:2]) for line in tree}
    packages = json.loads(cargo("metadata", "--format-version=1", "--filter-platform=host-tuple"))["packages"]
    crates = {f"{package['name']} v{package['version']}": package for package in packages if package["source"]}
    return {name: crate for name, crate in crates.items() if name in linked}


def notices() -> str:
    lines = [PREAMBLE]
    users_of_text = defaultdict(list)
    for name, crate in linked_crates().items():
        lines.append(f"{name}: {crate['license']}")
        for file in sorted(Path(crate["manifest_path"]).parent.iterdir()):
            if file.is_file() and file.name.upper().startswith(NOTICE_NAMES):
                users_of_text[file.read_text(encoding="utf-8").strip("\n")].append(name)
    for text, users in users_of_text.items():
        lines.append(f"\n{'=' * 80}\n{', '.join(users)}\n\n{text}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(notices(), encoding="utf-8")
