"""The rows for volumes."""
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from orbit import private_desktop, window_timings
from overlap import overlap
from process import Run, run
from rows import compare_peaks, peaks, reported, row, seconds
from table import Result, figure
from workbench import Skipped, Workbench

VTK_SCRIPT = Path(__file__).with_name("vtk_volume.py")
FRAMES = 4
PEERS_CURVE = "--opacity", "76.5:0,153:0.8"


def vtk(bench: Workbench, *arguments: object) -> Run:
    return run(bench.tools / "env/bin/python", VTK_SCRIPT, bench.peers, *arguments)


def scan(bench: Workbench, name: str, dims: str) -> Path:
    path = bench.data / f"{name}.nii"
    if not path.exists():
        bench.peer_script("make_inputs.py", "volume",
                          bench.peers.parent / f"corpus/volumes/large/{name}_ct.nii.gz", dims, path)
    return bench.input(path.name)


def head(bench: Workbench, name: str = "head.nii", factor: float = 1) -> Path:
    """The other names are copies with 16 bits."""
    original = scan(bench, "head", "512,512,360")
    if not (bench.data / name).exists():
        vtk(bench, "widen", original, factor, bench.data / name)
    return bench.input(name)


def draw(bench: Workbench, path: Path, peer: Run, *arguments: object) -> Run:
    return bench.stippel("render", path, "--bare", "--fov", 30, "--camera", peer.report["camera"],
                         "--backend", "cpu",
                         "--solid-color", "white", *arguments)


def beside_vtk(bench: Workbench, path: Path) -> Iterator[Result]:
    their_picture, our_picture = bench.scratch / "vtk.png", bench.scratch / "a.png"
    stills = []

    def ours(peer: Run) -> Run:
        stills.append(draw(bench, path, peer, *PEERS_CURVE, "-o", our_picture))
        return draw(bench, path, peer, *PEERS_CURVE, "--turntable", FRAMES, "--timings")

    theirs, frames = bench.take_turns(lambda: bench.peer_script("vtk_view.py", "volume", path, FRAMES,
                                                                their_picture), ours)
    yield Result(path.name, "ms", reported(frames, "frame_ms"), 10, "VTK", reported(theirs, "frame_ms"),
                 f"{overlap(our_picture, their_picture):.1%} of covered pixels shared")
    yield Result(path.name, "s", seconds(stills), 4, "VTK", reported(theirs, "first_picture_s"),
                 "start to PNG")
    yield Result(path.name, "MB", peaks(stills), 3, "VTK", peaks(theirs), "peak memory")


@row
def volume(bench: Workbench) -> Iterator[Result]:
    """CT scans on the CPU against VTK, with its curve and steps: frames, the first picture, and memory"""
    for path in head(bench), scan(bench, "engine", "512,512,256"), scan(bench, "carp", "360,360,720"):
        yield from beside_vtk(bench, path)


@row
def volume_looks(bench: Workbench) -> Iterator[Result]:
    """frames against VTK with a nearly transparent curve, as maximum intensity, and with 16 bits"""
    for path, look, options in ((head(bench), "clear", ("--opacity", "0:0,255:0.01")),
                                (head(bench), "mip", ("--volume-mode", "mip", "--window", "0,255")),
                                (head(bench, "head16.nii"), "plain", ("--opacity", "1224:0,2448:0.8"))):
        theirs, ours = bench.take_turns(lambda: vtk(bench, look, path, 2),
                                        lambda peer: draw(bench, path, peer, *options, "--turntable", 2,
                                                          "--timings"))
        yield Result(path.name, "ms", reported(ours, "frame_ms"), 2, "VTK", reported(theirs, "frame_ms"),
                     f"{look}; {compare_peaks(ours, theirs)}")


@row
def volume_large(bench: Workbench) -> Iterator[Result]:
    """the peak memory of a picture of a volume of 2 GB"""
    path = head(bench, "head2g.nii", 2.2)
    runs = [bench.stippel("render", path, "-o", bench.scratch / "a.png") for _ in range(bench.runs)]
    yield Result(path.name, "MB", peaks(runs), 3000,
                 notes=f"{path.stat().st_size / 1e6:,.0f} MB in {figure(seconds(runs), 's')}")


@row
def volume_window(bench: Workbench) -> Iterator[Result]:
    """the time between frames while the mouse orbits a volume, at 1080p with no GPU"""
    for mode in "composite", "xray":
        with private_desktop():
            times = [window_timings(bench.build / "stippel-window", [head(bench), "--volume-mode", mode], {},
                                    orbit=True).report["frame_ms"]
                     for _ in range(bench.runs)]
        yield Result("head.nii", "ms", times, 1000 / 30,
                     notes=f"{mode}; {1000 / median(times):.1f} frames a second")


@row
def volume_gpu(bench: Workbench) -> Iterator[Result]:
    """a frame of a volume on the GPU, read back"""
    runs = [bench.stippel("render", head(bench), *PEERS_CURVE, "--turntable", 30, "--timings")
            for _ in range(bench.runs)]
    if runs[0].report["renderer"] == "CPU":
        raise Skipped("there is no GPU")
    yield Result("head.nii", "ms", reported(runs, "frame_ms"), 5, notes=runs[0].report["renderer"])
