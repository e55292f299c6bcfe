"""Algorithms on neighbours, beside CloudCompare. Neither saves anything."""
from collections.abc import Iterator
from pathlib import Path

from ground_rows import pdal_translate
from process import run
from rows import compare_peaks, row, seconds
from table import Result
from workbench import Workbench

SHIFT = "--filters.transformation.matrix=1 0 0 0.13  0 1 0 0.07  0 0 1 0.2  0 0 0 1"


def opened_as_ply(bench: Workbench, scan: Path) -> list[object]:
    """Debian's CloudCompare reads no LAS."""
    twin = bench.scratch / f"{scan.stem}.ply"
    pdal_translate(bench, scan, twin, "--writers.ply.storage_mode=little endian", "--writers.ply.dims=X,Y,Z")
    return ["-O", "-GLOBAL_SHIFT", "FIRST" if scan.parent == bench.scratch else "AUTO", twin]


def timed_beside_cloudcompare(bench: Workbench, target: float, ours: list[object],
                              theirs: list[object]) -> Result:
    scan = bench.input("town5.laz")
    opened = opened_as_ply(bench, scan)
    their_runs, our_runs = bench.take_turns(
        lambda: run("CloudCompare", "-SILENT", "-AUTO_SAVE", "OFF", *opened, *theirs,
                    environment={"QT_QPA_PLATFORM": "offscreen"}),
        lambda _: bench.stippel("run", *ours, scan))
    return Result("town5", "s", seconds(our_runs), target, "CloudCompare", seconds(their_runs),
                  compare_peaks(our_runs, their_runs))


@row
def outliers(bench: Workbench) -> Iterator[Result]:
    """run outliers with 8 neighbours and 2 sigma, against CloudCompare's SOR"""
    yield timed_beside_cloudcompare(bench, 4, ["outliers"], ["-SOR", 8, 2])


@row
def normals(bench: Workbench) -> Iterator[Result]:
    """run normals --radius 1, against CloudCompare's octree normals"""
    yield timed_beside_cloudcompare(bench, 4, ["normals", "--radius", 1], ["-OCTREE_NORMALS", 1])


@row
def distance(bench: Workbench) -> Iterator[Result]:
    """run distance to a shifted copy, against CloudCompare's cloud-to-cloud distance"""
    shifted = bench.scratch / "shifted.laz"
    pdal_translate(bench, bench.input("town5.laz"), shifted, "transformation", SHIFT)
    yield timed_beside_cloudcompare(bench, 2, ["distance", "--reference", shifted],
                                    [*opened_as_ply(bench, shifted), "-C2C_DIST"])
