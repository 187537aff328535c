"""Formats figures and tables as Markdown, and names the machine."""

import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.common.sampler import cores


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else np.format_float_positional(rounded, trim="-")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def processor() -> str:
    details = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)$", details, re.MULTILINE)
    vectors = [name for flag, name in (("avx512f", "AVX-512"), ("avx2", "AVX2")) if flag in details]
    return ", ".join([model[1] if model else platform.machine(), *vectors[:1]])


def hardware() -> str:
    return f"{cores()} cores of {processor()}"
