"""Measures how the papers' samplers scale, and draws the pictures of docs/algorithms.md."""

import argparse
from pathlib import Path

from benchmarks.common import halfturn
from benchmarks.common.sampler import ROOT, cores
from benchmarks.scaling import jobs, pictures, plots, tables

STUDIES = ("mixing", "picard", "error", "start")


def main() -> None:
    parser = argparse.ArgumentParser("benchmarks/run scaling", description=__doc__)
    add = parser.add_argument
    results = ROOT / "build" / "results"
    add("--again", nargs="*", choices=STUDIES, default=STUDIES, help="measure only these and what is missing")
    add("--results", type=Path, default=results / "scaling.jsonl", help="the file of measurements")
    add("--output", type=Path, default=results / "scaling", help="the folder for plots and pictures")
    add("--threads", type=int, default=cores(), help="measurements at a time; none of them is timed")
    halfturn.add_program_option(parser, "scaling_benchmark")
    options = parser.parse_args()
    halfturn.require_program(options.program)

    measured = jobs.Measurements(options.results)
    wanted = [job for job in jobs.every_job() if job.study in options.again or measured.lacks(job)]
    measured.take(options.program, wanted, options.threads)
    options.output.mkdir(parents=True, exist_ok=True)
    plots.write(measured, options.output)
    pictures.write(options.program, options.output)
    print(tables.report(measured))


if __name__ == "__main__":
    main()
