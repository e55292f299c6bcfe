"""The rows for path tracing."""
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from process import Run, run
from rows import peaks, row, seconds
from table import Result, figure
from workbench import Workbench

RADIUS, CONVERGED_SAMPLES = 0.3, 256
# The gray has an albedo of 0.8.
AS_OSPRAY_TRACES = ("--trace", "--radius", RADIUS, "--sky", "white", "--color", "#e7e7e7", "--bounces", 5,
                    "--no-denoise", "--fov", 30, "--bare")


def error(picture: Path, converged: Path) -> float:
    """The root mean square, in levels of 255."""
    with Image.open(picture) as first, Image.open(converged) as second:
        return float(np.sqrt(np.mean((np.asarray(first, float) - np.asarray(second, float))**2)))


def beside_ospray(bench: Workbench, name: str, samples: int, target: float) -> Iterator[Result]:
    scan, converged = bench.input(f"{name}.las"), bench.data / f"{name}-converged.ppm"
    their_picture, our_picture = bench.scratch / "ospray.ppm", bench.scratch / "a.ppm"

    def trace(peer: Run, *arguments: object) -> Run:
        return bench.stippel("render", scan, *AS_OSPRAY_TRACES, "--camera", peer.report["camera"], *arguments)

    theirs, ours = bench.take_turns(lambda: run(bench.tools / "ospray_trace", scan, RADIUS, samples,
                                                their_picture),
                                    lambda peer: trace(peer, "--samples", samples, "-o", our_picture))
    if not converged.exists():
        trace(theirs[0], "--samples", CONVERGED_SAMPLES, "--seed", 1, "-o", converged)
    yield Result(name, "s", seconds(ours), target, "OSPRay", seconds(theirs),
                 f"{samples} samples, start to picture")
    yield Result(name, "levels", [error(our_picture, converged)], 1, "OSPRay",
                 [error(their_picture, converged)],
                 f"error against {CONVERGED_SAMPLES} samples of another seed")
    yield Result(name, "MB", peaks(ours), 2, "OSPRay", peaks(theirs), "peak memory")


@row
def trace(bench: Workbench) -> Iterator[Result]:
    """points path-traced with 4 samples, against OSPRay: time, error and memory"""
    yield from beside_ospray(bench, "town20", 4, 2)


@row
def trace_long(bench: Workbench) -> Iterator[Result]:
    """the same with 64 samples"""
    yield from beside_ospray(bench, "town20", 64, 2)


@row
def trace_large(bench: Workbench) -> Iterator[Result]:
    """the peak memory of tracing 500 M points with --memory 4G"""
    done = bench.stippel("render", bench.input("town500.laz"), "--trace", "--samples", 4, "--memory", "4G",
                         "--timings", "-o", bench.scratch / "a.png")
    yield Result("town500", "MB", [done.peak_mb], (4 << 30) / 1e6,
                 notes=f"{done.report['points_drawn']:,} points in {figure([done.seconds], 's')}")
