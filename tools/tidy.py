"""Runs clang-tidy on the sources of a build, or on those in some files and folders: tidy.py BUILD [PATH...].

Parsing headers is most of the cost, so sources with equal flags are joined and checked as one. Their private
names may then clash, so a source that does not compile among the others is checked again alone.
"""

import bisect
import itertools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CLANG_TIDY = [
    str(Path(sys.executable).with_name("clang-tidy")),
    "--quiet",
    f"--config-file={ROOT}/.clang-tidy",
]
MOST_SOURCES = 24

# Precompiled headers are the compiler's own, and the other flags that go make no difference to clang-tidy.
NEEDLESS_FLAGS = re.compile(
    r" (-[co] \S+|-include \S+cmake_pch\S+|-x c\+\+-header|-[OW]\S+|-fPI[CE]|-fno-semantic-interposition)"
)
PROJECT_INCLUDE = re.compile(r'^#include ".*"\n', re.MULTILINE)
# The formatting starts a declaration at namespace scope in the first column.
DECLARED_NAME = re.compile(
    r"^(?:(?:class|struct|enum(?: class)?) (\w+)|(?!using|template|namespace)\w[^(={\n]* (\w+)(?:\(| =|\{))",
    re.MULTILINE,
)
REMARK_START = re.compile(r"^(?=\S.*:\d+:\d+: (?:error|warning): )", re.MULTILINE)


@dataclass
class Unit:
    """Sources to be checked as one."""

    flags: str
    sources: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


@dataclass
class Verdict:
    findings: list[str] = field(default_factory=list)
    suspects: list[Unit] = field(default_factory=list)


def flags_by_source(build: Path, paths: list[Path]) -> dict[Path, str]:
    entries = json.loads((build / "compile_commands.json").read_text())
    flags = {
        Path(entry["file"]).resolve(): NEEDLESS_FLAGS.sub("", entry["command"]).partition(" ")[2]
        for entry in entries
    }
    tracked = subprocess.check_output(
        ["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=ROOT, text=True
    )
    flags = {ROOT / name: flags[ROOT / name] for name in sorted(tracked.splitlines()) if ROOT / name in flags}
    for path in paths:
        if not any(source.is_relative_to(path) for source in flags):
            sys.exit(f"{path} is no source of {build}. Configure again, or name a source that includes it.")
    return {source: flags[source] for source in flags if any(map(source.is_relative_to, paths))}


def pack(flags: dict[Path, str]) -> list[Unit]:
    """Puts each source into the first unit that has room and none of its names."""
    units: dict[str, list[Unit]] = defaultdict(list)
    for source, own in flags.items():
        names = {"".join(match) for match in DECLARED_NAME.findall(source.read_text())}
        unit = next((u for u in units[own] if len(u.sources) < MOST_SOURCES and not u.names & names), None)
        if unit is None:
            units[own].append(unit := Unit(own))
        unit.sources.append(source)
        unit.names |= names
    return sorted(itertools.chain(*units.values()), key=lambda unit: -len(unit.sources))


def run_clang_tidy(source: Path, flags: str) -> str:
    """What it printed, if it failed."""
    command = [*CLANG_TIDY, str(source), "--", *shlex.split(flags), "-w", "-ferror-limit=0"]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    return "" if result.returncode == 0 else result.stdout or f"{source}: {result.stderr}\n"


def split_remarks(output: str) -> list[str]:
    return [remark for remark in REMARK_START.split(output) if remark]


def check_joined(unit: Unit) -> Verdict:
    """The texts are copied, not included, since some checks look at the main file only."""
    texts = [source.read_text() for source in unit.sources]
    # With the headers first, a private name cannot change what one of them means.
    head = "".join(itertools.chain(*map(PROJECT_INCLUDE.findall, texts)))
    starts = list(itertools.accumulate(text.count("\n") for text in [head, *texts[:-1]]))

    def locate(place: re.Match[str]) -> str:
        index = bisect.bisect_left(starts, int(place[1])) - 1
        return f"{unit.sources[index]}:{int(place[1]) - starts[index]}:" if index >= 0 else place[0]

    with tempfile.TemporaryDirectory() as folder:
        joined = Path(folder, "joined.cpp")
        joined.write_text(head + "".join(texts))
        output = re.sub(re.escape(str(joined)) + r":(\d+):", locate, run_clang_tidy(joined, unit.flags))
    remarks = split_remarks(output)
    broken: set[Path] = set()
    for remark in remarks:
        if "-warnings-as-errors]" not in remark:
            named = [source for source in unit.sources if f"{source}:" in remark]
            broken.update(
                [min(named, key=lambda source: remark.index(f"{source}:"))] if named else unit.sources
            )
    findings = [r for r in remarks if "-warnings-as-errors]" in r and Path(r.partition(":")[0]) not in broken]
    return Verdict(findings, [Unit(unit.flags, [source]) for source in sorted(broken)])


def check(unit: Unit) -> Verdict:
    if len(unit.sources) > 1:
        return check_joined(unit)
    return Verdict(split_remarks(run_clang_tidy(unit.sources[0], unit.flags)))


def main(build: Path, paths: list[Path]) -> int:
    flags = flags_by_source(build, paths or [ROOT])
    units = pack(flags)
    with ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count() or 1))) as pool:
        verdicts = list(pool.map(check, units))
        suspects = [unit for verdict in verdicts for unit in verdict.suspects]
        verdicts += pool.map(check, suspects)
    findings = {text.partition("\n")[0]: text for verdict in verdicts for text in verdict.findings}
    print(*findings.values(), sep="", end="")
    print(f"clang-tidy: {len(findings)} findings in {len(flags)} sources ({len(units) + len(suspects)} runs)")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), [Path(path).resolve() for path in sys.argv[2:]]))
