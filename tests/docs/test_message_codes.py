"""The manual lists exactly the message codes that the source emits."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CPP_CODE = re.compile(r'(?:Message(?: \w+)?[({]|(?:notes|warnings)_?\.emplace_back\()\s*"([a-z_]+)",')
PYTHON_CODE = re.compile(r'Message\([^\n]*?, "([a-z_]+)"\)')


def find_codes(directory, suffix, pattern):
    return {code for file in (ROOT / directory).rglob(suffix) for code in pattern.findall(file.read_text())}


def test_every_code_is_documented():
    tables = (ROOT / "docs/messages.md").read_text().partition("## Warnings")[2]
    first_cells = [line.split("|")[1] for line in tables.splitlines() if line.startswith("| `")]
    documented = set(re.findall(r"`(\w+)`", " ".join(first_cells)))
    assert documented == find_codes("src", "*.?pp", CPP_CODE) | find_codes("python", "*.py", PYTHON_CODE)
