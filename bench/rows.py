"""What is measured. A row is a function with @row and a one-line docstring, which yields its results."""
from collections.abc import Callable, Iterator
from statistics import median

from orbit import private_desktop, window_timings
from overlap import overlap
from process import Run, run
from table import Result, figure
from workbench import Skipped, Workbench

Row = Callable[[Workbench], Iterator[Result]]
ROWS: dict[str, Row] = {}

AS_THE_PEERS_DRAW = "--fov", 30, "--point-size", 1, "--no-edl", "--bare", "--color", "height"
SMALL_SCAN = "pdal_autzen_trim.laz"  # with a coordinate system, which is the slow part
LLVMPIPE = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/usr/share/glvnd/egl_vendor.d/50_mesa.json",
            "LIBGL_ALWAYS_SOFTWARE": "1"}


def row(function: Row) -> Row:
    ROWS[function.__name__.replace("_", "-")] = function
    return function


def reported(runs: list[Run], key: str) -> list[float]:
    return [each.report[key] for each in runs]


def seconds(runs: list[Run]) -> list[float]:
    return [each.seconds for each in runs]


def peaks(runs: list[Run]) -> list[float]:
    return [each.peak_mb for each in runs]


def compare_peaks(ours: list[Run], theirs: list[Run]) -> str:
    return f"peak {figure(peaks(ours), 'MB')} against {figure(peaks(theirs), 'MB')}"


@row
def stats(bench: Workbench) -> Iterator[Result]:
    """info --stats from start to end, against laz-rs decoding from memory to memory"""
    for name in bench.inputs:
        scan = bench.input(f"{name}.laz")
        theirs, ours = bench.take_turns(lambda: bench.peer_script("laz_speed.py", scan),
                                        lambda _: bench.stippel("info", "--stats", scan))
        yield Result(name, "s", seconds(ours), 2, "laz-rs", reported(theirs, "decode_s"),
                     f"peak {figure(peaks(ours), 'MB')}")


def frames_beside_gl_points(bench: Workbench, name: str, backend: str, target: float) -> Result:
    on_cpu = backend == "cpu"
    scan = bench.input(f"{name}.las")
    their_picture, our_picture = bench.scratch / "a.ppm", bench.scratch / "a.png"

    def draw(peer: Run, *arguments: object) -> Run:
        return bench.stippel("render", scan, "--all-points", "--backend", backend, *AS_THE_PEERS_DRAW,
                             "--camera", peer.report["camera"], *arguments)

    # The frames of the slow peer are among stippel's, which needs more of them for a steady mean.
    theirs, ours = bench.take_turns(
        lambda: run(bench.tools / "gl_points", scan, 3 if on_cpu else 30, their_picture,
                    environment=LLVMPIPE if on_cpu else None),
        lambda peer: draw(peer, "--turntable", 30, "--timings"))
    renderer = theirs[0].report["renderer"]
    if ("llvmpipe" in renderer) != on_cpu:
        raise Skipped(f"gl_points drew on {renderer}")
    draw(theirs[0], "-o", our_picture)
    return Result(name, "ms", reported(ours, "frame_ms"), target, "gl_points", reported(theirs, "frame_ms"),
                  f"{overlap(our_picture, their_picture):.2%} of covered pixels shared; "
                  f"{compare_peaks(ours, theirs)}; {renderer}")


@row
def cpu_frame(bench: Workbench) -> Iterator[Result]:
    """a frame with --all-points on the CPU, against GL_POINTS on llvmpipe"""
    for name in bench.inputs:
        yield frames_beside_gl_points(bench, name, "cpu", 60)


@row
def gpu_frame(bench: Workbench) -> Iterator[Result]:
    """a frame of 200 M points on the GPU, read back, against GL_POINTS on the same card"""
    if bench.stippel("render", bench.corpus(SMALL_SCAN), "--timings").report["renderer"] == "CPU":
        raise Skipped("there is no GPU")
    yield frames_beside_gl_points(bench, "town200", "gpu", 2)


@row
def render(bench: Workbench) -> Iterator[Result]:
    """render from start to finished PNG, against VTK's first picture: time and peak memory"""
    for name in bench.inputs:
        scan = bench.input(f"{name}.laz")
        corner = bench.stippel("info", "--json", scan).report["min"]

        def draw(peer: Run) -> Run:
            # VTK's coordinates count from the lowest corner.
            camera = (float(text) + corner[i % 3] for i, text in enumerate(peer.report["camera"].split(",")))
            return bench.stippel("render", scan, *AS_THE_PEERS_DRAW, "--camera", ",".join(map(str, camera)),
                                 "-o", bench.scratch / "a.png")

        theirs, ours = bench.take_turns(lambda: bench.peer_script("vtk_view.py", "points", scan, 1), draw)
        yield Result(name, "s", seconds(ours), 4, "VTK", reported(theirs, "first_picture_s"))
        yield Result(name, "MB", peaks(ours), 4, "VTK", peaks(theirs), "peak memory")


@row
def window(bench: Workbench) -> Iterator[Result]:
    """the time between frames while the mouse orbits, at 1080p with default settings and no GPU"""
    for name in bench.inputs:
        scan, times = bench.input(f"{name}.laz"), []
        with private_desktop():
            for _ in range(bench.runs):
                with bench.empty_cache() as environment:
                    done = window_timings(bench.build / "stippel-window", [scan], environment, orbit=True)
                times.append(done.report["frame_ms"])
        yield Result(name, "ms", times, 1000 / 30, notes=f"{1000 / median(times):.1f} frames a second")


@row
def small_info(bench: Workbench) -> Iterator[Result]:
    """info on a small file, from start to end"""
    runs = [bench.stippel("info", bench.corpus(SMALL_SCAN)) for _ in range(5 * bench.runs)]
    yield Result(SMALL_SCAN, "ms", [1000 * each.seconds for each in runs], 50)
