"""Timing the real window, on the private desktop of the window's tests."""
import math
import os
import runpy
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from process import Run, run

DESKTOP = Path(__file__).resolve().parents[1] / "tests/window/desktop.py"
# A gaming mouse's rate, so that the window never waits for input.
MOVES_PER_SECOND, ORBIT_SECONDS = 250, 5
PATIENCE_S = 300


@contextmanager
def private_desktop() -> Iterator[None]:
    environment = dict(os.environ)
    desktop = runpy.run_path(str(DESKTOP))["Desktop"]("2400x1300")
    try:
        yield
    finally:
        desktop.close()
        os.environ.clear()
        os.environ.update(environment)


def wait_until_loaded(window: subprocess.Popen[str]) -> None:
    """A window that has nothing left to load uses no processor time."""
    used = None
    for _ in range(PATIENCE_S):
        time.sleep(1)
        if window.poll() is not None:
            raise RuntimeError(f"the window ended with {window.returncode}")
        before, used = used, Path(f"/proc/{window.pid}/stat").read_text().rpartition(") ")[2].split()[11:13]
        if used == before:
            return
    raise RuntimeError("the window never finished loading")


def drag_to_and_fro(window: subprocess.Popen[str]) -> None:
    handle = run("xdotool", "search", "--onlyvisible", "--pid", window.pid).output.split()[-1]
    moves: list[object] = []
    for step in range(MOVES_PER_SECOND * ORBIT_SECONDS):
        # Never still, not even where it turns back.
        x = 1100 + 2 * (abs((step + 600) % 800 - 400) - 200)
        y = 600 + round(30 * math.sin(step / 100))
        moves += ["mousemove", "--window", handle, x, y, "sleep", 1 / MOVES_PER_SECOND]
    run("xdotool", "mousemove", "--window", handle, 1100, 600, "mousedown", 1, *moves, "mouseup", 1)


def window_timings(program: Path, arguments: list[object], environment: Mapping[str, str], *,
                   loaded: bool = True, orbit: bool = False) -> Run:
    """Opens the window at 1080p with no GPU. The run's report is what --timings prints."""
    command = [str(program), *map(str, arguments), "--timings", "--size", "1920x1080", "--backend", "cpu"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True,
                          env={**os.environ, **environment}) as window:
        try:
            if loaded:
                wait_until_loaded(window)
            else:
                time.sleep(2)
            if orbit:
                drag_to_and_fro(window)
            peak_kb = Path(f"/proc/{window.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        finally:
            window.terminate()
        done = Run(time.perf_counter() - start, int(peak_kb) * 1024 / 1e6, window.communicate()[0])
    if orbit and done.report["frame_ms"] is None:
        raise RuntimeError("the window drew no frames during the drag")
    return done
