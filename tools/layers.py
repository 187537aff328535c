"""Checks that every #include follows the table of folders in docs/architecture.md.

A folder may use only folders that are listed before it, so dependencies that pass run one way.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = "docs/architecture.md"
ROW = re.compile(r"^\| `([\w/]+)` \|[^|]*\|([^|]*)\|([^|]*)\|$", re.MULTILINE)
NAME = re.compile(r"`([\w/.]+)`")
INCLUDE = re.compile(r'^#include "(.*)"', re.MULTILINE)


class Layers:
    """`reach` has all that each folder may include, and `owners` the folder of each public header."""

    def __init__(self, page: str) -> None:
        self.reach: dict[str, set[str]] = {}
        self.owners: dict[str, str] = {}
        for folder, headers, uses in ROW.findall(page.partition("\n## Folders\n")[2].partition("\n## ")[0]):
            below = NAME.findall(uses)
            if later := [name for name in below if name not in self.reach]:
                sys.exit(f"{PAGE}: {folder} uses {later[0]}, which is not listed before it.")
            self.reach[folder] = {folder}.union(*(self.reach[name] for name in below))
            self.owners |= dict.fromkeys(NAME.findall(headers), folder)

    def folder_of(self, path: str) -> str:
        """Of a path as an #include spells it. One that the table lacks stands for itself."""
        folder, _, name = path.rpartition("/")
        return self.owners.get(name, path) if folder == "halfturn" else folder


def faults(root: Path) -> Iterator[str]:
    layers = Layers((root / PAGE).read_text())
    for base in (root / "include", root / "src"):
        for file in sorted(base.rglob("*.[ch]*")):
            if file.suffix == ".in":  # Compiled at run time, beside files of its own.
                continue
            folder = layers.folder_of(file.relative_to(base).as_posix())
            if folder not in layers.reach:
                yield f"{file.relative_to(root)}: {PAGE} does not list {folder}."
                continue
            for included in INCLUDE.findall(file.read_text()):
                if (used := layers.folder_of(included)) not in layers.reach[folder]:
                    yield f"{file.relative_to(root)}: {folder} may not use {used} ({included}); see {PAGE}."


if __name__ == "__main__":
    sys.exit("\n".join(faults(ROOT)) or None)
