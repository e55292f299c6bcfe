"""The rows for meshes."""
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from orbit import private_desktop, window_timings
from overlap import overlap
from process import Run, run
from rows import compare_peaks, peaks, reported, row, seconds
from table import Result, figure
from workbench import Skipped, Workbench

MESHES = "bunny4.ply", "horse1.ply"
VTK_SCRIPT = Path(__file__).with_name("vtk_close_up.py")


def draw(bench: Workbench, mesh: Path, camera: str, *arguments: object) -> Run:
    return bench.stippel("render", mesh, "--all-points", "--bare", "--fov", 30, "--camera", camera,
                         *arguments)


def frame_ms(bench: Workbench, mesh: Path, camera: str, *arguments: object) -> Run:
    return draw(bench, mesh, camera, "--turntable", 30, "--timings", *arguments)


@row
def mesh(bench: Workbench) -> Iterator[Result]:
    """a mesh on the CPU against VTK, which does not anti-alias: frames, the first picture, and memory"""
    their_picture, our_picture = bench.scratch / "vtk.png", bench.scratch / "a.png"
    for name in MESHES:
        path, stills, plain = bench.input(name), [], []

        def ours(peer: Run) -> Run:
            camera = peer.report["camera"]
            stills.append(draw(bench, path, camera, "--backend", "cpu", "-o", our_picture))
            plain.append(frame_ms(bench, path, camera, "--backend", "cpu", "--no-antialias"))
            return frame_ms(bench, path, camera, "--backend", "cpu")

        theirs, smooth = bench.take_turns(
            lambda: bench.peer_script("vtk_view.py", "mesh", path, 6, their_picture), ours)
        their_frames = reported(theirs, "frame_ms")
        yield Result(name, "ms", reported(smooth, "frame_ms"), 8, "VTK", their_frames,
                     f"anti-aliased; {overlap(our_picture, their_picture):.1%} of covered pixels shared")
        yield Result(name, "ms", reported(plain, "frame_ms"), 8, "VTK", their_frames, "--no-antialias")
        yield Result(name, "s", seconds(stills), 2, "VTK", reported(theirs, "first_picture_s"),
                     "start to PNG")
        yield Result(name, "MB", peaks(stills), 2, "VTK", peaks(theirs), "peak memory")


@row
def mesh_close_up(bench: Workbench) -> Iterator[Result]:
    """frames that triangles fill, against VTK: a textured box from near by, and a mesh from inside"""
    box = bench.scratch / "box.obj"
    run(bench.tools / "env/bin/python", VTK_SCRIPT, "make-box", box)
    for path, camera in (box, "0.9,-0.9,0.5,0,0,0"), (bench.input(MESHES[0]),
                                                      "-0.02,0.07,0.01,-0.02,0.075,0.01"):
        plain = []

        def ours(_: Run) -> Run:
            plain.append(frame_ms(bench, path, camera, "--backend", "cpu", "--no-antialias"))
            return frame_ms(bench, path, camera, "--backend", "cpu")

        theirs, smooth = bench.take_turns(
            lambda: run(bench.tools / "env/bin/python", VTK_SCRIPT, "time", path, camera, 10), ours)
        yield Result(path.name, "ms", reported(plain, "frame_ms"), 2, "VTK", reported(theirs, "frame_ms"),
                     f"anti-aliased: {figure(reported(smooth, 'frame_ms'), 'ms')}; "
                     f"{compare_peaks(plain, theirs)}")


@row
def mesh_window(bench: Workbench) -> Iterator[Result]:
    """the time between frames while the mouse orbits a mesh, at 1080p with default settings and no GPU"""
    for name in MESHES:
        path = bench.input(name)
        with private_desktop():
            times = [window_timings(bench.build / "stippel-window", [path], {}, orbit=True).report["frame_ms"]
                     for _ in range(bench.runs)]
        yield Result(name, "ms", times, 1000 / 30, notes=f"{1000 / median(times):.1f} frames a second")


@row
def mesh_gpu(bench: Workbench) -> Iterator[Result]:
    """a frame of a mesh on the GPU, read back"""
    path = bench.input(MESHES[0])
    for options in (), ("--no-antialias",):
        runs = [bench.stippel("render", path, "--turntable", 30, "--timings", *options)
                for _ in range(bench.runs)]
        if runs[0].report["renderer"] == "CPU":
            raise Skipped("there is no GPU")
        yield Result(path.name, "ms", reported(runs, "frame_ms"), 1000 / 30,
                     notes=" ".join([runs[0].report["renderer"], *options]))
