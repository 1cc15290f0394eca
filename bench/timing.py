"""Times whole processes, each in turn with its baseline, so that both meet the same load."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple


class Process(NamedTuple):
    arguments: tuple[str, ...]
    folder: Path
    env: Callable[[], Mapping[str, str]] = dict
    """Called before each run, off the clock."""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """0 if the peak is below this process's own, which a child's count starts from."""


def python(*arguments: object, folder: Path, env: Callable[[], Mapping[str, str]] = dict) -> Process:
    return Process((sys.executable, *map(str, arguments)), folder, env)


def skillmend(*arguments: object, folder: Path, env: Callable[[], Mapping[str, str]] = dict) -> Process:
    return Process((str(Path(sys.executable).with_name("skillmend")), *map(str, arguments)), folder, env)


def compare(subject: Process, baseline: Process, repeats: int, bytecode: Path) -> tuple[Cost, Cost]:
    """Medians, after one run of each that fills the caches."""
    rounds = [(_cost(subject, bytecode), _cost(baseline, bytecode)) for _ in range(repeats + 1)][1:]
    first, second = (
        Cost(*map(statistics.median, zip(*side, strict=True))) for side in zip(*rounds, strict=True)
    )
    return first, second


def _cost(process: Process, bytecode: Path) -> Cost:
    # An installed package has its bytecode; a checkout may not.
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(bytecode), **process.env()}
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(
            process.arguments,
            cwd=process.folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            output.seek(0)
            sys.exit(f"{' '.join(process.arguments)} failed:\n{output.read().decode()}")
    peak = usage.ru_maxrss if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss else 0
    return Cost(seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
