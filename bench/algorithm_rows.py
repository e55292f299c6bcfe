"""Neighbourhood algorithms beside CloudCompare, and on a cloud larger than memory."""
from collections.abc import Iterator

from ground_rows import pdal_translate
from process import run
from rows import compare_peaks, row, seconds
from table import Result
from workbench import Workbench


def timed_beside_cloudcompare(bench: Workbench, ours: list[str], theirs: list[str]) -> Result:
    """Debian's CloudCompare reads no LAS, so it gets a binary PLY. Neither saves anything."""
    scan, twin = bench.input("town5.laz"), bench.scratch / "town5.ply"
    pdal_translate(bench, scan, twin, "--writers.ply.storage_mode=little endian", "--writers.ply.dims=X,Y,Z")
    their_runs, our_runs = bench.take_turns(
        lambda: run("CloudCompare", "-SILENT", "-AUTO_SAVE", "OFF", "-O", "-GLOBAL_SHIFT", "AUTO", twin, *theirs,
                    environment={"QT_QPA_PLATFORM": "offscreen"}),
        lambda _: bench.stippel("run", *ours, scan))
    return Result("town5", "s", seconds(our_runs), 4, "CloudCompare", seconds(their_runs),
                  compare_peaks(our_runs, their_runs))


@row
def outliers(bench: Workbench) -> Iterator[Result]:
    """run outliers with 8 neighbours and 2 sigma, against CloudCompare's SOR"""
    yield timed_beside_cloudcompare(bench, ["outliers"], ["-SOR", "8", "2"])


@row
def normals(bench: Workbench) -> Iterator[Result]:
    """run normals --radius 1, against CloudCompare's octree normals"""
    yield timed_beside_cloudcompare(bench, ["normals", "--radius", "1"], ["-OCTREE_NORMALS", "1"])
