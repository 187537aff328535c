"""Compiles and times samplers in a child process, so that a run can be stopped at a time limit."""

import multiprocessing
import os
import pkgutil
import signal
import tempfile
import time
from collections.abc import Hashable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from benchmarks.common.sampler import Draws, Sampler


@dataclass(frozen=True)
class Recipe:
    """A function, named "module:function", that compiles a sampler, and its arguments.

    It is named rather than imported so that each peer's libraries load in its own worker only.
    """

    function: str
    arguments: tuple[Hashable, ...]

    @property
    def module(self) -> str:
        return self.function.partition(":")[0]


class SamplerError(Exception):
    """A sampler could not be compiled, or stopped with an error."""


def serve(parent: Connection) -> None:
    # A process group of its own lets the parent stop the programs that a sampler starts, too.
    os.setsid()
    samplers: dict[Recipe, Sampler] = {}
    while True:
        recipe, run = parent.recv()
        try:
            if run is None:
                samplers[recipe] = pkgutil.resolve_name(recipe.function)(*recipe.arguments)
                parent.send(None)
                continue
            start = time.perf_counter()
            read = samplers[recipe](*run)
            parent.send(time.perf_counter() - start)
            parent.send(read())
        except Exception as error:
            parent.send(SamplerError(f"{type(error).__name__}: {error}"))


class Worker:
    """One child process, and the samplers that it has compiled."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._child, ours = context.Pipe()
        self._process = context.Process(target=serve, args=(ours,), daemon=True)
        self._process.start()
        ours.close()
        self.compiled: set[Recipe] = set()

    def compile(self, recipe: Recipe) -> None:
        self._child.send((recipe, None))
        self._receive()
        self.compiled.add(recipe)

    def run(self, recipe: Recipe, seed: int, limit: float) -> tuple[float, Draws] | None:
        """The seconds and draws of a compiled sampler. Past the limit, the worker is stopped."""
        with tempfile.TemporaryDirectory() as folder:
            self._child.send((recipe, (seed, Path(folder))))
            if self._child.poll(limit):
                return self._receive(), self._receive()
            self.stop()
            return None

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def stop(self) -> None:
        if self._process.pid is not None and self.alive:
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.join()

    def _receive(self) -> Any:
        try:
            message = self._child.recv()
        except EOFError:
            self._process.join()
            raise SamplerError(f"its process ended with status {self._process.exitcode}") from None
        if isinstance(message, SamplerError):
            raise message
        return message


class Workers:
    """A worker for each module of recipes, so that stopping one peer keeps the others' compiled code."""

    def __init__(self) -> None:
        self._workers: dict[str, Worker] = {}

    def compiled(self, recipe: Recipe) -> Worker:
        """A worker that is ready to run the recipe."""
        worker = self._workers.get(recipe.module)
        if worker is None or not worker.alive:
            worker = self._workers[recipe.module] = Worker()
        if recipe not in worker.compiled:
            worker.compile(recipe)
        return worker

    def close(self) -> None:
        for worker in self._workers.values():
            worker.stop()
