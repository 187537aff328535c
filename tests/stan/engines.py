"""Puts Stan programs into one frame, and evaluates them under each engine."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

EVALUATOR = Path(__file__).resolve().parents[2] / "build/release/stan_points"
WITHOUT_CMDSTAN = {"CMDSTAN": "/absent"}
WITHOUT_OPTIMIZATION = {"HALFTURN_STAN_CXXFLAGS": "-O0"}
needs_cmdstan = pytest.mark.skipif(
    not Path(os.environ.get("CMDSTAN", "/absent")).is_dir(),
    reason="CmdStan is not installed: './dev cmdstan' installs it, with micromamba or conda",
)

_random = np.random.default_rng(1)
N = 40
Y = _random.normal(size=N).round(3)
DATA = {"N": N, "y": Y.tolist(), "group": _random.integers(1, 5, N).tolist(), "ones": [1] * N, "off": 0}
POINTS = _random.uniform(-1.5, 1.5, (6, 7))  # Each is a, b, c and the four elements of w.


@dataclass
class Program:
    """The statements of each block, which may use the variables that `format_source` declares."""

    model: str = ""
    functions: str = ""
    transformed_data: str = ""
    transformed_parameters: str = ""
    generated_quantities: str = ""


def format_source(programs):
    """One source for all the programs, of which the data's `selected` picks one."""

    def join(block):
        bodies = [(index, body) for index, each in enumerate(programs) if (body := getattr(each, block))]
        guard = "if (selected == {}) " if len(programs) > 1 else ""
        return "".join(f"{guard.format(index)}{{ {body} }}\n" for index, body in bodies)

    functions = "\n".join(each.functions for each in programs if each.functions)
    return f"""functions {{ {functions} }}
data {{ int selected, N, off; vector[N] y; array[N] int group, ones; }}
transformed data {{ vector[4] fixed = y[1:4]; {join("transformed_data")}}}
parameters {{ real a, b, c; vector[4] w; }}
transformed parameters {{ real u = 0.5; vector[4] t = 0.5 * w; {join("transformed_parameters")}}}
model {{ {join("model")}}}
generated quantities {{ vector[4] g = 2 * w; {join("generated_quantities")}}}
"""


def evaluate(requests, environment=None):
    """The results of stan_points, for requests that may leave out all but the file."""
    defaults = {"data": "", "engine": "auto", "seed": 0, "points": POINTS.tolist()}
    process = subprocess.run(
        [EVALUATOR],
        input="".join(json.dumps(defaults | request, default=str) + "\n" for request in requests),
        env=os.environ | (environment or {}),
        capture_output=True,
        text=True,
        check=False,
    )
    results = [json.loads(line) for line in process.stdout.splitlines()]
    assert process.returncode == 0, (requests[len(results)]["file"], process.stderr[-500:])
    return results


def evaluate_separately(programs, directory, engine="auto"):
    """Without CmdStan, so a program that `auto` would compile gives an error that says why."""
    requests = []
    for index, program in enumerate(programs):
        file = directory / f"program_{index}.stan"
        file.write_text(format_source([program]))
        requests.append({"file": file, "data": json.dumps(DATA | {"selected": 0}), "engine": engine})
    return evaluate(requests, WITHOUT_CMDSTAN)


def evaluate_compiled(programs, directory):
    """Compiles all the programs at once."""
    file = directory / "programs.stan"
    file.write_text(format_source(programs))
    data = [json.dumps(DATA | {"selected": index}) for index in range(len(programs))]
    (first,) = evaluate([{"file": file, "data": data[0], "engine": "compiled"}], WITHOUT_OPTIMIZATION)
    assert "error" not in first, first["error"]
    # Loading the library itself spares each further request the wait for stanc.
    return evaluate([{"file": first["compiled_library"], "data": each} for each in data])


def is_left_to_compiler(result):
    return "The compiled engine needs CmdStan" in result.get("error", "")


def find_difference(actual, expected, tolerance=1e-8):
    """Describes the first difference in errors, gradients, rows, or log densities up to a constant."""
    if "error" in actual or "error" in expected:
        return f"errors: {actual.get('error')} and {expected.get('error')}"
    constant = None
    for index, (first, second) in enumerate(zip(actual["points"], expected["points"], strict=True)):
        if "error" in first and "error" in second:
            continue
        if "error" in first or "error" in second:
            return f"errors at point {index}: {first.get('error')} and {second.get('error')}"
        if first["log_density"] is None and second["log_density"] is None:
            continue
        for key in ("log_density", "gradient", "row"):
            left, right = (np.atleast_1d(np.array(each[key], dtype=float)) for each in (first, second))
            if key == "log_density":
                constant = left - right if constant is None else constant
                left = left - constant
            scale = 1 + np.nanmax(np.abs(right), initial=0) if key == "gradient" else 1 + np.abs(right)
            if left.shape != right.shape or not np.all(
                (np.abs(left - right) <= tolerance * scale) | (np.isnan(left) & np.isnan(right))
            ):
                return f"{key} at point {index}: {left} and {right}"
    return None
