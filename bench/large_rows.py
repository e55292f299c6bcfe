"""The rows for clouds that do not fit in memory, and for writing."""
import math
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from orbit import private_desktop, window_timings
from process import Run, run
from rows import compare_peaks, peaks, reported, row, seconds
from table import Result, figure
from workbench import Workbench

LARGE, TENTH = "town500.laz", "town50.laz"
CAP, MOST_PEAK_MB = ("--memory", "1G"), 1250


@row
def large_window(bench: Workbench) -> Iterator[Result]:
    """the window on 500 M points: never opened before, orbited while it loads, and opened again"""
    scan, window = bench.input(LARGE), bench.build / "stippel-window"
    passes, first, again, orbited = [], [], [], []
    with private_desktop():
        for _ in range(bench.runs):
            passes.append(bench.stippel("info", "--stats", scan))
            with bench.empty_cache() as environment:
                first.append(window_timings(window, [scan, *CAP], environment))
                again.append(window_timings(window, [scan, *CAP], environment))
            with bench.empty_cache() as environment:
                orbited.append(window_timings(window, [scan, *CAP], environment, loaded=False, orbit=True))
    yield Result(LARGE, "s", reported(first, "first_picture_s"), 1, notes="the first outline")
    yield Result(LARGE, "ms", reported(orbited, "frame_ms"), 1000 / 30, notes="between frames while it loads")
    yield Result(LARGE, "s", reported(first, "complete_s"), 1.3 * median(seconds(passes)),
                 notes=f"the first pass; info --stats takes {figure(seconds(passes), 's')}")
    yield Result(LARGE, "s", reported(again, "complete_s"), 1, notes="a complete overview, opened again")
    yield Result(LARGE, "MB", peaks(first), MOST_PEAK_MB, notes="peak memory with --memory 1G")


@row
def scaling(bench: Workbench) -> Iterator[Result]:
    """render and convert to COPC with --memory 1G: peak memory, and the time for ten times the points"""
    for command, output in ("render", "a.png"), ("convert", "a.copc.laz"):
        def work(name: str) -> Run:
            done = bench.stippel(command, bench.input(name), *CAP, "-o", bench.scratch / output)
            (bench.scratch / output).unlink()
            return done

        small, large = bench.take_turns(lambda: work(TENTH), lambda _: work(LARGE))
        yield Result(LARGE, "s", seconds(large), 11 * median(seconds(small)),
                     notes=f"{command}; {TENTH} takes {figure(seconds(small), 's')}")
        yield Result(LARGE, "MB", peaks(large), MOST_PEAK_MB, notes=f"{command}, peak memory")


def thousand_tiles(bench: Workbench, scan: Path) -> Path:
    folder = bench.data / f"{scan.stem}-tiles"
    if not folder.exists():
        info = bench.stippel("info", "--json", scan).report
        area = (info["max"][0] - info["min"][0]) * (info["max"][1] - info["min"][1])
        bench.stippel("convert", scan, "--tile", int(math.sqrt(area / 1100)), "-o", f"{folder}-unfinished/")
        Path(f"{folder}-unfinished").rename(folder)
    return folder


@row
def close_view(bench: Workbench) -> Iterator[Result]:
    """render from 150 m away after a first pass, of points in no order and of a folder of tiles"""
    town = bench.input("town100.laz")
    info = bench.stippel("info", "--json", town).report
    x, y = ((low + high) / 2 for low, high in zip(info["min"][:2], info["max"][:2]))
    tiles = thousand_tiles(bench, town)
    for path, note in (bench.input("mixed100.laz"), ""), (tiles, f"{len(list(tiles.iterdir())):,} tiles; "):
        with bench.empty_cache() as environment:
            def draw(*arguments: object) -> Run:
                return run(bench.build / "stippel", "render", path, "-o", bench.scratch / "a.png", *arguments,
                           environment=environment)

            first = draw()
            close = [draw("--camera", f"{x + shift},{y - 120},90,{x + shift},{y},0")
                     for shift in range(0, 200 * bench.runs, 200)]
        yield Result(path.name, "s", seconds(close), 2,
                     notes=f"{note}the first overview takes {figure([first.seconds], 's')}")


def convert_anew(bench: Workbench, scan: Path, output: Path) -> Run:
    """Replacing a file would wait for the disk, which no peer does."""
    output.unlink(missing_ok=True)
    return bench.stippel("convert", scan, "-o", output)


@row
def encode(bench: Workbench) -> Iterator[Result]:
    """convert from a LAS file to a LAZ file, against laz-rs encoding from memory to memory"""
    for name in bench.inputs:
        packed, plain = bench.input(f"{name}.laz"), bench.input(f"{name}.las")
        theirs, ours = bench.take_turns(
            lambda: bench.peer_script("laz_speed.py", packed),
            lambda _: convert_anew(bench, plain, bench.scratch / "a.laz"))
        yield Result(name, "s", seconds(ours), 2, "laz-rs", reported(theirs, "encode_s"))


@row
def copc(bench: Workbench) -> Iterator[Result]:
    """convert from LAZ to COPC, against PDAL"""
    scan, output = bench.input("town5.laz"), bench.scratch / "a.copc.laz"
    for_pdal = {"PROJ_DATA": str(bench.tools / "env/share/proj"), "HOME": str(bench.scratch)}
    theirs, ours = bench.take_turns(
        lambda: run(bench.tools / "env/bin/pdal", "translate", scan, output, "--writer", "writers.copc",
                    environment=for_pdal),
        lambda _: convert_anew(bench, scan, output))
    yield Result(scan.name, "s", seconds(ours), 5, "PDAL", seconds(theirs), compare_peaks(ours, theirs))
